//! The paths through a region, from each root to the next or to the way out. Fuel and counts are settled at their ends.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, JumpTableData, types};
use isakit_ir::Comparison;
use rustc_hash::FxHashMap;

use super::registers::Held;
use super::value::Value;
use super::{Known, Opaque, Translator};
use crate::graph::Graph;
use crate::layout::Place;
use crate::plan::{Site, Step};

struct Root {
    block: Block,
    carried: Vec<Place>,
    /// The first path to it says how many instructions the fuel does not show there, and so need not change the fuel.
    owed: Option<u32>,
}

/// A path that has yet to go on at `pc`.
struct Open {
    block: Block,
    known: Known,
    pc: u64,
}

struct Walk<'g> {
    graph: &'g Graph,
    roots: FxHashMap<usize, Root>,
    open: Vec<Open>,
    is_done: Vec<bool>,
    /// The address of the root whose paths are being written.
    start: u64,
}

impl Translator<'_> {
    pub(super) fn paths(&mut self, graph: &Graph, entry: ir::Value) -> Result<(), Opaque> {
        let nodes = &self.plan.nodes;
        let (first, mut order) = (self.here(), Vec::from_iter((0..nodes.len()).filter(|&node| graph.is_root[node])));
        order.sort_unstable_by_key(|&node| nodes[node].pc);
        let roots = order
            .iter()
            .map(|&node| (node, Root { block: self.block(false), carried: graph.carried(node), owed: None }));
        let mut walk =
            Walk { graph, roots: roots.collect(), open: Vec::new(), is_done: vec![false; nodes.len()], start: 0 };
        for node in order {
            let Some(Root { block, carried, owed }) = walk.roots.get_mut(&node) else { continue };
            let held = carried.iter().map(|&place| {
                let ty = self.place_type(place);
                Held { place, value: Value::computed(place.width, self.cursor.func.dfg.append_block_param(*block, ty)) }
            });
            let held = held.collect();
            self.known = Known { owed: *owed.get_or_insert(0), ..Known::new(held) };
            self.cursor.goto_bottom(*block);
            walk.start = nodes[node].pc;
            self.step(&mut walk, node)?;
            while let Some(Open { block, known, pc }) = walk.open.pop() {
                self.known = known;
                self.cursor.goto_bottom(block);
                match graph.index.get(&pc).filter(|&&node| !graph.is_root[node] && !walk.is_done[node]) {
                    Some(&node) => self.step(&mut walk, node)?,
                    None => self.go_to(&mut walk, pc),
                }
            }
        }
        self.cursor.goto_bottom(first);
        walk.start = u64::MAX;
        self.enter(&mut walk, entry);
        Ok(())
    }

    fn enter(&mut self, walk: &mut Walk<'_>, entry: ir::Value) {
        let entries = &walk.graph.entries;
        self.out.entries = entries.iter().map(|&node| self.plan.nodes[node].pc).collect();
        let blocks: Vec<_> = entries.iter().map(|_| self.block(false)).collect();
        let dfg = &mut self.cursor.func.dfg;
        let calls: Vec<_> = blocks.iter().map(|&block| dfg.block_call(block, &[])).collect();
        match blocks[..] {
            [only] => self.cursor.ins().jump(only, &[]),
            [first, second] => self.cursor.ins().brif(entry, second, &[], first, &[]),
            _ => {
                let table = self
                    .cursor
                    .func
                    .create_jump_table(JumpTableData::new(calls[calls.len() - 1], &calls[..calls.len() - 1]));
                self.cursor.ins().br_table(entry, table)
            }
        };
        for (&node, block) in entries.iter().zip(blocks) {
            self.known = Known::new(Vec::new());
            self.cursor.goto_bottom(block);
            self.go_to(walk, self.plan.nodes[node].pc);
        }
    }

    /// Translates a node, and leaves open the paths from it.
    fn step(&mut self, walk: &mut Walk<'_>, index: usize) -> Result<(), Opaque> {
        let node = &self.plan.nodes[index];
        walk.is_done[index] = true;
        self.make_room(walk.graph, index);
        self.instruction(node, &walk.graph.summaries[index])?;
        if self.current.has_stopped {
            let nowhere = self.number(types::I64, 0);
            self.cursor.ins().return_(&[nowhere]);
            return Ok(());
        }
        self.retire();
        self.out.steps.push(Step { pc: node.pc, opcode: node.inst.opcode, parent: self.known.after });
        self.known.owed += 1;
        self.known.after = Some(self.out.steps.len() - 1);
        let (jumps, target) = (self.known.jumps, self.known.target);
        if let Some(choice) = walk.graph.choices[index].as_ref() {
            self.choice(walk.graph, choice)?;
            self.leave_open(walk, self.here(), self.plan.nodes[choice.join].pc);
            return Ok(());
        }
        let Some(target) = target.filter(|_| jumps.as_constant() != Some(0)) else {
            self.leave_open(walk, self.here(), node.next);
            return Ok(());
        };
        if jumps.as_constant().is_none() {
            let taken = node.jumps.min(node.runs);
            let [jump, fall] = self.fork(jumps, [taken, node.runs - taken]);
            self.leave_open(walk, fall, node.next);
            self.cursor.goto_bottom(jump);
        }
        let Some(pc) = target.as_constant() else {
            self.computed_jump(walk, index, target);
            return Ok(());
        };
        self.leave_open(walk, self.here(), pc as u64);
        // The likelier path goes on first.
        if let [.., fall, jump] = &mut walk.open[..]
            && jumps.as_constant().is_none()
            && node.jumps < node.runs / 2
        {
            std::mem::swap(fall, jump);
        }
        Ok(())
    }

    fn leave_open(&self, walk: &mut Walk<'_>, block: Block, pc: u64) {
        walk.open.push(Open { block, known: self.known.clone(), pc });
    }

    /// The blocks for a condition that holds and for one that fails. `runs` has how often each is expected.
    fn fork(&mut self, condition: Value, runs: [u64; 2]) -> [Block; 2] {
        // Otherwise each path has the code to write them back.
        if runs[0].min(runs[1]) > runs[0].max(runs[1]) / 8 && self.known.unsaved.len() > 2 {
            self.save();
        }
        let is_cold = self.cursor.func.layout.is_cold(self.here());
        let [holds, fails] = [0, 1].map(|side| self.block(is_cold || runs[side] < runs[1 - side] / 8));
        let condition = self.integer(condition);
        self.cursor.ins().brif(condition, holds, &[], fails, &[]);
        [holds, fails]
    }

    fn computed_jump(&mut self, walk: &mut Walk<'_>, index: usize, target: Value) {
        self.save();
        let mut left = self.plan.nodes[index].runs;
        for guess in &walk.graph.guesses[index] {
            let pc = self.plan.nodes[guess.to].pc;
            let is_right = self.compare(Comparison::Eq, target, Value::constant(target.width, pc.into()));
            left = left.saturating_sub(guess.runs);
            let [right, wrong] = self.fork(is_right, [guess.runs, left]);
            self.leave_open(walk, right, pc);
            self.cursor.goto_bottom(wrong);
        }
        self.settle(0);
        let target = self.integer(target);
        let target = self.resize(target, types::I64);
        self.cursor.ins().return_(&[target]);
    }

    /// Ends a path where `owed` instructions need not show in the fuel, and gives the fuel.
    fn settle(&mut self, owed: u32) -> ir::Value {
        self.save();
        if let Some(step) = self.known.after {
            let once = self.number(types::I64, 1);
            self.count_path(step, once);
        }
        let fuel = self.cursor.ins().get_pinned_reg(types::I64);
        if owed == self.known.owed {
            return fuel;
        }
        let fuel = self.cursor.ins().iadd_imm(fuel, i64::from(owed) - i64::from(self.known.owed));
        self.cursor.ins().set_pinned_reg(fuel);
        fuel
    }

    fn go_to(&mut self, walk: &mut Walk<'_>, pc: u64) {
        let Some(root) = walk.graph.index.get(&pc).and_then(|node| walk.roots.get_mut(node)) else {
            self.settle(0);
            let pc = self.number(types::I64, pc.into());
            self.cursor.ins().return_(&[pc]);
            return;
        };
        let owed = *root.owed.get_or_insert(self.known.owed);
        let fuel = self.settle(owed);
        let values = root.carried.iter().map(|&place| {
            let (value, ty) = (self.read(place), self.place_type(place));
            ir::BlockArg::Value(self.typed(value, ty))
        });
        let arguments: Vec<_> = values.collect();
        // Every loop has a jump to a root that is not further on. That one needs fuel for each instruction of the region.
        if pc > walk.start {
            self.cursor.ins().jump(root.block, &arguments);
            return;
        }
        let (dry, least) = (self.block(true), walk.graph.longest as i64 + i64::from(owed));
        let is_enough = self.cursor.ins().icmp_imm(IntCC::SignedGreaterThanOrEqual, fuel, least);
        self.cursor.ins().brif(is_enough, root.block, &arguments, dry, &[]);
        self.cursor.goto_bottom(dry);
        self.out.sites.push(Site { pc, after: None, owed, length: 1, rolls_back: false });
        self.leave_at(self.out.sites.len() - 1);
    }
}
