//! What the code that isakit generates compiles against, and [`Backend`], the tools' view of that code.
//!
//! A generated crate either depends on this one, or carries the `runtime` folder as a module of its own. Its errors,
//! its [`Encoding`]s and the [`Machine`] that its instructions run on are the types here.
//!
//! ```
//! use isakit_runtime::{ByteOrder, Encoding};
//!
//! let encoding = Encoding::new(0x09f5_752b, 4, ByteOrder::Little);
//! assert_eq!(encoding.as_bytes(), [0x2b, 0x75, 0xf5, 0x09]);
//! ```
//!
//! Whatever is hidden from this documentation is no part of the API, and may change in any release. Generated code uses
//! those items, so it depends on exactly the version of this crate that generated it.

#![no_std]

mod backend;
mod backend_pragma;
#[doc(hidden)]
pub mod carried;
mod runtime;

pub use backend::{Backend, Instruction, Operand, Refusal, VersionMismatch};
#[doc(hidden)]
pub use backend_pragma::{Pragma, PragmaParameter};
pub use runtime::*;

/// The files of the module that a self-contained generated crate carries: each name, and its text.
#[doc(hidden)]
pub const SOURCE: &[(&str, &str)] = &[
    ("mod.rs", include_str!("runtime/mod.rs")),
    ("boundary.rs", include_str!("runtime/boundary.rs")),
    ("dag.rs", include_str!("runtime/dag.rs")),
    ("description.rs", include_str!("runtime/description.rs")),
    ("encoding.rs", include_str!("runtime/encoding.rs")),
    ("engine.rs", include_str!("runtime/engine.rs")),
    ("guest.rs", include_str!("runtime/guest.rs")),
    ("hart.rs", include_str!("runtime/hart.rs")),
    ("machine.rs", include_str!("runtime/machine.rs")),
    ("step.rs", include_str!("runtime/step.rs")),
    ("expression.rs", include_str!("runtime/expression.rs")),
    ("ffi.rs", include_str!("runtime/ffi.rs")),
    ("float/mod.rs", include_str!("runtime/float/mod.rs")),
    ("float/arithmetic.rs", include_str!("runtime/float/arithmetic.rs")),
    ("float/compare.rs", include_str!("runtime/float/compare.rs")),
    ("float/conversion.rs", include_str!("runtime/float/conversion.rs")),
    ("float/format.rs", include_str!("runtime/float/format.rs")),
    ("float/host.rs", include_str!("runtime/float/host.rs")),
    ("float/rounding.rs", include_str!("runtime/float/rounding.rs")),
    ("form.rs", include_str!("runtime/form.rs")),
    ("operand.rs", include_str!("runtime/operand.rs")),
    ("parse.rs", include_str!("runtime/parse.rs")),
    ("parse_error.rs", include_str!("runtime/parse_error.rs")),
    ("metadata.rs", include_str!("runtime/metadata.rs")),
    ("pragma.rs", include_str!("runtime/pragma.rs")),
    ("pragma_boundary.rs", include_str!("runtime/pragma_boundary.rs")),
    ("print.rs", include_str!("runtime/print.rs")),
    ("rule.rs", include_str!("runtime/rule.rs")),
    ("sema.rs", include_str!("runtime/sema.rs")),
];
