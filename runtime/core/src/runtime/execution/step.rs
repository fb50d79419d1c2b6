//! Pre-decoded instructions. Each is a closure and the function that calls it, which then jumps to the next one's.
//!
//! Every jump is a call in tail position. Where the optimiser leaves one as a call, the fuel bounds the stack.

use core::mem::MaybeUninit;

use super::bus::{Aftermath, Failure, Purpose, Request};
use super::engine::{Engine, Semantics};
use super::guest::{page, CodeMarks, Guest};
use super::hart::{Hart, Stop};
use super::machine::{Machine, Trap};

/// The instruction, its engine, the instructions that may still start a block, and guest memory.
pub(crate) type Handler<O> = unsafe fn(*mut Op<O>, *mut Engine<O>, i64, *mut u8, *const u8, u64) -> Exit;

/// Why the handlers came back. `Hart::pc` and the engine's fuel are up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// The next block is not decoded, or the fuel does not cover it.
    Jump,
    SyncCode,
    Yield,
    SyncAndYield,
    /// The engine holds the reason.
    Stop,
}

/// An instruction with its operands, ready to run.
#[doc(hidden)]
#[repr(C)]
pub struct Step<O> {
    handler: Handler<O>,
    closure: MaybeUninit<O>,
}

/// An instruction in a block. A block is entered only at its head, and ends with one that is no instruction.
#[repr(C)]
pub(crate) struct Op<O> {
    pub step: Step<O>,
    /// The head of the block that it last jumped to, or else of its own.
    pub link: *mut Op<O>,
    pub pc: u64,
    /// How many times the block was left just after this instruction finished, or by this end.
    pub exits: u64,
    /// The instructions from this one to the block's end.
    pub remaining: u32,
    pub opcode: u32,
}

impl<O: Copy> Step<O> {
    #[inline(always)]
    pub fn new<S, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy + 'static>(closure: F) -> Self {
        Self::with(<General<F> as Handle<S, O>>::handle, closure)
    }

    /// For semantics with one load or store. It reads nothing that it writes, so it can be run a second time.
    #[inline(always)]
    pub fn with_one_access<S, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy + 'static>(closure: F) -> Self {
        Self::with(<Quick<F> as Handle<S, O>>::handle, closure)
    }

    /// The closure is only ever called inside an [`Op`], where it follows the handler and so is aligned.
    #[inline(always)]
    fn with<F>(handler: Handler<O>, closure: F) -> Self {
        const { assert!(size_of::<F>() <= size_of::<O>() && align_of::<F>() <= align_of::<Handler<O>>()) };
        let mut step = Self { handler, closure: MaybeUninit::uninit() };
        // SAFETY: the closure fits, and its own handler is the only one that reads it.
        unsafe { step.closure.as_mut_ptr().cast::<F>().write_unaligned(closure) };
        step
    }

    /// The end of a block, which goes on at its own `pc`.
    pub(crate) fn end() -> Self {
        Self { handler: <End as Handle<(), O>>::handle, closure: MaybeUninit::uninit() }
    }

    /// The same, where a hardware loop may end or may just have been set up.
    pub(crate) fn loop_end<S: Semantics>() -> Self {
        Self { handler: <LoopEnd as Handle<S, O>>::handle, closure: MaybeUninit::uninit() }
    }
}

/// Methods, and no free functions, so that rustc compiles each handler with the module of its closure: an edit then
/// recompiles one module's.
trait Handle<S, O> {
    /// # Safety
    /// As for [`enter`], and the op's step was made for `Self`.
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit;

    /// The same as a [`Handler`], whose arguments all stay in registers.
    #[inline(never)]
    unsafe fn handle(
        op: *mut Op<O>,
        engine: *mut Engine<O>,
        fuel: i64,
        bytes: *mut u8,
        permissions: *const u8,
        page_count: u64,
    ) -> Exit {
        // SAFETY: the engine calls a handler with its own op.
        unsafe { Self::run(op, engine, fuel, Guest { bytes, permissions, page_count }) }
    }
}

struct End;

impl<O: Copy> Handle<(), O> for End {
    #[inline(always)]
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
        // SAFETY: an instruction comes before every end.
        unsafe {
            (*op.sub(1)).exits += 1;
            (*op).exits += 1;
            jump(op, (*op).pc, engine, fuel, memory)
        }
    }
}

struct LoopEnd;

