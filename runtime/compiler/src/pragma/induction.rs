//! Finds the loops that a variable steps, in unoptimised IR, where every variable is in memory.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::loops::{Loop, Loops};
use crate::ir::words::{self, inside, items, unquoted};
use crate::ir::{Function, Instruction, MetadataId, Module, Operation, Type, Value};

/// One loop that a variable steps.
pub(super) struct Stepping<'l> {
    pub stepped: &'l Loop,
    pub variable: Variable,
    /// Whether only the body steps it, so that the end of an iteration comes after the step.
    pub is_in_body: bool,
}

#[derive(Clone)]
pub(super) struct Variable {
    /// A local's slot, or a global.
    address: String,
    /// Whether that holds the address of the value, as a C++ reference's does.
    is_reference: bool,
    ty: Option<Scalar>,
}

#[derive(Clone, Copy)]
enum Scalar {
    Integer { bits: u32, is_signed: bool },
    Pointer,
}

impl Variable {
    /// Whether it converts to a `long`.
    pub fn is_scalar(&self) -> bool {
        self.ty.is_some()
    }

    /// Instructions that give `name` its value as a `long`.
    pub fn read(&self, name: &str, word_bits: u32) -> Vec<Instruction> {
        let mut lines = Vec::new();
        let mut address = self.address.clone();
        if self.is_reference {
            lines.push(format!("{name}.address = load ptr, ptr {address}"));
            address = format!("{name}.address");
        }
        let (ty, cast) = match self.ty {
            Some(Scalar::Integer { bits, .. }) if bits == word_bits => (Type::Int(bits), "bitcast"),
            Some(Scalar::Integer { bits, .. }) if bits > word_bits => (Type::Int(bits), "trunc"),
            Some(Scalar::Integer { bits, is_signed }) => (Type::Int(bits), if is_signed { "sext" } else { "zext" }),
            _ => (Type::Pointer, "ptrtoint"),
        };
        lines.push(format!("{name}.own = load {ty}, ptr {address}"));
        lines.push(format!("{name} = {cast} {ty} {name}.own to i{word_bits}"));
        lines.into_iter().map(Instruction::new).collect()
    }
}

/// What debug information says of a variable.
struct Declaration {
    /// `None` for a global.
    block: Option<usize>,
    ty: Option<MetadataId>,
}

struct Store<'f> {
    block: usize,
    /// The variable, past a reference.
    address: &'f str,
    value: Value<'f>,
    ty: Type<'f>,
}

pub(super) struct Search<'f> {
    module: &'f Module,
    function: &'f Function,
    loops: &'f Loops,
    definitions: FxHashMap<&'f str, &'f Instruction>,
    /// The slot of each local, with the block that declares it and its node.
    locals: FxHashMap<&'f str, (usize, MetadataId)>,
}

