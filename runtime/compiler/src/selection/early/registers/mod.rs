//! Finds constraints under which whatever registers LLVM allocates can be encoded.
//!
//! LLVM knows a few classes, and can keep outputs off inputs. Anything narrower, and any other `Condition`, gets fixed
//! registers. Which of these is enough is found by asking the generated encoder.

mod constraints;

use isakit_runtime::rule::{Implicit, Port, Rule, Source, Step};

use crate::register::{Bank, Register};
use crate::selection::target::Target;

const FOREIGN: &str = "is in a register file that C has no values in";

/// What fills one operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// An immediate, or a register that LLVM need not hear of.
    Literal(i64),
    /// Whatever LLVM allocates under this constraint.
    Free(Bank, &'static str),
    Fixed(Register),
}

pub(crate) struct Allocation {
    pub slots: Vec<Slot>,
    /// No output may share a register with another operand.
    pub is_apart: bool,
}

/// `None` for an immediate, and for a register file of the user's own.
pub(in crate::selection) fn bank(target: &Target<'_>, port: &Port) -> Option<Bank> {
    let first = Register::named(target.backend, port.values.names.get().first()?.0.get())
        .filter(|_| port.values.register_bits != 0)?;
    Some(if first.bank == Bank::Integer && port.values.register_bits > target.word { Bank::Pair } else { first.bank })
}

/// One allocation for each step of a rule, or why there is none.
pub(in crate::selection) fn allocate(
    target: &Target<'_>,
    rule: &Rule,
    immediates: &[i64],
) -> Result<Vec<Allocation>, String> {
    let (steps, mut allocations) = (rule.steps.get(), Vec::new());
    // Of the user's own files: the registers that carry a value, and those that earlier steps have written.
    let mut taken: Vec<_> = target.backend.catalogue().carried.get().iter().map(|it| it.name.get()).collect();
    for (index, step) in steps.iter().enumerate() {
        let mut known = known_inputs(target, step, immediates, &allocations)?;
        for port in step.usage.outputs.get().iter().filter(|port| bank(target, port).is_none()) {
            let mut free = port.values.names.get().iter().filter(|it| !taken.contains(&it.0.get()));
            let register = free.next().filter(|_| index + 1 < steps.len());
            let register = register.ok_or_else(|| refusal(target, step, port, FOREIGN))?;
            known[port.operand].get_or_insert(register.1);
            taken.push(register.0.get());
        }
        check_available(target, step)?;
        let misfit = || format!("no registers that C can use fit `{}`", target.instruction(step).name());
        allocations.push(constraints::find(target, step, &known).ok_or_else(misfit)?);
    }
    Ok(allocations)
}

/// By operand: the immediates, and the registers that the rule itself has chosen.
fn known_inputs(
    target: &Target<'_>,
    step: &Step,
    immediates: &[i64],
    earlier: &[Allocation],
) -> Result<Vec<Option<i64>>, String> {
    let mut known = vec![None; target.instruction(step).operands().count()];
    for (&source, port) in step.inputs.get().iter().zip(step.usage.inputs.get()) {
        let is_tied = step.usage.outputs.get().iter().any(|output| output.operand == port.operand);
        known[port.operand] = match (source, bank(target, port)) {
            (Source::Immediate(index), _) => Some(immediates[index]),
            (Source::Fixed(value), bank) => Some(value).filter(|_| !is_tied || bank.is_none()),
            (Source::Step(index), None) => match earlier[index].slots[0] {
                Slot::Literal(number) => Some(number),
                _ => return Err(refusal(target, step, port, FOREIGN)),
            },
            (_, None) => return Err(refusal(target, step, port, FOREIGN)),
            _ => None,
        };
    }
    Ok(known)
}

/// Refuses an instruction that needs a register which this function does not have.
fn check_available(target: &Target<'_>, step: &Step) -> Result<(), String> {
    let usage = step.usage;
    let is_absent = |it: &&Port| bank(target, it) == Some(Bank::Float) && !target.has_floats(it.values.register_bits);
    if let Some(port) = usage.outputs.get().iter().chain(usage.inputs.get()).find(is_absent) {
        return Err(refusal(target, step, port, "is a floating-point register that this `-march` does not have"));
    }
    let name = target.instruction(step).name();
    let implicit = || usage.uses.get().iter().chain(usage.defs.get());
    let named = step.inputs.get().iter().zip(usage.inputs.get()).filter_map(|(source, port)| match *source {
        Source::Fixed(number) => Some(Register::new(target.backend, bank(target, port)?, number)),
        _ => None,
    });
    let mut registers = implicit().filter_map(|it| Register::named(target.backend, it.name.get())).chain(named);
    if let Some(register) = registers.find(|it| it.is_missing(&target.features)) {
        return Err(format!("`{name}` needs `{register}`, which this `-march` does not have"));
    }
    // LLVM would save and restore only a part of it.
    let is_too_wide = |it: &&Implicit| {
        Register::named(target.backend, it.name.get())
            .is_some_and(|it| it.bank == Bank::Float && !it.is_reserved(&target.features))
            && !target.has_floats(it.bits)
    };
    if let Some(register) = implicit().find(is_too_wide) {
        return Err(format!(
            "`{name}` needs all {} bits of `{}`, and this `-march` has fewer",
            register.bits,
            register.name.get()
        ));
    }
    Ok(())
}

fn refusal(target: &Target<'_>, step: &Step, port: &Port, why: &str) -> String {
    let instruction = target.instruction(step);
    let operand = instruction.operands().nth(port.operand).map_or("", |operand| operand.name());
    format!("`${operand}` of `{}` {why}", instruction.name())
}
