//! Numbered metadata nodes, and the source places that they hold.

use std::fmt;
use std::path::Path;

use super::words::{inside, items, unquoted};
use super::{Instruction, Module};
use crate::messages::Place;

/// As `!7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MetadataId(pub(super) u32);

impl MetadataId {
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('!')?.parse().ok().map(Self)
    }
}

impl fmt::Display for MetadataId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!{}", self.0)
    }
}

impl Module {
    /// What follows `!N = `, without `distinct`.
    pub fn node(&self, id: MetadataId) -> Option<&str> {
        let (_, text) = self.lines[*self.nodes.get(&id)?].split_once(" = ")?;
        Some(text.strip_prefix("distinct ").unwrap_or(text))
    }

    /// Adds a node, whose text may mention its own number.
    pub fn add_node(&mut self, text: impl FnOnce(MetadataId) -> String) -> MetadataId {
        let id = MetadataId(self.next_node);
        self.push_line(format!("{id} = {}", text(id)));
        id
    }

    /// The nodes in a node such as `!{!1, !2}`.
    pub fn operands(&self, id: MetadataId) -> impl Iterator<Item = MetadataId> {
        let list = self.node(id).and_then(|node| node.strip_prefix("!{")?.strip_suffix('}'));
        items(list.unwrap_or("")).filter_map(MetadataId::parse)
    }

    /// Gives a node such as `!{!1, !2}` one more operand.
    pub fn extend_node(&mut self, id: MetadataId, operand: MetadataId) {
        let line = self.nodes.get(&id).map(|&line| &mut self.lines[line]);
        if let Some(line) = line.filter(|line| line.ends_with('}')) {
            line.insert_str(line.len() - 1, &format!(", {operand}"));
        }
    }

    /// A field of a node such as `!DILocation(line: 7, ...)`.
    pub fn field(&self, id: MetadataId, name: &str) -> Option<&str> {
        let node = self.node(id)?;
        items(inside(&node[node.find('(')?..])?).find_map(|item| item.strip_prefix(name)?.strip_prefix(": "))
    }

    /// Takes out the debug information. LLVM then drops the nodes, to which nothing refers.
    pub fn strip_places(&mut self) {
        let is_debug = |module: &Self, id| {
            module.node(id).is_some_and(|node| node.starts_with("!DI") || node.contains("!\"Debug Info Version\""))
        };
        let without = |text: &str, separator: &str| match text.rsplit_once(separator) {
            Some((before, after)) => {
                let rest = after.trim_start_matches(|it: char| it.is_ascii_digit());
                if rest.is_empty() || rest.starts_with([',', ' ']) { [before, rest].concat() } else { text.to_owned() }
            }
            None => text.to_owned(),
        };
        for function in &mut self.functions {
            function.header = without(&function.header, " !dbg !");
            for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
                *instruction = Instruction::new(without(instruction.text(), ", !dbg !"));
            }
        }
        for index in 0..self.lines.len() {
            let line = &self.lines[index];
            let list = line.split_once("!{").filter(|_| line.starts_with('!') && !line.contains("= !DI"));
            self.lines[index] = match list.and_then(|(start, list)| Some((start, list.strip_suffix('}')?))) {
                _ if line.starts_with("!llvm.dbg.cu ") => String::new(),
                Some((start, list)) => {
                    let kept = items(list).filter(|item| !MetadataId::parse(item).is_some_and(|id| is_debug(self, id)));
                    format!("{start}!{{{}}}", kept.collect::<Vec<_>>().join(", "))
                }
                None if line.starts_with('@') => without(line, ", !dbg !"),
                None if line.starts_with("declare ") => without(line, " !dbg !"),
                None => continue,
            };
        }
    }

    /// Has the code generator write the places that are kept only for messages. Returns whether there are such.
    pub fn ask_for_places(&mut self) -> bool {
        const KEPT: &str = "emissionKind: NoDebug";
        let unit = self.unit.and_then(|id| self.nodes.get(&id)).map(|&line| &mut self.lines[line]);
        unit.filter(|line| line.contains(KEPT))
            .map(|line| *line = line.replace(KEPT, "emissionKind: DebugDirectivesOnly"))
            .is_some()
    }

    /// Whether its debug information says where variables are.
    pub fn has_variables(&self) -> bool {
        self.unit.and_then(|unit| self.field(unit, "emissionKind")) == Some("FullDebug")
    }

    /// The working folder, as debug information has it.
    pub fn folder(&self) -> String {
        let file = self.unit.and_then(|unit| MetadataId::parse(self.field(unit, "file")?));
        file.and_then(|file| unquoted(self.field(file, "directory")?)).unwrap_or_default()
    }

    /// Where an instruction's source stands. For inlined code, that is in the function that was inlined.
    pub fn place(&self, instruction: &Instruction) -> Option<Place> {
        self.place_of(instruction.attachment("dbg")?)
    }

    /// The place of a `DILocation`, or of a node with a `file` and a `line` of its own.
    pub fn place_of(&self, id: MetadataId) -> Option<Place> {
        let node = |id, name| self.field(id, name).and_then(MetadataId::parse);
        let number = |name| self.field(id, name).and_then(|text| text.parse().ok());
        let file = node(id, "file").or_else(|| node(node(id, "scope")?, "file"))?;
        let (name, folder) = (unquoted(self.field(file, "filename")?)?, self.field(file, "directory"));
        // clang cuts an absolute path where it parts from the working folder's.
        let is_cut =
            self.unit.and_then(|unit| node(unit, "file")).is_some_and(|it| self.field(it, "directory") != folder);
        let folder = folder.and_then(unquoted).filter(|_| is_cut).unwrap_or_default();
        Some(Place {
            file: Path::new(&folder).join(name).to_string_lossy().into_owned(),
            line: number("line").filter(|&line| line != 0)?,
            column: number("column").unwrap_or(0),
        })
    }
}
