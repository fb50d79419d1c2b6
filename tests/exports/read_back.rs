//! An export for LLVM, read back through `llvm/riscv.isa`.

use std::path::Path;

use serde_json::Value;

use crate::{EFFECTS, HARD, ODDITIES, ROOT, Sandbox, example};

#[test]
fn each_examples_export_passes_its_golden_file() {
    for folder in std::fs::read_dir(format!("{ROOT}/defs/examples")).unwrap() {
        let (sandbox, isa) = (Sandbox::new(), example(folder.unwrap().file_name().to_str().unwrap()));
        sandbox.export(&[&isa], "llvm");
        let (entry, golden) = (sandbox.file("Semantics-", ".isa"), Path::new(&isa).with_extension("golden"));
        if golden.exists() {
            sandbox.isakit(&["verify", &entry, golden.to_str().unwrap()]).passed().prints("golden results passed");
        } else {
            sandbox.isakit(&["check", &entry, "--deny-warnings"]).passed();
        }
    }
}

/// All that says which words an instruction has, and whether it can run.
fn encodings(json: &Value) -> Vec<Value> {
    let types = json["operand_types"].as_array().unwrap();
    let values = |operand: &Value| {
        let ty = types.iter().find(|ty| ty["name"] == operand["type"]).unwrap();
        ["min", "max", "step", "legal"].map(|key| ty[key].clone())
    };
    let each = json["instructions"].as_array().unwrap().iter().map(|it| {
        let operands: Vec<_> = it["operands"].as_array().unwrap().iter().map(values).collect();
        // This one has its semantics through a `CompressPat`, which the export reports as left out.
        let code = ["condition", "semantics"].map(|key| it[key].is_null() || it["mnemonic"] == "c.indexed");
        serde_json::json!([it["mnemonic"], it["match"], it["mask"], it["soft_fail"], it["example"], operands, code])
    });
    let mut all: Vec<_> = each.collect();
    all.sort_by_key(Value::to_string);
    all
}

#[test]
fn every_kind_of_operand_and_layout_comes_back() {
    for isa in [&[HARD][..], &[HARD, "-DRV64"], &[EFFECTS], &[ODDITIES]] {
        let (there, back) = (Sandbox::new(), Sandbox::new());
        there.export(isa, "llvm,json");
        back.export(&[there.path(&there.file("Semantics-", ".isa")).to_str().unwrap()], "json");
        let [before, after] = [there, back].map(|it| encodings(&it.json(&it.file("", ".json"))));
        assert!(before.len() > 10 && before.len() == after.len());
        before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after, "{isa:?}"));
    }
}
