//! Reads an immediate operand, and works out its legal values once for every tool.

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::{Steps, Width};
use rustc_hash::FxHashMap;

use super::context::{Context, Fault};
use super::fields::Fields;
use super::{inverse, legal, llvm, syntax};
use crate::code::{Expect, Parameter, Pure};
use crate::lower::Mapper;
use crate::model::{Bits, Immediate, Mapping, NamedValue, Omission, OperandKind, OperandType, prose};

/// No value is larger than this either way, so sums and differences of two never overflow.
const LIMIT: i128 = 1 << 61;
/// Code is run on every field of up to this many bits, and the prover is asked about a wider one.
const EXHAUSTIVE_BITS: u32 = 16;
const MAX_ALIGN: i64 = 1 << 20;

/// What an operand's fields, or its methods, say of its values and its field.
pub(super) struct Description<'a> {
    pub field_bits: Option<i64>,
    pub is_signed: bool,
    pub bias: i64,
    pub shift: i64,
    pub align: i64,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub exclude: Vec<i64>,
    /// The record that has its `Encode`, if there is one.
    pub encoder: Record<'a>,
    /// The same for its `Decode`.
    pub decoder: Record<'a>,
}

impl<'a> Description<'a> {
    pub fn of_fields(record: Record<'a>) -> Self {
        // A field that is there and unset is out of range.
        let number = |field, default| record.field(field).map_or(default, |_| record.int(field).unwrap_or(i64::MIN));
        Self {
            field_bits: record.int("FieldBits"),
            is_signed: record.flag("IsSigned"),
            bias: number("Bias", 0),
            shift: number("Shift", 0),
            align: number("Align", 1),
            min: record.int("Min"),
            max: record.int("Max"),
            exclude: record.list("Exclude").into_iter().filter_map(Value::as_int).collect(),
            encoder: record,
            decoder: record,
        }
    }

    /// Whether each value is its own field, and each field a value.
    pub fn is_plain(&self) -> bool {
        (self.bias, self.shift, self.align, self.min, self.max) == (0, 0, 1, None, None)
            && self.exclude.is_empty()
            && self.encoder.text("Encode").is_empty()
            && self.decoder.text("Decode").is_empty()
    }
}

pub(super) fn is_pc_relative(record: Record<'_>) -> bool {
    record.int("PCRel").map_or(record.text("OperandType") == "OPERAND_PCREL", |flag| flag != 0)
}

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    record: Record<'a>,
    own: Description<'a>,
    name: &'a str,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    names: &[Record<'a>],
    report: &mut Report,
) -> Result<OperandType, Fault> {
    let own = if llvm::methods::describe(cx, record) {
        llvm::methods::read(cx, record)?
    } else {
        Description::of_fields(record)
    };
    let reader = Reader { cx, record, own, name: record.qualified_name() };
    let immediate = reader.immediate(names, report)?;
    let ty = match immediate.mapping {
        Mapping::Linear { bias, shift } => reader.linear(immediate, bias, shift)?,
        Mapping::Code { signed_values, .. } => reader.coded(immediate, signed_values)?,
    };
    let illegal = |value: i64| ty.field_of(value, &cx.functions).is_none();
    for &named in names.iter().filter(|named| named.int("Value").is_none_or(illegal)) {
        let message = format!("`{}` names a value that `{}` cannot hold: {}", named.text("Name"), ty.name, ty.legal);
        report.push(cx.places.error(named, message));
    }
    if record.int("Default").is_some_and(illegal) {
        return Err(reader.error("Default", format!("must be {}", ty.legal)).into());
    }
    Ok(ty)
}

