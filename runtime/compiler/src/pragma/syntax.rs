//! The declared pragmas in one `#pragma` line, and their arguments.

use std::ops::Range;

use isakit_runtime::{Pragma, PragmaKind};

use super::lexer::Token;

/// The pragmas whose options a declared one may stand among.
const SHARED: [&str; 2] = ["clang", "loop"];

/// One declared pragma, as it is written.
pub(super) struct Written<'t> {
    pub pragma: Pragma,
    pub spelling: &'static str,
    /// The last word of the spelling.
    pub name: &'t Token<'t>,
    /// From that option's first word to its closing bracket.
    pub span: Range<usize>,
    pub arguments: Result<Vec<&'t [Token<'t>]>, String>,
}

#[derive(Default)]
pub(super) struct Parsed<'t> {
    pub uses: Vec<Written<'t>>,
    /// Whether something is left for clang.
    pub has_more: bool,
}

/// Reads what follows `#pragma`. Several whose spellings differ only in the last word may share a line.
pub(super) fn parse<'t>(pragmas: &[Pragma], tokens: &'t [Token<'t>]) -> Parsed<'t> {
    let is_shared = starts_with(tokens, &SHARED);
    let (mut prefix, mut rest) =
        if is_shared { (SHARED.to_vec(), &tokens[SHARED.len()..]) } else { (Vec::new(), tokens) };
    let mut parsed = Parsed::default();
    while let Some(first) = rest.first() {
        let Some((pragma, spelling, length)) = longest_match(pragmas, &prefix, rest) else {
            match parsed.uses.last_mut() {
                Some(last) if !is_shared => {
                    last.arguments = Err(format!("unexpected `{}` after the arguments", first.text));
                    break;
                }
                None if !is_shared => return Parsed { uses: Vec::new(), has_more: true },
                _ => parsed.has_more = true,
            }
            rest = &rest[if first.nesting() > 0 { bracketed(rest).unwrap_or(rest.len()) } else { 1 }..];
            continue;
        };
        let after = &rest[length..];
        let (taken, arguments) = match after.first() {
            Some(open) if open.is("(") => match bracketed(after) {
                Some(taken) => (taken, Ok(&after[1..taken - 1])),
                None => (after.len(), Err("expected `)` after the arguments".to_owned())),
            },
            _ if is_shared => (0, Ok(&[][..])),
            _ => (after.len(), Ok(after)),
        };
        parsed.uses.push(Written {
            pragma,
            spelling,
            name: &rest[length - 1],
            span: first.span.start..rest[length + taken - 1].span.end,
            arguments: arguments.map(|tokens| split(pragma, tokens)),
        });
        if !is_shared {
            prefix = spelling.split(' ').collect();
            prefix.pop();
        }
        rest = &after[taken..];
    }
    parsed
}

pub(super) fn starts_with(tokens: &[Token<'_>], words: &[&str]) -> bool {
    tokens.len() >= words.len() && tokens.iter().zip(words).all(|(token, word)| token.is(word))
}

/// The spelling that is `prefix` and then most of `tokens`, and how many of those it takes.
fn longest_match(pragmas: &[Pragma], prefix: &[&str], tokens: &[Token<'_>]) -> Option<(Pragma, &'static str, usize)> {
    let spellings = pragmas.iter().flat_map(|&pragma| pragma.spellings().map(move |spelling| (pragma, spelling)));
    let matches = spellings.filter_map(|(pragma, spelling)| {
        let words: Vec<_> = spelling.split(' ').collect();
        let own = words.strip_prefix(prefix).filter(|own| !own.is_empty() && starts_with(tokens, own))?;
        Some((pragma, spelling, own.len()))
    });
    matches.max_by_key(|&(_, _, length)| length)
}

/// How many tokens the bracket that `tokens` start with spans.
pub(super) fn bracketed(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    });
    last.map(|last| last + 1)
}

/// Splits at the commas that are not between `<` and `>`, if those pair up.
fn outside_templates<'t>(tokens: &'t [Token<'t>]) -> Option<Vec<&'t [Token<'t>]>> {
    let (mut depth, mut angles) = (0, 0);
    let pieces = tokens.split(|token| {
        depth += token.nesting();
        if depth == 0 {
            angles += i32::from(token.is("<")) - i32::from(token.is(">"));
        }
        depth == 0 && angles == 0 && token.is(",")
    });
    let pieces = pieces.collect();
    (angles == 0).then_some(pieces)
}

/// Splits at commas, or else at spaces unless that would cut an expression.
pub(super) fn split<'t>(pragma: Pragma, tokens: &'t [Token<'t>]) -> Vec<&'t [Token<'t>]> {
    if tokens.is_empty() {
        return Vec::new();
    }
    let mut depth = 0;
    let by_commas: Vec<_> = (tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    }))
    .collect();
    if by_commas.len() > pragma.parameters().count()
        && let Some(pieces) = outside_templates(tokens)
    {
        return pieces;
    }
    let by_spaces: Vec<_> = (tokens.chunk_by(|token, next| {
        depth += token.nesting();
        depth != 0 || !next.follows_space
    }))
    .collect();
    let is_word = |token: &Token<'_>| token.is_word() && !["sizeof", "alignof", "_Alignof"].contains(&&*token.text);
    let is_whole = |piece: &&[Token<'_>]| piece.last().is_some_and(|last| is_word(last) || last.nesting() < 0);
    let takes_one_integer = pragma.parameters().map(|parameter| parameter.kind()).eq([PragmaKind::Integer]);
    let are_several = if takes_one_integer { tokens.iter().all(is_word) } else { by_spaces.iter().all(is_whole) };
    if by_commas.len() == 1 && are_several { by_spaces } else { by_commas }
}
