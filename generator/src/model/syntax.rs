//! How instructions are written: their own syntax, their aliases, and what compressed ones stand for.

use super::{InstructionId, OperandTypeId, Place};

#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub mnemonic: String,
    /// What follows the mnemonic.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Text(String),
    /// An index into the instruction's operands, or the alias's slots.
    Operand(usize),
}

impl Syntax {
    /// The line with each operand spelt by `spell`.
    pub fn fill(&self, spell: impl Fn(usize) -> String) -> String {
        let tokens = self.tokens.iter().map(|token| match token {
            Token::Text(text) => text.clone(),
            Token::Operand(index) => spell(*index),
        });
        format!("{} {}", self.mnemonic, tokens.collect::<String>()).trim_end().to_owned()
    }
}

/// A variable of an alias or an expansion.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: String,
    pub ty: OperandTypeId,
}

/// What stands for one operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arg {
    Slot(usize),
    Fixed(i64),
}

#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub place: Place,
    pub syntax: Syntax,
    pub slots: Vec<Slot>,
    pub args: Vec<Arg>,
    pub printed: Printed,
    /// The printer prefers the highest.
    pub priority: i64,
    /// The parser tries the lowest first.
    pub sequence: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Printed {
    Never,
    WithAliases,
    Always,
}

/// A wider instruction that a compressed one stands for.
#[derive(Debug)]
pub(crate) struct Expansion {
    pub slots: Vec<Slot>,
    pub narrow: Vec<Arg>,
    pub to: InstructionId,
    pub wide: Vec<Arg>,
    pub printed: bool,
    /// Its `CompressPat`, unless that is the library's.
    pub users_place: Option<isakit_dsl::Span>,
}
