//! The two sides of a Pat as TableGen's dags.

use std::collections::BTreeSet;

use isakit_ir::Width;

use super::accesses::{self, Demand};
use super::constants::Constants;
use super::intrinsics::widened;
use super::{Exporter, Record, cxx, names};
use crate::export::riscv::Bank;
use crate::export::rule::{self, Rule, Source};
use crate::model::{Bits, InstructionId, Isa, Matched, Pattern, Root, ValueType, VariableId, VariableKind};

/// The nodes whose operands have the type of their result, and the shifts, whose first operand has.
const UNIFORM: &str = "abs add and bitreverse bswap fabs fadd fdiv fma fmul fneg fsqrt fsub mul mulhs mulhu or saddsat sdiv \
    sext_inreg smax smin srem ssubsat sub uaddsat udiv umax umin urem usubsat xor";
const SHIFTS: &str = "rotl rotr shl sra srl";

/// Whether TableGen can tell a value's type from what is around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    Known,
    Open,
}

impl Typing {
    /// Of a node's operand, once the node's own type is known.
    fn of(node: &str, operand: usize) -> Self {
        let shifts = SHIFTS.split(' ').filter(|_| operand == 0);
        if UNIFORM.split_whitespace().chain(shifts).any(|own| own == node) { Self::Known } else { Self::Open }
    }

    fn cast(self, ty: ValueType, value: String) -> String {
        if self == Self::Known { value } else { format!("({ty} {value})") }
    }
}

impl Exporter<'_, '_> {
    /// What a Pat matches, inside a fragment if there is a `predicate` on several of its constants.
    pub(super) fn source(&mut self, writing: &Writing<'_>, predicate: Option<String>) -> String {
        let (isa, pattern) = (self.isa, writing.pattern);
        match predicate {
            None if matches!(pattern.from, Matched::Variable(_)) => {
                let leaf = self.matched(writing, &pattern.from, Typing::Known, &|id, _| writing.leaf(id));
                format!("({} {leaf})", self.isa.target.word_type())
            }
            None => self.matched(writing, &pattern.from, Typing::Open, &|id, typing| writing.typed(isa, id, typing)),
            Some(code) => {
                let parameter = |id: VariableId| format!("node:${}", writing.names[id.index()]);
                let list = |each: &dyn Fn(VariableId) -> String| {
                    pattern.variables.indices().map(each).collect::<Vec<_>>().join(", ")
                };
                let body = self.matched(writing, &pattern.from, Typing::Open, &|id, _| parameter(id));
                let mut fragment =
                    Record::new(format!("\n    : PatFrag<(ops {}),\n              {body}, {code}>", list(&parameter)));
                fragment.set("PredicateCodeUsesOperands", 1);
                let word = isa.target.word_type();
                let typed = |id: VariableId| match pattern.variables[id].kind {
                    VariableKind::Constant { .. } if !pattern.is_label(id) => format!("({word} {})", writing.leaf(id)),
                    _ => writing.typed(isa, id, Typing::Open),
                };
                let root = if writing.names_root { ":$_root" } else { "" };
                format!("({}{root} {})", self.piece("fragment", fragment), list(&typed))
            }
        }
    }

    /// What stands before the name of a value of this type.
    pub(super) fn value_leaf(&self, ty: ValueType) -> String {
        match ty {
            _ if !self.names.target.is_riscv => ty.to_string(),
            ValueType::Int(_) | ValueType::Vector(_) => Bank::Integer.class().to_owned(),
            ValueType::Float(Width::DOUBLE) => Bank::Double.class().to_owned(),
            _ => Bank::Single.class().to_owned(),
        }
    }

    fn matched(
        &mut self,
        writing: &Writing<'_>,
        matched: &Matched,
        typing: Typing,
        leaf: &dyn Fn(VariableId, Typing) -> String,
    ) -> String {
        let list =
            |operands: Vec<String>| operands.iter().map(|operand| format!(" {operand}")).collect::<Vec<_>>().join(",");
        let is_root = std::ptr::eq(matched, &writing.pattern.from);
        let name = if is_root && writing.names_root && !writing.is_joint { ":$_root" } else { "" };
        match matched {
            Matched::Node { name: node, result, operands, .. } => {
                let operands = operands.iter().enumerate();
                let operands: Vec<_> =
                    operands.map(|(index, it)| self.matched(writing, it, Typing::of(node, index), leaf)).collect();
                let size = accesses::size(self.isa, writing.pattern, matched);
                let node = match size.filter(|_| writing.accesses == Demand::AlignedAndSimple) {
                    Some(bytes) => self.aligned(node, operands.len(), bytes),
                    None => node.clone(),
                };
                let dag = format!("({node}{name}{})", list(operands));
                let is_branch = writing.pattern.root == Root::Branch && is_root;
                result.filter(|_| !is_branch).map_or(dag.clone(), |ty| typing.cast(ty, dag))
            }
            Matched::Intrinsic { id, operands } => {
                let builtin = self.isa.builtins.iter().find(|builtin| builtin.intrinsic == *id);
                let operands = operands.iter().enumerate().map(|(index, operand)| {
                    let is_pointer = self.isa.intrinsics[*id].parameters[index].pointee.is_some();
                    match (operand, builtin.map(|it| &it.parameters[index])) {
                        (Matched::Literal { value, .. }, Some(ty)) if !ty.is_signed && rule::bits_of(ty) < 32 => {
                            rule::converted(*value, ty).to_string()
                        }
                        _ => {
                            self.matched(writing, operand, if is_pointer { Typing::Open } else { Typing::Known }, leaf)
                        }
                    }
                });
                let operands = list(operands.collect());
                format!("(int_{}{name}{operands})", self.names.intrinsics[id])
            }
            Matched::Variable(id) => leaf(*id, typing),
            Matched::Literal { value, ty } => {
                typing.cast(widened(self.isa, *ty), Bits::sign_extend(*value as u64, ty.width().bits()).to_string())
            }
            Matched::Type(ty) => ty.to_string(),
        }
    }

