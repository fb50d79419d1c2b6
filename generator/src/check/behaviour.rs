//! Checks each instruction's `Semantics` against its operands, and the effects that it infers against its flags.

use std::collections::BTreeSet;

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::Width;

use super::context::Context;
use super::fields::Fields;
use super::instructions::Instructions;
use crate::code::semantics::{number_of, whole_of};
use crate::code::{Parameter, Scope};
use crate::model::library_names::declared;
use crate::model::{
    Arg, Behaviour, Expansion, Input, Instruction, InstructionId, Location, Operands, Port, RegisterId, Storage,
};

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    operands: &'c Operands,
    instructions: &'c Instructions<'a>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &mut Instructions<'a>,
    report: &mut Report,
) {
    let reader = Reader { cx, operands, instructions };
    let behaviours: Vec<_> = instructions.all.indices().map(|id| reader.behaviour(id, report)).collect();
    let world = &cx.functions.world;
    let written = behaviours.iter().flatten().flat_map(|behaviour| &behaviour.semantics.effects.assigns);
    let written = written.chain(&cx.functions.assigned_by_traps);
    let mutable: BTreeSet<_> = written.copied().chain(world.float_flags).chain(world.rounding_mode).collect();
    for ((instruction, &record), behaviour) in instructions.all.iter_mut().zip(&instructions.records).zip(behaviours) {
        let Some(mut behaviour) = behaviour else { continue };
        let effects = &behaviour.semantics.effects;
        behaviour.has_side_effects =
            effects.is_ordered || !effects.assigns.is_empty() || !effects.reads.is_disjoint(&mutable);
        let flags = &mut instruction.flags;
        for (flag, field, is_inferred, deed) in [
            (&mut flags.may_load, "mayLoad", effects.loads, "load"),
            (&mut flags.may_store, "mayStore", effects.stores, "store"),
            (&mut flags.is_branch, "isBranch", effects.jumps, "assign `pc`"),
            (
                &mut flags.has_side_effects,
                "hasSideEffects",
                behaviour.has_side_effects,
                "touch `State`, or depend on when they run",
            ),
        ] {
            if is_inferred && *flag == Some(false) {
                let message = format!("`{}` has `{field} = 0`, but its semantics {deed}", instruction.name);
                report
                    .push(cx.places.field_error(record, field, message).help("leave the flag out, and it is inferred"));
            }
            *flag = Some(is_inferred || *flag == Some(true));
        }
        instruction.behaviour = Some(behaviour);
    }
}

/// The parameters of some semantics, and what each is joined to.
#[derive(Default)]
struct Interface {
    parameters: Vec<Parameter>,
    inputs: Vec<Input>,
    results: Vec<Parameter>,
    outputs: Vec<Location>,
}

impl Interface {
    fn input(&mut self, name: String, width: Width, input: Input) {
        self.parameters.push(Parameter { name, width });
        self.inputs.push(input);
    }
}

