//! Writes a candidate as an instruction's record.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use isakit_runtime::Backend;

use super::Candidate;
use super::field::{Field, REGISTER_BITS};
use super::semantics::{Names, number, words};
use super::shape::{Kind, Part, Role};
use super::space::Space;

/// The fields of `rd`, `rs1` and `rs2`, as every standard format has them, and of `funct7`.
const RD: Range<u32> = 7..12;
const SOURCES: [Range<u32>; 2] = [15..20, 20..25];
const FUNCT7: Range<u32> = 25..32;

/// An instruction as TableGen.
pub struct Definition {
    pub mnemonic: String,
    pub semantics: String,
    /// Its records, each line with its end.
    pub text: String,
}

/// The operands of one record, and where they lie.
#[derive(Default)]
struct Layout {
    outs: Vec<String>,
    ins: Vec<String>,
    syntax: Vec<String>,
    /// The records of immediates that the library lacks.
    types: String,
    /// Each operand's name and width, and the statements that place it.
    fields: Vec<(String, u32)>,
    placements: Vec<String>,
    /// The stretches of the word that nothing has, the highest last.
    free: Vec<Range<u32>>,
}

/// As many of `candidates` as `space` has room for, with mnemonics and record names that `backend` does not have.
pub fn define(candidates: &[Candidate], backend: Backend, mut space: Space) -> Vec<Definition> {
    let records = backend.instructions().map(|it| it.name().to_lowercase().replace('_', "."));
    let mut taken: BTreeSet<_> = backend.mnemonics().map(str::to_lowercase).chain(records).collect();
    let mut define = |candidate: &Candidate| {
        let mut words = words(&candidate.shape.root, backend.word_bits());
        match (candidate.shape.kind, words.last_mut()) {
            (Kind::Branch, Some(last)) => last.insert(0, 'b'),
            (Kind::Advance, _) => words.push("inc".to_owned()),
            (_, None) => words.push("li".to_owned()),
            _ => {}
        }
        let stem = format!("x.{}", words.join("."));
        let mnemonic = (1..)
            .map(|it| if it == 1 { stem.clone() } else { format!("{stem}{it}") })
            .find(|it| !taken.contains(it))?;
        taken.insert(mnemonic.clone());
        candidate.record(mnemonic, backend.word_bits(), &mut space)
    };
    candidates.iter().map_while(&mut define).collect()
}

impl Candidate {
    fn record(&self, mnemonic: String, word: u32, space: &mut Space) -> Option<Definition> {
        let (name, shape) = (mnemonic.to_uppercase().replace('.', "_"), &self.shape);
        let mut layout =
            Layout { free: [RD].into_iter().chain(SOURCES).chain([FUNCT7]).collect(), ..Layout::default() };
        let inputs = self.registers(&mut layout);
        let count = self.fields.iter().filter(|field| field.bits() > 0).count();
        let (mut slots, mut named) = (Vec::new(), 0);
        for (&field, role) in self.fields.iter().zip(shape.roles()) {
            named += usize::from(field.bits() > 0);
            slots.push(match (field, role) {
                (Field::Fixed(value), _) => number(value, word),
                (_, Role::Distance) => layout.immediate("target".to_owned(), field, role, &name),
                _ => layout.immediate(
                    if count > 1 { format!("imm{named}") } else { "imm".to_owned() },
                    field,
                    role,
                    &name,
                ),
            });
        }
        let (slot, funct7) = match layout.free.last() == Some(&FUNCT7) {
            true => space.take_part().map(|(slot, funct7)| (slot, Some(funct7)))?,
            false => (space.take_whole()?, None),
        };
        let names = Names { inputs: &inputs, slots: &slots, variables: &[], word };
        let (statements, variables) = names.shared(&shape.root);
        let names = Names { variables: &variables, ..names };
        let (body, last) = (names.text(&shape.root), slots.last().map_or("", String::as_str));
        let (semantics, tie) = match shape.kind {
            Kind::Value if shape.is_tied() => (format!("rd_wb = {body};"), Some("rd")),
            Kind::Value => (format!("rd = {body};"), None),
            Kind::Store => (body, None),
            Kind::Branch => (format!("if {} {{ pc = pc + {last}; }}", names.condition(&shape.root)), None),
            Kind::Advance if shape.has_result() => (format!("rd = {body}; rs1_wb = rs1 + {last};"), Some("rs1")),
            Kind::Advance => (format!("{body} rs1_wb = rs1 + {last};"), Some("rs1")),
        };

        let semantics = statements + &semantics.replace("+ -", "- ");
        let Layout { outs, ins, syntax, types, fields, placements, free } = layout;
        let list = |word: &str, items: &[String]| format!("({word} {})", items.join(", ")).replace(" )", ")");
        let mut text = format!("{types}def {name} : RVInst<{}, {},\n", list("outs", &outs), list("ins", &ins));
        let _ = writeln!(text, "    \"{mnemonic}\", \"{}\", [], InstFormatOther> {{", syntax.join(", "));
        let declared: Vec<_> = fields.iter().map(|(name, bits)| format!("bits<{bits}> {name};")).collect();
        let _ = writeln!(text, "  {}\n", declared.join(" "));
        let constant =
            |bits: &Range<u32>| place(bits, &if *bits == FUNCT7 { funct7.unwrap_or(0) } else { 0 }.to_string());
        let fixed =
            [place(&(12..15), &format!("{:#05b}", slot.funct3)), place(&(0..7), &format!("{}.Value", slot.opcode))];
        let mut lines: Vec<_> = placements.into_iter().chain(free.iter().rev().map(constant)).chain(fixed).collect();
        lines.sort_by_cached_key(|line| std::cmp::Reverse(high_bit(line)));
        lines.extend(tie.map(|tie| format!("let Constraints = \"${tie} = ${tie}_wb\";")));
        lines.push(match variables.is_empty() {
            true => format!("let Semantics = [{{ {semantics} }}];"),
            false => format!("let Semantics = [{{\n    {}\n  }}];", semantics.replace("; ", ";\n    ")),
        });
        lines.extend(self.uses_loaded_value().then(|| "let Latency = 2;".to_owned()));
        lines.push("let Select = true;".to_owned());
        Some(Definition {
            mnemonic,
            semantics,
            text: lines.iter().fold(text, |text, line| text + "  " + line + "\n") + "}\n",
        })
    }