impl<'f> Search<'f> {
    pub fn new(module: &'f Module, function: &'f Function, loops: &'f Loops) -> Self {
        let declared = |instruction: &'f Instruction| {
            let mut parts = items(inside(instruction.text().strip_prefix("#dbg_declare")?)?);
            Some((parts.next()?.strip_prefix("ptr ")?, MetadataId::parse(parts.next()?)?))
        };
        let locals = function.blocks.iter().enumerate().flat_map(|(index, block)| {
            block.instructions.iter().filter_map(declared).map(move |(slot, node)| (slot, (index, node)))
        });
        let definitions = function.instructions().filter_map(|it| Some((it.result()?, it))).collect();
        Self { module, function, loops, definitions, locals: locals.collect() }
    }

    /// The loops within `marked`, and itself, that a variable of this name steps.
    pub fn steppings(&self, marked: &Loop, name: &str) -> Vec<Stepping<'f>> {
        let stores: Vec<_> = marked.blocks.clone().flat_map(|block| self.stores(block)).collect();
        let mut found: Vec<Stepping<'f>> = Vec::new();
        for store in &stores {
            let Some((stepped, declaration)) =
                self.loops.innermost(store.block).zip(self.declaration(store.address, name))
            else {
                continue;
            };
            let is_in_body = stepped.body.contains(&store.block);
            let is_in_tail = stepped.tail.is_some_and(|tail| store.block >= tail);
            let is_fresh = declaration.block.is_some_and(|block| stepped.blocks.contains(&block));
            let own = stores
                .iter()
                .filter(|other| self.loops.innermost(other.block).is_some_and(|it| it.blocks == stepped.blocks));
            let sources = self.sources(store, own.collect());
            if is_fresh || !(is_in_tail || sources.reaches_itself) {
                continue;
            }
            if let Some(known) = found.iter_mut().find(|known| known.stepped.blocks == stepped.blocks) {
                known.is_in_body &= is_in_body;
                continue;
            }
            let is_signed = self.is_signed(declaration.ty).unwrap_or(sources.is_signed);
            let ty = match store.ty {
                Type::Int(bits) => Some(Scalar::Integer { bits, is_signed }),
                Type::Pointer => Some(Scalar::Pointer),
                _ => None,
            };
            let variable =
                Variable { address: store.address.to_owned(), is_reference: self.is_reference(store.address), ty };
            found.push(Stepping { stepped, variable, is_in_body });
        }
        found
    }

    fn stores(&self, block: usize) -> impl Iterator<Item = Store<'f>> {
        self.function.blocks[block].instructions.iter().filter_map(move |instruction| match instruction.operation() {
            Operation::Store { value, address, .. } => {
                Some(Store { block, address: self.variable_at(address.value)?, value: value.value, ty: value.ty })
            }
            _ => None,
        })
    }

    fn variable_at(&self, address: Value<'f>) -> Option<&'f str> {
        let (Value::Local(name) | Value::Other(name)) = address else { return None };
        match self.definitions.get(name).map(|definition| definition.operation()) {
            Some(Operation::Load { address, .. }) => match address.value {
                Value::Local(slot) if self.is_reference(slot) => Some(slot),
                _ => None,
            },
            _ => Some(name),
        }
    }

    fn declaration(&self, address: &str, name: &str) -> Option<Declaration> {
        let (block, node) = match self.locals.get(address) {
            Some(&(block, node)) => (Some(block), Some(node)),
            None if address.starts_with('@') => (None, self.global(address)),
            None => return None,
        };
        let own = node.and_then(|node| unquoted(self.module.field(node, "name")?));
        let ty = node.and_then(|node| self.link(node, "type"));
        (own.as_deref().unwrap_or(&address[1..]) == name).then_some(Declaration { block, ty })
    }

    /// The node of a global that this unit defines.
    fn global(&self, address: &str) -> Option<MetadataId> {
        let line = self.module.lines.iter().find(|line| words::first_word(line).0 == address)?;
        self.link(MetadataId::parse(items(line).find_map(|item| item.strip_prefix("!dbg "))?)?, "var")
    }

    fn link(&self, node: MetadataId, field: &str) -> Option<MetadataId> {
        MetadataId::parse(self.module.field(node, field)?)
    }

    /// A type, and all that it is a name for, a reference to, or an enumeration of.
    fn layers(&self, ty: Option<MetadataId>) -> impl Iterator<Item = MetadataId> {
        let is_pointer = |ty| self.module.field(ty, "tag") == Some("DW_TAG_pointer_type");
        std::iter::successors(ty, move |&ty| self.link(ty, "baseType").filter(|_| !is_pointer(ty)))
    }

    fn is_reference(&self, slot: &str) -> bool {
        let ty = self.locals.get(slot).and_then(|&(_, node)| self.link(node, "type"));
        self.layers(ty).any(|ty| self.module.field(ty, "tag").is_some_and(|tag| tag.ends_with("reference_type")))
    }

    fn is_signed(&self, ty: Option<MetadataId>) -> Option<bool> {
        self.layers(ty).find_map(|ty| self.module.field(ty, "encoding")).map(|it| it.starts_with("DW_ATE_signed"))
    }

    /// Follows what a store's value is made of, through the variables that the same loop sets.
    fn sources(&self, store: &Store<'f>, others: Vec<&Store<'f>>) -> Sources {
        let local = |value| if let Value::Local(name) = value { Some(name) } else { None };
        let (mut pending, mut seen) = (Vec::from_iter(local(store.value)), FxHashSet::default());
        let mut sources = Sources { reaches_itself: false, is_signed: false };
        while let Some(name) = pending.pop() {
            let Some(definition) = self.definitions.get(name).filter(|_| seen.insert(name)) else { continue };
            sources.is_signed |= name == local(store.value).unwrap_or("") && definition.body().contains(" nsw ");
            pending.extend(definition.locals());
            if let Operation::Load { address, .. } = definition.operation() {
                let variable = self.variable_at(address.value);
                sources.reaches_itself |= variable == Some(store.address);
                pending
                    .extend(others.iter().filter(|it| Some(it.address) == variable).filter_map(|it| local(it.value)));
            }
        }
        sources
    }
}

struct Sources {
    reaches_itself: bool,
    /// Whether it is the result of signed arithmetic, which is all that tells the sign of an `extern` variable.
    is_signed: bool,
}
