//! What `verify` needs to know to compare the two sides of each Pat, and to report on them.

use isakit_dsl::Span;
use isakit_ir::{Cell, Quantity, Rewrite, Role, Subject, Width};

use crate::lower::Lowering;
use crate::model::{
    Arg, Compression, Hidden, Isa, Location, OperandType, Pattern, Plan, Trial, Twins, ValueType, VariableKind,
};

/// One Pat, for one choice of its fragments, or one `CompressPat`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Where it was declared.
    pub place: Span,
    /// What it matches, as a dag.
    pub source: String,
    /// What it selects, as a dag.
    pub result: String,
    /// What kind of claim it makes.
    pub claim: Claim,
    /// How its sides are compared.
    pub method: Method,
}

/// Whose Pats are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The library's too.
    All,
    /// Those in the user's files.
    User,
}

/// What a record says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Some instructions do what some nodes do.
    Pat,
    /// An intrinsic is some instructions, and no more than that.
    BarePat,
    /// A compressed instruction, the result, does what a wider one does.
    CompressPat,
}

/// How the sides of a Pat are compared.
#[derive(Debug)]
pub enum Method {
    /// By running them.
    Run(Box<Sides>),
    /// Not at all: the Pat is all that says what its intrinsic does.
    Needless,
    /// Not at all, for this reason.
    Impossible(String),
}

/// The two sides of a Pat.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sides {
    /// Their code.
    pub rewrite: Rewrite,
    /// What they take.
    pub inputs: Quantities,
    /// What they give.
    pub results: Quantities,
    /// The constants in the Pat and in its instructions' semantics.
    hints: Vec<u128>,
    /// The result may not trap even where the source is undefined, because a program may run it there.
    must_never_trap: bool,
    /// The result is selected only where the source's accesses are aligned.
    is_aligned: bool,
}

impl Sides {
    /// What the prover needs of them.
    pub fn subject(&self) -> Subject<'_> {
        let Self { rewrite, inputs, results, hints, must_never_trap, is_aligned } = self;
        let (must_never_trap, is_aligned) = (*must_never_trap, *is_aligned);
        Subject { rewrite, inputs: &inputs.types, results: &results.types, hints, must_never_trap, is_aligned }
    }
}

/// The inputs, or the results.
#[derive(Debug)]
#[non_exhaustive]
pub struct Quantities {
    /// As `$a` or `ACC`. What is loaded has none, nor has the value of a node or an intrinsic.
    pub names: Vec<Option<String>>,
    /// One for each name.
    pub types: Vec<Quantity>,
}

struct Named {
    name: Option<String>,
    quantity: Quantity,
}

impl FromIterator<Named> for Quantities {
    fn from_iter<T: IntoIterator<Item = Named>>(all: T) -> Self {
        let (names, types) = all.into_iter().map(|named| (named.name, named.quantity)).unzip();
        Self { names, types }
    }
}

pub(crate) fn of(isa: &Isa, scope: Scope) -> Vec<Comparison> {
    let lowering = Lowering::new(isa);
    let comparison = |(index, pattern): (usize, &Pattern)| Comparison {
        place: pattern.place.span,
        source: pattern.source_text(isa),
        result: pattern.result_text(isa),
        claim: if pattern.bare_call().is_some() { Claim::BarePat } else { Claim::Pat },
        method: match &isa.trials.plans[index] {
            Plan::Run(trial) => Method::Run(Box::new(sides(isa, &lowering, index, trial))),
            Plan::Defines => Method::Needless,
            Plan::Cannot(why) => Method::Impossible(why.clone()),
        },
    };
    let patterns = isa.patterns.iter().enumerate().filter(|(_, it)| scope == Scope::All || !it.place.is_in_library());
    let mut all: Vec<_> = patterns.map(comparison).collect();
    all.extend(isa.trials.compressions.iter().map(|compression| {
        let expansion = compression.expansion(isa);
        Comparison {
            place: compression.place,
            source: expansion.text(isa, expansion.to, &expansion.wide),
            result: expansion.text(isa, compression.narrow, &expansion.narrow),
            claim: Claim::CompressPat,
            method: match &compression.twins {
                Ok(twins) => Method::Run(Box::new(twin_sides(isa, &lowering, compression, twins))),
                Err(why) => Method::Impossible(why.clone()),
            },
        }
    }));
    all
}

