//! Which CSRs an instruction reaches, and which of them a core may rightly differ in.

use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, Owner, RawInst};

/// The counters, the core's identity, and the interrupts that devices have raised.
const VOLATILE: [&str; 14] = [
    "cycle",
    "time",
    "instret",
    "hpmcounter",
    "mcycle",
    "minstret",
    "mhpmcounter",
    "misa",
    "mvendorid",
    "marchid",
    "mimpid",
    "mhartid",
    "mconfigptr",
    "mip",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// It may raise floating-point flags, and does not name them.
    Arithmetic,
    /// `csrrw` and `csrrwi`.
    Replace,
    /// The others of Zicsr, which only read if their source's field is zero.
    Modify,
    Return,
}

impl Role {
    /// By opcode.
    pub fn all(backend: Backend, set: &InstructionSet) -> Vec<Self> {
        let is_arithmetic = |opcode: usize| {
            let effects = set.library.effects(&set.instructions[opcode].as_ref()?.value);
            let flags = set.library.world.float_flags?;
            Some(effects.uses_float_environment && !effects.reads.contains(&flags) && !effects.assigns.contains(&flags))
        };
        let role = |opcode| match backend.instruction(opcode).map(|it| (it.owner(), it.mnemonic())) {
            Some((Owner::Library, "csrrw" | "csrrwi")) => Self::Replace,
            Some((Owner::Library, "csrrs" | "csrrsi" | "csrrc" | "csrrci")) => Self::Modify,
            Some((Owner::Library, "mret")) => Self::Return,
            _ if is_arithmetic(opcode) == Some(true) => Self::Arithmetic,
            _ => Self::Plain,
        };
        (0..set.instructions.len()).map(role).collect()
    }

    /// The number of the CSR that the instruction names, and whether it writes that.
    pub fn access(self, inst: &RawInst) -> Option<(u16, bool)> {
        let [_, csr, source, ..] = inst.operands;
        matches!(self, Self::Replace | Self::Modify).then_some((csr as u16, self == Self::Replace || source != 0))
    }
}

pub fn is_volatile(csr: &str) -> bool {
    VOLATILE.contains(&csr.strip_suffix('h').unwrap_or(csr).trim_end_matches(|it: char| it.is_ascii_digit()))
}
