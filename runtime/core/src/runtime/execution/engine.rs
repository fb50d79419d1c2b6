//! The simulator's inner loop: decodes blocks as they are reached, and runs them until a trap or the budget's end.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use super::super::boundary::ffi::{Callback, Maybe, Slice, Text};
use super::super::isa::encoding::DecodeError;
use super::bus::{Answer, Purpose, Request};
use super::guest::{page, CodeMarks};
use super::hart::{Bank, BankRecord, Execution, Hart, NameRecord, Stop, Visit};
use super::loops::LoopMarks;
use super::step::{enter, Exit, Op, Step};

/// What the engine needs of a generated state.
#[doc(hidden)]
pub trait Semantics: Sized + 'static {
    /// Room for any instruction's operands.
    type Operands: Copy;
    const OPCODES: usize;
    const BANKS: &'static [Bank];
    /// The bits of an address.
    const ADDRESS_MASK: u64;
    /// The opcodes that may move a hardware loop's end. With none, there is no such loop.
    const LOOP_SETUPS: &'static [usize] = &[];

    fn initial() -> Self;
    /// Gives constant registers their value.
    fn make_constant(&mut self);
    /// The step is for this state, or for one whose fields are the first of this one's.
    fn prepare(bytes: &[u8]) -> Result<Prepared<Self::Operands>, DecodeError>;

    fn loop_ends(&self) -> impl IntoIterator<Item = u64> {
        []
    }

    /// The address of the next instruction, when one has run on to `next`.
    fn after_loops(&mut self, next: u64) -> u64 {
        next
    }
}

#[doc(hidden)]
pub struct Prepared<O> {
    pub step: Step<O>,
    pub opcode: usize,
    pub size: usize,
    /// Whether the next instruction in memory can follow it.
    pub falls_through: bool,
}

/// When these are used up, all are forgotten.
const OPS: usize = 1 << 19;
const TABLE_SLOTS: usize = 1 << 17;
const LONGEST_BLOCK: usize = 128;
/// The handlers come back this often, which bounds the stack if their jumps are calls.
const MOST_FUEL: u64 = 1 << 10;
/// The longest instruction.
const FETCH_SIZE: usize = 8;

/// A block that has just been decoded.
struct Block<O> {
    head: *mut Op<O>,
    /// The bus lets it be run again without being asked.
    may_stay: bool,
}

/// All zeros is an engine with no block. In its storage the state follows it, and then a count for each opcode. Its own
/// layout depends on neither, so a base's steps can be compiled before the user's state is known.
#[repr(C, align(16))]
pub(crate) struct Engine<O> {
    pub hart: Hart,
    pub fuel: i64,
    pub stop: Stop,
    pub trapped_in: *mut Op<O>,
    /// The instruction that has yielded or synchronised did not jump.
    pub has_run_on: bool,
    used: usize,
    pub marks: CodeMarks,
    /// The heads of blocks by their address. A block that loses its slot is still reached by links.
    pub table: [*mut Op<O>; TABLE_SLOTS],
    ops: MaybeUninit<[Op<O>; OPS]>,
    pub loops: LoopMarks,
}

const fn counts_offset<S: Semantics>() -> usize {
    size_of::<Engine<S::Operands>>() + size_of::<S>().next_multiple_of(align_of::<u64>())
}

// The ops point to each other, so they are only ever reached through the one raw pointer to their engine.
impl<O: Copy> Engine<O> {
    #[inline(always)]
    pub fn slot(pc: u64) -> usize {
        (pc >> 1) as usize % TABLE_SLOTS
    }

    #[inline(always)]
    pub unsafe fn state<S>(this: *mut Self) -> *mut S {
        // SAFETY: the storage goes on past the engine, whose alignment is that of any integer.
        unsafe { this.add(1).cast() }
    }

