//! Enters and leaves a signal's handler, through Linux's `rt_sigframe` on the program's stack.

use std::cell::OnceCell;
use std::ops::Range;

use isakit_mc::machine::hart::{Hart, Register};
use isakit_mc::machine::memory::{Access, Memory, PAGE};
use isakit_runtime::Backend;

use super::call::{Answer, Call, Errno, pack};
use super::loops::Loops;
use super::signal::{SignalInfo, SignalSet};
use super::signals::{ActionFlags, Signals};

/// The number of `rt_sigreturn`.
pub const RETURN: u64 = 139;

/// The flags of a `stack_t`.
const IN_USE: u64 = 1;
const DISABLED: u64 = 2;

/// The room for `f0` to `f31` and `fcsr`.
const FLOATS_SIZE: usize = 528;
/// Where `frm` starts in `fcsr`.
const ROUNDING_SHIFT: u32 = 5;

pub struct Handlers {
    backend: Backend,
    word_size: usize,
    /// The name of the register for a system call's number.
    number: &'static str,
    /// Where a handler returns to. Its page is mapped when it is first needed.
    trampoline: Option<u64>,
    /// The stack of `sigaltstack`.
    alternate: Range<u64>,
    /// They follow the `ucontext_t` in a frame.
    loops: OnceCell<Loops>,
}

/// Where the parts of a `ucontext_t` start.
struct Layout {
    mask: usize,
    integers: usize,
    floats: usize,
}

impl Layout {
    fn new(word_size: usize) -> Self {
        const MASK_ROOM: usize = 128;
        let integers = (5 * word_size + MASK_ROOM).next_multiple_of(16);
        Self { mask: 5 * word_size, integers, floats: integers + 32 * word_size }
    }

    fn size(&self) -> usize {
        self.floats + FLOATS_SIZE
    }

    /// Each register that the target has, with its bytes. The pc takes the place of `x0`.
    fn registers(&self, hart: &Hart, word_size: usize) -> Vec<(Register, Range<usize>)> {
        let integers = (1..32).map(|n| (format!("x{n}"), self.integers + n * word_size, word_size));
        let floats = (0..32).map(|n| (format!("f{n}"), self.floats + n * 8, 8));
        integers.chain(floats).filter_map(|(name, at, size)| Some((hart.find(&name)?, at..at + size))).collect()
    }

    fn float_status(&self) -> usize {
        self.floats + 32 * 8
    }
}

fn get(hart: &Hart, name: &str) -> u64 {
    hart.find(name).map_or(0, |register| hart.get(register) as u64)
}

fn set(hart: &mut Hart, name: &str, value: u64) {
    hart.find(name).into_iter().for_each(|register| hart.set(register, value.into()));
}

impl Handlers {
    pub fn new(backend: Backend, number: &'static str) -> Self {
        let word_size = backend.word_bits() as usize / 8;
        Self { backend, word_size, number, trampoline: None, alternate: 0..0, loops: OnceCell::new() }
    }

    fn loops(&self, hart: &Hart) -> &Loops {
        self.loops.get_or_init(|| Loops::new(self.backend, hart))
    }

