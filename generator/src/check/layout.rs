//! Accounts for every bit of `Inst`: it is fixed, or it is a bit of the operand whose name its field has.

use std::collections::BTreeMap;

use isakit_dsl::{Bit, Diagnostic, Record, Remedy, Value};

use super::constraints::{Declared, Signature};
use super::context::Context;
use super::fields::Fields;
use crate::model::{BitRange, Bits, Operand, OperandKind, OperandType, Operands, Piece, Port, prose};

pub(super) struct Layout {
    pub size: u32,
    pub fixed: u64,
    pub value: u64,
    pub soft_fail: u64,
    pub ignored_when_run: u64,
    pub operands: Vec<Operand>,
}

/// Bit `index` of a field is bit `at` of the word.
#[derive(Clone, Copy)]
struct Placement {
    index: u32,
    at: u32,
}

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    record: Record<'a>,
    name: &'a str,
    operands: &'c Operands,
    signature: &'c Signature<'a>,
    layout: Layout,
    errors: Vec<Diagnostic>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    signature: &Signature<'a>,
    operands: &Operands,
) -> Result<Layout, Vec<Diagnostic>> {
    let name = record.name();
    let Value::Bits(bits) = record.value("Inst") else {
        return Err(vec![
            cx.places
                .error(record, format!("`{name}` has no encoding"))
                .help("declare `bits<32> Inst;`, or use a format"),
        ]);
    };
    let size = size(cx, record, bits.len()).map_err(|error| vec![error])?;
    let layout = Layout { size, fixed: 0, value: 0, soft_fail: 0, ignored_when_run: 0, operands: Vec::new() };
    let mut reader = Reader { cx, record, name, operands, signature, layout, errors: Vec::new() };
    let mut fields: BTreeMap<&str, Vec<Placement>> = BTreeMap::new();
    let mut unset = 0;
    for (bit, at) in bits.iter().zip(0..) {
        match bit {
            Bit::Zero => reader.fix(at, false),
            Bit::One => reader.fix(at, true),
            Bit::Field { name, index } if name != "Inst" => {
                fields.entry(name).or_default().push(Placement { index: index.min(u32::MAX as usize) as u32, at });
            }
            _ => unset |= 1 << at,
        }
    }
    if unset != 0 {
        reader.errors.push(
            reader
                .unaccounted(unset)
                .help(format!("fix {} with `let Inst{{...}} = ...;`", Bits(unset).verb("it", "them"))),
        );
    }
    reader.layout.soft_fail = reader.fixed_mask("SoftFail", bits.len(), unset);
    reader.layout.ignored_when_run = reader.fixed_mask("IgnoredWhenRun", bits.len(), unset);
    reader.bind(fields);
    if reader.errors.is_empty() { Ok(reader.layout) } else { Err(reader.errors) }
}

