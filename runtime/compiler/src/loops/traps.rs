//! Refuses a linked program in which the handler of a trap could lose the hardware loop that it interrupts.
//!
//! A handler is a function with an `mret`, and all that jumps or runs on to it. It is safe if it reads each loop's `State`,
//! which is taken as saving it. Otherwise it must neither reach a hardware loop nor switch tasks.

use std::collections::BTreeSet;

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_runtime::rule::Role;
use isakit_runtime::{Backend, RawInst};
use object::{Object, ObjectSymbol};

use super::access::{self, Access};
use crate::carried::program::{Exit, FunctionId, Program, Step};
use crate::messages::{Diagnostic, Outcome, Severity, error};
use crate::selection::Meanings;
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::meaning::Tree;
use crate::selection::op::Op;
use crate::standard;

/// A program that defines this symbol is not checked.
const WAIVER: &str = "__isakit_loops_are_saved";

type Functions = BTreeSet<FunctionId>;

/// Whether a linked file may need the check, which takes another link.
pub(crate) fn may_be_in(backend: Backend, linked: impl FnOnce() -> Option<Vec<u8>>) -> bool {
    let is_needed = HardwareLoop::of(backend).is_some_and(|it| !it.is_restored_by_traps);
    let Some(word) = standard::instruction(backend, "MRET").filter(|_| is_needed).map(|it| it.example()) else {
        return false;
    };
    let has_none = |file: Vec<u8>| file.starts_with(b"\x7fELF") && !file.windows(4).any(|it| it == word.as_bytes());
    !linked().is_some_and(has_none)
}

/// `file` is a linked program that has its symbols and its relocations.
pub(crate) fn check(backend: Backend, file: &[u8]) -> Outcome {
    let unreadable = |cause: object::Error| error(format!("the linker's output cannot be read: {cause}"));
    let (meanings, symbols) = (Meanings::new(backend), object::File::parse(file).map_err(unreadable)?);
    let Some(hardware) = meanings.hardware_loop().filter(|_| !symbols.symbols().any(|it| it.name() == Ok(WAIVER)))
    else {
        return Ok(());
    };
    let program = Program::read(backend, file).map_err(unreadable)?;
    let checker = Checker::new(&meanings, hardware, &program);
    let loops = checker.having(|inst| hardware.setup(inst).is_some());
    if loops.is_empty() {
        return Ok(());
    }
    let (accesses, returns) = (access::all(&meanings, hardware), checker.having(|inst| checker.name(inst) == "MRET"));
    let errors: Vec<_> = returns.into_iter().filter_map(|id| checker.handler(id, &loops, &accesses)).collect();
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors.into_iter().chain(checker.notes(&accesses)).collect::<Vec<_>>().into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Jump,
    Call,
    /// To any function whose address is taken.
    Pointer,
}

struct Checker<'a> {
    meanings: &'a Meanings,
    hardware: &'a HardwareLoop,
    program: &'a Program,
    names: Vec<Option<&'static str>>,
    /// By function, where it leads and what leads to it.
    forward: Vec<BTreeSet<(FunctionId, Link)>>,
    backward: Vec<BTreeSet<(FunctionId, Link)>>,
}

fn reached(edges: &[BTreeSet<(FunctionId, Link)>], from: &Functions, farthest: Link) -> Functions {
    let (mut waiting, mut reached) = (Vec::from_iter(from.iter().copied()), Functions::new());
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            waiting.extend(edges[id.0].iter().filter(|(_, link)| *link <= farthest).map(|(next, _)| *next));
        }
    }
    reached
}

impl<'a> Checker<'a> {
    fn new(meanings: &'a Meanings, hardware: &'a HardwareLoop, program: &'a Program) -> Self {
        let is_start =
            |address: &&u64| program.at(**address).is_some_and(|id| program.functions[id.0].start == **address);
        let taken: Vec<_> = program.taken.iter().filter(is_start).filter_map(|&address| program.at(address)).collect();
        let (mut forward, mut backward) = (Vec::new(), vec![BTreeSet::new(); program.functions.len()]);
        for (index, function) in program.functions.iter().enumerate() {
            let mut own = BTreeSet::new();
            for step in &function.steps {
                match step.exit {
                    Exit::Branch(to) | Exit::Jump(to) => own.extend(program.at(to).map(|id| (id, Link::Jump))),
                    Exit::Call(to) => own.extend(program.at(to).map(|id| (id, Link::Call))),
                    Exit::IndirectCall | Exit::IndirectJump => own.extend(taken.iter().map(|&id| (id, Link::Pointer))),
                    Exit::Next | Exit::Return => {}
                }
            }
            let is_open = |exit| !matches!(exit, Exit::Jump(_) | Exit::IndirectJump | Exit::Return);
            // What follows its last jump is padding, unless it has a label of its own.
            let is_padding = |step: &Step| {
                step.inst.is_ok_and(|it| it.operands.iter().all(|&it| it == 0)) && step.exit == Exit::Next
            };
            if function.is_label
                && function.steps.iter().rfind(|it| !is_padding(it)).is_none_or(|last| is_open(last.exit))
            {
                own.extend(program.at(function.end).map(|id| (id, Link::Jump)));
            }
            own.iter().for_each(|&(to, link)| _ = backward[to.0].insert((FunctionId(index), link)));
            forward.push(own);
        }
        Self { meanings, hardware, program, names: standard::names(meanings.backend), forward, backward }
    }

