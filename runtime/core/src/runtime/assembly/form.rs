//! The ways in which an instruction is written: its own syntax, and its aliases'.

use core::fmt;

use super::super::isa::description::{Values, MAX_OPERANDS};
use super::super::isa::operand::{Operand, OperandType};

/// One line of assembly with its operands left open.
#[doc(hidden)]
pub struct Form {
    pub mnemonic: &'static str,
    /// What follows the mnemonic. `$` and a hex digit is that operand, and `$$` a dollar sign.
    pub syntax: &'static str,
    pub operands: &'static [Operand],
}

/// A piece of a form's syntax.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Text(&'static str),
    Operand(usize),
}

impl Form {
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> {
        let mut rest = self.syntax;
        core::iter::from_fn(move || {
            let (piece, length) = match rest.as_bytes() {
                [] => return None,
                [b'$', b'$', ..] => (Piece::Text("$"), 2),
                [b'$', digit, ..] => (Piece::Operand(char::from(*digit).to_digit(16)? as usize), 2),
                [_, later @ ..] => {
                    let length = 1 + later.iter().take_while(|&&byte| byte != b'$').count();
                    (Piece::Text(&rest[..length]), length)
                }
            };
            rest = &rest[length..];
            Some(piece)
        })
    }
}

/// The form with its operands' names, as `addi rd, rs1, imm12`.
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.mnemonic)?;
        f.write_str(if self.syntax.is_empty() { "" } else { " " })?;
        self.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Operand(index) => f.write_str(self.operands[index].name),
        })
    }
}

/// Another spelling of an instruction.
#[doc(hidden)]
pub struct Alias {
    pub form: Form,
    /// The instruction's operands, in terms of the form's.
    pub args: &'static [Arg],
    pub printed: Printed,
}

/// When the printer uses an alias.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Printed {
    Never,
    WithAliases,
    Always,
}

/// What stands for one operand of an instruction.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Arg {
    Variable(usize),
    Fixed(i64),
}

/// The operands that `args` give for these values of the variables.
pub(crate) fn fill(args: &[Arg], variables: &Values) -> Values {
    let mut operands = [0; MAX_OPERANDS];
    for (operand, arg) in operands.iter_mut().zip(args) {
        *operand = match *arg {
            Arg::Variable(index) => variables[index],
            Arg::Fixed(value) => value,
        };
    }
    operands
}

/// The inverse of [`fill`], if the operands are of that shape and the variables of their types.
pub(crate) fn bind(args: &[Arg], operands: &Values, ty: impl Fn(usize) -> &'static OperandType) -> Option<Values> {
    let mut variables = [0; MAX_OPERANDS];
    let mut bound = 0_u32;
    for (&operand, arg) in operands.iter().zip(args) {
        let fits = match *arg {
            Arg::Fixed(value) => operand == value,
            Arg::Variable(index) if bound & (1 << index) != 0 => operand == variables[index],
            Arg::Variable(index) => {
                bound |= 1 << index;
                variables[index] = operand;
                ty(index).accepts(operand)
            }
        };
        if !fits {
            return None;
        }
    }
    Some(variables)
}
