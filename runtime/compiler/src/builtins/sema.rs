//! Runs the generated checks on every call of a builtin, and turns the call into one of its intrinsic.

use std::collections::BTreeSet;

use isakit_runtime::rule::{Builtin, Intrinsic, Parameter};
use isakit_runtime::{Argument, Backend};
use rustc_hash::FxHashMap;

use super::header;
use super::intrinsic::{self, PRIVATE, ir_type, result_type};
use crate::ir::words::{names, renamed};
use crate::ir::{Call, Instruction, Module, Operand, Operation, Type, Value};
use crate::messages::Diagnostic;
use crate::toolchain::Features;

struct Builtins {
    backend: Backend,
    /// By the name that the header gives each, with its `@`.
    by_symbol: FxHashMap<String, &'static Builtin>,
}

impl Builtins {
    fn new(backend: Backend) -> Self {
        let symbol = |builtin: &'static Builtin| (format!("@{}{}", header::PREFIX, builtin.name.get()), builtin);
        Self { backend, by_symbol: backend.catalogue().builtins.get().iter().map(symbol).collect() }
    }

    fn mentioned(&self, text: &str) -> impl Iterator<Item = &'static Builtin> {
        names(text, b'@').filter_map(|name| self.by_symbol.get(name).copied())
    }

    fn call<'a>(&self, instruction: &'a Instruction) -> Option<(&'static Builtin, Call<'a>)> {
        self.mentioned(instruction.text()).next()?;
        let Operation::Call(call) = instruction.operation() else { return None };
        let builtin = *self.by_symbol.get(call.callee)?;
        (instruction.opcode() == "call" && call.arguments.len() == builtin.parameters.get().len())
            .then_some((builtin, call))
    }

    /// The index of the argument at fault, and why.
    fn fault(&self, builtin: &Builtin, call: &Call<'_>) -> Option<(usize, String)> {
        let argument = |(operand, parameter): (&Operand<'_>, _)| match (operand.value, operand.ty) {
            (Value::Int(value), Type::Int(bits)) if is_unsigned(operand, parameter) => {
                Argument::Constant(value & ((1 << bits) - 1))
            }
            (Value::Int(value), _) => Argument::Constant(value),
            _ => Argument::Variable,
        };
        let arguments: Vec<_> = call.arguments.iter().zip(builtin.parameters.get()).map(argument).collect();
        let mut why = String::new();
        let index = self.backend.check_builtin(builtin.name.get(), &arguments, &mut why)?.err()?;
        Some((index, why))
    }
}

/// Whether an argument is narrower than 64 bits and has no sign. Of a `char`, only the call can tell.
fn is_unsigned(argument: &Operand<'_>, parameter: &Parameter) -> bool {
    match argument.ty {
        Type::Int(..32) => !argument.has("signext"),
        Type::Int(32) => !parameter.is_signed,
        _ => false,
    }
}

/// Whether some argument that must be a constant is not yet one.
pub(crate) fn needs_folding(backend: Backend, module: &Module) -> bool {
    let builtins = Builtins::new(backend);
    let mut calls = module.instructions().filter_map(|instruction| builtins.call(instruction));
    calls.any(|(builtin, call)| {
        builtins.fault(builtin, &call).is_some_and(|(index, _)| matches!(call.arguments[index].value, Value::Local(_)))
    })
}

/// `module` is not optimised, so an argument is a constant only if it is one in the source.
pub(crate) fn lower(backend: Backend, features: &Features, module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    let (builtins, intrinsics) = (Builtins::new(backend), backend.catalogue().intrinsics.get());
    let mut called = make_private(intrinsics, module);
    let errors = check(&builtins, module);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut count = 0;
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for instruction in std::mem::take(&mut block.instructions) {
            let Some((builtin, call)) = builtins.call(&instruction) else {
                block.instructions.push(instruction);
                continue;
            };
            called.insert(builtin.intrinsic);
            count += 1;
            let lines =
                lowered(&instruction, &call, builtin, &intrinsics[builtin.intrinsic], &format!("%builtin.{count}"));
            block.instructions.extend(lines.into_iter().map(|line| Instruction::new(line + &instruction.location())));
        }
    }
    let is_ours = |line: &str| builtins.mentioned(line).next().is_some() || line.contains(PRIVATE);
    module.lines.iter_mut().filter(|line| line.starts_with("declare ") && is_ours(line)).for_each(String::clear);
    let is_strict = module.lines.iter().any(|line| line.starts_with("attributes #") && intrinsic::is_strict(line));
    for own in called.into_iter().map(|index| &intrinsics[index]) {
        module.push_line(intrinsic::declaration(own, intrinsic::effects(backend, own, features, is_strict)));
    }
    Ok(())
}

/// IR for the user's eyes, with each intrinsic under its own name.
pub(crate) fn publish(ir: &str) -> String {
    ir.replace(PRIVATE, "@")
}

