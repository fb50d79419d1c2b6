//! The reference page, and the JSON that it is made from.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{DERIVED, HARD, ROOT, Sandbox, example};

#[test]
fn the_page_has_every_part_and_loads_nothing() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD], "html");
    let page = sandbox.read("hard.html");
    for part in [
        "<code>scramble rd, rs1, imm</code>",
        ">imm[5:4]</text>",
        "-250 to 258 in steps of 4, except 10",
        "rd = rs1 * 3 + imm;",
        "long __builtin_riscv_scramble(long, int);",
        "#pragma hard hint (depth)",
        "funct3 7 <b>free</b>",
        "funct3 4 <b>taken</b>",
        "Free funct7: 32 to 127",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!["<script", "src=", "url(", "<link"].iter().any(|part| page.contains(part)));
    for link in page.split("href=\"").skip(1) {
        let anchor = link.split('"').next().unwrap().strip_prefix('#').unwrap();
        assert!(page.contains(&format!("id=\"{anchor}\"")), "{anchor}");
    }
}

#[test]
fn the_manuals_diagram_is_current() {
    let sandbox = Sandbox::new();
    sandbox.export(&[&example("dsp")], "html");
    let diagram = std::fs::read_to_string(format!("{ROOT}/docs/dsp-clip.svg")).unwrap();
    assert!(diagram.contains("<title>dsp.clip") && sandbox.read("dsp.html").contains(diagram.trim()));
    assert!(include_str!("../../docs/exports.md").contains("(dsp-clip.svg)"));
}

#[test]
fn each_example_encoding_is_the_encoders() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD, "--all"], "json");
    let json = sandbox.json("hard.json");
    let lines = json["instructions"].as_array().unwrap().iter().map(|it| &it["example"]).map(|example| {
        let bytes: Vec<_> =
            example["bytes"].as_array().unwrap().iter().map(|it| format!("{:#04x}", it.as_u64().unwrap())).collect();
        format!("{} # encoding: [{}]\n", example["assembly"].as_str().unwrap(), bytes.join(","))
    });
    sandbox.fed(&["verify", HARD, "-"], lines.collect::<String>()).passed().prints("golden lines passed");
}

fn gather_keys(value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) => {
            keys.extend(object.keys().cloned());
            object.values().for_each(|value| gather_keys(value, keys));
        }
        Value::Array(values) => values.iter().for_each(|value| gather_keys(value, keys)),
        Value::Number(number) => assert!(number.as_u64().is_some_and(|number| number < 1 << 53)),
        _ => {}
    }
}

#[test]
fn json_is_as_documented_and_survives_javascript() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD, "--all"], "json");
    let (json, mut keys) = (sandbox.json("hard.json"), BTreeSet::new());
    gather_keys(&json, &mut keys);
    keys.retain(|key| !include_str!("../../docs/export-json.md").contains(&format!("`{key}`")));
    assert_eq!(keys, BTreeSet::new());
    assert_eq!(json["format_version"], 1);
    let add64 = json["instructions"].as_array().unwrap().iter().find(|it| it["name"] == "ADD64").unwrap();
    assert_eq!([&add64["match"], &add64["mask"]], ["0x000000000000003f", "0x000000001fffc07f"]);

    sandbox.export(&[&example("factorial")], "json");
    let json = sandbox.json("factorial.json");
    let names: Vec<_> = json["instructions"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["DUMMYITYPE", "FACTORIAL"]);
}

#[test]
fn the_page_shows_the_pats_that_select_derives() {
    let sandbox = Sandbox::new();
    sandbox.export(&[DERIVED], "html");
    assert!(sandbox.read("derived.html").contains("(sextloadi16 (add $rs1, (shl $rs2, 1)))"));
}
