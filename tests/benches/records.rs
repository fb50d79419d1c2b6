//! Evaluating LLVM's intrinsics, against llvm-tblgen.

use crate::measure::{Bench, compare, cost};

pub fn run() {
    let bench = Bench::new();
    let folder = bench.command("llvm-config-22", &["--includedir"]).output().expect("run `tests/run --install`").stdout;
    let folder = std::str::from_utf8(&folder).unwrap().trim();
    let file = format!("{folder}/llvm/IR/Intrinsics.td");
    compare(
        11,
        ["records --quiet", "llvm-tblgen --null-backend"],
        || cost(&mut bench.isakit(&["records", "--quiet", "-I", folder, &file])),
        || cost(&mut bench.command("llvm-tblgen-22", &["--null-backend", "-I", folder, &file])),
    );
}
