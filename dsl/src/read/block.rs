//! The statements that hold others: `let`, `foreach`, `if`, `defset` and `multiclass`.
//!
//! Each reads its block even when its head is wrong, so that the errors in there are reported too.

use super::scope::Scope;
use super::{Multiclass, Reader};
use crate::eval::{Context, Defset, Entry, Eval, Expansion, Fault, Loop};
use crate::limits::Limit;
use crate::store::{Kind, Meaning, Name, Node, Op, Quote, RecordData, RecordId, Type, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

/// One `field = value` of a `let ... in`.
#[derive(Clone)]
pub(super) struct Binding {
    field: Name,
    place: Place,
    /// The bits and the value, unless an error in them has been reported.
    setting: Option<(Vec<usize>, Val)>,
}

impl<'t> Reader<'t> {
    /// Reads one statement, or any number in braces.
    fn block(&mut self) -> Eval<()> {
        let Some(open) = self.source.accept("{") else {
            if matches!(self.source.peek(), "" | "}") {
                return self.eval.report(Fault::new("expected a statement or a `{` after this"));
            }
            return self.statement();
        };
        while self.source.accept("}").is_none() {
            if self.source.peek().is_empty() {
                return self.eval.report(Fault::at(open, "this `{` has no closing `}`"));
            }
            self.statement()?;
        }
        Ok(())
    }

    /// Reads a block, and gives its entries in place of carrying them out.
    fn gather(&mut self, scope: Scope) -> Eval<Vec<Entry>> {
        self.pending.push(Vec::new());
        self.scoped(scope, Self::block)?;
        Ok(self.pending.pop().unwrap_or_default())
    }

    pub(super) fn let_in(&mut self, parts: Parts<'t>) -> Eval<()> {
        let outer = self.lets.len();
        for binding in parts {
            let mut parts = Parts::of(binding);
            let (field, place) = self.name(&parts.required());
            let bits = parts.unless(Rule::value).map_or(Ok(Vec::new()), |ranges| match ranges.as_rule() {
                Rule::angle_range => self.bit_indices(ranges),
                _ => Err(Fault::at(self.place(&ranges), "a `let ... in` names bits in `<>`, as in `<3-0>`")),
            });
            let setting = bits.and_then(|bits| Ok((bits, self.value(parts.required(), None)?)));
            let setting = self.attempt(setting)?;
            self.lets.push(Binding { field, place, setting });
        }
        if self.source.peek() == "{" {
            self.scoped(Scope::default(), Self::block)?
        } else {
            self.block()?
        }
        self.lets.truncate(outer);
        Ok(())
    }

    /// Sets the fields that the `let ... in`s around a record name.
    pub(super) fn apply_lets(&mut self, record: RecordId) -> Eval<()> {
        for Binding { field, place, setting } in &self.lets {
            self.eval.mention(*place, |store| store.field_meaning(record, *field));
            let (bits, value) = setting.as_ref().ok_or_else(Fault::follow_on)?;
            if bits.is_empty() && self.eval.may_add_field(record, *field, *place)? {
                self.eval.add_field(record, *field, *value, *place)?;
                continue;
            }
            let index = self.eval.field_index(record, *field, *place);
            let result = index.and_then(|index| self.eval.assign(record, index, bits, *value, *place));
            if let Err(fault) = result {
                // The mistake is in the `let`, however many records it reaches.
                self.eval[record].is_broken = true;
                self.eval.faults.report(fault.label(self.eval[record].places[0], "set for this record"), *place)?;
            }
        }
        Ok(())
    }

    pub(super) fn foreach(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (name, declared) = self.name(&parts.required());
        let source = parts.required();
        let (place, list) = (self.place(&source), self.loop_values(source));
        let list = self.attempt(list)?;
        let element = list.and_then(|list| self.eval.types.element(self.eval.type_of(list)));
        // After an error the variable has no type, which keeps its uses from being errors too.
        let variable = self.eval.variable(name, element.unwrap_or(Type::UNSET));
        let mut scope = Scope::with([(name, variable)]);
        scope.meanings.insert(name, Meaning::Variable(declared));
        self.eval.mention(declared, |_| Some(Meaning::Variable(declared)));
        let body = self.gather(scope)?;
        self.emit_loop(place, Some(name), list, body)
    }

    fn loop_values(&mut self, source: Syntax<'t>) -> Eval<Val> {
        let (place, mut numbers) = (self.place(&source), Vec::new());
        if source.as_rule() == Rule::bit_range {
            numbers = self.ranges(source, Limit::ListLength)?;
        } else {
            let (first, last) = self.range_ends(source)?;
            if last.is_none() && self.eval.types.element(self.eval.type_of(first)).is_some() {
                return Ok(first);
            }
            if last.is_none() && self.eval.integer(first).is_none() {
                let message = format!("`foreach` needs a list or a range, but this is {}", self.eval.describe(first));
                return Err(Fault::at(place, message));
            }
            self.push_range(&mut numbers, (first, last), place, Limit::ListLength)?;
        }
        let numbers: Vec<Val> = numbers.into_iter().map(|number| self.eval.int(number as i64)).collect();
        Ok(self.eval.list(&numbers, Type::INT))
    }

    pub(super) fn if_then(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let condition = parts.required();
        let (place, condition) = (self.place(&condition), self.value(condition, None));
        let condition = self.attempt(condition)?;
        let (once, never) = (self.eval.list(&[Val::ONE], Type::BIT), self.eval.list(&[], Type::BIT));
        let ty = self.eval.type_of(once);
        let arm = |this: &mut Self, if_true, if_false| {
            let rounds = condition.map(|condition| {
                this.eval.operate(Op::If, &[condition, if_true, if_false], ty, place, Context::default())
            });
            let body = this.gather(Scope::default())?;
            this.emit_loop(place, None, rounds.transpose()?, body)
        };
        arm(self, once, never)?;
        if self.source.accept("else").is_some() {
            arm(self, never, once)?;
        }
        Ok(())
    }

    /// With no `list`, which is after an error, the records in the loop are lost.
    fn emit_loop(&mut self, place: Place, variable: Option<Name>, list: Option<Val>, body: Vec<Entry>) -> Eval<()> {
        if let Some(list) = list {
            return self.emit(Entry::Loop(Loop { place, variable, list, body }));
        }
        let mut records = Vec::new();
        body.iter().for_each(|entry| entry.records(&mut records));
        records.into_iter().for_each(|record| self.eval.lose_stems(self.eval[record].name));
        Ok(())
    }

    pub(super) fn defset(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (ty, (name, place)) = (parts.required(), self.name(&parts.required()));
        let element = self.set_element(ty, name, place);
        let Some(element) = self.attempt(element)? else {
            self.eval.lose(name);
            return self.block();
        };
        self.eval.defsets.push(Defset { place, element, members: Vec::new() });
        self.block()?;
        let members = self.eval.defsets.pop().map(|set| set.members).unwrap_or_default();
        let list = self.eval.list(&members, element);
        self.note_declaration(name, place, Meaning::Variable(place));
        self.globals[self.eval.origin(place)].insert(name, list);
        Ok(())
    }

    fn set_element(&mut self, ty: Syntax<'t>, name: Name, place: Place) -> Eval<Type> {
        if self.multiclass.is_some() {
            self.outermost_only("`defset`", place)?;
        }
        self.free_global(name, place)?;
        let (place, ty) = (self.place(&ty), self.type_named(ty)?);
        self.eval.types.element(ty).ok_or_else(|| Fault::at(place, "the type of a `defset` must be a list"))
    }

    pub(super) fn multiclass(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (name, place) = self.name(&parts.required());
        let faults = self.eval.faults.count();
        let origin = self.eval.origin(place);
        let is_new = !self.multiclasses[origin].contains_key(&name);
        self.attempt(if is_new { self.outermost_only("multiclass", place) } else { Err(self.redefined(name, place)) })?;
        let own_name = self.eval.values.make(Node::String(name, Quote::Plain), Type::STRING);
        let header = self.eval.new_record(RecordData::new(Kind::Multiclass, own_name, place))?;
        self.note_record(header, place);
        if let Some(index) = &mut self.eval.index {
            index.multiclasses[origin].entry(name).or_insert(header);
        }
        let outer = self.multiclass.replace(header);
        self.pending.push(Vec::new());
        self.scoped(Scope::of(header), |this| this.multiclass_body(header, parts))?;
        let entries = self.pending.pop().unwrap_or_default();
        self.multiclass = outer;
        self.eval[header].is_broken |= self.eval.faults.count() > faults;
        self.multiclasses[origin].entry(name).or_insert(Multiclass { header, entries: entries.into() });
        Ok(())
    }

    fn multiclass_body(&mut self, header: RecordId, mut parts: Parts<'t>) -> Eval<()> {
        self.parameters(header, parts.optional(Rule::parameters))?;
        let name = self.eval.own_name(header);
        let mut expansion = Expansion::deferred();
        for parent in parts.flat_map(Parts::of) {
            let result = self.use_multiclass(parent, name, &mut expansion);
            self.attempt(result)?;
        }
        expansion.output.into_iter().flatten().try_for_each(|entry| self.emit(entry))?;
        if self.source.accept(";").is_none() {
            if self.source.peek_second() == "}" {
                self.eval.report(Fault::new("a multiclass must hold at least one statement"))?;
            }
            self.block()?;
        }
        Ok(())
    }
}
