//! A preprocessed translation unit: where each of its lines comes from, and the pragmas before each loop.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use isakit_runtime::Pragma;

use super::lexer::{self, Line, Token};
use super::originals::Originals;
use super::uses::Use;
use super::{stacks, syntax};
use crate::ir::loops::Statement;
use crate::line_marker;
use crate::messages::{Diagnostic, Place, Severity};

/// The pragmas of clang's that must stand just before their loop.
const LOOP_HINTS: [&[&str]; 7] = [
    &["clang", "loop"],
    &["unroll"],
    &["nounroll"],
    &["unroll_and_jam"],
    &["nounroll_and_jam"],
    &["GCC", "unroll"],
    &["GCC", "nounroll"],
];

/// The words that make an OpenMP directive one for a loop.
const OPENMP_LOOPS: [&str; 11] =
    ["for", "simd", "loop", "taskloop", "distribute", "tile", "stripe", "unroll", "reverse", "interchange", "fuse"];

/// The first words that are not the user's to fill.
const FOREIGN: [&str; 5] = ["clang", "GCC", "STDC", "omp", "acc"];

/// A file as line markers name it.
#[derive(Debug)]
pub(super) struct File {
    pub name: String,
    /// With its quotes and escapes.
    pub literal: String,
    pub is_system: bool,
    /// False if a `#line` gave the name.
    pub is_real: bool,
}

/// Where a line of the unit comes from.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub file: Rc<File>,
    pub line: u32,
}

impl Origin {
    /// A line marker that gives the next line this origin.
    pub fn marker(&self, is_system: bool) -> String {
        format!("# {} {}{}\n", self.line, self.file.literal, if is_system { " 3" } else { "" })
    }
}

/// A `#pragma` line of the unit.
pub(super) struct PragmaLine {
    /// Its index among all lines.
    pub index: usize,
    pub origin: Origin,
    /// Whether it must stand just before a loop, as all declared ones must.
    pub is_hint: bool,
    pub has_uses: bool,
}

/// A run of pragma lines, of which at least one has a declared pragma.
pub(super) struct Group {
    /// From its first hint on.
    pub lines: Range<usize>,
    /// The loop that follows, if one does.
    pub start: Option<LoopStart>,
    pub uses: Vec<Use>,
    /// Whether an OpenMP directive has the same loop.
    pub has_openmp: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LoopStart {
    pub statement: Statement,
    pub line: u32,
    pub column: u32,
}

pub(super) struct Unit<'a> {
    pub text: &'a [u8],
    pub lines: Vec<Line<'a>>,
    /// That of its first line.
    pub origin: Origin,
    /// The lines that need a marker to have the right number, by index.
    pub corrections: Vec<(usize, Origin)>,
    /// The names of the files that were read.
    pub files: BTreeSet<String>,
    pub pragma_lines: Vec<PragmaLine>,
    pub groups: Vec<Group>,
}

/// A quick test that is true of every unit in which [`Unit::scan`] finds anything.
pub(super) fn may_have(pragmas: &[Pragma], text: &[u8]) -> bool {
    let telling = |spelling: &'static str| spelling.split(' ').find(|word| !FOREIGN.contains(word) && *word != "loop");
    let words: Vec<_> =
        pragmas.iter().flat_map(|pragma| pragma.spellings()).map(|it| telling(it).unwrap_or("")).collect();
    let directives = text.split(|&byte| byte == b'\n').filter_map(|line| line.trim_ascii_start().strip_prefix(b"#"));
    (directives.filter_map(|line| line.trim_ascii_start().strip_prefix(b"pragma")))
        .map(String::from_utf8_lossy)
        .any(|line| words.iter().any(|word| line.contains(word)))
}

