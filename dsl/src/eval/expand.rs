//! Unrolls loops and multiclasses into records.

use super::resolver::Bindings;
use super::{Context, Eval, Evaluator, Fault};
use crate::store::{Check, Name, Node, Op, RecordId, Val};
use crate::text::Place;

/// What a loop or a multiclass holds.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Record(RecordId),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or an arm of an `if` as a loop of one round or none.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub place: Place,
    pub variable: Option<Name>,
    pub list: Val,
    pub body: Vec<Entry>,
}

impl Entry {
    /// Gathers the prototypes in the entry.
    pub fn records(&self, records: &mut Vec<RecordId>) {
        match self {
            Self::Record(record) => records.push(*record),
            Self::Loop(inner) => inner.body.iter().for_each(|entry| entry.records(records)),
            Self::Check(_) => {}
        }
    }
}

/// One run over some entries.
pub(crate) struct Expansion {
    pub bindings: Vec<(Name, Val)>,
    /// No outer loop or multiclass is left, so every list must be known.
    pub is_final: bool,
    /// The `defm` that asks for it.
    pub defm: Option<Place>,
    /// Where the copies go. With `None` they are defined at once.
    pub output: Option<Vec<Entry>>,
}

impl Expansion {
    /// One inside a multiclass, whose copies are kept until a `defm` asks for them.
    pub fn deferred() -> Self {
        Self { bindings: Vec::new(), is_final: false, defm: None, output: Some(Vec::new()) }
    }
}

impl Evaluator<'_> {
    /// Copies each entry with the bindings put in. An entry that fails is reported and left out.
    pub fn expand(&mut self, entries: &[Entry], expansion: &mut Expansion) -> Eval<()> {
        for entry in entries {
            if let Err(fault) = self.nested(|this| this.expand_entry(entry, expansion)) {
                self.report(fault.within(expansion.defm.unwrap_or_default(), "in this `defm`"))?;
            }
        }
        Ok(())
    }

    /// Defines a record or makes a check, outside any loop or multiclass.
    pub fn commit(&mut self, entry: Entry) -> Eval<()> {
        match entry {
            Entry::Record(record) => self.define(record),
            Entry::Check(check) => self.run_check(check),
            Entry::Loop(_) => {
                self.expand(&[entry], &mut Expansion { bindings: Vec::new(), is_final: true, defm: None, output: None })
            }
        }
    }

    fn expand_entry(&mut self, entry: &Entry, expansion: &mut Expansion) -> Eval<()> {
        self.spend(1)?;
        let copy = match entry {
            Entry::Loop(inner) => return self.expand_loop(inner, expansion),
            Entry::Check(check) => {
                self.spend_on_record(2)?;
                Entry::Check(self.resolve_check(*check, &mut Bindings::new(None, &expansion.bindings))?)
            }
            Entry::Record(prototype) => {
                let mut data = self[*prototype].clone();
                data.places.extend(expansion.defm);
                let record = self.new_record(data)?;
                let resolved = self.resolve_record(record, &mut Bindings::new(Some(record), &expansion.bindings));
                if let Err(fault) = resolved {
                    self.break_record(record, fault)?;
                }
                Entry::Record(record)
            }
        };
        match &mut expansion.output {
            Some(output) => {
                if let Entry::Record(record) = copy {
                    self.announce(record);
                }
                output.push(copy);
            }
            None => self.commit(copy)?,
        }
        Ok(())
    }

    fn expand_loop(&mut self, source: &Loop, expansion: &mut Expansion) -> Eval<()> {
        let list = self.loop_list(source, expansion).map_err(|fault| fault.or_at(source.place))?;
        match self.node(list) {
            Node::List(items) => {
                for index in 0..self.values[items].len() {
                    self.spend(1)?;
                    let outer = expansion.bindings.len();
                    expansion.bindings.extend(source.variable.map(|variable| (variable, self.values[items][index])));
                    self.expand(&source.body, expansion)?;
                    expansion.bindings.truncate(outer);
                }
            }
            _ if expansion.is_final => {
                let (what, value) = match (source.variable, self.node(list)) {
                    (None, Node::Op(Op::If, operands)) => ("condition", self.values[operands][0]),
                    _ => ("list", list),
                };
                let fault = Fault::at(source.place, format!("this {what} cannot be worked out"));
                return Err(fault.note(format!("it comes to {}", self.describe(value))));
            }
            _ => {
                self.spend_on_record(4)?;
                let mut outer = expansion.output.replace(Vec::new()).unwrap_or_default();
                self.expand(&source.body, expansion)?;
                let body = expansion.output.take().unwrap_or_default();
                outer.push(Entry::Loop(Loop { place: source.place, variable: source.variable, list, body }));
                expansion.output = Some(outer);
            }
        }
        Ok(())
    }

    fn loop_list(&mut self, source: &Loop, expansion: &Expansion) -> Eval<Val> {
        let mut bindings = Bindings::new(None, &expansion.bindings);
        let list = self.resolve(source.list, &mut bindings)?;
        match self.node(list) {
            // The condition cannot wait for the records that it guards, so `!exists` in it is answered now.
            Node::Op(Op::If, operands) if expansion.is_final => {
                let mut operands = self.values[operands].to_vec();
                bindings.context.is_final = true;
                operands[0] = self.resolve(operands[0], &mut bindings)?;
                self.operate(Op::If, &operands, self.type_of(list), source.place, Context::default())
            }
            _ => Ok(list),
        }
    }
}
