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
    ("analysis/effects.rs", include_str!("runtime/analysis/effects.rs")),
    ("analysis/mod.rs", include_str!("runtime/analysis/mod.rs")),
    ("analysis/operand.rs", include_str!("runtime/analysis/operand.rs")),
    ("analysis/register.rs", include_str!("runtime/analysis/register.rs")),
    ("analysis/tables.rs", include_str!("runtime/analysis/tables.rs")),
    ("assembly/expression.rs", include_str!("runtime/assembly/expression.rs")),
    ("assembly/form.rs", include_str!("runtime/assembly/form.rs")),
    ("assembly/mod.rs", include_str!("runtime/assembly/mod.rs")),
    ("assembly/parse.rs", include_str!("runtime/assembly/parse.rs")),
    ("assembly/parse_error.rs", include_str!("runtime/assembly/parse_error.rs")),
    ("assembly/print.rs", include_str!("runtime/assembly/print.rs")),
    ("boundary/ffi.rs", include_str!("runtime/boundary/ffi.rs")),
    ("boundary/mod.rs", include_str!("runtime/boundary/mod.rs")),
    ("boundary/pragmas.rs", include_str!("runtime/boundary/pragmas.rs")),
    ("boundary/table.rs", include_str!("runtime/boundary/table.rs")),
    ("execution/bus.rs", include_str!("runtime/execution/bus.rs")),
    ("execution/engine.rs", include_str!("runtime/execution/engine.rs")),
    ("execution/guest.rs", include_str!("runtime/execution/guest.rs")),
    ("execution/hart.rs", include_str!("runtime/execution/hart.rs")),
    ("execution/loops.rs", include_str!("runtime/execution/loops.rs")),
    ("execution/machine.rs", include_str!("runtime/execution/machine.rs")),
    ("execution/mod.rs", include_str!("runtime/execution/mod.rs")),
    ("execution/step.rs", include_str!("runtime/execution/step.rs")),
    ("float/arithmetic.rs", include_str!("runtime/float/arithmetic.rs")),
    ("float/compare.rs", include_str!("runtime/float/compare.rs")),
    ("float/conversion.rs", include_str!("runtime/float/conversion.rs")),
    ("float/format.rs", include_str!("runtime/float/format.rs")),
    ("float/host.rs", include_str!("runtime/float/host.rs")),
    ("float/mod.rs", include_str!("runtime/float/mod.rs")),
    ("float/rounding.rs", include_str!("runtime/float/rounding.rs")),
    ("isa/description.rs", include_str!("runtime/isa/description.rs")),
    ("isa/encoding.rs", include_str!("runtime/isa/encoding.rs")),
    ("isa/mod.rs", include_str!("runtime/isa/mod.rs")),
    ("isa/operand.rs", include_str!("runtime/isa/operand.rs")),
    ("mod.rs", include_str!("runtime/mod.rs")),
    ("pragmas/metadata.rs", include_str!("runtime/pragmas/metadata.rs")),
    ("pragmas/mod.rs", include_str!("runtime/pragmas/mod.rs")),
    ("pragmas/schema.rs", include_str!("runtime/pragmas/schema.rs")),
    ("selection/dag.rs", include_str!("runtime/selection/dag.rs")),
    ("selection/mod.rs", include_str!("runtime/selection/mod.rs")),
    ("selection/rule.rs", include_str!("runtime/selection/rule.rs")),
    ("selection/sema.rs", include_str!("runtime/selection/sema.rs")),
];
