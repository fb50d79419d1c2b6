//! Lets the user's inline assembly share a carried value with the builtins.
//!
//! A statement that touches such a register gets the variable's address as one more input. It loads the register before
//! its first line, and stores it after its last.

use isakit_runtime::Backend;
use isakit_runtime::dag::Type;
use isakit_runtime::rule::Implicit;
use rustc_hash::FxHashSet;

use super::{Home, Mark};
use crate::encoding::inline_asm;
use crate::ir::{Instruction, Module, Operation, words};
use crate::messages::Diagnostic;
use crate::register::Register;
use crate::toolchain::Features;

/// A register whose value is in its variable, and the words of assembly that touch it.
struct Watched {
    register: Register,
    ty: Type,
    names: Vec<&'static str>,
    /// The mnemonics that have it in their `Uses`, in lower case.
    readers: FxHashSet<String>,
    writers: FxHashSet<String>,
}

/// What a statement of inline assembly needs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Needs {
    load: bool,
    store: bool,
}

/// `module` is not optimised, so the optimiser learns of the accesses.
pub(crate) fn connect(backend: Backend, features: &Features, module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    let is_in_variable = |&register: &Register| super::home(backend, features, register) == Some(Home::Variable);
    let registers: FxHashSet<_> = super::registers(backend).filter(is_in_variable).collect();
    let mut registers = Vec::from_iter(registers);
    registers.sort_unstable();
    let mut errors = Vec::new();
    for watched in registers.into_iter().map(|register| Watched::new(backend, features, register)) {
        let (mut functions, mut is_used) = (std::mem::take(&mut module.functions), false);
        // The body of a naked function is plain assembly.
        let compiled = functions.iter_mut().filter(|it| !words::words(module.attributes(it)).any(is_naked));
        for instruction in compiled.flat_map(|it| &mut it.blocks).flat_map(|it| &mut it.instructions) {
            let needs = watched.needs(instruction);
            if needs.store && instruction.opcode() == "callbr" {
                let message = format!("`asm goto` cannot set `{}` for a later builtin", watched.register);
                errors.push(Diagnostic::error(module.place(instruction), message));
            } else if let Some(text) = watched.connected(instruction, needs) {
                (*instruction, is_used) = (Instruction::new(text), true);
            }
        }
        module.functions = functions;
        if is_used {
            super::define(module, watched.register);
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn is_naked(attributes: &str) -> bool {
    attributes.split(' ').any(|word| word == "naked")
}

impl Watched {
    fn new(backend: Backend, features: &Features, register: Register) -> Self {
        let mnemonics = |pick: fn(&isakit_runtime::rule::Usage) -> &[Implicit]| {
            let usages = backend.catalogue().implying.get().iter();
            let touching = usages.filter(|usage| Register::among(pick(usage)).any(|it| it == register));
            let opcodes: FxHashSet<_> = touching.map(|usage| usage.opcode).collect();
            let spellings =
                backend.spellings().filter(|(_, it)| opcodes.contains(&it.opcode()) && !features.is_native(*it));
            spellings.map(|(mnemonic, _)| mnemonic.to_ascii_lowercase()).collect()
        };
        Self {
            register,
            ty: super::value_type(backend, features, register),
            // Assembly that names an argument register is passing an argument, as to a system call.
            names: if register.is_argument() { Vec::new() } else { super::names(backend, register) },
            readers: mnemonics(|usage| usage.uses.get()),
            writers: mnemonics(|usage| usage.defs.get()),
        }
    }

    fn needs(&self, instruction: &Instruction) -> Needs {
        let mut needs = Needs::default();
        let Some(template) = inline_asm::template(instruction).map(|range| &instruction.text()[range]) else {
            return needs;
        };
        if template.contains(&format!("{}+", super::variable(self.register))) {
            return needs;
        }
        for statement in inline_asm::statements(template) {
            let mnemonic = statement.name().to_ascii_lowercase();
            let mut operands = statement.operands().split(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it));
            let is_named = operands.any(|word| self.names.iter().any(|name| name.eq_ignore_ascii_case(word)));
            // A branch may skip what wrote the register earlier, so that does not spare the load.
            needs.load |= is_named || self.readers.contains(&mnemonic);
            needs.store |= is_named || self.writers.contains(&mnemonic);
        }
        needs
    }

    /// The statement with the accesses that it needs, if there are any.
    fn connected(&self, instruction: &Instruction, needs: Needs) -> Option<String> {
        let range = inline_asm::template(instruction).filter(|_| needs != Needs::default())?;
        let Operation::Call(call) = instruction.operation() else { return None };
        let (text, register) = (instruction.text(), self.register);
        let mut constraints: Vec<String> =
            call.callee.trim_matches('"').split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect();
        let pin = format!("{{{register}}}");
        let is_pinned_input = constraints.iter().any(|it| *it == pin);
        if !constraints.iter().any(|it| it.ends_with(&pin)) {
            constraints.push(format!("~{pin}"));
        }
        // The address is still needed after the outputs have been written.
        for output in constraints.iter_mut().filter(|it| it.starts_with('=') && !it.contains(['&', '*'])) {
            output.insert(1, '&');
        }
        let address = constraints.iter().take_while(|it| !it.starts_with('~')).count();
        constraints.insert(address, "r".to_owned());
        constraints.push("~{memory}".to_owned());

        let suffix = match self.ty {
            Type::Float(32) | Type::Int(32) => 'w',
            _ => 'd',
        };
        let prefix = if matches!(self.ty, Type::Float(_)) { "f" } else { "" };
        let access = |mark: Mark, letter| {
            format!("{}; {prefix}{letter}{suffix} {register}, 0(${{{address}}})", mark.directive(register))
        };
        // On the first line, so that every line keeps its place.
        let load = if needs.load && !is_pinned_input { access(Mark::Loads, 'l') + "; " } else { String::new() };
        let store = if needs.store { format!("\\0A\\09{}", access(Mark::Stores, 's')) } else { String::new() };

        let before =
            text[..range.start].replacen(" asm sideeffect ", " asm ", 1).replacen(" asm ", " asm sideeffect ", 1);
        let (_, rest) = text[words::offset(text, call.callee)..].split_at(call.callee.len());
        let (arguments, after) = words::first_word(rest.strip_suffix(',').unwrap_or(rest));
        let (arguments, comma) = arguments.strip_suffix(',').map_or((arguments, ""), |it| (it, ","));
        let variable = format!("ptr @{}", super::variable(register));
        let arguments: Vec<_> = words::items(words::inside(arguments)?).chain([&*variable]).collect();
        // Its group of attributes may promise that it leaves memory alone.
        let after = after.strip_prefix('#').map_or(after, |it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
        Some(format!(
            "{before}{load}{}{store}\", \"{}\"({}){comma} {after}",
            &text[range],
            constraints.join(","),
            arguments.join(", ")
        ))
    }
}
