//! `isakit new`: a folder to start from.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use isakit_dsl::Diagnostic;

use crate::arguments::New;
use crate::output::{Action, Change, Transaction};
use crate::session::{Outcome, Session};
use crate::wording::error;

/// Stands for the folder's name, in the files' names.
const NAME: &str = "NAME";
/// Stands for the definitions, as a word of a Makefile's recipe.
const QUOTED: &str = "QUOTED";
const FILES: [(&str, &str); 4] = [
    ("NAME.isa", include_str!("NAME.isa")),
    ("NAME.golden", include_str!("NAME.golden")),
    ("main.c", include_str!("main.c")),
    ("Makefile", include_str!("Makefile")),
];

pub fn run(session: &Session, arguments: &New) -> Outcome {
    let folder = &arguments.folder;
    let name = name_in(folder)?;
    write(folder, &name)?;
    let (folder, name) = (folder.display(), name.to_string_lossy());
    let isa = as_argument(&format!("{name}.isa"));
    session.say(format_args!(
        "{folder}: {name}.isa, {name}.golden, main.c and Makefile written\n\
         In that folder, run `make`, or try:\n  isakit verify {isa}\n  isakit run {isa} main.c"
    ))
}

/// The folder's own name, even if the path is `.`.
fn name_in(folder: &Path) -> Result<OsString, Diagnostic> {
    let name =
        folder.file_name().map(OsStr::to_owned).or_else(|| Some(folder.canonicalize().ok()?.file_name()?.into()));
    let Some(name) = name.filter(|name| !name.to_string_lossy().contains(char::is_control)) else {
        return Err(error(format!("{folder:?} does not end in a name for the files")));
    };
    if folder.extension().is_some_and(|extension| extension == "isa") {
        let refusal = error(format!("`{}` names a file, and `new` makes a folder", folder.display()));
        let meant = as_argument(&folder.with_extension("").to_string_lossy());
        return Err(refusal.help(format!("run `isakit new {meant}`")));
    }
    Ok(name)
}

fn write(folder: &Path, name: &OsStr) -> Result<(), Diagnostic> {
    let taken = || error(format!("`{}` exists already", folder.display())).help("choose another name");
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        return Err(taken());
    }
    let transaction = Transaction::begin(folder)?;
    if !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(taken());
    }
    // `$()` keeps a backslash from meeting the one that escapes `#`.
    let quoted = as_argument(&format!("{}.isa", name.display())).replace('$', "$$").replace('#', "$()\\#");
    let files = FILES.map(|(file, text)| {
        let parts: Vec<&OsStr> = file.split(NAME).map(OsStr::new).collect();
        (parts.join(name), text.replace(QUOTED, &quoted))
    });
    transaction.commit(&files.each_ref().map(|(file, text)| Change { path: file.into(), action: Action::Create(text) }))
}

/// A path as it must be typed into a shell.
fn as_argument(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
}