impl<'a> Reader<'_, 'a> {
    fn error(&self, field: &str, problem: impl std::fmt::Display) -> Diagnostic {
        let (places, message) = (self.cx.places, format!("the `{field}` of `{}` {problem}", self.name));
        places.narrow(places.error(self.record, message), self.record, self.record.field(field).map(|it| it.place()))
    }

    fn ranged(&self, field: &str, value: i64, min: i64, max: i64) -> Result<i64, Diagnostic> {
        let value = Some(value).filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| self.error(field, format!("must be {min} to {max}")))
    }

    fn nothing_legal(&self) -> Diagnostic {
        self.cx.places.error(self.record, format!("no value is legal for `{}`", self.name))
    }

    fn immediate(&self, names: &[Record<'a>], report: &mut Report) -> Result<Immediate, Fault> {
        let record = self.record;
        let field_bits = self.own.field_bits.filter(|bits| (1..=61).contains(bits)).ok_or_else(|| {
            self.cx.places.error(record, format!("the field of `{}` must be 1 to 61 bits wide", self.name))
        })?;
        let mut exclude = self.own.exclude.clone();
        exclude.sort_unstable();
        exclude.dedup();
        let leaf_type = record.record("LeafType").and_then(|ty| self.cx.value_type(ty));
        let parameters = imm(leaf_type.map_or(self.cx.target.word, |ty| ty.width()));
        Ok(Immediate {
            field_bits: field_bits as u32,
            is_signed: self.own.is_signed,
            mapping: self.mapping(field_bits as u32, report)?,
            align: self.own.align,
            constants: super::surroundings::constants(record, &["Encode", "Decode", "ImmediateCode"]),
            exclude,
            // LLVM's assembler does not ask a leaf's C++.
            predicate: match llvm::code::is_cxx(self.cx, record, "ImmediateCode") {
                true => None,
                false => self.cx.pure(record, "ImmediateCode", &parameters, Expect::Exactly(Width::BIT), report)?,
            },
            pc_relative: is_pc_relative(record),
            names: self.names(names)?,
            names_only: record.flag("NamesOnly"),
            omission: record.int("Default").map(|value| Omission { value, always: record.flag("HideDefault") }),
        })
    }

    fn mapping(&self, field_bits: u32, report: &mut Report) -> Result<Mapping, Fault> {
        let bias = self.ranged("Bias", self.own.bias, -LIMIT as i64, LIMIT as i64)?;
        let shift = self.ranged("Shift", self.own.shift, 0, 60)? as u32;
        let word = self.cx.target.word;
        let mut code = |record, field| self.cx.pure(record, field, &imm(word), Expect::Any { default: word }, report);
        let (encode, decode) = (code(self.own.encoder, "Encode"), code(self.own.decoder, "Decode"));
        let too_wide = |code: &Pure| code.width().bits() > word.bits();
        Err(Fault::from(match (encode?, decode?) {
            (None, None) => return Ok(Mapping::Linear { bias, shift }),
            (Some(_), None) => self.error("Encode", "needs a `Decode` that undoes it"),
            (None, Some(_)) => self.error("Decode", "needs an `Encode` that undoes it"),
            _ if bias != 0 || shift != 0 => {
                self.error("Encode", "is the whole mapping, so `Bias` and `Shift` must be 0")
            }
            _ if field_bits > word.bits() => self.error("Encode", "cannot fill a field that is wider than `XLEN`"),
            (Some(encode), _) if too_wide(&encode) => self.error("Encode", "is wider than `XLEN`"),
            (_, Some(decode)) if too_wide(&decode) => self.error("Decode", "is wider than `XLEN`"),
            (Some(encode), Some(decode)) => {
                let signed_values = self.own.is_signed || self.own.min.is_some_and(|min| min < 0);
                return Ok(Mapping::Code { encode: encode.into(), decode: decode.into(), signed_values });
            }
        }))
    }

    fn names(&self, records: &[Record<'a>]) -> Result<Vec<NamedValue>, Diagnostic> {
        let mut seen: FxHashMap<String, Record<'a>> = FxHashMap::default();
        let mut names = Vec::new();
        for &record in records {
            let (name, value) = (record.text("Name"), record.int("Value").unwrap_or(i64::MIN));
            let looks_numeric = name.starts_with(|first: char| first.is_ascii_digit() || first == '-');
            if !syntax::is_one_token(name, &self.cx.target) || (looks_numeric && !self.record.flag("NamesOnly")) {
                return Err(self.cx.places.error(record, format!("{name:?} cannot be a value's name in assembly")));
            }
            match seen.insert(name.to_ascii_lowercase(), record) {
                None => {
                    let is_users = !self.cx.places.place(record).is_in_library();
                    let file = |record| self.cx.places.span(record).file();
                    let mut extensions = self.cx.records.instances_of("IsakitExtension");
                    let is_vendors = extensions.any(|it| file(it) == file(record) && !it.flag("Standard"));
                    names.push(NamedValue { name: name.to_owned(), value, is_users, is_vendors });
                }
                Some(first) if first.int("Value") == Some(value) => {}
                Some(first) => {
                    let error = self.cx.places.error(record, format!("`{name}` names two values of `{}`", self.name));
                    return Err(error.label(self.cx.places.span(first), "the other is here"));
                }
            }
        }
        names.sort_by_key(|named| named.value);
        Ok(names)
    }

    /// The values of `reach` that `Min`, `Max` and `Align` leave.
    fn narrow(&self, reach: Steps) -> Result<Steps, Diagnostic> {
        let bound = |field: &str, value: Option<i64>, default: i64| match value {
            Some(value) if !(reach.min..=reach.max).contains(&value) => {
                Err(self.error(field, format!("is {value}, but its field holds {} to {}", reach.min, reach.max)))
            }
            value => Ok(value.unwrap_or(default)),
        };
        let (low, high) = (bound("Min", self.own.min, reach.min)?, bound("Max", self.own.max, reach.max)?);
        let align = self.ranged("Align", self.own.align, 1, MAX_ALIGN)?;
        let period = align / prose::gcd(align as u64, reach.step as u64) as i64;
        let first = low + (reach.min - low).rem_euclid(reach.step);
        let candidates = (first..=high).step_by(reach.step as usize).take(period as usize);
        let min = candidates.into_iter().find(|value| value % align == 0).ok_or_else(|| self.nothing_legal())?;
        let step = reach.step.saturating_mul(period);
        Ok(Steps { min, max: high - (high - min) % step, step })
    }

    fn linear(&self, mut immediate: Immediate, bias: i64, shift: u32) -> Result<OperandType, Diagnostic> {
        let low = if immediate.is_signed { -(1_i128 << (immediate.field_bits - 1)) } else { 0 };
        let [min, max] = [low, low + (1 << immediate.field_bits) - 1].map(|field| (field << shift) + i128::from(bias));
        if min < -LIMIT || max > LIMIT {
            return Err(self
                .cx
                .places
                .error(self.record, format!("the values of `{}` pass the limit of 2^61", self.name)));
        }
        let mut steps = self.narrow(Steps { min: min as i64, max: max as i64, step: 1 << shift })?;
        while steps.min < steps.max && immediate.exclude.binary_search(&steps.min).is_ok() {
            steps.min += steps.step;
        }
        while steps.min < steps.max && immediate.exclude.binary_search(&steps.max).is_ok() {
            steps.max -= steps.step;
        }
        immediate.exclude.retain(|&hole| steps.contains(hole));
        let is_filtered = immediate.predicate.is_some() || immediate.names_only;
        let values: Vec<i64> = if immediate.names_only {
            immediate.names.iter().map(|named| named.value).filter(|&value| steps.contains(value)).collect()
        } else if steps.gaps() < if is_filtered { 1 << EXHAUSTIVE_BITS } else { 64 } {
            (steps.min..=steps.max).step_by(steps.step as usize).collect()
        } else {
            return Ok(self.wide_linear(immediate, steps, shift));
        };
        let words = (!is_filtered && values.len() > 3)
            .then(|| prose::progression(steps.min, steps.max, steps.step, &immediate.exclude));
        self.listed(immediate, values, words)
    }

    fn wide_linear(&self, immediate: Immediate, steps: Steps, shift: u32) -> OperandType {
        let mapper = Mapper::new(&self.cx.functions, &immediate);
        let [first, last] = [steps.min, steps.max].map(|value| mapper.field_for(value).unwrap_or(0));
        // The fields count up from the first to the last, so the bits above their highest difference stay put.
        let varying =
            Bits::low(64 - (first ^ last).leading_zeros()) & !Bits::low((steps.step >> shift).trailing_zeros());
        let is_total = steps.gaps() + 1 == 1 << varying.count_ones() && immediate.exclude.is_empty();
        let words = prose::progression(steps.min, steps.max, steps.step, &immediate.exclude);
        OperandType {
            is_total: is_total && immediate.predicate.is_none(),
            ..self.wide(immediate, steps, words, varying, first)
        }
    }

    /// A type with too many values to list, of which `field` holds one.
    fn wide(&self, immediate: Immediate, steps: Steps, words: String, varying: u64, field: u64) -> OperandType {
        let legal = match &immediate.predicate {
            Some(predicate) => format!("{words}, where `{}`", predicate.text()),
            None => words,
        };
        let (Steps { min, max, step }, kind) = (steps, OperandKind::Immediate(Box::new(immediate)));
        let (name, constant, lowered) = (self.name.to_owned(), field & !varying, Default::default());
        OperandType { name, kind, legal, min, max, step, varying, constant, is_total: false, lowered }
    }

    fn listed(
        &self,
        immediate: Immediate,
        mut values: Vec<i64>,
        words: Option<String>,
    ) -> Result<OperandType, Diagnostic> {
        let mapper = Mapper::new(&self.cx.functions, &immediate);
        values.sort_unstable();
        values.dedup();
        values.retain(|&value| mapper.allows(value));
        if values.is_empty() {
            return Err(self.nothing_legal());
        }
        let words = words.unwrap_or_else(|| match immediate.names_only {
            true => prose::list(values.iter().filter_map(|&value| immediate.name_of(value)), "or"),
            false => prose::numbers(&values),
        });
        let fields: Vec<u64> = values.iter().filter_map(|&value| mapper.field_for(value)).collect();
        Ok(legal::listed(self.name, OperandKind::Immediate(Box::new(immediate)), words, &values, &fields))
    }

    fn coded(&self, immediate: Immediate, signed_values: bool) -> Result<OperandType, Diagnostic> {
        let mapper = Mapper::new(&self.cx.functions, &immediate);
        let size = 1_i128 << self.cx.target.word.bits();
        let (min, max) = if signed_values { (-size / 2, size / 2 - 1) } else { (0, size - 1) };
        let steps = self.narrow(Steps { min: min.max(-LIMIT) as i64, max: max.min(LIMIT) as i64, step: 1 })?;
        let mask = Bits::low(immediate.field_bits);
        let is_small = immediate.field_bits <= EXHAUSTIVE_BITS;
        let mut values = Vec::new();
        let found = [inverse::Fields::OneWay, inverse::Fields::Any].into_iter();
        let found = found.flat_map(|fields| inverse::find(&self.cx.functions, &immediate, steps, fields));
        let fields: Vec<_> = if is_small { (0..=mask).collect() } else { found.chain(sample(mask)).collect() };
        for field in fields {
            let Some(value) = mapper.value_in(field) else { continue };
            if !steps.contains(value) || !mapper.allows(value) {
                continue;
            }
            let back = mapper.field_for(value);
            if back != Some(field) {
                let back = back.map_or("nothing".to_owned(), |back| back.to_string());
                let problem = format!(
                    "is not the inverse of its `Decode`: field {field} decodes as {value}, which encodes as {back}"
                );
                return Err(self.error("Encode", problem));
            }
            values.push(value);
        }
        if is_small || values.is_empty() {
            return self.listed(immediate, values, None);
        }
        let words = prose::progression(steps.min, steps.max, steps.step, &immediate.exclude);
        Ok(self.wide(immediate, steps, format!("a value that its field can hold, of {words}"), mask, 0))
    }
}

fn imm(width: Width) -> [Parameter; 1] {
    [Parameter { name: "Imm".to_owned(), width }]
}

/// For code on which the prover has no answer: the fields near each power of two, and a fixed choice of others.
fn sample(mask: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(0);
    let corners = Bits(mask).positions().flat_map(|bit| [1 << bit, (1 << bit) - 1, !(1 << bit), u64::MAX << bit]);
    corners.chain((0..4096).map(|_| random.u64(..))).map(|field| field & mask).collect()
}
