//! Open files and the standard streams, and the system calls that take their numbers.

use std::cell::RefCell;
use std::io::{Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use cap_std::fs::{Dir, File};

use super::call::{Answer, Call, Errno};
use super::paths::Flags;
use super::status::Status;
use crate::environment::Stream;

pub const MOST: usize = 1024;

pub enum Open {
    Input(RefCell<Stream<dyn Read>>),
    Output(RefCell<Stream<dyn Write>>),
    File(File, Flags),
    Folder(Dir),
}

pub struct Descriptors(Vec<Option<Rc<Open>>>);

/// A descriptor is an `int`, whatever the rest of its register holds.
fn index(number: u64) -> usize {
    number as u32 as usize
}

impl Descriptors {
    pub fn new(input: Stream<dyn Read>, output: Stream<dyn Write>, errors: Stream<dyn Write>) -> Self {
        let streams = [Open::Input(input.into()), Open::Output(output.into()), Open::Output(errors.into())];
        let mut slots = Vec::from(streams.map(|stream| Some(Rc::new(stream))));
        slots.resize(MOST, None);
        Self(slots)
    }

    pub fn get(&self, number: u64) -> Answer<&Rc<Open>> {
        self.0.get(index(number)).and_then(Option::as_ref).ok_or(Errno::BADF)
    }

    /// Gives a file the first free number from `least` on.
    pub fn add(&mut self, open: Rc<Open>, least: usize) -> Answer {
        let number = (least..MOST).find(|&number| self.0[number].is_none()).ok_or(Errno::MFILE)?;
        self.0[number] = Some(open);
        Ok(number as u64)
    }

    pub fn close(&mut self, number: u64) -> Answer {
        self.0.get_mut(index(number)).and_then(Option::take).map(|_| 0).ok_or(Errno::BADF)
    }

    pub fn duplicate(&mut self, number: u64, least: u64) -> Answer {
        self.add(self.get(number)?.clone(), index(least))
    }

    pub fn duplicate_to(&mut self, number: u64, new: u64) -> Answer {
        let open = self.get(number)?.clone();
        *self.0.get_mut(index(new)).ok_or(Errno::BADF)? = Some(open);
        Ok(new)
    }

    /// `fcntl`. Nothing is ever executed, so close-on-exec means nothing.
    pub fn control(&mut self, number: u64, command: u64, argument: u64) -> Answer {
        const DUPLICATE: u64 = 0;
        const GET_CLOSE_ON_EXEC: u64 = 1;
        const SET_CLOSE_ON_EXEC: u64 = 2;
        const GET_FLAGS: u64 = 3;
        const DUPLICATE_CLOSE_ON_EXEC: u64 = 1030;
        match (command, &**self.get(number)?) {
            (DUPLICATE | DUPLICATE_CLOSE_ON_EXEC, _) => self.duplicate(number, argument),
            (GET_FLAGS, Open::File(_, flags)) => Ok(flags.bits),
            (GET_FLAGS, Open::Output(_)) => Ok(Flags::WRITE_ONLY),
            (GET_FLAGS | GET_CLOSE_ON_EXEC | SET_CLOSE_ON_EXEC, _) => Ok(0),
            _ => Err(Errno::INVAL),
        }
    }

    /// `ioctl`, as far as `isatty` needs it.
    pub fn terminal_control(&self, call: &mut Call<'_>) -> Answer {
        const GET_SETTINGS: u64 = 0x5401;
        const SETTINGS_SIZE: usize = 36;
        let [number, request, address, ..] = call.arguments;
        let answers = self.is_terminal(number)? && request == GET_SETTINGS;
        if answers { call.put(address, &[0; SETTINGS_SIZE]) } else { Err(Errno::NOTTY) }
    }

    pub fn read(&self, number: u64, bytes: &mut [u8]) -> Answer {
        Ok(match &**self.get(number)? {
            Open::Input(stream) => stream.borrow_mut().host.read(bytes)?,
            Open::File(file, _) => Read::read(&mut &*file, bytes)?,
            Open::Output(_) => return Err(Errno::BADF),
            Open::Folder(_) => return Err(Errno::ISDIR),
        } as u64)
    }

    pub fn write(&self, number: u64, bytes: &[u8]) -> Answer {
        match &**self.get(number)? {
            Open::Output(stream) => {
                // Flushing each write keeps the order between the two streams.
                let host = &mut stream.borrow_mut().host;
                host.write_all(bytes).and_then(|()| host.flush())?;
                Ok(bytes.len() as u64)
            }
            Open::File(file, _) => Ok(Write::write(&mut &*file, bytes)? as u64),
            Open::Input(_) | Open::Folder(_) => Err(Errno::BADF),
        }
    }

    pub fn read_vector(&self, call: &mut Call<'_>) -> Answer {
        each_buffer(call, |call, address, size| self.read(call.arguments[0], call.output(address, size)?))
    }

    pub fn write_vector(&self, call: &mut Call<'_>) -> Answer {
        each_buffer(call, |call, address, size| self.write(call.arguments[0], call.input(address, size)?))
    }

    /// Makes a transfer at an offset, and leaves the file's position as it was.
    pub fn at_offset(&self, number: u64, offset: u64, transfer: impl FnOnce(&Self) -> Answer) -> Answer {
        let mut file = self.file(number, Errno::SPIPE)?.0;
        let position = file.stream_position()?;
        file.seek(SeekFrom::Start(offset))?;
        let answer = transfer(self);
        file.seek(SeekFrom::Start(position))?;
        answer
    }

    /// On RV32 the number is Linux's `llseek`, but newlib's plain `lseek`.
    pub fn seek(&self, call: &mut Call<'_>) -> Answer {
        let [number, a1, a2, result, a4, _] = call.arguments;
        let (mut file, flags) = self.file(number, Errno::SPIPE)?;
        let is_split = call.word_size == 4 && !flags.is_newlib && result != 0;
        let (offset, whence) = if is_split { (((a1 << 32) | a2) as i64, a4) } else { (call.signed(a1), a2) };
        let position = file.seek(match whence {
            0 => SeekFrom::Start(offset.try_into().map_err(|_| Errno::INVAL)?),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::INVAL),
        })?;
        if is_split { call.put_integers(result, 8, &[position]) } else { Ok(position) }
    }

    pub fn truncate(&self, number: u64, size: u64) -> Answer {
        Ok(self.file(number, Errno::INVAL)?.0.set_len(size).map(|()| 0)?)
    }

    pub fn sync(&self, number: u64) -> Answer {
        Ok(self.file(number, Errno::INVAL)?.0.sync_all().map(|()| 0)?)
    }

    pub fn status(&self, number: u64) -> Answer<Status> {
        Ok(match &**self.get(number)? {
            Open::File(file, _) => Status::of_file(&file.metadata()?),
            Open::Folder(dir) => Status::of_file(&dir.dir_metadata()?),
            Open::Input(_) | Open::Output(_) => Status::of_stream(self.is_terminal(number)?),
        })
    }

    fn is_terminal(&self, number: u64) -> Answer<bool> {
        Ok(match &**self.get(number)? {
            Open::Input(stream) => stream.borrow().is_terminal,
            Open::Output(stream) => stream.borrow().is_terminal,
            Open::File(..) | Open::Folder(_) => false,
        })
    }

    fn file(&self, number: u64, otherwise: Errno) -> Answer<(&File, Flags)> {
        if let Open::File(file, flags) = &**self.get(number)? { Ok((file, *flags)) } else { Err(otherwise) }
    }
}

/// Transfers the buffers of an `iovec` array in turn, until one falls short.
fn each_buffer(call: &mut Call<'_>, transfer: impl Fn(&mut Call<'_>, u64, u64) -> Answer) -> Answer {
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
