//! Checks .isa definitions and generates their Rust backend.

#[allow(dead_code)]
mod code;
#[allow(dead_code)]
mod rust;
