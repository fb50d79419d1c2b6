//! Reads each instruction's `Latency`, and the `Core` records.

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::timing::{Core, Timing};

use super::context::Context;
use super::fields::Fields;
use super::instructions::Instructions;
use crate::code::{Expect, Parameter};
use crate::model::InstructionId;

const MOST_CYCLES: i64 = 1_000_000;

pub(super) fn read<'a>(cx: &Context<'a>, instructions: &mut Instructions<'a>, report: &mut Report) -> Vec<Core> {
    let mut by_mnemonic = BTreeMap::<_, Vec<_>>::new();
    for (id, instruction) in instructions.all.iter_enumerated() {
        let wider = instruction.expansions.iter().filter(|it| it.printed).map(|it| &instructions.all[it.to]);
        wider.chain([instruction]).for_each(|it| by_mnemonic.entry(it.syntax.mnemonic.clone()).or_default().push(id));
    }
    let classes =
        cx.records.instances_of("InstructionClass").map(|class| (class, members(cx, class, &by_mnemonic, report)));
    let classes: BTreeMap<_, _> = classes.collect();
    for (&class, members) in &classes {
        let usual = report.ok(cycles(cx, class, "UsualLatency", 1)).unwrap_or(1);
        members
            .iter()
            .for_each(|&id| instructions.all[id].usual_latency = usual.max(instructions.all[id].usual_latency));
    }
    for (instruction, &record) in instructions.all.iter_mut().zip(&instructions.records) {
        if record.int("Latency").is_some() {
            instruction.latency = report.ok(cycles(cx, record, "Latency", 1));
        }
    }
    // Of two cores with one name, the user's hides the library's.
    let named: BTreeSet<_> = cx.kept("Core").map(|core| core.qualified_name().to_owned()).collect();
    let is_seen = |core: &Record<'a>| core.qualified_name() == core.name() || !named.contains(core.name());
    cx.kept("Core").filter(is_seen).filter_map(|record| core(cx, record, &classes, report)).collect()
}

fn cycles(cx: &Context<'_>, record: Record<'_>, field: &str, least: i64) -> Result<u32, Diagnostic> {
    let number = record.int(field).filter(|number| (least..=MOST_CYCLES).contains(number));
    let error = || cx.places.field_error(record, field, format!("`{field}` must be {least} to {MOST_CYCLES} cycles"));
    number.map(|number| number as u32).ok_or_else(error)
}

fn members(
    cx: &Context<'_>,
    class: Record<'_>,
    by_mnemonic: &BTreeMap<String, Vec<InstructionId>>,
    report: &mut Report,
) -> BTreeSet<InstructionId> {
    let mut members = BTreeSet::new();
    for mnemonic in class.list("Mnemonics").into_iter().filter_map(Value::as_str) {
        match by_mnemonic.iter().find(|(known, _)| known.eq_ignore_ascii_case(mnemonic)) {
            Some((_, found)) => members.extend(found),
            None if !class.flag("AllowsMissing") && report.is_clean() => {
                let error = cx.places.error(class, format!("no instruction has the mnemonic `{mnemonic}`"));
                let error = cx.places.at_word(error, class, "Mnemonics", mnemonic);
                report.push(error.suggest(mnemonic, by_mnemonic.keys().map(String::as_str)));
            }
            None => {}
        }
    }
    members
}

fn core<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    classes: &BTreeMap<Record<'a>, BTreeSet<InstructionId>>,
    report: &mut Report,
) -> Option<Core> {
    if record.is_anonymous() {
        report.push(cx.places.error(record, "a core needs a name, by which `--core` chooses it"));
    }
    let (word, blocks) = (cx.target.word, record.flag("Blocks"));
    let inputs = ["a", "b"].map(|name| Parameter { name: name.to_owned(), width: word });
    let timing = |timing: Record<'a>| {
        let extra = cx.pure(timing, "Extra", &inputs, Expect::Exactly(word), report);
        let class = timing.record("Class").ok_or_else(|| cx.places.error(record, "each `Timing` needs a class"));
        Some(Timing {
            cycles: report.ok(cycles(cx, timing, "Cycles", 1))?,
            opcodes: classes.get(&report.ok(class)?)?.iter().map(|id| id.index()).collect(),
            extra: extra.ok()?.map(|code| code.body().clone()),
            blocks: timing.int("Blocks").map_or(blocks, |own| own != 0),
        })
    };
    let timings = record.records("Timings").into_iter().filter_map(timing).collect();
    let mut field = |name, least| report.ok(cycles(cx, record, name, least)).unwrap_or(1);
    Some(Core {
        name: record.name().to_owned(),
        cycles: field("Cycles", 1),
        timings,
        blocks,
        custom: field("Custom", 0),
        load: field("Load", 0),
        store: field("Store", 0),
        split_access: field("SplitAccess", 0),
        load_use: field("LoadUse", 0),
        taken_branch: field("TakenBranch", 0),
        jump: field("Jump", 0),
        indirect_jump: field("IndirectJump", 0),
        jump_use: field("JumpUse", 0),
        split_target: field("SplitTarget", 0),
        split_fetch: field("SplitFetch", 0),
    })
}
