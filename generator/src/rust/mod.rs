//! The model as Rust.

pub(crate) mod code;
