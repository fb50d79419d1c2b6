//! Clocks and interval timers. All but the time of day count from the program's start. A `timespec` has 64-bit fields on
//! both widths.

use std::time::{Duration, Instant, SystemTime};

use rustix::time::{ClockId, clock_gettime};

use super::call::{Answer, Call, Errno, int, pack};
use super::signal;

pub const TICKS_PER_SECOND: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Day,
    Steady,
    /// It stands still while the program waits.
    Processor,
}

impl Clock {
    pub fn numbered(number: u64) -> Answer<Self> {
        match int(number) {
            0 | 5 => Ok(Self::Day),
            1 | 4 | 6 | 7 => Ok(Self::Steady),
            2 | 3 => Ok(Self::Processor),
            _ => Err(Errno::INVAL),
        }
    }
}

/// By `setitimer`'s number, each timer's clock and signal.
const TIMERS: [(Clock, u8); 3] =
    [(Clock::Steady, signal::ALRM), (Clock::Processor, signal::VTALRM), (Clock::Processor, signal::PROF)];

#[derive(Clone, Copy)]
struct Timer {
    due: Duration,
    interval: Duration,
}

pub struct Clocks {
    started: Instant,
    spent_before: Duration,
    timers: [Option<Timer>; TIMERS.len()],
}

fn spent_by_host() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

impl Clocks {
    pub fn start() -> Self {
        Self { started: Instant::now(), spent_before: spent_by_host(), timers: [None; TIMERS.len()] }
    }

    pub fn now(&self, clock: Clock) -> Duration {
        match clock {
            Clock::Day => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            Clock::Steady => self.started.elapsed(),
            Clock::Processor => spent_by_host().saturating_sub(self.spent_before),
        }
    }

    pub fn has_timer(&self) -> bool {
        self.timers.iter().any(Option::is_some)
    }

    /// How long it is until the one timer expires that runs on during a wait.
    pub fn until_alarm(&self) -> Option<Duration> {
        Some(self.timers[0]?.due.saturating_sub(self.now(Clock::Steady)))
    }

    /// The signals of the timers that have expired since the last call.
    pub fn expired(&mut self) -> Vec<u8> {
        let mut signals = Vec::new();
        for (index, (clock, signal)) in TIMERS.into_iter().enumerate() {
            let Some(Timer { due, interval }) = self.timers[index] else { continue };
            let now = self.now(clock);
            if due <= now {
                signals.push(signal);
                self.timers[index] =
                    (!interval.is_zero()).then(|| Timer { due: now.saturating_add(interval), interval });
            }
        }
        signals
    }

    /// `setitimer` and `getitimer`. Either address may be null.
    pub fn exchange_timer(&mut self, call: &mut Call<'_>, new: u64, old: u64) -> Answer {
        let index = call.arguments[0] as u32 as usize;
        let now = self.now(TIMERS.get(index).ok_or(Errno::INVAL)?.0);
        let left = |timer: Timer| [timer.interval, timer.due.saturating_sub(now).max(Duration::from_micros(1))];
        let before = self.timers[index].map(left).unwrap_or_default();
        if new != 0 {
            let fields = call.integers(new, call.word_size, 4)?;
            let read = |at: usize| duration(call.signed(fields[at]), call.signed(fields[at + 1]).saturating_mul(1000));
            let (interval, first) = (read(0)?, read(2)?);
            self.timers[index] = (!first.is_zero()).then(|| Timer { due: now.saturating_add(first), interval });
        }
        call.put_unless_null(old, &pack(before.into_iter().flat_map(|time| timeval(call.word_size, time))))
    }

    pub fn of_day(&self, call: &mut Call<'_>) -> Answer {
        let [address, zone, ..] = call.arguments;
        call.put_unless_null(address, &pack(timeval(8, self.now(Clock::Day))))?;
        // On RV32 the call is newlib's, which passes no zone.
        if call.word_size == 8 { call.put_unless_null(zone, &[0; 8]) } else { Ok(0) }
    }

    pub fn times(&self, call: &mut Call<'_>) -> Answer {
        let ticks = |clock| self.now(clock).as_millis() as u64 * TICKS_PER_SECOND / 1000;
        let spent = pack([(call.word_size, ticks(Clock::Processor)), (3 * call.word_size, 0)]);
        call.put_unless_null(call.arguments[0], &spent).map(|_| ticks(Clock::Steady))
    }

    /// `getrusage`: the user time, and then 16 words that are not kept.
    pub fn usage(&self, call: &mut Call<'_>) -> Answer {
        const CHILDREN: i32 = -1;
        let time = match int(call.arguments[0]) {
            CHILDREN => Duration::ZERO,
            0 | 1 => self.now(Clock::Processor),
            _ => return Err(Errno::INVAL),
        };
        call.put(call.arguments[1], &pack(timeval(call.word_size, time).into_iter().chain([(16 * call.word_size, 0)])))
    }
}

fn timeval(size: usize, time: Duration) -> [(usize, u64); 2] {
    [(size, time.as_secs()), (size, time.subsec_micros().into())]
}

pub fn timespec(time: Duration) -> Vec<u8> {
    pack([(8, time.as_secs()), (8, time.subsec_nanos().into())])
}

pub fn read_timespec(call: &Call<'_>, address: u64) -> Answer<Duration> {
    let fields = call.integers(address, 8, 2)?;
    duration(fields[0] as i64, call.signed(fields[1]))
}

fn duration(seconds: i64, nanoseconds: i64) -> Answer<Duration> {
    match (seconds, nanoseconds) {
        (0.., 0..1_000_000_000) => Ok(Duration::new(seconds as u64, nanoseconds as u32)),
        _ => Err(Errno::INVAL),
    }
}

pub fn resolution(call: &mut Call<'_>) -> Answer {
    Clock::numbered(call.arguments[0])?;
    call.put_unless_null(call.arguments[1], &timespec(Duration::from_nanos(1)))
}
