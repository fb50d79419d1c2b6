//! Definitions that take the library's names, through every command.

use serde_json::Value;

use crate::harness::{Cc, EFFECTS};

const HIDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/hiding.isa");

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn c_gets_the_users_records_and_the_librarys() {
    let cc = Cc::new(HIDING, 22, 32);
    cc.write(
        "a.c",
        r#"#include <stdio.h>
        #define B(name) __builtin_riscv_##name
        volatile long five = 5, seven = 7;
        int main(void) {
          printf("%ld %ld %ld %ld ", five * seven, five + seven, 2 * five + 77, B(sum)(five, seven));
          printf("%ld %ld %ld %ld", B(mul)(five, seven), B(add)(five, seven), B(i1)(five, 100), B(jalr)(five));
        }"#,
    );
    assert_eq!(cc.build_and_run(&["-O2", "a.c"]).passed().stdout, "35 12 87 12 1035 2012 3105 4005");
    assert!(cc.disasm("a.out").contains("twice"));
    cc.write("b.c", "long f(long x) { return __builtin_riscv_i1(x, 99); }");
    cc.cc(&["-c", "b.c"]).failed().says("100 to 511");
}

#[test]
fn the_crate_and_the_exports_tell_them_apart() {
    let cc = Cc::new(HIDING, 22, 32);
    cc.isakit(&["gen", HIDING, "-o", "crate"]).passed();
    assert!(cc.read("crate/src/inst.rs").contains("IsakitAdd {"));
    cc.isakit(&["export", HIDING, "--format", "json,llvm,c-header,html", "-o", "out"]).passed();

    let json: Value = serde_json::from_str(&cc.read("out/hiding.json")).unwrap();
    let selected = |name: &str| {
        let builtin = json["builtins"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        builtin["instructions"][0].clone()
    };
    assert_eq!(["__builtin_riscv_sum", "__builtin_riscv_add"].map(selected), ["isakit::ADD", "ADD"]);

    // LLVM knows the library's records by their plain names, and the user's must not pass for those.
    let records = cc.read("out/RISCVInstrInfoXHiding.td");
    for part in ["(ADD ", "(XHIDING_ADD ", "(outs GPRC:$rd)", "(outs XHidingGprc:$rd)"] {
        assert!(records.contains(part), "no `{part}` in:\n{records}");
    }
    assert!(!records.contains("isakit::"), "{records}");
}

#[test]
fn hiding_every_name_changes_nothing_that_came_before_or_from_the_library() {
    let cc = Cc::new(EFFECTS, 22, 32);
    let (before, after) = (std::fs::read_to_string(EFFECTS).unwrap(), "include \"riscv/vendor/xcvmac.isa\"");
    let records = cc.fed(&["records", "--json", "-"], format!("include \"riscv/rv32gc.isa\"\n{after}")).passed();
    let records: Value = serde_json::from_str(&records.stdout).unwrap();
    let defs = records.as_object().unwrap().keys().filter(|it| !it.starts_with('!') && !it.starts_with("anonymous"));
    let classes = records["!instanceof"].as_object().unwrap().keys();
    let hiding: String =
        defs.map(|it| format!("def {it:?};\n")).chain(classes.map(|it| format!("class {it};\n"))).collect();
    let [plain, hidden] = ["", &hiding].map(|between| {
        cc.write("a.isa", format!("{before}{between}{after}"));
        cc.isakit(&["export", "a.isa", "--format", "json,c-header", "-o", "out"]).passed();
        ["out/a.json", "out/a.h", "out/a.inc"].map(|file| cc.read(file)).concat()
    });
    assert!(hidden.contains("isakit::CV_MAC"));
    assert_eq!(hidden.replace("isakit::", "").lines().zip(plain.lines()).find(|(a, b)| a != b), None);
    assert_eq!(hidden.lines().count(), plain.lines().count());
}
