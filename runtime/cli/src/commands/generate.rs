//! `isakit gen`: check, generate, verify, and only then write.

use isakit_generator::CrateOptions;

use crate::arguments::Generate;
use crate::commands::verify::verify;
use crate::definitions::Definitions;
use crate::output::{Action, Plan, needs_own_workspace};
use crate::session::{Outcome, Session, Stop, count, error};

pub fn run(session: &mut Session, arguments: &Generate) -> Outcome {
    let folder = &arguments.output;
    let definitions = Definitions::new(&arguments.verify.isa);
    let checked = definitions.check(session)?;

    let mut options = CrateOptions::default();
    options.runtime_crate = arguments.runtime_crate;
    options.own_workspace = needs_own_workspace(folder);
    let files = checked.model.generate(options);

    if !arguments.no_verify {
        verify(session, &definitions, &checked, &arguments.verify.golden)?;
    }

    let plan = Plan::new(folder, &files).map_err(|refusals| {
        refusals.into_iter().for_each(|refusal| session.report(refusal));
        Stop::Reported
    })?;
    if plan.changes().is_empty() {
        return session.say(format_args!("{}: up to date", folder.display()));
    }
    if arguments.check {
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
