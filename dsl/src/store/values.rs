//! Values, and the expressions that become values once their variables are known.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::spread;
use super::{Name, Op, RecordId, Type};
use crate::limits::Limit;
use crate::text::Place;

/// A value in [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Val(u32);

impl Val {
    pub const UNSET: Self = Self(0);
    pub const ZERO: Self = Self(1);
    pub const ONE: Self = Self(2);

    /// The numbers below this are made at the start, so that they need no look-up.
    const SMALL_INTS: u32 = 256;

    pub(super) fn small_int(number: i64) -> Option<Self> {
        u32::try_from(number)
            .ok()
            .filter(|&number| number < Self::SMALL_INTS)
            .map(|number| Self(Self::ONE.0 + 1 + number))
    }

    pub fn bit(bit: bool) -> Self {
        if bit { Self::ONE } else { Self::ZERO }
    }
}

/// A row of values in [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seq(u32);

/// How a string is written. Joining anything with code gives code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Quote {
    Plain,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Unset,
    Bit(bool),
    Int(i64),
    String(Name, Quote),
    Bits(Seq),
    List(Seq),
    Dag {
        operator: Val,
        name: Val,
        args: Seq,
        names: Seq,
    },
    Def(RecordId),
    /// The name of an anonymous record, which may yet change if a loop or multiclass makes several of it.
    Anonymous(Name),
    /// A field, a template argument or a loop variable.
    Variable(Name),
    BitOf(Val, u32),
    FieldOf(Val, Name),
    /// `Class<args>`. The last arguments were given by name, and `named` has those parameters as variables.
    Instance {
        class: RecordId,
        args: Seq,
        named: Seq,
    },
    Op(Op, Seq),
}

/// What is known of a value from its parts.
#[derive(Clone, Copy, Debug)]
struct Summary {
    /// The number of parts, with shared ones counted each time.
    weight: u32,
    depth: u16,
    is_concrete: bool,
    has_place: bool,
}

impl Summary {
    const EMPTY: Self = Self { weight: 0, depth: 0, is_concrete: true, has_place: false };

    fn and(self, other: Self) -> Self {
        Self {
            weight: self.weight.saturating_add(other.weight),
            depth: self.depth.max(other.depth),
            is_concrete: self.is_concrete && other.is_concrete,
            has_place: self.has_place || other.has_place,
        }
    }
}

#[derive(Debug)]
struct Entry {
    node: Node,
    ty: Type,
    place: Place,
    summary: Summary,
}

#[derive(Debug)]
struct Row {
    start: u32,
    length: u32,
    summary: Summary,
}

#[derive(Debug)]
pub(crate) struct Values {
    entries: Vec<Entry>,
    table: HashTable<(Val, u32)>,
    items: Vec<Val>,
    rows: Vec<Row>,
    row_table: HashTable<(Seq, u32)>,
    placeless: FxHashMap<Val, Val>,
    /// Making a value cannot fail. One that is too large is noted here, and refused at the next step.
    pub passed_limit: Option<Limit>,
}

impl Default for Values {
    fn default() -> Self {
        let (entries, table, items, rows, row_table, placeless) = Default::default();
        let mut values = Self { entries, table, items, rows, row_table, placeless, passed_limit: None };
        values.make(Node::Unset, Type::UNSET);
        values.make(Node::Bit(false), Type::BIT);
        values.make(Node::Bit(true), Type::BIT);
        for number in 0..Val::SMALL_INTS {
            values.make(Node::Int(number.into()), Type::INT);
        }
        values
    }
}

impl Values {
    pub fn node(&self, value: Val) -> Node {
        self.entry(value).node
    }

    pub fn type_of(&self, value: Val) -> Type {
        self.entry(value).ty
    }

    /// Where a string, a dag, an operator or an instance is written.
    pub fn place(&self, value: Val) -> Place {
        self.entry(value).place
    }

    /// Whether nothing in the value is left to resolve.
    pub fn is_concrete(&self, value: Val) -> bool {
        self.entry(value).summary.is_concrete
    }

    /// Whether no bit or element is `?`.
    pub fn is_complete(&self, value: Val) -> bool {
        match self.node(value) {
            Node::Unset => false,
            Node::Bits(items) | Node::List(items) => self[items].iter().all(|&item| self.is_complete(item)),
            _ => true,
        }
    }

    /// Roughly the bytes in use.
    pub fn footprint(&self) -> usize {
        self.entries.len() * (size_of::<Entry>() + 16)
            + self.rows.len() * (size_of::<Row>() + 16)
            + self.items.len() * 4
    }

    pub fn make(&mut self, node: Node, ty: Type) -> Val {
        self.make_at(node, ty, Place::NOWHERE)
    }

