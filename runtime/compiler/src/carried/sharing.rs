//! Tells whether a statement of inline assembly takes a carried value, or leaves one.

use isakit_runtime::Backend;
use isakit_runtime::rule::{Implicit, Role, Usage};
use rustc_hash::FxHashSet;

use crate::encoding::inline_asm;
use crate::register::Register;
use crate::toolchain::Features;

/// Each hands the argument registers to other code.
const CALLS: [&str; 7] = ["ecall", "ebreak", "call", "tail", "jal", "jalr", "c.jalr"];
/// Each reads its operand if it has only one, though the instruction that it stands for has an output.
const LONE_READERS: [&str; 5] = ["jr", "jalr", "fscsr", "fsrm", "fsflags"];

/// The words of assembly that touch a register. Mnemonics are in lower case.
pub(super) struct Vocabulary {
    register: Register,
    names: Vec<&'static str>,
    /// The mnemonics that have it in their `Uses`.
    readers: FxHashSet<String>,
    writers: FxHashSet<String>,
    /// Those whose first operand is an input.
    without_output: FxHashSet<String>,
}

/// A statement of inline assembly.
pub(super) struct Asm<'a> {
    /// As IR quotes it.
    pub template: &'a str,
    pub constraints: Vec<&'a str>,
    /// Otherwise it promises to do nothing but give its outputs.
    pub is_volatile: bool,
}

/// What a statement needs of the variable.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Needs {
    pub load: bool,
    pub store: bool,
    /// It has an instruction with the register in its `Uses` or `Defs`.
    pub is_implicit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mention {
    Read,
    Write,
}

impl Asm<'_> {
    /// Whether a register variable gives it the register as an input.
    fn pins_input(&self, pin: &str) -> bool {
        let tied = |constraint: &str| self.constraints.get(constraint.parse::<usize>().ok()?);
        self.constraints.iter().any(|&it| it == pin || tied(it).is_some_and(|output| output.ends_with(pin)))
    }

    fn pins_output(&self, pin: &str) -> bool {
        self.constraints.iter().any(|it| it.starts_with('=') && it.ends_with(pin))
    }
}

impl Vocabulary {
    pub fn new(backend: Backend, features: &Features, register: Register) -> Self {
        let mnemonics = |pick: fn(&Usage) -> &[Implicit]| {
            let usages = backend.catalogue().implying.get().iter();
            let touching = usages.filter(|usage| Register::among(backend, pick(usage)).any(|it| it == register));
            let opcodes: FxHashSet<_> = touching.map(|usage| usage.opcode).collect();
            let spellings =
                backend.spellings().filter(|(_, it)| opcodes.contains(&it.opcode()) && !features.is_native(*it));
            spellings.map(|(mnemonic, _)| mnemonic.to_ascii_lowercase()).collect()
        };
        let without_output = backend.spellings().filter(|(_, it)| !it.operands().any(|operand| operand.is_output()));
        Self {
            register,
            names: super::names(backend, register),
            readers: mnemonics(|usage| usage.uses.get()),
            writers: mnemonics(|usage| usage.defs.get()),
            without_output: without_output.map(|(mnemonic, _)| mnemonic.to_ascii_lowercase()).collect(),
        }
    }

    /// What one instruction does to the register by naming it, in order.
    fn mentions(&self, mnemonic: &str, operands: &str) -> impl Iterator<Item = Mention> {
        let is_name = |word: &str| self.names.iter().any(|name| name.eq_ignore_ascii_case(word));
        let has_output =
            !self.without_output.contains(mnemonic) && (operands.contains(',') || !LONE_READERS.contains(&mnemonic));
        let (first, rest) = operands.split_once(',').unwrap_or((operands, ""));
        let is_written = has_output && is_name(first.trim());
        let inputs = if is_written { rest } else { operands };
        let is_read = inputs.split(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it)).any(is_name);
        [is_read.then_some(Mention::Read), is_written.then_some(Mention::Write)].into_iter().flatten()
    }

    pub fn needs(&self, asm: &Asm<'_>) -> Needs {
        let (mut mentions, mut uses, mut defines, mut calls) = (Vec::new(), false, false, false);
        for statement in inline_asm::statements(asm.template) {
            let mnemonic = statement.name().to_ascii_lowercase();
            mentions.extend(self.mentions(&mnemonic, statement.operands()));
            uses |= self.readers.contains(&mnemonic);
            defines |= self.writers.contains(&mnemonic);
            calls |= CALLS.contains(&&*mnemonic);
        }
        let (pin, is_implicit) = (format!("{{{}}}", self.register), uses || defines);
        let (pins_input, pins_output) = (asm.pins_input(&pin), asm.pins_output(&pin));
        // The calling convention's own use of a register comes first.
        let has_role = (self.register.is(Role::ReturnAddress) || self.register.is(Role::FramePointer))
            && !mentions.starts_with(&[Mention::Write]);
        if !is_implicit && (has_role || (calls && self.register.has_duty())) {
            return Needs::default();
        }
        // What it writes and then reads itself is scratch.
        let leaves = mentions.last() == Some(&Mention::Write) || pins_input || pins_output;
        let store = defines || (asm.is_volatile && (leaves || (uses && mentions.contains(&Mention::Write))));
        let takes = uses || mentions.first() == Some(&Mention::Read) || (pins_output && mentions.is_empty());
        // A branch may skip what writes the register, so whatever stores must load first.
        Needs { load: (takes || store) && !pins_input, store, is_implicit }
    }
}
