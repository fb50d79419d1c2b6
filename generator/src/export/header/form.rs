//! One way to write an instruction, as a macro that reads the operands, checks them and writes the word.

use isakit_dsl::{Diagnostic, Report};
use serde::Serialize;

use super::Directive;
use super::macros::table;
use crate::export::formula::{ANY, Binding, Check, Dialect, Formula, Printer};
use crate::export::riscv::Relocation;
use crate::export::{Scope, text};
use crate::model::{Alias, Arg, Instruction, Syntax, Token};

#[derive(Serialize)]
pub(super) struct Form {
    number: usize,
    outcome: Outcome,
    comment: String,
    /// How many operands the assembler splits its line into. `None` if `cuts` must do that.
    arity: Option<usize>,
    /// From the line's end.
    cuts: Vec<Cut>,
    /// Numbers come last, because the assembler stops at one that it cannot read.
    reads: Vec<Read>,
    bindings: Vec<Binding>,
    checks: Vec<Requirement>,
    label: Option<Label>,
    parts: Vec<Part>,
}

/// What becomes of a line that fits a form.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Encoded,
    /// The assembler gets it, as the standard instruction that it is.
    Standard,
    /// It is custom under a standard mnemonic, so the assembler's own meaning may be the one that is wanted.
    Ambiguous,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Cut {
    Text {
        text: String,
        length: usize,
    },
    /// It starts after the last text of this length that begins with `first`.
    Operand {
        position: usize,
        first: char,
        length: usize,
    },
    /// It starts after this many characters.
    First {
        position: usize,
        length: usize,
    },
}

#[derive(Serialize)]
struct Read {
    /// Among the operands as they are written.
    position: usize,
    reader: Reader,
    table: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Reader {
    Name,
    Number,
    /// A distance that no relocation fits, so that the linker must not be able to change it.
    Span,
    /// A number, or a label.
    Distance,
}

#[derive(Serialize)]
struct Requirement {
    test: String,
    message: String,
}

#[derive(Serialize)]
struct Label {
    position: usize,
    relocation: &'static str,
}

#[derive(Serialize)]
struct Part {
    bytes: u32,
    value: String,
}

/// Whether both assemblers keep the text as it is between quotes, and in a macro's argument.
pub(super) fn is_quotable(text: &str) -> bool {
    !text.contains(['"', '\'', '\\', ';']) && !["/*", "*/", "//"].iter().any(|mark| text.contains(mark))
}

fn solid(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How many characters stand between the operands, beside commas and spaces.
pub(super) fn punctuation(syntax: &Syntax) -> usize {
    let count = |(index, token): (usize, &Token)| match token {
        Token::Text(text) if index > 0 && index + 1 < syntax.tokens.len() && text.trim() == "," => 0,
        Token::Text(text) => solid(text).len(),
        Token::Operand(_) => 0,
    };
    syntax.tokens.iter().enumerate().map(count).sum()
}

fn cuts(tokens: &[Token]) -> Result<Vec<Cut>, String> {
    let mut cuts = Vec::new();
    for (index, token) in tokens.iter().enumerate().rev() {
        let position = tokens[..index].iter().filter(|token| matches!(token, Token::Operand(_))).count();
        let before = if let [.., Token::Text(text)] = &tokens[..index] { solid(text) } else { String::new() };
        cuts.push(match (token, before.chars().next()) {
            (Token::Text(text), _) if is_quotable(text) => Cut::Text { text: solid(text), length: solid(text).len() },
            (Token::Text(text), _) => return Err(format!("`{text}` cannot be passed to one")),
            _ if position == 0 => Cut::First { position, length: before.len() },
            (_, Some(first)) => Cut::Operand { position, first, length: before.len() },
            (_, None) => {
                return Err("only a space parts two of its operands, and other ones have punctuation".to_owned());
            }
        });
    }
    Ok(cuts)
}

/// An error says why no macro can read it.
pub(super) fn write(
    scope: &Scope<'_>,
    instruction: &Instruction,
    alias: &Alias,
    number: usize,
    outcome: Outcome,
    report: &mut Report,
) -> Result<Form, String> {
    let (isa, syntax, prefix) = (scope.isa, &alias.syntax, format!(".Lisakit.{}", scope.name()));
    if !syntax.mnemonic.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it)) {
        return Err("a macro's name is letters, digits, dots and underscores".to_owned());
    }
    let is_plain = punctuation(syntax) == 0;
    let cuts = if is_plain { Vec::new() } else { cuts(&syntax.tokens)? };
    let usage = syntax.fill(|index| alias.slots[index].name.clone());
    let warn = |message: &str| Diagnostic::warning(alias.place.span, format!("in the macro for `{usage}`, {message}"));

