//! Compiled code against the interpreter and against qemu. `ISAKIT_TEST_SEED` picks other definitions and streams.

#[allow(dead_code, reason = "the hardware's tests use the rest")]
mod semantics;
mod stream;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use fastrand::Rng;
use isakit_runtime::{Backend, Instruction};
use isakit_simulator::{Pace, Settings, Simulator, Status};

use self::semantics::Runner;
use self::stream::{Recipe, WORDS};
use crate::backend;
use crate::elf::{ENTRY, executable, writable};
use crate::sandbox::Sandbox;
use crate::toolchain::Width;

const CUSTOM: usize = 24;
const STREAMS: usize = 40;
/// These always trap, or make a system call.
const NEVER_FINISH: [&str; 9] =
    ["ecall", "ebreak", "c.ebreak", "unimp", "c.unimp", "dret", "mret", "sret", "sfence.vma"];

fn seed() -> u64 {
    std::env::var("ISAKIT_TEST_SEED").map_or(1, |seed| seed.parse().expect("this test takes one seed"))
}

/// Between them the two have the whole library, but for the one file that has instructions of 48 bits.
fn backend(width: Width) -> Backend {
    static BOTH: [OnceLock<Backend>; 2] = [OnceLock::new(), OnceLock::new()];
    *BOTH[width as usize].get_or_init(|| {
        let (xlen, vendors) = match width {
            Width::Rv32 => (32, "xcvalu xcvbi xcvmac xcvmem"),
            Width::Rv64 => (64, "xtheadba xtheadmac xtheadmempair"),
        };
        let standard = [width.target(), "zba", "zbb", "zbs", "zicond", "zicbom"].map(str::to_owned);
        let files = standard.into_iter().chain(vendors.split(' ').map(|name| format!("vendor/{name}")));
        let includes: String = files.map(|file| format!("include \"riscv/{file}.isa\"\n")).collect();
        let custom = semantics::definitions(
            &mut Rng::with_seed(seed() + u64::from(xlen) * 1000),
            xlen,
            CUSTOM,
            Runner::Simulator,
        );
        backend::load(&(includes + &custom), &["-Cdebug-assertions=off"])
    })
}

fn state(simulator: &Simulator, data: u64) -> impl PartialEq + std::fmt::Debug + use<> {
    let files = (0..32).flat_map(|number| [format!("x{number}"), format!("f{number}")]);
    let hidden = ["isakit_fflags", "isakit_frm", "WIDE", "SMALL"].map(str::to_owned);
    let names = files.chain(hidden).chain((0..6).map(|index| format!("TABLE[{index}]")));
    let registers: Vec<_> = names.map(|name| (simulator.register(&name).unwrap(), name)).collect();
    let memory = [(ENTRY, 4 * WORDS), (data - 2048, 4096)]
        .map(|(start, size)| blake3::hash(simulator.memory(start, size).unwrap()));
    (simulator.pc(), simulator.instructions(), registers, memory)
}

/// How much the streams have tried.
#[derive(Default)]
struct Reach {
    instructions: u64,
    compiled: u64,
    faults: usize,
    mnemonics: BTreeSet<&'static str>,
}

