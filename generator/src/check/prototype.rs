//! Reads a builtin's C prototype, such as `unsigned int(const void *, int)`.

use isakit_ir::Width;

use crate::model::{CType, ValueType, Vector};

pub(super) struct Prototype {
    pub result: CType,
    pub parameters: Vec<CType>,
}

/// `long` and pointers are `word` wide. An error reads on from "the prototype".
pub(super) fn read(text: &str, word: Width) -> Result<Prototype, String> {
    let parts = text.trim().strip_suffix(')').and_then(|text| text.split_once('('));
    let (result, parameters) = parts.ok_or("must be of the form `RESULT(PARAMETER, ...)`")?;
    let parameters: Vec<CType> = match parameters.trim() {
        "" | "void" => Vec::new(),
        list => outside_brackets(list).map(|parameter| c_type(parameter, word)).collect::<Result<_, _>>()?,
    };
    if parameters.iter().any(|parameter| parameter.value.is_none()) {
        return Err("has a parameter of type `void`".to_owned());
    }
    Ok(Prototype { result: c_type(result, word)?, parameters })
}

/// The parts between the commas that no `<` and `>` enclose.
fn outside_brackets(list: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    list.split(move |character| {
        is_inside = (is_inside || character == '<') && character != '>';
        character == ',' && !is_inside
    })
}

/// `_Vector<N, TYPE>`, as clang's own prototypes have it.
fn vector(text: &str, word: Width) -> Result<CType, String> {
    let inside = text.strip_prefix("_Vector").and_then(|rest| rest.trim().strip_prefix('<')?.strip_suffix('>'));
    let parts = inside.and_then(|inside| inside.split_once(','));
    let (lanes, element) = parts.ok_or_else(|| format!("has `{text}`, where a vector is `_Vector<LANES, TYPE>`"))?;
    let specifiers: Vec<_> = element.split_whitespace().collect();
    let element = base(&specifiers, word).filter(|_| !matches!(specifiers[..], ["_Bool" | "bool"]));
    let (Ok(lanes @ (2 | 4 | 8)), Some((Some(ValueType::Int(lane)), is_signed))) = (lanes.trim().parse(), element)
    else {
        return Err(format!("has `{text}`, and a vector has 2, 4 or 8 lanes of an integer type"));
    };
    let vector = Vector { lanes, lane };
    if ![Width::WORD, Width::DOUBLE].map(Width::bits).contains(&vector.bits()) {
        return Err(format!("has `{text}`, which is {} bits, and a vector has 32 or 64", vector.bits()));
    }
    let spelling = format!("_Vector<{lanes}, {}>", specifiers.join(" "));
    Ok(CType { spelling, value: Some(ValueType::Vector(vector)), is_signed, is_const: false, pointee: None })
}

/// The words of a type, of which a vector is one.
fn words(text: &str) -> Vec<&str> {
    match text.find("_Vector").zip(text.rfind('>')).filter(|(start, end)| start < end) {
        Some((start, end)) => {
            let [before, after] = [&text[..start], &text[end + 1..]].map(str::split_whitespace);
            before.chain([&text[start..=end]]).chain(after).collect()
        }
        None => text.split_whitespace().collect(),
    }
}

const MOST_STARS: usize = 8;

fn c_type(text: &str, word: Width) -> Result<CType, String> {
    let unknown = || match text.trim() {
        "" => "has an empty type".to_owned(),
        text => format!("has `{text}`, which is not an integer, floating or pointer type with no name after it"),
    };
    let mut levels =
        text.split('*').map(|level| words(level).into_iter().filter(|&word| word != "_Constant").collect::<Vec<_>>());
    let mut words = levels.next().unwrap_or_default();
    let is_qualifier = |word: &&str| matches!(*word, "const" | "volatile" | "restrict" | "__restrict");
    let specifiers: Vec<&str> = words.iter().copied().filter(|word| !is_qualifier(word)).collect();
    let vector = match specifiers[..] {
        [only] if only.starts_with("_Vector") => Some(vector(only, word)?),
        _ => None,
    };
    if let Some(vector) = &vector {
        words.iter_mut().filter(|word| !is_qualifier(word)).for_each(|word| *word = &vector.spelling);
    }
    let base = vector.as_ref().map(|it| (it.value, it.is_signed)).or_else(|| base(&specifiers, word));
    let (value, is_signed) = base.filter(|_| text.matches('*').count() <= MOST_STARS).ok_or_else(unknown)?;
    let mut ty =
        CType { spelling: words.join(" "), value, is_signed, is_const: words.contains(&"const"), pointee: None };
    for qualifiers in levels {
        if !qualifiers.iter().all(is_qualifier) {
            return Err(unknown());
        }
        ty = CType {
            spelling: format!("{} *{}", ty.spelling, qualifiers.join(" ")),
            value: Some(ValueType::Int(word)),
            is_signed: false,
            is_const: qualifiers.contains(&"const"),
            pointee: Some(Box::new(ty)),
        };
    }
    Ok(ty)
}

/// The value, which `void` lacks, and whether it is signed.
fn base(specifiers: &[&str], word: Width) -> Option<(Option<ValueType>, bool)> {
    let int = |bits: u32, is_signed: bool| Some((Some(ValueType::Int(Width::new(bits)?)), is_signed));
    let float = |bits: u32| Some((Some(ValueType::Float(Width::new(bits)?)), true));
    let (signs, mut sizes): (Vec<&str>, Vec<&str>) =
        specifiers.iter().partition(|word| matches!(**word, "signed" | "unsigned"));
    sizes.sort_unstable();
    let is_signed = signs != ["unsigned"];
    match (signs.as_slice(), sizes.as_slice()) {
        ([_, _, ..], _) | ([], []) => None,
        // The psABIs that we drive make a plain `char` unsigned.
        (_, ["char"]) => int(8, signs == ["signed"]),
        (_, ["short"] | ["int", "short"]) => int(16, is_signed),
        (_, [] | ["int"]) => int(word.bits().clamp(16, 32), is_signed),
        (_, ["long"] | ["int", "long"]) => int(word.bits().max(32), is_signed),
        (_, ["long", "long"] | ["int", "long", "long"]) => int(64, is_signed),
        ([], ["void"]) => Some((None, false)),
        ([], ["_Bool" | "bool"]) => int(8, false),
        ([], ["_Float16"]) => float(16),
        ([], ["__bf16"]) => Some((Some(ValueType::BFloat), true)),
        ([], ["float"]) => float(32),
        ([], ["double"]) => float(64),
        ([], ["size_t" | "uintptr_t"]) => int(word.bits(), false),
        ([], ["ptrdiff_t" | "intptr_t"]) => int(word.bits(), true),
        ([], [name]) => {
            let size = name.strip_prefix('u').unwrap_or(name).strip_prefix("int")?.strip_suffix("_t")?;
            match size.strip_prefix("_least").unwrap_or(size) {
                bits @ ("8" | "16" | "32" | "64") => int(bits.parse().ok()?, !name.starts_with('u')),
                "_fast8" | "_fast16" | "_fast32" | "_fast64" => {
                    int(size["_fast".len()..].parse().ok()?, !name.starts_with('u'))
                }
                _ if size == "max" => int(64, !name.starts_with('u')),
                _ => None,
            }
        }
        _ => None,
    }
}
