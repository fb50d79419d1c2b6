//! Operands that LLVM's printer and parser write in a form of their own, such as `(a0)` or `a1(a0)`.

use isakit_dsl::{Record, Value};

use crate::check::context::Context;
use crate::check::fields::Fields;

/// An operand whose name in an `AsmString` stands for one of some forms.
pub(in crate::check) struct Spelt<'a> {
    name: &'a str,
    /// The names of its parts, or else its own.
    parts: Vec<&'a str>,
    entry: Record<'a>,
}

/// The library's entry for an operand's printer and parser.
pub(super) fn entry<'a>(cx: &Context<'a>, operand: Record<'a>) -> Option<Record<'a>> {
    let parser = operand.record("ParserMatchClass")?.text("ParserMethod");
    let is_own = |entry: &Record<'a>| {
        let parts = entry.list("Forms").first().map(|form| form.to_string().matches('{').count());
        entry.text("Printer") == operand.text("PrintMethod")
            && entry.text("Parser") == parser
            && parts == Some(super::parts(operand).len().max(1))
    };
    cx.llvm.iter().flat_map(|llvm| &llvm.spellings).copied().find(is_own)
}

/// Those among the arguments of the dags in some fields.
pub(in crate::check) fn find<'a>(cx: &Context<'a>, record: Record<'a>, fields: &[&str]) -> Vec<Spelt<'a>> {
    let dags = fields.iter().filter(|_| cx.llvm.is_some()).filter_map(|field| record.dag(field));
    let spelt = dags.flat_map(|dag| dag.args()).filter_map(|arg| {
        let (operand, parts) = match arg.value {
            Value::Dag(dag) => (dag.operator(), dag.args().map(|part| part.name).collect::<Option<_>>()?),
            operand => (operand, vec![arg.name?]),
        };
        Some(Spelt { name: arg.name?, parts, entry: entry(cx, operand.as_record()?)? })
    });
    spelt.collect()
}

/// Each way to write a syntax. The first is printed.
pub(in crate::check) fn forms(text: &str, operands: &[Spelt<'_>]) -> Vec<String> {
    operands.iter().fold(vec![text.to_owned()], |texts, operand| {
        let forms = operand.entry.list("Forms").into_iter().filter_map(Value::as_str).map(|form| {
            let parts = operand.parts.iter().enumerate();
            parts.fold(form.to_owned(), |form, (index, name)| {
                form.replace(&format!("{{{index}}}"), &format!("${{{name}}}"))
            })
        });
        let mut all: Vec<_> =
            forms.flat_map(|form| texts.iter().map(move |text| replace(text, operand.name, &form))).collect();
        all.dedup();
        all
    })
}

/// `text` with `form` for each `$name` and `${name}`.
fn replace(text: &str, name: &str, form: &str) -> String {
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let goes_on = |rest: &str| rest.starts_with(|it: char| it.is_ascii_alphanumeric() || it == '_');
        match piece.strip_prefix(&format!("{{{name}}}")).or(piece.strip_prefix(name).filter(|rest| !goes_on(rest))) {
            Some(rest) => text + form + rest,
            None => text + "$" + piece,
        }
    })
}
