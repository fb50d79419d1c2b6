//! How a run ends when the program does not choose to.

use crate::elf::{CHOOSE_EXIT, ECALL, run_words};
use crate::toolchain::Width;

#[test]
fn each_fault_has_its_cause_its_place_and_its_signal() {
    let cases: [(&[u32], i32, &str, &str); 7] = [
        (&[0x0000_2503], 139, "cannot load from 0x0, at pc 0x10000", "`lw a0, 0(zero)` (0x00002503)"),
        (&[0x0000_0517, 0x00a5_2023], 139, "cannot store to 0x10000, at pc 0x10004", "`sw a0, 0(a0)`"),
        (&[0xffe0_2503], 139, "cannot load from 0xffff", "`lw a0, -2(zero)`"),
        // The load starts in the program's page, and ends in the next.
        (&[0x0001_1537, 0xffe5_2503], 139, "cannot load from 0x10ffe", "`lw a0, -2(a0)`"),
        (&[0x0000_0067], 139, "cannot fetch an instruction", "at pc 0x0"),
        (&[0x0010_0073], 133, "breakpoint, at pc 0x10000", "`ebreak`"),
        (&[0x00c5_950b], 132, "`blank` has no `Semantics`", "`blank a0, a1, a2`"),
    ];
    for width in Width::BOTH {
        for (words, status, cause, instruction) in cases {
            run_words(width, &[], words).ended(status).says(cause).says(instruction);
        }
    }
}

#[test]
fn a_word_that_nothing_decodes_is_shown_with_the_nearest_instruction() {
    for width in Width::BOTH {
        // `plus a0, a1, a2` with bit 26 set. It is as near to `lb`, whose opcode differs.
        let run = run_words(width, &[], &[0x0000_0013, 0x04c5_850b]).ended(132);
        run.says("at pc 0x10004").says("0x04c5850b").says("`plus`, which differs in bit 26 (funct7)");
    }
}

/// The unprivileged manual: "base implementations shall ignore these fields".
#[test]
fn the_reserved_fields_of_a_fence_are_ignored_when_it_runs() {
    // `fence` with rd, rs1 and fm; `fence.tso` with rd, and with other sets; `fence.i` with imm, rs1 and rd.
    let fences = [0x0330_0f8f, 0x033f_800f, 0x7330_000f, 0x8330_008f, 0x8ff0_000f, 0xffff_9f8f];
    for width in Width::BOTH {
        let run = run_words(width, &["--stats-json", "-"], &[&fences[..], &[CHOOSE_EXIT, ECALL]].concat());
        let counts: serde_json::Value = serde_json::from_str(&run.passed().stdout).unwrap();
        assert_eq!(counts["by_mnemonic"], serde_json::json!({"fence": 5, "fence.i": 1, "addi": 1, "ecall": 1}));
        // funct3 is not reserved in that way.
        run_words(width, &[], &[0x0000_300f]).ended(132);
    }
}

#[test]
fn the_limit_on_steps_is_exact() {
    let endless = run_words(Width::Rv32, &["--max-steps", "100001"], &[0x0000_0013, 0xffdf_f06f]);
    endless.ended(124).says("after 100001 instructions, at pc 0x10004");
    run_words(Width::Rv32, &["--max-steps", "1"], &[CHOOSE_EXIT, ECALL]).ended(124);
    run_words(Width::Rv32, &["--max-steps", "2"], &[CHOOSE_EXIT, ECALL]).passed();
}

#[test]
fn a_system_call_that_there_is_not_fails_with_enosys() {
    for width in Width::BOTH {
        // li a7, 2000; ecall; neg a0, a0
        run_words(width, &[], &[0x7d00_0893, ECALL, 0x40a0_0533, CHOOSE_EXIT, ECALL]).ended(38);
    }
}
