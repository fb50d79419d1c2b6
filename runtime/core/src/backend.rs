//! A safe wrapper over a generated backend, whether it was loaded or linked.

use core::fmt::{self, Write};
use core::ops::{Range, RangeInclusive};

use crate::dag::{Dag, Found, Match, ValueId};
use crate::internal::{Execution, InstructionRecord, OperandRecord, Sink, Slice, Symbols, Text, Verdict};
use crate::rule::Catalogue;
use crate::{
    Argument, ByteOrder, DecodeError, Decoded, Encoding, OperandKind, Owner, ParseErrorKind, ParseOptions, Parsed,
    PrintOptions, RawInst, Symbol, Table,
};

/// A table from another version of isakit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionMismatch(u32);

impl fmt::Display for VersionMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the backend has interface {}, and this tool needs {}: generate it again", self.0, Table::VERSION)
    }
}

impl core::error::Error for VersionMismatch {}

/// Where a line of assembly is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The kind of fault.
    pub kind: ParseErrorKind,
    /// The bytes of the line that are at fault.
    pub span: Range<usize>,
}

/// One instruction set's generated code. A method that can refuse writes its reason to `why`.
#[derive(Clone, Copy)]
pub struct Backend {
    pub(crate) table: &'static Table,
}

impl Backend {
    /// The backend behind a generated crate's `BACKEND`.
    pub fn new(table: &'static Table) -> Result<Self, VersionMismatch> {
        (table.version == Table::VERSION).then_some(Self { table }).ok_or(VersionMismatch(table.version))
    }

    /// The width of an address.
    pub fn word_bits(self) -> u32 {
        (self.table.target)(self.table.handle).word_bits
    }

    /// The order of an instruction's bytes.
    pub fn byte_order(self) -> ByteOrder {
        (self.table.target)(self.table.handle).byte_order
    }

    /// How many bytes tell an instruction's length. Every length is a multiple of it.
    #[doc(hidden)]
    pub fn parcel_size(self) -> usize {
        (self.table.target)(self.table.handle).parcel_size
    }

    /// What starts a comment in assembly.
    #[doc(hidden)]
    pub fn comment(self) -> &'static str {
        (self.table.target)(self.table.handle).comment.get()
    }

    /// What each instruction does, as `isakit-ir` reads it.
    #[doc(hidden)]
    pub fn ir(self) -> &'static str {
        (self.table.target)(self.table.handle).ir.get()
    }

    /// The instruction with this [`RawInst::opcode`].
    pub fn instruction(self, opcode: usize) -> Option<Instruction> {
        let record = (self.table.instruction)(self.table.handle, opcode).get().ok()?;
        Some(Instruction { backend: self, opcode, record })
    }

    /// Every instruction, by opcode.
    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        (0..).map_while(move |opcode| self.instruction(opcode))
    }

    /// The mnemonic of every instruction and alias, in order, with repeats.
    pub fn mnemonics(self) -> impl Iterator<Item = &'static str> {
        self.spellings().map(|(mnemonic, _)| mnemonic)
    }

    /// Each of the [`mnemonics`](Self::mnemonics), with the instruction that it spells.
    #[doc(hidden)]
    pub fn spellings(self) -> impl Iterator<Item = (&'static str, Instruction)> {
        (0..).map_while(move |index| {
            let spelling = (self.table.spelling)(self.table.handle, index).get().ok()?;
            Some((spelling.mnemonic.get(), self.instruction(spelling.opcode)?))
        })
    }

    /// The bytes of an instruction.
    pub fn encode(self, inst: &RawInst, why: &mut impl Write) -> Option<Encoding> {
        (self.table.encode)(self.table.handle, inst, Sink::new(why)).get().ok()
    }

    /// The instruction that `bytes` begin with.
    pub fn decode(self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        (self.table.decode)(self.table.handle, Slice::new(bytes)).get()
    }

    /// Whether a `CompressPat` lets `narrow` stand for `wide`.
    #[doc(hidden)]
    pub fn stands_for(self, narrow: &RawInst, wide: &RawInst) -> bool {
        (self.table.stands_for)(self.table.handle, narrow, wide)
    }

    /// Writes an instruction's mnemonic, a tab and its operands.
    pub fn print(self, inst: &RawInst, options: &PrintOptions, out: &mut impl Write) -> fmt::Result {
        (self.table.print)(self.table.handle, inst, options, Sink::new(out)).then_some(()).ok_or(fmt::Error)
    }

    /// Assembles one instruction, with no label before it and no comment after.
    pub fn parse(
        self,
        text: &str,
        options: &ParseOptions,
        symbols: impl Fn(&str) -> Symbol,
        why: &mut impl Write,
    ) -> Result<Parsed, Refusal> {
        let parsed =
            (self.table.parse)(self.table.handle, Text::new(text), options, Symbols::new(&symbols), Sink::new(why));
        parsed.get().map_err(|rejection| Refusal { kind: rejection.kind, span: rejection.start..rejection.end })
    }

    /// The names of the registers that an instruction's output operands are.
    #[doc(hidden)]
    pub fn outputs(self, inst: &RawInst) -> impl Iterator<Item = &'static str> + '_ {
        (0..).map_while(move |index| (self.table.output)(self.table.handle, inst, index).get().ok().map(Text::get))
    }

    /// The simulator's entry points, unless the backend was built without semantics.
    #[doc(hidden)]
    pub fn execution(self) -> Option<&'static Execution> {
        (self.table.execution)(self.table.handle)
    }

    /// The builtins, intrinsics and rules.
    #[doc(hidden)]
    pub fn catalogue(self) -> &'static Catalogue {
        (self.table.catalogue)(self.table.handle)
    }

    /// Runs the selector, which tells `found` of every match whose root is `root`.
    #[doc(hidden)]
    pub fn select(self, dag: Dag<'_>, root: ValueId, found: impl Fn(Match<'_>)) {
        (self.table.select)(self.table.handle, dag, root, Found::new(&found));
    }

    /// Runs the Sema check of the builtin `name`, such as `__builtin_riscv_mac`. An error is the index of the
    /// argument at fault. `None` says that no builtin has that name and number of parameters.
    #[doc(hidden)]
    pub fn check_builtin(self, name: &str, arguments: &[Argument], why: &mut impl Write) -> Option<Result<(), usize>> {
        match (self.table.check_builtin)(self.table.handle, Text::new(name), Slice::new(arguments), Sink::new(why)) {
            Verdict::Accepted => Some(Ok(())),
            Verdict::Refused { argument } => Some(Err(argument)),
            Verdict::NoSuchCall => None,
        }
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backend").field("word_bits", &self.word_bits()).finish_non_exhaustive()
    }
}

