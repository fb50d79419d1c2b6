//! An instruction set as generated code describes it, and instructions in a form that fits any set.

use super::super::assembly::form::{bind, fill, Alias, Arg, Form};
use super::super::execution::hart::Execution;
use super::super::pragmas::schema::PragmaSchema;
use super::super::selection::dag::{Search, ValueId};
use super::super::selection::rule::Catalogue;
use super::super::selection::sema::{Argument, SemaError};
use super::encoding::{ByteOrder, DecodeError, EncodeError, Encoding};
use super::operand::OperandType;

/// The most operands that an instruction can have. A tied pair counts once.
pub const MAX_OPERANDS: usize = 12;

pub(crate) type Values = [i64; MAX_OPERANDS];

/// An instruction of any instruction set: which one it is, and its operands' values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct RawInst {
    /// The instruction's position in its set.
    pub opcode: usize,
    /// Immediates as they are written and registers by number, outputs first. Those left over are zero.
    pub operands: [i64; MAX_OPERANDS],
}

impl RawInst {
    /// The instruction `opcode` with its first operands given.
    pub fn new(opcode: usize, operands: &[i64]) -> Self {
        let mut raw = Self { opcode, operands: [0; MAX_OPERANDS] };
        let count = operands.len().min(MAX_OPERANDS);
        raw.operands[..count].copy_from_slice(&operands[..count]);
        raw
    }

    /// An operand, if it fits an `i32`.
    #[doc(hidden)]
    pub fn small(&self, index: usize) -> Option<i32> {
        self.operands[index].try_into().ok()
    }
}

/// What some bytes begin with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct Decoded {
    /// The instruction.
    pub inst: RawInst,
    /// How many bytes it takes.
    pub size: usize,
    /// Whether the word differs from the instruction's own encoding in a `SoftFail` bit.
    pub soft_fail: bool,
}

/// Who declared an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[non_exhaustive]
pub enum Owner {
    /// A standard extension in isakit's library.
    Library,
    /// A vendor's extension in that library.
    Vendor,
    /// The user's own files.
    User,
}

/// Everything that is known of one instruction.
#[doc(hidden)]
pub struct Instruction {
    pub opcode: usize,
    /// The record's name.
    pub name: &'static str,
    pub owner: Owner,
    /// As `-march` has it.
    pub extension: Option<&'static str>,
    pub form: Form,
    /// How many of its first operands it writes.
    pub outputs: usize,
    pub size: usize,
    /// The bits that are the same in all its encodings.
    pub fixed: u64,
    pub soft_fail: u64,
    /// One legal word.
    pub example: u64,
    /// In the order in which the printer prefers them.
    pub aliases: &'static [Alias],
    pub expansions: &'static [Expansion],
}

/// A wider instruction that a compressed one stands for.
#[doc(hidden)]
pub struct Expansion {
    pub variables: &'static [&'static OperandType],
    pub narrow: &'static [Arg],
    pub to: &'static Instruction,
    pub wide: &'static [Arg],
    /// Whether the compressed instruction may print as the wider one.
    pub printed: bool,
}

impl Expansion {
    pub(crate) fn apply(&self, inst: &RawInst) -> Option<RawInst> {
        let variables = bind(self.narrow, &inst.operands, |index| self.variables[index])?;
        Some(RawInst { opcode: self.to.opcode, operands: fill(self.wide, &variables) })
    }

    /// The operands of the compressed instruction, if it can stand for `wide`.
    pub(crate) fn undo(&self, wide: &RawInst) -> Option<Values> {
        let variables = bind(self.wide, &wide.operands, |index| self.variables[index]);
        variables.filter(|_| wide.opcode == self.to.opcode).map(|variables| fill(self.narrow, &variables))
    }
}

/// An instruction's own form, or that of its alias with this index.
#[doc(hidden)]
pub struct Spelling(pub &'static Instruction, pub Option<usize>);

impl Spelling {
    pub(crate) fn alias(&self) -> Option<&'static Alias> {
        self.1.map(|index| &self.0.aliases[index])
    }

    pub(crate) fn form(&self) -> &'static Form {
        self.alias().map_or(&self.0.form, |alias| &alias.form)
    }
}

/// The manual's name for some fixed bits in the instructions of one size.
#[doc(hidden)]
pub struct FieldName {
    pub name: &'static str,
    pub size: usize,
    pub bits: u64,
}

