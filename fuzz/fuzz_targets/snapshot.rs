//! Snapshots.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| stillso_core::host::fuzzing::snapshot(input));
