//! A file's tokens, with its strings and code blocks taken apart.

use std::ops::Range;

use isakit_dsl::{Dialect, Token, TokenKind, tokens};

/// What a piece lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    File,
    String,
    Code,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'t> {
    pub token: Token<'t>,
    pub site: Site,
}

impl<'t> Piece<'t> {
    /// Its name, without the `$` or the `${ }` of an operand.
    pub fn name(self) -> &'t str {
        self.token.text.trim_start_matches(['$', '{']).trim_end_matches('}')
    }
}

/// The operands in a string come as variables. The brackets of a code block are left out.
pub fn pieces(text: &str, range: Range<usize>) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for token in tokens(text, range, Dialect::TableGen) {
        match token.kind {
            TokenKind::Code => {
                let inside = tokens(text, token.inside(), Dialect::Code);
                pieces.extend(inside.map(|token| Piece { token, site: Site::Code }));
            }
            TokenKind::String => split(token, &mut pieces),
            _ => pieces.push(Piece { token, site: Site::File }),
        }
    }
    pieces
}

fn split<'t>(string: Token<'t>, pieces: &mut Vec<Piece<'t>>) {
    let mut push = |kind, range: Range<usize>| {
        let token = Token { kind, start: string.start + range.start, text: &string.text[range], is_open: false };
        pieces.extend((!token.text.is_empty()).then_some(Piece { token, site: Site::String }));
    };
    let mut done = 0;
    for (start, _) in string.text.match_indices('$') {
        let rest = &string.text[start + 1..];
        let name = rest.strip_prefix('{').unwrap_or(rest);
        let after = name.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
        if after.len() < name.len() {
            let after = after.strip_prefix('}').filter(|_| rest.starts_with('{')).unwrap_or(after);
            push(TokenKind::String, done..start);
            done = string.text.len() - after.len();
            push(TokenKind::Variable, start..done);
        }
    }
    push(TokenKind::String, done..string.text.len());
}
