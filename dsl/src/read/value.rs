//! Values: names, pastes, and the suffixes that pick bits, elements and fields.

use super::Reader;
use crate::eval::{Eval, Fault, Position, within};
use crate::limits::Limit;
use crate::store::{Node, Op, Quote, Shape, Type, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

/// What becomes of a name that is no local variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It is looked up among the defs and global variables.
    Value,
    /// It stands for its own spelling, as in the name of a def and after `#`.
    Name,
}

impl<'t> Reader<'t> {
    /// Reads a value. The type that it should have, if known, gives `[]` its type.
    pub(super) fn value(&mut self, syntax: Syntax<'t>, hint: Option<Type>) -> Eval<Val> {
        self.pasted(syntax, hint, Mode::Value)
    }

    pub(super) fn pasted(&mut self, syntax: Syntax<'t>, mut hint: Option<Type>, mut mode: Mode) -> Eval<Val> {
        let mut parts = Parts::of(syntax);
        let mut value = self.term(parts.required(), &mut parts, hint, mode)?;
        let mut lefts = Vec::new();
        while let Some(paste) = parts.optional(Rule::paste) {
            let place = self.place(&paste);
            let is_list = matches!(self.eval.shape_of(value), Shape::List(_));
            let left = if is_list { value } else { self.stringify(value, place)? };
            (hint, mode) = if is_list { (hint, Mode::Value) } else { (None, Mode::Name) };
            value = match parts.next() {
                Some(right) => self.term(right, &mut parts, hint, mode)?,
                None if is_list => break,
                None => self.eval.string("", Quote::Plain),
            };
            lefts.push((left, place));
        }
        lefts.into_iter().try_rfold(value, |right, (left, place)| self.paste(left, right, place))
    }

    fn paste(&mut self, left: Val, right: Val, place: Place) -> Eval<Val> {
        let ty = self.eval.type_of(left);
        if ty == Type::STRING {
            let right = self.stringify(right, place)?;
            return self.eval.operate(Op::StrConcat, &[left, right], ty, place, self.context());
        }
        if !matches!(self.eval.shape_of(right), Shape::List(_)) {
            return Err(Fault::at(
                place,
                format!("only a list can be pasted to a list, not {}", self.eval.describe(right)),
            ));
        }
        self.eval.operate(Op::ListConcat, &[left, right], ty, place, self.context())
    }

    fn stringify(&mut self, value: Val, place: Place) -> Eval<Val> {
        match self.eval.type_of(value) {
            Type::STRING => Ok(value),
            Type::UNSET => Err(Fault::at(place, "`?` cannot be pasted")),
            _ => self.eval.operate(Op::Cast, &[value], Type::STRING, place, self.context()),
        }
    }

    /// A simple value, and the suffixes that follow it in `parts`.
    fn term(&mut self, first: Syntax<'t>, parts: &mut Parts<'t>, hint: Option<Type>, mode: Mode) -> Eval<Val> {
        let place = self.place(&first);
        let mut value = match first.as_rule() {
            Rule::name => self.named(&first, parts.optional(Rule::arguments), hint, mode)?,
            Rule::operation => self.operation(Parts::of(first), hint)?,
            Rule::cond => self.cond(Parts::of(first), hint, place)?,
            _ => self.literal(first, hint)?,
        };
        self.eval.spend(1).map_err(|fault| fault.or_at(place))?;
        while let Some(suffix) = parts.unless(Rule::paste) {
            let place = self.place(&suffix);
            value = match suffix.as_rule() {
                Rule::access => self.access(value, &Parts::of(suffix).required())?,
                Rule::slice => self.slice(value, Parts::of(suffix), place)?,
                _ if mode == Mode::Name => {
                    return Err(Fault::at(place, "bits cannot be picked from what follows a `#`"));
                }
                _ => self.bit_indices(suffix).and_then(|indices| self.pick_bits(value, &indices, place))?,
            };
            self.eval.spend(1).map_err(|fault| fault.or_at(place))?;
        }
        Ok(value)
    }

    fn named(
        &mut self,
        syntax: &Syntax<'t>,
        arguments: Option<Syntax<'t>>,
        hint: Option<Type>,
        mode: Mode,
    ) -> Eval<Val> {
        let (name, place) = self.name(syntax);
        if let Some(arguments) = arguments {
            let whole = Place::new(place.range().start..self.place(&arguments).range().end);
            let class = self.class_named(syntax)?;
            let arguments = self.arguments(class, Some(arguments), place)?;
            return self.eval.instance(class, &arguments, whole, self.context());
        }
        self.eval.spend(self.scopes.len() / 4 + self.record.map_or(0, |record| self.eval[record].fields.len() / 16))?;
        self.note_local(name, place);
        match (self.local(name), mode) {
            (Some(value), _) if value == Val::UNSET || self.eval.type_of(value) != Type::UNSET => Ok(value),
            // The variable of a loop whose list was wrong.
            (Some(_), Mode::Name) => Ok(self.eval.variable(name, Type::STRING)),
            (Some(_), Mode::Value) => Err(Fault::follow_on()),
            (None, Mode::Name) => Ok(self.eval.values.make(Node::String(name, Quote::Plain), Type::STRING)),
            (None, Mode::Value) => {
                let untyped = if self.open_dags > 0 { Position::InDag } else { Position::Other };
                let value = self.global(name, hint.map_or(untyped, Position::Typed), place)?;
                self.note_global(name, place, value);
                Ok(value)
            }
        }
    }

