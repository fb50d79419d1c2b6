//! The storage that a backend runs in, behind a safe face: its registers by name, and its entry points.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use isakit_runtime::internal::{
    self, Answer, BankRecord, Bus, Callback, Execution, Request, Slice, Spans, Stop, Stored, Tally, Visit,
};
use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::pages::Pages;
use super::space::LARGEST_HOST_PAGE;

/// How many bytes follow the backend's in a hart's storage. Compiled code keeps its data there, in reach of the registers.
pub const ANNEX: usize = 32 << 20;

fn annex_start(execution: &Execution) -> usize {
    execution.size.max(size_of::<internal::Hart>()).next_multiple_of(LARGEST_HOST_PAGE)
}

pub(super) fn storage_size(execution: &Execution) -> usize {
    annex_start(execution) + ANNEX
}

/// An element of a register file or of a `State` record.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register {
    bank: usize,
    number: usize,
}

impl Register {
    /// Another element of its bank.
    pub fn at(self, number: usize) -> Self {
        Self { number, ..self }
    }
}

/// An instruction at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub pc: u64,
    pub opcode: usize,
}

type Tallies = RefCell<FxHashMap<Site, u64>>;

pub struct Hart {
    /// The storage points to both.
    tallies: Option<(Rc<Tallies>, Rc<Tally>)>,
    execution: &'static Execution,
    storage: Pages,
    banks: Vec<BankRecord>,
    by_name: HashMap<&'static str, Register>,
    /// The name to print, by bank and number.
    names: HashMap<(usize, usize), &'static str>,
}

/// `storage` is what `Execution` asks for: zeros at first, aligned to a page, and never moved. Only the backend writes
/// to its own part, but for the banks, in which any bits are valid.
#[expect(unsafe_code, reason = "the boundary with generated code")]
impl Hart {
    pub fn new(execution: &'static Execution) -> io::Result<Self> {
        Ok(Self::within(Pages::reserve(storage_size(execution) as u64)?, execution))
    }

    pub(super) fn within(storage: Pages, execution: &'static Execution) -> Self {
        let banks: Vec<_> = (0..).map_while(|index| (execution.bank)(index).get().ok()).collect();
        let (mut by_name, mut names) = (HashMap::new(), HashMap::new());
        for bank in 0..banks.len() {
            for record in (0..).map_while(|index| (execution.name)(bank, index).get().ok()) {
                by_name.entry(record.name.get()).or_insert(Register { bank, number: record.number });
                names.entry((bank, record.number)).or_insert(record.name.get());
            }
        }
        let mut hart = Self { tallies: None, execution, storage, banks, by_name, names };
        // SAFETY: the storage is fresh.
        unsafe { (execution.reset)(hart.pointer()) };
        hart
    }

    pub fn run(&mut self, memory: &mut Memory, budget: u64) -> Stop {
        self.run_until(memory, budget, |_| false)
    }

    /// The same, but it comes back before it would decode a block at an address that `is_wanted`.
    pub fn run_until(&mut self, memory: &mut Memory, budget: u64, mut is_wanted: impl FnMut(u64) -> bool) -> Stop {
        self.prepare(memory);
        // SAFETY: the storage has been reset, and memory is borrowed for the whole run.
        unsafe { (self.execution.run)(self.pointer(), budget, Callback::new(&mut is_wanted)) }
    }

