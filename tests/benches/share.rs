//! How much of what LLVM's own backend gains from an extension the selector gains.

use std::path::Path;

use rayon::prelude::*;

use crate::measure::{Bench, cost};
use crate::workloads::{Half, include_flags};

/// Extensions that clang can use by itself, and isakit as custom ones.
struct Extensions {
    bits: u32,
    files: &'static [&'static str],
}

const BIT_MANIPULATION: &[&str] = &["zba", "zbb", "zbs"];
const CASES: [Extensions; 3] = [
    Extensions { bits: 32, files: BIT_MANIPULATION },
    Extensions { bits: 64, files: BIT_MANIPULATION },
    Extensions { bits: 32, files: &["vendor/xcvalu", "vendor/xcvmac"] },
];

/// Every program is run on this one.
pub const WITH_PATS: &str = "pats.isa";
const WITH_SELECT: &str = "select.isa";

impl Extensions {
    fn plain(&self) -> String {
        format!("-march=rv{}imc", self.bits)
    }

    fn native(&self) -> String {
        self.files.iter().fold(self.plain(), |march, file| format!("{march}_{}", file.trim_start_matches("vendor/")))
    }

    fn target(&self, extension: impl Fn(&str) -> String) -> String {
        let base = [&format!("rv{}i", self.bits), "m", "c"].map(include).concat();
        self.files.iter().fold(base, |all, file| all + &extension(file))
    }
}

fn include(file: &str) -> String {
    format!("include \"riscv/{file}.isa\"\n")
}

/// The instructions of a library file, which stand between its extension and its first alias, with `Select` set.
fn with_select_alone(file: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/defs/riscv/{file}.isa", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let lines = text.lines().skip_while(|line| !line.contains("IsakitExtension")).skip(1);
    let instructions: Vec<_> = lines.take_while(|line| !line.starts_with("def :")).collect();
    let shared = if text.contains("include \"riscv/base/zbb_zbkb.isa\"") {
        with_select_alone("base/zbb_zbkb")
    } else {
        String::new()
    };
    format!("{shared}let Select = true in {{{}}}\n", instructions.join("\n"))
}

/// What came of one build of a workload.
pub struct Outcome {
    printed: Vec<u8>,
    instructions: f64,
    /// The bytes of code and constants.
    size: i64,
}

impl Outcome {
    /// The percentage of these instructions that `other` does without.
    pub fn saved_by(&self, other: &Self) -> f64 {
        assert_eq!(self.printed, other.printed);
        100.0 * (1.0 - other.instructions / self.instructions)
    }
}

/// A workload's savings in percent, and its growth in bytes.
struct Row {
    clang: f64,
    pats: f64,
    select: Option<f64>,
    pats_for_size: f64,
    growth: i64,
}

pub struct Builder {
    pub bench: Bench,
    includes: Vec<String>,
}

impl Builder {
    pub fn new() -> Self {
        let bench = Bench::new();
        Self { includes: include_flags(&bench), bench }
    }

    pub fn build(&self, source: &Path, isa: &str, flags: &[&str]) -> Outcome {
        let (bench, program) = (&self.bench, source.file_stem().unwrap().to_str().unwrap());
        cost(bench.isakit(&["cc", isa, "-w", "-DSHORT", "-o", program]).args(&self.includes).args(flags).arg(source));
        let json = format!("{program}.json");
        let run = bench.isakit(&["run", WITH_PATS, "--stats-json", &json, program]).output().unwrap();
        assert!(run.status.success() && !run.stdout.is_empty(), "{program} {flags:?}: {run:?}");
        let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(bench.path(&json)).unwrap()).unwrap();
        let sizes = String::from_utf8(bench.command("llvm-size-22", &[program]).output().unwrap().stdout).unwrap();
        let size = sizes.split_whitespace().find_map(|word| word.parse().ok()).unwrap();
        Outcome { printed: run.stdout, instructions: stats["instructions"].as_f64().unwrap(), size }
    }

    fn row(&self, source: &Path, case: &Extensions) -> Row {
        let unselected = |march: &str, level| self.build(source, WITH_PATS, &[march, level, "--no-auto-select"]);
        let selected = |isa, level| self.build(source, isa, &[&case.plain(), level]);
        let [fast, small] = ["-O2", "-Os"].map(|level| unselected(&case.plain(), level));
        let for_size = selected(WITH_PATS, "-Os");
        Row {
            clang: fast.saved_by(&unselected(&case.native(), "-O2")),
            pats: fast.saved_by(&selected(WITH_PATS, "-O2")),
            select: (case.files == BIT_MANIPULATION).then(|| fast.saved_by(&selected(WITH_SELECT, "-O2"))),
            pats_for_size: small.saved_by(&for_size),
            growth: for_size.size - small.size,
        }
    }
}

fn summarise(rows: &[Row]) {
    let mean = |column: fn(&Row) -> f64| rows.iter().map(column).sum::<f64>() / rows.len() as f64;
    let least = |column: fn(&Row) -> f64| rows.iter().map(column).fold(f64::INFINITY, f64::min);
    let (clang, pats) = (mean(|row| row.clang), mean(|row| row.pats));
    println!("    clang saves {clang:.2}% and isakit {pats:.2}%: a share of {:.1}%", 100.0 * pats / clang);
    if let Some(select) = rows.iter().map(|row| row.select).sum::<Option<f64>>() {
        println!("    `Select` alone keeps {:.1}% of that", 100.0 * select / rows.len() as f64 / pats);
    }
    println!(
        "    the least saving is {:.2}% at -O2 and {:.2}% at -Os, where the most growth is {} bytes",
        least(|row| row.pats),
        least(|row| row.pats_for_size),
        rows.iter().map(|row| row.growth).max().unwrap()
    );
}

/// `ISAKIT_CLANG` chooses the clang.
pub fn run() {
    let builder = Builder::new();
    for case in &CASES {
        builder.bench.write(WITH_PATS, case.target(include));
        builder.bench.write(WITH_SELECT, case.target(with_select_alone));
        for half in [Half::Aside, Half::Tuned] {
            println!("  {}, {half:?}: saved by clang, Pats, `Select`, Pats at -Os; growth at -Os", case.native());
            let sources = half.sources();
            let rows: Vec<_> = sources.par_iter().with_max_len(1).map(|source| builder.row(source, case)).collect();
            for (source, Row { clang, pats, select, pats_for_size, growth }) in sources.iter().zip(&rows) {
                let name = source.file_stem().unwrap().display().to_string();
                let select = select.map_or(String::new(), |saved| format!("{saved:.2}%"));
                println!("    {name:11}{clang:7.2}%{pats:7.2}%{select:>8}{pats_for_size:7.2}%{growth:7}");
            }
            summarise(&rows);
        }
    }
}
