//! Holds the prover against z3, on the library's Pats and on mutants of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use isakit_dsl::{Input, Report, Sources};
use isakit_generator::comparison::{Comparison, Method, Scope};
use isakit_generator::{check, options};
use isakit_ir::{Binary, Comparison as Test, Expr, Kind, Rewrite, Sign, Statement, Subject, Unary};
use isakit_prover::Effort;
use isakit_prover::rewrite::{Trial, Verdict};
use rayon::prelude::*;

use crate::targets;
use crate::workspace::{Workspace, defs};

/// `sat`, `unsat` or `unknown`. The bound is on z3's work, and not on time.
fn z3(query: &Path, work: u64) -> String {
    let output = Command::new("z3").arg(format!("rlimit={work}")).arg(query).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees_with_every_verdict_that_is_dumped() {
    let workspace = Workspace::new();
    let mut entries =
        vec![defs("examples/dsp/dsp.isa"), defs("../tests/files/pats/rv32.isa"), defs("../tests/files/pats/rare.isa")];
    for (index, target) in [targets::RV64_STANDARD, targets::RV32_CORE_V_AND_QUALCOMM].into_iter().enumerate() {
        workspace.write(&format!("{index}.isa"), target.entry());
        entries.push(workspace.path(&format!("{index}.isa")));
    }
    let mut queries = BTreeSet::new();
    for entry in entries {
        // The files under `tests/` have wrong Pats.
        workspace.isakit(&["verify", "--dump-smt", "smt"]).arg(entry).output().unwrap();
        for file in fs::read_dir(workspace.path("smt")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let (status, query) = text.split_once("(set-info :status ").unwrap().1.split_once(")\n").unwrap();
            queries.insert((status.to_owned(), query.to_owned()));
        }
    }
    queries.retain(|(status, _)| status != "unknown");
    let agreed = Vec::from_iter(&queries).into_par_iter().enumerate().filter(|(index, (status, query))| {
        workspace.write(&format!("{index}.smt2"), query);
        let answer = z3(&workspace.path(&format!("{index}.smt2")), 3_000_000);
        assert!(answer == *status || answer == "unknown", "z3 says {answer}, and isakit {status}, of\n{query}");
        answer == *status
    });
    let agreed: Vec<_> = agreed.map(|(_, (status, _))| status.as_str()).collect();
    let [sat, unsat] = ["sat", "unsat"].map(|status| agreed.iter().filter(|&&it| it == status).count());
    println!("z3 agrees on {sat} sat and {unsat} unsat, of {}", queries.len());
    assert!(sat >= 30 && unsat >= 100 && 10 * agreed.len() >= 9 * queries.len(), "{sat}, {unsat} of {}", queries.len());
}

fn comparisons(entry: &Path, include: Option<&Path>, scope: Scope) -> Vec<Comparison> {
    let (mut options, mut report) = (options(), Report::default());
    options.include_dirs.extend(include.map(Path::to_owned));
    let model = check(&Input::File(entry.to_owned()), &options, &mut Sources::default(), &mut report);
    model.unwrap_or_else(|| panic!("{:?}", report.finish())).comparisons(scope)
}

fn visit(expr: &mut Expr, each: &mut dyn FnMut(&mut Expr)) {
    fn statements(all: &mut [Statement], each: &mut dyn FnMut(&mut Expr)) {
        for statement in all {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Let(_, Some(value)) | Statement::Assign(_, value) | Statement::Discard(value) => {
                    visit(value, each)
                }
                Statement::If(condition, then, otherwise) => {
                    visit(condition, each);
                    [then, otherwise].into_iter().for_each(|arm| statements(arm, each));
                }
                Statement::While(condition, body) => {
                    visit(condition, each);
                    statements(body, each);
                }
            }
        }
    }
    if let Kind::Block(all, _) = &mut expr.kind {
        statements(all, each);
    }
    // A bare constant under an effect is a register's number, which no Pat or semantics spells.
    let is_effect = matches!(expr.kind, Kind::Effect(..));
    let operands = expr.operands_mut().iter_mut().filter(|operand| !is_effect || operand.as_constant().is_none());
    operands.for_each(|operand| visit(operand, each));
    each(expr);
}

