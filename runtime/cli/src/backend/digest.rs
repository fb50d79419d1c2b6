//! The hashes that name and guard what is in the cache.

use std::fmt;
use std::path::Path;
use std::time::UNIX_EPOCH;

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

    /// Tells one program from another by path, size and time, which is far quicker than reading or running it.
    pub fn of_program(path: &Path) -> std::io::Result<Self> {
        let found = path.metadata()?;
        let time = found.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Ok(Self::of([path.as_os_str().as_encoded_bytes(), &found.len().to_le_bytes(), &time.to_le_bytes()]))
    }

    /// The inverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let digest = Self(u128::from_str_radix(text, 16).ok()?.to_be_bytes());
        (digest.to_string() == text).then_some(digest)
    }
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
