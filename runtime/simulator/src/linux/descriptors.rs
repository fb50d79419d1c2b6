//! The table of open files, and the system calls that take their numbers.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::call::{Answer, Call, Errno, int};
use super::open_file::OpenFile;
use super::open_flags::OpenFlags;
use crate::environment::Streams;

pub const MOST: usize = 1024;

/// Whose numbers and arguments a system call has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Linux,
    Newlib,
}

#[derive(Clone)]
pub struct Descriptor {
    pub file: Rc<OpenFile>,
    /// Nothing is ever executed, so it is only kept.
    pub closes_on_exec: bool,
    /// That of the call that opened it.
    pub convention: Convention,
}

pub struct Descriptors {
    table: Vec<Option<Descriptor>>,
    /// The host's standard output.
    output: Weak<OpenFile>,
    pub output_error: Option<io::Error>,
}

fn index(number: u64) -> usize {
    number as u32 as usize
}

fn standard(stream: impl AsFd) -> Option<OpenFile> {
    Some(OpenFile::Standard(stream.as_fd().try_clone_to_owned().ok()?.into()))
}

impl Descriptors {
    pub fn new(Streams { input, output, errors }: Streams) -> Self {
        let streams = [
            input.map(|it| OpenFile::Reader(it.into())).or_else(|| standard(io::stdin())),
            output.map(|it| OpenFile::Writer(it.into())).or_else(|| standard(io::stdout())),
            errors.map(|it| OpenFile::Writer(it.into())).or_else(|| standard(io::stderr())),
        ];
        let describe = |file| Descriptor { file: Rc::new(file), closes_on_exec: false, convention: Convention::Linux };
        let mut table = Vec::from(streams.map(|stream| stream.map(describe)));
        let output = table[1].iter().map(|it| &it.file).find(|file| matches!(***file, OpenFile::Standard(_)));
        let output = output.map_or_else(Weak::new, Rc::downgrade);
        table.resize(MOST, None);
        Self { table, output, output_error: None }
    }

    fn descriptor(&self, number: u64) -> Answer<&Descriptor> {
        self.table.get(index(number)).and_then(Option::as_ref).ok_or(Errno::BADF)
    }

    pub fn get(&self, number: u64) -> Answer<&OpenFile> {
        Ok(&self.descriptor(number)?.file)
    }

    /// Gives a file the first free number from `least` on.
    pub fn add(&mut self, descriptor: Descriptor, least: usize) -> Answer {
        let number = (least..MOST).find(|&number| self.table[number].is_none()).ok_or(Errno::MFILE)?;
        self.table[number] = Some(descriptor);
        Ok(number as u64)
    }

    pub fn close(&mut self, number: u64) -> Answer {
        self.table.get_mut(index(number)).and_then(Option::take).map(|_| 0).ok_or(Errno::BADF)
    }

    pub fn duplicate(&mut self, number: u64, least: u64, closes_on_exec: bool) -> Answer {
        let copy = Descriptor { closes_on_exec, ..self.descriptor(number)?.clone() };
        if index(least) < MOST { self.add(copy, index(least)) } else { Err(Errno::INVAL) }
    }

    /// `dup3`.
    pub fn duplicate_to(&mut self, number: u64, new: u64, flags: u64) -> Answer {
        if index(number) == index(new) || flags & !OpenFlags::CLOSE_ON_EXEC.bits() != 0 {
            return Err(Errno::INVAL);
        }
        let copy = Descriptor { closes_on_exec: flags != 0, ..self.descriptor(number)?.clone() };
        *self.table.get_mut(index(new)).ok_or(Errno::BADF)? = Some(copy);
        Ok(index(new) as u64)
    }

