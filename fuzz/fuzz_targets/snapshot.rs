//! Snapshots.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| stillso_engine::fuzzing::snapshot(input));
