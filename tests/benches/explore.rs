//! What `suggest` saves, and what a profile costs.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::measure::{Bench, cost};
use crate::simulator::output;
use crate::workloads::{Half, include_flags};

const BASE: &str = "rv32im.isa";

fn bench() -> (Bench, Vec<String>) {
    let bench = Bench::new();
    bench.write(BASE, "include \"riscv/rv32i.isa\"\ninclude \"riscv/m.isa\"\n");
    let flags = include_flags(&bench);
    (bench, flags)
}

fn name(source: &Path) -> String {
    source.file_stem().unwrap().display().to_string()
}

pub fn suggest() {
    let (bench, flags) = bench();
    let (mut savings, mut longest) = (Vec::new(), Duration::ZERO);
    for source in Half::Aside.sources() {
        let isa = name(&source) + ".isa";
        let time =
            cost(bench.isakit(&["suggest", BASE, "-o", &isa, "--", "-w", "-DSHORT"]).args(&flags).arg(&source)).time;
        cost(&mut bench.isakit(&["check", "--deny-warnings", &isa]));
        let verdict = output(&mut bench.isakit(&["verify", &isa]));
        assert!(verdict.contains(" proved") && !verdict.contains("tested"), "{isa}: {verdict}");
        // It fails if the outputs differ.
        let json =
            output(bench.isakit(&["compare", BASE, &isa, "--json=-", "--", "-w", "-DSHORT"]).args(&flags).arg(&source));
        let json: Value = serde_json::from_str(&json).unwrap();
        let [before, after] = [0, 1].map(|side| json["results"][side]["instructions"].as_f64().unwrap());
        let saving = 100.0 * (1.0 - after / before);
        println!("    {:12} {saving:5.1}% in {time:.1?}", name(&source));
        savings.push(saving);
        longest = longest.max(time);
    }
    savings.sort_by(f64::total_cmp);
    let (mean, least, most) =
        (savings.iter().sum::<f64>() / savings.len() as f64, savings[0], savings[savings.len() - 1]);
    println!("  a mean of {mean:.1}% fewer instructions, from {least:.1}% to {most:.1}%, in at most {longest:.1?}");
}

pub fn profile() {
    let (bench, flags) = bench();
    let race = |source: &Path| {
        cost(bench.isakit(&["cc", BASE, "-O2", "-g", "-w", "-o", "program"]).args(&flags).arg(source));
        let time = |options: &[&str]| cost(bench.isakit(&["run", BASE]).args(options).arg("program")).time;
        let rounds = [(); 3].map(|()| [time(&[]), time(&["--profile=out"])]);
        let [plain, profiled] = [0, 1].map(|side| {
            let mut times = rounds.map(|round| round[side]);
            times.sort();
            times[1]
        });
        let ratio = profiled.div_duration_f64(plain);
        println!("    {:12} {ratio:.2}   {plain:.2?}", name(source));
        ratio
    };
    let ratios: Vec<_> = Half::Aside.sources().iter().map(|source| race(source)).collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("  {mean:.2} of a plain run's time, at worst {:.2}", ratios.into_iter().fold(0.0, f64::max));
}