    /// The fragment for a load or a store that is aligned to its `bytes`, and neither volatile nor atomic.
    fn aligned(&mut self, node: &str, operands: usize, bytes: u32) -> String {
        let operands = ["node:$value", "node:$address"][2 - operands..].join(", ");
        let code = cxx::block(&[
            "auto *Access = cast<MemSDNode>(N);".to_owned(),
            format!("return Access->isSimple() && Access->getAlign() >= Align({bytes});"),
        ]);
        let fragment = Record::new(format!("\n    : PatFrag<(ops {operands}), ({node} {operands}), {code}>"));
        self.piece(&format!("{node}_align{bytes}"), fragment)
    }

    /// `ids` has the instruction of each step.
    pub(super) fn produced<'f>(
        &mut self,
        writing: &mut Writing<'_>,
        constants: &Constants<'f>,
        rule: &Rule<'f>,
        ids: &[InstructionId],
        index: usize,
    ) -> Result<String, String> {
        let (isa, step) = (self.isa, &rule.steps[index]);
        let mut inputs = Vec::new();
        for port in &step.instruction.inputs {
            let ty = &isa.operands.types[step.instruction.operands[port.operand].ty];
            let own_type = ty.class().map_or(isa.target.word_type(), |class| class.types[0]);
            inputs.push(match step.sources[port.operand] {
                Source::Variable(id) => format!(" {}", writing.argument(id)),
                Source::Step(inner) => {
                    format!(" ({own_type} {})", self.produced(writing, constants, rule, ids, inner)?)
                }
                Source::Register(id) => format!(" ({own_type} {})", self.register(&isa.operands.registers[id])),
                Source::Immediate(value) => format!(" {}", self.immediate_input(writing, constants, value, ty)?),
                Source::Nothing => continue,
            });
        }
        Ok(format!("({}{})", self.names.instruction(isa, ids[index]), inputs.join(",")))
    }
}

/// A Pat, as it is being written.
pub(super) struct Writing<'p> {
    pub pattern: &'p Pattern,
    accesses: Demand,
    /// These two have an entry for each variable.
    names: Vec<String>,
    pub leaves: Vec<String>,
    /// The variables that its result names.
    used: BTreeSet<VariableId>,
    /// Its result names all that it matches, as `$_root`.
    pub names_root: bool,
    /// What it matches is inside a fragment.
    pub is_joint: bool,
}

impl<'p> Writing<'p> {
    pub fn new(pattern: &'p Pattern, accesses: Demand) -> Self {
        let names = names::locals(
            pattern.variables.iter().map(|variable| if variable.name.is_empty() { "any" } else { &variable.name }),
        );
        Self { pattern, accesses, names, leaves: Vec::new(), used: BTreeSet::new(), names_root: false, is_joint: false }
    }

    /// A variable, for the result.
    pub fn argument(&mut self, id: VariableId) -> String {
        self.used.insert(id);
        format!("{}:${}", self.leaves[id.index()], self.names[id.index()])
    }

    /// A leaf, with the type that its class leaves open: LLVM's `GPR` holds several.
    fn typed(&self, isa: &Isa, id: VariableId, typing: Typing) -> String {
        let (leaf, ty) = (self.leaf(id), widened(isa, self.pattern.variables[id].ty));
        match self.pattern.variables[id].kind {
            VariableKind::Value(_) if !leaf.contains(':') => format!("({ty} srcvalue)"),
            VariableKind::Value(_) if self.leaves[id.index()] == Bank::Integer.class() => typing.cast(ty, leaf),
            _ => leaf,
        }
    }

    /// TableGen refuses a name that is used only once.
    fn leaf(&self, id: VariableId) -> String {
        let occurrences =
            self.pattern.from.nodes().into_iter().filter(|it| matches!(it, Matched::Variable(own) if *own == id));
        let (leaf, is_named) = (&self.leaves[id.index()], self.used.contains(&id) || occurrences.count() > 1);
        if is_named { format!("{leaf}:${}", self.names[id.index()]) } else { format!("({leaf})") }
    }
}
