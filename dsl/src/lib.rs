//! The TableGen language and its code blocks, from text to records.
//!
//! [`evaluate`] reads a file with all that it includes. It gives the [`Records`], leaves the files' text in
//! [`Sources`], and adds each [`Diagnostic`] to a [`Report`].
//!
//! ```
//! use isakit_dsl::{Input, Options, Report, Sources, evaluate};
//!
//! let text = "class Reg<int n> { bits<5> Number = n; } foreach i = 0...31 in def X#i : Reg<i>;";
//! let input = Input::Text { name: "regs.td".into(), text: text.into() };
//! let records = evaluate(&input, &Options::default(), &mut Sources::default(), &mut Report::default()).unwrap();
//! assert_eq!(records.instances_of("Reg").count(), 32);
//! assert_eq!(records.def("X7").unwrap().field("Number").unwrap().value().as_int(), Some(7));
//! ```
//!
//! Items that this documentation hides serve isakit's other crates, and are no part of the API.

mod advice;
#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod cxx;
mod diagnostic;
mod eval;
mod fix;
mod limits;
mod read;
mod records;
mod render;
mod source;
mod store;
mod syntax;
mod text;

#[doc(hidden)]
pub use advice::{Advice, Adviser, Missing};
pub use diagnostic::{Diagnostic, Label, Note, Report, Severity};
pub use fix::{Edit, Fix};
#[doc(hidden)]
pub use fix::{Remedy, Rest, words};
pub use records::{Bit, Bits, Dag, DagArg, Field, List, Record, Records, Text, Unresolved, Value};
#[doc(hidden)]
pub use records::{Member, Parameter, Symbol, SymbolKind};
pub use render::Style;
pub use source::{FileId, Lookup, Origin, Position, SourceFile, Sources, Span};
#[doc(hidden)]
pub use store::LIBRARY_PREFIX;
#[doc(hidden)]
pub use text::{Dialect, Token, TokenKind, Unsaved, decode_text, document_kind, plain_text, tokens};
pub use text::{Input, Options};

/// The names of TableGen's operators, such as `!add`.
#[doc(hidden)]
pub fn operators() -> impl Iterator<Item = &'static str> {
    store::Op::names()
}

/// Room for the deepest recursion that the limits allow, in an unoptimised build. Only what is used is ever touched.
const STACK_BYTES: usize = 256 << 20;

/// Reads and evaluates a TableGen file. `None` if `report` got an error.
pub fn evaluate(input: &Input, options: &Options, sources: &mut Sources, report: &mut Report) -> Option<Records> {
    let errors = report.errors();
    evaluate_partly(input, options, sources, report).filter(|_| report.errors() == errors)
}

/// The same, but gives the records that have no error even if others have, so that later checks can report more.
#[doc(hidden)]
pub fn evaluate_partly(
    input: &Input,
    options: &Options,
    sources: &mut Sources,
    report: &mut Report,
) -> Option<Records> {
    let run = || {
        let (text, map) = text::splice(input, options, sources, report)?;
        let store = read::read(&text, options, eval::Faults::new(&map, sources, report))?;
        Some(Records::new(store, map))
    };
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run)?;
        std::io::Result::Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    report.ok(outcome.map_err(|why| Diagnostic::new(Severity::Error, format!("cannot start evaluating: {why}"))))?
}
