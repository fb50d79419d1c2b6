//! Puts generated files into the user's folder: all of them or none, and never at the cost of a file of theirs.

mod plan;
mod result;
mod transaction;
mod workspace;

use std::path::Path;

use isakit_generator::GeneratedFile;

use crate::session::{Outcome, Session, Stop};
use crate::wording::{count, error};
pub use plan::{Action, Change, Writer, query_mark};
pub use result::{spare_inputs, write_result};
pub use transaction::Transaction;
pub use workspace::needs_own_workspace;

/// A folder, and the files that belong in it.
pub struct Output<'a> {
    pub folder: &'a Path,
    pub files: &'a [GeneratedFile],
    pub writer: Writer,
}

impl<'a> Output<'a> {
    /// Fails unless the folder is up to date.
    pub fn check(&self, session: &mut Session) -> Outcome {
        plan::require_folder(self.folder)?;
        let _lock = transaction::lock(self.folder);
        let changes = self.changes(session)?;
        if changes.is_empty() {
            return session.say(self.summary(&changes));
        }
        let stale = error(format!("`{}` is not up to date", self.folder.display()));
        let stale = changes.iter().fold(stale, |stale, change| stale.note(change.to_string()));
        Err(stale.help("run the same command without `--check`").into())
    }

    /// Brings the folder up to date.
    pub fn update(&self, session: &mut Session) -> Outcome {
        plan::require_folder(self.folder)?;
        let transaction = Transaction::begin(self.folder)?;
        let changes = self.changes(session)?;
        if !changes.is_empty() {
            transaction.commit(&changes)?;
        }
        session.say(self.summary(&changes))
    }

    fn changes(&self, session: &mut Session) -> Outcome<Vec<Change<'a>>> {
        plan::changes(self.folder, self.files, self.writer).map_err(|refusals| {
            session.report_all(refusals);
            Stop::Reported
        })
    }

    fn summary(&self, changes: &[Change<'_>]) -> String {
        if changes.is_empty() {
            return format!("{}: up to date", self.folder.display());
        }
        let removed = changes.iter().filter(|change| matches!(change.action, Action::Remove)).count();
        let written = changes.len() - removed;
        let mut summary = format!("{}: {} written", self.folder.display(), count(written, "file"));
        for (number, what) in [(self.files.len() - written, "unchanged"), (removed, "removed")] {
            if number > 0 {
                summary += &format!(", {number} {what}");
            }
        }
        summary
    }
}
