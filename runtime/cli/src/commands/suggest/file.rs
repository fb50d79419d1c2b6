//! The file that `suggest` writes, and its summary.

use std::io::Write;
use std::path::{Path, PathBuf};

use isakit_dsl::{Diagnostic, Input, Report, Sources};
use isakit_explorer::Binary;

use super::Subject;
use super::trial::Trial;
use crate::definitions::Definitions;
use crate::wording::{count, error, io_error};

/// The last line has a digest of the others after this.
const SEAL: &str = "// `isakit suggest` replaces this file only while it is unedited: ";
const MOST_LINES: usize = 6;

pub(super) struct Destination {
    path: PathBuf,
    folder: PathBuf,
    include: String,
}

fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{}\n", &blake3::hash(text.as_bytes()).to_hex()[..12])
}

/// The line that includes the definitions from a folder, or with none from anywhere.
pub(super) fn include(base: &Definitions, from: Option<&Path>) -> Result<String, Diagnostic> {
    let path = match &base.input {
        Input::File(path) => {
            let folder = folder_of(path)?;
            let relative = from.and_then(|from| pathdiff::diff_paths(&folder, from));
            relative.unwrap_or(folder).join(path.file_name().unwrap_or_default())
        }
        other => other.path().to_owned(),
    };
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text.ok_or_else(|| error(format!("an `include` cannot name `{}`", path.display())))?;
    Ok(format!("include \"{}\"\n", text.replace('\\', "\\\\").replace('"', "\\\"")))
}

fn folder_of(path: &Path) -> Result<PathBuf, Diagnostic> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().map_err(|cause| io_error("open the folder", folder, &cause))
}

fn is_read_by(base: &Definitions, file: &Path) -> bool {
    let mut sources = Sources::default();
    isakit_generator::check(&base.input, &base.options, &mut sources, &mut Report::default());
    sources.files().any(|it| Path::new(it.name()).canonicalize().is_ok_and(|path| path == file))
}

impl Destination {
    /// Fails at once if writing there would cost the user a file.
    pub fn new(path: &Path, base: &Definitions) -> Result<Self, Diagnostic> {
        let folder = folder_of(path)?;
        let destination = Self { include: include(base, Some(&folder))?, path: path.to_owned(), folder };
        if path.canonicalize().is_ok_and(|own| is_read_by(base, &own)) {
            return Err(error(format!("`{}` cannot include itself", path.display())).help("give `-o` another name"));
        }
        destination.require_ours().map(|()| destination)
    }

    fn require_ours(&self) -> Result<(), Diagnostic> {
        let is_unedited = |text: String| text.rsplit_once(SEAL).is_some_and(|(rest, _)| sealed(rest) == text);
        match self.path.symlink_metadata() {
            Ok(found) if !found.is_file() || !std::fs::read_to_string(&self.path).is_ok_and(is_unedited) => {
                let message = format!("`{}` is there already, and is not as `suggest` wrote it", self.path.display());
                Err(error(message).help("give `-o` another name, or delete it"))
            }
            _ => Ok(()),
        }
    }

    pub fn write(&self, text: &str) -> Result<(), Diagnostic> {
        self.require_ours()?;
        let _postponed = crate::interruption::postpone();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let written = builder.tempfile_in(&self.folder).and_then(|mut file| {
            file.write_all(sealed(text).as_bytes())?;
            file.persist(&self.path).map_err(|failure| failure.error)
        });
        written.map(drop).map_err(|cause| io_error("write", &self.path, &cause))
    }
}

impl Subject {
    /// Its first source file.
    fn name(&self) -> String {
        let is_source =
            |flag: &&std::ffi::OsString| !flag.as_encoded_bytes().starts_with(b"-") && Path::new(flag).is_file();
        let source = self.flags.iter().find(is_source).and_then(|path| Path::new(path).file_name());
        source.map_or("the program".to_owned(), |name| one_line(&name.to_string_lossy()))
    }
}

fn one_line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), "?")
}

/// A line for each program.
fn totals(trial: &Trial, subjects: &[Subject]) -> Vec<String> {
    let line = |(subject, now): (&Subject, &crate::experiment::Measured)| {
        let (before, after) = (subject.baseline.instructions, now.instructions);
        let saved = 100.0 * (1.0 - subject.share(after as i64));
        format!("{} runs {after} instructions in place of {before}, which saves {saved:.1}%", subject.name())
    };
    subjects.iter().zip(&trial.measured).map(line).collect()
}

pub(super) fn text(destination: &Destination, trial: &Trial, savings: &[Vec<i64>], subjects: &[Subject]) -> String {
    let binaries: Vec<_> = subjects.iter().map(|subject| Binary::read(&subject.file)).collect();
    let mut text = "// Suggested by isakit. With these instructions:\n".to_owned();
    text.extend(totals(trial, subjects).into_iter().map(|line| format!("//   {line}.\n")));
    text += "// Each one's saving is how many more instructions run when it alone is left out.\n\n";
    text += &destination.include;
    for ((candidate, definition), saved) in trial.candidates.iter().zip(&trial.definitions).zip(savings) {
        text += "\n";
        for ((subject, now), &saved) in
            subjects.iter().zip(&trial.measured).zip(saved).filter(|(_, saved)| **saved != 0)
        {
            let (share, runs) = (100.0 * subject.share(saved), now.count(&definition.mnemonic));
            text += &format!(
                "// In {} it runs {runs} times, and saves {saved} instructions ({share:.1}%).\n",
                subject.name()
            );
        }
        let mut lines = Vec::new();
        for line in candidate.places.iter().filter_map(|&(program, address)| binaries[program].line(address)) {
            lines.extend((lines.len() < MOST_LINES && !lines.contains(&line)).then_some(line));
        }
        let lines: Vec<_> = lines.iter().map(|line| one_line(&line.to_string())).collect();
        text.extend((!lines.is_empty()).then(|| format!("// From {}.\n", lines.join(", "))));
        text += &definition.text;
    }
    text + "\n"
}

pub(super) fn summary(path: &Path, trial: &Trial, savings: &[Vec<i64>], subjects: &[Subject]) -> String {
    let width = trial.definitions.iter().map(|it| it.mnemonic.len()).max().unwrap_or(0);
    let rows = trial.definitions.iter().zip(savings).map(|(definition, saved)| {
        let shares =
            saved.iter().zip(subjects).map(|(&saved, subject)| format!("{:6.1}%", 100.0 * subject.share(saved)));
        format!("  {:width$}{}  {}", definition.mnemonic, shares.collect::<String>(), definition.semantics)
    });
    let heading = format!("{}: {} written", path.display(), count(trial.definitions.len(), "instruction"));
    [heading].into_iter().chain(rows).chain(totals(trial, subjects)).collect::<Vec<_>>().join("\n")
}
