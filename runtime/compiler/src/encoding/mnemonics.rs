//! Which statements are the generated encoder's, and what it makes of them.

use std::cell::RefCell;
use std::ops::Range;

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_runtime::internal::Only;
use isakit_runtime::{
    Backend, Encoding, Instruction, MAX_OPERANDS, OperandKind, ParseErrorKind, ParseOptions, Parsed, RawInst, Refusal,
    Symbol,
};
use rustc_hash::FxHashMap;

use super::Intent;
use super::relocation::{self, Format};
use crate::register::Register;
use crate::selection::late::branch_target;
use crate::toolchain::Features;

/// The instructions that one mnemonic spells.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// The size of the longest one that isakit may have to encode, or 0 if there is none.
    pub custom_size: usize,
    /// Whether one of them is clang's to assemble.
    pub is_native: bool,
    /// Whether one of those takes a name that only the definitions know, such as a CSR's.
    takes_own_names: bool,
    sets_up_loop: bool,
    spelling: &'static str,
}

/// What becomes of a statement.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Verdict {
    Native,
    Encoded {
        encoding: Encoding,
        /// Whether it holds a distance or a part of an address, so that the linker must move no code.
        is_relative: bool,
        /// What to write in place of the bytes, if the linker completes them.
        relocated: Option<String>,
    },
    /// A branch that is out of range. It goes to a jump that stands just after it, which goes this far.
    Relaxed {
        encoding: Encoding,
        distance: i64,
    },
    Refused {
        /// Where the fault is in the statement.
        offset: usize,
        reason: String,
    },
}

pub(crate) struct Mnemonics {
    pub(super) backend: Backend,
    features: Features,
    /// By lower-case mnemonic, of those that spell some custom instruction.
    meanings: FxHashMap<String, Meaning>,
    /// The instructions that those spell.
    records: FxHashMap<Intent, Instruction>,
    /// The opcodes that set up a hardware loop.
    setups: Vec<usize>,
    /// For an instruction and the index of an operand, the format in which the linker can fill that in.
    formats: RefCell<FxHashMap<(RawInst, usize), Option<Format>>>,
}

impl Mnemonics {
    pub fn new(backend: Backend, features: Features) -> Self {
        let mut meanings = FxHashMap::<String, Meaning>::default();
        let spellings: Vec<_> = backend.spellings().map(|(it, own)| (it.to_ascii_lowercase(), it, own)).collect();
        let setups: Vec<_> =
            HardwareLoop::of(backend).into_iter().flat_map(|it| it.setups).map(|it| it.opcode).collect();
        for (lower, spelling, instruction) in &spellings {
            let meaning = meanings.entry(lower.clone()).or_default();
            let is_native = features.is_native(*instruction);
            let takes_own_names = is_native && takes_own_names(backend, *instruction);
            meaning.spelling = spelling;
            meaning.is_native |= is_native;
            meaning.sets_up_loop |= setups.contains(&instruction.opcode());
            meaning.takes_own_names |= takes_own_names;
            if !is_native || takes_own_names {
                meaning.custom_size = meaning.custom_size.max(instruction.example().as_bytes().len());
            }
        }
        meanings.retain(|_, meaning| meaning.custom_size > 0);
        let spelt = spellings.iter().filter(|(lower, ..)| meanings.contains_key(lower));
        let records = spelt.map(|&(_, _, instruction)| (Intent::record(instruction.name()), instruction)).collect();
        Self { backend, features, meanings, records, setups, formats: RefCell::default() }
    }

    pub fn all_are_native(&self) -> bool {
        self.meanings.is_empty()
    }

    /// `None` unless it spells some custom instruction.
    pub(super) fn meaning(&self, mnemonic: &str) -> Option<Meaning> {
        self.meanings.get(&mnemonic.to_ascii_lowercase()).copied()
    }

    /// It may be put together from a macro's arguments.
    pub(super) fn may_set_up_loop(&self, mnemonic: &str) -> bool {
        self.meaning(mnemonic).map_or(mnemonic.contains('\\') && !self.setups.is_empty(), |it| it.sets_up_loop)
    }

    /// Those that spell only custom instructions, in lower case and as they are defined.
    pub(super) fn only_custom(&self) -> impl Iterator<Item = &str> {
        self.meanings.iter().filter(|(_, it)| !it.is_native).flat_map(|(lower, it)| [lower, it.spelling])
    }

