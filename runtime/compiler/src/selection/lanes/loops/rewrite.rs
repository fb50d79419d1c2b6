//! Writes the blocks that take a loop's place.
//!
//! ```text
//! guard ─► vector ─► middle ─► join     The guard has the loop's label, so no branch to it changes.
//!   └────► scalar ◄────┘        ▲       The scalar loop is the old one. It does what is left over,
//!             └─────────────────┘       or all of it if the guard fails.
//! ```

use isakit_runtime::dag::Type;
use rustc_hash::FxHashMap;

use super::body::Body;
use super::guard::{Counts, held_type};
use super::plan::{Carried, Plan};
use super::reduction::Reduction;
use crate::builtins::intrinsic::ir_type;
use crate::ir::words::renamed;
use crate::ir::{self, Arithmetic, Block, Instruction, MetadataId, Operand, Predicate, Value};
use crate::selection::early::{Code, Extension, Held, Line};
use crate::selection::lanes::number::Binary;
use crate::selection::lanes::range::Reading;
use crate::selection::lanes::write::{Writer, Written, extension};

/// Stands where the `!llvm.loop` of a new loop goes, once the module can be given nodes.
pub(super) const MARK: &str = ", !isakit.loop";

pub(super) struct Rewriter<'r, 'f, 'g, 'a> {
    pub body: &'r Body<'f, 'a>,
    pub plan: &'r Plan<'g, 'a>,
    pub writer: Writer<'r, 'g, 'a>,
}

pub(super) struct Rewritten {
    pub blocks: Vec<Block>,
    /// What the rest of the function must now call the loop's values, and its block.
    pub names: FxHashMap<String, String>,
    pub matches: Vec<Written>,
    /// The old loop's metadata.
    pub properties: Option<MetadataId>,
}

/// The labels of the new blocks.
struct Labels {
    guard: String,
    vector: String,
    middle: String,
    scalar: String,
    join: String,
}

impl<'r, 'f, 'g, 'a> Rewriter<'r, 'f, 'g, 'a> {
    pub fn new(body: &'r Body<'f, 'a>, plan: &'r Plan<'g, 'a>, code: &'r mut Code) -> Self {
        Self { body, plan, writer: Writer::new(&plan.cover, body.facts, code) }
    }

