//! Whether a Pat's instructions access memory as the program would have.
//!
//! LLVM splits a misaligned load or store before selection, unless the target allows it. So one instruction that makes
//! the one access of a Pat needs no test. Whatever else a Pat does with memory must ask for more.

use std::collections::BTreeMap;

use isakit_ir::{Body, Effect, Kind, Node, Trapping};
use rustc_hash::FxHashMap;

use crate::export::effects;
use crate::model::{Instruction, Isa, Matched, Pattern};

/// What a Pat demands of the loads and stores that it matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Nothing,
    /// Each is aligned to its size, and neither volatile nor atomic.
    AlignedAndSimple,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Load,
    Store,
}

/// How many accesses there are of each size in bytes. Both arms of an `if` count.
#[derive(Clone, Default, PartialEq)]
struct Accesses(BTreeMap<(Direction, u32), u32>);

impl Accesses {
    fn one(direction: Direction, bits: u32) -> Self {
        Self(BTreeMap::from([((direction, bits / 8), 1)]))
    }

    fn add(&mut self, other: &Self) {
        for (&access, &count) in &other.0 {
            let own = self.0.entry(access).or_default();
            *own = own.saturating_add(count);
        }
    }

    fn sizes(&self, direction: Direction) -> BTreeMap<u32, u32> {
        let own = self.0.iter().filter(|((own, _), _)| *own == direction);
        own.map(|(&(_, size), &count)| (size, count)).collect()
    }
}

struct Counter<'a> {
    isa: &'a Isa,
    helpers: FxHashMap<usize, Accesses>,
}

impl Counter<'_> {
    fn body(&mut self, body: &Body) -> Accesses {
        let mut all = Accesses::default();
        let exprs: Vec<_> =
            Node::Expr(&body.value).gather(|it| if let Node::Expr(expr) = it { Some(expr) } else { None });
        for expr in exprs {
            match &expr.kind {
                Kind::Effect(Effect::Load, _) => all.add(&Accesses::one(Direction::Load, expr.width.bits())),
                Kind::Effect(Effect::Store, both) => all.add(&Accesses::one(Direction::Store, both[1].width.bits())),
                Kind::Call(helper, _) => {
                    if !self.helpers.contains_key(&helper.0) {
                        let own = self.isa.functions[*helper].body.as_ref().map(|body| self.body(body));
                        self.helpers.insert(helper.0, own.unwrap_or_default());
                    }
                    all.add(&self.helpers[&helper.0]);
                }
                _ => {}
            }
        }
        all
    }

    fn result(&mut self, pattern: &Pattern) -> Accesses {
        let (isa, mut all) = (self.isa, Accesses::default());
        for behaviour in pattern.to.instructions().into_iter().flat_map(|(id, _)| &isa.instructions[id].behaviour) {
            all.add(&self.body(&behaviour.semantics.body));
        }
        all
    }

    fn source(&mut self, pattern: &Pattern) -> Accesses {
        let (isa, mut all) = (self.isa, Accesses::default());
        for node in pattern.from.nodes() {
            match node {
                Matched::Intrinsic { id, .. } => {
                    effects::definitions(isa, *id).take(1).for_each(|own| all.add(&self.result(own)));
                }
                _ => access(isa, pattern, node).into_iter().for_each(|(way, bits)| all.add(&Accesses::one(way, bits))),
            }
        }
        all
    }
}

/// The direction and the bits of a node that is a load or a store.
fn access(isa: &Isa, pattern: &Pattern, node: &Matched) -> Option<(Direction, u32)> {
    let Matched::Node { name, result, operands, .. } = node else { return None };
    let (direction, whole) = match result {
        Some(ty) => (name.contains("load").then_some(Direction::Load)?, *ty),
        None => (Direction::Store, operands[0].ty(pattern, &isa.intrinsics)?),
    };
    let narrow = name.trim_start_matches(|it: char| !it.is_ascii_digit()).parse();
    Some((direction, narrow.unwrap_or(whole.width().bits())))
}

/// The bytes of a node that is a load or a store.
pub(super) fn size(isa: &Isa, pattern: &Pattern, node: &Matched) -> Option<u32> {
    access(isa, pattern, node).map(|(_, bits)| bits / 8)
}

/// An error says why no test of the matched nodes would do.
pub(super) fn demand(isa: &Isa, pattern: &Pattern) -> Result<Demand, String> {
    if pattern.bare_call().is_some() {
        return Ok(Demand::Nothing);
    }
    let mut counter = Counter { isa, helpers: FxHashMap::default() };
    let (matched, made) = (counter.source(pattern), counter.result(pattern));
    for direction in [Direction::Load, Direction::Store] {
        let (matched, made) = (matched.sizes(direction), made.sizes(direction));
        let Some(&widest) = made.keys().last() else { continue };
        let bytes = |sizes: &BTreeMap<u32, u32>| -> u64 {
            sizes.iter().map(|(&size, &count)| u64::from(size) * u64::from(count)).sum()
        };
        let is_split =
            made.len() == 1 && matched.keys().all(|size| size % widest == 0) && bytes(&made) == bytes(&matched);
        if widest > 1 && made != matched && !is_split {
            return Err(format!("nothing that it matches shows that its access of {widest} bytes is aligned"));
        }
    }
    let instructions = pattern.to.instructions().into_iter().map(|(id, _)| &isa.instructions[id]);
    let traps = instructions.map(Instruction::trapping).max() == Some(Trapping::Explicitly);
    // Without `Semantics` nothing is known of an instruction, and the Pat is taken at its word.
    let is_alike = made == matched || made == Accesses::default();
    let is_one = matched.0.values().all(|&count| count == 1) && matched.0.len() <= 1;
    Ok(if is_alike && is_one && !traps { Demand::Nothing } else { Demand::AlignedAndSimple })
}
