//! A full disk, a kill or a crowd never leaves the output of `gen`, `export` or `new` half written.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use crate::bench::CRAMPED;
use crate::sandbox::{ISAKIT, Run, Sandbox, TOY};

const GEN: &[&str] = &["gen", "toy.isa", "-o", "out/toy", "--no-verify"];
const EXPORT: &[&str] = &["export", "toy.isa", "-o", "out/toy", "--format=html,json"];
const NEW: &[&str] = &["new", "out/toy"];

type Snapshot = BTreeMap<PathBuf, Vec<u8>>;

fn edited() -> String {
    TOY.replace("{0b0001, rd, imm}", "{0b0101, rd, imm}")
}

/// What `call` makes of these definitions.
fn written(sandbox: &Sandbox, call: &[&str], definitions: &str) -> Snapshot {
    sandbox.write("toy.isa", definitions);
    sandbox.isakit(call).passed();
    sandbox.snapshot("out")
}

fn through(sandbox: &Sandbox, runner: &[&str], call: &[&str]) -> Run {
    Run::of(&mut sandbox.command(runner[0], &[&runner[1..], &[ISAKIT], call].concat()))
}

#[test]
fn a_write_that_fails_leaves_everything_as_it_was() {
    for (call, is_update) in [(GEN, false), (GEN, true), (EXPORT, false), (EXPORT, true), (NEW, false)] {
        let sandbox = Sandbox::with_toy();
        if is_update {
            written(&sandbox, call, &edited());
            sandbox.write("toy.isa", TOY);
        }
        let before = sandbox.snapshot("");
        through(&sandbox, &CRAMPED, call).failed().says("cannot write").says("is as it was");
        assert!(sandbox.snapshot("") == before, "{call:?}");
    }
}

#[test]
fn the_next_run_clears_away_what_a_killed_one_has_left() {
    // The first write is fatal.
    let killer = ["env", "--default-signal", "sh", "-c", "ulimit -c 0; ulimit -f 0; exec \"$@\"", "sh"];
    for call in [GEN, EXPORT, NEW] {
        let sandbox = Sandbox::with_toy();
        let whole = written(&sandbox, call, TOY);
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
        assert_eq!(through(&sandbox, &killer, call).status, None);
        assert!(sandbox.snapshot("out").len() > 2);
        assert!(written(&sandbox, call, TOY) == whole, "{call:?}");
    }
}

#[test]
fn eight_runs_at_once_take_turns() {
    let sandbox = Sandbox::with_toy();
    let either = [written(&sandbox, GEN, &edited()), written(&sandbox, GEN, TOY)];
    sandbox.write("other/toy.isa", edited());
    std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    let start = |isa| sandbox.command(ISAKIT, &[&["gen", isa], &GEN[2..]].concat()).stdout(Stdio::null()).spawn();
    let children: Vec<_> = ["toy.isa", "other/toy.isa"].repeat(4).into_iter().map(start).collect();
    assert!(children.into_iter().all(|child| child.unwrap().wait().unwrap().success()));
    assert!(either.contains(&sandbox.snapshot("out")));
}

/// Has `fault` strike each rename of an update in turn, and `judge` see the run with the old and the new folder.
fn at_each_rename(call: &[&str], fault: &str, judge: impl Fn(Run, &Snapshot, [&Snapshot; 2])) {
    let sandbox = Sandbox::with_toy();
    let new = written(&sandbox, call, &edited());
    let old = written(&sandbox, call, TOY);
    let changed = new.iter().filter(|&(path, text)| old[path] != *text).count();
    assert!(changed > 1, "one file cannot be a mix");
    for step in 1..=2 * changed {
        sandbox.write("toy.isa", edited());
        let inject = format!("--inject=/^rename:{fault}:when={step}");
        let run = through(&sandbox, &["strace", "--output=/dev/null", "--trace=/^rename", &inject], call);
        judge(run, &sandbox.snapshot("out"), [&old, &new]);
        assert!(written(&sandbox, call, TOY) == old, "step {step}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_step_leaves_no_old_file_beside_a_new_one() {
    for call in [GEN, EXPORT] {
        at_each_rename(call, "signal=KILL", |run, found, [old, new]| {
            assert_eq!(run.status, None);
            let is_part_of =
                |whole: &Snapshot| whole.iter().all(|(path, text)| found.get(path).is_none_or(|it| it == text));
            assert!(is_part_of(old) || is_part_of(new));
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn a_failure_at_any_step_is_undone_and_a_signal_waits_for_the_last() {
    at_each_rename(GEN, "error=ENOSPC", |run, found, [old, _]| {
        run.failed().says("no space left").says("is as it was");
        assert!(found == old);
    });
    at_each_rename(GEN, "signal=TERM", |run, found, [_, new]| assert!(run.status.is_none() && found == new));
}
