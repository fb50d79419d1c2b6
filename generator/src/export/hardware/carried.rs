//! Which instructions a unit carries, and through which of its ports.

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Report};
use isakit_ir::term::Terms;
use isakit_ir::term::clocked::Circuit;
use isakit_ir::{Effect, Effects, Expr, Kind, Node, StateId};

use super::STEPS;
use super::decoder::Decoder;
use crate::export::Scope;
use crate::export::riscv::Bank;
use crate::model::{Arg, Behaviour, BitRange, Input, Instruction, InstructionId, Isa, Location};

/// Each element of an array that changes is a register with a reset.
const LONGEST_ARRAY: usize = 1 << 10;
const LONGEST_ROM: usize = 1 << 16;
const MOST_STAGES: u32 = 256;

pub(super) const RD: BitRange = BitRange { low: 7, width: 5 };
const RS1: BitRange = BitRange { low: 15, width: 5 };
const RS2: BitRange = BitRange { low: 20, width: 5 };
pub(super) const PORTS: [&str; 3] = ["rs1", "rs2", "rs3"];

pub(super) struct Carried<'a> {
    pub id: InstructionId,
    pub instruction: &'a Instruction,
    pub behaviour: &'a Behaviour,
    /// For each of the [`PORTS`], the operand whose register comes in there.
    pub sources: [Option<usize>; 3],
    /// The operand whose register takes the result.
    pub destination: Option<usize>,
    pub terms: Terms,
    pub circuit: Circuit,
}

#[derive(Debug, thiserror::Error)]
enum Obstacle {
    #[error("has no `Semantics`")]
    NoSemantics,
    #[error("is not 32 bits long")]
    Size,
    #[error("reads or writes memory")]
    Memory,
    #[error("branches, or reads `pc`")]
    Pc,
    #[error("uses floating point")]
    Float,
    #[error("depends on its place among other instructions")]
    Ordered,
    #[error("uses a register of `{0}`, and not one integer register")]
    File(String),
    #[error("uses a register that no operand names")]
    Implicit,
    #[error("reads a second register outside the fields of `rs1` and `rs2`")]
    Sources,
    #[error("writes several registers")]
    Destinations,
    #[error("uses `{0}`, which the core keeps")]
    CoreState(String),
    #[error("uses `{0}`, which has over {1} elements")]
    LongState(String, usize),
    #[error("has semantics that are too large")]
    TooLarge,
    #[error("reads `{0}`, which only changes outside the unit, in `{1}`")]
    ChangedOutside(String, String),
    #[error("has a `Latency` of over {MOST_STAGES}")]
    Latency,
}

impl Obstacle {
    fn warning(&self, instruction: &Instruction) -> Diagnostic {
        let message = format!("the unit and its tests leave out `{}`: it {self}", instruction.name);
        Diagnostic::warning(instruction.place.span, message)
    }
}

/// Whether a field of the word is the number of an operand's register.
pub(super) fn lies_in(isa: &Isa, instruction: &Instruction, operand: usize, field: BitRange) -> bool {
    let (operand, fixed) = (&instruction.operands[operand], instruction.value & instruction.fixed);
    let holds = |&number: &i64| field.extract(fixed | operand.deposit(number as u64)) == number as u64;
    field.mask() & !(instruction.fixed | operand.mask()) == 0
        && isa.operands.types[operand.ty].class().is_some_and(|class| class.numbers.iter().all(holds))
}

struct Survey<'a> {
    isa: &'a Isa,
    /// The `State` that some instruction changes.
    changing: BTreeSet<StateId>,
    /// What the core itself reads or changes.
    of_core: BTreeSet<StateId>,
}

pub(super) fn survey<'a>(scope: &Scope<'a>, decoder: &Decoder, report: &mut Report) -> Vec<Carried<'a>> {
    let (isa, world) = (scope.isa, &scope.isa.functions.world);
    let behaviours = isa.instructions.iter().filter_map(|it| it.behaviour.as_ref());
    let changing: BTreeSet<_> = behaviours.flat_map(|it| it.semantics.effects.assigns.iter().copied()).collect();
    let users: BTreeSet<_> = isa.surroundings.declarations.iter().filter_map(|it| it.name.as_ref()).collect();
    let mut of_core = isa.functions.assigned_by_traps.clone();
    of_core.extend(world.interrupts.iter().map(|it| it.line));
    of_core.extend(isa.hardware_loop.iter().flat_map(|it| it.checked.cells()).map(|cell| cell.state));
    of_core.extend((0..world.states.len()).map(StateId).filter(|id| {
        let state = &world.states[id.0];
        !users.contains(&state.name) && (state.length.is_none() || changing.contains(id))
    }));
    let survey = Survey { isa, changing, of_core };
    let recognised = scope.instructions().filter(|(id, _)| decoder.recognised.contains_key(id));
    let carried =
        recognised.filter_map(|(id, it)| survey.carry(id, it).map_err(|why| report.push(why.warning(it))).ok());
    let mut carried = carried.collect();
    while leave_out_readers(isa, &mut carried, report) {}
    for Sharing { reader, state, writer } in shared_state(isa, &carried) {
        let message = format!(
            "`{}` reads `{}`, and the unit does not see `{}` change that",
            reader.name, world.states[state.0].name, writer.name
        );
        report.push(Diagnostic::warning(reader.place.span, message));
    }
    carried
}

/// `State` that an instruction of the unit reads, and one outside it changes.
struct Sharing<'a> {
    reader: &'a Instruction,
    state: StateId,
    writer: &'a Instruction,
}