impl<S: Semantics, O: Copy> Handle<S, O> for LoopEnd {
    #[inline(always)]
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
        // SAFETY: an instruction comes before every end.
        unsafe {
            let state = &mut *Engine::state::<S>(engine);
            let target = state.after_loops((*op).pc);
            let goes_on = target == (*op).pc;
            (*op.sub(1)).exits += 1;
            (*op).exits += u64::from(goes_on);
            if !state.loop_ends().into_iter().all(|end| (*engine).loops.is_end(end)) {
                return leave(engine, target, fuel, Exit::Jump);
            }
            // To a profile, going back is a jump of the last instruction's.
            jump(if goes_on { op } else { op.sub(1) }, target, engine, fuel, memory)
        }
    }
}

/// Runs any instruction. What is unusual about an access is a call, for which every run of the handler saves registers.
struct General<F>(F);

/// Runs an instruction that has one access, if that is a usual one, and else starts again as `General`.
struct Quick<F>(F);

impl<S, O: Copy, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy> Handle<S, O> for Quick<F> {
    #[inline(always)]
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
        // SAFETY: the caller's promise.
        unsafe { execute::<S, O, F, true>(op, engine, fuel, memory) }
    }
}

impl<S, O: Copy, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy> Handle<S, O> for General<F> {
    #[inline(always)]
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
        // SAFETY: the caller's promise.
        unsafe { execute::<S, O, F, false>(op, engine, fuel, memory) }
    }
}

#[inline(always)]
unsafe fn execute<S, O: Copy, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy, const IS_QUICK: bool>(
    op: *mut Op<O>,
    engine: *mut Engine<O>,
    fuel: i64,
    memory: Guest,
) -> Exit {
    // SAFETY: the step holds an `F`. The op is in a block of the engine, so another follows.
    unsafe {
        let closure = &*(*op).step.closure.as_ptr().cast::<F>();
        let (hart, marks, pc, remaining) = (&mut (*engine).hart, &mut (*engine).marks, &(*op).pc, &(*op).remaining);
        let after = Aftermath { has_changed: false, syncs: false, yields: false };
        let mut core = Core { hart, marks, memory, pc, fuel, remaining, is_quick: IS_QUICK, target: None, after };
        let outcome = closure(&mut *Engine::state::<S>(engine), &mut core);
        let Core { target, after: Aftermath { syncs, yields, .. }, .. } = core;
        let unspent = fuel + i64::from((*op).remaining);
        match (outcome, target) {
            (Err(_), _) if IS_QUICK => {
                cold();
                <General<F> as Handle<S, O>>::handle(
                    op,
                    engine,
                    fuel,
                    memory.bytes,
                    memory.permissions,
                    memory.page_count,
                )
            }
            (Err(trap), _) => {
                (*engine).trapped_in = op;
                (*engine).stop = Stop::Trap(trap);
                leave(engine, (*op).pc, unspent, Exit::Stop)
            }
            (Ok(()), _) if syncs || yields => {
                (*op).exits += 1;
                (*engine).has_run_on = target.is_none();
                let exit = match (syncs, yields) {
                    (true, true) => Exit::SyncAndYield,
                    (true, false) => Exit::SyncCode,
                    (false, _) => Exit::Yield,
                };
                leave(engine, target.unwrap_or((*op.add(1)).pc), unspent - 1, exit)
            }
            (Ok(()), Some(target)) => {
                (*op).exits += 1;
                jump(op, target, engine, unspent - 1, memory)
            }
            (Ok(()), None) => enter(op.add(1), engine, fuel, memory),
        }
    }
}

/// # Safety
/// `op` is in a block of `engine`, whose instructions from there on have been paid for, and `memory` is valid.
#[inline(always)]
pub(crate) unsafe fn enter<O: Copy>(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
    // SAFETY: the caller's promise.
    unsafe { ((*op).step.handler)(op, engine, fuel, memory.bytes, memory.permissions, memory.page_count) }
}

#[inline(always)]
unsafe fn jump<O: Copy>(op: *mut Op<O>, target: u64, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
    // SAFETY: a link, and an entry of the table that is not null, is the head of a block that has not been flushed.
    unsafe {
        let mut next = (*op).link;
        if (*next).pc != target {
            cold();
            next = (*engine).table[Engine::<O>::slot(target)];
            if next.is_null() || (*next).pc != target {
                return leave(engine, target, fuel, Exit::Jump);
            }
            (*op).link = next;
        }
        let left = fuel - i64::from((*next).remaining);
        if left < 0 {
            return leave(engine, target, fuel, Exit::Jump);
        }
        enter(next, engine, left, memory)
    }
}

