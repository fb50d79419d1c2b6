//! `--stats`, `--stats-json` and `--trace`, and the manual's examples of them.

use serde_json::{Value, json};

use crate::elf::{CHOOSE_EXIT, ECALL, run_words};
use crate::toolchain::Width;

const MANUAL: &str = include_str!("../../docs/simulator.md");

/// `li a1, 1000`, and a loop of `plus a0, a0, a1`, `addi a1, a1, -1` and `bnez a1`. The sum is 500500, or 0x7a314.
const SUM: [u32; 6] = [0x3e80_0593, 0x00b5_050b, 0xfff5_8593, 0xfe05_9ce3, CHOOSE_EXIT, ECALL];

#[test]
fn counts_are_exact_with_and_without_a_trace() {
    for width in Width::BOTH {
        for options in [&["--stats-json", "-"][..], &["--stats-json", "-", "--trace"]] {
            let stats: Value = serde_json::from_str(&run_words(width, options, &SUM).ended(0x14).stdout).unwrap();
            assert_eq!(stats["instructions"], 3003);
            assert_eq!(stats["by_mnemonic"], json!({"addi": 1002, "plus": 1000, "bne": 1000, "ecall": 1}));
            assert_eq!(stats["custom"], json!(["plus"]));
        }
    }
}

#[test]
fn custom_instructions_head_the_table() {
    let run = run_words(Width::Rv32, &["--stats"], &SUM).says("3003 instructions in ");
    let table = run.stderr.split_once('\n').unwrap().1;
    assert_eq!(table.split_whitespace().take(5).collect::<Vec<_>>(), ["plus", "1000", "33.3%", "custom", "addi"]);
    assert!(MANUAL.contains(table), "{table}");
}

#[test]
fn a_trace_shows_registers_state_and_stores() {
    let words = [0x0070_0593, 0x0005_a50b, 0xfeb1_1f23, 0x0000_0013, CHOOSE_EXIT, ECALL];
    let trace = run_words(Width::Rv32, &["--trace"], &words).ended(5).stderr;
    let lines: Vec<_> = trace.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines.len(), words.len());
    assert_eq!(lines[0], "00010000 00700593 li a1, 7 a1=0x7");
    assert_eq!(lines[1], "00010004 0005a50b tally a0, a1, zero a0=0x5 TOTAL=0xc");
    assert!(lines[2].starts_with("00010008 feb11f23 sh a1, -2(sp) [0x") && lines[2].ends_with("e]=0x0007"), "{trace}");
    assert_eq!(lines[3], "0001000c 00000013 nop");
    assert!(MANUAL.contains(&trace), "{trace}");
}

#[test]
fn a_custom_add_has_the_same_low_bits_on_both_widths() {
    // lui a1, 0x80000; not a1, a1; li a2, 1; plus a0, a1, a2
    let words = [0x8000_05b7, 0xfff5_c593, 0x0010_0613, 0x00c5_850b, CHOOSE_EXIT, ECALL];
    for width in Width::BOTH {
        run_words(width, &["--trace"], &words).passed().says("a1=0x7fffffff\n").says("a0=0x80000000\n");
    }
}
