//! Works out an immediate's values and its field from the names of its C++ methods.

use isakit_dsl::{Diagnostic, Record, Report, Value};
use isakit_ir::Width;

use super::without_spaces;
use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::check::immediates::Description;
use crate::code::{Expect, Scope};
use crate::model::Bits;

const HELP: &str = "say what the C++ does, below the `include` of this file";

/// Whether an operand is known by its methods, and not by the fields of an `ImmediateOperand`.
pub(in crate::check) fn describe(cx: &Context<'_>, record: Record<'_>) -> bool {
    if !record.is_a("Operand") || record.flag("IsDescribed") {
        return false;
    }
    let has_methods = || {
        record.record("ParserMatchClass").is_some()
            || ["EncoderMethod", "DecoderMethod"].into_iter().any(|field| !is_default(record, field))
    };
    !record.is_a("ImmediateOperand")
        || (cx.llvm.is_some() && has_methods() && Description::of_fields(record).is_plain())
}

/// Whether the encoder or the decoder of an `ImmediateOperand` is the one that LLVM gives such an operand.
pub(super) fn is_default(record: Record<'_>, field: &str) -> bool {
    let method = without_spaces(record.text(field));
    method.is_empty() || default(record, field).is_some_and(|default| default == method)
}

fn default(record: Record<'_>, field: &str) -> Option<String> {
    let (bits, sign) = (record.int("FieldBits")?, if record.flag("IsSigned") { 'S' } else { 'U' });
    Some(match field {
        "EncoderMethod" => "getImmOpValue".to_owned(),
        "DecoderMethod" => format!("decode{sign}ImmOperand<{bits}>"),
        _ => format!("is{sign}Imm{bits}"),
    })
}

/// Whether the library says that a method in this field leaves a number as it is.
pub(super) fn is_plain(cx: &Context<'_>, field: &str, method: &str) -> bool {
    let mut methods = cx.llvm.iter().flat_map(|llvm| &llvm.methods);
    methods.any(|known| known.text("Field") == field && known.text("Name") == method)
}

/// A method that the library knows, and the numbers that its name has.
struct Known<'c, 'a> {
    cx: &'c Context<'a>,
    name: String,
    entry: Record<'a>,
    numbers: Vec<(&'a str, i128)>,
}

/// The number that `name` has for each `{N}` of `template`, if it is otherwise the same.
fn captures<'t>(template: &'t str, name: &str) -> Option<Vec<(&'t str, i128)>> {
    let mut pieces = template.split('{');
    let (mut rest, mut numbers) = (name.strip_prefix(pieces.next()?)?, Vec::new());
    for piece in pieces {
        let (variable, after) = piece.split_once('}')?;
        let (digits, others) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        numbers.push((variable, digits.parse::<u16>().ok()?.into()));
        rest = others.strip_prefix(after)?;
    }
    rest.is_empty().then_some(numbers)
}

impl Known<'_, '_> {
    /// The value of one of its code fields, unless that is empty or does not fit in 64 bits.
    fn number(&self, field: &str) -> Option<i64> {
        let constants = |name: &str| self.numbers.iter().find(|(own, _)| *own == name).map(|&(_, number)| number);
        let (source, scope) =
            (self.cx.places.code(self.entry, field)?, Scope { parameters: &[], constants: &constants });
        let code = self.cx.functions.pure(source, &scope, Expect::Exactly(Width::new(128)?), &mut Report::default())?;
        self.cx.functions.evaluate(&code, &[])?.cast_signed().try_into().ok()
    }

    fn exclude(&self) -> impl Iterator<Item = i64> {
        self.entry.list("Exclude").into_iter().filter_map(Value::as_int)
    }

    fn has(&self, field: &str) -> bool {
        !self.entry.text(field).is_empty()
    }
}

struct Reader<'c, 'a> {
    cx: &'c Context<'a>,
    /// Each method that is not known, after the name of its field.
    unknown: Vec<[String; 2]>,
}

pub(in crate::check) fn read<'a>(cx: &Context<'a>, record: Record<'a>) -> Result<Description<'a>, Diagnostic> {
    let mut reader = Reader { cx, unknown: Vec::new() };
    let own = |field| {
        Some(without_spaces(record.text(field))).filter(|name| !name.is_empty()).or_else(|| default(record, field))
    };
    let parser = match record.record("ParserMatchClass") {
        Some(class) => reader.parser(class),
        None => reader.known("PredicateMethod", own("PredicateMethod")),
    };
    let encoder = reader.known("EncoderMethod", own("EncoderMethod"));
    let decoder = reader.known("DecoderMethod", own("DecoderMethod"));
    let description = combine(record, parser.as_ref(), encoder.as_ref(), decoder.as_ref());
    let name = record.name();
    let error = |field, message| cx.places.field_error(record, field, message).help(amendment(name, &description));
    if let Some([field, method]) = reader.unknown.first() {
        let own_field = if record.field(field).is_some() { field } else { "ParserMatchClass" };
        let error =
            error(own_field, format!("the `{field}` of `{name}` is `{method}`, and what that C++ does is not known"));
        let others = reader.unknown[1..].iter();
        return Err(
            others.fold(error, |error, [field, method]| error.note(format!("nor is its `{field}`, `{method}`")))
        );
    }
    if description.field_bits.is_none() {
        return Err(error("DecoderMethod", format!("nothing says which values `{name}` has")));
    }
    let Some(decoder) = &decoder else { return Ok(description) };
    let scale = |known: &Known<'_, '_>, code| ([known.number("Shift"), known.number("Bias")], known.has(code));
    if encoder.as_ref().map_or(([Some(0); 2], false), |it| scale(it, "Encode")) != scale(decoder, "Decode") {
        let encoder =
            encoder.map_or("no `EncoderMethod`".to_owned(), |it| format!("the `EncoderMethod` `{}`", it.name));
        return Err(error("DecoderMethod", format!("`{name}` has {encoder}, which `{}` does not undo", decoder.name)));
    }
    match parser.filter(|parser| !decoder.has("Decode") && !holds_all(decoder, parser)) {
        Some(parser) => {
            let message = format!("`{}` lets `{name}` take values that `{}` never gives", parser.name, decoder.name);
            Err(error("DecoderMethod", message))
        }
        None => Ok(description),
    }
}

