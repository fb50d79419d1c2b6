//! Arm's semihosting calls, which RISC-V makes with an `ebreak` between two marks.

use std::ffi::OsStr;
use std::io::{Cursor, IsTerminal, Read};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use isakit_mc::machine::memory::{Access, Memory};

use super::clint::CYCLES_PER_SECOND;
use super::host::{ERRORS, Host, INPUT, OUTPUT};
use crate::linux::call::{Answer, Call, Errno};
use crate::linux::descriptors::Convention;
use crate::linux::open_flags::OpenFlags;
use crate::linux::paths::{Location, WORKING_FOLDER};

/// `slli zero, zero, 31`, `ebreak` and `srai zero, zero, 7`, as the convention fixes them.
const SEQUENCE: [u32; 3] = [0x01f0_1013, 0x0010_0073, 0x4070_5013];
/// The reason for an ordinary exit.
const APPLICATION_EXIT: u64 = 0x2_0026;
/// It says that an exit has a code, and that standard error is a stream of its own.
const FEATURES: &[u8] = b"SHFB\x03";
/// No descriptor has this number.
const FEATURES_HANDLE: u64 = 0x1_0000;
const FAILURE: u64 = u64::MAX;

/// Whether the breakpoint at `pc` is a call.
pub fn is_call(pc: u64, memory: &Memory) -> bool {
    memory.read(pc.wrapping_sub(4), 12, Access::NONE) == Some(SEQUENCE.map(u32::to_le_bytes).as_flattened())
}

pub enum Reply {
    Value(u64),
    Exit(u64),
}

pub struct Semihosting {
    command_line: Vec<u8>,
    /// The memory after the program, for its heap and its stack.
    free: Range<u64>,
    features: Cursor<&'static [u8]>,
    errno: Option<Errno>,
}

impl Semihosting {
    pub fn new(arguments: &[Vec<u8>], free: Range<u64>) -> Self {
        Self { command_line: arguments.join(&b' '), free, features: Cursor::new(FEATURES), errno: None }
    }

    /// The call's first two arguments are the operation, and its parameter or the address of a block of them.
    pub fn serve(&mut self, call: &mut Call<'_>, host: &mut Host, cycles: u64) -> Reply {
        self.dispatch(call, host, cycles).unwrap_or_else(|errno| {
            self.errno = Some(errno);
            Reply::Value(FAILURE)
        })
    }

