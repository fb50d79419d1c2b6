//! Gives meaning to the syntax: looks names up, checks types, and hands records to the evaluator.
//!
//! Each piece of syntax is read once. What a loop or a multiclass holds is kept as prototypes, which are then copied.

mod block;
mod literal;
mod mentions;
mod object;
mod operation;
mod scope;
mod signature;
mod template;
mod value;

use std::rc::Rc;

use self::block::Binding;
use self::scope::Scope;
use crate::eval::{Context, Entry, Eval, Evaluator, Expansion, Fault, Faults};
use crate::limits::Limit;
use crate::store::{Name, Namespace, RecordId, Store, Type, Val};
use crate::syntax::{Mistake, Parts, Rule, Statements, Syntax};
use crate::text::Place;
use crate::{Adviser, Options};

/// Evaluates a spliced text. A record that has an error is left out. `None` if an error ended the run.
pub(crate) fn read(text: &str, options: &Options, faults: Faults) -> Option<Store> {
    let mut reader = Reader {
        eval: Evaluator::new(faults),
        adviser: options.adviser,
        source: Statements::new(text),
        scopes: Vec::new(),
        globals: Namespace::default(),
        aliases: Namespace::default(),
        multiclasses: Namespace::default(),
        multiclass: None,
        record: None,
        bound: Vec::new(),
        lets: Vec::new(),
        pending: Vec::new(),
        depth: 0,
        open_dags: 0,
    };
    reader.eval.index = options.keeps_index.then(Box::default);
    while !reader.source.peek().is_empty() {
        reader.statement().ok()?;
    }
    Some(reader.eval.store)
}

#[derive(Clone)]
struct Multiclass {
    /// Holds its name and its parameters.
    header: RecordId,
    entries: Rc<[Entry]>,
}

struct Reader<'t> {
    eval: Evaluator<'t>,
    adviser: Option<Adviser>,
    source: Statements<'t>,
    scopes: Vec<Scope>,
    /// The outermost `defvar`s, and the `defset`s.
    globals: Namespace<Val>,
    aliases: Namespace<Type>,
    multiclasses: Namespace<Multiclass>,
    /// The header of the multiclass that is being read.
    multiclass: Option<RecordId>,
    /// The class or def that is being read.
    record: Option<RecordId>,
    /// The variables of the `!foreach`, `!filter` and `!foldl` around the value that is being read.
    bound: Vec<Name>,
    /// What the `let ... in`s around this statement set.
    lets: Vec<Binding>,
    /// The entries so far of each loop or multiclass around this statement.
    pending: Vec<Vec<Entry>>,
    depth: usize,
    /// How many dags lie around the value that is being read.
    open_dags: usize,
}

impl<'t> Reader<'t> {
    /// Reads a statement and reports its errors. Fails only when the run is over.
    fn statement(&mut self) -> Eval<()> {
        let first = self.source.peek();
        let outer = std::mem::replace(&mut self.eval.statement, self.source.place(first));
        if self.depth > Limit::Nesting.most() {
            self.eval.report(Limit::Nesting.into())?;
            return Err(Fault::end_of_run());
        }
        self.depth += 1;
        let (faults, failed, mut maker) = (self.eval.faults.count(), self.eval.failed.len(), None);
        let result = match self.source.statement() {
            Ok(syntax) => {
                let makes_records =
                    matches!(syntax.as_rule(), Rule::def | Rule::defm | Rule::foreach_head | Rule::if_head);
                maker = (makes_records && self.multiclass.is_none()).then(|| self.place(&syntax));
                self.dispatch(syntax).and_then(|()| self.eval.spend(1))
            }
            Err(mistake) => Err(self.skip(mistake)),
        };
        self.depth -= 1;
        self.attempt(result)?;
        if self.eval.faults.count() > faults && self.eval.failed.len() == failed {
            self.eval.failed.extend(maker);
        }
        self.eval.statement = outer;
        if self.pending.is_empty() {
            self.eval.announced = Namespace::default();
        }
        Ok(())
    }

    fn dispatch(&mut self, syntax: Syntax<'t>) -> Eval<()> {
        let (rule, place) = (syntax.as_rule(), self.place(&syntax));
        self.eval.statement = place;
        let parts = Parts::of(syntax);
        match rule {
            Rule::def => self.def(parts),
            Rule::defm => self.defm(parts),
            Rule::class => self.class(parts),
            Rule::defvar => self.defvar(parts),
            Rule::deftype => self.deftype(parts),
            Rule::let_head => self.let_in(parts),
            Rule::foreach_head => self.foreach(parts),
            Rule::if_head => self.if_then(parts),
            Rule::multiclass_head => self.multiclass(parts),
            Rule::defset_head => self.defset(parts),
            _ => self.check(rule, parts).and_then(|check| self.emit(Entry::Check(check))),
        }
    }

    fn skip(&mut self, mistake: Mistake) -> Fault {
        let makes_names =
            self.multiclass.is_some() || mistake.skipped.contains('#') || mistake.skipped.contains("defm");
        for name in mistake.lost_names() {
            let name = self.eval.names.intern(name);
            if makes_names { self.eval.lose_stem(name) } else { self.eval.lose(name) }
        }
        mistake.fault
    }

    /// Adds an entry to the loop or multiclass around it, or else carries it out.
    fn emit(&mut self, entry: Entry) -> Eval<()> {
        match &mut self.pending[..] {
            // A multiclass's loops unroll as soon as they can, which shows in the numbers of anonymous records.
            [entries] if self.multiclass.is_some() && matches!(entry, Entry::Loop(_)) => {
                let mut expansion = Expansion::deferred();
                self.eval.expand(&[entry], &mut expansion)?;
                entries.extend(expansion.output.unwrap_or_default());
            }
            [.., entries] => {
                if let Entry::Record(record) = entry {
                    self.eval.announce(record);
                }
                entries.push(entry);
            }
            [] => self.eval.commit(entry)?,
        }
        Ok(())
    }

    /// The value of `result`, or `None` once its fault is reported. Fails only when the run is over.
    fn attempt<T>(&mut self, result: Eval<T>) -> Eval<Option<T>> {
        result.map(Some).or_else(|fault| self.eval.report(fault).map(|()| None))
    }

    /// Refuses a statement that must not stand in a loop or a multiclass.
    fn outermost_only(&self, keyword: &str, place: Place) -> Eval<()> {
        let around = if self.multiclass.is_some() { "a multiclass" } else { "a `foreach` or an `if`" };
        if self.pending.is_empty() {
            Ok(())
        } else {
            Err(Fault::at(place, format!("a {keyword} cannot stand inside {around}")))
        }
    }

    fn place(&self, syntax: &Syntax) -> Place {
        self.source.place(syntax.as_str().trim_ascii_end())
    }

    fn name(&mut self, syntax: &Syntax) -> (Name, Place) {
        (self.eval.names.intern(syntax.as_str()), self.place(syntax))
    }

    fn context(&self) -> Context {
        Context::of(self.record)
    }
}
