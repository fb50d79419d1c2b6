//! Runs one instruction at a time, and writes a line for each.

use std::io::{self, Write};

use isakit_runtime::internal::{Stop, Stored};

use crate::fetched::Fetched;
use crate::simulator::{Simulator, Status};

impl Simulator {
    /// As [`run`](Self::run), with a line for each instruction that finishes: its address, word and assembly, and the
    /// registers, state and memory that it wrote. `out` is flushed before each system call and at the end.
    pub fn trace(&mut self, budget: u64, out: &mut impl Write) -> io::Result<Status> {
        self.memory.log_stores(true);
        let (mut status, mut before) = (self.end.clone().unwrap_or(Status::Paused), Vec::new());
        let mut left = budget;
        while left > 0 && status == Status::Paused {
            let (fetched, retired, logged) = (self.fetch(), self.instructions(), self.hart.head().logged);
            self.hart.snapshot(&mut before);
            let stop = self.hart.run(&mut self.memory, 1);
            if stop != Stop::Budget {
                out.flush()?;
            }
            status = self.settle(stop).unwrap_or(Status::Paused);
            left -= self.instructions() - retired;
            if let Some(fetched) = fetched.filter(|_| self.instructions() > retired) {
                self.write_line(&fetched, &before, logged, out)?;
            }
        }
        out.flush()?;
        Ok(status)
    }

    fn write_line(&self, fetched: &Fetched, before: &[u8], logged: u64, out: &mut impl Write) -> io::Result<()> {
        // An output is shown even if it keeps its value.
        let outputs = fetched.inst.iter().flat_map(|inst| self.backend.outputs(inst)).filter(|&name| name != "zero");
        let mut registers = Vec::new();
        for register in outputs.filter_map(|name| self.hart.find(name)).chain(self.hart.changed_since(before)) {
            if !registers.contains(&register) {
                registers.push(register);
            }
        }
        let mut written = String::new();
        for register in registers {
            written += &format!(" {}={:#x}", self.hart.name(register), self.hart.get(register));
        }
        for Stored { address, size } in self.hart.stores_since(logged) {
            written += &format!(" [{address:#x}]=0x");
            let bytes = self.memory(address, size as usize).unwrap_or_default();
            written.extend(bytes.iter().rev().map(|byte| format!("{byte:02x}")));
        }
        let word = format!("{:0digits$x}", fetched.word.word(), digits = 2 * fetched.word.as_bytes().len());
        let assembly = fetched.assembly(self.backend).unwrap_or_default();
        let width = if written.is_empty() { 0 } else { 31 };
        writeln!(out, "{:08x}  {word:8}  {assembly:width$}{written}", fetched.pc)
    }
}