impl<'a> Reader<'_, 'a> {
    /// Its own, or else those of the instruction that it stands for.
    fn behaviour(&self, id: InstructionId, report: &mut Report) -> Option<Behaviour> {
        let instruction = &self.instructions.all[id];
        if self.cx.places.code(self.instructions.records[id], "Semantics").is_some() {
            report.ok(self.check_names(id))?;
            let args: Vec<_> = (0..instruction.operands.len()).map(Arg::Slot).collect();
            return self.check(id, &args, instruction.size, report);
        }
        let mut expansions: Vec<_> = instruction.expansions.iter().collect();
        expansions.sort_by_key(|expansion| !expansion.printed);
        // The wider instruction reports its own errors.
        let borrow = |expansion: &Expansion| {
            self.check_names(expansion.to).ok()?;
            self.check(expansion.to, &self.wide_args(instruction, expansion)?, instruction.size, &mut Report::default())
        };
        expansions.into_iter().find_map(borrow)
    }

    /// Semantics know operands and implicit registers by name, so one would hide the other.
    fn check_names(&self, id: InstructionId) -> Result<(), Diagnostic> {
        let instruction = &self.instructions.all[id];
        let name = |register: &RegisterId| declared(&self.operands.registers[*register].name);
        let implicit = || instruction.uses.iter().chain(&instruction.defs);
        if let Some(twin) = implicit().find(|&a| implicit().any(|b| a != b && name(a) == name(b))) {
            let message = format!("`{}` has both your `{}` and the library's", instruction.name, name(twin));
            let error = self.cx.places.error(self.instructions.records[id], message);
            return Err(error.help("rename yours, so that the semantics can tell them apart"));
        }
        for (field, registers) in [("Uses", &instruction.uses), ("Defs", &instruction.defs)] {
            if let Some(name) =
                registers.iter().map(name).find(|&name| instruction.ports().any(|port| port.name == name))
            {
                let message =
                    format!("`{name}` is both an operand of `{}` and a register in its `{field}`", instruction.name);
                let error = self.cx.places.field_error(self.instructions.records[id], field, message);
                return Err(error.help("rename the operand, so that the semantics can tell them apart"));
            }
        }
        Ok(())
    }

    /// The wider instruction's operands in terms of the narrow one's, if the expansion leaves all of those free.
    fn wide_args(&self, narrow: &Instruction, expansion: &Expansion) -> Option<Vec<Arg>> {
        let position = |arg: Arg| expansion.narrow.iter().position(|&own| own == arg);
        let is_free = |(index, &arg): (usize, &Arg)| {
            self.operands.types[narrow.operands[index].ty].is_single()
                || (matches!(arg, Arg::Slot(_)) && position(arg) == Some(index))
        };
        let in_narrow = |&arg: &Arg| if let Arg::Slot(_) = arg { position(arg).map(Arg::Slot) } else { Some(arg) };
        expansion.narrow.iter().enumerate().all(is_free).then(|| expansion.wide.iter().map(in_narrow).collect())?
    }

    /// The semantics of `id`, with `args` for its operands, in an instruction of `size` bytes.
    fn check(&self, id: InstructionId, args: &[Arg], size: u32, report: &mut Report) -> Option<Behaviour> {
        let record: Record<'a> = self.instructions.records[id];
        let source = self.cx.places.code(record, "Semantics")?;
        let Interface { parameters, inputs, results, outputs } = self.interface(&self.instructions.all[id], args);
        let constants = |name: &str| match record.value(name) {
            _ if name == "Size" => Some(size.into()),
            Value::Int(value) => Some(value.into()),
            _ => None,
        };
        let semantics = self.cx.functions.semantics(
            source,
            &Scope { parameters: &parameters, constants: &constants },
            &results,
            report,
        )?;
        let instruction = &self.instructions.all[id];
        let word = self.cx.target.word;
        for port in &instruction.inputs {
            let ty = &self.operands.types[instruction.operands[port.operand].ty];
            let is_read = parameters
                .iter()
                .position(|parameter| parameter.name == port.name)
                .is_some_and(|index| semantics.body.reads(index));
            if is_read && !ty.fits(word) {
                let message = format!(
                    "the semantics of `{}` read `${}`, which is wider than `XLEN`",
                    instruction.name, port.name
                );
                report.push(self.cx.places.error(record, message));
                return None;
            }
        }
        Some(Behaviour { semantics, owner: id, text: source.text.to_owned(), inputs, outputs, has_side_effects: false })
    }

    fn interface(&self, instruction: &Instruction, args: &[Arg]) -> Interface {
        let (files, word) = (&self.operands.files, self.cx.target.word);
        let operand = |index: usize| {
            let class = self.operands.types[instruction.operands[index].ty].class()?;
            Some(Location { file: class.file, number: args[index] })
        };
        let implicit = |&id: &RegisterId| {
            let register = &self.operands.registers[id];
            Some((declared(&register.name), Location { file: register.file?, number: Arg::Fixed(register.number) }))
        };
        let registers = |ports: &[Port]| -> Vec<(String, Location)> {
            ports.iter().filter_map(|port| Some((port.name.clone(), operand(port.operand)?))).collect()
        };
        let named = |(name, location): (&str, Location)| (name.to_owned(), location);
        let mut interface = Interface::default();
        for port in instruction.ports() {
            let name = if operand(port.operand).is_some() { number_of(&port.name) } else { port.name.clone() };
            interface.input(name, word, Input::Number(args[port.operand]));
        }
        for (name, location) in
            registers(&instruction.inputs).into_iter().chain(instruction.uses.iter().filter_map(implicit).map(named))
        {
            let home =
                if let Storage::Inside { home, .. } = files[location.file].storage { home } else { location.file };
            interface.input(whole_of(&name), files[home].width, Input::Register(Location { file: home, ..location }));
            interface.input(name, files[location.file].width, Input::Register(location));
        }
        for (name, location) in
            registers(&instruction.outputs).into_iter().chain(instruction.defs.iter().filter_map(implicit).map(named))
        {
            if interface.results.iter().all(|result| result.name != name) {
                interface.results.push(Parameter { name, width: files[location.file].width });
                interface.outputs.push(location);
            }
        }
        interface
    }
}
