//! Reads the lines of a function as statements, with the generated parser.

use std::cell::RefCell;

use isakit_runtime::internal::Only;
use isakit_runtime::rule::{Effects, Port, Step};
use isakit_runtime::{ParseOptions, RawInst, Symbol};
use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::listing::{self, Line};
use super::statement::{BlockId, Flow, Freedom, LONGEST, Operand, Statement};
use crate::encoding::Intent;
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::meaning::{Action, Meaning};
use crate::selection::stage;
use crate::selection::target::Target;

pub(super) struct Reader<'a> {
    target: &'a Target<'a>,
    /// The instructions that LLVM knows, by mnemonic.
    natives: FxHashMap<&'static str, usize>,
    /// The instructions that selection on IR may have written.
    selected: FxHashMap<Intent, &'static Step>,
    parsed: RefCell<FxHashMap<String, Option<RawInst>>>,
}

impl<'a> Reader<'a> {
    pub fn new(target: &'a Target<'a>) -> Self {
        let natives = target.backend.instructions().filter(|&it| target.features.is_native(it));
        let steps = target.rules().iter().flat_map(|rule| rule.steps.get());
        Self {
            target,
            natives: natives.map(|it| (it.mnemonic(), it.opcode())).collect(),
            selected: steps.map(|step| (Intent::record(target.instruction(step).name()), step)).collect(),
            parsed: RefCell::default(),
        }
    }

    /// `blocks` finds a label of the function. A line that is not understood may read and write every register.
    pub fn statement(
        &self,
        convention: &Convention<'_>,
        (index, line): (usize, Line<'_>),
        blocks: &FxHashMap<&str, BlockId>,
    ) -> Statement<'a> {
        let statement = match line {
            Line::Instruction(code) => match code.split_once('\t') {
                Some(("call", callee)) => call(convention, index, Some(callee), Flow::Next),
                Some(("tail", callee)) => call(convention, index, Some(callee), Flow::Leave),
                _ => self.native(convention, index, code, blocks),
            },
            Line::Inline(text) => self.selected(index, text),
            Line::Barrier => Some(Statement { most_bytes: 0, ..Statement::opaque(index) }),
            _ => None,
        };
        let mut statement = statement.unwrap_or_else(|| {
            let label = if let Line::Instruction(code) = line { listing::target(code) } else { None };
            let block = label.and_then(|(_, label)| blocks.get(label));
            let most_bytes = if let Line::Instruction(_) = line { LONGEST } else { u32::MAX };
            Statement { flow: block.map_or(Flow::Next, |&it| Flow::Branch(it)), most_bytes, ..Statement::opaque(index) }
        });
        if !(statement.writes() & convention.reserved).is_empty() {
            // An interrupt may overwrite what lies below the stack pointer, so no load moves past a change of that.
            (statement.freedom, statement.is_barrier) = (Freedom::None, true);
            statement.uses |= statement.writes() & convention.reserved;
        }
        statement
    }

    fn parse(&self, text: &str, only: Only) -> Option<RawInst> {
        let mut options = ParseOptions::default();
        options.only = only;
        Some(self.target.backend.parse(text, &options, |_| Symbol::Undefined, &mut Silent).ok()?.inst)
    }

    /// A custom instruction may have the mnemonic of a standard one.
    pub fn parse_native(&self, text: &str) -> Option<RawInst> {
        if let Some(&known) = self.parsed.borrow().get(text) {
            return known;
        }
        let own = text.split('\t').next().and_then(|mnemonic| self.natives.get(mnemonic));
        let is_native = |inst: &RawInst| {
            self.target.backend.instruction(inst.opcode).is_some_and(|it| self.target.features.is_native(it))
        };
        let inst = own.and_then(|&opcode| self.parse(text, Only::Opcode(opcode)));
        let inst = inst.or_else(|| self.parse(text, Only::Any).filter(is_native));
        self.parsed.borrow_mut().insert(text.to_owned(), inst);
        inst
    }

