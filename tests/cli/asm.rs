//! `isakit asm`.

use crate::sandbox::{FACTORIAL, Sandbox, TOY};

#[test]
fn lines_come_out_canonical_and_make_a_golden_file() {
    let sandbox = Sandbox::new();
    let run = sandbox.fed(&["asm", FACTORIAL], "FACTORIAL x10,x10\n\taddi a0, zero, 0x6 // six\nc.li a0, 6\n").passed();
    let expected = "factorial a0, a0 # encoding: [0x2b,0x75,0xf5,0x09]\n\
                    li a0, 6 # encoding: [0x13,0x05,0x60,0x00]\n\
                    c.li a0, 6 # encoding: [0x19,0x45]\n";
    assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
    sandbox.fed(&["verify", FACTORIAL, "-"], run.stdout).passed().prints("3 golden lines passed");
}

#[test]
fn typeset_text_assembles_as_it_reads() {
    let text = "c.addi\u{a0}sp, \u{2212}16 # one\u{2028}c.li\u{200b} a0, 0\u{d7}6\n";
    let run = Sandbox::new().fed(&["asm", FACTORIAL], text).passed();
    assert_eq!(run.stdout, "c.addi sp, -16 # encoding: [0x41,0x11]\nc.li a0, 6 # encoding: [0x19,0x45]\n");
}

#[test]
fn every_bad_line_is_reported_at_its_place() {
    let text = "dummyIType a0, a0, 159\nnop\ndummyIType a0, a0, 2048\nfactorail a0, a0\nj nowhere\n.word 1\n";
    let run = Sandbox::new().fed(&["asm", FACTORIAL], text).failed();
    assert_eq!(run.stdout, "nop # encoding: [0x13,0x00,0x00,0x00]\n");
    run.says("is `factorial`")
        .says("-2048 to 2047")
        .says("<stdin>:3:20")
        .says("did you mean `factorial`?")
        .says("undefined label `nowhere`")
        .says("`.word` cannot be assembled");
}

const LABELS: &str = "\
    .text
    .globl start
start: beq a0, a1, end   # forward
1:  c.nop
    bnez a0, 1b
    /* two
       lines */ j 1f
    .section .text.other, \"ax\"
other: j other
    .text
    .p2align 3
1:  end: jal start + 4
    c.j .
";

#[test]
fn labels_give_distances() {
    let run = Sandbox::new().fed(&["asm", FACTORIAL], LABELS).passed();
    let texts: Vec<&str> = run.stdout.lines().map(|line| line.split(" #").next().unwrap()).collect();
    assert_eq!(texts, ["beq a0, a1, 16", "c.nop", "bnez a0, -2", "j 6", "j 0", "jal -12", "c.j 0"]);
}

#[test]
fn labels_that_cannot_be_used_are_refused() {
    let text = "a: nop\na: j b\n.section .other\nb: j 1b\nbeq a0, a0, far\n.p2align 13\nfar: j far\n";
    let run = Sandbox::new().fed(&["asm", FACTORIAL], text).failed();
    assert_eq!(run.stdout.lines().count(), 1, "distances past a refused line are not known");
    run.says("`a` is defined twice")
        .says("`b` is in another section")
        .says("undefined label `1b`")
        .says("out of range");
}

#[test]
fn a_target_has_its_own_comments_byte_order_and_lengths() {
    let sandbox = Sandbox::with_toy();
    let text = format!("top: put r1, #5 ; five\ngo top\ngo end\n{}end: go 2\n", "fade\n".repeat(7));
    let run = sandbox.fed(&["asm", "toy.isa"], text).passed();
    let lines: Vec<&str> = run.stdout.lines().take(3).collect();
    let far = "go 18 ; encoding: [0xf0,0x00,0x00,0x12]";
    assert_eq!(lines, ["put r1, #5 ; encoding: [0x11,0x05]", "go -2 ; encoding: [0x20,0x0f]", far]);
    sandbox.fed(&["verify", "toy.isa", "-"], run.stdout).passed().prints("11 golden lines passed");
}

