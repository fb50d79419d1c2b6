//! Guest memory: one lazily committed host mapping, and a byte of permissions for each page.

use std::io;
use std::ops::Range;

use isakit_runtime::internal::{Guest, page};
use memmap2::{MmapMut, MmapOptions};
use rangemap::RangeSet;

pub const PAGE: u64 = page::SIZE as u64;
/// What Linux gives a process under Sv39.
const MOST_ADDRESS_BITS: u32 = 38;
const LEAST_ADDRESS_BITS: u32 = 27;
/// Nothing is placed below this unasked, so that a null pointer faults.
const LOWEST_CHOICE: u64 = 0x1_0000;

/// What may be done with a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access(u8);

impl Access {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(page::READ);
    pub const DATA: Self = Self(page::READ | page::WRITE);
    pub const EXECUTE: Self = Self(page::EXECUTE);
    const ALL: u8 = page::READ | page::WRITE | page::EXECUTE;

    /// RISC-V has no page that can be written and not read.
    pub fn new(read: bool, write: bool, execute: bool) -> Self {
        let bits = |is_set: bool, access: Self| if is_set { access.0 } else { 0 };
        Self(bits(read, Self::READ) | bits(write, Self::DATA) | bits(execute, Self::EXECUTE))
    }
}

/// A page that is not mapped holds zeros, and has no permission. Ranges of pages are given in bytes.
pub struct Memory {
    bytes: MmapMut,
    permissions: MmapMut,
    mapped: RangeSet<u64>,
    logs_stores: bool,
    code_changed: bool,
}

/// Zeros that cost nothing until they are touched.
pub fn reserve(size: u64) -> io::Result<MmapMut> {
    let size = usize::try_from(size).map_err(|_| io::ErrorKind::OutOfMemory)?;
    let mapping = MmapOptions::new().len(size).no_reserve_swap().map_anon()?;
    // With huge pages, one byte would cost 2 MiB. A kernel without them refuses the advice.
    #[cfg(target_os = "linux")]
    let _ = mapping.advise(memmap2::Advice::NoHugePage);
    Ok(mapping)
}

fn indices(pages: &Range<u64>) -> Range<usize> {
    (pages.start / PAGE) as usize..pages.end.div_ceil(PAGE) as usize
}

impl Memory {
    /// As much of the address space as the host will give.
    pub fn new(word_bits: u32) -> io::Result<Self> {
        let mut bits = word_bits.min(MOST_ADDRESS_BITS);
        let bytes = loop {
            match reserve(1 << bits) {
                Err(_) if bits > LEAST_ADDRESS_BITS => bits -= 1,
                outcome => break outcome?,
            }
        };
        let permissions = reserve((1 << bits) / PAGE)?;
        Ok(Self { bytes, permissions, mapped: RangeSet::new(), logs_stores: false, code_changed: false })
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Valid until `self` is next used.
    pub fn guest(&mut self) -> Guest {
        Guest {
            bytes: self.bytes.as_mut_ptr(),
            permissions: self.permissions.as_mut_ptr(),
            page_count: self.size() / PAGE,
        }
    }

    /// The pages that hold some bytes, if all lie in the address space.
    pub fn pages(&self, address: u64, size: u64) -> Option<Range<u64>> {
        let end = address.checked_add(size).filter(|&end| end <= self.size())?;
        Some(address / PAGE * PAGE..end.next_multiple_of(PAGE))
    }

    pub fn is_mapped(&self, pages: &Range<u64>) -> bool {
        self.mapped.gaps(pages).next().is_none()
    }

    pub fn is_free(&self, pages: &Range<u64>) -> bool {
        !self.mapped.overlaps(pages)
    }

    /// The highest free pages that hold `size` bytes. The very top stays free, where -1 and error numbers point.
    pub fn find_free(&self, size: u64) -> Option<Range<u64>> {
        let size = size.checked_next_multiple_of(PAGE)?;
        let mut end = self.size() - LOWEST_CHOICE;
        loop {
            let start = end.checked_sub(size).filter(|&start| start >= LOWEST_CHOICE)?;
            match self.mapped.overlapping(start..end).next() {
                Some(taken) => end = taken.start,
                None => return Some(start..end),
            }
        }
    }

    pub fn access(&self, address: u64) -> Access {
        let byte = usize::try_from(address / PAGE).ok().and_then(|index| self.permissions.get(index));
        Access(byte.map_or(0, |byte| byte & Access::ALL))
    }

    /// Maps pages, or adds to their permissions.
    pub fn grant(&mut self, pages: Range<u64>, access: Access) {
        if !pages.is_empty() {
            self.mapped.insert(pages.clone());
        }
        if access != Access::NONE {
            self.change(&pages, |old| old | access.0);
        }
    }

    pub fn protect(&mut self, pages: &Range<u64>, access: Access) {
        self.change(pages, |_| access.0);
    }

    pub fn unmap(&mut self, pages: Range<u64>) {
        while let Some(old) = self.mapped.overlapping(&pages).next() {
            let part = old.start.max(pages.start)..old.end.min(pages.end);
            self.mapped.remove(part.clone());
            self.clear(&part);
            self.protect(&part, Access::NONE);
        }
    }

    /// Makes pages zero, and gives what it can of them back to the host.
    pub fn clear(&mut self, pages: &Range<u64>) {
        self.note_edit(pages);
        let (start, end) = (pages.start as usize, pages.end as usize);
        let released = self.release(start..end).unwrap_or(end..end);
        for rest in [start..released.start, released.end..end] {
            // Reading a page that was never touched does not commit it.
            self.bytes[rest].chunks_mut(page::SIZE).filter(|page| !is_zero(page)).for_each(|page| page.fill(0));
        }
    }

    /// Returns the part of `range` that is now zero.
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the host discards the pages")]
    fn release(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        const LARGEST_HOST_PAGE: usize = 64 << 10;
        let start = range.start.next_multiple_of(LARGEST_HOST_PAGE);
        let size = (range.end / LARGEST_HOST_PAGE * LARGEST_HOST_PAGE).checked_sub(start).filter(|&size| size > 0)?;
        assert!(start + size <= self.bytes.len());
        // SAFETY: the pages lie in the mapping, and `&mut self` says that nothing borrows the bytes that become zero.
        unsafe { self.bytes.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, size) }.ok()?;
        Some(start..start + size)
    }

