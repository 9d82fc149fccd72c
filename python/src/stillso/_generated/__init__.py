"""Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit."""
