//! Loop pragmas, as JSON has them.

use serde::Serialize;

use super::Source;
use crate::model::{self, Isa, OperandTypeId, PragmaArgument, PragmaArgumentKind};

#[derive(Serialize)]
pub(super) struct Pragma<'a> {
    name: &'a str,
    source: Source<'a>,
    spellings: &'a [String],
    usages: Vec<String>,
    arguments: Vec<Argument<'a>>,
    metadata: &'a str,
    node: String,
    hook: Option<&'a str>,
    conflicts: Vec<&'a str>,
}

#[derive(Serialize)]
struct Argument<'a> {
    name: &'a str,
    legal: &'a str,
    #[serde(flatten)]
    kind: Kind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind<'a> {
    Object,
    InductionVariable,
    Integer { r#type: &'a str },
    Keyword { words: &'a [String] },
}

pub(super) fn operand_type(argument: &PragmaArgument) -> Option<OperandTypeId> {
    if let PragmaArgumentKind::Integer(ty) = argument.kind { Some(ty) } else { None }
}

impl<'a> Pragma<'a> {
    pub fn new(isa: &'a Isa, pragma: &'a model::Pragma) -> Self {
        let arguments = pragma.arguments.iter().map(|argument| {
            let kind = match &argument.kind {
                PragmaArgumentKind::Object => Kind::Object,
                PragmaArgumentKind::InductionVar => Kind::InductionVariable,
                PragmaArgumentKind::Integer(ty) => Kind::Integer { r#type: &isa.operands.types[*ty].name },
                PragmaArgumentKind::Keyword(words) => Kind::Keyword { words },
            };
            Argument { name: &argument.name, legal: &argument.legal, kind }
        });
        Self {
            name: &pragma.name,
            source: (&pragma.place).into(),
            spellings: &pragma.spellings,
            usages: pragma.spellings.iter().map(|spelling| pragma.usage(spelling)).collect(),
            arguments: arguments.collect(),
            metadata: &pragma.metadata,
            node: pragma.node(),
            hook: pragma.hook.as_deref(),
            conflicts: pragma.conflicts.iter().map(|&id| isa.pragmas[id].name.as_str()).collect(),
        }
    }
}
