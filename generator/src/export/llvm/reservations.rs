//! What a Pat's implicit registers ask of LLVM.

use isakit_runtime::rule::Role;

use super::{Exporter, Record};
use crate::export::effects;
use crate::export::implicit::{self, Implicit};
use crate::export::riscv::{self, Duty};
use crate::model::library_names::declared;
use crate::model::{Matched, Pattern, Register};

const BASE_POINTER: &str = "LLVM takes as a base pointer";

impl<'a> Exporter<'a, '_> {
    /// An error says which value the Pat would lose or overwrite.
    pub(super) fn check_registers(&self, pattern: &Pattern, own: &Implicit<'_>) -> Result<(), String> {
        let isa = self.isa;
        own.refusal(isa).map_or(Ok(()), Err)?;
        if let Some(register) = own.reserved(isa).find(|it| it.roles.has(Role::BasePointer)) {
            return Err(implicit::cannot_keep(register, BASE_POINTER));
        }
        for register in own.clobbers.iter().filter(|it| riscv::is_standard(isa, it)) {
            let duty = match Duty::of(register) {
                Some(duty @ (Duty::Pointer | Duty::FramePointer)) => duty.in_words(),
                _ if register.roles.has(Role::BasePointer) => BASE_POINTER,
                _ => continue,
            };
            return Err(format!("it overwrites {}, which {duty}", riscv::in_words(register)));
        }
        let calls = pattern
            .from
            .nodes()
            .into_iter()
            .filter_map(|it| if let Matched::Intrinsic { id, .. } = it { Some(*id) } else { None });
        let meant = Implicit::of_patterns(isa, calls.flat_map(|id| effects::definitions(isa, id)));
        match own.writes.iter().find(|it| !implicit::is_among(isa, it, &meant.writes)) {
            Some(register) => Err(format!("it overwrites `{}`, which another instruction reads", register.name)),
            None => Ok(()),
        }
    }

    /// Reserves those that carry a value. Gives the `Predicate` under which the rest exist, and are not the user's.
    pub(super) fn reserve(&mut self, own: &Implicit<'a>) -> Option<String> {
        let isa = self.isa;
        self.output.reserved.extend(own.reserved(isa).map(|it| declared(&it.name).to_owned()));
        let is_integer = |it: &&Register| riscv::is_standard(isa, it) && !riscv::is_float(isa, it);
        let clobbers = implicit::distinct(isa, own.clobbers.iter().copied().filter(is_integer));
        let is_high = own.reserved(isa).chain(clobbers.iter().copied()).any(|it| it.roles.has(Role::NotEmbedded));
        let tests =
            clobbers.iter().map(|it| format!("!Subtarget->isRegisterReservedByUser(RISCV::{})", declared(&it.name)));
        let tests: Vec<_> = is_high.then(|| "!Subtarget->hasStdExtE()".to_owned()).into_iter().chain(tests).collect();
        (!tests.is_empty())
            .then(|| self.piece("has_registers", Record::new(format!(": Predicate<\"{}\">", tests.join(" && ")))))
    }
}
