//! Puts generated files into the user's folder: all of them or none, and never at the cost of a file of theirs.

mod apply;
mod plan;
mod workspace;

use std::path::Path;

use isakit_generator::GeneratedFile;

use crate::session::{Outcome, Session, Stop, count, error};
pub use plan::Writer;
use plan::{Action, Plan};
pub use workspace::needs_own_workspace;

/// Brings a folder up to date, or with `only_check` fails unless it is.
pub fn update(
    session: &mut Session,
    folder: &Path,
    files: &[GeneratedFile],
    writer: Writer,
    only_check: bool,
) -> Outcome {
    let plan = Plan::new(folder, files, writer).map_err(|refusals| {
        refusals.into_iter().for_each(|refusal| session.report(refusal));
        Stop::Reported
    })?;
    if plan.changes().is_empty() {
        return session.say(format_args!("{}: up to date", folder.display()));
    }
    if only_check {
        let stale = error(format!("`{}` is not up to date", folder.display()));
        let stale = plan.changes().iter().fold(stale, |stale, change| stale.note(change.to_string()));
        return Err(stale.help("run the same command without `--check`").into());
    }
    let removed = plan.changes().iter().filter(|change| matches!(change.action, Action::Remove)).count();
    let written = plan.changes().len() - removed;
    plan.apply()?;
    let mut summary = format!("{}: {} written", folder.display(), count(written, "file"));
    for (number, what) in [(files.len() - written, "unchanged"), (removed, "removed")] {
        if number > 0 {
            summary += &format!(", {number} {what}");
        }
    }
    session.say(summary)
}
