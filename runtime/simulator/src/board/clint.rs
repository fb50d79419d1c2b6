//! The core-local interruptor: the software interrupt, and a timer that follows the count of instructions.

/// A 10 MHz timer beside a hart that runs an instruction each nanosecond, as in Spike and under QEMU's `-icount 0`.
pub const CYCLES_PER_TICK: u64 = 100;
pub const CYCLES_PER_SECOND: u64 = 1_000_000_000;

const SOFTWARE: u64 = 0;
const COMPARE: u64 = 0x4000;
const TIME: u64 = 0xbff8;

#[derive(Default)]
pub struct Clint {
    pub software: bool,
    compare: u64,
    /// What `mtime` would have been at the reset.
    pub base: u64,
    /// The cycles that have passed in `wfi`.
    pub idle: u64,
    /// Those that instructions have taken beyond one each.
    pub stalls: u64,
}

impl Clint {
    pub fn cycles(&self, retired: u64) -> u64 {
        retired.wrapping_add(self.idle + self.stalls)
    }

    fn time(&self, retired: u64) -> u64 {
        self.base.wrapping_add(self.cycles(retired) / CYCLES_PER_TICK)
    }

    /// The cycles until the timer's interrupt is pending, which may be none. `None` if that is centuries away.
    pub fn due(&self, retired: u64) -> Option<u64> {
        let (ticks, cycles) = (self.compare.saturating_sub(self.time(retired)), self.cycles(retired));
        let due = ticks.checked_mul(CYCLES_PER_TICK)?.saturating_sub(cycles % CYCLES_PER_TICK);
        cycles.checked_add(due).filter(|&end| end < 1 << 63).map(|_| due)
    }

    /// The 64 bits that hold an offset. What belongs to other harts is zero.
    fn register(&self, offset: u64, retired: u64) -> u64 {
        match offset & !7 {
            SOFTWARE => self.software.into(),
            COMPARE => self.compare,
            TIME => self.time(retired),
            _ => 0,
        }
    }

    /// `None` unless it is an aligned word or doubleword.
    pub fn load(&self, offset: u64, size: usize, retired: u64) -> Option<u64> {
        Some((self.register(offset, retired) & lanes(offset, size)?) >> (offset % 8 * 8))
    }

    pub fn store(&mut self, offset: u64, size: usize, value: u64, retired: u64) -> Option<()> {
        let (old, lanes) = (self.register(offset, retired), lanes(offset, size)?);
        let new = old & !lanes | value << (offset % 8 * 8) & lanes;
        match offset & !7 {
            SOFTWARE => self.software = new & 1 != 0,
            COMPARE => self.compare = new,
            TIME => self.base = self.base.wrapping_add(new.wrapping_sub(old)),
            _ => {}
        }
        Some(())
    }
}

/// The bits of a register that an access reaches.
fn lanes(offset: u64, size: usize) -> Option<u64> {
    match (size, offset % 8) {
        (8, 0) => Some(u64::MAX),
        (4, low @ (0 | 4)) => Some(0xffff_ffff << (8 * low)),
        _ => None,
    }
}
