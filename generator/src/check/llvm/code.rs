//! Checks the C++ of a leaf, a fragment or a transform.

use isakit_dsl::cxx::{self, Unreadable};
use isakit_dsl::{Diagnostic, Record, Report};
use isakit_ir::Width;

use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::code::cxx::{Purpose, Subject, translate};
use crate::code::{Expect, Parameter, Pure, Scope, Source};

/// Whether a field holds C++ that `read` is to be asked for.
pub(in crate::check) fn is_cxx(cx: &Context<'_>, record: Record<'_>, field: &str) -> bool {
    cx.llvm.is_some()
        && ["ImmediateCode", "PredicateCode", "XFormFunction"].contains(&field)
        && cxx::is_cxx(record.text(field))
}

/// The code, as a function of a constant of `width` bits.
pub(in crate::check) fn read(
    cx: &Context<'_>,
    record: Record<'_>,
    field: &str,
    source: Source<'_>,
    width: Width,
) -> Result<Pure, Diagnostic> {
    let (subject, purpose) = match field {
        "ImmediateCode" if record.is_a("IntImmLeaf") => (Subject::ApInt, Purpose::Test),
        "ImmediateCode" => (Subject::Integer, Purpose::Test),
        "PredicateCode" => (Subject::Node, Purpose::Test),
        _ => (Subject::Node, Purpose::Transform),
    };
    let name = if record.is_anonymous() { "a leaf or a transform".to_owned() } else { format!("`{}`", record.name()) };
    let error = |Unreadable(why)| Diagnostic::error(source.span, format!("the C++ of {name} {why}"));
    let functions = cx.llvm.as_ref().map_or(&[][..], |llvm| &llvm.functions);
    let text = translate(source.text, (subject, width), purpose, functions, cx.target.word).map_err(error)?;
    let scope = Scope { parameters: &[Parameter { name: "Imm".to_owned(), width }], constants: &|_| None };
    let block = Source { text: &text, exact: false, ..source };
    let pure = cx.functions.pure(block, &scope, Expect::Any { default: width }, &mut Report::default());
    let pure = pure.ok_or_else(|| error(Unreadable("has a count of bits that is out of range".to_owned())))?;
    let line = source.one_line();
    let expression = line.strip_prefix("return").and_then(|rest| rest.strip_suffix(';')).unwrap_or(&line);
    Ok(pure.written_as(expression.trim()))
}
