//! What a compiler must know of a backend's builtins, intrinsics and Pats, as plain data that crosses the boundary.

use super::super::boundary::ffi::{Maybe, Slice, Text};
use super::dag::{Op, Type};

type List<T> = Slice<'static, T>;

#[repr(C)]
pub struct Catalogue {
    pub builtins: List<Builtin>,
    pub intrinsics: List<Intrinsic>,
    /// In the order of their declarations.
    pub rules: List<&'static Rule>,
    /// Those that the rules look for, apart from constants and intrinsics.
    pub operators: List<Operator>,
    pub costs: List<Cost>,
    /// Those that compilers know, in the order of allocation.
    pub registers: List<Standard>,
    /// The instructions that have `Uses` or `Defs`.
    pub implying: List<&'static Usage>,
    /// The registers that one custom instruction writes by name, and that another, or a rule, reads by name.
    pub carried: List<Implicit>,
    /// The names that the user has given to values of the library's operands, such as CSRs.
    pub own_names: List<Text<'static>>,
    /// What an `-march` may call the user's own files and the vendors' extensions.
    pub extensions: List<Text<'static>>,
}

/// A register that is no operand. A pair is two of them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Implicit {
    /// Its `AsmName`.
    pub name: Text<'static>,
    pub bits: u32,
}

#[repr(C)]
pub struct Operator {
    /// The name of its record.
    pub name: Text<'static>,
    /// The most operands that a rule joins by this alone, as `(add $a, (add $b, $c))` does three.
    /// It is 0 if only rules on vectors look for it.
    pub terms: usize,
}

/// How many instructions a compiler spends on some operators by itself.
#[repr(C)]
pub struct Cost {
    pub operators: List<Text<'static>>,
    pub operands: Operands,
    /// It holds if `-march` has one of these, or if there are none.
    pub extensions: List<Text<'static>>,
    pub count: i64,
    pub per_byte: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Operands {
    Registers,
    /// The last one is a constant.
    Constant,
    Pairs,
    SoftFloats,
}

/// A register of the calling convention.
#[repr(C)]
pub struct Standard {
    pub is_float: bool,
    pub number: i64,
    pub roles: Roles,
}

/// `riscv/base/convention.isa` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Argument,
    CalleeSaved,
    Reserved,
    ReturnAddress,
    StackPointer,
    ThreadPointer,
    FramePointer,
    BasePointer,
    Link,
    Linkage,
    NotEmbedded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Roles(pub u16);

impl Roles {
    pub const fn with(self, role: Role) -> Self {
        Self(self.0 | (1 << role as u16))
    }

    pub const fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u16) != 0
    }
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
    /// The registers that a call reads by name.
    pub uses: List<Implicit>,
    pub defs: List<Implicit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Effects {
    pub loads: bool,
    pub stores: bool,
    /// It touches hidden state, traps on purpose, or must keep its place for another reason.
    pub is_ordered: bool,
    /// It must not run where the program would not have run it.
    pub may_trap: bool,
    /// It raises IEEE 754 flags, and may read the rounding mode.
    pub uses_float_environment: bool,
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
    pub added_complexity: i64,
    /// What it matches, each part before its operands. It is empty for a rule that `calls`.
    pub parts: List<Part>,
    /// Whether it has an intrinsic.
    pub calls: bool,
    /// Those of its loads and stores.
    pub accesses: Effects,
    pub variables: List<Type>,
    /// In the order in which they run. The last gives the results.
    pub steps: List<Step>,
}

/// A node or a leaf of what a rule matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum Part {
    /// With its type and its number of operands.
    Node(Op, Type, u8),
    /// Any value, as this variable.
    Value(usize),
    /// A constant, as this variable.
    Constant(usize),
    Literal(i64),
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
    /// The registers that it reads beside its operands.
    pub uses: List<Implicit>,
    pub defs: List<Implicit>,
    /// Only those that are known.
    pub effects: Effects,
    /// The size in bytes of each load and store in its semantics.
    pub access_sizes: List<u32>,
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

// Generated code has one of these for each builtin and Pat, so they keep it short.

impl Builtin {
    pub const fn new(
        name: &'static str,
        result: &'static str,
        parameters: &'static [Parameter],
        intrinsic: usize,
    ) -> Self {
        Self { name: Text::new(name), result: Text::new(result), parameters: Slice::new(parameters), intrinsic }
    }
}

