//! The hashes that name and guard what is in the cache.

use std::fmt;
use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Digest(pub [u8; Self::SIZE]);

impl Digest {
    pub const SIZE: usize = 16;

    /// Where one part ends and the next begins counts too.
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(part.as_ref()).update(&(part.as_ref().len() as u64).to_le_bytes());
        }
        let mut digest = [0; Self::SIZE];
        hasher.finalize_xof().fill(&mut digest);
        Self(digest)
    }

    /// Tells one program from another by path, size and times, which is far quicker than reading or running it.
    pub fn of_program(path: &Path) -> std::io::Result<Self> {
        let found = path.metadata()?;
        let marks = format!("{} {:?} {:?}", found.len(), found.modified()?, status_change(&found));
        Ok(Self::of([path.as_os_str().as_encoded_bytes(), marks.as_bytes()]))
    }

    /// The inverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let digest = Self(u128::from_str_radix(text, 16).ok()?.to_be_bytes());
        (digest.to_string() == text).then_some(digest)
    }
}

/// Unlike the time of the last write, this is one that no installer can set.
#[cfg(unix)]
fn status_change(file: &Metadata) -> impl fmt::Debug {
    use std::os::unix::fs::MetadataExt;

    (file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn status_change(file: &Metadata) -> impl fmt::Debug {
    file.created().ok()
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