    /// Places the registers, and gives each input's name.
    fn registers(&self, layout: &mut Layout) -> Vec<&'static str> {
        let shape = &self.shape;
        let mut names = match shape.kind {
            // The pointer comes last in a store.
            Kind::Advance if shape.inputs == 2 => vec!["rs2", "rs1"],
            _ => ["rs1", "rs2", "rs3"][..shape.inputs - usize::from(shape.is_tied())].to_vec(),
        };
        self.tied.into_iter().for_each(|input| names.insert(input, "rd"));
        if shape.has_result() {
            layout.outs.push(if shape.is_tied() { "GPR:$rd_wb" } else { "GPR:$rd" }.to_owned());
        }
        layout.outs.extend((shape.kind == Kind::Advance).then(|| "GPR:$rs1_wb".to_owned()));
        let [first, second] = SOURCES;
        for (name, bits) in [("rd", RD), ("rs1", first), ("rs2", second), ("rs3", RD)] {
            layout.ins.extend(names.contains(&name).then(|| format!("GPR:${name}")));
            if names.contains(&name) || name == "rd" && shape.has_result() {
                layout.syntax.push(format!("${name}"));
                layout.fields.push((name.to_owned(), REGISTER_BITS));
                layout.placements.push(place(&bits, name));
                layout.free.retain(|free| *free != bits);
            }
        }
        names
    }

    /// Whether it goes on to compute with what it has loaded, which takes a pipeline a second cycle.
    fn uses_loaded_value(&self) -> bool {
        fn has_load(part: &Part) -> bool {
            matches!(part, Part::Node(op, operands) if op.is_access() || operands.iter().any(has_load))
        }
        matches!(&self.shape.root, Part::Node(_, operands) if operands.iter().any(has_load))
    }
}

impl Layout {
    /// Adds an operand in the lowest free bits, and gives its name.
    fn immediate(&mut self, name: String, field: Field, role: Role, record: &str) -> String {
        let Field::Immediate { bits, is_signed, scale } = field else { return name };
        let mut ty = format!("{}imm{bits}", if is_signed { 's' } else { 'u' });
        if scale > 0 {
            ty = format!("{}_{name}", record.to_lowercase());
            let (class, relative) =
                (if is_signed { 'S' } else { 'U' }, if role == Role::Distance { " let PCRel = true;" } else { "" });
            let _ = writeln!(self.types, "def {ty} : RISCV{class}ImmOp<{bits}> {{ let Shift = {scale};{relative} }}");
        }
        self.ins.push(format!("{ty}:${name}"));
        self.syntax.push(format!("${name}"));
        self.fields.push((name.clone(), bits));
        let mut low = 0;
        while let Some(free) = self.free.first_mut().filter(|_| low < bits) {
            let size = (bits - low).min(free.end - free.start);
            let part = if size == bits { name.clone() } else { format!("{name}{}", range(&(low..low + size))) };
            self.placements.push(place(&(free.start..free.start + size), &part));
            (free.start, low) = (free.start + size, low + size);
            self.free.retain(|free| !free.is_empty());
        }
        name
    }
}

fn range(bits: &Range<u32>) -> String {
    if bits.len() == 1 { format!("{{{}}}", bits.start) } else { format!("{{{}-{}}}", bits.end - 1, bits.start) }
}

fn place(bits: &Range<u32>, value: &str) -> String {
    format!("let Inst{} = {value};", range(bits))
}

fn high_bit(placement: &str) -> Option<u32> {
    placement.split(['{', '-', '}']).nth(1)?.parse().ok()
}
