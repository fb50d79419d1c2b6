//! How often the instruction at each address has run.

use std::collections::BTreeMap;

use isakit_mc::machine::hart::Site;
use isakit_runtime::{Owner, RawInst};

use crate::fetched::Fetched;
use crate::simulator::Simulator;

/// An instruction that has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Executed {
    /// Its address.
    pub pc: u64,
    /// Its size in bytes.
    pub size: u64,
    /// Its operands too, unless the program has overwritten it since.
    pub inst: Option<RawInst>,
    /// Whether the user's own files declare it, or a vendor's.
    pub is_custom: bool,
    /// How often it has finished.
    pub count: u64,
    /// With a core, the cycles that it has taken and has waited.
    pub cycles: Option<u64>,
}

impl Simulator {
    /// Keeps a count for each address. To be called before the first run.
    pub fn keep_profile(&mut self) {
        self.hart.keep_tallies();
    }

    /// The instructions that have run since [`keep_profile`](Self::keep_profile), in the order of their addresses.
    pub fn profile(&mut self) -> Vec<Executed> {
        let mut counts = BTreeMap::<Site, u64>::new();
        let (compiled, served) = (self.compiled_sites(), self.served.iter().map(|(&site, &count)| (site, count)));
        for (site, count) in self.hart.tallies().chain(compiled).chain(served).filter(|&(_, count)| count > 0) {
            *counts.entry(site).or_default() += count;
        }
        let cycles = self.pipeline.as_ref().map(|pipeline| pipeline.cycles_by_site());
        let executed = |(site, count): (Site, u64)| {
            let instruction = self.backend.instruction(site.opcode)?;
            let inst = Fetched::at(site.pc, self.backend, &self.memory).and_then(|fetched| fetched.inst);
            Some(Executed {
                pc: site.pc,
                size: instruction.example().as_bytes().len() as u64,
                inst: inst.filter(|inst| inst.opcode == site.opcode),
                is_custom: instruction.owner() != Owner::Library,
                count,
                cycles: cycles.as_ref().map(|cycles| cycles.get(&site).copied().unwrap_or(0)),
            })
        };
        counts.into_iter().filter_map(executed).collect()
    }
}
