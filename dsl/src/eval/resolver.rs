//! The sources of values for variables.

use super::{Eval, Evaluator};
use crate::store::{Name, Node, RecordId, Val};

/// The circumstances of a resolution.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    /// The record whose values these are.
    pub record: Option<RecordId>,
    /// Nothing more will become known, so a record that does not exist by now is missing.
    pub is_final: bool,
    /// A bit that refers to an unset bit of a field stays a reference. That is how encodings name their operands.
    pub keeps_references: bool,
}

impl Context {
    pub fn of(record: Option<RecordId>) -> Self {
        Self { record, ..Self::default() }
    }
}

pub(super) trait Resolver {
    fn context(&self) -> Context;

    /// The value of a variable, if it is known here.
    fn lookup(&mut self, evaluator: &mut Evaluator, name: Name) -> Eval<Option<Val>>;
}

#[derive(Clone, Copy)]
enum State {
    Fresh,
    /// Being resolved. A reference to it meanwhile is circular, and stays as it is.
    Busy,
    Done(Val),
}

/// A resolver whose values may refer to each other.
trait Circular: Resolver + Sized {
    fn states(&mut self) -> &mut Vec<State>;

    /// Resolves the value at `index` the first time that it is asked for.
    fn settle(&mut self, evaluator: &mut Evaluator, index: usize, value: Val) -> Eval<Option<Val>> {
        let states = self.states();
        states.resize(states.len().max(index + 1), State::Fresh);
        match states[index] {
            State::Busy => Ok(None),
            State::Done(value) => Ok(Some(value)),
            State::Fresh => {
                states[index] = State::Busy;
                let value = evaluator.resolve(value, self)?;
                self.states()[index] = State::Done(value);
                Ok(Some(value))
            }
        }
    }
}

/// Template arguments and loop variables. One may refer to another, as a default does to an earlier argument.
pub(super) struct Bindings<'a> {
    pub context: Context,
    values: &'a [(Name, Val)],
    states: Vec<State>,
}

impl<'a> Bindings<'a> {
    /// Of two values for one name, the later counts.
    pub fn new(record: Option<RecordId>, values: &'a [(Name, Val)]) -> Self {
        Self { context: Context::of(record), values, states: Vec::new() }
    }
}

impl Circular for Bindings<'_> {
    fn states(&mut self) -> &mut Vec<State> {
        &mut self.states
    }
}

impl Resolver for Bindings<'_> {
    fn context(&self) -> Context {
        self.context
    }

    fn lookup(&mut self, evaluator: &mut Evaluator, name: Name) -> Eval<Option<Val>> {
        evaluator.steps += self.values.len() / 16;
        let Some(index) = self.values.iter().rposition(|&(bound, _)| bound == name) else { return Ok(None) };
        let value = self.values[index].1;
        if evaluator.values.is_concrete(value) || self.values.len() == 1 {
            return Ok(Some(value));
        }
        self.settle(evaluator, index, value)
    }
}

/// The fields of a record that is being finished.
pub(super) struct Fields {
    record: RecordId,
    /// The anonymous name that the record had, and the one that it gets because that is taken.
    renamed: Option<(Name, Val)>,
    states: Vec<State>,
}

impl Fields {
    pub fn new(record: RecordId, renamed: Option<(Name, Val)>) -> Self {
        Self { record, renamed, states: Vec::new() }
    }
}

impl Circular for Fields {
    fn states(&mut self) -> &mut Vec<State> {
        &mut self.states
    }
}

impl Resolver for Fields {
    fn context(&self) -> Context {
        Context { record: Some(self.record), is_final: true, keeps_references: true }
    }

    fn lookup(&mut self, evaluator: &mut Evaluator, name: Name) -> Eval<Option<Val>> {
        evaluator.steps += evaluator[self.record].fields.len() / 16;
        let Some(index) = evaluator[self.record].position(name) else {
            let renamed = self.renamed.filter(|&(old, _)| old == name);
            return renamed.map(|(_, new)| evaluator.resolve(new, self)).transpose();
        };
        let value = evaluator[self.record].fields[index].value;
        if evaluator.values.is_concrete(value) {
            return Ok((value != Val::UNSET).then_some(value));
        }
        self.settle(evaluator, index, value)
    }
}

/// Knows no variable.
struct Nothing;

impl Resolver for Nothing {
    fn context(&self) -> Context {
        Context::default()
    }

    fn lookup(&mut self, _: &mut Evaluator, _: Name) -> Eval<Option<Val>> {
        Ok(None)
    }
}

/// Hides the variables that `!foreach`, `!filter` or `!foldl` binds.
pub(super) struct Shadow<'a> {
    pub outer: &'a mut dyn Resolver,
    pub hidden: &'a [Val],
}

impl Resolver for Shadow<'_> {
    fn context(&self) -> Context {
        Context { keeps_references: false, ..self.outer.context() }
    }

    fn lookup(&mut self, evaluator: &mut Evaluator, name: Name) -> Eval<Option<Val>> {
        if self.hidden.iter().any(|&variable| evaluator.node(variable) == Node::Variable(name)) {
            return Ok(None);
        }
        self.outer.lookup(evaluator, name)
    }
}

/// Notes whether a variable stays unknown: any, or only the one that is `wanted`.
pub(super) struct Watch<'a> {
    outer: &'a mut dyn Resolver,
    context: Context,
    wanted: Option<Name>,
    pub saw_unknown: bool,
}

impl<'a> Watch<'a> {
    pub fn new(outer: &'a mut dyn Resolver, wanted: Option<Name>) -> Self {
        Self { context: Context::of(outer.context().record), outer, wanted, saw_unknown: false }
    }
}

impl Resolver for Watch<'_> {
    fn context(&self) -> Context {
        self.context
    }

    fn lookup(&mut self, evaluator: &mut Evaluator, name: Name) -> Eval<Option<Val>> {
        evaluator.steps += 1;
        let value = self.outer.lookup(evaluator, name)?;
        self.saw_unknown = self.saw_unknown
            || match value {
                Some(value) => evaluator.mentions(value, self.wanted)?,
                None => self.wanted.is_none_or(|wanted| wanted == name),
            };
        Ok(value)
    }
}

impl Evaluator<'_> {
    /// Whether `value` refers to the given variable, or with `None` to any.
    pub fn mentions(&mut self, value: Val, variable: Option<Name>) -> Eval<bool> {
        let mut nothing = Nothing;
        let mut watch = Watch::new(&mut nothing, variable);
        self.resolve(value, &mut watch)?;
        Ok(watch.saw_unknown)
    }
}
