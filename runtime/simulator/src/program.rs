//! Reads a static executable, and refuses every other file by name.

use std::io;
use std::ops::Range;

use isakit_mc::board::{Board, Machine, Ram};
use isakit_mc::machine::memory::{Access, Memory};
use object::elf;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, FileKind};

use crate::symbols::Symbols;

/// Why a program cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file does not start as an ELF file does.
    #[error("it is not an ELF file")]
    NotElf,
    /// What is wrong with the file.
    #[error("the ELF file is damaged: {0}")]
    Damaged(&'static str),
    /// The file's `e_machine`.
    #[error("it is for {}, not RISC-V", machine_name(*.0))]
    Machine(u16),
    /// The file is big-endian.
    #[error("it is big-endian, and only little-endian programs run")]
    BigEndian,
    /// The program and the backend differ in XLEN.
    #[error("it is a {program}-bit program, and the instruction set is {backend}-bit")]
    #[non_exhaustive]
    Width {
        /// The program's width.
        program: u32,
        /// The backend's width.
        backend: u32,
    },
    /// The file has not been linked.
    #[error("it is a relocatable object, not an executable")]
    Relocatable,
    /// The file needs a dynamic linker, or is a shared library.
    #[error("it is dynamically linked or position-independent, and only static executables run")]
    Dynamic,
    /// The file's `e_type`.
    #[error("it is an ELF file of type {0}, not an executable")]
    NotExecutable(u16),
    /// A segment does not fit.
    #[error("its segment at {address:#x} ends past the {} MiB of simulated memory", .memory >> 20)]
    #[non_exhaustive]
    OutOfRange {
        /// Where the segment starts.
        address: u64,
        /// The size of the address space.
        memory: u64,
    },
    /// Some of the program lies where the board has no RAM.
    #[error("its bytes from {:#x} to {:#x} do not lie in the board's RAM, at {}", .bytes.start, .bytes.end - 1, listed(.ram))]
    #[non_exhaustive]
    OutsideRam {
        /// The addresses that it is to be loaded at.
        bytes: Range<u64>,
        /// What the board has.
        ram: Vec<Ram>,
    },
    /// Some of the board's RAM does not fit.
    #[error("the RAM from {ram} ends past the {} MiB of simulated memory", .memory >> 20)]
    #[non_exhaustive]
    RamOutOfRange {
        /// That RAM.
        ram: Ram,
        /// The size of the address space.
        memory: u64,
    },
    /// The board's UART has been moved into this RAM.
    #[error("the UART lies in the RAM from {0}")]
    UartInRam(Ram),
    /// The segments or the arguments leave no room.
    #[error("there is no room for its stack and arguments")]
    NoStack,
    /// The backend has no simulator's entry points.
    #[error("the backend was built without semantics")]
    NoSemantics,
    /// The backend lacks the registers of RISC-V's calling convention.
    #[error("the instruction set is not RISC-V")]
    NotRiscV,
    /// The host refused memory.
    #[error("the host gives no memory for it: {0}")]
    Host(#[source] io::Error),
}

const BAD_HEADER: LoadError = LoadError::Damaged("its header is cut short or invalid");

fn listed(ram: &[Ram]) -> String {
    ram.iter().map(Ram::to_string).collect::<Vec<_>>().join(" and ")
}

fn machine_name(machine: u16) -> String {
    match machine {
        elf::EM_386 => "x86".to_owned(),
        elf::EM_X86_64 => "x86-64".to_owned(),
        elf::EM_ARM => "Arm".to_owned(),
        elf::EM_AARCH64 => "AArch64".to_owned(),
        other => format!("ELF machine {other}"),
    }
}

struct Segment<'a> {
    address: u64,
    /// Where a board has its bytes, from which start-up code may copy them.
    load_address: u64,
    size: u64,
    bytes: &'a [u8],
    /// How many of the first are only the file's headers.
    headers: u64,
    access: Access,
}

/// Where the program headers lie in guest memory. A C library finds its thread-local data through them.
#[derive(Clone, Copy)]
pub(crate) struct Headers<'a> {
    pub address: Option<u64>,
    pub bytes: &'a [u8],
    pub count: u64,
}

/// A static RISC-V executable that has been checked.
pub struct Program<'a> {
    pub(crate) word_bits: u32,
    pub(crate) entry: u64,
    pub(crate) headers: Headers<'a>,
    pub(crate) stack: Access,
    /// RV32E and RV64E have no `a7`.
    pub(crate) is_embedded: bool,
    pub(crate) symbols: Symbols,
    segments: Vec<Segment<'a>>,
}

impl<'a> Program<'a> {
    /// Reads the bytes of an ELF file.
    pub fn parse(file: &'a [u8]) -> Result<Self, LoadError> {
        match FileKind::parse(file) {
            Ok(FileKind::Elf32) => Self::read::<elf::FileHeader32<Endianness>>(file),
            Ok(FileKind::Elf64) => Self::read::<elf::FileHeader64<Endianness>>(file),
            _ if file.starts_with(&elf::ELFMAG) => Err(BAD_HEADER),
            _ => Err(LoadError::NotElf),
        }
    }

