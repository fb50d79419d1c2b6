//! What `isakit verify` demands of golden lines, and what it says of them.

use crate::sandbox::{FACTORIAL, Run, Sandbox, TOY};

fn verify(golden: &str) -> Run {
    Sandbox::new().fed(&["verify", FACTORIAL, "-"], golden)
}

#[test]
fn the_file_beside_the_definitions_is_the_default() {
    let run = Sandbox::new().isakit(&["verify", FACTORIAL, "--deny-warnings"]).passed();
    assert_eq!(
        run.prints("factorial.golden: 13 golden lines passed; 8 golden results passed").prints("round trips").stderr,
        ""
    );
}

#[test]
fn a_stock_target_brings_its_own_golden_files() {
    let run = Sandbox::new().isakit(&["verify", "rv32imac", "--deny-warnings"]).passed();
    assert!(!run.prints("riscv/i.golden: ").prints("riscv/c.32.golden: ").stdout.contains(".64."));
}

#[test]
fn a_mismatch_shows_both_encodings_the_fields_and_what_the_bytes_are() {
    verify("nop # encoding: [0x13,0x00,0x00,0x00]\nadd a0, a1, a2 # encoding: [0x33,0x85,0xd5,0x40]\n")
        .failed()
        .prints("1 golden line passed, 1 failed")
        .says("<stdin>:2:1")
        .says("[0x33,0x85,0xd5,0x40] = 0x40d58533")
        .says("[0x33,0x85,0xc5,0x00] = 0x00c58533")
        .says("bit 30 (funct7) and bit 20 (rs2)")
        .says("decode as `sub a0, a1, a3`");
    verify("addi sp, sp, -16 # encoding: [0x45,0x11]").failed().says("[0x41,0x11]").says("differ in bit 2 (");
    verify("factorial a0, a0 # encoding: [0x09,0xf5,0x75,0x2b]").failed().says("reversed").says("declared here");
}

#[test]
fn a_word_that_only_soft_fails_is_no_match() {
    let sandbox = Sandbox::with_toy();
    sandbox.fed(&["verify", "toy.isa", "-"], "fade ; encoding: [0x03,0x00]").passed();
    sandbox.fed(&["verify", "toy.isa", "-"], "fade ; encoding: [0x03,0x01]").failed().says("bit 0");
}

#[test]
fn refusals_are_checked_with_their_words() {
    verify("addi a0, a0, 2048 # ERROR: OUT OF RANGE\n[0x0b,0x00,0x00,0x00] # error: free\n")
        .passed()
        .prints("2 golden");
    verify("addi a0, a0, 2047 # error: range").failed().says("must be refused").says("[0x13,0x05,0xf5,0x7f]");
    verify("adid a0, a0, 2048 # error: range").failed().says("does not contain `range`").says("unknown mnemonic");
    verify("[0x2b,0x75,0xf5,0x09] # error: free").failed().says("decode as `factorial a0, a0`");
}

#[test]
fn no_line_is_dropped() {
    let golden = "\
        .text\n\
        start: # a remark\n\
        nop # encoding: [0x13,0x00,0x00,0x00]\n\
        # nop # encoding: [0x00]\n\
        nop\n\
        some words\n\
        nop # encoding: [0x13,0x00,0x0g,0x00]\n\
        nop # encoding: []\n\
        nop # encoding: [0x13,0x00,0x00,0x00,0x00]\n\
        nop # encodng: [0x13,0x00,0x00,0x00]\n\
        nop # encoding: [0x13,0x00,0x00,0x00\n\n\
        # encoding: [0x13,0x00,0x00,0x00]\n\
        [0x13,0x00,0x00,0x0g] # error: none\n";
    let run = Sandbox::new().fed(&["verify", FACTORIAL, "-", "--message-format=json"], golden).failed();
    assert_eq!(run.lines_of("error"), [5, 6, 7, 8, 9, 11, 13, 14]);
}

#[test]
fn a_file_with_no_vector_fails_and_no_file_warns() {
    verify("# nothing yet\n").failed().says("has no golden line");
    verify("PK\x03\x04").failed().says("save it as CSV");
    let sandbox = Sandbox::new();
    sandbox.write("toy.isa", TOY);
    sandbox.isakit(&["verify", "toy.isa"]).passed().says("warning").says("no bytes were checked");
    sandbox.isakit(&["verify", "toy.isa", "--deny-warnings"]).failed();
    sandbox.isakit(&["verify", "toy.isa", "absent.golden"]).failed().says("cannot read `absent.golden`");
}

#[test]
fn coverage_names_what_no_line_exercises_and_fails_nothing() {
    let golden =
        "put r1, #5 ; encoding: [0x11,0x05]\nput r14, #58 ; encoding: [0x1e,0x3a]\nfade ; encoding: [0x03,0x00]\n";
    let run = Sandbox::with_toy().fed(&["verify", "toy.isa", "-", "--deny-warnings"], golden).passed();
    let run = run.says("`PUT` have both a 0 and a 1 in bits 7-6 (imm)\n").says("`GO_NEAR`").says("`GO_FAR`");
    assert!(!run.stderr.contains("FADE"));
}

#[test]
fn bits_under_a_fixup_are_open() {
    verify("lui a0, %hi(x) # encoding: [0x37,0bAAAA0101,A,A]\nj x # encoding: [0bAAAAAA01,0b101AAAAA]").passed();
    verify("lui a0, %hi(x) # encoding: [0x37,0bAAAA0100,A,A]").failed().says("bit 8 (rd)");
    verify("beq a0, a1, x # encoding: [0x63'A',A,0xb5'A',A]").passed().says("none is checked");
    verify("beq a0, a1, x # encoding: [0x63'A',A,0xb4'A',A]").failed().says("bit 16 (rs1)");
    verify("bnez a0, x # encoding: [0x81'A',0xe1'A']").failed();
    verify("bnez a0, x # encoding: [0x01'A',0xe1'A']").passed().says("none is checked");
    verify("j x # encoding: [0x6f,0x00,0x00,0x00]").failed().says("undefined label `x`");
}

#[test]
fn a_syntax_that_reads_back_otherwise_fails_its_round_trip() {
    let sandbox = Sandbox::with_toy();
    let glued = r#"def GLUED : Op<(outs), (ins byte:$a, Reg:$b), "glued\t$b$a"> {
        bits<8> a; bits<4> b; bits<16> Inst = {0b0100, b, a}; }"#;
    sandbox.write("toy.isa", format!("{TOY}{glued}"));
    sandbox.isakit(&["verify", "toy.isa"]).failed().says("GLUED");
}
