//! Loop pragmas: how each is written, and the metadata that it becomes.

use super::{OperandTypeId, Place};

index_vec::define_index_type! { pub(crate) struct PragmaId = u32; }

#[derive(Debug)]
pub(crate) struct Pragma {
    /// Its record's, or for a record with none, the last word of its first spelling.
    pub name: String,
    pub place: Place,
    /// What follows `#pragma`: at least one, each of identifiers with one space between them.
    pub spellings: Vec<String>,
    pub arguments: Vec<PragmaArgument>,
    /// The first operand of its node.
    pub metadata: String,
    /// The others.
    pub operands: Vec<MetadataOperand>,
    /// The C function that is called after each iteration.
    pub hook: Option<String>,
    /// Whichever of the two names the other. In order.
    pub conflicts: Vec<PragmaId>,
}

#[derive(Debug)]
pub(crate) struct PragmaArgument {
    pub name: String,
    pub kind: PragmaArgumentKind,
    /// What it accepts, in words.
    pub legal: String,
}

#[derive(Debug)]
pub(crate) enum PragmaArgumentKind {
    Object,
    InductionVar,
    /// An immediate, all of whose values fit an `i32`, or else all a `u32`.
    Integer(OperandTypeId),
    Keyword(Vec<String>),
}

/// Arguments are given by their indices.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum MetadataOperand {
    /// An integer argument, as an `i32`.
    Integer(usize),
    /// A string: `start`, and then each argument with the text that follows it.
    Text { start: String, arguments: Vec<(usize, String)> },
}

impl Pragma {
    /// As `#pragma NVM recompute (array, loop)`.
    pub fn usage(&self, spelling: &str) -> String {
        let names: Vec<_> = self.arguments.iter().map(|argument| argument.name.as_str()).collect();
        if names.is_empty() {
            format!("#pragma {spelling}")
        } else {
            format!("#pragma {spelling} ({})", names.join(", "))
        }
    }

    /// The node in IR, with `$name` for each argument.
    pub fn node(&self) -> String {
        let name = |index: usize| &self.arguments[index].name;
        let operands = self.operands.iter().map(|operand| match operand {
            MetadataOperand::Integer(index) => format!(", i32 ${}", name(*index)),
            MetadataOperand::Text { start, arguments } => {
                let rest: String = arguments.iter().map(|(index, after)| format!("${}{after}", name(*index))).collect();
                format!(", !\"{start}{rest}\"")
            }
        });
        format!("!{{!\"{}\"{}}}", self.metadata, operands.collect::<String>())
    }

    /// The arguments that an operand gives back, which are none if it runs two together.
    pub fn recoverable(&self, operand: &MetadataOperand) -> Vec<usize> {
        let arguments = match operand {
            MetadataOperand::Integer(index) => return vec![*index],
            MetadataOperand::Text { arguments, .. } => arguments,
        };
        let ends_clearly = |(index, after): &(usize, String)| {
            after.starts_with(|first: char| match self.arguments[*index].kind {
                PragmaArgumentKind::Integer(_) => !first.is_ascii_digit(),
                _ => first.is_ascii() && !first.is_ascii_alphanumeric() && !"_$".contains(first),
            })
        };
        let is_clear = arguments.iter().rev().skip(1).all(ends_clearly);
        arguments.iter().filter(|_| is_clear).map(|(index, _)| *index).collect()
    }

    /// Whether its node gives back every argument.
    pub fn is_recoverable(&self) -> bool {
        let found: Vec<_> = self.operands.iter().flat_map(|operand| self.recoverable(operand)).collect();
        (0..self.arguments.len()).all(|index| found.contains(&index))
    }
}
