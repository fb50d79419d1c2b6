//! A region's flow of control: where it is entered, where paths join, and which registers are worth holding there.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::Place;
use crate::plan::{Node, STEPS_PER_NODE};

/// How many of the guest's registers are held at once, of those that are integers and of those that are floats.
pub const HELD: [usize; 2] = [11, 14];
/// Of those, how many are handed on where paths join.
const CARRIED: [usize; 2] = [9, 12];
/// How much less a use counts for each instruction before it.
const DECAY: f32 = 0.99;
/// The most instructions in both arms of a [`Choice`].
const LONGEST_CHOICE: usize = 5;
/// A computed jump is compared with so many of its likely targets, before the table is asked.
const MOST_GUESSES: usize = 3;

/// What one instruction does, whatever the registers hold.
#[derive(Default)]
pub struct Summary {
    pub reads: Vec<Place>,
    pub writes: Vec<Place>,
    /// Those of either that are doubles.
    pub floats: Vec<Place>,
    /// Where a value goes that it has loaded.
    pub loaded: Option<Place>,
    pub falls_through: bool,
    pub jump: Option<Jump>,
    /// Where it puts the address after it.
    pub link: Option<Place>,
    /// It may fail after it has changed something.
    pub needs_log: bool,
    /// It has no paths of its own, no stop, and does not read the count of instructions.
    pub is_straight: bool,
    /// It is that and short too, and only computes on registers.
    pub is_plain: bool,
    /// Only the interpreter can run it.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Direct(u64),
    Computed,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    pub runs: u64,
}

/// A branch whose arms are short and plain, and meet again.
#[derive(Clone)]
pub struct Choice {
    /// The nodes that run if it jumps, and if it does not.
    pub arms: [Vec<usize>; 2],
    pub join: usize,
}

pub struct Graph {
    pub summaries: Vec<Summary>,
    pub index: FxHashMap<u64, usize>,
    /// For each node, the likely targets of its computed jump.
    pub guesses: Vec<Vec<Edge>>,
    pub choices: Vec<Option<Choice>>,
    /// No path has more instructions than this, unless it is a loop.
    pub longest: usize,
    pub entries: Vec<usize>,
    /// For each node, whether it is an entry or paths join at it.
    pub is_root: Vec<bool>,
    pub floats: FxHashSet<Place>,
    places: Vec<Place>,
    /// For each node and then each place, how soon and how surely its value is read, from 0 to 1.
    needs: Vec<f32>,
}

impl Graph {
    pub fn new(nodes: &[Node], summaries: Vec<Summary>) -> Self {
        let index = nodes.iter().enumerate().map(|(index, node)| (node.pc, index)).collect();
        let floats = summaries.iter().flat_map(|summary| summary.floats.iter().copied()).collect();
        let mut places: Vec<_> = summaries.iter().flat_map(|summary| summary.reads.iter().copied()).collect();
        places.sort_unstable_by_key(|place| place.offset);
        places.dedup();
        let (guesses, choices, longest, entries, is_root, needs) = Default::default();
        let mut graph = Self { summaries, index, guesses, choices, longest, entries, is_root, floats, places, needs };
        graph.guess(nodes);
        let edges: Vec<_> = (0..nodes.len()).map(|from| graph.edges(nodes, from)).collect();
        graph.weigh(nodes, &edges);
        graph.choose(nodes);
        graph.find_roots(nodes, edges);
        graph
    }

    fn edges(&self, nodes: &[Node], from: usize) -> Vec<Edge> {
        let (node, summary) = (&nodes[from], &self.summaries[from]);
        let edge = |pc: u64, runs| Some(Edge { to: *self.index.get(&pc)?, runs });
        let jumps = match summary.jump {
            None => 0,
            Some(_) if summary.falls_through => node.jumps.min(node.runs),
            Some(_) => node.runs,
        };
        let direct = if let Some(Jump::Direct(target)) = summary.jump { edge(target, jumps) } else { None };
        let fall = edge(node.next, node.runs - jumps).filter(|_| summary.falls_through);
        fall.into_iter().chain(direct).chain(self.guesses[from].iter().copied()).collect()
    }

