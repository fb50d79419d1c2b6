//! The bits and the lists that tell LLVM what an instruction does.

use std::collections::BTreeSet;

use isakit_dsl::Severity;
use isakit_ir::Trapping;

use super::{Exporter, Record};
use crate::export::implicit::Implicit;
use crate::model::{Instruction, InstructionId, Property, RegisterId};

impl Exporter<'_, '_> {
    /// TableGen insists that an instruction may do all that the intrinsics which select it may.
    pub(super) fn effects(&mut self, id: InstructionId, instruction: &Instruction, record: &mut Record) {
        let (flags, demands) = (instruction.flags, self.demands.get(&id).copied());
        let demanded = demands.unwrap_or_default().effects;
        // LLVM hoists an instruction that has no side effects out of a loop, even from under a condition.
        let stays = instruction.trapping() != Trapping::Never
            || Implicit::of(self.isa, instruction, std::iter::empty()).carries();
        record.scopes.push(format!(
            "hasSideEffects = {}, mayLoad = {}, mayStore = {}",
            u8::from(flags.has_side_effects.unwrap_or(demands.is_none()) || demanded.may_touch_state || stays),
            u8::from(flags.may_load == Some(true) || demanded.may_load),
            u8::from(flags.may_store == Some(true) || demanded.may_store),
        ));
        for field in self.properties(instruction) {
            record.set(field, 1);
        }
        let rounding = (self.names.target.is_riscv && instruction.uses_float_environment()).then_some("FRM");
        for (field, ids, more) in [("Uses", &instruction.uses, rounding), ("Defs", &instruction.defs, None)] {
            let register = |&id: &RegisterId| self.register(&self.isa.operands.registers[id]);
            let registers: Vec<_> = ids.iter().map(register).chain(more.map(str::to_owned)).collect();
            if !registers.is_empty() {
                record.set(field, format!("[{}]", registers.join(", ")));
            }
        }
    }

    /// The other bits that are set.
    fn properties(&mut self, instruction: &Instruction) -> BTreeSet<&'static str> {
        let declared = instruction.flags.properties;
        let (is_call, is_return) = (declared.has(Property::Call), declared.has(Property::Return));
        // A call comes back, so it ends no block. A return ends one, but has no successor there.
        let is_branch = instruction.flags.is_branch == Some(true) && !is_call && !is_return;
        let inferred = [
            ("isBranch", is_branch),
            ("isTerminator", is_branch || is_return),
            ("mayRaiseFPException", instruction.uses_float_environment()),
        ];
        let mut fields: BTreeSet<_> =
            inferred.into_iter().filter_map(|(field, holds)| holds.then_some(field)).collect();
        for (property, field) in declared.iter() {
            let subject = format!("`{field}` of `{}`", instruction.name);
            if let Some(why) = self.obstacle(instruction, property) {
                self.omit(&instruction.place, format!("{subject} is left out: {why}"));
                continue;
            }
            if property == Property::Select {
                let message = format!("{subject} has LLVM pass it to `analyzeSelect`, which needs a case for it");
                self.remark(Severity::Note, &instruction.place, message);
            }
            fields.insert(field);
        }
        fields
    }

    /// Why LLVM would go wrong if it were told of a property.
    fn obstacle(&self, instruction: &Instruction, property: Property) -> Option<&'static str> {
        match property {
            Property::CustomInserter | Property::PostIselHook => Some("it calls C++ that the definitions do not have"),
            Property::AsmParserOnly => Some("the definitions disassemble it too"),
            Property::Commutable => {
                let types = instruction.inputs.iter().map(|port| instruction.operands[port.operand].ty);
                let registers: Vec<_> =
                    types.enumerate().filter(|&(_, ty)| self.isa.operands.types[ty].class().is_some()).collect();
                let is_plain = matches!(registers[..], [(0, first), (1, second)] if first == second);
                let why = "LLVM would swap its first two inputs, unless `findCommutedOpIndices` names others";
                (!is_plain || instruction.outputs.len() != 1).then_some(why)
            }
            _ => None,
        }
    }
}
