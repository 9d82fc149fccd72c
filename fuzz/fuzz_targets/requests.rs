//! Calls in the wire form, one a line.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(stillso_engine::fuzzing::requests(input)));
