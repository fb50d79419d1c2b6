//! The permissions that a program gives its files, and its `umask`.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use rustix::fs::Mode;
use rustix::process::umask;

use super::call::{Answer, Errno};
use super::open_file::OpenFile;

const ACCESS: u32 = 0o777;

/// The host's mask belongs to the whole of its process, so the program's is kept apart. Until it is set, the two are one.
#[derive(Default)]
pub struct CreationMask(Option<Masks>);

#[derive(Clone, Copy)]
struct Masks {
    own: u32,
    host: u32,
}

impl CreationMask {
    /// `umask`.
    pub fn replace(&mut self, new: u64) -> u64 {
        let old = self.0.unwrap_or_else(|| {
            // It can only be read by setting it.
            let host = umask(Mode::RWXG | Mode::RWXO);
            umask(host);
            Masks { own: host.as_raw_mode(), host: host.as_raw_mode() }
        });
        self.0 = Some(Masks { own: new as u32 & ACCESS, ..old });
        old.own.into()
    }

    /// The mode to ask of the host for a new file.
    pub fn apply(&self, mode: u32) -> u32 {
        mode & !self.0.map_or(0, |masks| masks.own)
    }

    /// The bits that the host takes from such a mode, and that must be given back.
    pub fn lost(&self, mode: u32) -> u32 {
        mode & self.0.map_or(0, |masks| masks.host)
    }
}

/// A program may make no file that runs with the rights of its owner or group, since those reach outside its folder.
pub fn checked(mode: u64) -> Answer<u32> {
    let mode = mode as u32 & 0o7777;
    if Mode::from_raw_mode(mode).intersects(Mode::SUID | Mode::SGID) { Err(Errno::PERM) } else { Ok(mode) }
}

/// `fchmod`. A standard stream is not the program's to change.
pub fn change(file: &OpenFile, mode: u64) -> Answer {
    let (OpenFile::File(file) | OpenFile::Folder(file, _)) = file else { return Err(Errno::PERM) };
    Ok(file.set_permissions(Permissions::from_mode(checked(mode)?)).map(|()| 0)?)
}