/// Runs a stream on both in uneven steps, and passes over each instruction that faults.
fn compare(backend: Backend, code: &[u8], number: usize, random: &mut Rng, reach: &mut Reach) {
    let back = stream::bytes(backend, "jal", &[0, -(code.len() as i64)]);
    let mut words: Vec<_> = [code, &back].concat().as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    words.resize(0x3000 / 4, 0);
    let (width, is_writable) = (stream::width(backend), number % 4 == 1);
    let file = if is_writable { writable(width, executable(width, &words)) } else { executable(width, &words) };
    let mut both = [(); 2].map(|()| stream::load(backend, &file));
    both[0].interpret_only();
    both[1].compile_with(Settings { pace: Pace::AtOnce, guards: number % 4 != 2, counts: true });
    let data = if is_writable { ENTRY + 0x2000 } else { both[0].register("sp").unwrap() as u64 / 16 * 16 - 0x4000 };
    for round in 0..28 {
        let (values, budget) =
            (random.u64(..), *random.choice(&[1, 150, 700, 1500, 3000]).unwrap() + random.u64(..100));
        for simulator in &mut both {
            if round % 4 == 0 {
                stream::scatter(simulator, backend, data, &mut Rng::with_seed(values));
                simulator
                    .set_register("isakit_frm", if values % 8 == 0 { (values / 8 % 8).into() } else { 0 })
                    .unwrap();
                simulator.set_register("isakit_fflags", (values / 64 % 2).into()).unwrap();
                simulator.set_pc(ENTRY + 4 * (values % WORDS as u64));
            }
            // A pointer to the code, past the end of a mapping, or to nothing.
            if round > 12 && round % 4 == 3 {
                let places = [ENTRY + 40, ENTRY + 0x2ff0, 8, u64::MAX >> (64 - backend.word_bits()), data + 1];
                simulator
                    .set_register(["s0", "sp"][round / 4 % 2], places[values as usize % places.len()].into())
                    .unwrap();
            }
        }
        let end = both[0].instructions() + budget;
        for _ in 0..60 {
            let [expected, status] = both.each_mut().map(|simulator| simulator.run(end - simulator.instructions()));
            assert_eq!(status, expected, "stream {number}, round {round}");
            assert_eq!(state(&both[1], data), state(&both[0], data), "stream {number}, round {round}");
            let Status::Faulted(fault) = status else { break };
            reach.faults += 1;
            let next = if (ENTRY..ENTRY + 4 * WORDS as u64).contains(&fault.pc) { fault.pc / 4 * 4 + 4 } else { ENTRY };
            both.iter_mut().for_each(|simulator| simulator.set_pc(next));
        }
    }
    let [expected, counts] = both.each_mut().map(Simulator::counts);
    assert_eq!(counts, expected, "stream {number}");
    reach.mnemonics.extend(counts.iter().map(|count| count.mnemonic));
    reach.instructions += both[1].instructions();
    reach.compiled += both[1].compiled_instructions();
}

fn agrees_with_the_interpreter(width: Width) {
    let (backend, mut random, mut reach) = (backend(width), Rng::with_seed(seed()), Reach::default());
    let all: Vec<_> = backend.instructions().filter(|it| !NEVER_FINISH.contains(&it.mnemonic())).collect();
    let kinds: [&dyn Fn(&Instruction) -> bool; 3] = [
        &|it| it.mnemonic() != "fence.i",
        &|it| it.mnemonic().starts_with('f') && !it.mnemonic().starts_with("fence"),
        &|_| true,
    ];
    let custom: Vec<_> = all.iter().copied().filter(|it| it.mnemonic().starts_with("random")).collect();
    for number in 0..STREAMS {
        let mut instructions: Vec<_> = all.iter().copied().filter(kinds[[0, 0, 1, 0, 0, 0, 2][number % 7]]).collect();
        if number % 5 == 2 {
            // Short branches over instructions that only compute.
            let is_branch = |it: &Instruction| {
                it.mnemonic().trim_start_matches("c.").starts_with("b")
                    && it.operands().any(|it| it.name().starts_with("imm"))
            };
            instructions.truncate(40);
            instructions.extend(all.iter().filter(|it| is_branch(it)).flat_map(|it| [*it; 2]));
        } else if number % 5 == 4 {
            // A few at a time, so that most rounds end with no trap.
            instructions.truncate(40);
            instructions.extend(custom.iter().cycle().skip(number / 5 * 3).take(3).flat_map(|it| [*it; 4]));
        }
        let code = Recipe { backend, instructions: &instructions, jumps_back: number % 3 == 0 }.stream(&mut random);
        compare(backend, &code, number, &mut random, &mut reach);
    }
    println!("{} of {} instructions compiled, {} faults", reach.compiled, reach.instructions, reach.faults);
    assert!(reach.compiled > reach.instructions / 2 && reach.faults > 100, "too little was tried");
    assert!(reach.mnemonics.len() > all.len() * 9 / 10, "{} of {}", reach.mnemonics.len(), all.len());
}

