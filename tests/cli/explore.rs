//! `compare` and `suggest`.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn instructions(sandbox: &Sandbox, isa: &str, flags: &[&str], printed: &str) -> i64 {
    sandbox.isakit(&[&["cc", isa, "-O2", "sha256.c", "-o", "program"], flags].concat()).passed();
    assert_eq!(sandbox.isakit(&["run", isa, "--stats-json=stats", "program"]).passed().stdout.trim(), printed);
    serde_json::from_str::<Value>(&sandbox.read("stats")).unwrap()["instructions"].as_i64().unwrap()
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn sha_256_loses_two_fifths_of_its_instructions_as_the_file_says() {
    // From FIPS 180-2, appendix B.3.
    let digest = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
    let sandbox = Sandbox::new();
    sandbox.write("sha256.c", include_str!("programs/sha256.c"));
    sandbox.isakit(&["suggest", "rv32imac", "-o", "new.isa", "--", "sha256.c"]).passed();
    sandbox.isakit(&["check", "--deny-warnings", "new.isa"]).passed();
    let verified = sandbox.isakit(&["verify", "new.isa"]).passed().prints("Pats proved");
    assert!(!verified.stdout.contains("tested"), "{}", verified.stdout);

    let [before, after] = ["rv32imac", "new.isa"].map(|isa| instructions(&sandbox, isa, &[], digest));
    assert!(10 * after <= 6 * before, "{after} of {before}");
    let text = sandbox.read("new.isa");
    assert!(text.contains(&format!("runs {after} instructions in place of {before}")), "{text}");
    assert!(text.contains("// From sha256.c:20"), "{text}");
    let (comment, record) = text.split_once("// In sha256.c").unwrap().1.split_once('\n').unwrap();
    let left_out = format!("--no-select={}", record.split('"').nth(1).unwrap());
    let saved = instructions(&sandbox, "new.isa", &[&left_out], digest) - after;
    assert!(comment.contains(&format!("saves {saved} instructions")), "{saved}:{comment}");

    sandbox.write("top.isa", "include \"new.isa\"");
    sandbox.isakit(&["suggest", "top.isa", "-o", "./new.isa", "--", "sha256.c"]).failed().says("cannot include itself");
    sandbox.write("new.isa", text.replace("OPC_CUSTOM_0", "OPC_CUSTOM_3"));
    let edited = sandbox.snapshot("");
    sandbox.isakit(&["suggest", "rv32imac", "-o", "new.isa", "--", "sha256.c"]).failed().says("is there already");
    assert_eq!(sandbox.snapshot(""), edited);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_limits_hold_and_an_accumulator_is_the_tied_register() {
    let sandbox = Sandbox::new();
    let program = "volatile int a[999], b[999];
                   int main(void) { int sum = 0; for (int i = 0; i < 999; i++) sum += a[i] * b[i]; return sum; }";
    sandbox.write("dot.c", program);
    let suggest = |limit| {
        sandbox.isakit(&[
            "suggest",
            "rv32imac",
            "-o",
            "new.isa",
            "--no-memory",
            "--count=1",
            limit,
            "--",
            "dot.c",
            "-s",
        ])
    };
    suggest("--reads=3").passed().prints("rd_wb = (rs1 * rs2) + rd;");
    for limit in ["--reads=2", "--depth=2"] {
        assert!(!suggest(limit).stdout.contains(" * "));
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_program_that_cannot_be_improved_gets_a_reason_and_no_file() {
    for (body, message) in [
        ("return missing;", "does not build"),
        ("return 3;", "exits with status 3"),
        ("*(volatile int *)4 = 0;", "it was built for"),
        ("for (;;) asm(\"\");", "raise `--max-steps`"),
        ("", "no instruction is worth adding"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.c", format!("int main(void) {{ {body} }}"));
        sandbox
            .isakit(&["suggest", "rv32imac", "-o", "new.isa", "--max-steps=99999", "--", "a.c"])
            .failed()
            .says(message);
        assert!(!sandbox.path("new.isa").exists());
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_comparison_has_the_figures_of_single_runs_and_needs_the_same_results() {
    let sandbox = Sandbox::with_program();
    let odd = "<b>&.isa";
    sandbox.write(odd, sandbox.read("mac/mac.isa"));
    let compare = |source: &str| {
        sandbox.write("a.c", format!("#include <stdio.h>\nvolatile long a = 3;\n{source}"));
        sandbox.isakit(&["compare", "rv32imac", odd, "--core=cv32e40p", "--json=json", "--html=page", "--", "a.c"])
    };
    let either = |new: &str, old: &str| {
        format!("int main(void) {{\n#ifdef __builtin_riscv_absdiff\n{new}\n#else\n{old}\n#endif\n}}")
    };
    compare(&either("puts(\"new\");", "puts(\"old\");")).failed().says("standard output is not the same").says("old");
    compare(&either("return 1;", "")).failed().says("status 0 for `rv32imac`, and with 1");
    assert!(!sandbox.path("json").exists());
    let before = sandbox.snapshot("");
    for line in [
        "compare rv32imac --html ./a.c -- a.c",
        "compare rv32imac --html same --json same -- a.c",
        "run mac/mac.isa --profile a.c a.c",
        "run mac/mac.isa --stats-json mac/mac.isa a.c",
    ] {
        sandbox.isakit(&Vec::from_iter(line.split(' '))).failed().says("would overwrite it");
    }
    assert_eq!(sandbox.snapshot(""), before);

    compare(&either("return __builtin_riscv_absdiff(a, 3);", "return a - 3;")).passed().prints("absdiff");
    let json: Value = serde_json::from_str(&sandbox.read("json")).unwrap();
    for (isa, result) in ["rv32imac", odd].into_iter().zip(json["results"].as_array().unwrap()) {
        sandbox.isakit(&["cc", isa, "-O2", "a.c", "-o", "program"]).passed();
        let alone = sandbox.isakit(&["run", isa, "--core=cv32e40p", "--stats-json=-", "program"]).stdout;
        let alone: Value = serde_json::from_str(&alone).unwrap();
        assert_eq!([&result["instructions"], &result["cycles"]], [&alone["instructions"], &alone["cycles"]]);
        let sections = sandbox.tool("llvm-size-22", &["-A", "program"]);
        let text = sections.lines().find_map(|line| line.strip_prefix(".text")?.split_whitespace().next());
        assert_eq!(text, Some(&*result["code_size"].to_string()));
    }
    assert_eq!(json["results"][1]["custom"]["absdiff"], 1);
    assert!(sandbox.read("page").contains("&lt;b&gt;&amp;.isa") && !sandbox.read("page").contains(odd));
}
