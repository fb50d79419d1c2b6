//! Holds the hardware loops of an object file against the rules of their record. Hardware does not, and just goes wrong.

use std::collections::BTreeSet;

use isakit_ir::hardware_loop::{HardwareLoop, LoopBody, Placed};
use isakit_ir::timing::Flow;
use isakit_runtime::{PrintOptions, RawInst};
use object::{Object, ObjectSection, SectionKind};

use super::UNCOMPRESSED;
use super::section::Section;
use crate::messages::{Outcome, Severity, error};
use crate::selection::Meanings;

pub(crate) struct Breach {
    pub section: String,
    /// Of the instruction that sets up the loop.
    pub address: u64,
    pub severity: Severity,
    pub message: String,
}

pub(crate) enum Finding {
    /// The linker could move a loop's start or end, or spoil its alignment.
    MustNotRelax,
    Breaches(Vec<Breach>),
}

pub(crate) fn check(meanings: &Meanings, hardware: &HardwareLoop, object: &[u8]) -> Outcome<Finding> {
    let unreadable = |cause: object::Error| error(format!("the assembler's output cannot be read: {cause}"));
    let (file, mut breaches) = (object::File::parse(object).map_err(unreadable)?, Vec::new());
    for own in file.sections().filter(|it| it.kind() == SectionKind::Text) {
        let section = Section::read(meanings.backend, &file, &own).map_err(unreadable)?;
        let code = section.instructions();
        let jumps = code.iter().filter(|it| meanings.set().usages[it.inst.opcode].flow != Flow::Next);
        let targets = jumps.filter_map(|it| section.target(it)).collect();
        let bodies = hardware.bodies(code.iter().copied());
        let checker = Checker { meanings, hardware, section, bodies, targets };
        if checker.needs_fixed_code(&code) {
            return Ok(Finding::MustNotRelax);
        }
        let name = own.name().map_err(unreadable)?;
        let breach = |severity, address, message| Breach { section: name.to_owned(), address, severity, message };
        let mut found = Vec::from_iter(code.iter().filter_map(|it| Some((it.address, checker.placement(it)?))));
        for body in checker.bodies.iter().filter(|body| body.setups.iter().all(|at| found.iter().all(|it| it.0 != *at)))
        {
            match (checker.body(body), checker.has_call(body)) {
                (Err(message), _) => breaches.push(breach(Severity::Error, body.setups[1], message)),
                (Ok(()), true) => {
                    let message =
                        "this hardware loop calls a function, and compiled code does not keep a caller's loop";
                    breaches.push(breach(Severity::Warning, body.setups[1], message.to_owned()));
                }
                (Ok(()), false) => {}
            }
        }
        breaches.extend(found.drain(..).map(|(address, message)| breach(Severity::Error, address, message)));
    }
    breaches.sort_by(|a, b| (&a.section, a.address).cmp(&(&b.section, b.address)));
    Ok(Finding::Breaches(breaches))
}

struct Checker<'a> {
    meanings: &'a Meanings,
    hardware: &'a HardwareLoop,
    section: Section<'a>,
    bodies: Vec<LoopBody>,
    /// Of the section's branches and jumps.
    targets: BTreeSet<u64>,
}

