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
    let encodings: [Vec<u8>; 4] = [
        saved.into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for bytes in encodings {
        assert_eq!(decode_text(&bytes), text);
        assert_eq!(names(&run_on(&bytes)), ["a", "b"]);
    }
}

fn run_on(bytes: &[u8]) -> Run {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("main.td"), bytes).unwrap();
    run_in(folder.path())
}

#[test]
fn an_invalid_byte_does_no_harm_in_a_comment_or_in_skipped_text() {
    let text = b"// caf\xe9\ndef a { code c = [{ 1 /* \xe9 */ // \xe9\n }]; } /* \xff */\n#ifdef NO\n\"\xe9\"\n#endif // \xe9\n";
    assert_eq!(names(&run_on(text)), ["a"]);
}

#[test]
fn an_invalid_byte_that_matters_is_named() {
    let cases: [(&[u8], &str); 7] = [
        (b"def caf\xe9;", "0xE9 in column 8"),
        (b"/* \xe8 \xef\xbf\xbd */ def a { string s = \"\xb5s\"; }", "0xB5 in column 31"),
        (b"def a { code c = [{ a \x96 1 }]; }", "0x96 in column 23"),
        (b"include \"caf\xe9.td\"", "0xE9 in column 13"),
        (b"#define CAF\xc9", "0xC9 in column 12"),
        (b"#ifdef NO\n\xa0#else\ndef a;\n#endif", "0xA0 in column 1"),
        (b"#ifdef NO\n#else\xa0\ndef a;\n#endif", "0xA0 in column 6"),
    ];
    for (text, place) in cases {
        let run = run_on(text);
        run.only_error();
        let said = run.rendered();
        assert!(said.contains(&format!("the byte {place} is not UTF-8: save the file as UTF-8")), "{said}");
    }
}

#[test]
fn utf16_with_no_mark_is_named() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let run = run_on(&"// a\ndef a;".encode_utf16().flat_map(order).collect::<Vec<_>>());
        run.only_error();
        assert!(run.rendered().contains("UTF-16 with no byte order mark"), "{}", run.rendered());
    }
}
