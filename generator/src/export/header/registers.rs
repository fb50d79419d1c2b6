//! The registers that a statement names itself, and which the compiler did not give it.

use serde::Serialize;

use crate::export::riscv::{self, Duty};
use crate::export::text;
use crate::model::{Isa, Register};

const IS_EMBEDDED: &str = "defined(__riscv_32e) || defined(__riscv_64e)";

/// A register that carries a value between builtins, and which a global register variable takes from the compiler.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reservation {
    is_float: bool,
    number: i64,
    name: String,
    /// When the variable cannot be declared.
    obstacle: Option<String>,
}

impl Reservation {
    pub fn new(isa: &Isa, register: &Register) -> Self {
        let (is_float, name) = (riscv::is_float(isa, register), riscv::numbered(register).to_owned());
        let obstacle = match is_float {
            true => Some("defined(__clang__) || !defined(__riscv_flen)"),
            false => riscv::is_high(isa, register).then_some(IS_EMBEDDED),
        };
        Self { is_float, number: register.number, name, obstacle: obstacle.map(str::to_owned) }
    }

    /// The statement that tells the compiler of a use.
    pub fn mention(&self) -> String {
        format!("__ISAKIT_KEEP{}(__isakit_{});", if self.is_float { "_FLOAT" } else { "" }, self.name)
    }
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
    pub fn of_missing(isa: &Isa, builtin: &str, register: &Register) -> Option<Self> {
        let why = format!("needs {}, and this target has 16 registers", riscv::in_words(register));
        riscv::is_high(isa, register).then(|| Self::new(IS_EMBEDDED, builtin, &why))
    }

    /// For one that it reserves.
    pub fn of_clang(isa: &Isa, builtin: &str, register: &Register) -> Option<Self> {
        let condition = match riscv::is_float(isa, register) {
            true => "defined(__clang__) && defined(__riscv_flen)",
            false => riscv::is_base_pointer(register).then_some("defined(__clang__)")?,
        };
        let register = riscv::in_words(register);
        let why = format!("keeps a value in {register}, which clang cannot reserve; keep the value in a `State`");
        Some(Self::new(condition, builtin, &why))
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