/// The expression with another operator, another constant, or its operands exchanged.
fn mutated(expr: &Expr, rng: &mut Rng) -> Option<Expr> {
    use Binary::*;
    let other = |sign| if sign == Sign::Signed { Sign::Unsigned } else { Sign::Signed };
    let swapped = |sides: &[Expr; 2]| Box::new([sides[1].clone(), sides[0].clone()]);
    let kind = match expr.kind.clone() {
        Kind::Constant(value) if expr.width.bits() > 1 => Kind::Constant(value ^ (1 << rng.u32(..expr.width.bits()))),
        Kind::Binary(op @ (Sub | Div(_) | Rem(_)), sides) if rng.bool() => Kind::Binary(op, swapped(&sides)),
        Kind::Binary(op, sides) => {
            let others = match op {
                Min(sign) | Max(sign) => vec![Min(sign), Max(sign), Min(other(sign)), Max(other(sign))],
                _ if op.takes_amount() => {
                    vec![ShiftLeft, ShiftRight(Sign::Signed), ShiftRight(Sign::Unsigned), RotateLeft]
                }
                _ => vec![Add, Sub, And, Or, Xor],
            };
            Kind::Binary(rng.choice(Vec::from_iter(others.into_iter().filter(|&it| it != op)))?, sides)
        }
        Kind::Compare(op, sides) => {
            let others = [
                Test::Eq,
                Test::Ne,
                Test::Lt(op.sign()),
                Test::Le(op.sign()),
                Test::Lt(other(op.sign())),
                Test::Ge(op.sign()),
            ];
            Kind::Compare(rng.choice(Vec::from_iter(others.into_iter().filter(|&it| it != op)))?, sides)
        }
        Kind::Unary(op, operand) if expr.width.bits() > 1 => {
            Kind::Unary(if op == Unary::Not { Unary::Negate } else { Unary::Not }, operand)
        }
        Kind::Extend(sign, operand) => Kind::Extend(other(sign), operand),
        Kind::Slice(operand, low) if low + expr.width.bits() < operand.width.bits() => Kind::Slice(operand, low + 1),
        Kind::If(parts) => Kind::If(Box::new([0, 2, 1].map(|at| parts[at].clone()))),
        _ => return None,
    };
    Some(Expr { width: expr.width, kind })
}

/// One change, to what is matched or to what is selected.
fn mutant(rewrite: &Rewrite, rng: &mut Rng) -> Option<Rewrite> {
    let (mut mutant, mut sites) = (rewrite.clone(), 0);
    for side in [&mut mutant.source, &mut mutant.result] {
        visit(&mut side.value, &mut |expr| sites += usize::from(mutated(expr, rng).is_some()));
    }
    let mut left = rng.choice(0..sites)? + 1;
    for side in [&mut mutant.source, &mut mutant.result] {
        visit(&mut side.value, &mut |expr| {
            if let Some(changed) = mutated(expr, rng).filter(|_| left > 0) {
                left -= 1;
                if left == 0 {
                    *expr = changed;
                }
            }
        });
    }
    Some(mutant)
}

#[test]
#[ignore = "needs z3"]
fn a_mutant_is_refuted_unless_z3_finds_it_right() {
    let workspace = Workspace::new();
    let mut all = comparisons(&defs("examples/dsp/dsp.isa"), None, Scope::All);
    for target in targets::LARGE {
        workspace.write("target.isa", target.entry());
        // Through `-I` the library is the user's, whose `CompressPat`s are compared too.
        let is_standard = target.extensions.contains(&"zbb");
        all.extend(comparisons(&workspace.path("target.isa"), is_standard.then(|| defs("")).as_deref(), Scope::All));
    }
    let is_right = |comparison: &Comparison| matches!(&comparison.method, Method::Run(sides) if matches!(Trial::new(sides.subject()).judge(Effort::Usual), Verdict::Proved));
    for file in ["files/pats/rv32.isa", "files/pats/rv64.isa", "compiler/rich.isa"] {
        all.extend(comparisons(&defs("../tests").join(file), None, Scope::User).into_iter().filter(is_right));
    }
    let are_refuted = all.par_iter().enumerate().filter_map(|(index, comparison)| {
        let Method::Run(sides) = &comparison.method else { return None };
        let rewrite = mutant(&sides.rewrite, &mut Rng::with_seed(index as u64))?;
        let trial = Trial::new(Subject { rewrite: &rewrite, ..sides.subject() });
        let verdict = trial.judge(Effort::Usual);
        if let Verdict::Differ(_) = verdict {
            return Some(true);
        }
        workspace.write(&format!("{index}.smt2"), trial.query().unwrap().to_smt());
        let answer = z3(&workspace.path(&format!("{index}.smt2")), 200_000_000);
        assert_eq!(answer, "unsat", "mutant {index} of {} to {}: {verdict:?}", comparison.source, comparison.result);
        Some(false)
    });
    let are_refuted: Vec<_> = are_refuted.collect();
    let refuted = are_refuted.iter().filter(|&&it| it).count();
    println!("{refuted} of {} mutants are refuted", are_refuted.len());
    assert!(are_refuted.len() >= 300 && 2 * refuted > are_refuted.len(), "{refuted} of {}", are_refuted.len());
}
