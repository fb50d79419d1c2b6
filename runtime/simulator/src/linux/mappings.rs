//! The system calls that change the address space: `brk`, and anonymous `mmap` with its kin.

use std::ops::Range;

use super::call::{Answer, Call, Errno};
use crate::memory::{Access, Memory, PAGE};

pub struct Heap {
    pub start: u64,
    end: u64,
}

impl Heap {
    pub fn new(start: u64) -> Self {
        Self { start, end: start }
    }

    /// `brk`, which fails by returning the old end.
    pub fn move_end(&mut self, memory: &mut Memory, end: u64) -> u64 {
        if (self.start..memory.size()).contains(&end) {
            let (old, new) = (self.end.next_multiple_of(PAGE), end.next_multiple_of(PAGE));
            if new <= old {
                memory.unmap(new..old);
            } else if memory.is_free(&(old..new)) {
                memory.grant(old..new, Access::DATA);
            } else {
                return self.end;
            }
            self.end = end;
        }
        self.end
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

pub fn map(call: &mut Call<'_>) -> Answer {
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
    Ok(pages.start)
}

pub fn unmap(call: &mut Call<'_>) -> Answer {
    let pages = pages(call).ok().filter(|pages| !pages.is_empty()).ok_or(Errno::INVAL)?;
    call.memory.unmap(pages);
    Ok(0)
}

pub fn remap(call: &mut Call<'_>) -> Answer {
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
    let pages = mapped_pages(call)?;
    call.memory.protect(&pages, access(call.arguments[2]));
    Ok(0)
}

/// Only `MADV_DONTNEED` changes what a program sees.
pub fn advise(call: &mut Call<'_>) -> Answer {
    const DONT_NEED: u64 = 4;
    let pages = mapped_pages(call)?;
    if call.arguments[2] == DONT_NEED {
        call.memory.clear(&pages);
    }
    Ok(0)
}

pub fn flush_code(call: &mut Call<'_>) -> Answer {
    call.memory.note_code_change();
    Ok(0)
}
