//! What every stage of checking needs: the records that count, their places, the target and the helper functions.

use std::cell::RefCell;
use std::path::Path;

use isakit_dsl::{Diagnostic, Origin, Record, Records, Report, Severity, Sources, Span, Value};
use isakit_ir::Width;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::Fields;
use super::llvm::{self, Vocabulary};
use super::{states, target};
use crate::code::observations::Observer;
use crate::code::{Expect, Functions, Parameter, Pure, Scope, Source};
use crate::model::{Place, Target, ValueType, Vector};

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
        self.at(self.span(record))
    }

    pub fn at(self, span: Span) -> Place {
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

    /// Moves an error from the name of `record` to the token at fault, if that is the user's and the error is still
    /// there. The name stays in view when the token is in a class or the like, which other records may share.
    pub fn narrow(self, mut error: Diagnostic, record: Record<'_>, token: Option<Span>) -> Diagnostic {
        let name = self.span(record);
        let Some(token) = token.filter(|&token| self.is_users(token) && error.span() == Some(name)) else {
            return error;
        };
        let others = std::mem::take(&mut error.labels).into_iter().skip(1).filter(|label| !label.text.is_empty());
        let mut error = error.label(token, "");
        if token.file() != name.file() || token < name {
            error = error.label(name, "in this record");
        }
        others.fold(error, |error, label| error.label(label.span, label.text))
    }

    /// Where the user wrote `word` in the string that a field has, or that it was computed from.
    pub fn word(self, record: Record<'_>, field: &str, word: &str) -> Option<Span> {
        let own = if let Value::String(text) = record.value(field) { text.place().map(|it| (it, text)) } else { None };
        if let Some((span, text)) = own {
            return Some(span.part(isakit_dsl::words(text.as_str(), word).next()?));
        }
        // A class that lists the operands usually has the syntax too.
        let operands = record.dag("InOperandList").and_then(|dag| dag.operator_place());
        let statements =
            record.field(field).map(|field| field.place()).into_iter().chain(record.places()).chain(operands);
        statements.filter(|&it| self.is_users(it)).find_map(|from| self.0[from.file()].find_in_strings(from, word))
    }

    /// Moves an error to that word.
    pub fn at_word(self, error: Diagnostic, record: Record<'_>, field: &str, word: &str) -> Diagnostic {
        self.narrow(error, record, self.word(record, field, word))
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
    /// Present once `llvm/target.isa` is included.
    pub llvm: Option<Vocabulary<'a>>,
    /// The records of LLVM's files that cannot be read or are not needed, by name, each with the reason.
    left_out: RefCell<FxHashMap<String, String>>,
    /// The predicates that do not hold.
    failing: FxHashSet<Record<'a>>,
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
        let failing = llvm::features::failing(records, places, word);
        let kept = |class| {
            records
                .instances_of(class)
                .filter(|&record| failed_predicate(record, &failing).is_none())
                .collect::<Vec<_>>()
        };
        let mut world = states::world(&kept("State"), record, places, report);
        let interrupts = kept("Interrupt").into_iter().map(|record| states::interrupt(record, &world, word, places));
        world.interrupts = interrupts.filter_map(|interrupt| report.ok(interrupt)?).collect();
        // The user's blocks come after the library's, wherever that is included.
        let library_first = |class| {
            let mut records = kept(class);
            records.sort_by_key(|&record| places.is_users(places.span(record)));
            records.into_iter()
        };
        let blocks: Vec<_> = kept("Functions").into_iter().filter_map(|record| places.code(record, "Body")).collect();
        let mut functions = Functions::check(&blocks, word, world, Observer::new(records.has_index()), report);
        functions.add_csrs(&library_first("CSR").map(|record| states::csr(record, places)).collect::<Vec<_>>(), report);
        let blocks = |class| library_first(class).filter_map(|record| places.code(record, "Body")).collect::<Vec<_>>();
        functions.add_traps(&blocks("TrapEntry"), &blocks("TrapReturn"), report);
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
            llvm: Vocabulary::read(records),
            left_out: RefCell::default(),
            failing,
            checked: RefCell::default(),
        })
    }

    /// The first of a record's `Predicates` that fails.
    pub fn failed_predicate(&self, record: Record<'a>) -> Option<Record<'a>> {
        failed_predicate(record, &self.failing)
    }

    /// The records of a class whose predicates hold.
    pub fn kept(&self, class: &'a str) -> impl Iterator<Item = Record<'a>> {
        let is_absent = |record: Record<'a>| record.is_a("IsakitForeign") || self.why_left_out(record).is_some();
        self.records
            .instances_of(class)
            .filter(move |&record| self.failed_predicate(record).is_none() && !is_absent(record))
    }

    /// Whether a record is in one of LLVM's own files, which LLVM has checked by its rules.
    pub fn is_llvms(&self, record: Record<'a>) -> bool {
        self.llvm.is_some() && self.places.0[self.places.span(record).file()].name().ends_with(".td")
    }

    /// `reason` reads on from "as".
    pub fn leave_out(&self, record: Record<'a>, reason: impl Into<String>) {
        self.left_out.borrow_mut().insert(record.qualified_name().to_owned(), reason.into());
    }

    pub fn why_left_out(&self, record: Record<'a>) -> Option<String> {
        self.left_out.borrow().get(record.qualified_name()).cloned()
    }

    /// Runs `read`. If that fails, `record` is left out with the first error as the reason, and nothing is reported.
    pub fn attempt<T>(&self, record: Record<'a>, read: impl FnOnce(&mut Report) -> Option<T>) -> Option<T> {
        let mut report = Report::default();
        let value = read(&mut report).filter(|_| report.is_clean());
        if value.is_none() {
            let error = report.finish().into_iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let reason = error.map_or("something that it needs is left out".to_owned(), |error| error.message);
            self.leave_out(record, reason);
        }
        value
    }

    pub fn value_type(&self, record: Record<'_>) -> Option<ValueType> {
        let size = record.int("Size").filter(|_| record.is_a("ValueType"))?;
        if let Some(lanes) = record.int("Lanes").filter(|_| record.is_a("IsakitVectorType")) {
            let lane = Width::new(u32::try_from(size.checked_div(lanes)?).ok()?)?;
            return Some(ValueType::Vector(Vector { lanes: u8::try_from(lanes).ok()?, lane }));
        }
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
        if let (true, [constant]) = (llvm::code::is_cxx(self, record, field), parameters) {
            return report.ok(llvm::code::read(self, record, field, source, constant.width)).map(Some).ok_or(Reported);
        }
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

fn failed_predicate<'a>(record: Record<'a>, failing: &FxHashSet<Record<'a>>) -> Option<Record<'a>> {
    record.records("Predicates").into_iter().find(|predicate| failing.contains(predicate))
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
    /// See [`Places::narrow`].
    pub fn narrow(self, places: Places<'_>, record: Record<'_>, token: Option<Span>) -> Self {
        match self {
            Self::New(error) => places.narrow(*error, record, token).into(),
            Self::Reported => self,
        }
    }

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
