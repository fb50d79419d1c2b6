//! Says in plain words what the grammar missed.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Rule, Source};
use crate::{Diagnostic, Remedy};

/// What to ask for. Of several things that could come next, the first in this list is named.
const WANTED: &[(&[Rule], &str)] = &[
    (&[Rule::expression, Rule::operand, Rule::width, Rule::number], "a value"),
    (&[Rule::semicolon], "`;`"),
    (&[Rule::name, Rule::parameter], "a name"),
    (&[Rule::close_paren], "`)`"),
    (&[Rule::close_bracket], "`]`"),
    (&[Rule::close_angle], "`>`"),
    (&[Rule::block, Rule::open_brace], "`{`"),
    (&[Rule::dots], "`..`"),
    (&[Rule::equals], "`=`"),
    (&[Rule::colon], "`:` and a type"),
    (&[Rule::arrow], "`->` and the type of the result"),
    (&[Rule::bits, Rule::bits_word], "a type such as `bits<32>`"),
    (&[Rule::open_angle], "`<`"),
    (&[Rule::open_paren], "`(`"),
    (&[Rule::in_word], "`in`"),
    (&[Rule::function, Rule::fn_word], "`fn`"),
];

pub(super) fn explain(source: Source, start: Rule, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let tried = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { .. } => &[],
    };
    let wanted = WANTED.iter().find(|(rules, _)| rules.iter().any(|rule| tried.contains(rule)));
    let wanted = wanted.map_or(if start == Rule::whole_functions { "`fn`" } else { "a statement" }, |(_, words)| words);
    let before = source.tokens().take_while(|&(offset, _)| offset < at).last();
    let found = source.tokens().find(|&(offset, _)| offset >= at);
    let place = |(offset, token): (usize, &str)| source.place(offset..offset + token.len());
    // In the middle of a line, something else is likelier to be wrong than that a `;` is missing.
    let ends_statement = |&(start, _): &(usize, &str)| {
        found.is_none_or(|(next, token)| token == "}" || source.text[start..next].contains('\n'))
    };
    let last = before.filter(|before| wanted == "`;`" && source.exact && ends_statement(before));
    let semicolon = last.map(|last| Remedy::After(place(last), ";"));
    let Some((offset, token)) = found else {
        let span = before.map_or(source.span, place);
        return Diagnostic::error(span, format!("expected {wanted}, but the code ends here")).remedies(semicolon);
    };
    let shown = if token.is_ascii() && !token.contains(char::is_control) { token.into() } else { escaped(token) };
    let error = Diagnostic::error(found.map_or(source.span, place), format!("expected {wanted}, found `{shown}`"));
    match (before.map_or("", |(_, token)| token), token) {
        (operator @ ("+" | "-" | "*" | "&" | "|" | "^"), "=") => error.help(format!("write `x = x {operator} y;`")),
        (".", "=") => error.help("a range leaves out its end: write `A..B + 1`"),
        ("return", _) => error.help("a block's value is its last expression, with no `return` and no `;`"),
        ("/", "*") | (_, "#") => error.help("comments start with `//`"),
        (_, "?") => error.help("write `if condition { a } else { b }`"),
        (_, "fn") => error.help("declare helpers at the top of `def : Functions<[{ ... }]>;`"),
        _ => error.expose(&source.text[offset..]).remedies(semicolon),
    }
}

/// A character that may be invisible or look like another.
fn escaped(token: &str) -> String {
    token.escape_default().to_string()
}
