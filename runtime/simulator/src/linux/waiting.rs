//! The system calls that wait. With one thread and no other process, only time and the program's own timer end a wait.

use std::time::Duration;

use super::call::{Answer, Call, Errno, int};
use super::open_file::OpenFile;
use super::signal::{Sender, SignalInfo, SignalSet};
use super::signals::{Signals, read_set};
use super::time::{Clock, Clocks, read_timespec, timespec};

pub struct Waiter<'a> {
    pub signals: &'a mut Signals,
    pub clocks: &'a mut Clocks,
    pub word_size: usize,
}

/// Why a wait ended.
enum Wake {
    Timeout,
    /// There is a signal to deliver, or one of those that are awaited. It holds what is left of the time.
    Signal(Duration),
}

fn read_timeout(call: &Call<'_>, address: u64) -> Answer<Option<Duration>> {
    (address != 0).then(|| read_timespec(call, address)).transpose()
}

impl Waiter<'_> {
    pub fn check_timers(&mut self) {
        for signal in self.clocks.expired() {
            // Only a queued signal can be refused.
            let _ = self.signals.post(SignalInfo::sent(signal, Sender::Kernel, self.word_size));
        }
    }

    fn wait(&mut self, timeout: Option<Duration>, awaited: SignalSet) -> Answer<Wake> {
        let start = self.clocks.now(Clock::Steady);
        loop {
            self.check_timers();
            let left = timeout.map(|timeout| timeout.saturating_sub(self.clocks.now(Clock::Steady) - start));
            if self.signals.next().or(self.signals.first_of(awaited)).is_some() {
                return Ok(Wake::Signal(left.unwrap_or_default()));
            }
            if left == Some(Duration::ZERO) {
                return Ok(Wake::Timeout);
            }
            std::thread::sleep(left.into_iter().chain(self.clocks.until_alarm()).min().ok_or(Errno::DEADLOCK)?);
        }
    }

    /// A wait that fails with `EINTR` if a signal ends it, and else gives `on_timeout`.
    fn pause(&mut self, timeout: Option<Duration>, on_timeout: Answer) -> Answer {
        match self.wait(timeout, SignalSet::default())? {
            Wake::Timeout => on_timeout,
            Wake::Signal(_) => Err(Errno::INTR),
        }
    }

    /// `clock_nanosleep`, whose arguments these are.
    pub fn sleep(&mut self, call: &mut Call<'_>, clock: Clock, flags: u64, time: u64, remainder: u64) -> Answer {
        const ABSOLUTE: u64 = 1;
        let (time, is_absolute) = (read_timespec(call, time)?, flags & ABSOLUTE != 0);
        let timeout = if is_absolute { time.saturating_sub(self.clocks.now(clock)) } else { time };
        match self.wait((clock != Clock::Processor || timeout.is_zero()).then_some(timeout), SignalSet::default())? {
            Wake::Timeout => Ok(0),
            Wake::Signal(_) if is_absolute => Err(Errno::INTR),
            Wake::Signal(left) => call.put_unless_null(remainder, &timespec(left)).and(Err(Errno::INTR)),
        }
    }

    /// `rt_sigsuspend`.
    pub fn suspend(&mut self, call: &Call<'_>) -> Answer {
        self.signals.block_for_wait(read_set(call, call.arguments[0], call.arguments[1])?.ok_or(Errno::FAULT)?);
        self.pause(None, Ok(0))
    }

    /// `ppoll` with no descriptor, which is `pause`.
    pub fn poll_nothing(&mut self, call: &Call<'_>) -> Answer {
        let [_, _, timeout, mask, set_size, _] = call.arguments;
        let timeout = read_timeout(call, timeout)?;
        if mask != 0 {
            read_set(call, mask, set_size)?.into_iter().for_each(|set| self.signals.block_for_wait(set));
        }
        self.pause(timeout, Ok(0))
    }

    /// `rt_sigtimedwait`.
    pub fn take_signal(&mut self, call: &mut Call<'_>) -> Answer {
        let [set, address, timeout, set_size, ..] = call.arguments;
        let awaited = read_set(call, set, set_size)?.ok_or(Errno::FAULT)?;
        let Wake::Signal(_) = self.wait(read_timeout(call, timeout)?, awaited)? else { return Err(Errno::AGAIN) };
        let info = self.signals.first_of(awaited).and_then(|signal| self.signals.take(signal)).ok_or(Errno::INTR)?;
        call.put_unless_null(address, &info.bytes).map(|_| info.signal.into())
    }

    pub fn futex(&mut self, call: &Call<'_>) -> Answer {
        const WAIT: i32 = 0;
        const WAKE: i32 = 1;
        const WAIT_UNTIL: i32 = 9;
        const WAKE_SOME: i32 = 10;
        const PRIVATE: i32 = 0x80;
        const BY_DAY: i32 = 0x100;
        let [address, operation, expected, timeout, ..] = call.arguments;
        let clock = if int(operation) & BY_DAY == 0 { Clock::Steady } else { Clock::Day };
        let timeout = match int(operation) & !(PRIVATE | BY_DAY) {
            WAKE | WAKE_SOME => return Ok(0),
            WAIT => read_timeout(call, timeout)?,
            WAIT_UNTIL => read_timeout(call, timeout)?.map(|end| end.saturating_sub(self.clocks.now(clock))),
            _ => return Err(Errno::NOSYS),
        };
        if int(call.integer(address, 4)?) != int(expected) {
            return Err(Errno::AGAIN);
        }
        match self.pause(timeout, Err(Errno::TIMEDOUT)) {
            Err(Errno::INTR) if timeout.is_none() => Err(Errno::RESTART),
            answer => answer,
        }
    }

    /// Comes before a read, so that the timer can end its wait for input.
    pub fn await_input(&mut self, file: &OpenFile) -> Answer {
        while self.clocks.until_alarm().and_then(|patience| file.is_readable(patience)) == Some(false) {
            self.check_timers();
            if self.signals.next().is_some() {
                return Err(Errno::RESTART);
            }
        }
        Ok(0)
    }
}
