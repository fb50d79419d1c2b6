//! What an instruction does: its checked semantics, and the registers and operands that they are joined to.

use super::{Arg, FileId, InstructionId, Isa};
use crate::code::semantics::Semantics;

#[derive(Debug)]
pub(crate) struct Behaviour {
    pub semantics: Semantics,
    /// The instruction that has them: this one, or the wider one that it stands for.
    pub owner: InstructionId,
    /// As they were written.
    pub text: String,
    /// One for each parameter of the semantics.
    pub inputs: Vec<Input>,
    /// In the order in which they are written.
    pub outputs: Vec<Location>,
    /// It reads `State` that can change, changes any, or depends on its place among other instructions.
    pub has_side_effects: bool,
}

/// A register, by a number that is fixed or is one of the instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: FileId,
    pub number: Arg,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Register(Location),
    /// An immediate, or a register's number.
    Number(Arg),
}

impl Isa {
    /// Whether some semantics read or write a register that only holds floating-point values.
    pub fn has_floats(&self, behaviour: &Behaviour) -> bool {
        let read = behaviour.inputs.iter().filter_map(|it| if let Input::Register(at) = it { Some(at) } else { None });
        read.chain(&behaviour.outputs).any(|at| self.operands.files[at.file].is_for_floats)
    }
}
