//! The assembler directives that may stand among instructions.

use crate::statement::first_word;

/// What a directive means for the addresses of the instructions around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive<'a> {
    /// It speaks only to a linker or a debugger, or picks features that the definitions have already fixed.
    Inert,
    /// What follows goes into this section.
    Section(&'a str),
    /// What follows starts at a multiple of this many bytes.
    Align(u64),
}

const INERT: &[&str] = &[
    ".addrsig",
    ".addrsig_sym",
    ".attribute",
    ".extern",
    ".file",
    ".global",
    ".globl",
    ".hidden",
    ".ident",
    ".internal",
    ".loc",
    ".local",
    ".option",
    ".protected",
    ".size",
    ".type",
    ".weak",
];

impl<'a> Directive<'a> {
    /// `None` for one that would add, repeat or drop lines or bytes: passing over it would give wrong distances.
    pub fn read(statement: &'a str) -> Option<Self> {
        let (name, arguments) = first_word(statement);
        let number = || match arguments.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => arguments.parse().ok().filter(|_| arguments == "0" || !arguments.starts_with('0')),
        };
        match name.to_ascii_lowercase().as_str() {
            ".text" if arguments.is_empty() => Some(Self::Section(".text")),
            ".data" if arguments.is_empty() => Some(Self::Section(".data")),
            ".section" => arguments.split(',').next().map(|name| Self::Section(name.trim().trim_matches('"'))),
            ".p2align" | ".align" => 1_u32.checked_shl(number()?).map(|bytes| Self::Align(bytes.into())),
            ".balign" => number().filter(|bytes| bytes.is_power_of_two()).map(|bytes| Self::Align(bytes.into())),
            name => (INERT.contains(&name) || name.starts_with(".cfi_")).then_some(Self::Inert),
        }
    }
}
