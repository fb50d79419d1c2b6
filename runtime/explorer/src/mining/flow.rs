//! A function's machine code as basic blocks, with the registers that are live after each.

use std::collections::BTreeSet;
use std::ops::Range;

use isakit_compiler::internal::{Action, Gpr, Gprs, Meaning, Meanings};
use isakit_runtime::RawInst;
use isakit_runtime::rule::Role;
use rustc_hash::FxHashMap;

use crate::binary::Binary;
use crate::profile::target;

/// What a call is taken to read if its callee is not known.
const USUAL_ARGUMENTS: usize = 4;
/// How many calls deep a callee's arguments are looked for.
const CALL_DEPTH: u32 = 2;

pub struct Instruction<'m> {
    pub pc: u64,
    pub inst: RawInst,
    pub meaning: Option<&'m Meaning>,
    pub reads: Gprs,
    pub writes: Gprs,
    flow: Flow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Branch(u64),
    Jump(u64),
    /// Through a table, to any block that no other leads to.
    Indirect,
    Leave,
}

pub struct Block<'m> {
    pub instructions: Vec<Instruction<'m>>,
    pub live_after: Gprs,
    live_before: Gprs,
}

pub struct Reader<'m, 'f> {
    meanings: &'m Meanings,
    binary: &'m Binary<'f>,
    arguments: Gprs,
    preserved: Gprs,
    link: Gprs,
    /// The arguments that each function reads.
    parameters: FxHashMap<u64, Gprs>,
}

impl<'m, 'f> Reader<'m, 'f> {
    pub fn new(meanings: &'m Meanings, binary: &'m Binary<'f>) -> Self {
        let role = |role| Gprs::with_role(meanings.backend, role);
        let (preserved, link) = (role(Role::CalleeSaved) | role(Role::Reserved), role(Role::ReturnAddress));
        Self { meanings, binary, arguments: role(Role::Argument), preserved, link, parameters: FxHashMap::default() }
    }

    pub fn blocks(&mut self, function: &Range<u64>) -> Vec<Block<'m>> {
        self.blocks_at_depth(function, CALL_DEPTH)
    }

    fn blocks_at_depth(&mut self, function: &Range<u64>, depth: u32) -> Vec<Block<'m>> {
        let (mut pc, mut all) = (function.start, Vec::new());
        while let (true, Ok(decoded)) = (pc < function.end, self.meanings.backend.decode(self.binary.code_at(pc))) {
            all.push(self.instruction(pc, decoded.inst, function, depth));
            pc += decoded.size as u64;
        }
        let targets =
            all.iter().filter_map(|it| if let Flow::Branch(to) | Flow::Jump(to) = it.flow { Some(to) } else { None });
        let (targets, mut blocks): (BTreeSet<_>, Vec<Block<'m>>) = (targets.collect(), Vec::new());
        for instruction in all {
            let goes_on = |block: &&mut Block<'m>| block.flow() == Flow::Next && !targets.contains(&instruction.pc);
            match blocks.last_mut().filter(goes_on) {
                Some(block) => block.instructions.push(instruction),
                None => blocks.push(Block {
                    instructions: vec![instruction],
                    live_after: Gprs::NONE,
                    live_before: Gprs::NONE,
                }),
            }
        }
        find_live(&mut blocks);
        blocks
    }

    fn instruction(&mut self, pc: u64, inst: RawInst, function: &Range<u64>, depth: u32) -> Instruction<'m> {
        let (meaning, backend) = (self.meanings.of(inst.opcode), self.meanings.backend);
        let register = |operand: &usize| Gpr::new(inst.operands[*operand]);
        let Some(known) = meaning else {
            return Instruction { pc, inst, meaning, reads: self.arguments, writes: Gprs::NONE, flow: Flow::Next };
        };
        let mut reads = known.reads.iter().map(register).collect::<Gprs>() | known.uses;
        let mut writes = (known.writes.iter().map(|(operand, _)| register(operand)).collect::<Gprs>() | known.defs)
            - Gpr::ZERO.into();
        let to = target(backend, pc, &inst);
        let flow = match (&known.action, to.filter(|to| function.contains(to))) {
            (Action::Branch(_), Some(to)) => Flow::Branch(to),
            (Action::Jump, _) if !writes.is_empty() => {
                reads |= self.parameters(to, depth);
                writes = !self.preserved;
                Flow::Next
            }
            (Action::Jump, Some(to)) => Flow::Jump(to),
            (Action::Jump, None) if reads == self.link => {
                reads |= self.preserved | self.arguments.iter().take(2).collect();
                Flow::Leave
            }
            (Action::Jump, None) => {
                reads |= self.preserved | self.link | self.parameters(to, depth);
                if to.is_some() { Flow::Leave } else { Flow::Indirect }
            }
            _ => Flow::Next,
        };
        Instruction { pc, inst, meaning, reads, writes, flow }
    }

    /// The arguments that a callee reads. A guess only costs a candidate some of its estimate.
    fn parameters(&mut self, callee: Option<u64>, depth: u32) -> Gprs {
        let usual = self.arguments.iter().take(USUAL_ARGUMENTS).collect();
        let Some(function) = callee.and_then(|callee| self.binary.function(callee)) else { return usual };
        if depth > 0 && !self.parameters.contains_key(&function.range.start) {
            self.parameters.insert(function.range.start, usual);
            let live =
                self.blocks_at_depth(&function.range, depth - 1).first().map_or(usual, |entry| entry.live_before);
            self.parameters.insert(function.range.start, live & self.arguments);
        }
        self.parameters.get(&function.range.start).copied().unwrap_or(usual)
    }
}

impl Block<'_> {
    fn flow(&self) -> Flow {
        self.instructions.last().map_or(Flow::Next, |last| last.flow)
    }
}

fn find_live(blocks: &mut [Block<'_>]) {
    let starts: FxHashMap<_, _> = blocks.iter().enumerate().map(|(index, it)| (it.instructions[0].pc, index)).collect();
    let is_orphan = |index: &usize| *index > 0 && !matches!(blocks[index - 1].flow(), Flow::Next | Flow::Branch(_));
    let orphans: Vec<_> = (0..blocks.len()).filter(is_orphan).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let at_orphans = orphans.iter().fold(Gprs::NONE, |all, &index| all | blocks[index].live_before);
        for index in (0..blocks.len()).rev() {
            let before =
                |index: Option<&usize>| index.and_then(|&it| blocks.get(it)).map_or(Gprs::NONE, |it| it.live_before);
            let after = match blocks[index].flow() {
                Flow::Next => before(Some(&(index + 1))),
                Flow::Branch(to) => before(Some(&(index + 1))) | before(starts.get(&to)),
                Flow::Jump(to) => before(starts.get(&to)),
                Flow::Indirect => at_orphans,
                Flow::Leave => Gprs::NONE,
            };
            let live = blocks[index].instructions.iter().rev().fold(after, |live, it| (live - it.writes) | it.reads);
            has_changed |= live != blocks[index].live_before;
            (blocks[index].live_before, blocks[index].live_after) = (live, after);
        }
    }
}
