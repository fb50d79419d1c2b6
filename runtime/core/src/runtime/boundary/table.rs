//! The table through which tools call a backend.
//!
//! The compiler that builds a backend need not be the one that built the tool, so only plain data and `extern "C"`
//! functions cross. A panic cannot: such a function aborts instead.

use core::ffi::c_void;
use core::fmt::{Display, Write};

use super::super::assembly::parse::{ParseOptions, Parsed};
use super::super::assembly::parse_error::ParseErrorKind;
use super::super::assembly::print::PrintOptions;
use super::super::execution::hart::Execution;
use super::super::isa::description::{Decoded, Isa, Owner, RawInst};
use super::super::isa::encoding::{ByteOrder, DecodeError, Encoding};
use super::super::isa::operand::OperandKind;
use super::super::selection::dag::{Dag, Found, Search, ValueId};
use super::super::selection::rule::{Catalogue, Named};
use super::super::selection::sema::Argument;
use super::ffi::{Maybe, Sink, Slice, Symbols, Text};
use super::pragmas::{PragmaTable, PRAGMAS};

/// The backend's own [`Isa`], whose layout only the backend knows.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(*const c_void);

// SAFETY: it points to an `Isa`, which is immutable and `Sync`.
unsafe impl Sync for Handle {}

impl Handle {
    pub(crate) fn isa(self) -> &'static Isa {
        // SAFETY: only `Table::new` makes a handle, from a `&'static Isa`, and the table hands it only to its own
        // functions, which the same compiler built.
        unsafe { &*self.0.cast::<Isa>() }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct TargetRecord {
    pub word_bits: u32,
    pub byte_order: ByteOrder,
    pub parcel_size: usize,
    pub comment: Text<'static>,
    pub ir: Text<'static>,
}

#[derive(Clone, Copy)]
#[repr(C)]
#[doc(hidden)]
pub struct InstructionRecord {
    pub name: Text<'static>,
    pub mnemonic: Text<'static>,
    pub owner: Owner,
    /// Empty if it has none.
    pub extension: Text<'static>,
    pub size: usize,
    pub fixed: u64,
    pub soft_fail: u64,
    pub example: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
#[doc(hidden)]
pub struct OperandRecord {
    pub name: Text<'static>,
    pub kind: OperandKind,
    pub bits: u64,
    pub min: i64,
    pub max: i64,
    pub step: i64,
    pub is_output: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct FieldRecord {
    pub name: Text<'static>,
    pub size: usize,
    pub bits: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SpellingRecord {
    pub mnemonic: Text<'static>,
    pub opcode: usize,
}

/// Where a line is refused. The reason goes to a [`Sink`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rejection {
    pub kind: ParseErrorKind,
    pub start: usize,
    pub end: usize,
}

/// The outcome of a builtin's check.
#[repr(C, u8)]
#[doc(hidden)]
pub enum Verdict {
    Accepted,
    Refused { argument: usize },
    NoSuchCall,
}

/// A backend's entry points, to hand to `isakit_runtime::Backend::new`.
#[repr(C)]
pub struct Table {
    // First in every version, so that it can be read before the rest is trusted.
    pub(crate) version: u32,
    pub(crate) handle: Handle,
    pub(crate) target: extern "C" fn(Handle) -> TargetRecord,
    pub(crate) instruction: extern "C" fn(Handle, usize) -> Maybe<InstructionRecord>,
    pub(crate) operand: extern "C" fn(Handle, usize, usize) -> Maybe<OperandRecord>,
    pub(crate) value_name: extern "C" fn(Handle, usize, usize, usize) -> Maybe<Named>,
    pub(crate) field: extern "C" fn(Handle, usize) -> Maybe<FieldRecord>,
    pub(crate) spelling: extern "C" fn(Handle, usize) -> Maybe<SpellingRecord>,
    pub(crate) encode: extern "C" fn(Handle, &RawInst, Sink<'_>) -> Maybe<Encoding>,
    pub(crate) decode: extern "C" fn(Handle, Slice<'_, u8>) -> Maybe<Decoded, DecodeError>,
    pub(crate) stands_for: extern "C" fn(Handle, &RawInst, &RawInst) -> bool,
    pub(crate) expansion: extern "C" fn(Handle, usize, usize) -> Maybe<usize>,
    pub(crate) compress: extern "C" fn(Handle, &RawInst, usize) -> Maybe<RawInst>,
    pub(crate) print: extern "C" fn(Handle, &RawInst, &PrintOptions, Sink<'_>) -> bool,
    pub(crate) parse: extern "C" fn(Handle, Text<'_>, &ParseOptions, Symbols<'_>, Sink<'_>) -> Maybe<Parsed, Rejection>,
    pub(crate) output: extern "C" fn(Handle, &RawInst, usize) -> Maybe<Text<'static>>,
    pub(crate) pragmas: PragmaTable,
    pub(crate) execution: extern "C" fn(Handle) -> Option<&'static Execution>,
    pub(crate) check_builtin: extern "C" fn(Handle, Text<'_>, Slice<'_, Argument>, Sink<'_>) -> Verdict,
    pub(crate) catalogue: extern "C" fn(Handle) -> &'static Catalogue,
    pub(crate) select: extern "C" fn(Handle, Dag<'_>, ValueId, Found<'_>),
}

impl Table {
    /// Raised with every change to the table or to a type that crosses it.
    pub(crate) const VERSION: u32 = 11;

    #[doc(hidden)]
    pub const fn new(isa: &'static Isa) -> Self {
        Self {
            version: Self::VERSION,
            handle: Handle(core::ptr::from_ref(isa).cast()),
            target,
            instruction,
            operand,
            value_name,
            field,
            spelling,
            encode,
            decode,
            stands_for,
            expansion,
            compress,
            print,
            parse,
            output,
            pragmas: PRAGMAS,
            execution,
            check_builtin,
            catalogue,
            select,
        }
    }
}

/// A writer that fails has chosen not to hear the reason; the refusal itself still comes back.
pub(crate) fn explain(mut sink: Sink<'_>, reason: &dyn Display) {
    let _ = write!(sink, "{reason}");
}

extern "C" fn target(handle: Handle) -> TargetRecord {
    let Isa { word_bits, byte_order, parcel_size, comment, ir, .. } = *handle.isa();
    TargetRecord { word_bits, byte_order, parcel_size, comment: Text::new(comment), ir: Text::new(ir) }
}

extern "C" fn instruction(handle: Handle, opcode: usize) -> Maybe<InstructionRecord> {
    let record = handle.isa().instructions.get(opcode).map(|instruction| InstructionRecord {
        name: Text::new(instruction.name),
        mnemonic: Text::new(instruction.form.mnemonic),
        owner: instruction.owner,
        extension: Text::new(instruction.extension.unwrap_or("")),
        size: instruction.size,
        fixed: instruction.fixed,
        soft_fail: instruction.soft_fail,
        example: instruction.example,
    });
    record.into()
}

extern "C" fn operand(handle: Handle, opcode: usize, index: usize) -> Maybe<OperandRecord> {
    let Some(instruction) = handle.isa().instructions.get(opcode) else { return None.into() };
    let record = instruction.form.operands.get(index).map(|operand| OperandRecord {
        name: Text::new(operand.name),
        kind: operand.ty.kind,
        bits: operand.bits,
        min: operand.ty.min,
        max: operand.ty.max,
        step: operand.ty.step,
        is_output: index < instruction.outputs,
    });
    record.into()
}

extern "C" fn value_name(handle: Handle, opcode: usize, operand: usize, index: usize) -> Maybe<Named> {
    let operand = handle.isa().instructions.get(opcode).and_then(|instruction| instruction.form.operands.get(operand));
    operand.and_then(|operand| operand.ty.names.get(index)).map(|name| Named(Text::new(name.0), name.1)).into()
}

extern "C" fn field(handle: Handle, index: usize) -> Maybe<FieldRecord> {
    let field = handle.isa().field_names.get(index);
    field.map(|field| FieldRecord { name: Text::new(field.name), size: field.size, bits: field.bits }).into()
}

extern "C" fn spelling(handle: Handle, index: usize) -> Maybe<SpellingRecord> {
    let spelling = handle.isa().spellings.get(index);
    spelling.map(|own| SpellingRecord { mnemonic: Text::new(own.form().mnemonic), opcode: own.0.opcode }).into()
}

extern "C" fn encode(handle: Handle, inst: &RawInst, why: Sink<'_>) -> Maybe<Encoding> {
    handle.isa().encode(inst).map_err(|error| explain(why, &error)).ok().into()
}

extern "C" fn decode(handle: Handle, bytes: Slice<'_, u8>) -> Maybe<Decoded, DecodeError> {
    Maybe::new(handle.isa().decode(bytes.get()))
}

extern "C" fn stands_for(handle: Handle, narrow: &RawInst, wide: &RawInst) -> bool {
    let expansions = handle.isa().instructions.get(narrow.opcode).map_or(&[][..], |narrow| narrow.expansions);
    expansions.iter().any(|expansion| expansion.apply(narrow).as_ref() == Some(wide))
}

extern "C" fn expansion(handle: Handle, opcode: usize, index: usize) -> Maybe<usize> {
    handle.isa().instructions.get(opcode).and_then(|narrow| narrow.expansions.get(index)).map(|it| it.to.opcode).into()
}

extern "C" fn compress(handle: Handle, wide: &RawInst, opcode: usize) -> Maybe<RawInst> {
    let expansions = handle.isa().instructions.get(opcode).map_or(&[][..], |narrow| narrow.expansions);
    let mut narrow = expansions.iter().filter_map(|it| it.undo(wide)).map(|operands| RawInst { opcode, operands });
    narrow.find(|inst| handle.isa().encode(inst).is_ok()).into()
}

extern "C" fn print(handle: Handle, inst: &RawInst, options: &PrintOptions, mut out: Sink<'_>) -> bool {
    handle.isa().print(inst, options, &mut out).is_ok()
}

extern "C" fn parse(
    handle: Handle,
    text: Text<'_>,
    options: &ParseOptions,
    symbols: Symbols<'_>,
    mut why: Sink<'_>,
) -> Maybe<Parsed, Rejection> {
    Maybe::new(handle.isa().parse(text.get(), options, &|name| symbols.get(name)).map_err(|error| {
        let _ = error.explain(&mut why, text.get().get(error.span()).unwrap_or(""));
        Rejection { kind: error.kind(), start: error.span().start, end: error.span().end }
    }))
}

extern "C" fn output(handle: Handle, inst: &RawInst, index: usize) -> Maybe<Text<'static>> {
    let instruction = handle.isa().instructions.get(inst.opcode).filter(|instruction| index < instruction.outputs);
    instruction.and_then(|own| own.form.operands[index].ty.name_of(inst.operands[index])).map(Text::new).into()
}

extern "C" fn execution(handle: Handle) -> Option<&'static Execution> {
    handle.isa().execution
}

extern "C" fn catalogue(handle: Handle) -> &'static Catalogue {
    handle.isa().catalogue
}

extern "C" fn select(handle: Handle, dag: Dag<'_>, root: ValueId, found: Found<'_>) {
    (handle.isa().selector)(&Search::new(dag, found), root);
}

extern "C" fn check_builtin(handle: Handle, name: Text<'_>, arguments: Slice<'_, Argument>, why: Sink<'_>) -> Verdict {
    match (handle.isa().check_builtin)(name.get(), arguments.get()) {
        None => Verdict::NoSuchCall,
        Some(Ok(())) => Verdict::Accepted,
        Some(Err(error)) => {
            explain(why, &error);
            Verdict::Refused { argument: error.argument() }
        }
    }
}