    /// `least` is given what one round of the vector loop computes with, and says for how many trips it should run.
    pub fn write<E>(mut self, least: impl FnOnce(&Writer<'_, '_, '_>) -> Result<u32, E>) -> Result<Rewritten, E> {
        let (body, mut fresh) = (self.body, || self.writer.code.fresh());
        let guard = format!("%{}", body.label);
        let labels = Labels { guard, vector: fresh(), middle: fresh(), scalar: fresh(), join: fresh() };
        let mut names: FxHashMap<_, _> = body.results.iter().map(|own| (own.value.to_string(), fresh())).collect();
        let branch = &body.instructions()[body.instructions().len() - 1];
        self.writer.code.lines.clear();
        self.writer.code.location = branch.location();

        self.first_iteration(&names);
        let counts = self.counts();
        let (is_safe, first) = (self.is_safe(&counts), self.writer.given.clone());
        let guard = std::mem::take(&mut self.writer.code.lines);
        let accumulators = self.vector_loop(&labels, &counts);
        let (vector, least) = (self.block(&labels.vector), least(&self.writer)?);

        self.writer.given = first;
        let mut last = FxHashMap::default();
        for ((reduction, carried), own) in body.reductions.iter().zip(&self.plan.carried).zip(accumulators) {
            last.insert(reduction.next, self.fold(reduction, carried, own, &counts));
        }
        for store in body.fixed.iter().filter(|access| access.is_store) {
            let address = self.first(Operand::new(ir::Type::Pointer, store.address));
            self.writer
                .code
                .write(format_args!("store {}, {address}, align {}", last[&store.value.value], store.align), true);
        }
        let final_trip = self.writer.apply(Arithmetic::Add, &counts.whole, -1);
        let mut after = |own: Operand<'a>, next: Value<'a>, trips: &Held| match last.get(&next) {
            Some(reduced) => reduced.text.clone(),
            None => self.after(own, trips).text,
        };
        let resumed: Vec<_> = body.phis.iter().map(|phi| after(phi.own, phi.next, &counts.whole)).collect();
        let results: Vec<_> = body.results.iter().map(|&own| after(own, own.value, &final_trip)).collect();
        let is_done = self.compare(Predicate::Eq, &counts.whole, &counts.all.text);
        self.branch(&is_done, [&labels.join, &labels.scalar], "");
        let middle = self.block(&labels.middle);

        self.writer.code.lines = guard;
        let is_long = self.compare(Predicate::Uge, &counts.all, least);
        let is_taken = self.writer.apply(Arithmetic::And, &is_long, is_safe.text);
        self.branch(&is_taken, [&labels.vector, &labels.scalar], "");
        let (guard, scalar) = (self.block(&labels.guard), self.scalar_loop(&labels, &resumed));

        names.insert(labels.guard.clone(), labels.join.clone());
        for (own, result) in body.results.iter().zip(results) {
            let edges = format!("[ {result}, {} ], [ {}, {} ]", labels.middle, own.value, labels.scalar);
            self.writer.code.write(format_args!("{} = phi {} {edges}", names[&own.value.to_string()], own.ty), true);
        }
        self.writer.code.write(format_args!("br label %{}", body.exit), true);
        let blocks = vec![guard, vector, middle, scalar, self.block(&labels.join)];
        Ok(Rewritten { blocks, names, matches: self.writer.matches, properties: branch.attachment("llvm.loop") })
    }

    fn block(&mut self, label: &str) -> Block {
        Block::new(label[1..].to_owned(), self.writer.code.lines.drain(..).map(|line| line.instruction).collect())
    }

    fn branch(&mut self, condition: &Held, [yes, no]: [&str; 2], mark: &str) {
        self.writer.code.write(format_args!("br {condition}, label {yes}, label {no}{mark}"), true);
    }

    /// A value that has a step, after so many trips.
    fn after(&mut self, own: Operand<'a>, trips: &Held) -> Held {
        let (first, by) = (self.first(own), self.body.steps.of(own.value).map_or(0, |step| step.by));
        if by == 0 {
            return first;
        }
        // In 64 bits, so that the step is a constant of its type.
        let trips = self.writer.code.convert(trips.clone(), Type::Int(64), Extension::Zero);
        let distance = self.writer.apply(Arithmetic::Mul, &trips, by);
        match first.ty {
            Type::Pointer => self.writer.code.define(first.ty, format_args!("getelementptr i8, {first}, {distance}")),
            Type::Int(1) => {
                let bit = self.writer.code.define(first.ty, format_args!("trunc {distance} to i1"));
                self.writer.apply(Arithmetic::Add, &first, bit.text)
            }
            _ => {
                let distance = self.writer.code.convert(distance, first.ty, Extension::Any);
                self.writer.apply(Arithmetic::Add, &first, distance.text)
            }
        }
    }

    /// Gives the last values of each reduction's accumulators.
    fn vector_loop(&mut self, labels: &Labels, counts: &Counts) -> Vec<Vec<Held>> {
        let (body, plan, shape) = (self.body, self.plan, self.plan.shape);
        let (offset, mut phis) = (Held { ty: counts.bytes.ty, text: self.writer.code.fresh() }, Vec::new());
        let location = self.writer.code.location.clone();
        for (access, stored) in body.streams.iter().zip(&plan.stored) {
            self.writer.code.location = body.instructions()[access.position].location();
            let start = self.first(Operand::new(ir::Type::Pointer, access.address));
            let address =
                self.writer.code.define(Type::Pointer, format_args!("getelementptr inbounds i8, {start}, {offset}"));
            let align = if plan.cover.graph.target.allows_misaligned() { 1 } else { shape.total() / 8 };
            if let Some(value) = stored.map(|value| self.writer.value(value)) {
                self.writer.code.write(format_args!("store {value}, {address}, align {align}"), true);
            } else {
                let load = format_args!("load i{}, {address}, align {align}", shape.total());
                let loaded = self.writer.code.define(shape.packed(), load);
                let frozen = self.writer.frozen(&loaded);
                self.writer.given.insert(access.value.value, frozen);
            }
        }
        self.writer.code.location = location;
        let mut phi = |own: &Held, start: String, next: &Held| {
            let edges = format!("[ {start}, {} ], [ {}, {} ]", labels.guard, next.text, labels.vector);
            phis.push(Instruction::new(format!("{} = phi {} {edges}", own.text, ir_type(own.ty))));
        };
        let mut accumulators = Vec::new();
        for (reduction, carried) in body.reductions.iter().zip(&plan.carried) {
            let (ty, bits, mut all) = (held_type(reduction.phi.ty), reduction.reading.bits, Vec::new());
            match carried {
                Carried::Lanes { next, reading } => {
                    let own = Held { ty: shape.packed(), text: self.writer.code.fresh() };
                    self.writer.given.insert(reduction.phi.value, own.clone());
                    all.push(self.writer.value(*next));
                    phi(&own, shape.repeat(neutral(reduction.op, *reading)).to_string(), &all[0]);
                }
                // The terms that have no factor share the first accumulator, and each other has its own.
                Carried::Sum(terms) => {
                    let (plain, scaled): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.factors.is_empty());
                    for (index, terms) in std::iter::once(&plain[..]).chain(scaled.chunks(1)).enumerate() {
                        let own = Held { ty, text: self.writer.code.fresh() };
                        let totals = terms.iter().filter_map(|term| term.total);
                        all.push(totals.fold(own.clone(), |sum, total| self.writer.accumulate(total, sum, bits)));
                        phi(
                            &own,
                            if index == 0 { self.first(reduction.phi).text } else { "0".to_owned() },
                            &all[index],
                        );
                    }
                }
            }
            accumulators.push(all);
        }
        let next = self.writer.code.define(offset.ty, format_args!("add nuw {offset}, {}", shape.total() / 8));
        phi(&offset, "0".to_owned(), &next);
        let is_done = self.compare(Predicate::Eq, &next, &counts.bytes.text);
        self.branch(&is_done, [&labels.middle, &labels.vector], MARK);
        self.writer.code.lines.splice(..0, phis.into_iter().map(|instruction| Line { instruction, is_kept: true }));
        accumulators
    }

