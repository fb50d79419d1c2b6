//! What is in scope, and which call is open, at the end of a code block that is cut short.

use isakit_dsl::{Dialect, Token, TokenKind, tokens};

pub const CODE_KEYWORDS: [&str; 9] = ["bits", "else", "fn", "for", "if", "in", "let", "var", "while"];

/// A `(` that is still open.
pub struct Call<'t> {
    /// `None` if it only groups.
    pub function: Option<&'t str>,
    pub commas: usize,
}

#[derive(Default)]
pub struct CodeContext<'t> {
    pub locals: Vec<Token<'t>>,
    /// The block's own, which the checks do not know while it has a syntax error.
    pub helpers: Vec<&'t str>,
    calls: Vec<Call<'t>>,
    pub is_in_comment: bool,
}

impl<'t> CodeContext<'t> {
    /// `block` is the last token of `text`, and is open.
    pub fn at_end(text: &'t str, block: Token<'t>) -> Self {
        let mut context = Self::default();
        // How many locals there were at each `{`, and those that the next one brings into scope.
        let (mut scopes, mut coming) = (Vec::new(), Vec::new());
        let mut last: [Option<Token>; 2] = [None; 2];
        for token in tokens(text, block.inside(), Dialect::Code) {
            context.is_in_comment = token.kind == TokenKind::Comment && token.range().end == text.len();
            let [earlier, previous] = last.map(|it| it.map_or("", |it| it.text));
            let name = last[1].filter(|it| it.kind == TokenKind::Word && !CODE_KEYWORDS.contains(&it.text));
            match (earlier, previous, token.text) {
                _ if token.kind == TokenKind::Comment => continue,
                (_, "let" | "var", _) if token.kind == TokenKind::Word => context.locals.push(token),
                (_, "fn", _) if token.kind == TokenKind::Word => context.helpers.push(token.text),
                (_, "for", _) if token.kind == TokenKind::Word => coming.push(token),
                ("(" | ",", _, ":") => coming.extend(name),
                (.., "{") => {
                    scopes.push(context.locals.len());
                    context.locals.append(&mut coming);
                }
                (.., "}") => context.locals.truncate(scopes.pop().unwrap_or(0)),
                (.., "(") => {
                    context
                        .calls
                        .push(Call { function: name.filter(|_| earlier != "fn").map(|it| it.text), commas: 0 });
                }
                (.., ")") => _ = context.calls.pop(),
                (.., ",") => context.calls.last_mut().into_iter().for_each(|call| call.commas += 1),
                (.., ";") => context.calls.clear(),
                _ => {}
            }
            last = [last[1], Some(token)];
        }
        context
    }

    pub fn innermost_call(&self) -> Option<&Call<'t>> {
        self.calls.iter().rfind(|call| call.function.is_some())
    }
}
