//! The parameters of the class, the multiclass or the function whose arguments are being typed.

use isakit_dsl::{Parameter, Symbol, SymbolKind, TokenKind};
use lsp_types as lsp;
use serde_json::Value;

use super::declarations::{Signature, comment};
use crate::syntax::{Bracket, CodeContext, Keyword, Outline, Part};
use crate::view::View;

/// How the editor is told where a parameter stands in the signature.
#[derive(Clone, Copy)]
pub enum Labels {
    Text,
    Offsets,
}

impl Labels {
    /// From the parameters of `initialize`.
    pub fn wanted_by(params: &Value) -> Self {
        let help = &params["capabilities"]["textDocument"]["signatureHelp"];
        let support = &help["signatureInformation"]["parameterInformation"]["labelOffsetSupport"];
        if *support == true { Self::Offsets } else { Self::Text }
    }
}

/// An argument of a class or a multiclass that is being typed.
pub struct Argument<'a> {
    pub template: Symbol<'a>,
    pub position: usize,
    pub parameter: Option<Parameter<'a>>,
}

/// The innermost one at the end of an outline's text.
pub fn argument<'a>(view: &View<'a>, outline: &Outline) -> Option<Argument<'a>> {
    let (_, statement) = outline.open_statements().next()?;
    let template = |bracket: &Bracket| {
        let head = bracket.head.filter(|head| bracket.opener == "<" && statement.name != Some(head.range()))?;
        let is_parent = statement.part == Part::Parents && statement.parents.last() == Some(&head);
        let is_multiclass = is_parent && matches!(statement.keyword, Keyword::Defm | Keyword::Multiclass);
        let multiclass = view.global(head.text, SymbolKind::Multiclass).filter(|_| is_multiclass);
        multiclass.or_else(|| view.global(head.text, SymbolKind::Class))
    };
    let (bracket, template) = outline.open_brackets().find_map(|bracket| Some((bracket, template(bracket)?)))?;
    let parameters = template.parameters();
    let position = parameters.iter().position(|it| Some(it.name) == bracket.named).unwrap_or(bracket.commas);
    Some(Argument { template, position, parameter: parameters.into_iter().nth(position) })
}

pub fn at(view: &View, offset: usize, labels: Labels) -> Option<lsp::SignatureHelp> {
    let (files, text) = (&view.analysis.files, &view.text()[..offset]);
    let outline = Outline::of(text);
    let (signature, position, declaration) = match outline.last {
        Some(block) if block.kind == TokenKind::Code && block.is_open => {
            let context = CodeContext::at_end(text, block);
            let call = context.innermost_call()?;
            let function = view.function(call.function?)?;
            (Signature::of_function(&function), call.commas, function.declaration)
        }
        _ => {
            let Argument { template, position, .. } = argument(view, &outline)?;
            (Signature::of_template(files, template), position, Some(template.declaration()))
        }
    };
    let units = |text: &str| text.encode_utf16().count() as u32;
    let mut start = units(&signature.head);
    let parameters = signature.parameters.iter().map(|text| {
        let label = match labels {
            Labels::Text => lsp::ParameterInformationLabel::String(text.clone()),
            Labels::Offsets => lsp::ParameterInformationLabel::Tuple((start, start + units(text))),
        };
        start += units(text) + units(", ");
        lsp::ParameterInformation { label, documentation: None }
    });
    let information = lsp::SignatureInformation {
        label: signature.text(),
        documentation: declaration.and_then(|it| comment(files, it)).map(lsp::Documentation::String),
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    let active_parameter = Some(lsp::ActiveParameter::Int(position as u32));
    Some(lsp::SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter })
}
