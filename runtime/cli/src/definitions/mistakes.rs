//! What to say when the word in the place of ISA names something else.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use isakit_dsl::Diagnostic;

use crate::input::ELF_MAGIC;
use crate::wording::{error, list};

/// Those of the files that other arguments name.
const OTHER_EXTENSIONS: [&str; 10] = ["c", "cc", "cpp", "cxx", "h", "s", "S", "golden", "csv", "tsv"];

/// Refuses a missing file, a folder and a compiled program.
pub fn require_file(path: &Path) -> Result<(), Diagnostic> {
    let unreadable = |why: &str| error(format!("cannot read `{}`: {why}", path.display()));
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            Err(with_guess(unreadable("there is no such file"), path, meant_by(path)))
        }
        Ok(found) if found.is_dir() => {
            Err(with_guess(unreadable("it is a folder"), path, isa_files(path).into_iter().next()))
        }
        Ok(found) if found.is_file() && is_elf(path) => Err(not_definitions(path)),
        _ => Ok(()),
    }
}

/// Refuses a file whose name says that it holds no definitions.
pub fn refuse_other_kinds(path: &Path) -> Result<(), Diagnostic> {
    let is_other = path.extension().is_some_and(|extension| OTHER_EXTENSIONS.iter().any(|other| extension == *other));
    if is_other { Err(not_definitions(path)) } else { Ok(()) }
}

fn is_elf(path: &Path) -> bool {
    let mut start = [0; ELF_MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == ELF_MAGIC
}

fn not_definitions(path: &Path) -> Diagnostic {
    error(format!("`{}` is in the place of the ISA, and is no `.isa` file", path.display())).help(what_isa_is())
}

fn what_isa_is() -> String {
    let stock: Vec<&str> = isakit_defs::stock_targets().collect();
    format!("the ISA comes first: a `.isa` file, or one of the stock targets {}", list(&stock))
}

/// `guess` is a file that `path` leads to. Without one, a file beside `path` may be spelt much like it.
fn with_guess(refusal: Diagnostic, path: &Path, guess: Option<PathBuf>) -> Diagnostic {
    if let Some(guess) = guess {
        return refusal.help(format!("did you mean `{}`?", guess.display()));
    }
    let neighbours = path.parent().map(isa_files).unwrap_or_default();
    let refusal = refusal.suggest(&path.to_string_lossy(), neighbours.iter().filter_map(|it| it.to_str()));
    if path.extension().is_some_and(|extension| extension == "isa") { refusal } else { refusal.help(what_isa_is()) }
}

/// The file whose extension has been left out, or its folder, which `isakit new` names after it.
fn meant_by(path: &Path) -> Option<PathBuf> {
    let whole = path.with_extension("isa");
    let inside = path.with_extension("").join(whole.file_name()?);
    [whole, inside].into_iter().find(|it| it.is_file())
}

fn isa_files(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| folder.join(entry.file_name()));
    let mut found: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|it| it == "isa")).collect();
    found.sort();
    found
}
