//! How a commit log compares with the program's run.

use isakit_dsl::{Diagnostic, Sources, Span};
use isakit_simulator::Simulator;
use isakit_simulator::commits::{Agreement, Arrival, Difference, Excerpt, Failure, Instruction, LONGEST_LINE, Problem};

use super::program::NEEDS_BOARD;
use super::program_fault;
use crate::wording::{count, error, io_error, list, note};

const EXAMPLE: &str = "a commit looks like `core   0: 3 0x80000000 (0x00000297) x5  0x80000000`";

pub fn agreement(name: &str, agreement: &Agreement) -> Diagnostic {
    let mut report = note(format!("{} agreed with `{name}`", count(agreement.instructions as usize, "instruction")));
    if agreement.taken > 0 {
        let values = count(agreement.taken as usize, "value");
        report = report.note(format!("the log gave {values} of counters, identity registers or devices"));
    }
    if !agreement.absent.is_empty() {
        report = report.note(format!("{} are not in the log, and were not compared", list(&agreement.absent)));
    }
    if agreement.lacks_exit {
        report = report.note("the log ends just before the instruction that ends the program");
    }
    report
}

pub fn disagreement(sources: &mut Sources, name: &str, simulator: &Simulator, failure: Failure) -> Vec<Diagnostic> {
    let mut span = |line: &Excerpt| Span::new(sources.add_line(name, line.number, &line.text), line.span.clone());
    vec![match failure {
        Failure::Unreadable(cause) => io_error("read", name.as_ref(), &cause),
        Failure::Malformed(line, problem) => malformed(span(&line), problem),
        Failure::NoCommit => error(format!("`{name}` has no commit")).help(EXAMPLE).help("Spike needs `--log-commits`"),
        Failure::NeverEnters { entry, first } => {
            error(format!("the log never reaches the program, which starts at {entry:#x}"))
                .label(span(&first), "this and every later pc lie outside the program's memory")
                .help("compare with the ELF file that the core has run, on a board with the same `--ram`")
        }
        Failure::Differs(difference) => differs(span(&difference.line), &difference, simulator),
        Failure::EndsEarly { agreed, next } => error(format!("`{name}` ends before the program does"))
            .note(agreed_before(agreed))
            .note(format!("the next is {}", describe(&next, simulator)))
            .help(format!("to compare only that many, give `--max-steps {agreed}`")),
        Failure::GoesOn { agreed, line, fault } => {
            let end = if fault.is_some() { "a fault" } else { "the exit" };
            let report = error("the log goes on after the program has ended")
                .label(span(&line), format!("expected {end}, got this commit"))
                .note(agreed_before(agreed));
            return [report].into_iter().chain(fault.map(|fault| program_fault(simulator, &fault))).collect();
        }
    }]
}

fn malformed(span: Span, problem: Problem) -> Diagnostic {
    let refusal = |label: &str| error("this commit is malformed").label(span, label);
    match problem {
        Problem::Expected(wanted) => refusal(&format!("expected {wanted}")).help(EXAMPLE),
        Problem::TooWide => refusal("this number is too wide"),
        Problem::UnknownBits => refusal("some of these bits are unknown")
            .help("the model starts with zeros, so have the testbench clear the registers and the memory"),
        Problem::TooLong => {
            Diagnostic::error(span, format!("this line is longer than {} KiB", LONGEST_LINE >> 10)).help(EXAMPLE)
        }
        Problem::OtherHart => Diagnostic::error(span, "the log has the commits of a second core")
            .help("the model has one hart, so keep one core's lines, as `grep 'core   0:'` does"),
    }
}

fn differs(span: Span, difference: &Difference, simulator: &Simulator) -> Diagnostic {
    let Difference { agreed, instruction, expected, got, inputs, arrival, lacks_board, .. } = difference;
    let mut report = error(format!("the log differs at {}", describe(instruction, simulator)))
        .label(span, format!("expected {expected}, got {got}"));
    if !inputs.is_empty() {
        let inputs: Vec<_> = inputs.iter().map(|(name, value)| format!("{name}={value:#x}")).collect();
        report = report.note(format!("the instruction read {}", list(&inputs)));
    }
    let cause = arrival.as_ref().map(|arrival| match arrival {
        Arrival::Entry => "the program starts there".to_owned(),
        Arrival::After(last) => format!("the model came there from {}", describe(last, simulator)),
        Arrival::Exception(last) => format!("the model came there by an exception of {}", describe(last, simulator)),
        Arrival::Interrupt => "the model came there by an interrupt, which follows its own timer".to_owned(),
    });
    report = cause.into_iter().fold(report, Diagnostic::note).note(agreed_before(*agreed));
    if *lacks_board { report.help(NEEDS_BOARD) } else { report }
}

fn agreed_before(agreed: u64) -> String {
    format!("{} agreed before that", count(agreed as usize, "instruction"))
}

fn describe(Instruction { pc, assembly }: &Instruction, simulator: &Simulator) -> String {
    let assembly = assembly.as_ref().map_or_else(|| "an unknown word".to_owned(), |text| format!("`{text}`"));
    let place = simulator.place(*pc).map_or_else(String::new, |place| format!(" in `{place}`"));
    format!("{assembly}, at pc {pc:#x}{place}")
}
