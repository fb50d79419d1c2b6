//! What worked in release 0.1.0 still does. `tests/release-0.1.0/` holds that release's files, and is never edited.
//!
//! Its `programs/` need a generated crate, so `tests/generated/` runs them beside today's.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::sandbox::Sandbox;

fn released(path: &str) -> String {
    format!("{}/tests/release-0.1.0/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn all_released(pattern: &str) -> Vec<String> {
    let paths = glob::glob(&released(pattern)).unwrap().map(|path| path.unwrap().display().to_string());
    let paths: Vec<_> = paths.collect();
    assert!(!paths.is_empty(), "{pattern}");
    paths
}

fn example(name: &str) -> String {
    released(&format!("examples/{name}/{name}.isa"))
}

#[test]
fn its_examples_pass_their_golden_files() {
    for name in ["dsp", "factorial", "tiny16"] {
        Sandbox::new().isakit(&["verify", &example(name), "--deny-warnings"]).passed().prints("golden lines passed");
    }
    for golden in all_released("manual/*.golden") {
        Sandbox::new().isakit(&["verify", &example("factorial"), &golden, "--deny-warnings"]).passed();
    }
}

/// One that includes nothing is for RV32IMAC.
#[test]
fn the_definitions_in_its_manual_check() {
    let sandbox = Sandbox::new();
    for path in all_released("manual/*.isa") {
        let text = fs::read_to_string(&path).unwrap();
        let preset = if text.contains("include ") { "" } else { "include \"riscv/rv32imac.isa\"\n" };
        sandbox.write("example.isa", format!("{preset}{text}"));
        println!("{path}");
        sandbox.isakit(&["check", "--deny-warnings", "example.isa"]).passed();
    }
}

#[test]
#[expect(dead_code, reason = "some examples only declare a function")]
fn the_examples_in_its_api_reference_run() {
    include!("../release-0.1.0/api/compiler.rs");
    include!("../release-0.1.0/api/dsl.rs");
    include!("../release-0.1.0/api/generator.rs");
    include!("../release-0.1.0/api/mc.rs");
    include!("../release-0.1.0/api/runtime.rs");
    include!("../release-0.1.0/api/simulator.rs");
}

/// The path to each key. The items of an array share one, unless their `kind`s differ.
fn keys(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| keys(item, &format!("{path}[]"))).collect(),
        Value::Object(entries) => {
            let kind = value["kind"].as_str().map(|kind| format!("({kind})")).unwrap_or_default();
            let each = entries.iter().map(|(key, inner)| (format!("{path}{kind}.{key}"), inner));
            each.flat_map(|(path, inner)| keys(inner, &path).into_iter().chain([path])).collect()
        }
        _ => BTreeSet::new(),
    }
}

#[track_caller]
fn assert_has_the_keys_of(sample: &str, today: &str) {
    let keys = |text: &str| keys(&serde_json::from_str(text).unwrap(), "");
    let (old, new) = (keys(&fs::read_to_string(released(&format!("json/{sample}.json"))).unwrap()), keys(today));
    let lost: Vec<_> = old.difference(&new).collect();
    assert!(!old.is_empty() && lost.is_empty(), "{sample} has lost {lost:#?}");
}

#[test]
fn export_and_records_have_every_key_of_its_json() {
    let sandbox = Sandbox::new();
    for name in ["dsp", "nvm", "tiny16"] {
        sandbox.isakit(&["export", &example(name), "--format", "json", "-o", name]).passed();
        assert_has_the_keys_of(&format!("export-{name}"), &sandbox.read(&format!("{name}/{name}.json")));
    }
    assert_has_the_keys_of("records", &sandbox.isakit(&["records", "--json", &example("factorial")]).passed().stdout);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn its_c_programs_run_and_their_statistics_have_every_key() {
    let sandbox = Sandbox::new();
    for name in ["dsp", "nvm"] {
        let source = released(&format!("examples/{name}/main.c"));
        sandbox.isakit(&["run", "--stats-json", "stats.json", &example(name), &source]).passed();
        assert_has_the_keys_of("stats", &sandbox.read("stats.json"));
    }
}
