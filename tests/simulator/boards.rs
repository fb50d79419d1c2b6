//! Firmware on the boards, against qemu-system and the privileged manual.

use std::fs::File;

use crate::sandbox::{Run, Sandbox};
use crate::toolchain::Width;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/simulator/firmware");
pub const BARE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/simulator/bare.isa");
pub const CRC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/crc/crc.isa");
const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf/lib";
const ENGINES: [&str; 2] = ["--interpret", "--compile-at-once"];

/// A sandbox in which `fw` is one of the programs in the folder.
pub fn built(isa: &str, name: &str, flags: &[&str]) -> Sandbox {
    let (sandbox, source) = (Sandbox::new(), format!("{FOLDER}/{name}.c"));
    sandbox.isakit(&[&["cc", isa, "-O2", &source, "-o", "fw"], flags].concat()).passed();
    sandbox.write("input", "a line\n");
    sandbox
}

/// On a core with machine and user mode only, whose time follows its instructions.
fn under_qemu(sandbox: &Sandbox, width: Width, machine: &str, lacking: &str) -> Run {
    let bits = &width.target()[2..4];
    let line = format!(
        "60 qemu-system-riscv{bits} -M {machine} -cpu rv{bits},s=false,h=false,mmu=false{lacking} -bios none -display none \
         -monitor none -chardev stdio,id=c,mux=on -serial chardev:c -semihosting-config enable=on,chardev=c \
         -icount shift=0,sleep=off -kernel fw"
    );
    let arguments: Vec<_> = line.split_whitespace().collect();
    Run::of(sandbox.command("timeout", &arguments).stdin(File::open(sandbox.path("input")).unwrap()))
}

