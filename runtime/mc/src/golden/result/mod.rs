//! Golden results: what an instruction leaves in registers, `State` and memory, given what they held.

mod claim;
mod fault;
mod run;
pub(super) mod syntax;

pub(super) use claim::Claim;
pub use fault::{ResultDifference, ResultFault};
use isakit_runtime::{Instruction, Trap};
pub use run::Start;
pub(super) use run::check;

use super::vector::Statement;
use crate::Located;

/// The library's `State` has this before the names that the manuals give it, such as `fflags`.
pub(super) const LIBRARY_PREFIX: &str = "isakit_";

pub(super) struct Computation {
    pub statement: Statement,
    pub before: Vec<Located<Setting>>,
    pub after: Vec<Located<Setting>>,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Finishes,
    /// With any cause, if none is named.
    Traps(Option<Trap>),
}

pub(super) struct Setting {
    pub target: Target,
    pub value: Number,
}

pub(super) enum Target {
    /// Of a register, an operand, some `State`, or `pc`.
    Name(String),
    Memory {
        address: u64,
        size: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub magnitude: u128,
    pub is_negative: bool,
    /// How many digits it has, if it is written in hex or with a size.
    pub hex_digits: Option<usize>,
    /// The bits that it says it has, as Verilog's `4'hf` does.
    pub size: Option<u32>,
    /// It ends in `.0`, as a spreadsheet may write a whole number.
    pub has_point: bool,
}

impl Number {
    /// In two's complement, if so many bits hold it as a signed or an unsigned number.
    pub fn in_bits(self, bits: u32) -> Option<u128> {
        let mask = u128::MAX >> (u128::BITS - bits);
        let fits = self.magnitude <= if self.is_negative { mask / 2 + 1 } else { mask };
        fits.then(|| if self.is_negative { self.magnitude.wrapping_neg() & mask } else { self.magnitude })
    }
}

/// The position of the operand that has this name. One that is read and written goes by `rd` and by `rd_wb`.
pub(super) fn operand_named(instruction: Instruction, name: &str) -> Option<usize> {
    let plain = |name: &str| name.to_lowercase().trim_end_matches("_wb").to_owned();
    let exact = instruction.operands().position(|operand| operand.name() == name);
    exact.or_else(|| instruction.operands().position(|operand| plain(operand.name()) == plain(name)))
}
