//! A program's symbol table, which names addresses in messages.

use std::fmt;
use std::ops::Range;

use object::elf;
use object::read::elf::{FileHeader, Sym};

/// An address as a symbol and a distance. It displays as `main+0x1c`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The symbol's name.
    pub symbol: String,
    /// The bytes from its start.
    pub offset: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.symbol)?;
        if self.offset == 0 { Ok(()) } else { write!(f, "+{:#x}", self.offset) }
    }
}

#[derive(Clone)]
struct Symbol {
    name: String,
    /// Empty if the symbol has no size, as a label in assembly has none.
    range: Range<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Symbols(Vec<Symbol>);

impl Symbols {
    pub fn read<Elf: FileHeader>(header: &Elf, endian: Elf::Endian, file: &[u8]) -> Option<Self> {
        let table = header.sections(endian, file).ok()?.symbols(endian, file, elf::SHT_SYMTAB).ok()?;
        let named = table.iter().filter_map(|symbol| {
            let name = String::from_utf8_lossy(table.symbol_name(endian, symbol).ok()?);
            let is_address = matches!(symbol.st_type(), elf::STT_NOTYPE | elf::STT_FUNC | elf::STT_OBJECT)
                && !matches!(symbol.st_shndx(endian), elf::SHN_UNDEF | elf::SHN_ABS);
            let is_marker = name.is_empty() || name.starts_with('$') || name.starts_with(".L");
            let start: u64 = symbol.st_value(endian).into();
            let range = start..start.saturating_add(symbol.st_size(endian).into());
            (is_address && !is_marker).then(|| Symbol { name: name.into_owned(), range })
        });
        Some(Self(named.collect()))
    }

    pub fn address(&self, name: &str) -> Option<u64> {
        // Global symbols come last.
        self.0.iter().rfind(|symbol| symbol.name == name).map(|symbol| symbol.range.start)
    }

    /// The symbol that holds an address, or else a label just before it.
    pub fn place(&self, address: u64) -> Option<Place> {
        let before = self.0.iter().filter(|symbol| symbol.range.start <= address);
        let symbol = before.max_by_key(|symbol| (symbol.range.contains(&address), symbol.range.start))?;
        let place = Place { symbol: symbol.name.clone(), offset: address - symbol.range.start };
        (symbol.range.is_empty() || symbol.range.contains(&address)).then_some(place)
    }
}
