//! Which statements are the generated encoder's, and what it makes of them.

use isakit_runtime::{Backend, Encoding, MAX_OPERANDS, OperandKind, ParseErrorKind, ParseOptions, Symbol};
use rustc_hash::FxHashMap;

use crate::toolchain::Features;

/// The instructions that one mnemonic spells.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// The size of the longest custom one, or 0 if there is none.
    pub custom_size: usize,
    /// Whether one of them is clang's to assemble.
    pub is_native: bool,
    spelling: &'static str,
}

/// What becomes of a statement.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Verdict {
    Native,
    Encoded {
        encoding: Encoding,
        /// Whether it holds a distance, which the linker must then leave alone.
        is_relative: bool,
    },
    Refused {
        /// Where the fault is in the statement.
        offset: usize,
        reason: String,
    },
}

pub(crate) struct Mnemonics {
    backend: Backend,
    features: Features,
    /// By lower-case mnemonic, of those that spell some custom instruction.
    meanings: FxHashMap<String, Meaning>,
}

impl Mnemonics {
    pub fn new(backend: Backend, features: Features) -> Self {
        let mut meanings = FxHashMap::<String, Meaning>::default();
        for (spelling, instruction) in backend.spellings() {
            let meaning = meanings.entry(spelling.to_ascii_lowercase()).or_default();
            meaning.spelling = spelling;
            if features.is_native(instruction) {
                meaning.is_native = true;
            } else {
                meaning.custom_size = meaning.custom_size.max(instruction.example().as_bytes().len());
            }
        }
        meanings.retain(|_, meaning| meaning.custom_size > 0);
        Self { backend, features, meanings }
    }

    pub fn all_are_native(&self) -> bool {
        self.meanings.is_empty()
    }

    /// `None` unless it spells some custom instruction.
    pub(super) fn meaning(&self, mnemonic: &str) -> Option<Meaning> {
        self.meanings.get(&mnemonic.to_ascii_lowercase()).copied()
    }

    /// Those that spell only custom instructions, in lower case and as they are defined.
    pub(super) fn only_custom(&self) -> impl Iterator<Item = &str> {
        self.meanings.iter().filter(|(_, it)| !it.is_native).flat_map(|(lower, it)| [lower, it.spelling])
    }

    /// A statement that fits no form of a mnemonic which clang knows too is left to clang, which knows more forms.
    pub(super) fn judge(&self, text: &str, address: u64, symbols: impl Fn(&str) -> Symbol) -> Verdict {
        let (mut options, mut reason) = (ParseOptions::default(), String::new());
        options.address = address;
        let parsed = self.backend.parse(text, &options, &symbols, &mut reason).or_else(|refusal| {
            let parse = |text: String| self.backend.parse(&text, &options, &symbols, &mut String::new()).ok();
            without_zero_offsets(text).find_map(parse).ok_or(refusal)
        });
        match parsed {
            Ok(parsed) => match self.backend.instruction(parsed.inst.opcode) {
                Some(instruction) if !self.features.is_native(instruction) => {
                    let is_relative = instruction.operands().any(|it| it.kind() == OperandKind::PcRelative);
                    Verdict::Encoded { encoding: parsed.encoding, is_relative }
                }
                _ => Verdict::Native,
            },
            Err(_) if text.split_whitespace().next().and_then(|it| self.meaning(it)).is_none_or(|it| it.is_native) => {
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
pub(super) fn directive(encoding: Encoding, label: &str) -> String {
    if is_one_word(encoding) {
        return format!(".insn 4, {:#010x}", encoding.word());
    }
    let bytes: Vec<String> = encoding.as_bytes().iter().map(|byte| format!("{byte:#04x}")).collect();
    format!("\"$x.{label}\": .byte {}", bytes.join(", "))
}
