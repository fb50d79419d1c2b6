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
            let run = sandbox.isakit(&["run", width.target(), "--max-steps", "20000000000", "random", "1"]);
            assert_eq!(run.stdout, expected.passed().prints("checksum = ").stdout, "seed {seed}, {width:?}: {run:?}");
            run.passed();
            true
        });
        compared += usize::from(ends);
        if compared == wanted {
            return println!("{compared} programs agree, and {} were too slow", seed - compared);
        }
    }
    panic!("only {compared} programs ended under qemu");
}
