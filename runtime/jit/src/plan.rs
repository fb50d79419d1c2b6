//! What the driver asks a compiler for, and what it gets back.

use isakit_runtime::RawInst;
use isakit_runtime::internal::Rules;
use memmap2::Mmap;
use rustc_hash::FxHashSet;

use crate::context::Request;

/// A region has at most this many instructions, so that it compiles in a few milliseconds.
pub const MOST_NODES: usize = 600;

/// An instruction may be compiled again in the arm of a choice, up to this many steps in all.
pub const STEPS_PER_NODE: usize = 2;
pub const MOST_STEPS: usize = STEPS_PER_NODE * MOST_NODES;

/// Which accesses compiled code must check by itself. The host checks the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Checks {
    pub loads: bool,
    pub stores: bool,
    /// A store that the host checks must also fault unless it lies past the writable code, and past all that the
    /// bus is asked about.
    pub avoids_code: bool,
}

/// Some instructions to compile as one function. The first is an entry.
pub struct Plan {
    pub id: u32,
    /// The driver's, when the plan was made.
    pub era: u64,
    pub nodes: Vec<Node>,
    /// Addresses at which a hardware loop may end. They include any that follows a node.
    pub loop_ends: FxHashSet<u64>,
    pub checks: Checks,
    pub rules: Rules,
    /// Whether some addresses lie past the guest's memory.
    pub has_limit: bool,
    /// The first of its counters, if instructions are counted. It has one for each step.
    pub counters: Option<usize>,
}

/// An instruction, and how it has run. Only the speed of the code depends on the profile.
pub struct Node {
    pub pc: u64,
    /// The address after it.
    pub next: u64,
    pub inst: RawInst,
    pub runs: u64,
    pub jumps: u64,
    pub targets: Vec<Target>,
    /// It may have reached a device, for which a fault of the host's is too slow.
    pub asks: bool,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub pc: u64,
    pub jumps: u64,
}

pub struct Region {
    pub code: Mmap,
    /// The guest's address of each entry.
    pub entries: Vec<u64>,
    pub steps: Vec<Step>,
    pub sites: Vec<Site>,
    /// In the order of their offsets.
    pub faults: Vec<Fault>,
    /// The code points to them.
    #[expect(clippy::vec_box, dead_code, reason = "their addresses are in the code")]
    pub requests: Vec<Box<Request>>,
}

/// A compiled instruction. Counts are settled only where paths join, so the steps between form a tree, in which
/// each has one counter for the paths that end after it.
#[derive(Clone, Copy)]
pub struct Step {
    pub pc: u64,
    pub opcode: usize,
    /// An earlier one.
    pub parent: Option<usize>,
}

/// Where a region can stop, before an instruction that the interpreter must run.
#[derive(Clone, Copy)]
pub struct Site {
    pub pc: u64,
    /// The last step that has finished, if it has not been settled.
    pub after: Option<usize>,
    /// How many instructions have finished that the fuel does not show.
    pub owed: u32,
    /// How many instructions the interpreter must run from here, at most, to reach the one that stopped it.
    pub length: u32,
    /// The instruction has logged what it overwrote.
    pub rolls_back: bool,
}

/// One of the host's instructions that can fault.
#[derive(Clone, Copy)]
pub struct Fault {
    pub offset: u32,
    pub site: usize,
}
