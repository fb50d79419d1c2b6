//! How time and memory grow from an input of the usual size to one ten times as large.

use std::fs;

use crate::measure::{Bench, Cost, compare, cost};

const BASE: &str = "include \"riscv/rv32imac.isa\"\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// `prepare` writes the input of a size, and `measure` uses it. A first run fills the cache.
fn grow(subject: &str, usual: usize, prepare: impl Fn(usize), measure: impl Fn(usize) -> Cost) {
    let sizes @ [large, _] = [10 * usual, usual];
    sizes.into_iter().for_each(|size| _ = (prepare(size), measure(size)));
    compare(3, [&format!("{large} {subject}"), &usual.to_string()], || measure(large), || measure(usual));
}

/// A program of `count` functions that differ, each called `rounds` times.
fn program(count: usize, rounds: usize) -> String {
    let functions = lines(count, |n| {
        let step = format!("s += (table[(s + i) % 64] >> {} ^ s << {}) + {n};", n % 31 + 1, n / 31 % 31 + 1);
        format!(
            "__attribute__((noinline)) unsigned f{n}(unsigned s) {{ for (int i = 0; i < size; i++) {step} return s; }}"
        )
    });
    let calls = lines(count, |n| format!("s = f{n}(s);"));
    let main =
        format!("int main(void) {{ unsigned s = 1; for (int r = 0; r < {rounds}; r++) {{ {calls} }} table[0] = s; }}");
    format!("unsigned table[64]; int size = 50;\n{functions}{main}")
}

pub fn run() {
    let bench = Bench::new();
    let isakit = |line: String| cost(&mut bench.isakit(&Vec::from_iter(line.split(' '))));
    let compile = |name: String, source: String| {
        bench.write("main.c", source);
        isakit(format!("cc rv32imac -O2 main.c -o {name}"));
    };

    let pat = |n: usize| {
        let (funct7, funct3, code) = (n % 128, n / 128, format!("rd = rotl(rs1, {}) + (rs2 ^ {});", n % 31 + 1, n + 1));
        format!(
            "let Select = true in defm op{n} : RISCVOpRR<{funct7}, {funct3}, OPC_CUSTOM_0, \"op{n}\", [{{ {code} }}]>;"
        )
    };
    let write = |size| bench.write(&format!("pats{size}.isa"), BASE.to_owned() + &lines(size, pat));
    grow("instructions with proved Pats", 50, write, |size| {
        let verdicts = glob::glob(bench.path("cache/*/*.proof").to_str().unwrap()).unwrap();
        verdicts.for_each(|verdict| fs::remove_file(verdict.unwrap()).unwrap());
        isakit(format!("verify pats{size}.isa"))
    });

    let leaf = |n| {
        format!("def : Pat<(xor GPR:$a, ImmLeaf<XLenVT, [{{ return isInt<11>(Imm - {n}); }}]>:$c), (XORI $a, $c)>;")
    };
    let write = |size| {
        bench.write(&format!("cxx{size}.isa"), format!("{BASE}include \"llvm/riscv.isa\"\n{}", lines(size, leaf)))
    };
    grow("leaves in C++", 200, write, |size| isakit(format!("check cxx{size}.isa")));

    let result = |n| format!("sw a0, 4(a1) # result: a0={n} a1={} -> [{}]={n:#010x}", 4096 * n, 4096 * n + 4);
    let write = |size| bench.write(&format!("{size}.golden"), lines(size, result));
    grow("golden results", 10_000, write, |size| isakit(format!("verify rv32imac {size}.golden")));

    let trace = |size| {
        compile(format!("traced{size}"), program(1, size / 600));
        isakit(format!("run rv32imac --trace-format spike --trace-file {size}.log traced{size}"));
    };
    grow("commits, roughly", 200_000, trace, |size| isakit(format!("run rv32imac --compare {size}.log traced{size}")));

    let build = |size| compile(format!("hot{size}"), program(size, 10_000));
    grow("hot functions in the JIT", 100, build, |size| isakit(format!("run rv32imac hot{size}")));

    let write = |size| bench.write(&format!("{size}.c"), program(size, 20));
    grow("hot functions for suggest", 20, write, |size| {
        isakit(format!("suggest rv32imac --count 4 -o more{size}.isa -- {size}.c"))
    });
}