    unsafe fn counts<'a, S: Semantics>(this: *mut Self) -> &'a mut [u64] {
        // SAFETY: the storage ends with them.
        unsafe { core::slice::from_raw_parts_mut(this.byte_add(counts_offset::<S>()).cast(), S::OPCODES) }
    }

    unsafe fn add_count<S: Semantics>(this: *mut Self, op: *const Op<O>, finished: u64) {
        // SAFETY: the op has been written, and the simulator vouches for its tally.
        unsafe {
            Self::counts::<S>(this)[(*op).opcode as usize] += finished;
            if let Some(tally) = (*this).hart.tally.as_ref().filter(|_| finished > 0) {
                (tally.add)(tally.context, (*op).pc, (*op).opcode as usize, finished);
            }
        }
    }

    unsafe fn op(this: *mut Self, index: usize) -> *mut Op<O> {
        // SAFETY: the caller's index is below `OPS`.
        unsafe { (&raw mut (*this).ops).cast::<Op<O>>().add(index) }
    }

    unsafe fn run<S: Semantics<Operands = O>>(
        this: *mut Self,
        mut budget: u64,
        mut is_wanted: Callback<'_, u64, bool>,
    ) -> Stop {
        // SAFETY: the simulator vouches for the storage and for memory, and only `decode` makes blocks.
        unsafe {
            while budget > 0 {
                let fuel = budget.min(MOST_FUEL);
                let pc = (*this).hart.pc;
                let known = (*this).table[Self::slot(pc)];
                let is_known = !known.is_null() && (*known).pc == pc;
                if !is_known && is_wanted.call(pc) {
                    break;
                }
                // A block that is cut short to fit the budget is used once.
                let is_cut = if is_known {
                    u64::from((*known).remaining) > fuel
                } else {
                    fuel < LONGEST_BLOCK as u64 && !(*this).hart.rules.keeps_short_blocks
                };
                let (head, is_cut) = match (is_known && !is_cut).then_some(known) {
                    Some(head) => (head, false),
                    None => match Self::decode::<S>(this, fuel as usize) {
                        Ok(Block { head, may_stay }) => (head, is_cut || !may_stay),
                        Err(stop) => return stop,
                    },
                };
                if !is_cut {
                    (*this).table[Self::slot(pc)] = head;
                }
                (*this).hart.retired = (*this).hart.retired.wrapping_add(fuel);
                let exit = enter(head, this, fuel as i64 - i64::from((*head).remaining), (*this).hart.memory);
                (*this).hart.retired = (*this).hart.retired.wrapping_sub((*this).fuel as u64);
                budget -= fuel - (*this).fuel as u64;
                if exit == Exit::Stop && (*this).trapped_in != Self::op(this, 0) {
                    // What comes before a block's head is the end of another, whose exits are not counted.
                    (*(*this).trapped_in.sub(1)).exits += 1;
                }
                if is_cut {
                    Self::forget_from::<S>(this, (*this).used - (*head).remaining as usize - 1);
                }
                if matches!(exit, Exit::SyncCode | Exit::SyncAndYield) {
                    (*this).hart.generation += 1;
                    Self::forget_from::<S>(this, 0);
                }
                Self::settle_loops::<S>(this, exit);
                match exit {
                    Exit::Jump | Exit::SyncCode => {}
                    Exit::Yield | Exit::SyncAndYield => return Stop::Yield,
                    Exit::Stop => return (*this).stop,
                }
            }
        }
        Stop::Budget
    }

    /// An instruction that leaves by itself has not reached its block's end, which would have looked at the loops.
    #[inline(always)]
    unsafe fn settle_loops<S: Semantics<Operands = O>>(this: *mut Self, exit: Exit) {
        if S::LOOP_SETUPS.is_empty() {
            return;
        }
        // SAFETY: no handler is running.
        unsafe {
            if !matches!(exit, Exit::Jump | Exit::Stop) && (*this).has_run_on {
                Self::loop_back::<S>(this);
            }
            Self::mark_loop_ends::<S>(this);
        }
    }

