//! Refuses a program in which a carried value does not reach the instruction that reads it.
//!
//! Compiled code keeps such a value safe in a variable. One that is in the register itself, under `-ffixed-xN` or in
//! assembly, is at the mercy of all other code, and only the linked program shows what that does.

mod events;
mod flow;
pub(crate) mod program;

use isakit_runtime::Backend;
use isakit_runtime::rule::Role;

use self::events::{Event, Events, Finder};
use self::flow::{Cause, Fault, Problem};
use self::program::{FunctionId, Program};
use crate::carried::Mark;
use crate::messages::{Diagnostic, Outcome, Severity, error};
use crate::register::{Bank, Register};

/// `file` is a linked program that has its symbols and its relocations, and was not relaxed.
pub(crate) fn check(backend: Backend, file: &[u8]) -> Outcome {
    let program =
        Program::read(backend, file).map_err(|cause| error(format!("the linker's output cannot be read: {cause}")))?;
    let has_variable = program.marks.values().flatten().any(|&mark| mark != Mark::Reads);
    let mut thread_pointer = Register::all(backend, Bank::Integer).filter(|it| it.is(Role::ThreadPointer));
    if has_variable
        && program.must_set_thread_pointer
        && !thread_pointer.any(|register| Finder::new(backend, register).is_written(&program))
    {
        return Err(error(
            "carried values are thread-local on Linux, and this program never sets `tp`: link libc's start-up code, \
             use a bare-metal target, or keep the values in `State`",
        ));
    }
    // Every function moves the stack pointer, and puts it back.
    let registers = super::registers(backend).filter(|it| !it.is(Role::StackPointer));
    let mut errors = Vec::new();
    for register in registers {
        let mut finder = Finder::new(backend, register);
        let events: Vec<_> = program.functions.iter().map(|function| finder.events(&program, function)).collect();
        if events.iter().flat_map(|it| it.steps.iter().flatten()).any(|it| matches!(it, Event::Use | Event::Load)) {
            let fault = flow::first_fault(&program, &events, register).map(|fault| with_setter(fault, &events));
            errors.extend(fault.into_iter().flat_map(|fault| explain(backend, &program, register, fault)));
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}

/// The way to a load of the variable overwrites the register, which hides who had set that.
fn with_setter(fault: Fault, events: &[Events]) -> Fault {
    let defines = |own: &Events| own.steps.iter().flatten().any(|&event| event == Event::Def);
    let is_known = matches!(fault.culprit, Cause::Function(id) if defines(&events[id.0]));
    match events.iter().position(defines).filter(|_| fault.problem == Problem::OnlyInRegister && !is_known) {
        Some(setter) => Fault { culprit: Cause::Function(FunctionId(setter)), ..fault },
        None => fault,
    }
}

fn explain(backend: Backend, program: &Program, register: Register, fault: Fault) -> [Diagnostic; 2] {
    let name = |id: FunctionId| format!("`{}`", program.functions[id.0].name);
    let (user, culprit) = (
        name(fault.user),
        match fault.culprit {
            Cause::Function(id) => name(id),
            Cause::CallOutside(id) => format!("a shared library that {} calls", name(id)),
            Cause::Caller => "its caller".to_owned(),
        },
    );
    let shown =
        super::names(backend, register).first().map_or(register.to_string(), |abi| format!("{register} ({abi})"));
    let can_be_fixed = register.bank == Bank::Integer && !register.is(Role::Argument);
    let (message, other_way) = match fault.problem {
        Problem::Overwritten => (
            format!("{culprit} overwrites {shown} before an instruction in {user} reads the value that it carries"),
            format!("leave it to builtins, with no '-ffixed-{register}'"),
        ),
        Problem::Intrusion => (
            format!("{culprit} sets {shown} while its caller {user} keeps a value of its own there"),
            format!("leave it to builtins, with no '-ffixed-{register}'"),
        ),
        Problem::OnlyInRegister | Problem::OnlyInVariable => (
            if user == culprit {
                format!(
                    "assembly in {user} reaches {shown} by a directive or a macro, which hides it from the builtins"
                )
            } else {
                format!(
                    "{user} does not get the value that {culprit} gives {shown}: one of them keeps it in the register, and the other in a variable"
                )
            },
            if can_be_fixed {
                format!("compile every file with '-ffixed-{register}'")
            } else {
                "leave it to builtins and inline assembly".to_owned()
            },
        ),
    };
    let help = format!("keep the value in `State`, which no other code touches, or {other_way}");
    [Diagnostic::error(None, message), Diagnostic::new(Severity::Note, None, help)]
}
