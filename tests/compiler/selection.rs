//! Pats on plain C: what is matched, what is left alone, and that programs print what plain clang's do.

use std::collections::BTreeMap;

use crate::harness::{Cc, RICH, each};
use crate::sandbox::Run;

const PLAIN: &str = include_str!("programs/plain.c");
const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/library.isa");
const DSP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/dsp");

/// With it, all that `rich.isa` has beside GC is custom.
fn march(cc: &Cc) -> String {
    format!("-march=rv{}gc", cc.bits)
}

fn number(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

struct Remark<'a> {
    line: usize,
    /// That of the Pat's first instruction.
    mnemonic: &'a str,
    pattern: &'a str,
}

fn remarks(stderr: &str) -> Vec<Remark<'_>> {
    let remark = |text| {
        let (place, message) = str::split_once(text, ": remark: selected `")?;
        let (line, pattern) = (place.split(':').nth(1)?.parse().ok()?, message.split_once(": ")?.1);
        Some(Remark { line, mnemonic: message.split('`').next()?, pattern })
    };
    stderr.lines().filter_map(remark).collect()
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn pats_match_where_they_pay_and_change_no_result() {
    each(RICH, |cc| {
        cc.write("a.c", PLAIN);
        cc.plain(&[&march(cc), "-O2", "-c", "a.c"]).passed();
        cc.cc(&[&march(cc), "a.o", "-o", "plain"]).passed();
        let built = cc.cc(&[&march(cc), "-O2", "-g", "-Rpass=isakit", "a.c"]).passed().says("by the Pat at rich.isa:");
        assert_eq!(cc.run(&["a.out"]).passed().stdout, cc.qemu(&["plain"]).passed().stdout);

        let (remarks, lines): (_, Vec<_>) = (remarks(&built.stderr), PLAIN.lines().collect());
        for (two, number) in lines.windows(2).zip(2..).filter(|(two, _)| two[1].starts_with("F ")) {
            let length = lines[number..].iter().position(|line| line.is_empty() || line.starts_with("//")).unwrap();
            let found = remarks.iter().filter(|remark| (number..=number + length).contains(&remark.line));
            let (found, expected): (Vec<_>, Vec<_>) = (found.collect(), two[0][2..].split_whitespace().collect());
            // `ror` stands for `rori` too, and `max` for `cv.max`.
            let agree =
                found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.mnemonic.contains(b));
            assert!(agree, "{}\n{}", two[1], built.stderr);
        }

        let unselected = cc.cc(&[&march(cc), "-O2", "--no-auto-select", "-Rpass=isakit", "-c", "a.c", "-o", "b.o"]);
        assert_eq!(unselected.passed().stderr, "");
        assert!(cc.bytes("a.o") == cc.bytes("b.o"));
    });
}

