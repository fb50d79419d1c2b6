//! What `verify` needs to know to compare the two sides of each Pat, and to report on them.

use isakit_dsl::Span;
use isakit_runtime::{Quantity, Role, Steps};

use crate::model::{Hidden, Isa, Pattern, Plan, Trial, ValueType, VariableKind};

/// One Pat, for one choice of its fragments.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Where it was declared.
    pub place: Span,
    /// What it matches, as a dag.
    pub source: String,
    /// What it selects, as a dag.
    pub result: String,
    /// Whether it only maps an intrinsic to instructions.
    pub is_bare: bool,
    /// How its sides are compared.
    pub method: Method,
}

/// How the sides of a Pat are compared.
#[derive(Debug)]
pub enum Method {
    /// By running them.
    Run(Sides),
    /// Not at all: the Pat is all that says what its intrinsic does.
    Needless,
    /// Not at all, for this reason.
    Impossible(String),
}

/// The two generated functions of a Pat.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sides {
    /// Their index among the backend's trials.
    pub trial: usize,
    /// What they take.
    pub inputs: Vec<Named>,
    /// What they give.
    pub results: Vec<Named>,
    /// The constants in the Pat and in its instructions' semantics.
    pub hints: Vec<u128>,
}

/// An input or a result.
#[derive(Debug)]
#[non_exhaustive]
pub struct Named {
    /// As `$a` or `ACC`. What is loaded has none, nor has the value of a node or an intrinsic.
    pub name: Option<String>,
    /// Its type.
    pub quantity: Quantity,
}

pub(crate) fn of(isa: &Isa) -> Vec<Comparison> {
    let mut trials = 0..;
    let comparison = |(pattern, plan): (&Pattern, &Plan)| Comparison {
        place: pattern.place.span,
        source: pattern.source_text(isa),
        result: pattern.result_text(isa),
        is_bare: pattern.bare_call().is_some(),
        method: match plan {
            Plan::Run(trial) => Method::Run(sides(isa, pattern, trial, trials.next().unwrap_or(0))),
            Plan::Defines => Method::Needless,
            Plan::Cannot(why) => Method::Impossible(why.clone()),
        },
    };
    isa.patterns.iter().zip(&isa.trials.plans).map(comparison).collect()
}

fn sides(isa: &Isa, pattern: &Pattern, trial: &Trial, index: usize) -> Sides {
    let named = |name: Option<String>, ty: ValueType, role| Named {
        name,
        quantity: Quantity { bits: ty.width().bits(), is_float: matches!(ty, ValueType::Float(_)), role },
    };
    let variables = pattern.variables.iter_enumerated().map(|(id, variable)| {
        let types = pattern.operand_types(id, &isa.instructions).into_iter().map(|ty| &isa.operands.types[ty]);
        let steps = types.map(|ty| Steps { min: ty.min, max: ty.max, step: ty.step });
        let role = match variable.kind {
            VariableKind::Value(_) => Role::Value,
            VariableKind::Constant { .. } => Role::Constant(steps.min_by_key(|steps| steps.gaps())),
        };
        named(Some(pattern.variable_text(id)), variable.ty, role)
    });
    let hidden = |hidden: Hidden| {
        let (name, width) = match hidden {
            Hidden::Register(id) => {
                let register = &isa.operands.registers[id];
                (&register.name, register.file.map_or(isa.target.word, |file| isa.operands.files[file].width))
            }
            Hidden::State(id) => (&isa.functions.world.states[id.0].name, isa.functions.world.states[id.0].width),
        };
        named(Some(name.clone()), ValueType::Int(width), Role::Value)
    };
    let loads = trial.loads.iter().map(|&ty| named(None, ty, Role::Loaded));
    let results = trial.results.iter().map(|&ty| named(None, ty, Role::Value));
    Sides {
        trial: index,
        inputs: variables.chain(trial.hidden.iter().copied().map(hidden)).chain(loads).collect(),
        results: results.chain(trial.assigned.iter().map(|&state| hidden(Hidden::State(state)))).collect(),
        hints: trial.hints.clone(),
    }
}
