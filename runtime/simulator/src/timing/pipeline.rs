//! Follows the instructions that have run through an in-order pipeline, with a scoreboard of when each register is ready.

use isakit_ir::timing::Input;
use isakit_ir::{Detached, Interpreter};
use isakit_mc::machine::hart::{Hart, Register, Site};
use isakit_mc::machine::memory::Memory;
use isakit_runtime::Backend;
use rustc_hash::FxHashMap;

use super::block::{Block, Model};

/// The most that a `Timing`'s `Extra` adds, and the steps that working it out may take.
const MOST_EXTRA: u128 = 1 << 24;
const MOST_STEPS: u64 = 1 << 20;

pub struct Pipeline {
    model: Model,
    /// By `StateId`.
    homes: Vec<Option<Register>>,
    blocks: Vec<Block>,
    by_pc: FxHashMap<u64, BlockId>,
    /// That of the code which the blocks were made from, and of the hardware loops' ends in it.
    generation: u64,
    /// What the instructions of blocks that are gone have cost.
    spent: FxHashMap<Site, u64>,
    /// By slot.
    ready: Vec<u64>,
    /// When the next instruction may start.
    pub now: u64,
    has_jumped: bool,
}

#[derive(Clone, Copy)]
pub struct BlockId(usize);

/// How far a block has run.
pub struct Progress {
    pub finished: usize,
    /// What its first instruction's operands have added.
    pub extra: u64,
    pub split_accesses: u64,
    pub pc: u64,
}

impl Pipeline {
    pub fn new(model: Model, hart: &Hart) -> Self {
        let homes = model.set.library.world.states.iter().map(|state| hart.state(&state.name)).collect();
        let (ready, (blocks, by_pc, spent)) = (vec![0; model.slots()], Default::default());
        Self { model, homes, blocks, by_pc, generation: 0, spent, ready, now: 0, has_jumped: false }
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }

    /// The block at the hart's `pc`.
    pub fn find(&mut self, backend: Backend, hart: &Hart, memory: &Memory) -> BlockId {
        let generation = hart.head().generation + hart.head().loop_ends;
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.spent = self.cycles_by_site();
            (self.blocks, self.by_pc) = Default::default();
        }
        *self.by_pc.entry(hart.head().pc).or_insert_with_key(|&pc| {
            self.blocks.push(self.model.block(pc, backend, hart, memory));
            BlockId(self.blocks.len() - 1)
        })
    }

    /// What the operands of a block's first instruction add, before it has run. Code that traps adds nothing.
    pub fn extra(&self, id: BlockId, hart: &Hart) -> u64 {
        let (block, set) = (self.block(id), &self.model.set);
        let Some(body) = block.extra.and_then(|timing| self.model.core.timings[timing].extra.as_ref()) else {
            return 0;
        };
        let inst = &block.all[0].inst;
        let inputs = [0, 1].map(|index| match set.usages[inst.opcode].inputs.get(index) {
            Some(&Input::Immediate(operand)) => inst.operands[operand] as u128,
            Some(Input::Register(seat)) => {
                self.homes[seat.state.0].map_or(0, |it| hart.get(it.at(seat.index(&inst.operands))))
            }
            None => 0,
        });
        let inputs = inputs.map(|input| input & set.library.xlen.mask());
        Interpreter::new(&set.library, MOST_STEPS)
            .run(body, &inputs, &mut Detached)
            .map_or(0, |it| it.min(MOST_EXTRA) as u64)
    }

    pub fn account(&mut self, id: BlockId, Progress { finished, mut extra, split_accesses, pc }: Progress) {
        let (block, core) = (&mut self.blocks[id.0], &self.model.core);
        let Some(last) = finished.checked_sub(1) else { return };
        let mut late = u64::from(u32::from(self.has_jumped && block.is_split) * core.split_target);
        let length = block.all.len();
        for (index, timed) in block.all[..finished].iter_mut().enumerate() {
            let ready = timed.reads.iter().map(|slot| self.ready[slot.0 as usize] + u64::from(timed.lead));
            let start = ready.fold(self.now + u64::from(timed.fetch) + std::mem::take(&mut late), u64::max);
            let mut end = start + u64::from(timed.occupancy) + if timed.blocks { extra } else { 0 };
            let mut result = start + u64::from(timed.latency) + std::mem::take(&mut extra);
            if index == last {
                let splits = split_accesses * u64::from(core.split_access);
                self.has_jumped = finished == length && (timed.always_jumps || pc != timed.next);
                (end, result) = (end + splits + u64::from(u32::from(self.has_jumped) * timed.penalty), result + splits);
            }
            timed.writes.iter().for_each(|write| self.ready[write.slot.0 as usize] = result + u64::from(write.delay));
            timed.count += 1;
            timed.cycles += end - std::mem::replace(&mut self.now, end);
        }
    }

    /// Counts an instruction that no block has, such as a call to the host.
    pub fn account_plainly(&mut self, site: Option<Site>) {
        let cycles = u64::from(self.model.core.cycles);
        site.into_iter().for_each(|site| *self.spent.entry(site).or_default() += cycles);
        (self.now, self.has_jumped) = (self.now + cycles, false);
    }

    pub fn counts_splits(&self) -> bool {
        self.model.core.split_access > 0
    }

    pub fn cycles_by_site(&self) -> FxHashMap<Site, u64> {
        let mut all = self.spent.clone();
        for timed in self.blocks.iter().flat_map(|block| &block.all).filter(|timed| timed.count > 0) {
            *all.entry(Site { pc: timed.pc, opcode: timed.inst.opcode }).or_default() += timed.cycles;
        }
        all
    }
}
