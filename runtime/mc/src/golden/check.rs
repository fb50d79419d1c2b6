//! Holds one vector against the backend, both ways.

use std::cell::OnceCell;

use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, Encoding, Instruction, OperandKind, Parsed, RawInst, Symbol};

use super::pattern::Pattern;
use super::vector::{Statement, Vector};
use super::{Caution, Fault, Mismatch, result};
use crate::notation::{Unheard, exact, inline};
use crate::{Coverage, Field, Located, statement};

/// `bytes` are those that the file gives for the vector's instruction.
pub(super) fn vector(
    backend: Backend,
    vector: &Vector,
    bytes: Option<Encoding>,
    ir: &OnceCell<InstructionSet>,
    coverage: &mut Coverage,
    cautions: &mut Vec<Located<Caution>>,
) -> Result<(), Located<Fault>> {
    match vector {
        Vector::Encodes(statement, pattern) => {
            let check = Check::new(backend, statement, pattern)?;
            let caution = check.run(coverage).map_err(|it| statement.with(it))?;
            let stands_alone = |it: &Statement| statement::try_parse(backend, &it.text, &it.options).is_some();
            if let Some(echo) = statement.echo.as_deref().filter(|echo| stands_alone(echo)) {
                Check::new(backend, echo, pattern)?.run(coverage).map_err(|it| echo.with(it))?;
            }
            if pattern.has_fixup() && stands_alone(statement) {
                // llvm-mc leaves a target such as `.+8` to a fixup too.
                if target_bits(backend, &check.parsed.inst) == 0 {
                    return Err(statement.with(Fault::NeedlessFixup));
                }
                cautions.push(statement.with(Caution::FixupWithoutSymbol));
            }
            cautions.extend(caution.map(|caution| statement.with(caution)));
            Ok(())
        }
        Vector::Computes(computation) => {
            result::check(backend, ir.get_or_init(|| InstructionSet::of(backend)), computation, bytes, coverage)
                .map(drop)
        }
        Vector::Refused(statement, words) => refused(backend, statement, words).map_err(|it| statement.with(it)),
        Vector::Undecodable(Located { span, value: pattern }) => match backend.decode(pattern.bytes.as_bytes()) {
            Ok(decoded) => Err(Located::new(span.clone(), Fault::Decodes(inline(backend, &decoded.inst, &exact())))),
            Err(_) => Ok(()),
        },
    }
}

fn refused(backend: Backend, statement: &Statement, words: &str) -> Result<(), Fault> {
    match statement::parse(backend, &statement.text, &statement.options, |_| Symbol::Undefined) {
        Ok(parsed) => Err(Fault::Accepted(parsed.encoding)),
        Err(error) if error.value.reason.to_lowercase().contains(&words.to_lowercase()) => Ok(()),
        Err(error) => Err(Fault::OtherReason { expected: words.to_owned(), refused: error.value }),
    }
}

/// The bits of an instruction's branch target.
pub(super) fn target_bits(backend: Backend, inst: &RawInst) -> u64 {
    let operands = backend.instruction(inst.opcode).into_iter().flat_map(Instruction::operands);
    operands.filter(|it| it.kind() == OperandKind::PcRelative).fold(0, |bits, it| bits | it.bits())
}

/// Bytes as text, with branch targets written as `statement` would write them.
fn decode(backend: Backend, statement: &Statement, bytes: Encoding) -> Result<String, isakit_runtime::DecodeError> {
    let mut options = exact();
    options.address = statement.options.address;
    options.absolute_targets = statement.options.targets == isakit_runtime::Targets::Absolute;
    backend.decode(bytes.as_bytes()).map(|decoded| inline(backend, &decoded.inst, &options))
}

/// An instruction that has assembled, and the bytes that it should have.
struct Check<'a> {
    backend: Backend,
    statement: &'a Statement,
    pattern: &'a Pattern,
    parsed: Parsed,
}

