//! The C header under GCC and clang.

use crate::{COMPILERS, EFFECTS, HARD, ROOT, Sandbox, example};

const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf";

#[derive(Clone, Copy)]
struct Target {
    march: &'static str,
    abi: &'static str,
    triple: &'static str,
}

const RV32IMAC: Target = Target { march: "rv32imac", abi: "ilp32", triple: "riscv32" };
const RV32GC: Target = Target { march: "rv32imafdc", abi: "ilp32d", triple: "riscv32" };
const RV64GC: Target = Target { march: "rv64imafdc", abi: "lp64d", triple: "riscv64" };

/// A folder with the header, in which programs are built with no isakit and then simulated.
struct Bench<'a> {
    sandbox: Sandbox,
    isa: &'a [&'a str],
    target: Target,
}

impl<'a> Bench<'a> {
    fn new(isa: &'a [&'a str], target: Target) -> Self {
        let bench = Self { sandbox: Sandbox::new(), isa, target };
        bench.sandbox.export(isa, "c-header");
        let sources = ["start", "system", "streams"].map(|name| format!("{ROOT}/runtime/compiler/start-up/{name}.c"));
        bench
            .compile(COMPILERS[0], &["-O1", "-c", "-ftls-model=local-exec", &sources[0], &sources[1], &sources[2]])
            .passed();
        bench
    }

    fn compile(&self, compiler: &[&str], arguments: &[&str]) -> crate::Run {
        let Target { march, abi, triple } = self.target;
        let mut flags = vec![format!("-march={march}"), format!("-mabi={abi}"), format!("-isystem{PICOLIBC}/include")];
        flags.extend((compiler.len() > 1).then(|| format!("--target={triple}")));
        self.sandbox.compile(compiler, &[&flags.iter().map(String::as_str).collect::<Vec<_>>(), arguments].concat())
    }

    fn run(&self, compiler: &[&str], options: &[&str], source: &str) -> String {
        self.simulate(compiler, options, source).passed().stdout
    }

    fn simulate(&self, compiler: &[&str], options: &[&str], source: &str) -> crate::Run {
        let header = self.sandbox.file("", ".h");
        let fixed = ["-Wall", "-Wextra", "-Wshadow", "-Werror", "-include", &header, "-c", source, "-o", "main.o"];
        self.compile(compiler, &[options, &fixed].concat()).passed();
        let libraries = format!("-L{PICOLIBC}/lib/{}/{}", self.target.march, self.target.abi);
        self.compile(
            COMPILERS[0],
            &["-nostdlib", "main.o", "start.o", "system.o", "streams.o", &libraries, "-lc", "-lgcc"],
        )
        .passed();
        self.sandbox.isakit(&[&["run"], self.isa, &["a.out"]].concat())
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, picolibc, clang-19, clang-22 and lld-22"]
fn the_examples_print_what_they_print_from_isakit_cc() {
    for (name, source) in [("factorial", "tests/exports/factorial.c"), ("dsp", "defs/examples/dsp/main.c")] {
        let (isa, source) = (example(name), format!("{ROOT}/{source}"));
        let isa = [isa.as_str()];
        let bench = Bench::new(&isa, RV32IMAC);
        // How many instructions a kernel takes depends on the compiler.
        let results =
            |output: &str| output.lines().filter(|line| !line.starts_with("count")).collect::<Vec<_>>().join("\n");
        bench.sandbox.isakit(&["cc", isa[0], "-O2", &source, "-o", "ours"]).passed();
        let expected = results(&bench.sandbox.isakit(&["run", isa[0], "ours"]).passed().stdout);
        assert!(!expected.is_empty());
        for compiler in COMPILERS {
            assert_eq!(results(&bench.run(compiler, &["-O2"], &source)), expected, "{compiler:?}");
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, picolibc, clang-19 and clang-22"]
fn every_kind_of_builtin_computes_what_plain_c_does() {
    let source = format!("{ROOT}/tests/exports/hard.c");
    for (isa, target, ways) in [
        (&[HARD][..], RV32GC, [["-xc", "-O0"], ["-xc++", "-O2"]]),
        (&[HARD, "-DRV64"], RV64GC, [["-xc", "-O2"], ["-xc++", "-O0"]]),
    ] {
        let bench = Bench::new(isa, target);
        for (compiler, way) in COMPILERS.iter().flat_map(|compiler| ways.map(|way| (compiler, way))) {
            assert_eq!(bench.run(compiler, &way, &source), "0 failures\n", "{compiler:?} {way:?}");
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, picolibc, clang-19 and clang-22"]
fn traps_rounding_and_implicit_registers_survive_the_optimiser() {
    let (bench, source) = (Bench::new(&[EFFECTS], RV32GC), format!("{ROOT}/tests/exports/effects.c"));
    let for_clang = ["-ffixed-x19", "-Wno-inline-asm"];
    for (compiler, level) in COMPILERS.iter().flat_map(|compiler| [(compiler, "-O0"), (compiler, "-O2")]) {
        let options = [&[level][..], if compiler.len() > 1 { &for_clang } else { &[] }].concat();
        let run = bench.simulate(compiler, &options, &source).says("breakpoint");
        assert_eq!(run.stdout, "0done\n", "{compiler:?} {level}");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V and clang-22"]
fn a_register_that_cannot_be_kept_is_refused_at_the_call() {
    let sandbox = Sandbox::new();
    sandbox.export(&[EFFECTS], "c-header").says("refuses each call of `__builtin_riscv_swap_tp`");
    let [gcc, _, clang] = COMPILERS;
    let (full, embedded) = (["-march=rv32gc", "-mabi=ilp32d"], ["-march=rv32e", "-mabi=ilp32e"]);
    for (compiler, target, builtin, message) in [
        (gcc, full, "swap_tp", Some("`tp` (`x4`), which the ABI keeps a pointer in; keep the value in a `State`")),
        (gcc, embedded, "swap_t3", Some("`t3` (`x28`), and this target has 16 registers")),
        (gcc, embedded, "pinned", Some("16 registers")),
        (gcc, embedded, "pure", None),
        (clang, full, "swap_tp", Some("`tp` (`x4`)")),
        (clang, full, "pure", None),
    ] {
        sandbox.write(
            "call.c",
            format!("#include \"effects.h\"\nint f(int a) {{ return __builtin_riscv_{builtin}(a, a); }}"),
        );
        let run = sandbox
            .compile(compiler, &[&target[..], &["-pedantic", "-O2", "-Wall", "-Werror", "-c", "call.c"]].concat());
        assert_eq!(run.status == Some(0), message.is_none(), "{builtin}\n{}", run.stderr);
        run.says(message.unwrap_or_default());
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19 and clang-22"]
fn a_constant_that_does_not_fit_fails_in_every_compiler() {
    let sandbox = Sandbox::new();
    sandbox.export(&[&example("factorial")], "c-header");
    sandbox.export(&[HARD], "c-header");
    let calls = [
        ("dummy_IType(a, 2048)", "-2048 to 2047"),
        ("dummy_IType(a, -2049)", "-2048 to 2047"),
        ("dummy_IType(a, 159)", "into `factorial`"),
        ("dummy_IType(a, 0x100000001)", "does not fit"),
        ("dummy_IType(a, a)", "constant"),
        ("scramble(a, 10)", "except 10"),
        ("scramble(a, 8)", "steps of 4"),
        ("extract(a, 4, 29)", "condition"),
        ("coded(a, 16, 0)", "0 to 15"),
        ("coded(a, 0, 1)", "slow, fast or exact"),
        ("scale(a, 5)", "one of its Pats"),
    ];
    for (call, message) in calls {
        sandbox.write(
            "bad.c",
            format!(
                "#include \"factorial.h\"\n#include \"hard.h\"\nint f(int a) {{ return __builtin_riscv_{call}; }}\n"
            ),
        );
        for (compiler, language) in COMPILERS.into_iter().zip(["-xc", "-xc++", "-xc"]) {
            let flags = ["-march=rv32gc", "-mabi=ilp32d", "-fsyntax-only", language, "bad.c"];
            let run = sandbox.compile(compiler, &flags).failed();
            assert!(
                run.stderr.lines().any(|line| line.contains("error") && line.contains(message)),
                "{call}\n{}",
                run.stderr
            );
        }
    }
}

#[test]
#[ignore = "needs clang-22"]
fn the_constants_serve_a_host_program() {
    let sandbox = Sandbox::new();
    sandbox.export(&[&example("factorial")], "c-header");
    let test = "(0x09f5752b & MASK_FACTORIAL) == MATCH_FACTORIAL && (0x09e5752b & MASK_FACTORIAL) != MATCH_FACTORIAL";
    sandbox.write("host.c", format!("#include \"factorial.h\"\n_Static_assert({test}, \"\");\n"));
    sandbox.tool("clang-22", &["-fsyntax-only", "host.c"]);
    sandbox.compile(&["clang-22", "--target=riscv64"], &["-fsyntax-only", "host.c"]).failed().says("XLEN = 32");
}
