//! Pat nodes that the user declares by their semantics.

use crate::harness::twice;

/// Each is a node's value, the same in C, and how many operands it has.
const NODES: [(&str, &str, usize); 6] = [
    ("umax(a, b) - umin(a, b)", "(a > b ? a : b) - (a < b ? a : b)", 2),
    ("(a << 3) & ~b", "(a << 3) & ~b", 2),
    ("zext(a[11:4], W) + b", "(a >> 4 & 255) + b", 2),
    ("sext(a[7:0], W) * b", "(long)(signed char)a * b", 2),
    ("if slt(a, b) { a + 1 } else { b }", "(long)a < (long)b ? a + 1 : b", 2),
    ("ashr(a, W - 9) ^ -a", "(long)a >> (8 * sizeof a - 9) ^ -a", 1),
];

#[test]
#[ignore = "needs clang, lld, picolibc and qemu"]
fn they_are_verified_and_match_plain_c() {
    let mut isa =
        "#ifdef RV64\ninclude \"riscv/rv64gc.isa\"\n#else\ninclude \"riscv/rv32imac.isa\"\n#endif\n".to_owned();
    let (mut functions, mut calls) = (String::new(), String::new());
    for (index, (value, in_c, arity)) in NODES.into_iter().enumerate() {
        let (kind, from, to) = if arity == 2 { ("RR", "GPR:$a, GPR:$b", "$a, $b") } else { ("R", "GPR:$a", "$a") };
        let operands = if arity == 2 { "let a = rs1; let b = rs2;" } else { "let a = rs1;" };
        let semantics = format!("{operands} rd = {};", value.replace('W', "XLEN"));
        isa += &format!(
            "def node{index} : PatNode<{arity}, [{{ value = {value}; }}]>;
             defm op{index} : RISCVOp{kind}<{index}, 0, OPC_CUSTOM_0, \"op{index}\", [{{ {semantics} }}]>;
             def : Pat<(node{index} {from}), (OP{index} {to})>;\n"
        );
        functions += &format!("__attribute__((noinline)) word f{index}(word a, word b) {{ return {in_c}; }}\n");
        calls += &format!("printf(\"%lx %lx\\n\", f{index}(x, y), f{index}(y, x));");
    }
    twice("nodes.isa", |cc| {
        cc.write("nodes.isa", &isa);
        let main = format!("volatile word x = -0x1234567, y = 0x789a; int main(void) {{ {calls} }}");
        cc.write("a.c", format!("#include <stdio.h>\ntypedef unsigned long word;\n{functions}{main}"));
        cc.cc(&["-O2", "--no-auto-select", "a.c", "-o", "plain"]).passed();
        assert_eq!(cc.build_and_run(&["-O2", "a.c"]).passed().stdout, cc.qemu(&["plain"]).passed().stdout);
        let listing = cc.disasm("a.out");
        (0..NODES.len()).for_each(|index| assert!(listing.contains(&format!("\top{index}\t")), "{}", NODES[index].0));

        cc.write("nodes.isa", isa.replace("rd = (a << 3)", "rd = (a << 2)"));
        cc.cc(&["-O2", "a.c"]).failed().says("it would miscompile programs");
    });
}
