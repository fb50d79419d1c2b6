//! Golden results: what `isakit verify` runs, and what it says when the semantics disagree.

use crate::sandbox::{Run, Sandbox};

const ISA: &str = r#"
include "riscv/rv32i.isa"
def ACC : State<64>;
def Seen : State<8, 4>;
def Primes : State<8, 4> { let Init = [2, 3, 5, 7]; }
defm mac : RISCVOpAcc<0, 0, OPC_CUSTOM_0, "mac", [{ rd_wb = rd + rs1 * rs2; }]>;
defm prime : RISCVOpR<1, 0, OPC_CUSTOM_0, "prime", [{ rd = zext(Primes[rs1[1:0]], 32); }]>;
defm blank : RISCVOpR<2, 0, OPC_CUSTOM_0, "blank">;
def PUT : RVInstS<1, OPC_CUSTOM_0, (outs), (ins GPR:$rs2, GPR:$rs1, simm12:$imm12), "put", "$rs2, ${imm12}(${rs1})"> {
  let mayStore = 1;
  let Semantics = [{ store(rs1 + imm12, rs2); ACC = ACC + zext(rs2, 64); }];
}
let rd = 0 in
def CHECK : RVInstR<3, 0, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, GPR:$rs2), "check", "$rs1, $rs2"> {
  let Semantics = [{ if ugt(rs1, rs2) { trap(Breakpoint); } Seen[rs1[1:0]] = 1; }];
}
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("my.isa", ISA);
    sandbox
}

fn verify(sandbox: &Sandbox, golden: &str) -> Run {
    sandbox.fed(&["verify", "my.isa", "-"], golden)
}

#[test]
fn lines_give_registers_state_memory_and_traps() {
    let golden = "
        mac a0, a1, a2    # result: a0=1 a1=2 a2=3 -> a0=7
        mac a0, a1, a1    # RESULT: A1 = -3, X10 = 0b1; => rd = 32'h0000_000a
        mac zero, a1, a2  # result: a1=2 a2=3 ->
        mac a0, a1, a2    # encoding: [0x0b,0x85,0xc5,0x00] # result: a1=2 a2=3 -> a0=6
        mac a0, a1, a2    # result: a1=2 a2=3 -> a0=6 # encoding: [0x0b,0x85,0xc5,0x00]
        mac a0, a1, a2    # from the manual # result: a1=2 a2=3 -> a0=6 # table 4
        40: 00c5850b mac a0, a1, a2 # result: a1=2 a2=3 -> a0=6 pc=0x44
        # mac a0, a1, a2  # result: a1=2 a2=3 -> a0=5
        prime a0, a1      # result: a1=3 -> a0=7
        put a0, 4(a1)     # result: a0=5 a1=0x1000 ACC=1 -> [0x1004]=0x00000005 ACC=6
        put a0, -2(a1)    # result: a0=0x11223344 a1=0x80001000 -> [0x80000ffe]=0x3344 [0x80001000]=0x1122 acc=0x11223344
        lw a0, 0(zero)    # result: a0=9 -> a0=0
        lb a0, 1(a1)      # result: a1=8 [8]=0x8001 -> a0=-128
        check a0, a1      # result: a0=9 a1=4 -> trap
        check a0, a1      # result: a0=9 a1=4 -> trap(Breakpoint)
        check a0, a1      # result: a0=2 a1=4 -> Seen[2]=1
        jal ra, 16        # result: pc=0x100 -> ra=0x104 pc=0x110
        jal zero, 0       # result: -> pc=0
        put a0, 4(a1)     # result: a0=5 -> [4]=32'h5 ACC=5
    ";
    verify(&sandbox(), golden).passed().prints("3 golden lines passed; 18 golden results passed");
}