    unsafe fn loop_back<S: Semantics>(this: *mut Self) {
        // SAFETY: the state has been reset.
        unsafe { (*this).hart.pc = (*Self::state::<S>(this)).after_loops((*this).hart.pc) }
    }

    unsafe fn mark_loop_ends<S: Semantics<Operands = O>>(this: *mut Self) {
        // SAFETY: the state has been reset, and no handler is running.
        unsafe {
            for end in (*Self::state::<S>(this)).loop_ends() {
                (*this).hart.loop_ends += u64::from(!(*this).loops.is_end(end));
                if (*this).loops.add_end(end) {
                    (*this).hart.generation += 1;
                    Self::forget_from::<S>(this, 0);
                }
            }
        }
    }

    unsafe fn execute<S: Semantics<Operands = O>>(this: *mut Self, bytes: &[u8]) -> Stop {
        let Ok(Prepared { step, opcode, size, .. }) = S::prepare(bytes) else { return Stop::Unknown };
        // SAFETY: with no other block there is room for this one, and with no fuel it is left at its end. It is
        // forgotten without a count.
        unsafe {
            Self::forget_from::<S>(this, 0);
            let (head, pc) = (Self::op(this, 0), (*this).hart.pc);
            let op = |step, pc, remaining| Op { step, link: head, pc, exits: 0, remaining, opcode: opcode as u32 };
            head.write(op(step, pc, 1));
            head.add(1).write(op(Step::loop_end::<S>(), pc.wrapping_add(size as u64) & S::ADDRESS_MASK, 0));
            (*this).hart.retired = (*this).hart.retired.wrapping_add(1);
            let exit = enter(head, this, 0, (*this).hart.memory);
            (*this).hart.retired = (*this).hart.retired.wrapping_sub((*this).fuel as u64);
            Self::settle_loops::<S>(this, exit);
            if exit == Exit::Stop {
                (*this).stop
            } else {
                Stop::Budget
            }
        }
    }

    /// Makes a block of at most `most` instructions at the hart's `pc`.
    unsafe fn decode<S: Semantics<Operands = O>>(this: *mut Self, most: usize) -> Result<Block<O>, Stop> {
        // SAFETY: there is room for the longest block and its end, once it has been made.
        unsafe {
            if (*this).used + LONGEST_BLOCK >= OPS {
                Self::forget_from::<S>(this, 0);
            }
            let head = Self::op(this, (*this).used);
            let op = |step, pc, opcode| Op { step, link: head, pc, exits: 0, remaining: 0, opcode };
            let (mut pc, mut count, mut may_stay) = ((*this).hart.pc, 0, true);
            let mut end = Step::end();
            while count < most.min(LONGEST_BLOCK) {
                let fetched = Self::fetch::<S>(this, pc);
                let (size, retired) = (fetched.as_ref().map_or(1, |prepared| prepared.size), (*this).hart.retired);
                let purpose = Purpose::Fetch;
                let request = Request { purpose, address: pc, size, bytes: [0; 16], retired, is_repeatable: true };
                let prepared = match (fetched, (*this).hart.ask(request)) {
                    (Ok(prepared), Answer::Memory) => prepared,
                    (Ok(prepared), Answer::Noted) if count == 0 || !may_stay => {
                        may_stay = false;
                        prepared
                    }
                    _ if count > 0 => break,
                    (Err(stop), Answer::Memory | Answer::Noted) => return Err(stop),
                    _ => return Err(Stop::Fetch),
                };
                if (*this).marks.watch((*this).hart.memory, pc, prepared.size) {
                    let [start, end] = (*this).hart.watched;
                    (*this).hart.watched =
                        [if end == 0 { pc } else { start.min(pc) }, end.max(pc + prepared.size as u64)];
                }
                head.add(count).write(op(prepared.step, pc, prepared.opcode as u32));
                count += 1;
                pc = pc.wrapping_add(prepared.size as u64) & S::ADDRESS_MASK;
                if !S::LOOP_SETUPS.is_empty() {
                    // What follows a setup is decoded once the new end is known.
                    if (*this).loops.pass(pc) || S::LOOP_SETUPS.contains(&prepared.opcode) {
                        end = Step::loop_end::<S>();
                        break;
                    }
                }
                if !prepared.falls_through {
                    break;
                }
            }
            head.add(count).write(op(end, pc, 0));
            (0..count).for_each(|index| (*head.add(index)).remaining = (count - index) as u32);
            (*this).used += count + 1;
            Ok(Block { head, may_stay })
        }
    }

