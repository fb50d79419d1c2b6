//! Splits IR text, with respect for its quotes and brackets.

use std::fmt::Write;

/// The pieces of `text` between the `separator`s that are outside all quotes and brackets, trimmed and never empty.
fn split(text: &str, separator: fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (mut depth, mut is_quoted) = (0_usize, false);
        let ends = |byte: u8| {
            match byte {
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
                _ => return depth == 0 && separator(byte),
            }
            false
        };
        let end = (!rest.is_empty()).then(|| rest.bytes().position(ends).unwrap_or(rest.len()))?;
        let piece = &rest[..end];
        rest = rest.get(end + 1..).unwrap_or("");
        Some(piece.trim())
    })
    .filter(|piece| !piece.is_empty())
}

/// Split at white space.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    split(text, |byte| byte.is_ascii_whitespace())
}

/// Split at commas.
pub(crate) fn items(text: &str) -> impl Iterator<Item = &str> {
    split(text, |byte| byte == b',')
}

/// The first word, and the rest.
pub(crate) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(words(text).next().map_or(0, str::len));
    (word, rest.trim_start())
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub(crate) fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// What the round brackets around `text` hold.
pub(crate) fn inside(text: &str) -> Option<&str> {
    text.strip_prefix('(')?.strip_suffix(')')
}

/// The names that start with `sigil`, which is `%` or `@`, outside strings. Each has its sigil and its quotes.
pub(crate) fn names(text: &str, sigil: u8) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let past_quote =
        move |at: usize| bytes[at..].iter().position(|&it| it == b'"').map_or(bytes.len(), |it| at + it + 1);
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            match *bytes.get(start)? {
                b'"' => at = past_quote(at),
                byte if byte == sigil => {
                    let is_quoted = bytes.get(at) == Some(&b'"');
                    at = if is_quoted {
                        past_quote(at + 1)
                    } else {
                        at + bytes[at..].iter().take_while(is_letter).count()
                    };
                    return Some(&text[start..at]);
                }
                _ => {}
            }
        }
    })
}

/// `text` with each name that `rename` knows replaced.
pub(crate) fn renamed(text: &str, sigil: u8, mut rename: impl FnMut(&str) -> Option<String>) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for name in names(text, sigil) {
        if let Some(new) = rename(name) {
            result.extend([&text[done..offset(text, name)], &new]);
            done = offset(text, name) + name.len();
        }
    }
    result + &text[done..]
}

/// `text` as a string of IR, with its quotes.
pub(crate) fn quoted(text: &str) -> String {
    let mut result = String::from('"');
    for byte in text.bytes() {
        if (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte) {
            result.push(byte.into());
        } else {
            let _ = write!(result, "\\{byte:02X}");
        }
    }
    result + "\""
}

/// What a string of IR holds. Bytes that are not UTF-8 are replaced.
pub(crate) fn unquoted(text: &str) -> Option<String> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escaped.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = if code.is_some() { &escaped[2..] } else { escaped.strip_prefix('\\').unwrap_or(escaped) };
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
