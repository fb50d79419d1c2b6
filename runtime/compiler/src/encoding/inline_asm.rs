//! Inline assembly on its way through LLVM, the user's and the selector's alike.
//!
//! Each line gets a preprocessor's line marker, so that the assembly still knows the user's line. LLVM counts every
//! instruction in it as one word when it decides which jumps are far, so longer ones are padded until the code is written.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Mnemonics;
use super::listing::{self, GENERATED, Statement};
use crate::files::source;
use crate::ir::{Instruction, Module, words};
use crate::line_marker;
use crate::messages::Place;
use crate::toolchain::Job;

const MODULE_ASM: &str = "module asm ";
/// Ends each line that is not the user's.
const TAG: &str = " # isakit";
/// What LLVM takes an instruction's length to be.
const ASSUMED_SIZE: usize = 4;
/// One for each place, before the IR. clang takes a `!srcloc` for an offset into its input, give or take a few bytes.
const BLANK_LINE: &str = ";              \n";

/// Whether some inline assembly could hold a custom instruction, whatever its operands and macros come to.
pub(crate) fn may_be_custom(module: &Module, mnemonics: &Mnemonics) -> bool {
    let in_functions = module.instructions().filter_map(|it| Some(&it.text()[template(it)?]));
    let at_top =
        module.lines.iter().filter_map(|line| line.strip_prefix(MODULE_ASM)?.strip_prefix('"')?.strip_suffix('"'));
    let may_be = |statement: Statement| {
        let name = statement.name();
        mnemonics.meaning(name).is_some() || name.contains(['\\', '$']) || statement.is(".include")
    };
    !mnemonics.all_are_native() && in_functions.chain(at_top).flat_map(statements).any(may_be)
}

pub(crate) fn statements(template: &str) -> Vec<Statement> {
    listing::statements(words::unquoted(&format!("\"{template}\"")).unwrap_or_default().as_bytes())
}

/// The IR to generate code from, and the place that each of its first lines stands for in a message.
pub(crate) fn annotate(module: &mut Module, mnemonics: &Mnemonics, job: &Job) -> (String, Vec<Option<Place>>) {
    let (mut sources, mut places) = (Sources::default(), Vec::new());
    let mut functions = std::mem::take(&mut module.functions);
    for instruction in functions.iter_mut().flat_map(|it| &mut it.blocks).flat_map(|it| &mut it.instructions) {
        let (template, cookie) = (template(instruction), instruction.attachment("srcloc"));
        if template.is_none() && cookie.is_none() {
            continue;
        }
        let (mut text, place) = (instruction.text().to_owned(), module.place(instruction));
        if let Some(range) = template.filter(|range| !range.is_empty()) {
            let cookies = cookie.and_then(|id| module.node(id)).map(cookies).unwrap_or_default();
            let origin = |line| sources.origin(place.as_ref(), &cookies, line);
            text.replace_range(range.clone(), &annotated(&instruction.text()[range], mnemonics, origin));
        }
        let offset = places.len() * BLANK_LINE.len() + BLANK_LINE.len() / 2;
        let attachment = format!(", !srcloc {}", module.add_node(|_| format!("!{{i64 {offset}}}")));
        *instruction = Instruction::new(match cookie {
            Some(id) => text.replacen(&format!(", !srcloc {id}"), &attachment, 1),
            None => text + &attachment,
        });
        places.push(place);
    }
    module.functions = functions;
    mark_module_asm(module, job);
    (BLANK_LINE.repeat(places.len()) + &module.to_string(), places)
}

/// Where the template lies between its quotes, if the instruction is inline assembly.
pub(crate) fn template(instruction: &Instruction) -> Option<Range<usize>> {
    let text = Some(instruction.text()).filter(|text| text.contains(" asm "))?;
    let word = words::words(text).skip_while(|word| *word != "asm").find(|word| word.starts_with('"'))?;
    let start = words::offset(text, word) + 1;
    Some(start..start + text[start..].find('"')?)
}

