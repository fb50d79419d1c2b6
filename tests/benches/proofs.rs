//! How long it takes to prove the library's Pats and the DSP example's, beside z3 on the same queries.

use std::fs;
use std::time::Instant;

use crate::measure::{Bench, cost};

const STANDARD: &str = "zicond zba zbb zbs";
const T_HEAD: &str = "vendor/xtheadba vendor/xtheadmac vendor/xtheadmempair";
const CORE_V: &str = "vendor/xcvalu vendor/xcvmac vendor/xcvmem vendor/xcvbi vendor/xqcili";
const DSP: &str = include_str!("../../defs/examples/dsp/dsp.isa");

pub fn run() {
    let includes = |names: &[&str]| {
        String::from_iter(names.join(" ").split(' ').map(|name| format!("include \"riscv/{name}.isa\"\n")))
    };
    let sets = [
        ("RV32, standard and CORE-V", includes(&["rv32gc", STANDARD, CORE_V])),
        ("RV32, T-Head", includes(&["rv32gc", T_HEAD])),
        ("RV64, standard and T-Head", includes(&["rv64gc", STANDARD, T_HEAD])),
        ("the DSP example", DSP.to_owned()),
    ];
    for (name, text) in sets {
        let bench = Bench::new();
        bench.write("my.isa", text);
        let empty = cost(&mut bench.isakit(&["verify", "my.isa"]));
        let summary = bench.isakit(&["verify", "my.isa", "--dump-smt", "smt"]).output().unwrap().stdout;
        let summary = String::from_utf8(summary).unwrap();
        let files = |pattern: &str| glob::glob(bench.path(pattern).to_str().unwrap()).unwrap().map(Result::unwrap);
        files("cache/*/*.proof").for_each(|verdict| fs::remove_file(verdict).unwrap());
        let ours = cost(&mut bench.isakit(&["verify", "my.isa"]));
        let start = Instant::now();
        let answers = files("smt/pat-*").map(|query| bench.command("z3", &["-T:5"]).arg(query).output().unwrap());
        let open = answers.filter(|answer| !answer.stdout.starts_with(b"unsat")).count();
        let peer = start.elapsed();
        println!("  {name}: {}", summary.lines().find(|line| line.contains("proved")).unwrap());
        println!("    verify, empty cache: {empty}\n    verify, with a backend and no verdicts: {ours}");
        println!("    z3, at most 5 s each: {:.1} s, {open} left open", peer.as_secs_f64());
        println!("    ratio: {:.2}", ours.time.div_duration_f64(peer));
    }
}
