//! The values of fields.

use std::fmt;

use super::{Record, Records};
use crate::Span;
use crate::limits::Limit;
use crate::store::{Node, Val, Written, bounded};
use crate::text::Place;

/// A value. It displays as TableGen source.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `?`
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `string` or `code`.
    String(Text<'a>),
    /// A `bits<N>`.
    Bits(Bits<'a>),
    /// A `list<T>`.
    List(List<'a>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A def.
    Record(Record<'a>),
    /// An expression that never got a value, as a `field` or an anonymous record may hold.
    Unresolved(Unresolved<'a>),
}

impl<'a> Value<'a> {
    pub(super) fn new(records: &'a Records, value: Val) -> Self {
        let handle = Handle { records, value };
        match records.store.node(value) {
            Node::Unset => Self::Unset,
            Node::Bit(bit) => Self::Bit(bit),
            Node::Int(number) => Self::Int(number),
            Node::String(..) => Self::String(Text(handle)),
            Node::Bits(_) => Self::Bits(Bits(handle)),
            Node::List(_) => Self::List(List(handle)),
            Node::Dag { .. } => Self::Dag(Dag(handle)),
            Node::Def(id) => Self::Record(Record { records, id }),
            _ => Self::Unresolved(Unresolved(handle)),
        }
    }

    /// The number in an `int`, a `bit`, or `bits` that are all known and fit in 64.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Bit(bit) => Some(bit.into()),
            Self::Int(number) => Some(number),
            Self::Bits(Bits(bits)) => bits.records.store.integer(bits.value),
            _ => None,
        }
    }

    /// The text of a `string` or `code`.
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::String(text) = self { Some(text.as_str()) } else { None }
    }

    /// The def that the value is.
    pub fn as_record(self) -> Option<Record<'a>> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Unset => out.write_str("?"),
            Self::Bit(bit) => u8::from(bit).fmt(out),
            Self::Int(number) => number.fmt(out),
            Self::Record(record) => out.write_str(record.name()),
            Self::String(Text(handle))
            | Self::Bits(Bits(handle))
            | Self::List(List(handle))
            | Self::Dag(Dag(handle))
            | Self::Unresolved(Unresolved(handle)) => write!(out, "{handle:?}"),
        }
    }
}

#[derive(Clone, Copy)]
struct Handle<'a> {
    records: &'a Records,
    value: Val,
}

impl<'a> Handle<'a> {
    fn node(self) -> Node {
        self.records.store.node(self.value)
    }

    /// The bits, elements or arguments.
    fn items(self) -> &'a [Val] {
        match self.node() {
            Node::Bits(items) | Node::List(items) | Node::Dag { args: items, .. } => &self.records.store.values[items],
            _ => &[],
        }
    }
}

impl fmt::Debug for Handle<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = bounded(self.records.store.show(self.value), Limit::StringBytes.most());
        out.write_str(&text.unwrap_or_else(|start| start + "..."))
    }
}

/// A `string` or `code`.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(Handle<'a>);

impl<'a> Text<'a> {
    /// The text.
    pub fn as_str(self) -> &'a str {
        self.0.records.store.text(self.0.value).unwrap_or_default()
    }

    /// Where exactly this text stands in a file, inside its quotes or `[{ }]`.
    ///
    /// A text that was computed, or written with escapes, has no place.
    pub fn place(self) -> Option<Span> {
        let place = self.0.records.store.values.place(self.0.value);
        place.is_somewhere().then(|| self.0.records.map.span(place))
    }
}

/// A `bits<N>`.
#[derive(Clone, Copy, Debug)]
pub struct Bits<'a>(Handle<'a>);

impl<'a> Bits<'a> {
    /// How many bits there are.
    pub fn len(self) -> usize {
        self.0.items().len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The bits, from bit 0.
    pub fn iter(self) -> impl Iterator<Item = Bit<'a>> {
        let store = &self.0.records.store;
        let field = |whole, index| match store.node(whole) {
            Node::Variable(name) => Bit::Field { name: &store.names[name], index },
            _ => Bit::Unresolved,
        };
        self.0.items().iter().map(move |&bit| match store.node(bit) {
            Node::Bit(false) => Bit::Zero,
            Node::Bit(true) => Bit::One,
            Node::Unset => Bit::Unset,
            Node::BitOf(whole, index) => field(whole, index as usize),
            _ => field(bit, 0),
        })
    }