#[test]
#[ignore = "needs llvm-22"]
fn random_branches_between_labels_match_llvm_mc() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut text = String::from("0: 1: 2:\n");
    for line in 0..400 {
        let target = match rng.u8(..3) {
            0 => format!("l{}", rng.u32(..400)),
            _ => format!("{}{}", rng.u8(..3), ["f", "b"][rng.usize(..2)]),
        };
        let instruction = rng.choice(["beq a0, a1,", "jal", "bgeu t0, s1,", "j"]).unwrap();
        let local = if rng.u8(..8) == 0 { format!("{}:", rng.u8(..3)) } else { String::new() };
        text += &format!("l{line}: {local} {instruction} {target}\n");
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.s", text + "0: 1: 2:\n");
    assert_same_bytes_as_llvm_mc(&sandbox);
}

#[track_caller]
fn assert_same_bytes_as_llvm_mc(sandbox: &Sandbox) {
    sandbox.tool("llvm-mc-22", &["-triple=riscv32", "-filetype=obj", "a.s", "-o", "a.o"]);
    sandbox.tool("llvm-objcopy-22", &["-O", "binary", "a.o", "a.bin"]);
    let ours = sandbox.isakit(&["asm", FACTORIAL, "a.s"]).passed().stdout;
    let bytes: Vec<u8> = ours.split("0x").skip(1).map(|rest| u8::from_str_radix(&rest[..2], 16).unwrap()).collect();
    assert_eq!(bytes, std::fs::read(sandbox.path("a.bin")).unwrap());
}

#[test]
fn a_hint_never_wraps_a_distance_or_a_decimal_number() {
    let far = format!("beq a0, a1, far\n{}far: beq a0, a1, 0x1800\n", "nop\n".repeat(1500));
    let text = format!("{far}addi a0, a0, 4000\naddi a0, a0, 0x7ff + 1\n");
    let run = Sandbox::new().fed(&["asm", FACTORIAL], text).failed();
    assert_eq!((run.stderr.matches("is out of range").count(), run.stderr.contains("did you mean")), (4, false));
    Sandbox::new().fed(&["asm", FACTORIAL], "addi a0, a0, 0xff0").failed().says("did you mean -16?");
}

#[test]
fn no_statement_is_lost_behind_a_semicolon() {
    let text = ".globl f; nop\n.section .text; ret\n; c.nop\n; a remark\n.file \"a;b.c\"\n.option rvc;\n";
    let run = Sandbox::new().fed(&["asm", FACTORIAL, "--message-format=json"], text).failed();
    assert_eq!(run.stdout, "nop # encoding: [0x13,0x00,0x00,0x00]\nret # encoding: [0x67,0x80,0x00,0x00]\n");
    assert_eq!(run.says("starts another statement").lines_of("error"), [3]);
}

#[test]
#[ignore = "needs llvm-22"]
fn statements_and_quoted_labels_match_llvm_mc() {
    let text = r#"add a0, a1, a2; add a3, a4, a5;; top: sub a0, a0, a1; # no; nop
        "a b;#:": nop; "é": j "a b;#:"; .p2align 2; beq a0, a1, "top" // j top
        .file "a/*b.c"; addi a0, /* ; over
        two lines */ a0, 1; j "é" + 4; jal plain; "plain": ret
    "#;
    let sandbox = Sandbox::new();
    sandbox.write("a.s", text);
    assert_same_bytes_as_llvm_mc(&sandbox);
}

#[test]
fn a_quoted_label_is_named_as_it_is_written() {
    let run = Sandbox::new().fed(&["asm", FACTORIAL], b"nop; j \"no where\"\n\"\xe8\": j \"\xe9\"").failed();
    run.says("undefined label `\"no where\"`").says("<stdin>:1:8").says("the byte 0xE9");
    Sandbox::new().fed(&["asm", FACTORIAL], "addi a0, \"q\", 1").failed().says("not `\"q\"`");
}

#[test]
fn a_targets_own_syntax_may_have_quotes_and_semicolons() {
    let sandbox = Sandbox::new();
    let toy = TOY.replace(r#"String = ";""#, r#"String = "@""#).replace("$rd, #$imm", r#"\"$rd\"; $imm\""#);
    sandbox.write("toy.isa", toy);
    let run = sandbox.fed(&["asm", "toy.isa"], "put \"r1\"; 5\" @ a \"remark\"\n").passed();
    assert_eq!(run.stdout, "put \"r1\"; 5\" @ encoding: [0x11,0x05]\n");
    sandbox.fed(&["verify", "toy.isa", "-"], run.stdout).passed();
}