#[test]
fn rv32_streams_run_as_in_the_interpreter() {
    agrees_with_the_interpreter(Width::Rv32);
}

#[test]
fn rv64_streams_run_as_in_the_interpreter() {
    agrees_with_the_interpreter(Width::Rv64);
}

/// A program that runs a stream many times, and then writes its data and its registers.
fn assembly(width: Width, code: &[u8]) -> String {
    let (store, code) = (if width == Width::Rv32 { "sw" } else { "sd" }, format!("{code:?}").replace(['[', ']'], ""));
    format!(
        ".globl _start\n_start: la s0, data + 2048; mv sp, s0; la s1, again; li t6, 200
        .irp n, 1, 5, 10, 11, 12, 13, 14, 20, 28\n li x\\n, 0x12345 * \\n; fcvt.d.w f\\n, x\\n\n.endr
        .balign 4\nagain: .byte {code}\n addi t6, t6, -1; bnez t6, again; frcsr t6; la s0, registers
        .irp n, 0, 1, 2, 5, 9, 10, 11, 12, 13, 14, 15, 20, 28, 31\n {store} x\\n, 16 * \\n(s0); fsd f\\n, 16 * \\n + 8(s0)\n.endr
        li a0, 1; la a1, data; li a2, 4096 + 16 + 512; li a7, 64; ecall; li a0, 0; li a7, 93; ecall
        .zero 4096 # A load through s1 must stay in the segment: past its end qemu has the file's bytes, and we have zeros.
        .data\n.balign 16\ndata: .fill 514, 8, 0x3fe91234\nregisters: .zero 512\n"
    )
}

#[test]
#[ignore = "needs GCC for RISC-V, and qemu-user"]
fn streams_run_as_under_qemu() {
    let (sandbox, mut random, mut ended) = (Sandbox::new(), Rng::with_seed(seed()), 0);
    for width in Width::BOTH {
        // qemu's `sc` compares values, its counters are the host's, and it refuses `wfi`.
        let is_alike = |it: &Instruction| {
            let is_known =
                it.extension().is_some_and(|name| ["i", "m", "a", "f", "d", "c", "zcf", "zcd"].contains(&name));
            is_known
                && !NEVER_FINISH.contains(&it.mnemonic())
                && !["sc.", "wfi"].iter().any(|start| it.mnemonic().starts_with(start))
        };
        let (backend, abi) = (backend(width), if width == Width::Rv32 { "-mabi=ilp32d" } else { "-mabi=lp64d" });
        let instructions: Vec<_> = backend.instructions().filter(is_alike).collect();
        for number in 0..12 {
            let code = Recipe { backend, instructions: &instructions, jumps_back: false }.stream(&mut random);
            sandbox.write("stream.s", assembly(width, &code));
            let march = format!("-march={}", width.target());
            sandbox
                .tool("riscv64-unknown-elf-gcc", &[&march, abi, "-nostdlib", "-mno-relax", "stream.s", "-o", "stream"]);
            let expected = sandbox.command(width.qemu(), &["stream"]).output().unwrap();
            let arguments = ["run", width.target(), "--compile-at-once", "--stats-json", "stats.json", "stream"];
            let ours = sandbox.command(crate::sandbox::ISAKIT, &arguments).output().unwrap();
            assert_eq!(
                ours.status.success(),
                expected.status.success(),
                "{width:?}, stream {number}: {}",
                expected.status
            );
            assert!(ours.stdout == expected.stdout, "{width:?}, stream {number}");
            let stats: serde_json::Value = serde_json::from_str(&sandbox.read("stats.json")).unwrap();
            ended += usize::from(ours.status.success() && stats["compiled"].as_u64() > Some(5000));
        }
    }
    assert!(ended >= 12, "{ended}");
}
