//! `isakit cc` against the clang that it drives, on the DSP example, whose Pats make it look at plain C too.

use crate::measure::{Bench, compare, cost};

const DSP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/dsp/dsp.isa");
const CLANG: &str = "clang-22";

const LARGE: &str = "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_NO_THREAD_LOCALS\n#include <stb_image.h>\n";

/// Plain clang gets a function in the place of the builtin.
const SMALL: &str = "#include <stdio.h>

long OPERATION(long, long);

int main(int count, char **arguments) {
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum = OPERATION(sum, arguments[i][0]);
  printf(\"%ld\\n\", sum);
}
";

pub fn run() {
    let bench = Bench::new();
    bench.write("large.c", LARGE);
    bench.write("small.c", SMALL.replace("long OPERATION(long, long);", "#define OPERATION __builtin_riscv_dsp_sadd"));
    bench.write("small-plain.c", SMALL);
    let flags = ["-O2", "-c", "-I/usr/include/stb"];
    let ours = |file| cost(bench.isakit(&["cc", DSP, file]).args(flags).env("ISAKIT_CLANG", CLANG));
    let target =
        ["--target=riscv32-unknown-elf", "-march=rv32imac", "-idirafter/usr/lib/picolibc/riscv64-unknown-elf/include"];
    let peer = |file| cost(bench.command(CLANG, &target).args(flags).arg(file));
    ours("small.c");
    compare(5, ["cc, stb_image", "clang"], || ours("large.c"), || peer("large.c"));
    compare(31, ["cc, ten lines with a builtin", "clang"], || ours("small.c"), || peer("small-plain.c"));
}
