//! Poses the search for register constraints for one instruction, with the generated encoder as the judge.

use std::ops::Range;

use isakit_ir::constraints::{self, Demand, Open};
use isakit_runtime::RawInst;
use isakit_runtime::rule::Step;

use super::{Allocation, Slot, bank};
use crate::carried;
use crate::register::{Bank, Register};
use crate::selection::target::Target;

/// The first version of LLVM with the constraints `cr`, `cf` and `R`.
const NARROW_CONSTRAINTS: u32 = 20;

/// `known` has the value of each operand that needs no register found.
pub(super) fn find(target: &Target<'_>, step: &Step, known: &[Option<i64>]) -> Option<Allocation> {
    let (backend, outputs, inputs) = (target.backend, step.usage.outputs.get(), step.usage.inputs.get());
    let named = inputs.iter().filter_map(|it| Some(Register::new(backend, bank(target, it)?, known[it.operand]?)));
    let read: Vec<_> = Register::among(backend, step.usage.uses.get()).chain(named).collect();
    let written: Vec<_> = Register::among(backend, step.usage.defs.get()).collect();
    let is_in = |all: &[Register], register: Register| all.iter().any(|it| it.overlaps(register));
    let is_carried_in = |all, register: Register| {
        carried::registers(backend).any(|carried| is_in(all, carried) && carried.overlaps(register))
    };
    let values: Vec<_> = known.iter().map(|value| value.unwrap_or(0)).collect();
    let mut slots: Vec<_> = values.iter().copied().map(Slot::Literal).collect();
    let (mut operands, mut open) = (Vec::new(), Vec::new());
    for operand in (0..known.len()).filter(|&operand| known[operand].is_none()) {
        let [output, input] = [outputs, inputs].map(|ports| ports.iter().find(|port| port.operand == operand));
        let Some((port, bank)) = output.or(input).and_then(|port| Some((port, bank(target, port)?))) else { continue };
        let is_member = |register: &Register| port.values.names.get().iter().any(|it| it.1 == register.number);
        let class: Vec<_> =
            Register::all(backend, bank).filter(|it| is_member(it) && target.can_allocate(*it)).collect();
        let constraint = constraint(target, bank, &class).filter(|_| !class.is_empty());
        if let Some(constraint) = constraint {
            slots[operand] = Slot::Free(bank, constraint);
        }
        let loses_a_value =
            |it| (input.is_some() && is_carried_in(&read, it)) || (output.is_some() && is_carried_in(&written, it));
        operands.push(operand);
        open.push(Open {
            preferred: class.iter().copied().filter(|&it| !is_in(&read, it) && !is_in(&written, it)).collect(),
            // A class of one register only gives a name to what the lists say too.
            tolerated: class.iter().copied().filter(|&it| class.len() == 1 || !loses_a_value(it)).collect(),
            allocatable: constraint.map(|_| class),
            is_input: input.is_some(),
            is_output: output.is_some(),
            early_clobber: port.early_clobber,
            is_restricted: port.is_restricted,
        });
    }
    let mut inst = RawInst::new(step.usage.opcode, &values);
    let found = constraints::solve(&open, &Register::overlaps, &mut |registers| {
        operands.iter().zip(registers).for_each(|(&operand, register)| inst.operands[operand] = register.number);
        backend.encode(&inst, &mut String::new()).map(|_| Demand::default())
    })?;
    for index in (0..open.len()).filter(|&index| found.is_pinned[index]) {
        slots[operands[index]] = Slot::Fixed(found.registers[index]);
    }
    Some(Allocation { slots, is_apart: found.is_apart })
}

/// The widest constraint under which LLVM allocates only members of the class.
fn constraint(target: &Target<'_>, bank: Bank, class: &[Register]) -> Option<&'static str> {
    let covers = |numbers: Range<i64>| {
        let all = Register::all(target.backend, bank).filter(|it| numbers.contains(&it.number));
        all.filter(|&it| target.can_allocate(it)).all(|it| class.contains(&it))
    };
    let is_new = target.options.clang_major >= NARROW_CONSTRAINTS;
    match bank {
        Bank::Integer if covers(0..32) => Some("r"),
        Bank::Float if covers(0..32) => Some("f"),
        Bank::Pair if is_new && covers(0..32) => Some("R"),
        Bank::Integer if is_new && covers(8..16) => Some("^cr"),
        Bank::Float if is_new && covers(8..16) => Some("^cf"),
        _ => None,
    }
}
