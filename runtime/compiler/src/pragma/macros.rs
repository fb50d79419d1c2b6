//! Macros in arguments. `clang -E` leaves a pragma as it is, so a second run replays the unit's definitions over them.

use isakit_runtime::Pragma;
use rustc_hash::FxHashSet;

use super::lexer::{self, Line, spell};
use super::syntax;
use super::unit::Unit;
use super::uses::{Argument, Use};

/// Stands before each argument.
const SEPARATOR: &str = "__isakit_argument";

/// The macro that a line defines or undefines.
pub(super) fn defined_by<'l>(line: &'l Line<'_>) -> Option<&'l str> {
    match line.directive()? {
        [verb, name, ..] if verb.is("define") || verb.is("undef") => Some(&name.text),
        _ => None,
    }
}

/// A keyword is itself, even where a macro has its name.
fn is_keyword(owner: &Use, index: usize) -> bool {
    let mut words = owner.pragma.parameters().nth(index).into_iter().flat_map(|parameter| parameter.keywords());
    words.any(|word| word == owner.arguments[index].written)
}

/// The source whose preprocessed text [`substitute`] takes, unless no argument has a macro.
pub(super) fn replay(unit: &Unit<'_>) -> Option<Vec<u8>> {
    let mut uses = unit.groups.iter().flat_map(|group| &group.uses).peekable();
    let (mut text, mut defined, mut is_needed) = (Vec::new(), FxHashSet::default(), false);
    for (index, line) in unit.lines.iter().enumerate() {
        if let Some(name) = defined_by(line) {
            defined.insert(name);
            text.extend(&unit.text[line.span.clone()]);
        }
        while let Some(owner) = uses.next_if(|owner| owner.line == index) {
            for Argument { written, .. } in &owner.arguments {
                let mut tokens = lexer::lines(written.as_bytes()).into_iter().flat_map(|line| line.tokens);
                is_needed |= tokens.any(|token| defined.contains(&*token.text) || token.text.starts_with("__"));
                text.extend(format!("{}{SEPARATOR} {written}\n", owner.origin.marker(false)).bytes());
            }
        }
    }
    is_needed.then_some(text)
}

pub(super) fn substitute(unit: &mut Unit<'_>, expanded: &[u8]) {
    let lines = lexer::lines(expanded).into_iter().filter(|line| line.directive().is_none());
    let tokens: Vec<_> = lines.flat_map(|line| line.tokens).collect();
    let mut expansions = tokens.split(|token| token.is(SEPARATOR)).skip(1);
    for owner in unit.groups.iter_mut().flat_map(|group| &mut group.uses) {
        let is_short = owner.arguments.len() < owner.pragma.parameters().count();
        let mut arguments = Vec::new();
        for ((index, argument), tokens) in owner.arguments.iter().enumerate().zip(&mut expansions) {
            let parts = syntax::split(owner.pragma, tokens);
            if is_keyword(owner, index) {
                arguments.push(argument.clone());
            } else if parts.len() > 1 && (is_short || parts.iter().map(|part| part.len()).sum::<usize>() < tokens.len())
            {
                // One macro stands for several arguments.
                let part = |tokens| Argument { written: spell(tokens), text: spell(tokens), ..argument.clone() };
                arguments.extend(parts.into_iter().map(part));
            } else {
                arguments.push(Argument { text: spell(tokens), ..argument.clone() });
            }
        }
        owner.arguments = arguments;
    }
}

/// `text`, which has the same pragmas as `unit`, with the macros in their arguments expanded.
pub(super) fn with_expansions(pragmas: &[Pragma], unit: &Unit<'_>, text: &[u8]) -> Vec<u8> {
    let mut uses = unit.groups.iter().flat_map(|group| &group.uses);
    let (mut result, mut done) = (Vec::new(), 0);
    for line in lexer::lines(text) {
        let written = line.pragma().map(|tokens| syntax::parse(pragmas, tokens).uses).unwrap_or_default();
        for (written, owner) in written.iter().zip(&mut uses) {
            let expanded: Vec<_> = owner.arguments.iter().map(|argument| &*argument.text).collect();
            if written
                .arguments
                .as_ref()
                .is_ok_and(|own| own.iter().map(|tokens| spell(tokens)).ne(expanded.iter().copied()))
            {
                result.extend(&text[done..written.name.span.end]);
                result.extend(format!("({})", expanded.join(", ")).bytes());
                done = written.span.end;
            }
        }
    }
    result.extend(&text[done..]);
    result
}
