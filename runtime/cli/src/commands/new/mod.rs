//! `isakit new`: a folder to start from.

use std::fs;
use std::io;
use std::path::Path;

use crate::arguments::New;
use crate::session::{Outcome, Session, error, io_error};

/// Stands for the folder's name, in the files' names and text.
const NAME: &str = "NAME";
const FILES: [(&str, &str); 3] = [
    ("NAME.isa", include_str!("NAME.isa")),
    ("NAME.golden", include_str!("NAME.golden")),
    ("main.c", include_str!("main.c")),
];

pub fn run(session: &Session, arguments: &New) -> Outcome {
    let folder = &arguments.folder;
    let name = folder.file_name().and_then(|name| name.to_str()).filter(|name| !name.contains(char::is_control));
    let Some(name) = name else {
        return Err(error(format!("`{}` does not end in a name for the files", folder.display())).into());
    };
    let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if folder.symlink_metadata().is_ok() && !is_empty {
        return Err(error(format!("`{}` exists already", folder.display())).help("choose another name").into());
    }
    write(folder, name).map_err(|cause| io_error("write", folder, &cause))?;
    let shown = folder.display();
    session.say(format_args!(
        "{shown}: {name}.isa, {name}.golden and main.c written\n\
         In that folder, try:\n  isakit verify {name}.isa\n  isakit run {name}.isa main.c"
    ))
}

/// All the files, or none.
fn write(folder: &Path, name: &str) -> io::Result<()> {
    let path = |file: &str| folder.join(file.replace(NAME, name));
    fs::create_dir_all(folder)?;
    FILES.iter().try_for_each(|(file, text)| fs::write(path(file), text.replace(NAME, name))).inspect_err(|_| {
        FILES.iter().for_each(|(file, _)| drop(fs::remove_file(path(file))));
    })
}
