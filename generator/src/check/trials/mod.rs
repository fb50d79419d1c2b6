//! Plans how `verify` runs both sides of each pattern, or says why it cannot. Nothing here is an error.

mod compressions;
mod hints;
mod seating;
mod source;

use std::collections::BTreeSet;

use index_vec::IndexVec;
use isakit_ir::{Body, Cell, Effect, Expr, Kind, Node, StateId, Trapping};
use rustc_hash::FxHashMap;

use self::source::Instance;
use super::context::Context;
use super::instructions::Instructions;
use crate::model::{
    Behaviour, Carried, Hidden, Instruction, InstructionId, Intrinsic, IntrinsicId, Meaning, MeaningId, Operands,
    Pattern, Plan, RegisterId, Seating, Term, Trial, Trials, ValueType,
};

/// Each element of an array of `State` that can change is an input and a result of its own.
const LONGEST_ARRAY: usize = 64;

struct Planner<'c, 'a> {
    cx: &'c Context<'a>,
    operands: &'c Operands,
    instructions: &'c IndexVec<InstructionId, Instruction>,
    intrinsics: &'c IndexVec<IntrinsicId, Intrinsic>,
    patterns: &'c [Pattern],
    carried: &'c Carried,
    /// The `State` that some instruction or trap assigns, and the IEEE 754 flags.
    mutable: BTreeSet<StateId>,
    /// For each pattern, the registers of its result, or why that cannot run.
    seatings: Vec<Result<Vec<Seating>, String>>,
    /// The patterns that only map an intrinsic to instructions, the most general first.
    bare: FxHashMap<IntrinsicId, Vec<usize>>,
    instances: FxHashMap<Instance<'c>, MeaningId>,
    meanings: IndexVec<MeaningId, Meaning>,
}

/// Of the `State` that can change.
struct States {
    touched: Vec<Cell>,
    assigned: Vec<Cell>,
}

/// When the IEEE 754 flags and the rounding mode count as `State` that an instruction touches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Environment {
    /// Where its semantics name them.
    ByName,
    /// Where it has an IEEE 754 operation too.
    Always,
}

pub(super) fn plan(
    cx: &Context<'_>,
    operands: &Operands,
    Instructions { all: instructions, records, .. }: &Instructions<'_>,
    intrinsics: &IndexVec<IntrinsicId, Intrinsic>,
    patterns: &[Pattern],
    carried: &Carried,
) -> Trials {
    let mutable = super::states::mutable(cx, &instructions.raw);
    let (seatings, bare, instances, meanings) = Default::default();
    let mut planner = Planner {
        cx,
        operands,
        instructions,
        intrinsics,
        patterns,
        carried,
        mutable,
        seatings,
        bare,
        instances,
        meanings,
    };
    let named = patterns.iter().flat_map(|pattern| planner.named_registers(pattern)).collect();
    planner.seatings = patterns.iter().map(|pattern| planner.seatings(pattern, &named)).collect();
    let mut bare: Vec<_> =
        patterns.iter().zip(0..).filter_map(|(own, index)| Some((own.bare_call()?, index))).collect();
    bare.sort_by_key(|&((_, arguments), index): &(_, usize)| {
        let literals = arguments.len() - patterns[index].variables.len();
        (literals + patterns[index].constants().count(), literals)
    });
    bare.into_iter().for_each(|((id, _), index)| planner.bare.entry(id).or_default().push(index));

    let plans = (0..patterns.len()).map(|index| planner.plan(index)).collect();
    let has_own = |id: &InstructionId| cx.places.code(records[*id], "Semantics").is_some();
    let compressions = instructions.indices().filter(has_own).flat_map(|id| planner.compressions(id)).collect();
    let seatings = planner.seatings.into_iter().enumerate().filter_map(|(index, seats)| Some((index, seats.ok()?)));
    Trials { meanings: planner.meanings, plans, seatings: seatings.collect(), compressions }
}

