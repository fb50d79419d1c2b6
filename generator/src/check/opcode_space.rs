//! Advice on where a custom instruction can go.

use std::cell::OnceCell;

use crate::model::{Bits, CustomOpcode, Instruction, Target, prose};

/// The opcodes that are set aside for instructions of `size` bytes.
pub(super) fn list(target: &Target, size: u32) -> Option<String> {
    let name = |space: &CustomOpcode| {
        format!(
            "{} ({:#04x}, 0b{:0width$b})",
            space.name,
            space.value,
            space.value,
            width = space.major.bits.width as usize
        )
    };
    let spaces: Vec<_> = target.custom_opcodes.iter().filter(|space| space.major.size == size).map(name).collect();
    (!spaces.is_empty()).then(|| format!("the custom opcodes are {}", prose::list(spaces, "and")))
}

/// The minor opcodes that no instruction has, worked out when first asked for.
pub(super) struct FreeSpace<'c> {
    target: &'c Target,
    instructions: &'c [Instruction],
    by_opcode: OnceCell<Vec<Vec<i64>>>,
}

impl<'c> FreeSpace<'c> {
    pub fn new(target: &'c Target, instructions: &'c [Instruction]) -> Self {
        Self { target, instructions, by_opcode: OnceCell::new() }
    }

    /// What is free in the opcode of `word`, or else in the first that has room.
    pub fn near(&self, word: u64, size: u32) -> Option<String> {
        let spaces = &self.target.custom_opcodes;
        let free = self.by_opcode.get_or_init(|| spaces.iter().map(|space| self.free_in(space)).collect());
        let roomy = spaces.iter().zip(free).filter(|(space, free)| space.major.size == size && !free.is_empty());
        let (space, free) = roomy.min_by_key(|(space, _)| space.major.bits.extract(word) != space.value)?;
        let verb = if free.len() == 1 { "is" } else { "are" };
        Some(format!(
            "{} {} {verb} free in {}",
            space.minor.name,
            prose::runs(free, |value| value.to_string()).replace(" or ", " and "),
            space.name
        ))
    }

    fn free_in(&self, space: &CustomOpcode) -> Vec<i64> {
        let (major, minor) = (space.major.bits, space.minor.bits);
        let is_free = |&value: &u64| {
            let word = (space.value << major.low) | (value << minor.low);
            let differs =
                |other: &Instruction| (other.value ^ word) & other.mask() & (major.mask() | minor.mask()) != 0;
            self.instructions.iter().all(|other| other.size != space.major.size || differs(other))
        };
        Bits(Bits::low(minor.width.min(8))).values().filter(is_free).map(|value| value as i64).collect()
    }
}
