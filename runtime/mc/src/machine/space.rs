//! The host's mapping of a guest's addresses. While it is guarded, the host refuses what the guest may not do.

use std::cell::Cell;
use std::io;
use std::ops::Range;

use super::memory::Access;
use super::pages::Pages;

pub(super) const LARGEST_HOST_PAGE: usize = 64 << 10;

/// How far outside the guest's addresses the host refuses an access too.
pub const MARGIN: usize = LARGEST_HOST_PAGE;

/// Elsewhere pages may be larger than the guest's, and a store that faults may have written some bytes.
pub const CAN_GUARD: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

pub(super) struct Space {
    mapping: Pages,
    is_guarded: Cell<bool>,
}

impl Space {
    /// Beside it come the `below` bytes under its margin.
    pub fn new(below: usize, size: u64) -> io::Result<(Pages, Self)> {
        let mut mapping = Pages::reserve(size + (below + 2 * MARGIN) as u64)?;
        Ok((mapping.split_off_front(below), Self { mapping, is_guarded: Cell::new(false) }))
    }

    pub fn len(&self) -> usize {
        self.mapping.len() - 2 * MARGIN
    }

    pub fn start(&mut self) -> *mut u8 {
        self.mapping.start().wrapping_add(MARGIN)
    }

    /// The host must allow the access, here and below.
    pub fn get(&self, range: Range<usize>) -> &[u8] {
        &self.mapping[MARGIN..][range]
    }

    pub fn get_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        &mut self.mapping[MARGIN..][range]
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded.get()
    }

    /// Refuses every access, until `protect` allows some.
    pub fn guard(&mut self) {
        self.is_guarded.set(CAN_GUARD);
        self.set(0..self.mapping.len(), Access::NONE);
    }

    /// If the host has no room to keep another range apart, this ends the guard.
    pub fn protect(&mut self, pages: Range<usize>, access: Access) {
        self.set(MARGIN + pages.start..MARGIN + pages.end, access);
    }

    /// Allows every access.
    pub fn open(&self) {
        if self.is_guarded.replace(false) {
            assert!(self.ask(0..self.mapping.len(), Access::DATA), "joining ranges needs no more room");
        }
    }

    fn set(&mut self, range: Range<usize>, access: Access) {
        if self.is_guarded() && !self.ask(range, access) {
            self.open();
        }
    }

    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the host's page protection")]
    fn ask(&self, range: Range<usize>, access: Access) -> bool {
        let protection = match access {
            Access::NONE => libc::PROT_NONE,
            _ if access.allows(Access::DATA) => libc::PROT_READ | libc::PROT_WRITE,
            _ => libc::PROT_READ,
        };
        assert!(range.end <= self.mapping.len());
        let start = self.mapping.start().wrapping_add(range.start);
        // SAFETY: the pages lie in the mapping. Only a caller with `&mut self` takes anything away, so no slice of them lives.
        unsafe { libc::mprotect(start.cast(), range.len(), protection) == 0 }
    }

    #[cfg(not(target_os = "linux"))]
    fn ask(&self, _: Range<usize>, _: Access) -> bool {
        false
    }

    /// Gives what it can of `range` back to the host, and returns the part that is now zero.
    pub fn release(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let (start, end) =
            (range.start.next_multiple_of(LARGEST_HOST_PAGE), range.end / LARGEST_HOST_PAGE * LARGEST_HOST_PAGE);
        (start < end && self.mapping.discard(MARGIN + start..MARGIN + end)).then_some(start..end)
    }
}
