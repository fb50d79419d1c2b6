//! The sections, symbols and dynamic calls of an ELF file.

use isakit_runtime::ByteOrder;
use object::elf::{SHF_EXECINSTR, STT_COMMON, STT_FILE, STT_OBJECT, STT_SECTION};
use object::read::elf::{ElfFile, ElfFile32, ElfFile64, ElfSymbol, FileHeader, Rela, SectionHeader, Sym};
use object::{Endianness, FileKind, Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolIndex};

use super::symbols::{Marks, Symbol};
use super::{Header, Image, ImageError, Section};

pub(super) fn read(bytes: &[u8]) -> Result<Image<'_>, ImageError> {
    if !bytes.starts_with(&object::elf::ELFMAG) {
        return Err(ImageError::NotElf);
    }
    let image = FileKind::parse(bytes).and_then(|kind| match kind {
        FileKind::Elf32 => image(&ElfFile32::<Endianness>::parse(bytes)?),
        _ => image(&ElfFile64::<Endianness>::parse(bytes)?),
    });
    let image = image.map_err(|error| ImageError::Damaged(error.to_string().replacen("Invalid", "invalid", 1)))?;
    if image.sections.iter().any(|section| section.address.checked_add(section.code.len() as u64).is_none()) {
        return Err(ImageError::Damaged("a section ends beyond the last address".to_owned()));
    }
    Ok(image)
}

fn image<'a, Elf: FileHeader>(file: &ElfFile<'a, Elf>) -> object::Result<Image<'a>> {
    let header = Header {
        architecture: file.architecture(),
        word_bits: if file.is_64() { 64 } else { 32 },
        byte_order: if file.is_little_endian() { ByteOrder::Little } else { ByteOrder::Big },
        relocatable: file.kind() == ObjectKind::Relocatable,
    };
    let mut image = Image { header: Some(header), sections: Vec::new(), absolute: Vec::new(), slots: slots(file)? };
    for section in file.sections() {
        let flags: u64 = section.elf_section_header().sh_flags(file.endian()).into();
        let code = if flags & u64::from(SHF_EXECINSTR) == 0 { &[] } else { section.data()? };
        let (name, address, size) = (section.name_bytes()?, section.address(), section.size());
        image.sections.push(Section { name, address, size, code, symbols: Vec::new() });
    }
    file.symbols().try_for_each(|symbol| image.add(&symbol))?;
    // A stripped library still has the symbols that it exports.
    if image.sections.iter().all(|section| section.symbols.is_empty()) {
        let mut exported = file.dynamic_symbols().filter(|symbol| symbol.section_index().is_some());
        exported.try_for_each(|symbol| image.add(&symbol))?;
    }
    Ok(image)
}

impl<'a> Image<'a> {
    fn add<Elf: FileHeader>(&mut self, symbol: &ElfSymbol<'a, '_, Elf>) -> object::Result<()> {
        let (name, kind) = (symbol.name_bytes()?, symbol.elf_symbol().st_type());
        let marks = match name {
            // `.L0 ` is what assemblers call a label that they made up.
            b"" | b".L0 " => return Ok(()),
            _ if matches!(kind, STT_FILE | STT_SECTION) => return Ok(()),
            [b'$', b'x', ..] => Marks::StartOfCode,
            [b'$', b'd', ..] => Marks::StartOfData,
            _ if matches!(kind, STT_OBJECT | STT_COMMON) => Marks::Object,
            _ => Marks::Code,
        };
        let mut found = Symbol { address: symbol.address(), name: name.into(), marks };
        // The null section, number 0, is not among ours.
        match symbol.section_index().and_then(|index| self.sections.get_mut(index.0.checked_sub(1)?)) {
            Some(section) => {
                if self.header.is_some_and(|header| header.relocatable) {
                    found.address = found.address.wrapping_add(section.address);
                }
                section.symbols.push(found);
            }
            None => self.absolute.push(found),
        }
        Ok(())
    }
}

fn slots<'a, Elf: FileHeader>(file: &ElfFile<'a, Elf>) -> object::Result<Vec<(u64, &'a [u8])>> {
    let (endian, symbols) = (file.endian(), file.elf_dynamic_symbol_table());
    let Some((_, section)) = file.elf_section_table().section_by_name(endian, b".rela.plt") else {
        return Ok(Vec::new());
    };
    let relocations = section.rela(endian, file.data())?.map_or(&[][..], |(relocations, _)| relocations);
    let mut slots = Vec::new();
    for relocation in relocations.iter().filter(|relocation| relocation.r_sym(endian, false) != 0) {
        let symbol = symbols.symbol(SymbolIndex(relocation.r_sym(endian, false) as usize))?;
        slots.push((relocation.r_offset(endian).into(), symbols.symbol_name(endian, symbol)?));
    }
    slots.sort_unstable();
    Ok(slots)
}