type BuiltinCheck = fn(&str, &[Argument]) -> Option<Result<(), SemaError>>;
type Decoder = fn(&[u8]) -> Result<(RawInst, usize), DecodeError>;

/// An instruction set.
#[doc(hidden)]
pub struct Isa {
    /// The width of an address.
    pub word_bits: u32,
    pub byte_order: ByteOrder,
    /// The bytes that tell an instruction's length.
    pub parcel_size: usize,
    /// What starts a comment in assembly.
    pub comment: &'static str,
    /// In order of preference.
    pub field_names: &'static [FieldName],
    /// By opcode.
    pub instructions: &'static [&'static Instruction],
    /// By lower-case mnemonic, and then in the order in which the parser tries them.
    pub spellings: &'static [Spelling],
    pub check_builtin: BuiltinCheck,
    pub catalogue: &'static Catalogue,
    /// Offers every match whose root is the value.
    pub selector: fn(&Search<'_>, ValueId),
    pub pragmas: &'static [&'static PragmaSchema],
    /// `None` if an operand is not even of the right Rust type.
    pub encoder: fn(&RawInst) -> Option<Result<Encoding, EncodeError>>,
    pub decoder: Decoder,
    /// What each instruction does, as `isakit-ir` reads it.
    pub ir: &'static str,
    /// `None` in a build that leaves the semantics out.
    pub execution: Option<&'static Execution>,
}

/// The order in which registers are tried for the operands that are open. `verify` follows it too.
pub struct RegisterPicks(u32);

impl RegisterPicks {
    /// Each round has one pick for each operand.
    pub const ROUNDS: usize = 256;
    /// Before any pick.
    pub const FIRST: Self = Self(0x9e37_79b9);

    /// One of the spellings of a register file, in the order of their numbers.
    pub fn pick<'a, T>(&mut self, spellings: &'a [T]) -> Option<&'a T> {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        spellings.get((self.0 >> 8) as usize % spellings.len().max(1))
    }
}

impl Isa {
    pub fn encode(&self, inst: &RawInst) -> Result<Encoding, EncodeError> {
        let instruction = self.instructions.get(inst.opcode).ok_or(EncodeError::Foreign)?;
        for (operand, &value) in instruction.form.operands.iter().zip(&inst.operands) {
            operand.ty.encode(operand.name, value)?;
        }
        (self.encoder)(inst).unwrap_or(Err(EncodeError::Foreign))
    }

    /// Refuses the `known` operands of an instruction if no choice of registers for the others encodes.
    pub fn encodes(&self, instruction: &Instruction, known: &[Option<i64>]) -> Result<(), EncodeError> {
        let mut inst = RawInst { opcode: instruction.opcode, operands: self.example(instruction) };
        for (operand, value) in inst.operands.iter_mut().zip(known) {
            *operand = value.unwrap_or(*operand);
        }
        let Err(error) = self.encode(&inst) else { return Ok(()) };
        // A `Condition` or a narrower instruction may object only to the example's registers.
        let mut picks = RegisterPicks::FIRST;
        for _ in 0..RegisterPicks::ROUNDS {
            for ((value, operand), known) in inst.operands.iter_mut().zip(instruction.form.operands).zip(known) {
                let pick = picks.pick(operand.ty.names).map(|name| name.1);
                if let Some(number) = pick.filter(|&number| known.is_none() && operand.ty.accepts(number)) {
                    *value = number;
                }
            }
            if self.encode(&inst).is_ok() {
                return Ok(());
            }
        }
        Err(error)
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        let (inst, size) = (self.decoder)(bytes)?;
        let Instruction { soft_fail, example, .. } = *self.instructions[inst.opcode];
        let differs = |found: Encoding| (found.word() ^ example) & soft_fail != 0;
        let soft_fail = soft_fail != 0 && Encoding::from_bytes(&bytes[..size], self.byte_order).is_some_and(differs);
        Ok(Decoded { inst, size, soft_fail })
    }

    /// The operands of an instruction's example word.
    pub(crate) fn example(&self, instruction: &Instruction) -> Values {
        let encoding = Encoding::new(instruction.example, instruction.size, self.byte_order);
        (self.decoder)(encoding.as_bytes()).map_or([0; MAX_OPERANDS], |(inst, _)| inst.operands)
    }

    /// An address, wrapped as the target's are.
    pub(crate) fn wrap(&self, address: u64) -> u64 {
        address & (u64::MAX >> (64 - self.word_bits))
    }
}
