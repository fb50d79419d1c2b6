//! Guest memory as the simulator's inner loop sees it: one range of bytes, and a byte of permissions for each page.

/// The bits of a page's permissions.
#[doc(hidden)]
pub mod page {
    pub const SIZE: usize = 4096;
    pub const READ: u8 = 1;
    pub const WRITE: u8 = 2;
    pub const EXECUTE: u8 = 4;
    /// This page and the next may both be read, so a load that starts here needs no other check.
    pub const QUICK_READ: u8 = 8;
    /// The same for a store. A store that goes without it is also put in the hart's log.
    pub const QUICK_WRITE: u8 = 16;
}

/// Guest address `n` is `bytes[n]`.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Guest {
    /// `page_count` pages. The last has no quick bit.
    pub bytes: *mut u8,
    pub permissions: *const u8,
    pub page_count: u64,
}

impl Guest {
    /// # Safety
    /// The pointers must be valid, as for all that follow.
    #[inline(always)]
    pub(super) unsafe fn has(self, address: u64, permission: u8) -> bool {
        let page = address / page::SIZE as u64;
        // SAFETY: there is a byte for each page.
        page < self.page_count && unsafe { self.permissions.add(page as usize).read() } & permission != 0
    }

    /// Whether all of `size` bytes, which are at most a page, have a permission.
    #[inline(always)]
    pub(super) unsafe fn allows(self, address: u64, size: usize, permission: u8) -> bool {
        // SAFETY: the caller's promise. The sum cannot wrap once the first byte is known to be in range.
        unsafe { self.has(address, permission) && self.has(address + size as u64 - 1, permission) }
    }
}
