//! What RISC-V's ELF ABI adds to a listing: far calls and PLT entries, which both reach an address through `auipc`.
//!
//! It applies only to an instruction set that has those instructions, and knows them by name, not by their bits.

use isakit_runtime::{Backend, Instruction, OperandKind, RawInst};

use super::Image;
use super::symbols::{Marks, Symbol};

/// What an instruction does to the addresses that registers are known to hold.
#[derive(Clone, Copy)]
enum Role {
    /// `auipc rd, imm`.
    Upper,
    /// `jalr rd, imm(rs1)`.
    IndirectJump,
    /// A load of an address, `rd, imm(rs1)`.
    Load,
    /// Any other jump or branch.
    Branch,
    /// It overwrites its first operand.
    Write,
    Other,
}

impl Role {
    fn of(instruction: Instruction) -> Self {
        let mnemonic = instruction.mnemonic();
        let is_float = mnemonic.trim_start_matches("c.").starts_with('f');
        let writes_first = instruction.operands().next().is_some_and(|operand| operand.name().starts_with("rd"));
        match mnemonic {
            "auipc" => Self::Upper,
            "jalr" => Self::IndirectJump,
            "ld" | "lw" => Self::Load,
            "c.jr" | "c.jalr" => Self::Branch,
            _ if instruction.operands().any(|operand| operand.kind() == OperandKind::PcRelative) => Self::Branch,
            _ if writes_first && !is_float => Self::Write,
            _ => Self::Other,
        }
    }
}

/// Follows addresses from an `auipc` to the instruction that uses them, within a run of straight code.
pub(super) struct Calls {
    roles: Vec<Role>,
    addresses: [u64; 32],
    /// A bit for each register whose address is known. `x0` always is.
    known: u32,
}

impl Calls {
    /// `None` unless the instruction set is RISC-V.
    pub fn new(backend: Backend) -> Option<Self> {
        let roles: Vec<Role> = backend.instructions().map(Role::of).collect();
        roles.iter().any(|role| matches!(role, Role::Upper)).then_some(Self { roles, addresses: [0; 32], known: 1 })
    }

    pub fn forget(&mut self) {
        self.known = 1;
    }

    /// Takes in the instruction at `address`, and gives its target if it is a jump through a known register.
    pub fn step(&mut self, inst: &RawInst, address: u64) -> Option<u64> {
        let rd = inst.operands[0] as usize % 32;
        match self.roles[inst.opcode] {
            Role::Upper if rd != 0 => {
                self.addresses[rd] = address.wrapping_add_signed(((inst.operands[1] as i32) << 12).into());
                self.known |= 1 << rd;
            }
            Role::IndirectJump => {
                let target = self.effective_address(inst);
                self.forget();
                return target;
            }
            Role::Branch => self.forget(),
            Role::Load | Role::Write if rd != 0 => self.known &= !(1 << rd),
            _ => {}
        }
        None
    }

    fn effective_address(&self, inst: &RawInst) -> Option<u64> {
        let rs1 = inst.operands[1] as usize % 32;
        ((self.known >> rs1) & 1 == 1).then(|| self.addresses[rs1].wrapping_add_signed(inst.operands[2]))
    }

    /// Gives the name `f@plt` to each `auipc` in the PLT whose next instruction loads the slot of `f`.
    pub fn name_plt_entries(&mut self, backend: Backend, image: &mut Image<'_>) {
        let Some(plt) = image.sections.iter_mut().find(|section| section.name == b".plt") else { return };
        let (mut at, mut previous) = (0, plt.address);
        while let Ok(decoded) = backend.decode(&plt.code[at..]) {
            let address = plt.address + at as u64;
            if matches!(self.roles[decoded.inst.opcode], Role::Load)
                && let Some(slot) = self.effective_address(&decoded.inst)
                && let Ok(index) = image.slots.binary_search_by_key(&slot, |&(slot, _)| slot)
            {
                let name = [image.slots[index].1, b"@plt"].concat().into();
                plt.symbols.push(Symbol { address: previous, name, marks: Marks::Code });
            }
            self.step(&decoded.inst, address);
            (at, previous) = (at + decoded.size, address);
        }
    }
}
