//! What `stat` and `statx` say of a file.

use std::io;
use std::time::Duration;

use cap_std::fs::Metadata;
use cap_std::time::SystemTime;

use super::call::{Answer, Call, pack};
use super::{IDENTITY, time};
use crate::memory::PAGE;

const PIPE: u64 = 0o010_000;
const TERMINAL: u64 = 0o020_000;
const FOLDER: u64 = 0o040_000;
const REGULAR: u64 = 0o100_000;
const LINK: u64 = 0o120_000;
const SECTOR: u64 = 512;

#[derive(Default)]
pub struct Status {
    mode: u64,
    inode: u64,
    size: u64,
    accessed: Duration,
    modified: Duration,
}

impl Status {
    pub fn of_stream(is_terminal: bool) -> Self {
        Self { mode: if is_terminal { TERMINAL } else { PIPE } | 0o600, ..Self::default() }
    }

    pub fn of_file(metadata: &Metadata) -> Self {
        let mode = match metadata.file_type() {
            kind if kind.is_dir() => FOLDER | 0o755,
            kind if kind.is_symlink() => LINK | 0o777,
            kind if !kind.is_file() => PIPE | 0o600,
            _ if metadata.permissions().readonly() => REGULAR | 0o444,
            _ => REGULAR | 0o644,
        };
        #[cfg(unix)]
        let inode = cap_std::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        let time = |time: io::Result<SystemTime>| time.map_or(Duration::ZERO, |it| time::since_epoch(it.into_std()));
        Self {
            mode,
            inode,
            size: metadata.len(),
            accessed: time(metadata.accessed()),
            modified: time(metadata.modified()),
        }
    }

    /// RV64's `struct stat`. Linux has none on RV32, where newlib uses the same layout.
    pub fn write_stat(&self, call: &mut Call<'_>, address: u64) -> Answer {
        let identity = [(8, 0), (8, self.inode), (4, self.mode), (4, 1), (4, IDENTITY), (4, IDENTITY), (16, 0)];
        let sizes = [(8, self.size), (8, PAGE), (8, self.size.div_ceil(SECTOR))];
        let times = [self.accessed, self.modified, self.modified].into_iter().flat_map(timestamp);
        call.put(address, &pack(identity.into_iter().chain(sizes).chain(times).chain([(8, 0)])))
    }

    pub fn write_statx(&self, call: &mut Call<'_>, address: u64) -> Answer {
        const BASIC_FIELDS: u64 = 0x7ff;
        let identity = [(4, BASIC_FIELDS), (4, PAGE), (8, 0), (4, 1), (4, IDENTITY), (4, IDENTITY), (4, self.mode)];
        let sizes = [(8, self.inode), (8, self.size), (8, self.size.div_ceil(SECTOR)), (8, 0)];
        let times = [self.accessed, Duration::ZERO, self.modified, self.modified].into_iter().flat_map(timestamp);
        call.put(address, &pack(identity.into_iter().chain(sizes).chain(times).chain([(128, 0)])))
    }
}

fn timestamp(time: Duration) -> [(usize, u64); 2] {
    [(8, time.as_secs()), (8, time.subsec_nanos().into())]
}
