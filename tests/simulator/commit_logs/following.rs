//! What `--compare` accepts in a line, and what it reports.

use super::{BOARD, FLOATS_LOG, PASS, TRAP_LOG, compare, compare_with, edited, floats, trap};
use crate::elf::{CUSTOM, executable, with_symbol};
use crate::sandbox::Sandbox;
use crate::toolchain::Width;

/// Each line up to the first of `marks`.
fn without(marks: &[&str], log: &str) -> String {
    let cut = |line: &str| marks.iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
    log.lines().map(|line| format!("{}\n", &line[..cut(line)])).collect()
}

#[test]
fn logs_are_read_as_testbenches_write_them() {
    let noise = "Verilator 5\ncore   0: 0x00010004 (0x0000459d) c.li    a1, 7\ncore   0: >>>>  main\n\
                 core   0: exception trap_machine_ecall, epc 0x00010020\ncore   0:           tval 0x00000000\n\
                 score 1: 5 core   0: 3 0x00010004";
    let trap_line = "core 0: 3 0x10020 (0x73) x0 0x1 c834_mcause 0xb\ncore   0: 3 0x00010038";
    let forms = [
        format!("\u{feff}{}", TRAP_LOG.replace('\n', "\r\n").trim_end()),
        TRAP_LOG.replace('\n', "\r"),
        TRAP_LOG.to_uppercase().replace("CORE", "core"),
        TRAP_LOG.replace("0x000", "0x"),
        TRAP_LOG.replace("0x", ""),
        TRAP_LOG.replace("0x0", "0x000000000").replace("0xf", "0xfffffffff"),
        TRAP_LOG.replace(": 3 ", ": "),
        TRAP_LOG.replace("core   0: ", "").replace("x5  ", "x 5 "),
        edited(TRAP_LOG, "(0x10a29023)", "(0x10a29023) x0  0x00010100"),
        edited(TRAP_LOG, "c784_mstatush", "c1957_tcontrol"),
        edited(TRAP_LOG, "core   0: 3 0x00010004", noise),
        edited(TRAP_LOG, "core   0: 3 0x00010038", trap_line),
    ];
    let wide = format!("\u{feff}{TRAP_LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let binary = [b"\xff\x00\xfe\n", TRAP_LOG.as_bytes()].concat();
    for log in forms.map(String::into_bytes).into_iter().chain([wide, binary]) {
        let said = compare(&trap(), &log).stderr;
        assert_eq!(said, "note: 17 instructions agreed with `rtl.log`\n", "{}", String::from_utf8_lossy(&log));
    }
}

#[test]
fn what_a_log_never_has_is_named() {
    let log = without(&[" mem", " c7", " c8", " c9", " f1", " f2", " f3"], FLOATS_LOG);
    let absent = "floating-point registers, loads and stores are not in the log";
    compare(&floats(), log).passed().says("20 instructions agreed").says(absent);
}

#[test]
fn a_difference_has_its_line_instruction_and_function() {
    let sandbox = Sandbox::new();
    sandbox.write("program", with_symbol(Width::Rv32, executable(Width::Rv32, &trap())));
    let log = format!("{}{}", "banner\n".repeat(1000), edited(TRAP_LOG, "x12 0xfffffffe", "x12 0x0000003e"));
    let run = |options: &[&str]| {
        sandbox
            .fed(&[&["run", "-D", "rv32gc", CUSTOM, "--compare=-"], &BOARD[..], options, &["program"]].concat(), &log)
    };
    run(&[])
        .failed()
        .says("error: the log differs at `c.li a2, -2`, at pc 0x10006 in `start+0x6`\n")
        .says("--> <stdin>:1003:33\n")
        .says("1003 | core   0: 3 0x00010006 (0x5679) x12 0x0000003e\n")
        .says(" ^^^^^^^^^^^^^^ expected `x12 0xfffffffe`, got `x12 0x0000003e`\n")
        .says("2 instructions agreed before that");
    assert_eq!(run(&["--message-format=json"]).lines_of("error"), [1003]);
}

#[test]
fn each_kind_of_difference_is_found() {
    let trap_line = "core 0: 3 0x10020 (0x73) c834_mcause 0x8\ncore   0: 3 0x00010038";
    let cases = [
        ("x10 0x00000005", "x10 0x00000009", 4, "read a1=0x7 and a2=0xfffffffe"),
        ("x10 0x00000005", "x10 0x100000005", 4, "got `x10 0x100000005`"),
        ("x10 0x00000005", "x9  0x00000005", 4, "expected `x10 0x00000005`, got `x9 0x00000005`"),
        ("x10 0x00000005", "x10 0x00000005 x11 0x7", 4, "expected nothing, got `x11 0x7`"),
        ("(0x0005a50b) x10 0x00000005", "(0x0005a50b)", 7, "expected `x10 0x00000005`, got nothing"),
        ("(0x00c5850b)", "(0x00c58533)", 4, "expected the word 0x00c5850b, got 0x00c58533"),
        ("3 0x00010008", "0 0x00010008", 4, "expected privilege level 3, got 0"),
        ("0x00010000 (", "0x00010004 (", 1, "the program starts there"),
        ("0x00010024 (", "0x00010020 (", 14, "came there from `mret`, at pc 0x10044"),
        ("0x00010038 (", "0x00010024 (", 10, "by an exception of `ecall`"),
        ("0x00010100 0x0005", "0x00010100 0x0105", 5, "expected `mem 0x00010100 0x0005`"),
        ("0x00010100 0x0005", "0x00010102 0x0005", 5, "got `mem 0x00010102 0x0005`"),
        ("0x00000005 mem 0x00010100", "0x00000000 mem 0x00010104", 6, "expected `mem 0x00010100`, got"),
        ("mepc 0x00010024", "mepc 0x00010020", 12, "expected `c833_mepc 0x00010024`"),
        ("core   0: 3 0x00010038", trap_line, 10, "expected `c834_mcause 0x0000000b`"),
        // Only the last line shows that this log has stores.
        (" mem 0x00010100 0x0005", "", 5, "expected `mem 0x00010100 0x0005`, got nothing"),
        (" mem 0x00100000 0x00005555", "", 17, "expected `mem 0x00100000 0x00005555`, got nothing"),
    ];
    for (old, new, line, part) in cases {
        compare(&trap(), edited(TRAP_LOG, old, new)).failed().says(&format!("rtl.log:{line}:")).says(part);
    }
    let unboxed = edited(FLOATS_LOG, "f2  0xffffffff", "f2  0x00000000");
    compare(&floats(), unboxed).failed().says("expected `f2 0xffffffff7fc00000`");
    compare_with(&[], &trap(), TRAP_LOG).failed().says("expected privilege level 0, got 3").says("`--machine virt`");
}

#[test]
fn counters_devices_and_a_boot_roms_values_come_from_the_log() {
    // rdcycle a0; lui t0, 0x10000; lbu a2, 5(t0); add a0, a0, a1; add a0, a0, a2
    let words = [&[0xc000_2573, 0x1000_02b7, 0x0052_c603, 0x00b5_0533, 0x00c5_0533][..], &PASS].concat();
    let log = "core 0: 3 0x1004 (0x02028593) x11 0x1020\n\
               core 0: 3 0x10000 (0xc0002573) x10 0x70000\n\
               core 0: 3 0x10004 (0x100002b7) x5 0x10000000\n\
               core 0: 3 0x10008 (0x0052c603) x12 0x3\n\
               core 0: 3 0x1000c (0x00b50533) x10 0x71020\n\
               core 0: 3 0x10010 (0x00c50533) x10 0x71023\n";
    let run = |log: &str| compare_with(&[&BOARD[..], &["--max-steps=5"]].concat(), &words, log);
    run(log).ended(124).says("5 instructions agreed").says("the log gave 2 values");
    run(&edited(log, " x10 0x70000", "")).failed().says("got nothing");
    let from_ram = edited(TRAP_LOG, "x13 0x00000005", "x13 0x00000006");
    compare(&trap(), from_ram).failed().says("expected `x13 0x00000005`");
}

#[test]
fn a_bad_line_is_refused_at_its_place() {
    let cases = [
        ("x11 0x00000007", "x11", "2:36", "expected a value"),
        ("x11 0x00000007", "x32 0x00000007", "2:33", "expected a register"),
        ("x11 0x00000007", "x11 0x0000xxxx", "2:37", "bits are unknown"),
        ("x11 0x00000007", "x11 0x0000000g", "2:37", "expected a value"),
        ("0x00010004 (0x459d) x11 0x00000007", "0x0001", "2:19", "expected `(`"),
        ("0x00010004", "0x10000000000010004", "2:13", "too wide"),
        ("0: 3 0x00010004", "1: 3 0x00010004", "2:1", "a second core"),
    ];
    for (old, new, place, part) in cases {
        compare(&trap(), edited(TRAP_LOG, old, new)).failed().says(&format!("rtl.log:{place}\n")).says(part);
    }
}
