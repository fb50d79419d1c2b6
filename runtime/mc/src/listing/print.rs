//! The lines of a listing. There may be millions, so they are built as bytes in one buffer.

use std::io::{self, Write};
use std::ops::Range;

use isakit_runtime::{Backend, ByteOrder, DecodeError, Encoding, OperandKind, PrintOptions, Radix, RawInst};
use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::symbols::{Marks, Namer};
use super::{Image, Section};

pub(super) fn image(
    mut image: Image<'_>,
    backend: Backend,
    name: &str,
    mut options: PrintOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut calls = Calls::new(backend);
    if let Some(calls) = &mut calls {
        calls.name_plt_entries(backend, &mut image);
    }
    image.arrange_symbols();
    (options.radix, options.absolute_targets) = (Radix::Hex, true);
    let target_operands =
        backend.instructions().map(|it| it.operands().position(|operand| operand.kind() == OperandKind::PcRelative));
    let mut printer = Printer {
        backend,
        byte_order: backend.byte_order(),
        word_bits: backend.word_bits(),
        options,
        target_operands: target_operands.collect(),
        calls,
        namer: Namer::new(&image),
        spelt: FxHashMap::default(),
        buffer: Buffer(Vec::new()),
        out,
    };
    let format = image.header.map_or("binary".to_owned(), |header| header.format());
    writeln!(printer.buffer.0, "\n{name}:\tfile format {format}")?;
    image
        .sections
        .iter()
        .filter(|section| !section.code.is_empty())
        .try_for_each(|section| printer.section(section))?;
    printer.out.write_all(&printer.buffer.0)
}

struct Buffer(Vec<u8>);

impl std::fmt::Write for Buffer {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push(text);
        Ok(())
    }
}

impl Buffer {
    fn push(&mut self, text: impl AsRef<[u8]>) {
        self.0.extend_from_slice(text.as_ref());
    }

    fn pad(&mut self, count: usize, fill: u8) {
        self.0.resize(self.0.len() + count, fill);
    }

    fn hex(&mut self, value: u64, width: usize, fill: u8) {
        let digits = value.checked_ilog2().unwrap_or(0) as usize / 4 + 1;
        self.pad(width.saturating_sub(digits), fill);
        self.0.extend((0..digits).rev().map(|digit| b"0123456789abcdef"[(value >> (4 * digit)) as usize & 0xf]));
    }

    /// An address, and the bytes there as numbers of `group` bytes each. The result is the width of both.
    fn address_and_bytes(&mut self, address: u64, bytes: &[u8], group: usize, order: ByteOrder) -> usize {
        let start = self.0.len();
        self.hex(address, 8, b' ');
        self.push(":");
        for number in bytes.chunks(group).filter_map(|bytes| Encoding::from_bytes(bytes, order)) {
            self.push(" ");
            self.hex(number.word(), 2 * group, b'0');
        }
        self.0.len() - start
    }

    /// Ends a column that is `width` wide with spaces up to the next tab stop, and the tab.
    fn tab(&mut self, width: usize) {
        const NARROWEST: usize = 23;
        self.pad(if width < NARROWEST { NARROWEST - width } else { 7 - width % 8 }, b' ');
        self.push("\t");
    }
}

struct Printer<'a, W> {
    backend: Backend,
    byte_order: ByteOrder,
    word_bits: u32,
    options: PrintOptions,
    /// By opcode, the operand that is a branch target.
    target_operands: Vec<Option<usize>>,
    calls: Option<Calls>,
    namer: Namer<'a>,
    /// The text of the words seen so far, but for branches. Real code repeats a few thousand words over and over.
    spelt: FxHashMap<&'a [u8], Box<[u8]>>,
    buffer: Buffer,
    out: &'a mut W,
}

/// What the bytes between two symbols are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Instructions,
    /// Data among instructions, as a mapping symbol marks it.
    Literals,
    /// A variable or a table that has a name of its own.
    Object,
}

impl<'a, W: Write> Printer<'a, W> {
    fn section(&mut self, section: &'a Section<'a>) -> io::Result<()> {
        self.buffer.push([b"\nDisassembly of section ", section.name, b":\n"].concat());
        let offset = |address: u64| address.saturating_sub(section.address).min(section.code.len() as u64) as usize;
        let mut groups = section.symbols.chunk_by(|a, b| a.address == b.address).peekable();
        let mut mapped = Content::Instructions;
        while let Some(group) = groups.next() {
            let end = groups.peek().map_or(section.code.len(), |next| offset(next[0].address));
            let range = offset(group[0].address)..end;
            if let Some(mapping) = group.iter().rfind(|symbol| !symbol.is_shown()) {
                mapped = if mapping.marks == Marks::StartOfData { Content::Literals } else { Content::Instructions };
            }
            if range.is_empty() {
                continue;
            }
            let code = group.iter().rfind(|symbol| symbol.marks != Marks::Object);
            if let Some(symbol) = code.or(group.last()).filter(|symbol| symbol.is_shown()) {
                self.buffer.push("\n");
                self.buffer.hex(symbol.address, self.word_bits.max(32) as usize / 4, b'0');
                self.buffer.push([b" <", &*symbol.name, b">:\n"].concat());
            }
            self.run(section, range, if code.is_some() { mapped } else { Content::Object })?;
        }
        Ok(())
    }