    /// A reduction's value after the vector loop, from its accumulators.
    fn fold(&mut self, reduction: &Reduction<'a>, carried: &Carried, own: Vec<Held>, counts: &Counts) -> Held {
        let (ty, shape) = (held_type(reduction.phi.ty), self.plan.shape);
        let reading = match carried {
            Carried::Lanes { reading, .. } => *reading,
            Carried::Sum(terms) => {
                let trips = self.writer.code.convert(counts.whole.clone(), ty, Extension::Zero);
                let scaled = terms.iter().filter(|term| !term.factors.is_empty()).zip(&own[1..]);
                return scaled.fold(own[0].clone(), |sum, (term, part)| {
                    let part = if term.total.is_some() { part } else { &trips };
                    self.writer.add_scaled(&sum, term, part.clone(), reduction.reading.bits)
                });
            }
        };
        let (vector, lane) = (shape.in_ir(), Type::Int(shape.bits as u8));
        let lanes = self.writer.code.define(Type::Void, format_args!("bitcast {} to {vector}", own[0])).text;
        let name = operator(reduction.op, reading);
        let call = format_args!("call i{} @llvm.vector.reduce.{name}.{shape}({vector} {lanes})", shape.bits);
        let folded = self.writer.code.define(lane, call);
        let (folded, start) =
            (self.writer.code.convert(folded, ty, extension(reading.sign)), self.first(reduction.phi));
        let (name, own) = (operator(reduction.op, reduction.reading), reduction.phi.ty);
        match reduction.op {
            Binary::Min | Binary::Max => {
                self.writer.code.define(ty, format_args!("call {own} @llvm.{name}.{own}({start}, {folded})"))
            }
            _ => self.writer.code.define(ty, format_args!("{name} {start}, {}", folded.text)),
        }
    }

    fn scalar_loop(&self, labels: &Labels, resumed: &[String]) -> Block {
        let (body, Labels { guard, middle, scalar, join, .. }) = (self.body, labels);
        let mut instructions = body.instructions().to_vec();
        for (phi, resumed) in body.phis.iter().zip(resumed) {
            let (own, first) = (phi.own, self.first(phi.own).text);
            let edges = format!("[ {first}, {guard} ], [ {resumed}, {middle} ], [ {}, {scalar} ]", phi.next);
            instructions[phi.position] = Instruction::new(format!("{} = phi {} {edges}", own.value, own.ty));
        }
        if let Some(branch) = instructions.last_mut() {
            let target =
                |name: &str| (name == guard).then_some(scalar).or((name[1..] == *body.exit).then_some(join)).cloned();
            *branch = Instruction::new(renamed(branch.body(), b'%', target) + MARK + &branch.location());
        }
        Block::new(scalar[1..].to_owned(), instructions)
    }
}

/// What leaves a lane as it is.
fn neutral(op: Binary, reading: Reading) -> i128 {
    match op {
        Binary::Min => reading.range().max,
        Binary::Max => reading.range().min,
        Binary::And => -1,
        _ => 0,
    }
}

/// As IR has it.
fn operator(op: Binary, reading: Reading) -> &'static str {
    match op {
        Binary::Min => reading.either("smin", "umin"),
        Binary::Max => reading.either("smax", "umax"),
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::Add | Binary::Sub | Binary::Mul => "add",
    }
}
