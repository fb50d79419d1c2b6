//! What decides how long an instruction takes: the cores, and each instruction's registers and kind.

use serde::{Deserialize, Serialize};

use crate::{Body, StateId};

/// The fields of a `Core` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Core {
    pub name: String,
    pub cycles: u32,
    pub timings: Vec<Timing>,
    pub blocks: bool,
    pub custom: u32,
    pub load: u32,
    pub store: u32,
    pub split_access: u32,
    pub load_use: u32,
    pub taken_branch: u32,
    pub jump: u32,
    pub indirect_jump: u32,
    pub jump_use: u32,
    pub split_target: u32,
    pub split_fetch: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub opcodes: Vec<usize>,
    pub cycles: u32,
    /// Of the instruction's first two inputs.
    pub extra: Option<Body>,
    pub blocks: bool,
}

/// An instruction, as a pipeline sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Its own `Latency`.
    pub latency: Option<u32>,
    /// The cycles past the first that selection counts for it.
    pub delay: u32,
    pub flow: Flow,
    pub loads: bool,
    pub stores: bool,
    /// It may read a count of cycles.
    pub is_ordered: bool,
    pub reads: Vec<Seat>,
    /// Each with whether it holds what the instruction has loaded.
    pub writes: Vec<(Seat, bool)>,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flow {
    #[default]
    Next,
    Branch,
    Jump,
    IndirectJump,
}

/// A register, or a whole `State` record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub state: StateId,
    /// The operand whose value is added to `number`.
    pub operand: Option<usize>,
    pub number: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Input {
    Register(Seat),
    /// The value of this operand.
    Immediate(usize),
}

impl Seat {
    pub fn index(self, operands: &[i64]) -> usize {
        self.number + self.operand.map_or(0, |operand| operands[operand] as usize)
    }
}
