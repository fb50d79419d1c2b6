//! What an ELF file says of its code: functions, source lines and relocations.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use addr2line::gimli::{self, EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rustc_hash::FxHashSet;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

pub struct Function {
    pub name: String,
    pub range: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: String,
    pub number: u32,
}

/// A file that cannot be read has nothing to say, since a program runs without all this.
#[derive(Default)]
pub struct Binary<'a> {
    /// In the order of their addresses. None overlaps another.
    functions: Vec<Function>,
    code: Vec<(u64, &'a [u8])>,
    relocated: FxHashSet<u64>,
    lines: Option<addr2line::Context<Reader<'a>>>,
}

impl<'a> Binary<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        let Ok(file) = object::File::parse(bytes) else { return Self::default() };
        let text = || file.sections().filter(|section| section.kind() == SectionKind::Text);
        let section = |id: gimli::SectionId| {
            let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, ()>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        };
        let mut functions: Vec<_> = text().flat_map(|section| functions(&file, &section)).collect();
        functions.sort_by_key(|function| function.range.start);
        functions.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        Self {
            functions,
            code: text().filter_map(|section| Some((section.address(), section.data().ok()?))).collect(),
            relocated: text().flat_map(|section| relocated(&section)).collect(),
            lines: gimli::Dwarf::load(section).ok().and_then(|dwarf| addr2line::Context::from_dwarf(dwarf).ok()),
        }
    }

    /// The bytes of all code.
    pub fn code_size(&self) -> u64 {
        self.code.iter().map(|(_, bytes)| bytes.len() as u64).sum()
    }

    /// The code from an address to the end of its section.
    pub fn code_at(&self, address: u64) -> &'a [u8] {
        let rest = |&(start, bytes): &(u64, &'a [u8])| bytes.get(usize::try_from(address.checked_sub(start)?).ok()?..);
        self.code.iter().filter_map(rest).find(|bytes| !bytes.is_empty()).unwrap_or_default()
    }

    pub fn function(&self, address: u64) -> Option<&Function> {
        let next = self.functions.partition_point(|function| function.range.end <= address);
        self.functions.get(next).filter(|function| function.range.contains(&address))
    }

    /// Whether the linker has put a symbol's address into an instruction. It says so only under `--emit-relocs`.
    pub fn is_relocated(&self, address: u64) -> bool {
        self.relocated.contains(&address)
    }

    pub fn line(&self, address: u64) -> Option<Line> {
        let location = self.lines.as_ref()?.find_location(address).ok()??;
        Some(Line { file: location.file?.to_owned(), number: location.line.filter(|&line| line > 0)? })
    }

    /// Whether clang has compiled the code at an address, with debug information. The libraries come from GCC.
    pub fn is_from_clang(&self, address: u64) -> bool {
        let producer = || {
            let unit = self.lines.as_ref()?.find_dwarf_and_unit(address).skip_all_loads()?;
            let mut entries = unit.entries();
            let value = entries.next_dfs().ok()??.1.attr_value(gimli::DW_AT_producer).ok()??;
            Some(unit.attr_string(value).ok()?.to_string_lossy().contains("clang"))
        };
        producer() == Some(true)
    }
}

/// A label in assembly has no size, and reaches to the next symbol.
fn functions(file: &object::File<'_>, section: &object::Section<'_, '_>) -> Vec<Function> {
    let is_code = |kind| matches!(kind, SymbolKind::Text | SymbolKind::Unknown | SymbolKind::Label);
    let symbols = file.symbols().filter(|it| it.section_index() == Some(section.index()) && is_code(it.kind()));
    let is_name = |name: &&str| !name.is_empty() && !name.starts_with('$') && !name.starts_with(".L");
    let mut named: Vec<_> =
        symbols.filter_map(|it| Some((it.address(), it.size(), it.name().ok().filter(is_name)?))).collect();
    named.sort_by_key(|&(address, size, _)| (address, std::cmp::Reverse(size)));
    named.dedup_by_key(|(address, ..)| *address);
    let nexts = named.iter().skip(1).map(|it| it.0).chain([section.address().saturating_add(section.size())]);
    let function = |(&(start, size, name), next): (&(u64, u64, &str), u64)| Function {
        name: addr2line::demangle_auto(name.into(), None).into_owned(),
        range: start..if size > 0 { start.saturating_add(size) } else { next },
    };
    named.iter().zip(nexts).map(function).collect()
}

/// Those of branches and jumps, and the marks for relaxation, name no symbol that matters.
fn relocated(section: &object::Section<'_, '_>) -> Vec<u64> {
    use object::elf::{
        R_RISCV_ALIGN, R_RISCV_BRANCH, R_RISCV_JAL, R_RISCV_RELAX, R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP,
    };
    let plain = [R_RISCV_ALIGN, R_RISCV_BRANCH, R_RISCV_JAL, R_RISCV_RELAX, R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP];
    let is_plain = |flags| matches!(flags, object::RelocationFlags::Elf { r_type } if plain.contains(&r_type));
    section.relocations().filter(|(_, it)| !is_plain(it.flags())).map(|(address, _)| address).collect()
}

/// As `main.c:12`.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", Path::new(&self.file).file_name().unwrap_or_default().display(), self.number)
    }
}
