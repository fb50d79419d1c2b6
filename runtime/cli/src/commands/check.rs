//! `isakit check`: every static check.

use isakit_dsl::{Input, Origin};
use isakit_generator::Counts;

use crate::arguments::Isa;
use crate::definitions::Definitions;
use crate::input::is_stream;
use crate::session::{Outcome, Session};
use crate::wording::{count, list};

pub fn run(session: &mut Session, isa: &Isa) -> Outcome {
    let definitions = if is_stream(&isa.entry) { Definitions::piped(session, isa)? } else { Definitions::new(isa)? };
    let model = definitions.check(session)?.model;
    let (name, own, library) = (&definitions.name, model.counts(Origin::User), model.counts(Origin::Library));
    session.say(match definitions.input {
        Input::Library(_) => format!("{name}: {} checked", in_words(library)),
        _ if library == Counts::default() => format!("{name}: {} checked", in_words(own)),
        _ => format!("{name}: {} checked, beside the library's {}", in_words(own), in_words(library)),
    })
}

fn in_words(Counts { instructions, builtins, pragmas, patterns }: Counts) -> String {
    let mut parts = vec![count(instructions, "instruction"), count(builtins, "builtin")];
    parts.extend((pragmas > 0).then(|| count(pragmas, "pragma")));
    parts.push(count(patterns, "pattern"));
    list(&parts)
}
