//! The macros that are in force at each line of a unit. `clang -E` leaves those in a pragma unexpanded.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::lexer::{Line, Token, spell};
use super::stacks::{self, Verb};

/// It follows the lines of a unit in order.
pub(super) struct Definitions<'u> {
    text: &'u [u8],
    /// The `#define` or `#undef` that holds for each name.
    current: FxHashMap<&'u str, &'u Line<'u>>,
    pushed: FxHashMap<&'u str, Vec<Option<&'u Line<'u>>>>,
}

/// Directives that put some macros in force between them, and nowhere else.
#[derive(Default)]
pub(super) struct Scope {
    pub opening: Vec<u8>,
    pub closing: Vec<u8>,
}

impl<'u> Definitions<'u> {
    pub fn new(text: &'u [u8]) -> Self {
        Self { text, current: FxHashMap::default(), pushed: FxHashMap::default() }
    }

    /// Takes a line in, and tells whether it is one that changes a macro.
    pub fn follow(&mut self, line: &'u Line<'u>) -> bool {
        match (line.directive(), stacks::echoed(line)) {
            (Some([verb, name, ..]), _) if verb.is("define") || verb.is("undef") => {
                self.current.insert(&name.text, line);
            }
            (_, Some((Verb::Push, name))) => self.pushed.entry(name).or_default().push(self.current.get(name).copied()),
            (_, Some((Verb::Pop, name))) => {
                if let Some(earlier) = self.pushed.get_mut(name).and_then(Vec::pop) {
                    self.current.remove(name);
                    self.current.extend(earlier.map(|line| (name, line)));
                }
            }
            _ => return false,
        }
        true
    }

    /// With each macro that expanding these tokens can reach. `None` if they name none.
    pub fn scope(&self, tokens: &[Token<'_>]) -> Option<Scope> {
        let known = |token: &Token<'_>| self.current.get_key_value(&*token.text).map(|(&name, _)| name);
        let (mut pending, mut names) = (tokens.iter().filter_map(known).collect::<Vec<_>>(), BTreeSet::new());
        while let Some(name) = pending.pop() {
            let body = &self.current[name].tokens;
            if spell(body).contains("##") {
                // Pasting can make any name.
                names.extend(self.current.keys());
                break;
            }
            if names.insert(name) {
                pending.extend(body.iter().filter_map(known));
            }
        }
        let mut scope = Scope::default();
        for name in &names {
            scope.opening.extend(format!("#pragma push_macro(\"{name}\")\n#undef {name}\n").bytes());
            scope.opening.extend(&self.text[self.current[name].span.clone()]);
            scope.closing.extend(format!("#pragma pop_macro(\"{name}\")\n").bytes());
        }
        (!names.is_empty()).then_some(scope)
    }
}
