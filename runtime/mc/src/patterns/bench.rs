//! Runs both sides of a Pat on one set of inputs, over the same memory, and compares what they do.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use isakit_runtime::internal::{Access, Event, Halt, Side};
use isakit_runtime::{Backend, ByteOrder, Role};

use super::{Conduct, Difference, Fault, Subject};

/// For one Pat. Only semantics with long loops come near it.
const PATIENCE: Duration = Duration::from_secs(10);
/// What memory holds where the source does not load.
const FILLER: u8 = 0xa5;

pub(super) struct Bench<'a> {
    backend: Backend,
    pub subject: Subject<'a>,
    /// On how many inputs the source was defined, and the result did the same.
    pub agreed: usize,
    started: Instant,
    memory: Memory,
    source: Conduct,
    result: Conduct,
}

/// It takes its contents from the inputs, as the source first loads each byte.
struct Memory {
    order: ByteOrder,
    address_mask: u64,
    /// The positions of the inputs that are loaded.
    loaded: Vec<usize>,
    initial: BTreeMap<u64, u8>,
}

impl Memory {
    fn bytes<'a>(&self, accesses: &'a [Access]) -> impl DoubleEndedIterator<Item = (u64, u8)> + use<'a> {
        let mask = self.address_mask;
        accesses.iter().flat_map(move |access| {
            (0..access.size).map(move |at| (access.address.wrapping_add(at as u64) & mask, access.bytes[at]))
        })
    }

    /// Where a store of the source leaves a NaN for which the result's may stand, makes the two the same.
    fn excuse_nan(&self, store: &Access, wanted: &BTreeMap<u64, u8>, found: &mut BTreeMap<u64, u8>) {
        let mut addresses: Vec<_> = self.bytes(std::slice::from_ref(store)).map(|(address, _)| address).collect();
        if self.order == ByteOrder::Little {
            addresses.reverse();
        }
        let value = |bytes: &BTreeMap<u64, u8>| {
            addresses.iter().try_fold(0, |value, address| Some((value << 8) | u128::from(*bytes.get(address)?)))
        };
        let values = value(wanted).zip(value(found));
        if values.is_some_and(|(wanted, found)| stands_for_nan(8 * store.size as u32, wanted, found)) {
            found.extend(addresses.iter().map(|address| (*address, wanted[address])));
        }
    }

    fn load(&mut self, access: &mut Access, contents: Option<u128>, stores: &[Access]) {
        for at in 0..access.size {
            let address = access.address.wrapping_add(at as u64) & self.address_mask;
            let place = if self.order == ByteOrder::Little { at } else { access.size - 1 - at };
            let fresh = contents.map_or(FILLER, |contents| (contents >> (8 * place)) as u8);
            let stored = self.bytes(stores).rfind(|&(own, _)| own == address).map(|(_, byte)| byte);
            access.bytes[at] = stored.unwrap_or_else(|| *self.initial.entry(address).or_insert(fresh));
        }
    }
}

impl<'a> Bench<'a> {
    pub fn new(backend: Backend, subject: Subject<'a>) -> Self {
        let memory = Memory {
            order: backend.byte_order(),
            address_mask: u64::MAX >> (u64::BITS - backend.word_bits()),
            loaded: (0..subject.inputs.len()).filter(|&index| subject.inputs[index].role == Role::Loaded).collect(),
            initial: BTreeMap::new(),
        };
        let (source, result) = Default::default();
        Self { backend, subject, agreed: 0, started: Instant::now(), memory, source, result }
    }

    pub fn is_late(&self) -> bool {
        self.started.elapsed() > PATIENCE
    }

    /// Whether the selector takes the constants among these inputs.
    pub fn admits(&self, inputs: &[u128]) -> bool {
        self.backend.trial(self.subject.trial, Side::Constants, inputs, |_| {}).is_ok()
    }

