//! The accesses that page permissions do not settle: those to devices, and to memory that is protected or watched.

use super::super::boundary::ffi::Callback;
use super::guest::{page, CodeMarks};
use super::hart::{Hart, Stored};

/// The most bytes that one load or store moves.
const WIDEST: usize = 16;

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Purpose {
    Load,
    Store,
    Fetch,
}

/// An access that the simulator is asked about.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Request {
    pub purpose: Purpose,
    pub address: u64,
    pub size: usize,
    /// What a store writes.
    pub bytes: [u8; WIDEST],
    /// How many instructions finished before this one.
    pub retired: u64,
    /// The instruction has changed nothing yet, so if it is refused it can be run again.
    pub is_repeatable: bool,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum Answer {
    Refused,
    /// It goes to memory, if the pages allow it.
    Memory,
    /// The same. After a load or a store the run comes back, and what is fetched is used once.
    Noted,
    /// A device has given these bytes.
    Loaded([u8; WIDEST]),
    /// A device has taken the store, and may want the run to come back.
    Stored {
        yields: bool,
    },
}

#[doc(hidden)]
pub type Bus<'a> = Callback<'a, Request, Answer>;

/// Some addresses.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

/// `&[Span]`, or with a count of zero nothing.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Spans {
    pub first: *const Span,
    pub count: usize,
}

/// What has followed from an instruction's accesses.
#[derive(Clone, Copy)]
pub(crate) struct Aftermath {
    pub has_changed: bool,
    pub syncs: bool,
    pub yields: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Failure {
    Refused,
    Misaligned,
}

/// An access that is no multiple of this is misaligned.
#[doc(hidden)]
pub const fn natural_alignment(size: usize) -> u64 {
    1 << size.trailing_zeros()
}

impl Hart {
    /// Whether a load or a store goes to memory with no question to the bus.
    ///
    /// # Safety
    /// The hart's pointers must be valid, here and below.
    pub unsafe fn is_plain(&self, purpose: Purpose, address: u64, size: usize) -> bool {
        let Spans { first, count } = self.asked[usize::from(purpose == Purpose::Store)];
        // SAFETY: the caller's promise. The sum cannot wrap once the pages allow the access.
        unsafe {
            !self.is_misaligned(address, size)
                && self.memory.allows(address, size, permission(purpose))
                && (0..count)
                    .map(|index| *first.add(index))
                    .all(|it| address >= it.end || address + size as u64 <= it.start)
        }
    }

    fn is_misaligned(&self, address: u64, size: usize) -> bool {
        self.rules.aligns_accesses && address & (natural_alignment(size) - 1) != 0
    }

    pub(crate) unsafe fn ask(&mut self, request: Request) -> Answer {
        // SAFETY: the caller's promise.
        unsafe { self.bus.as_mut() }.map_or(Answer::Memory, |bus| bus.call(request))
    }

    /// Makes the load or the store in `request`, for the instruction at `pc`. A load leaves its bytes there.
    #[inline(never)]
    pub(crate) unsafe fn access(&mut self, marks: &mut CodeMarks, pc: u64) -> Result<Aftermath, Failure> {
        let Request { purpose, address, size, bytes, .. } = self.request;
        let is_store = purpose == Purpose::Store;
        // SAFETY: the caller's promise. Memory is reached only where its pages allow it.
        unsafe {
            let is_plain = self.is_plain(purpose, address, size);
            if self.is_misaligned(address, size) {
                self.blame(Some(purpose), address);
                return Err(Failure::Misaligned);
            }
            let answer = if is_plain { Answer::Memory } else { self.ask(self.request) };
            let mut after = Aftermath { has_changed: true, syncs: false, yields: false };
            match answer {
                Answer::Memory | Answer::Noted if self.memory.allows(address, size, permission(purpose)) => {
                    let place = self.memory.bytes.add(address as usize);
                    (after.has_changed, after.yields) = (is_store, answer == Answer::Noted);
                    if is_store {
                        after.syncs = marks.take(address, size);
                        place.copy_from_nonoverlapping(bytes.as_ptr(), size);
                    } else {
                        place.copy_to_nonoverlapping(self.request.bytes.as_mut_ptr(), size);
                    }
                }
                Answer::Loaded(bytes) => self.request.bytes = bytes,
                Answer::Stored { yields } => after.yields = yields,
                _ => return Err(Failure::Refused),
            }
            let word = u64::from(self.rules.split_word);
            if word != 0 && address % word + size as u64 > word && address & (natural_alignment(size) - 1) != 0 {
                (self.split_accesses, after.yields) = (self.split_accesses + 1, true);
            }
            self.asking[Self::hash(pc)] |= u8::from(!is_plain);
            if is_store {
                self.log[self.logged as usize % self.log.len()] = Stored { address, size: size as u64, bytes };
                self.logged = self.logged.wrapping_add(1);
            }
            Ok(after)
        }
    }
}

fn permission(purpose: Purpose) -> u8 {
    match purpose {
        Purpose::Load => page::READ,
        Purpose::Store => page::WRITE,
        Purpose::Fetch => page::EXECUTE,
    }
}