fn named(name: Option<String>, ty: ValueType, role: Role) -> Named {
    Named {
        name,
        quantity: Quantity {
            bits: ty.width().bits(),
            is_float: matches!(ty, ValueType::Float(_)) && !ty.is_half(),
            role,
        },
    }
}

fn state(isa: &Isa, cell: Cell) -> Named {
    let state = &isa.functions.world.states[cell.state.0];
    let index = state.length.map(|_| format!("[{}]", cell.index)).unwrap_or_default();
    named(Some(state.name.clone() + &index), ValueType::Int(state.width), Role::Value)
}

fn widths(inputs: &[Named]) -> Vec<Width> {
    inputs.iter().filter_map(|input| Width::new(input.quantity.bits)).collect()
}

fn twin_sides(isa: &Isa, lowering: &Lowering<'_>, compression: &Compression, twins: &Twins) -> Sides {
    let expansion = compression.expansion(isa);
    let slots = expansion.slots.iter().map(|slot| {
        let ty = &isa.operands.types[slot.ty];
        let name = if ty.class().is_some() { format!("number(${})", slot.name) } else { format!("${}", slot.name) };
        named(Some(name), ValueType::Int(Width::DOUBLE), Role::Constant(Some(ty.steps())))
    });
    let register = |location: &Location| {
        let name = match location.number {
            Arg::Slot(index) => Some(format!("${}", expansion.slots[index].name)),
            Arg::Fixed(number) => isa.operands.register(location.file, number).map(|register| register.name.clone()),
        };
        named(name, ValueType::Int(isa.operands.files[location.file].width), Role::Value)
    };
    let states = twins.states.iter().map(|&id| state(isa, id));
    let loads = twins.loads.iter().map(|&ty| named(None, ty, Role::Loaded));
    let inputs: Vec<_> = slots.chain(twins.registers.iter().map(register)).chain(states).chain(loads).collect();
    Sides {
        rewrite: lowering.compression(compression, twins, &widths(&inputs)),
        inputs: inputs.into_iter().collect(),
        results: twins.written.iter().map(register).chain(twins.assigned.iter().map(|&id| state(isa, id))).collect(),
        hints: twins.hints.clone(),
        must_never_trap: false,
        is_aligned: false,
    }
}

fn sides(isa: &Isa, lowering: &Lowering<'_>, index: usize, trial: &Trial) -> Sides {
    let pattern = &isa.patterns[index];
    let variables = pattern.variables.iter_enumerated().map(|(id, variable)| {
        let types = pattern.operand_types(id, &isa.instructions).into_iter().map(|ty| &isa.operands.types[ty]);
        let role = match variable.kind {
            VariableKind::Value(_) => Role::Value,
            VariableKind::Constant { .. } => {
                Role::Constant(types.map(OperandType::steps).min_by_key(|steps| steps.gaps()))
            }
        };
        named(Some(pattern.variable_text(id)), variable.ty, role)
    });
    let hidden = |hidden: Hidden| match hidden {
        Hidden::Register(id) => {
            let register = &isa.operands.registers[id];
            let width = register.file.map_or(isa.target.word, |file| isa.operands.files[file].width);
            named(Some(register.name.clone()), ValueType::Int(width), Role::Value)
        }
        Hidden::State(id) => state(isa, id),
        Hidden::Number(seat) => {
            let instruction = &isa.instructions[seat.instruction];
            let port = instruction.ports().find(|port| port.operand == seat.operand);
            let name = port.map(|port| format!("{}'s number({})", instruction.name, port.name));
            named(name, ValueType::Int(Width::DOUBLE), Role::Constant(Some(seat.ty(isa).steps())))
        }
    };
    let loads = trial.loads.iter().map(|&ty| named(None, ty, Role::Loaded));
    let results = trial.results.iter().map(|&ty| named(None, ty, Role::Value));
    let states = trial.assigned.iter().map(|&id| state(isa, id));
    let carried = trial.carried.iter().map(|&id| hidden(Hidden::Register(id)));
    let inputs: Vec<_> = variables.chain(trial.hidden.iter().copied().map(hidden)).chain(loads).collect();
    Sides {
        rewrite: lowering.pattern(index, trial, &widths(&inputs)),
        inputs: inputs.into_iter().collect(),
        results: results.chain(states).chain(carried).collect(),
        hints: trial.hints.clone(),
        must_never_trap: trial.must_never_trap,
        is_aligned: pattern.bare_call().is_none(),
    }
}
