//! A summary of each instruction for the user's own tools, and the methods of `Inst` that read it.

use std::collections::BTreeSet;

use codegen::Scope;
use indexmap::IndexSet;
use isakit_ir::{StateId, Trapping};

use super::{Emitter, commas, tables};
use crate::lower::{ADDRESS_PARAMETER, FlowFinder, Target};
use crate::model::{Arg, Behaviour, Input, Instruction, Location, Storage};

const METHODS: &str = include_str!("../../templates/inst_analysis.rs");

/// The targets of the branches so far. The position of each names its function.
struct Branches<'m> {
    finder: FlowFinder<'m>,
    targets: IndexSet<Target>,
}

impl Emitter<'_> {
    /// ```text
    /// impl Inst { pub fn effects(self) -> Result<Effects, UnknownEffects> { ... } ... }
    /// static ANALYSIS: Analysis = Analysis { isa: &tables::ISA, summaries: &[&SUMMARY_0, ...] };
    /// static SUMMARY_0: Summary = Summary { files: &[Some(&FILE_GPR), None], inputs: &[1], behaviour: Some(...) };
    /// ```
    pub(super) fn analysis(&self) -> Scope {
        let mut branches = Branches { finder: FlowFinder::new(self.isa), targets: IndexSet::new() };
        let mut summaries = IndexSet::new();
        let by_opcode = commas(self.isa.instructions.iter().map(|instruction| {
            format!("&SUMMARY_{}", summaries.insert_full(self.summary(instruction, &mut branches)).0)
        }));
        let mut scope = Scope::new();
        scope.raw(METHODS);
        scope.raw(format!("static ANALYSIS: Analysis = Analysis {{ isa: &tables::ISA, summaries: &[{by_opcode}] }};"));
        for (index, summary) in summaries.iter().enumerate() {
            scope.raw(format!("static SUMMARY_{index}: Summary = {summary};"));
        }
        for (index, &target) in branches.targets.iter().enumerate() {
            self.target_function(&mut scope, index, &branches.finder, target);
        }
        scope
    }

    /// All that its record names, even if the semantics ignore one: a cache operation's address is still read.
    pub(super) fn locations_read(&self, instruction: &Instruction, behaviour: &Behaviour) -> Vec<Location> {
        let operands = &self.isa.operands;
        let ports = instruction.inputs.iter().filter_map(|port| {
            let class = operands.types[instruction.operands[port.operand].ty].class()?;
            Some(Location { file: class.file, number: Arg::Slot(port.operand) })
        });
        let implicit = instruction.uses.iter().map(|&id| &operands.registers[id]);
        let implicit = implicit.filter_map(|it| Some(Location { file: it.file?, number: Arg::Fixed(it.number) }));
        // Semantics that are borrowed may have more.
        let inputs =
            behaviour.inputs.iter().filter_map(|it| if let Input::Register(at) = *it { Some(at) } else { None });
        let mut locations: Vec<Location> = Vec::new();
        for at in ports.chain(implicit).chain(inputs) {
            let is_kept_there = |earlier: &Location| {
                let is_inside =
                    matches!(operands.files[earlier.file].storage, Storage::Inside { home, .. } if home == at.file);
                earlier.number == at.number && (earlier.file == at.file || is_inside)
            };
            if !locations.iter().any(is_kept_there) {
                locations.push(at);
            }
        }
        locations
    }

    fn summary(&self, instruction: &Instruction, branches: &mut Branches<'_>) -> String {
        let files = instruction.operands.iter().map(|operand| match self.isa.operands.types[operand.ty].class() {
            Some(class) => format!("Some(&isakit_registers::{})", self.file_table(class.file)),
            None => "None".to_owned(),
        });
        let behaviour = instruction.behaviour.as_ref().map(|own| self.behaviour(instruction, own, branches));
        format!(
            "Summary {{ files: &[{}], inputs: &[{}], behaviour: {} }}",
            commas(files),
            commas(instruction.inputs.iter().map(|port| port.operand)),
            option(behaviour),
        )
    }

    fn behaviour(&self, instruction: &Instruction, behaviour: &Behaviour, branches: &mut Branches<'_>) -> String {
        let (flags, effects, world) = (instruction.flags, &behaviour.semantics.effects, &self.isa.functions.world);
        let (flow, target) = branches.finder.flow(instruction, behaviour);
        let (uses_floats, trapping) = (instruction.uses_float_environment(), instruction.trapping());
        let [float_flags, rounding_mode] =
            [world.float_flags, world.rounding_mode].map(|it| it.filter(|_| uses_floats));
        format!(
            "Behaviour {{ reads: &[{}], writes: &[{}], state_reads: &[{}], state_writes: &[{}], loads: {}, stores: {}, \
             has_side_effects: {}, may_trap: {}, flow: Flow::{flow:?}, target: {} }}",
            self.locations(&self.locations_read(instruction, behaviour)),
            self.locations(&behaviour.outputs),
            self.state_names(effects.reads.iter().copied().chain(float_flags).chain(rounding_mode).collect()),
            self.state_names(effects.assigns.iter().copied().chain(float_flags).collect()),
            flags.may_load == Some(true),
            flags.may_store == Some(true),
            flags.has_side_effects == Some(true) || uses_floats || trapping == Trapping::Explicitly,
            effects.traps
                || trapping != Trapping::Never
                || [flags.may_load, flags.may_store].contains(&Some(true))
                || (effects.jumps && self.checks_jumps()),
            option(target.map(|target| format!("target_{}", branches.targets.insert_full(target).0))),
        )
    }

    fn locations(&self, locations: &[Location]) -> String {
        let location = |at: &Location| {
            format!("Location(&isakit_registers::{}, {})", self.file_table(at.file), tables::arg(at.number))
        };
        commas(locations.iter().map(location))
    }

    fn state_names(&self, states: BTreeSet<StateId>) -> String {
        let names = states.into_iter().map(|state| &self.isa.functions.world.states[state.0].name);
        commas(names.filter(|name| !name.starts_with("isakit_")).map(|name| format!("{name:?}")))
    }

    /// ```text
    /// fn target_0(address: i64, operands: &[i64]) -> u64 { compute_target_0(operands[2] as u32, address as u32) }
    /// ```
    fn target_function(&self, scope: &mut Scope, index: usize, finder: &FlowFinder<'_>, target: Target) {
        let code = finder.code(target);
        let argument = |position| match position {
            ADDRESS_PARAMETER => "address".to_owned(),
            _ => format!("operands[{position}]"),
        };
        let call = self.call(scope, &format!("compute_target_{index}"), &code, argument);
        let address = if code.reads(ADDRESS_PARAMETER) { "address" } else { "_address" };
        let operands =
            if (0..ADDRESS_PARAMETER).any(|position| code.reads(position)) { "operands" } else { "_operands" };
        scope.new_fn(format!("target_{index}")).arg(address, "i64").arg(operands, "&[i64]").ret("u64").line(call);
    }
}

fn option(value: Option<String>) -> String {
    value.map_or_else(|| "None".to_owned(), |value| format!("Some({value})"))
}