impl<'a> Check<'a> {
    fn new(backend: Backend, statement: &'a Statement, pattern: &'a Pattern) -> Result<Self, Located<Fault>> {
        let symbol = if pattern.has_fixup() { Symbol::Open } else { Symbol::Undefined };
        let parsed = statement::parse(backend, &statement.text, &statement.options, |_| symbol).map_err(|error| {
            let decoded = decode(backend, statement, pattern.bytes).ok().filter(|_| !pattern.has_fixup());
            statement.locate(error.map(|refused| Fault::Refused { refused, decoded }))
        })?;
        Ok(Self { backend, statement, pattern, parsed })
    }

    fn run(&self, coverage: &mut Coverage) -> Result<Option<Caution>, Fault> {
        let Pattern { bytes, checked, hinted } = *self.pattern;
        let (inst, encoding) = self.nearest();
        let mismatch = |compared| self.mismatch(&inst, encoding, compared);
        let differing = encoding.word() ^ bytes.word();
        if encoding.as_bytes().len() != self.pattern.size() || differing & checked != 0 {
            return Err(Fault::Mismatch(mismatch(checked)));
        }
        let is_own = inst == self.parsed.inst;
        let filled = target_bits(self.backend, &inst) | if is_own { self.parsed.open_bits } else { 0 };
        if differing & hinted & !filled != 0 && (is_own || filled != 0) {
            return Err(Fault::Mismatch(mismatch(checked | (hinted & !filled))));
        }
        let back = self.backend.decode(encoding.as_bytes());
        if !back.is_ok_and(|back| back.inst == inst && back.size == self.pattern.size()) {
            return Err(Fault::OneWay(mismatch(checked)));
        }
        if checked != 0 {
            coverage.record(inst.opcode, bytes.word(), checked);
        }
        let hinted = hinted & !filled;
        Ok(if differing & hinted != 0 {
            Some(Caution::UnderFixup(mismatch(checked | hinted)))
        } else {
            (checked == 0).then_some(Caution::NothingChecked)
        })
    }

    /// What the golden bytes are held against: the instruction itself, or a compressed one that stands for it. That is
    /// also sought a bit or two away from the bytes, so that a mismatch can name the bits.
    fn nearest(&self) -> (RawInst, Encoding) {
        let own = (self.parsed.inst, self.parsed.encoding);
        let (bytes, size) = (self.pattern.bytes, self.pattern.size());
        if bytes == own.1 {
            return own;
        }
        let compressed = |flipped: u64| {
            let word = Encoding::new(bytes.word() ^ flipped, size, self.backend.byte_order());
            let narrow = self.backend.decode(word.as_bytes()).ok().filter(|it| it.size == size)?.inst;
            let encoding = self.backend.stands_for(&narrow, &own.0).then(|| self.backend.encode(&narrow, &mut Unheard));
            Some((narrow, encoding??))
        };
        let bits = if size < own.1.as_bytes().len() { 8 * size } else { 0 };
        let singles = (0..bits).map(|bit| 1 << bit);
        let doubles = (0..bits).flat_map(|high| (0..high).map(move |low| (1 << high) | (1 << low)));
        std::iter::once(0).chain(singles).chain(doubles).find_map(compressed).unwrap_or(own)
    }

    fn mismatch(&self, inst: &RawInst, assembled: Encoding, compared: u64) -> Box<Mismatch> {
        let (mut golden, mut fields) = (self.pattern.bytes, Vec::new());
        if let Some(instruction) = self.backend.instruction(inst.opcode)
            && assembled.as_bytes().len() == self.pattern.size()
        {
            let differing = (golden.word() ^ assembled.word()) & compared;
            golden = Encoding::new(assembled.word() ^ differing, self.pattern.size(), self.backend.byte_order());
            fields = Field::split(instruction, differing);
        }
        Box::new(Mismatch {
            text: self.statement.text.split_whitespace().collect::<Vec<_>>().join(" "),
            opcode: inst.opcode,
            golden,
            assembled,
            fields,
            decoded: decode(self.backend, self.statement, golden),
        })
    }
}
