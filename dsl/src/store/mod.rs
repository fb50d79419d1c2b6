//! The arenas that hold names, types, values and records. Equal things are stored once, so comparing is cheap.

mod index;
mod names;
mod namespace;
mod operator;
mod print;
mod record;
mod types;
mod values;

use rustc_hash::FxHashMap;

pub(crate) use self::index::{Index, Meaning};
pub(crate) use self::names::{Name, Names};
pub use self::namespace::LIBRARY_PREFIX;
pub(crate) use self::namespace::Namespace;
pub(crate) use self::operator::Op;
pub(crate) use self::print::bounded;
pub(crate) use self::record::{Check, Kind, RecordData, RecordId, Slot};
pub(crate) use self::types::{Shape, Type, Types};
pub(crate) use self::values::{Node, Quote, Seq, Val, Values};
use crate::text::Place;

/// Where the operator or an argument of a dag is written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Written {
    pub value: Place,
    /// With its `$`.
    pub name: Place,
}

/// Everything that evaluation makes.
#[derive(Debug, Default)]
pub(crate) struct Store {
    pub names: Names,
    pub types: Types,
    pub values: Values,
    /// Classes, defs, and the prototypes in loops and multiclasses.
    records: Vec<RecordData>,
    pub classes: Namespace<RecordId>,
    pub defs: Namespace<RecordId>,
    /// The finished defs, in order of definition.
    pub order: Vec<RecordId>,
    /// The names that the library says it lacks, each time that one was needed.
    pub lacking: Vec<Name>,
    /// The statements that should have made records, and failed.
    pub failed: Vec<Place>,
    /// For each dag in the text, its operator and then its arguments.
    pub dags: FxHashMap<Place, Vec<Written>>,
    pub index: Option<Box<Index>>,
}

impl Store {
    pub fn node(&self, value: Val) -> Node {
        self.values.node(value)
    }

    pub fn type_of(&self, value: Val) -> Type {
        self.values.type_of(value)
    }

    pub fn shape_of(&self, value: Val) -> Shape {
        self.types.shape(self.type_of(value))
    }

    /// The text of a string.
    pub fn text(&self, value: Val) -> Option<&str> {
        match self.node(value) {
            Node::String(text, _) => Some(&self.names[text]),
            _ => None,
        }
    }

    /// The number that a bit, an int or fully known bits stand for, if it fits in 64 bits.
    pub fn integer(&self, value: Val) -> Option<i64> {
        match self.node(value) {
            Node::Bit(bit) => Some(bit.into()),
            Node::Int(number) => Some(number),
            Node::Bits(bits) => self.values[bits].iter().enumerate().try_fold(0, |number, (index, &bit)| match bit {
                Val::ZERO => Some(number),
                Val::ONE if index < 64 => Some(number | 1 << index),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn string(&mut self, text: &str, quote: Quote) -> Val {
        let text = self.names.intern(text);
        self.values.make(Node::String(text, quote), Type::STRING)
    }

    pub fn int(&mut self, number: i64) -> Val {
        Val::small_int(number).unwrap_or_else(|| self.values.make(Node::Int(number), Type::INT))
    }

    /// Bit 0 comes first.
    pub fn bits(&mut self, bits: &[Val]) -> Val {
        let (node, ty) = (Node::Bits(self.values.seq(bits)), self.types.bits(bits.len()));
        self.values.make(node, ty)
    }

    pub fn list(&mut self, items: &[Val], element: Type) -> Val {
        let (node, ty) = (Node::List(self.values.seq(items)), self.types.list(element));
        self.values.make(node, ty)
    }

    /// A name is a string, or unset.
    pub fn dag(&mut self, operator: Val, name: Val, args: &[Val], names: &[Val]) -> Val {
        let node = Node::Dag { operator, name, args: self.values.seq(args), names: self.values.seq(names) };
        self.values.make(node, Type::DAG)
    }

    /// The same for a dag that is written at `place`.
    pub fn written_dag(&mut self, [operator, name]: [Val; 2], args: &[Val], names: &[Val], place: Place) -> Val {
        let node = Node::Dag { operator, name, args: self.values.seq(args), names: self.values.seq(names) };
        self.values.make_at(node, Type::DAG, place)
    }

    pub fn variable(&mut self, name: Name, ty: Type) -> Val {
        self.values.make(Node::Variable(name), ty)
    }

    /// The value that refers to a def.
    pub fn def(&mut self, record: RecordId) -> Val {
        if self[record].value != Val::UNSET {
            return self[record].value;
        }
        let ty = self.record_type(record);
        self.values.make(Node::Def(record), ty)
    }
}
