//! How checking and generating grow from 1,000 instructions to 10,000.

use crate::measure::{Bench, compare, cost};

/// Each instruction has a builtin, an intrinsic and a Pat.
fn definitions(count: usize) -> String {
    let lines = (0..count).map(|index| {
        let (opcode, funct3, funct7, rs2) = (index % 4, index / 4 % 8, index / 32 % 128, index / 4096);
        format!(
            "def op{index} : RISCVBuiltin<\"int(int)\">;\n\
             def int_riscv_op{index} : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem]>;\n\
             def OP{index} : RVInstR<{funct7}, {funct3}, OPC_CUSTOM_{opcode}, (outs GPR:$rd), (ins GPR:$rs1), \
                                     \"op{index}\", \"$rd, $rs1\"> {{ let rs2 = {rs2}; }}\n\
             def : Pat<(int_riscv_op{index} GPR:$a), (OP{index} $a)>;\n"
        )
    });
    format!("include \"riscv/rv32i.isa\"\n{}", lines.collect::<String>())
}

pub fn run() {
    let bench = Bench::new();
    bench.write("small.isa", definitions(1_000));
    bench.write("large.isa", definitions(10_000));
    let check = |isa| cost(&mut bench.isakit(&["check", isa]));
    compare(5, ["check, 10,000", "check, 1,000"], || check("large.isa"), || check("small.isa"));
    let generate = |isa| {
        let cost = cost(&mut bench.isakit(&["gen", isa, "--no-verify", "-o", "out"]));
        std::fs::remove_dir_all(bench.path("out")).unwrap();
        cost
    };
    compare(
        5,
        ["gen --no-verify, 10,000", "gen --no-verify, 1,000"],
        || generate("large.isa"),
        || generate("small.isa"),
    );
}