    /// Has `bus` answer for the runs that `run` makes. What it says of a fetch must hold until code has changed.
    pub fn on_bus<T>(&mut self, mut bus: impl FnMut(Request) -> Answer, run: impl FnOnce(&mut Self) -> T) -> T {
        struct Connected<'h>(&'h mut Hart);
        impl Drop for Connected<'_> {
            fn drop(&mut self) {
                self.0.head_mut().bus = std::ptr::null_mut();
            }
        }
        let mut bus = Bus::new(&mut bus);
        let hart = Connected(self);
        hart.0.head_mut().bus = std::ptr::from_mut(&mut bus).cast();
        run(hart.0)
    }

    /// Takes note of memory, and of any change to its code.
    pub fn prepare(&mut self, memory: &mut Memory) {
        let (storage, is_code) = (self.pointer(), self.execution.is_code);
        // SAFETY: the storage has been reset.
        if memory.take_code_change(|address, size| unsafe { is_code(storage, address, size) }) {
            self.head_mut().generation += 1;
            self.flush();
        }
        self.point_to(memory);
    }

    fn point_to(&mut self, memory: &mut Memory) {
        self.head_mut().asked = memory.asked_spans().map(|spans| Spans { first: spans.as_ptr(), count: spans.len() });
        self.head_mut().memory = memory.guest();
    }

    /// Forgets the block at an address, so that `run_until` asks about it again.
    pub fn divert(&mut self, pc: u64) {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.divert)(self.pointer(), pc) }
    }

    /// Reports the instructions that have run since the last call. Returns how many are decoded.
    pub fn profile(&mut self, mut report: impl FnMut(Visit)) -> usize {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.profile)(self.pointer(), Callback::new(&mut report)) }
    }

    /// Runs one instruction that is not in memory, as if it lay at `pc`.
    pub fn execute(&mut self, memory: &mut Memory, bytes: &[u8]) -> Stop {
        self.point_to(memory);
        // SAFETY: as for `run`.
        unsafe { (self.execution.execute)(self.pointer(), Slice::new(bytes)) }
    }

    /// Whether a hardware loop may end at an address.
    pub fn may_end_loop(&self, address: u64) -> bool {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.may_end_loop)(self.storage.as_ptr().cast(), address) }
    }

    /// Does what hardware loops do when an instruction has run on to the `pc`.
    pub fn loop_back(&mut self) {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.loop_back)(self.pointer()) }
    }

    fn flush(&mut self) {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.flush)(self.pointer()) }
    }

    /// How many instructions with this opcode the backend has finished.
    pub fn count(&mut self, opcode: usize) -> u64 {
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.count)(self.pointer(), opcode) }
    }

    /// Counts by address too, from now on.
    pub fn keep_tallies(&mut self) {
        unsafe extern "C" fn add(context: *mut c_void, pc: u64, opcode: usize, count: u64) {
            // SAFETY: the hart keeps its tallies for as long as its storage points to them.
            *unsafe { &*context.cast::<Tallies>() }.borrow_mut().entry(Site { pc, opcode }).or_default() += count;
        }
        let tallies = Rc::<Tallies>::default();
        let tally = Rc::new(Tally { add, context: Rc::as_ptr(&tallies).cast_mut().cast() });
        self.head_mut().tally = Rc::as_ptr(&tally);
        self.tallies = Some((tallies, tally));
    }

    /// How often the backend has finished each instruction.
    pub fn tallies(&mut self) -> impl Iterator<Item = (Site, u64)> + use<> {
        self.flush();
        self.tallies.as_ref().map(|(tallies, _)| tallies.borrow().clone()).unwrap_or_default().into_iter()
    }

    /// Keeps the low bits of `value` that the register has room for.
    pub fn set(&mut self, register: Register, value: u128) {
        let (place, value) = (self.place(register), value & (u128::MAX >> (128 - self.bits(register))));
        let bytes = &mut self.storage[place];
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        if cfg!(target_endian = "big") {
            bytes.reverse();
        }
        // SAFETY: the storage has been reset.
        unsafe { (self.execution.settle)(self.pointer()) }
    }

    pub fn head(&self) -> &internal::Hart {
        // SAFETY: the storage starts with a hart, for which any bits are valid.
        unsafe { &*self.storage.as_ptr().cast() }
    }

    pub fn head_mut(&mut self) -> &mut internal::Hart {
        // SAFETY: as for `head`. `run` sets the pointers in it before they are used.
        unsafe { &mut *self.pointer().cast() }
    }
}

