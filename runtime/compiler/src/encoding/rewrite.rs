//! Decides what stands in the place of each custom statement.

use std::collections::BTreeSet;
use std::fmt::Write;

use isakit_runtime::Symbol;

use super::listing::{self, Nesting, Statement};
use super::mnemonics::{Mnemonics, Verdict, directive, is_one_word};
use super::{Intent, Relaxation, deferred, probe};

enum Edit {
    Replace(String),
    Precede(String),
    /// `.option relax`.
    Relax,
}

/// Where the assembler is asked for a statement's address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marks {
    None,
    AtSetups,
}

/// A statement of the user's, and what is done to it.
pub(super) struct Site {
    pub statement: Statement,
    pub is_in_macro: bool,
    /// It may set up a hardware loop.
    is_setup: bool,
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
    pub has_setup: bool,
}

impl Rewritten {
    pub fn new(original: Vec<u8>, mnemonics: &Mnemonics) -> Self {
        let statements = listing::statements(&original);
        let mut editor = Editor::new(&statements, mnemonics);
        let mut sites = Vec::new();
        for statement in statements {
            editor.nesting.follow(&statement);
            if let Some(edit) = editor.edit(&statement, sites.len()) {
                let is_setup = mnemonics.may_set_up_loop(statement.name());
                sites.push(Site { statement, is_in_macro: editor.nesting.is_in_macro(), is_setup, edit });
            }
        }
        let catchers = if editor.has_computed { catchers(mnemonics, &editor.macros) } else { String::new() };
        let has_deferred = editor.has_deferred || !catchers.is_empty();
        let flags = (0..editor.hiding.len()).map(|index| format!(".set {}, 0\n", flag(index)));
        let (prelude, is_edited) = (flags.chain([catchers]).collect(), editor.has_encoded || has_deferred);
        let has_setup = sites.iter().any(|site| site.is_setup);
        Self { original, sites, prelude, is_edited, has_deferred, has_distance: editor.has_distance, has_setup }
    }

    /// Each line stays where it was.
    pub fn text(&self, relaxation: Relaxation, marks: Marks) -> Vec<u8> {
        let (mut text, mut done) = (self.prelude.clone().into_bytes(), 0);
        for (index, Site { statement: Statement { span, .. }, edit, is_setup, .. }) in self.sites.iter().enumerate() {
            let (new, end) = match edit {
                Edit::Replace(new) => (new.as_str(), span.end),
                Edit::Precede(new) if self.has_deferred => (new.as_str(), span.start),
                Edit::Relax if relaxation == Relaxation::Off => (".option norelax", span.end),
                _ => continue,
            };
            let mark = if marks == Marks::AtSetups && *is_setup { probe::mark(index) } else { String::new() };
            text.extend(self.original[done..span.start].iter().chain(mark.as_bytes()).chain(new.as_bytes()));
            text.extend((0..listing::breaks(&self.original[span.start..end])).map(|_| b'\n'));
            done = end;
        }
        text.extend(&self.original[done..]);
        text
    }
}

/// Goes through the statements of one text, and notes what kinds of edit it has made.
struct Editor<'a> {
    mnemonics: &'a Mnemonics,
    /// As with any mnemonic, a macro of the same name comes first.
    macros: BTreeSet<String>,
    /// Those of the macros that have the name of a custom mnemonic.
    hiding: Vec<String>,
    /// After `.altmacro`, an argument needs no backslash.
    has_bare_arguments: bool,
    nesting: Nesting,
    has_encoded: bool,
    has_distance: bool,
    has_deferred: bool,
    /// Whether some mnemonic is put together from a macro's arguments.
    has_computed: bool,
}

impl<'a> Editor<'a> {
    fn new(statements: &[Statement], mnemonics: &'a Mnemonics) -> Self {
        let defined = statements.iter().filter(|it| it.is(".macro"));
        let macros: BTreeSet<String> = defined.map(|it| macro_name(it).to_owned()).collect();
        Self {
            mnemonics,
            hiding: macros.iter().filter(|name| mnemonics.meaning(name).is_some()).cloned().collect(),
            macros,
            has_bare_arguments: statements.iter().any(|it| it.is(".altmacro")),
            nesting: Nesting::default(),
            has_encoded: false,
            has_distance: false,
            has_deferred: false,
            has_computed: false,
        }
    }

    /// `None` leaves the statement as it is. Otherwise it becomes the site `index`.
    fn edit(&mut self, statement: &Statement, index: usize) -> Option<Edit> {
        let name = statement.name();
        let flag_of = |name: &str| self.hiding.iter().position(|it| it == name).map(flag);
        Some(if statement.intent != Intent::Any {
            Edit::Replace(self.instruction(statement, index)?)
        } else if statement.is(".option") && statement.operands() == "relax" {
            Edit::Relax
        } else if statement.is(".macro") || statement.is(".purgem") {
            Edit::Precede(format!(".set {}, {}; ", flag_of(macro_name(statement))?, u8::from(statement.is(".macro"))))
        } else if let Some(flag) = flag_of(name) {
            self.has_deferred = true;
            let (call, custom) = (deferred::call(index), deferred::site(index, &statement.text));
            Edit::Replace(format!(".if {flag}; {call}{}; .else; {custom}; .endif", statement.text))
        } else if self.macros.contains(name) {
            Edit::Precede(deferred::call(index))
        } else if name.contains('\\') {
            self.has_computed = true;
            Edit::Precede(deferred::computed(index))
        } else {
            Edit::Replace(self.instruction(statement, index)?)
        })
    }

    /// What stands for an instruction, unless it is surely native.
    fn instruction(&mut self, statement: &Statement, index: usize) -> Option<String> {
        self.mnemonics.meaning(statement.name()).filter(|_| statement.intent != Intent::Standard)?;
        let is_repeated = self.nesting.is_repeated();
        let is_open = statement.text.contains('\\') || (is_repeated && self.has_bare_arguments);
        let (text, intent) = (&statement.text, &statement.intent);
        match self.mnemonics.judge(text, intent, 0, |_| Symbol::Undefined) {
            // A mapping symbol is a label, and must not be repeated.
            Verdict::Encoded { encoding, is_relative, relocated }
                if !is_open && (!is_repeated || is_one_word(encoding)) =>
            {
                self.has_encoded = true;
                self.has_distance |= is_relative;
                Some(directive(encoding, relocated.as_deref(), &index.to_string()))
            }
            Verdict::Native if !is_open && self.mnemonics.is_surely_native(text, intent) => None,
            _ => {
                self.has_deferred = true;
                Some(deferred::site(index, &statement.text))
            }
        }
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
