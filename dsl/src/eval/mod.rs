//! Evaluation: substitutes variables, folds operators, and turns prototypes into finished records.
//!
//! A field's value may name other fields. Those names are replaced only when the record is finished, after every
//! `let` has had its say. Template arguments and loop variables are replaced as soon as they are known.

mod checks;
mod convert;
mod expand;
mod fault;
mod finish;
mod fold;
mod inherit;
mod lookup;
mod resolve;
mod resolver;
mod undeclared;
mod unresolved;

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::expand::{Entry, Expansion, Loop};
pub(crate) use self::fault::{Eval, Fault, Faults};
pub(crate) use self::finish::Defset;
pub(crate) use self::inherit::Arguments;
pub(crate) use self::resolver::Context;
pub(crate) use self::undeclared::Position;
use crate::limits::Limit;
use crate::store::{Name, Namespace, RecordData, RecordId, Seq, Slot, Store};
use crate::text::Place;

/// How many steps pass between two looks at the limits on work and memory.
const AUDIT_INTERVAL: usize = 4096;
/// The steps that a report counts for, so that a loop which only fails still ends.
const REPORT_STEPS: usize = 200;
/// Each unknown name is held against every lost stem.
const MOST_LOST_STEMS: usize = 1000;
/// A stem that is shorter than this would hide too many mistakes, in a run that may yet succeed.
const TELLING_STEM: usize = 4;

/// The store, and the state that filling it needs.
pub(crate) struct Evaluator<'a> {
    pub store: Store,
    pub faults: Faults<'a>,
    /// The `defset`s that are open.
    pub defsets: Vec<Defset>,
    /// The statement that is being evaluated.
    pub statement: Place,
    /// The defs that this statement is about to give the name of an older one.
    pub announced: Namespace<RecordId>,
    /// The library's `!cast`s and `!exists`s whose names are built from `NAME`.
    callers_lookups: FxHashSet<Place>,
    /// Names whose definitions failed. Using one is no new error.
    lost_names: FxHashSet<Name>,
    /// The same for names that are only known in part, as those of a failed `defm`.
    lost_stems: Vec<Name>,
    /// The library's rules for names that nothing declares, once they have been needed.
    rules: Option<Rc<[undeclared::Rule]>>,
    /// `Class<args>` is one record, however often it is written.
    instances: FxHashMap<(RecordId, Seq, Seq), RecordId>,
    /// The variable `Class:NAME` of each class and multiclass.
    name_variables: FxHashMap<RecordId, Name>,
    anonymous_records: usize,
    steps: usize,
    next_audit: usize,
    depth: usize,
    record_bytes: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(faults: Faults<'a>) -> Self {
        Self {
            store: Store::default(),
            faults,
            defsets: Vec::new(),
            statement: Place::NOWHERE,
            announced: Namespace::default(),
            callers_lookups: FxHashSet::default(),
            lost_names: FxHashSet::default(),
            lost_stems: Vec::new(),
            rules: None,
            instances: FxHashMap::default(),
            name_variables: FxHashMap::default(),
            anonymous_records: 0,
            steps: 0,
            next_audit: 0,
            depth: 0,
            record_bytes: 0,
        }
    }

    /// Counts work, and refuses to go on past a limit.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Eval<()> {
        self.steps += steps;
        if self.steps < self.next_audit && self.values.passed_limit.is_none() { Ok(()) } else { self.audit() }
    }

    #[cold]
    fn audit(&mut self) -> Eval<()> {
        if let Some(limit) = self.values.passed_limit.take() {
            return Err(limit.into());
        }
        within(Limit::Steps, self.steps)?;
        within(Limit::Memory, self.values.footprint() + self.names.footprint() + self.record_bytes)?;
        self.next_audit = self.steps + AUDIT_INTERVAL;
        Ok(())
    }

    /// Runs a step that may recurse.
    #[inline]
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        within(Limit::Recursion, self.depth)?;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub fn new_record(&mut self, record: RecordData) -> Eval<RecordId> {
        within(Limit::Records, self.record_count() + 1)?;
        self.record_bytes += size_of::<RecordData>();
        self.spend_on_record(record.fields.len() + record.checks.len() + record.places.len() + record.parents.len())?;
        Ok(self.add_record(record))
    }

    /// Counts the work and the memory of adding `parts` fields or the like to a record.
    fn spend_on_record(&mut self, parts: usize) -> Eval<()> {
        self.record_bytes += parts * size_of::<Slot>();
        self.spend(parts + 1)
    }

    /// Reports a fault. Only one that ends the run is passed on.
    pub fn report(&mut self, fault: Fault) -> Eval<()> {
        self.steps += REPORT_STEPS;
        self.faults.report(fault, self.statement)
    }

    /// Notes that the definition of `name` failed.
    pub fn lose(&mut self, name: Name) {
        self.lost_names.insert(name);
    }

    /// Notes that definitions failed whose names contain `stem`.
    pub fn lose_stem(&mut self, stem: Name) {
        if !self.names[stem].is_empty() && self.lost_stems.len() < MOST_LOST_STEMS && !self.lost_stems.contains(&stem) {
            self.lost_stems.push(stem);
        }
    }

    pub fn is_lost(&self, name: Name) -> bool {
        let stems = self.lost_stems.iter().map(|&stem| &self.names[stem]);
        let mut stems = stems.filter(|stem| stem.len() >= TELLING_STEM || self.faults.has_error());
        self.lost_names.contains(&name) || stems.any(|stem| self.names[name].contains(stem))
    }
}

/// Refuses an `amount` that is past a limit.
#[inline]
pub(crate) fn within(limit: Limit, amount: usize) -> Eval<()> {
    if amount <= limit.most() { Ok(()) } else { Err(limit.into()) }
}

impl Deref for Evaluator<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl DerefMut for Evaluator<'_> {
    fn deref_mut(&mut self) -> &mut Store {
        &mut self.store
    }
}