    pub(super) fn values(self) -> impl Iterator<Item = Value<'a>> {
        List(self.0).iter()
    }
}

/// One of some [`Bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bit<'a> {
    /// 0
    Zero,
    /// 1
    One,
    /// `?`
    Unset,
    /// A bit of another field that is unset, as `let Inst{11-7} = rd;` leaves them.
    Field {
        /// The field.
        name: &'a str,
        /// Its bit, which is 0 for a field of type `bit`.
        index: usize,
    },
    /// Any other expression that never got a value.
    Unresolved,
}

/// A `list<T>`.
#[derive(Clone, Copy, Debug)]
pub struct List<'a>(Handle<'a>);

impl<'a> List<'a> {
    /// How many elements there are.
    pub fn len(self) -> usize {
        self.0.items().len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The elements.
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> {
        self.0.items().iter().map(move |&item| Value::new(self.0.records, item))
    }
}

/// A `dag`: `(operator:$name args...)`.
#[derive(Clone, Copy, Debug)]
pub struct Dag<'a>(Handle<'a>);

impl<'a> Dag<'a> {
    /// The operator.
    pub fn operator(self) -> Value<'a> {
        let Node::Dag { operator, .. } = self.0.node() else { return Value::Unset };
        Value::new(self.0.records, operator)
    }

    /// The operator's name, without `$`.
    pub fn name(self) -> Option<&'a str> {
        let Node::Dag { name, .. } = self.0.node() else { return None };
        self.0.records.store.text(name)
    }

    /// How many arguments there are.
    pub fn len(self) -> usize {
        self.0.items().len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The arguments.
    pub fn args(self) -> impl Iterator<Item = DagArg<'a>> {
        let store = &self.0.records.store;
        let names = if let Node::Dag { names, .. } = self.0.node() { &store.values[names] } else { &[] };
        let written = self.written().iter().skip(1).copied().chain(std::iter::repeat(Written::default()));
        List(self.0).iter().zip(names).zip(written).map(move |((value, &name), written)| DagArg {
            value,
            name: store.text(name),
            value_place: self.span(written.value),
            name_place: self.span(written.name),
        })
    }

    /// Where its operator is written. A dag that was computed has no places.
    pub fn operator_place(self) -> Option<Span> {
        self.span(self.written().first()?.value)
    }

    fn written(self) -> &'a [Written] {
        let store = &self.0.records.store;
        store.dags.get(&store.values.place(self.0.value)).map_or(&[], Vec::as_slice)
    }

    fn span(self, place: Place) -> Option<Span> {
        place.is_somewhere().then(|| self.0.records.map.span(place))
    }
}

/// An argument of a [`Dag`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DagArg<'a> {
    /// Its value, which is unset for a lone `$name`.
    pub value: Value<'a>,
    /// Its name, without `$`.
    pub name: Option<&'a str>,
    /// Where its value is written.
    pub value_place: Option<Span>,
    /// Where its name is written, with the `$`.
    pub name_place: Option<Span>,
}

impl DagArg<'_> {
    /// Where the whole argument is written.
    pub fn place(&self) -> Option<Span> {
        let (first, last) = (self.value_place.or(self.name_place)?, self.name_place.or(self.value_place)?);
        Some(if first.file() == last.file() {
            Span::new(first.file(), first.range().start..last.range().end)
        } else {
            first
        })
    }
}

/// An expression that never got a value.
#[derive(Clone, Copy, Debug)]
pub struct Unresolved<'a>(Handle<'a>);

impl<'a> Unresolved<'a> {
    /// The variable that the expression is, or of which it is one bit.
    pub(super) fn variable(self) -> Option<(&'a str, Option<u32>)> {
        let store = &self.0.records.store;
        let (whole, index) = match self.0.node() {
            Node::BitOf(whole, index) => (whole, Some(index)),
            _ => (self.0.value, None),
        };
        if let Node::Variable(name) = store.node(whole) { Some((&store.names[name], index)) } else { None }
    }
}
