//! Where hardware loops may end. Only a block that ends at such an address asks the `State` whether to go back, so all
//! other code runs as if there were no such loops.

/// Addresses that are this far apart share a mark, which costs at worst a needless question or a needless flush.
const MARKS: usize = 1 << 20;

/// A loop's end has been here.
const END: u8 = 1;
/// Some decoded instruction runs on to here.
const PASSED: u8 = 2;

/// All zeros has no end. A mark is never taken back.
#[repr(C)]
pub(crate) struct LoopMarks([u8; MARKS]);

impl LoopMarks {
    #[inline(always)]
    pub fn is_end(&self, address: u64) -> bool {
        self.0[address as usize % MARKS] & END != 0
    }

    /// Notes that a decoded instruction runs on to an address. True if it must ask there.
    pub fn pass(&mut self, address: u64) -> bool {
        self.0[address as usize % MARKS] |= PASSED;
        self.is_end(address)
    }

    /// True if the code that has been decoded is now out of date.
    pub fn add_end(&mut self, address: u64) -> bool {
        core::mem::replace(&mut self.0[address as usize % MARKS], END) == PASSED
    }
}
