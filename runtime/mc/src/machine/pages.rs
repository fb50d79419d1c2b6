//! Zeros of the host's that cost nothing until they are touched.

use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};

/// A part of a mapping, which no other part overlaps.
pub struct Pages {
    mapping: Arc<MmapRaw>,
    range: Range<usize>,
}

impl Pages {
    pub fn reserve(size: u64) -> io::Result<Self> {
        let size = usize::try_from(size).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let mapping = MmapRaw::from(MmapOptions::new().len(size).no_reserve_swap().map_anon()?);
        // With huge pages, one byte would cost 2 MiB. A kernel without them refuses the advice.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::NoHugePage);
        Ok(Self { mapping: Arc::new(mapping), range: 0..size })
    }

    /// Gives away its first bytes.
    pub fn split_off_front(&mut self, size: usize) -> Self {
        assert!(size <= self.range.len());
        self.range.start += size;
        Self { mapping: self.mapping.clone(), range: self.range.start - size..self.range.start }
    }

    /// Good for the whole mapping, unlike a pointer from a slice.
    pub fn start(&self) -> *mut u8 {
        self.mapping.as_mut_ptr().wrapping_add(self.range.start)
    }

    /// Gives whole pages of the host's back to it, which makes them zero. False if it will not have them.
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the host discards the pages")]
    pub fn discard(&mut self, range: Range<usize>) -> bool {
        assert!(range.end <= self.range.len());
        let (advice, start) = (memmap2::UncheckedAdvice::DontNeed, self.range.start + range.start);
        // SAFETY: the pages are this part's, and `&mut self` says that nothing borrows the bytes that become zero.
        unsafe { self.mapping.unchecked_advise_range(advice, start, range.len()) }.is_ok()
    }

    #[cfg(not(target_os = "linux"))]
    pub fn discard(&mut self, _: Range<usize>) -> bool {
        false
    }
}

#[expect(unsafe_code, reason = "parts share a mapping")]
impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the range lies in the mapping, and is this part's alone.
        unsafe { std::slice::from_raw_parts(self.start(), self.range.len()) }
    }
}

#[expect(unsafe_code, reason = "parts share a mapping")]
impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.range.len()) }
    }
}
