//! The log of `spike --log-commits`: writes one, and follows one that a core has written.

mod check;
mod commit;
mod difference;
mod follow;
mod line;
mod outcome;
mod reader;
mod recorder;
mod roles;

use std::io::{self, Write};

pub use self::line::{Line, Problem};
pub use self::outcome::{Agreement, Arrival, Difference, Excerpt, Failure, Instruction};
pub use self::reader::{LONGEST_LINE, Reader};
use self::recorder::Recorder;
use crate::simulator::{Simulator, Status};

impl Simulator {
    /// As [`trace`](Self::trace), in the format of `spike --log-commits`. A trap has no line there.
    pub fn log_commits(&mut self, budget: u64, out: &mut impl Write) -> io::Result<Status> {
        let (mut recorder, start) = (Recorder::new(self), self.instructions());
        let mut status = self.end.clone().unwrap_or(Status::Paused);
        while self.instructions() - start < budget && status == Status::Paused {
            let record = recorder.step(self, out)?;
            if let Some(commit) = &record.commit {
                recorder.notation().write_line(commit, out)?;
            }
            status = record.status;
        }
        out.flush()?;
        Ok(status)
    }
}
