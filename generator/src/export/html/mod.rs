//! The reference page: one file, with no script, that loads nothing.

mod diagram;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::description::{self, Description};
use super::text::{self, Namespace};
use super::{Escape, Scope, render};
use crate::GeneratedFile;
use crate::model::{Instruction, InstructionId, Mapping, Pattern, VariableKind};
use diagram::Diagram;

/// How many bits a row of a diagram has on a wide screen, and on a phone.
const ROW_BITS: [u32; 2] = [32, 16];

#[derive(Serialize)]
struct Page<'a> {
    isa: &'a Description<'a>,
    entries: Vec<Entry<'a>>,
    /// For each custom opcode and each of its slots, the instructions that are there.
    occupants: Vec<Vec<Vec<&'a Link<'a>>>>,
}

/// An instruction, with all that refers to it.
#[derive(Serialize)]
struct Entry<'a> {
    instruction: &'a description::Instruction<'a>,
    anchor: Option<&'a str>,
    diagrams: [Diagram; 2],
    /// For each operand, its legal values in words.
    ranges: Vec<String>,
    narrower: Vec<&'a Link<'a>>,
    expansions: Vec<&'a Link<'a>>,
    aliases: Vec<String>,
    builtins: Vec<&'a description::Builtin<'a>>,
    /// What it is selected for, beside calls of builtins.
    selections: Vec<String>,
    bytes: String,
}

#[derive(Serialize)]
struct Link<'a> {
    mnemonic: &'a str,
    /// `None` for an instruction that is not on the page.
    anchor: Option<String>,
}

pub(super) fn file(scope: &Scope<'_>) -> GeneratedFile {
    let (isa, description) = (scope.isa, Description::new(scope));
    let mut anchors = Namespace::default();
    let links = isa.instructions.iter_enumerated().map(|(id, it)| {
        let anchor = scope.has(id).then(|| anchors.claim(&format!("i-{}", text::identifier(&it.name))));
        (it.name.as_str(), Link { mnemonic: &it.syntax.mnemonic, anchor })
    });
    let links: FxHashMap<&str, Link<'_>> = links.collect();
    let link = |id: InstructionId| &links[isa.instructions[id].name.as_str()];
    let mut selections: FxHashMap<InstructionId, Vec<String>> = FxHashMap::default();
    for pattern in scope.patterns().filter(|pattern| pattern.bare_call().is_none()) {
        if let Some((id, _)) = pattern.to.instructions().last() {
            selections.entry(*id).or_default().push(selection(scope, pattern));
        }
    }
    let entries = scope.instructions().zip(&description.instructions).map(|((id, own), instruction)| Entry {
        instruction,
        anchor: link(id).anchor.as_deref(),
        diagrams: ROW_BITS.map(|bits| Diagram::new(&instruction.syntax, &instruction.fields, bits)),
        ranges: ranges(scope, own),
        narrower: own.narrower.iter().copied().map(link).collect(),
        expansions: own.expansions.iter().filter(|it| it.printed).map(|it| link(it.to)).collect(),
        aliases: own.aliases.iter().map(|alias| alias.syntax.fill(|index| alias.slots[index].name.clone())).collect(),
        builtins: description.builtins.iter().filter(|it| it.instructions.contains(&own.name.as_str())).collect(),
        selections: selections.remove(&id).unwrap_or_default(),
        bytes: instruction.example.bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "),
    });
    let occupants = description.custom_opcodes.iter().map(|opcode| {
        opcode.slots.iter().map(|slot| slot.instructions.iter().map(|name| &links[name]).collect()).collect()
    });
    let page = Page { isa: &description, entries: entries.collect(), occupants: occupants.collect() };
    let text = render(include_str!("../../../templates/html/page.html.tera"), &page, Escape::Html);
    GeneratedFile { path: format!("{}.html", scope.name()), text }
}

fn ranges(scope: &Scope<'_>, instruction: &Instruction) -> Vec<String> {
    let types = instruction.operands.iter().map(|operand| &scope.isa.operands.types[operand.ty]);
    let ranges = types.map(|ty| {
        let Some(immediate) = ty.immediate() else { return ty.legal.clone() };
        let distance = immediate.pc_relative.then(|| "a distance from the instruction".to_owned());
        let field = match &immediate.mapping {
            Mapping::Linear { bias: 0, shift: 0 } => None,
            Mapping::Linear { bias: 0, shift } => Some(format!("value >> {shift}")),
            Mapping::Linear { bias, shift } => {
                let unbiased = format!("value {} {}", if *bias < 0 { '+' } else { '-' }, bias.unsigned_abs());
                Some(if *shift == 0 { unbiased } else { format!("({unbiased}) >> {shift}") })
            }
            Mapping::Code { encode, .. } => Some(format!("{}, where Imm is the value", encode.text())),
        };
        let parts = [Some(ty.legal.clone()), distance, field.map(|field| format!("the field holds {field}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    });
    ranges.collect()
}

/// As `(and $x, $mask) where mask & 1 == 0`.
fn selection(scope: &Scope<'_>, pattern: &Pattern) -> String {
    let predicates = pattern.variables.iter().filter_map(|variable| match &variable.kind {
        VariableKind::Constant { predicate: Some(code), .. } => Some(format!("{} for ${}", code.text(), variable.name)),
        _ => None,
    });
    let conditions: Vec<_> = predicates.chain(pattern.condition.iter().map(|code| code.text().to_owned())).collect();
    let text = pattern.source_text(scope.isa);
    if conditions.is_empty() { text } else { format!("{text}\n  where {}", conditions.join("\n  and ")) }
}
