//! `isakit check`: its counts, the records that it leaves out, and its hints.

use crate::sandbox::{FACTORIAL, Run, Sandbox, TOY};

const BOTH_WIDTHS: &str = r#"include "riscv/rv32i.isa"
let Predicates = [IsRV32] in
defm narrow : RISCVOpR<0, 0, OPC_CUSTOM_0, "narrow", [{ rd = rs1; }]>;
let Predicates = [IsRV64] in
defm wide : RISCVOpR<0, 0, OPC_CUSTOM_0, "wide", [{ rd = zext(rs1[63:32], 64); }]>;
"#;

fn check(text: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("a.isa", text);
    sandbox.isakit(&["check", "--deny-warnings", "a.isa"])
}

#[test]
fn the_users_records_are_counted_apart() {
    let run = Sandbox::new().isakit(&["check", FACTORIAL]).passed();
    run.prints(": 2 instructions, 2 builtins and 2 patterns checked, beside the library's ");
    assert_eq!(check(TOY).passed().stdout, "a.isa: 4 instructions, 0 builtins and 0 patterns checked\n");
}

#[test]
fn a_file_for_both_widths_passes_and_says_what_is_left_out() {
    let run = check(BOTH_WIDTHS).passed().prints("a.isa: 1 instruction, 1 builtin and 1 pattern checked");
    assert!(!run.says("`WIDE`").says("`IsRV64` does not hold").stderr.contains("NARROW"));
}

#[test]
#[ignore = "needs clang"]
fn a_program_that_fails_learns_what_is_left_out_on_every_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.isa", BOTH_WIDTHS);
    for name in ["narrow", "wide"] {
        sandbox.write(&format!("{name}.c"), format!("long f(long a) {{ return __builtin_riscv_{name}(a); }}"));
    }
    assert_eq!(sandbox.isakit(&["cc", "a.isa", "-c", "narrow.c"]).passed().stderr, "");
    sandbox.isakit(&["cc", "a.isa", "-c", "wide.c"]).failed().says("`IsRV64` does not hold");
    sandbox.fed(&["asm", "a.isa"], "wide a0, a1").failed().says("`IsRV64` does not hold");
}

#[test]
fn a_hint_names_no_other_extension() {
    let with_base = |text: &str| check(&format!("include \"riscv/rv32i.isa\"\n{text}")).failed();
    let guarded = |name: &str| with_base(&format!("def S : State<8>, Requires<[{name}]>;"));
    for name in ["HasStdExtV", "HasStdExtZbe", "HasStdExtZicbop", "HasStdExtZfa", "HasStdExZbe", "HasStdExtZcmt"] {
        assert!(!guarded(name).says("no such extension").stderr.contains("did you mean"), "{name}");
    }
    for (name, meant) in [("HasStdExtZBB", "Zbb"), ("HasStdExtZicnod", "Zicond"), ("HasStdExZba", "Zba")] {
        guarded(name).says(&format!("did you mean `HasStdExt{meant}`?"));
    }
    for name in ["zbe", "v", "rv64e"] {
        let run = with_base(&format!("include \"riscv/{name}.isa\"")).says("zba, zbb");
        assert!(!run.stderr.contains("did you mean"), "{name}");
    }
    with_base("include \"riscv/zicnod.isa\"").says("did you mean `riscv/zicond.isa`?");
    with_base("def : Pat<(and GPR:$a, (not GPR:$b)), (ANDN $a, $b)>;").says("include \"riscv/zbb.isa\"");
}

#[test]
fn a_name_of_the_library_asks_for_a_base() {
    for text in ["defm a : RISCVOpR<0, 0, OPC_CUSTOM_0, \"a\">;", "def a : State<8>;", "defvar a = simm12;"] {
        check(text).failed().says("start the file with a base or a preset");
    }
    assert!(!check("def a : Unheard;").failed().stderr.contains("preset"));
}

#[test]
fn a_comment_in_a_code_block_hides_no_statement() {
    let semantics = "rd = rs1; // then\u{2028}rd = rd + 1;\n";
    let text =
        format!("include \"riscv/rv32i.isa\"\ndefm a : RISCVOpR<0, 0, OPC_CUSTOM_0, \"a\", [{{ {semantics} }}]>;");
    check(&text).failed().says("part of the comment");
}