    unsafe fn fetch<S: Semantics<Operands = O>>(this: *mut Self, pc: u64) -> Result<Prepared<O>, Stop> {
        // SAFETY: only bytes that lie in the guest's pages are read.
        let bytes = unsafe {
            let memory = (*this).hart.memory;
            let size = (1..=FETCH_SIZE).rfind(|&size| memory.allows(pc, size, page::EXECUTE)).ok_or(Stop::Fetch)?;
            core::slice::from_raw_parts(memory.bytes.add(pc as usize), size)
        };
        S::prepare(bytes).map_err(|error| match error {
            DecodeError::Truncated { .. } if bytes.len() < FETCH_SIZE => Stop::Fetch,
            _ => Stop::Unknown,
        })
    }

    unsafe fn divert(this: *mut Self, pc: u64) {
        // SAFETY: an entry of the table that is not null is the head of a block.
        unsafe {
            let head = (*this).table[Self::slot(pc)];
            if !head.is_null() && (*head).pc == pc {
                // No fuel covers it now, so the blocks that link to it come back.
                (*head).remaining = u32::MAX;
                (*this).table[Self::slot(pc)] = null_mut();
            }
        }
    }

    unsafe fn profile<S: Semantics<Operands = O>>(this: *mut Self, mut report: Callback<'_, Visit, ()>) -> usize {
        // SAFETY: the ops below `used` have been written, and a link is to one of them.
        unsafe {
            let (mut finished, mut fell_off) = (0, 0);
            for index in (0..(*this).used).rev() {
                let op = Self::op(this, index);
                let exits = core::mem::take(&mut (*op).exits);
                if (*op).remaining == 0 {
                    (finished, fell_off) = (0, exits);
                    continue;
                }
                finished += exits;
                let jumps = exits.saturating_sub(core::mem::take(&mut fell_off));
                if finished > 0 {
                    Self::add_count::<S>(this, op, finished);
                    let is_head = index == 0 || (*op.sub(1)).remaining == 0;
                    report.call(Visit { pc: (*op).pc, finished, jumps, target: (*(*op).link).pc, is_head });
                }
            }
            (*this).used
        }
    }

    /// Drops the blocks from an index on, to which no other may link, and keeps their counts.
    unsafe fn forget_from<S: Semantics<Operands = O>>(this: *mut Self, first: usize) {
        // SAFETY: the ops below `used` have been written.
        unsafe {
            // An instruction has finished once for each exit at or after it in its block.
            let mut finished = 0;
            for index in (first..(*this).used).rev() {
                let op = Self::op(this, index);
                finished = if (*op).remaining == 0 { 0 } else { finished + (*op).exits };
                Self::add_count::<S>(this, op, finished);
                if (*this).table[Self::slot((*op).pc)] == op {
                    (*this).table[Self::slot((*op).pc)] = null_mut();
                }
            }
            (*this).used = first;
        }
    }
}

impl Execution {
    pub const fn of<S: Semantics>() -> Self {
        Self {
            size: counts_offset::<S>() + S::OPCODES * size_of::<u64>(),
            reset: reset::<S>,
            run: run::<S>,
            divert: divert::<S>,
            profile: profile::<S>,
            is_code: is_code::<S>,
            execute: execute::<S>,
            flush: flush::<S>,
            count: count::<S>,
            settle: settle::<S>,
            may_end_loop: may_end_loop::<S>,
            loop_back: loop_back::<S>,
            bank: bank::<S>,
            name: name::<S>,
        }
    }
}

