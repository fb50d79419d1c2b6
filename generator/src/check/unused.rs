//! Checks the user's code blocks that no other stage has had a use for.

use isakit_dsl::{Record, Report};
use isakit_ir::Width;
use rustc_hash::FxHashSet;

use super::context::Context;
use super::fields::Fields;
use super::{dropped, llvm, references};
use crate::code::{Expect, Parameter};

#[derive(Clone, Copy)]
enum Block {
    /// Statements or a value, whose names have a meaning only where it is used.
    Body,
    /// `fn` items.
    Functions,
    /// A test of `Imm`.
    Test,
    /// A function of `Imm`.
    Transform,
}

/// Each class's fields that hold code, but for those that are always checked.
const BLOCKS: [(&str, &str, Block); 17] = [
    ("Instruction", "Semantics", Block::Body),
    ("Instruction", "Condition", Block::Body),
    ("Pat", "Condition", Block::Body),
    ("Expr", "Body", Block::Body),
    ("CSR", "Read", Block::Body),
    ("CSR", "Write", Block::Body),
    ("Timing", "Extra", Block::Body),
    ("HardwareLoop", "Repeats", Block::Body),
    ("HardwareLoop", "NextCount", Block::Body),
    ("TrapEntry", "Body", Block::Body),
    ("TrapReturn", "Body", Block::Body),
    ("RegisterClass", "Box", Block::Body),
    ("RegisterClass", "Unbox", Block::Body),
    ("IsakitNode", "Semantics", Block::Body),
    ("Functions", "Body", Block::Functions),
    ("ImmLeaf", "ImmediateCode", Block::Test),
    ("SDNodeXForm", "XFormFunction", Block::Transform),
];

/// Code that only dropped records use must parse. It may name what another target has, so no more is asked of it.
pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let is_users = |record: &Record<'_>| cx.places.is_users(cx.places.span(*record));
    let owners = cx.records.instances_of("Pat").chain(cx.records.instances_of("Instruction")).filter(is_users);
    let for_other_targets: FxHashSet<_> =
        owners.filter(|&owner| dropped::cause(cx, owner).is_some()).flat_map(references::of).collect();
    for (class, field, block) in BLOCKS {
        for record in cx.records.instances_of(class).filter(is_users) {
            let is_settled = cx.is_checked(record, field)
                || (cx.is_llvms(record) && class != "Instruction")
                || llvm::code::is_cxx(cx, record, field);
            let Some(source) = cx.places.code(record, field).filter(|_| !is_settled) else {
                continue;
            };
            match block {
                Block::Functions => drop(report.ok(source.functions())),
                Block::Test if !for_other_targets.contains(&record) => {
                    check_at_any_width(cx, record, field, Expect::Exactly(Width::BIT), report);
                }
                Block::Transform if !for_other_targets.contains(&record) => {
                    check_at_any_width(cx, record, field, Expect::Any { default: cx.target.word }, report);
                }
                Block::Body | Block::Test | Block::Transform => drop(report.ok(source.body())),
            }
        }
    }
}

/// `Imm` is as wide as what a Pat would match, so the code is wrong only if it is so at every width.
fn check_at_any_width<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    field: &'static str,
    expect: Expect,
    report: &mut Report,
) {
    let check = |width, report: &mut Report| {
        cx.pure(record, field, &[Parameter { name: "Imm".to_owned(), width }], expect, report).is_ok()
    };
    let own = record.record("LeafType").and_then(|ty| cx.value_type(ty)).map_or(cx.target.word, |ty| ty.width());
    let mut widths = std::iter::once(own).chain([8, 16, 32, 64].into_iter().filter_map(Width::new));
    if !widths.any(|width| check(width, &mut Report::default())) {
        check(own, report);
    }
}