#[test]
fn every_difference_fails_with_what_was_expected_and_what_came() {
    let cases = [
        ("mac a0, a1, a2 # result: a0=1 a1=2 a2=3 -> a0=8", "a0: expected 8, got 7"),
        ("mac a0, a1, a2 # result: a0=1 a1=2 a2=3 -> a1=2", "a0: expected no change from 1, got 7"),
        ("put a0, 4(a1) # result: a0=5 -> [4]=0x00000005", "ACC: expected no change from 0, got 5"),
        ("put a0, 4(a1) # result: a0=0x605 -> [4]=0x05 ACC=0x605", "[0x5]: expected no change from 0x00, got 0x06"),
        ("put a0, 8(a1) # result: [8]=0xff -> ACC=0", "[0x8]: expected no change from 0xff, got 0x00"),
        ("put a0, 4(a1) # result: a0=6 -> [4]=0x0600 ACC=6", "[0x4]: expected 0x0600, got 0x0006"),
        ("check a0, a1 # result: a0=9 a1=4 ->", "expected no trap, got a trap (breakpoint)"),
        ("check a0, a1 # result: a0=1 a1=4 -> trap", "expected a trap, got no trap"),
        (
            "check a0, a1 # result: a0=9 -> trap(Illegal)",
            "expected a trap (illegal instruction), got a trap (breakpoint)",
        ),
        ("check a0, a1 # result: a0=3 a1=4 ->", "Seen[3]: expected no change from 0, got 1"),
        ("beq a0, a1, 12 # result: ->", "pc: expected 0x4, got 0xc"),
        ("blank a0, a1 # result: -> trap", "has no `Semantics`, so its result cannot be checked"),
        ("mac a0, a1, a2 # result: a0=0x100000000 -> a0=0", "does not fit in 32 bits"),
        ("mac a0, a1, a2 # result: a0=-2147483649 -> a0=0", "does not fit in 32 bits"),
        ("mac a0, a1, a2 # result: a0=1 x10=2 -> a0=2", "`a0` already has another value"),
        ("mac a0, zero, a2 # result: zero=1 -> a0=0", "`zero` is constant"),
        ("mac a0, a1, a2 # result: q7=1 -> a0=0", "`q7` is no register"),
        ("mac a0, a1, a2 # result: a0=1o -> a0=1", "`1o` is no number"),
        ("mac a0, a1, a2 # result: a0 -> a0=0", "expected `NAME=VALUE`"),
        ("put a0, 4(a1) # result: -> [4]=0", "which give its size"),
        ("lw a0, -2(a1) # result: -> a0=0", "past the end of the simulator's memory"),
        ("mac a0, a1 # result: -> a0=0", "the syntax is `mac rd, rs1, rs2`"),
        ("# result: a0=1 -> a0=2", "belongs to no instruction"),
        ("# result: -> trap", "belongs to no instruction"),
        ("mac a0, a1, a2 # result: a0=4'hff -> a0=255", "does not fit in 4 bits"),
        ("mac a0, a1, a2 # results: a1=2 a2=3 -> a0=5", "a0: expected 5, got 6"),
        ("mac a0, a1, a2 # result a1=2 a2=3 -> a0=5", "a0: expected 5, got 6"),
        ("mac a0, a1, a2 # Expected result : a1=2 a2=3 -> a0=5", "a0: expected 5, got 6"),
        ("mac a0, a1, a2 # encoding: [0x0b,0x85,0xc5,0x00] result: a1=2 a2=3 -> a0=5", "a0: expected 5, got 6"),
        ("mac a0, a1, a2 # encoding: [0x0b,0x85,0xc5,0x00] ; result: a1=2 a2=3 -> a0=5", "a0: expected 5, got 6"),
        ("mac a0, a1, a2 # result: trap", "expected a trap, got no trap"),
    ];
    let golden = String::from_iter(cases.iter().map(|(line, _)| format!("{line}\n")));
    let run = verify(&sandbox(), &golden).failed().prints(" 0 golden results passed");
    let errors: Vec<_> = run.stderr.split("\nerror: ").collect();
    for (number, (line, message)) in (1..).zip(cases) {
        let place = format!("<stdin>:{number}:");
        assert!(errors.iter().any(|it| it.contains(&place) && it.contains(message)), "{line}\n{}", run.stderr);
    }
}

