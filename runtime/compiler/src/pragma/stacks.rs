//! `#pragma push_macro` and `pop_macro`, of which `clang -E` leaves no trace. In a copy of a file, each is followed by
//! an echo: a pragma that clang does not know, and so prints.

use super::lexer::{self, Line, Token, spell};
use super::syntax;

/// What an echo has before its verb.
const ECHO: &str = "__isakit_";

#[derive(Clone, Copy)]
pub(super) enum Verb {
    Push,
    Pop,
}

impl Verb {
    fn of(word: &str) -> Option<Self> {
        match word {
            "push_macro" => Some(Self::Push),
            "pop_macro" => Some(Self::Pop),
            _ => None,
        }
    }
}

/// The verb and the macro of an echo.
pub(super) fn echoed<'l>(line: &'l Line<'_>) -> Option<(Verb, &'l str)> {
    let [verb, _, name, _] = line.pragma()? else { return None };
    Some((Verb::of(verb.text.strip_prefix(ECHO)?)?, name.text.trim_matches('"')))
}

/// The text with its echoes, and every line where it was. `None` if it needs none.
pub(super) fn with_echoes(text: &[u8]) -> Option<Vec<u8>> {
    if !String::from_utf8_lossy(text).contains("_macro") {
        return None;
    }
    let (mut copy, mut done) = (Vec::new(), 0);
    for line in lexer::lines(text) {
        if let Some(tokens @ [verb, ..]) = line.pragma()
            && Verb::of(&verb.text).is_some()
        {
            let own = spell(tokens).replace('\\', "\\\\").replace('"', "\\\"");
            copy.extend(&text[done..line.span.start]);
            copy.extend(format!("_Pragma(\"{own}\") _Pragma(\"{ECHO}{own}\")").bytes());
            copy.extend(text[line.span.clone()].iter().filter(|&&byte| byte == b'\n'));
            done = line.span.end;
            continue;
        }
        for (end, echo) in (0..line.tokens.len()).filter_map(|at| echo_of_call(&line.tokens[at..])) {
            copy.extend(text.get(done..end)?);
            copy.extend(echo.bytes());
            done = end;
        }
    }
    (done > 0).then(|| [&copy, &text[done..]].concat())
}

/// Where the call that `tokens` start with ends, and its echo, if it is as `_Pragma("pop_macro(...)")` or
/// `PRAGMA(pop_macro(...))`.
fn echo_of_call(tokens: &[Token<'_>]) -> Option<(usize, String)> {
    let [callee, open, first, next, ..] = tokens else { return None };
    let verb = match first.text.strip_prefix('"') {
        Some(text) if callee.is("_Pragma") => text.split_once('(')?.0.trim(),
        None if callee.is_word() && open.is("(") && next.is("(") && tokens.get(4)?.text.starts_with(['"', '#']) => {
            &first.text
        }
        _ => return None,
    };
    Verb::of(verb)?;
    let call = &tokens[1..=syntax::bracketed(&tokens[1..])?];
    let arguments = spell(call).replacen(verb, &format!("{ECHO}{verb}"), 1);
    Some((call.last()?.span.end, format!(" {}{arguments}", callee.text)))
}
