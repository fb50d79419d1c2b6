//! The values of a function as the selector sees them, in flat arrays that can cross the boundary.
//!
//! A value has one node for each way of writing it, as `x * 3` is also `(x << 1) + x`. The selector tries them all.

use core::cell::Cell;
use core::ffi::c_void;
use core::marker::PhantomData;

use super::super::boundary::ffi::Slice;

/// An index into [`Dag::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ValueId(pub u32);

/// An index into [`Dag::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, u8)]
pub enum Type {
    Void,
    Int(u8),
    Float(u8),
    /// `bf16`.
    BFloat,
    /// So many lanes of so many bits. An intrinsic has the integer with the same bits in its place.
    Vector(u8, u8),
    /// Only in an intrinsic's signature. In a DAG an address is an integer.
    Pointer,
}

/// What a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, u8)]
pub enum Op {
    /// Extended from its type with its sign, or with zeros for an intrinsic's unsigned parameter.
    Constant(i64),
    /// The narrow type of a `sext_inreg`, by its width.
    Narrow(u8),
    /// By its index in the backend.
    Intrinsic(u32),
    /// By its index among the backend's operators.
    Operator(u32),
    /// No rule looks for it.
    Other,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Value {
    pub ty: Type,
    /// Its nodes are those from here to `end`.
    pub first: NodeId,
    pub end: NodeId,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Node {
    pub op: Op,
    /// That of its result. For a `store`, that of what it stores.
    pub ty: Type,
    /// Where its operands start in [`Dag::operands`]. `op` tells how many there are.
    pub operands: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dag<'a> {
    pub values: Slice<'a, Value>,
    pub nodes: Slice<'a, Node>,
    pub operands: Slice<'a, ValueId>,
}

/// A place where a rule's pattern fits.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Match<'a> {
    /// The rule's index in the backend.
    pub rule: usize,
    /// The nodes that it covers, from the root down.
    pub nodes: Slice<'a, NodeId>,
    /// The value of each of the rule's variables.
    pub variables: Slice<'a, ValueId>,
    /// What its result takes as `Source::Immediate`.
    pub immediates: Slice<'a, i64>,
}

/// `&impl Fn(Match)`.
#[repr(C)]
pub struct Found<'a> {
    closure: *const c_void,
    call: unsafe extern "C" fn(*const c_void, Match<'_>),
    borrow: PhantomData<&'a ()>,
}

impl<'a> Found<'a> {
    pub fn new<F: Fn(Match<'_>)>(closure: &'a F) -> Self {
        unsafe extern "C" fn call<F: Fn(Match<'_>)>(closure: *const c_void, found: Match<'_>) {
            // SAFETY: `closure` is the `&F` that `new` stored beside this function.
            let closure = unsafe { &*closure.cast::<F>() };
            closure(found);
        }
        Self { closure: core::ptr::from_ref(closure).cast(), call: call::<F>, borrow: PhantomData }
    }
}

/// What the generated selector walks a DAG with.
pub struct Search<'a> {
    values: &'a [Value],
    nodes: &'a [Node],
    operands: &'a [ValueId],
    found: Found<'a>,
    /// A large pattern of commutative nodes can fit in exponentially many ways.
    visits_left: Cell<u32>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(dag: Dag<'a>, found: Found<'a>) -> Self {
        let (values, nodes, operands) = (dag.values.get(), dag.nodes.get(), dag.operands.get());
        Self { values, nodes, operands, found, visits_left: Cell::new(1 << 18) }
    }

    /// The ways of writing a value.
    pub fn nodes(&self, value: ValueId) -> Nodes {
        let Value { first, end, .. } = self.values[value.0 as usize];
        let left = self.visits_left.get();
        self.visits_left.set(left.saturating_sub(1));
        Nodes { next: first.0, end: if left == 0 { 0 } else { end.0 } }
    }

    pub fn key(&self, node: NodeId) -> (Op, Type) {
        let node = &self.nodes[node.0 as usize];
        (node.op, node.ty)
    }

    pub fn operands<const N: usize>(&self, node: NodeId) -> [ValueId; N] {
        let first = self.nodes[node.0 as usize].operands as usize;
        self.operands[first..].first_chunk().copied().unwrap_or([ValueId(0); N])
    }

    /// The operands, and then the same with the first two swapped.
    pub fn either_way<const N: usize>(&self, node: NodeId) -> [[ValueId; N]; 2] {
        let mut ways = [self.operands(node); 2];
        ways[1].swap(0, 1);
        ways
    }

    /// The constants that a value is. It is two where some of its bits do not matter.
    pub fn constants(&self, value: ValueId) -> impl Iterator<Item = i64> + '_ {
        self.nodes(value)
            .filter_map(|node| if let Op::Constant(constant) = self.key(node).0 { Some(constant) } else { None })
    }

    /// The same, extended from the value's type with their signs.
    pub fn literals(&self, value: ValueId) -> impl Iterator<Item = i64> + '_ {
        let spare = if let Type::Int(bits @ 1..64) = self.values[value.0 as usize].ty { 64 - bits } else { 0 };
        self.constants(value).map(move |constant| (constant << spare) >> spare)
    }

    pub fn is(&self, value: ValueId, literal: i64) -> bool {
        self.literals(value).any(|own| own == literal)
    }

    /// Reports a match, unless the rule has refused its constants.
    pub fn offer<const N: usize>(
        &self,
        rule: usize,
        nodes: &[NodeId],
        variables: &[ValueId],
        immediates: Option<[i64; N]>,
    ) {
        let Some(immediates) = &immediates else { return };
        let found = Match {
            rule,
            nodes: Slice::new(nodes),
            variables: Slice::new(variables),
            immediates: Slice::new(immediates),
        };
        // SAFETY: `Found::new` paired the function with the closure, which is still borrowed.
        unsafe { (self.found.call)(self.found.closure, found) }
    }
}

pub struct Nodes {
    next: u32,
    end: u32,
}

impl Iterator for Nodes {
    type Item = NodeId;

    // With no combinator, because a backend for the compiler is not optimised.
    fn next(&mut self) -> Option<NodeId> {
        if self.next >= self.end {
            return None;
        }
        self.next += 1;
        Some(NodeId(self.next - 1))
    }
}
