//! What comes of following a log.

use std::io;
use std::ops::Range;

use super::line::Problem;
use crate::fault::Fault;
use crate::simulator::Status;

/// The log has no difference.
#[derive(Debug)]
pub struct Agreement {
    pub status: Status,
    pub instructions: u64,
    /// How many values were taken from the log.
    pub taken: u64,
    /// What the program has and the log never shows, such as `loads`.
    pub absent: Vec<&'static str>,
    /// The log ends just before the instruction that ends the program.
    pub lacks_exit: bool,
}

/// Each `agreed` is the number of instructions that did.
#[derive(Debug)]
pub enum Failure {
    Unreadable(io::Error),
    Malformed(Excerpt, Problem),
    NoCommit,
    /// Every commit lies outside the program's memory.
    NeverEnters {
        entry: u64,
        first: Excerpt,
    },
    Differs(Box<Difference>),
    EndsEarly {
        agreed: u64,
        next: Instruction,
    },
    /// The program has exited, or has this fault.
    GoesOn {
        agreed: u64,
        line: Excerpt,
        fault: Option<Box<Fault>>,
    },
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Unreadable(cause)
    }
}

/// A line of the log, and some of its bytes.
#[derive(Debug)]
pub struct Excerpt {
    pub number: usize,
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub pc: u64,
    pub assembly: Option<String>,
}

#[derive(Debug)]
pub struct Difference {
    pub agreed: u64,
    pub line: Excerpt,
    /// The model's.
    pub instruction: Instruction,
    pub expected: String,
    pub got: String,
    /// The integer registers that the instruction read.
    pub inputs: Vec<(String, u128)>,
    /// If the difference is in the pc, how the model came to its own.
    pub arrival: Option<Arrival<Instruction>>,
    /// The model runs a process of Linux, and the log is of another mode.
    pub lacks_board: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Arrival<I> {
    Entry,
    After(I),
    Exception(I),
    Interrupt,
}
