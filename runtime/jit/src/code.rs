//! The regions that have been compiled: their table, their counts, and a run of them.

#![expect(unsafe_code, reason = "the annex is shared with compiled code")]

use std::ops::Range;

use isakit_mc::machine::hart::{Hart, Site};
use isakit_mc::machine::memory::{Memory, PAGE};
use rustc_hash::FxHashMap;

use crate::context::{COPIES, Context, STOPPED};
use crate::host::{Run, Slot};
use crate::layout::{Layout, SLOTS};
use crate::plan::{Plan, Region};

pub struct Code {
    layout: Layout,
    /// By id.
    regions: FxHashMap<u32, Installed>,
    /// The host's addresses of each, in order, and beside them their ids.
    ranges: Vec<Range<usize>>,
    ids: Vec<u32>,
    /// The code for each entry. The table has those that were wanted last.
    entries: FxHashMap<u64, usize>,
    /// How many bytes they take.
    pub size: usize,
    /// For the paths whose counters have been read.
    pub counts: FxHashMap<Site, u64>,
}

struct Installed {
    region: Region,
    counters: Option<usize>,
}

/// Why compiled code has come back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// The table has no code for the next address.
    Jump,
    /// The interpreter must run the next instruction.
    Stop,
    /// The host has refused an access, which the interpreter reaches within so many instructions.
    Fault { length: u32 },
}

impl Code {
    pub fn new(layout: Layout, hart: &mut Hart) -> Self {
        let (regions, ranges, ids, entries, counts) = Default::default();
        let code = Self { layout, regions, ranges, ids, entries, size: 0, counts };
        code.vacate(hart, 0);
        code
    }

    fn at<T>(&self, hart: &mut Hart, offset: i32) -> *mut T {
        hart.pointer().wrapping_byte_add(self.layout.base).wrapping_byte_offset(offset as isize).cast()
    }

    fn set_slot(&self, hart: &mut Hart, pc: u64, slot: Slot) {
        // SAFETY: the table lies in the annex.
        unsafe { self.at::<Slot>(hart, self.layout.table()).add((pc >> 1) as usize % SLOTS).write(slot) }
    }

    /// Gives the slot of an address one that belongs in another.
    fn vacate(&self, hart: &mut Hart, pc: u64) {
        self.set_slot(hart, pc, Slot { pc: if ((pc >> 1) as usize).is_multiple_of(SLOTS) { 2 } else { 0 }, code: 0 });
    }

    pub fn has(&self, pc: u64) -> bool {
        self.entries.contains_key(&pc)
    }

    pub fn install(&mut self, hart: &mut Hart, plan: &Plan, region: Region) {
        let start = region.code.as_ptr() as usize;
        for (index, &pc) in region.entries.iter().enumerate() {
            assert!(pc != STOPPED, "no instruction lies at the last address");
            self.entries.insert(pc, start + index);
            self.set_slot(hart, pc, Slot { pc, code: start + index });
            hart.divert(pc);
        }
        let position = self.ranges.partition_point(|range| range.start < start);
        self.ranges.insert(position, start..start + region.code.len());
        self.ids.insert(position, plan.id);
        self.size += region.code.len().next_multiple_of(PAGE as usize);
        self.regions.insert(plan.id, Installed { region, counters: plan.counters });
    }

    /// Drops every region, and keeps its counts.
    pub fn clear(&mut self, hart: &mut Hart) {
        self.read_counters(hart);
        self.entries.keys().for_each(|&pc| self.vacate(hart, pc));
        (self.regions, self.ranges, self.ids, self.entries, self.size) = Default::default();
    }

    pub fn read_counters(&mut self, hart: &mut Hart) {
        for Installed { region, counters } in self.regions.values() {
            let Some(first) = *counters else { continue };
            // SAFETY: the region's counters lie in the annex, and it is not running.
            let counters: &mut [u64] = unsafe {
                std::slice::from_raw_parts_mut(self.at(hart, self.layout.counter(first)), region.steps.len())
            };
            for (index, step) in region.steps.iter().enumerate().rev() {
                let count = std::mem::take(&mut counters[index]);
                *self.counts.entry(Site { pc: step.pc, opcode: step.opcode }).or_default() += count;
                step.parent.into_iter().for_each(|parent| counters[parent] += count);
            }
        }
    }

    /// Runs at most `budget` instructions from the hart's `pc`, if there is code for it. `flags` is the offset of the
    /// IEEE 754 flags.
    ///
    /// # Safety
    /// The hart has been prepared for its memory, in which the host refuses what the regions do not check.
    pub unsafe fn run(&self, hart: &mut Hart, memory: &Memory, budget: u64, flags: Option<i32>) -> Option<Exit> {
        let (pc, retired) = (hart.head().pc, hart.head().retired);
        self.set_slot(hart, pc, Slot { pc, code: *self.entries.get(&pc)? });
        let (context, fuel) = (self.at::<Context>(hart, self.layout.context(0)), budget.min(i64::MAX as u64 / 2));
        let (base, table, regions) = (self.at(hart, 0), self.at(hart, self.layout.table()), &self.ranges[..]);
        let mut run = Run { base, table, pc, fuel: fuel as i64, fault: 0, landing: [0; 2], regions };
        // SAFETY: the context lies in the annex, and the caller vouches for memory.
        unsafe {
            (*context).retired_at_end = retired.wrapping_add(fuel);
            ((*context).limit, (*context).memory, (*context).site) = ([memory.size(); COPIES], hart.head().memory, 0);
            (&raw mut (*context).is_code).write(hart.execution().is_code);
            (*context).code_end = [hart.head().watched[1].max(memory.slow_stores_end()); COPIES];
            (*context).floats_are_on = !hart.head().rules.floats_are_off;
            (*context).storage = hart.pointer();
            (*context).flags = flags.map_or(&raw mut (*context).spare_flags, |offset| self.at(hart, offset));
            run.enter();
        }
        let mut spent = fuel.wrapping_sub(run.fuel as u64);
        // SAFETY: as above.
        let stop = match (run.fault, unsafe { (*context).site }) {
            (0, 0) => None,
            (0, site) => Some((&self.regions[&(site >> 16)], site as usize & 0xffff)),
            (fault, _) => Some(self.faulted(fault)),
        };
        if let Some((Installed { region, counters }, site)) = stop {
            let site = region.sites[site];
            run.pc = site.pc;
            spent = spent.wrapping_add(site.owed.into());
            // SAFETY: the counter is the region's, and the log is this instruction's.
            unsafe {
                if let Some((first, step)) = counters.zip(site.after) {
                    *self.at::<u64>(hart, self.layout.counter(first + step)) += 1;
                }
                if site.rolls_back {
                    (*context).roll_back();
                }
            }
        }
        (hart.head_mut().pc, hart.head_mut().retired) = (run.pc, retired.wrapping_add(spent));
        Some(match stop {
            None => Exit::Jump,
            Some(_) if run.fault == 0 => Exit::Stop,
            Some((installed, site)) => Exit::Fault { length: installed.region.sites[site].length },
        })
    }

    /// The region and the site of one of the host's instructions.
    fn faulted(&self, address: usize) -> (&Installed, usize) {
        let position = self.ranges.partition_point(|range| range.end <= address);
        let (installed, offset) = (&self.regions[&self.ids[position]], address - self.ranges[position].start);
        let faults = &installed.region.faults;
        let index = faults.binary_search_by_key(&offset, |fault| fault.offset as usize);
        (installed, faults[index.expect("only an access of the guest's can fault")].site)
    }
}