fn shared_state<'a>(isa: &'a Isa, all: &[Carried<'a>]) -> Vec<Sharing<'a>> {
    let outside =
        isa.instructions.iter_enumerated().filter(|(id, _)| all.binary_search_by_key(id, |it| it.id).is_err());
    let writers = outside.rev().filter_map(|(_, it)| Some((it, it.behaviour.as_ref()?)));
    let writers: BTreeMap<_, _> =
        writers.flat_map(|(it, own)| own.semantics.effects.assigns.iter().map(move |&state| (state, it))).collect();
    let reads =
        all.iter().flat_map(|it| it.behaviour.semantics.effects.reads.iter().map(|&state| (it.instruction, state)));
    reads.filter_map(|(reader, state)| Some(Sharing { reader, state, writer: writers.get(&state)? })).collect()
}

/// `State` that changes only outside the unit would be a constant in it. Whether any instruction reads such `State`.
fn leave_out_readers<'a>(isa: &'a Isa, all: &mut Vec<Carried<'a>>, report: &mut Report) -> bool {
    let inside: BTreeSet<_> =
        all.iter().flat_map(|it| it.behaviour.semantics.effects.assigns.iter().copied()).collect();
    let stale: Vec<_> = shared_state(isa, all).into_iter().filter(|it| !inside.contains(&it.state)).collect();
    for Sharing { reader, state, writer } in &stale {
        let state = isa.functions.world.states[state.0].name.clone();
        report.push(Obstacle::ChangedOutside(state, writer.name.clone()).warning(reader));
        all.retain(|it| !std::ptr::eq(it.instruction, *reader));
    }
    !stale.is_empty()
}

impl<'a> Survey<'a> {
    fn carry(&self, id: InstructionId, instruction: &'a Instruction) -> Result<Carried<'a>, Obstacle> {
        let behaviour = instruction.behaviour.as_ref().ok_or(Obstacle::NoSemantics)?;
        let body = &behaviour.semantics.body;
        self.check_effects(behaviour)?;
        self.check_state(&behaviour.semantics.effects)?;
        (instruction.size == 4).then_some(()).ok_or(Obstacle::Size)?;
        instruction.latency.is_none_or(|stages| stages <= MOST_STAGES).then_some(()).ok_or(Obstacle::Latency)?;
        let mut sources = [None; 3];
        for (_, input) in behaviour.inputs.iter().enumerate().filter(|&(position, _)| body.reads(position)) {
            let Input::Register(location) = *input else { continue };
            let operand = self.operand(location)?;
            let port = [RS1, RS2].iter().position(|&field| lies_in(self.isa, instruction, operand, field)).unwrap_or(2);
            if sources[port].replace(operand).is_some_and(|other| other != operand) {
                return Err(Obstacle::Sources);
            }
        }
        let outputs = behaviour.outputs.iter().map(|&location| self.operand(location));
        let destination = match outputs.collect::<Result<Vec<_>, _>>()?[..] {
            [] => None,
            [operand] => Some(operand),
            _ => return Err(Obstacle::Destinations),
        };
        let mut terms = Terms::default();
        let circuit = terms.clocked(&self.isa.functions, body, STEPS).ok_or(Obstacle::TooLarge)?;
        Ok(Carried { id, instruction, behaviour, sources, destination, terms, circuit })
    }

    fn check_effects(&self, behaviour: &Behaviour) -> Result<(), Obstacle> {
        let (library, semantics) = (&self.isa.functions, &behaviour.semantics);
        let helpers = library.reached(semantics.body.callees()).into_iter().filter_map(|id| library[id].body.as_ref());
        let reads_pc = helpers.chain([&semantics.body]).any(|body| {
            Node::Expr(&body.value)
                .any(&mut |it| matches!(it, Node::Expr(Expr { kind: Kind::Effect(Effect::Pc, _), .. })))
        });
        match &semantics.effects {
            effects if effects.loads || effects.stores => Err(Obstacle::Memory),
            effects if effects.jumps || reads_pc => Err(Obstacle::Pc),
            effects if effects.uses_float_environment || self.isa.has_floats(behaviour) => Err(Obstacle::Float),
            effects if effects.is_ordered => Err(Obstacle::Ordered),
            _ => Ok(()),
        }
    }

    fn check_state(&self, effects: &Effects) -> Result<(), Obstacle> {
        effects.reads.union(&effects.assigns).try_for_each(|id| {
            let state = &self.isa.functions.world.states[id.0];
            let longest = if self.changing.contains(id) { LONGEST_ARRAY } else { LONGEST_ROM };
            match state.length {
                _ if self.of_core.contains(id) => Err(Obstacle::CoreState(state.name.clone())),
                Some(length) if length > longest => Err(Obstacle::LongState(state.name.clone(), longest)),
                _ => Ok(()),
            }
        })
    }

    fn operand(&self, Location { file, number }: Location) -> Result<usize, Obstacle> {
        match number {
            _ if Bank::of(self.isa, file) != Some(Bank::Integer) => {
                Err(Obstacle::File(self.isa.operands.files[file].name.clone()))
            }
            Arg::Slot(operand) => Ok(operand),
            Arg::Fixed(_) => Err(Obstacle::Implicit),
        }
    }
}

impl Carried<'_> {
    pub fn latency(&self) -> u32 {
        self.instruction.latency.unwrap_or(1)
    }

    pub fn can_trap(&self) -> bool {
        self.terms.as_constant(self.circuit.clock.traps) != Some(0)
    }
}
