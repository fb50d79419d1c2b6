//! Finds a field of a finished def that has no value, and says why.

use super::{Eval, Evaluator, Fault};
use crate::store::{Node, Op, RecordId, Shape, Slot, Val};

impl Evaluator<'_> {
    /// Refuses a def if a field has no value, unless that was declared with `field`.
    pub(super) fn require_resolved(&self, record: RecordId) -> Eval<()> {
        for field in self[record].fields.iter().filter(|field| !field.is_loose) {
            if let Some(part) = self.unresolved_part(record, field.value) {
                return Err(self.explain_unresolved(field, part));
            }
        }
        Ok(())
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
}
