//! How files are found and decoded.

use std::fs;
use std::path::Path;

use isakit_dsl::{Input, Note, Options, Origin, decode_text};

use crate::{Run, with_library};

const LIBRARY: &[(&str, &str)] = &[
    ("lib/entry.td", "include \"part.td\"\ninclude \"../top.td\""),
    ("lib/part.td", "def library_part;"),
    ("top.td", "def library_top;"),
    ("shadowed.td", "def from_library;"),
];

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn run_in(folder: &Path) -> Run {
    let mut options = with_library(LIBRARY);
    options.include_dirs = vec![folder.join("first"), folder.join("second")];
    options.defines = vec!["SET".into()];
    Run::new(&Input::File(folder.join("main.td")), &options)
}

fn names(run: &Run) -> Vec<&str> {
    run.records().defs().map(|def| def.name()).collect()
}

#[test]
fn an_include_is_sought_beside_the_file_then_in_the_folders_then_in_the_library() {
    let folder = folder_with(&[
        ("main.td", "include \"shadowed.td\""),
        ("shadowed.td", "def beside;"),
        ("first/shadowed.td", "def first;"),
        ("second/shadowed.td", "def second;"),
    ]);
    let mut absent = Vec::new();
    for (path, def) in [("shadowed.td", "beside"), ("first/shadowed.td", "first"), ("second/shadowed.td", "second")] {
        let (run, path) = (run_in(folder.path()), folder.path().join(path));
        assert_eq!(names(&run), [def]);
        let tried = run.sources.lookups().filter(|lookup| lookup.file.is_none()).map(|lookup| &lookup.path);
        assert!(tried.eq(&absent));
        assert_eq!(run.sources.lookups().filter(|lookup| lookup.file.is_some()).last().unwrap().path, path);
        fs::remove_file(&path).unwrap();
        absent.push(path);
    }
    let run = run_in(folder.path());
    assert_eq!(names(&run), ["from_library"]);
    assert_eq!(run.sources.files().last().unwrap().origin(), Origin::Library);
}

#[test]
fn a_library_file_finds_its_own_neighbours_first() {
    let folder = folder_with(&[("main.td", "include \"lib/entry.td\""), ("first/part.td", "def users_part;")]);
    assert_eq!(names(&run_in(folder.path())), ["library_part", "library_top"]);
    let direct = Run::new(&Input::Library("lib/entry.td".into()), &with_library(LIBRARY));
    assert_eq!(names(&direct), ["library_part", "library_top"]);
}

#[test]
fn an_include_may_stand_anywhere_and_define_names_for_what_follows() {
    let main = "def a { list<int> l = [include \"items.td\"]; }\n#ifdef INNER\n#ifdef SET\ndef b;\n#endif\n#endif";
    let folder = folder_with(&[("main.td", main), ("items.td", "#define INNER\n1, 2 // no final newline")]);
    let run = run_in(folder.path());
    assert_eq!(names(&run), ["a", "b"]);
    assert_eq!(run.records().def("a").unwrap().field("l").unwrap().value().to_string(), "[1, 2]");
}

#[test]
fn a_cycle_is_named_unless_it_is_guarded() {
    let folder = folder_with(&[("main.td", "include \"sub/other.td\""), ("sub/other.td", "include \"../main.td\"")]);
    let run = run_in(folder.path());
    let message = run.only_error().message.replace(&format!("{}/", folder.path().display()), "");
    assert_eq!(message, "the includes form a cycle: `main.td` -> `sub/other.td` -> `main.td`");
    fs::write(folder.path().join("main.td"), "#ifndef M\n#define M\ninclude \"sub/other.td\"\ndef a;\n#endif").unwrap();
    assert_eq!(names(&run_in(folder.path())), ["a"]);
}

#[test]
fn a_missing_file_is_explained() {
    let folder = folder_with(&[("main.td", "include \"entry.td\"\ninclude \"regsiters.td\""), ("registers.td", "")]);
    let run = run_in(folder.path());
    let helps: Vec<_> = run.errors().map(|error| error.notes.last().unwrap().clone()).collect();
    assert_eq!(helps, ["lib/entry.td", "registers.td"].map(|path| Note::Help(format!("did you mean `{path}`?"))));
    for (path, why) in [("absent.td", "there is no such file"), ("", "it is a folder")] {
        let run = Run::new(&Input::File(folder.path().join(path)), &Options::default());
        assert!(run.only_error().message.ends_with(why));
    }
}

#[test]
fn files_are_read_as_editors_save_them() {
    let (saved, text) = ("// caf\u{e9}\r\ndef a;\rdef b;", "// caf\u{e9}\ndef a;\ndef b;");
    let marked = format!("\u{feff}{saved}");
    let mut encodings = vec![saved.chars().map(|letter| letter as u8).collect::<Vec<u8>>()];
    for saved in [saved, &marked] {
        encodings.push(saved.into());
        encodings.push(saved.encode_utf16().flat_map(u16::to_le_bytes).collect());
        encodings.push(saved.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    let folder = folder_with(&[]);
    for bytes in encodings {
        assert_eq!(decode_text(&bytes), text);
        fs::write(folder.path().join("main.td"), bytes).unwrap();
        assert_eq!(names(&run_in(folder.path())), ["a", "b"]);
    }
}
