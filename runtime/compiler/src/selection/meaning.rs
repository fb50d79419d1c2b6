//! What each instruction does to the integer registers, as a tree of nodes that is read off its `Semantics`.

use std::cell::OnceCell;

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_ir::term::spell::{self, Speller, Spelt};
use isakit_ir::term::{self, Limits, Outcome, Place, TermId, Terms, Unknown};
use isakit_ir::{InstructionSet, Sign, StateId, Width};
use isakit_runtime::{Backend, MAX_OPERANDS};

use super::gpr::{Gpr, Gprs};
use super::op::Op;

const LIMITS: Limits = Limits { rounds: 8, steps: 20_000 };
const MOST_NODES: usize = 64;

/// A word, in terms of an instruction's operands.
#[derive(Debug, PartialEq, Eq)]
pub enum Tree {
    Node(Op, Vec<Tree>),
    /// What the register that this operand names holds.
    Register(usize),
    Immediate(usize),
    Literal(i64),
    /// No nodes compute it. With no sign, it is at most this.
    Unknown(u64),
}

impl Tree {
    fn is_known(&self) -> bool {
        if let Self::Node(_, operands) = self {
            operands.iter().all(Self::is_known)
        } else {
            !matches!(self, Self::Unknown(_))
        }
    }
}

/// What an instruction does beside writing registers.
#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    None,
    /// One load, of this many bytes, which gives its one result.
    Load(u32),
    /// One store, of this many bytes.
    Store(u32, Tree),
    /// A jump on this condition.
    Branch(Tree),
    Jump,
    /// It goes on to the next instruction, and may do anything to memory and `State`.
    Other,
}

pub struct Meaning {
    pub action: Action,
    /// That of its access to memory, if it always makes just one.
    pub address: Option<Tree>,
    /// The operands that name a register which it reads.
    pub reads: Vec<usize>,
    /// Those that name one which it writes, each with its new value.
    pub writes: Vec<(usize, Tree)>,
    /// The registers that it reads by name.
    pub uses: Gprs,
    pub defs: Gprs,
    /// For each of `reads`, how many of the register's low bits matter.
    pub demanded: [u32; MAX_OPERANDS],
}

pub struct Meanings {
    pub backend: Backend,
    /// The opcodes that plain code is not to reach.
    pub(crate) unselected: Vec<usize>,
    set: OnceCell<InstructionSet>,
    hardware_loop: OnceCell<Option<HardwareLoop>>,
    bank: OnceCell<Option<StateId>>,
    by_opcode: Vec<OnceCell<Option<Meaning>>>,
}

/// An instruction, run on unknown operands.
struct Run {
    terms: Terms,
    operands: Vec<TermId>,
    outcome: Outcome,
    word: Width,
}

impl Meanings {
    pub fn new(backend: Backend) -> Self {
        let by_opcode = backend.instructions().map(|_| OnceCell::new()).collect();
        let (unselected, set, hardware_loop, bank) = Default::default();
        Self { backend, unselected, set, hardware_loop, bank, by_opcode }
    }

    pub(crate) fn without(self, mnemonics: &[String]) -> Self {
        let is_named =
            |it: &isakit_runtime::Instruction| mnemonics.iter().any(|own| own.eq_ignore_ascii_case(it.mnemonic()));
        Self { unselected: self.backend.instructions().filter(is_named).map(|it| it.opcode()).collect(), ..self }
    }

    /// `None` if it has no `Semantics`, always traps, or reaches registers other than by an operand or a name.
    pub fn of(&self, opcode: usize) -> Option<&Meaning> {
        self.by_opcode.get(opcode)?.get_or_init(|| self.run(opcode)?.meaning(self.bank()?)).as_ref()
    }

