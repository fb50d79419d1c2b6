//! The values of one block. Two instructions that compute the same have one value, which has a form for each way of
//! writing it.

mod field;
mod forms;

use isakit_ir::Sign;
use isakit_runtime::dag::{self, NodeId, Type, ValueId};
use isakit_runtime::internal::Slice;
use rustc_hash::FxHashMap;

use self::field::Field;
use super::known::{Known, wrapped};
use super::trace::Time;
use crate::selection::found::Found;
use crate::selection::meaning::Tree;
use crate::selection::op::Op;
use crate::selection::target::Target;

/// An operator with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub op: Op,
    all: [ValueId; 3],
    count: u8,
}

impl Form {
    pub fn new(op: Op, operands: &[ValueId]) -> Self {
        let mut all = [ValueId(0); 3];
        all[..operands.len()].copy_from_slice(operands);
        Self { op, all, count: operands.len() as u8 }
    }

    pub fn operands(&self) -> &[ValueId] {
        &self.all[..self.count.into()]
    }
}

/// What tells a value from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Form(Form),
    Field(ValueId, Field),
    /// A multiple of another value.
    Scaled(ValueId, i64),
}

struct Value {
    known: Known,
    /// The form that it was made from, whose operands are older than it.
    origin: Option<Form>,
    forms: Vec<Form>,
    field: Option<(ValueId, Field)>,
    scale: Option<(ValueId, i64)>,
    /// When the load or the store that it is happens.
    access: Option<Time>,
    /// How many nodes down from it the selector can see.
    depth: usize,
}

pub(super) struct Graph<'t> {
    target: &'t Target<'t>,
    values: Vec<Value>,
    keys: FxHashMap<Key, ValueId>,
    /// As the generated selector reads them. A value gets its nodes only once a match could reach it.
    flat: Vec<dag::Value>,
    nodes: Vec<dag::Node>,
    operands: Vec<ValueId>,
    owners: Vec<ValueId>,
}

impl<'t> Graph<'t> {
    pub fn new(target: &'t Target<'t>) -> Self {
        let (values, keys, flat, nodes, operands, owners) = Default::default();
        Self { target, values, keys, flat, nodes, operands, owners }
    }

    fn at(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }

    fn at_mut(&mut self, id: ValueId) -> &mut Value {
        &mut self.values[id.0 as usize]
    }

    pub fn known(&self, id: ValueId) -> Known {
        self.at(id).known
    }

    pub fn constant_of(&self, id: ValueId) -> Option<i64> {
        self.known(id).constant()
    }

    pub fn origin(&self, id: ValueId) -> Option<Form> {
        self.at(id).origin
    }

    pub fn forms(&self, id: ValueId) -> &[Form] {
        &self.at(id).forms
    }

    /// The value that it is some bits of, and how far down the lowest of those has come.
    pub fn source(&self, id: ValueId) -> Option<(ValueId, u32)> {
        self.at(id).field.map(|(source, field)| (source, field.from))
    }

    /// A value that it only masks or extends above its low `bits` bits.
    pub fn with_same_low_bits(&self, id: ValueId, bits: u32) -> Option<ValueId> {
        let (source, field) = self.at(id).field?;
        (field.from == 0 && field.to == 0 && field.width >= bits).then_some(source)
    }

    /// Whether it is a plain shift of a custom instruction's result, for which LLVM may have extended that first.
    pub fn is_simplified(&self, id: ValueId) -> bool {
        let is_shift = |(source, field): (ValueId, Field)| {
            self.known(source).is_ours && field.from == 0 && field.end() == self.target.word
        };
        self.at(id).field.is_some_and(is_shift)
    }

    /// What is added to `base` to make `sum`, if that is how it is made.
    pub fn difference(&self, sum: ValueId, base: ValueId) -> Option<ValueId> {
        let other = |form: &Form| match *form.operands() {
            [a, b] | [b, a] if form.op == Op::Add && a == base => Some(b),
            _ => None,
        };
        self.forms(sum).iter().find_map(other)
    }

