//! Pieces of C++, whose arithmetic comes from formulas.

use serde::Serialize;

use crate::export::formula::{Dialect, Formula, Printer, Term};

#[derive(Serialize)]
pub(super) struct Function {
    pub comment: Option<String>,
    pub signature: String,
    pub lines: Vec<String>,
}

/// One of a `switch`.
#[derive(Serialize)]
pub(super) struct Case {
    pub label: String,
    pub lines: Vec<String>,
    /// Its lines declare variables.
    pub is_block: bool,
}

/// The declarations that `roots` need, and then the lines that `write` makes of them.
pub(super) fn lines(
    formula: &Formula<'_>,
    roots: &[Term<'_>],
    write: impl FnOnce(&Printer) -> Vec<String>,
) -> Vec<String> {
    let printer = Printer::new(formula, Dialect::Llvm, "T", roots);
    let declarations = printer.bindings.iter().map(|binding| format!("int64_t {} = {};", binding.name, binding.value));
    declarations.chain(write(&printer)).collect()
}

/// A `return` in lines that fit, broken after each `&&` that is in no brackets.
fn wrapped(statement: &str) -> Vec<String> {
    const ROOM: usize = 74;
    let (mut lines, mut clause) = (Vec::<String>::new(), String::new());
    for piece in statement.split_inclusive("&& ") {
        clause += piece;
        if clause.matches('(').count() == clause.matches(')').count() {
            match lines.last_mut() {
                Some(line) if line.len() + clause.len() <= ROOM => *line += &clause,
                Some(_) => lines.push(format!("       {clause}")),
                None => lines.push(clause.clone()),
            }
            clause.clear();
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

/// Lines that return a truth.
pub(super) fn predicate(formula: &Formula<'_>, truth: Term<'_>) -> Vec<String> {
    match truth.as_constant() {
        Some(truth) => vec![format!("return {};", truth != 0)],
        None => lines(formula, &[truth], |printer| wrapped(&format!("return {};", printer.test(truth)))),
    }
}

/// The same, for a truth that may be evaluated only where `guard` holds.
pub(super) fn guarded<'f>(formula: &'f Formula<'f>, guard: Term<'f>, truth: Term<'f>) -> Vec<String> {
    if guard.is_true() || lines(formula, &[truth], |_| Vec::new()).is_empty() {
        return predicate(formula, guard.and(truth));
    }
    let refusal = |printer: &Printer| vec![format!("if ({})", printer.test(!guard)), "  return false;".to_owned()];
    [lines(formula, &[!guard], refusal), predicate(formula, truth)].concat()
}

/// As a code block of TableGen.
pub(super) fn block(lines: &[String]) -> String {
    match lines {
        [only] if only.len() < 40 => format!("[{{ {only} }}]"),
        _ => format!("[{{\n{}}}]", lines.iter().map(|line| format!("  {line}\n")).collect::<String>()),
    }
}