    #[cfg(not(target_os = "linux"))]
    fn release(&mut self, _: Range<usize>) -> Option<Range<usize>> {
        None
    }

    /// Copies pages to fresh ones, leaving untouched those that are zero.
    pub fn copy(&mut self, from: &Range<u64>, to: u64) {
        for start in from.clone().step_by(page::SIZE) {
            let source = start as usize..(start + PAGE) as usize;
            if !is_zero(&self.bytes[source.clone()]) {
                self.bytes.copy_within(source, (to + (start - from.start)) as usize);
            }
        }
    }

    /// Some bytes, if all their pages are mapped and allow `access`.
    pub fn read(&self, address: u64, size: u64, access: Access) -> Option<&[u8]> {
        Some(&self.bytes[self.checked(address, size, access)?])
    }

    /// The same, to change.
    pub fn edit(&mut self, address: u64, size: u64, access: Access) -> Option<&mut [u8]> {
        let range = self.checked(address, size, access)?;
        self.note_edit(&(range.start as u64..range.end as u64));
        Some(&mut self.bytes[range])
    }

    /// Sends every store down the path that logs it, or lets stores be quick again.
    pub fn log_stores(&mut self, logs: bool) {
        if std::mem::replace(&mut self.logs_stores, logs) != logs {
            self.mapped.clone().iter().for_each(|pages| self.change(pages, |old| old));
        }
    }

    pub fn note_code_change(&mut self) {
        self.code_changed = true;
    }

    /// Whether decoded code has gone stale since the last call.
    pub fn take_code_change(&mut self) -> bool {
        std::mem::take(&mut self.code_changed)
    }

    fn checked(&self, address: u64, size: u64, access: Access) -> Option<Range<usize>> {
        if size == 0 {
            return Some(0..0);
        }
        let pages = self.pages(address, size).filter(|pages| self.is_mapped(pages))?;
        let allowed = self.permissions[indices(&pages)].iter().all(|byte| byte & access.0 == access.0);
        allowed.then_some(address as usize..(address + size) as usize)
    }

    fn note_edit(&mut self, range: &Range<u64>) {
        self.code_changed |= self.permissions[indices(range)].iter().any(|byte| byte & page::EXECUTE != 0);
    }

    /// The only place that writes permissions. A page's quick bits depend on the next page, so it goes downwards, and
    /// takes in the page before.
    fn change(&mut self, pages: &Range<u64>, new: impl Fn(u8) -> u8) {
        let changed = indices(pages);
        let quick_write = if self.logs_stores { 0 } else { page::QUICK_WRITE };
        let mut next = self.permissions.get(changed.end).copied().unwrap_or(0);
        for index in (changed.start.saturating_sub(1)..changed.end).rev() {
            let old = self.permissions[index];
            let own = if index < changed.start { old } else { new(old) } & Access::ALL;
            let quick = |permission: u8, bit: u8| if own & next & permission == 0 { 0 } else { bit };
            let byte = own | quick(page::READ, page::QUICK_READ) | quick(page::WRITE, quick_write);
            if byte != old {
                self.permissions[index] = byte;
                // The backend may have taken a quick bit, to see the stores to code here or in the next page.
                self.code_changed |= (byte | old | next) & page::EXECUTE != 0;
            }
            next = own;
        }
    }
}

fn is_zero(page: &[u8]) -> bool {
    page == [0; page::SIZE]
}
