//! `isakit check`: every static check.

use crate::arguments::Isa;
use crate::definitions::Definitions;
use crate::session::{Outcome, Session};
use crate::wording::count;

pub fn run(session: &mut Session, isa: &Isa) -> Outcome {
    let definitions = Definitions::new(isa)?;
    let model = definitions.check(session)?.model;
    let pragmas = Some(model.pragma_count()).filter(|&pragmas| pragmas > 0);
    let pragmas = pragmas.map_or_else(String::new, |pragmas| format!(", {}", count(pragmas, "pragma")));
    session.say(format_args!(
        "{}: {}, {}{pragmas} and {} checked",
        definitions.name,
        count(model.instruction_count(), "instruction"),
        count(model.builtin_count(), "builtin"),
        count(model.pattern_count(), "pattern"),
    ))
}