    /// Whether an instruction jumps on a condition, and leaves nothing that depends on where it stands.
    pub fn is_plain_branch(&self, opcode: usize) -> bool {
        let is_plain = |it: &Meaning| it.defs.is_empty() && it.writes.iter().all(|(_, tree)| tree.is_known());
        self.of(opcode).is_some_and(|it| matches!(it.action, Action::Branch(_)) && is_plain(it))
    }

    /// The cycles past the first that an instruction is taken to cost.
    pub fn delay(&self, opcode: usize) -> u32 {
        self.set().usages[opcode].delay
    }

    /// The same for the standard instruction that computes a node.
    pub fn delay_of_node(&self, op: Op) -> u32 {
        let record = match op {
            Op::Mul | Op::Mulhs | Op::Mulhu => "MUL",
            Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem => "DIV",
            Op::Fadd | Op::Fsub | Op::Fmul | Op::Fma => "FADD_S",
            Op::Fdiv | Op::Fsqrt => "FDIV_S",
            _ if op == Op::Load || op.extending_load().is_some() => "LW",
            _ => return 0,
        };
        crate::standard::instruction(self.backend, record).map_or(0, |it| self.delay(it.opcode()))
    }

    pub(crate) fn hardware_loop(&self) -> Option<&HardwareLoop> {
        self.hardware_loop.get_or_init(|| HardwareLoop::of(self.backend)).as_ref()
    }

    pub(crate) fn set(&self) -> &InstructionSet {
        self.set.get_or_init(|| InstructionSet::of(self.backend))
    }

    /// The `State` that holds the integer registers.
    pub(crate) fn bank(&self) -> Option<StateId> {
        *self.bank.get_or_init(|| {
            let run = self.run(crate::standard::instruction(self.backend, "ADDI")?.opcode())?;
            if let Place::State(bank) = *run.outcome.writes.keys().next()? { Some(bank) } else { None }
        })
    }

    fn run(&self, opcode: usize) -> Option<Run> {
        let set = self.set();
        let (body, word, mut terms) = (set.instructions[opcode].as_ref()?, set.library.xlen, Terms::with_whole_loads());
        let operand = |index| {
            let input = terms.input(index, word);
            terms.make(term::Op::Extend(Sign::Signed), Width::DOUBLE, &[input])
        };
        let operands: Vec<_> = (0..body.parameters).map(operand).collect();
        let outcome = terms.execute(&set.library, self.backend.byte_order(), body, &operands, LIMITS)?;
        let is_followed = terms.as_constant(outcome.is_cut_off) == Some(0);
        (is_followed && terms.as_constant(outcome.succeeds) != Some(0)).then_some(Run {
            terms,
            operands,
            outcome,
            word,
        })
    }
}

/// Which register an index into the bank stands for.
enum Named {
    Operand(usize),
    Fixed(Gpr),
}

impl Run {
    fn named(&self, index: TermId) -> Option<Named> {
        let fixed = || Some(Named::Fixed(Gpr::new(self.terms.as_constant(index)? as i64)));
        self.operands.iter().position(|&operand| operand == index).map(Named::Operand).or_else(fixed)
    }

    /// The index of the register whose first value a term is.
    fn read(&self, id: TermId, bank: StateId) -> Option<TermId> {
        let term = &self.terms[id];
        (term.op == term::Op::Unknown(Unknown::Initial(Place::State(bank)))).then(|| term.operands[0])
    }

