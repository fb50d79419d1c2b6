//! What a descriptor refers to, and the transfers to and from it.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{fcntl_getfl, fcntl_setfl};

use super::call::{Answer, Errno};
use super::listing::Listing;
use super::open_flags::OpenFlags;
use super::status::Status;

pub enum OpenFile {
    Reader(RefCell<Box<dyn Read>>),
    Writer(RefCell<Box<dyn Write>>),
    /// One of the host's standard streams. It lies outside the program's folder, so no path starts from it.
    Standard(File),
    File(File),
    Folder(File, RefCell<Listing>),
}

impl OpenFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(if file.metadata()?.is_dir() { Self::Folder(file, RefCell::default()) } else { Self::File(file) })
    }

    /// `on_pipe` is how the call fails on a stream that has been replaced.
    pub fn host(&self, on_pipe: Errno) -> Answer<&File> {
        match self {
            Self::Standard(file) | Self::File(file) | Self::Folder(file, _) => Ok(file),
            Self::Reader(_) | Self::Writer(_) => Err(on_pipe),
        }
    }

    pub fn read(&self, bytes: &mut [u8]) -> Answer {
        Ok(match self {
            Self::Reader(reader) => reader.borrow_mut().read(bytes)?,
            _ => self.host(Errno::BADF)?.read(bytes)?,
        } as u64)
    }

    /// Whether a read can be made with no wait, after at most `patience`. Of a replaced stream that is not known.
    pub fn is_readable(&self, patience: Duration) -> Option<bool> {
        let mut watched = [PollFd::new(self.host(Errno::BADF).ok()?, PollFlags::IN)];
        let is_blocking = !self.flags().ok()?.intersects(OpenFlags::NONBLOCKING | OpenFlags::WRITE_ONLY);
        Some(!is_blocking || poll(&mut watched, patience.try_into().ok().as_ref()).ok()? > 0)
    }

    /// The inner result is the host's.
    pub fn write(&self, bytes: &[u8]) -> Answer<io::Result<usize>> {
        Ok(match self {
            Self::Writer(writer) => {
                // Flushing each write keeps the order between the two streams.
                let mut writer = writer.borrow_mut();
                writer.write_all(bytes).and_then(|()| writer.flush()).map(|()| bytes.len())
            }
            _ => self.host(Errno::BADF)?.write(bytes),
        })
    }

    pub fn read_at(&self, bytes: &mut [u8], offset: u64) -> Answer {
        Ok(self.host(Errno::SPIPE)?.read_at(bytes, offset)? as u64)
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> Answer {
        Ok(self.host(Errno::SPIPE)?.write_at(bytes, offset)? as u64)
    }

    pub fn seek(&self, offset: i64, whence: i32) -> Answer {
        let mut file = self.host(Errno::SPIPE)?;
        let to = match whence {
            // The host refuses a negative one.
            0 => SeekFrom::Start(offset as u64),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::INVAL),
        };
        if let Self::Folder(_, listing) = self { listing.borrow_mut().seek(to) } else { Ok(file.seek(to)?) }
    }

    pub fn truncate(&self, size: u64) -> Answer {
        Ok(self.host(Errno::INVAL)?.set_len(size).map(|()| 0)?)
    }

    pub fn sync(&self) -> Answer {
        Ok(self.host(Errno::INVAL)?.sync_all().map(|()| 0)?)
    }

    pub fn status(&self) -> Answer<Status> {
        let Ok(file) = self.host(Errno::BADF) else { return Ok(Status::of_pipe()) };
        Ok(Status::of_file(&cap_std::fs::Metadata::from_file(file)?))
    }

    pub fn flags(&self) -> Answer<OpenFlags> {
        match self {
            Self::Reader(_) => Ok(OpenFlags::empty()),
            Self::Writer(_) => Ok(OpenFlags::WRITE_ONLY),
            _ => Ok(OpenFlags::of_host(fcntl_getfl(self.host(Errno::BADF)?)?)),
        }
    }

    /// `F_SETFL`. A replaced stream always appends, and always blocks.
    pub fn set_flags(&self, flags: OpenFlags) -> Answer {
        let changing = OpenFlags::APPEND | OpenFlags::NONBLOCKING;
        match self.host(Errno::INVAL) {
            Ok(file) => fcntl_setfl(file, fcntl_getfl(file)? & !changing.for_host() | (flags & changing).for_host())?,
            Err(errno) if flags.contains(OpenFlags::NONBLOCKING) => return Err(errno),
            Err(_) => {}
        }
        Ok(0)
    }
}
