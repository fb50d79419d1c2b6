//! Clocks. All but the time of day count from the program's start. A `timespec` has 64-bit fields on both widths.

use std::time::{Duration, Instant, SystemTime};

use super::call::{Answer, Call, Errno, pack};

pub const TICKS_PER_SECOND: u64 = 100;
/// `TIMER_ABSTIME`.
pub const ABSOLUTE: u64 = 1;

pub fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

pub fn now(clock: u64, started: Instant) -> Answer<Duration> {
    const REALTIME: u64 = 0;
    const REALTIME_COARSE: u64 = 5;
    const BOOTTIME: u64 = 7;
    match clock {
        REALTIME | REALTIME_COARSE => Ok(since_epoch(SystemTime::now())),
        ..=BOOTTIME => Ok(started.elapsed()),
        _ => Err(Errno::INVAL),
    }
}

pub fn write(call: &mut Call<'_>, address: u64, time: Duration) -> Answer {
    call.put_integers(address, 8, &[time.as_secs(), time.subsec_nanos().into()])
}

pub fn resolution(call: &mut Call<'_>) -> Answer {
    let address = call.arguments[1];
    if address == 0 { Ok(0) } else { write(call, address, Duration::from_nanos(1)) }
}

/// Sleeps for the time at `address`, or until it if the clock's `present` is given.
pub fn sleep(call: &Call<'_>, address: u64, present: Option<Duration>) -> Answer {
    let fields = call.integers(address, 8, 2)?;
    match (i64::try_from(fields[0]), call.signed(fields[1])) {
        (Ok(_), nanoseconds @ 0..1_000_000_000) => {
            let time = Duration::new(fields[0], nanoseconds as u32);
            std::thread::sleep(time.saturating_sub(present.unwrap_or_default()));
            Ok(0)
        }
        _ => Err(Errno::INVAL),
    }
}

pub fn of_day(call: &mut Call<'_>) -> Answer {
    let (address, time) = (call.arguments[0], since_epoch(SystemTime::now()));
    if address == 0 { Ok(0) } else { call.put_integers(address, 8, &[time.as_secs(), time.subsec_micros().into()]) }
}

pub fn times(call: &mut Call<'_>, started: Instant) -> Answer {
    let (address, ticks) = (call.arguments[0], started.elapsed().as_millis() as u64 * TICKS_PER_SECOND / 1000);
    if address != 0 {
        call.put_integers(address, call.word_size, &[ticks, 0, 0, 0])?;
    }
    Ok(ticks)
}

/// `getrusage`: the user time, and then 16 words that are not kept.
pub fn usage(call: &mut Call<'_>, started: Instant) -> Answer {
    let (time, word) = (started.elapsed(), call.word_size);
    call.put(call.arguments[1], &pack([(word, time.as_secs()), (word, time.subsec_micros().into()), (16 * word, 0)]))
}
