//! Why a program cannot be loaded, or has not run to its end.

use std::path::Path;

use isakit_dsl::Diagnostic;
use isakit_mc::Word;
use isakit_runtime::Trap;
use isakit_simulator::{Cause, Fault, Handler, LoadError, NoSuchCore, Refusal, Simulator};

use crate::input::name_of;
use crate::wording::{count, error, list, note};

pub const NEEDS_BOARD: &str =
    "it ran in user mode under Linux; if it is firmware, run it on a board with `--machine virt`";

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
        LoadError::OutsideRam { .. } => refusal.help(
            "link it for the board, as `isakit cc --machine` does, or say where your board has memory with `--ram ADDRESS:SIZE`",
        ),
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
    report = fault.refusal.and_then(reason).into_iter().fold(report, Diagnostic::note);
    report = match &fault.handler {
        Some(Handler::Faults(second)) => report.note(format!("the trap's handler cannot run either: {second}")),
        Some(_) => report.note("the program has set no trap handler in `mtvec`"),
        None => report,
    };
    if simulator.lacks_board(Some(fault)) {
        report = report.help(NEEDS_BOARD);
    }
    let caller = simulator.register("ra").ok().and_then(|address| simulator.place(address as u64));
    match (fault.cause, caller) {
        (Cause::Fetch, Some(caller)) => report.note(format!("`ra` points to `{caller}`")),
        (Cause::Unknown, _) => report.help("check that the ISA has every extension that the program was built for"),
        (Cause::Trap(Trap::NoSemantics), _) => report.help("give its record `let Semantics = [{ ... }];`, or from another file write `def : Amend<RECORD, [{ ... }]>;`"),
        (Cause::Trap(Trap::EnvCall), _) if fault.handler.is_some() => {
            report.help("a board serves no system call of Linux's: build the program with `isakit cc --machine`")
        }
        (Cause::Asleep, _) => report.help("enable an interrupt in `mie`, and for the timer's set `mtimecmp`"),
        _ => report,
    }
}

fn reason(refusal: Refusal) -> Option<&'static str> {
    Some(match refusal {
        Refusal::Outside => "the access lies outside the board's RAM and devices, which `--ram` and `--uart` can move",
        Refusal::Device => "the device at that address takes no such access",
        Refusal::Protected => "the PMP entries do not allow the access in this mode",
        Refusal::FloatsOff => "floating point is off, until start-up code sets the field FS of `mstatus`",
        _ => return None,
    })
}

pub fn out_of_steps(simulator: &Simulator) -> Diagnostic {
    let (steps, pc) = (count(simulator.instructions() as usize, "instruction"), simulator.pc());
    let place = simulator.place(pc).map_or_else(String::new, |place| format!(" in `{place}`"));
    let report = error(format!("`--max-steps` stopped the program after {steps}, at pc {pc:#x}{place}"));
    if simulator.lacks_board(None) { report.help(NEEDS_BOARD) } else { report }
}

pub fn no_such_core(core: &str, isa: &str, refusal: &NoSuchCore) -> Diagnostic {
    let known: Vec<_> = refusal.known.iter().map(|name| format!("`{name}`")).collect();
    error(format!("`{isa}` has no core named `{core}`")).help(format!("it has {}", list(&known)))
}

pub fn refused_path(path: &Path) -> Diagnostic {
    note(format!("the program was refused the path `{}`", path.display()))
        .help("it reaches only the files in the folder that `--dir` gives")
}