fn size(cx: &Context<'_>, record: Record<'_>, width: usize) -> Result<u32, Diagnostic> {
    let name = record.name();
    let declared = record.int("Size").unwrap_or(0);
    let (width, declared_width) = (width as i128, 8 * i128::from(declared));
    if declared != 0 && declared_width != width {
        let (high, low) = (width.max(declared_width) - 1, width.min(declared_width).max(0));
        let fate = if width > declared_width { "would be lost" } else { "are missing" };
        let message = format!(
            "the `Size` of `{name}` is {declared} bytes, or {declared_width} bits, but its `Inst` has {width} bits: bits {high}-{low} {fate}"
        );
        return Err(cx.places.field_error(record, "Size", message));
    }
    let parcel = 8 * i128::from(cx.target.parcel_size);
    if !(1..=64).contains(&width) || width % parcel != 0 {
        let message = format!("the `Inst` of `{name}` has {width} bits, and must have a multiple of {parcel} up to 64");
        return Err(cx.places.error(record, message));
    }
    Ok((width / 8) as u32)
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, message: String) -> Diagnostic {
        self.cx.places.error(self.record, message)
    }

    fn at_operand(&self, error: Diagnostic, declared: &Declared<'_>) -> Diagnostic {
        self.cx.places.narrow(error, self.record, declared.place)
    }

    fn unaccounted(&self, mask: u64) -> Diagnostic {
        let bits = Bits(mask);
        self.error(format!("{bits} of `{}` {} neither fixed nor an operand's", self.name, bits.verb("is", "are")))
    }

    fn fix(&mut self, at: u32, one: bool) {
        self.layout.fixed |= 1 << at;
        self.layout.value |= u64::from(one) << at;
    }

    /// The ones of a field that marks some of the fixed bits.
    fn fixed_mask(&mut self, field: &str, width: usize, unset: u64) -> u64 {
        let Value::Bits(bits) = self.record.value(field) else { return 0 };
        let ones = || bits.iter().enumerate().filter(|(_, bit)| matches!(bit, Bit::One)).map(|(at, _)| at);
        let mask = ones().filter(|&at| at < width).fold(0, |mask, at| mask | (1 << at));
        let problem = match Bits(mask & !self.layout.fixed & !unset) {
            _ if ones().any(|at| at >= width) => "has bits beyond its `Inst`".to_owned(),
            Bits(0) => return mask,
            bits => format!("has {bits}, which {} not fixed", bits.verb("is", "are")),
        };
        self.errors.push(self.cx.places.field_error(
            self.record,
            field,
            format!("the `{field}` of `{}` {problem}", self.name),
        ));
        mask
    }

    fn bind(&mut self, mut fields: BTreeMap<&'a str, Vec<Placement>>) {
        let mut homeless = Vec::new();
        for declared in &self.signature.operands {
            let name = declared.names.iter().find(|name| fields.contains_key(*name)).unwrap_or(&declared.names[0]);
            let placements: Vec<_> = declared.names.iter().filter_map(|name| fields.remove(name)).flatten().collect();
            let ty = &self.operands.types[declared.ty];
            if placements.is_empty() && !ty.is_single() {
                homeless.push(declared);
                continue;
            }
            let operand = self.place(name, declared, &placements);
            self.errors.extend(self.lost_bits(&operand, ty).map(|error| self.at_operand(error, declared)));
            self.layout.operands.push(operand);
        }
        let mask = |placements: &[Placement]| placements.iter().fold(0, |mask, placement| mask | (1 << placement.at));
        let (unnamed, overwritten): (Vec<_>, Vec<_>) = homeless
            .into_iter()
            .partition(|declared| declared.names.iter().all(|name| self.record.field(name).is_none()));
        self.errors.extend(overwritten.into_iter().map(|declared| self.overwritten(declared)).collect::<Vec<_>>());
        if unnamed.is_empty() {
            for (field, placements) in &fields {
                let help = format!(
                    "they are the field `{field}`: add an operand `${field}`, or give the field a value with `let {field} = ...;`"
                );
                self.errors.push(self.unaccounted(mask(placements)).help(help));
            }
            return;
        }
        let operands = prose::names(unnamed.iter().map(|declared| format!("${}", declared.names[0])), "and");
        let subject = if unnamed.len() == 1 {
            format!("the operand {operands} of `{}` has", self.name)
        } else {
            format!("the operands {operands} of `{}` have", self.name)
        };
        let spare = fields.iter().map(|(field, placements)| format!("`{field}` ({})", Bits(mask(placements))));
        let message = match prose::list(spare, "or") {
            spare if spare.is_empty() => format!("{subject} no field"),
            spare => format!("{subject} no field, and no operand fills {spare}"),
        };
        let ties: Vec<_> = unnamed.iter().filter_map(|declared| self.likely_tie(declared, fields.is_empty())).collect();
        let error = self.at_operand(self.error(message), unnamed[0]);
        self.errors.push(if ties.is_empty() {
            error.help("an operand goes in the field of its own name, whatever its position")
        } else {
            let setting = format!("Constraints = \"{}\"", ties.join(", "));
            let error = error.help(format!("to read and write one register, tie the two with `let {setting};`"));
            let is_first = self.record.text("Constraints").is_empty();
            error.remedies(is_first.then(|| Remedy::Let { record: self.cx.places.span(self.record), setting }))
        });
    }

    /// The constraint that would give an operand the field of another. Unless the word `is_full`, so that there is no
    /// other place for it, one's name must start with the other's.
    fn likely_tie(&self, homeless: &Declared<'_>, is_full: bool) -> Option<String> {
        let Signature { operands, outputs, inputs } = self.signature;
        let file = |port: &Port| self.operands.types[operands[port.operand].ty].class().map(|class| class.file);
        let pairs = inputs.iter().flat_map(|input| outputs.iter().map(move |output| [input, output]));
        let pairs = pairs.filter(|ports @ [input, output]| {
            file(input) == file(output)
                && ports.iter().all(|port| operands[port.operand].names.len() == 1)
                && ports.iter().any(|port| port.name == homeless.names[0])
                && ports.iter().any(|port| self.record.field(&port.name).is_some())
        });
        let are_akin = |[a, b]: &[&Port; 2]| a.name.starts_with(&b.name) || b.name.starts_with(&a.name);
        let [input, output] = pairs.filter(|pair| is_full || are_akin(pair)).min_by_key(|pair| !are_akin(pair))?;
        Some(format!("${} = ${}", input.name, output.name))
    }

    /// An operand whose field is there, and is nowhere in the word.
    fn overwritten(&self, declared: &Declared<'_>) -> Diagnostic {
        let operand =
            declared.names.iter().find(|name| self.record.field(name).is_some()).unwrap_or(&declared.names[0]);
        let bits = Bits(self.operands.types[declared.ty].varying);
        let message = format!("{bits} of `${operand}` {} no place in `{}`", bits.verb("has", "have"), self.name);
        let help = match self.record.int(operand) {
            Some(value) => format!("the field `{operand}` is fixed at {value}, so it cannot hold an operand"),
            None => format!(
                "put the field in the word with `let Inst{{...}} = {operand};`, and see that no later `let` overwrites it"
            ),
        };
        let setting = self.record.field(operand).map(|field| field.place()).filter(|&it| self.cx.places.is_users(it));
        self.cx.places.narrow(self.error(message), self.record, setting.or(declared.place)).help(help)
    }

    /// Fixes the bits that no legal value changes, and joins the others into pieces.
    fn place(&mut self, name: &str, declared: &Declared<'_>, placements: &[Placement]) -> Operand {
        let ty = &self.operands.types[declared.ty];
        let sign = ty.immediate().filter(|immediate| immediate.is_signed).map(|immediate| immediate.field_bits - 1);
        let mut placements = placements.to_vec();
        placements.sort_by_key(|placement| (placement.index, placement.at));
        let mut operand =
            Operand { name: name.to_owned(), ty: declared.ty, bits: 0, pieces: Vec::new(), copies: Vec::new() };
        for Placement { index, at } in placements {
            // A field that is wider than its immediate holds it extended.
            let index = sign.map_or(index, |sign| index.min(sign));
            let bit = 1_u64.checked_shl(index).unwrap_or(0);
            operand.bits |= 1 << at;
            if ty.varying & bit == 0 {
                self.fix(at, ty.constant & bit != 0);
                continue;
            }
            let pieces = if operand.placed() & bit == 0 { &mut operand.pieces } else { &mut operand.copies };
            match pieces.iter_mut().find(|piece| piece.field.high() + 1 == index && piece.word().high() + 1 == at) {
                Some(piece) => piece.field.width += 1,
                None => pieces.push(Piece { field: BitRange { low: index, width: 1 }, at }),
            }
        }
        operand
    }

    /// The fixed bits that lie where an operand's lost bits would, next to those that it has.
    fn suspects(&self, operand: &Operand, lost: Bits) -> String {
        let beside = |bit: u32| {
            let nearest = operand.pieces.iter().min_by_key(|piece| piece.field.low.abs_diff(bit))?;
            1_u64.checked_shl((nearest.at + bit).checked_sub(nearest.field.low)?)
        };
        match lost.positions().try_fold(0, |mask, bit| Some(mask | beside(bit)?)) {
            Some(mask) if mask & self.layout.fixed == mask => {
                format!(": {} of `Inst` {} fixed", Bits(mask), lost.verb("is", "are"))
            }
            _ => String::new(),
        }
    }

    fn lost_bits(&self, operand: &Operand, ty: &OperandType) -> Option<Diagnostic> {
        let (placed, name) = (operand.placed(), &operand.name);
        let lost = Some(Bits(ty.varying & !placed)).filter(|lost| lost.0 != 0)?;
        let width = match self.record.value(name) {
            Value::Bits(field) => field.len().min(64) as u32,
            _ => 1,
        };
        let is_narrow = lost.0 & Bits::low(width) == 0;
        let mut error =
            self.error(format!("{lost} of `${name}` {} no place in `{}`", lost.verb("has", "have"), self.name));
        if let OperandKind::Register(class) = &ty.kind {
            let mut seen = BTreeMap::new();
            let clash =
                class.numbers.iter().find_map(|&number| Some([seen.insert(number as u64 & placed, number)?, number]));
            match clash {
                Some(pair) => {
                    let registers = prose::names(pair.map(|number| self.operands.spell(operand.ty, number)), "and");
                    error = error.note(format!("{registers} would have the same encoding"));
                }
                None if is_narrow => return None,
                None => {}
            }
        }
        Some(error.help(match is_narrow {
            true => format!("the field `{name}` has {width} bits, and `{}` is {}", ty.name, ty.legal),
            false => format!(
                "see that all of `{name}` is put in `Inst`, and that no later `let` overwrites it{}",
                self.suspects(operand, lost)
            ),
        }))
    }
}
