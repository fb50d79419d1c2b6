//! The C interface between a backend and the tools.

pub mod ffi;
pub mod pragmas;
pub mod table;
