//! Tests of the core from outside, through the wire form alone. See README.md.

#![cfg(test)]

mod coverage;
mod pattern;
#[cfg(not(target_arch = "wasm32"))]
mod properties;
mod scenarios;
mod step;
