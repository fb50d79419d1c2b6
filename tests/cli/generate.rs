//! What `isakit gen` promises of the user's folder.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use crate::sandbox::{Sandbox, TOY};

const GEN: [&str; 5] = ["gen", "toy.isa", "-o", "out/toy", "--no-verify"];

fn generated() -> Sandbox {
    let sandbox = Sandbox::with_toy();
    sandbox.isakit(&GEN).passed();
    sandbox
}

fn edit(sandbox: &Sandbox) {
    sandbox.write("toy.isa", TOY.replace("{0b0001, rd, imm}", "{0b0101, rd, imm}"));
}

#[test]
fn golden_lines_are_checked_before_anything_is_written() {
    let sandbox = Sandbox::with_toy();
    sandbox.write("wrong.golden", "put r1, #5 ; encoding: [0x11,0x04]\n");
    sandbox.isakit(&["gen", "toy.isa", "wrong.golden", "-o", "out/toy"]).failed();
    assert!(!sandbox.path("out").exists());

    sandbox.isakit(&GEN[..4]).passed().prints("toy.golden: 1 golden line passed").prints("files written");
    let before = sandbox.snapshot("out");
    edit(&sandbox);
    sandbox.isakit(&GEN[..4]).failed().says("does not assemble to its golden bytes");
    sandbox.write("toy.isa", "def");
    sandbox.isakit(&GEN).failed();
    assert_eq!(sandbox.snapshot("out"), before);
}

#[test]
fn unchanged_files_are_not_touched() {
    let sandbox = generated();
    let files: Vec<_> = sandbox.snapshot("out").into_iter().filter(|(path, _)| path.is_file()).collect();
    files.iter().for_each(|(path, _)| File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap());
    sandbox.isakit(&GEN).passed().prints("up to date");
    edit(&sandbox);
    sandbox.isakit(&GEN).passed().prints("unchanged");
    for (path, old) in files {
        let is_touched = path.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH;
        assert_eq!(is_touched, fs::read(&path).unwrap() != old, "{path:?}");
    }
}

#[test]
fn the_pragmas_schema_is_replaced_and_removed_like_any_other_file() {
    let (sandbox, schema) = (generated(), "out/toy/pragmas.schema.json");
    let (toy, plain) = (sandbox.read("toy.isa"), sandbox.snapshot("out"));
    assert!(!sandbox.path(schema).exists() && !sandbox.path("out/toy/src/pragmas.rs").exists());
    for word in ["first", "second"] {
        sandbox.write("toy.isa", format!("{toy}\ndef : LoopPragma<[\"toy {word}\"]>;"));
        sandbox.isakit(&GEN).passed();
        let parsed: serde_json::Value = serde_json::from_str(&sandbox.read(schema)).unwrap();
        assert_eq!(parsed["properties"]["pragmas"]["items"]["oneOf"][0]["title"], word);
    }
    sandbox.write("toy.isa", toy);
    sandbox.isakit(&GEN).passed().prints("2 removed");
    assert_eq!(sandbox.snapshot("out"), plain);
}

#[test]
fn check_writes_nothing_and_fails_when_stale() {
    let (sandbox, check) = (Sandbox::with_toy(), [&GEN[..], &["--check"]].concat());
    sandbox.isakit(&check).failed().says("`Cargo.toml` is missing");
    assert!(!sandbox.path("out").exists());
    sandbox.isakit(&GEN).passed();
    sandbox.isakit(&check).passed();
    let before = sandbox.snapshot("out");
    edit(&sandbox);
    sandbox.isakit(&check).failed().says("differs");
    assert_eq!(sandbox.snapshot("out"), before);
}

#[test]
fn the_users_files_are_never_overwritten() {
    let sandbox = Sandbox::with_toy();
    sandbox.write("out/toy/Cargo.toml", "[package]\n");
    sandbox.write("out/toy/src/lib.rs", "");
    let before = sandbox.snapshot("out");
    sandbox.isakit(&GEN).failed().says("Cargo.toml` is in the way").says("lib.rs` is in the way");
    assert_eq!(sandbox.snapshot("out"), before);
    sandbox.isakit(&["gen", "toy.isa", "-o", "toy.golden", "--no-verify"]).failed().says("not a folder");
}

#[test]
fn links_are_not_written_through() {
    for linked in ["src", "src/lib.rs"] {
        let sandbox = generated();
        fs::rename(sandbox.path("out/toy").join(linked), sandbox.path("elsewhere")).unwrap();
        symlink(sandbox.path("elsewhere"), sandbox.path("out/toy").join(linked)).unwrap();
        edit(&sandbox);
        let before = sandbox.snapshot("");
        sandbox.isakit(&GEN).failed().says("symbolic link");
        assert_eq!(sandbox.snapshot(""), before);
    }
}

#[test]
fn only_its_own_stale_files_are_deleted() {
    let sandbox = generated();
    sandbox.write("out/toy/src/mine.rs", "// Mine.\n");
    sandbox.write("out/toy/src/copy.rs", sandbox.read("out/toy/src/lib.rs"));
    assert!(sandbox.path("out/toy/src/runtime/mod.rs").exists());
    sandbox.isakit(&[&GEN[..], &["--runtime-crate"]].concat()).passed().prints("removed");
    assert!(!sandbox.path("out/toy/src/runtime").exists());
    assert!(sandbox.read("out/toy/Cargo.toml").contains("isakit-runtime"));
    assert!(sandbox.path("out/toy/src/mine.rs").exists() && sandbox.path("out/toy/src/copy.rs").exists());
}

#[test]
fn cargo_accepts_the_crate_wherever_it_lands() {
    let package = "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    let inherited = "[dependencies]\ntoy.workspace = true\n[workspace.dependencies]\ntoy = { path = \"out/toy\" }\n";
    for (root, is_apart) in [
        (package.to_owned(), false),
        ("[workspace]\n".to_owned(), true),
        ("[workspace]\nmembers = [\"./out/*\"]\n".to_owned(), false),
        ("[workspace]\nmembers = [\"out/toy/\"]\n".to_owned(), false),
        ("[workspace]\nexclude = [\"out\"]\n".to_owned(), false),
        (format!("{package}[workspace]\n"), true),
        (format!("{package}[workspace]\n[dependencies]\ntoy = {{ path = \"out/toy\" }}\n"), false),
        (format!("{package}{inherited}"), false),
        ("[workspace]\nmembers = [\"app\"]\n".to_owned(), false),
    ] {
        let sandbox = Sandbox::with_toy();
        sandbox.write("Cargo.toml", &root);
        sandbox.write("app/Cargo.toml", format!("{package}[dev-dependencies]\ntoy = {{ path = \"../out/toy\" }}\n"));
        ["src/lib.rs", "app/src/lib.rs"].iter().for_each(|path| sandbox.write(path, ""));
        sandbox.isakit(&GEN).passed();
        assert_eq!(sandbox.read("out/toy/Cargo.toml").contains("[workspace]"), is_apart, "{root}");
        let manifest = "--manifest-path=out/toy/Cargo.toml";
        sandbox.tool(env!("CARGO"), &["metadata", "--offline", "--no-deps", "--format-version=1", manifest]);
    }
}
