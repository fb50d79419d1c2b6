//! llvm-tblgen as the judge.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use isakit_dsl::{Input, Options};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Run;
use crate::corpus::{EXPECTATION, cases, files_below};

fn including(folder: &Path) -> Options {
    let mut options = Options::default();
    options.include_dirs.push(folder.to_owned());
    options
}

fn tblgen(path: &Path, options: &Options, backend: &str) -> Output {
    let includes = options.include_dirs.iter().flat_map(|folder| [Path::new("-I"), folder]);
    Command::new("llvm-tblgen-22").args(includes).arg(backend).arg(path).output().expect("llvm-tblgen-22 runs")
}

/// Checks that both give the same records. `None` if both refuse the file.
fn compare(path: &Path, options: &Options) -> Option<Run> {
    let (theirs, run) = (tblgen(path, options, "--dump-json"), Run::new(&Input::File(path.to_owned()), options));
    if !theirs.status.success() {
        assert!(run.records.is_none(), "only llvm-tblgen refuses: {}", String::from_utf8_lossy(&theirs.stderr));
        return None;
    }
    let mut ours = Vec::new();
    run.records().write_json(&run.sources, &mut ours).unwrap();
    // Parsed whole, the larger dumps would take gigabytes.
    let [ours, theirs] =
        [&ours, &theirs.stdout].map(|json| serde_json::from_slice::<BTreeMap<String, &RawValue>>(json).unwrap());
    assert!(ours.keys().eq(theirs.keys()), "the names differ in {}", path.display());
    for ((name, ours), theirs) in ours.iter().zip(theirs.values()) {
        let [ours, theirs] = [ours, theirs].map(|json| {
            let mut value: Value = serde_json::from_str(json.get()).unwrap();
            value.as_object_mut().map(|record| record.remove("!locs"));
            value
        });
        assert_eq!(ours, theirs, "`{name}` of {}", path.display());
    }
    Some(run)
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn llvms_own_files_give_the_same_records() {
    let output = Command::new("llvm-config-22").arg("--includedir").output().expect("llvm-config-22 runs");
    let root = PathBuf::from(String::from_utf8(output.stdout).unwrap().trim());
    let options = including(&root);
    // Other packages, such as MLIR's, put folders beside this one whose files need include paths of their own.
    let counts: BTreeMap<_, _> = files_below(&root.join("llvm"), "td")
        .into_iter()
        .map(|path| (path.clone(), compare(&path, &options).map(|run| run.records().defs().count())))
        .collect();
    for large in ["llvm/IR/Intrinsics.td", "llvm/Target/Target.td"] {
        assert!(counts[&root.join(large)] > Some(30_000), "{large}");
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn accepted_files_give_the_same_records() {
    for path in cases("accepted") {
        assert!(compare(&path, &Options::default()).is_some(), "{}", path.display());
        let printed = String::from_utf8(tblgen(&path, &Options::default(), "--print-records").stdout).unwrap();
        let (_, defs) = printed.split_once(" Defs -----------------\n").unwrap();
        assert_eq!(fs::read_to_string(path.with_extension("records")).unwrap(), defs, "{}", path.display());
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn the_isa_library_gives_the_same_records() {
    let folder = tempfile::tempdir().unwrap();
    let library = || isakit_defs::FILES.iter().filter(|(path, _)| path.ends_with(".isa"));
    for (path, text) in library() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let options = including(folder.path());
    let entry = folder.path().join("entry.td");
    let mut compared = BTreeSet::new();
    // An extension needs a base, and may need one of a certain width. A base's own parts come in with it.
    for start in ["", "include \"riscv/rv32i.isa\"", "include \"riscv/rv64i.isa\""] {
        for (path, _) in library() {
            fs::write(&entry, format!("{start}\ninclude \"{path}\"\n")).unwrap();
            let Some(run) = compare(&entry, &options) else { continue };
            compared.extend(run.sources.files().map(|file| PathBuf::from(file.name())));
        }
    }
    // Some files come only with two extensions together.
    let together = ["rv64i", "zcb", "m", "zba", "zbb"].map(|name| format!("include \"riscv/{name}.isa\"\n"));
    fs::write(&entry, together.concat()).unwrap();
    compared.extend(compare(&entry, &options).unwrap().sources.files().map(|file| PathBuf::from(file.name())));
    // These are the errors for extensions that exclude each other.
    let refusals = ["riscv/base/f_zfinx.isa", "riscv/base/zcd_zcmp.isa"];
    for (path, _) in library().filter(|(path, _)| !refusals.contains(path)) {
        assert!(compared.contains(&folder.path().join(path)), "both refuse {path}");
    }
}

/// llvm-tblgen stops at the first error, so it gets each paragraph that has one by itself, after those that have none.
#[test]
#[ignore = "needs llvm-tblgen-22"]
fn refused_paragraphs_are_refused_by_both() {
    let folder = tempfile::tempdir().unwrap();
    let scratch = folder.path().join("case.td");
    let is_accepted = |text: &str| {
        fs::write(&scratch, text).unwrap();
        compare(&scratch, &Options::default()).is_some()
    };
    for path in cases("refused") {
        let text = fs::read_to_string(&path).unwrap();
        let (wrong, right): (Vec<_>, Vec<_>) =
            text.split("\n\n").partition(|paragraph| paragraph.contains(EXPECTATION));
        let right = right.join("\n");
        assert!(is_accepted(&right), "{right}");
        for paragraph in wrong {
            assert!(!is_accepted(&format!("{right}\n{paragraph}\n")), "{paragraph}");
        }
    }
}