#[inline(always)]
unsafe fn leave<O: Copy>(engine: *mut Engine<O>, pc: u64, fuel: i64, exit: Exit) -> Exit {
    cold();
    // SAFETY: the engine is the one that is running.
    unsafe { ((*engine).hart.pc, (*engine).fuel) = (pc, fuel) };
    exit
}

/// Marks a path as unlikely.
#[cold]
#[inline(always)]
fn cold() {}

/// The [`Machine`] of a running hart. Once a closure is inlined, whatever it does not use costs nothing.
#[doc(hidden)]
pub struct Core<'a> {
    hart: &'a mut Hart,
    marks: &'a mut CodeMarks,
    memory: Guest,
    pc: &'a u64,
    /// While handlers run, `Hart::retired` counts as spent their fuel, and what remains of the block.
    fuel: i64,
    remaining: &'a u32,
    /// An access that is not quick fails.
    is_quick: bool,
    target: Option<u64>,
    after: Aftermath,
}

impl Core<'_> {
    /// Comes before the semantics of an instruction that has a floating-point register.
    #[inline(always)]
    pub fn use_floats(&self) -> Result<(), Trap> {
        if self.hart.rules.floats_are_off {
            cold();
            return Err(Trap::Illegal);
        }
        Ok(())
    }

    /// An access that is aligned to a power of two, which is at least its size, lies in one page.
    #[inline(always)]
    fn quick_place<const N: usize>(&self, address: u64, permission: u8) -> Option<*mut [u8; N]> {
        const { assert!(N > 0 && N <= 16) };
        // SAFETY: memory is valid while a hart runs, and the page lies in it.
        unsafe {
            let is_quick = address & (N.next_power_of_two() as u64 - 1) == 0 && self.memory.has(address, permission);
            is_quick.then(|| self.memory.bytes.add(address as usize).cast())
        }
    }

    #[inline(always)]
    fn access<const N: usize>(&mut self, purpose: Purpose, address: u64, mut own: [u8; N]) -> Result<[u8; N], Trap> {
        cold();
        if self.is_quick {
            return Err(Trap::Illegal);
        }
        let (retired, is_repeatable) = (self.retired(), !self.after.has_changed);
        self.hart.request = Request { purpose, address, size: N, bytes: [0; 16], retired, is_repeatable };
        self.hart.request.bytes[..N].copy_from_slice(&own);
        // SAFETY: the hart's pointers are valid while it runs.
        let after = match (unsafe { self.hart.access(self.marks, *self.pc) }, purpose) {
            (Ok(after), _) => after,
            (Err(Failure::Misaligned), _) => return Err(Trap::Misaligned),
            (Err(Failure::Refused), Purpose::Store) => return Err(Trap::Store(address)),
            (Err(Failure::Refused), _) => return Err(Trap::Load(address)),
        };
        self.after.has_changed |= after.has_changed;
        self.after.syncs |= after.syncs;
        self.after.yields |= after.yields;
        own.copy_from_slice(&self.hart.request.bytes[..N]);
        Ok(own)
    }
}

impl Machine for Core<'_> {
    #[inline(always)]
    fn pc(&self) -> u64 {
        *self.pc
    }

    #[inline(always)]
    fn jump(&mut self, target: u64) {
        self.target = Some(target);
    }

    #[inline(always)]
    fn jump_if_aligned(&mut self, target: u64) -> Result<(), Trap> {
        if target as u8 & self.hart.rules.misaligned_jump != 0 {
            cold();
            self.hart.blame(Some(Purpose::Fetch), target);
            return Err(Trap::Misaligned);
        }
        self.jump(target);
        Ok(())
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        match self.quick_place(address, page::QUICK_READ) {
            // SAFETY: the page may be read.
            Some(place) => Ok(unsafe { place.read() }),
            None => self.access(Purpose::Load, address, [0; N]),
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        match self.quick_place::<N>(address, page::QUICK_WRITE) {
            // SAFETY: the page may be written.
            Some(place) => unsafe { place.write(bytes) },
            None => _ = self.access(Purpose::Store, address, bytes)?,
        }
        self.after.has_changed = true;
        Ok(())
    }

    #[inline(always)]
    fn retired(&self) -> u64 {
        self.hart.retired.wrapping_sub(self.fuel as u64 + u64::from(*self.remaining))
    }

    #[inline(always)]
    fn sync_code(&mut self) {
        self.after.syncs = true;
    }

    #[inline(always)]
    fn yield_after(&mut self) {
        self.after.yields = true;
    }

    #[inline(always)]
    fn blame(&mut self, address: u64) {
        self.hart.blame(None, address);
    }
}
