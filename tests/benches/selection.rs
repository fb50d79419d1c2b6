//! How much of what LLVM's own backend gains from an extension the selector gains, and what many Pats cost.

use std::fmt::Write;

use crate::measure::{Bench, compare, cost};

const WORKLOADS: [&str; 10] =
    ["xxhash", "image", "jpeg", "crc", "matrix", "table", "digest", "bitset", "paths", "audio"];

/// Extensions that clang can use by itself, and isakit as custom ones.
struct Extensions {
    bits: u32,
    files: &'static [&'static str],
}

const BIT_MANIPULATION: &[&str] = &["zba", "zbb"];
const CASES: [Extensions; 3] = [
    Extensions { bits: 32, files: BIT_MANIPULATION },
    Extensions { bits: 64, files: BIT_MANIPULATION },
    Extensions { bits: 32, files: &["vendor/xcvalu", "vendor/xcvmac"] },
];

fn source(workload: &str) -> String {
    format!("{}/tests/benches/workloads/{workload}.c", env!("CARGO_MANIFEST_DIR"))
}

/// What a workload prints, and how many instructions it runs.
fn executed(bench: &Bench, workload: &str, flags: &[&str]) -> (Vec<u8>, f64) {
    let file = source(workload);
    cost(
        &mut bench
            .isakit(&[&["cc", "target.isa", "-O2", "-DSHORT", "-idirafter", "/usr/include", &file], flags].concat()),
    );
    let run = bench.isakit(&["run", "target.isa", "--stats-json", "stats.json", "a.out"]).output().unwrap();
    assert!(run.status.success() && !run.stdout.is_empty(), "{workload}: {run:?}");
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(bench.path("stats.json")).unwrap()).unwrap();
    (run.stdout, stats["instructions"].as_f64().unwrap())
}

/// `ISAKIT_CLANG` chooses the clang.
pub fn share() {
    for Extensions { bits, files } in CASES {
        let (bench, plain) = (Bench::new(), format!("-march=rv{bits}im"));
        let includes = files.iter().fold(String::new(), |all, file| all + &format!("include \"riscv/{file}.isa\"\n"));
        bench.write("target.isa", format!("include \"riscv/rv{bits}i.isa\"\ninclude \"riscv/m.isa\"\n{includes}"));
        let native =
            files.iter().fold(plain.clone(), |march, file| format!("{march}_{}", file.trim_start_matches("vendor/")));
        println!("  {native}: millions of instructions with none, and what clang and isakit save");
        let (mut theirs, mut ours) = (0.0, 0.0);
        for workload in WORKLOADS {
            let (expected, whole) = executed(&bench, workload, &[&plain, "--no-auto-select"]);
            let [by_clang, by_isakit] = [&[&native, "--no-auto-select"][..], &[&plain]].map(|flags| {
                let (printed, count) = executed(&bench, workload, flags);
                assert_eq!(printed, expected, "{workload} {flags:?}");
                100.0 * (1.0 - count / whole)
            });
            println!("    {workload:7}{:7.1}{by_clang:7.1}%{by_isakit:7.1}%", whole / 1e6);
            (theirs, ours) = (theirs + by_clang / WORKLOADS.len() as f64, ours + by_isakit / WORKLOADS.len() as f64);
        }
        println!("    mean{theirs:17.1}%{ours:7.1}%: a share of {:.1}%", 100.0 * ours / theirs);
    }
}

/// 1,000 different Pats of two or three nodes, each with an instruction of its own.
fn many_pats() -> String {
    const OPERATORS: [&str; 10] = ["add", "sub", "mul", "and", "or", "xor", "shl", "srl", "sra", "smax"];
    let mut isa = String::from("include \"riscv/rv32imac.isa\"\n");
    for index in 0..1000 {
        let [outer, inner, third] = [1, 10, 100].map(|unit| OPERATORS[index / unit % 10]);
        let right = if index < 100 { "GPR:$b".to_owned() } else { format!("({third} GPR:$b, {})", index / 100) };
        let (funct7, funct3) = (index % 128, index / 128);
        let _ = writeln!(
            isa,
            "def OP{index} : RVInstR<{funct7}, {funct3}, OPC_CUSTOM_0, (outs GPR:$rd_wb), (ins GPR:$rd, GPR:$rs1, GPR:$rs2), \
             \"op{index}\", \"$rd, $rs1, $rs2\"> {{ let Constraints = \"$rd = $rd_wb\"; }}\n\
             def : Pat<({outer} GPR:$c, ({inner} GPR:$a, {right})), (OP{index} $c, $a, $b)>;"
        );
    }
    isa
}

pub fn pats() {
    let bench = Bench::new();
    bench.write("many.isa", many_pats());
    bench.write("image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n");
    let flags =
        ["-O2", "-c", "-idirafter/usr/lib/picolibc/riscv64-unknown-elf/include", "-idirafter/usr/include", "image.c"];
    let ours = |more: &[&str]| bench.isakit(&[&["cc", "many.isa"], &flags[..], more].concat());
    let remarks = ours(&["-Rpass=isakit"]).output().unwrap().stderr;
    println!("  {} matches", String::from_utf8_lossy(&remarks).matches("remark:").count());
    let clang = std::env::var("ISAKIT_CLANG").unwrap_or_else(|_| "clang-22".to_owned());
    let mut peer = bench.command(clang, &[&["--target=riscv32-unknown-elf", "-march=rv32imac"], &flags[..]].concat());
    compare(3, ["isakit cc with 1,000 Pats", "clang"], || cost(&mut ours(&[])), || cost(&mut peer));
}
