//! Runs one instruction at a time, and writes a line for each.

use std::io::{self, Write};

use isakit_runtime::RawInst;
use isakit_runtime::internal::Stored;

use crate::fetched::Fetched;
use crate::simulator::{Simulator, Status};
use crate::step::Event;

impl Simulator {
    /// As [`run`](Self::run), with a line for each instruction that finishes: its address, word and assembly, the registers,
    /// state and memory that it wrote, and where it loaded from. A board's entry to a trap has a line too. `out` is flushed
    /// before each system call and at the end.
    pub fn trace(&mut self, budget: u64, out: &mut impl Write) -> io::Result<Status> {
        self.trace_accesses(true);
        let (mut status, mut before) = (self.end.clone().unwrap_or(Status::Paused), Vec::new());
        let start = self.instructions();
        while self.instructions() - start < budget && status == Status::Paused {
            self.synchronise();
            let (pc, fetched, logged) = (self.pc(), self.fetch(), self.hart.head().logged);
            self.hart.snapshot(&mut before);
            let step = self.step_traced(None, out)?;
            status = step.status;
            match (step.event, fetched) {
                (Event::Finished, Some(fetched)) => self.write_line(&fetched, &before, logged, out)?,
                (Event::Exception | Event::Interrupt, _) => {
                    let trap = if step.event == Event::Exception { "(exception)" } else { "(interrupt)" };
                    writeln!(out, "{pc:08x}  {:8}  {trap:31}{}", "", self.written(None, &before, logged))?;
                }
                _ => {}
            }
        }
        out.flush()?;
        Ok(status)
    }

    /// What has changed since a snapshot and what was loaded, each after a space.
    fn written(&self, inst: Option<RawInst>, before: &[u8], logged: u64) -> String {
        // An output is shown even if it keeps its value.
        let outputs = inst.iter().flat_map(|inst| self.backend.outputs(inst)).filter(|&name| name != "zero");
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
        written.extend(self.loads().map(|address| format!(" [{address:#x}]")));
        for Stored { address, size, bytes } in self.hart.stores_since(logged) {
            written += &format!(" [{address:#x}]=0x");
            written.extend(bytes[..size as usize].iter().rev().map(|byte| format!("{byte:02x}")));
        }
        written
    }

    fn write_line(&self, fetched: &Fetched, before: &[u8], logged: u64, out: &mut impl Write) -> io::Result<()> {
        let written = self.written(fetched.inst, before, logged);
        let word = format!("{:0digits$x}", fetched.word.word(), digits = 2 * fetched.word.as_bytes().len());
        let assembly = fetched.assembly(self.backend).unwrap_or_default();
        let width = if written.is_empty() { 0 } else { 31 };
        writeln!(out, "{:08x}  {word:8}  {assembly:width$}{written}", fetched.pc)
    }
}