    fn run(&mut self, section: &'a Section<'a>, range: Range<usize>, content: Content) -> io::Result<()> {
        const FLUSH_AT: usize = 1 << 16;
        self.calls.iter_mut().for_each(Calls::forget);
        let mut at = range.start;
        while at < range.end {
            let (address, bytes) = (section.address + at as u64, &section.code[at..range.end]);
            at += match content {
                Content::Instructions => self.zeros(bytes).unwrap_or_else(|| self.instruction(section, at)),
                Content::Literals => self.literal(address, bytes),
                Content::Object => self.dump(address, bytes),
            };
            self.buffer.push("\n");
            if self.buffer.0.len() >= FLUSH_AT {
                self.out.write_all(&self.buffer.0)?;
                self.buffer.0.clear();
            }
        }
        Ok(())
    }

    /// Skips padding, in whole words: the last zeros may be the start of an instruction.
    fn zeros(&mut self, bytes: &[u8]) -> Option<usize> {
        let count = bytes.starts_with(&[0; 8]).then(|| bytes.iter().take_while(|&&byte| byte == 0).count())?;
        self.buffer.push("\t\t...");
        Some(count - count % 4)
    }

    fn instruction(&mut self, section: &'a Section<'a>, at: usize) -> usize {
        let (address, bytes) = (section.address + at as u64, &section.code[at..]);
        let decoded = self.backend.decode(bytes);
        let size = match decoded {
            Ok(decoded) => decoded.size,
            Err(DecodeError::Unknown { size }) if size <= bytes.len() => size.max(1),
            Err(_) => 1,
        };
        let width =
            self.buffer.address_and_bytes(address, &bytes[..size], 1 << size.trailing_zeros().min(2), self.byte_order);
        self.buffer.tab(width);
        match decoded {
            Ok(decoded) if self.spell(&decoded.inst, &bytes[..size], address).is_ok() => {
                self.target(section, &decoded.inst, address);
            }
            _ => {
                self.buffer.push("<unknown>");
                self.calls.iter_mut().for_each(Calls::forget);
            }
        }
        size
    }

    fn spell(&mut self, inst: &RawInst, bytes: &'a [u8], address: u64) -> std::fmt::Result {
        const MOST_KEPT: usize = 1 << 16;
        let is_branch = self.target_operands[inst.opcode].is_some();
        if !is_branch && let Some(text) = self.spelt.get(bytes) {
            self.buffer.push(text);
            return Ok(());
        }
        let start = self.buffer.0.len();
        self.options.address = address;
        self.backend.print(inst, &self.options, &mut self.buffer)?;
        if !is_branch && self.spelt.len() < MOST_KEPT {
            self.spelt.insert(bytes, self.buffer.0[start..].into());
        }
        Ok(())
    }

    /// Names the place that a branch or a call leads to.
    fn target(&mut self, section: &'a Section<'a>, inst: &RawInst, address: u64) {
        let far = self.calls.as_mut().and_then(|calls| calls.step(inst, address));
        let near = self.target_operands[inst.opcode].map(|index| address.wrapping_add_signed(inst.operands[index]));
        let Some(target) = near.or(far) else { return };
        let Some(symbol) = self.namer.symbol(target, section) else { return };
        self.buffer.push(" <");
        self.buffer.push(&symbol.name);
        if target != symbol.address {
            self.buffer.push("+0x");
            self.buffer.hex(target - symbol.address, 0, b'0');
        }
        self.buffer.push(">");
    }

    fn literal(&mut self, address: u64, bytes: &[u8]) -> usize {
        let (size, directive) = match bytes.len() {
            4.. => (4, ".word\t0x"),
            2.. => (2, ".short\t0x"),
            _ => (1, ".byte\t0x"),
        };
        let width = self.buffer.address_and_bytes(address, &bytes[..size], 1, self.byte_order);
        self.buffer.tab(width);
        self.buffer.push(directive);
        let value = Encoding::from_bytes(&bytes[..size], self.byte_order).map_or(0, |value| value.word());
        self.buffer.hex(value, 2 * size, b'0');
        size
    }

    fn dump(&mut self, address: u64, bytes: &[u8]) -> usize {
        const PER_LINE: usize = 8;
        let bytes = &bytes[..bytes.len().min(PER_LINE)];
        self.buffer.address_and_bytes(address, bytes, 1, self.byte_order);
        self.buffer.pad(3 * (PER_LINE - bytes.len()) + 9, b' ');
        self.buffer.0.extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
        bytes.len()
    }
}