unsafe extern "C" fn reset<S: Semantics>(storage: *mut c_void) {
    // SAFETY: the storage is as `Execution` asks, here and below.
    unsafe {
        Engine::<S::Operands>::state::<S>(storage.cast()).write(S::initial());
        Engine::mark_loop_ends::<S>(storage.cast());
    }
}

unsafe extern "C" fn run<S: Semantics>(storage: *mut c_void, budget: u64, is_wanted: Callback<'_, u64, bool>) -> Stop {
    // SAFETY: as above.
    unsafe { Engine::run::<S>(storage.cast(), budget, is_wanted) }
}

unsafe extern "C" fn divert<S: Semantics>(storage: *mut c_void, pc: u64) {
    // SAFETY: as above.
    unsafe { Engine::<S::Operands>::divert(storage.cast(), pc) }
}

unsafe extern "C" fn profile<S: Semantics>(storage: *mut c_void, report: Callback<'_, Visit, ()>) -> usize {
    // SAFETY: as above.
    unsafe { Engine::profile::<S>(storage.cast(), report) }
}

unsafe extern "C" fn is_code<S: Semantics>(storage: *const c_void, address: u64, size: usize) -> bool {
    // SAFETY: as above.
    unsafe { (*storage.cast::<Engine<S::Operands>>()).marks.has(address, size) }
}

unsafe extern "C" fn execute<S: Semantics>(storage: *mut c_void, bytes: Slice<'_, u8>) -> Stop {
    // SAFETY: as above.
    unsafe { Engine::execute::<S>(storage.cast(), bytes.get()) }
}

unsafe extern "C" fn flush<S: Semantics>(storage: *mut c_void) {
    // SAFETY: as above.
    unsafe { Engine::forget_from::<S>(storage.cast(), 0) }
}

unsafe extern "C" fn count<S: Semantics>(storage: *mut c_void, opcode: usize) -> u64 {
    // SAFETY: as above.
    unsafe {
        flush::<S>(storage);
        Engine::<S::Operands>::counts::<S>(storage.cast()).get(opcode).copied().unwrap_or(0)
    }
}

unsafe extern "C" fn settle<S: Semantics>(storage: *mut c_void) {
    // SAFETY: as above.
    unsafe {
        (*Engine::<S::Operands>::state::<S>(storage.cast())).make_constant();
        Engine::mark_loop_ends::<S>(storage.cast());
    }
}

unsafe extern "C" fn may_end_loop<S: Semantics>(storage: *const c_void, address: u64) -> bool {
    // SAFETY: as above.
    !S::LOOP_SETUPS.is_empty() && unsafe { (*storage.cast::<Engine<S::Operands>>()).loops.is_end(address) }
}

unsafe extern "C" fn loop_back<S: Semantics>(storage: *mut c_void) {
    // SAFETY: as above.
    unsafe { Engine::<S::Operands>::loop_back::<S>(storage.cast()) }
}

extern "C" fn bank<S: Semantics>(index: usize) -> Maybe<BankRecord> {
    let record = |bank: &Bank| BankRecord {
        name: Text::new(bank.name),
        offset: size_of::<Engine<S::Operands>>() + bank.offset,
        stride: bank.bits.div_ceil(8).next_power_of_two() as usize,
        bits: bank.bits,
        len: bank.len,
    };
    S::BANKS.get(index).map(record).into()
}

extern "C" fn name<S: Semantics>(bank: usize, index: usize) -> Maybe<NameRecord> {
    let name = S::BANKS.get(bank).and_then(|bank| bank.names.get(index));
    name.map(|name| NameRecord { name: Text::new(name.0), number: name.1 as usize }).into()
}
