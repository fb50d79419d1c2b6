//! Declarations in words, as hover, completion and signature help show them.

use isakit_dsl::{Span, Symbol, SymbolKind};
use isakit_generator::insight::Function;

use crate::files::Files;

const LONGEST_LINE: usize = 200;

/// A name with its parameters.
pub struct Signature {
    /// With the opening bracket.
    pub head: String,
    pub parameters: Vec<String>,
    pub tail: String,
}

impl Signature {
    pub fn of_template(files: &Files, template: Symbol) -> Self {
        let parameters: Vec<_> = template.parameters().iter().map(|it| one_line(files.text(it.declaration))).collect();
        let (open, close) = if parameters.is_empty() { ("", "") } else { ("<", ">") };
        Self { head: format!("{}{open}", files.text(template.declaration())), parameters, tail: close.to_owned() }
    }

    pub fn of_function(function: &Function) -> Self {
        let tail = function.result.map_or(")".to_owned(), |bits| format!(") -> bits<{bits}>"));
        Self { head: format!("{}(", function.name), parameters: function.parameters.clone(), tail }
    }

    pub fn text(&self) -> String {
        format!("{}{}{}", self.head, self.parameters.join(", "), self.tail)
    }
}

/// As `class RVInstR<bits<7> funct7, ...> : RVInst`, or the line that declares a field or a variable.
pub fn heading(files: &Files, symbol: Symbol) -> String {
    let parents = symbol.parents().collect::<Vec<_>>().join(", ");
    let parents = if parents.is_empty() { parents } else { format!(" : {parents}") };
    match (symbol.kind(), symbol.def()) {
        (_, Some(def)) => format!("def {}{parents}", def.name()),
        (SymbolKind::Class, _) => format!("class {}{parents}", Signature::of_template(files, symbol).text()),
        (SymbolKind::Multiclass, _) => format!("multiclass {}", Signature::of_template(files, symbol).text()),
        _ => {
            let (before, after) = around(files, symbol.declaration());
            let line = [before.rsplit('\n').next(), after.lines().next()].map(Option::unwrap_or_default).concat();
            one_line(&line).chars().take(LONGEST_LINE).collect()
        }
    }
}

/// The `//` lines right above a declaration.
pub fn comment(files: &Files, declaration: Span) -> Option<String> {
    let above = around(files, declaration).0.rsplit('\n').skip(1);
    let mut lines: Vec<_> = above.map_while(|line| line.trim().strip_prefix("//")).map(str::trim).collect();
    lines.reverse();
    Some(lines.join("\n")).filter(|text| !text.is_empty())
}

/// The text of its file before a span, and from there on.
fn around(files: &Files, span: Span) -> (&str, &str) {
    files.sources[span.file()].text().split_at_checked(span.range().start).unwrap_or_default()
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
