//! The case of `SemaRISCV.cpp` for each builtin: a range for each constant, and then whatever else its Pats demand.

use std::ops::RangeInclusive;

use super::Exporter;
use super::cxx::{self, Case};
use super::intrinsics::is_immediate;
use crate::export::formula::Formula;
use crate::export::rule::{self, Argument, Rule};
use crate::export::text::c_string;
use crate::model::{Builtin, Isa, Matched, Pattern};

/// Bounds on the constants that any of `patterns` takes as an argument, if `BuiltinConstantArgRange` can check them.
fn bounds(isa: &Isa, builtin: &Builtin, patterns: &[&Pattern], index: usize) -> Option<RangeInclusive<i64>> {
    let (ty, whole) = (&builtin.parameters[index], rule::range_of(&builtin.parameters[index]));
    let each = patterns.iter().filter_map(|pattern| match &pattern.bare_call()?.1[index] {
        Matched::Literal { value, .. } => Some((rule::converted(*value, ty), rule::converted(*value, ty))),
        Matched::Variable(id) => {
            let types = pattern.operand_types(*id, &isa.instructions).into_iter().map(|ty| &isa.operands.types[ty]);
            Some(types.fold((*whole.start(), *whole.end()), |(min, max), ty| (min.max(ty.min), max.min(ty.max))))
        }
        _ => None,
    });
    let (min, max) = each.reduce(|(a, b), (c, d)| (a.min(c), b.max(d)))?;
    // It takes two `int`s, and reads the argument as a signed number, which makes -1 of `true`.
    let is_checkable =
        !rule::is_bool(ty) && i32::try_from(min).is_ok() && max <= i64::MAX >> (64 - rule::bits_of(ty).min(32));
    (is_checkable && min <= max && whole != (min..=max)).then_some(min..=max)
}

impl Exporter<'_, '_> {
    pub(super) fn sema(&mut self, builtin: &Builtin, c_name: &str, patterns: &[&Pattern]) {
        let isa = self.isa;
        let formula = Formula::new(isa);
        let (mut ranges, mut arguments) = (Vec::new(), Vec::new());
        for index in 0..isa.intrinsics[builtin.intrinsic].parameters.len() {
            let is_immediate = is_immediate(isa, builtin.intrinsic, index);
            let bounds = bounds(isa, builtin, patterns, index).filter(|_| is_immediate);
            ranges.extend(
                bounds.iter().map(|it| {
                    format!("SemaRef.BuiltinConstantArgRange(TheCall, {index}, {}, {})", it.start(), it.end())
                }),
            );
            let value =
                formula.input(format!("Arg{index}"), bounds.unwrap_or(rule::range_of(&builtin.parameters[index])));
            let is_constant =
                if is_immediate { formula.truth(true) } else { formula.input(format!("IsConstant{index}"), 0..=1) };
            arguments.push(Argument { is_constant, value });
        }
        let takes = formula.any(patterns.iter().map(|pattern| {
            let mut rule = Rule::of_call(&formula, builtin, pattern, &arguments);
            // The Pat has been reported, if a restriction is beyond LLVM.
            _ = self.restrict(&formula, &mut rule);
            formula.all(rule.checks.iter().map(|check| check.holds))
        }));
        let (label, ranges) = (format!("RISCV::BI{c_name}"), ranges.join(" ||\n           "));
        if takes.is_true() {
            let case = Case { label, lines: vec![format!("return {ranges};")], is_block: false };
            return self.output.sema.extend((!ranges.is_empty()).then_some(case));
        }
        let values = takes.needs(&arguments.iter().map(|argument| argument.value).collect::<Vec<_>>());
        let kinds = takes.needs(&arguments.iter().map(|argument| argument.is_constant).collect::<Vec<_>>());
        let mut lines =
            if ranges.is_empty() { Vec::new() } else { vec![format!("if ({ranges})"), "  return true;".to_owned()] };
        for index in values.union(&kinds) {
            lines.extend([
                format!("if (TheCall->getArg({index})->isValueDependent())"),
                "  return false;".to_owned(),
                format!("auto Value{index} = TheCall->getArg({index})->getIntegerConstantExpr(getASTContext());"),
            ]);
            lines.extend(
                kinds.contains(index).then(|| format!("int64_t IsConstant{index} = Value{index}.has_value();")),
            );
            lines.extend(values.contains(index).then(|| {
                format!("int64_t Arg{index} = Value{index} ? Value{index}->extOrTrunc(64).getSExtValue() : 0;")
            }));
        }
        lines.extend(cxx::lines(&formula, &[takes], |printer| {
            vec![format!("if ({})", printer.test(takes)), "  return false;".to_owned()]
        }));
        let (place, value) = match values.first() {
            Some(index) => (format!("TheCall->getArg({index})"), format!("std::to_string(Arg{index})")),
            None => ("TheCall".to_owned(), "\"\"".to_owned()),
        };
        lines.push(format!("return Diag({place}->getBeginLoc(), diag::err_invalid_builtin_argument)"));
        lines.push(format!("       << {value} << {};", c_string(c_name)));
        self.output.sema.push(Case { label, lines, is_block: true });
    }
}
