//! The C header that declares a backend's builtins.

use std::fmt::Write;

use isakit_runtime::Backend;
use isakit_runtime::internal::Maybe;
use isakit_runtime::rule::{Bounds, Builtin, Effects, Intrinsic};

/// Each builtin is a macro for a function whose name starts with this, because clang has builtins of its own that it
/// does not let anyone declare.
pub(super) const PREFIX: &str = "__isakit";

/// Defining this makes C++ evaluate constant arguments, which it does not by itself for a call of a `constexpr` function.
/// It is a last resort: the macros that it takes cannot see that the comma in `f<a, b>()` is inside an argument.
pub(crate) const FOLD: &str = "__ISAKIT_FOLD_CONSTANTS";

/// Defined for `-E`, which would print the header's pragmas.
pub(super) const PREPROCESS: &str = "__ISAKIT_PREPROCESS";

/// `None` if there is no builtin.
pub(super) fn text(backend: Backend) -> Option<String> {
    let catalogue = backend.catalogue();
    let declare =
        |builtin: &Builtin| declaration(builtin, &catalogue.intrinsics.get()[builtin.intrinsic], backend.word_bits());
    let declarations: String = catalogue.builtins.get().iter().map(declare).collect();
    if declarations.is_empty() {
        return None;
    }
    let macros: String = catalogue.builtins.get().iter().map(definition).collect();
    // clang keeps quiet about a call that comes from a system header's macro, so the line marker leaves that header.
    Some(format!(
        "#pragma clang system_header\n#ifndef __ASSEMBLER__\n\
         #ifdef {FOLD}\ntemplate <long long __value> struct {PREFIX}_folded {{ static const long long __it = __value; }};\n#endif\n\
         #ifdef __cplusplus\ntypedef bool {PREFIX}_bool;\nextern \"C\" {{\n#else\ntypedef _Bool {PREFIX}_bool;\n#endif\n\
         {declarations}\
         #ifdef __cplusplus\n}}\n#endif\n\
         #ifndef {PREPROCESS}\n\
         #pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n# 1 \"<isakit>\"\n#endif\n\
         {macros}#ifndef {PREPROCESS}\n#pragma clang diagnostic pop\n#else\n#undef {PREPROCESS}\n#endif\n#endif\n"
    ))
}

fn declaration(builtin: &Builtin, intrinsic: &Intrinsic, word_bits: u32) -> String {
    let (name, parameters) = (builtin.name.get(), builtin.parameters.get());
    let typed = each(builtin, |index| format!("{} __{index}", c_type(parameters[index].ty.get(), word_bits)));
    let mut attributes = match (intrinsic.effects, intrinsic.results.get().len()) {
        (Effects { stores: false, is_ordered: false, loads, .. }, 1) => {
            ["__const__, ", "__pure__, "][usize::from(loads)]
        }
        _ => "",
    }
    .to_owned()
        + "__nothrow__";
    for (index, parameter) in parameters.iter().enumerate() {
        if let Maybe::Yes(bounds) = &parameter.constant {
            attributes += &checks(name, index, bounds);
        }
    }
    let (result, typed) = (c_type(builtin.result.get(), word_bits), if typed.is_empty() { "void" } else { &typed });
    format!("{result} {PREFIX}{name}({typed}) __attribute__(({attributes}));\n")
}

/// Something for each parameter, with commas between.
fn each(builtin: &Builtin, spell: impl Fn(usize) -> String) -> String {
    (0..builtin.parameters.get().len()).map(spell).collect::<Vec<_>>().join(", ")
}

