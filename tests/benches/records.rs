//! Evaluating LLVM's intrinsics, against llvm-tblgen.

use crate::measure::{Bench, Cost, compare, cost};

pub const PEER: &str = "llvm-tblgen on Intrinsics.td";

fn arguments(bench: &Bench) -> [String; 3] {
    let folder = bench.command("llvm-config-22", &["--includedir"]).output().expect("run `tests/run --install`").stdout;
    let folder = std::str::from_utf8(&folder).unwrap().trim();
    ["-I".to_owned(), folder.to_owned(), format!("{folder}/llvm/IR/Intrinsics.td")]
}

/// The peer of whatever a user waits for after an edit.
pub fn tblgen(bench: &Bench) -> Cost {
    cost(bench.command("llvm-tblgen-22", &["--null-backend"]).args(arguments(bench)))
}

pub fn run() {
    let bench = Bench::new();
    compare(
        11,
        ["records --quiet", PEER],
        || cost(bench.isakit(&["records", "--quiet"]).args(arguments(&bench))),
        || tblgen(&bench),
    );
}