/// Takes back IR that has been published, and gives the intrinsics that it declares.
fn make_private(intrinsics: &[Intrinsic], module: &mut Module) -> BTreeSet<usize> {
    let indices: FxHashMap<_, _> = intrinsics.iter().zip(0..).map(|(it, index)| (it.name.get(), index)).collect();
    let index = |name: &str| indices.get(name.strip_prefix(PRIVATE).unwrap_or(&name[1..])).copied();
    let rename =
        |text: &str| renamed(text, b'@', |name| Some(format!("{PRIVATE}{}", intrinsics[index(name)?].name.get())));
    let mut declared = BTreeSet::new();
    for line in module.lines.iter_mut().filter(|line| line.starts_with("declare ")) {
        let found = names(line, b'@').next().and_then(index);
        if let Some(index) = found {
            declared.insert(index);
            *line = rename(line);
        }
    }
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks).filter(|_| !declared.is_empty())
    {
        block
            .instructions
            .iter_mut()
            .for_each(|instruction| *instruction = Instruction::new(rename(instruction.text())));
    }
    declared
}

fn check(builtins: &Builtins, module: &Module) -> Vec<Diagnostic> {
    let address =
        |builtin: &Builtin| format!("`{}` must be called directly: a builtin has no address", builtin.name.get());
    let mut errors = Vec::new();
    for line in module.lines.iter().filter(|line| line.starts_with('@')) {
        let global = names(line, b'@').next().unwrap_or("@");
        let error = |builtin| {
            Diagnostic::error(None, format!("in the initialiser of `{}`: {}", &global[1..], address(builtin)))
        };
        errors.extend(builtins.mentioned(line).map(error));
    }
    for instruction in module.instructions().filter(|instruction| !instruction.is_debug_record()) {
        let call = builtins.call(instruction);
        let others = builtins.mentioned(instruction.text()).skip(usize::from(call.is_some())).map(address);
        let fault = call.and_then(|(builtin, call)| builtins.fault(builtin, &call)).map(|(_, why)| why);
        errors.extend(
            fault.into_iter().chain(others).map(|message| Diagnostic::error(module.place(instruction), message)),
        );
    }
    // A template has its error in each instance.
    errors.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
    errors.dedup();
    errors
}

/// The instructions that replace a call. Their own names start with `stem`.
fn lowered(
    original: &Instruction,
    call: &Call<'_>,
    builtin: &Builtin,
    intrinsic: &Intrinsic,
    stem: &str,
) -> Vec<String> {
    let (inputs, pointers) = call.arguments.split_at(intrinsic.parameters.get().len());
    let (mut lines, mut arguments) = (Vec::new(), Vec::new());
    for ((input, &ty), parameter) in inputs.iter().zip(intrinsic.parameters.get()).zip(builtin.parameters.get()) {
        let (ty, mut value) = (ir_type(ty), input.value.to_string());
        if input.ty == Type::Int(1) && !matches!(input.value, Value::Int(_)) {
            value = format!("{stem}.in{}", arguments.len());
            lines.push(format!("{value} = zext {input} to {ty}"));
        // clang passes a short vector in a whole register.
        } else if matches!((input.ty, ty), (Type::Int(64), Type::Int(32))) {
            value = format!("{stem}.in{}", arguments.len());
            lines.push(format!("{value} = trunc {input} to {ty}"));
        }
        // This is how the selector learns what C makes of a narrow argument.
        arguments.push(format!("{ty}{} {value}", if is_unsigned(input, parameter) { " zeroext" } else { "" }));
    }
    let results: Vec<_> = intrinsic.results.get().iter().map(|&ty| ir_type(ty)).collect();
    let whole = result_type(results.iter().copied());
    let mut value = format!("call {whole} {PRIVATE}{}({})", intrinsic.name.get(), arguments.join(", "));
    if !pointers.is_empty() {
        lines.push(format!("{stem} = {value}"));
        for ((pointer, ty), index) in pointers.iter().zip(&results[1..]).zip(1..) {
            lines.push(format!("{stem}.out{index} = extractvalue {whole} {stem}, {index}"));
            let mut stored = format!("{stem}.out{index}");
            let spelling = builtin.parameters.get()[inputs.len() + index - 1].ty.get();
            if *ty == Type::Int(8) && spelling.split(' ').any(|word| matches!(word, "bool" | "_Bool")) {
                lines.push(format!("{stored}.bit = icmp ne i8 {stored}, 0"));
                lines.push(format!("{stored}.byte = zext i1 {stored}.bit to i8"));
                stored += ".byte";
            }
            lines.push(format!("store {ty} {stored}, {pointer}"));
        }
        value = format!("extractvalue {whole} {stem}, 0");
    }
    if call.result == Type::Int(1) {
        lines.push(format!("{stem}.out0 = {value}"));
        value = format!("icmp ne i8 {stem}.out0, 0");
    } else if (call.result, results.first()) == (Type::Int(64), Some(&Type::Int(32))) {
        lines.push(format!("{stem}.out0 = {value}"));
        value = format!("zext i32 {stem}.out0 to i64");
    }
    lines.push(original.result().map_or(value.clone(), |name| format!("{name} = {value}")));
    lines
}
