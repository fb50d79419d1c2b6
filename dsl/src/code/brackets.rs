//! One pass before the grammar, which balances brackets and caps how deep the parser will recurse.

use super::Source;
use crate::Diagnostic;

const DEEPEST: usize = 48;

pub(super) fn check(source: Source) -> Result<(), Diagnostic> {
    // An `if` is open until its `{`, since its condition may hold another with no bracket between them.
    let mut open = Vec::new();
    for (at, token) in source.tokens() {
        let span = source.place(at..at + token.len());
        match token {
            "(" | "[" | "{" | "if" => {
                if token == "{" {
                    open.pop_if(|(opener, _)| *opener == "if");
                }
                open.push((token, span));
                if open.len() > DEEPEST {
                    return Err(Diagnostic::error(span, format!("this is nested more than {DEEPEST} deep"))
                        .help("name some of its parts with `let`"));
                }
            }
            ")" | "]" | "}" => match std::iter::from_fn(|| open.pop()).find(|(opener, _)| *opener != "if") {
                Some((opener, _)) if closer(opener) == token => {}
                Some((opener, opened)) => {
                    return Err(Diagnostic::error(span, format!("expected `{}`, found `{token}`", closer(opener)))
                        .label(opened, format!("this `{opener}` is still open")));
                }
                None => return Err(Diagnostic::error(span, format!("this `{token}` closes nothing"))),
            },
            _ => {}
        }
    }
    match open.into_iter().rfind(|(opener, _)| *opener != "if") {
        Some((opener, span)) => Err(Diagnostic::error(span, format!("this `{opener}` is never closed"))),
        None => Ok(()),
    }
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
