//! Faults in a golden file.

use std::mem::discriminant;

use isakit_dsl::{Diagnostic, FileId, Origin, Sources, Span};
use isakit_generator::Model;
use isakit_mc::golden::{Caution, Fault, Mismatch, Outcome, ResultFault};
use isakit_mc::{ByteList, Located, Word};
use isakit_runtime::{Backend, ParseErrorKind};

use super::assembly::{hex_error, refusal};
use crate::wording::{count, list};

/// An instruction may store a whole block.
const MOST_DIFFERENCES: usize = 16;

pub struct GoldenFile<'a> {
    pub backend: Backend,
    pub model: &'a Model,
    pub sources: &'a Sources,
    pub file: FileId,
}

impl GoldenFile<'_> {
    pub fn diagnostics(&self, outcome: &Outcome) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<_> = outcome.faults.iter().map(|fault| self.fault(fault)).collect();
        let mut shown = Vec::new();
        for Located { span, value } in &outcome.cautions {
            let kind = discriminant(value);
            let warning = Diagnostic::warning(Span::new(self.file, span.clone()), value.to_string());
            if let Caution::UnderFixup(mismatch) = value {
                diagnostics.push(self.explain(warning, mismatch));
            } else if !shown.contains(&kind) {
                // A listing may have thousands of these, and they all have one cause.
                shown.push(kind);
                let more = outcome.cautions.iter().filter(|other| discriminant(&other.value) == kind).count() - 1;
                let note = format!("the same holds for {}", count(more, "more line"));
                diagnostics.push(if more == 0 { warning } else { warning.note(note) });
            }
        }
        diagnostics
    }

    fn fault(&self, fault: &Located<Fault>) -> Diagnostic {
        let span = Span::new(self.file, fault.span.clone());
        let error = Diagnostic::error(span, fault.value.to_string());
        let comment = self.backend.comment();
        match &fault.value {
            Fault::NotUnderstood => error.help(format!(
                "write `INSTRUCTION {comment} encoding: [0x2b,0x75,...]`, or start the line with `{comment}` if it is a remark"
            )),
            Fault::NoBytes => error.help(format!("add `{comment} encoding: [0x2b,0x75,...]` or `{comment} error: WORDS`")),
            Fault::Hex(cause) => hex_error(self.file, &Located { span: fault.span.clone(), value: cause.clone() }),
            Fault::Refused { refused, decoded, .. } => {
                let mut error = refusal(self.backend, self.sources, span, refused);
                if let Some(decoded) = decoded {
                    error = error.note(format!("the golden bytes decode as `{decoded}`"));
                }
                if refused.kind == ParseErrorKind::UndefinedSymbol {
                    error = error.help("a golden line stands alone: write the distance in place of the label");
                }
                error
            }
            Fault::Mismatch(mismatch) | Fault::OneWay(mismatch) => self.explain(error, mismatch),
            Fault::Disagreement(_) => error.help(
                "delete the column that is wrong. If one holds no instructions, say so in its heading: `Address`, `Id`, `Mask` or `Note`",
            ),
            Fault::OtherReason { refused, .. } => error.note(format!("the message is: {refused}")),
            Fault::Result(ResultFault::Mismatch { opcode, differences, .. }) => {
                let error = self.with_declaration(error, *opcode);
                let error = differences.iter().take(MOST_DIFFERENCES).fold(error, |error, it| error.note(it.to_string()));
                match differences.len().saturating_sub(MOST_DIFFERENCES) {
                    0 => error,
                    more => error.note(format!("and {}", count(more, "more difference"))),
                }
            }
            _ => error,
        }
    }

    fn with_declaration(&self, diagnostic: Diagnostic, opcode: usize) -> Diagnostic {
        match self.model.place(opcode).filter(|place| self.sources[place.file()].origin() == Origin::User) {
            Some(place) => diagnostic.label(place, "declared here"),
            None => diagnostic,
        }
    }

    /// Adds both encodings, the fields that differ, and what the golden bytes are.
    fn explain(&self, mut diagnostic: Diagnostic, mismatch: &Mismatch) -> Diagnostic {
        let Mismatch { golden, assembled, .. } = *mismatch;
        diagnostic = self.with_declaration(diagnostic, mismatch.opcode);
        for (name, encoding) in [("golden:   ", golden), ("assembled:", assembled)] {
            diagnostic = diagnostic.note(format!("{name} {} = {}", ByteList(encoding.as_bytes()), Word(encoding)));
        }
        if golden.as_bytes().len() != assembled.as_bytes().len() {
            diagnostic = diagnostic.note("they differ in length");
        } else if !mismatch.fields.is_empty() {
            diagnostic = diagnostic.note(format!("they differ in {}", list(&mismatch.fields)));
        }
        diagnostic = diagnostic.note(match &mismatch.decoded {
            Ok(text) => format!("the golden bytes decode as `{text}`"),
            Err(cause) => format!("the golden bytes do not decode: {cause}"),
        });
        if golden != assembled && golden.as_bytes().iter().rev().eq(assembled.as_bytes()) {
            let help = "the bytes are reversed: separate bytes go in memory order, and digits run together are a word";
            diagnostic = diagnostic.help(help);
        }
        diagnostic
    }
}