    pub fn make_at(&mut self, node: Node, ty: Type, place: Place) -> Val {
        let hash = FxBuildHasher.hash_one((node, ty, place)) as u32;
        let is_same = |entry: &Entry| entry.node == node && entry.ty == ty && entry.place == place;
        let value = match self.table.find(spread(hash), |&(value, other)| other == hash && is_same(self.entry(value))) {
            Some(&(value, _)) => value,
            None => {
                let value = Val(self.entries.len() as u32);
                self.entries.push(Entry { node, ty, place, summary: self.summarise(node, place) });
                self.table.insert_unique(spread(hash), (value, hash), |&(_, hash)| spread(hash));
                value
            }
        };
        let summary = self.entry(value).summary;
        if usize::from(summary.depth) > Limit::ValueDepth.most() {
            self.passed_limit = Some(Limit::ValueDepth);
        } else if summary.is_concrete && summary.weight as usize > Limit::ValueParts.most() {
            self.passed_limit = Some(Limit::ValueParts);
        }
        value
    }

    pub fn seq(&mut self, items: &[Val]) -> Seq {
        let hash = FxBuildHasher.hash_one(items) as u32;
        match self.row_table.find(spread(hash), |&(seq, other)| other == hash && self[seq] == *items) {
            Some(&(seq, _)) => seq,
            None => {
                let seq = Seq(self.rows.len() as u32);
                let summary = items.iter().fold(Summary::EMPTY, |summary, &item| summary.and(self.entry(item).summary));
                self.rows.push(Row { start: self.items.len() as u32, length: items.len() as u32, summary });
                self.items.extend_from_slice(items);
                self.row_table.insert_unique(spread(hash), (seq, hash), |&(_, hash)| spread(hash));
                seq
            }
        }
    }

    /// The same value with no places in it. Two values are equal when these are the same.
    fn placeless(&mut self, value: Val) -> Val {
        if !self.entry(value).summary.has_place {
            return value;
        }
        if let Some(&known) = self.placeless.get(&value) {
            return known;
        }
        let node = match self.node(value) {
            Node::Bits(bits) => Node::Bits(self.placeless_seq(bits)),
            Node::List(items) => Node::List(self.placeless_seq(items)),
            Node::Dag { operator, name, args, names } => Node::Dag {
                operator: self.placeless(operator),
                name: self.placeless(name),
                args: self.placeless_seq(args),
                names: self.placeless_seq(names),
            },
            Node::BitOf(bits, index) => Node::BitOf(self.placeless(bits), index),
            Node::FieldOf(record, field) => Node::FieldOf(self.placeless(record), field),
            Node::Instance { class, args, named } => Node::Instance { class, args: self.placeless_seq(args), named },
            Node::Op(op, operands) => Node::Op(op, self.placeless_seq(operands)),
            leaf => leaf,
        };
        let plain = self.make(node, self.type_of(value));
        self.placeless.insert(value, plain);
        plain
    }

    pub fn placeless_seq(&mut self, seq: Seq) -> Seq {
        if !self.rows[seq.0 as usize].summary.has_place {
            return seq;
        }
        let mut items = self[seq].to_vec();
        items.iter_mut().for_each(|item| *item = self.placeless(*item));
        self.seq(&items)
    }

    fn entry(&self, value: Val) -> &Entry {
        &self.entries[value.0 as usize]
    }

    fn summarise(&self, node: Node, place: Place) -> Summary {
        let one = |value: Val| self.entry(value).summary;
        let row = |seq: Seq| self.rows[seq.0 as usize].summary;
        let (parts, is_concrete) = match node {
            Node::Unset | Node::Bit(_) | Node::Int(_) | Node::String(..) | Node::Def(_) => (Summary::EMPTY, true),
            Node::Bits(items) | Node::List(items) => (row(items), true),
            Node::Dag { operator, name, args, names } => {
                (one(operator).and(one(name)).and(row(args)).and(row(names)), true)
            }
            Node::Anonymous(_) | Node::Variable(_) => (Summary::EMPTY, false),
            Node::BitOf(whole, _) | Node::FieldOf(whole, _) => (one(whole), false),
            Node::Instance { args, .. } | Node::Op(_, args) => (row(args), false),
        };
        parts.and(Summary {
            weight: 1,
            depth: parts.depth.saturating_add(1),
            is_concrete,
            has_place: place.is_somewhere(),
        })
    }
}

impl Index<Seq> for Values {
    type Output = [Val];

    fn index(&self, seq: Seq) -> &[Val] {
        let row = &self.rows[seq.0 as usize];
        &self.items[row.start as usize..][..row.length as usize]
    }
}
