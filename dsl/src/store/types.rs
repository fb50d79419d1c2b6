//! Types, and which of them convert to which.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{RecordId, Store};

/// A type in [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

impl Type {
    /// What `?` has in place of a type.
    pub const UNSET: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    /// A record of any class.
    pub const RECORD: Self = Self(5);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Unset,
    Bit,
    Int,
    String,
    Dag,
    Bits(usize),
    List(Type),
    /// A record that has all of [`Types::classes`].
    Record,
}

#[derive(Debug)]
pub(crate) struct Types {
    entries: Vec<(Shape, Box<[RecordId]>)>,
    by_shape: FxHashMap<Shape, Type>,
    by_classes: FxHashMap<Box<[RecordId]>, Type>,
}

impl Default for Types {
    fn default() -> Self {
        let fixed = [Shape::Unset, Shape::Bit, Shape::Int, Shape::String, Shape::Dag, Shape::Record];
        Self {
            entries: fixed.into_iter().map(|shape| (shape, Box::default())).collect(),
            by_shape: FxHashMap::default(),
            by_classes: [(Box::default(), Type::RECORD)].into_iter().collect(),
        }
    }
}

impl Types {
    pub fn shape(&self, ty: Type) -> Shape {
        self.entries[ty.0 as usize].0
    }

    pub fn classes(&self, ty: Type) -> &[RecordId] {
        &self.entries[ty.0 as usize].1
    }

    /// The type of a list's elements.
    pub fn element(&self, ty: Type) -> Option<Type> {
        match self.shape(ty) {
            Shape::List(element) => Some(element),
            _ => None,
        }
    }

    pub fn bits(&mut self, width: usize) -> Type {
        self.intern(Shape::Bits(width))
    }

    pub fn list(&mut self, element: Type) -> Type {
        self.intern(Shape::List(element))
    }

    pub fn record(&mut self, classes: &[RecordId]) -> Type {
        if !classes.is_sorted_by(|left, right| left < right) {
            let mut sorted = classes.to_vec();
            sorted.sort_unstable();
            sorted.dedup();
            return self.record(&sorted);
        }
        self.by_classes.get(classes).copied().unwrap_or_else(|| {
            let ty = Type(self.entries.len() as u32);
            self.entries.push((Shape::Record, classes.into()));
            self.by_classes.insert(classes.into(), ty);
            ty
        })
    }

    fn intern(&mut self, shape: Shape) -> Type {
        *self.by_shape.entry(shape).or_insert_with(|| {
            self.entries.push((shape, Box::default()));
            Type(self.entries.len() as u32 - 1)
        })
    }
}

impl Store {
    pub fn record_type(&mut self, record: RecordId) -> Type {
        self.types.record(&self.records[record.index()].parents)
    }

    /// Whether a value of type `from` is one of type `to` as it stands.
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        from == to
            || match (self.types.shape(from), self.types.shape(to)) {
                (Shape::List(from), Shape::List(to)) => self.is_subtype(from, to),
                (Shape::Record, Shape::Record) => self.types.classes(to).iter().all(|&class| self.has(from, class)),
                _ => false,
            }
    }

    /// Whether some values of type `from` convert to type `to`.
    pub fn converts(&self, from: Type, to: Type) -> bool {
        match (self.types.shape(from), self.types.shape(to)) {
            (Shape::Bit, Shape::Int | Shape::Bits(1))
            | (Shape::Bits(1), Shape::Bit)
            | (Shape::Bits(_), Shape::Int)
            | (Shape::Int, Shape::Bit | Shape::Bits(_)) => true,
            (Shape::List(from), Shape::List(to)) => self.converts(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// A type that both convert to.
    pub fn common_type(&mut self, left: Type, right: Type) -> Option<Type> {
        match (self.types.shape(left), self.types.shape(right)) {
            _ if left == right => Some(left),
            (Shape::Record, Shape::Record) => {
                let (mut shared, mut pending) = (Vec::new(), self.types.classes(left).to_vec());
                let mut seen = FxHashSet::default();
                while let Some(class) = pending.pop() {
                    if self.has(right, class) {
                        shared.push(class);
                    } else if seen.insert(class) {
                        pending.extend(&self[class].parents);
                    }
                }
                Some(self.types.record(&shared))
            }
            _ if self.converts(left, right) => Some(right),
            _ if self.converts(right, left) => Some(left),
            (Shape::List(left), Shape::List(right)) => self.common_type(left, right).map(|ty| self.types.list(ty)),
            _ => None,
        }
    }

    fn has(&self, ty: Type, class: RecordId) -> bool {
        self.types.classes(ty).iter().any(|&own| own == class || self[own].ancestors.contains(&class))
    }
}
