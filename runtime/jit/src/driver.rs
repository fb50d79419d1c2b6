//! Takes turns between the interpreter and compiled code, and decides what to compile.

use isakit_mc::machine::hart::{Hart, Site};
use isakit_mc::machine::memory::Memory;
use isakit_runtime::Backend;
use isakit_runtime::internal::{self, Stop};

use crate::code::{Code, Exit};
use crate::host;
use crate::layout::{COUNTERS, Layout};
use crate::plan::{Checks, MOST_STEPS, Node, Plan, STEPS_PER_NODE};
use crate::profile::{Profile, Thresholds};
use crate::workers::{Done, Workers};

/// Past this many bytes of code, or this many regions, all are dropped.
const MOST_CODE: usize = 64 << 20;
const MOST_REGIONS: u32 = 1 << 14;
/// A turn of the interpreter costs about as much as so many of its instructions.
const TURN: u64 = 30;
/// About a millisecond's worth.
const NEEDLESS_FAULTS: u64 = 300;

/// When code is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Once it is hot, on other threads.
    #[default]
    WhenHot,
    /// For tests: as soon as it has run, and a region that cannot be compiled is a panic.
    AtOnce,
}

/// The choices in how a hart is run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// When code is compiled.
    pub pace: Pace,
    /// Whether compiled code counts instructions by opcode.
    pub counts: bool,
    /// Whether the host's page protection may check accesses.
    pub guards: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { pace: Pace::WhenHot, counts: true, guards: true }
    }
}

/// Runs one hart on one memory.
pub struct Jit {
    backend: Backend,
    settings: Settings,
    layout: Layout,
    profile: Profile,
    code: Code,
    /// They start with the first hot code.
    workers: Option<Workers>,
    /// That of the code that has been profiled and compiled.
    generation: u64,
    /// Goes up whenever all code is dropped. A plan from before that is of no use.
    era: u64,
    next_id: u32,
    next_counter: usize,
    /// How many more instructions are interpreted before the next profile.
    until_profile: u64,
    /// Entries at which the interpreter has been let to decode a block.
    readmitted: Vec<u64>,
    needless_faults: u64,
    compiled: u64,
}

impl Pace {
    fn thresholds(self) -> Thresholds {
        match self {
            Self::WhenHot => Thresholds { hot: 500, warm: 16 },
            Self::AtOnce => Thresholds { hot: 1, warm: 1 },
        }
    }

    /// The instructions between two profiles, each of which reads all that are decoded.
    fn slice(self, decoded: usize) -> u64 {
        match self {
            Self::WhenHot => (16 * decoded as u64).max(1 << 17),
            // The interpreter keeps no block that it decodes for a budget below 128.
            Self::AtOnce => (decoded as u64 / 4).max(400),
        }
    }
}

impl Jit {
    /// `None` on a host for which there is no compiler.
    pub fn new(backend: Backend, hart: &mut Hart, memory: &mut Memory, settings: Settings) -> Option<Self> {
        let layout = Layout::of(hart, memory).filter(|_| host::IS_SUPPORTED)?;
        Some(Self {
            backend,
            settings,
            code: Code::new(layout.clone(), hart),
            layout,
            profile: Profile::default(),
            workers: None,
            generation: hart.head().generation,
            era: 0,
            next_id: 1,
            next_counter: 0,
            until_profile: settings.pace.slice(0),
            readmitted: Vec::new(),
            needless_faults: 0,
            compiled: 0,
        })
    }

    /// How many instructions have finished in compiled code.
    pub fn compiled(&self) -> u64 {
        self.compiled
    }

    /// How many of those each instruction has had.
    pub fn counts(&mut self, hart: &mut Hart) -> impl Iterator<Item = (Site, u64)> + use<> {
        self.code.read_counters(hart);
        self.code.counts.clone().into_iter()
    }

    /// As [`Hart::run`].
    pub fn run(&mut self, hart: &mut Hart, memory: &mut Memory, budget: u64) -> Stop {
        hart.prepare(memory);
        if self.workers.is_some() {
            self.guard(hart, memory);
        }
        let start = hart.head().retired;
        loop {
            let before = hart.head().retired;
            let left = budget - before.wrapping_sub(start);
            if left == 0 {
                return Stop::Budget;
            }
            if hart.head().generation != self.generation {
                self.forget(hart);
            }
            let exit = self.run_code(hart, memory, left);
            let ran = hart.head().retired.wrapping_sub(before);
            self.compiled += ran;
            let stop = match (exit, left - ran) {
                (Some(Exit::Jump), _) | (_, 0) => continue,
                // Regions need more fuel than that.
                (Some(Exit::Stop), left) if left < MOST_STEPS as u64 && ran == 0 => self.finish(hart, memory, left),
                (Some(Exit::Fault { length }), left) => self.retry(hart, memory, left.min(length.into())),
                (Some(Exit::Stop), _) => self.finish(hart, memory, 1),
                (None, left) => self.interpret(hart, memory, left),
            };
            if stop != Stop::Budget {
                return stop;
            }
        }
    }

    #[expect(unsafe_code, reason = "running compiled code")]
    fn run_code(&mut self, hart: &mut Hart, memory: &Memory, budget: u64) -> Option<Exit> {
        let target = self.workers.as_ref()?.target.get()?.as_ref()?;
        let flags = target.set.library.world.float_flags.map(|state| target.homes[state.0].first.offset);
        if budget >= MOST_STEPS as u64 {
            self.readmitted.drain(..).for_each(|pc| hart.divert(pc));
        }
        // SAFETY: `run` has prepared the hart and guarded memory, and a change that needs other checks drops the code.
        unsafe { self.code.run(hart, memory, budget, flags) }
    }

