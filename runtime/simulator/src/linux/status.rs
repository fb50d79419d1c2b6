//! What `stat` and `statx` say of a file.

use cap_std::fs::{Metadata, MetadataExt};
use isakit_mc::machine::memory::PAGE;
use rustix::fs::{major, minor};

use super::call::{Answer, Call, pack};
use super::system;

/// Seconds and nanoseconds.
type Time = [i64; 2];

#[derive(Default)]
pub struct Status {
    device: u64,
    inode: u64,
    mode: u64,
    links: u64,
    user: u64,
    group: u64,
    /// The device that the file stands for.
    special: u64,
    size: u64,
    block_size: u64,
    blocks: u64,
    accessed: Time,
    modified: Time,
    changed: Time,
}

impl Status {
    pub fn of_pipe() -> Self {
        const PIPE: u64 = 0o010_000;
        let (user, group) = (system::user(), system::group());
        Self { mode: PIPE | 0o600, links: 1, user, group, block_size: PAGE, ..Self::default() }
    }

    pub fn of_file(found: &Metadata) -> Self {
        Self {
            device: found.dev(),
            inode: found.ino(),
            mode: found.mode().into(),
            links: found.nlink(),
            user: found.uid().into(),
            group: found.gid().into(),
            special: found.rdev(),
            size: found.size(),
            block_size: found.blksize(),
            blocks: found.blocks(),
            accessed: [found.atime(), found.atime_nsec()],
            modified: [found.mtime(), found.mtime_nsec()],
            changed: [found.ctime(), found.ctime_nsec()],
        }
    }

    /// RV64's `struct stat`. Linux has none on RV32, where newlib uses the same layout.
    pub fn write_stat(&self, call: &mut Call<'_>, address: u64) -> Answer {
        let identity =
            [(8, self.device), (8, self.inode), (4, self.mode), (4, self.links), (4, self.user), (4, self.group)];
        let sizes = [(16, self.special), (8, self.size), (8, self.block_size), (8, self.blocks)];
        let times = timestamps([self.accessed, self.modified, self.changed]);
        call.put(address, &pack(identity.into_iter().chain(sizes).chain(times).chain([(8, 0)])))
    }

    pub fn write_statx(&self, call: &mut Call<'_>, address: u64) -> Answer {
        const BASIC_FIELDS: u64 = 0x7ff;
        let identity = [(4, BASIC_FIELDS), (12, self.block_size), (4, self.links), (4, self.user), (4, self.group)];
        let sizes = [(4, self.mode), (8, self.inode), (8, self.size), (16, self.blocks)];
        let times = timestamps([self.accessed, Time::default(), self.changed, self.modified]);
        let devices =
            [self.special, self.device].into_iter().flat_map(|it| [(4, major(it).into()), (4, minor(it).into())]);
        call.put(address, &pack(identity.into_iter().chain(sizes).chain(times).chain(devices).chain([(112, 0)])))
    }
}

fn timestamps(times: impl IntoIterator<Item = Time>) -> impl Iterator<Item = (usize, u64)> {
    times.into_iter().flatten().map(|field| (8, field as u64))
}
