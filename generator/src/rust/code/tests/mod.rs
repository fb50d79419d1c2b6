//! Compiles the Rust for worked and random programs, and holds it to the evaluator's results and to clippy.

mod programs;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use super::{Helpers, can_trap, pure_function};
use crate::code::tests::values::{CASES, COUNTDOWN, HELPERS, PARAMETERS};
use crate::code::tests::{functions, unsimplified, valid};
use crate::code::{Functions, Pure};

/// How many random programs to try. `ISAKIT_TEST_PROGRAMS` asks for more.
const PROGRAMS: usize = 400;
const INPUTS: usize = 40;

fn programs() -> Vec<String> {
    let count = std::env::var("ISAKIT_TEST_PROGRAMS").map_or(PROGRAMS, |count| count.parse().unwrap());
    let mut rng = Rng::with_seed(count as u64);
    let longest = (0..127).fold("q[0]".to_owned(), |chain, bit| format!("{chain} ^ q[{}]", bit + 1));
    let tallest = format!("n{}", " - n * n".repeat(150));
    let worked = CASES.iter().map(|(text, _)| text.to_string()).chain([longest, tallest]);
    worked.chain((0..count).map(|_| programs::Writer::program(&mut rng, PARAMETERS))).collect()
}

/// A `no_std` library with `run(case, arguments)`.
fn library(functions: &Functions, codes: &[Pure]) -> String {
    let mut scope = codegen::Scope::new();
    let helpers = Helpers::new(functions);
    let mut arms = String::new();
    for (case, code) in codes.iter().enumerate() {
        let mut function = pure_function(&format!("case_{case}"), code, &helpers);
        scope.push_fn(function.doc(format!("```text\n{}\n```", code.text())).clone());
        let read = (0..PARAMETERS.len()).filter(|&parameter| code.reads(parameter));
        let arguments: Vec<_> = read.map(|parameter| format!("narrow(arguments[{parameter}])")).collect();
        let check = if can_trap(code, functions) { "?" } else { "" };
        writeln!(arms, "{case} => widen(case_{case}({}){check}),", arguments.join(", ")).unwrap();
    }
    let module = scope.new_module("functions").vis("pub");
    helpers.pure().into_iter().for_each(|helper| _ = module.push_fn(helper));
    let text = format!(
        "#![no_std] {}
        fn narrow<T: TryFrom<u128>>(value: u128) -> T {{ T::try_from(value).ok().unwrap() }}
        fn widen(value: impl Into<u128>) -> u128 {{ value.into() }}
        pub fn run(case: usize, arguments: &[u128]) -> Option<u128> {{ Some(match case {{ {arms} _ => return None }}) }}",
        scope.to_string()
    );
    prettyplease::unparse(&syn::parse_file(&text).unwrap())
}

fn run(folder: &Path, command: &mut Command) -> String {
    let output = command.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds `cases.rs` with every warning an error.
fn build(compiler: &str, functions: &Functions, codes: &[Pure]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cases.rs"), library(functions, codes)).unwrap();
    let emit = if compiler == "rustc" { "--emit=link" } else { "--emit=metadata" };
    let flags = ["--edition=2024", "--crate-type=lib", "-Dwarnings", "-Coverflow-checks", emit, "cases.rs"];
    run(folder.path(), Command::new(compiler).args(flags));
    folder
}

const DRIVER: &str = r#"fn main() {
    for line in include_str!("inputs").lines() {
        let numbers: Vec<u128> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        println!("{:?}", cases::run(numbers[0] as usize, &numbers[1..]));
    }
}"#;

#[test]
fn the_rust_agrees_with_the_evaluator() {
    let (functions, mut texts, mut rng) = (functions(HELPERS), programs(), Rng::with_seed(1));
    let mut arguments = || PARAMETERS.iter().map(|&(_, bits)| programs::value(&mut rng, bits)).collect::<Vec<_>>();
    let mut inputs: Vec<_> = (0..texts.len() * INPUTS).map(|n| (n / INPUTS, arguments())).collect();
    // The evaluator runs each program as it was checked, so this tests the simplifier too.
    let mut expected: Vec<_> = texts.iter().map(|text| Some(unsimplified(&functions, PARAMETERS, text))).collect();
    inputs.extend([1 << 24, (1 << 24) + 1].map(|rounds| (texts.len(), vec![0, 0, 0, rounds, 0, 0])));
    texts.push(COUNTDOWN.into());
    expected.push(None);

    let codes: Vec<_> = texts.iter().map(|text| valid(&functions, PARAMETERS, text)).collect();
    let folder = build("rustc", &functions, &codes);
    let line = |(case, arguments): &(usize, Vec<u128>)| {
        arguments.iter().fold(case.to_string(), |line, value| format!("{line} {value}")) + "\n"
    };
    std::fs::write(folder.path().join("inputs"), String::from_iter(inputs.iter().map(line))).unwrap();
    std::fs::write(folder.path().join("driver.rs"), DRIVER).unwrap();
    run(folder.path(), Command::new("rustc").args(["--edition=2024", "--extern=cases=libcases.rlib", "driver.rs"]));
    let output = run(folder.path(), &mut Command::new(folder.path().join("driver")));

    assert_eq!(output.lines().count(), inputs.len());
    for ((case, arguments), found) in inputs.iter().zip(output.lines()) {
        match &expected[*case] {
            Some(plain) => {
                for code in [plain, &codes[*case]] {
                    assert_eq!(
                        found,
                        format!("{:?}", functions.evaluate(code, arguments)),
                        "{} of {arguments:x?}",
                        texts[*case]
                    );
                }
            }
            None => assert_eq!(found, if arguments[3] == 1 << 24 { "Some(0)" } else { "None" }),
        }
    }
}

#[test]
#[ignore = "needs clippy"]
fn the_rust_is_clean_under_clippy() {
    let functions = functions(HELPERS);
    let codes: Vec<_> = programs().iter().map(|text| valid(&functions, PARAMETERS, text)).collect();
    build("clippy-driver", &functions, &codes);
}

#[test]
fn ordinary_code_reads_plainly() {
    let functions = functions(HELPERS);
    for (text, expected) in [
        ("ule(a + b + 0, XLEN)", "fn f(a: u8, b: u8) -> bool { a.wrapping_add(b) <= 32 }"),
        ("!(a == b || n[0]) && a == a", "fn f(a: u8, b: u8, n: u8) -> bool { a != b && (n & 1) == 0 }"),
        ("concat(n, w[14:12])", "fn f(n: u8, w: u32) -> u8 { (n << 3) | (((w >> 12) as u8) & 7) }"),
        ("bit(a, twice(3))", "fn f(a: u8) -> Option<bool> { functions::bit(a, functions::twice(3)) }"),
    ] {
        let mut scope = codegen::Scope::new();
        scope.push_fn(pure_function("f", &valid(&functions, PARAMETERS, text), &Helpers::new(&functions)));
        assert_eq!(scope.to_string().lines().skip(1).map(str::trim).collect::<Vec<_>>().join(" "), expected);
    }
}
