//! What many Pats cost.

use std::fmt::Write;

use crate::measure::{Bench, compare, cost};

/// 1,000 different Pats of two or three nodes, each with an instruction of its own.
fn many_pats() -> String {
    const OPERATORS: [&str; 10] = ["add", "sub", "mul", "and", "or", "xor", "shl", "srl", "sra", "smax"];
    let mut isa = String::from("include \"riscv/rv32imac.isa\"\n");
    for index in 0..1000 {
        let [outer, inner, third] = [1, 10, 100].map(|unit| OPERATORS[index / unit % 10]);
        let right = if index < 100 { "GPR:$b".to_owned() } else { format!("({third} GPR:$b, {})", index / 100) };
        let (funct7, funct3) = (index % 128, index / 128);
        let _ = writeln!(
            isa,
            "def OP{index} : RVInstR<{funct7}, {funct3}, OPC_CUSTOM_0, (outs GPR:$rd_wb), (ins GPR:$rd, GPR:$rs1, GPR:$rs2), \
             \"op{index}\", \"$rd, $rs1, $rs2\"> {{ let Constraints = \"$rd = $rd_wb\"; }}\n\
             def : Pat<({outer} GPR:$c, ({inner} GPR:$a, {right})), (OP{index} $c, $a, $b)>;"
        );
    }
    isa
}

pub fn pats() {
    let bench = Bench::new();
    bench.write("many.isa", many_pats());
    bench.write("image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n");
    let flags =
        ["-O2", "-c", "-idirafter/usr/lib/picolibc/riscv64-unknown-elf/include", "-idirafter/usr/include", "image.c"];
    let ours = |more: &[&str]| bench.isakit(&[&["cc", "many.isa"], &flags[..], more].concat());
    let remarks = ours(&["-Rpass=isakit"]).output().unwrap().stderr;
    println!("  {} matches", String::from_utf8_lossy(&remarks).matches("remark:").count());
    let clang = std::env::var("ISAKIT_CLANG").unwrap_or_else(|_| "clang-22".to_owned());
    let mut peer = bench.command(clang, &[&["--target=riscv32-unknown-elf", "-march=rv32imac"], &flags[..]].concat());
    compare(3, ["isakit cc with 1,000 Pats", "clang"], || cost(&mut ours(&[])), || cost(&mut peer));
}
