//! Converts values from one type to another.

use super::{Eval, Evaluator, Fault};
use crate::store::{Node, Op, Shape, Slot, Type, Val};
use crate::text::Place;

impl Evaluator<'_> {
    /// `value` as a `ty`, if that needs nothing that is still unknown.
    pub fn convert(&mut self, value: Val, ty: Type) -> Option<Val> {
        if self.type_of(value) == ty {
            return Some(value);
        }
        match (self.node(value), self.types.shape(ty)) {
            (Node::Unset, _) => Some(value),
            (Node::Bit(_) | Node::Bits(_), Shape::Int) => self.integer(value).map(|number| self.int(number)),
            (Node::Bits(bits), Shape::Bit) => <[Val; 1]>::try_from(&self.values[bits]).ok().map(|[bit]| bit),
            (Node::Int(number @ (0 | 1)), Shape::Bit) => Some(Val::bit(number == 1)),
            (Node::Int(number), Shape::Bits(width)) => fits(number, width).then(|| self.spread(value, width)),
            (Node::List(items), Shape::List(element)) => {
                let mut converted = self.values[items].to_vec();
                self.steps += converted.len();
                for item in &mut converted {
                    *item = self.convert(*item, element)?;
                }
                Some(if converted == self.values[items] { value } else { self.list(&converted, element) })
            }
            (_, Shape::Bits(1)) if self.type_of(value) == Type::BIT => Some(self.bits(&[value])),
            _ => self.is_subtype(self.type_of(value), ty).then_some(value),
        }
    }

    /// `value` as a `ty`, now or once it is known. `None` if the types do not allow it.
    pub fn cast(&mut self, value: Val, ty: Type, place: Place) -> Option<Val> {
        if self.is_subtype(self.type_of(value), ty) {
            return Some(value);
        }
        self.convert(value, ty)
            .or_else(|| self.converts(self.type_of(value), ty).then(|| self.unfolded(Op::Cast, &[value], ty, place)))
    }

    /// `value` as a field of type `ty` holds it. Bits are always held one by one, so that `let` can set some.
    pub fn fit(&mut self, value: Val, ty: Type, place: Place) -> Option<Val> {
        let value = self.cast(value, ty, place)?;
        match (self.types.shape(ty), self.node(value)) {
            (Shape::Bits(width), node) if !matches!(node, Node::Bits(_)) => Some(self.spread(value, width)),
            _ => Some(value),
        }
    }

    /// As [`Self::fit`], with an error that names the field.
    pub fn fit_field(&mut self, value: Val, field: &Slot, place: Place) -> Eval<Val> {
        self.fit(value, field.ty, place).ok_or_else(|| {
            let (name, ty) = (self.unqualified(field.name), self.show_type(field.ty));
            Fault::at(place, format!("`{name}` has type `{ty}`, so it cannot hold {}", self.describe(value)))
        })
    }

    pub fn bit_of(&mut self, value: Val, index: usize) -> Val {
        match self.node(value) {
            Node::Int(number) => Val::bit(index < 64 && number >> index & 1 == 1),
            Node::Bits(bits) if index < self.values[bits].len() => self.values[bits][index],
            Node::Unset => value,
            _ if self.type_of(value) == Type::BIT => value,
            _ => self.values.make(Node::BitOf(value, index as u32), Type::BIT),
        }
    }

    /// The low bits of `value`, one by one.
    fn spread(&mut self, value: Val, width: usize) -> Val {
        let bits: Vec<Val> = (0..width).map(|index| self.bit_of(value, index)).collect();
        self.steps += width;
        self.bits(&bits)
    }
}

/// Whether a number fits as unsigned or as signed.
fn fits(number: i64, width: usize) -> bool {
    width >= 64 || number >> width == 0 || width > 0 && number >> (width - 1) == -1
}
