//! Logs that start or end somewhere other than the program does.

use super::{BOARD, TRAP_LOG, compare, compare_with, trap};
use crate::elf::{CHOOSE_EXIT, ECALL, run_words};
use crate::toolchain::Width;

fn first_lines(count: usize) -> String {
    TRAP_LOG.split_inclusive('\n').take(count).collect()
}

#[test]
fn a_log_must_have_commits_of_the_program() {
    compare(&trap(), "").failed().says("`rtl.log` has no commit");
    compare(&trap(), "core   0: 0x00010000 (0x00000297) auipc   t0, 0x0\n").failed().says("has no commit");
    compare(&trap(), TRAP_LOG.replace("3 0x0001", "3 0x8000")).failed().says("never reaches the program");
    for (log, part) in [("/dev/zero", "longer than 64 KiB"), (".", "cannot read `.`"), ("absent", "cannot read")] {
        run_words(Width::Rv32, &[&BOARD[..], &["--compare", log]].concat(), &trap()).failed().says(part);
    }
}

#[test]
fn only_the_last_commit_may_be_missing() {
    compare(&trap(), first_lines(16)).passed().says("16 instructions agreed").says("ends just before");
    compare(&trap(), first_lines(15))
        .failed()
        .says("`rtl.log` ends before the program does")
        .says("15 instructions agreed")
        .says("the next is `addi t1, t1, 1365`, at pc 0x1002c");
}

#[test]
fn what_follows_the_exit_is_compared_too() {
    let spin = "core   0: 3 0x00010034 (0x0000006f)\n".repeat(3);
    compare(&trap(), format!("{TRAP_LOG}{spin}")).passed().says("20 instructions agreed");
    compare(&trap(), format!("{TRAP_LOG}{spin}{TRAP_LOG}")).failed().says("rtl.log:21:").says("expected pc 0x00010034");
}

#[test]
fn a_process_passes_its_status_on_and_runs_no_further() {
    let words = [0x0070_0513, CHOOSE_EXIT, ECALL];
    let log =
        "core 0: 0 0x10000 (0x00700513) x10 0x7\ncore 0: 0 0x10004 (0x05d00893) x17 0x5d\ncore 0: 0 0x10008 (0x73)\n";
    compare_with(&[], &words, log).ended(7).says("3 instructions agreed");
    compare_with(&[], &words, log.repeat(2)).failed().says("goes on after the program has ended").says("rtl.log:4:");
}

#[test]
fn a_fault_that_the_core_runs_past_is_a_difference() {
    // li a0, 7; lw a0, 4(t0), from address 4
    let (words, first) = ([0x0070_0513, 0x0042_a503], "core 0: 3 0x10000 (0x00700513) x10 0x7\n");
    compare(&words, first).ended(139).says("1 instruction agreed").says("cannot load from 0x4");
    let log = format!("{first}core 0: 3 0x10004 (0x0042a503) x10 0x0\n");
    compare(&words, log).failed().says("expected a fault, got this commit").says("cannot load from 0x4");
}
