//! `isakit lsp`: the language server.

use isakit_lsp::{Ending, Settings};

use crate::arguments::Lsp;
use crate::session::{Outcome, Stop};
use crate::wording::{error, reason};
use crate::{backend, definitions};

pub fn run(arguments: &Lsp) -> Outcome {
    let program = std::env::current_exe()
        .map_err(|cause| error(format!("cannot find the path of isakit itself: {}", reason(&cause))))?;
    let mut options = definitions::options(&arguments.preprocessor);
    // The editor is told of files by their absolute paths.
    for folder in &mut options.include_dirs {
        *folder = std::path::absolute(&*folder).unwrap_or_else(|_| folder.clone());
    }
    match isakit_lsp::serve(Settings { options, program, library_folder: backend::library_folder() }) {
        Ending::Orderly => Ok(()),
        Ending::Abrupt => Err(Stop::Reported),
    }
}
