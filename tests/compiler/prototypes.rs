//! Builtins that an instruction's `Prototype` declares.

use crate::harness::twice;

const ISA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/prototypes.isa");

const PROGRAM: &str = r#"
#include <stdio.h>
#define B(name) __builtin_riscv_##name
volatile int three = 3;
int main(void) {
  long high, low = B(split)(0x1200 + three, &high);
  printf("%d %d %lx %lx %d\n", B(scale)(-three, 200), B(m_sub)(100, three, 5), low, high, (int)B(twice)(three, 1.0f));
  int words[2] = {three, 4};
  int before = B(peek)(words, 4);
  B(poke)(9, words, 4);
  int after = B(peek)(words, 4);
  B(ticket)();
  printf("%d %d %d %d\n", before, after, words[1], B(ticket)());
}
"#;

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn they_take_the_inputs_in_order_and_keep_their_effects() {
    twice(ISA, |cc| {
        cc.write("a.c", PROGRAM);
        assert_eq!(cc.build_and_run(&["-O2", "a.c"]).passed().stdout, "-600 85 3 12 7\n4 9 9 2\n");

        let calls = "__builtin_riscv_warm(p); __builtin_riscv_sense(); __builtin_riscv_m_sub(1, 2, 3);";
        cc.write("b.c", format!("void f(int *p) {{ {calls} }}"));
        cc.cc(&["-O2", "-c", "b.c"]).passed();
        let listing = cc.disasm("b.o");
        assert!(listing.contains("warm") && listing.contains("sense") && !listing.contains("m.sub"), "{listing}");

        cc.write("c.c", "int f(int *p) { return __builtin_riscv_peek(p, 2048); }");
        cc.cc(&["-c", "c.c"]).failed().says("-2048 to 2047");
    });
}
