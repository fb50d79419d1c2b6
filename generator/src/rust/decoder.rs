//! The decoder: the length rule, and for each size a decision tree of `match`es.

use std::collections::BTreeMap;

use codegen::Scope;

use super::extension::{compare, moved};
use super::layer::Part;
use super::{Emitter, picture, tidy};
use crate::model::{BitRange, Bits, InstructionId, Tree};

const DECODED: &str = "Result<(Inst, usize), DecodeError>";

impl Emitter<'_> {
    pub(super) fn decoder(&self) -> Scope {
        let instructions = &self.isa.instructions;
        // Whatever lies inside an instruction has fewer inside itself, so this puts the narrower first.
        let mut order: Vec<_> = self.instructions().map(|(id, ..)| id).collect();
        order.sort_by_key(|&id| instructions[id].narrower.len());
        let trees = Tree::by_size(instructions, order.into_iter());
        let mut scope = Scope::new();
        self.entry(&mut scope, trees.keys().copied());
        if self.layer.part == Part::Whole {
            let flagged = scope.new_fn("is_soft_fail").vis("pub").arg("bytes", "&[u8]").ret("bool");
            flagged.doc("Whether `bytes` decode, but differ from that instruction's own encoding in a `SoftFail` bit.");
            flagged.line("tables::ISA.decode(bytes).is_ok_and(|decoded| decoded.soft_fail)");
        }
        scope.raw(format!("type Decoded = {DECODED};"));
        // Each arm makes the whole result, so that it is written once, where the caller wants it.
        let found = scope.new_fn("found").attr("inline(always)").arg("inst", "Option<Inst>").arg("size", "usize");
        found
            .ret("Decoded")
            .line("match inst { Some(inst) => Ok((inst, size)), None => Err(DecodeError::Unknown { size }) }");
        for (&size, tree) in &trees {
            let function = scope.new_fn(format!("decode_{}", 8 * size)).attr("inline").arg("word", "u64");
            function.ret("Decoded").line(OfSize { emitter: self, size }.tree(tree, 0));
        }
        scope
    }

    /// ```text
    /// pub fn decode(bytes: &[u8]) -> Result<(Inst, usize), DecodeError> {
    ///     match usize::from(length(...)) { 2 => decode_16(...), 4 => decode_32(...), size => Err(...) }
    /// }
    /// ```
    fn entry(&self, scope: &mut Scope, sizes: impl Iterator<Item = u32>) {
        let parcel_size = self.isa.target.parcel_size;
        let read = |size: u32| format!("{}.read::<{size}>(bytes)?", self.byte_order());
        let decode = |size: u32| format!("decode_{}({})", 8 * size, read(size));
        let mut rule = Scope::new();
        let body = self.isa.target.length.as_ref().map_or(decode(parcel_size), |length| {
            let call = self.call(&mut rule, "length", length, |_| "parcel".to_owned());
            let fallback = if self.can_trap(length) { ".unwrap_or(0)" } else { "" };
            let binding = if length.reads(0) { "let parcel = " } else { "" };
            let arms: String = sizes.map(|size| format!("{size} => {},", decode(size))).collect();
            format!(
                "{binding}{}; match usize::from({call}{fallback}) {{ {arms} \
                 size if size > bytes.len() => Err(DecodeError::Truncated {{ size }}), \
                 size => Err(DecodeError::Unknown {{ size: size.max({parcel_size}) }}) }}",
                read(parcel_size)
            )
        });
        let function = scope.new_fn("decode").vis("pub").attr("inline").arg("bytes", "&[u8]").ret(DECODED);
        function.doc("The instruction that `bytes` begin with, and how many of them it takes.").line(body);
        scope.raw(rule.to_string());
    }
}

/// Writes the tree for the instructions of `size` bytes.
struct OfSize<'e> {
    emitter: &'e Emitter<'e>,
    size: u32,
}

