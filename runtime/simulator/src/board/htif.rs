//! Spike's host interface: commands in `tohost`, and answers in `fromhost`.

use isakit_mc::machine::memory::Memory;
use isakit_runtime::internal::Span;

use super::host::Host;
use crate::linux::call::{Answer, Call, Errno};

/// RV32 writes a command in two halves, in either order. One half alone counts after so many instructions,
/// for which interrupts wait.
const GRACE: u64 = 100;

/// A command has a device in its top byte, a request in the next, and a payload.
const SYSTEM: u64 = 0;
const GET_BYTE: u64 = 0x0100;
const PUT_BYTE: u64 = 0x0101;
const PAYLOAD_BITS: u32 = 48;

pub struct Htif {
    to: u64,
    from: Option<u64>,
    /// A bit for each byte of `tohost` that has been written since the last command.
    written: u8,
    /// The count of instructions at which that is taken for the whole command.
    pub deadline: Option<u64>,
    awaits_input: bool,
}

impl Htif {
    pub fn new(to: u64, from: Option<u64>) -> Self {
        Self { to, from, written: 0, deadline: None, awaits_input: false }
    }

    pub fn span(&self) -> Span {
        Span { start: self.to, end: self.to.saturating_add(8) }
    }

    /// Whether an address lies in `tohost` or `fromhost`.
    pub fn holds(&self, address: u64) -> bool {
        self.from.into_iter().chain([self.to]).any(|start| address.wrapping_sub(start) < 8)
    }

    /// Whether a store reaches `tohost`.
    pub fn notes(&mut self, address: u64, size: usize, retired: u64) -> bool {
        let reached = (0..8).filter(|byte| self.to.wrapping_add(*byte).wrapping_sub(address) < size as u64);
        let reached = reached.fold(0, |all, byte| all | 1 << byte);
        self.written |= reached;
        if reached != 0 {
            self.deadline =
                Some(if self.written == u8::MAX { retired } else { self.deadline.unwrap_or(retired + GRACE) });
        }
        reached != 0
    }

    /// Carries out a command that is due, and gives the exit code if it ends the run.
    pub fn serve(&mut self, retired: u64, host: &mut Host, memory: &mut Memory) -> Option<u64> {
        let call = &mut Call { arguments: [0; 6], word_size: 8, memory };
        if self.deadline.take_if(|deadline| *deadline <= retired).is_some() {
            self.written = 0;
            let command = call.integer(self.to, 8).ok()?;
            call.put_integers(self.to, 8, &[0]).ok()?;
            match (command >> PAYLOAD_BITS, command & ((1 << PAYLOAD_BITS) - 1)) {
                (SYSTEM, 0) => {}
                (SYSTEM, code) if code % 2 == 1 => return Some(code >> 1),
                (SYSTEM, block) => {
                    match call.integers(block, 8, 4).as_deref() {
                        Ok(&[EXIT, code, ..]) => return Some(code),
                        Ok(&[number, first, second, third]) => {
                            let result = proxy(number, [first, second, third], host, call);
                            call.put_integers(block, 8, &[result.unwrap_or_else(Errno::negated)]).ok()?;
                        }
                        _ => {}
                    }
                    self.answer(SYSTEM, 1, call);
                }
                (PUT_BYTE, byte) => {
                    host.unwritten.push(byte as u8);
                    self.answer(PUT_BYTE, 0x100 | byte & 0xff, call);
                }
                (GET_BYTE, _) => self.awaits_input = true,
                _ => {}
            }
        }
        if self.awaits_input
            && call.integer(self.from?, 8) == Ok(0)
            && let Some(byte) = host.poll()
        {
            self.awaits_input = false;
            self.answer(GET_BYTE, 0x100 | u64::from(byte), call);
        }
        None
    }

    fn answer(&self, request: u64, payload: u64, call: &mut Call<'_>) {
        // A program with no `fromhost` in memory waits for no answer.
        let _ = self.from.map(|from| call.put_integers(from, 8, &[request << PAYLOAD_BITS | payload]));
    }
}

const READ: u64 = 63;
const WRITE: u64 = 64;
const EXIT: u64 = 93;

/// One of Linux's system calls.
fn proxy(number: u64, [descriptor, address, size]: [u64; 3], host: &mut Host, call: &mut Call<'_>) -> Answer {
    // RV32 programs sign-extend a pointer into the block's 64 bits.
    let address = if call.memory.size() <= 1 << 32 { address & 0xffff_ffff } else { address };
    match number {
        READ => host.read(descriptor, call.output(address, size)?),
        WRITE => host.write(descriptor, call.input(address, size)?).map(|()| size),
        _ => Err(Errno::NOSYS),
    }
}
