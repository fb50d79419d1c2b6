//! One instruction's text, and the parts that every instruction has.

use super::words::{self, first_word, items};
use super::{MetadataId, Operation};

/// An instruction or a debug record, without its indentation. A `switch` or an `invoke` has several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Instruction(String);

impl Instruction {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(super) fn extend(&mut self, line: &str) {
        self.0.extend(["\n", line]);
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The name that it defines, with its `%`.
    pub fn result(&self) -> Option<&str> {
        self.0.starts_with('%').then(|| first_word(&self.0).0)
    }

    /// What follows `%name =`.
    fn definition(&self) -> &str {
        self.result().map_or(&self.0, |name| self.0[name.len()..].trim_start_matches([' ', '=']))
    }

    /// The definition without the metadata attachments.
    pub fn body(&self) -> &str {
        let text = self.definition();
        let attachment = items(text).find(|item| item.starts_with('!'));
        attachment.map_or(text, |first| text[..words::offset(text, first)].trim_end_matches([' ', ',']))
    }

    /// As `add`. A `tail call` is a `call`.
    pub fn opcode(&self) -> &str {
        words::words(self.definition()).find(|word| !["tail", "musttail", "notail"].contains(word)).unwrap_or("")
    }

    pub fn operation(&self) -> Operation<'_> {
        let (opcode, body) = (self.opcode(), self.body());
        let rest = body.find(opcode).map_or("", |start| &body[start + opcode.len()..]);
        Operation::parse(opcode, rest.trim_start()).filter(Operation::is_well_typed).unwrap_or(Operation::Other)
    }

    /// Whether it is a `#dbg_value` or its kin, which is no use of a value.
    pub fn is_debug_record(&self) -> bool {
        self.0.starts_with('#')
    }

    /// The local names that it mentions, with their `%`: values, but also blocks and types.
    pub fn locals(&self) -> impl Iterator<Item = &str> {
        words::names(self.definition(), b'%')
    }

    /// The labels that it can go to, without their `%`.
    pub fn successors(&self) -> impl Iterator<Item = &str> {
        self.locals().filter(|name| self.0[..words::offset(&self.0, name)].ends_with("label ")).map(|name| &name[1..])
    }

    /// The node that is attached as `!kind`.
    pub fn attachment(&self, kind: &str) -> Option<MetadataId> {
        items(self.definition())
            .find_map(|item| MetadataId::parse(item.strip_prefix('!')?.strip_prefix(kind)?.strip_prefix(' ')?))
    }

    /// `, !dbg !N` or nothing, to end an instruction that takes this one's place.
    pub fn location(&self) -> String {
        self.attachment("dbg").map_or_else(String::new, |id| format!(", !dbg {id}"))
    }
}
