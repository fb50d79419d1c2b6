//! The model as Rust. Each module here writes one kind of item, from a model that is valid, so none can fail.

mod calls;
mod catalogue;
pub(crate) mod code;
mod decoder;
mod enums;
mod execute;
mod extension;
mod imports;
mod inst;
mod modules;
mod names;
mod namespace;
mod operands;
mod package;
mod picture;
mod pragmas;
mod selector;
mod sema;
mod state;
mod tables;
#[cfg(test)]
mod tests;
mod tidy;

use self::names::Names;
pub use self::package::{CrateOptions, GeneratedFile, is_generated};
pub(crate) use self::package::{crate_files, single_file};
use crate::model::Isa;

/// clippy objects to a function that has more.
const MOST_ARGUMENTS: usize = 7;

/// What every emitter reads.
struct Emitter<'m> {
    isa: &'m Isa,
    names: Names,
    /// A crate can declare conditions of its own, unlike a file that is included in another.
    is_crate: bool,
}

impl<'m> Emitter<'m> {
    fn new(isa: &'m Isa, is_crate: bool) -> Self {
        Self { isa, names: Names::new(isa), is_crate }
    }

    fn byte_order(&self) -> String {
        format!("ByteOrder::{:?}", self.isa.target.byte_order)
    }
}

/// Items with commas between them.
fn commas(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// An expression that can be an operand of any operator.
fn parenthesised(expression: &str) -> String {
    if expression.contains(' ') { format!("({expression})") } else { expression.to_owned() }
}
