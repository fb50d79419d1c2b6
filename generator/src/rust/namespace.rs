//! Makes Rust names of any text, and keeps them apart.

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::{FxHashMap, FxHashSet};

/// Keywords that cannot even be raw identifiers, and names that clippy takes for placeholders.
pub(super) const NEVER: &str = "self super crate foo baz quux";

pub(super) fn is_keyword(name: &str) -> bool {
    name == "gen" || syn::parse_str::<syn::Ident>(name).is_err()
}

/// The ASCII words of a name in snake case, starting with a letter.
pub(super) fn words(name: &str) -> String {
    let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_").to_snake_case();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}

/// Hands out names that are all different.
pub(super) struct Namespace {
    taken: FxHashSet<String>,
    /// How many times each name has been asked for.
    asked: FxHashMap<String, usize>,
}

impl Namespace {
    /// Each of `reserved` is some names with spaces between them.
    pub fn without(reserved: &[&str]) -> Self {
        let taken = reserved.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned).collect();
        Self { taken, asked: FxHashMap::default() }
    }

    /// `name`, or else the first of `name2`, `name3` and so on that is free.
    fn claim(&mut self, name: String, separator: &str) -> String {
        let asked = self.asked.entry(name.clone()).or_default();
        loop {
            *asked += 1;
            let candidate = if *asked == 1 { name.clone() } else { format!("{name}{separator}{asked}") };
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }

    pub fn snake(&mut self, name: &str) -> String {
        self.claim(words(name), "_")
    }

    pub fn camel(&mut self, name: &str) -> String {
        self.claim(words(name).to_upper_camel_case(), "")
    }

    /// A name that stands alone in snake case, and so may be a keyword.
    pub fn identifier(&mut self, name: &str) -> String {
        let name = self.snake(name);
        if is_keyword(&name) { format!("r#{name}") } else { name }
    }

    /// A name for a value in a code block. One that is reserved gets `_value`: `rs1_value` is what `rs1` holds.
    pub fn value(&mut self, name: &str) -> String {
        let name = words(name);
        let is_reserved = self.taken.contains(&name) && !self.asked.contains_key(&name);
        self.claim(if is_reserved || is_keyword(&name) { name + "_value" } else { name }, "_")
    }
}
