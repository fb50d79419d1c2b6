//! Guest memory as the simulator's inner loop sees it: one range of bytes, and a byte of permissions for each page.

/// The bits of a page's permissions.
#[doc(hidden)]
pub mod page {
    pub const SIZE: usize = 4096;
    pub const READ: u8 = 1;
    pub const WRITE: u8 = 2;
    pub const EXECUTE: u8 = 4;
    /// An aligned load from this page needs no other check.
    pub const QUICK_READ: u8 = 8;
    /// The same for a store. A store that goes without it is also put in the hart's log.
    pub const QUICK_WRITE: u8 = 16;
    /// The page never has that quick bit, since the bus may have to be asked.
    pub const SLOW_READ: u8 = 32;
    pub const SLOW_WRITE: u8 = 64;
}

/// Guest address `n` is `bytes[n]`.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Guest {
    /// `page_count` pages.
    pub bytes: *mut u8,
    /// The engine takes `QUICK_WRITE` from pages that hold code. Whoever gives it back must flush.
    pub permissions: *const u8,
    pub page_count: u64,
}

impl Guest {
    /// # Safety
    /// The pointers must be valid, as for all that follow.
    #[inline(always)]
    pub(crate) unsafe fn has(self, address: u64, permission: u8) -> bool {
        let page = address / page::SIZE as u64;
        // SAFETY: there is a byte for each page.
        page < self.page_count && unsafe { self.permissions.add(page as usize).read() } & permission != 0
    }

    /// Whether all of `size` bytes, which are at most a page, have a permission.
    #[inline(always)]
    pub(crate) unsafe fn allows(self, address: u64, size: usize, permission: u8) -> bool {
        // SAFETY: the caller's promise. The sum cannot wrap once the first byte is known to be in range.
        unsafe { self.has(address, permission) && self.has(address + size as u64 - 1, permission) }
    }
}

/// Addresses that are this far apart share a mark, which costs at worst a needless flush.
const MARKS: usize = 1 << 24;

/// A mark for each writable byte that has been decoded, so that a store to one makes the engine decode afresh. The marks of
/// the first page are repeated at the end.
#[repr(C)]
pub(crate) struct CodeMarks([u8; MARKS + page::SIZE]);

impl CodeMarks {
    /// Marks an instruction's bytes, and sends the stores that could reach them down the slow path. False if none is writable.
    ///
    /// # Safety
    /// The bytes lie in `memory`, whose permissions may be written.
    pub unsafe fn watch(&mut self, memory: Guest, start: u64, size: usize) -> bool {
        let mut is_writable = false;
        // SAFETY: the caller's promise.
        for address in (start..start + size as u64).filter(|&address| unsafe { memory.has(address, page::WRITE) }) {
            let (index, page) = (address as usize % MARKS, address as usize / page::SIZE);
            self.0[index] = 1;
            if index < page::SIZE {
                self.0[index + MARKS] = 1;
            }
            // SAFETY: as above.
            unsafe { *memory.permissions.cast_mut().add(page) &= !page::QUICK_WRITE };
            is_writable = true;
        }
        is_writable
    }

    /// Whether any of at most a page of bytes has a mark.
    pub fn has(&self, address: u64, size: usize) -> bool {
        self.0[address as usize % MARKS..].iter().take(size).any(|&mark| mark != 0)
    }

    /// The same, and none has a mark afterwards.
    pub fn take(&mut self, address: u64, size: usize) -> bool {
        let is_marked = self.has(address, size);
        if is_marked {
            self.0[address as usize % MARKS..][..size].fill(0);
        }
        is_marked
    }
}
