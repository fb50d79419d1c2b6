//! Replaces the variables in a value, and folds what has thereby become known.
//!
//! The order of the visits is part of the language, because it decides the numbers of anonymous records.

use super::resolver::{Resolver, Shadow, Watch};
use super::{Eval, Evaluator};
use crate::store::{Check, Node, Op, Quote, RecordId, Seq, Type, Val};

impl Evaluator<'_> {
    #[inline]
    pub(super) fn resolve(&mut self, value: Val, resolver: &mut dyn Resolver) -> Eval<Val> {
        if self.values.is_concrete(value) { Ok(value) } else { self.resolve_expression(value, resolver) }
    }

    fn resolve_expression(&mut self, value: Val, resolver: &mut dyn Resolver) -> Eval<Val> {
        self.spend(1)?;
        self.nested(|this| this.resolve_node(value, resolver))
    }

    #[inline]
    fn resolve_node(&mut self, value: Val, resolver: &mut dyn Resolver) -> Eval<Val> {
        let old = self.node(value);
        let new = match old {
            Node::Variable(name) => return Ok(resolver.lookup(self, name)?.unwrap_or(value)),
            Node::Op(op, operands) => return self.resolve_operation(value, op, operands, resolver),
            Node::Anonymous(name) => match resolver.lookup(self, name)? {
                Some(renamed) => return Ok(renamed),
                None if resolver.context().is_final => Node::String(name, Quote::Plain),
                None => old,
            },
            Node::Bits(bits) => Node::Bits(self.resolve_bits(bits, resolver)?),
            Node::List(items) => Node::List(self.resolve_all(items, resolver)?),
            Node::Dag { operator, name, args, names } => {
                let args = self.resolve_all(args, resolver)?;
                Node::Dag { operator: self.resolve(operator, resolver)?, name, args, names }
            }
            Node::BitOf(bits, index) => {
                let resolved = self.resolve(bits, resolver)?;
                return Ok(if resolved == bits { value } else { self.bit_of(resolved, index as usize) });
            }
            Node::FieldOf(record, field) => {
                let resolved = self.resolve(record, resolver)?;
                if resolved == record {
                    return Ok(value);
                }
                return self.field_of(
                    resolved,
                    field,
                    self.type_of(value),
                    self.values.place(value),
                    resolver.context(),
                );
            }
            Node::Instance { class, args, named } => {
                let mut watch = Watch::new(resolver, None);
                let resolved = self.resolve_all(args, &mut watch)?;
                if resolved != args && !watch.saw_unknown {
                    return self.instantiate(class, resolved, named, self.values.place(value), resolver.context());
                }
                Node::Instance { class, args: resolved, named }
            }
            Node::Unset | Node::Bit(_) | Node::Int(_) | Node::String(..) | Node::Def(_) => old,
        };
        let (ty, place) = (self.type_of(value), self.values.place(value));
        Ok(if new == old { value } else { self.values.make_at(new, ty, place) })
    }

    fn resolve_all(&mut self, items: Seq, resolver: &mut dyn Resolver) -> Eval<Seq> {
        self.map(items, |this, item| this.resolve(item, resolver))
    }

    /// Applies `change` to each item, and allocates only if one does change.
    fn map(&mut self, items: Seq, mut change: impl FnMut(&mut Self, Val) -> Eval<Val>) -> Eval<Seq> {
        let length = self.values[items].len();
        self.spend(length / 2)?;
        let mut changed = Vec::new();
        for index in 0..length {
            let old = self.values[items][index];
            let new = change(self, old)?;
            if new != old {
                if changed.is_empty() {
                    changed.extend_from_slice(&self.values[items]);
                }
                changed[index] = new;
            }
        }
        Ok(if changed.is_empty() { items } else { self.values.seq(&changed) })
    }

    fn resolve_bits(&mut self, bits: Seq, resolver: &mut dyn Resolver) -> Eval<Seq> {
        let keeps_references = resolver.context().keeps_references;
        // Neighbouring bits mostly come from one value, which is then resolved once.
        let mut last = (Val::UNSET, Val::UNSET);
        self.map(bits, |this, bit| {
            let (whole, index) = match this.node(bit) {
                Node::BitOf(whole, index) => (whole, index as usize),
                _ => (bit, 0),
            };
            if last.0 != whole {
                last = (whole, this.resolve(whole, resolver)?);
            }
            let new = if last.1 == whole { bit } else { this.bit_of(last.1, index) };
            Ok(if new == Val::UNSET && keeps_references { bit } else { new })
        })
    }

    fn resolve_operation(&mut self, value: Val, op: Op, operands: Seq, resolver: &mut dyn Resolver) -> Eval<Val> {
        let count = self.values[operands].len();
        let (mut few, mut many) = ([Val::UNSET; 5], Vec::new());
        let new = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, Val::UNSET);
            &mut many
        });
        new.copy_from_slice(&self.values[operands]);
        let bound = op.binds();
        for index in bound..count {
            let old = new[index];
            new[index] = if bound > 0 && index == count - 1 {
                self.resolve(old, &mut Shadow { outer: resolver, hidden: &new[..bound] })?
            } else {
                self.resolve(old, resolver)?
            };
            // What a known first operand rules out is not evaluated. That is what ends a recursion.
            if index == 0 && matches!(op, Op::If | Op::And | Op::Or) {
                match (op, self.integer(new[0])) {
                    (Op::If, Some(condition)) => {
                        return self.resolve(new[if condition != 0 { 1 } else { 2 }], resolver);
                    }
                    (Op::And, Some(number @ 0)) | (Op::Or, Some(number @ -1)) => return Ok(self.int(number)),
                    _ => {}
                }
            }
        }
        let context = resolver.context();
        let waits_for_records = matches!(op, Op::Cast | Op::Exists(_) | Op::Instances);
        if *new == self.values[operands] && !(context.is_final && waits_for_records) {
            return Ok(value);
        }
        self.operate(op, new, self.type_of(value), self.values.place(value), context)
    }

    /// Resolves a record's name, its values and its checks.
    pub(super) fn resolve_record(&mut self, record: RecordId, resolver: &mut dyn Resolver) -> Eval<()> {
        self[record].name = self.resolve(self[record].name, resolver)?;
        if self.type_of(self[record].name) != Type::STRING {
            return Err(self.bad_name(record));
        }
        self.spend(self[record].fields.len() / 4)?;
        for index in 0..self[record].fields.len() {
            let field = self[record].fields[index];
            if self.values.is_concrete(field.value) {
                continue;
            }
            let value = self.resolve_expression(field.value, resolver);
            let value =
                value.map_err(|fault| fault.within(field.place, format!("in `{}`", &self.names[field.name])))?;
            if value != field.value {
                self[record].fields[index].value = self.fit_field(value, &field, field.place)?;
            }
        }
        for index in 0..self[record].checks.len() {
            self[record].checks[index] = self.resolve_check(self[record].checks[index], resolver)?;
        }
        self.spend(1)
    }

    pub(super) fn resolve_check(&mut self, check: Check, resolver: &mut dyn Resolver) -> Eval<Check> {
        let condition = check.condition.map(|condition| self.resolve(condition, resolver)).transpose()?;
        Ok(Check { condition, message: self.resolve(check.message, resolver)?, ..check })
    }
}
