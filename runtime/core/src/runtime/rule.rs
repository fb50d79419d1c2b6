//! What a compiler must know of a backend's builtins, intrinsics and Pats, as plain data that crosses the boundary.

use super::dag::{Op, Type};
use super::ffi::{Maybe, Slice, Text};

type List<T> = Slice<'static, T>;

#[repr(C)]
pub struct Catalogue {
    pub builtins: List<Builtin>,
    pub intrinsics: List<Intrinsic>,
    /// In the order of their declarations.
    pub rules: List<Rule>,
    /// Those that the rules look for, apart from constants and intrinsics.
    pub operators: List<Operator>,
}

#[repr(C)]
pub struct Operator {
    pub op: Op,
    /// The most operands that a rule joins by this alone, as `(add $a, (add $b, $c))` does three.
    pub terms: usize,
}

#[repr(C)]
pub struct Builtin {
    /// As `__builtin_riscv_mac`.
    pub name: Text<'static>,
    /// As C spells it.
    pub result: Text<'static>,
    /// The intrinsic's, then a pointer for each of its results after the first.
    pub parameters: List<Parameter>,
    pub intrinsic: usize,
}

#[repr(C)]
pub struct Parameter {
    /// As C spells it.
    pub ty: Text<'static>,
    pub is_signed: bool,
    /// If every rule needs a constant here.
    pub constant: Maybe<Bounds>,
}

/// What holds of every legal value of a constant. Sema may refuse more.
#[repr(C)]
pub struct Bounds {
    pub min: i64,
    pub max: i64,
    /// Legal values lie a multiple of this above `min`.
    pub step: i64,
    pub holes: List<i64>,
    /// The legal values in words.
    pub legal: Text<'static>,
}

#[repr(C)]
pub struct Intrinsic {
    /// As `llvm.riscv.mac`.
    pub name: Text<'static>,
    pub results: List<Type>,
    pub parameters: List<Type>,
    /// The parameters for which every rule needs a constant.
    pub constants: List<usize>,
    /// Whether some rule takes it with no constant at all.
    pub takes_any_call: bool,
    pub effects: Effects,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Effects {
    pub loads: bool,
    pub stores: bool,
    /// It touches hidden state, or must keep its place for another reason.
    pub is_ordered: bool,
}

/// One Pat.
#[repr(C)]
pub struct Rule {
    /// As `dsp.isa:12`.
    pub place: Text<'static>,
    /// What it matches, as a dag.
    pub pattern: Text<'static>,
    /// Its nodes and constants, weighed as LLVM does, and its `AddedComplexity`.
    pub complexity: i64,
    /// Whether it has an intrinsic.
    pub calls: bool,
    /// Those of its loads and stores.
    pub accesses: Effects,
    pub variables: List<Type>,
    /// In the order in which they run. The last gives the results.
    pub steps: List<Step>,
}

/// One instruction of a rule's result.
#[repr(C)]
pub struct Step {
    pub usage: &'static Usage,
    pub inputs: List<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum Source {
    /// The value that this variable matched.
    Variable(usize),
    /// The output of this earlier step.
    Step(usize),
    /// This one of the match's immediates.
    Immediate(usize),
    /// An immediate, or a register by its number.
    Fixed(i64),
}

/// How a compiler uses one instruction.
#[repr(C)]
pub struct Usage {
    pub opcode: usize,
    /// What follows the mnemonic. `$` and a hex digit is that operand, and `$$` a dollar sign.
    pub syntax: Text<'static>,
    pub outputs: List<Port>,
    pub inputs: List<Port>,
    /// The registers that it reads beside its operands, by their `AsmName`s.
    pub uses: List<Text<'static>>,
    pub defs: List<Text<'static>>,
    /// Only those that are known.
    pub effects: Effects,
}

/// An entry of `outs` or `ins`. The two ends of a tie have one `operand`.
#[repr(C)]
pub struct Port {
    pub operand: usize,
    pub early_clobber: bool,
    /// Whether a `Condition` or a narrower instruction can object to its value.
    pub is_restricted: bool,
    pub values: &'static Values,
}

/// The members of a register class by their `AsmName`s, or the keywords of an immediate.
#[repr(C)]
pub struct Values {
    /// The width of a register, and 0 for an immediate.
    pub register_bits: u32,
    pub names: List<Named>,
}

#[repr(C)]
pub struct Named(pub Text<'static>, pub i64);