fn definition(builtin: &Builtin) -> String {
    let (name, parameters) = (builtin.name.get(), builtin.parameters.get());
    let folded = each(builtin, |index| match parameters[index].constant {
        Maybe::Yes(_) => format!("{PREFIX}_folded<(long long)(__{index})>::__it"),
        Maybe::No(_) => format!("__{index}"),
    });
    let (plain, named) = (format!("#define {name} {PREFIX}{name}\n"), each(builtin, |index| format!("__{index}")));
    match folded == named {
        true => plain,
        // Preprocessed text has only the private name.
        false => format!("{plain}#ifdef {FOLD}\n#define {PREFIX}{name}({named}) {PREFIX}{name}({folded})\n#endif\n"),
    }
}

/// Sema sees only the calls that reach IR. These see the others too, as under `if (0)`.
fn checks(builtin: &str, index: usize, bounds: &Bounds) -> String {
    let (value, legal) = (format!("(long long)__{index}"), bounds.legal.get());
    let number =
        |number: i64| if number == i64::MIN { format!("(-{}LL - 1)", i64::MAX) } else { format!("{number}LL") };
    let mut holes: Vec<_> = bounds.holes.get().iter().map(|&hole| format!("{value} == {}", number(hole))).collect();
    holes.extend((bounds.step > 1).then(|| format!("({value} - {}) % {} != 0", number(bounds.min), bounds.step)));
    let (inside, argument) = (
        format!("{value} >= {} && {value} <= {}", number(bounds.min), number(bounds.max)),
        format!("argument {} of `{builtin}`", index + 1),
    );
    let mut checks = vec![
        (
            format!("!__builtin_constant_p(__{index})"),
            format!("{argument} must be an integer constant expression: {legal}"),
        ),
        (format!("!({inside})"), format!("this value is out of range for {argument}: it must be {legal}")),
    ];
    checks.extend((!holes.is_empty()).then(|| {
        (
            format!("{inside} && ({})", holes.join(" || ")),
            format!("this value is not allowed for {argument}: it must be {legal}"),
        )
    }));
    let check = |(fault, message): &(String, String)| {
        format!(",\n  __diagnose_if__({fault}, {}, \"error\")", c_string(message))
    };
    checks.iter().map(check).collect()
}

/// clang's messages without the note that it adds to the error of each of those [`checks`], which only repeats it.
pub(crate) fn without_header_notes(messages: &[u8]) -> Vec<u8> {
    let has = |line: &[u8], part: &str| String::from_utf8_lossy(line).contains(part);
    let note = format!("from 'diagnose_if' attribute on '{PREFIX}");
    let (mut lines, mut kept) = (messages.split_inclusive(|&byte| byte == b'\n').peekable(), Vec::new());
    while let Some(line) = lines.next() {
        if !has(line, &note) {
            kept.extend(line);
        } else if lines.next_if(|source| has(source, "__diagnose_if__")).is_some() {
            lines.next_if(|caret| has(caret, "^"));
        }
    }
    kept
}

/// A prototype's type, with no need of `<stdint.h>` or of clang's own macros, which preprocessed input does not have.
fn c_type(spelling: &str, word_bits: u32) -> String {
    let word = |word: &str| match word.strip_suffix("_t") {
        Some(name) => {
            let is_wide = word_bits == 64;
            let size = match name.trim_start_matches(|it: char| !it.is_ascii_digit()) {
                "8" => "char",
                "16" => "short",
                "32" => "int",
                bits if bits == "64" || name.ends_with("max") => ["long long", "long"][usize::from(is_wide)],
                _ => ["int", "long"][usize::from(is_wide)],
            };
            format!("{} {size}", if name.starts_with('u') || name == "size" { "unsigned" } else { "signed" })
        }
        None if matches!(word, "bool" | "_Bool") => format!("{PREFIX}_bool"),
        None if word == "restrict" => "__restrict".to_owned(),
        None => word.to_owned(),
    };
    spelling.replace('*', "* ").split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

/// An unevaluated string, which may have no numeric escape.
fn c_string(text: &str) -> String {
    let mut string = String::from('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' | '?' => write!(string, "\\{character}"),
            _ => write!(string, "{}", if character.is_control() { ' ' } else { character }),
        };
    }
    string + "\""
}
