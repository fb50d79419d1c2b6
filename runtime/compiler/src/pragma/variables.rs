//! The source's variables in one function of unoptimised IR, where each is in memory and debug information names it.

use rustc_hash::FxHashMap;

use crate::ir::words::{self, inside, items, unquoted};
use crate::ir::{Function, Instruction, Layout, MetadataId, Module, Operation, Value};

/// How many types are followed from one, by their links or through their bases.
const MOST_TYPES: usize = 256;

/// Where a variable is, in terms that hold anywhere in the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home<'f> {
    Local(&'f str),
    Global(&'f str),
    /// A field of `*this`, which is also what a lambda's capture is: its offset, and the value of `this`.
    Member(i64, &'f str),
}

pub(super) struct Declaration {
    pub name: String,
    /// The block that declares a local.
    pub block: Option<usize>,
    /// `None` if its type is not known, as that of an `extern` variable is not.
    pub is_signed: Option<bool>,
    /// Whether its home holds the address of its value, as that of a C++ reference does.
    pub is_reference: bool,
}

pub(super) struct Variables<'f> {
    module: &'f Module,
    layout: Layout<'f>,
    pub definitions: FxHashMap<&'f str, &'f Instruction>,
    /// The slot of each local, with the block that declares it and its node.
    locals: FxHashMap<&'f str, (usize, MetadataId)>,
    this: Option<&'f str>,
}

impl<'f> Variables<'f> {
    pub fn new(module: &'f Module, function: &'f Function, word_bits: u32) -> Self {
        let declared = |instruction: &'f Instruction| {
            let mut parts = items(inside(instruction.text().strip_prefix("#dbg_declare")?)?);
            Some((parts.next()?.strip_prefix("ptr ")?, MetadataId::parse(parts.next()?)?))
        };
        let locals = function.blocks.iter().enumerate().flat_map(|(index, block)| {
            block.instructions.iter().filter_map(declared).map(move |(slot, node)| (slot, (index, node)))
        });
        let is_this = |node| module.field(node, "flags").is_some_and(|flags| flags.contains("DIFlagObjectPointer"));
        Self {
            module,
            layout: Layout::new(module, word_bits),
            definitions: function.instructions().filter_map(|it| Some((it.result()?, it))).collect(),
            this: locals.clone().find(|&(_, (_, node))| is_this(node)).map(|(slot, _)| slot),
            locals: locals.collect(),
        }
    }

    /// The variable whose value is at an address.
    pub fn at(&self, address: Value<'f>) -> Option<Home<'f>> {
        match self.loaded_from(address) {
            Some(slot) => self.home(slot).filter(|&home| self.declaration(home).is_some_and(|it| it.is_reference)),
            None => self.home(address),
        }
    }

    fn loaded_from(&self, value: Value<'f>) -> Option<Value<'f>> {
        let Value::Local(name) = value else { return None };
        let Operation::Load { address, .. } = self.definitions.get(name)?.operation() else { return None };
        Some(address.value)
    }

    fn home(&self, address: Value<'f>) -> Option<Home<'f>> {
        let name = match address {
            Value::Other(name) if name.starts_with('@') => return Some(Home::Global(name)),
            Value::Local(name) if self.locals.contains_key(name) => return Some(Home::Local(name)),
            Value::Local(name) => name,
            _ => return None,
        };
        let (offset, object) = match self.definitions.get(name)?.operation() {
            Operation::Call(call) if call.callee.starts_with("@llvm.threadlocal.address") => {
                let Value::Other(name) = call.arguments.first()?.value else { return None };
                return self.home(Value::Other(name));
            }
            _ => self.step(address, |_| true)?,
        };
        // A base class is some bytes on.
        let (start, object) = self.step(object, |element| element == "i8").unwrap_or((0, object));
        let Value::Local(this) = object else { return None };
        (self.loaded_from(object)? == Value::Local(self.this?))
            .then_some(Home::Member(start.wrapping_add(offset), this))
    }

    /// The constant that an address adds to another, in elements of a type that `accepts`, and that other.
    fn step(&self, address: Value<'f>, accepts: impl Fn(&str) -> bool) -> Option<(i64, Value<'f>)> {
        let Value::Local(name) = address else { return None };
        let Operation::Address { element, base, indices } = self.definitions.get(name)?.operation() else {
            return None;
        };
        let offset = self.layout.offset(element, &indices)?;
        (offset.terms.is_empty() && accepts(element)).then_some((offset.constant, base.value))
    }

    pub fn declaration(&self, home: Home<'f>) -> Option<Declaration> {
        let (block, node, ty) = match home {
            Home::Local(slot) => self.locals.get(slot).map(|&(block, node)| (Some(block), node, "type"))?,
            Home::Member(offset, _) => {
                let this = self.link(self.locals.get(self.this?)?.1, "type")?;
                (None, self.member(self.link(this, "baseType")?, offset.checked_mul(8)?)?, "baseType")
            }
            Home::Global(name) => match self.global(name) {
                Some(node) => (None, node, "type"),
                None => {
                    return Some(Declaration {
                        name: name[1..].to_owned(),
                        block: None,
                        is_signed: None,
                        is_reference: false,
                    });
                }
            },
        };
        let fields = |name| self.layers(self.link(node, ty)).filter_map(move |ty| self.module.field(ty, name));
        Some(Declaration {
            name: unquoted(self.module.field(node, "name")?)?,
            block,
            is_signed: fields("encoding").next().map(|encoding| encoding.starts_with("DW_ATE_signed")),
            is_reference: fields("tag").any(|tag| tag.ends_with("reference_type")),
        })
    }

    /// The node of a global that this unit defines.
    fn global(&self, name: &str) -> Option<MetadataId> {
        let line = self.module.lines.iter().find(|line| line.starts_with(name) && words::first_word(line).0 == name)?;
        self.link(MetadataId::parse(items(line).find_map(|item| item.strip_prefix("!dbg "))?)?, "var")
    }

    /// The field of a class, or of a base of it, that starts at a bit.
    fn member(&self, class: MetadataId, bit: i64) -> Option<MetadataId> {
        // Each element that is yet to be looked at, the next one last, with the bit as its own class counts.
        let elements = |class, bit: i64| {
            let list = self.layers(class).find_map(|ty| self.link(ty, "elements"));
            let all: Vec<_> = list.into_iter().flat_map(|list| self.module.operands(list)).collect();
            all.into_iter().rev().map(move |element| (element, bit))
        };
        let (mut pending, mut bases) = (Vec::from_iter(elements(Some(class), bit)), 0);
        while let Some((element, bit)) = pending.pop() {
            let field = |name| self.module.field(element, name);
            let Ok(start) = field("offset").map_or(Ok(0), str::parse) else { continue };
            match field("tag") {
                _ if ["Static", "BitField", "Virtual"].iter().any(|it| field("flags").unwrap_or("").contains(it)) => {}
                Some("DW_TAG_member") if start == bit => return Some(element),
                Some("DW_TAG_inheritance") if bases < MOST_TYPES => {
                    bases += 1;
                    pending.extend(elements(self.link(element, "baseType"), bit.wrapping_sub(start)));
                }
                _ => {}
            }
        }
        None
    }

    fn link(&self, node: MetadataId, field: &str) -> Option<MetadataId> {
        MetadataId::parse(self.module.field(node, field)?)
    }

    /// A type, and all that it is a name for, a reference to, or an enumeration of.
    fn layers(&self, ty: Option<MetadataId>) -> impl Iterator<Item = MetadataId> {
        let is_pointer = |ty| self.module.field(ty, "tag") == Some("DW_TAG_pointer_type");
        std::iter::successors(ty, move |&ty| self.link(ty, "baseType").filter(|_| !is_pointer(ty))).take(MOST_TYPES)
    }
}
