//! The set-aside workloads as firmware, against the same C in user mode.

use std::path::Path;

use rayon::prelude::*;

use crate::measure::{Bench, cost};
use crate::simulator::output;
use crate::toolchain::Width;
use crate::workloads::{Half, include_flags};

const TICKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/benches/programs/ticks.c");
const ROUNDS: usize = 3;
/// The seconds that each workload takes at least, in user mode.
const SHORTEST: f64 = 0.3;

/// One way to build and run a workload.
struct Setting {
    title: &'static str,
    machine: &'static [&'static str],
    sources: &'static [&'static str],
}

const SETTINGS: [Setting; 3] = [
    Setting { title: "user", machine: &[], sources: &[] },
    Setting { title: "virt", machine: &["--machine=virt"], sources: &[] },
    Setting { title: "ticks", machine: &["--machine=virt"], sources: &[TICKS] },
];

impl Setting {
    fn program(&self, source: &Path, width: Width) -> String {
        format!("{}-{}-{}", source.file_stem().unwrap().display(), width.target(), self.title)
    }

    fn build(&self, bench: &Bench, source: &Path, width: Width, flags: &[String], scale: f64) {
        let mut cc = bench.isakit(&["cc", width.target(), "-O2", "-w", "-o", &self.program(source, width)]);
        cost(cc.args(self.machine).args(self.sources).args(flags).arg(format!("-DSCALE={scale}")).arg(source));
    }

    fn run(&self, bench: &Bench, source: &Path, width: Width) -> std::process::Command {
        bench.isakit(&[&["run", width.target()], self.machine, &[&self.program(source, width)]].concat())
    }
}

pub fn run() {
    let bench = Bench::new();
    let (includes, sources) = (include_flags(&bench), Half::Aside.sources());
    for width in Width::BOTH {
        sources.par_iter().for_each(|source| {
            let (user, mut scale) = (&SETTINGS[0], 1.0);
            loop {
                user.build(&bench, source, width, &includes, scale);
                let times = [(); 2].map(|()| cost(&mut user.run(&bench, source, width)).time.as_secs_f64());
                match times[0].min(times[1]) {
                    time if time < SHORTEST => scale *= (1.5 * SHORTEST / time).ceil(),
                    _ => break,
                }
            }
            SETTINGS[1..].iter().for_each(|setting| setting.build(&bench, source, width, &includes, scale));
        });
        let rows: Vec<_> = sources.iter().map(|source| race(&bench, source, width)).collect();
        for (side, title) in ["on virt", "with a timer's interrupts"].into_iter().enumerate() {
            let mean = (rows.iter().map(|row| row[side].ln()).sum::<f64>() / rows.len() as f64).exp();
            let (worst, source) =
                rows.iter().map(|row| row[side]).zip(&sources).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            let name = source.file_stem().unwrap().display();
            println!("  {}, {title}: {mean:.2} of the time in user mode, at worst {worst:.2} ({name})", width.target());
        }
    }
}

/// The times on the board, without and with interrupts, as ratios to that in user mode.
fn race(bench: &Bench, source: &Path, width: Width) -> [f64; 2] {
    let mut commands = SETTINGS.each_ref().map(|setting| setting.run(bench, source, width));
    let printed = commands.each_mut().map(output);
    assert!(printed.iter().all(|own| *own == printed[0]), "{source:?}: {printed:?}");
    let rounds = [(); ROUNDS].map(|()| commands.each_mut().map(cost));
    let [user, board, ticks] = [0, 1, 2].map(|side| {
        let mut times = rounds.map(|round| round[side].time);
        times.sort();
        times[ROUNDS / 2]
    });
    let ratios = [board, ticks].map(|time| time.div_duration_f64(user));
    println!("    {:28} {:.2} {:.2}   {user:.2?}", SETTINGS[0].program(source, width), ratios[0], ratios[1]);
    ratios
}