impl<'c> Planner<'c, '_> {
    fn plan(&mut self, index: usize) -> Plan {
        match self.patterns[index].bare_call() {
            Some((id, _)) if self.bare[&id][0] == index => Plan::Defines,
            _ => self.trial(index).map_or_else(Plan::Cannot, Plan::Run),
        }
    }

    fn trial(&mut self, index: usize) -> Result<Trial, String> {
        let pattern = &self.patterns[index];
        self.seatings[index].as_ref().map_err(String::clone)?;
        let source = self.source(index)?;
        let mut runs = BTreeSet::from([index]);
        let mut loads = Vec::new();
        for part in source.parts() {
            match part {
                Term::Node { meaning, .. } => loads.extend(self.loads(&self.meanings[*meaning].semantics.body)),
                Term::Call { patterns, .. } => {
                    runs.extend(patterns);
                    loads.extend(self.behaviours(patterns[0]).flat_map(|own| self.loads(&own.semantics.body)));
                }
                _ => {}
            }
        }
        let behaviours = runs.iter().flat_map(|&index| self.behaviours(index));
        let States { mut touched, mut assigned } = self.states(behaviours, Environment::ByName)?;
        // Such a node stands for code that neither sets the rounding mode nor tests the flags.
        let is_float = |part: &&Term| matches!(part, Term::Node { meaning, .. } if self.meanings[*meaning].semantics.effects.uses_float_environment);
        if source.parts().iter().any(is_float) {
            let world = &self.cx.functions.world;
            touched.retain(|cell| Some(cell.state) != world.rounding_mode);
            assigned.retain(|cell| Some(cell.state) != world.float_flags);
        }
        let registers = runs.iter().flat_map(|&index| self.read_registers(&self.patterns[index]));
        let carried = self.carried_by(&source);
        let is_speculated = |part: &&Term| match part {
            Term::Node { meaning, .. } => {
                let meaning = &self.meanings[*meaning];
                meaning.is_speculated || meaning.semantics.effects.trapping == Trapping::Never
            }
            other => !matches!(other, Term::Call { .. }),
        };
        let must_never_trap = source.parts().iter().all(is_speculated)
            && self.behaviours(index).any(|it| it.semantics.effects.trapping != Trapping::Never);
        let hidden: BTreeSet<_> = registers
            .chain(carried.iter().copied())
            .map(Hidden::Register)
            .chain(touched.into_iter().map(Hidden::State))
            .chain(runs.iter().flat_map(|&index| self.numbered_seats(index)).map(Hidden::Number))
            .collect();
        let is_partial = |part: &&Term| matches!(part, Term::Node { meaning, .. } if self.meanings[*meaning].semantics.effects.trapping != Trapping::Never);
        // Both sides then work out which lanes are defined, which must have no effect.
        let is_judged_by_lanes = runs.len() == 1 && loads.is_empty() && source.parts().iter().any(is_partial);
        Ok(Trial {
            is_judged_by_lanes,
            source,
            hints: self.hints(&runs),
            hidden: hidden.into_iter().collect(),
            loads,
            results: pattern.results(self.intrinsics, self.cx.target.word_type()),
            assigned,
            carried,
            must_never_trap,
        })
    }

    /// The registers in which an intrinsic at the root leaves values for later instructions.
    fn carried_by(&self, source: &Term) -> Vec<RegisterId> {
        let Term::Call { patterns, .. } = source else { return Vec::new() };
        let selected = patterns.iter().flat_map(|&index| self.patterns[index].to.instructions());
        let written: BTreeSet<_> = selected.flat_map(|(id, _)| &self.instructions[id].defs).copied().collect();
        written.into_iter().filter(|&id| self.carried.has(self.operands, id)).collect()
    }

    fn states<'b>(
        &self,
        behaviours: impl Iterator<Item = &'b Behaviour>,
        environment: Environment,
    ) -> Result<States, String> {
        let world = &self.cx.functions.world;
        let (mut touched, mut assigned) = (BTreeSet::new(), BTreeSet::new());
        for effects in behaviours.map(|behaviour| &behaviour.semantics.effects) {
            assigned.extend(&effects.assigns & &self.mutable);
            touched.extend(&(&effects.reads | &effects.assigns) & &self.mutable);
            if environment == Environment::Always && effects.uses_float_environment {
                assigned.extend(world.float_flags);
                touched.extend(
                    world.float_flags.into_iter().chain(world.rounding_mode.filter(|it| self.mutable.contains(it))),
                );
            }
        }
        let states = &world.states;
        let cells = |all: BTreeSet<StateId>| {
            let of = |state: StateId| (0..states[state.0].length.unwrap_or(1)).map(move |index| Cell { state, index });
            all.into_iter().flat_map(of).collect()
        };
        match touched.iter().map(|state| &states[state.0]).find(|state| state.length > Some(LONGEST_ARRAY)) {
            Some(array) => Err(format!(
                "it touches `{}`, and an array of `State` with more than {LONGEST_ARRAY} elements is not compared",
                array.name
            )),
            None => Ok(States { touched: cells(touched), assigned: cells(assigned) }),
        }
    }

    fn behaviours(&self, pattern: usize) -> impl Iterator<Item = &'c Behaviour> {
        self.patterns[pattern].to.instructions().into_iter().flat_map(|(id, _)| &self.instructions[id].behaviour)
    }

    /// The registers that a result reads by name, unless they are constant.
    fn read_registers(&self, pattern: &Pattern) -> Vec<RegisterId> {
        let used = pattern.to.instructions().into_iter().flat_map(|(id, _)| &self.instructions[id].uses);
        let mut registers: Vec<_> = pattern.named_operands().chain(used.copied()).collect();
        registers.retain(|&id| !self.operands.registers[id].is_constant);
        registers
    }

    /// Those, and the ones that it writes by name.
    fn named_registers(&self, pattern: &Pattern) -> Vec<RegisterId> {
        let written = pattern.to.instructions().into_iter().flat_map(|(id, _)| &self.instructions[id].defs);
        written.copied().chain(self.read_registers(pattern)).collect()
    }

    /// What `pick` takes from a body, and from each helper that it comes to call.
    fn gather<T>(&self, body: &Body, pick: impl Fn(&Expr) -> Option<T>) -> Vec<T> {
        let (mut found, mut waiting, mut seen) = (Vec::new(), vec![body], BTreeSet::new());
        while let Some(body) = waiting.pop() {
            let own: Vec<_> =
                Node::Expr(&body.value).gather(|node| if let Node::Expr(expr) = node { pick(expr) } else { None });
            found.extend(own);
            let helpers = body.callees().into_iter().filter(|helper| seen.insert(helper.0));
            waiting.extend(helpers.flat_map(|helper| &self.cx.functions[helper].body));
        }
        found
    }

    fn loads(&self, body: &Body) -> Vec<ValueType> {
        self.gather(body, |expr| {
            matches!(expr.kind, Kind::Effect(Effect::Load, _)).then_some(ValueType::Int(expr.width))
        })
    }
}
