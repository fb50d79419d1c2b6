//! Vectors in general registers: their builtins, C's vector types, and plain loops. What a program must print comes from
//! the host's compiler.

mod random;

use crate::harness::Cc;
use crate::sandbox::Run;

const OWN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/lanes/lanes.isa");
const CORE_V: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/conv/conv.isa");

fn on_each_clang(case: impl Fn(&Cc)) {
    [19, 22].into_iter().for_each(|clang| case(&Cc::new(OWN, clang, 64)));
}

fn on_the_host(cc: &Cc, flags: &[&str]) -> String {
    cc.tool("clang-22", &[&["-w", "-O0", "-o", "host", "a.c"], flags].concat());
    Run::of(&mut cc.command("./host", &[])).passed().stdout
}

/// Builds `a.c`, and gives the remarks.
fn assert_prints(cc: &Cc, flags: &[&str], expected: &str) -> String {
    let said = cc.cc(&[&["-w", "-Rpass=isakit", "a.c"], flags].concat()).passed().stderr;
    let misaligned = if flags.contains(&"-mno-strict-align") { "allow" } else { "trap" };
    let printed = cc.run(&["--misaligned", misaligned, "a.out"]).passed().stdout;
    let differing = printed.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs);
    let function = differing.map_or("", |(ours, _)| ours.split(' ').next().unwrap());
    let source = cc.read("a.c");
    let shown = source.split("typedef ").find(|part| part.contains(&format!(" {function}(")));
    assert!(printed == expected, "{flags:?}: {differing:?}\n{}", shown.unwrap_or(""));
    said
}