impl<'c, 'a> Reader<'c, 'a> {
    fn known(&mut self, field: &str, name: Option<String>) -> Option<Known<'c, 'a>> {
        let (cx, name) = (self.cx, name.filter(|name| !is_plain(self.cx, field, name))?);
        let entries =
            cx.llvm.iter().flat_map(|llvm| &llvm.methods).filter(|entry| entry.is_a(&format!("Isakit{field}")));
        let mut found = entries.filter_map(|&entry| Some((entry, captures(entry.text("Name"), &name)?)));
        let Some((entry, numbers)) = found.next() else {
            self.unknown.push([field.to_owned(), name]);
            return None;
        };
        Some(Known { cx, name, entry, numbers })
    }

    /// The test of an `AsmOperandClass`, whose other methods must be plain.
    fn parser(&mut self, class: Record<'a>) -> Option<Known<'c, 'a>> {
        let (given, name) = (|field| class.value(field).as_str().map(without_spaces), class.text("Name"));
        let test = self.known("PredicateMethod", Some(given("PredicateMethod").unwrap_or(format!("is{name}"))));
        self.known("RenderMethod", Some(given("RenderMethod").unwrap_or(format!("add{name}Operands"))));
        self.known("ParserMethod", given("ParserMethod").filter(|method| !method.is_empty()));
        if class.flag("IsOptional") {
            self.known("DefaultMethod", Some(given("DefaultMethod").unwrap_or(format!("default{name}Operands"))));
        }
        test
    }
}

/// The least and the greatest value of a decoder's field.
fn reach(decoder: &Known<'_, '_>) -> Option<[i128; 2]> {
    let (bits, shift) = (decoder.number("FieldBits").filter(|it| (1..64).contains(it))?, decoder.number("Shift")?);
    let (low, bias) = (if decoder.entry.flag("IsSigned") { -(1 << (bits - 1)) } else { 0 }, decoder.number("Bias")?);
    Some([low, low + (1 << bits) - 1].map(|field: i128| (field << shift.min(63)) + i128::from(bias)))
}

fn holds_all(decoder: &Known<'_, '_>, parser: &Known<'_, '_>) -> bool {
    let [Some(min), Some(max), Some(align)] = ["Min", "Max", "Align"].map(|field| parser.number(field)) else {
        return false;
    };
    let is_aligned = decoder.number("Shift").is_some_and(|shift| i64::from(align.trailing_zeros()) >= shift);
    is_aligned && reach(decoder).is_some_and(|[low, high]| low <= min.into() && i128::from(max - max % align) <= high)
}

/// The parser says which values there are, and the others how a field holds them.
fn combine<'a>(
    record: Record<'a>,
    parser: Option<&Known<'_, 'a>>,
    encoder: Option<&Known<'_, 'a>>,
    decoder: Option<&Known<'_, 'a>>,
) -> Description<'a> {
    let both = || parser.into_iter().chain(decoder);
    let scale = |field| encoder.or(decoder).and_then(|known| known.number(field)).unwrap_or(0);
    let (shift, bias) = (scale("Shift"), scale("Bias"));
    let align = parser.and_then(|parser| parser.number("Align")).unwrap_or(1);
    let min = both().filter_map(|known| known.number("Min")).max();
    let max = both().filter_map(|known| known.number("Max")).min().map(|max| max - max % align);
    let is_signed = decoder.map_or(min.is_some_and(|min| min < bias), |decoder| decoder.entry.flag("IsSigned"));
    let least_bits = || {
        let top = max?.checked_sub(bias)?.checked_shr(shift.try_into().ok()?)?;
        Some((Bits(top as u64).positions().last().map_or(1, |high| high + 1) + u32::from(is_signed)).into())
    };
    Description {
        field_bits: decoder.map_or_else(least_bits, |decoder| decoder.number("FieldBits")),
        is_signed,
        bias,
        shift,
        align,
        min,
        max,
        exclude: both().flat_map(Known::exclude).collect(),
        encoder: encoder.map_or(record, |known| known.entry),
        decoder: decoder.map_or(record, |known| known.entry),
    }
}

/// The record that would replace the methods, with what the known ones say filled in.
fn amendment(name: &str, known: &Description<'_>) -> String {
    let number = |value: Option<i64>| value.map_or("...".to_owned(), |value| value.to_string());
    let mut fields = format!("let FieldBits = {}; let IsSigned = {};", number(known.field_bits), known.is_signed);
    let scales = [("Shift", known.shift, 0), ("Bias", known.bias, 0), ("Align", known.align, 1)];
    for (field, value, _) in scales.into_iter().filter(|(_, value, default)| value != default) {
        fields += &format!(" let {field} = {value};");
    }
    format!(
        "{HELP}: `def : AmendOperand<{name}> {{ {fields} let Min = {}; let Max = {}; }}`. It also takes `Shift`, `Bias`, \
         `Align`, `Exclude`, `Default`, or `Encode` and `Decode`",
        number(known.min),
        number(known.max)
    )
}
