//! C's types, spelt so that they need no other header and mean the same in C++.

use crate::export::riscv::Bank;
use crate::export::rule::bits_of;
use crate::model::{CType, ValueType};

pub(super) fn spelling(ty: &CType) -> String {
    let respell = |word: &str| match word {
        "_Bool" | "bool" => "__ISAKIT_BOOL".to_owned(),
        "restrict" => "__restrict".to_owned(),
        _ => word.strip_suffix("_t").map_or(word.to_owned(), |name| format!("__{}_TYPE__", name.to_ascii_uppercase())),
    };
    let spelling = ty.in_c();
    let levels = spelling.split('*').map(|level| level.split(' ').map(respell).collect::<Vec<_>>().join(" "));
    levels.collect::<Vec<_>>().join("*")
}

/// The same, for a value that is assigned or returned.
pub(super) fn unqualified(ty: &CType) -> String {
    let spelling = spelling(ty);
    let (pointee, top) = spelling.split_at(spelling.rfind('*').map_or(0, |star| star + 1));
    let words = top.split_whitespace().filter(|word| !matches!(*word, "const" | "volatile" | "__restrict"));
    format!("{pointee}{}", words.collect::<Vec<_>>().join(" "))
}

/// The integer type of exactly this many bits.
pub(super) fn integer(bits: u32, is_signed: bool) -> &'static str {
    match (bits, is_signed) {
        (8, true) => "signed char",
        (8, false) => "unsigned char",
        (16, true) => "short",
        (16, false) => "unsigned short",
        (32, true) => "int",
        (32, false) => "unsigned",
        (_, true) => "long long",
        (_, false) => "unsigned long long",
    }
}

/// The type of a whole register.
pub(super) fn carrier(bank: Bank, xlen: u32) -> &'static str {
    match bank {
        Bank::Integer => "long",
        Bank::Pair if xlen == 32 => "unsigned long long",
        Bank::Pair => "unsigned __int128",
        Bank::Single => "float",
        Bank::Double => "double",
    }
}

/// Whether C can move a value of this type into and out of such a register with a cast.
pub(super) fn fits(ty: &CType, bank: Bank) -> bool {
    match ty.value {
        Some(ty) if ty.is_half() => false,
        Some(ValueType::Float(width)) => bank == if width.bits() == 32 { Bank::Single } else { Bank::Double },
        _ => !bank.is_float(),
    }
}

/// A value as its register holds it. As in the calling convention, only an unsigned type below 32 bits extends with zeros.
pub(super) fn extended(value: &str, ty: &CType, bank: Bank, xlen: u32) -> String {
    match (bank, bits_of(ty)) {
        (Bank::Single | Bank::Double, _) => value.to_owned(),
        (Bank::Integer, bits) if bits < xlen => format!("(long)({}){value}", integer(bits, ty.is_signed || bits == 32)),
        _ => format!("({}){value}", carrier(bank, xlen)),
    }
}

/// What a register holds, as a value of type `ty`.
pub(super) fn truncated(register: &str, ty: &CType, xlen: u32) -> String {
    match (ty.value, bits_of(ty)) {
        (Some(ValueType::Int(_) | ValueType::Vector(_)), bits) if bits < xlen => {
            format!("({})({}){register}", unqualified(ty), integer(bits, ty.is_signed))
        }
        _ => format!("({}){register}", unqualified(ty)),
    }
}
