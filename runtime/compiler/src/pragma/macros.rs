//! Macros in arguments. `clang -E` leaves a pragma as it is, so a second run replays the unit's definitions over them.

use isakit_runtime::Pragma;

use super::definitions::Definitions;
use super::lexer::{self, spell};
use super::syntax;
use super::unit::Unit;
use super::uses::{Argument, Use};

/// Stands before each argument.
const SEPARATOR: &str = "__isakit_argument";

/// A keyword is itself, even where a macro has its name.
fn is_keyword(owner: &Use, index: usize) -> bool {
    let mut words = owner.pragma.parameters().nth(index).into_iter().flat_map(|parameter| parameter.keywords());
    words.any(|word| word == owner.arguments[index].written)
}

/// The source whose preprocessed text [`substitute`] takes, unless no argument has a macro.
pub(super) fn replay(unit: &Unit<'_>) -> Option<Vec<u8>> {
    let mut uses = unit.groups.iter().flat_map(|group| &group.uses).peekable();
    let (mut text, mut definitions, mut is_needed) = (Vec::new(), Definitions::new(unit.text), false);
    for (index, line) in unit.lines.iter().enumerate() {
        definitions.follow(line);
        while let Some(owner) = uses.next_if(|owner| owner.line == index) {
            for Argument { written, .. } in &owner.arguments {
                let tokens: Vec<_> =
                    lexer::lines(written.as_bytes()).into_iter().flat_map(|line| line.tokens).collect();
                let scope = definitions.scope(&tokens);
                is_needed |= scope.is_some() || tokens.iter().any(|token| token.text.starts_with("__"));
                let scope = scope.unwrap_or_default();
                text.extend(scope.opening);
                text.extend(format!("{}{SEPARATOR} {written}\n", owner.origin.marker(false)).bytes());
                text.extend(scope.closing);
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
