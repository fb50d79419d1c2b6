//! What other RISC-V tools know by name: register files, registers with a duty, and the relocations of branches.

use isakit_runtime::rule::Role;

use super::formula::{ANY, Formula};
use crate::model::{FileId, Instruction, Isa, Mapping, Operand, Register, Storage, library_names};

/// The library's file of the base instructions.
const BASE: &str = "riscv/i.isa";

pub(super) fn is_riscv(isa: &Isa) -> bool {
    isa.modules.iter().any(|module| module.in_library && module.file == BASE)
}

/// A register file that every RISC-V compiler has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bank {
    Integer,
    Pair,
    Single,
    Double,
}

impl Bank {
    pub const ALL: [Self; 4] = [Self::Integer, Self::Pair, Self::Single, Self::Double];

    /// The name of its whole class, in the library and in LLVM.
    pub fn class(self) -> &'static str {
        match self {
            Self::Integer => "GPR",
            Self::Pair => "GPRPair",
            Self::Single => "FPR32",
            Self::Double => "FPR64",
        }
    }

    pub fn file(self, isa: &Isa) -> Option<FileId> {
        let ty = library_names::find(&isa.operands.types.raw, |ty| &ty.name, self.class()).filter(|_| is_riscv(isa))?;
        Some(ty.class()?.file)
    }

    pub fn of(isa: &Isa, file: FileId) -> Option<Self> {
        Self::ALL.into_iter().find(|bank| bank.file(isa) == Some(file))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Single | Self::Double)
    }
}

/// The registers that a compiler knows a register as: both of a pair, or else itself.
pub(super) fn halves<'a>(isa: &'a Isa, register: &'a Register) -> Vec<&'a Register> {
    match register.file.map(|file| &isa.operands.files[file].storage) {
        Some(Storage::Parts(_)) => register.parts.iter().map(|&part| &isa.operands.registers[part]).collect(),
        _ => vec![register],
    }
}

pub(super) fn overlap(isa: &Isa, a: &Register, b: &Register) -> bool {
    let others = halves(isa, b);
    halves(isa, a).iter().any(|half| others.iter().any(|other| half.spellings[0] == other.spellings[0]))
}

/// What RISC-V's tools use a register for, even if they are told to leave it alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    /// `sp`, `gp` and `tp`, which hold nothing else.
    Pointer,
    FramePointer,
    Argument,
    /// `ra`, and the temporaries that prologues, tail calls and nested functions take.
    Linkage,
}

impl Duty {
    /// Of a register that is no pair.
    pub fn of(register: &Register) -> Option<Self> {
        let duties = [
            (Role::Reserved, Self::Pointer),
            (Role::FramePointer, Self::FramePointer),
            (Role::Linkage, Self::Linkage),
            (Role::Argument, Self::Argument),
        ];
        duties.into_iter().find(|&(role, _)| register.roles.has(role) && !register.is_constant).map(|(_, duty)| duty)
    }

    /// It reads on from "which".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Pointer => "the ABI keeps a pointer in",
            Self::FramePointer => "is the frame pointer",
            Self::Argument => "calls pass arguments in",
            Self::Linkage => "calls and prologues overwrite",
        }
    }
}

/// Whether every RISC-V compiler knows it.
pub(super) fn is_standard(isa: &Isa, register: &Register) -> bool {
    register.file.is_some_and(|file| Bank::of(isa, file).is_some())
}

pub(super) fn is_float(isa: &Isa, register: &Register) -> bool {
    register.file.and_then(|file| Bank::of(isa, file)).is_some_and(Bank::is_float)
}

/// As `x28`.
pub(super) fn numbered(register: &Register) -> &str {
    register.spellings.last().unwrap_or(&register.name)
}

/// As `` `t3` (`x28`) ``.
pub(super) fn in_words(register: &Register) -> String {
    format!("`{}` (`{}`)", register.spellings[0], numbered(register))
}

/// Where a register comes in the order of allocation. `None` if it cannot be taken from the compiler.
pub(super) fn rank(isa: &Isa, register: &Register) -> Option<usize> {
    let rank =
        |half: &Register| half.rank.filter(|_| !half.roles.has(Role::Reserved) && !half.roles.has(Role::FramePointer));
    halves(isa, register).into_iter().try_fold(0, |last, half| Some(last.max(rank(half)?)))
}

/// A relocation that fills in a branch's distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relocation {
    Branch,
    Jump,
}

impl Relocation {
    /// The one whose standard instruction holds its distance just as this operand does, which nothing else restricts.
    pub fn of(isa: &Isa, instruction: &Instruction, index: usize) -> Option<Self> {
        let shape = |operand: &Operand| {
            let ty = &isa.operands.types[operand.ty];
            let immediate = ty.immediate().filter(|it| it.pc_relative && ty.is_total && operand.copies.is_empty())?;
            let Mapping::Linear { bias, shift } = immediate.mapping else { return None };
            Some((ty.min, ty.max, bias, shift, operand.positions().collect::<Vec<_>>()))
        };
        let own = shape(&instruction.operands[index]).filter(|_| is_riscv(isa))?;
        let is_like = |name: &str| {
            let standard = library_names::find(&isa.instructions.raw, |it| &it.name, name)
                .filter(|it| it.size == instruction.size);
            standard.is_some_and(|standard| standard.operands.iter().any(|it| shape(it).as_ref() == Some(&own)))
        };
        let formula = Formula::new(isa);
        let values: Vec<_> = instruction.operands.iter().map(|_| formula.input("operand", ANY)).collect();
        let is_restricted = formula.is_allowed(instruction, &values).needs(&values).contains(&index);
        let (relocation, _) =
            [(Self::Branch, "BEQ"), (Self::Jump, "JAL")].into_iter().find(|(_, name)| is_like(name))?;
        (!is_restricted).then_some(relocation)
    }
}