    fn read<Elf: FileHeader<Endian = Endianness>>(file: &'a [u8]) -> Result<Self, LoadError> {
        let header = Elf::parse(file).map_err(|_| BAD_HEADER)?;
        let endian = if header.is_big_endian() { Endianness::Big } else { Endianness::Little };
        match (header.e_machine(endian), header.e_type(endian)) {
            (elf::EM_RISCV, _) if header.is_big_endian() => return Err(LoadError::BigEndian),
            (elf::EM_RISCV, elf::ET_EXEC) => {}
            (elf::EM_RISCV, elf::ET_REL) => return Err(LoadError::Relocatable),
            (elf::EM_RISCV, elf::ET_DYN) => return Err(LoadError::Dynamic),
            (elf::EM_RISCV, other) => return Err(LoadError::NotExecutable(other)),
            (other, _) => return Err(LoadError::Machine(other)),
        }
        let table = header.program_headers(endian, file);
        let table = table.map_err(|_| LoadError::Damaged("its program headers are cut short or invalid"))?;
        let table_offset: u64 = header.e_phoff(endian).into();
        let mut headers = Headers { address: None, bytes: object::bytes_of_slice(table), count: table.len() as u64 };
        let sections = header.section_headers(endian, file).unwrap_or_default().iter();
        let loaded = sections.filter(|it| it.sh_flags(endian).into() & u64::from(elf::SHF_ALLOC) != 0);
        let first_content = loaded.filter_map(|it| it.file_range(endian)).map(|(offset, _)| offset).min();
        let first_content = first_content.unwrap_or(table_offset.saturating_add(headers.bytes.len() as u64));
        // Bare-metal linkers say nothing of the stack, and GCC's nested functions run code there.
        let (mut segments, mut stack) = (Vec::new(), Access::new(true, true, true));
        for entry in table {
            let has = |flag| entry.p_flags(endian) & flag != 0;
            let (address, size): (u64, u64) = (entry.p_vaddr(endian).into(), entry.p_memsz(endian).into());
            match entry.p_type(endian) {
                elf::PT_INTERP => return Err(LoadError::Dynamic),
                elf::PT_GNU_STACK => stack = Access::new(true, true, has(elf::PF_X)),
                elf::PT_LOAD => {
                    let (offset, file_size) = entry.file_range(endian);
                    let bytes = if file_size == 0 { Ok(&[][..]) } else { entry.data(endian, file) };
                    let bytes = bytes.map_err(|()| LoadError::Damaged("a segment lies past the end of the file"))?;
                    if file_size > size {
                        return Err(LoadError::Damaged("a segment is larger in the file than in memory"));
                    }
                    let inside = table_offset.checked_sub(offset);
                    if let Some(inside) = inside.filter(|inside| inside + headers.bytes.len() as u64 <= file_size) {
                        headers.address = address.checked_add(inside);
                    }
                    let access = Access::new(has(elf::PF_R), has(elf::PF_W), has(elf::PF_X));
                    let (load_address, headers) = (entry.p_paddr(endian).into(), first_content.saturating_sub(offset));
                    segments.extend((size > 0).then_some(Segment {
                        address,
                        load_address,
                        size,
                        bytes,
                        headers,
                        access,
                    }));
                }
                _ => {}
            }
        }
        if segments.is_empty() {
            return Err(LoadError::Damaged("it has no segment to load"));
        }
        Ok(Self {
            word_bits: if header.is_type_64() { 64 } else { 32 },
            entry: header.e_entry(endian).into(),
            headers,
            stack,
            is_embedded: header.e_flags(endian) & elf::EF_RISCV_RVE != 0,
            // Symbols only adorn messages, so a program runs without them.
            symbols: Symbols::read(header, endian, file).unwrap_or_default(),
            segments,
        })
    }

    /// The machine that it names itself: Spike, if it has a `tohost`.
    pub fn machine(&self) -> Option<Machine> {
        self.symbols.address("tohost").map(|_| Machine::Spike)
    }

    /// Whether it lies where boards have their RAM, or has left out the headers that Linux's C libraries read.
    pub(crate) fn is_laid_out_as_firmware(&self) -> bool {
        self.entry >= Board::RAM || self.headers.address.is_none()
    }

    /// Copies the segments' bytes into a board's RAM, and returns the end of all that the program takes.
    pub(crate) fn burn(
        &self,
        board: &Board,
        is_ram: impl Fn(&Range<u64>) -> bool,
        memory: &mut Memory,
    ) -> Result<u64, LoadError> {
        let mut end = 0;
        for &Segment { address, load_address, size, bytes, headers, .. } in &self.segments {
            let all = load_address..load_address.saturating_add(bytes.len() as u64);
            // A linker may put the headers below the first address that it was given.
            let skipped = if is_ram(&all) { 0 } else { headers.min(bytes.len() as u64) };
            let (range, bytes) = (all.start.saturating_add(skipped)..all.end, &bytes[skipped as usize..]);
            if !bytes.is_empty() {
                let place =
                    is_ram(&range).then(|| memory.edit(range.start, bytes.len() as u64, Access::NONE)).flatten();
                let missing = range.start..range.end.max(range.start.saturating_add(1));
                place.ok_or_else(|| LoadError::OutsideRam { bytes: missing, ram: board.ram() })?.copy_from_slice(bytes);
            }
            end = end.max(range.end).max(address.saturating_add(size));
        }
        Ok(end)
    }

    /// Copies the segments into memory, and returns the end of the last page.
    pub(crate) fn place(&self, memory: &mut Memory) -> Result<u64, LoadError> {
        let mut end = 0;
        for &Segment { address, size, bytes, access, .. } in &self.segments {
            let pages = memory.pages(address, size).ok_or(LoadError::OutOfRange { address, memory: memory.size() })?;
            end = end.max(pages.end);
            memory.grant(pages, access);
            memory.edit(address, bytes.len() as u64, Access::NONE).expect("just mapped").copy_from_slice(bytes);
        }
        Ok(end)
    }
}
