//! `--trace-format spike` and `--compare`. The logs are worked out from the manuals, in the format of Spike's `execute.cc`.

mod endings;
mod following;

use crate::elf::{CHOOSE_EXIT, ECALL, executable, run_words, simulate};
use crate::sandbox::{Run, Sandbox};
use crate::toolchain::Width;

const BOARD: [&str; 2] = ["--machine=virt", "--ram=0x10000:4K"];

/// `lui t0, 0x100; li t1, 0x5555; sw t1, (t0)`, which tells the finisher of success.
const PASS: [u32; 4] = [0x0010_02b7, 0x0000_5337, 0x5553_0313, 0x0062_a023];

const TRAP_LOG: &str = include_str!("trap.32.log");
const FLOATS_LOG: &str = include_str!("floats.32.log");

fn trap() -> Vec<u32> {
    // auipc t0, 0; c.li a1, 7; c.li a2, -2; plus a0, a1, a2; sh a0, 256(t0); lh a3, 256(t0); tally a0, a1, zero
    let work = [0x0000_0297, 0x5679_459d, 0x00c5_850b, 0x10a2_9023, 0x1002_9683, 0x0005_a50b];
    // csrr t1, mepc; addi t1, t1, 4; csrw mepc, t1; mret
    let handler = [0x3410_2373, 0x0043_0313, 0x3413_1073, 0x3020_0073];
    // addi t1, t0, 56; csrw mtvec, t1; ecall; and after the exit `j .`
    [&work[..], &[0x0382_8313, 0x3053_1073, ECALL], &PASS, &[0x0000_006f], &handler].concat()
}

fn floats() -> Vec<u32> {
    // auipc t0, 0; lui t1, 2; csrs mstatus, t1; fmv.w.x f1, zero; twice fdiv.s f2, f1, f1; fadd.s f3, f1, f1
    let work = [0x0000_0297, 0x0000_2337, 0x3003_2073, 0xf000_00d3, 0x1810_f153, 0x1810_f153, 0x0010_f1d3];
    // fscsr a0, zero; addi t0, t0, 256; amoadd.w a0, t1, (t0)
    let more = [0x0030_1573, 0x1002_8293, 0x0062_a52f];
    // li t1, -1; csrw pmpaddr0, t1; csrwi pmpcfg0, 31; addi t1, t0, -192; csrw mepc, t1; mret
    let to_user = [0xfff0_0313, 0x3b03_1073, 0x3a0f_d073, 0xf402_8313, 0x3413_1073, 0x3020_0073];
    [&work[..], &more, &to_user, &PASS].concat()
}

/// Runs on RV32, against `rtl.log`.
fn compare_with(options: &[&str], words: &[u32], log: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("program", executable(Width::Rv32, words));
    sandbox.write("rtl.log", log);
    simulate(&sandbox, Width::Rv32, &[options, &["--compare", "rtl.log", "program"]].concat())
}

fn compare(words: &[u32], log: impl AsRef<[u8]>) -> Run {
    compare_with(&BOARD, words, log)
}

/// The log with its first `old` changed.
#[track_caller]
fn edited(log: &str, old: &str, new: &str) -> String {
    assert!(log.contains(old), "{old}");
    log.replacen(old, new, 1)
}

#[test]
fn the_log_is_spikes() {
    let cases = [
        (Width::Rv32, trap(), TRAP_LOG),
        (Width::Rv64, trap(), include_str!("trap.64.log")),
        (Width::Rv32, floats(), FLOATS_LOG),
    ];
    for (width, words, log) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("program", executable(width, &words));
        sandbox.write("rtl.log", log);
        let run = |option| simulate(&sandbox, width, &[&BOARD[..], &[option, "program"]].concat()).passed().stderr;
        assert_eq!(run("--trace-format=spike"), log);
        assert_eq!(
            run("--compare=rtl.log"),
            format!("note: {} instructions agreed with `rtl.log`\n", log.lines().count())
        );
    }
}

#[test]
fn a_trace_shows_where_a_load_is_from() {
    // auipc t0, 0; lw a0, 4(t0), which loads its own word
    let run = run_words(Width::Rv32, &["--trace-file=-"], &[0x0000_0297, 0x0042_a503, CHOOSE_EXIT, ECALL]);
    assert_eq!(run.ended(3).prints(" a0=0x42a503 [0x10004]\n").stderr, "");
}

#[test]
fn a_trace_goes_to_a_file_that_is_no_input() {
    let sandbox = Sandbox::new();
    sandbox.write("program", executable(Width::Rv32, &trap()));
    let run = |options: &[&str]| simulate(&sandbox, Width::Rv32, &[&BOARD[..], options, &["program"]].concat());
    assert_eq!(run(&["--trace-format=spike", "--trace-file=out.log"]).passed().stderr, "");
    run(&["--trace-file=program"]).failed().says("`program` is named twice");
    run(&["--compare=out.log", "--stats-json=out.log"]).failed().says("`out.log` is named twice");
    run(&["--compare=out.log", "--trace-file=out.log"]).ended(2);
    run(&["--trace-file=absent/out.log"]).failed().says("cannot write `absent/out.log`");
    run(&["--trace-file=/dev/full"]).failed().says("cannot write to `/dev/full`");
    assert_eq!(sandbox.read("out.log"), TRAP_LOG);
}
