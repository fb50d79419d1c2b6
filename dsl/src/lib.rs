//! The TableGen language and its code blocks, from text to records.

pub mod code;
mod diagnostic;
mod render;
mod source;

pub use diagnostic::{Diagnostic, Label, Note, Report, Severity, closest};
pub use render::Style;
pub use source::{FileId, Origin, Position, SourceFile, Sources, Span};
