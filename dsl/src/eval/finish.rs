//! Finishes a def: binds its fields to each other, checks it, and enters it under its name.

use super::resolver::Fields;
use super::{Eval, Evaluator, Fault};
use crate::store::{Check, Kind, Name, Node, Op, Quote, RecordId, Shape, Slot, Type, Val};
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
        let mut pending = vec![name];
        for _ in 0..100 {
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
        if let Some(name) = self.known_name(record) {
            self.free_name(name);
        }
        if let Some(name) = self.known_name(record).filter(|name| self.defs.contains_key(name)) {
            if self[record].kind != Kind::AnonymousDef {
                return Err(self.defined_twice(record, self.defs[&name]));
            }
            renamed = Some((name, self.anonymous_name()));
        }
        self.resolve_record(record, &mut Fields::new(record, renamed))?;
        for field in self[record].fields.iter().filter(|field| !field.is_loose) {
            if let Some(part) = self.unresolved_part(record, field.value) {
                return Err(self.explain_unresolved(field, part));
            }
        }
        self.register(record)?;
        for fault in self.run_checks(record) {
            let fault = self.trace(record, fault);
            self.report(fault)?;
        }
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
        if let Some(&first) = self.defs.get(&name) {
            return Err(self.defined_twice(record, first));
        }
        self.defs.insert(name, record);
        self[record].rank = self.order.len() as u32;
        self[record].value = self.def(record);
        self[record].fields.shrink_to_fit();
        self.order.push(record);
        Ok(())
    }

    /// Whether a def or a class gives its name up to a later one, as a library's may whose names users may want.
    pub fn yields(&self, record: RecordId) -> bool {
        let last_parent = self[record].parents.last().and_then(|&last| self.text(self[last].name));
        last_parent.is_some() && last_parent == self.yielding_class
    }

    /// Renames the def that has this name, if it yields.
    pub fn free_name(&mut self, name: Name) {
        let Some(&holder) = self.defs.get(&name).filter(|&&holder| self.yields(holder)) else { return };
        let new = format!("isakit_{}", &self.names[name]);
        self[holder].name = self.string(&new, Quote::Plain);
        let new = self.names.intern(&new);
        self.defs.remove(&name);
        self.defs.insert(new, holder);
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

    /// The first part of a finished field that has no value. A bit may stay a reference to a field.
    fn unresolved_part(&self, record: RecordId, value: Val) -> Option<Val> {
        let is_reference = |bit: Val| match self.node(bit) {
            Node::BitOf(bits, _) => {
                matches!(self.node(bits), Node::Variable(name) if self[record].field(name).is_some())
            }
            node => matches!(node, Node::Variable(_)),
        };
        match self.node(value) {
            _ if self.values.is_concrete(value) => None,
            Node::Bits(bits) => {
                self.values[bits].iter().copied().find(|&bit| !self.values.is_concrete(bit) && !is_reference(bit))
            }
            _ => Some(value),
        }
    }

    /// The innermost expression that keeps `value` from being known.
    fn stuck_part(&self, mut value: Val) -> Val {
        let first = |parts: &[Val]| parts.iter().copied().find(|&part| !self.values.is_concrete(part));
        loop {
            let inner = match self.node(value) {
                Node::Op(op, parts) if op.binds() > 0 => {
                    first(&self.values[parts][op.binds()..self.values[parts].len() - 1])
                }
                Node::Bits(parts) | Node::List(parts) | Node::Op(_, parts) | Node::Instance { args: parts, .. } => {
                    first(&self.values[parts])
                }
                Node::Dag { operator, args, .. } => first(&[operator]).or_else(|| first(&self.values[args])),
                Node::BitOf(whole, _) | Node::FieldOf(whole, _) => first(&[whole]),
                _ => None,
            };
            match inner {
                Some(inner) => value = inner,
                None => return value,
            }
        }
    }

    fn explain_unresolved(&self, field: &Slot, part: Val) -> Fault {
        let (name, stuck) = (&self.names[field.name], self.stuck_part(part));
        let (place, ty) = (self.values.place(stuck), self.type_of(stuck));
        let unresolved = |why: String| Fault::at(place, format!("`{name}` cannot be worked out: {why}"));
        let fault = match self.node(stuck) {
            Node::Op(Op::Cast, operands) => match (self.node(self.values[operands][0]), self.types.shape(ty)) {
                (Node::Int(number), Shape::Bit | Shape::Bits(_)) => {
                    Fault::at(place, format!("{number} does not fit in `{}`", self.show_type(ty)))
                }
                _ => unresolved(format!(
                    "{} does not convert to `{}`",
                    self.describe(self.values[operands][0]),
                    self.show_type(ty)
                )),
            },
            Node::Op(Op::Element | Op::Slice, operands) if self.items(self.values[operands][0]).is_some() => {
                let (list, index) = (self.values[operands][0], self.brief(self.values[operands][1]));
                let length = self.items(list).map_or(0, <[Val]>::len);
                Fault::at(place, format!("the index {index} is outside the list, whose length is {length}"))
            }
            Node::Variable(variable) => {
                unresolved(format!("`{}` is unset, or depends on itself", self.unqualified(variable)))
            }
            _ => unresolved(format!("`{}` has no value", self.brief(stuck))),
        };
        fault.within(field.place, format!("in `{name}`"))
    }

    /// Makes a finished record's checks, and gives the assertions that fail.
    pub(super) fn run_checks(&mut self, record: RecordId) -> Vec<Fault> {
        std::mem::take(&mut self[record].checks).into_iter().filter_map(|check| self.run_check(check).err()).collect()
    }

    pub(super) fn run_check(&mut self, check: Check) -> Eval<()> {
        let message = |this: &Self| this.text(check.message).map_or_else(|| this.brief(check.message), str::to_owned);
        let Some(condition) = check.condition else {
            if self.text(check.message).is_none() {
                let fault = Fault::at(
                    check.place,
                    format!("`dump` needs a string, but this is {}", self.describe(check.message)),
                );
                return Err(fault.help("`!repr` makes a string of any value"));
            }
            let message = message(self);
            self.spend_on_record(100 + message.len() / 16)?;
            return self.report(Fault::at(check.place, message).into_remark());
        };
        match self.integer(condition) {
            Some(0) => {
                Err(Fault::new(format!("assertion failed: {}", message(self)))
                    .within(check.place, "this does not hold"))
            }
            Some(_) => Ok(()),
            None => Err(Fault::at(
                check.place,
                format!("an assertion needs a known bit or number, but this is {}", self.describe(condition)),
            )),
        }
    }
}
