//! The cache's folder. Every file arrives in it whole, by a rename, and is held against a checksum before it is used.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::digest::Digest;

/// What an entry holds. Its name is a digest with the kind's extension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Manifest,
    /// The files of definitions whose Pats have all passed.
    Clearance,
    /// The verdict on one Pat.
    Proof,
    /// The checksum of the library that some Rust compiles to.
    Link,
    /// A library, named by its own checksum.
    Library,
    /// A compiled base.
    Base,
    /// A folder that rustc works in.
    Build,
    /// A start-up object, which the compiler names and checks itself.
    StartUp,
    /// A file that is still being written.
    Partial,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Manifest,
        Self::Clearance,
        Self::Proof,
        Self::Link,
        Self::Library,
        Self::Base,
        Self::Build,
        Self::StartUp,
        Self::Partial,
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Manifest => "manifest",
            Self::Clearance => "verdict",
            Self::Proof => "proof",
            Self::Link => "link",
            Self::Library => std::env::consts::DLL_EXTENSION,
            Self::Base => "base",
            Self::Build => "build",
            Self::StartUp => "start-up",
            Self::Partial => "partial",
        }
    }
}

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Where the cache belongs, whether or not it can be made there.
    pub fn location() -> Option<PathBuf> {
        let chosen = std::env::var_os("ISAKIT_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
        // The chosen folder may hold anything. This one inside it is ours.
        Some(chosen.or_else(|| Some(dirs::cache_dir()?.join("isakit")))?.join("isakit-backends"))
    }

    pub fn open() -> io::Result<Self> {
        let folder = Self::location().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let folder = std::path::absolute(folder)?;
        make_private(&folder)?;
        Ok(Self { folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, name: Digest, kind: Kind) -> PathBuf {
        self.folder.join(format!("{name}.{}", kind.extension()))
    }

    /// Waits for the right to use a build folder. Locks are shared among folders, so that none ever has to be deleted.
    pub fn lock(&self, build: Digest) -> io::Result<File> {
        let file = self.lock_file(build)?;
        file.lock()?;
        Ok(file)
    }

    pub fn try_lock(&self, build: Digest) -> Option<File> {
        self.lock_file(build).ok().filter(|file| file.try_lock().is_ok())
    }

    fn lock_file(&self, build: Digest) -> io::Result<File> {
        File::options().create(true).read(true).append(true).open(self.folder.join(format!("{:02x}.lock", build.0[0])))
    }

    /// An entry, if it is there and undamaged.
    pub fn read(&self, name: Digest, kind: Kind) -> Option<Vec<u8>> {
        let mut content = read_and_touch(&self.path(name, kind))?;
        let checksum = content.split_off(content.len().checked_sub(Digest::SIZE)?);
        (Digest::of([name.as_ref(), &content]).as_ref() == checksum).then_some(content)
    }

    pub fn write(&self, name: Digest, kind: Kind, content: &[u8]) -> io::Result<()> {
        self.put(&self.path(name, kind), &[content, Digest::of([name.as_ref(), content]).as_ref()].concat())
    }

    /// The library under a key, if it is there and undamaged.
    pub fn library(&self, key: Digest) -> Option<PathBuf> {
        let checksum = Digest(self.read(key, Kind::Link)?.try_into().ok()?);
        let path = self.path(checksum, Kind::Library);
        (Digest::of([read_and_touch(&path)?]) == checksum).then_some(path)
    }

    pub fn add_library(&self, key: Digest, library: &[u8]) -> io::Result<PathBuf> {
        let checksum = Digest::of([library]);
        let path = self.path(checksum, Kind::Library);
        self.put(&path, library)?;
        self.write(key, Kind::Link, checksum.as_ref())?;
        Ok(path)
    }

    fn put(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let name = Digest::of([path.as_os_str().as_encoded_bytes()]);
        let (prefix, suffix) = (format!("{name}."), format!(".{}", Kind::Partial.extension()));
        let mut file = tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(&self.folder)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    }
}

/// An entry's time is that of its last use, which eviction goes by. A read-only cache can do without.
fn read_and_touch(path: &Path) -> Option<Vec<u8>> {
    let content = fs::read(path).ok()?;
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(content)
}

/// What is in the cache gets run, so nobody else may be able to put anything there.
#[cfg(unix)]
fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = folder.metadata()?;
    if found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("it belongs to another user"));
    }
    if found.mode() & 0o022 == 0 { Ok(()) } else { Err(io::Error::other("other users can write to it")) }
}

#[cfg(not(unix))]
fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(folder)
}
