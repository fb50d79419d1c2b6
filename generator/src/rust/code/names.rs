//! Rust names for the user's locals and helpers: snake case, distinct, and none that Rust or clippy refuses.

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Functions;

/// Keywords that syn takes for names, and clippy's placeholders.
const REFUSED: &[&str] = &["gen", "foo", "baz", "quux"];

#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    /// The last number that each stem got.
    counts: FxHashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_snake_case();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        if REFUSED.contains(&stem.as_str()) || syn::parse_str::<syn::Ident>(&stem).is_err() {
            stem.push_str("_value");
        }
        let count = self.counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The name of each helper, by its id.
pub(super) fn of_helpers(functions: &Functions) -> Vec<String> {
    let mut names = Names::default();
    functions.helpers().iter().map(|helper| names.fresh(&helper.name)).collect()
}
