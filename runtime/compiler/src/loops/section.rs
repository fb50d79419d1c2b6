//! A section of code in an object file, as the linker will see it.

use std::collections::BTreeMap;
use std::ops::Range;

use isakit_ir::hardware_loop::Placed;
use isakit_runtime::{Backend, DecodeError, OperandKind, RawInst};
use object::{FileFlags, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};

use super::UNCOMPRESSED;

/// An instruction, or a word that the definitions do not have.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub address: u64,
    pub size: u64,
    pub inst: Option<RawInst>,
}

/// A place where the linker may delete bytes.
#[derive(Clone, Copy)]
enum Slack {
    Instruction,
    /// This many bytes, of which it keeps what aligns the next.
    Padding(u64),
}

pub(super) struct Section<'d> {
    backend: Backend,
    pub bytes: &'d [u8],
    pub alignment: u64,
    /// Whether code or data starts at an address.
    is_code: BTreeMap<u64, bool>,
    slack: BTreeMap<u64, Slack>,
    /// The linker may leave a compressed instruction in the place of a longer one.
    has_parcels: bool,
    /// By address, where a relocation points, if that is in this section.
    relocated: BTreeMap<u64, Option<u64>>,
}

impl<'d> Section<'d> {
    pub fn read(backend: Backend, file: &object::File<'d>, own: &object::Section<'d, '_>) -> object::Result<Self> {
        let mut is_code = BTreeMap::from([(0, true)]);
        let marks = || file.symbols().filter(|it| it.section_index() == Some(own.index()));
        // A custom instruction of an odd length has both.
        for (prefix, value) in [("$d", false), ("$x", true)] {
            is_code.extend(
                marks().filter(|it| it.name().is_ok_and(|it| it.starts_with(prefix))).map(|it| (it.address(), value)),
            );
        }
        let (mut slack, mut relocated, mut is_low_part) = (BTreeMap::new(), BTreeMap::new(), false);
        for (address, relocation) in own.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
            match (r_type, relocation.target()) {
                (elf::R_RISCV_RELAX, _) if is_low_part => {}
                (elf::R_RISCV_RELAX, _) => _ = slack.insert(address, Slack::Instruction),
                (elf::R_RISCV_ALIGN, _) => _ = slack.insert(address, Slack::Padding(relocation.addend() as u64)),
                (_, RelocationTarget::Symbol(index)) => {
                    let symbol =
                        Some(file.symbol_by_index(index)?).filter(|it| it.section_index() == Some(own.index()));
                    relocated.insert(address, symbol.map(|it| it.address().wrapping_add_signed(relocation.addend())));
                }
                _ => {}
            }
            is_low_part = matches!(
                r_type,
                elf::R_RISCV_LO12_I
                    | elf::R_RISCV_LO12_S
                    | elf::R_RISCV_PCREL_LO12_I
                    | elf::R_RISCV_PCREL_LO12_S
                    | elf::R_RISCV_TPREL_LO12_I
                    | elf::R_RISCV_TPREL_LO12_S
            );
        }
        let has_parcels = matches!(file.flags(), FileFlags::Elf { e_flags, .. } if e_flags & elf::EF_RISCV_RVC != 0);
        Ok(Self { backend, bytes: own.data()?, alignment: own.align(), is_code, slack, has_parcels, relocated })
    }

    /// Those that start in a range. The last may reach past it.
    pub fn words(&self, Range { start, end }: Range<u64>) -> impl Iterator<Item = Word> {
        let at = move |address: u64| {
            let bytes =
                self.bytes.get(usize::try_from(address).ok()?..).filter(|it| address < end && !it.is_empty())?;
            Some(match self.backend.decode(bytes) {
                Ok(decoded) => Word { address, size: decoded.size as u64, inst: Some(decoded.inst) },
                Err(DecodeError::Unknown { size }) => {
                    Word { address, size: size.max(self.backend.parcel_size()) as u64, inst: None }
                }
                Err(_) => Word { address, size: bytes.len() as u64, inst: None },
            })
        };
        std::iter::successors(at(start), move |word| at(word.address + word.size))
    }

    pub fn instructions(&self) -> Vec<Placed> {
        let ends = self.is_code.keys().copied().skip(1).chain([u64::MAX]);
        let code = self.is_code.iter().zip(ends).filter(|((_, is_code), _)| **is_code);
        let words = code.flat_map(|((&start, _), end)| self.words(start..end));
        words.filter_map(|Word { address, size, inst }| Some(Placed { address, size, inst: inst? })).collect()
    }

    /// Where an operand points in this section.
    pub fn target(&self, placed: &Placed) -> Option<u64> {
        let instruction = self.backend.instruction(placed.inst.opcode)?;
        let operand = instruction.operands().position(|it| it.kind() == OperandKind::PcRelative)?;
        let own = Some(placed.address.wrapping_add_signed(placed.inst.operands[operand]));
        self.relocated.get(&placed.address).copied().unwrap_or(own)
    }

    pub fn may_shrink(&self, range: Range<u64>) -> bool {
        range.start < range.end && self.slack.range(range).next().is_some()
    }

    /// How far an address will lie past a multiple of `alignment`, if the section starts at one. `None` if that is up
    /// to the linker.
    pub fn misalignment(&self, address: u64, alignment: u64) -> Option<u64> {
        let least_change = if self.has_parcels { UNCOMPRESSED / 2 } else { UNCOMPRESSED };
        // Padding may be shorter than any instruction.
        let matters = |(_, slack): &(&u64, &Slack)| match slack {
            Slack::Instruction => alignment > least_change,
            Slack::Padding(_) => alignment > UNCOMPRESSED / 2,
        };
        match self.slack.range(..address).rfind(matters) {
            None => Some(address % alignment),
            Some((start, &Slack::Padding(size))) if (size + 1).next_power_of_two() >= alignment => {
                Some(address.checked_sub(start + size)? % alignment)
            }
            Some(_) => None,
        }
    }
}
