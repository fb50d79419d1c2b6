//! What is known of a whole function: who uses each value, which blocks loop, and what LLVM will know of upper bits.
//!
//! All but the users are estimates. They decide whether a match pays, and never whether it is right.

use rustc_hash::FxHashMap;

use super::Extension;
use crate::ir::words::{self, items};
use crate::ir::{Arithmetic, Cast, Function, Instruction, Operand, Operation, Type, Value, successors};

/// How many instructions deep an estimate looks, and at how many operands or users of each.
const DEPTH: u32 = 4;
const BREADTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub block: usize,
    pub position: usize,
}

pub(crate) struct Facts<'a> {
    pub function: &'a Function,
    pub operations: Vec<Vec<Operation<'a>>>,
    pub in_loop: Vec<bool>,
    word: u32,
    definitions: FxHashMap<&'a str, Site>,
    users: FxHashMap<&'a str, Vec<Site>>,
    parameters: FxHashMap<Value<'a>, Operand<'a>>,
}

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function, word: u32) -> Self {
        let (mut definitions, mut users) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (block, own) in function.blocks.iter().enumerate() {
            for (position, instruction) in own.instructions.iter().enumerate().filter(|(_, it)| !it.is_debug_record()) {
                definitions.extend(instruction.result().map(|name| (name, Site { block, position })));
                instruction.locals().for_each(|name| users.entry(name).or_default().push(Site { block, position }));
            }
        }
        Self {
            function,
            operations: function
                .blocks
                .iter()
                .map(|it| it.instructions.iter().map(Instruction::operation).collect())
                .collect(),
            in_loop: on_cycles(function),
            word,
            definitions,
            users,
            parameters: items(function.parameters()).filter_map(Operand::parse).map(|it| (it.value, it)).collect(),
        }
    }

    pub fn instruction(&self, site: Site) -> &'a Instruction {
        &self.function.blocks[site.block].instructions[site.position]
    }

    pub fn operation(&self, site: Site) -> &Operation<'a> {
        &self.operations[site.block][site.position]
    }

    pub fn users(&self, name: &str) -> &[Site] {
        self.users.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn definition(&self, value: Value<'_>) -> Option<Site> {
        if let Value::Local(name) = value { self.definitions.get(name).copied() } else { None }
    }

    pub fn is_phi(&self, site: Site) -> bool {
        matches!(self.operation(site), Operation::Other) && self.instruction(site).opcode() == "phi"
    }

    /// Whether a value is used after control has left its block.
    pub fn escapes(&self, name: &str, block: usize) -> bool {
        self.users(name).iter().any(|&user| user.block != block || self.is_phi(user))
    }

    /// Whether an instruction at `site` must copy the value before it can overwrite it.
    pub fn outlives(&self, name: &str, site: Site) -> bool {
        let users = self.users(name);
        match self.definitions.get(name) {
            Some(home) if home.block == site.block => {
                self.escapes(name, site.block) || users.iter().any(|user| user.position > site.position)
            }
            home => {
                users.len() > 1 || (self.in_loop[site.block] && !home.is_some_and(|&home| self.in_loop[home.block]))
            }
        }
    }

    /// Whether LLVM gets a narrow value into a register so extended at no cost.
    pub fn is_extended(&self, operand: Operand<'a>, extension: Extension) -> bool {
        self.is_extended_within(operand, extension, DEPTH)
    }

    fn is_extended_within(&self, operand: Operand<'a>, extension: Extension, depth: u32) -> bool {
        let (is_sign, Type::Int(bits)) = (extension == Extension::Sign, operand.ty) else { return true };
        let attribute = if is_sign { "signext" } else { "zeroext" };
        let Some(site) = self.definition(operand.value) else {
            return self.parameters.get(&operand.value).is_none_or(|parameter| parameter.has(attribute));
        };
        // RV64 has instructions for 32 bits, which extend the sign.
        let has_own = is_sign && 2 * bits == self.word && bits == 32;
        let is = |operand: &Operand<'a>| depth == 0 || self.is_extended_within(*operand, extension, depth - 1);
        let is_positive = |operand: &Operand<'a>| matches!(operand.value, Value::Int(1..));
        match self.operation(site) {
            Operation::Load { .. } | Operation::Cast { op: Cast::Zext, .. } => true,
            Operation::Cast { op: Cast::Sext, .. } => is_sign,
            Operation::Cast { op: Cast::Trunc, flags, from, .. } => {
                flags.has(if is_sign { "nsw" } else { "nuw" }) || self.is_top(*from, bits, is_sign)
            }
            Operation::Arithmetic { op, flags, operands } => match op {
                Arithmetic::And if operands.iter().any(is_positive) => true,
                Arithmetic::And if !is_sign => operands.iter().any(is),
                Arithmetic::And | Arithmetic::Or | Arithmetic::Xor => operands.iter().all(is),
                Arithmetic::Lshr => has_own || operands.iter().any(is_positive) || (!is_sign && bits < 32),
                Arithmetic::Ashr | Arithmetic::Sdiv | Arithmetic::Srem => is_sign,
                _ => {
                    has_own || (flags.has(if is_sign { "nsw" } else { "nuw" }) && bits < 32 && operands.iter().all(is))
                }
            },
            Operation::Select { yes, no, .. } => is(yes) && is(no),
            Operation::Call(call) if call.callee.starts_with("@llvm.ct") => true,
            Operation::Call(_) => words::words(self.instruction(site).body()).any(|word| word == attribute),
            // Only for those instructions does LLVM look through a phi.
            _ if has_own && self.is_phi(site) => {
                let inputs = self.instruction(site).locals().take(2 * BREADTH);
                inputs.map(|name| Operand::new(operand.ty, Value::Local(name))).all(|input| is(&input))
            }
            _ => false,
        }
    }

    /// Whether a value is a shift that leaves at most `bits` bits.
    fn is_top(&self, operand: Operand<'a>, bits: u32, is_sign: bool) -> bool {
        let shift = if is_sign { Arithmetic::Ashr } else { Arithmetic::Lshr };
        match (self.definition(operand.value).map(|site| self.operation(site)), operand.ty) {
            (Some(Operation::Arithmetic { op, operands, .. }), Type::Int(wide)) if *op == shift => {
                matches!(operands.last().map(|it| it.value), Some(Value::Int(amount)) if amount >= i64::from(wide) - i64::from(bits))
            }
            _ => false,
        }
    }

    /// Whether a user compares or widens a value, and so can be given the extended value in its place.
    pub fn takes_wide(&self, user: Site) -> bool {
        match self.operation(user) {
            Operation::Cast { op, flags, .. } => *op == Cast::Sext || flags.has("nneg"),
            operation => matches!(operation, Operation::Compare { .. }),
        }
    }

    /// Whether LLVM itself will extend the sign of a narrow value, wherever that came from.
    pub fn is_extended_later(&self, name: &str) -> bool {
        self.users(name).iter().take(BREADTH).any(|&user| self.extends(user, name, DEPTH))
    }

    fn extends(&self, user: Site, name: &str, depth: u32) -> bool {
        let instruction = self.instruction(user);
        match (self.operation(user), instruction.opcode()) {
            (Operation::Call(call), _) => {
                call.arguments.iter().any(|it| it.value == Value::Local(name) && it.has("signext"))
            }
            (_, "ret" | "switch" | "sitofp") => true,
            (_, "phi" | "select" | "and" | "or" | "xor") if depth > 0 => instruction.result().is_some_and(|next| {
                let needs = |&user: &Site| self.takes_wide(user) || self.extends(user, next, depth - 1);
                self.users(next).iter().take(BREADTH).any(needs)
            }),
            _ => false,
        }
    }
}

/// For each block, whether control can come back to it.
fn on_cycles(function: &Function) -> Vec<bool> {
    let mut graph = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
    for (from, own) in successors(&function.blocks).into_iter().enumerate() {
        own.into_iter().for_each(|to| _ = graph.add_edge(from, to, ()));
    }
    let mut cyclic = vec![false; function.blocks.len()];
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let is_cycle = component.len() > 1 || graph.contains_edge(component[0], component[0]);
        component.into_iter().for_each(|block| cyclic[block] = is_cycle);
    }
    cyclic
}
