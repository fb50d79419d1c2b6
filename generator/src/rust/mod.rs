//! The model as Rust. Each module here writes one kind of item, from a model that is valid, so none can fail.

mod analysis;
mod calls;
mod catalogue;
pub(crate) mod code;
mod decoder;
mod enums;
mod execute;
mod extension;
mod hardware_loop;
mod imports;
mod inst;
mod layer;
mod modules;
mod names;
mod namespace;
mod operands;
mod package;
pub(crate) mod picture;
mod pragmas;
mod registers;
mod selector;
mod sema;
mod state;
mod tables;
#[cfg(test)]
mod tests;
mod tidy;

use self::layer::Layer;
use self::names::{InstructionNames, Names};
pub use self::package::{Base, CrateOptions, GeneratedFile, Layers, is_generated};
pub(crate) use self::package::{crate_files, layers, single_file};
use crate::model::{Instruction, InstructionId, Isa};

/// clippy objects to a function that has more.
const MOST_ARGUMENTS: usize = 7;

/// What every emitter reads.
struct Emitter<'m> {
    isa: &'m Isa,
    layer: Layer,
    names: Names,
    helpers: code::Helpers<'m>,
    /// A crate can declare conditions of its own, unlike a file that is included in another.
    is_crate: bool,
}

impl<'m> Emitter<'m> {
    fn new(isa: &'m Isa, layer: Layer, is_crate: bool) -> Self {
        Self { isa, names: Names::new(isa, &layer), layer, helpers: code::Helpers::new(&isa.functions), is_crate }
    }

    /// Those of this layer.
    fn instructions(&self) -> impl Iterator<Item = (InstructionId, &Instruction, &InstructionNames)> {
        self.layer.instructions(self.isa).map(|(id, instruction)| (id, instruction, &self.names.instructions[id]))
    }

    /// An attribute that derives traits for the user's programs. They are slow to compile, and isakit's tools need none.
    fn derive_for_users(&self, traits: &str) -> String {
        if self.is_crate {
            format!("#[cfg_attr(not(isakit_tools), derive({traits}))]")
        } else {
            format!("#[derive({traits})]")
        }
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
