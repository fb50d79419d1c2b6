//! Which predicates hold, and which of the user's features each instruction belongs to.

use isakit_dsl::code::{BinaryOp, UnaryOp};
use isakit_dsl::cxx::{self, Expr};
use isakit_dsl::{Bit, Record, Records, Value};
use isakit_ir::Width;
use rustc_hash::FxHashSet;

use crate::check::context::Places;
use crate::check::fields::{Fields, operator_name};
use crate::check::instructions::is_pseudo;
use crate::model::Feature;

/// The predicates that do not hold.
pub(in crate::check) fn failing<'a>(records: &'a Records, places: Places<'_>, word: Width) -> FxHashSet<Record<'a>> {
    let extensions = || records.instances_of("IsakitExtension");
    let provided: FxHashSet<_> = extensions().flat_map(|extension| extension.records("Provides")).collect();
    let is_stated = |predicate: &Record<'a>| predicate.flag("Holds") || provided.contains(predicate);
    if records.def("isakit_llvm").is_none() {
        return records.instances_of("Predicate").filter(|predicate| !is_stated(predicate)).collect();
    }
    let users = records.instances_of("Instruction").filter(|&it| places.is_users(places.span(it)) && !is_pseudo(it));
    let defined = users.filter_map(|instruction| defined_by(records, instruction));
    let names = provided.iter().copied().chain(defined).map(|predicate| extension_of(predicate.name()));
    let extensions = names.chain(extensions().map(|extension| extension.text("Name").to_owned())).collect();
    let judge = Judge { records, word, extensions };
    let holds = |predicate: &Record<'a>| match predicate.name() {
        name if predicate.is_a("IsakitFeature") || predicate.is_a("IsakitNamedPredicate") => judge.by_name(name),
        _ => {
            let verdicts =
                [judge.by_code(predicate.text("CondString")), judge.by_features(predicate.value("AssemblerCondDag"))];
            is_stated(predicate) && !verdicts.contains(&Some(false))
        }
    };
    records.instances_of("Predicate").filter(|predicate| !holds(predicate)).collect()
}

/// As `zba` for `HasStdExtZba`.
fn extension_of(predicate: &str) -> String {
    predicate.trim_start_matches("Has").trim_start_matches("StdExt").to_ascii_lowercase()
}

/// The predicate of the extension that an instruction belongs to, as against those that it only needs. A standard
/// extension that the library knows has no instruction in a custom opcode.
fn defined_by<'a>(records: &Records, instruction: Record<'a>) -> Option<Record<'a>> {
    let mut all = instruction.records("Predicates");
    all.retain(|predicate| predicate.name().starts_with("Has"));
    let unknown: Vec<_> = all.iter().copied().filter(|predicate| !predicate.is_a("IsakitFeature")).collect();
    match (&unknown[..], &all[..]) {
        (&[only], _) => Some(only),
        ([], &[only]) => (!is_in_custom_space(records, instruction)).then_some(only),
        _ => None,
    }
}

fn is_in_custom_space(records: &Records, instruction: Record<'_>) -> bool {
    let Value::Bits(bits) = instruction.value("Inst") else { return false };
    let word = bits.iter().take(63).enumerate().fold(0, |word, (at, bit)| word | i64::from(bit == Bit::One) << at);
    records.instances_of("CustomOpcodeSpace").any(|space| {
        let ends = space.record("Major").map(|major| [major.int("High"), major.int("Low")]);
        matches!(ends, Some([Some(high @ 0..62), Some(low @ 0..62)]) if space.int("Value") == Some((word & ((2 << high) - 1)) >> low))
    })
}

struct Judge<'a> {
    records: &'a Records,
    word: Width,
    /// The standard ones that are included or defined, in lower case.
    extensions: FxHashSet<String>,
}

