//! Whole programs, listed as llvm-objdump lists them.

mod calls;
mod elf;
mod print;
mod symbols;

use std::io;

use isakit_runtime::{Backend, ByteOrder, PrintOptions};
use object::Architecture;

use symbols::Symbol;

/// Machine code with its addresses and symbols: an ELF file, or bare bytes.
pub struct Image<'a> {
    /// `None` for bare bytes.
    header: Option<Header>,
    sections: Vec<Section<'a>>,
    /// The symbols of no section.
    absolute: Vec<Symbol<'a>>,
    /// The addresses that the dynamic linker fills in for calls, and the functions that they lead to.
    slots: Vec<(u64, &'a [u8])>,
}

#[derive(Clone, Copy)]
struct Header {
    architecture: Architecture,
    word_bits: u32,
    byte_order: ByteOrder,
    /// In an object file every section starts at 0, so an address means something only within its own.
    relocatable: bool,
}

struct Section<'a> {
    name: &'a [u8],
    address: u64,
    size: u64,
    /// Empty unless the section holds instructions.
    code: &'a [u8],
    symbols: Vec<Symbol<'a>>,
}

/// Why a file cannot be listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// It does not start as an ELF file does.
    #[error("it is not an ELF file")]
    NotElf,
    /// Its tables are cut short or contradict one another.
    #[error("it is a damaged ELF file: {0}")]
    Damaged(String),
    /// Nothing in it is marked as instructions.
    #[error("it has no section that holds code")]
    NoCode,
    /// Its addresses have another width than the instruction set's.
    #[error("it is a {file}-bit ELF file, and the instruction set is {target}-bit")]
    #[non_exhaustive]
    Width {
        /// The file's width.
        file: u32,
        /// The instruction set's.
        target: u32,
    },
    /// Its byte order is not the instruction set's.
    #[error("it is a {}-endian ELF file, and the instruction set is not", if *.0 == ByteOrder::Big { "big" } else { "little" })]
    ByteOrder(ByteOrder),
    /// It is for another processor.
    #[error("it holds code for another processor: {0}")]
    Machine(String),
}

impl<'a> Image<'a> {
    /// Reads an executable, a shared library or an object file.
    pub fn elf(file: &'a [u8]) -> Result<Self, ImageError> {
        let image = elf::read(file)?;
        if image.code_size() == 0 { Err(ImageError::NoCode) } else { Ok(image) }
    }

    /// Takes bytes that are all instructions, from address 0.
    pub fn raw(code: &'a [u8]) -> Self {
        let section = Section { name: b".data", address: 0, size: code.len() as u64, code, symbols: Vec::new() };
        Self { header: None, sections: vec![section], absolute: Vec::new(), slots: Vec::new() }
    }

    /// How many bytes there are to disassemble.
    #[doc(hidden)]
    pub fn code_size(&self) -> usize {
        self.sections.iter().map(|section| section.code.len()).sum()
    }

    /// Refuses a file that was made for another instruction set.
    pub fn check(&self, backend: Backend) -> Result<(), ImageError> {
        let Some(header) = self.header else { return Ok(()) };
        if backend.instructions().any(|it| it.extension() == Some("i")) && !header.is_riscv() {
            Err(ImageError::Machine(format!("{:?}", header.architecture)))
        } else if header.word_bits != backend.word_bits().max(32) {
            // ELF has no class below 32 bits: narrower machines use that one.
            Err(ImageError::Width { file: header.word_bits, target: backend.word_bits() })
        } else if header.byte_order != backend.byte_order() {
            Err(ImageError::ByteOrder(header.byte_order))
        } else {
            Ok(())
        }
    }

    /// Writes the listing, headed by the file's `name`. Numbers are in hex and branch targets are addresses,
    /// whatever the `options` say.
    pub fn list(
        self,
        backend: Backend,
        name: &str,
        options: &PrintOptions,
        out: &mut impl io::Write,
    ) -> io::Result<()> {
        print::image(self, backend, name, *options, out)
    }
}

impl Header {
    fn is_riscv(self) -> bool {
        matches!(self.architecture, Architecture::Riscv32 | Architecture::Riscv64)
    }

    /// The name that binutils gives the format.
    fn format(self) -> String {
        let order = if self.byte_order == ByteOrder::Big { "big" } else { "little" };
        format!("elf{}-{order}{}", self.word_bits, if self.is_riscv() { "riscv" } else { "" })
    }
}
