//! No command uses a Pat that `verify` rejects.

use crate::sandbox::{Run, Sandbox};

fn definitions(semantics: &str) -> String {
    format!(
        "include \"riscv/rv32i.isa\"\n\
         defm ones : RISCVOpR<0, 0, OPC_CUSTOM_0, \"ones\", [{{ rd = {semantics}; }}]>;\n\
         def : Pat<(ctpop GPR:$a), (ONES $a)>;\n"
    )
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_wrong_pat_stops_cc_run_and_export() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "int main(int n, char **v) { return __builtin_popcount(n * 0x70001); }");
    sandbox.write("x.isa", definitions("popcount(rs1)"));
    sandbox.isakit(&["cc", "x.isa", "-O2", "-Rpass=isakit", "a.c"]).passed().says("selected `ones`");
    // The verdict is in the cache, so nothing is built or run for it again.
    let export = ["export", "x.isa", "--format", "llvm", "-o", "right"];
    Run::of(sandbox.command(crate::sandbox::ISAKIT, &export).env("RUSTC", "none-such")).passed();

    sandbox.write("x.isa", definitions("popcount(rs1 & 0xffff)"));
    for arguments in [
        &["cc", "x.isa", "-c", "a.c"][..],
        &["cc", "x.isa", "-c", "a.c"],
        &["run", "x.isa", "a.c"],
        &["export", "x.isa", "--format", "llvm", "-o", "out"],
        &["export", "x.isa", "--format", "c-header", "-o", "out"],
    ] {
        sandbox.isakit(arguments).failed().says("the two sides of this Pat give different results").says("x.isa:3:1");
    }
    assert!(!sandbox.path("a.o").exists() && !sandbox.path("out").exists());
    sandbox.isakit(&["export", "x.isa", "--format", "html", "-o", "out"]).passed();
}