impl Judge<'_> {
    /// `name` is as `StdExtZbbOrZbkb`, or else that of a predicate of LLVM's which no vendor's name is in.
    fn has(&self, name: &str) -> bool {
        name.split("Or").any(|one| self.extensions.contains(&extension_of(one)))
    }

    fn by_name(&self, name: &str) -> bool {
        match (name.strip_prefix("NotHas").or(name.strip_prefix("No")), name.strip_prefix("Has")) {
            (Some(rest), _) if rest.starts_with("Vendor") => self.records.def(&format!("Has{rest}")).is_none(),
            (Some(rest), _) => !self.has(rest),
            (None, Some(rest)) => rest.starts_with("Vendor") || self.has(rest),
            (None, None) => true,
        }
    }

    /// `None` if it depends on more than the width and the standard extensions.
    fn by_code(&self, text: &str) -> Option<bool> {
        self.truth(&cxx::expression(text).ok()?)
    }

    /// The same for an `AssemblerPredicate`, of which only the width is looked at.
    fn by_features(&self, condition: Value<'_>) -> Option<bool> {
        let Value::Dag(dag) = condition else {
            let bits = condition.as_record()?.name().strip_prefix("Feature")?.strip_suffix("Bit")?;
            return Some(bits.parse() == Ok(self.word.bits()));
        };
        let each: Vec<_> = dag.args().map(|arg| self.by_features(arg.value)).collect();
        match operator_name(dag) {
            "not" => each.first()?.map(|truth| !truth),
            "all_of" if each.contains(&Some(false)) => Some(false),
            _ => None,
        }
    }

    fn truth(&self, expr: &Expr<'_>) -> Option<bool> {
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => self.truth(operand).map(|truth| !truth),
            Expr::Binary(op @ (BinaryOp::Both | BinaryOp::Either), sides) => {
                let (sides, deciding) = (sides.each_ref().map(|side| self.truth(side)), *op == BinaryOp::Either);
                if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }
            }
            Expr::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), sides) => match &**sides {
                [Expr::Call(call), Expr::Number(bits, _)] if call.name == "getXLen" => {
                    Some((*bits == u64::from(self.word.bits())) == (*op == BinaryOp::Eq))
                }
                _ => None,
            },
            Expr::Call(call) if call.name.starts_with("hasVendor") => {
                self.records.def(&call.name.replacen("has", "Has", 1)).map(|_| true)
            }
            Expr::Call(call) if call.name == "is64Bit" => Some(self.word == Width::DOUBLE),
            Expr::Call(call) => call.name.strip_prefix("hasStdExt").map(|name| self.has(name)),
            _ => None,
        }
    }
}

/// The feature that a `RISCVExtension` declares, or that only a predicate such as `HasVendorXAcme` names.
fn feature(stem: &str, record: Option<Record<'_>>) -> Option<Feature> {
    let version = |field| record.and_then(|record| record.int(field)).and_then(|number| u32::try_from(number).ok());
    Feature::new(
        stem,
        version("MajorVersion").zip(version("MinorVersion")),
        record.map_or("", |it| it.text("Description")),
    )
}

/// The features that the user's files declare.
pub(in crate::check) fn declared(records: &Records, places: Places<'_>) -> Vec<Feature> {
    let own =
        records.instances_of("RISCVExtension").filter(|&it| places.is_users(places.span(it)) && !it.is_anonymous());
    own.filter_map(|record| feature(record.name().trim_start_matches("Feature"), Some(record))).collect()
}

/// The user's features that an instruction's predicates ask for.
pub(in crate::check) fn of(records: &Records, places: Places<'_>, instruction: Record<'_>) -> Vec<Feature> {
    let own =
        instruction.records("Predicates").into_iter().filter(|&predicate| places.is_users(places.span(predicate)));
    let each = own.flat_map(|predicate| {
        let tested = predicate.dag("AssemblerCondDag").into_iter().flat_map(|dag| dag.args());
        let tested = tested.filter_map(|arg| arg.value.as_record()).filter(|it| it.is_a("RISCVExtension"));
        let tested: Vec<_> =
            tested.filter_map(|it| feature(it.name().trim_start_matches("Feature"), Some(it))).collect();
        let is_one = |stem: &&str| (stem.starts_with("Vendor") || stem.starts_with("StdExt")) && !stem.contains("Or");
        match predicate.name().strip_prefix("Has").filter(is_one) {
            Some(stem) if tested.is_empty() => Vec::from_iter(feature(stem, records.def(&format!("Feature{stem}")))),
            _ => tested,
        }
    });
    each.collect()
}
