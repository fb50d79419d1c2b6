//! What has become of a loop, and the remark that says so.

use crate::messages::{Diagnostic, Place, Severity};
use crate::selection::Options;

pub(in crate::selection::late) enum Verdict {
    Taken { mnemonics: Vec<&'static str>, level: usize, trips: Option<u64>, keeps_branch: bool },
    Missed(Obstacle),
}

#[derive(Clone, Copy)]
pub(in crate::selection::late) enum Obstacle {
    Handler,
    OwnLoops,
    Branches,
    EnteredInside,
    Opaque,
    Forbidden(&'static str),
    Relaxable,
    NoLevel,
    NotCounted,
    MayNotStart,
    Stride,
    TooMany,
    Registers,
    OutOfRange,
    NoGain,
    Size,
}

impl Obstacle {
    fn reason(self) -> String {
        let reason = match self {
            Self::Handler => "it is in an interrupt handler",
            Self::OwnLoops => "the function's inline assembly sets up hardware loops",
            Self::Branches => "it has a branch or a jump beside the one at its end",
            Self::EnteredInside => "it can be entered in the middle",
            Self::Opaque => "it has a call, inline assembly or a pseudo-instruction",
            Self::Forbidden(mnemonic) => return format!("`{mnemonic}` cannot be in one"),
            Self::Relaxable => "the linker may shorten its body",
            Self::NoLevel => "the loops in it take every level",
            Self::NotCounted => "its exit does not compare a counter with a fixed bound",
            Self::MayNotStart => "its counter may start past the bound",
            Self::Stride => "its trips cannot be worked out for this step",
            Self::TooMany => "its trips may not fit the count",
            Self::Registers => "no register is free for its count",
            Self::OutOfRange => "no instruction can set up a body of this length",
            Self::NoGain => "that would save no instruction",
            Self::Size => "that would make the code larger",
        };
        reason.to_owned()
    }
}

impl Verdict {
    /// `None` unless the options ask for it.
    pub fn remark(&self, options: &Options, place: impl FnOnce() -> Option<Place>) -> Option<Diagnostic> {
        let message = match self {
            Self::Taken { mnemonics, level, trips, keeps_branch } if options.remarks => {
                let trips = trips.map_or(String::new(), |trips| format!(" of {trips} trips"));
                let branch = if *keeps_branch { ", and kept its branch to check the count" } else { "" };
                let mnemonics = mnemonics.join("` and `");
                format!("made a hardware loop{trips} at level {level} with `{mnemonics}`{branch} [-Rpass=isakit]")
            }
            Self::Missed(obstacle) if options.missed_remarks => {
                format!("made no hardware loop: {} [-Rpass-missed=isakit]", obstacle.reason())
            }
            _ => return None,
        };
        Some(Diagnostic::new(Severity::Remark, place(), message))
    }
}
