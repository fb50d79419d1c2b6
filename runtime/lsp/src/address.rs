//! Which file a URI means, and the copies of the library that give its files a URI.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use isakit_dsl::Unsaved;
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// One file, however its path is spelt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// By its real path.
    Disk(PathBuf),
    /// By its path in the library.
    Library(String),
    /// Text that has never been saved, by its URI.
    Buffer(String),
}

impl Address {
    pub fn of_path(path: &Path) -> Self {
        Self::Disk(Unsaved::real_path(path))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Disk(path) = self { Some(path) } else { None }
    }
}

/// The path of a `file:` URI.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    Some(percent_decode_str(path).decode_utf8().ok()?.as_ref().into())
}

fn uri_of(path: &Path) -> Option<Uri> {
    Some(format!("file://{}", utf8_percent_encode(path.to_str()?, ESCAPED)).into())
}

/// The embedded library, and the folder for copies of it.
pub struct Library {
    pub files: &'static [(&'static str, &'static str)],
    pub folder: Option<PathBuf>,
}

impl Library {
    pub fn address(&self, uri: &Uri) -> Address {
        let Some(path) = path_of(uri) else { return Address::Buffer(uri.0.clone()) };
        let path = Unsaved::real_path(&path);
        let inside = self.folder.as_ref().and_then(|folder| path.strip_prefix(folder.canonicalize().ok()?).ok());
        match self.files.iter().find(|(name, _)| inside == Some(Path::new(name))) {
            Some(&(name, _)) => Address::Library(name.to_owned()),
            None => Address::Disk(path),
        }
    }

    /// `None` for a file of the library that cannot be written.
    pub fn uri(&self, address: &Address) -> Option<Uri> {
        match address {
            Address::Disk(path) => uri_of(path),
            Address::Buffer(uri) => Some(uri.as_str().into()),
            Address::Library(name) => {
                let (_, text) = self.files.iter().find(|(known, _)| known == name)?;
                let path = self.folder.as_ref()?.join(name);
                copy(&path, text).ok().and_then(|()| uri_of(&path))
            }
        }
    }
}

/// The copy is read-only, since no edit of it would count.
fn copy(path: &Path, text: &str) -> io::Result<()> {
    if path.metadata().is_ok_and(|found| found.len() == text.len() as u64 && found.permissions().readonly()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    let mut permissions = file.as_file().metadata()?.permissions();
    permissions.set_readonly(true);
    file.as_file().set_permissions(permissions)?;
    file.persist(path)?;
    Ok(())
}
