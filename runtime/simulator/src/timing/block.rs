//! A stretch of instructions whose times are known before it runs, but for its first one's operands and its last one's jump.

use isakit_ir::timing::{Core, Flow, Seat, Usage};
use isakit_ir::{Cell, InstructionSet};
use isakit_mc::machine::hart::Hart;
use isakit_mc::machine::memory::Memory;
use isakit_runtime::{Backend, Owner, RawInst};

use crate::fetched::Fetched;

/// Less than the interpreter's longest.
const LONGEST: usize = 64;

/// A register's place on the scoreboard.
#[derive(Clone, Copy)]
pub struct Slot(pub u32);

pub struct Write {
    pub slot: Slot,
    /// The cycles by which it is later than the instruction's result.
    pub delay: u32,
}

pub struct Timed {
    pub pc: u64,
    pub next: u64,
    pub inst: RawInst,
    pub reads: Box<[Slot]>,
    pub writes: Box<[Write]>,
    /// The cycles by which fetching it holds it up.
    pub fetch: u32,
    /// How many cycles before it starts it needs what it reads.
    pub lead: u32,
    /// The cycles until the next may start, and until its result.
    pub occupancy: u32,
    pub latency: u32,
    pub blocks: bool,
    /// What a jump adds.
    pub penalty: u32,
    pub always_jumps: bool,
    /// How often it has finished, and the cycles that it has cost.
    pub count: u64,
    pub cycles: u64,
}

#[derive(Default)]
pub struct Block {
    pub all: Vec<Timed>,
    /// The first's `Timing`, if that has `Extra`.
    pub extra: Option<usize>,
    /// The first may read the count of cycles.
    pub is_ordered: bool,
    /// The first lies in two words.
    pub is_split: bool,
}

/// What all of a core's blocks are made from.
pub struct Model {
    pub core: Core,
    pub set: InstructionSet,
    /// An access may be to a timer, which must then know the cycles before it.
    pub has_devices: bool,
    /// By opcode, the core's `Timing` that holds.
    timings: Vec<Option<usize>>,
    /// By opcode.
    is_custom: Vec<bool>,
    /// By `StateId`, its first slot, and then the number of slots.
    starts: Vec<u32>,
}

impl Model {
    pub fn new(core: Core, set: InstructionSet, backend: Backend, has_devices: bool) -> Self {
        let mut timings = vec![None; set.usages.len()];
        for (index, timing) in core.timings.iter().enumerate() {
            timing.opcodes.iter().for_each(|&opcode| timings[opcode] = Some(index));
        }
        // A pair at the end of its file may name one register more.
        let sizes = set.library.world.states.iter().map(|state| state.length.unwrap_or(1) as u32 + 1);
        let ends = sizes.scan(0, |end, size| Some(*end + size).inspect(|&new| *end = new));
        let is_custom = backend.instructions().map(|it| it.owner() != Owner::Library).collect();
        Self { core, timings, is_custom, starts: [0].into_iter().chain(ends).collect(), set, has_devices }
    }

    pub fn slots(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// `None` for a constant register.
    fn slot(&self, seat: Seat, inst: &RawInst) -> Option<Slot> {
        let (index, starts) = (seat.index(&inst.operands), &self.starts[seat.state.0..]);
        let slot = starts[0] + index as u32;
        (slot < starts[1] && !self.set.constants.contains(&Cell { state: seat.state, index })).then_some(Slot(slot))
    }

    /// It is empty if there is no instruction at `pc` that decodes exactly.
    pub fn block(&self, mut pc: u64, backend: Backend, hart: &Hart, memory: &Memory) -> Block {
        let (mut block, word) = (Block::default(), u64::from(backend.word_bits() / 8));
        let is_split = |it: Fetched| it.pc % word + it.word.as_bytes().len() as u64 > word;
        while let Some(fetched @ Fetched { word: bytes, inst: Some(inst), .. }) = Fetched::at(pc, backend, memory) {
            let (usage, size) = (&self.set.usages[inst.opcode], bytes.as_bytes().len() as u64);
            let extra = self.timings[inst.opcode].filter(|&timing| self.core.timings[timing].extra.is_some());
            if block.all.is_empty() {
                (block.extra, block.is_ordered, block.is_split) = (extra, usage.is_ordered, is_split(fetched));
            } else if extra.is_some() || usage.is_ordered || self.has_devices && (usage.loads || usage.stores) {
                break;
            }
            let next = pc.wrapping_add(size) & (u64::MAX >> (64 - backend.word_bits()));
            let mut timed = self.timed(pc, next, inst, usage);
            timed.fetch = u32::from(is_split(fetched)) * self.core.split_fetch;
            // The next instruction is fetched before the branch is decided.
            if usage.flow == Flow::Branch && Fetched::at(next, backend, memory).is_some_and(is_split) {
                timed.penalty += self.core.split_fetch;
            }
            block.all.push(timed);
            let may_set_up = self.set.hardware_loop.as_ref().is_some_and(|it| it.users.contains(&inst.opcode));
            if usage.flow != Flow::Next || block.all.len() == LONGEST || may_set_up || hart.may_end_loop(next) {
                break;
            }
            pc = next;
        }
        block
    }

    fn timed(&self, pc: u64, next: u64, inst: RawInst, usage: &Usage) -> Timed {
        let (core, timing) = (&self.core, self.timings[inst.opcode].map(|timing| &self.core.timings[timing]));
        let plain = core.cycles + u32::from(self.is_custom[inst.opcode]) * core.custom;
        let own = timing.map_or(plain + usage.latency.map_or(0, |latency| latency - 1), |timing| timing.cycles);
        let memory = u32::from(usage.loads) * core.load + u32::from(usage.stores) * core.store;
        let blocks = timing.map_or(core.blocks, |timing| timing.blocks);
        let write = |&(seat, is_loaded): &(Seat, bool)| {
            Some(Write { slot: self.slot(seat, &inst)?, delay: u32::from(is_loaded) * core.load_use })
        };
        Timed {
            pc,
            next,
            inst,
            reads: usage.reads.iter().filter_map(|&seat| self.slot(seat, &inst)).collect(),
            writes: usage.writes.iter().filter_map(write).collect(),
            fetch: 0,
            lead: u32::from(usage.flow == Flow::IndirectJump) * core.jump_use,
            occupancy: if blocks { own } else { own.min(core.cycles) } + memory,
            latency: own + memory,
            blocks,
            penalty: match usage.flow {
                Flow::Next => 0,
                Flow::Branch => core.taken_branch,
                Flow::Jump => core.jump,
                Flow::IndirectJump => core.indirect_jump,
            },
            always_jumps: matches!(usage.flow, Flow::Jump | Flow::IndirectJump),
            count: 0,
            cycles: 0,
        }
    }
}
