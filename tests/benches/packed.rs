//! What all of CORE-V saves on plain C.

use rayon::prelude::*;

use crate::measure::{Bench, cost};
use crate::share::{Builder, WITH_PATS};
use crate::simulator::output;
use crate::workloads::Half;

const CORE_V: &str = include_str!("../../defs/examples/conv/conv.isa");
const PLAIN: [&str; 3] = ["-O2", "-march=rv32imc", "--no-auto-select"];
/// clang has no `xcvhwlp`, and with `xcvbitmanip` it gets `__builtin_clz` wrong.
const CLANGS: [&str; 3] = ["-O2", "-march=rv32imc_xcvalu_xcvbi_xcvelw_xcvmac_xcvmem_xcvsimd", "--no-auto-select"];

struct Kernel {
    name: String,
    checksum: String,
    instructions: f64,
}

pub fn kernels() {
    let bench = Bench::new();
    bench.write("corev.isa", CORE_V);
    bench.write("kernels.c", include_str!("programs/kernels.c"));
    let run = |flags: &[&str]| {
        cost(bench.isakit(&["cc", "corev.isa", "kernels.c"]).args(flags));
        let read = |line: &str| {
            let [name, checksum, count] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            Kernel { name: name.to_owned(), checksum: checksum.to_owned(), instructions: count.parse().unwrap() }
        };
        output(&mut bench.isakit(&["run", "corev.isa", "--misaligned=trap", "a.out"]))
            .lines()
            .map(read)
            .collect::<Vec<_>>()
    };
    let [plain, clangs, mut ours] = [&PLAIN[..], &CLANGS, &["-O2"]].map(run);
    let by_hand = ours.pop().unwrap();
    println!("  the instructions on RV32IMC, and how many times fewer with clang's CORE-V and with isakit's");
    let mut logarithms = [0.0; 2];
    for ((plain, clangs), ours) in plain.iter().zip(&clangs).zip(&ours) {
        assert_eq!([&clangs.checksum, &ours.checksum], [&plain.checksum; 2], "{}", plain.name);
        let ratios = [clangs, ours].map(|other| plain.instructions / other.instructions);
        logarithms = [0, 1].map(|side| logarithms[side] + ratios[side].ln());
        println!("    {:16}{:9}{:7.2}{:7.2}", plain.name, plain.instructions, ratios[0], ratios[1]);
    }
    let [clangs, means] = logarithms.map(|sum| (sum / ours.len() as f64).exp());
    println!("    {:25}{clangs:7.2}{means:7.2}", "geometric mean");
    assert_eq!(by_hand.checksum, ours[0].checksum);
    let (matrix, by_hand) = (ours[0].instructions, by_hand.instructions);
    println!("  the plain matrix product runs {matrix}, and one with builtins {by_hand}: {:.2}", matrix / by_hand);
}

pub fn workloads() {
    let builder = Builder::new();
    let is_scalar = |line: &&str| !line.contains("xcvsimd") && !line.contains("xcvhwlp");
    builder.bench.write(WITH_PATS, CORE_V);
    builder.bench.write("scalar.isa", CORE_V.split_inclusive('\n').filter(is_scalar).collect::<String>());
    for half in [Half::Aside, Half::Tuned] {
        println!(
            "  {half:?}: saved of RV32IMC by clang's CORE-V and by isakit's; of the rest by `xcvsimd` and `xcvhwlp`"
        );
        let sources = half.sources();
        let row = |source| {
            let builds =
                [(WITH_PATS, &PLAIN[..]), (WITH_PATS, &CLANGS), ("scalar.isa", &["-O2"]), (WITH_PATS, &["-O2"])];
            let [plain, clangs, scalar, all] = builds.map(|(isa, flags)| builder.build(source, isa, flags));
            [plain.saved_by(&clangs), plain.saved_by(&all), scalar.saved_by(&all)]
        };
        let rows: Vec<_> = sources.par_iter().with_max_len(1).map(|source| row(source)).collect();
        let print =
            |name: &str, [clangs, all, more]: [f64; 3]| println!("    {name:11}{clangs:7.2}%{all:7.2}%{more:7.2}%");
        sources.iter().zip(&rows).for_each(|(source, row)| print(source.file_stem().unwrap().to_str().unwrap(), *row));
        let column = |at: usize| rows.iter().map(move |row| row[at]);
        print("mean", [0, 1, 2].map(|at| column(at).sum::<f64>() / rows.len() as f64));
        print("least", [0, 1, 2].map(|at| column(at).fold(f64::INFINITY, f64::min)));
    }
}
