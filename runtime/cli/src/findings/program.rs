//! Why a program cannot be loaded, or has not run to its end.

use std::path::Path;

use isakit_dsl::Diagnostic;
use isakit_mc::Word;
use isakit_runtime::Trap;
use isakit_simulator::{Cause, Fault, LoadError, Simulator};

use crate::input::name_of;
use crate::wording::{count, error, note};

pub fn load_error(path: &Path, cause: &LoadError) -> Diagnostic {
    let refusal = error(format!("cannot run `{}`: {cause}", name_of(path)));
    match cause {
        LoadError::NotElf if path.extension().is_some_and(|extension| extension == "isa") => {
            refusal.help("the ISA comes first, and then the program")
        }
        LoadError::NotElf => refusal.help("compile and link it into a static RISC-V executable, as `isakit cc` does"),
        LoadError::Relocatable | LoadError::Dynamic => refusal.help("link it with `-static`"),
        LoadError::Width { program, .. } => {
            refusal.help(format!("run it on a {program}-bit ISA, such as rv{program}gc"))
        }
        _ => refusal,
    }
}

pub fn program_fault(simulator: &Simulator, fault: &Fault) -> Diagnostic {
    let mut report = error(fault.to_string());
    report = match (fault.word.map(Word), &fault.assembly) {
        (Some(word), Some(assembly)) => report.note(format!("the instruction is `{assembly}` ({word})")),
        (Some(word), None) => report.note(format!("the word is {word}")),
        (None, _) => report,
    };
    if let Some(nearest) = &fault.nearest {
        report = report.note(nearest.to_string());
    }
    let caller = simulator.register("ra").ok().and_then(|address| simulator.place(address as u64));
    match (fault.cause, caller) {
        (Cause::Fetch, Some(caller)) => report.note(format!("`ra` points to `{caller}`")),
        (Cause::Unknown, _) => report.help("check that the ISA has every extension that the program was built for"),
        (Cause::Trap(Trap::NoSemantics), _) => report.help("give its record `let Semantics = [{ ... }];`"),
        _ => report,
    }
}

pub fn out_of_steps(simulator: &Simulator) -> Diagnostic {
    let (steps, pc) = (count(simulator.instructions() as usize, "instruction"), simulator.pc());
    let place = simulator.place(pc).map_or_else(String::new, |place| format!(" in `{place}`"));
    error(format!("`--max-steps` stopped the program after {steps}, at pc {pc:#x}{place}"))
}

pub fn refused_path(path: &Path) -> Diagnostic {
    note(format!("the program was refused the path `{}`", path.display()))
        .help("it reaches only the files in the folder that `--dir` gives")
}
