//! The system calls that change the address space: `brk`, and anonymous `mmap` with its kin.

use std::ops::Range;

use rangemap::RangeSet;

use isakit_mc::machine::memory::{Access, Memory, PAGE};

use super::call::{Answer, Call, Errno, int};

pub struct Mappings {
    /// The program's own segments lie below it.
    pub heap_start: u64,
    heap_end: u64,
    /// The pages that were last mapped with `MAP_SHARED`.
    shared: RangeSet<u64>,
}

impl Mappings {
    pub fn new(heap_start: u64) -> Self {
        Self { heap_start, heap_end: heap_start, shared: RangeSet::new() }
    }

    /// `brk`, which fails by returning the old end.
    pub fn move_heap_end(&mut self, memory: &mut Memory, end: u64) -> u64 {
        if (self.heap_start..memory.size()).contains(&end) {
            let (old, new) = (self.heap_end.next_multiple_of(PAGE), end.next_multiple_of(PAGE));
            if new <= old {
                memory.unmap(new..old);
            } else if memory.is_free(&(old..new)) {
                memory.grant(old..new, Access::DATA);
            } else {
                return self.heap_end;
            }
            self.heap_end = end;
        }
        self.heap_end
    }

    pub fn map(&mut self, call: &mut Call<'_>) -> Answer {
        let is_shared = match call.arguments[3] & 0xf {
            1 => true,
            2 => false,
            _ => return Err(Errno::INVAL),
        };
        let pages = map(call)?;
        self.shared.remove(pages.clone());
        if is_shared {
            self.shared.insert(pages.clone());
        }
        Ok(pages.start)
    }

    pub fn unmap(&mut self, call: &mut Call<'_>) -> Answer {
        let pages = pages(call).ok().filter(|pages| !pages.is_empty()).ok_or(Errno::INVAL)?;
        self.shared.remove(pages.clone());
        call.memory.unmap(pages);
        Ok(0)
    }

    pub fn remap(&mut self, call: &mut Call<'_>) -> Answer {
        let (old, start) = (pages(call), remap(call)?);
        let old = old?;
        if self.shared.overlaps(&old) {
            self.shared.remove(old);
            self.shared.insert(start..start + call.arguments[2].next_multiple_of(PAGE));
        }
        Ok(start)
    }

    /// Of the advice that is taken, only `MADV_DONTNEED` changes what a program sees: private pages become zero.
    pub fn advise(&self, call: &mut Call<'_>) -> Answer {
        const DONT_NEED: i32 = 4;
        let pages = mapped_pages(call)?;
        match int(call.arguments[2]) {
            // Linux would read the program's file again.
            DONT_NEED if pages.start < self.heap_start && !pages.is_empty() => return Err(Errno::INVAL),
            DONT_NEED => self.shared.gaps(&pages).for_each(|private| call.memory.clear(&private)),
            0..=3 | 8 | 10..=23 => {}
            _ => return Err(Errno::INVAL),
        }
        Ok(0)
    }
}

fn access(protection: u64) -> Access {
    Access::new(protection & 1 != 0, protection & 2 != 0, protection & 4 != 0)
}

/// The pages that the first two arguments name.
fn pages(call: &Call<'_>) -> Answer<Range<u64>> {
    let [address, size, ..] = call.arguments;
    if address % PAGE == 0 { call.memory.pages(address, size).ok_or(Errno::NOMEM) } else { Err(Errno::INVAL) }
}

fn mapped_pages(call: &Call<'_>) -> Answer<Range<u64>> {
    Some(pages(call)?).filter(|pages| call.memory.is_mapped(pages)).ok_or(Errno::NOMEM)
}

fn map(call: &mut Call<'_>) -> Answer<Range<u64>> {
    const FIXED: u64 = 0x10;
    const ANONYMOUS: u64 = 0x20;
    const FIXED_NOREPLACE: u64 = 0x10_0000;
    let [address, size, protection, flags, ..] = call.arguments;
    let pages = match pages(call) {
        _ if size == 0 => return Err(Errno::INVAL),
        _ if flags & ANONYMOUS == 0 => return Err(Errno::NODEV),
        Ok(asked) if address != 0 && call.memory.is_free(&asked) => asked,
        Ok(_) if flags & FIXED_NOREPLACE != 0 => return Err(Errno::EXIST),
        asked if flags & (FIXED | FIXED_NOREPLACE) != 0 => asked?,
        _ => call.memory.find_free(size).ok_or(Errno::NOMEM)?,
    };
    call.memory.unmap(pages.clone());
    call.memory.grant(pages.clone(), access(protection));
    Ok(pages)
}

fn remap(call: &mut Call<'_>) -> Answer {
    const MAY_MOVE: u64 = 1;
    let [address, old_size, size, flags, ..] = call.arguments;
    if old_size == 0 || size == 0 || flags & !MAY_MOVE != 0 || address % PAGE != 0 {
        return Err(Errno::INVAL);
    }
    let old = mapped_pages(call).map_err(|_| Errno::FAULT)?;
    let memory = &mut *call.memory;
    let access = memory.access(address);
    match memory.pages(address, size) {
        Some(new) if new.end <= old.end => memory.unmap(new.end..old.end),
        Some(new) if memory.is_free(&(old.end..new.end)) => memory.grant(old.end..new.end, access),
        _ => {
            let new = memory.find_free(size).filter(|_| flags == MAY_MOVE).ok_or(Errno::NOMEM)?;
            memory.grant(new.clone(), access);
            memory.copy(&old, new.start);
            memory.unmap(old);
            return Ok(new.start);
        }
    }
    Ok(address)
}

pub fn protect(call: &mut Call<'_>) -> Answer {
    const KNOWN: u64 = 0xf;
    const GROWS_DOWN: u64 = 0x100_0000;
    if call.arguments[2] & !(KNOWN | GROWS_DOWN) != 0 {
        return Err(Errno::INVAL);
    }
    let pages = mapped_pages(call)?;
    call.memory.protect(&pages, access(call.arguments[2]));
    Ok(0)
}

pub fn flush_code(call: &mut Call<'_>) -> Answer {
    call.memory.note_code_change();
    Ok(0)
}