/// What a [`Backend`] knows of one instruction.
#[derive(Clone, Copy)]
pub struct Instruction {
    backend: Backend,
    opcode: usize,
    record: InstructionRecord,
}

impl Instruction {
    /// Its [`RawInst::opcode`].
    pub fn opcode(self) -> usize {
        self.opcode
    }

    /// Its record's name.
    pub fn name(self) -> &'static str {
        self.record.name.get()
    }

    /// Its own mnemonic.
    pub fn mnemonic(self) -> &'static str {
        self.record.mnemonic.get()
    }

    /// Who declared it.
    pub fn owner(self) -> Owner {
        self.record.owner
    }

    /// Its extension, as a compiler's `-march` names it. The user's own instructions have none.
    pub fn extension(self) -> Option<&'static str> {
        Some(self.record.extension.get()).filter(|name| !name.is_empty())
    }

    /// The bits that are the same in all its encodings: `SoftFail` bits too, and those of an operand that no legal
    /// value changes.
    pub fn fixed_bits(self) -> u64 {
        self.record.fixed
    }

    /// The fixed bits in which a word may differ and still decode.
    #[doc(hidden)]
    pub fn soft_fail_bits(self) -> u64 {
        self.record.soft_fail
    }

    /// One of its legal encodings, which also gives its size and the value of its fixed bits.
    pub fn example(self) -> Encoding {
        Encoding::new(self.record.example, self.record.size, self.backend.byte_order())
    }

    /// Its operands, in the order of [`RawInst::operands`].
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let Table { operand, handle, .. } = *self.backend.table;
        (0..).map_while(move |index| operand(handle, self.opcode, index).get().ok().map(Operand))
    }

    /// Each name of a register or a value that the operand with this index takes, and the number that it stands for.
    #[doc(hidden)]
    pub fn value_names(self, operand: usize) -> impl Iterator<Item = (&'static str, i64)> {
        let Table { value_name, handle, .. } = *self.backend.table;
        let named = (0..).map_while(move |index| value_name(handle, self.opcode, operand, index).get().ok());
        named.map(|named| (named.0.get(), named.1))
    }

    /// The opcodes of the wider instructions that its `CompressPat`s let it stand for.
    #[doc(hidden)]
    pub fn expansions(self) -> impl Iterator<Item = usize> {
        let Table { expansion, handle, .. } = *self.backend.table;
        (0..).map_while(move |index| expansion(handle, self.opcode, index).get().ok())
    }

    /// The instance of it that stands for `wide`, if there is one.
    #[doc(hidden)]
    pub fn standing_for(self, wide: &RawInst) -> Option<RawInst> {
        (self.backend.table.compress)(self.backend.table.handle, wide, self.opcode).get().ok()
    }

    /// The name of the operand that has bit `bit` of the word, or else the manual's name for the fixed field there.
    #[doc(hidden)]
    pub fn field_at(self, bit: u32) -> Option<&'static str> {
        let bit = 1_u64.checked_shl(bit)?;
        if let Some(operand) = self.operands().find(|operand| operand.bits() & bit != 0) {
            return Some(operand.name());
        }
        let Table { field, handle, .. } = *self.backend.table;
        let mut taken = self.operands().fold(0, |bits, operand| bits | operand.bits());
        for field in (0..).map_while(|index| field(handle, index).get().ok()) {
            if field.size == self.record.size && field.bits & taken == 0 {
                if field.bits & bit != 0 {
                    return Some(field.name.get());
                }
                taken |= field.bits;
            }
        }
        None
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Instruction").field(&self.name()).finish()
    }
}

/// An operand of an [`Instruction`].
#[derive(Clone, Copy)]
pub struct Operand(OperandRecord);

impl Operand {
    /// Its name, without the `$`.
    pub fn name(self) -> &'static str {
        self.0.name.get()
    }

    /// How it is written.
    pub fn kind(self) -> OperandKind {
        self.0.kind
    }

    /// Its bits in the instruction's word.
    pub fn bits(self) -> u64 {
        self.0.bits
    }

    /// From its least legal value to its greatest. There may be holes.
    pub fn range(self) -> RangeInclusive<i64> {
        self.0.min..=self.0.max
    }

    /// Legal values lie a multiple of this above the least.
    pub fn step(self) -> i64 {
        self.0.step
    }

    /// Whether the instruction writes it.
    #[doc(hidden)]
    pub fn is_output(self) -> bool {
        self.0.is_output
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Operand").field(&self.name()).finish()
    }
}
