//! Finishes a def: binds its fields to each other, checks it, and enters it under its name.

use super::resolver::Fields;
use super::{Eval, Evaluator, Fault};
use crate::store::{Kind, Node, Op, RecordId, Type, Val};
use crate::text::Place;

/// A `defset` that is gathering records.
pub(crate) struct Defset {
    pub place: Place,
    pub element: Type,
    pub members: Vec<Val>,
}

impl Evaluator<'_> {
    pub(super) fn define(&mut self, record: RecordId) -> Eval<()> {
        if !self[record].is_broken
            && let Err(fault) = self.finish(record)
        {
            self.break_record(record, fault)?;
        }
        match self.node(self[record].name) {
            _ if !self[record].is_broken => {}
            Node::String(name, _) => self.lose(name),
            _ => self.lose_stems(self[record].name),
        }
        Ok(())
    }

    /// Reports a fault in a record, with the chain of instantiations that made it.
    pub fn break_record(&mut self, record: RecordId, fault: Fault) -> Eval<()> {
        self[record].is_broken = true;
        let fault = self.trace(record, fault);
        self.report(fault)
    }

    fn trace(&self, record: RecordId, fault: Fault) -> Fault {
        self[record].places.iter().enumerate().fold(fault, |fault, (index, &place)| {
            fault.within(
                place,
                if index == 0 { format!("in {}", self.title(record)) } else { "in this `defm`".to_owned() },
            )
        })
    }

    /// Notes that records failed whose names hold the strings in `name`.
    pub fn lose_stems(&mut self, name: Val) {
        const PARTS_SEARCHED: usize = 100;
        let mut pending = vec![name];
        for _ in 0..PARTS_SEARCHED {
            match pending.pop().map(|part| self.node(part)) {
                Some(Node::String(stem, _)) => self.lose_stem(stem),
                Some(Node::Op(Op::StrConcat, parts)) => pending.extend(&self.values[parts]),
                _ => {}
            }
        }
    }

    /// What messages call a record.
    pub fn title(&self, record: RecordId) -> String {
        match self.text(self[record].name) {
            Some(name) if self[record].kind != Kind::AnonymousDef => format!("`{name}`"),
            _ => "this record".to_owned(),
        }
    }

    fn finish(&mut self, record: RecordId) -> Eval<()> {
        let mut renamed = None;
        if let Some(name) = self.known_name(record).filter(|&name| self.defs.contains(name)) {
            if self[record].kind == Kind::AnonymousDef {
                renamed = Some((name, self.anonymous_name()));
            } else if let Some(&first) = self.defs[self.owner(record)].get(&name) {
                return Err(self.defined_twice(record, first));
            }
        }
        self.resolve_record(record, &mut Fields::new(record, renamed))?;
        self.require_resolved(record)?;
        self.register(record)?;
        for fault in self.run_checks(record) {
            let fault = self.trace(record, fault);
            self.report(fault)?;
        }
        self.join_defsets(record)
    }

    fn join_defsets(&mut self, record: RecordId) -> Eval<()> {
        for index in 0..self.defsets.len() {
            let (def, Defset { place, element, .. }) = (self.def(record), &self.defsets[index]);
            if !self.is_subtype(self.type_of(def), *element) {
                let message =
                    format!("{} is no `{}`, so it cannot be in this set", self.title(record), self.show_type(*element));
                return Err(Fault::new(message).label(*place, "the set"));
            }
            self.defsets[index].members.push(def);
        }
        Ok(())
    }

    pub(super) fn register(&mut self, record: RecordId) -> Eval<()> {
        let name = self.known_name(record).ok_or_else(|| self.bad_name(record))?;
        let owner = self.owner(record);
        if let Some(&first) = self.defs[owner].get(&name) {
            return Err(self.defined_twice(record, first));
        }
        self.defs[owner].insert(name, record);
        self[record].owner = owner;
        self[record].rank = self.order.len() as u32;
        self[record].value = self.def(record);
        self[record].fields.shrink_to_fit();
        self.order.push(record);
        Ok(())
    }

    fn defined_twice(&self, record: RecordId, first: RecordId) -> Fault {
        let fault = Fault::at(self[record].places[0], format!("`{}` is already defined", self.name_of(first)));
        match self[first].places.iter().rfind(|place| !self[record].places.contains(place)) {
            Some(&place) => fault.label(place, "first defined here"),
            None => fault.note("an earlier round of the loop defined it"),
        }
    }

    pub fn bad_name(&self, record: RecordId) -> Fault {
        let message =
            format!("a record's name must be a known string, but this is {}", self.describe(self[record].name));
        Fault::at(self[record].places[0], message)
    }
}
