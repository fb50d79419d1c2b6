//! The host's streams and files, which the UART, `tohost` and semihosting share.

use std::time::Duration;

use crate::environment::{Folder, Streams};
use crate::linux::call::{Answer, Errno};
use crate::linux::descriptors::Descriptors;
use crate::linux::paths::Paths;

pub const INPUT: u64 = 0;
pub const OUTPUT: u64 = 1;
pub const ERRORS: u64 = 2;

pub struct Host {
    pub files: Descriptors,
    pub paths: Paths,
    /// What the console has been given and has not written yet.
    pub unwritten: Vec<u8>,
    /// A byte of input that has been seen and not taken.
    next: Option<u8>,
    has_input_ended: bool,
    /// The reader of some output has gone.
    pub is_abandoned: bool,
}

impl Host {
    pub fn new(streams: Streams, folder: Option<Folder>) -> Self {
        let (files, paths) = (Descriptors::new(streams), Paths::new(folder));
        Self { files, paths, unwritten: Vec::new(), next: None, has_input_ended: false, is_abandoned: false }
    }

    pub fn flush(&mut self) {
        if !self.unwritten.is_empty() {
            let bytes = std::mem::take(&mut self.unwritten);
            // A console cannot fail, and the descriptors keep the error for the end of the run.
            let _ = self.write(OUTPUT, &bytes);
        }
    }

    /// Writes all of `bytes`, after what the console holds.
    pub fn write(&mut self, descriptor: u64, mut bytes: &[u8]) -> Answer<()> {
        self.flush();
        while !bytes.is_empty() {
            match self.files.write_bytes(descriptor, bytes) {
                Ok(written) => bytes = &bytes[written as usize..],
                Err(Errno::AGAIN | Errno::INTR) => std::thread::sleep(Duration::from_millis(1)),
                Err(errno) => {
                    self.is_abandoned |= errno == Errno::PIPE;
                    return Err(errno);
                }
            }
        }
        Ok(())
    }

    /// Waits for some bytes.
    pub fn read(&mut self, descriptor: u64, bytes: &mut [u8]) -> Answer {
        self.flush();
        let file = self.files.get(descriptor)?;
        let is_input = self.files.get(INPUT).is_ok_and(|input| std::ptr::eq(input, file));
        let Some((first, byte)) = bytes.first_mut().and_then(|first| Some((first, self.next.take_if(|_| is_input)?)))
        else {
            return file.read(bytes);
        };
        *first = byte;
        Ok(1)
    }

    /// The next byte of the console's input, if it has come.
    pub fn peek(&mut self) -> Option<u8> {
        if self.next.is_none()
            && !self.has_input_ended
            && let Ok(input) = self.files.get(INPUT)
            && input.is_readable(Duration::ZERO) != Some(false)
        {
            let mut byte = [0];
            let read = input.read(&mut byte);
            self.has_input_ended = !matches!(read, Ok(1) | Err(Errno::AGAIN | Errno::INTR));
            self.next = (read == Ok(1)).then_some(byte[0]);
        }
        self.next
    }

    /// Takes that byte.
    pub fn poll(&mut self) -> Option<u8> {
        self.peek().and(self.next.take())
    }
}