    /// Whether a statement is clang's to assemble, whatever its symbols come to.
    pub(super) fn is_surely_native(&self, text: &str, intent: &Intent) -> bool {
        let judge = |symbol| self.judge(text, intent, 0, |_| symbol);
        judge(Symbol::Undefined) == Verdict::Native && !matches!(judge(Symbol::Open), Verdict::Encoded { .. })
    }

    /// A statement that fits no form of a mnemonic which clang knows too is left to clang, which knows more forms.
    pub(super) fn judge(&self, text: &str, intent: &Intent, address: u64, symbols: impl Fn(&str) -> Symbol) -> Verdict {
        let Some(meaning) = text.split_whitespace().next().and_then(|it| self.meaning(it)) else {
            return Verdict::Native;
        };
        let mut options = ParseOptions::default();
        options.address = address;
        options.only = match (intent, self.records.get(intent)) {
            (Intent::Standard, _) => return Verdict::Native,
            (Intent::Any, _) => Only::Any,
            (_, Some(&record)) => Only::Opcode(record.opcode()),
            (Intent::Record(name), None) => {
                return Verdict::Refused { offset: 0, reason: format!("no record `{name}` has this mnemonic") };
            }
        };
        let has_own_name = meaning.takes_own_names && self.has_own_name(text);
        let is_clangs = |instruction| self.features.is_native(instruction) && !has_own_name;
        let (mut reason, parse) =
            (String::new(), |text: &str, why: &mut String| self.parse(text, &options, &symbols, why));
        // Selection has seen that such a branch is in range.
        let label = branch_target(text).filter(|_| *intent != Intent::Any).map(|(start, _)| start.len()..text.len());
        let relocated = self.relocated(text, label, |text| parse(text, &mut String::new()).ok());
        let parsed = match relocated {
            Some((parsed, directive)) => Ok((parsed, Some(directive))),
            None => parse(text, &mut reason).map(|parsed| (parsed, None)),
        };
        match parsed {
            Ok((parsed, relocated)) => match self.backend.instruction(parsed.inst.opcode) {
                Some(instruction) if !is_clangs(instruction) => self.encoded(instruction, parsed, relocated),
                _ => Verdict::Native,
            },
            Err(_) if self.records.get(intent).map_or(meaning.is_native && !has_own_name, |&it| is_clangs(it)) => {
                Verdict::Native
            }
            Err(refusal) => {
                if refusal.kind == ParseErrorKind::UndefinedSymbol {
                    reason = format!(
                        "`{}` is not a label of this section that is fixed in this file, and the linker cannot \
                         fill in a custom instruction",
                        &text[refusal.span.clone()]
                    );
                }
                Verdict::Refused { offset: refusal.span.start, reason }
            }
        }
    }

    fn parse(
        &self,
        text: &str,
        options: &ParseOptions,
        symbols: &impl Fn(&str) -> Symbol,
        why: &mut String,
    ) -> Result<Parsed, Refusal> {
        self.backend.parse(text, options, symbols, why).or_else(|refusal| {
            let parse = |text: String| self.backend.parse(&text, options, symbols, &mut String::new()).ok();
            without_zero_offsets(text).find_map(parse).ok_or(refusal)
        })
    }

    fn encoded(&self, instruction: Instruction, parsed: Parsed, relocated: Option<String>) -> Verdict {
        if let Some(register) = self.missing_register(instruction, &parsed.inst) {
            let reason = format!("`{}` needs `{register}`, which this `-march` does not have", instruction.mnemonic());
            return Verdict::Refused { offset: 0, reason };
        }
        // The linker keeps a branch's distance right, if it has a relocation.
        // Whether it could change those of a hardware loop is seen in the object.
        let has_distance = || {
            instruction.operands().any(|it| it.kind() == OperandKind::PcRelative)
                && !self.setups.contains(&instruction.opcode())
        };
        let is_relative =
            relocated.as_ref().map_or_else(has_distance, |directive| relocation::find(directive).is_some());
        Verdict::Encoded { encoding: parsed.encoding, is_relative, relocated }
    }

