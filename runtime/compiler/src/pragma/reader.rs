//! The instructions that read a variable's value as a `long`, for a hook.

use super::variables::{Declaration, Home};
use crate::ir::{Instruction, Type};

#[derive(Clone)]
pub(super) struct Reader {
    /// The instruction that gives the address of its home.
    home: String,
    is_reference: bool,
    ty: String,
    /// `None` while it depends on a sign that is not known.
    conversion: Option<&'static str>,
    word_bits: u32,
}

impl Reader {
    /// `None` unless it is an integer or a pointer.
    pub fn new(home: Home<'_>, declaration: &Declaration, ty: Type<'_>, word_bits: u32) -> Option<Self> {
        let conversion = match ty {
            Type::Int(bits) if bits == word_bits => Some("bitcast"),
            Type::Int(bits) if bits > word_bits => Some("trunc"),
            Type::Int(_) => declaration.is_signed.map(extension),
            Type::Pointer => Some("ptrtoint"),
            _ => return None,
        };
        let home = match home {
            Home::Local(name) | Home::Global(name) => format!("bitcast ptr {name} to ptr"),
            Home::Member(offset, this) => format!("getelementptr i8, ptr {this}, i{word_bits} {offset}"),
        };
        Some(Self { home, is_reference: declaration.is_reference, ty: ty.to_string(), conversion, word_bits })
    }

    /// Asks for the sign, if that is needed and its declaration did not tell.
    pub fn or_signed(self, is_signed: impl FnOnce() -> bool) -> Self {
        Self { conversion: self.conversion.or_else(|| Some(extension(is_signed()))), ..self }
    }

    /// Instructions that give `name` the value.
    pub fn read(&self, name: &str) -> Vec<Instruction> {
        let Self { home, is_reference, ty, conversion, word_bits } = self;
        let conversion = conversion.unwrap_or(extension(false));
        let mut lines = vec![format!("{name}.home = {home}")];
        lines.extend(is_reference.then(|| format!("{name}.referent = load ptr, ptr {name}.home")));
        lines.push(format!("{name}.own = load {ty}, ptr {name}.{}", if *is_reference { "referent" } else { "home" }));
        lines.push(format!("{name} = {conversion} {ty} {name}.own to i{word_bits}"));
        lines.into_iter().map(Instruction::new).collect()
    }
}

fn extension(is_signed: bool) -> &'static str {
    if is_signed { "sext" } else { "zext" }
}
