//! The lines of a listing from GNU objdump or llvm-objdump. Tabs may have become spaces, so columns count for nothing.

use isakit_runtime::{Backend, OperandKind, ParseOptions, Symbol, Targets};

use super::Fault;
use super::vector::Statement;
use crate::located::span_of;
use crate::notation::Unheard;
use crate::statement::{first_word, starts_with_mnemonic, try_parse};
use crate::{Located, hex};

/// Whether a line is a heading, a symbol, a relocation or the mark of skipped zeros.
pub(super) fn is_furniture(line: &str) -> bool {
    let line = line.trim().to_ascii_lowercase();
    let (first, rest) = first_word(&line);
    let is_symbol = line.ends_with(">:") && (line.starts_with('<') || (hex::is_digits(first) && rest.starts_with('<')));
    let is_relocation = first.strip_suffix(':').is_some_and(hex::is_digits) && rest.starts_with("r_");
    let is_heading = ["disassembly of section ", "in archive "].iter().any(|heading| line.starts_with(heading))
        || line.split_once("file format ").is_some_and(|(name, _)| name.trim_end().ends_with(':'));
    ((is_symbol || is_relocation || is_heading) && !has_a_later_row(rest)) || line == "..." || line == "…"
}

/// Whether `text` has `ADDRESS: BYTES INSTRUCTION` in it, as the rest of a line has when a line break is lost.
pub(super) fn has_a_later_row(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().collect();
    words.windows(3).any(|words| {
        words[0].strip_suffix(':').is_some_and(hex::is_digits)
            && hex::is_digits(words[1])
            && words[1].len().is_multiple_of(2)
    })
}

/// `ADDRESS: BYTES INSTRUCTION`, where the address may be missing.
pub(super) struct Row<'a> {
    pub address: Option<u64>,
    pub bytes: &'a str,
    text: &'a str,
}

impl<'a> Row<'a> {
    pub fn split(backend: Backend, code: &'a str) -> Option<Self> {
        let (first, rest) = first_word(code);
        let address = first.strip_suffix(':').and_then(|number| u64::from_str_radix(bare(number), 16).ok());
        let code = if address.is_some() { rest } else { code };
        let width = bare(first_word(code).0).len();
        let is_group =
            |token: &&str| width.is_multiple_of(2) && bare(token).len() == width && hex::is_digits(bare(token));
        let ends: Vec<usize> = code.split_whitespace().take_while(is_group).map(|it| span_of(code, it).end).collect();
        // A mnemonic such as `fadd` is hex digits too.
        let end = match ends.iter().rfind(|&&end| starts_with_mnemonic(backend, &code[end..])) {
            Some(end) => end,
            None if starts_with_mnemonic(backend, code) => return None,
            None => ends.last()?,
        };
        Some(Self { address, bytes: &code[..*end], text: code[*end..].trim_start() })
    }

    pub fn names_a_symbol(&self) -> bool {
        self.text.ends_with('>') && without_symbol(self.text).is_some()
    }

    /// The instruction as the assembler takes it, located in `file`.
    pub fn statement(&self, backend: Backend, file: &str) -> Result<Statement, Located<Fault>> {
        if self.text.is_empty() {
            return Err(Located::at(file, self.bytes, Fault::NoInstruction));
        }
        if self.text.split("> ").skip(1).any(|rest| first_word(rest).0.strip_suffix(':').is_some_and(hex::is_digits)) {
            return Err(Located::at(file, self.text, Fault::SecondVector));
        }
        let mut options = ParseOptions::default();
        if let Some(address) = self.address {
            (options.address, options.targets) = (address, Targets::Absolute);
        }
        let text = without_symbol(self.text).filter(|_| try_parse(backend, self.text, &options).is_none());
        let mut statement = Statement::new(Located::at(file, text.unwrap_or(self.text), text.unwrap_or(self.text)));
        statement.options = options;
        if let Some(target) = bare_target(backend, &statement.text) {
            match self.address {
                Some(_) if hex::is_digits(&statement.text[target..]) => statement.text.insert_str(target, "0x"),
                None if text.is_some() => return Err(statement.with(Fault::NoAddress)),
                _ => {}
            }
        }
        Ok(statement)
    }
}

fn bare(number: &str) -> &str {
    number.strip_prefix("0x").or(number.strip_prefix("0X")).unwrap_or(number)
}

/// The text before ` <symbol+0x10>`.
fn without_symbol(text: &str) -> Option<&str> {
    let (before, symbol) = text.split_once('<')?;
    (before.ends_with(char::is_whitespace) && !symbol.starts_with('<')).then_some(before.trim_end())
}

/// Where the last operand starts, if it is a branch target in hex. GNU objdump writes those with no `0x`, so that
/// `a0` may be an address: only the instruction's syntax can tell.
fn bare_target(backend: Backend, text: &str) -> Option<usize> {
    let before = text.trim_end_matches(|character: char| character.is_ascii_alphanumeric());
    if !hex::is_digits(bare(&text[before.len()..])) || !before.ends_with(|it: char| it == ',' || it.is_whitespace()) {
        return None;
    }
    let parsed =
        backend.parse(&format!("{before}target"), &ParseOptions::default(), |_| Symbol::Open, &mut Unheard).ok()?;
    let mut operands = backend.instruction(parsed.inst.opcode)?.operands();
    let is_target = operands.any(|it| it.kind() == OperandKind::PcRelative && it.bits() & parsed.open_bits != 0);
    is_target.then_some(before.len())
}
