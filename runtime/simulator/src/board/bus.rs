//! Where each address leads, and which accesses the hart must ask about.

use std::ops::Range;

use isakit_mc::board::{Board, Device};
use isakit_mc::machine::memory::{Asked, Memory, PAGE};
use isakit_runtime::internal::{Answer, Purpose, Request, Span};
use rangemap::RangeSet;

use super::clint::Clint;
use super::host::Host;
use super::htif::Htif;
use super::protection::{Mode, Protection};
use super::uart::Uart;

/// The low half of what is written to the finisher. A failure has its code in the high half.
const FAIL: u64 = 0x3333;
const PASS: u64 = 0x5555;
const RESET: u64 = 0x7777;

/// Once machine mode has run by itself for so many instructions, user mode is taken to be over.
const LONG_ALONE: u64 = 1 << 22;

pub struct Bus {
    pub ram: RangeSet<u64>,
    pub board: Board,
    uart: Uart,
    pub clint: Clint,
    pub htif: Option<Htif>,
    pub host: Host,
    /// What the finisher has been told.
    pub exit: Option<u64>,
    protection: Protection,
    /// For fetches, and for loads and stores.
    modes: [Mode; 2],
    /// For each mode, once it is known.
    views: [Option<View>; 2],
    /// Code that some mode of late may not run. It is not kept decoded, so a change of mode need drop no other.
    unkept: RangeSet<u64>,
    /// The count of instructions at which user mode last had a part, until that is long ago.
    user_seen: Option<u64>,
}

/// What a mode must ask about.
struct View {
    asked: Asked,
    code: RangeSet<u64>,
}

impl Bus {
    pub fn new(board: &Board, htif: Option<Htif>, host: Host) -> Self {
        Self {
            ram: board.ram().into_iter().map(|ram| ram.range()).collect(),
            board: board.clone(),
            uart: Uart::new(),
            clint: Clint::default(),
            htif,
            host,
            exit: None,
            protection: Protection::default(),
            modes: [Mode::Machine; 2],
            views: [None, None],
            unkept: RangeSet::new(),
            user_seen: None,
        }
    }

    pub fn is_ram(&self, bytes: &Range<u64>) -> bool {
        self.ram.get(&bytes.start).is_some_and(|ram| bytes.end <= ram.end)
    }

    /// Whether the protection refuses an access.
    pub fn protects(&self, purpose: Purpose, bytes: &Range<u64>) -> bool {
        match purpose {
            // An instruction is fetched in halfwords, which may lie in two entries.
            Purpose::Fetch => [bytes.start, bytes.end - 1]
                .into_iter()
                .any(|byte| !self.protection.allows(purpose, &(byte..byte + 1), self.modes[0])),
            _ => !self.protection.allows(purpose, bytes, self.modes[1]),
        }
    }

    /// For a misaligned access that has failed, the part that is at fault.
    pub fn first_refused(&self, purpose: Purpose, address: u64) -> u64 {
        let is_refused = |&byte: &u64| {
            let byte = byte..byte.saturating_add(1);
            !self.is_ram(&byte) || self.protects(purpose, &byte)
        };
        (address..address.checked_next_multiple_of(8).unwrap_or(address).saturating_add(1))
            .find(is_refused)
            .unwrap_or(address)
    }

    pub fn answer(&mut self, request: Request) -> Answer {
        let Request { purpose, address, size, retired, .. } = request;
        let Some(bytes) = address.checked_add(size as u64).map(|end| address..end) else { return Answer::Refused };
        if self.protects(purpose, &bytes) {
            return Answer::Refused;
        }
        if !self.is_ram(&bytes) {
            return self.reach_device(request).unwrap_or(Answer::Refused);
        }
        let is_noted = match purpose {
            Purpose::Load => false,
            Purpose::Store => self.htif.as_mut().is_some_and(|htif| htif.notes(address, size, retired)),
            Purpose::Fetch => self.unkept.overlaps(&bytes),
        };
        if is_noted { Answer::Noted } else { Answer::Memory }
    }