/// `ISAKIT_TEST_SEED` says where the seeds start, and `ISAKIT_TEST_SETS` how many programs each target gets.
#[test]
#[ignore = "needs clang, lld and picolibc"]
fn random_loops_agree_with_the_host_at_every_length_alignment_and_overlap() {
    const LOOPS: usize = 60;
    let number = |variable, default| std::env::var(variable).map_or(default, |text| text.parse::<u64>().unwrap());
    let first = number("ISAKIT_TEST_SEED", 0);
    for seed in first..first + number("ISAKIT_TEST_SETS", 1) {
        for (index, (isa, clang, bits, flag)) in (0..).zip([
            (CORE_V, 22, 32, "-O2"),
            (CORE_V, 19, 32, "-mno-strict-align"),
            (OWN, 22, 64, "-O3"),
            (OWN, 19, 64, "-g"),
        ]) {
            let cc = Cc::new(isa, clang, bits);
            println!("seed {seed}");
            cc.write("a.c", random::program(4 * seed + index, LOOPS, &[8, 8, 8, 16, 16, bits / 2]));
            let expected = on_the_host(&cc, &["-fno-strict-aliasing"]);
            let said = assert_prints(&cc, &["-O2", "-fno-strict-aliasing", flag], &expected);
            let vectorised = said.matches("vectorised this loop").count();
            println!("{vectorised} loops are vectorised");
            assert!(vectorised >= LOOPS / 6);
        }
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn arithmetic_on_vector_types_selects_lanes() {
    let check = |cc: &Cc, mnemonics: &str| {
        cc.write("a.c", include_str!("vectors.c"));
        let bytes = format!("-DBYTES={}", cc.bits / 8);
        let said = assert_prints(cc, &["-O2", &bytes], &on_the_host(cc, &[&bytes]));
        mnemonics.split(' ').for_each(|it| assert!(said.contains(&format!("selected `{it}`")), "{it}\n{said}"));
    };
    on_each_clang(|cc| check(cc, "v0.8 v1.8 v0.16 v2.8 v3.8 v6.8 v7.16 vsra.16 addus blend s0.8"));
    let cc = Cc::new(CORE_V, 22, 32);
    check(&cc, "cv.add.b cv.add.sci.h cv.add.sc.h cv.sra.sci.h cv.max.b cv.sdotsp.b cv.dotsp.sci.b cv.insert.b");

    // A vector stays in its register from the call to the return.
    cc.write("b.c", "typedef short v __attribute__((vector_size(4))); v f(v a, v b) { return a + b; }");
    cc.cc(&["-O1", "-c", "b.c"]).passed();
    assert_eq!(mnemonics(&cc.disasm("b.o")), ["cv.add.h", "ret"]);
}

fn mnemonics(listing: &str) -> Vec<&str> {
    listing
        .lines()
        .skip_while(|line| !line.ends_with(">:"))
        .filter_map(|line| line.split('\t').nth(1))
        .map(str::trim)
        .collect()
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn builtins_take_and_return_vectors() {
    on_each_clang(|cc| {
        cc.write(
            "a.c",
            "#include <stdio.h>\ntypedef unsigned char four __attribute__((vector_size(4)));\n\
             int main(int n, char **v) { four a = {1, 200, 255, 128}, r = __builtin_riscv_addus(a, (four){n, 100, 0, 1});\n\
             printf(\"%d %d %d %d\\n\", r[0], r[1], r[2], r[3]); }",
        );
        for level in ["-O0", "-O2"] {
            assert_eq!(cc.build_and_run(&[level, "a.c"]).passed().stdout, "2 255 255 129\n");
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn each_kind_of_plain_loop_reaches_its_instruction() {
    let loops = [
        ("s0.8", "int s = 0; EACH s += a[i] * b[i]; return s;"),
        ("s0.8", "int s = 0; EACH s += (a[i] + n) * b[i]; return s;"),
        ("s0.8", "EACH *total += a[i] * b[i];"),
        ("s1.16", "unsigned s = 0; EACH s += h[i]; return s;"),
        ("s2.8", "int s = 0; EACH s += __builtin_abs(u[i] - v[i]); return s;"),
        ("s2.8", "int s = 0; EACH s += u[i] > v[i] ? u[i] - v[i] : v[i] - u[i]; return s;"),
        ("v0.8", "EACH a[i] += b[i];"),
        ("v3.8", "int most = -999; EACH if (a[i] > most) most = a[i]; return most;"),
        ("v3.8", "EACH a[i] = b[i] < 0 ? 0 : b[i];"),
        ("v6.8", "EACH { int s = a[i] + b[i]; a[i] = s > 127 ? 127 : s < -128 ? -128 : s; }"),
        (
            "v6.8",
            "EACH a[i] = (a[i] + b[i] > -128 ? a[i] + b[i] : -128) < 127 ? (a[i] + b[i] > -128 ? a[i] + b[i] : -128) : 127;",
        ),
        ("v1.8", "void g(void); for (;;) { for (int i = 0; i < 64; i++) a[i] -= b[i]; g(); }"),
        ("s1.8", "unsigned s = 0; _Pragma(\"GCC unroll 4\") EACH s += u[i] * v[i]; return s;"),
        ("v7.8", "EACH u[i] = u[i] > v[i] ? u[i] - v[i] : 0;"),
        ("v9.8", "EACH u[i] = (u[i] + v[i] + 1) / 2;"),
        ("v11.8", "EACH a[i] = a[i] * b[i] >> 7;"),
        ("v12.8", "EACH a[i] = -(a[i] > b[i]);"),
        ("bump", "EACH h[i] = ((short)h[i] > -5 ? (short)h[i] : -5) + 1;"),
    ];
    on_each_clang(|cc| {
        cc.write("a.c", functions(loops.map(|(_, body)| body)));
        let said = cc.cc(&["-O2", "-w", "-c", "-Rpass=isakit", "-Rpass-missed=isakit", "a.c"]).passed().stderr;
        for ((mnemonic, body), line) in loops.iter().zip(2..) {
            assert!(
                remarks_at(&said, line).contains(&format!("selected `{mnemonic}`")),
                "{body}\n{}",
                remarks_at(&said, line)
            );
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn select_finds_lanes_that_are_written_in_other_ways() {
    let loops = [
        ("masked", "EACH a[i] += b[i];"),
        ("branches", "int s = 0; EACH s += __builtin_abs(u[i] - v[i]); return s;"),
        ("less", "int s = 0; EACH s -= a[i] * b[i]; return s;"),
        ("long", "long long s = 0; EACH s += (short)h[i] * (short)h[i + 2]; return s >> 9;"),
    ];
    let cc = Cc::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/lanes/styles.isa"), 22, 32);
    cc.write("a.c", functions(loops.map(|(_, body)| body)));
    let said = cc.cc(&["-O2", "-w", "-c", "-Rpass=isakit", "-Rpass-missed=isakit", "a.c"]).passed().stderr;
    for ((mnemonic, body), line) in loops.iter().zip(2..) {
        assert!(remarks_at(&said, line).contains(&format!("selected `{mnemonic}`")), "{body}\n{said}");
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn nested_loops_and_arms_that_are_never_taken_agree_with_the_host() {
    for clang in [19, 22] {
        let cc = Cc::new(CORE_V, clang, 32);
        cc.write("a.c", include_str!("nested.c"));
        let said = assert_prints(&cc, &["-O2"], &on_the_host(&cc, &[]));
        assert_eq!(said.matches("vectorised this loop").count(), 4, "{said}");
    }
}

/// Each on a line of its own, from the second on.
fn functions<const N: usize>(bodies: [&str; N]) -> String {
    let parameters =
        "signed char *a, signed char *b, unsigned char *u, unsigned char *v, unsigned short *h, int *total, int n";
    let each = bodies.iter().zip(0..).map(|(body, index)| format!("int f{index}({parameters}) {{ {body} }}\n"));
    "#define EACH for (int i = 0; i < n; i++)\n".to_owned() + &each.collect::<String>()
}

fn remarks_at(said: &str, line: usize) -> String {
    said.split_inclusive('\n').filter(|remark| remark.starts_with(&format!("a.c:{line}:"))).collect()
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_loop_that_gains_nothing_is_left_as_it_was_and_a_remark_says_why() {
    let loops = [
        ("no Pat has its `mul` on v4i8", "EACH a[i] *= b[i];"),
        ("its `min` needs more than the 8 bits", "EACH u[i] = __builtin_elementwise_min(a[i] + u[i], 99);"),
        ("does not go up through consecutive", "EACH a[i] += b[2 * i];"),
        ("elements of different sizes", "EACH h[i] += u[i];"),
        ("never both aligned for a v4i8", "EACH a[i] = b[i] + b[i + 1];"),
        ("stores too near", "EACH a[i + 3] = a[i] + 1;"),
        ("needs a value from the one before", "int s = 0; EACH s = 3 * s + a[i]; return s;"),
        ("computes with its counter", "EACH a[i] += i;"),
        ("trip count is not known", "int s = 0; while (*a) s += *a++; return s;"),
        ("has a branch in its body", "EACH if (a[i] > 3) b[i] = 0;"),
        ("it calls `g`", "void g(void); EACH a[i]++, g();"),
        ("volatile", "EACH ((volatile char *)a)[i]++;"),
        ("would use no Pat", "EACH a[i] ^= b[i];"),
        (
            "one by one take",
            "EACH { int s = (short)h[i] + ((short *)u)[i]; h[i] = s > 32767 ? 32767 : s < -32768 ? -32768 : s; }",
        ),
        (
            "only 12 times, from an address that is not always aligned for a v2i16",
            "EACH { int s = 0; for (int k = 0; k < 12; k++) s += h[i + k] * ((unsigned short *)u)[k]; total[i] = s; }",
        ),
        ("a pragma", "_Pragma(\"clang loop vectorize(disable)\") EACH a[i] += b[i];"),
    ];
    let cc = Cc::new(CORE_V, 22, 32);
    cc.write("a.c", functions(loops.map(|(_, body)| body)));
    let said = cc.cc(&["-O2", "-w", "-S", "-Rpass-missed=isakit", "a.c"]).passed().stderr;
    for ((reason, body), line) in loops.iter().zip(2..) {
        assert!(remarks_at(&said, line).contains(reason), "{body}\n{}", remarks_at(&said, line));
    }
    let code = |flag| {
        cc.cc(&["-O2", "-w", "-c", flag, "a.c"]).passed();
        cc.disasm("a.o")
    };
    assert_eq!(code("-fvectorize"), code("-fno-vectorize"));
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_example_prints_what_the_host_does_in_a_third_of_the_instructions() {
    let cc = Cc::new(CORE_V, 22, 32);
    cc.write("a.c", include_str!("../../../defs/examples/conv/main.c"));
    let expected = on_the_host(&cc, &[]);
    let [plain, selected] = ["--no-auto-select", "-O2"].map(|flag| {
        assert_prints(&cc, &["-O2", flag], &expected);
        cc.run(&["--stats-json", "stats.json", "a.out"]).passed();
        serde_json::from_str::<serde_json::Value>(&cc.read("stats.json")).unwrap()["instructions"].as_u64().unwrap()
    });
    assert!(3 * selected < plain, "{selected} of {plain}");
}
