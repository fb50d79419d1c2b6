//! The assembler's last run, with a look at any hardware loops in what it has made.

use std::path::Path;

use super::probe::{self, Value};
use super::rewrite::Marks;
use super::{Assembler, Relaxation};
use crate::loops::rules::{self, Breach, Finding};
use crate::messages::{Diagnostic, Outcome, Severity, error, show};
use crate::selection::Meanings;
use crate::toolchain::Finished;
use crate::{carried, files};

impl Assembler<'_> {
    /// As [`run`](Self::run). The linker may shorten the code around hardware loops, unless that could harm one.
    pub(super) fn run_checked(&self, prelude: &str, relaxation: Relaxation, object: &Path) -> Outcome<Finished> {
        let finished = self.run(prelude, relaxation, object)?;
        let meanings = Meanings::new(self.invocation.backend);
        let Some(hardware) = meanings.hardware_loop().filter(|_| self.source.has_setup && finished.succeeded()) else {
            return Ok(finished);
        };
        // The check of carried values cannot follow code from which the linker has dropped padding.
        let is_padded = hardware.rules.alignment > self.invocation.backend.parcel_size() as u64;
        if relaxation == Relaxation::AsAsked && is_padded && carried::registers(meanings.backend).next().is_some() {
            return self.run_checked(prelude, Relaxation::Off, object);
        }
        match (rules::check(&meanings, hardware, &files::read(object)?)?, relaxation) {
            (Finding::MustNotRelax, Relaxation::AsAsked) => self.run_checked(prelude, Relaxation::Off, object),
            (Finding::MustNotRelax, Relaxation::Off) => {
                Err(error(format!("{}: a relocation lets the linker move a hardware loop's start or end", self.name)))
            }
            (Finding::Breaches(breaches), _) if breaches.is_empty() => Ok(finished),
            (Finding::Breaches(_), Relaxation::AsAsked) => self.run_checked(prelude, Relaxation::Off, object),
            (Finding::Breaches(breaches), Relaxation::Off) => {
                let messages = self.placed(prelude, breaches)?;
                if messages.iter().any(|it| it.severity == Severity::Error) {
                    return Err(messages.into());
                }
                show(&messages);
                Ok(finished)
            }
        }
    }

    /// Another run tells which statement lies at each address.
    fn placed(&self, prelude: &str, breaches: Vec<Breach>) -> Outcome<Vec<Diagnostic>> {
        let marked = self.invocation.scratch.path("marked.o");
        let has_run = self.run_marking(prelude, Relaxation::Off, Marks::AtSetups, &marked)?.succeeded();
        let object = if has_run { files::read(&marked)? } else { Vec::new() };
        let values = if has_run { probe::values(&object)? } else { Vec::new() };
        let message = |Breach { section, address, severity, message }| {
            let is_there = |at: Value| {
                at.label().is_some_and(|(own, offset)| {
                    offset == address && probe::section_name(&object, own) == Some(&section)
                })
            };
            let site = values.as_chunks().0.iter().rev().find_map(|&[at, site]| match site {
                Value::Constant(site) if is_there(at) => self.source.sites.get(usize::try_from(site).ok()?),
                _ => None,
            });
            match site {
                Some(site) => Diagnostic::new(severity, Some(super::deferred::exact(&site.statement)), message),
                None => Diagnostic::new(severity, None, format!("{}: at {section}+{address:#x}: {message}", self.name)),
            }
        };
        let mut messages: Vec<_> = breaches.into_iter().map(message).collect();
        messages.dedup();
        Ok(messages)
    }
}