    fn native(
        &self,
        convention: &Convention<'_>,
        line: usize,
        code: &str,
        blocks: &FxHashMap<&str, BlockId>,
    ) -> Option<Statement<'a>> {
        let (label, unlinked) = (listing::target(code), without_symbol(code));
        let inst = match (label, &unlinked) {
            (Some((start, _)), _) => self.parse_native(&format!("{start}0")),
            (_, Some(text)) => self.parse_native(text),
            _ => self.parse_native(code),
        }?;
        let meaning = self.target.meanings.of(inst.opcode)?;
        let mut statement = described(line, inst, meaning);
        let block = label.and_then(|(_, label)| blocks.get(label).copied());
        match meaning.action {
            Action::Branch(_) => statement.flow = Flow::Branch(block?),
            Action::Jump => return jump(convention, statement, block),
            Action::Load(bytes) if convention.may_be_volatile(bytes, false) => statement.hold(),
            Action::Store(bytes, _) if convention.may_be_volatile(bytes, true) => statement.hold(),
            Action::None | Action::Load(_) if statement.outputs.is_empty() => statement.hold(),
            Action::Other => statement.hold(),
            _ => {}
        }
        // One that names registers of its own, as `cm.mvsa01` does, takes only a few as operands.
        if !(meaning.uses | meaning.defs).is_empty() {
            statement.freedom = Freedom::None;
        }
        if unlinked.is_some() {
            (statement.meaning, statement.freedom) = (None, Freedom::None);
        }
        Some(statement)
    }

    /// The instruction on a line that selection has written.
    pub fn record(&self, text: &str) -> Option<(RawInst, &'static Step)> {
        let (code, comment) = text.split_at(text.find('#')?);
        let step = *self.selected.get(&Intent::read(comment.as_bytes()))?;
        Some((self.parse(code, Only::Opcode(step.usage.opcode))?, step))
    }

    /// A statement that selection on IR has written. Its `Semantics` may be missing, or not all that it does.
    fn selected(&self, line: usize, text: &str) -> Option<Statement<'a>> {
        let (inst, step) = self.record(text)?;
        let (usage, target) = (step.usage, self.target);
        let mut ports = usage.outputs.get().iter().chain(usage.inputs.get());
        if !usage.uses.get().is_empty() || !usage.defs.get().is_empty() || ports.any(|it| target.is_pair(it)) {
            return None;
        }
        let is_plain = stage::is_plain(target, step);
        Some(Statement {
            meaning: target.meanings.of(usage.opcode),
            freedom: if is_plain { Freedom::Registers } else { Freedom::None },
            is_changed: false,
            is_barrier: usage.effects != Effects::NONE || target.meanings.of(usage.opcode).is_none(),
            ..of_step(target, line, step, inst)
        })
    }
}

impl Statement<'_> {
    /// Keeps it, and keeps loads on their side of it.
    fn hold(&mut self) {
        (self.freedom, self.is_barrier) = (Freedom::Registers, true);
    }
}

/// A native instruction.
pub(super) fn described(line: usize, inst: RawInst, meaning: &Meaning) -> Statement<'_> {
    let operand = |&index: &usize| (inst.operands[index] != 0).then_some(Operand { index, class: Gprs::ALL });
    Statement {
        inst,
        meaning: Some(meaning),
        inputs: meaning.reads.iter().filter_map(operand).collect(),
        outputs: meaning.writes.iter().filter_map(|(index, _)| operand(index)).collect(),
        freedom: Freedom::Any,
        is_barrier: matches!(meaning.action, Action::Store(..)),
        ..Statement::fixed(line, meaning.uses, meaning.defs, Flow::Next)
    }
}

/// An instruction of a rule's result.
pub(super) fn of_step<'a>(target: &Target<'_>, line: usize, step: &Step, inst: RawInst) -> Statement<'a> {
    let operands = |ports: &[Port]| {
        let operand = |port: &Port| Some(Operand { index: port.operand, class: stage::class(target, port)? });
        ports.iter().filter(|port| inst.operands[port.operand] != 0).filter_map(operand).collect()
    };
    Statement {
        inst,
        inputs: operands(step.usage.inputs.get()),
        outputs: operands(step.usage.outputs.get()),
        freedom: Freedom::Registers,
        is_custom: true,
        is_changed: true,
        ..Statement::fixed(line, Gprs::NONE, Gprs::NONE, Flow::Next)
    }
}

fn call<'a>(convention: &Convention<'_>, line: usize, callee: Option<&str>, flow: Flow) -> Option<Statement<'a>> {
    let callee = callee.map(|name| name.strip_suffix("@plt").unwrap_or(name));
    let (arguments, owed) = (convention.read_by_call(callee), convention.owed);
    Some(match flow {
        Flow::Next => Statement::fixed(line, arguments?, !convention.preserved, flow),
        _ => Statement::fixed(line, arguments.map_or(Gprs::ALL, |it| it | owed), Gprs::NONE, flow),
    })
}

/// A jump, a return, or a call through a register.
fn jump<'a>(convention: &Convention<'_>, own: Statement<'a>, block: Option<BlockId>) -> Option<Statement<'a>> {
    let (line, base, link) = (own.line, own.reads(), own.writes());
    let statement = match block {
        Some(block) if link.is_empty() => Statement::fixed(line, Gprs::NONE, Gprs::NONE, Flow::Jump(block)),
        None if link.is_empty() && base == convention.link => {
            Statement::fixed(line, convention.read_by_return(), Gprs::NONE, Flow::Leave)
        }
        // It pops the frame, with the return address and some of what the caller needs.
        None if !(link & convention.link).is_empty() && !(link & convention.reserved).is_empty() => {
            Statement::fixed(line, convention.read_by_return() - link, link, Flow::Leave)
        }
        _ if base.is_empty() => return None,
        None if link.is_empty() => call(convention, line, None, Flow::Indirect)?,
        None if link == convention.link => call(convention, line, None, Flow::Next)?,
        _ => return None,
    };
    Some(Statement { uses: (statement.uses | base) - Gpr::ZERO.into(), ..statement })
}

/// The text with 0 in the place of `%lo(symbol)` or the like, if it has one.
fn without_symbol(code: &str) -> Option<String> {
    let start = code.find('%')?;
    // A base register follows in brackets of its own.
    let end = code.rfind(")(").map_or(code.len(), |at| at + 1);
    Some(format!("{}0{}", &code[..start], code.get(end..)?))
}

/// Drops the parser's reasons.
struct Silent;

impl std::fmt::Write for Silent {
    fn write_str(&mut self, _: &str) -> std::fmt::Result {
        Err(std::fmt::Error)
    }
}
