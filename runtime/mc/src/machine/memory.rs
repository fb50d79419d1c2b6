//! Guest memory: one lazily committed host mapping, and a byte of permissions for each page.

use std::io;
use std::ops::Range;

use isakit_runtime::internal::{Guest, Span, page};
use rangemap::RangeSet;

use super::pages::Pages;
use super::space::Space;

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

    pub fn allows(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// The loads and the stores that go to the bus, though their pages allow them.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Asked {
    pub loads: Vec<Span>,
    pub stores: Vec<Span>,
}

/// A page that is not mapped holds zeros, and has no permission. Ranges of pages are given in bytes.
pub struct Memory {
    bytes: Space,
    permissions: Pages,
    mapped: RangeSet<u64>,
    is_traced: bool,
    asked: Asked,
    /// The addresses that have been in `asked`. Their pages stay slow, so that it can change back and forth at no cost.
    slow_loads: RangeSet<u64>,
    slow_stores: RangeSet<u64>,
    code_changed: bool,
    /// What has been edited in pages that hold both code and data.
    edited: RangeSet<u64>,
    /// How many pages can be executed and also written, and how many executed and not read.
    writable_code: usize,
    unreadable_code: usize,
}

fn indices(pages: &Range<u64>) -> Range<usize> {
    (pages.start / PAGE) as usize..pages.end.div_ceil(PAGE) as usize
}

impl Memory {
    /// As much of the address space as the host will give.
    pub fn new(word_bits: u32) -> io::Result<Self> {
        Ok(Self::above(0, word_bits)?.1)
    }

