//! Lets the user's inline assembly share a carried value with the builtins.
//!
//! A statement that touches such a register gets the variable's address as one more input. It loads the register before
//! its first line, and stores it after its last.

use isakit_runtime::Backend;
use isakit_runtime::dag::Type;
use isakit_runtime::rule::Role;

use super::Mark;
use super::sharing::{Asm, Needs, Vocabulary};
use crate::encoding::inline_asm;
use crate::ir::{Instruction, Module, Operation, words};
use crate::messages::Diagnostic;
use crate::register::Register;
use crate::selection::{Frame, is_stack_loose};
use crate::toolchain::Features;

/// A register whose value is in its variable.
struct Watched {
    register: Register,
    ty: Type,
}

/// Gives the errors.
pub(super) fn connect(
    backend: Backend,
    features: &Features,
    module: &mut Module,
    register: Register,
) -> Vec<Diagnostic> {
    if module.instructions().all(|instruction| inline_asm::template(instruction).is_none()) {
        return Vec::new();
    }
    let watched = Watched { register, ty: super::value_type(backend, features, register) };
    let (vocabulary, mut errors) = (Vocabulary::new(backend, features, register), Vec::new());
    let (mut functions, mut is_used) = (std::mem::take(&mut module.functions), false);
    // The body of a naked function is plain assembly.
    for function in functions.iter_mut().filter(|it| !words::words(module.attributes(it)).any(is_naked)) {
        // The function may be inlined into one that has a frame pointer.
        let is_frames = register.is(Role::FramePointer)
            || Frame::of(function, module.attributes(function), is_stack_loose(module)).takes(register);
        for instruction in function.blocks.iter_mut().flat_map(|it| &mut it.instructions) {
            let needs = watched.asm(instruction).map(|asm| vocabulary.needs(&asm));
            let Some(needs) = needs.filter(|&needs| needs != Needs::default()) else { continue };
            let refusal = if is_frames {
                format!(
                    "inline assembly cannot share `{register}` with builtins, since the frame may be kept there: call a builtin, or keep the value in `State`"
                )
            } else if needs.store && instruction.opcode() == "callbr" {
                format!("`asm goto` cannot set `{register}` for a later builtin")
            } else {
                if let Some(text) = watched.connected(instruction, needs) {
                    (*instruction, is_used) = (Instruction::new(text), true);
                }
                continue;
            };
            errors.push(Diagnostic::error(module.place(instruction), refusal));
        }
    }
    module.functions = functions;
    if is_used {
        super::define(module, register);
    }
    errors
}

fn is_naked(attributes: &str) -> bool {
    attributes.split(' ').any(|word| word == "naked")
}

fn constraints(quoted: &str) -> impl Iterator<Item = &str> {
    quoted.trim_matches('"').split(',').filter(|it| !it.is_empty())
}

impl Watched {
    /// `None` unless it is inline assembly that does not see to the variable itself, as the exported header's does.
    fn asm<'i>(&self, instruction: &'i Instruction) -> Option<Asm<'i>> {
        let (range, text) = (inline_asm::template(instruction)?, instruction.text());
        let is_volatile = text[..range.start].contains(" asm sideeffect ");
        let quoted = words::words(&text[range.end + 1..]).find(|word| word.starts_with('"'))?;
        let constraints = constraints(quoted[1..].split('"').next()?).collect();
        let asm = Asm { template: &text[range], constraints, is_volatile };
        (!asm.template.contains(&format!("{}+", super::variable(self.register)))).then_some(asm)
    }

    /// The statement with the accesses that it needs.
    fn connected(&self, instruction: &Instruction, needs: Needs) -> Option<String> {
        let range = inline_asm::template(instruction)?;
        let Operation::Call(call) = instruction.operation() else { return None };
        let (text, register) = (instruction.text(), self.register);
        let mut constraints: Vec<_> = constraints(call.callee).map(str::to_owned).collect();
        let pin = format!("{{{register}}}");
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
        let load = if needs.load { access(Mark::Loads, 'l') + "; " } else { String::new() };
        let store = if needs.store { format!("; {}", access(Mark::Stores, 's')) } else { String::new() };
        let load = format!("{}; {load}", Mark::Opens.directive(register));
        let store = format!("\\0A\\09{}{store}", Mark::Closes.directive(register));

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