    /// Makes the handler the next code to run. `None` says that its frame does not fit, and changes no register.
    pub fn enter(
        &mut self,
        info: &SignalInfo,
        signals: &mut Signals,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Option<()> {
        let (action, sp) = (signals.action(info.signal), get(hart, "sp"));
        let context = self.context(signals.mask_to_restore(), hart);
        let frame = [&info.bytes[..], &context, &self.loops(hart).saved(hart)].concat();
        let switches = action.flags.contains(ActionFlags::ON_STACK) && !self.alternate.is_empty();
        let is_inside = self.is_on_alternate(sp);
        let top = if switches && !is_inside { self.alternate.end } else { sp };
        let start = top.checked_sub(frame.len() as u64)? & !15;
        if is_inside && start < self.alternate.start {
            return None;
        }
        let trampoline = self.trampoline(memory)?;
        memory.edit(start, frame.len() as u64, Access::DATA)?.copy_from_slice(&frame);
        let context = start + SignalInfo::SIZE as u64;
        for (name, value) in
            [("sp", start), ("ra", trampoline), ("a0", info.signal.into()), ("a1", start), ("a2", context)]
        {
            set(hart, name, value);
        }
        self.loops(hart).stop(hart);
        hart.head_mut().pc = action.handler & !1;
        signals.start_handler(info.signal);
        Some(())
    }

    /// `rt_sigreturn`. `None` says that there is no frame.
    pub fn leave(&self, signals: &mut Signals, hart: &mut Hart, memory: &Memory) -> Option<()> {
        let layout = Layout::new(self.word_size);
        let start = get(hart, "sp").checked_add(SignalInfo::SIZE as u64)?;
        let loops = self.loops(hart);
        let context = memory.read(start, (layout.size() + loops.size()) as u64, Access::READ)?;
        loops.restore(&context[layout.size()..], hart);
        let integer = |place: Range<usize>| context[place].iter().rfold(0, |all, &byte| (all << 8) | u64::from(byte));
        for (register, place) in layout.registers(hart, self.word_size) {
            hart.set(register, integer(place).into());
        }
        let float_status = u64::from(context[layout.float_status()]);
        set(hart, "isakit_fflags", float_status);
        set(hart, "isakit_frm", float_status >> ROUNDING_SHIFT);
        // The handler may have written to the address that an `lr` had reserved.
        set(hart, "isakit_reservation", 0);
        hart.head_mut().pc = integer(layout.integers..layout.integers + self.word_size) & !1;
        signals.blocked = SignalSet(integer(layout.mask..layout.mask + SignalSet::SIZE)).blockable();
        Some(())
    }

    /// `sigaltstack`.
    pub fn exchange_stack(&mut self, call: &mut Call<'_>, hart: &Hart) -> Answer {
        const LEAST_SIZE: u64 = 2048;
        let ([new, old, ..], sp) = (call.arguments, get(hart, "sp"));
        let before = self.stack_fields(sp);
        if new != 0 {
            let fields = call.integers(new, self.word_size, 3)?;
            self.alternate = match fields[1] & u64::from(u32::MAX) {
                _ if self.is_on_alternate(sp) => return Err(Errno::PERM),
                DISABLED => 0..0,
                0 | IN_USE if fields[2] < LEAST_SIZE => return Err(Errno::NOMEM),
                0 | IN_USE => fields[0]..fields[0].saturating_add(fields[2]),
                _ => return Err(Errno::INVAL),
            };
        }
        call.put_unless_null(old, &pack(before))
    }

    fn is_on_alternate(&self, sp: u64) -> bool {
        self.alternate.start < sp && sp <= self.alternate.end
    }

    /// A `stack_t`.
    fn stack_fields(&self, sp: u64) -> [(usize, u64); 3] {
        let Range { start, end } = self.alternate;
        let flags = if start == end { DISABLED } else { IN_USE * u64::from(self.is_on_alternate(sp)) };
        [start, flags, end - start].map(|field| (self.word_size, field))
    }

    /// A `ucontext_t`.
    fn context(&self, mask: SignalSet, hart: &Hart) -> Vec<u8> {
        let (layout, word) = (Layout::new(self.word_size), self.word_size);
        let rest = [(layout.integers - layout.mask, mask.0), (layout.size() - layout.integers, hart.head().pc)];
        let mut context = pack([(2 * word, 0)].into_iter().chain(self.stack_fields(get(hart, "sp"))).chain(rest));
        for (register, place) in layout.registers(hart, word) {
            context[place.clone()].copy_from_slice(&hart.get(register).to_le_bytes()[..place.len()]);
        }
        context[layout.float_status()] = (get(hart, "isakit_frm") << ROUNDING_SHIFT | get(hart, "isakit_fflags")) as u8;
        context
    }

    fn trampoline(&mut self, memory: &mut Memory) -> Option<u64> {
        if self.trampoline.is_none() {
            let lines = isakit_mc::assemble(self.backend, &format!("li {}, {RETURN}\necall", self.number)).lines;
            let code: Vec<u8> = lines.iter().flat_map(|line| line.value.encoding.as_bytes()).copied().collect();
            let page = memory.find_free(PAGE)?;
            memory.grant(page.clone(), Access::new(true, false, true));
            memory.edit(page.start, code.len() as u64, Access::NONE)?.copy_from_slice(&code);
            self.trampoline = Some(page.start);
        }
        self.trampoline
    }
}
