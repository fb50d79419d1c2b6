//! A checked `HardwareLoop` record: where a loop is kept, what sets it up, and what a program must obey.

use std::ops::Range;

use isakit_runtime::RawInst;
use serde::{Deserialize, Serialize};

use crate::{Body, Cell, StateId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HardwareLoop {
    pub start: StateId,
    pub end: StateId,
    pub count: StateId,
    pub levels: usize,
    pub count_bits: u32,
    /// The count during the last trip, 0 or 1. It is one more for each trip before that.
    pub last_count: i64,
    /// From the address that an instruction has run on to, to that of the next instruction. It never traps.
    pub loop_back: Body,
    /// An instruction is here once for each level that it can set.
    pub setups: Vec<Setup>,
    pub rules: LoopRules,
    /// The opcodes of all instructions that may read or assign one of the three.
    pub users: Vec<usize>,
    /// A `TrapReturn` assigns all three, so a handler need not.
    pub is_restored_by_traps: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoopRules {
    pub least_instructions: usize,
    pub alignment: u64,
    pub end_distance: u64,
    pub allows_compressed: bool,
    pub allows_branches: bool,
    /// Opcodes.
    pub forbidden: Vec<usize>,
}

/// An instruction that does nothing but set some parts of one level.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub opcode: usize,
    pub level: usize,
    /// The operand that chooses the level, and its value for this one.
    pub selector: Option<(usize, i64)>,
    pub start: Option<Address>,
    pub end: Option<Address>,
    pub count: Option<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    /// That of the next instruction.
    Next,
    /// The instruction's own, plus `offset`, plus `scale` times an immediate.
    Relative { operand: usize, scale: i64, offset: i64 },
    /// What the register of this operand holds.
    Register(usize),
}

/// The low bits of an operand's value plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub operand: usize,
    pub is_register: bool,
    pub offset: i64,
}

/// An instruction in a program.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub address: u64,
    pub size: u64,
    pub inst: RawInst,
}

/// A loop whose addresses can be read off the instructions that set it up.
#[derive(Clone, Debug)]
pub struct LoopBody {
    pub level: usize,
    pub addresses: Range<u64>,
    /// The addresses of the instructions that set its start and its end, in the order of the program.
    pub setups: [u64; 2],
}

impl Address {
    fn given_by(self, placed: &Placed) -> Option<u64> {
        let distance = match self {
            Self::Next => placed.size as i64,
            Self::Relative { operand, scale, offset } => {
                placed.inst.operands[operand].wrapping_mul(scale).wrapping_add(offset)
            }
            Self::Register(_) => return None,
        };
        Some(placed.address.wrapping_add_signed(distance))
    }
}

impl HardwareLoop {
    /// The start, the end and the count of each level in turn.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.levels).flat_map(|index| [self.start, self.end, self.count].map(|state| Cell { state, index }))
    }

    pub fn setup(&self, inst: &RawInst) -> Option<&Setup> {
        let is_chosen = |setup: &Setup| setup.selector.is_none_or(|(operand, value)| inst.operands[operand] == value);
        self.setups.iter().find(|setup| setup.opcode == inst.opcode && is_chosen(setup))
    }

    /// The start and the end that an instruction sets, where it alone tells them.
    pub fn addresses(&self, placed: &Placed) -> [Option<u64>; 2] {
        self.setup(&placed.inst).map_or([None; 2], |it| [it.start, it.end].map(|address| address?.given_by(placed)))
    }

    /// The loops in some code, which is in the order of its addresses. A start goes with the nearest end of its level.
    pub fn bodies(&self, code: impl IntoIterator<Item = Placed>) -> Vec<LoopBody> {
        let (mut pending, mut bodies) = (vec![[None; 2]; self.levels], Vec::new());
        for placed in code {
            let Some(&Setup { level, start, end, .. }) = self.setup(&placed.inst) else { continue };
            for (part, address) in pending[level].iter_mut().zip([start, end]) {
                *part = address.map(|address| (placed.address, address.given_by(&placed))).or(*part);
            }
            if let [Some((one, start)), Some((other, end))] = pending[level] {
                let setups = [one.min(other), one.max(other)];
                bodies.extend(start.zip(end).map(|(start, end)| LoopBody { level, addresses: start..end, setups }));
                pending[level] = [None; 2];
            }
        }
        bodies
    }
}
