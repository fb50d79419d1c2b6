//! How bytes, words, sets of bits and instructions are written in results and messages.

use std::fmt;

use isakit_runtime::{Backend, Encoding, Instruction, PrintOptions, RawInst};

/// Displays bytes as `[0x2b,0x75,0xf5,0x09]`.
#[derive(Clone, Copy, Debug)]
pub struct ByteList<'a>(pub &'a [u8]);

impl fmt::Display for ByteList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (index, byte) in self.0.iter().enumerate() {
            write!(f, "{}{byte:#04x}", if index == 0 { "" } else { "," })?;
        }
        f.write_str("]")
    }
}

/// Displays an encoding as one number, `0x09f5752b`.
#[derive(Clone, Copy, Debug)]
pub struct Word(pub Encoding);

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:0digits$x}", self.0.word(), digits = 2 * self.0.as_bytes().len())
    }
}

/// Displays the bits of a mask as `bit 7` or `bits 31-25, 7`.
#[derive(Clone, Copy, Debug)]
pub struct BitRanges(pub u64);

impl fmt::Display for BitRanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = if self.0.is_power_of_two() { "bit " } else { "bits " };
        let mut rest = self.0;
        while let Some(high) = rest.checked_ilog2() {
            let low = high + 1 - (rest << (63 - high)).leading_ones();
            write!(f, "{separator}{high}")?;
            if low < high {
                write!(f, "-{low}")?;
            }
            rest &= (1 << low) - 1;
            separator = ", ";
        }
        Ok(())
    }
}

/// Some bits of one field of an instruction. It displays as `bits 26-25 (funct7)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The name of the operand or the fixed field, if the bits have one.
    pub name: Option<&'static str>,
    /// The bits, in the instruction's word.
    pub bits: u64,
}

impl Field {
    /// Sorts `bits` into the fields of `instruction`, from the highest down.
    pub(crate) fn split(instruction: Instruction, bits: u64) -> Vec<Self> {
        let mut fields: Vec<Self> = Vec::new();
        for bit in (0..u64::BITS).rev().filter(|bit| (bits >> bit) & 1 == 1) {
            let name = instruction.field_at(bit);
            match fields.iter_mut().find(|field| field.name == name) {
                Some(field) => field.bits |= 1 << bit,
                None => fields.push(Self { name, bits: 1 << bit }),
            }
        }
        fields
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        BitRanges(self.bits).fmt(f)?;
        self.name.map_or(Ok(()), |name| write!(f, " ({name})"))
    }
}

/// Aliases where they fit, but a compressed instruction under its own mnemonic: the text tells the bytes.
pub(crate) fn exact() -> PrintOptions {
    let mut options = PrintOptions::default();
    options.expand = false;
    options
}

/// An instruction as the backend prints it, with a tab after the mnemonic.
pub(crate) fn print(backend: Backend, inst: &RawInst, options: &PrintOptions) -> String {
    let mut text = String::new();
    backend.print(inst, options, &mut text).expect("a backend prints its own instructions");
    text
}

/// An instruction as it stands inside a line or a message, with a space after the mnemonic.
pub(crate) fn inline(backend: Backend, inst: &RawInst, options: &PrintOptions) -> String {
    print(backend, inst, options).replace('\t', " ")
}

/// A writer for a reason that nobody will read. It fails, which spares the backend the formatting.
pub(crate) struct Unheard;

impl fmt::Write for Unheard {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Err(fmt::Error)
    }
}

#[cfg(test)]
mod tests {
    use super::BitRanges;

    #[test]
    fn bits_are_listed_as_ranges_from_the_top() {
        assert_eq!(BitRanges(1).to_string(), "bit 0");
        assert_eq!(BitRanges(0xfe00_0f81).to_string(), "bits 31-25, 11-7, 0");
        assert_eq!(BitRanges(u64::MAX).to_string(), "bits 63-0");
    }
}
