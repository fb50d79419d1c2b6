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

/// Why a hook cannot be given a variable. It displays as the end of a sentence on that variable.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("is neither an integer nor a pointer")]
    NoNumber,
    #[error("has {bits} bits, where the hook's `long` has {word_bits}")]
    TooWide { bits: u32, word_bits: u32 },
}

impl Reader {
    pub fn new(home: Home<'_>, declaration: &Declaration, ty: Type<'_>, word_bits: u32) -> Result<Self, Unreadable> {
        let conversion = match ty {
            Type::Int(bits) if bits == word_bits => Some("bitcast"),
            Type::Int(bits) if bits > word_bits => return Err(Unreadable::TooWide { bits, word_bits }),
            Type::Int(_) => declaration.is_signed.map(extension),
            Type::Pointer => Some("ptrtoint"),
            _ => return Err(Unreadable::NoNumber),
        };
        let home = match home {
            Home::Local(name) | Home::Global(name) => format!("bitcast ptr {name} to ptr"),
            Home::Member(offset, this) => format!("getelementptr i8, ptr {this}, i{word_bits} {offset}"),
        };
        Ok(Self { home, is_reference: declaration.is_reference, ty: ty.to_string(), conversion, word_bits })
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