    fn access(&mut self, record: Val, field: &Syntax) -> Eval<Val> {
        let (field, place) = self.name(field);
        // The variable of a loop whose list was wrong passes for a string in a name.
        if let Node::Variable(name) = self.eval.node(record)
            && self.local(name).is_some_and(|own| self.eval.type_of(own) == Type::UNSET)
        {
            return Err(Fault::follow_on());
        }
        let owners = match self.eval.node(record) {
            Node::Def(def) => vec![def],
            _ => self.eval.types.classes(self.eval.type_of(record)).to_vec(),
        };
        let fields = || owners.iter().flat_map(|&owner| &self.eval[owner].fields);
        let Some(ty) = fields().find(|slot| slot.name == field).map(|slot| slot.ty) else {
            let name = &self.eval.names[field];
            let fault = Fault::at(place, format!("{} has no field `{name}`", self.eval.describe(record)));
            return Err(fault.suggest(name, fields().map(|slot| &self.eval.names[slot.name])));
        };
        self.eval.mention(place, |store| owners.iter().find_map(|&owner| store.field_meaning(owner, field)));
        self.eval.field_of(record, field, ty, place, self.context())
    }

    fn pick_bits(&mut self, value: Val, indices: &[usize], place: Place) -> Eval<Val> {
        let width = match (self.eval.node(value), self.eval.shape_of(value)) {
            (Node::Int(_), _) => 64,
            (_, Shape::Bits(width)) => width,
            _ => return Err(Fault::at(place, format!("bits cannot be picked from {}", self.eval.describe(value)))),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= width) {
            return Err(Fault::at(place, format!("there is no bit {index} in {}", self.eval.describe(value))));
        }
        let bits: Vec<Val> = indices.iter().map(|&index| self.eval.bit_of(value, index)).collect();
        Ok(self.eval.bits(&bits))
    }

    /// `list[index]` is an element. With a range, a list of indices or a comma, the result is a list.
    fn slice(&mut self, list: Val, mut parts: Parts<'t>, place: Place) -> Eval<Val> {
        let ty = self.eval.type_of(list);
        let Some(element) = self.eval.types.element(ty) else {
            return Err(Fault::at(place, format!("elements cannot be picked from {}", self.eval.describe(list))));
        };
        let (context, ints) = (self.context(), self.eval.types.list(Type::INT));
        let mut pieces = Vec::new();
        while let Some(range) = parts.optional(Rule::range) {
            let place = self.place(&range);
            let (first, last) = self.range_ends(range)?;
            let is_index =
                |value| self.eval.type_of(value) == Type::INT || last.is_none() && self.eval.type_of(value) == ints;
            if let Some(wrong) = [first].into_iter().chain(last).find(|&end| !is_index(end)) {
                return Err(Fault::at(
                    place,
                    format!("an index must be an `int`, but this is {}", self.eval.describe(wrong)),
                ));
            }
            pieces.push(
                last.map_or(Ok(first), |last| self.eval.operate(Op::Through, &[first, last], ints, place, context))?,
            );
        }
        if let ([index], None) = (&pieces[..], parts.next())
            && self.eval.type_of(*index) == Type::INT
        {
            return self.eval.operate(Op::Element, &[list, *index], element, place, context);
        }
        let mut indices = None;
        for piece in pieces {
            let piece = if self.eval.type_of(piece) == ints { piece } else { self.eval.list(&[piece], Type::INT) };
            let joined =
                indices.map(|earlier| self.eval.operate(Op::ListConcat, &[earlier, piece], ints, place, context));
            indices = Some(joined.unwrap_or(Ok(piece))?);
        }
        self.eval.operate(Op::Slice, &[list, indices.unwrap_or(Val::UNSET)], ty, place, context)
    }

    /// The bits that `{7-4, 0}` names, with the least significant, which is written last, first.
    pub(super) fn bit_indices(&mut self, ranges: Syntax<'t>) -> Eval<Vec<usize>> {
        let mut indices = self.ranges(ranges, Limit::Bits)?;
        indices.reverse();
        Ok(indices)
    }

    pub(super) fn ranges(&mut self, ranges: Syntax<'t>, limit: Limit) -> Eval<Vec<usize>> {
        let mut numbers = Vec::new();
        for range in Parts::of(ranges) {
            let (place, ends) = (self.place(&range), self.range_ends(range)?);
            self.push_range(&mut numbers, ends, place, limit)?;
        }
        Ok(numbers)
    }

    pub(super) fn range_ends(&mut self, range: Syntax<'t>) -> Eval<(Val, Option<Val>)> {
        let mut parts = Parts::of(range);
        let first = self.value(parts.required(), None)?;
        let last = parts.next().map(|last| match last.as_rule() {
            Rule::negative_end => self.number(&last).map(|number| self.eval.int(number.saturating_neg())),
            _ => self.value(last, None),
        });
        Ok((first, last.transpose()?))
    }

    pub(super) fn push_range(
        &mut self,
        numbers: &mut Vec<usize>,
        (first, last): (Val, Option<Val>),
        place: Place,
        limit: Limit,
    ) -> Eval<()> {
        let [first, last] = [first, last.unwrap_or(first)].map(|end| match self.eval.plain_int(end) {
            Some(number) => {
                usize::try_from(number).map_err(|_| Fault::at(place, "a range cannot hold a negative number"))
            }
            None => Err(Fault::at(
                place,
                format!("a range needs an `int` that is known here, but this is {}", self.eval.describe(end)),
            )),
        });
        let (first, last) = (first?, last?);
        within(limit, first.abs_diff(last).saturating_add(numbers.len() + 1)).map_err(|fault| fault.or_at(place))?;
        self.eval.spend(first.abs_diff(last) * 4)?;
        if first <= last {
            numbers.extend(first..=last)
        } else {
            numbers.extend((last..=first).rev())
        }
        Ok(())
    }
}
