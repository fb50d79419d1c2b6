//! Checks blocks in one fixed scope, for the tests of the checker, the evaluator and the emitter.

mod errors;
pub(crate) mod values;

use isakit_dsl::{Origin, Report, Sources, Span};
use isakit_ir::Width;

use super::check::Checker;
use super::{Expect, Functions, Parameter, Pure, Scope, Source};

pub(crate) fn width(bits: u32) -> Width {
    Width::new(bits).unwrap()
}

pub(crate) fn source(text: &str) -> Source<'_> {
    Source { text, span: Span::new(Sources::default().add("test.isa", "", Origin::User), 0..text.len()), exact: true }
}

pub(crate) fn functions(text: &str) -> Functions {
    let mut report = Report::default();
    let functions = Functions::check(&[source(text)], width(32), Default::default(), Default::default(), &mut report);
    assert!(report.is_clean(), "{:#?}", report.finish());
    functions
}

fn declared(parameters: &[(&str, u32)]) -> Vec<Parameter> {
    parameters.iter().map(|&(name, bits)| Parameter { name: name.into(), width: width(bits) }).collect()
}

fn constants(name: &str) -> Option<i128> {
    (name == "Lanes").then_some(4)
}

fn check(functions: &Functions, parameters: &[(&str, u32)], text: &str, report: &mut Report) -> Option<Pure> {
    let scope = Scope { parameters: &declared(parameters), constants: &constants };
    functions.pure(source(text), &scope, Expect::Any { default: Width::WORD }, report)
}

/// The typed form as the checker leaves it.
pub(crate) fn unsimplified(functions: &Functions, parameters: &[(&str, u32)], text: &str) -> Pure {
    let (block, expect) = (source(text).body().unwrap(), Expect::Any { default: Width::WORD });
    let body = Checker::new(functions, &constants, &mut Report::default()).body(&block, &declared(parameters), expect);
    Pure { span: None, text: text.into(), body: body.expect(text), literals: Vec::new() }
}

pub(crate) fn valid(functions: &Functions, parameters: &[(&str, u32)], text: &str) -> Pure {
    let mut report = Report::default();
    check(functions, parameters, text, &mut report).unwrap_or_else(|| panic!("{text}\n{:#?}", report.finish()))
}
