//! The dataflow of one block: a node for each instruction, or for the three of a rotation.

use isakit_compiler::internal::{Action, Gpr, Op, Tree};
use isakit_runtime::Backend;
use rustc_hash::FxHashMap;

use super::expr::{Expr, ValueId};
use super::flow::{Block, Instruction};
use super::shape::Kind;
use crate::binary::Binary;
use crate::profile::target;

pub struct Node {
    /// The addresses of its instructions. It is empty if another node has taken it in.
    pub addresses: Vec<u64>,
    /// `None` if no new instruction could do its work.
    pub tree: Option<(Kind, Expr)>,
    /// How far a branch goes.
    pub distance: Option<i64>,
    pub is_access: bool,
    /// How many stores and calls come before it. No load moves past one.
    pub barriers: usize,
    /// It writes its result to the register that it reads.
    pub is_in_place: bool,
}

/// The value with the number of a node is its result, and those after are the registers at the block's start.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// By value, the nodes that read it, in order. The one after the last stands for later blocks.
    pub users: Vec<Vec<usize>>,
    /// By value, the register that it is first in.
    pub homes: FxHashMap<ValueId, usize>,
    pub word: u32,
}

/// The nodes that a new instruction may have.
fn is_usable(op: Op) -> bool {
    op.is_access()
        || op.compares()
        || op.commutes()
        || op.shifts()
        || matches!(op, Op::Sub | Op::Rotl | Op::Rotr | Op::SextInreg | Op::Narrow(_))
}

impl Graph {
    pub fn new(block: &Block<'_>, backend: Backend, binary: &Binary<'_>) -> Self {
        let length = block.instructions.len();
        let homes = (0..Gpr::COUNT).map(|register| (ValueId((length + register) as u32), register)).collect();
        let users = vec![Vec::new(); length + Gpr::COUNT];
        let mut graph = Self { nodes: Vec::new(), users, homes, word: backend.word_bits() };
        let mut held: [_; Gpr::COUNT] = std::array::from_fn(|register| Some(ValueId((length + register) as u32)));
        let mut barriers = 0;
        for (index, instruction) in block.instructions.iter().enumerate() {
            for value in instruction.reads.iter().filter_map(|register| held[register.index()]) {
                graph.users[value.0 as usize].push(index);
            }
            let action = instruction.meaning.map(|meaning| &meaning.action);
            graph.nodes.push(Node {
                addresses: vec![instruction.pc],
                tree: graph.lift(instruction, &held).filter(|_| !binary.is_relocated(instruction.pc)),
                distance: target(backend, instruction.pc, &instruction.inst)
                    .map(|to| to.wrapping_sub(instruction.pc) as i64),
                is_access: matches!(action, Some(Action::Load(_) | Action::Store(..))),
                barriers,
                is_in_place: instruction.reads == instruction.writes,
            });
            barriers += usize::from(!matches!(action, Some(Action::None | Action::Load(_))));
            // A call's results get a value of their own, since it has several.
            let is_single = instruction.writes.iter().count() == 1;
            // A copy holds the same value as its source.
            let own = ValueId(index as u32);
            let own = if let Some(&Expr::Value(source)) = graph.tree_of(own) { source } else { own };
            for register in instruction.writes.iter() {
                graph.homes.insert(ValueId(index as u32), register.index());
                held[register.index()] = Some(if is_single { own } else { graph.fresh() });
            }
            graph.join_rotation(index);
        }
        for value in block.live_after.iter().filter_map(|register| held[register.index()]) {
            graph.users[value.0 as usize].push(length);
        }
        graph
    }

    fn fresh(&mut self) -> ValueId {
        self.users.push(Vec::new());
        ValueId(self.users.len() as u32 - 1)
    }

    fn lift(&self, instruction: &Instruction<'_>, held: &[Option<ValueId>]) -> Option<(Kind, Expr)> {
        let meaning = instruction.meaning.filter(|it| it.uses.is_empty() && it.defs.is_empty())?;
        let (kind, tree) = match (&meaning.action, &meaning.writes[..]) {
            (Action::None | Action::Load(_), [(_, tree)]) => (Kind::Value, tree),
            (Action::Store(_, tree), []) => (Kind::Store, tree),
            (Action::Branch(tree), []) => (Kind::Branch, tree),
            _ => return None,
        };
        Some(match (kind, self.expr(tree, instruction, held)?) {
            // That is `mv`.
            (Kind::Value, Expr::Node(Op::Add, mut terms)) if terms.len() == 2 && terms[1] == Expr::Constant(0) => {
                (kind, terms.remove(0))
            }
            other => other,
        })
    }

    fn expr(&self, tree: &Tree, instruction: &Instruction<'_>, held: &[Option<ValueId>]) -> Option<Expr> {
        let operands = &instruction.inst.operands;
        Some(match *tree {
            Tree::Node(op, ref parts) if is_usable(op) => {
                let parts = parts.iter().map(|part| self.expr(part, instruction, held));
                Expr::node(op, parts.collect::<Option<_>>()?, self.word)
            }
            Tree::Register(operand) if Gpr::new(operands[operand]) == Gpr::ZERO => Expr::Literal(0),
            Tree::Register(operand) => Expr::Value(held[Gpr::new(operands[operand]).index()]?),
            Tree::Immediate(operand) => Expr::Constant(operands[operand]),
            Tree::Literal(value) => Expr::Literal(value),
            Tree::Node(..) | Tree::Unknown(_) => return None,
        })
    }

    /// The tree of a value that a node computes.
    pub fn tree_of(&self, value: ValueId) -> Option<&Expr> {
        let (kind, tree) = self.nodes.get(value.0 as usize)?.tree.as_ref()?;
        (*kind == Kind::Value).then_some(tree)
    }

    /// If the last node is the `or` of a rotation, it takes in the two shifts. Others may read those too, and then lose them.
    fn join_rotation(&mut self, index: usize) {
        let Some((Kind::Value, tree @ Expr::Node(Op::Or, _))) = &self.nodes[index].tree else { return };
        let (shifts, whole) = (tree.values(), tree.with(&|value| self.tree_of(value).cloned(), self.word));
        let (Expr::Node(Op::Rotr, _), [source]) = (&whole, &whole.values()[..]) else { return };
        let source = source.0 as usize;
        for shift in shifts.into_iter().map(|value| value.0 as usize).filter(|&shift| shift < index) {
            let addresses = std::mem::take(&mut self.nodes[shift].addresses);
            self.nodes[index].addresses.extend(addresses);
            self.nodes[shift].tree = None;
            self.users[source].retain(|&user| user != shift);
        }
        self.users[source].push(index);
        self.nodes[index].tree = Some((Kind::Value, whole));
    }
}
