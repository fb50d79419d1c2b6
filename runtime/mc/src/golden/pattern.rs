//! Golden bytes, some bits of which a fixup may leave open.

use isakit_runtime::{Backend, ByteOrder, DecodeError, Encoding, Parsed};

use super::Fault;
use crate::{Located, hex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    /// Open bits are zero.
    pub bytes: Encoding,
    /// The bits of the word that must match.
    pub checked: u64,
    /// The bits of bytes such as `0x0b'A'`, which have a value though they are under a fixup.
    pub hinted: u64,
}

#[derive(Clone, Copy)]
struct Byte {
    value: u8,
    checked: u8,
    hinted: u8,
}

impl Byte {
    /// A byte under a fixup, as llvm-mc writes it: `A`, `0bAAAA0101` or `0x0b'A'`.
    fn with_fixup(token: &str) -> Option<Self> {
        let is_fixup = |name: &str| matches!(name.as_bytes(), [b'A'..=b'Z']);
        if is_fixup(token) {
            return Some(Self { value: 0, checked: 0, hinted: 0 });
        }
        if let Some((number, _)) = token.strip_suffix('\'')?.split_once('\'').filter(|(_, name)| is_fixup(name)) {
            let &[value] = hex::word(number, ByteOrder::Little).ok()?.as_bytes() else { return None };
            return Some(Self { value, checked: 0, hinted: 0xff });
        }
        None
    }

    fn in_binary(token: &str) -> Option<Self> {
        let bits = token.strip_prefix("0b").or(token.strip_prefix("0B")).filter(|bits| bits.len() == 8)?;
        bits.bytes().try_fold(Self { value: 0, checked: 0, hinted: 0 }, |byte, bit| {
            let is_known = matches!(bit, b'0' | b'1');
            let (value, checked) =
                ((byte.value << 1) | u8::from(bit == b'1'), (byte.checked << 1) | u8::from(is_known));
            (is_known || bit.is_ascii_uppercase()).then_some(Self { value, checked, hinted: 0 })
        })
    }
}

impl Pattern {
    /// Reads bytes or words in memory order, with or without brackets. A fault is located in `text`.
    pub fn read(text: &str, order: ByteOrder) -> Result<Self, Located<Fault>> {
        let list = text.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(text);
        let mut bytes = Vec::new();
        for token in hex::tokens(list) {
            if let Some(byte) = Byte::with_fixup(token).or_else(|| Byte::in_binary(token)) {
                bytes.push(byte);
                continue;
            }
            let word = hex::word(token, order).map_err(|error| Located::at(text, token, Fault::Hex(error)))?;
            bytes.extend(word.as_bytes().iter().map(|&value| Byte { value, checked: 0xff, hinted: 0 }));
        }
        let gather = |part: fn(&Byte) -> u8| {
            let encoding = Encoding::from_bytes(&bytes.iter().map(part).collect::<Vec<_>>(), order);
            encoding.ok_or_else(|| Located::at(text, text, Fault::Length(bytes.len())))
        };
        Ok(Self {
            bytes: gather(|byte| byte.value)?,
            checked: gather(|byte| byte.checked)?.word(),
            hinted: gather(|byte| byte.hinted)?.word(),
        })
    }

    pub fn exactly(bytes: Encoding) -> Self {
        Self { bytes, checked: u64::MAX >> (64 - 8 * bytes.as_bytes().len()), hinted: 0 }
    }

    pub fn size(&self) -> usize {
        self.bytes.as_bytes().len()
    }

    pub fn has_fixup(&self) -> bool {
        self.checked.count_ones() as usize != 8 * self.size()
    }

    /// Whether the bytes are one whole instruction.
    pub fn decodes(&self, backend: Backend) -> bool {
        backend.decode(self.bytes.as_bytes()).is_ok_and(|decoded| decoded.size == self.size())
    }

    /// Whether the bytes are an instruction's own, or those of a compressed one that stands for it.
    pub fn is_of(&self, backend: Backend, parsed: &Parsed) -> bool {
        self.bytes == parsed.encoding
            || backend.decode(self.bytes.as_bytes()).is_ok_and(|it| backend.stands_for(&it.inst, &parsed.inst))
    }

    /// The same number at the length that it announces, since spreadsheets drop and add leading zeros.
    pub fn at_own_length(self, backend: Backend) -> Self {
        self.announced(backend).unwrap_or(self)
    }

    /// The same, or `None` if the number does not fit in the length that it announces.
    pub fn announced(self, backend: Backend) -> Option<Self> {
        let word = self.bytes.word();
        let announces_itself = |candidate: &Encoding| {
            let size = match backend.decode(candidate.as_bytes()) {
                Ok(decoded) => decoded.size,
                Err(DecodeError::Unknown { size } | DecodeError::Truncated { size }) => size,
            };
            candidate.word() == word && size == candidate.as_bytes().len()
        };
        let sizes = std::iter::once(self.size()).chain(1..=8);
        let own = sizes.map(|size| Encoding::new(word, size, backend.byte_order())).find(announces_itself);
        own.filter(|_| !self.has_fixup()).map(Self::exactly)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixups_leave_their_bits_open() {
        let pattern = Pattern::read("[0x37,0bAAAA0101,0x0b'A',B]", ByteOrder::Little).unwrap();
        assert_eq!((pattern.bytes.word(), pattern.checked, pattern.hinted), (0x000b_0537, 0xfff, 0x00ff_0000));
    }

    #[test]
    fn parcels_follow_one_another_in_memory() {
        let pattern = Pattern::read("051f 5678 1234", ByteOrder::Little).unwrap();
        assert_eq!(pattern.bytes.as_bytes(), [0x1f, 0x05, 0x78, 0x56, 0x34, 0x12]);
        assert!(!pattern.has_fixup());
    }
}
