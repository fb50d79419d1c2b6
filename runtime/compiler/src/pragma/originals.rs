//! The user's own files, and copies of them in which clang finds no pragma that it would refuse.
//!
//! Preprocessed text has lost its columns and macros, and gets other warnings. So clang's messages come from a run on
//! these copies, in which every line stands as it did.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use isakit_runtime::{Pragma, PragmaKind};

use super::lexer::{self, Line};
use super::unit::{Group, Origin, PragmaLine, Unit};
use super::{stacks, syntax};
use crate::files::source;
use crate::toolchain::Job;

/// A macro for `else`, after which clang does not judge the indentation.
const ELSE: &str = "__isakit_else";

struct Original {
    text: Vec<u8>,
    /// The bytes and the physical lines of each logical line.
    lines: Vec<(Range<usize>, RangeInclusive<u32>)>,
}

/// By name. `None` is a file that cannot be read, or whose `#line` hides where its lines are.
#[derive(Default)]
pub(super) struct Originals(BTreeMap<String, Option<Original>>);

/// What stands for a file.
pub(super) struct Replacement {
    pub name: String,
    pub text: Vec<u8>,
}

/// A directive, or the lines in which a `_Pragma` is expanded.
#[derive(Default)]
struct Site<'u> {
    /// The index of the last of its logical lines.
    last: usize,
    /// The group that starts here.
    group: Option<&'u Group>,
}

/// Copies of the files that push or pop a macro, in which `clang -E` shows that they do.
pub(super) fn echoing(job: &Job, unit: &Unit<'_>) -> Vec<Replacement> {
    let copies = unit.files.iter().filter(|name| !name.contains(';')).filter_map(|name| {
        let path = if *name == job.name() { job.source() } else { name.as_ref() };
        Some(Replacement { name: name.clone(), text: stacks::with_echoes(&source(path)?)? })
    });
    copies.collect()
}

impl Original {
    fn new(text: Vec<u8>) -> Option<Self> {
        let lines = lexer::lines(&text);
        let is_plain = lines.iter().all(|line| line.renumbering().is_none());
        let lines = lines.into_iter().map(|line| (line.span, line.numbers)).collect();
        is_plain.then_some(Self { text, lines })
    }

    fn index_of(&self, line: u32) -> Option<usize> {
        Some(self.lines.partition_point(|(_, numbers)| *numbers.end() < line)).filter(|&index| index < self.lines.len())
    }
}

impl Originals {
    pub fn new(job: &Job) -> Self {
        job.stdin.as_ref().and_then(source).map_or_else(Self::default, |text| Self::with(job.name(), text))
    }

    /// With one file whose text is at hand.
    pub fn with(name: String, text: Vec<u8>) -> Self {
        Self([(name, Original::new(text))].into())
    }

    /// The logical line at an origin: the number of its first line, and its text.
    pub fn line(&mut self, origin: &Origin) -> Option<(u32, &[u8])> {
        let name = Some(&origin.file.name).filter(|_| origin.file.is_real)?;
        let file = self.0.entry(name.clone()).or_insert_with(|| Original::new(source(name)?)).as_ref()?;
        let (span, numbers) = &file.lines[file.index_of(origin.line)?];
        Some((*numbers.start(), &file.text[span.clone()]))
    }

    /// `None` if some pragma cannot be taken out by itself. With `mentions`, what the pragmas name still counts as used.
    pub fn copies(&mut self, pragmas: &[Pragma], unit: &Unit<'_>, mentions: bool) -> Option<Vec<Replacement>> {
        let mut files: BTreeMap<&str, Vec<(&PragmaLine, Option<&Group>)>> = BTreeMap::new();
        for group in &unit.groups {
            for (position, line) in unit.pragma_lines[group.lines.clone()].iter().enumerate() {
                let starts = Some(group).filter(|_| position == 0 && mentions);
                if line.has_uses || starts.is_some() {
                    self.line(&line.origin)?;
                    files.entry(&line.origin.file.name).or_default().push((line, starts));
                }
            }
        }
        let copies = files.into_iter().map(|(name, edits)| {
            // clang's option puts a `;` between a file and its copy.
            let file = self.0.get(name)?.as_ref().filter(|_| !name.contains(';'))?;
            let lines = lexer::lines(&file.text);
            let mut sites: BTreeMap<usize, Site<'_>> = BTreeMap::new();
            for (line, group) in edits {
                let extent = extent(&lines, file.index_of(line.origin.line)?)?;
                let numbers = *lines[*extent.start()].numbers.start()..=*lines[*extent.end()].numbers.end();
                if lines[*extent.start()].directive().is_none() && !is_one_group(unit, name, &numbers) {
                    return None;
                }
                let site = sites.entry(*extent.start()).or_default();
                *site = Site { last: *extent.end(), group: site.group.or(group) };
            }
            Some(Replacement { name: name.to_owned(), text: edit(pragmas, &file.text, &lines, &sites)? })
        });
        copies.collect()
    }
}

