//! Mines the dataflow of hot machine code for instructions that would stand for several.
//!
//! `flow` reads a function, `graph` lifts each of its hot blocks through the instructions' `Semantics`, and `search` finds
//! the groups of nodes that could be one instruction. Groups of one `shape` are gathered, `cover` chooses among the shapes, and
//! `field` among their constants. `space` and `text` make records of the result. All gains here are estimates.

mod cover;
mod expr;
mod field;
mod flow;
mod graph;
mod search;
mod semantics;
mod shape;
mod space;
mod text;

use isakit_compiler::internal::Meanings;
use isakit_runtime::Backend;
use isakit_simulator::Executed;
use rustc_hash::FxHashMap;

use self::field::Field;
use self::graph::Graph;
pub use self::shape::Shape;
pub use self::space::Space;
pub use self::text::{Definition, define};
use crate::binary::Binary;

/// A block is looked at if it has this share of a program's instructions.
const HOT: f64 = 1e-4;

/// What the hardware allows an instruction.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Of three, one is also the result's register, unless there is no result.
    pub reads: usize,
    pub fuses_memory: bool,
    pub depth: u32,
}

/// One place where a shape occurs.
struct Occurrence {
    program: usize,
    addresses: Vec<u64>,
    constants: Vec<i64>,
    dies: Vec<bool>,
    /// How often it runs, as a share of its program's instructions.
    weight: f64,
}

/// All that could be an instruction, in some programs.
pub struct Mine {
    limits: Limits,
    word: u32,
    programs: usize,
    shapes: FxHashMap<Shape, Vec<Occurrence>>,
}

#[derive(Clone)]
pub struct Candidate {
    pub shape: Shape,
    fields: Vec<Field>,
    /// The input that shares the result's register.
    tied: Option<usize>,
    /// What it would save and how often it would run, as shares of a program's instructions, summed over the programs.
    estimate: f64,
    pub runs: f64,
    /// The program and the address of each use, the best first.
    pub places: Vec<(usize, u64)>,
}

impl Mine {
    pub fn new(backend: Backend, limits: Limits) -> Self {
        Self { limits, word: backend.word_bits(), programs: 0, shapes: FxHashMap::default() }
    }

    /// Adds a program, and gives the share of its instructions that lie in code which can be compiled afresh.
    pub fn add(&mut self, backend: Backend, binary: &Binary<'_>, executed: &[Executed]) -> f64 {
        let (meanings, total) = (Meanings::new(backend), executed.iter().map(|it| it.count).sum::<u64>().max(1) as f64);
        let (mut reader, mut own) = (flow::Reader::new(&meanings, binary), 0.0);
        let counts: FxHashMap<_, _> = executed.iter().map(|it| (it.pc, it.count as f64 / total)).collect();
        let start = |it: &Executed| binary.function(it.pc).map(|function| function.range.start);
        for chunk in executed.chunk_by(|a, b| start(a) == start(b)) {
            let Some(function) = binary.function(chunk[0].pc).filter(|_| binary.is_from_clang(chunk[0].pc)) else {
                continue;
            };
            let share = chunk.iter().map(|it| it.count as f64 / total).sum::<f64>();
            own += share;
            for block in if share < HOT { Vec::new() } else { reader.blocks(&function.range) } {
                let weight = |pc: &u64| counts.get(pc).copied().unwrap_or(0.0);
                if block.instructions.iter().map(|it| weight(&it.pc)).sum::<f64>() < HOT {
                    continue;
                }
                search::groups(&Graph::new(&block, backend, binary), &self.limits, |group| {
                    let (addresses, constants, dies) = (group.addresses, group.constants, group.dies);
                    let occurrence = Occurrence {
                        program: self.programs,
                        weight: weight(&addresses[0]),
                        addresses,
                        constants,
                        dies,
                    };
                    self.shapes.entry(group.shape).or_default().push(occurrence);
                });
            }
        }
        self.programs += 1;
        own
    }
}
