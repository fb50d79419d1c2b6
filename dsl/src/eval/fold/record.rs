//! The operators that look at records: casts, `!isa`, `!exists`, `!instances` and access to a field.

use std::cmp::Ordering;

use super::Folded;
use crate::eval::{Context, Eval, Evaluator, Fault, Position};
use crate::store::{Name, Node, Quote, RecordId, Shape, Type, Val};
use crate::text::Place;

impl Evaluator<'_> {
    pub(super) fn explicit_cast(&mut self, value: Val, ty: Type, place: Place, context: Context) -> Folded {
        let text = match (self.node(value), self.types.shape(ty)) {
            (Node::String(name, _), Shape::Record) => return self.record_named(name, ty, place, context),
            (Node::Def(record), Shape::String) => Some(self.name_of(record).to_owned()),
            (_, Shape::String) => self.integer(value).map(|number| number.to_string()),
            _ => None,
        };
        Ok(text.map(|text| self.string(&text, Quote::Plain)).or_else(|| self.convert(value, ty)))
    }

    fn record_named(&mut self, name: Name, ty: Type, place: Place, context: Context) -> Folded {
        let found = match self.find_def(name, place, context) {
            None if context.is_final => self.undeclared_value(name, Position::Typed(ty), place)?,
            found => found,
        };
        let Some(record) = found else {
            if !context.is_final {
                return Ok(None);
            }
            if self.is_lost(name) {
                return Err(Fault::follow_on());
            }
            let fault = Fault::new(format!("there is no record `{}`", &self.names[name]));
            self.spend(self.order.len() * 50)?;
            return Err(fault.suggest(&self.names[name], self.order.iter().map(|&def| self.name_of(def))));
        };
        let def = self.def(record);
        if !self.is_subtype(self.type_of(def), ty) {
            let message = format!("`{}` is no `{}`", &self.names[name], self.show_type(ty));
            return Err(Fault::new(message).label(self[record].places[0], "defined here"));
        }
        Ok(Some(def))
    }

    pub(super) fn is_a(&self, value: Val, class: Type) -> Option<bool> {
        match self.node(value) {
            Node::Unset => None,
            _ if self.converts(self.type_of(value), class) => Some(true),
            // A record that is not known yet may turn out to have more classes than its type says.
            _ if self.types.shape(class) == Shape::Record && !self.values.is_concrete(value) => None,
            _ => Some(false),
        }
    }

    pub(super) fn exists(&mut self, name: Val, class: Type, place: Place, context: Context) -> Option<bool> {
        let Node::String(name, _) = self.node(name) else { return None };
        let Some(record) = self.find_def(name, place, context) else { return context.is_final.then_some(false) };
        let ty = self.record_type(record);
        Some(self.is_subtype(ty, class))
    }

    pub(super) fn instances(&mut self, pattern: Val, ty: Type, context: Context) -> Folded {
        let (Some(element), true) = (self.types.element(ty), context.is_final || context.record.is_none()) else {
            return Ok(None);
        };
        let Some(regex) = self.regex(pattern)? else { return Ok(None) };
        self.spend(self.order.len() * 4)?;
        let is_wanted = |&def: &RecordId| {
            self.types.classes(element).iter().all(|&class| self.inherits(def, class))
                && regex.is_match(self.name_of(def))
        };
        let mut defs: Vec<RecordId> = self.order.iter().copied().filter(is_wanted).collect();
        defs.sort_by(|&left, &right| natural_order(self.name_of(left).as_bytes(), self.name_of(right).as_bytes()));
        let defs: Vec<Val> = defs.into_iter().map(|def| self.def(def)).collect();
        Ok(Some(self.list(&defs, element)))
    }

    /// The value of `record.field`, or else the expression that will give it.
    pub fn field_of(&mut self, record: Val, field: Name, ty: Type, place: Place, context: Context) -> Eval<Val> {
        if let Node::Def(def) = self.node(record) {
            if context.record == Some(def) {
                let fault =
                    Fault::at(place, format!("`{}` cannot read its own field through its name", self.name_of(def)));
                return Err(fault.help(format!("write `{}` alone", &self.names[field])));
            }
            self.steps += self[def].fields.len() / 16;
            if let Some(slot) = self[def].field(field).filter(|slot| self.values.is_concrete(slot.value)) {
                return Ok(slot.value);
            }
        }
        Ok(self.values.make_at(Node::FieldOf(record, field), ty, place))
    }
}

/// Orders names so that `X9` comes before `X10`: a longer run of digits is the greater.
fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut at = 0;
    while at < left.len().min(right.len()) {
        let (left_digits, right_digits) = (digits(&left[at..]), digits(&right[at..]));
        let run = left_digits.min(right_digits);
        let lengths = if run > 0 { left_digits.cmp(&right_digits) } else { Ordering::Equal };
        let end = at + run.max(1);
        match lengths.then_with(|| left[at..end].cmp(&right[at..end])) {
            Ordering::Equal => at = end,
            order => return order,
        }
    }
    left.len().cmp(&right.len())
}