#[test]
#[ignore = "needs clang"]
fn what_is_native_is_left_to_llvm() {
    let cc = Cc::new(RICH, 22, 32);
    cc.write("a.c", "unsigned f(unsigned a, unsigned b) { return a & ~b; }");
    let run = cc.cc(&["-O2", "-S", "-Rpass=isakit", "a.c", "-o", "-"]).passed().prints("andn");
    assert_eq!(run.stderr, "");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_dsp_example_gets_faster_with_no_builtin() {
    let cc = Cc::new(&format!("{DSP}/dsp.isa"), 22, 32);
    let [with, without] = [&[][..], &["--no-auto-select"]]
        .map(|flags| cc.build_and_run(&[flags, &["-O2", &format!("{DSP}/plain.c")]].concat()).passed().stdout);
    let count = |line: &str| line.strip_prefix("count")?.rsplit(' ').next()?.parse::<u32>().ok();
    let mut faster = 0;
    for (with, without) in with.lines().zip(without.lines()) {
        match (count(with), count(without)) {
            (Some(with), Some(without)) if with <= without => faster += usize::from(with < without),
            _ => assert_eq!(with, without),
        }
    }
    assert!(faster >= 4, "{with}{without}");
}

#[test]
#[ignore = "needs clang, lld, picolibc, csmith and qemu-user"]
fn random_programs_print_the_same_with_our_own_pats() {
    compare_random_programs(RICH, 5);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn core_v_has_builtins_and_pats_for_bit_fields() {
    let cc = Cc::new(LIBRARY, 22, 32);
    cc.write("a.c", include_str!("programs/corev.c"));
    let built = cc.cc(&[&march(&cc), "-O2", "-Rpass=isakit", "a.c"]).passed();
    let selected = Vec::from_iter(remarks(&built.stderr).iter().map(|remark| remark.mnemonic));
    assert_eq!(selected[..5], ["cv.extract", "cv.extractu", "cv.insert", "cv.bclr", "cv.bset"], "{}", built.stderr);
    cc.run(&["--core=cv32e40p", "a.out"]).passed();
}

#[test]
#[ignore = "needs clang, lld, picolibc, csmith and qemu-user"]
fn random_programs_print_the_same_with_the_library() {
    compare_random_programs(LIBRARY, 2);
}

/// `ISAKIT_TEST_CSMITH` says how many programs are compared, and `ISAKIT_TEST_SEED` where their seeds start.
fn compare_random_programs(isa: &str, usual_count: usize) {
    let (wanted, first) = (number("ISAKIT_TEST_CSMITH", usual_count), number("ISAKIT_TEST_SEED", 101));
    let (mut compared, mut matches) = (0, BTreeMap::<&str, usize>::new());
    for seed in first..first + 2 * wanted + 10 {
        let cc = Cc::new(isa, [19, 22][compared % 2], [32, 64][compared / 2 % 2]);
        cc.tool("csmith", &["--seed", &seed.to_string(), "--output", "random.c"]);
        let (march, level) = (march(&cc), ["-O2", "-O1", "-Oz", "-O3", "-Os"][compared % 5]);
        let flags = [&march, "-w", "-I/usr/include/csmith", level, "random.c"];
        cc.plain(&[&flags[..], &["-c"]].concat()).passed();
        cc.cc(&[&march, "random.o", "-o", "plain"]).passed();
        // With the argument 1 a program prints its checksum after every variable.
        let expected = Run::of(&mut cc.command("timeout", &["1", &format!("qemu-riscv{}", cc.bits), "plain", "1"]));
        // A program that never ends is undefined, and may crash instead.
        if expected.status != Some(0) {
            continue;
        }
        let built = cc.cc(&[&flags[..], &["-Rpass=isakit"]].concat()).passed();
        let run = cc.run(&["--max-steps", "20000000000", "a.out", "1"]).passed();
        assert_eq!(run.stdout, expected.passed().prints("checksum = ").stdout, "seed {seed} at {level}");
        for remark in remarks(&built.stderr) {
            let kind = ["store", "load"].into_iter().find(|kind| remark.pattern.contains(kind));
            *matches.entry(kind.unwrap_or("other")).or_default() += 1;
        }
        compared += 1;
        if compared == wanted {
            println!("{compared} programs agree, with these matches: {matches:?}");
            return assert_eq!(matches.len(), 3, "{matches:?}");
        }
    }
    panic!("only {compared} programs ended under qemu");
}

/// `ISAKIT_TEST_IDIOMS` says how many programs are compared.
#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn random_idioms_give_the_same_with_selection() {
    let first = number("ISAKIT_TEST_SEED", 0);
    for seed in first..first + number("ISAKIT_TEST_IDIOMS", 4) {
        let cc = Cc::new(RICH, [19, 22][seed % 2], [32, 64][seed / 2 % 2]);
        cc.write("a.c", crate::expressions::program(seed as u64, 120));
        let (march, level) = (march(&cc), ["-O2", "-Os", "-O1"][seed % 3]);
        let flags = [&march, "-w", "-fno-strict-aliasing", level, "a.c"];
        cc.plain(&[&flags[..], &["-c"]].concat()).passed();
        cc.cc(&[&march, "a.o", "-o", "plain"]).passed();
        let built = cc.cc(&[&flags[..], &["-Rpass=isakit"]].concat()).passed();
        assert!(remarks(&built.stderr).len() > 200);
        let (ours, theirs) = (cc.run(&["a.out"]).passed().stdout, cc.qemu(&["plain"]).passed().stdout);
        let wrong: Vec<_> = ours.lines().zip(theirs.lines()).filter(|(a, b)| a != b).collect();
        assert!(ours == theirs, "seed {seed} at {level}: {wrong:?}\n{}", cc.read("a.c"));
    }
}
