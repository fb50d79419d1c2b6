//! Instructions to assembly.

use core::fmt::{self, Write};

use super::super::isa::description::{Isa, RawInst, Values};
use super::super::isa::operand::{OperandKind, OperandType};
use super::form::{bind, Form, Piece, Printed};

/// How numbers are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[non_exhaustive]
pub enum Radix {
    /// As `-16`.
    Decimal,
    /// As `-0x10`.
    Hex,
}

/// How an instruction is printed. The default is what `llvm-mc` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Use an alias where one fits.
    pub aliases: bool,
    /// Print a compressed instruction as the one that it stands for.
    pub expand: bool,
    /// How numbers are printed.
    pub radix: Radix,
    /// Print the address that a branch leads to, and not its distance.
    pub absolute_targets: bool,
    /// The instruction's address, for `absolute_targets`.
    pub address: u64,
}

impl PrintOptions {
    /// Every instruction under its own mnemonic.
    pub const NO_ALIASES: Self =
        Self { aliases: false, expand: false, radix: Radix::Decimal, absolute_targets: false, address: 0 };
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self { aliases: true, expand: true, ..Self::NO_ALIASES }
    }
}

/// Writes a text as [`fmt::Formatter::pad`] does, with no room to keep it in: a first run measures it.
pub(crate) fn pad(f: &mut fmt::Formatter<'_>, text: impl Fn(&mut dyn Write) -> fmt::Result) -> fmt::Result {
    if f.width().is_none() && f.precision().is_none() {
        return text(f);
    }
    let most = f.precision().unwrap_or(usize::MAX);
    let mut measure = Clipped { out: None, room: most };
    text(&mut measure)?;
    let spare = f.width().unwrap_or(0).saturating_sub(most - measure.room);
    let before = match f.align() {
        Some(fmt::Alignment::Right) => spare,
        Some(fmt::Alignment::Center) => spare / 2,
        Some(fmt::Alignment::Left) | None => 0,
    };
    let fill = f.fill();
    (0..before).try_for_each(|_| f.write_char(fill))?;
    text(&mut Clipped { out: Some(f), room: most })?;
    (before..spare).try_for_each(|_| f.write_char(fill))
}

/// Passes on the characters that there is room for, or only counts them.
struct Clipped<'a> {
    out: Option<&'a mut dyn Write>,
    room: usize,
}

impl Write for Clipped<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().take(self.room).try_for_each(|character| {
            self.room -= 1;
            self.out.as_mut().map_or(Ok(()), |out| out.write_char(character))
        })
    }
}

impl Isa {
    /// Prints for `Display`: with the formatter's width, fill and alignment, and under `{:#}` with no alias.
    pub fn display(&self, inst: &RawInst, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = PrintOptions { aliases: !f.alternate(), ..PrintOptions::NO_ALIASES };
        pad(f, |out| self.print(inst, &options, out))
    }

    /// Writes the mnemonic, a tab and the operands.
    pub fn print(&self, inst: &RawInst, options: &PrintOptions, out: &mut dyn Write) -> fmt::Result {
        let own = self.instructions.get(inst.opcode).ok_or(fmt::Error)?;
        let mut expansions = own.expansions.iter().filter(|expansion| options.expand && expansion.printed);
        let inst = expansions.find_map(|expansion| expansion.apply(inst)).unwrap_or(*inst);
        let instruction = self.instructions[inst.opcode];
        for alias in instruction.aliases {
            if alias.printed == Printed::Always || (alias.printed == Printed::WithAliases && options.aliases) {
                if let Some(values) = bind(alias.args, &inst.operands, |index| alias.form.operands[index].ty) {
                    return self.print_form(&alias.form, &values, options, out);
                }
            }
        }
        self.print_form(&instruction.form, &inst.operands, options, out)
    }

    fn print_form(&self, form: &Form, values: &Values, options: &PrintOptions, out: &mut dyn Write) -> fmt::Result {
        out.write_str(form.mnemonic)?;
        if !form.syntax.is_empty() {
            out.write_str("\t")?;
        }
        form.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => out.write_str(text),
            Piece::Operand(index) => self.print_operand(form.operands[index].ty, values[index], options, out),
        })
    }

    fn print_operand(&self, ty: &OperandType, value: i64, options: &PrintOptions, out: &mut dyn Write) -> fmt::Result {
        if let Some(name) = ty.name_of(value) {
            return out.write_str(name);
        }
        if ty.kind == OperandKind::PcRelative && options.absolute_targets {
            return write!(out, "{:#x}", self.wrap(options.address.wrapping_add_signed(value)));
        }
        match options.radix {
            Radix::Decimal => write!(out, "{value}"),
            Radix::Hex if value < 0 => write!(out, "-{:#x}", value.unsigned_abs()),
            Radix::Hex => write!(out, "{value:#x}"),
        }
    }
}