impl Parameter {
    pub const fn new(ty: &'static str, is_signed: bool) -> Self {
        Self { ty: Text::new(ty), is_signed, constant: Maybe::No(0) }
    }

    pub const fn within(self, bounds: Bounds) -> Self {
        Self { constant: Maybe::Yes(bounds), ..self }
    }
}

impl Intrinsic {
    pub const fn new(
        name: &'static str,
        results: &'static [Type],
        parameters: &'static [Type],
        effects: Effects,
    ) -> Self {
        let (results, parameters) = (Slice::new(results), Slice::new(parameters));
        let (name, constants, none) = (Text::new(name), Slice::new(&[]), Slice::new(&[]));
        Self { name, results, parameters, constants, takes_any_call: true, effects, uses: none, defs: none }
    }

    pub const fn implying(self, uses: &'static [Implicit], defs: &'static [Implicit]) -> Self {
        Self { uses: Slice::new(uses), defs: Slice::new(defs), ..self }
    }

    /// No rule takes it without some constant.
    pub const fn needing(self, constants: &'static [usize]) -> Self {
        Self { constants: Slice::new(constants), takes_any_call: false, ..self }
    }
}

impl Effects {
    pub const NONE: Self =
        Self { loads: false, stores: false, is_ordered: false, may_trap: false, uses_float_environment: false };
}

impl core::ops::BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            loads: self.loads | other.loads,
            stores: self.stores | other.stores,
            is_ordered: self.is_ordered | other.is_ordered,
            may_trap: self.may_trap | other.may_trap,
            uses_float_environment: self.uses_float_environment | other.uses_float_environment,
        }
    }
}

impl Implicit {
    pub const fn new(name: &'static str, bits: u32) -> Self {
        Self { name: Text::new(name), bits }
    }
}

impl Rule {
    pub const fn new(
        place: &'static str,
        pattern: &'static str,
        complexity: i64,
        variables: &'static [Type],
        steps: &'static [Step],
    ) -> Self {
        let (place, pattern) = (Text::new(place), Text::new(pattern));
        let (variables, steps) = (Slice::new(variables), Slice::new(steps));
        let (parts, accesses) = (Slice::new(&[]), Effects::NONE);
        Self { place, pattern, complexity, added_complexity: 0, parts, calls: false, accesses, variables, steps }
    }

    pub const fn matching(self, parts: &'static [Part]) -> Self {
        Self { parts: Slice::new(parts), ..self }
    }

    pub const fn preferred(self, added_complexity: i64) -> Self {
        Self { added_complexity, ..self }
    }

    pub const fn calling(self) -> Self {
        Self { calls: true, ..self }
    }

    pub const fn accessing(self, accesses: Effects) -> Self {
        Self { accesses, ..self }
    }
}

impl Step {
    pub const fn new(usage: &'static Usage, inputs: &'static [Source]) -> Self {
        Self { usage, inputs: Slice::new(inputs) }
    }
}

impl Usage {
    pub const fn new(
        opcode: usize,
        syntax: &'static str,
        outputs: &'static [Port],
        inputs: &'static [Port],
        effects: Effects,
    ) -> Self {
        let (outputs, inputs, none) = (Slice::new(outputs), Slice::new(inputs), Slice::new(&[]));
        let (syntax, access_sizes) = (Text::new(syntax), Slice::new(&[]));
        Self { opcode, syntax, outputs, inputs, uses: none, defs: none, effects, access_sizes }
    }

    pub const fn accessing(self, sizes: &'static [u32]) -> Self {
        Self { access_sizes: Slice::new(sizes), ..self }
    }

    pub const fn implying(self, uses: &'static [Implicit], defs: &'static [Implicit]) -> Self {
        Self { uses: Slice::new(uses), defs: Slice::new(defs), ..self }
    }
}

impl Port {
    pub const fn new(operand: usize, values: &'static Values) -> Self {
        Self { operand, early_clobber: false, is_restricted: false, values }
    }

    pub const fn clobbering_early(self) -> Self {
        Self { early_clobber: true, ..self }
    }

    pub const fn restricted(self) -> Self {
        Self { is_restricted: true, ..self }
    }
}