/// The lines around `index` that no macro call can reach out of.
fn extent(lines: &[Line<'_>], index: usize) -> Option<RangeInclusive<usize>> {
    if lines[index].directive().is_some() {
        return Some(index..=index);
    }
    let (mut first, mut depth) = (0, 0);
    for (at, line) in lines.iter().enumerate() {
        if line.directive().is_some() && depth != 0 && at > index {
            return None;
        }
        if depth == 0 {
            first = at;
        }
        let code = line.tokens.iter().filter(|_| line.directive().is_none());
        depth += code.map(|token| i32::from(token.is("(")) - i32::from(token.is(")"))).sum::<i32>();
        if depth == 0 && at >= index {
            return lines[first..=at].iter().all(|line| line.directive().is_none()).then_some(first..=at);
        }
    }
    None
}

/// Whether all the pragmas that these lines make are hints for one loop.
fn is_one_group(unit: &Unit<'_>, file: &str, numbers: &RangeInclusive<u32>) -> bool {
    let is_here = |line: &PragmaLine| line.origin.file.name == file && numbers.contains(&line.origin.line);
    let mut here = unit.pragma_lines.iter().enumerate().filter(|(_, line)| is_here(line)).peekable();
    let first = here.peek().map(|&(index, _)| index);
    let group = unit.groups.iter().find(|group| first.is_some_and(|first| group.lines.contains(&first)));
    here.all(|(index, line)| line.is_hint && group.is_some_and(|group| group.lines.contains(&index)))
}

fn edit(pragmas: &[Pragma], text: &[u8], lines: &[Line<'_>], sites: &BTreeMap<usize, Site<'_>>) -> Option<Vec<u8>> {
    let quietly = |text: String| {
        format!(
            "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n{text}\n#pragma clang diagnostic pop\n"
        )
    };
    let (mut copy, mut done) = (Vec::new(), 0);
    for (&first, site) in sites {
        let (first, last) = (&lines[first], &lines[site.last]);
        let mention = site.group.map(mention).unwrap_or_default();
        let (before, leniency, body, after) = match first.directive() {
            Some(_) => (mention, "", without_uses(pragmas, text, first)?, String::new()),
            None => (
                format!("#pragma push_macro(\"_Pragma\")\n#define _Pragma(text) {mention}"),
                "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Wdangling-else\"\n",
                text[first.span.start..last.span.end].to_vec(),
                format!(
                    "\n#pragma clang diagnostic pop\n#pragma pop_macro(\"_Pragma\")\n#line {}\n",
                    last.numbers.end() + 1
                ),
            ),
        };
        copy.extend(text.get(done..first.span.start)?);
        let before = quietly(format!("#define {ELSE} else\n{before}"));
        copy.extend(format!("{before}{leniency}#line {}\n", first.numbers.start()).bytes());
        copy.extend(body.into_iter().chain(after.bytes()));
        done = last.span.end;
    }
    copy.extend(&text[done..]);
    Some(copy)
}

/// A `#pragma` line with spaces for its declared pragmas, so that clang's own options keep their columns.
pub(super) fn without_uses(pragmas: &[Pragma], text: &[u8], line: &Line<'_>) -> Option<Vec<u8>> {
    let parsed = syntax::parse(pragmas, line.pragma()?);
    let own = &text[line.span.clone()];
    if !parsed.has_more {
        return Some(own.iter().copied().filter(|&byte| byte == b'\n').collect());
    }
    let mut blanked = Vec::new();
    for (&byte, at) in own.iter().zip(line.span.clone()) {
        match byte {
            _ if !parsed.uses.iter().any(|written| written.span.contains(&at)) => blanked.push(byte),
            b'\n' => blanked.extend(b"\\\n"),
            _ => blanked.push(b' '),
        }
    }
    Some(blanked)
}

/// A prefix for a loop that does nothing but name what the pragmas do, so that none of it is taken for unused.
fn mention(group: &Group) -> String {
    let mut names = String::new();
    for owner in &group.uses {
        let mut dummies = Vec::new();
        for (parameter, argument) in owner.typed() {
            let (written, is_passed) = (&argument.written, owner.pragma.hook().is_some());
            match parameter.kind() {
                PragmaKind::Object if !is_passed => names += &format!("(void)sizeof(__builtin_addressof({written})), "),
                PragmaKind::Object => names += &format!("(void)__builtin_addressof({written}), "),
                PragmaKind::Integer => names += &format!("(void)({written}), "),
                _ => {}
            }
            dummies.push(match parameter.kind() {
                PragmaKind::Object => "__builtin_frame_address(0), sizeof 0",
                PragmaKind::Keyword => "0",
                _ => "0L",
            });
        }
        names.extend(owner.pragma.hook().map(|hook| format!("(void){hook}({}), ", dummies.join(", "))));
    }
    format!("if (0 ? ({names}0) : 0) {{}} {ELSE}")
}