impl Hart {
    pub fn execution(&self) -> &'static Execution {
        self.execution
    }

    /// The register files, and then the `State` records.
    pub fn banks(&self) -> &[BankRecord] {
        &self.banks
    }

    /// Where the [`ANNEX`] starts in the storage.
    pub fn annex(&self) -> usize {
        annex_start(self.execution)
    }

    pub fn get(&self, register: Register) -> u128 {
        native_number(&self.storage[self.place(register)])
    }

    /// What a register held when the snapshot was taken.
    pub fn get_from(&self, snapshot: &[u8], Register { bank, number }: Register) -> u128 {
        let start: usize = self.banks[..bank].iter().map(|bank| bank.len * bank.stride).sum();
        let stride = self.banks[bank].stride;
        native_number(&snapshot[start + number * stride..][..stride])
    }

    /// The bytes of all the elements beside a register.
    pub fn bank_bytes(&self, register: Register) -> &[u8] {
        self.bytes_of(&self.banks[register.bank])
    }

    /// Whether it is no register file's.
    pub fn is_state(&self, register: Register) -> bool {
        self.names.keys().all(|&(bank, _)| bank != register.bank)
    }

    pub fn bits(&self, register: Register) -> u32 {
        self.banks[register.bank].bits
    }

    /// A register under any of its names, a `State` record, or an element of one such as `Table[3]`.
    pub fn find(&self, name: &str) -> Option<Register> {
        self.by_name.get(name).copied().or_else(|| {
            let (name, number) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
                Some((name, number)) => (name, Some(number.parse().ok()?)),
                None => (name, None),
            };
            let bank = self.banks.iter().position(|bank| bank.name.get() == name)?;
            let len = self.banks[bank].len;
            let number = number.or((len == 1).then_some(0)).filter(|&number| number < len)?;
            Some(Register { bank, number })
        })
    }

    /// The first element of a `State` record.
    pub fn state(&self, name: &str) -> Option<Register> {
        Some(Register { bank: self.banks.iter().position(|bank| bank.name.get() == name)?, number: 0 })
    }

    /// The same as `find`, for a name in other letter case. One that fits two records is refused.
    pub fn find_in_any_case(&self, name: &str) -> Option<Register> {
        let (record, index) = name.split_at(name.find('[').unwrap_or(name.len()));
        let mut banks = self.banks.iter().map(|bank| bank.name.get()).filter(|own| own.eq_ignore_ascii_case(record));
        let only = banks.next().filter(|_| banks.next().is_none());
        self.by_name.get(&*name.to_lowercase()).copied().or_else(|| self.find(&format!("{}{index}", only?)))
    }

    pub fn name(&self, Register { bank, number }: Register) -> String {
        match (self.names.get(&(bank, number)), self.banks[bank]) {
            (Some(&name), _) => name.to_owned(),
            (None, BankRecord { name, len: 1, .. }) => name.get().to_owned(),
            (None, BankRecord { name, .. }) => format!("{}[{number}]", name.get()),
        }
    }

    /// The bytes of all banks, for `changed_since`.
    pub fn snapshot(&self, copy: &mut Vec<u8>) {
        copy.clear();
        self.banks.iter().for_each(|bank| copy.extend(self.bytes_of(bank)));
    }

    pub fn changed_since(&self, mut snapshot: &[u8]) -> Vec<Register> {
        let mut changed = Vec::new();
        for (bank, record) in self.banks.iter().enumerate() {
            let now = self.bytes_of(record);
            let old = snapshot.split_off(..now.len()).expect("the snapshot holds every bank");
            if old != now {
                let pairs = old.chunks(record.stride).zip(now.chunks(record.stride)).enumerate();
                changed.extend(pairs.filter(|(_, (old, now))| old != now).map(|(number, _)| Register { bank, number }));
            }
        }
        changed
    }

    /// The stores from the `first` on that the log still holds.
    pub fn stores_since(&self, first: u64) -> impl Iterator<Item = Stored> {
        let internal::Hart { logged, log, .. } = self.head();
        (first.max(logged.saturating_sub(log.len() as u64))..*logged).map(|index| log[index as usize % log.len()])
    }

    fn bytes_of(&self, bank: &BankRecord) -> &[u8] {
        &self.storage[bank.offset..][..bank.len * bank.stride]
    }

    fn place(&self, register: Register) -> Range<usize> {
        let BankRecord { offset, stride, len, .. } = self.banks[register.bank];
        assert!(register.number < len, "a register lies in its bank");
        offset + register.number * stride..offset + (register.number + 1) * stride
    }

    /// The start of the storage, which never moves.
    pub fn pointer(&mut self) -> *mut c_void {
        self.storage.start().cast()
    }
}

fn native_number(bytes: &[u8]) -> u128 {
    let push = |all, &byte| (all << 8) | u128::from(byte);
    if cfg!(target_endian = "big") { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
}
