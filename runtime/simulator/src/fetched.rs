//! The instruction at an address, for messages and traces. The backend fetches for itself when it runs.

use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::{Backend, DecodeError, Encoding, PrintOptions, RawInst};

#[derive(Clone, Copy)]
pub(crate) struct Fetched {
    pub pc: u64,
    pub word: Encoding,
    pub inst: Option<RawInst>,
}

impl Fetched {
    pub fn at(pc: u64, backend: Backend, memory: &Memory) -> Option<Self> {
        const LONGEST: u64 = 8;
        let bytes = (1..=LONGEST).rev().find_map(|size| memory.read(pc, size, Access::EXECUTE))?;
        let (size, inst) = match backend.decode(bytes) {
            Ok(decoded) => (decoded.size, Some(decoded.inst)),
            Err(DecodeError::Unknown { size } | DecodeError::Truncated { size }) => (size.min(LONGEST as usize), None),
        };
        Some(Self { pc, word: Encoding::from_bytes(bytes.get(..size)?, backend.byte_order())?, inst })
    }

    /// A compressed instruction keeps its own mnemonic, and a branch shows where it leads.
    pub fn assembly(&self, backend: Backend) -> Option<String> {
        let (mut options, mut text) = (PrintOptions::default(), String::new());
        (options.expand, options.absolute_targets, options.address) = (false, true, self.pc);
        backend.print(&self.inst?, &options, &mut text).ok()?;
        Some(text.replace('\t', " "))
    }
}
