//! Moves [carried](crate::carried) values between their variables and the instructions of one match.

use isakit_runtime::dag::Type;
use rustc_hash::FxHashMap;

use super::code::{Code, Held};
use crate::builtins::intrinsic::ir_type;
use crate::carried::{self, Home, Mark};
use crate::register::Register;
use crate::selection::early::dag::Selected;
use crate::selection::target::Target;

pub(super) struct Carrier<'t> {
    target: &'t Target<'t>,
    /// The registers that the match's intrinsics are meant to set. It writes any other only in passing.
    meant: Vec<Register>,
    /// What earlier instructions of the match have left.
    left: FxHashMap<Register, Held>,
    /// The directives that go before the instruction which is being written.
    pub marks: Vec<String>,
}

impl<'t> Carrier<'t> {
    pub fn new(target: &'t Target<'t>, selected: &Selected) -> Self {
        let meant = selected
            .calls
            .iter()
            .flat_map(|&index| Register::among(target.backend, target.intrinsic(index).defs.get()));
        Self { target, meant: meant.collect(), left: FxHashMap::default(), marks: Vec::new() }
    }

    pub fn home(&self, register: Register) -> Option<Home> {
        carried::home(self.target.backend, &self.target.features, register)
    }

    pub fn ty(&self, register: Register) -> Type {
        carried::value_type(self.target.backend, &self.target.features, register)
    }

    fn mark(&mut self, register: Register, mark: Mark, code: &mut Code) {
        code.variables.insert(register);
        self.marks.push(mark.directive(register).to_string());
    }

    /// What an instruction must find in a register that it reads by name, unless that is there already.
    pub fn read(&mut self, register: Register, code: &mut Code) -> Option<Held> {
        if self.home(register)? == Home::Register {
            self.mark(register, Mark::Reads, code);
            return None;
        }
        if let Some(value) = self.left.get(&register).cloned() {
            self.mark(register, Mark::Overwrites, code);
            return Some(value);
        }
        self.mark(register, Mark::Loads, code);
        let (ty, variable) = (self.ty(register), carried::variable(register));
        Some(code.define(ty, format_args!("load volatile {}, ptr @{variable}", ir_type(ty))))
    }

    /// Comes before an instruction that writes a register whose home is its variable.
    pub fn announce(&mut self, register: Register, code: &mut Code) {
        self.mark(register, if self.meant.contains(&register) { Mark::Stores } else { Mark::Overwrites }, code);
    }

    /// Comes after it.
    pub fn write(&mut self, register: Register, value: Held, code: &mut Code) {
        if self.meant.contains(&register) {
            code.write(format_args!("store volatile {value}, ptr @{}", carried::variable(register)), true);
        }
        self.left.insert(register, value);
    }
}