    /// A return goes to where its callers go on, and any other computed jump to where it has been seen to go.
    fn guess(&mut self, nodes: &[Node]) {
        self.guesses = vec![Vec::new(); nodes.len()];
        for (call, node) in nodes.iter().enumerate() {
            let Summary { link: Some(link), jump: Some(Jump::Direct(callee)), .. } = self.summaries[call] else {
                continue;
            };
            let Some(&to) = self.index.get(&node.next) else { continue };
            for from in self.returns(nodes, callee, link) {
                self.guesses[from].push(Edge { to, runs: node.runs.min(nodes[from].runs) });
            }
        }
        for (from, node) in
            nodes.iter().enumerate().filter(|&(from, _)| self.summaries[from].jump == Some(Jump::Computed))
        {
            let guesses = &mut self.guesses[from];
            for target in node.targets.iter().filter(|target| target.jumps >= node.runs / 8) {
                let known = self.index.get(&target.pc).filter(|&&to| guesses.iter().all(|edge| edge.to != to));
                guesses.extend(known.map(|&to| Edge { to, runs: target.jumps.min(nodes[to].runs) }));
            }
            guesses.sort_by_key(|edge| std::cmp::Reverse(edge.runs));
            guesses.truncate(MOST_GUESSES);
        }
    }

    /// The jumps through `link` that a function reaches, passing over its own calls.
    fn returns(&self, nodes: &[Node], start: u64, link: Place) -> Vec<usize> {
        let (mut waiting, mut seen, mut found) = (vec![start], vec![false; nodes.len()], Vec::new());
        while let Some(pc) = waiting.pop() {
            let Some(&at) = self.index.get(&pc).filter(|&&at| !std::mem::replace(&mut seen[at], true)) else {
                continue;
            };
            let summary = &self.summaries[at];
            waiting.extend((summary.falls_through || summary.link.is_some()).then_some(nodes[at].next));
            match summary.jump.filter(|_| summary.link.is_none()) {
                Some(Jump::Direct(target)) => waiting.push(target),
                Some(Jump::Computed) if summary.reads.contains(&link) => found.push(at),
                _ => {}
            }
        }
        found
    }

    /// The nodes that run from an address while all are plain and none branches, and then one more.
    fn arm(&self, nodes: &[Node], mut pc: u64) -> Vec<usize> {
        let mut arm = Vec::new();
        while let Some(&at) = self.index.get(&pc).filter(|_| arm.len() <= LONGEST_CHOICE) {
            arm.push(at);
            pc = match self.summaries[at] {
                Summary { is_plain: true, jump: None, .. } => nodes[at].next,
                Summary { is_plain: true, jump: Some(Jump::Direct(target)), falls_through: false, .. } => target,
                _ => break,
            };
        }
        arm
    }

    fn choose(&mut self, nodes: &[Node]) {
        self.longest = nodes.len();
        for (at, node) in nodes.iter().enumerate() {
            let choice = || {
                let Summary { jump: Some(Jump::Direct(target)), falls_through: true, .. } = self.summaries[at] else {
                    return None;
                };
                let mut arms = [target, node.next].map(|pc| self.arm(nodes, pc));
                let join = *arms[0].iter().find(|at| arms[1].contains(at))?;
                arms.iter_mut().for_each(|arm| arm.truncate(arm.iter().take_while(|&&at| at != join).count()));
                Some(Choice { arms, join })
            };
            // The host predicts a branch that nearly always goes one way.
            let is_open = node.jumps.min(node.runs.saturating_sub(node.jumps)) > node.runs / 8;
            let length = |choice: &Choice| choice.arms.iter().map(Vec::len).sum::<usize>();
            let room = LONGEST_CHOICE.min(STEPS_PER_NODE * nodes.len() - self.longest);
            let choice = is_open.then(choice).flatten().filter(|choice| length(choice) <= room);
            self.longest += choice.as_ref().map_or(0, length);
            self.choices.push(choice);
        }
    }

