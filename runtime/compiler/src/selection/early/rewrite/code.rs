//! The instructions that selection writes into one function.

use std::collections::BTreeSet;
use std::fmt;

use isakit_runtime::dag;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::intrinsic::ir_type;
use crate::ir::words::renamed;
use crate::ir::{Block, Instruction};
use crate::register::Register;
use crate::selection::early::dag::Extension;

/// The attributes of inline asm that has no effect.
pub(super) const PURE: &str = " willreturn memory(none)";

/// A value of IR that has been written, or was there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Held {
    pub ty: dag::Type,
    pub text: String,
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", ir_type(self.ty), self.text)
    }
}

pub(crate) struct Line {
    pub instruction: Instruction,
    /// It stays even if nothing uses it.
    pub is_kept: bool,
}

#[derive(Default)]
pub(crate) struct Code {
    word: u32,
    /// What each new name starts with.
    stem: &'static str,
    names: usize,
    /// The lines of the block that is being written.
    pub lines: Vec<Line>,
    /// What ends each new line.
    pub location: String,
    /// For narrow values by name, the words that matches have left them in.
    pub widened: FxHashMap<String, (Extension, Held)>,
    /// The name of the instruction in each line of inline asm.
    pub mnemonics: FxHashMap<String, &'static str>,
    /// The carried registers whose variables it names.
    pub variables: BTreeSet<Register>,
    removed: FxHashSet<String>,
}

impl Code {
    pub fn new(word: u32) -> Self {
        Self::named("isakit", word)
    }

    /// For a pass whose names are still there when the next one runs.
    pub fn named(stem: &'static str, word: u32) -> Self {
        Self { word, stem, ..Self::default() }
    }

    pub fn word_type(&self) -> dag::Type {
        dag::Type::Int(self.word as u8)
    }

    pub fn fresh(&mut self) -> String {
        self.names += 1;
        format!("%{}.{}", self.stem, self.names)
    }

    pub fn write(&mut self, text: impl fmt::Display, is_kept: bool) {
        self.lines.push(Line { instruction: Instruction::new(format!("{text}{}", self.location)), is_kept });
    }

    /// Writes an instruction that only computes a value.
    pub fn define(&mut self, ty: dag::Type, text: impl fmt::Display) -> Held {
        let name = self.fresh();
        self.write(format_args!("{name} = {text}"), false);
        Held { ty, text: name }
    }

    /// The same bits as another type, cut or extended to fit.
    pub fn convert(&mut self, held: Held, to: dag::Type, extension: Extension) -> Held {
        use dag::Type::{BFloat, Float, Int, Pointer};
        let word = self.word_type();
        let (cast, next) = match (held.ty, to) {
            _ if held.ty == to => return held,
            (Pointer, _) => ("ptrtoint", word),
            (Float(bits), _) => ("bitcast", Int(bits)),
            (BFloat, _) => ("bitcast", Int(16)),
            (Int(16), BFloat) => ("bitcast", to),
            (Int(_), BFloat) => ("trunc", Int(16)),
            (_, Pointer) if held.ty == word => ("inttoptr", to),
            (Int(bits), Float(wanted)) if bits == wanted => ("bitcast", to),
            (Int(bits), _) => {
                let wanted = if let Int(wanted) | Float(wanted) = to { wanted } else { self.word as u8 };
                // A word that stands for a bit is 0 or 1, and testing it costs no more than the branch that follows.
                if wanted == 1 {
                    return self.define(to, format_args!("icmp ne {held}, 0"));
                }
                let widening = if extension == Extension::Zero { "zext" } else { "sext" };
                (if wanted < bits { "trunc" } else { widening }, Int(wanted))
            }
            (dag::Type::Void | dag::Type::Vector(..), _) => return held,
        };
        let held = self.define(next, format_args!("{cast} {held} to {}", ir_type(next)));
        self.convert(held, to, extension)
    }

    /// The block's lines, without those that nothing needs any more.
    pub fn finish_block(&mut self) -> Vec<Instruction> {
        let (mut used, mut kept) = (FxHashSet::<String>::default(), Vec::new());
        for Line { instruction, is_kept } in std::mem::take(&mut self.lines).into_iter().rev() {
            match instruction.result() {
                Some(name) if !is_kept && !used.contains(name) => _ = self.removed.insert(name.to_owned()),
                _ => {
                    used.extend(instruction.locals().filter(|_| !instruction.is_debug_record()).map(str::to_owned));
                    kept.push(instruction);
                }
            }
        }
        kept.reverse();
        kept
    }

    /// Whether an instruction is a match that may run later or not at all, or a conversion of some match's result.
    pub fn only_computes(&self, instruction: &Instruction) -> bool {
        let is_cast = || matches!(instruction.opcode(), "bitcast" | "trunc" | "inttoptr");
        let is_pure = instruction.text().contains(PURE) && self.mnemonics.contains_key(instruction.text());
        is_pure || (instruction.text().contains(" %isakit.") && is_cast())
    }

    /// Follows an edit of an instruction's text.
    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(&name) = self.mnemonics.get(old) {
            self.mnemonics.insert(new.to_owned(), name);
        }
    }

    /// Tells the debugger that the values which are gone are optimised out.
    pub fn forget_removed(&self, blocks: &mut [Block]) {
        for record in blocks.iter_mut().flat_map(|block| &mut block.instructions).filter(|it| it.is_debug_record()) {
            *record = Instruction::new(renamed(record.text(), b'%', |name| {
                self.removed.contains(name).then(|| "poison".to_owned())
            }));
        }
    }
}
