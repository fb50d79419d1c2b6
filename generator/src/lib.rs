//! Checks .isa definitions and generates their Rust backend.
