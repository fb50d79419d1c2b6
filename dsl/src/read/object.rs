//! `class`, `def` and `defm`, and the bodies of records.

use super::Reader;
use super::scope::Scope;
use super::value::Mode;
use crate::eval::{Entry, Eval, Expansion, Fault};
use crate::store::{Check, Kind, Node, Op, Quote, RecordData, RecordId, Shape, Slot, Type, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

impl<'t> Reader<'t> {
    pub(super) fn class(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (name, place) = self.name(&parts.required());
        self.outermost_only("class", place).inspect_err(|_| self.eval.lose(name))?;
        let origin = self.eval.origin(place);
        if self.aliases[origin].contains_key(&name) {
            return Err(self.redefined(name, place));
        }
        let class = match self.eval.classes[origin].get(&name) {
            // An empty class is a declaration, which may be defined later.
            Some(&class) => {
                let RecordData { fields, parameters, parents, places, .. } = &self.eval[class];
                if !(fields.is_empty() && parameters.is_empty() && parents.is_empty()) {
                    return Err(self.redefined(name, place).label(places[0], "first defined here"));
                }
                self.eval[class].places = vec![place];
                class
            }
            None => {
                let own_name = self.eval.values.make(Node::String(name, Quote::Plain), Type::STRING);
                self.eval.new_record(RecordData::new(Kind::Class, own_name, place))?
            }
        };
        self.eval.classes[origin].insert(name, class);
        self.note_record(class, place);
        self.object(class, parts)
    }

    pub(super) fn def(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let data = match self.object_name(&mut parts)? {
            (Val::UNSET, place) => RecordData::new(Kind::AnonymousDef, self.eval.anonymous_name(), place),
            (name, place) => RecordData::new(Kind::Def, name, place),
        };
        let record = self.eval.new_record(data)?;
        if self.eval.type_of(self.eval[record].name) != Type::STRING {
            return Err(self.eval.bad_name(record));
        }
        self.object(record, parts)?;
        self.emit(Entry::Record(record))
    }

    /// The name after `def` or `defm`, which is unset if there is none.
    fn object_name(&mut self, parts: &mut Parts<'t>) -> Eval<(Val, Place)> {
        let keyword = parts.required();
        let Some(syntax) = parts.optional(Rule::object_name) else { return Ok((Val::UNSET, self.place(&keyword))) };
        let place = self.place(&syntax);
        let name = self.pasted(syntax, Some(Type::STRING), Mode::Name)?;
        Ok((self.multiclass.map_or(Ok(name), |multiclass| self.eval.name_in_multiclass(multiclass, name))?, place))
    }

    /// Reads all that follows a record's name. An error marks the record as broken.
    fn object(&mut self, record: RecordId, mut parts: Parts<'t>) -> Eval<()> {
        self.record = Some(record);
        let result = self.scoped(Scope::of(record), |this| {
            this.parameters(record, parts.optional(Rule::parameters))?;
            for parent in parts.optional(Rule::parents).into_iter().flat_map(Parts::of) {
                this.use_class(parent, &[record])?;
            }
            this.apply_lets(record)?;
            for item in parts.flat_map(Parts::of) {
                if let Err(fault) = this.body_item(record, item) {
                    this.eval.break_record(record, fault)?;
                }
            }
            Ok(())
        });
        self.record = None;
        result.or_else(|fault| self.eval.break_record(record, fault))
    }

    fn body_item(&mut self, record: RecordId, item: Syntax<'t>) -> Eval<()> {
        let rule = item.as_rule();
        let mut parts = Parts::of(item);
        match rule {
            Rule::assignment => {
                let (name, place) = self.name(&parts.required());
                self.note_field(record, name, place);
                let bits = parts.optional(Rule::bit_range).map_or(Ok(Vec::new()), |ranges| self.bit_indices(ranges))?;
                if bits.is_empty() && self.eval.may_add_field(record, name, place)? {
                    let value = self.value(parts.required(), None)?;
                    return self.eval.add_field(record, name, value, place);
                }
                let index = self.eval.field_index(record, name, place)?;
                let ty = self.eval[record].fields[index].ty;
                let is_part = !bits.is_empty() && matches!(self.eval.types.shape(ty), Shape::Bits(_));
                let ty = if is_part { self.eval.types.bits(bits.len()) } else { ty };
                let value = self.value(parts.required(), Some(ty))?;
                self.eval.assign(record, index, &bits, value, place)
            }
            Rule::declaration => {
                let field = self.slot(&mut parts)?;
                if self.scopes.last().is_some_and(|scope| scope.has_variable(field.name)) {
                    return Err(self.redefined(field.name, field.place));
                }
                self.note_field_declaration(record, field.name, field.place);
                let index = self.eval.declare(record, field)?;
                let Some(value) = parts.next() else { return Ok(()) };
                let value = self.value(value, Some(field.ty))?;
                self.eval.assign(record, index, &[], value, field.place)
            }
            Rule::defvar => self.defvar(parts),
            _ => self.check(rule, parts).map(|check| self.eval[record].checks.push(check)),
        }
    }

    /// The unset field or parameter that a declaration starts with.
    pub(super) fn slot(&mut self, parts: &mut Parts<'t>) -> Eval<Slot> {
        let is_loose = parts.optional(Rule::field_keyword).is_some();
        let (ty, (name, place)) = (parts.required(), self.name(&parts.required()));
        let ty = self.type_named(ty).inspect_err(|_| self.eval.lose(name))?;
        if &self.eval.names[name] == "NAME" {
            return Err(Fault::at(place, "`NAME` is reserved for the name of the record"));
        }
        let value = self.eval.fit(Val::UNSET, ty, place).unwrap_or(Val::UNSET);
        Ok(Slot { name, ty, value, place, is_loose })
    }

    /// An `assert` or a `dump`.
    pub(super) fn check(&mut self, rule: Rule, mut parts: Parts<'t>) -> Eval<Check> {
        let first = parts.required();
        let (place, first) = (self.place(&first), self.value(first, None)?);
        Ok(match (rule, self.eval.node(first)) {
            (Rule::assert, _) => Check { place, condition: Some(first), message: self.value(parts.required(), None)? },
            (_, Node::Def(_)) => {
                let message = self.eval.operate(Op::Repr, &[first], Type::STRING, place, self.context())?;
                Check { place, condition: None, message }
            }
            _ => Check { place, condition: None, message: first },
        })
    }

    pub(super) fn defm(&mut self, mut parts: Parts<'t>) -> Eval<()> {
        let (mut name, place) = self.object_name(&mut parts)?;
        if name == Val::UNSET {
            name = self.eval.anonymous_name();
            name = self.multiclass.map_or(Ok(name), |multiclass| self.eval.name_in_multiclass(multiclass, name))?;
        }
        let entries = self.defm_entries(Parts::of(parts.required()), name, place);
        for entry in entries.inspect_err(|_| self.eval.lose_stems(name))? {
            if let Err(fault) = self.emit(entry) {
                self.eval.report(fault.within(place, "in this `defm`"))?;
            }
        }
        Ok(())
    }

    /// A `defm` names multiclasses, and then any classes that all their records inherit.
    fn defm_entries(&mut self, parents: Parts<'t>, name: Val, place: Place) -> Eval<Vec<Entry>> {
        let is_final = self.pending.is_empty();
        let mut expansion = Expansion { bindings: Vec::new(), is_final, defm: Some(place), output: Some(Vec::new()) };
        let mut parents = parents.enumerate().peekable();
        while let Some((_, parent)) = parents.next_if(|(index, parent)| *index == 0 || !self.names_class(parent)) {
            self.use_multiclass(parent, name, &mut expansion)?;
        }
        let (entries, mut records) = (expansion.output.unwrap_or_default(), Vec::new());
        entries.iter().for_each(|entry| entry.records(&mut records));
        records.retain(|&record| !self.eval[record].is_broken);
        for (_, parent) in parents {
            self.use_class(parent, &records)?;
        }
        records.into_iter().try_for_each(|record| self.apply_lets(record))?;
        Ok(entries)
    }

    fn names_class(&self, parent: &Syntax<'t>) -> bool {
        let Some(name) = self.eval.names.get(Parts::of(parent.clone()).required().as_str()) else { return false };
        let own = self.eval.origin(self.place(parent));
        self.eval.classes[own].contains_key(&name)
            || (self.eval.classes.contains(name) && !self.multiclasses[own].contains_key(&name))
    }
}
