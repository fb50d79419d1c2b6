//! Pre-decoded instructions. Each is a closure and the function that calls it, which then jumps to the next one's.
//!
//! Every jump is a call in tail position. Where the optimiser leaves one as a call, the fuel bounds the stack.

use core::mem::MaybeUninit;

use super::engine::Engine;
use super::guest::{page, CodeMarks, Guest};
use super::hart::{Hart, Stop, Stored};
use super::machine::{Machine, Trap};

/// The instruction, its engine, the instructions that may still start a block, and guest memory.
pub(crate) type Handler<O> = unsafe fn(*mut Op<O>, *mut Engine<O>, i64, *mut u8, *const u8, u64) -> Exit;

/// Why the handlers came back. `Hart::pc` and the engine's fuel are up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// The next block is not decoded, or the fuel does not cover it.
    Jump,
    SyncCode,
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
    /// The closure is only ever called inside an [`Op`], where it follows the handler and so is aligned.
    #[inline(always)]
    pub fn new<S, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy + 'static>(closure: F) -> Self {
        const { assert!(size_of::<F>() <= size_of::<O>() && align_of::<F>() <= align_of::<Handler<O>>()) };
        let mut step = Self { handler: <F as Handle<S, O>>::handle, closure: MaybeUninit::uninit() };
        // SAFETY: the closure fits, and its own handler is the only one that reads it.
        unsafe { step.closure.as_mut_ptr().cast::<F>().write_unaligned(closure) };
        step
    }

    /// The end of a block, which goes on at its own `pc`.
    pub(crate) fn end() -> Self {
        Self { handler: <End as Handle<(), O>>::handle, closure: MaybeUninit::uninit() }
    }
}

/// Methods, and no free functions, so that rustc compiles each handler with the module of its closure: an edit then
/// recompiles one module's.
trait Handle<S, O> {
    /// # Safety
    /// As for [`enter`], and the op's step was made for `Self`.
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit;

    /// The same as a [`Handler`], whose arguments all stay in registers.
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

impl<S, O: Copy, F: Fn(&mut S, &mut Core<'_>) -> Result<(), Trap> + Copy> Handle<S, O> for F {
    #[inline(always)]
    unsafe fn run(op: *mut Op<O>, engine: *mut Engine<O>, fuel: i64, memory: Guest) -> Exit {
        // SAFETY: `Step::new` stored an `F` beside this function. The op is in a block of the engine, so another follows.
        unsafe {
            let closure = &*(*op).step.closure.as_ptr().cast::<F>();
            let (hart, marks, remaining) = (&mut (*engine).hart, &mut (*engine).marks, &(*op).remaining);
            let mut core = Core { hart, marks, memory, pc: &(*op).pc, fuel, remaining, target: None, syncs: false };
            let outcome = closure(&mut *Engine::state::<S>(engine), &mut core);
            let Core { target, syncs, .. } = core;
            let unspent = fuel + i64::from((*op).remaining);
            match (outcome, target) {
                (Err(trap), _) => {
                    (*engine).trapped_in = op;
                    (*engine).stop = Stop::Trap(trap);
                    leave(engine, (*op).pc, unspent, Exit::Stop)
                }
                (Ok(()), _) if syncs => {
                    (*op).exits += 1;
                    leave(engine, target.unwrap_or((*op.add(1)).pc), unspent - 1, Exit::SyncCode)
                }
                (Ok(()), Some(target)) => {
                    (*op).exits += 1;
                    jump(op, target, engine, unspent - 1, memory)
                }
                (Ok(()), None) => enter(op.add(1), engine, fuel, memory),
            }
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
    target: Option<u64>,
    syncs: bool,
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
    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        const { assert!(N > 0 && N <= page::SIZE) };
        // SAFETY: memory is valid while a hart runs, and either check puts all the bytes in its pages.
        unsafe {
            if !self.memory.has(address, page::QUICK_READ) {
                cold();
                if !self.memory.allows(address, N, page::READ) {
                    return Err(Trap::Load(address));
                }
            }
            Ok(self.memory.bytes.add(address as usize).cast::<[u8; N]>().read())
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        const { assert!(N > 0 && N <= page::SIZE) };
        // SAFETY: as for a load.
        unsafe {
            if !self.memory.has(address, page::QUICK_WRITE) {
                cold();
                if !self.memory.allows(address, N, page::WRITE) {
                    return Err(Trap::Store(address));
                }
                self.hart.log[self.hart.logged as usize % self.hart.log.len()] = Stored { address, size: N as u64 };
                self.hart.logged = self.hart.logged.wrapping_add(1);
                self.syncs |= self.marks.take::<N>(address);
            }
            self.memory.bytes.add(address as usize).cast::<[u8; N]>().write(bytes);
        }
        Ok(())
    }

    #[inline(always)]
    fn retired(&self) -> u64 {
        self.hart.retired.wrapping_sub(self.fuel as u64 + u64::from(*self.remaining))
    }

    #[inline(always)]
    fn sync_code(&mut self) {
        self.syncs = true;
    }
}
