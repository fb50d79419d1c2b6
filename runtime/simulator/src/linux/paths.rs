//! The system calls that take a path. cap-std resolves each, so that none leaves the program's folder.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_primitives::fs::{AccessModes, AccessType};
use cap_std::fs::{Dir, DirBuilder, DirBuilderExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use rustix::fs::OFlags;

use super::call::{Answer, Call, Errno, int};
use super::descriptors::{Convention, Descriptor, Descriptors};
use super::modes::{self, CreationMask};
use super::open_file::OpenFile;
use super::open_flags::OpenFlags;
use super::status::Status;
use crate::environment::Folder;

/// `AT_FDCWD`.
pub const WORKING_FOLDER: u64 = -100_i64 as u64;
/// `AT_SYMLINK_NOFOLLOW`.
pub const NO_FOLLOW: u64 = 0x100;
/// `AT_EMPTY_PATH`.
const EMPTY_PATH: u64 = 0x1000;

pub struct Paths {
    folder: Option<Folder>,
    pub mask: CreationMask,
    pub refused: Option<PathBuf>,
}

/// A path, and the folder that it starts from and must stay in.
pub struct Location {
    dir: Dir,
    path: PathBuf,
}

impl Paths {
    pub fn new(folder: Option<Folder>) -> Self {
        Self { folder, mask: CreationMask::default(), refused: None }
    }

    /// The path at `address`, from the folder with the descriptor `base`.
    pub fn at(&mut self, files: &Descriptors, call: &Call<'_>, base: u64, address: u64) -> Answer<Location> {
        let text = Some(call.string(address)?).filter(|text| !text.is_empty()).ok_or(Errno::NOENT)?;
        self.locate(files, base, Path::new(OsStr::from_bytes(text)))
    }

    pub fn locate(&mut self, files: &Descriptors, base: u64, path: &Path) -> Answer<Location> {
        let Some(folder) = &self.folder else { return Err(self.refuse(path)) };
        let location = if let Some(inside) = folder.paths.iter().find_map(|root| path.strip_prefix(root).ok()) {
            let mut inside = Path::new(".").join(inside);
            inside.extend(path.as_os_str().as_bytes().ends_with(b"/").then_some(""));
            Location { dir: folder.dir.try_clone()?, path: inside }
        } else if int(base) == int(WORKING_FOLDER) {
            Location { dir: folder.dir.try_clone()?, path: path.to_owned() }
        } else if let OpenFile::Folder(dir, _) = files.get(base)? {
            Location { dir: Dir::from_std_file(dir.try_clone()?), path: path.to_owned() }
        } else {
            return Err(Errno::NOTDIR);
        };
        Ok(location)
    }

    pub fn open(&mut self, at: &Location, flags: OpenFlags, mode: u64, convention: Convention) -> Answer<Descriptor> {
        let is_temporary = flags.contains(OpenFlags::TEMPORARY);
        let creates = is_temporary || flags.contains(OpenFlags::CREATE);
        let mode = if creates { self.mask.apply(modes::checked(mode)?) } else { 0 };
        let lacks_bits = self.mask.lost(mode) != 0 && (is_temporary || !at.dir.exists(&at.path));

        let mut options = OpenOptions::new();
        options.read(flags.reads()).write(flags.writes()).mode(mode);
        options.follow(FollowSymlinks::follow(!flags.contains(OpenFlags::NO_FOLLOW)));
        // Rust's own options allow fewer of their combinations than Linux does.
        let terminal = if flags.contains(OpenFlags::PATH) { OFlags::empty() } else { OFlags::NOCTTY };
        options.custom_flags((flags.for_host() | terminal).bits() as i32);
        let file = self.attempt(at, at.dir.open_with(&at.path, &options))?;
        if lacks_bits {
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        let closes_on_exec = flags.contains(OpenFlags::CLOSE_ON_EXEC);
        Ok(Descriptor { file: Rc::new(OpenFile::new(file.into_std())?), closes_on_exec, convention })
    }

    pub fn status(
        &mut self,
        files: &Descriptors,
        call: &Call<'_>,
        base: u64,
        address: u64,
        flags: u64,
    ) -> Answer<Status> {
        let at = match flags & EMPTY_PATH != 0 && (address == 0 || call.string(address)?.is_empty()) {
            true if int(base) != int(WORKING_FOLDER) => return files.get(base)?.status(),
            true => self.locate(files, base, Path::new("."))?,
            false => self.at(files, call, base, address)?,
        };
        let found = if flags & NO_FOLLOW == 0 { at.dir.metadata(&at.path) } else { at.dir.symlink_metadata(&at.path) };
        Ok(Status::of_file(&self.attempt(&at, found)?))
    }

    pub fn rename(&mut self, files: &Descriptors, call: &Call<'_>, flags: u64) -> Answer {
        let [from_base, from, to_base, to, ..] = call.arguments;
        let (from, to) = (self.at(files, call, from_base, from)?, self.at(files, call, to_base, to)?);
        if int(flags) == 0 { self.rename_to(&from, &to) } else { Err(Errno::INVAL) }
    }

    pub fn rename_to(&mut self, from: &Location, to: &Location) -> Answer {
        self.attempt(from, from.dir.symlink_metadata(&from.path))?;
        self.attempt(to, from.dir.rename(&from.path, &to.dir, &to.path)).map(|()| 0)
    }

    pub fn make_folder(&mut self, at: &Location, mode: u64) -> Answer {
        let mode = self.mask.apply(mode as u32 & 0o1777);
        self.attempt(at, at.dir.create_dir_with(&at.path, DirBuilder::new().mode(mode)))?;
        if self.mask.lost(mode) != 0 {
            let given = at.dir.metadata(&at.path)?.permissions().mode();
            at.dir.set_permissions(&at.path, Permissions::from_mode(given | mode))?;
        }
        Ok(0)
    }

    pub fn change_mode(&mut self, at: &Location, mode: u64) -> Answer {
        self.attempt(at, at.dir.set_permissions(&at.path, Permissions::from_mode(modes::checked(mode)?))).map(|()| 0)
    }

    pub fn remove(&mut self, at: &Location, flags: u64) -> Answer {
        const FOLDER: i32 = 0x200;
        match int(flags) {
            0 => self.attempt(at, at.dir.remove_file(&at.path)).map(|()| 0),
            FOLDER => self.attempt(at, at.dir.remove_dir(&at.path)).map(|()| 0),
            _ => Err(Errno::INVAL),
        }
    }

    pub fn check_access(&mut self, at: &Location, mode: u64, flags: u64) -> Answer {
        let wanted = match int(mode) {
            0 => AccessType::Exists,
            1..=7 => AccessType::Access(AccessModes {
                readable: mode & 4 != 0,
                writable: mode & 2 != 0,
                executable: mode & 1 != 0,
            }),
            _ => return Err(Errno::INVAL),
        };
        // cap-std's `access` would follow a last link out of the folder.
        let allowed = match flags & NO_FOLLOW {
            0 => at.dir.canonicalize(&at.path).and_then(|path| at.dir.access(path, wanted)),
            _ => at.dir.access_symlink(&at.path, wanted),
        };
        self.attempt(at, allowed).map(|()| 0)
    }

    fn attempt<T>(&mut self, at: &Location, outcome: io::Result<T>) -> Answer<T> {
        outcome.map_err(|error| {
            // The host's own refusals have a number, and cap-std's have none.
            let leads_out = error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none();
            if leads_out { self.refuse(&at.path) } else { error.into() }
        })
    }

    fn refuse(&mut self, path: &Path) -> Errno {
        self.refused = Some(path.to_owned());
        Errno::ACCES
    }
}
