//! The simulator against qemu-user and the host itself, on every workload.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use crate::measure::{Bench, Cost, cost};
use crate::simulator::output;
use crate::toolchain::{Width, build};
use crate::workloads::{FOLDER, Half, include_flags};

const ROUNDS: usize = 3;
/// The seconds that each workload takes at least, under qemu.
const SHORTEST: f64 = 0.5;
/// A workload is one in floating point if this share of its instructions are.
const FLOATING: f64 = 0.1;
/// An interpreter, which is the largest and has the flattest profile.
const FLAT: &str = "lua";
/// These keep the libraries from their x86 assembly and intrinsics, so that the host runs the guest's C.
const PORTABLE: &str =
    "-DBLAKE3_NO_SSE2 -DBLAKE3_NO_SSE41 -DBLAKE3_NO_AVX2 -DBLAKE3_NO_AVX512 -DZSTD_DISABLE_ASM -U__SSE2__";

struct Workload {
    source: PathBuf,
    half: Half,
    width: Width,
}

struct Row {
    is_floating: bool,
    ours: Cost,
    qemu: Cost,
    native: Cost,
}

impl Workload {
    fn name(&self) -> &str {
        self.source.file_stem().unwrap().to_str().unwrap()
    }

    fn program(&self) -> String {
        format!("{}-{}", self.name(), self.width.target())
    }

    fn build(&self, bench: &Bench, flags: &[&str]) {
        build(self.width, &[&self.source], flags, &bench.path(&self.program()));
    }

    /// Builds it long enough, for the guest and for the host.
    fn prepare(&self, bench: &Bench, includes: &[String]) {
        let mut flags: Vec<_> = includes.iter().map(String::as_str).chain(["-w"]).collect();
        self.build(bench, &flags);
        let time = |flags: &[&str]| {
            self.build(bench, flags);
            cost(&mut bench.command(self.width.qemu(), &[&self.program()])).time.as_secs_f64()
        };
        let once = cost(&mut bench.command(self.width.qemu(), &[&self.program()])).time.as_secs_f64();
        // Part of a short run is qemu's own start, and the machine is busier now than it will be.
        let mut scale = (2.0 * SHORTEST / once).ceil();
        while time(&[&flags[..], &[&format!("-DSCALE={scale}")]].concat()) < 1.3 * SHORTEST {
            scale *= 2.0;
        }
        let (scale, native) = (format!("-DSCALE={scale}"), self.program() + "-native");
        flags.extend([&scale, "-O2", self.source.to_str().unwrap(), "-lm", "-o", &native]);
        cost(bench.command("cc", &flags).args(PORTABLE.split(' ')));
    }

    fn race(&self, bench: &Bench) -> Row {
        let (program, target) = (self.program(), self.width.target());
        let mut commands = [
            bench.isakit(&["run", target, &program]),
            bench.command(self.width.qemu(), &[&program]),
            bench.command(bench.path(&(program.clone() + "-native")), &[]),
        ];
        let printed = output(&mut bench.isakit(&["run", target, "--stats-json", "stats.json", &program]));
        assert_eq!(printed, output(&mut commands[1]), "{program}");
        let stats: Value = serde_json::from_slice(&std::fs::read(bench.path("stats.json")).unwrap()).unwrap();
        let counts = stats["by_mnemonic"].as_object().unwrap().iter();
        let floats: f64 = counts
            .filter(|(name, _)| name.trim_start_matches("c.").starts_with('f'))
            .filter_map(|(_, it)| it.as_f64())
            .sum();
        let rounds = [(); ROUNDS].map(|()| commands.each_mut().map(cost));
        let [ours, qemu, native] = [0, 1, 2].map(|side| {
            let mut costs = rounds.map(|round| round[side]);
            costs.sort_by_key(|cost| cost.time);
            costs[ROUNDS / 2]
        });
        let row = Row { is_floating: floats > FLOATING * stats["instructions"].as_f64().unwrap(), ours, qemu, native };
        println!("    {program:20} {:.2}   isakit {ours}; qemu {qemu}; native {native}", row.ratio());
        row
    }
}

impl Row {
    fn ratio(&self) -> f64 {
        self.ours.time.div_duration_f64(self.qemu.time)
    }
}

fn summarise(title: &str, rows: &[(&Workload, &Row)]) {
    let mean = |each: &dyn Fn(&Row) -> f64| {
        (rows.iter().map(|(_, row)| each(row).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    let Some((slowest, worst)) = rows.iter().max_by(|a, b| a.1.ratio().total_cmp(&b.1.ratio())) else { return };
    let peak = |side: fn(&Row) -> Cost| rows.iter().map(|(_, row)| side(row).memory).max().unwrap_or(0) / 1_000_000;
    println!(
        "  {title}, {} runs: {:.2} of qemu's time, at worst {:.2} ({}); {:.1} times native, and qemu {:.1}; at most {} MB, and qemu {} MB",
        rows.len(),
        mean(&Row::ratio),
        worst.ratio(),
        slowest.program(),
        mean(&|row| row.ours.time.div_duration_f64(row.native.time)),
        mean(&|row| row.qemu.time.div_duration_f64(row.native.time)),
        peak(|row| row.ours),
        peak(|row| row.qemu),
    );
}

pub fn run() {
    let bench = Bench::new();
    let includes = include_flags(&bench);
    let more = ["sort.c", "bodies.c"].map(|name| (Path::new(FOLDER).join(name), Half::Tuned));
    let halves =
        [Half::Aside, Half::Tuned].into_iter().flat_map(|half| half.sources().into_iter().map(move |it| (it, half)));
    let all = halves
        .chain(more)
        .flat_map(|(source, half)| Width::BOTH.map(|width| Workload { source: source.clone(), half, width }));
    let all: Vec<_> = all.collect();
    all.par_iter().for_each(|workload| workload.prepare(&bench, &includes));
    let rows: Vec<_> = all.iter().map(|workload| workload.race(&bench)).collect();
    let those = |is_wanted: &dyn Fn(&Workload, &Row) -> bool| {
        Vec::from_iter(all.iter().zip(&rows).filter(|(it, row)| is_wanted(it, row)))
    };
    for (half, is_aside) in [("set aside", true), ("tuned on", false)] {
        let is_in = |workload: &Workload| matches!(workload.half, Half::Aside) == is_aside;
        for width in Width::BOTH {
            summarise(
                &format!("{half}, integer, {}", width.target()),
                &those(&|it, row| is_in(it) && it.width == width && !row.is_floating),
            );
        }
        summarise(&format!("{half}, floating point"), &those(&|it, row| is_in(it) && row.is_floating));
    }
    summarise("a flat profile", &those(&|it, _| it.name() == FLAT));
}