fn escaped(text: &str) -> String {
    let quoted = words::quoted(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn marker(file: &str, line: u32) -> String {
    format!("{}{TAG}", line_marker::new(file, line))
}

/// The template stays escaped, because its bytes need not be UTF-8.
fn annotated(template: &str, mnemonics: &Mnemonics, mut origin: impl FnMut(usize) -> Option<(String, u32)>) -> String {
    let mut text = String::new();
    for (index, line) in template.replace("\\\\", "\\5C").split("\\0A").enumerate() {
        let (file, number) = origin(index).unwrap_or_else(|| ("<inline asm>".to_owned(), index as u32 + 1));
        let indent = if index == 0 { "\t" } else { "" };
        text += &escaped(&format!("\n{}\n{indent}", marker(&file, number).replace('$', "$$")));
        text += line;
    }
    let mut end = format!("\n{}", marker(GENERATED, 1));
    let meanings = statements(template).into_iter().filter_map(|statement| mnemonics.meaning(statement.name()));
    let padding: usize = meanings.map(|meaning| meaning.custom_size.saturating_sub(ASSUMED_SIZE)).sum();
    if padding > 0 {
        let _ = write!(end, "\n.space {padding}{TAG}");
    }
    text + &escaped(&end)
}

/// clang's position for each line of a template: offsets from some start, with the top bit set inside a macro.
fn cookies(node: &str) -> Vec<u32> {
    let numbers = node.split(|it: char| !it.is_ascii_alphanumeric()).filter_map(|word| word.parse::<u64>().ok());
    numbers.map(|cookie| cookie as u32).take_while(|cookie| cookie.leading_zeros() > 0).collect()
}

#[derive(Default)]
struct Sources(FxHashMap<String, Option<Vec<u8>>>);

impl Sources {
    /// The file and line of the `index`th line of the statement at `place`.
    fn origin(&mut self, place: Option<&Place>, cookies: &[u32], index: usize) -> Option<(String, u32)> {
        let place = place?;
        Some((place.file.clone(), place.line.saturating_add(self.lines_down(place, cookies, index).unwrap_or(0))))
    }

    fn lines_down(&mut self, place: &Place, cookies: &[u32], index: usize) -> Option<u32> {
        let distance = cookies.get(index)?.checked_sub(cookies[0])? as usize;
        let text = self.0.entry(place.file.clone()).or_insert_with(|| source(&place.file)).as_deref()?;
        let above = text.split_inclusive(|&byte| byte == b'\n').take(place.line.checked_sub(1)? as usize);
        let statement = text.get(above.map(<[u8]>::len).sum::<usize>() + place.column.saturating_sub(1) as usize..)?;
        // The first cookie is that of the opening quote.
        let passed = statement.get(..statement.iter().position(|&byte| byte == b'"')? + distance)?;
        Some(listing::breaks(passed))
    }
}

/// The IR does not say where assembly outside functions came from, so each line is looked for in the source.
fn mark_module_asm(module: &mut Module, job: &Job) {
    let Some(last) = module.lines.iter().rposition(|line| line.starts_with(MODULE_ASM)) else { return };
    let text = String::from_utf8_lossy(&source(job.source()).unwrap_or_default()).into_owned();
    let source: Vec<&str> = text.lines().collect();
    let directive = |text: &str| format!("{MODULE_ASM}{}", words::quoted(text));
    let mut from = source.iter().position(|line| line.contains("asm")).unwrap_or(0);
    for (line, number) in module.lines.iter_mut().filter(|line| line.starts_with(MODULE_ASM)).zip(1..) {
        let code = words::unquoted(&line[MODULE_ASM.len()..]).unwrap_or_default();
        let holds = |line: &&str| line.contains('"') && line.replace("\\t", "\t").contains(code.trim());
        let found = source[from..].iter().position(holds);
        from += found.unwrap_or(0);
        let marker = found.map_or_else(|| marker("<inline asm>", number), |_| marker(&job.name(), from as u32 + 1));
        *line = format!("{}\n{line}", directive(&marker));
    }
    module.lines[last] += &format!("\n{}", directive(&marker(GENERATED, 1)));
}

fn without_tagged(assembly: &[u8], is_dropped: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let lines = assembly.split_inclusive(|&byte| byte == b'\n');
    lines
        .filter(|line| !(line.trim_ascii_end().ends_with(TAG.as_bytes()) && is_dropped(line)))
        .flatten()
        .copied()
        .collect()
}

/// What LLVM wrote, with the line markers and without the padding.
pub(crate) fn for_assembler(assembly: &[u8]) -> Vec<u8> {
    let start = line_marker::new(GENERATED, 1) + "\n";
    [start.into_bytes(), without_tagged(assembly, |line| line.starts_with(b".space"))].concat()
}

/// The same with neither, for `-S`.
pub(super) fn for_reader(assembly: &[u8]) -> Vec<u8> {
    let text = without_tagged(assembly, |_| true);
    // The indent of a template's first line is left on a line of its own.
    text.split_inclusive(|&byte| byte == b'\n').filter(|line| *line != b"\t\n").flatten().copied().collect()
}