    /// `None` also for inputs that are outside the Pat's domain.
    pub fn difference(&mut self, inputs: &[u128]) -> Option<Box<Difference>> {
        self.memory.initial.clear();
        self.run(Side::Source, inputs)?;
        if self.source.is_undefined && !self.subject.must_never_trap {
            return None;
        }
        self.run(Side::Result, inputs)?;
        let is_misaligned = |access: &Access| !access.address.is_multiple_of(access.size as u64);
        let is_excused = match self.result.trap {
            Some(_) => {
                self.subject.is_aligned && self.source.loads.iter().chain(&self.source.stores).any(is_misaligned)
            }
            None => self.source.is_undefined,
        };
        if is_excused {
            return None;
        }
        let fault = self.fault();
        self.agreed += usize::from(fault.is_none());
        let (fault, inputs) = (fault?, inputs.to_vec());
        Some(Box::new(Difference { inputs, fault, source: self.source.clone(), result: self.result.clone() }))
    }

    fn run(&mut self, side: Side, inputs: &[u128]) -> Option<()> {
        let Self { memory, source, result, .. } = self;
        let Conduct { values, loads, stores, trap, is_undefined } = if side == Side::Source { source } else { result };
        values.clear();
        loads.clear();
        stores.clear();
        let ending = self.backend.trial(self.subject.trial, side, inputs, |event| match event {
            Event::Give(value) => values.push(*value),
            Event::Store(access) => stores.push(*access),
            Event::Load(access) => {
                let turn = loads.len().checked_rem(memory.loaded.len()).filter(|_| side == Side::Source);
                memory.load(access, turn.map(|turn| inputs[memory.loaded[turn]]), stores);
                loads.push(*access);
            }
        });
        *is_undefined = matches!(ending, Err(Halt::Undefined));
        *trap = match ending {
            Ok(()) | Err(Halt::Undefined) => None,
            Err(Halt::Trap(trap)) => Some(trap),
            Err(Halt::Refused) => return None,
        };
        Some(())
    }

    /// Accesses are compared byte by byte, so one may stand for two that adjoin.
    fn fault(&self) -> Option<Fault> {
        let (source, result) = (&self.source, &self.result);
        let read = |side: &Conduct| self.memory.bytes(&side.loads).map(|(address, _)| address).collect::<BTreeSet<_>>();
        let written = |side: &Conduct| {
            let mut last = BTreeMap::new();
            last.extend(self.memory.bytes(&side.stores));
            last
        };
        let are_stores_equal = || {
            let (wanted, mut found) = (written(source), written(result));
            if self.subject.inputs.iter().any(|input| input.is_float) {
                source.stores.iter().for_each(|store| self.memory.excuse_nan(store, &wanted, &mut found));
            }
            wanted == found
        };
        let mut values = self.subject.results.iter().zip(source.values.iter().zip(&result.values));
        if source.trap != result.trap {
            Some(Fault::Trap)
        } else if source.loads != result.loads && read(source) != read(result) {
            Some(Fault::Loads)
        } else if source.stores != result.stores && !are_stores_equal() {
            Some(Fault::Stores)
        } else {
            let differs = values.any(|(quantity, (&wanted, &found))| {
                wanted != found && !(quantity.is_float && stands_for_nan(quantity.bits, wanted, found))
            });
            differs.then_some(Fault::Value)
        }
    }
}

/// Arithmetic gives the canonical NaN, for which any other may stand. A NaN with a payload has only been moved, or had
/// its sign set, and must keep its bits.
fn stands_for_nan(bits: u32, wanted: u128, found: u128) -> bool {
    let (infinity, digits) = match bits {
        32 => (f32::INFINITY.to_bits().into(), f32::MANTISSA_DIGITS),
        64 => (u128::from(f64::INFINITY.to_bits()), f64::MANTISSA_DIGITS),
        _ => return false,
    };
    let size = |value: u128| value & ((1 << (bits - 1)) - 1);
    size(wanted) == infinity | (1 << (digits - 2)) && size(found) > infinity
}
