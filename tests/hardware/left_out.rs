//! What a unit or a bus cannot carry is reported at its place.

use crate::sandbox::Sandbox;

const UNIT: &str = "the unit and its tests leave out";
const BOTH: &str = "the PCPI and CFU wrappers leave out";
const CFU: &str = "the CFU wrapper leaves out";

#[test]
fn each_obstacle_is_named_at_the_line_of_its_instruction() {
    let op =
        |class: &str, semantics: &str| format!("defm @ : {class}<#, 0, OPC_CUSTOM_0, \"@\", [{{ {semantics} }}]>;");
    let custom = |operands: &str, syntax: &str, fields: &str| {
        format!("def @ : RVInstR<#, 0, OPC_CUSTOM_0, {operands}, \"@\", \"{syntax}\"> {{ {fields} }}")
    };
    let (plain, all) = ("(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)", "$rd, $rs1, $rs2");
    let cases = [
        (UNIT, "reads or writes memory", op("RISCVOpRR", "rd = load(rs1 + rs2, 32);")),
        (UNIT, "branches, or reads `pc`", custom(plain, all, "let Semantics = [{ rd = rs1 + rs2 + pc; }];")),
        (UNIT, "uses floating point", op("RISCVOpRR", "rd = fadd(rs1, rs2);")),
        (UNIT, "depends on its place", op("RISCVOpR", "rd = rs1 + trunc(retired(), 32);")),
        (UNIT, "uses `isakit_frm`, which the core keeps", op("RISCVOpR", "rd = rs1 + zext(isakit_frm, 32);")),
        (UNIT, "uses `LONG`, which has over 1024", op("RISCVOpR", "rd = LONG[0]; LONG[0] = rs1;")),
        (UNIT, "has no `Semantics`", custom(plain, all, "let hasSideEffects = 0; let mayLoad = 0; let mayStore = 0;")),
        (
            UNIT,
            "uses a register that no",
            custom(plain, all, "let Uses = [X9]; let Semantics = [{ rd = rs1 + rs2 + X9; }];"),
        ),
        (UNIT, "reads `KEY`, which only changes outside", op("RISCVOpR", "rd = rs1 ^ KEY;")),
        (UNIT, "reads or writes memory", op("RISCVOpR", "KEY = load(rs1, 32); rd = 0;")),
        (UNIT, "has a `Latency` of over 256", "let Latency = 257 in ".to_owned() + &op("RISCVOpR", "rd = rs1;")),
        (BOTH, "reads a third register", op("RISCVOpAcc", "rd_wb = rd + rs1 * rs2;")),
        (CFU, "is not in the opcode", op("RISCVOpRR", "rd = rs1 - rs2;").replace("CUSTOM_0", "CUSTOM_1")),
        (CFU, "can trap", op("RISCVOpR", "if rs1 == 0 { trap(Illegal); } rd = rs1;")),
        (CFU, "needs bits of `rs2`", custom(plain, all, "let Semantics = [{ rd = rs1 + zext(number(rs2), 32); }];")),
        (
            CFU,
            "has no result",
            custom(
                "(outs), (ins GPR:$rs1, GPR:$rs2)",
                "$rs1, $rs2",
                "let rd = 1; let Semantics = [{ SUM = rs1 + rs2; }];",
            ),
        ),
    ];
    let lines = cases
        .iter()
        .zip(2..)
        .map(|((_, _, text), line)| text.replace('@', &format!("op{line}")).replace('#', &line.to_string()));
    let sandbox = Sandbox::new();
    let head = "include \"riscv/rv32gc.isa\" def LONG : State<32, 1025>; def SUM : State<32>; def KEY : State<32>;\n";
    sandbox.write("my.isa", head.to_owned() + &lines.collect::<Vec<_>>().join("\n"));
    let said = sandbox.isakit(&["export", "my.isa", "--format=verilog", "-o", "."]).passed().stderr;
    let decoder = sandbox.read("my_decoder.v");
    for ((who, why, _), line) in cases.iter().zip(2..) {
        let start = said.to_lowercase().find(&format!("{who} `op{line}`: it {why}").to_lowercase());
        let place = start.and_then(|start| said[start..].lines().nth(1)).unwrap_or_else(|| panic!("{why}: {said}"));
        assert!(place.contains(&format!("my.isa:{line}:")), "{place}");
        assert!(decoder.contains(&format!("is_op{line} ")));
        let is_off = |file: &str| sandbox.read(file).contains(&format!(".HAS_OP{line}(1'b0)"));
        let is_in_unit = sandbox.read("my_unit.v").contains(&format!("HAS_OP{line} "));
        assert_eq!(
            [is_in_unit, is_off("my_pcpi.v"), is_off("my_cfu.v")],
            [*who != UNIT, *who == BOTH, *who != UNIT],
            "{why}"
        );
    }
    sandbox.isakit(&["export", "my.isa", "--format=verilog", "--deny-warnings", "-o", "none"]).failed();
    assert!(!sandbox.path("none").exists());
}

#[test]
fn the_cfu_leaves_out_instructions_that_only_a_register_field_tells_apart() {
    let sandbox = Sandbox::new();
    let unary = |name: &str, rs2: u8| {
        format!(
            "def {name} : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1), \"{name}\", \"$rd, $rs1\"> \
             {{ let rs2 = {rs2}; let Semantics = [{{ rd = rs1 + {rs2}; }}]; }}\n"
        )
    };
    sandbox.write("my.isa", format!("include \"riscv/rv32i.isa\"\n{}{}", unary("one", 1), unary("two", 2)));
    let run = sandbox.isakit(&["export", "my.isa", "--format=verilog", "-o", "."]).passed();
    run.says("`one`: it may have the same `funct7` and `funct3` as `two`").says("`two`: it may have the same");
}

#[test]
fn state_that_a_csr_changes_and_an_instruction_with_few_results_get_warnings() {
    let sandbox = Sandbox::new();
    let definitions = r#"include "riscv/rv32gc.isa"
        def SUM : State<32>;
        def : CSR<0x800, "sum"> { let Read = [{ SUM }]; let Write = [{ SUM = Value; }]; }
        defm total : RISCVOpR<0, 0, OPC_CUSTOM_0, "total", [{ SUM = SUM + rs1; rd = SUM; }]>;
        defm picky : RISCVOpR<1, 0, OPC_CUSTOM_0, "picky", [{ if rs1 != 12345 { trap(Illegal); } rd = 1; }]>;"#;
    sandbox.write("my.isa", definitions);
    let run = sandbox.isakit(&["export", "my.isa", "--format=selftest", "-o", "."]).passed();
    run.says("`TOTAL` reads `SUM`, and the unit does not see `CSRRW` change")
        .says("the tests have 0 results of `PICKY`");
}
