//! The system calls that take a path. cap-std resolves each, so that none leaves the program's folder.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_std::fs::{Dir, OpenOptions};

use super::call::{Answer, Call, Errno};
use super::descriptors::{Descriptors, Open};
use super::status::Status;
use crate::environment::Folder;

/// `AT_FDCWD`.
pub const WORKING_FOLDER: u64 = -100_i64 as u64;
/// `AT_SYMLINK_NOFOLLOW`.
pub const NO_FOLLOW: u64 = 0x100;

/// How a file is opened.
#[derive(Clone, Copy)]
pub struct Flags {
    /// As Linux numbers them.
    pub bits: u64,
    pub is_newlib: bool,
}

impl Flags {
    pub const WRITE_ONLY: u64 = 1;
    const ACCESS: u64 = 3;
    const CREATE: u64 = 0o100;
    const EXCLUSIVE: u64 = 0o200;
    const TRUNCATE: u64 = 0o1000;
    const APPEND: u64 = 0o2000;
    const FOLDER: u64 = 0o200_000;

    pub fn linux(bits: u64) -> Self {
        Self { bits, is_newlib: false }
    }

    /// Some builds of newlib pass Linux's flags, and others their own, in which `CREATE`'s bit is never set.
    pub fn newlib(bits: u64) -> Self {
        const OWN: [(u64, u64); 4] =
            [(0x8, Flags::APPEND), (0x200, Flags::CREATE), (0x400, Flags::TRUNCATE), (0x800, Flags::EXCLUSIVE)];
        let translated = OWN.iter().filter(|(own, _)| bits & own != 0).fold(bits & Self::ACCESS, |all, it| all | it.1);
        Self { bits: if bits & Self::CREATE == 0 { translated } else { bits }, is_newlib: true }
    }

    fn has(self, flag: u64) -> bool {
        self.bits & flag != 0
    }
}

pub struct Paths {
    folder: Option<Folder>,
    pub refused: Option<PathBuf>,
}

/// A path, and the folder that it starts from and must stay in.
pub struct Location {
    dir: Dir,
    path: PathBuf,
}

impl Paths {
    pub fn new(folder: Option<Folder>) -> Self {
        Self { folder, refused: None }
    }

    /// The path at `address`, from the folder with the descriptor `base`.
    pub fn at(&mut self, files: &Descriptors, call: &Call<'_>, base: u64, address: u64) -> Answer<Location> {
        let path = host_path(call.string(address)?)?;
        let Some(folder) = &self.folder else { return Err(self.refuse(path)) };
        let location = if let Some(inside) = folder.paths.iter().find_map(|root| path.strip_prefix(root).ok()) {
            Location { dir: folder.dir.try_clone()?, path: Path::new(".").join(inside) }
        } else if base as i32 == WORKING_FOLDER as i32 {
            Location { dir: folder.dir.try_clone()?, path: path.to_owned() }
        } else if let Open::Folder(dir) = &**files.get(base)? {
            Location { dir: dir.try_clone()?, path: path.to_owned() }
        } else {
            return Err(Errno::NOTDIR);
        };
        Ok(location)
    }

    pub fn open(&mut self, files: &mut Descriptors, call: &Call<'_>, base: u64, address: u64, flags: Flags) -> Answer {
        let location = self.at(files, call, base, address)?;
        match location.open(flags) {
            Ok(open) => files.add(Rc::new(open), 0),
            // The host's own refusals have a number, and cap-std's have none.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none() => {
                Err(self.refuse(&location.path))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub fn status(
        &mut self,
        files: &Descriptors,
        call: &Call<'_>,
        base: u64,
        address: u64,
        flags: u64,
    ) -> Answer<Status> {
        const EMPTY_PATH: u64 = 0x1000;
        if flags & EMPTY_PATH != 0 && (address == 0 || call.string(address)?.is_empty()) {
            return files.status(base);
        }
        let Location { dir, path } = self.at(files, call, base, address)?;
        Ok(Status::of_file(&if flags & NO_FOLLOW == 0 { dir.metadata(path) } else { dir.symlink_metadata(path) }?))
    }

    pub fn rename(&mut self, files: &Descriptors, call: &Call<'_>, flags: u64) -> Answer {
        let [from_base, from, to_base, to, ..] = call.arguments;
        let (from, to) = (self.at(files, call, from_base, from)?, self.at(files, call, to_base, to)?);
        if flags == 0 { done(from.dir.rename(from.path, &to.dir, to.path)) } else { Err(Errno::INVAL) }
    }

    fn refuse(&mut self, path: &Path) -> Errno {
        self.refused = Some(path.to_owned());
        Errno::ACCES
    }
}

impl Location {
    pub fn make_folder(&self) -> Answer {
        done(self.dir.create_dir(&self.path))
    }

    pub fn remove(&self, flags: u64) -> Answer {
        const FOLDER: u64 = 0x200;
        done(if flags & FOLDER == 0 { self.dir.remove_file(&self.path) } else { self.dir.remove_dir(&self.path) })
    }

    pub fn check_access(&self, mode: u64) -> Answer {
        const WRITE: u64 = 2;
        let is_read_only = self.dir.metadata(&self.path)?.permissions().readonly();
        if is_read_only && mode & WRITE != 0 { Err(Errno::ACCES) } else { Ok(0) }
    }

    fn open(&self, flags: Flags) -> io::Result<Open> {
        let Self { dir, path } = self;
        let (reads, writes) = (flags.bits & Flags::ACCESS != Flags::WRITE_ONLY, flags.has(Flags::ACCESS));
        if flags.has(Flags::FOLDER) || !writes && dir.is_dir(path) {
            return dir.open_dir(path).map(Open::Folder);
        }
        let is_new = flags.has(Flags::CREATE) && flags.has(Flags::EXCLUSIVE);
        // Rust creates only a file that it may write, and truncates none that it appends to.
        let creates = is_new || flags.has(Flags::CREATE) && (writes || !dir.exists(path));
        let (appends, truncates) = (writes && flags.has(Flags::APPEND), writes && flags.has(Flags::TRUNCATE));
        let mut options = OpenOptions::new();
        options.read(reads).write(writes || creates).append(appends).truncate(truncates && !appends);
        let file = dir.open_with(path, options.create(creates).create_new(is_new))?;
        if truncates && appends {
            file.set_len(0)?;
        }
        Ok(Open::File(file, flags))
    }
}

fn done(outcome: io::Result<()>) -> Answer {
    Ok(outcome.map(|()| 0)?)
}

fn host_path(bytes: &[u8]) -> Answer<&Path> {
    #[cfg(unix)]
    let text = Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
    #[cfg(not(unix))]
    let text = str::from_utf8(bytes).ok();
    text.filter(|text| !text.is_empty()).map(Path::new).ok_or(Errno::NOENT)
}
