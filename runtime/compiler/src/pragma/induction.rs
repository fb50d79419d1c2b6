//! Finds the loops that a variable steps.

use rustc_hash::FxHashSet;

use super::variables::{Home, Reader, Variables};
use crate::ir::loops::{Loop, Loops};
use crate::ir::{Function, Module, Operand, Operation, Value};

/// One loop that a variable steps.
pub(super) struct Stepping<'l> {
    pub stepped: &'l Loop,
    /// `None` if it is neither an integer nor a pointer.
    pub reader: Option<Reader>,
    /// Whether only the body steps it, so that the end of an iteration comes after the step.
    pub is_in_body: bool,
}

struct Store<'f> {
    block: usize,
    /// The innermost loop around it.
    owner: &'f Loop,
    home: Home<'f>,
    value: Operand<'f>,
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
        let stores = instructions.filter_map(|(block, instruction)| {
            let Operation::Store { value, address, .. } = instruction.operation() else { return None };
            Some(Store { block, owner: loops.innermost(block)?, home: variables.at(address.value)?, value })
        });
        Self { stores: stores.collect(), variables, word_bits }
    }

    /// The loops that a variable of this name steps.
    pub fn steppings(&self, name: &str) -> Vec<Stepping<'f>> {
        let mut found: Vec<Stepping<'f>> = Vec::new();
        for store @ &Store { block, owner: stepped, home, value } in &self.stores {
            let Some(declaration) = self.variables.declaration(home).filter(|it| it.name == name) else { continue };
            let is_fresh = declaration.block.is_some_and(|block| stepped.blocks.contains(&block));
            let is_in_tail = stepped.tail.is_some_and(|tail| block >= tail);
            if is_fresh || !(is_in_tail || self.feeds_itself(store)) {
                continue;
            }
            let is_in_body = stepped.body.contains(&block);
            if let Some(known) = found.iter_mut().find(|known| known.stepped.blocks == stepped.blocks) {
                known.is_in_body &= is_in_body;
                continue;
            }
            let is_signed = declaration.is_signed.unwrap_or_else(|| self.is_signed_arithmetic(value.value));
            let reader = Reader::new(home, declaration.is_reference, value.ty, is_signed, self.word_bits);
            found.push(Stepping { stepped, reader, is_in_body });
        }
        found
    }

    fn is_signed_arithmetic(&self, value: Value<'_>) -> bool {
        let definition = local(value).and_then(|name| self.variables.definitions.get(name));
        definition.is_some_and(|it| matches!(it.operation(), Operation::Arithmetic { flags, .. } if flags.has("nsw")))
    }

    /// Whether a store's value is made of the variable's old one, if only through others that the same loop sets.
    fn feeds_itself(&self, store: &Store<'f>) -> bool {
        let (mut pending, mut seen) = (Vec::from_iter(local(store.value.value)), FxHashSet::default());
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
            pending.extend(earlier.filter_map(|it| local(it.value.value)));
        }
        false
    }
}

fn local(value: Value<'_>) -> Option<&str> {
    if let Value::Local(name) = value { Some(name) } else { None }
}