    fn missing_register(&self, instruction: Instruction, inst: &RawInst) -> Option<Register> {
        self.features.has("e").then_some(())?;
        let registers = instruction.operands().enumerate().filter(|(_, it)| it.kind() == OperandKind::Register);
        let names =
            registers.flat_map(|(at, _)| instruction.value_names(at).filter(move |it| it.1 == inst.operands[at]));
        let usage = self.backend.catalogue().implying.get().iter().filter(|usage| usage.opcode == inst.opcode);
        let implicit = usage.flat_map(|it| {
            Register::among(self.backend, it.uses.get()).chain(Register::among(self.backend, it.defs.get()))
        });
        names
            .filter_map(|(name, _)| Register::named(self.backend, name))
            .chain(implicit)
            .find(|it| it.is_missing(&self.features))
    }

    fn has_own_name(&self, text: &str) -> bool {
        let mut words = text.split([' ', '\t', ',', '(', ')']).skip(1);
        words.any(|word| self.backend.catalogue().own_names.get().iter().any(|it| it.get().eq_ignore_ascii_case(word)))
    }

    /// The instruction and its directive, if one whole operand is a modifier or the `label` that the linker can fill in.
    fn relocated(
        &self,
        text: &str,
        label: Option<Range<usize>>,
        parse: impl Fn(&str) -> Option<Parsed>,
    ) -> Option<(Parsed, String)> {
        let (is_branch, range) = (label.is_some(), label.or_else(|| relocation::find(text))?);
        let extremes = Format::all(self.backend, is_branch).next()?.extremes()?;
        let [low, high] =
            extremes.map(|value| parse(&format!("{}{value}{}", &text[..range.start], &text[range.end..])));
        let (low, high) = low.zip(high).filter(|(low, high)| low.inst.opcode == high.inst.opcode)?;
        let index = (0..MAX_OPERANDS).find(|&at| [low.inst.operands[at], high.inst.operands[at]] == extremes)?;
        let fitting =
            || Format::all(self.backend, is_branch).find(|format| format.fits(self.backend, &low.inst, index));
        let format = (*self.formats.borrow_mut().entry((low.inst, index)).or_insert_with(fitting))?;
        Some((low, format.directive(low.encoding.word(), &text[range])))
    }
}

fn takes_own_names(backend: Backend, instruction: Instruction) -> bool {
    let own = backend.catalogue().own_names.get();
    let named = instruction.operands().enumerate().filter(|(_, it)| it.kind() != OperandKind::Register);
    !own.is_empty()
        && named
            .flat_map(|(index, _)| instruction.value_names(index))
            .any(|(name, _)| own.iter().any(|it| it.get() == name))
}

/// The constraint `"A"` prints `0(a0)`, also for an instruction that takes only `(a0)`. This gives `text` without each
/// such zero in turn, and then without all of them.
fn without_zero_offsets(text: &str) -> impl Iterator<Item = String> {
    let is_alone = |&at: &usize| {
        let before = text[..at].trim_end();
        before.ends_with(',') || (before.len() < at && !before.contains(char::is_whitespace))
    };
    let zeros: Vec<usize> = text.match_indices("0(").map(|(at, _)| at).filter(is_alone).take(MAX_OPERANDS).collect();
    let mut choices: Vec<Vec<usize>> = zeros.iter().map(|&at| vec![at]).collect();
    choices.extend((zeros.len() > 1).then_some(zeros));
    choices
        .into_iter()
        .map(|dropped| text.char_indices().filter(|it| !dropped.contains(&it.0)).map(|it| it.1).collect())
}

/// Only an instruction of 4 bytes can be written as one on every clang and `-march`.
pub(super) fn is_one_word(encoding: Encoding) -> bool {
    encoding.as_bytes().len() == 4
}

/// The directive for an instruction's bytes. Unless it [`is_one_word`] it is data, under a mapping symbol that tells
/// disassemblers otherwise, which `label` makes unique.
pub(super) fn directive(encoding: Encoding, relocated: Option<&str>, label: &str) -> String {
    if let Some(directive) = relocated {
        return directive.to_owned();
    }
    if is_one_word(encoding) {
        return format!(".insn 4, {:#010x}", encoding.word());
    }
    let bytes: Vec<String> = encoding.as_bytes().iter().map(|byte| format!("{byte:#04x}")).collect();
    format!("\"$x.{label}\": .byte {}", bytes.join(", "))
}
