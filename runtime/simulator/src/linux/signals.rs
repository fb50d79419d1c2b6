//! What a process does with each signal, which it blocks, and which are pending.

use super::call::{Answer, Call, Errno, int, pack};
use super::signal::{self, Sender, SignalInfo, SignalSet};

const MOST_PENDING: usize = 1024;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct ActionFlags: u64 {
        const NO_CHILD_STOP = 0x1;
        const NO_CHILD_WAIT = 0x2;
        const INFORMATION = 0x4;
        const ON_STACK = 0x0800_0000;
        const RESTART = 0x1000_0000;
        const NO_DEFER = 0x4000_0000;
        const RESET = 0x8000_0000;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Action {
    /// Its address, unless it is one of the two below.
    pub handler: u64,
    pub flags: ActionFlags,
    mask: SignalSet,
}

const DEFAULT: u64 = 0;
const IGNORE: u64 = 1;

impl Action {
    pub fn has_handler(self) -> bool {
        self.handler > IGNORE
    }
}

pub struct Signals {
    actions: [Action; signal::LAST as usize + 1],
    pub blocked: SignalSet,
    /// The mask to go back to, once the signal that ended a wait has been handled.
    blocked_before_wait: Option<SignalSet>,
    pending: Vec<SignalInfo>,
}

/// The signal that an argument names, or 0.
fn numbered(number: u64) -> Answer<u8> {
    u8::try_from(int(number)).ok().filter(|&number| number <= signal::LAST).ok_or(Errno::INVAL)
}

/// The set at `address`, unless that is null. `size` is what the program takes a set's to be.
pub fn read_set(call: &Call<'_>, address: u64, size: u64) -> Answer<Option<SignalSet>> {
    match address {
        _ if size != SignalSet::SIZE as u64 => Err(Errno::INVAL),
        0 => Ok(None),
        _ => Ok(Some(SignalSet(call.integer(address, SignalSet::SIZE)?).blockable())),
    }
}

impl Signals {
    pub fn new() -> Self {
        let actions = [Action::default(); signal::LAST as usize + 1];
        Self { actions, blocked: SignalSet::default(), blocked_before_wait: None, pending: Vec::new() }
    }

    pub fn action(&self, signal: u8) -> Action {
        self.actions[usize::from(signal)]
    }

    fn is_ignored(&self, signal: u8) -> bool {
        let handler = self.action(signal).handler;
        handler == IGNORE || handler == DEFAULT && signal::HARMLESS.contains(&signal)
    }

    pub fn post(&mut self, info: SignalInfo) -> Answer {
        let is_queued = info.signal >= signal::FIRST_QUEUED;
        if is_queued && self.pending.len() >= MOST_PENDING {
            return Err(Errno::AGAIN);
        }
        let is_dropped = self.is_ignored(info.signal) && !self.blocked.has(info.signal);
        if !is_dropped && (is_queued || self.pending.iter().all(|it| it.signal != info.signal)) {
            self.pending.push(info);
        }
        Ok(0)
    }

    /// `kill` and its kin. Signal 0 only asks whether the process is there.
    pub fn send(&mut self, call: &Call<'_>, number: u64, sender: Sender) -> Answer {
        match numbered(number)? {
            0 => Ok(0),
            signal => self.post(SignalInfo::sent(signal, sender, call.word_size)),
        }
    }

    /// `rt_sigqueueinfo`.
    pub fn queue(&mut self, call: &Call<'_>) -> Answer {
        let mut bytes = call.input(call.arguments[2], SignalInfo::SIZE as u64)?.to_vec();
        let signal = numbered(call.arguments[1])?;
        bytes[..4].copy_from_slice(&u32::from(signal).to_le_bytes());
        if signal == 0 { Ok(0) } else { self.post(SignalInfo { signal, bytes }) }
    }

    /// The lowest pending signal of a set.
    pub fn first_of(&self, set: SignalSet) -> Option<u8> {
        self.pending.iter().map(|it| it.signal).filter(|&signal| set.has(signal)).min()
    }

    /// The pending signal that takes effect next.
    pub fn next(&self) -> Option<u8> {
        self.pending.iter().map(|it| it.signal).filter(|&it| !self.blocked.has(it) && !self.is_ignored(it)).min()
    }

    pub fn take(&mut self, signal: u8) -> Option<SignalInfo> {
        Some(self.pending.remove(self.pending.iter().position(|it| it.signal == signal)?))
    }

    /// Blocks another set until [`finish_delivery`](Self::finish_delivery), or until a handler returns.
    pub fn block_for_wait(&mut self, set: SignalSet) {
        self.blocked_before_wait = Some(std::mem::replace(&mut self.blocked, set));
    }

    /// The mask that comes back when a handler that starts now returns.
    pub fn mask_to_restore(&self) -> SignalSet {
        self.blocked_before_wait.unwrap_or(self.blocked)
    }

    pub fn start_handler(&mut self, signal: u8) {
        let Action { flags, mask, .. } = self.action(signal);
        let own = if flags.contains(ActionFlags::NO_DEFER) { SignalSet::default() } else { SignalSet::of(signal) };
        (self.blocked, self.blocked_before_wait) = (self.blocked | mask | own, None);
        if flags.contains(ActionFlags::RESET) {
            self.actions[usize::from(signal)].handler = DEFAULT;
        }
    }

    /// Drops the signals that have been unblocked only to be ignored.
    pub fn finish_delivery(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        self.pending = pending.into_iter().filter(|it| self.blocked.has(it.signal)).collect();
        self.blocked = self.blocked_before_wait.take().unwrap_or(self.blocked);
    }

    /// `rt_sigaction`.
    pub fn exchange_action(&mut self, call: &mut Call<'_>) -> Answer {
        let [number, new, old, set_size, ..] = call.arguments;
        let (signal, word) = (numbered(number)?, call.word_size);
        let mask = read_set(call, if new == 0 { 0 } else { new.wrapping_add(2 * word as u64) }, set_size)?;
        if signal == 0 || mask.is_some() && [signal::KILL, signal::STOP].contains(&signal) {
            return Err(Errno::INVAL);
        }
        let before = self.action(signal);
        if let Some(mask) = mask {
            let fields = call.integers(new, word, 2)?;
            let flags = ActionFlags::from_bits_truncate(fields[1]);
            self.actions[usize::from(signal)] = Action { handler: fields[0], flags, mask };
            if self.is_ignored(signal) {
                self.pending.retain(|it| it.signal != signal);
            }
        }
        call.put_unless_null(
            old,
            &pack([(word, before.handler), (word, before.flags.bits()), (SignalSet::SIZE, before.mask.0)]),
        )
    }

    /// `rt_sigprocmask`.
    pub fn exchange_mask(&mut self, call: &mut Call<'_>) -> Answer {
        const BLOCK: i32 = 0;
        const UNBLOCK: i32 = 1;
        const SET: i32 = 2;
        let ([how, new, old, set_size, ..], before) = (call.arguments, self.blocked);
        self.blocked = match (read_set(call, new, set_size)?, int(how)) {
            (None, _) => before,
            (Some(set), BLOCK) => before | set,
            (Some(set), UNBLOCK) => before.without(set),
            (Some(set), SET) => set,
            _ => return Err(Errno::INVAL),
        };
        call.put_unless_null(old, &before.0.to_le_bytes())
    }

    /// `rt_sigpending`.
    pub fn write_pending(&self, call: &mut Call<'_>) -> Answer {
        let set = self.pending.iter().fold(SignalSet::default(), |set, it| set | SignalSet::of(it.signal));
        let bytes = set.0.to_le_bytes();
        call.put(call.arguments[0], bytes.get(..call.arguments[1] as usize).ok_or(Errno::INVAL)?)
    }
}