    /// The same, and the `below` bytes that lie under it.
    pub(super) fn above(below: usize, word_bits: u32) -> io::Result<(Pages, Self)> {
        let mut bits = word_bits.min(MOST_ADDRESS_BITS);
        let (under, bytes) = loop {
            match Space::new(below, 1 << bits) {
                Err(_) if bits > LEAST_ADDRESS_BITS => bits -= 1,
                outcome => break outcome?,
            }
        };
        let permissions = Pages::reserve((1 << bits) / PAGE)?;
        Ok((
            under,
            Self {
                bytes,
                permissions,
                mapped: RangeSet::new(),
                is_traced: false,
                asked: Asked::default(),
                slow_loads: RangeSet::new(),
                slow_stores: RangeSet::new(),
                code_changed: false,
                edited: RangeSet::new(),
                writable_code: 0,
                unreadable_code: 0,
            },
        ))
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Valid until `self` is next used.
    pub fn guest(&mut self) -> Guest {
        Guest { bytes: self.bytes.start(), permissions: self.permissions.start(), page_count: self.size() / PAGE }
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
        self.change(pages, |old| old & !Access::ALL | access.0);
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
        self.expose(pages, Access::DATA);
        let (start, end) = (pages.start as usize, pages.end as usize);
        let released = self.bytes.release(start..end).unwrap_or(end..end);
        for rest in [start..released.start, released.end..end] {
            // Reading a page that was never touched does not commit it.
            self.bytes.get_mut(rest).chunks_mut(page::SIZE).filter(|page| !is_zero(page)).for_each(|page| page.fill(0));
        }
    }

    /// Copies pages to fresh ones, leaving untouched those that are zero.
    pub fn copy(&mut self, from: &Range<u64>, to: u64) {
        self.expose(from, Access::READ);
        self.expose(&(to..to + (from.end - from.start)), Access::DATA);
        let size = self.bytes.len();
        for start in from.clone().step_by(page::SIZE) {
            let source = start as usize..(start + PAGE) as usize;
            if !is_zero(self.bytes.get(source.clone())) {
                self.bytes.get_mut(0..size).copy_within(source, (to + (start - from.start)) as usize);
            }
        }
    }

    /// Some bytes, if all their pages are mapped and allow `access`.
    pub fn read(&self, address: u64, size: u64, access: Access) -> Option<&[u8]> {
        let range = self.checked(address, size, access)?;
        if access == Access::NONE {
            self.expose(&(range.start as u64..range.end as u64), Access::READ);
        }
        Some(self.bytes.get(range))
    }

    /// The same, to change.
    pub fn edit(&mut self, address: u64, size: u64, access: Access) -> Option<&mut [u8]> {
        let range = self.checked(address, size, access)?;
        let bytes = range.start as u64..range.end as u64;
        self.note_edit(&bytes);
        self.expose(&bytes, Access::DATA);
        Some(self.bytes.get_mut(range))
    }

    /// Has the host refuse the loads and stores that the guest may not make, until `self` is next used. It lets code be
    /// read, though. False if the host cannot.
    pub fn guard(&mut self) -> bool {
        if !self.bytes.is_guarded() {
            self.bytes.guard();
            self.mapped.clone().iter().for_each(|pages| self.tell_host(pages));
        }
        self.bytes.is_guarded()
    }

    pub fn has_writable_code(&self) -> bool {
        self.writable_code > 0
    }

    pub fn has_unreadable_code(&self) -> bool {
        self.unreadable_code > 0
    }

    fn tell_host(&mut self, pages: &Range<u64>) {
        let mut start = pages.start as usize / page::SIZE * page::SIZE;
        for run in self.permissions[indices(pages)].chunk_by(|a, b| (a ^ b) & Access::ALL == 0) {
            let end = start + run.len() * page::SIZE;
            self.bytes.protect(start..end, Access(run[0] & Access::ALL));
            start = end;
        }
    }

    /// Ends the guard, if it would refuse an access that is not the guest's own.
    fn expose(&self, range: &Range<u64>, access: Access) {
        if self.bytes.is_guarded() && !self.permissions[indices(range)].iter().all(|&byte| Access(byte).allows(access))
        {
            self.bytes.open();
        }
    }

    /// Sends every store down the path that logs it and every load to the bus, or lets both be quick again.
    pub fn trace_accesses(&mut self, is_traced: bool) {
        if std::mem::replace(&mut self.is_traced, is_traced) != is_traced {
            self.mapped.clone().iter().for_each(|pages| self.change(pages, |old| old));
        }
    }

    pub fn asked(&self) -> &Asked {
        &self.asked
    }

    /// The loads, and then the stores, that the interpreter asks the bus about.
    pub(super) fn asked_spans(&self) -> [&[Span]; 2] {
        [if self.is_traced { &[Span { start: 0, end: u64::MAX }] } else { &self.asked.loads }, &self.asked.stores]
    }

    /// The spans lie in the address space.
    pub fn ask(&mut self, asked: Asked) {
        for (spans, bit) in [(&asked.loads, page::SLOW_READ), (&asked.stores, page::SLOW_WRITE)] {
            for range in spans.iter().map(|span| span.start..span.end).filter(|range| !range.is_empty()) {
                let slow = if bit == page::SLOW_READ { &mut self.slow_loads } else { &mut self.slow_stores };
                if slow.gaps(&range).next().is_some() {
                    slow.insert(range.clone());
                    self.change(&range, |old| old | bit);
                    // Compiled code has left these accesses to the host.
                    self.code_changed = true;
                }
            }
        }
        self.asked = asked;
    }

    /// Makes the pages quick again that are no longer asked about.
    pub fn speed_up(&mut self) {
        let slow = [std::mem::take(&mut self.slow_loads), std::mem::take(&mut self.slow_stores)];
        slow.iter().flat_map(RangeSet::iter).for_each(|range| self.change(range, |old| old & Access::ALL));
        self.ask(self.asked.clone());
    }

    pub fn has_slow_loads(&self) -> bool {
        !self.slow_loads.is_empty()
    }

    /// No store from here on is asked about.
    pub fn slow_stores_end(&self) -> u64 {
        self.slow_stores.last().map_or(0, |range| range.end)
    }

    pub fn note_code_change(&mut self) {
        self.code_changed = true;
    }

    /// Whether decoded code has gone stale since the last call. `is_code` takes at most a page of writable bytes.
    pub fn take_code_change(&mut self, is_code: impl Fn(u64, usize) -> bool) -> bool {
        let has_code = |bytes: Range<u64>| {
            bytes.clone().step_by(page::SIZE).any(|start| is_code(start, (bytes.end - start).min(PAGE) as usize))
        };
        let is_edited = !self.edited.is_empty() && std::mem::take(&mut self.edited).into_iter().any(has_code);
        std::mem::take(&mut self.code_changed) || is_edited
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
        let mut code = self.permissions[indices(range)].iter().filter(|&byte| byte & page::EXECUTE != 0).peekable();
        if code.peek().is_some() && !range.is_empty() {
            self.code_changed |= code.any(|byte| byte & page::WRITE == 0);
            self.edited.insert(range.clone());
        }
    }

    /// The only place that writes permissions. The quick bits follow from the others.
    fn change(&mut self, pages: &Range<u64>, new: impl Fn(u8) -> u8) {
        let (quick_read, quick_write) = if self.is_traced { (0, 0) } else { (page::QUICK_READ, page::QUICK_WRITE) };
        for index in indices(pages) {
            let old = self.permissions[index];
            let own = new(old) & !(page::QUICK_READ | page::QUICK_WRITE);
            let quick =
                |permission: u8, slow: u8, bit: u8| if own & (permission | slow) == permission { bit } else { 0 };
            let byte = own
                | quick(page::READ, page::SLOW_READ, quick_read)
                | quick(page::WRITE, page::SLOW_WRITE, quick_write);
            if byte != old {
                self.permissions[index] = byte;
                let is_writable_code = |byte| usize::from(Access(byte).allows(Access(page::EXECUTE | page::WRITE)));
                let is_unreadable_code = |byte| usize::from(byte & (page::EXECUTE | page::READ) == page::EXECUTE);
                self.writable_code = self.writable_code + is_writable_code(byte) - is_writable_code(old);
                self.unreadable_code = self.unreadable_code + is_unreadable_code(byte) - is_unreadable_code(old);
                // The backend may have taken a quick bit, to see the stores to code here.
                self.code_changed |= (byte | old) & page::EXECUTE != 0;
            }
        }
        if self.bytes.is_guarded() {
            self.tell_host(pages);
        }
    }
}

fn is_zero(page: &[u8]) -> bool {
    page == [0; page::SIZE]
}
