//! Random C programs must print under `isakit run` what they print under qemu-user.

use crate::sandbox::{Run, Sandbox};
use crate::toolchain::{Width, build};

/// The status of `timeout` when the time is up.
const TOO_SLOW: Option<i32> = Some(124);

/// `ISAKIT_TEST_CSMITH` says how many programs are compared, each on both widths.
#[test]
#[ignore = "needs csmith, GCC with picolibc, and qemu-user"]
fn random_programs_print_what_they_do_under_qemu() {
    let wanted = std::env::var("ISAKIT_TEST_CSMITH").map_or(6, |count| count.parse().unwrap());
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    for seed in 1..=2 * wanted + 10 {
        sandbox.tool("csmith", &["--seed", &seed.to_string(), "--output", "random.c"]);
        let flags = ["-w", "-I/usr/include/csmith", ["-O0", "-O1", "-O2", "-Os"][seed % 4]];
        let ends = Width::BOTH.into_iter().all(|width| {
            build(width, &[&sandbox.path("random.c")], &flags, &sandbox.path("random"));
            // With the argument 1 a program prints its checksum after every variable.
            let expected = Run::of(&mut sandbox.command("timeout", &["1", width.qemu(), "random", "1"]));
            if expected.status == TOO_SLOW {
                return false;
            }
            let expected = expected.passed().prints("checksum = ").stdout;
            let [interpreted, compiled] = ["--interpret", "--compile-at-once"].map(|engine| {
                let options = [engine, "--max-steps", "20000000000", "--stats-json", "stats.json"];
                let run = sandbox.isakit(&[&["run", width.target()], &options[..], &["random", "1"]].concat());
                assert_eq!(run.stdout, expected, "seed {seed}, {width:?}, {engine}: {run:?}");
                run.passed();
                serde_json::from_str::<serde_json::Value>(&sandbox.read("stats.json")).unwrap()
            });
            assert_eq!(compiled["by_mnemonic"], interpreted["by_mnemonic"], "seed {seed}, {width:?}");
            assert!(interpreted["compiled"] == 0 && compiled["compiled"] != 0);
            true
        });
        compared += usize::from(ends);
        if compared == wanted {
            return println!("{compared} programs agree, and {} were too slow", seed - compared);
        }
    }
    panic!("only {compared} programs ended under qemu");
}