impl OfSize<'_> {
    /// The result for a word whose bits `tested` have led here.
    fn tree(&self, tree: &Tree, tested: u64) -> String {
        let Tree::Switch { bits, arms, otherwise } = tree else { return self.leaf(tree, tested) };
        let is_closed = otherwise.is_empty();
        let minor = is_closed.then(|| minor_field(*bits, arms)).flatten();
        let minor_width = minor.map_or(0, |minor| minor.width);
        let literal = |major: u64, minor: u64| {
            format!("0b{:0width$b}", (major << minor_width) | minor, width = (bits.width + minor_width) as usize)
        };
        let mut code = String::new();
        for (&value, arm) in arms {
            let tested = tested | bits.mask();
            match arm {
                Tree::Switch { bits, arms, otherwise } if Some(*bits) == minor && otherwise.is_empty() => {
                    code.extend(
                        arms.iter()
                            .map(|(&minor, arm)| self.arm(&literal(value, minor), arm, tested | bits.mask(), true)),
                    );
                }
                _ if minor.is_none() => code += &self.arm(&literal(value, 0), arm, tested, is_closed),
                _ => {
                    code += &self.arm(
                        &format!("{}..={}", literal(value, 0), literal(value, Bits::low(minor_width))),
                        arm,
                        tested,
                        true,
                    )
                }
            }
        }
        let key = match minor {
            Some(minor) => {
                format!("({}) | ({})", moved("word", *bits, true, minor.width), moved("word", minor, true, 0))
            }
            None => moved("word", *bits, true, 0),
        };
        format!("match {key} {{ {code} {} }}", self.arm("_", otherwise, tested, false))
    }

    /// An arm may have a guard only if the `match` is closed: if nothing can match once it fails.
    fn arm(&self, pattern: &str, tree: &Tree, tested: u64, is_closed: bool) -> String {
        match tree {
            Tree::Leaf(ids) if ids.len() == 1 && is_closed => {
                let guard = self.residue(ids[0], tested).map_or(String::new(), |test| format!(" if {test}"));
                format!(
                    "{}{pattern}{guard} => found({}(word), {}),",
                    self.caption(ids[0]),
                    self.decoder(ids[0]),
                    self.size
                )
            }
            Tree::Leaf(ids) if !ids.is_empty() => format!("{pattern} => {{ {} }}", self.leaf(tree, tested)),
            _ => format!("{pattern} => {},", self.tree(tree, tested)),
        }
    }

    /// Tries each instruction in turn.
    fn leaf(&self, leaf: &Tree, tested: u64) -> String {
        let attempt = |id: InstructionId| {
            let (caption, size) = (self.caption(id), self.size);
            let inst = match self.residue(id, tested) {
                Some(test) => format!("({test}).then_some(word).and_then({})", self.decoder(id)),
                None => format!("{}(word)", self.decoder(id)),
            };
            format!("{caption}if let Some(inst) = {inst} {{ return Ok((inst, {size})); }}")
        };
        let attempts: String = leaf.leaves().concat().into_iter().map(attempt).collect();
        format!("{attempts} found(None, {})", self.size)
    }

    fn caption(&self, id: InstructionId) -> String {
        tidy::comment(&picture::line(self.emitter.isa, &self.emitter.isa.instructions[id]))
    }

    /// The test of an instruction's fixed bits that are not among `tested`.
    fn residue(&self, id: InstructionId, tested: u64) -> Option<String> {
        let instruction = &self.emitter.isa.instructions[id];
        compare("word", instruction, instruction.mask() & !tested)
    }

    fn decoder(&self, id: InstructionId) -> String {
        self.emitter.item_path(id, None, |snake| format!("decode_{snake}"))
    }
}

/// The field that most of a switch's arms test next, if both fit one jump table. A processor mispredicts about once for
/// each jump, so one `match` on both fields is quicker than two.
fn minor_field(major: BitRange, arms: &BTreeMap<u64, Tree>) -> Option<BitRange> {
    const WIDEST_KEY: u32 = 10;
    let next = |arm: &Tree| match arm {
        Tree::Switch { bits, otherwise, .. } if otherwise.is_empty() && major.width + bits.width <= WIDEST_KEY => {
            Some(*bits)
        }
        _ => None,
    };
    let fields: Vec<_> = arms.values().filter_map(next).collect();
    let uses = |field: &BitRange| fields.iter().filter(|other| *other == field).count();
    fields.iter().copied().max_by_key(uses).filter(|field| uses(field) > 1)
}