    fn find_roots(&mut self, nodes: &[Node], mut edges: Vec<Vec<Edge>>) {
        let (mut inflow, mut sources) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        edges.iter().flatten().for_each(|edge| inflow[edge.to] += edge.runs);
        let mut is_in_arm = vec![false; nodes.len()];
        for (from, choice) in self.choices.iter().enumerate() {
            let Some(Choice { arms, join }) = choice else { continue };
            edges[from] = vec![Edge { to: *join, runs: nodes[from].runs }];
            arms.iter().flatten().for_each(|&at| is_in_arm[at] = true);
        }
        // What only a choice reaches is not compiled by itself.
        let mut is_reached: Vec<_> =
            is_in_arm.iter().enumerate().map(|(at, &is_in_arm)| at == 0 || !is_in_arm).collect();
        let mut waiting: Vec<_> = (0..nodes.len()).filter(|&at| is_reached[at]).collect();
        while let Some(from) = waiting.pop() {
            waiting.extend(
                edges[from].iter().map(|edge| edge.to).filter(|&to| !std::mem::replace(&mut is_reached[to], true)),
            );
        }
        edges.iter_mut().zip(&is_reached).filter(|(_, is_reached)| !**is_reached).for_each(|(own, _)| own.clear());
        let mut is_entry = vec![false; nodes.len()];
        is_entry[0] = true;
        for (from, own) in edges.iter().enumerate() {
            own.iter().for_each(|edge| sources[edge.to] += 1);
            // A callee may leave the region before it returns.
            if let Some(&to) = self.index.get(&nodes[from].next).filter(|_| self.summaries[from].link.is_some()) {
                is_entry[to] |= self.summaries[from].jump.is_some();
            }
            self.guesses[from].iter().for_each(|guess| is_entry[guess.to] = true);
        }
        for (at, node) in nodes.iter().enumerate().filter(|&(at, _)| is_reached[at]) {
            // A profile is taken in the middle of a loop, so each node may have run once more than those before it.
            is_entry[at] |= sources[at] == 0 || node.runs.saturating_sub(inflow[at]) > node.runs / 16 + 1;
        }
        for (from, own) in edges.iter().enumerate() {
            // The interpreter gets back into a loop at its head.
            own.iter().filter(|edge| nodes[edge.to].pc <= nodes[from].pc).for_each(|edge| is_entry[edge.to] = true);
        }
        self.entries = (0..nodes.len()).filter(|&at| is_entry[at]).collect();
        self.is_root = (0..nodes.len()).map(|at| is_entry[at] || sources[at] > 1).collect();
    }

    fn weigh(&mut self, nodes: &[Node], edges: &[Vec<Edge>]) {
        const ROUNDS: usize = 3;
        let count = self.places.len();
        self.needs = vec![0.0; nodes.len() * count];
        let mut order: Vec<_> = (0..nodes.len()).collect();
        order.sort_unstable_by_key(|&at| std::cmp::Reverse(nodes[at].pc));
        let mut row = vec![0.0; count];
        for &at in order.iter().cycle().take(ROUNDS * nodes.len()) {
            row.fill(0.0);
            let runs = nodes[at].runs.max(edges[at].iter().map(|edge| edge.runs).sum());
            for edge in &edges[at] {
                let share = DECAY * edge.runs as f32 / runs as f32;
                row.iter_mut().zip(&self.needs[edge.to * count..]).for_each(|(own, later)| *own += share * later);
            }
            let Summary { reads, writes, .. } = &self.summaries[at];
            for (places, need) in [(writes, 0.0), (reads, 1.0)] {
                places.iter().filter_map(|&place| self.column(place)).for_each(|column| row[column] = need);
            }
            self.needs[at * count..][..count].copy_from_slice(&row);
        }
    }

    fn column(&self, place: Place) -> Option<usize> {
        self.places.binary_search_by_key(&place.offset, |own| own.offset).ok()
    }

    pub fn need(&self, node: usize, place: Place) -> f32 {
        self.column(place).map_or(0.0, |column| self.needs[node * self.places.len() + column])
    }

    /// An index into [`HELD`].
    pub fn kind(&self, place: Place) -> usize {
        self.floats.contains(&place).into()
    }

    /// The places whose values a root gets in registers.
    pub fn carried(&self, root: usize) -> Vec<Place> {
        let mut places: Vec<_> = self.places.iter().copied().filter(|&place| self.need(root, place) >= 0.4).collect();
        places.sort_by(|&a, &b| self.need(root, b).total_cmp(&self.need(root, a)));
        let mut room = CARRIED;
        places
            .retain(|&place| room[self.kind(place)].checked_sub(1).map(|left| room[self.kind(place)] = left).is_some());
        places
    }
}