    /// Interprets up to an instruction that has faulted. A fault is slow, so if many prove needless, code checks for itself.
    fn retry(&mut self, hart: &mut Hart, memory: &mut Memory, budget: u64) -> Stop {
        let stop = self.finish(hart, memory, budget);
        self.needless_faults += u64::from(stop == Stop::Budget);
        if self.settings.guards && self.needless_faults > NEEDLESS_FAULTS + (self.compiled >> 16) {
            self.settings.guards = false;
            self.forget(hart);
        }
        stop
    }

    /// Interprets a few instructions, whether or not there is code for them.
    fn finish(&mut self, hart: &mut Hart, memory: &mut Memory, budget: u64) -> Stop {
        hart.run_until(memory, budget, |pc| {
            self.readmitted.extend((self.code.has(pc) && !self.readmitted.contains(&pc)).then_some(pc));
            false
        })
    }

    /// Interprets until there is code for the next block.
    fn interpret(&mut self, hart: &mut Hart, memory: &mut Memory, budget: u64) -> Stop {
        let before = hart.head().retired;
        let is_waiting = self.workers.as_ref().is_some_and(|workers| workers.backlog > 0);
        let slice = self.until_profile.min(if is_waiting { 1 << 14 } else { u64::MAX });
        let stop = hart.run_until(memory, budget.min(slice), |pc| self.code.has(pc));
        let cost = hart.head().retired.wrapping_sub(before) + TURN;
        self.until_profile = self.until_profile.saturating_sub(cost);
        if hart.head().generation != self.generation {
            self.forget(hart);
        }
        if self.until_profile == 0 {
            self.plan(hart, memory);
        }
        self.install(hart);
        stop
    }

    fn plan(&mut self, hart: &mut Hart, memory: &mut Memory) {
        let (pace, thresholds) = (self.settings.pace, self.settings.pace.thresholds());
        self.until_profile = pace.slice(hart.profile(|visit| self.profile.add(visit, thresholds)));
        if self.is_full() {
            return self.forget(hart);
        }
        let hot = self.profile.take_hot();
        if !hot.is_empty() {
            self.guard(hart, memory);
        }
        for seed in hot {
            let is_full = self.is_full();
            let workers =
                self.workers.get_or_insert_with(|| Workers::start(self.backend, &self.layout, pace == Pace::AtOnce));
            // With a short queue, what is compiled next is what is hot by then.
            let is_busy = pace == Pace::WhenHot && workers.backlog > 4 * workers.threads;
            if is_busy || is_full {
                return;
            }
            let mut nodes = self.profile.region(seed, thresholds.warm, self.backend, memory);
            nodes.iter_mut().for_each(|node| node.asks = hart.head().asking[internal::Hart::hash(node.pc)] != 0);
            if nodes.is_empty() {
                continue;
            }
            let checks = Checks {
                loads: !self.settings.guards || memory.has_unreadable_code() || memory.has_slow_loads(),
                stores: !self.settings.guards,
                avoids_code: memory.has_writable_code() || memory.slow_stores_end() > 0,
            };
            let has_limit = memory.size().ilog2() < self.backend.word_bits();
            let counters = self.settings.counts.then_some(self.next_counter);
            self.next_counter += STEPS_PER_NODE * nodes.len();
            // An operand may be the distance to the end that its instruction sets.
            let near = |node: &Node| {
                node.inst.operands.map(|it| node.pc.wrapping_add_signed(it)).into_iter().chain([node.next])
            };
            let loop_ends = nodes.iter().flat_map(near).filter(|&address| hart.may_end_loop(address)).collect();
            workers.send(Plan {
                id: self.next_id,
                era: self.era,
                nodes,
                loop_ends,
                checks,
                rules: hart.head().rules,
                has_limit,
                counters,
            });
            self.next_id += 1;
        }
    }

    fn is_full(&self) -> bool {
        self.code.size > MOST_CODE || self.next_counter + MOST_STEPS > COUNTERS || self.next_id >= MOST_REGIONS
    }

    /// Has the host check accesses. Once it cannot, all code checks them by itself.
    fn guard(&mut self, hart: &mut Hart, memory: &mut Memory) {
        if self.settings.guards && !(host::catch_faults() && memory.guard()) {
            self.settings.guards = false;
            self.forget(hart);
        }
    }

    fn install(&mut self, hart: &mut Hart) {
        let waits = self.settings.pace == Pace::AtOnce;
        while let Some(Done { plan, region }) = self.workers.as_mut().and_then(|workers| workers.receive(waits)) {
            let all: Vec<_> = plan.nodes.iter().map(|node| node.pc).collect();
            match region {
                _ if plan.era != self.era => {}
                Ok(region) => {
                    self.profile.settle(&all, &region.entries);
                    self.code.install(hart, &plan, region);
                }
                Err(why) if waits => panic!("the region at {:#x} cannot be compiled: {why}", all[0]),
                Err(_) => self.profile.settle(&all, &[]),
            }
        }
    }

    /// Drops all code, and the profile.
    fn forget(&mut self, hart: &mut Hart) {
        self.code.clear(hart);
        (self.profile, self.readmitted, self.generation) = (Profile::default(), Vec::new(), hart.head().generation);
        (self.era, self.next_id, self.next_counter) = (self.era + 1, 1, 0);
    }
}
