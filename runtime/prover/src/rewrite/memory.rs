//! The machine that the sides of a Pat run on: one memory for both, and a record of what each does.

use std::collections::BTreeMap;

use isakit_ir::{Machine, Role};
use isakit_runtime::{ByteOrder, Trap};

use super::sample::values::stands_for_nan;
use super::{Access, Conduct, Subject};

/// What memory holds where the source does not load.
const FILLER: u8 = 0xa5;

/// Unless they are preset, it takes its contents from the inputs, as the source first loads each byte.
pub(super) struct Memory {
    order: ByteOrder,
    address_mask: u64,
    /// The positions of the inputs that are loaded.
    loaded: Vec<usize>,
    initial: BTreeMap<u64, u8>,
    pub preset: BTreeMap<u64, u8>,
    pub pc: u64,
    pub retired: u64,
}

impl Memory {
    pub fn new(subject: Subject<'_>) -> Self {
        Self {
            order: subject.rewrite.byte_order,
            address_mask: subject.rewrite.library.xlen.mask() as u64,
            loaded: (0..subject.inputs.len()).filter(|&index| subject.inputs[index].role == Role::Loaded).collect(),
            initial: BTreeMap::new(),
            preset: BTreeMap::new(),
            // Not zero, so that a result which depends on it shows.
            pc: 0x40,
            retired: 0,
        }
    }

    pub fn clear(&mut self) {
        self.initial.clone_from(&self.preset);
    }

    pub fn bytes<'a>(&self, accesses: &'a [Access]) -> impl DoubleEndedIterator<Item = (u64, u8)> + use<'a> {
        let mask = self.address_mask;
        accesses.iter().flat_map(move |access| {
            (0..access.size).map(move |at| (access.address.wrapping_add(at as u64) & mask, access.bytes[at]))
        })
    }

    /// Where a store of the source leaves a NaN for which the result's may stand, makes the two the same.
    pub fn excuse_nan(&self, store: &Access, wanted: &BTreeMap<u64, u8>, found: &mut BTreeMap<u64, u8>) {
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

/// One run of one side.
pub(super) struct Recorder<'a> {
    pub memory: &'a mut Memory,
    pub conduct: &'a mut Conduct,
    /// Those of a source, whose loads fill the memory.
    pub inputs: Option<&'a [u128]>,
}

impl Machine for Recorder<'_> {
    fn byte_order(&self) -> ByteOrder {
        self.memory.order
    }

    fn pc(&self) -> u64 {
        self.memory.pc
    }

    fn retired(&self) -> u64 {
        self.memory.retired
    }

    fn load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        let mut access = Access { address, size: bytes.len(), bytes: [0; 16] };
        let turn = self.conduct.loads.len().checked_rem(self.memory.loaded.len());
        let contents = self.inputs.zip(turn).map(|(inputs, turn)| inputs[self.memory.loaded[turn]]);
        self.memory.load(&mut access, contents, &self.conduct.stores);
        bytes.copy_from_slice(&access.bytes[..access.size]);
        self.conduct.loads.push(access);
        Ok(())
    }

    fn store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        let mut access = Access { address, size: bytes.len(), bytes: [0; 16] };
        access.bytes[..bytes.len()].copy_from_slice(bytes);
        self.conduct.stores.push(access);
        Ok(())
    }

    fn output(&mut self, _position: usize, value: u128) {
        self.conduct.values.push(value);
    }
}
