//! Makes any name or string safe for its place in another language.

use std::fmt::Write;

use rustc_hash::FxHashMap;

/// Letters, digits and underscores, with no digit first.
pub(super) fn identifier(name: &str) -> String {
    let plain: String = name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
    if plain.starts_with(|first: char| !first.is_ascii_digit()) { plain } else { format!("_{plain}") }
}

/// Gives out each name once.
#[derive(Default)]
pub(super) struct Namespace {
    /// With the last number that has been put after each.
    taken: FxHashMap<String, usize>,
}

impl Namespace {
    /// `wanted`, or else the same with a number after it.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut choice = wanted.to_owned();
        while self.taken.contains_key(&choice) {
            let number = self.taken.entry(wanted.to_owned()).or_default();
            *number += 1;
            choice = format!("{wanted}_{number}");
        }
        self.taken.insert(choice.clone(), 1);
        choice
    }
}

fn one_line(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { ' ' } else { it }).collect()
}

/// For a comment of either kind in C, TableGen or assembly. It neither ends one, nor starts one, nor joins lines.
pub(super) fn comment(text: &str) -> String {
    let text = one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
    if text.trim_end().ends_with(['\\', '/', '*']) { text + "." } else { text }
}

/// A string literal of C and C++.
pub(super) fn c_string(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            '\n' => literal.push_str("\\n"),
            _ if character.is_ascii_control() => _ = write!(literal, "\\{:03o}", character as u8),
            _ => literal.push(character),
        }
    }
    literal + "\""
}

/// A string literal of TableGen.
pub(super) fn tablegen_string(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace('\\', "\\\\").replace('"', "\\\""))
}

/// A string literal that survives being passed between an assembler's macros, or standing in inline assembly.
pub(super) fn assembly_string(text: &str) -> String {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || " _.,:`()[]<>=!&|+-*~^".contains(it);
    format!("\"{}\"", text.chars().map(|it| if is_safe(it) { it } else { '_' }).collect::<String>())
}

/// Markdown that shows as `text` does. What stands between backticks is code, if it is plain enough to be.
pub(super) fn markdown(text: &str) -> String {
    let escape = |part: &str| {
        let escaped = part.chars().map(|it| match it {
            '<' | '>' | '&' | '*' | '_' | '[' | ']' | '\\' | '|' | '~' | '{' | '}' => format!("&#{};", it as u32),
            _ => it.to_string(),
        });
        escaped.collect::<String>()
    };
    let text = one_line(text);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.split('`').enumerate().map(|(index, part)| {
        let is_code = is_paired && index % 2 == 1 && !part.is_empty() && !part.contains(['<', '{']);
        if is_code { format!("`{part}`") } else { escape(part) }
    });
    parts.collect()
}

/// A code block without the indentation and the blank lines that its place in a file gave it.
pub(super) fn dedent(block: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines = block.trim_end().lines();
    let first = lines.next().unwrap_or_default().trim();
    let least = lines.clone().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let rest = lines.map(|line| line[least.min(indentation(line))..].trim_end());
    std::iter::once(first).chain(rest).skip_while(|line| line.is_empty()).collect::<Vec<_>>().join("\n")
}
