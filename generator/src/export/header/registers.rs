//! The registers that a statement names itself, and which the compiler did not give it.

use isakit_runtime::carried::Variable;
use isakit_runtime::rule::Role;
use serde::Serialize;

use crate::export::implicit::{self, Implicit};
use crate::export::riscv::{self, Duty};
use crate::export::text;
use crate::model::{Isa, Register};

const IS_EMBEDDED: &str = "defined(__riscv_32e) || defined(__riscv_64e)";

/// A register that carries a value between builtins. The value lives in a variable, as under `isakit cc`.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Carrier {
    variable: String,
    is_float: bool,
}

impl Carrier {
    pub fn new(isa: &Isa, register: &Register) -> Self {
        Self { variable: Variable(register.asm_name()).to_string(), is_float: riscv::is_float(isa, register) }
    }

    /// The variable as an operand that is read and written.
    pub fn operand(&self) -> String {
        format!("{}({})", if self.is_float { "__ISAKIT_FLOAT_CARRIED" } else { "\"+&r\"" }, self.variable)
    }
}

/// Why a statement cannot move a value between such a register and its variable, if that is so.
pub(super) fn obstacle(isa: &Isa, implicit: &Implicit<'_>) -> Option<String> {
    let reads = implicit.reads.iter().filter(|it| isa.carried.has_whole(it) && Duty::of(it) != Some(Duty::Pointer));
    reads.chain(&implicit.writes).filter(|it| riscv::is_standard(isa, it)).find_map(|register| {
        let duty = Duty::of(register).filter(|duty| matches!(duty, Duty::Pointer | Duty::FramePointer))?;
        Some(implicit::cannot_keep(register, duty.in_words()))
    })
}

/// A target or a compiler under which a call is an error.
#[derive(Serialize, PartialEq)]
pub(super) struct Refusal {
    condition: &'static str,
    /// A string literal.
    message: String,
}

impl Refusal {
    fn new(condition: &'static str, builtin: &str, why: &str) -> Self {
        Self { condition, message: text::c_string(&format!("`{builtin}` {why}")) }
    }

    /// For any register that it names.
    pub fn of_missing(builtin: &str, register: &Register) -> Option<Self> {
        let why = format!("needs {}, and this target has 16 registers", riscv::in_words(register));
        register.roles.has(Role::NotEmbedded).then(|| Self::new(IS_EMBEDDED, builtin, &why))
    }
}

/// A register that a statement overwrites and then puts back, since it may be the frame pointer or a global variable.
#[derive(Clone, Copy)]
pub(super) struct Borrowed<'a> {
    pub register: &'a Register,
    is_float: bool,
}

impl<'a> Borrowed<'a> {
    pub fn new(isa: &Isa, register: &'a Register) -> Self {
        Self { register, is_float: riscv::is_float(isa, register) }
    }

    pub fn is_frame_pointer(self) -> bool {
        Duty::of(self.register) == Some(Duty::FramePointer)
    }

    /// Whether a list of clobbers can keep the compiler's operands out of it.
    pub fn is_clobberable(self) -> bool {
        !matches!(Duty::of(self.register), Some(Duty::Pointer | Duty::FramePointer))
    }

    /// The declaration of a variable that holds its value meanwhile, and that variable as an output.
    pub fn spare(self, variable: &str) -> (String, String) {
        match self.is_float {
            true => (format!("__ISAKIT_FLOAT {variable};"), format!("__ISAKIT_FLOAT_SPARE({variable})")),
            false => (format!("long {variable};"), format!("\"=&r\"({variable})")),
        }
    }

    /// The assembly that copies it to the statement's operand of this number.
    pub fn copy_to(self, operand: usize) -> String {
        self.copy(&format!("%{operand}, {}", self.register.spellings[0]))
    }

    pub fn copy_from(self, operand: usize) -> String {
        self.copy(&format!("{}, %{operand}", self.register.spellings[0]))
    }

    fn copy(self, operands: &str) -> String {
        if self.is_float { format!("__ISAKIT_FLOAT_MOVE \"{operands}\\n\"") } else { format!("\"mv {operands}\\n\"") }
    }
}