impl<'a> Unit<'a> {
    /// `name` stands for the file until a line marker names one.
    pub fn scan(
        pragmas: &[Pragma],
        name: &str,
        text: &'a [u8],
        originals: &mut Originals,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let lines = lexer::lines(text);
        let literal = line_marker::literal(name);
        let file = Rc::new(File { name: name.to_owned(), literal, is_system: false, is_real: false });
        let mut origin = Origin { file, line: 1 };
        let (mut first_origin, mut includes) = (origin.clone(), Vec::new());
        let (mut pragma_lines, mut groups, mut open) = (Vec::new(), Vec::new(), None::<Group>);
        let (mut corrections, mut files) = (Vec::new(), BTreeSet::new());
        for (index, line) in lines.iter().enumerate() {
            if let Some(marked) = line.renumbering().and_then(|marker| follow(marker, &origin, &mut includes)) {
                origin = marked;
                files.extend(origin.file.is_real.then(|| origin.file.name.clone()));
                if index == 0 {
                    first_origin = origin.clone();
                }
                continue;
            }
            if let Some(tokens) = line.pragma().filter(|_| stacks::echoed(line).is_none()) {
                let written = syntax::parse(pragmas, tokens).uses;
                let has_uses = !written.is_empty();
                let mut words = tokens.iter().take_while(|token| token.is_word());
                let is_openmp = is_openmp(tokens)
                    && (open.as_ref().is_some_and(|group| !group.uses.is_empty())
                        || words.any(|word| OPENMP_LOOPS.contains(&&*word.text)));
                let is_hint =
                    has_uses || is_openmp || LOOP_HINTS.iter().any(|words| syntax::starts_with(tokens, words));
                if is_hint {
                    let next = pragma_lines.len();
                    let group = open.get_or_insert(Group {
                        lines: next..next,
                        start: None,
                        uses: Vec::new(),
                        has_openmp: false,
                    });
                    group.has_openmp |= is_openmp;
                    group.lines.end = next + 1;
                    group.uses.extend(Use::all(pragmas, &written, index, &origin, originals));
                } else {
                    diagnostics.extend(misspelt(pragmas, tokens, &origin));
                }
                pragma_lines.push(PragmaLine { index, origin: origin.clone(), is_hint, has_uses });
            } else if let Some(first) = past_attributes(&line.tokens).first().filter(|_| line.directive().is_none()) {
                let statement = Statement::of_keyword(&first.text);
                let start = statement.map(|statement| LoopStart { statement, line: origin.line, column: first.column });
                groups.extend(open.take().map(|group| Group { start, ..group }));
            }
            // clang does not count the lines of a raw string, and makes up for them after it.
            origin.line = origin.line.saturating_add(1);
            if line.numbers.start() != line.numbers.end() {
                corrections.push((index + 1, origin.clone()));
            }
        }
        groups.extend(open);
        groups.retain(|group| !group.uses.is_empty());
        Self { text, lines, origin: first_origin, corrections, files, pragma_lines, groups }
    }
}

/// Of what follows `#pragma`.
pub(super) fn is_openmp(tokens: &[Token<'_>]) -> bool {
    syntax::starts_with(tokens, &["omp"])
}

fn past_attributes<'t>(mut tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    while let Some(length) = syntax::bracketed(tokens).filter(|_| syntax::starts_with(tokens, &["[", "["])) {
        tokens = &tokens[length..];
    }
    tokens
}

/// The origin after a line marker. `includes` are the names of the files that are being read.
fn follow(marker: &[Token<'_>], before: &Origin, includes: &mut Vec<String>) -> Option<Origin> {
    let line = marker.first()?.text.parse().ok()?;
    let Some(literal) = marker.get(1) else { return Some(Origin { line, ..before.clone() }) };
    let has_flag = |flag| marker[2..].iter().any(|token| token.is(flag));
    let name = line_marker::name(&literal.text)?;
    if has_flag("2") {
        includes.pop();
    }
    if has_flag("1") || includes.is_empty() {
        includes.push(name.clone());
    }
    let is_real = includes.last() == Some(&name);
    Some(Origin {
        file: Rc::new(File { name, literal: literal.text.to_string(), is_system: has_flag("3"), is_real }),
        line,
    })
}

/// clang passes over an unknown pragma in silence, and one that starts as a declared one does is likely a slip.
fn misspelt(pragmas: &[Pragma], tokens: &[Token<'_>], origin: &Origin) -> Option<Diagnostic> {
    let first = tokens.first().filter(|first| !FOREIGN.contains(&&*first.text) && !origin.file.is_system)?;
    let spellings = pragmas.iter().flat_map(|pragma| pragma.spellings());
    let kin: Vec<_> = spellings.filter(|spelling| spelling.split(' ').next() == Some(&first.text)).collect();
    let written = lexer::spell(&tokens[..tokens.iter().take_while(|token| token.is_word()).count()]);
    let message =
        format!("`#pragma {written}` is not declared, and is ignored; did you mean `{}`?", kin.join("` or `"));
    let place = Place { file: origin.file.name.clone(), line: origin.line, column: 1 };
    (!kin.is_empty()).then(|| Diagnostic::new(Severity::Warning, Some(place), message))
}