    fn reach_device(&mut self, Request { purpose, address, size, bytes, retired, .. }: Request) -> Option<Answer> {
        let (device, offset) = self.board.device_at(address).filter(|_| size <= 8)?;
        let value = u128::from_le_bytes(bytes) as u64;
        let loaded = |value: u64| Answer::Loaded(u128::from(value).to_le_bytes());
        Some(match (device, purpose) {
            (_, Purpose::Fetch) => return None,
            (Device::Uart, Purpose::Load) => loaded(self.uart.load(offset as u8, &mut self.host).into()),
            (Device::Uart, Purpose::Store) => {
                self.uart.store(offset as u8, value as u8, &mut self.host);
                Answer::Stored { yields: false }
            }
            (Device::Clint, Purpose::Load) => loaded(self.clint.load(offset, size, retired)?),
            (Device::Clint, Purpose::Store) => {
                self.clint.store(offset, size, value, retired)?;
                Answer::Stored { yields: true }
            }
            (Device::Finisher, _) if !matches!(size, 2 | 4) => return None,
            (Device::Finisher, Purpose::Load) => loaded(0),
            (Device::Finisher, Purpose::Store) => {
                self.exit = match (offset, value & 0xffff) {
                    (0, PASS | RESET) => Some(0),
                    (0, FAIL) => Some(value >> 16),
                    _ => self.exit,
                };
                Answer::Stored { yields: true }
            }
        })
    }

    /// Takes note of the hart's modes and of new entries, and says whether [`asked`](Self::asked) may have changed.
    pub fn follow(
        &mut self,
        modes: [Mode; 2],
        protection: Option<Protection>,
        retired: u64,
        memory: &mut Memory,
    ) -> bool {
        let protection = protection.filter(|new| *new != self.protection);
        let has_user = [modes, self.modes].as_flattened().contains(&Mode::User);
        self.user_seen = if has_user { Some(retired) } else { self.user_seen };
        let is_over = self.user_seen.take_if(|seen| retired - *seen > LONG_ALONE).is_some();
        if modes == self.modes && protection.is_none() && !is_over && self.views[modes[1] as usize].is_some() {
            return false;
        }
        self.modes = modes;
        if let Some(protection) = protection {
            (self.protection, self.views) = (protection, [None, None]);
        }
        if is_over {
            memory.speed_up();
            self.unkept.clear();
        }
        for mode in modes {
            if self.views[mode as usize].is_none() {
                self.views[mode as usize] = Some(self.view(mode));
            }
        }
        for code in self.views[modes[0] as usize].iter().flat_map(|view| view.code.iter()) {
            if self.unkept.gaps(code).next().is_some() {
                self.unkept.insert(code.clone());
                memory.note_code_change();
            }
        }
        true
    }

    pub fn asked(&self) -> Asked {
        self.views[self.modes[1] as usize].as_ref().map(|view| view.asked.clone()).unwrap_or_default()
    }

    fn view(&self, mode: Mode) -> View {
        // Memory is mapped in whole pages, and RAM need not be.
        let pages: RangeSet<_> =
            self.ram.iter().map(|ram| ram.start / PAGE * PAGE..ram.end.next_multiple_of(PAGE)).collect();
        let spans = |purpose| {
            let doubtful = self.protection.doubtful(purpose, mode, &self.ram);
            let ranges = pages.iter().flat_map(|pages| self.ram.gaps(pages)).chain(doubtful);
            ranges.map(|Range { start, end }| Span { start, end }).collect::<Vec<_>>()
        };
        let mut asked = Asked { loads: spans(Purpose::Load), stores: spans(Purpose::Store) };
        asked.stores.extend(self.htif.iter().map(Htif::span).filter(|span| self.is_ram(&(span.start..span.end))));
        View { asked, code: self.protection.doubtful(Purpose::Fetch, mode, &self.ram) }
    }
}
