//! `isakit records`.

use crate::sandbox::Sandbox;

const TEXT: &str = "include \"base.td\"\n#ifdef WIDE\ndef A : Base<64>;\n#else\ndef A : Base<32>;\n#endif\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lib/base.td", "class Base<int n> { int Bytes = !div(n, 8); }\n");
    sandbox.write("a.td", TEXT);
    sandbox
}

#[test]
fn records_print_as_text_or_json_or_not_at_all() {
    let sandbox = sandbox();
    sandbox.isakit(&["records", "a.td", "-I", "lib"]).passed().prints("def A {").prints("int Bytes = 4;");
    let json = sandbox.fed(&["records", "--json", "-Ilib", "-DWIDE"], TEXT).passed().stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["A"]["Bytes"], 8);
    assert_eq!(sandbox.isakit(&["records", "a.td", "-Ilib", "--quiet"]).passed().stdout, "");
    sandbox.isakit(&["records", "rv32imac"]).passed().prints("def ADDI {");
}

#[test]
fn errors_print_no_records() {
    let run = sandbox().fed(&["records", "-"], "def A;\ndef B : Absent;\n").failed();
    assert_eq!(run.says("<stdin>:2:").stdout, "");
}