impl Checker<'_> {
    fn text(&self, inst: &RawInst) -> String {
        let mut text = String::new();
        let _ = self.meanings.backend.print(inst, &PrintOptions::NO_ALIASES, &mut text);
        text.replace('\t', " ")
    }

    fn sets_address(&self, placed: &Placed) -> bool {
        self.hardware.setup(&placed.inst).is_some_and(|it| it.start.is_some() || it.end.is_some())
    }

    fn needs_fixed_code(&self, code: &[Placed]) -> bool {
        let is_loose = |it: &Placed| {
            let mut named = self.hardware.addresses(it).into_iter().flatten();
            named.any(|address| self.section.may_shrink(address.min(it.address)..address.max(it.address)))
                || self.section.misalignment(it.address, self.hardware.rules.alignment).is_none()
        };
        code.iter().filter(|it| self.sets_address(it)).any(is_loose)
    }

    /// What is wrong with where an instruction stands.
    fn placement(&self, placed: &Placed) -> Option<String> {
        let alignment = Some(self.hardware.rules.alignment).filter(|_| self.sets_address(placed))?;
        let is_sure = self.section.alignment >= alignment || alignment <= self.meanings.backend.parcel_size() as u64;
        let mnemonic = self.meanings.backend.instruction(placed.inst.opcode)?.mnemonic();
        (!is_sure || self.section.misalignment(placed.address, alignment) != Some(0))
            .then(|| format!("`{mnemonic}` must be aligned to {alignment} bytes: put `.balign {alignment}` before it"))
    }

    fn body(&self, body: &LoopBody) -> Result<(), String> {
        let (rules, (start, end)) = (&self.hardware.rules, (body.addresses.start, body.addresses.end));
        if end <= start || end > self.section.bytes.len() as u64 {
            return Err("a hardware loop must end after its start, and in its section".to_owned());
        }
        let words: Vec<_> = self.section.words(start..end).collect();
        for word in &words {
            let text = word.inst.map_or("an unknown instruction".to_owned(), |inst| format!("`{}`", self.text(&inst)));
            let breach = |rule: &str| {
                Err(format!("a hardware loop {rule}, and this one has {text} at byte {}", word.address - start))
            };
            if word.size < UNCOMPRESSED && !rules.allows_compressed {
                return breach("must have no compressed instruction").map_err(|it| it + ": use `.option norvc`");
            }
            let Some(inst) = word.inst else { continue };
            if rules.forbidden.contains(&inst.opcode) {
                return breach("forbids some instructions");
            } else if self.meanings.set().usages[inst.opcode].flow != Flow::Next && !rules.allows_branches {
                return breach("must have no branch or jump");
            } else if self.hardware.setup(&inst).is_some_and(|it| it.level == body.level) {
                return breach("must not set its own level");
            }
        }
        if words.last().is_some_and(|last| last.address + last.size != end) {
            return Err("this hardware loop ends in the middle of an instruction".to_owned());
        } else if words.len() < rules.least_instructions {
            let (least, own) = (rules.least_instructions, words.len());
            return Err(format!("a hardware loop needs at least {least} instructions, and this one has {own}"));
        } else if [start, end].iter().any(|address| address.abs_diff(body.setups[0]) % rules.alignment != 0) {
            return Err(format!("a hardware loop's start and end must be aligned to {} bytes", rules.alignment));
        }
        if let Some(target) = self.targets.range(start + 1..end).next().filter(|_| !rules.allows_branches) {
            let byte = target - start;
            return Err(format!(
                "a hardware loop must be entered at its start, and a jump leads to byte {byte} of this one"
            ));
        }
        let overlaps = |it: &&LoopBody| it.level < body.level && it.addresses.start < end && start < it.addresses.end;
        self.bodies.iter().filter(overlaps).try_for_each(|inner| self.nesting(body, inner))
    }

    fn nesting(&self, outer: &LoopBody, inner: &LoopBody) -> Result<(), String> {
        let (least, levels) = (self.hardware.rules.end_distance, [inner.level, outer.level]);
        match outer
            .addresses
            .end
            .checked_sub(inner.addresses.end)
            .filter(|_| outer.addresses.start <= inner.addresses.start)
        {
            None => {
                Err(format!("a hardware loop of level {} must lie inside the one of level {}", levels[0], levels[1]))
            }
            Some(own) if own < least => Err(format!(
                "a hardware loop must end at least {least} bytes after the one inside it, and this one ends {own} after"
            )),
            Some(_) => Ok(()),
        }
    }

    fn has_call(&self, body: &LoopBody) -> bool {
        self.section.words(body.addresses.clone()).filter_map(|word| word.inst).any(|inst| {
            let usage = &self.meanings.set().usages[inst.opcode];
            usage.flow != Flow::Next && usage.writes.iter().any(|(seat, _)| seat.index(&inst.operands) != 0)
        })
    }
}
