//! Finds the instructions that one of LLVM's files defines and the library has too.

use std::collections::BTreeMap;

use isakit_dsl::Record;
use rustc_hash::FxHashMap;

use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::model::{Instruction, Mapping, Operand, OperandKind, Operands, Port};

/// For each of the user's that says nothing of what it does, the library's that is written alike, encodes alike, and
/// takes its inputs in the same order.
pub(in crate::check) fn find<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    all: &[(Record<'a>, Option<Instruction>)],
) -> BTreeMap<Record<'a>, Record<'a>> {
    let read = all.iter().filter(|_| cx.llvm.is_some()).filter_map(|(record, it)| Some((*record, it.as_ref()?)));
    let (library, users): (Vec<_>, Vec<_>) = read.partition(|(_, instruction)| instruction.place.is_in_library());
    let key = |it: &Instruction| Some(((it.size, it.fixed, it.value), outline(operands, it)?));
    let library: FxHashMap<_, _> = library.into_iter().filter_map(|(record, it)| Some((key(it)?, record))).collect();
    let is_bare = |record: Record<'a>| {
        ["Semantics", "Prototype", "Condition"].iter().all(|field| record.text(field).is_empty())
            && !record.flag("Select")
    };
    let bare = users.into_iter().filter(|&(record, _)| is_bare(record));
    bare.filter_map(|(record, instruction)| Some((record, *library.get(&key(instruction)?)?))).collect()
}

/// Its syntax, its inputs and its outputs, with each operand spelt by its values and its bits.
fn outline(operands: &Operands, instruction: &Instruction) -> Option<[Vec<String>; 3]> {
    let spell = |operand: &Operand| {
        let ty = &operands.types[operand.ty];
        let values = match &ty.kind {
            OperandKind::Register(class) => format!("{:?}", (class.file, &class.numbers)),
            OperandKind::Immediate(immediate) => {
                let Mapping::Linear { .. } = immediate.mapping else { return None };
                format!("{:?}", (ty.min, ty.max, ty.step, &immediate.exclude, immediate.pc_relative))
            }
        };
        Some(format!("{values} {:?}", Vec::from_iter(operand.positions())))
    };
    let spelt: Vec<_> = instruction.operands.iter().map(spell).collect::<Option<_>>()?;
    let ports = |ports: &[Port]| ports.iter().map(|port| spelt[port.operand].clone()).collect::<Vec<_>>();
    let mut outputs = ports(&instruction.outputs);
    outputs.sort();
    Some([vec![instruction.syntax.fill(|index| spelt[index].clone())], ports(&instruction.inputs), outputs])
}
