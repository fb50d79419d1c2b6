//! Reads the files that a command line names.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use isakit_dsl::{Diagnostic, FileId, Input, Origin};

use crate::session::Session;
use crate::wording::{error, io_error, note};

pub const ELF_MAGIC: &[u8] = b"\x7fELF";
const MOST_BYTES: u64 = 4 << 30;
/// As for TableGen.
const MOST_TEXT_BYTES: u64 = 256 << 20;

/// Whether the path stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The name that messages give a file.
pub fn name_of(path: &Path) -> String {
    if is_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of standard input.
pub fn read_bytes(session: &mut Session, path: &Path) -> Result<Vec<u8>, Diagnostic> {
    read_up_to(session, path, MOST_BYTES)
}

fn read_up_to(session: &mut Session, path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    if is_stream(path) && session.is_interactive() && io::stdin().is_terminal() {
        session.report(note("reading standard input; end it with Ctrl-D"));
    }
    let (name, mut bytes) = (name_of(path), Vec::new());
    let too_long = || error(format!("`{name}` is too long: the limit is {} MiB", limit >> 20));
    let read = match is_stream(path) {
        true => io::stdin().take(limit + 1).read_to_end(&mut bytes),
        false if path.metadata().is_ok_and(|found| found.len() > limit) => return Err(too_long()),
        false => File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
    };
    let size = read.map_err(|cause| io_error("read", name.as_ref(), &cause))?;
    if size as u64 > limit { Err(too_long()) } else { Ok(bytes) }
}

/// TableGen from standard input.
pub fn piped(session: &mut Session) -> Result<Input, Diagnostic> {
    let path = Path::new("-");
    Ok(Input::Text { name: name_of(path), text: isakit_dsl::decode_text(&read_up_to(session, path, MOST_TEXT_BYTES)?) })
}

/// Reads a text file, so that diagnostics can point into it.
pub fn read_text(session: &mut Session, path: &Path) -> Result<FileId, Diagnostic> {
    let (name, bytes) = (name_of(path), read_up_to(session, path, MOST_TEXT_BYTES)?);
    if let Some(kind) = isakit_dsl::document_kind(&bytes) {
        let help = "if it is a spreadsheet, save it as CSV; from anything else, copy the text";
        return Err(error(format!("`{name}` is not text, but {kind}")).help(help));
    }
    let mut text = isakit_dsl::decode_text(&bytes);
    if let Some(help) = if_not_text(&bytes, &text) {
        return Err(error(format!("`{name}` is not text")).help(help));
    }
    if text.contains("\x1b[") {
        // Saved from a terminal, with its colours. An escape that is cut short must not take in later lines.
        text = text.lines().map(|line| format!("{}\n", anstream::adapter::strip_str(line))).collect();
    }
    let file = session.sources.add(name, isakit_dsl::plain_text(&text), Origin::User);
    session.sources.note_invalid_bytes(file, &bytes);
    Ok(file)
}

/// The same for a file of a few words, which a newcomer may well give in place of its name.
pub fn read_snippet(session: &mut Session, path: &Path) -> Result<FileId, Diagnostic> {
    read_text(session, path).map_err(|refusal| {
        if is_stream(path) || path.exists() || path.extension().is_some_and(|it| it.len() <= 3) {
            return refusal;
        }
        refusal.help(format!("if that is the input itself, pipe it in: `echo '{}' | isakit ...`", path.display()))
    })
}

/// What to do with a file that is something else.
fn if_not_text(bytes: &[u8], text: &str) -> Option<&'static str> {
    if bytes.starts_with(ELF_MAGIC) {
        Some("it is an ELF file, which `isakit disasm` lists")
    } else {
        text.contains('\0').then_some(
            "it holds a NUL byte; if it is bare machine code, `isakit disasm --raw` lists it; if it is UTF-16 with no \
             byte order mark, save it as UTF-8",
        )
    }
}
