//! Finds the loops that a variable steps.

use rustc_hash::FxHashSet;

use super::reader::{Reader, Unreadable};
use super::variables::{Home, Variables};
use crate::ir::loops::{Loop, Loops};
use crate::ir::words::{first_word, items};
use crate::ir::{Function, Instruction, Module, Operand, Operation, Type, Value};

/// One loop that a variable steps.
pub(super) struct Stepping<'l> {
    pub stepped: &'l Loop,
    /// `None` if it is neither an integer nor a pointer.
    pub reader: Result<Reader, Unreadable>,
    /// Whether only the body steps it, so that the end of an iteration comes after the step.
    pub is_in_body: bool,
    /// Whether its header makes the new value of the old one, and does not merely reset it for an inner loop.
    is_advanced_by_header: bool,
    home: Home<'l>,
}

impl Stepping<'_> {
    /// Whether an inner loop only changes this one's variable in passing, or has a namesake of it.
    fn outranks(&self, inner: &Self) -> bool {
        let is_around = self.stepped.encloses(inner.stepped) && self.stepped.blocks != inner.stepped.blocks;
        is_around && (self.is_advanced_by_header || self.home != inner.home)
    }
}

/// What an instruction leaves in a variable.
#[derive(Clone, Copy)]
enum Change<'f> {
    To(Value<'f>),
    /// A value made from its old one, atomically.
    Update,
    /// Whatever a function makes of its address.
    Lent,
}

struct Store<'f> {
    block: usize,
    /// The innermost loop around it.
    owner: &'f Loop,
    home: Home<'f>,
    ty: Type<'f>,
    change: Change<'f>,
}

/// The assignments in one marked loop.
pub(super) struct Search<'f> {
    variables: Variables<'f>,
    stores: Vec<Store<'f>>,
    word_bits: u32,
}

impl<'f> Search<'f> {
    pub fn new(module: &'f Module, function: &'f Function, loops: &'f Loops, marked: &Loop, word_bits: u32) -> Self {
        let variables = Variables::new(module, function, word_bits);
        let instructions = marked
            .blocks
            .clone()
            .flat_map(|block| function.blocks[block].instructions.iter().map(move |it| (block, it)));
        let stores = instructions.flat_map(|(block, instruction)| {
            let variables = &variables;
            changes(variables, instruction).into_iter().filter_map(move |(address, ty, change)| {
                Some(Store { block, owner: loops.innermost(block)?, home: variables.at(address)?, ty, change })
            })
        });
        Self { stores: stores.collect(), variables, word_bits }
    }

    /// The loops that a variable of this name steps.
    pub fn steppings(&self, name: &str) -> Vec<Stepping<'f>> {
        let mut found: Vec<Stepping<'f>> = Vec::new();
        for store @ &Store { block, owner: stepped, home, ty, .. } in &self.stores {
            let Some(declaration) = self.variables.declaration(home).filter(|it| it.name == name) else { continue };
            let is_fresh = declaration.block.is_some_and(|block| stepped.blocks.contains(&block));
            let is_in_tail = stepped.tail.is_some_and(|tail| block >= tail);
            let feeds_itself = self.feeds_itself(store);
            if is_fresh || !(is_in_tail || feeds_itself) {
                continue;
            }
            let is_in_body = stepped.body.contains(&block);
            let is_advanced_by_header = !is_in_body && (feeds_itself || matches!(store.change, Change::Lent));
            if let Some(known) = found.iter_mut().find(|known| known.stepped.blocks == stepped.blocks) {
                known.is_in_body &= is_in_body;
                known.is_advanced_by_header |= is_advanced_by_header;
                continue;
            }
            let reader = Reader::new(home, &declaration, ty, self.word_bits);
            found.push(Stepping { stepped, reader, is_in_body, is_advanced_by_header, home });
        }
        let outranked: Vec<_> = found.iter().map(|inner| found.iter().any(|outer| outer.outranks(inner))).collect();
        found.into_iter().zip(outranked).filter_map(|(stepping, is_out)| (!is_out).then_some(stepping)).collect()
    }

    /// Whether a store's value is made of the variable's old one, if only through others that the same loop sets.
    fn feeds_itself(&self, store: &Store<'f>) -> bool {
        if matches!(store.change, Change::Update) {
            return true;
        }
        let (mut pending, mut seen) = (Vec::from_iter(local(store.change)), FxHashSet::default());
        while let Some(name) = pending.pop() {
            let Some(definition) = self.variables.definitions.get(name).filter(|_| seen.insert(name)) else { continue };
            pending.extend(definition.locals());
            let Operation::Load { address, .. } = definition.operation() else { continue };
            let source = self.variables.at(address.value);
            if source == Some(store.home) {
                return true;
            }
            let earlier =
                self.stores.iter().filter(|it| Some(it.home) == source && it.owner.blocks == store.owner.blocks);
            pending.extend(earlier.filter_map(|it| local(it.change)));
        }
        false
    }
}

/// The addresses that an instruction may write, each with the type that is there.
fn changes<'f>(variables: &Variables<'f>, instruction: &'f Instruction) -> Vec<(Value<'f>, Type<'f>, Change<'f>)> {
    let update = || {
        let mut parts = items(instruction.body().strip_prefix("atomicrmw ")?);
        let (first, operand) = (parts.next()?, parts.next()?);
        let address = Operand::parse(&first[first.find("ptr ")?..])?;
        Some((address.value, Type::parse(first_word(operand).0), Change::Update))
    };
    let lent = |argument: &Operand<'f>| {
        let Value::Local(slot) = argument.value else { return None };
        let ty = items(variables.definitions.get(slot)?.body().strip_prefix("alloca ")?).next()?;
        Some((argument.value, Type::parse(ty), Change::Lent))
    };
    match instruction.operation() {
        Operation::Store { value, address, .. } => vec![(address.value, value.ty, Change::To(value.value))],
        Operation::Call(call) if !call.callee.starts_with("@llvm.") => call.arguments.iter().filter_map(lent).collect(),
        _ => Vec::from_iter(update()),
    }
}

fn local(change: Change<'_>) -> Option<&str> {
    if let Change::To(Value::Local(name)) = change { Some(name) } else { None }
}
