//! What every stage of checking needs: the records that count, their places, the target and the helper functions.

use std::cell::RefCell;
use std::path::Path;

use isakit_dsl::{Diagnostic, Origin, Record, Records, Report, Sources, Span, Value};
use isakit_ir::Width;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::Fields;
use super::{states, target};
use crate::code::{Expect, Functions, Parameter, Pure, Scope, Source};
use crate::model::{Place, Target, ValueType};

/// Finds the user's own line for a record, even when a library class or multiclass made it.
#[derive(Clone, Copy)]
pub(super) struct Places<'a>(pub &'a Sources);

impl<'a> Places<'a> {
    pub fn is_users(self, span: Span) -> bool {
        self.0[span.file()].origin() == Origin::User
    }

    pub fn span(self, record: Record<'_>) -> Span {
        let outermost = record.places().filter(|&span| self.is_users(span)).last();
        outermost.or_else(|| record.places().last()).expect("every record was declared somewhere")
    }

    pub fn place(self, record: Record<'_>) -> Place {
        let span = self.span(record);
        let name = self.0[span.file()].name();
        let own_name = Path::new(name).file_name().and_then(|name| name.to_str()).filter(|_| self.is_users(span));
        Place { span, file: own_name.unwrap_or(name).to_owned(), line: self.0.position(span).line }
    }

    pub fn error(self, record: Record<'_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(record), message)
    }

    /// An error about a field, which also shows where the user set it.
    pub fn field_error(self, record: Record<'_>, field: &str, message: impl Into<String>) -> Diagnostic {
        let error = self.error(record, message);
        match record.field(field).map(|field| field.place()).filter(|&span| self.is_users(span)) {
            Some(span) => error.label(span, ""),
            None => error,
        }
    }

    /// A field's code block, unless it is empty.
    pub fn code<'r>(self, record: Record<'r>, field: &str) -> Option<Source<'r>> {
        let Value::String(text) = record.value(field) else { return None };
        let exact = text.place().filter(|&span| self.is_users(span) || !self.is_users(self.span(record)));
        let source = Source { text: text.as_str(), span: exact.unwrap_or(self.span(record)), exact: exact.is_some() };
        (!source.text.trim().is_empty()).then_some(source)
    }
}

pub(super) struct Context<'a> {
    pub records: &'a Records,
    pub places: Places<'a>,
    pub target: Target,
    pub functions: Functions,
    /// False if TableGen reported an error. Whatever then seems to be missing may be a record that it left out.
    pub is_whole: bool,
    /// The intrinsics that name a builtin with `ClangBuiltin`, by that name. One whose predicates hold is preferred.
    pub clang_builtins: FxHashMap<&'a str, Record<'a>>,
    /// The predicates that an included extension makes true.
    provided: FxHashSet<Record<'a>>,
    /// The fields that `pure` has been asked for, by their records' names.
    checked: RefCell<FxHashSet<(String, &'static str)>>,
}

impl<'a> Context<'a> {
    pub fn new(records: &'a Records, sources: &'a Sources, report: &mut Report) -> Option<Self> {
        let places = Places(sources);
        let is_whole = report.is_clean();
        if !is_whole && records.instances_of("Target").next().is_none() {
            return None;
        }
        let (record, word) = report.ok(target::find(records, places))?;
        let provided = records.instances_of("IsakitExtension").flat_map(|record| record.records("Provides")).collect();
        let kept = |class| {
            records
                .instances_of(class)
                .filter(|&record| failed_predicate(record, &provided).is_none())
                .collect::<Vec<_>>()
        };
        let world = states::world(&kept("State"), record, places, report);
        let blocks: Vec<_> = kept("Functions").into_iter().filter_map(|record| places.code(record, "Body")).collect();
        let mut functions = Functions::check(&blocks, word, world, report);
        functions
            .add_csrs(&kept("CSR").into_iter().map(|record| states::csr(record, places)).collect::<Vec<_>>(), report);
        let target = target::read(record, word, places, &functions, report)?;
        let claimants = records.instances_of("ClangBuiltin").chain(kept("ClangBuiltin"));
        let clang_builtins = claimants.map(|record| (record.text("ClangBuiltinName"), record)).collect();
        Some(Self {
            records,
            places,
            target,
            functions,
            is_whole,
            clang_builtins,
            provided,
            checked: RefCell::default(),
        })
    }

    /// The first of a record's `Predicates` that fails.
    pub fn failed_predicate(&self, record: Record<'a>) -> Option<Record<'a>> {
        failed_predicate(record, &self.provided)
    }

    /// The records of a class whose predicates hold.
    pub fn kept(&self, class: &'a str) -> impl Iterator<Item = Record<'a>> {
        self.records.instances_of(class).filter(|&record| self.failed_predicate(record).is_none())
    }

    pub fn value_type(&self, record: Record<'_>) -> Option<ValueType> {
        let size = record.int("Size").filter(|_| record.is_a("ValueType"))?;
        let width = if size == 0 { self.target.word } else { Width::new(u32::try_from(size).ok()?)? };
        if self.records.def("bf16") == Some(record) && record.flag("isFP") {
            return Some(ValueType::BFloat);
        }
        Some(if record.flag("isFP") { ValueType::Float(width) } else { ValueType::Int(width) })
    }

    /// Checks a field's pure code, in which the record's `int` fields and the registers' numbers are constants.
    /// `Ok(None)` is an empty field.
    pub fn pure(
        &self,
        record: Record<'a>,
        field: &'static str,
        parameters: &[Parameter],
        expect: Expect,
        report: &mut Report,
    ) -> Result<Option<Pure>, Reported> {
        let Some(source) = self.places.code(record, field) else { return Ok(None) };
        self.checked.borrow_mut().insert((record.qualified_name().to_owned(), field));
        let constants = |name: &str| match record.value(name) {
            Value::Int(value) => Some(value.into()),
            _ => register_named(record, name)?.int("HWEncoding").map(i128::from),
        };
        let scope = Scope { parameters, constants: &constants };
        self.functions.pure(source, &scope, expect, report).map(Some).ok_or(Reported)
    }

    /// Whether some stage has checked a field's pure code.
    pub fn is_checked(&self, record: Record<'a>, field: &'static str) -> bool {
        self.checked.borrow().contains(&(record.qualified_name().to_owned(), field))
    }
}

/// The register whose record is `name`, or `name` in capitals, to the code of `user`.
fn register_named<'a>(user: Record<'a>, name: &str) -> Option<Record<'a>> {
    let register = |name: &str| user.defs_named(name).find(|record| record.is_a("Register"));
    register(name).or_else(|| register(&name.to_uppercase()))
}

fn failed_predicate<'a>(record: Record<'a>, provided: &FxHashSet<Record<'a>>) -> Option<Record<'a>> {
    record.records("Predicates").into_iter().find(|predicate| !predicate.flag("Holds") && !provided.contains(predicate))
}

/// Something is wrong, and the report says so already, or else a predicate has dropped what it needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reported;

/// Why a record cannot be read.
#[derive(Debug)]
pub(super) enum Fault {
    New(Box<Diagnostic>),
    Reported,
}

impl Fault {
    /// The value of `result`, or `None` once its error is in the report.
    pub fn report<T>(result: Result<T, Self>, report: &mut Report) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Self::New(diagnostic)) => report.push(*diagnostic),
            Err(Self::Reported) => {}
        }
        None
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::New(Box::new(diagnostic))
    }
}

impl From<Reported> for Fault {
    fn from(_: Reported) -> Self {
        Self::Reported
    }
}