    let formula = Formula::new(isa);
    let written: Vec<_> =
        syntax.tokens.iter().filter_map(|it| if let Token::Operand(slot) = it { Some(*slot) } else { None }).collect();
    let inputs: Vec<_> =
        (0..written.len()).map(|position| formula.input(format!("{prefix}.operand{position}"), ANY)).collect();
    let value_of = |slot: usize| match written.iter().position(|&own| own == slot) {
        Some(position) => inputs[position],
        None => formula.constant(isa.operands.types[alias.slots[slot].ty].min),
    };
    let (mut reads, mut checks, mut label) = (Vec::new(), Vec::new(), None);
    for (position, &slot) in written.iter().enumerate() {
        let (name, ty) = (&alias.slots[slot].name, &isa.operands.types[alias.slots[slot].ty]);
        let operands: Vec<_> = (0..alias.args.len()).filter(|&index| alias.args[index] == Arg::Slot(slot)).collect();
        let relocation = match operands[..] {
            [operand] if is_plain && instruction.operands[operand].ty == alias.slots[slot].ty => {
                Relocation::of(isa, instruction, operand)
            }
            _ => None,
        };
        let reader = match (ty.immediate(), relocation) {
            (Some(_), Some(relocation)) => {
                let relocation = if relocation == Relocation::Branch { "R_RISCV_BRANCH" } else { "R_RISCV_JAL" };
                label = Some(Label { position, relocation });
                Reader::Distance
            }
            (Some(immediate), None) if !immediate.names_only => {
                if immediate.pc_relative {
                    report.push(warn(&format!(
                        "`{name}` is a number and never a label, since no relocation fits its bits"
                    )));
                }
                if immediate.pc_relative && outcome == Outcome::Encoded { Reader::Span } else { Reader::Number }
            }
            _ => Reader::Name,
        };
        reads.push(Read { position, reader, table: table(isa, alias.slots[slot].ty) });
        let message = format!("`{name}` of `{}` must be {}", syntax.mnemonic, ty.legal);
        checks.push(Check { holds: formula.is_legal(ty, value_of(slot)), message });
        checks.push(Check {
            holds: inputs[position].equals(value_of(slot)),
            message: format!("`{name}` must be the same each time"),
        });
    }
    reads.sort_by_key(|read| read.reader);

    let value = |arg: &Arg| match *arg {
        Arg::Slot(slot) => value_of(slot),
        Arg::Fixed(value) => formula.constant(value),
    };
    let values: Vec<_> = alias.args.iter().map(value).collect();
    checks.extend(
        instruction.operands.iter().zip(&values).map(|(operand, &it)| formula.operand_check(instruction, operand, it)),
    );
    checks.extend(formula.restrictions(instruction, &values));
    let mut seen = rustc_hash::FxHashSet::default();
    checks.retain(|check| !check.holds.is_true() && seen.insert(check.holds.key()));
    let parts = super::encoding(&formula, instruction, &values);
    let roots: Vec<_> = checks.iter().map(|check| check.holds).chain(parts.iter().map(|(_, part)| *part)).collect();
    let printer = Printer::new(&formula, Dialect::Assembly, &format!("{prefix}."), &roots);
    formula.caveat().into_iter().for_each(|caveat| report.push(warn(&caveat)));
    let part = |&(directive, part): &(Directive, _)| Part { bytes: directive.bytes(), value: printer.value(part) };
    Ok(Form {
        number,
        outcome,
        comment: text::comment(&format!("{usage}, from {}", alias.place)),
        arity: is_plain.then_some(written.len()),
        cuts,
        reads,
        checks: checks
            .iter()
            .map(|check| Requirement {
                test: printer.test(check.holds),
                message: text::assembly_string(&check.message),
            })
            .collect(),
        label,
        parts: parts.iter().map(part).collect(),
        bindings: printer.bindings,
    })
}