    fn dispatch(&mut self, call: &mut Call<'_>, host: &mut Host, cycles: u64) -> Answer<Reply> {
        let [operation, parameter, ..] = call.arguments;
        Ok(Reply::Value(match operation {
            0x01 => self.open(block(call)?, call, host)?,
            0x02 => match block(call)? {
                [INPUT | OUTPUT | ERRORS | FEATURES_HANDLE] => 0,
                [handle] => host.files.close(handle)?,
            },
            0x03 => {
                host.unwritten.extend(call.input(parameter, 1)?);
                0
            }
            0x04 => {
                let bytes = (0..).map(|index| call.input(parameter.wrapping_add(index), 1).map_or(0, |byte| byte[0]));
                host.unwritten.extend(bytes.take_while(|&byte| byte != 0));
                0
            }
            0x05 | 0x06 => {
                let [handle, address, size] = block(call)?;
                let done = match (operation, handle) {
                    (0x05, _) => call.input(address, size).and_then(|bytes| host.write(handle, bytes)).map(|()| size),
                    (_, FEATURES_HANDLE) => Ok(self.features.read(call.output(address, size)?)? as u64),
                    _ => call.output(address, size).and_then(|bytes| host.read(handle, bytes)),
                };
                // Both give the bytes that are left.
                size - done.inspect_err(|&errno| self.errno = Some(errno)).unwrap_or(0)
            }
            0x07 => {
                let mut byte = [0];
                if host.read(INPUT, &mut byte)? == 1 { byte[0].into() } else { FAILURE }
            }
            0x08 => block(call).map(|[status]| call.signed(status) < 0)?.into(),
            0x09 => match block(call)? {
                [FEATURES_HANDLE] => 0,
                [handle] => host.files.get(handle)?.host(Errno::NOTTY).is_ok_and(IsTerminal::is_terminal).into(),
            },
            0x0a => match block(call)? {
                [FEATURES_HANDLE, position] => {
                    self.features.set_position(position);
                    0
                }
                [handle, position] => host.files.get(handle)?.seek(call.signed(position), 0).map(|_| 0)?,
            },
            0x0c => match block(call)? {
                [FEATURES_HANDLE] => FEATURES.len() as u64,
                [handle] => host.files.get(handle)?.host(Errno::SPIPE)?.metadata()?.len(),
            },
            0x0d => {
                let [address, number, room] = block(call)?;
                put_text(format!("isakit-{:02x}.tmp", number as u8).as_bytes(), address, room, call)?
            }
            0x0e => {
                let [address, size] = block(call)?;
                let at = locate(call.input(address, size)?, host)?;
                host.paths.remove(&at, 0)?
            }
            0x0f => {
                let [from, from_size, to, to_size] = block(call)?;
                let (from, to) = (locate(call.input(from, from_size)?, host)?, locate(call.input(to, to_size)?, host)?);
                host.paths.rename_to(&from, &to)?
            }
            0x10 => cycles / (CYCLES_PER_SECOND / 100),
            0x11 => cycles / CYCLES_PER_SECOND,
            // The host runs no command for a program.
            0x12 => return Err(Errno::PERM),
            0x13 => self.errno.map_or(0, |errno| errno.negated().wrapping_neg()),
            0x15 => {
                let [address, room] = block(call)?;
                put_text(&self.command_line, address, room, call)?;
                let (size, length) = (call.word_size, self.command_line.len() as u64);
                call.put_integers(parameter + size as u64, size, &[length])?
            }
            0x16 => {
                let ([address], Range { start, end }) = (block(call)?, self.free.clone());
                call.put_integers(address, call.word_size, &[start, end, end, start])?
            }
            0x18 if call.word_size == 4 => return Ok(Reply::Exit((parameter != APPLICATION_EXIT).into())),
            0x18 | 0x20 => {
                let [reason, code] = block(call)?;
                return Ok(Reply::Exit(if reason == APPLICATION_EXIT { code } else { 1 }));
            }
            0x30 => call.put_integers(parameter, 8, &[cycles])?,
            0x31 => CYCLES_PER_SECOND,
            _ => return Err(Errno::NOSYS),
        }))
    }

    /// The modes count through those of `fopen`: `r`, `w` and `a`, each with `+`, and each of those with `b`.
    fn open(&mut self, [address, mode, size]: [u64; 3], call: &Call<'_>, host: &mut Host) -> Answer {
        let (stream, flags) = match mode / 4 {
            0 => (INPUT, OpenFlags::empty()),
            1 => (OUTPUT, OpenFlags::WRITE_ONLY | OpenFlags::CREATE | OpenFlags::TRUNCATE),
            2 => (ERRORS, OpenFlags::WRITE_ONLY | OpenFlags::CREATE | OpenFlags::APPEND),
            _ => return Err(Errno::INVAL),
        };
        let flags = if mode & 2 == 0 { flags } else { flags.difference(OpenFlags::WRITE_ONLY) | OpenFlags::READ_WRITE };
        match call.input(address, size)? {
            b":tt" => host.files.duplicate(stream, ERRORS + 1, false),
            b":semihosting-features" if flags.writes() => Err(Errno::ACCES),
            b":semihosting-features" => {
                self.features.set_position(0);
                Ok(FEATURES_HANDLE)
            }
            path => {
                let at = locate(path, host)?;
                let file = host.paths.open(&at, flags, 0o666, Convention::Linux)?;
                host.files.add(file, ERRORS as usize + 1)
            }
        }
    }
}

fn block<const N: usize>(call: &Call<'_>) -> Answer<[u64; N]> {
    let words = call.integers(call.arguments[1], call.word_size, N as u64)?;
    Ok(std::array::from_fn(|index| words[index]))
}

fn locate(path: &[u8], host: &mut Host) -> Answer<Location> {
    host.paths.locate(&host.files, WORKING_FOLDER, Path::new(OsStr::from_bytes(path)))
}

/// Writes some text and its terminator, if there is room for both.
fn put_text(text: &[u8], address: u64, room: u64, call: &mut Call<'_>) -> Answer {
    if (text.len() as u64) < room { call.put(address, &[text, b"\0"].concat()) } else { Err(Errno::INVAL) }
}