    /// When the accesses among some nodes happen.
    pub fn accesses<'n>(&'n self, nodes: &'n [NodeId]) -> impl Iterator<Item = Time> {
        nodes.iter().filter_map(|node| self.at(self.owners[node.0 as usize]).access)
    }

    fn push(&mut self, known: Known) -> ValueId {
        let ty = Type::Int(self.target.word as u8);
        self.values.push(Value {
            known,
            origin: None,
            forms: Vec::new(),
            field: None,
            scale: None,
            access: None,
            depth: 0,
        });
        self.flat.push(dag::Value { ty, first: NodeId(0), end: NodeId(0) });
        ValueId(self.values.len() as u32 - 1)
    }

    fn intern(&mut self, key: Key, known: impl FnOnce(&Self) -> Known) -> ValueId {
        self.keys.get(&key).copied().unwrap_or_else(|| {
            let id = self.push(known(self));
            self.at_mut(id).origin = if let Key::Form(form) = key { Some(form) } else { None };
            self.keys.insert(key, id);
            id
        })
    }

    fn add_form(&mut self, id: ValueId, form: Form) -> ValueId {
        if !self.forms(id).contains(&form) {
            self.at_mut(id).forms.push(form);
        }
        id
    }

    /// A value that comes from elsewhere.
    pub fn leaf(&mut self, known: Known) -> ValueId {
        match known.constant() {
            Some(value) => self.constant(value),
            None => self.push(known),
        }
    }

    pub fn constant(&mut self, value: i64) -> ValueId {
        let value = wrapped(value, self.target.word);
        self.nullary(Op::Constant(value), value)
    }

    fn narrow(&mut self, bits: u32) -> ValueId {
        self.nullary(Op::Narrow(bits as u8), bits.into())
    }

    fn nullary(&mut self, op: Op, value: i64) -> ValueId {
        let form = Form::new(op, &[]);
        let id = self.intern(Key::Form(form), |_| Known::exactly(value));
        self.add_form(id, form)
    }

    /// A load, a store or a branch, which is like no other.
    pub fn effect(&mut self, form: Form, time: Time) -> ValueId {
        let id = self.push(self.known_of(form));
        self.at_mut(id).origin = Some(form);
        self.at_mut(id).access = form.op.is_access().then_some(time);
        self.add_form(id, form)
    }

    /// The value of a tree, whose leaves are the operands of an instruction that runs at `time`.
    pub fn lift(&mut self, tree: &Tree, registers: &[ValueId], immediates: &[i64], time: Time) -> ValueId {
        match *tree {
            Tree::Node(Op::Narrow(bits), _) => self.narrow(bits.into()),
            Tree::Node(op, ref operands) => {
                let mut form = Form { op, all: [ValueId(0); 3], count: operands.len() as u8 };
                for (value, operand) in form.all.iter_mut().zip(operands) {
                    *value = self.lift(operand, registers, immediates, time);
                }
                if op.is_access() { self.effect(form, time) } else { self.apply(op, form.operands()) }
            }
            Tree::Register(operand) => registers[operand],
            Tree::Immediate(operand) => self.constant(immediates[operand]),
            Tree::Literal(value) => self.constant(value),
            Tree::Unknown(ceiling) => self.leaf(Known::at_most(ceiling, self.target.word)),
        }
    }

    fn known_of(&self, form: Form) -> Known {
        let mut known = [Known::exactly(0); 3];
        known.iter_mut().zip(form.operands()).for_each(|(known, &operand)| *known = self.known(operand));
        Known::of_node(form.op, known, self.target.word)
    }

    pub fn with(&mut self, op: Op, left: ValueId, right: impl Into<i64>) -> ValueId {
        let right = self.constant(right.into());
        self.apply(op, &[left, right])
    }

    /// The value of an operation that touches no memory.
    pub fn apply(&mut self, op: Op, operands: &[ValueId]) -> ValueId {
        let mut form = Form::new(op, operands);
        if op.commutes() {
            form.all[..2].sort_by_key(|&it| (self.constant_of(it).is_some(), it));
        }
        let known = self.known_of(form);
        let id = match known.constant() {
            Some(value) => return self.constant(value),
            None => self.normal(form).unwrap_or_else(|| self.intern(Key::Form(form), |_| known)),
        };
        // A value is never written in terms of one that is made from it.
        let is_circular = |it: &ValueId| *it == id || self.at(*it).field.is_some_and(|(source, _)| source == id);
        if form.operands().iter().any(is_circular) { id } else { self.add_form(id, form) }
    }

    /// The value of a form that has a key other than itself.
    fn normal(&mut self, form: Form) -> Option<ValueId> {
        let &[a, b] = form.operands() else { return None };
        match (form.op, self.constant_of(b)) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor, Some(0)) => Some(a),
            (Op::Sub, Some(constant)) => Some(self.with(Op::Add, a, constant.wrapping_neg())),
            (Op::Add, Some(constant)) => {
                let (base, offset) = self.operand_with_constant(a, Op::Add)?;
                Some(self.with(Op::Add, base, offset.wrapping_add(constant)))
            }
            (Op::Mul, Some(constant)) => {
                let (base, factor) = self.scale(a);
                Some(self.scaled(base, factor.wrapping_mul(constant)))
            }
            (Op::Add | Op::Sub, None) => {
                let ((base, left), (other, right)) = (self.scale(a), self.scale(b));
                let factor = if form.op == Op::Add { left.wrapping_add(right) } else { left.wrapping_sub(right) };
                (base == other).then(|| self.scaled(base, factor))
            }
            (op, Some(constant)) => {
                let (word, whole) = (self.target.word, Field::whole(self.target.word));
                let after = |(source, field): (ValueId, Field)| Some((source, field.after(op, constant, word)?));
                let (source, field) = self.at(a).field.and_then(after).or_else(|| after((a, whole)))?;
                Some(self.field(source, field))
            }
            _ => None,
        }
    }

    /// What a value is made from by an operation with a constant, and that constant.
    fn operand_with_constant(&self, id: ValueId, op: Op) -> Option<(ValueId, i64)> {
        let form = self.origin(id).filter(|form| form.op == op)?;
        Some((form.all[0], self.constant_of(form.all[1])?))
    }

    fn field(&mut self, source: ValueId, mut field: Field) -> ValueId {
        let (word, known) = (self.target.word, self.known(source));
        let sign = if field.is_signed { Sign::Signed } else { Sign::Unsigned };
        // LLVM has already dropped the extensions that it knows to be needless.
        if known.is_ours && field.from == 0 && known.fits(field.width, sign) {
            field = Field { width: word - field.to, is_signed: false, ..field };
        }
        if field == Field::whole(word) {
            return source;
        }
        let down = if field.is_signed { Op::Sra } else { Op::Srl };
        let steps = [(Op::Shl, word - field.from - field.width), (down, word - field.width), (Op::Shl, field.to)];
        let step = |known, (op, by): (Op, u32)| {
            Known::of_node(op, [known, Known::exactly(by.into()), Known::exactly(0)], word)
        };
        let id = self.intern(Key::Field(source, field), |_| match field.from == 0 && field.end() == word {
            true => step(known, steps[2]),
            false => steps.into_iter().fold(known, step),
        });
        self.at_mut(id).field = Some((source, field));
        id
    }

    /// A value as a multiple of another, or of itself.
    fn scale(&mut self, id: ValueId) -> (ValueId, i64) {
        match (self.at(id).scale, self.at(id).field) {
            (Some(scale), _) => scale,
            (_, Some((source, field @ Field { to: 1.., .. }))) => {
                let inner = self.unshifted(source, field);
                let (base, factor) = self.scale(inner);
                (base, factor << field.to)
            }
            _ => (id, 1),
        }
    }

    /// What a field is the left shift of.
    fn unshifted(&mut self, source: ValueId, field: Field) -> ValueId {
        let width = if field.end() == self.target.word { self.target.word - field.from } else { field.width };
        self.field(source, Field { width, to: 0, ..field })
    }

    fn scaled(&mut self, base: ValueId, factor: i64) -> ValueId {
        let factor = wrapped(factor, self.target.word);
        match factor {
            0 => self.constant(0),
            _ if factor.count_ones() == 1 => self.with(Op::Shl, base, factor.trailing_zeros()),
            _ => {
                let form = Form::new(Op::Mul, &[base, self.constant(factor)]);
                let id = self.intern(Key::Scaled(base, factor), |it| it.known_of(form));
                self.at_mut(id).scale = Some((base, factor));
                self.add_form(id, form)
            }
        }
    }

    /// Gives a value its nodes, and those of what lies up to `depth` nodes below it.
    pub fn expose(&mut self, id: ValueId, depth: usize) {
        if self.at(id).depth == 0 {
            self.add_forms(id);
            let (first, target) = (NodeId(self.nodes.len() as u32), self.target);
            for form in self.values[id.0 as usize].forms.iter().filter(|form| target.wants(form.op)) {
                let ty = if form.op.has_no_type() { Type::Void } else { Type::Int(target.word as u8) };
                self.nodes.push(dag::Node {
                    op: target.selectors_name(form.op),
                    ty,
                    operands: self.operands.len() as u32,
                });
                self.operands.extend(form.operands());
                self.owners.push(id);
            }
            let flat = &mut self.flat[id.0 as usize];
            (flat.first, flat.end) = (first, NodeId(self.nodes.len() as u32));
        }
        if self.at(id).depth <= depth {
            self.at_mut(id).depth = depth + 1;
            let Some(below) = depth.checked_sub(1) else { return };
            for index in 0..self.forms(id).len() {
                let form = self.forms(id)[index];
                if self.target.wants(form.op) {
                    form.operands().iter().for_each(|&operand| self.expose(operand, below));
                }
            }
        }
    }

    pub fn dag(&self) -> dag::Dag<'_> {
        dag::Dag {
            values: Slice::new(&self.flat),
            nodes: Slice::new(&self.nodes),
            operands: Slice::new(&self.operands),
        }
    }

    /// Every match for a value, of the rules that are tried on machine code.
    pub fn matches(&mut self, root: ValueId) -> Vec<Found> {
        self.expose(root, 0);
        let depths = self.forms(root).iter().filter_map(|form| self.target.late_depth(form.op));
        let Some(depth) = depths.max() else { return Vec::new() };
        self.expose(root, depth);
        Found::all(self.target.backend, self.dag(), root, |rule| self.target.stages(rule).is_late)
    }
}
