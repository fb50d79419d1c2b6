//! One system call's arguments, its checked view of guest memory, and how it fails.

use std::io::{self, ErrorKind};

use isakit_mc::machine::memory::{Access, Memory};

/// One of Linux's error numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(u16);

pub type Answer<T = u64> = Result<T, Errno>;

impl Errno {
    pub const PERM: Self = Self(1);
    pub const NOENT: Self = Self(2);
    pub const SRCH: Self = Self(3);
    pub const INTR: Self = Self(4);
    pub const IO: Self = Self(5);
    pub const BADF: Self = Self(9);
    pub const AGAIN: Self = Self(11);
    pub const NOMEM: Self = Self(12);
    pub const ACCES: Self = Self(13);
    pub const FAULT: Self = Self(14);
    pub const EXIST: Self = Self(17);
    pub const NODEV: Self = Self(19);
    pub const NOTDIR: Self = Self(20);
    pub const ISDIR: Self = Self(21);
    pub const INVAL: Self = Self(22);
    pub const MFILE: Self = Self(24);
    pub const NOTTY: Self = Self(25);
    pub const NOSPC: Self = Self(28);
    pub const SPIPE: Self = Self(29);
    pub const PIPE: Self = Self(32);
    pub const NAMETOOLONG: Self = Self(36);
    pub const NOSYS: Self = Self(38);
    pub const NOTEMPTY: Self = Self(39);
    pub const TIMEDOUT: Self = Self(110);
    /// No program sees it. A signal has come, and its action decides between `EINTR` and making the call again.
    pub const RESTART: Self = Self(512);
    /// No program sees it. Nothing could ever end the wait.
    pub const DEADLOCK: Self = Self(513);

    pub fn negated(self) -> u64 {
        u64::from(self.0).wrapping_neg()
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        let own = error.raw_os_error().filter(|_| cfg!(target_os = "linux"));
        own.map(|number| Self(number as u16)).unwrap_or(match error.kind() {
            ErrorKind::NotFound => Self::NOENT,
            ErrorKind::PermissionDenied => Self::ACCES,
            ErrorKind::AlreadyExists => Self::EXIST,
            ErrorKind::NotADirectory => Self::NOTDIR,
            ErrorKind::IsADirectory => Self::ISDIR,
            ErrorKind::DirectoryNotEmpty => Self::NOTEMPTY,
            ErrorKind::InvalidInput => Self::INVAL,
            ErrorKind::StorageFull => Self::NOSPC,
            ErrorKind::BrokenPipe => Self::PIPE,
            _ => Self::IO,
        })
    }
}

impl From<rustix::io::Errno> for Errno {
    fn from(error: rustix::io::Errno) -> Self {
        io::Error::from(error).into()
    }
}

/// An `int` argument, whatever the rest of its register holds.
pub fn int(word: u64) -> i32 {
    word as i32
}

pub struct Call<'a> {
    /// Zero-extended.
    pub arguments: [u64; 6],
    pub word_size: usize,
    pub memory: &'a mut Memory,
}

impl Call<'_> {
    /// A 64-bit argument, which on RV32 takes two registers.
    pub fn wide(&self, index: usize) -> u64 {
        self.arguments[index] | if self.word_size == 4 { self.arguments[index + 1] << 32 } else { 0 }
    }

    pub fn signed(&self, word: u64) -> i64 {
        if self.word_size == 4 { (word as i32).into() } else { word as i64 }
    }

    pub fn input(&self, address: u64, size: u64) -> Answer<&[u8]> {
        self.memory.read(address, size, Access::READ).ok_or(Errno::FAULT)
    }

    pub fn output(&mut self, address: u64, size: u64) -> Answer<&mut [u8]> {
        self.memory.edit(address, size, Access::DATA).ok_or(Errno::FAULT)
    }

    /// `count` integers of `size` bytes each.
    pub fn integers(&self, address: u64, size: usize, count: u64) -> Answer<Vec<u64>> {
        let integer = |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| (all << 8) | u64::from(byte));
        Ok(self.input(address, size as u64 * count)?.chunks(size).map(integer).collect())
    }

    pub fn integer(&self, address: u64, size: usize) -> Answer {
        Ok(self.integers(address, size, 1)?[0])
    }

    pub fn string(&self, address: u64) -> Answer<&[u8]> {
        const PATH_MAX: u64 = 4096;
        for size in 0..PATH_MAX {
            if self.input(address.wrapping_add(size), 1)? == [0] {
                return self.input(address, size);
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    pub fn put(&mut self, address: u64, bytes: &[u8]) -> Answer {
        self.output(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(0)
    }

    pub fn put_integers(&mut self, address: u64, size: usize, values: &[u64]) -> Answer {
        self.put(address, &pack(values.iter().map(|&value| (size, value))))
    }

    pub fn put_unless_null(&mut self, address: u64, bytes: &[u8]) -> Answer {
        if address == 0 { Ok(0) } else { self.put(address, bytes) }
    }
}

/// A C struct, from the size and value of each field. Padding is a field too.
pub fn pack(fields: impl IntoIterator<Item = (usize, u64)>) -> Vec<u8> {
    let bytes = |(size, value): (usize, u64)| value.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(size);
    fields.into_iter().flat_map(bytes).collect()
}
