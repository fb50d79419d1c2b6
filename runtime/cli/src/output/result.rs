//! Writes a report to the file that an option names.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use isakit_dsl::Diagnostic;

use crate::input::is_stream;
use crate::session::{Outcome, Session};
use crate::wording::{error, io_error};

/// Fails if writing one of the `results` would cost an input, or another of them.
pub fn spare_inputs<'p>(
    results: impl IntoIterator<Item = &'p Option<PathBuf>>,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Result<(), Diagnostic> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let is_kept = |path: &&PathBuf| !is_stream(path) && (path.is_file() || !path.exists());
    let mut taken: Vec<_> = inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in results.into_iter().flatten().filter(is_kept) {
        if resolved(path).is_some_and(|own| taken.contains(&own)) {
            let message = format!("`{}` is named twice, and a report would overwrite it", path.display());
            return Err(error(message).help("give the report another name"));
        }
        taken.extend(resolved(path));
    }
    Ok(())
}

/// `-` is standard output.
pub fn write_result(session: &Session, path: &Path, text: &str) -> Outcome {
    if is_stream(path) {
        return session.print(|out| out.write_all(text.as_bytes()));
    }
    Ok(write_whole(path, text).map_err(|cause| io_error("write", path, &cause))?)
}

/// Leaves no file that is cut short. It writes in place, because the path may be a link, a pipe or a device.
fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let mut file = std::fs::File::create(path)?;
    file.write_all(text.as_bytes()).inspect_err(|_| {
        if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let _ = std::fs::remove_file(path);
        }
    })
}
