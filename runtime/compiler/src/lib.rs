//! A C compiler for the [`Backend`](isakit_runtime::Backend) of any RISC-V target, on an unpatched clang.

mod diagnostic;
mod ir;

pub use diagnostic::{Diagnostic, Place, Severity};
