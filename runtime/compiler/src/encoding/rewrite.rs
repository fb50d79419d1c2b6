//! Decides what stands in the place of each custom statement.

use std::collections::BTreeSet;
use std::fmt::Write;

use isakit_runtime::Symbol;

use super::listing::{self, Statement};
use super::mnemonics::{Mnemonics, Verdict, directive};
use super::{Relaxation, deferred};

enum Edit {
    Replace(String),
    Precede(String),
    /// `.option relax`.
    Relax,
}

/// A statement of the user's, and what is done to it.
pub(super) struct Site {
    pub statement: Statement,
    pub is_in_macro: bool,
    edit: Edit,
}

pub(super) struct Rewritten {
    original: Vec<u8>,
    pub sites: Vec<Site>,
    /// Macros that catch the custom mnemonics which are put together from a macro's arguments, and the [`flag`]s.
    prelude: String,
    pub is_edited: bool,
    pub has_deferred: bool,
    /// Whether a statement that is already encoded holds a distance.
    pub has_distance: bool,
}

impl Rewritten {
    pub fn new(original: Vec<u8>, mnemonics: &Mnemonics) -> Self {
        let statements = listing::statements(&original);
        // As with any mnemonic, a macro of the same name comes first.
        let defined = statements.iter().filter(|it| it.is(".macro"));
        let macros: BTreeSet<String> = defined.map(|it| macro_name(it).to_owned()).collect();
        let hiding: Vec<&String> = macros.iter().filter(|name| mnemonics.meaning(name).is_some()).collect();
        let flag_of = |name: &str| hiding.iter().position(|it| *it == name).map(flag);
        let has_bare_arguments = statements.iter().any(|it| it.is(".altmacro"));
        let (mut sites, mut depth, mut repeats) = (Vec::new(), 0_u32, 0_u32);
        let (mut is_edited, mut has_deferred, mut has_distance, mut has_computed) = (false, false, false, false);
        for statement in statements {
            match statement.name().to_ascii_lowercase().as_str() {
                ".macro" => depth += 1,
                ".endm" | ".endmacro" => depth = depth.saturating_sub(1),
                ".rept" | ".rep" | ".irp" | ".irpc" => repeats += 1,
                ".endr" => repeats = repeats.saturating_sub(1),
                _ => {}
            }
            let (name, index, is_repeated) = (statement.name(), sites.len(), depth + repeats > 0);
            let edit = if statement.is(".option") && statement.operands() == "relax" {
                Edit::Relax
            } else if statement.is(".macro") || statement.is(".purgem") {
                let Some(flag) = flag_of(macro_name(&statement)) else { continue };
                Edit::Precede(format!(".set {flag}, {}; ", u8::from(statement.is(".macro"))))
            } else if let Some(flag) = flag_of(name) {
                has_deferred = true;
                let (call, custom) = (deferred::call(index), deferred::site(index, &statement.text));
                Edit::Replace(format!(".if {flag}; {call}{}; .else; {custom}; .endif", statement.text))
            } else if macros.contains(name) {
                Edit::Precede(deferred::call(index))
            } else if name.contains('\\') {
                has_computed = true;
                Edit::Precede(deferred::computed(index))
            } else if let Some(meaning) = mnemonics.meaning(name) {
                let is_open = statement.text.contains('\\') || (is_repeated && has_bare_arguments);
                let is_custom = |verdict| matches!(verdict, Verdict::Encoded { .. });
                let judge = |symbol| mnemonics.judge(&statement.text, 0, |_| symbol);
                match judge(Symbol::Undefined) {
                    // A mapping symbol is a label, and must not be repeated.
                    Verdict::Encoded { encoding, is_relative }
                        if !is_open && (!is_repeated || encoding.as_bytes().len() == 4) =>
                    {
                        (is_edited, has_distance) = (true, has_distance || is_relative);
                        Edit::Replace(directive(encoding, &index.to_string()))
                    }
                    Verdict::Native if meaning.is_native && !is_open && !is_custom(judge(Symbol::Open)) => continue,
                    _ => {
                        has_deferred = true;
                        Edit::Replace(deferred::site(index, &statement.text))
                    }
                }
            } else {
                continue;
            };
            sites.push(Site { statement, is_in_macro: depth > 0, edit });
        }
        let catchers = if has_computed { catchers(mnemonics, &macros) } else { String::new() };
        has_deferred |= !catchers.is_empty();
        let flags = (0..hiding.len()).map(|index| format!(".set {}, 0\n", flag(index)));
        let prelude = flags.chain([catchers]).collect();
        Self { original, sites, prelude, is_edited: is_edited || has_deferred, has_deferred, has_distance }
    }

    /// Each line stays where it was.
    pub fn text(&self, relaxation: Relaxation) -> Vec<u8> {
        let (mut text, mut done) = (self.prelude.clone().into_bytes(), 0);
        for Site { statement: Statement { span, .. }, edit, .. } in &self.sites {
            let (new, end) = match edit {
                Edit::Replace(new) => (new.as_str(), span.end),
                Edit::Precede(new) if self.has_deferred => (new.as_str(), span.start),
                Edit::Relax if relaxation == Relaxation::Off => (".option norelax", span.end),
                _ => continue,
            };
            text.extend(self.original[done..span.start].iter().chain(new.as_bytes()));
            text.extend((0..listing::breaks(&self.original[span.start..end])).map(|_| b'\n'));
            done = end;
        }
        text.extend(&self.original[done..]);
        text
    }
}

/// Of a `.macro` or a `.purgem`.
fn macro_name(statement: &Statement) -> &str {
    statement.operands().split([' ', '\t', ',']).next().unwrap_or_default()
}

/// A symbol that tells whether a macro is hiding a custom mnemonic just now, which only the assembler can know.
fn flag(index: usize) -> String {
    format!(".L__isakit_hides_{index}")
}

fn catchers(mnemonics: &Mnemonics, macros: &BTreeSet<String>) -> String {
    let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    let names: BTreeSet<&str> = mnemonics.only_custom().filter(is_name).filter(|it| !macros.contains(*it)).collect();
    names.into_iter().fold(String::new(), |mut text, name| {
        let body = deferred::caught(&format!("{name} \\__isakit_operands"));
        let _ = writeln!(text, ".macro {name} __isakit_operands:vararg\n{body}\n.endm");
        text
    })
}