    fn name(&self, inst: &RawInst) -> &str {
        self.names[inst.opcode].unwrap_or("")
    }

    fn having(&self, is_wanted: impl Fn(&RawInst) -> bool) -> Functions {
        let has = |id: &FunctionId| {
            self.program.functions[id.0].steps.iter().any(|it| it.inst.as_ref().is_ok_and(&is_wanted))
        };
        (0..self.program.functions.len()).map(FunctionId).filter(has).collect()
    }

    /// The functions that read `mepc`, and those that write it.
    fn using_return_address(&self) -> [Functions; 2] {
        let number = self.meanings.set().csrs.iter().find(|it| it.name == "mepc").map(|it| i64::from(it.number));
        let uses = |inst: &RawInst| self.name(inst).starts_with("CSRR") && Some(inst.operands[1]) == number;
        let writes = |inst: &RawInst| self.name(inst).starts_with("CSRRW") || inst.operands[2] != 0;
        [self.having(|inst| uses(inst) && inst.operands[0] != 0), self.having(|inst| uses(inst) && writes(inst))]
    }

    /// Whether an instruction gives the stack pointer a value that is not made from its old one.
    fn changes_stack(&self, inst: &RawInst, stack: Gprs) -> bool {
        let is_stack = |operand: usize| stack.has(Gpr::new(inst.operands[operand]));
        let adjusts = |tree: &Tree| match tree {
            Tree::Node(Op::Add | Op::Sub | Op::And, sides) => matches!(sides[0], Tree::Register(it) if is_stack(it)),
            _ => false,
        };
        match self.meanings.of(inst.opcode) {
            Some(meaning) => meaning.writes.iter().any(|(operand, tree)| is_stack(*operand) && !adjusts(tree)),
            None => self.name(inst).starts_with("CSRR") && is_stack(0),
        }
    }

    /// What is wrong with the handler that ends in a function.
    fn handler(&self, last: FunctionId, loops: &Functions, accesses: &[Access]) -> Option<Diagnostic> {
        let own = reached(&self.backward, &[last].into(), Link::Jump);
        let called = reached(&self.forward, &own, Link::Call);
        let reads =
            |access: &Access| !self.having(|inst| access.reads.iter().any(|it| it.is(inst))).is_disjoint(&called);
        let [readers, writers] = self.using_return_address();
        let has_read =
            !readers.is_disjoint(&called) || !readers.is_disjoint(&reached(&self.backward, &own, Link::Call));
        // Code that only ever writes `mepc` starts a task, and goes back to nothing.
        if accesses.iter().all(reads) || (!writers.is_disjoint(&own) && !has_read) {
            return None;
        }
        let name = |id: &FunctionId| &self.program.functions[id.0].name;
        let stack = Gprs::with_role(self.meanings.backend, Role::StackPointer);
        let switches =
            !writers.is_disjoint(&called) && !self.having(|inst| self.changes_stack(inst, stack)).is_disjoint(&called);
        let reaching = |link| reached(&self.forward, &own, link).intersection(loops).next().copied();
        let problem = match (reaching(Link::Call), reaching(Link::Pointer)) {
            (Some(id), _) => format!("it reaches one in `{}`", name(&id)),
            _ if switches => format!("it may switch between tasks, and `{}` has one", name(loops.first()?)),
            (_, Some(id)) => format!("a call through a pointer may reach one in `{}`", name(&id)),
            _ => return None,
        };
        let message = format!("`{}` returns from a trap without saving the hardware loops, and {problem}", name(&last));
        Some(Diagnostic::error(None, message))
    }

    fn notes(&self, accesses: &[Access]) -> [Diagnostic; 2] {
        let backend = self.meanings.backend;
        let mnemonic =
            self.hardware.setups.first().and_then(|it| backend.instruction(it.opcode)).map_or("", |it| it.mnemonic());
        let way = match accesses.iter().all(|it| !it.reads.is_empty() && !it.writes.is_empty()) {
            true => "save and restore each level's start, end and count with the other registers",
            false => {
                "no instructions can save and restore the loops: add some, or a `TrapEntry` and a `TrapReturn` that do"
            }
        };
        let notes = [
            format!("{way}, or compile with '--no-select={mnemonic}'"),
            format!("if no loop can be lost, link with '-Wl,--defsym={WAIVER}=1'"),
        ];
        notes.map(|note| Diagnostic::new(Severity::Note, None, note))
    }
}