#[track_caller]
fn agrees(sandbox: &Sandbox, isa: &str, machine: &str, expected: &Run) {
    for engine in ENGINES {
        let ours = sandbox.fed(&["run", isa, "--machine", machine, "--dir", ".", engine, "fw"], "a line\n");
        assert_eq!((&ours.stdout, ours.status), (&expected.stdout, expected.status), "{isa} {engine}: {}", ours.stderr);
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-system"]
fn firmware_gives_what_it_gives_under_qemu() {
    let programs = [
        ("exceptions", 42, "cause 8"),
        ("timer", 0, "slots: 3 7 0"),
        ("scheduler", 0, "shared 30000, took turns: 1"),
        ("protection", 0, "cause 1"),
        ("semihosting", 17, "789ab"),
        ("ordinary", 3, "heap 1 0 6 -1 0.66667 1\n1 1 1\nheard a line\nleaving\n"),
    ];
    for width in Width::BOTH {
        for (name, status, part) in programs {
            let sandbox = built(width.target(), name, &["--machine", "virt", "-DASKS"]);
            let expected = under_qemu(&sandbox, width, "virt", "").ended(status).prints(part);
            agrees(&sandbox, width.target(), "virt", &expected);
        }
        let sandbox = built(width.target(), "ordinary", &["--machine=spike"]);
        agrees(&sandbox, width.target(), "spike", &under_qemu(&sandbox, width, "spike", "").ended(3).prints("leaving"));
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-system"]
fn with_no_compressed_instructions_a_misaligned_jump_traps() {
    let sandbox = built(BARE, "exceptions", &["--machine=virt"]);
    let qemu = under_qemu(&sandbox, Width::Rv32, "virt", ",c=false").prints("cause 0");
    let ours = sandbox.isakit(&["run", BARE, "--machine=virt", "--compile-at-once", "fw"]).ended(42);
    // I and U, and X for the custom instructions.
    assert_eq!(ours.prints("misa 40900100").stdout.split("hart").next(), qemu.stdout.split("hart").next());
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn interrupts_arrive_at_the_same_instructions_in_compiled_code() {
    for width in Width::BOTH {
        let sandbox = built(width.target(), "scheduler", &["--machine=virt", "-DTELL"]);
        let [interpreted, compiled] = ENGINES.map(|engine| {
            let run = sandbox.isakit(&["run", width.target(), "--machine=virt", engine, "--stats-json=stats", "fw"]);
            let stats: serde_json::Value = serde_json::from_str(&sandbox.read("stats")).unwrap();
            (run.passed().prints("switches, at").stdout, stats)
        });
        assert_eq!((&interpreted.0, &interpreted.1["by_mnemonic"]), (&compiled.0, &compiled.1["by_mnemonic"]));
        assert!(2 * compiled.1["compiled"].as_u64().unwrap() > compiled.1["instructions"].as_u64().unwrap());
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn counters_and_misaligned_accesses_are_as_the_manual_has_them() {
    for width in Width::BOTH {
        let sandbox = built(width.target(), "counters", &["--machine=virt"]);
        for engine in ENGINES {
            let run =
                sandbox.isakit(&["run", width.target(), "--machine=virt", "--misaligned=trap", engine, "fw"]).passed();
            let mut lines = run.stdout.lines();
            assert_eq!(lines.next(), Some("7 11 5 1 8 0 0 1 100000"));
            let traps = [(4, "80100002"), (6, "80100001"), (6, "80100002"), (7, "70000000"), (2, "30202573")];
            for (cause, value) in traps {
                let line = lines.next().unwrap();
                assert!(
                    line.contains(&format!("cause {cause},")) && line.contains(&format!("value {value},")),
                    "{line}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_hot_loop_traps_at_its_first_misaligned_access_in_user_mode_too() {
    let sandbox = Sandbox::new();
    let source = "int words[2]; int main(void) { for (int i = 0, value; i <= 1 << 14; i++)\n\
                  __asm__ volatile(\"lw %0, 0(%1)\" : \"=r\"(value) : \"r\"((char *)words + (i >> 14))); }";
    sandbox.write("loop.c", source);
    sandbox.isakit(&["cc", "rv32gc", "-O1", "loop.c", "-o", "loop"]).passed();
    sandbox.isakit(&["run", "rv32gc", "loop"]).passed();
    for engine in ENGINES {
        sandbox.isakit(&["run", "rv32gc", "--misaligned", "trap", engine, "loop"]).ended(135).says("misaligned access");
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn code_beside_floats_stays_compiled_while_they_are_off() {
    let sandbox = built("rv32gc", "floats", &["--machine=virt"]);
    let run = sandbox.isakit(&["run", "rv32gc", "--machine=virt", "--compile-at-once", "--stats-json=stats", "fw"]);
    run.passed().prints("1000 and 1001, after 1 trap");
    let stats: serde_json::Value = serde_json::from_str(&sandbox.read("stats")).unwrap();
    assert!(stats["compiled"].as_f64().unwrap() > 0.9 * stats["instructions"].as_f64().unwrap(), "{stats}");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn definitions_add_an_interrupt_and_trap_behaviour() {
    let sandbox = built(BARE, "own", &["--machine=virt"]);
    for engine in ENGINES {
        let run = sandbox.isakit(&["run", BARE, "--machine=virt", engine, "fw"]).passed();
        let expected = "mie 100888\ncause 80000014, result 102377 in round 102376, kept 102377, traps 100\n\
                        abcdefghijklmnopqrstuvwxyz 53370\n";
        assert_eq!(run.stdout, expected);
    }
}

/// The sums are Python's `zlib.crc32` of a million `a`s, and the check value of CRC-32.
#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_example_takes_interrupts_while_it_uses_its_state() {
    let source = CRC.replace("crc.isa", "main.c");
    let run = Sandbox::new().isakit(&["run", CRC, "--machine", "virt", &source]).passed();
    let count = run.stdout.strip_prefix("main: dc25bfbc\nhandler: cbf43926\ninterrupts: ").unwrap();
    assert!(count.trim().parse::<u32>().unwrap() > 100);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_program_with_tohost_gets_spike_and_its_proxy() {
    for width in Width::BOTH {
        let run = built(width.target(), "proxy", &["--machine=spike"]).isakit(&["run", width.target(), "fw"]).ended(10);
        assert_eq!((&*run.stdout, &*run.stderr), ("out\n", "error\n"));
    }
    let sandbox = built("rv32gc", "ordinary", &["--machine=spike", "-DASKS"]);
    sandbox.fed(&["run", "rv32gc", "fw"], "a line\n").ended(3).prints("heard a line");
    let chatty = built("rv32gc", "timer", &["--machine=spike", "-DCHATTY", "-DPERIOD=23"]);
    chatty.isakit(&["run", "rv32gc", "fw"]).passed().prints(&"o".repeat(20000));
    // As riscv-tests do, it writes one half and waits. A failure stays one, though a status has only eight bits.
    for (value, status) in [(1, 0), (7, 3), (513, 1)] {
        let code = format!(".globl _start; _start: li t0, {value}; sw t0, tohost, t1; j .; .data; tohost: .dword 0\n");
        sandbox.write("half.s", code);
        sandbox.isakit(&["cc", "rv32gc", "-nostdlib", "half.s", "-Wl,-Ttext=0x80000000", "-o", "half"]).passed();
        sandbox.isakit(&["run", "rv32gc", "--max-steps=1000", "half"]).ended(status);
    }
    sandbox.isakit(&["run", "rv32gc", "--max-steps=1000", "--machine=linux", "half"]).ended(124).says("--machine virt");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn semihosting_reaches_only_the_folder() {
    let sandbox = built("rv32gc", "semihosting", &["--machine=virt"]);
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "fw"]).ended(9).prints("refused: 13").says("`first.txt`");
    sandbox.write("inside/other", "");
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "--dir=inside", "fw"]).ended(17);
    assert_eq!(sandbox.read("inside/kept.txt"), "0123456789ab");
    std::os::unix::fs::symlink("../escaped", sandbox.path("inside/first.txt")).unwrap();
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "--dir=inside", "fw"]).ended(9);
    assert!(!sandbox.path("escaped").exists());
}

#[test]
#[ignore = "needs clang, lld, picolibc and GNU's linker"]
fn picolibcs_own_start_up_runs_from_rom_with_its_arguments() {
    let sandbox = Sandbox::new();
    let source = "#include <stdio.h>\nint data = 7;\nint main(int n, char **words) { printf(\"%s\\n\", words[n - 1]); return data; }";
    sandbox.write("main.c", source);
    let (start, script) = (format!("{PICOLIBC}/rv32imafdc/ilp32d/crt0-semihost.o"), format!("{PICOLIBC}/picolibc.ld"));
    let cc = ["cc", "rv32gc", "-nostartfiles", &start, "-T", &script, "main.c", "-lsemihost", "-o", "fw"];
    sandbox.isakit(&cc).failed().says("--ld-path=riscv64-unknown-elf-ld");
    sandbox.isakit(&[&cc[..], &["--ld-path=riscv64-unknown-elf-ld"]].concat()).passed();
    let run = ["run", "rv32gc", "--ram", "0x10000000:64K", "--ram=0X2000_0000:32KiB", "fw", "last"];
    assert_eq!(sandbox.isakit(&run).ended(7).stdout, "last\n");
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "fw"]).failed().says("0x80000000 to 0x87ffffff").says("--ram");
    sandbox.isakit(&["run", "rv32gc", "fw"]).says("--machine virt");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn another_board_has_its_own_ram_and_uart() {
    let (sandbox, source) = (Sandbox::new(), format!("{FOLDER}/ordinary.c"));
    // This RAM hides the finisher, and ends inside a page.
    let board = ["--ram", "0:0x200010", "--uart", "0x40001000"];
    sandbox.isakit(&[&["run", "rv32gc"], &board[..], &[&source]].concat()).ended(3).prints("leaving");
    sandbox.write("past.c", "int main(void) { return *(volatile int *)0x20000c + *(volatile int *)0x200010; }");
    sandbox
        .isakit(&[&["run", "rv32gc"], &board[..], &["past.c"]].concat())
        .ended(139)
        .says("cannot load from 0x200010");
    for (option, message) in
        [("--ram=0x80000000", "ADDRESS:SIZE"), ("--ram=0:0", "one byte"), ("--uart=12z", "a number")]
    {
        sandbox.isakit(&["run", "rv32gc", option, "past.c"]).ended(2).says(message);
        sandbox.isakit(&["cc", "rv32gc", option, "past.c"]).failed().says(message);
    }
    sandbox.isakit(&["run", "rv32gc", "--uart=0x80000100", "past.c"]).failed().says("lies in the RAM");
}

#[test]
#[ignore = "needs clang and lld"]
fn a_run_that_cannot_go_on_says_why() {
    let cases: [(&str, i32, &[&str]); 9] = [
        (
            "li t0, 0x5000; sw zero, 4(t0)",
            139,
            &["access fault: cannot store to 0x5004", "outside the board's RAM", "no trap handler"],
        ),
        (
            "li t0, 0x5000; csrw mtvec, t0; ecall",
            132,
            &["environment call", "handler cannot run either", "at pc 0x5000"],
        ),
        (
            "lla t0, 1f; csrw mtvec, t0; ebreak; .balign 4; 1: unimp",
            133,
            &["breakpoint", "either: illegal instruction"],
        ),
        ("lla t0, 1f; csrw mepc, t0; mret; 1: nop", 139, &["cannot fetch", "PMP"]),
        ("fmv.w.x ft0, zero", 132, &["FS of `mstatus`"]),
        ("li t0, 0x80; csrw mie, t0; csrsi mstatus, 8", 132, &["timer interrupt", "no trap handler"]),
        ("csrsi mstatus, 8; wfi", 137, &["`wfi` waits for an interrupt, and none can come, at pc 0x80000004"]),
        ("li t0, 0x2004000; li t1, -1; sd t1, (t0); csrw mie, t1; wfi", 137, &["none can come"]),
        ("li t0, 0x2000000; lb t0, (t0)", 139, &["the device at that address"]),
    ];
    let sandbox = Sandbox::new();
    for (code, status, parts) in cases {
        sandbox.write("fw.s", format!(".globl _start; _start: {code}; j .\n"));
        sandbox.isakit(&["cc", "rv64gc", "--machine=virt", "-nostdlib", "fw.s", "-o", "fw"]).passed();
        let run = sandbox.isakit(&["run", "rv64gc", "--machine=virt", "--max-steps=1000", "fw"]).ended(status);
        parts.iter().fold(run, |run, part| run.says(part));
    }
}

#[test]
#[ignore = "needs clang and lld"]
fn a_trace_shows_traps_and_stores_to_devices() {
    let sandbox = Sandbox::new();
    let code = ".globl _start; _start: lla t0, 1f; csrw mtvec, t0; ecall; .balign 4; 1: li t0, 0x100000; li t1, 0x5555; sw t1, (t0)\n";
    sandbox.write("fw.s", code);
    let run = sandbox.isakit(&["run", "rv32gc", "--machine=virt", "--trace", "fw.s"]).passed();
    run.says("(exception)").says("isakit_mcause=0xb").says("[0x100000]=0x00005555");
}