    fn meaning(&self, bank: StateId) -> Option<Meaning> {
        let outcome = &self.outcome;
        let written = outcome.writes.values().flatten().flat_map(|it| [it.condition, it.index, it.value]);
        let accessed = outcome.accesses.iter().flat_map(|it| [it.condition, it.address]);
        let roots: Vec<_> = written.chain(accessed).chain([outcome.succeeds, outcome.jumps, outcome.target]).collect();
        let mut meaning = Meaning {
            action: self.action(bank),
            address: match outcome.accesses[..] {
                [only] if self.terms.as_constant(only.condition) == Some(1) => {
                    Some(self.tree(bank, |it| it.address(only.address)))
                }
                _ => None,
            },
            reads: Vec::new(),
            writes: Vec::new(),
            uses: Gprs::NONE,
            defs: Gprs::NONE,
            demanded: [self.word.bits(); MAX_OPERANDS],
        };
        let demands = self.terms.demanded_bits(&roots);
        for (id, index) in self.terms.reach(&roots).into_iter().filter_map(|id| Some((id, self.read(id, bank)?))) {
            match self.named(index)? {
                Named::Fixed(register) => meaning.uses |= register.into(),
                Named::Operand(operand) => {
                    meaning.reads.push(operand);
                    meaning.demanded[operand] = demands[&id];
                }
            }
        }
        // A write's condition is that its register is not the constant one.
        for write in outcome.writes.get(&Place::State(bank)).into_iter().flatten() {
            match self.named(write.index)? {
                Named::Fixed(register) => meaning.defs |= register.into(),
                Named::Operand(operand) => meaning.writes.push((operand, self.tree(bank, |it| it.low(write.value)))),
            }
        }
        Some(meaning)
    }

    fn action(&self, bank: StateId) -> Action {
        let (outcome, constant) = (&self.outcome, |id| self.terms.as_constant(id));
        match constant(outcome.jumps) {
            None => return Action::Branch(self.tree(bank, |it| it.condition(outcome.jumps))),
            Some(1) => return Action::Jump,
            _ => {}
        }
        let results = outcome.writes.get(&Place::State(bank)).map_or(0, Vec::len);
        let has_state = outcome.writes.keys().any(|&place| place != Place::Memory && place != Place::State(bank));
        match (&outcome.accesses[..], results) {
            _ if has_state || constant(outcome.succeeds) != Some(1) => Action::Other,
            ([], 1) => Action::None,
            ([access], 1) if !access.is_store && constant(access.condition) == Some(1) => Action::Load(access.bytes),
            ([access], 0) if constant(access.condition) == Some(1) => {
                let name = access.stored.and_then(|value| spell::store(self.terms[value].width, self.word));
                let (Some(value), Some(op)) = (access.stored, name.and_then(Op::named)) else { return Action::Other };
                let operands =
                    vec![self.tree(bank, |it| it.low(value)), self.tree(bank, |it| it.address(access.address))];
                Action::Store(access.bytes, Tree::Node(op, operands))
            }
            _ => Action::Other,
        }
    }

    fn tree(&self, bank: StateId, spell: impl FnOnce(&mut Speller<'_>) -> Spelt) -> Tree {
        let is_leaf = |id| self.leaf(id, bank).is_some();
        self.convert(&spell(&mut Speller::new(&self.terms, self.word, &is_leaf, MOST_NODES)), bank)
    }

    fn leaf(&self, id: TermId, bank: StateId) -> Option<Tree> {
        match (self.terms[id].op, self.read(id, bank).and_then(|index| self.named(index))) {
            (term::Op::Unknown(Unknown::Input(index)), _) => Some(Tree::Immediate(index)),
            (_, Some(Named::Operand(index))) => Some(Tree::Register(index)),
            _ => None,
        }
    }

    fn convert(&self, spelt: &Spelt, bank: StateId) -> Tree {
        let tree = match spelt {
            Spelt::Node { name, operands, .. } => {
                Op::named(name).map(|op| Tree::Node(op, operands.iter().map(|it| self.convert(it, bank)).collect()))
            }
            Spelt::Leaf(id, _) => self.leaf(*id, bank),
            Spelt::Immediate(..) => None,
            Spelt::Literal(value, _) => Some(Tree::Literal(*value)),
            Spelt::Narrow(width) => Some(Tree::Node(Op::Narrow(width.bits() as u8), Vec::new())),
            Spelt::Opaque(id, _) => u64::try_from(self.terms.ceiling(*id)).ok().map(Tree::Unknown),
        };
        tree.unwrap_or(Tree::Unknown(u64::MAX))
    }
}
