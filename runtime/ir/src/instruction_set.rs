//! What every instruction of a set does. A backend carries this, as text.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use isakit_runtime::Backend;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::hardware_loop::HardwareLoop;
use crate::timing::{Core, Usage};
use crate::{Body, Cell, Library};

#[derive(Debug, Serialize, Deserialize)]
pub struct InstructionSet {
    /// It comes first, so that it can be read without the rest.
    pub hardware_loop: Option<HardwareLoop>,
    /// Its `State` has the register files too.
    pub library: Library,
    /// The registers that always read as zero.
    pub constants: Vec<Cell>,
    /// By opcode, for those that have `Semantics`. The parameters are the operands, as in a `RawInst`.
    pub instructions: Vec<Option<Body>>,
    pub boxings: Vec<Boxing>,
    /// By opcode, whether the instruction has a floating-point register.
    pub has_floats: Vec<bool>,
    /// Those that can be read, in the order of their numbers.
    pub csrs: Vec<Csr>,
    /// By opcode.
    pub usages: Vec<Usage>,
    pub cores: Vec<Core>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Csr {
    pub name: String,
    pub number: u16,
}

/// How the values of a register file lie in the wider registers of another, as a float does in a double's.
#[derive(Debug, Serialize, Deserialize)]
pub struct Boxing {
    /// From the narrow value to the wide one.
    pub code: Body,
    /// The operands of that file.
    pub operands: Vec<OperandOf>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OperandOf {
    pub opcode: usize,
    pub index: usize,
}

/// What a backend's text starts with.
fn read<T: DeserializeOwned>(backend: Backend) -> T {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(backend.ir()).ok();
    bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).expect("a backend has this version's interface")
}

impl HardwareLoop {
    pub fn of(backend: Backend) -> Option<Self> {
        read(backend)
    }
}

impl InstructionSet {
    pub fn of(backend: Backend) -> Self {
        read(backend)
    }

    /// Letters, digits, `-` and `_`.
    pub fn to_text(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(postcard::to_allocvec(self).expect("every sequence has a known length"))
    }
}
