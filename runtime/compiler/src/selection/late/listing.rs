//! LLVM's assembly, line by line: where its functions are, and which of its labels something other than a branch names.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Function, Module, words};

/// Directives that put nothing between two instructions, or only padding.
const HARMLESS: [&str; 4] = [".loc", ".cfi_", ".file", ".p2align"];
const FUNCTION_END: &str = ".Lfunc_end";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Line<'a> {
    /// A comment, or a harmless directive.
    Nothing,
    Label(&'a str),
    /// One that LLVM has chosen, without its comment.
    Instruction(&'a str),
    /// A line of inline assembly, with its comment.
    Inline(&'a str),
    /// A compiler barrier, or the start of inline assembly that has no code. That still reads and writes its operands.
    Barrier,
    /// Any other directive, or bytes that are not text.
    Other,
}

pub(super) struct Listing<'a> {
    /// With their line ends.
    pub texts: Vec<&'a [u8]>,
    pub lines: Vec<Line<'a>>,
    /// The labels that control may reach from anywhere: those in jump tables, landing pads, and the like.
    pub entries: FxHashSet<&'a str>,
}

impl<'a> Listing<'a> {
    pub fn new(assembly: &'a [u8]) -> Self {
        let texts: Vec<_> = assembly.split_inclusive(|&byte| byte == b'\n').collect();
        let (mut lines, mut entries) = (Vec::with_capacity(texts.len()), FxHashSet::default());
        let (mut is_inline, mut is_debug, mut inline_start) = (false, false, 0);
        for text in &texts {
            let text = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            if is_inline && text == "\t#NO_APP\n" && lines[inline_start..].iter().all(|&it| it == Line::Nothing) {
                lines[inline_start] = Line::Barrier;
            } else if !is_inline {
                inline_start = lines.len();
            }
            is_inline = (is_inline || text == "\t#APP\n") && text != "\t#NO_APP\n";
            if !is_inline && (text.starts_with("\t.section\t") || text.starts_with("\t.text")) {
                is_debug = text.starts_with("\t.section\t.debug_");
            }
            let line = if text.ends_with('\n') { read(text, is_inline) } else { Line::Other };
            let named = match line {
                Line::Instruction(code) => target(code).map_or(code, |_| ""),
                Line::Inline(_) | Line::Other if !is_debug => text,
                _ => "",
            };
            entries.extend(labels(named));
            lines.push(line);
        }
        Self { texts, lines, entries }
    }

    /// The lines of each of a module's functions.
    pub fn functions<'m>(&self, module: &'m Module) -> Vec<(&'m Function, Range<usize>)> {
        let by_name: FxHashMap<_, _> = module.functions.iter().map(|it| (symbol(it), it)).collect();
        let (mut functions, mut open) = (Vec::new(), None);
        for (index, line) in self.lines.iter().enumerate() {
            match *line {
                Line::Label(name) if name.starts_with(FUNCTION_END) => {
                    functions.extend(open.take().map(|(function, start)| (function, start..index)));
                }
                Line::Label(name) if open.is_none() => open = by_name.get(name).map(|&function| (function, index + 1)),
                _ => {}
            }
        }
        functions
    }
}

/// A function's name in assembly.
fn symbol(function: &Function) -> String {
    let name = words::unquoted(function.name()).unwrap_or_else(|| function.name().to_owned());
    name.strip_prefix('\x01').unwrap_or(&name).to_owned()
}

fn read(text: &str, is_inline: bool) -> Line<'_> {
    let code = text.split('#').next().unwrap_or(text).trim();
    match code.strip_suffix(':') {
        _ if !is_inline && text.trim() == "#MEMBARRIER" => Line::Barrier,
        _ if code.is_empty() => Line::Nothing,
        _ if is_inline => Line::Inline(text.trim()),
        Some(name) if !text.starts_with('\t') => Line::Label(name),
        _ if !code.starts_with('.') => Line::Instruction(code),
        _ if HARMLESS.iter().any(|it| code.starts_with(it)) => Line::Nothing,
        _ => Line::Other,
    }
}

/// A branch or a jump up to its label, and that label.
pub(crate) fn target(code: &str) -> Option<(&str, &str)> {
    let (start, label) = code.split_at(code.rfind([' ', '\t'])? + 1);
    let is_block = label.strip_prefix(".LBB").is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit() || it == b'_'));
    is_block.then_some((start, label))
}

/// The labels in a text that may be those of blocks.
fn labels(text: &str) -> impl Iterator<Item = &str> {
    let label = |(at, _)| {
        let rest: &str = &text[at..];
        &rest[..rest[1..].find(|it: char| !it.is_ascii_alphanumeric() && it != '_').map_or(rest.len(), |end| end + 1)]
    };
    text.match_indices(".L").map(label).filter(|name| name.starts_with(".LBB") || name.starts_with(".Ltmp"))
}