    /// `fcntl`.
    pub fn control(&mut self, number: u64, command: u64, argument: u64) -> Answer {
        const DUPLICATE: i32 = 0;
        const GET_CLOSE_ON_EXEC: i32 = 1;
        const SET_CLOSE_ON_EXEC: i32 = 2;
        const GET_FLAGS: i32 = 3;
        const SET_FLAGS: i32 = 4;
        const DUPLICATE_CLOSE_ON_EXEC: i32 = 1030;
        let descriptor = self.table.get_mut(index(number)).and_then(Option::as_mut).ok_or(Errno::BADF)?;
        match int(command) {
            DUPLICATE => self.duplicate(number, argument, false),
            DUPLICATE_CLOSE_ON_EXEC => self.duplicate(number, argument, true),
            GET_CLOSE_ON_EXEC => Ok(descriptor.closes_on_exec.into()),
            SET_CLOSE_ON_EXEC => {
                descriptor.closes_on_exec = argument & 1 != 0;
                Ok(0)
            }
            GET_FLAGS => Ok(descriptor.file.flags()?.bits()),
            SET_FLAGS => descriptor.file.set_flags(OpenFlags::from_bits_truncate(argument)),
            _ => Err(Errno::INVAL),
        }
    }

    pub fn write(&mut self, call: &Call<'_>, address: u64, size: u64) -> Answer {
        self.get(call.arguments[0])?;
        self.write_bytes(call.arguments[0], call.input(address, size)?)
    }

    pub fn write_bytes(&mut self, number: u64, bytes: &[u8]) -> Answer {
        let file = &self.descriptor(number)?.file;
        let error = match file.write(bytes)? {
            Ok(written) => return Ok(written as u64),
            Err(error) => error,
        };
        if Rc::as_ptr(file) == self.output.as_ptr() && error.kind() != ErrorKind::WouldBlock {
            self.output_error = error.raw_os_error().map(io::Error::from_raw_os_error);
        }
        Err(error.into())
    }

    /// Once it has some bytes, it waits for no more.
    pub fn read_vector(&self, call: &mut Call<'_>) -> Answer {
        let (file, mut has_some) = (self.get(call.arguments[0])?, false);
        each_buffer(call, |call, address, size| {
            if has_some && file.is_readable(Duration::ZERO) != Some(true) {
                return Ok(0);
            }
            has_some |= size > 0;
            file.read(call.output(address, size)?)
        })
    }

    pub fn write_vector(&mut self, call: &mut Call<'_>) -> Answer {
        self.get(call.arguments[0])?;
        each_buffer(call, |call, address, size| self.write(call, address, size))
    }

    /// On RV32 the number is Linux's `llseek`, but newlib's plain `lseek`.
    pub fn seek(&self, call: &mut Call<'_>) -> Answer {
        let [number, a1, a2, result, a4, _] = call.arguments;
        let Descriptor { file, convention, .. } = self.descriptor(number)?;
        if call.word_size == 4 && *convention == Convention::Linux && result != 0 {
            call.put_integers(result, 8, &[file.seek(((a1 << 32) | a2) as i64, int(a4))?])
        } else {
            file.seek(call.signed(a1), int(a2))
        }
    }

    pub fn list(&self, call: &mut Call<'_>) -> Answer {
        let OpenFile::Folder(folder, listing) = self.get(call.arguments[0])? else { return Err(Errno::NOTDIR) };
        listing.borrow_mut().read(folder, call)
    }
}

/// Transfers the buffers of an `iovec` array in turn, until one falls short.
fn each_buffer(call: &mut Call<'_>, mut transfer: impl FnMut(&mut Call<'_>, u64, u64) -> Answer) -> Answer {
    const MOST_BUFFERS: u64 = 1024;
    let [_, array, count, ..] = call.arguments;
    if count > MOST_BUFFERS {
        return Err(Errno::INVAL);
    }
    let mut total = 0;
    for &[address, size] in call.integers(array, call.word_size, 2 * count)?.as_chunks().0 {
        match transfer(call, address, size) {
            Ok(done) if done == size => total += done,
            Ok(done) => return Ok(total + done),
            Err(errno) => return if total == 0 { Err(errno) } else { Ok(total) },
        }
    }
    Ok(total)
}
