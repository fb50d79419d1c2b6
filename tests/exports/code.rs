//! Code blocks mean in C and in assembly what they mean to the generated encoder.

use crate::{COMPILERS, Sandbox, macros};

/// Each is tried at 64 bits and at 24, on a large `a`, and on a `b` that may be 0, -1 or a shift amount.
const EXPRESSIONS: &str = "a + b; a - b; a * a; -a; ~a ^ b | a & 5; udiv(a, b); urem(a, b); sdiv(a, b); srem(a, b); udiv(b, a); \
    a << b; lshr(a, b); ashr(a, b); rotl(a, b); rotr(a, b); umin(a, b); umax(a, b); smin(a, b); smax(a, b); bswap(a); clz(b); \
    ctz(b); popcount(a); sext(a[9:2], 16); concat(a[3:0], b[7:0]); a[b]; if sle(a, b) || ugt(a, b) { a } else { b }; \
    var n = b & 15; var x = a; while n != 0 { x = x * 3; n = n - 1; } x";

fn definitions(expressions: &[&str]) -> String {
    let mut text = "include \"riscv/rv64i.isa\"\n".to_owned();
    for (index, (expression, top)) in expressions.iter().flat_map(|it| [(it, 63), (it, 23)]).enumerate() {
        text += &format!(
            r#"def OP{index} : RVInst<(outs), (ins simm8:$p, simm8:$q), "op{index}", "$p, $q", [], InstFormatOther> {{
                 bits<8> p;
                 bits<8> q;
                 let Inst{{31-7}} = {index};
                 let Inst{{31-16}} = {{p, q}};
                 let Inst{{6-0}} = OPC_CUSTOM_0.Value;
                 let Condition = [{{
                   let a = (p * 0x9e3779b97f4a7c15)[{top}:0];
                   let b = q[{top}:0];
                   let value = if XLEN == 64 {{ {expression} }} else {{ a }};
                   ((zext(value, 64) + p) * 0x2545f4914f6cdd1d)[63] == 1
                 }}];
               }}
               def op{index} : RISCVBuiltin<"void(int, int)">;
               def int_riscv_op{index} : Intrinsic<[], [llvm_i32_ty, llvm_i32_ty]>;
               def : Pat<(int_riscv_op{index} simm8:$p, simm8:$q), (OP{index} $p, $q)>;
            "#
        );
    }
    text
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn conditions_take_the_same_operands_everywhere() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let (simple, last) = EXPRESSIONS.split_at(EXPRESSIONS.find("var n").unwrap());
    let expressions: Vec<_> = simple.split_terminator("; ").chain([last]).collect();
    sandbox.write("code.isa", definitions(&expressions));
    let seconds = (0..2 * expressions.len()).flat_map(|index| [0, -1, 1, 7, 23, 24, 63, 64, -90].map(|q| (index, q)));
    let calls: Vec<_> = seconds.map(|(index, q)| (index, random.i8(..), q)).collect();
    let line = |&(index, p, q): &(usize, i8, i8)| format!("op{index} {p}, {q} #");
    let taken =
        sandbox.fed(&["asm", "code.isa"], calls.iter().map(line).collect::<Vec<_>>().join("\n")).failed().stdout;
    let (good, bad): (Vec<_>, Vec<_>) = calls.iter().partition(|call| taken.contains(&line(call)));
    assert!(good.len() > calls.len() / 3 && bad.len() > calls.len() / 3);

    let refused: String = bad.iter().map(|call| line(call) + " error:\n").collect();
    macros::check(&[sandbox.path("code.isa").to_str().unwrap()], &(taken + &refused));

    sandbox.export(&["code.isa"], "c-header");
    for (calls, errors) in [(&good, 0), (&bad, bad.len())] {
        let body: String =
            calls.iter().map(|(index, p, q)| format!("__builtin_riscv_op{index}({p}, {q});\n")).collect();
        sandbox.write("calls.c", format!("#include \"code.h\"\nvoid f(void) {{\n{body}}}\n"));
        let clang = ["clang-22", "--target=riscv64", "-ferror-limit=0", "-fno-caret-diagnostics", "-xc++"];
        for compiler in [&[COMPILERS[0][0], "-fno-diagnostics-show-caret"][..], &clang] {
            let printed = sandbox.compile(compiler, &["-fsyntax-only", "calls.c"]).stderr;
            assert_eq!(printed.matches("error: ").count(), errors, "{compiler:?}\n{printed}");
        }
    }
}