#[test]
fn a_result_with_no_arrow_is_a_remark_and_gets_a_warning() {
    verify(&sandbox(), "mac a0, a1, a2 # encoding: [0x0b,0x85,0xc5,0x00] # result: a0 = a0 + a1 * a2")
        .passed()
        .says("warning: this result is not checked");
}

#[test]
fn values_and_an_arrow_with_no_keyword_get_a_warning_and_prose_gets_none() {
    let line = "mac a0, a1, a2 # encoding: [0x0b,0x85,0xc5,0x00]";
    verify(&sandbox(), &format!("{line} # a1=2 a2=3 -> a0=5")).passed().says("start it with `result:`");
    let run = verify(&sandbox(), &format!("{line} # the result of RTL -> sign-off")).passed();
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

/// By the manual, `c.jal` links to the address two bytes on.
#[test]
fn a_result_runs_the_compressed_bytes_of_its_own_line() {
    let verify = |link| {
        let golden = format!("jal ra, 16 # encoding: [0x01,0x28] # result: pc=0x100 -> ra={link} pc=0x110");
        Sandbox::new().fed(&["verify", "rv32gc", "-"], &golden)
    };
    verify("0x102").passed();
    verify("0x104").failed().says("got 258 (0x102)");
}

#[test]
fn a_table_gives_results_in_columns_that_are_named_after_operands() {
    let sandbox = sandbox();
    // `@` is 42 in the table's own base.
    let tables = [
        ("asm,word,rd,rs1,rs2,rd out\n\"mac a0, a1, a2\",00c5850b,2,5,8,@\n", "42"),
        ("Vectors;;;\n\nInstruction;RS1;RS2;rd_out\nmac a0, a1, a2;6;7;@\nprime a0, a1;2;-;5\n", "42"),
        ("insn\trs1\trs2\tResult\nmac a0, a1, a2\t00000015\t00000002\t@\n", "0000002a"),
        ("| Instruction | rs1 | rs2 | rd |\n|---|---|---|---|\n| `mac a0, a1, a2` | -6 | -7 | @ |\n", "0x2a"),
        ("id;asm;rs2;ACC in;ACC out;[0] out\n001;put a0, 0(a1);2;40;@;0x00000002\n", "42"),
        ("asm;word;a1;a2;Result\nmac a0, a1, a2;00c5850b;6;7;@\n", "42"),
        ("asm;word;rs1;rs2;rd out\nmac a0, a1, a2;00c5850b;6.0;7,00;@.0\n", "42"),
        ("asm;word;a1;a2;a0\nmac a0, a1, a2;00c5850b;6;7;@\n", "42"),
        ("asm;word;rs1;rs2;rd\nadd a0, a1, a2;00c58533;3;39;@\n", "42"),
        ("asm;word;rs1;rs2;rd in;Result\nmac a0, a1, a2;00c5850b;3;4;30;@\n", "42"),
        ("asm;word;rs1[31:0];rs2[31:0];rd_out[31:0]\nmac a0, a1, a2;00c5850b;6;7;@\n", "42"),
        ("asm;word;rs1 (hex);rs2 (hex);rd out (decimal)\nmac a0, a1, a2;00c5850b;15;2;@\n", "42"),
        ("asm;word;Result\nmac a0, a1, a2;00c5850b;a1=6 a2=7 -> a0=@\n", "42"),
        ("asm;Expected;rs1;rs2;rd out;Expected cycles;Trap\nmac a0, a1, a2;00c5850b;6;7;@;3;no\n", "42"),
        ("asm;rs1;rs2;Seen[1] (after);rd out\ncheck a0, a1;9;4;trap;\nmac a0, a1, a2;6;7;;@\n", "42"),
    ];
    for (table, right) in tables {
        verify(&sandbox, &table.replace('@', right)).passed().prints("golden result");
        verify(&sandbox, &table.replace('@', "41")).failed().says("got 42 (0x2a)");
    }
    verify(&sandbox, "asm;word;rs1;rs2;rd out\nmac a0, a1, a2;00c5858b;6;7;42\n").failed().says("golden bytes");
    let fields = "asm;word;rd;rs1;rs2;Result\nmac a0, a1, a2;00c5850b;10;01011;a2;pass\n";
    assert!(!verify(&sandbox, fields).passed().stdout.contains("golden result"));
}

#[test]
fn an_output_column_is_read_under_any_usual_heading() {
    let sandbox = sandbox();
    let headings = [
        "Expected",
        "Output",
        "rd out [hex]",
        "Result in hex",
        "Result (signed)",
        "rd_exp",
        "rdOut",
        "RDOUT",
        "ExpectedResult",
        "Expected value",
        "a0 after",
    ];
    for heading in headings {
        let table = |value| format!("asm;word;rs1;rs2;{heading}\nmac a0, a1, a2;00c5850b;2;3;{value}\n");
        verify(&sandbox, &table(6)).passed().prints("1 golden result passed");
        verify(&sandbox, &table(5)).failed().says("a0: expected 5, got 6");
    }
}

#[test]
fn no_column_of_results_is_passed_over_in_silence() {
    let sandbox = sandbox();
    let failing = [
        ("rdd out", "42", "`rdd` is no register"),
        ("rdd expected", "42", "`rdd` is no register"),
        ("mem after", "42", "`mem` is no register"),
        ("ACC after", "42", "ACC: expected 42 (0x2a), got 0"),
        ("fflags after", "1", "fflags: expected 1, got 0"),
        ("trap", "yes", "expected a trap, got no trap"),
    ];
    for (heading, cell, message) in failing {
        let table = format!("asm;word;rs1;rs2;rd out;{heading}\nmac a0, a1, a2;00c5850b;6;7;42;{cell}\n");
        verify(&sandbox, &table).failed().says(message);
    }
    verify(&sandbox, "asm;word;rd out\nlui a0, 1;00001537;0x1000\n").passed().prints("1 golden result passed");
    verify(&sandbox, "asm;word;rd out\nlui a0, 1;00001537;0x2000\n").failed().says("got 4096 (0x1000)");
    verify(&sandbox, "asm;word;rs1;rs2;Sum\nmac a0, a1, a2;00c5850b;6;7;42\n")
        .passed()
        .says("no column gives a result");
}

#[test]
fn coverage_lists_the_instructions_with_semantics_and_no_result() {
    verify(&sandbox(), "mac a0, a1, a2 # result: a1=2 a2=3 -> a0=6")
        .passed()
        .says("3 instructions have no golden result: `PRIME`, `PUT` and `CHECK`");
}

/// The values are those of IEEE 754: 1.5 + 2.25 is 3.75, and 1 + 2^-30 is inexact.
#[test]
fn a_float_is_boxed_unless_the_whole_register_is_written() {
    let golden = "
        fadd.s fa0, fa1, fa2  # result: fa1=0x3fc00000 fa2=0x40100000 -> fa0=0x40700000
        fadd.s fa0, fa1, fa2  # result: rs1=0x3fc00000 -> rd=0xffffffff3fc00000
        fadd.s fa0, fa1, fa2  # result: fa1=0x000000003fc00000 -> fa0=0x7fc00000
        fadd.s fa0, fa1, fa2  # result: fa1=0x3f800000 fa2=0x30800000 -> fa0=0x3f800000 fflags=1
        fadd.d fa0, fa1, fa2  # result: fa1=1 fa2=2 -> fa0=3
    ";
    Sandbox::new().fed(&["verify", "rv32gc", "-"], golden).passed().prints("5 golden results passed");
    for (values, message) in [("1.5;2.25;3.75", "or a float's bits"), ("1.0;2.0;3.0", "a float is written as its bits")]
    {
        let table = format!("asm;word;rs1;rs2;Result\nfadd.d fa0, fa1, fa2;02c5f553;{values}\n");
        Sandbox::new().fed(&["verify", "rv32gc", "-"], table).failed().says(message);
    }
}
