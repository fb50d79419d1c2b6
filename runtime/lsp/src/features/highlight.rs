//! Semantic highlighting.

use isakit_dsl::{Symbol, SymbolKind, TokenKind};
use lsp_types::{self as lsp, SemanticTokenTypes as Type};

use crate::syntax::{CODE_KEYWORDS, CONNECTIVES, Keyword, Piece, Site, TYPES, pieces};
use crate::view::View;

const LEGEND: [Type; 13] = [
    Type::Class,
    Type::Comment,
    Type::EnumMember,
    Type::Function,
    Type::Keyword,
    Type::Macro,
    Type::Number,
    Type::Operator,
    Type::Parameter,
    Type::Property,
    Type::String,
    Type::Type,
    Type::Variable,
];

pub fn legend() -> lsp::SemanticTokensLegend {
    let token_types = LEGEND.iter().map(|ty| ty.as_str().to_owned()).collect();
    lsp::SemanticTokensLegend { token_types, token_modifiers: Vec::new() }
}

pub fn of(view: &View) -> lsp::SemanticTokens {
    let (mut data, mut last) = (Vec::new(), lsp::Position::default());
    for piece in pieces(view.text(), 0..view.text().len()) {
        let ty = classify(view, piece);
        let Some(token_type) = LEGEND.iter().position(|known| Some(known) == ty.as_ref()) else { continue };
        let mut offset = piece.token.start;
        // No token may cross a line.
        for line in piece.token.text.split('\n') {
            let start = view.document.lines.position(offset);
            offset += line.len() + 1;
            if !line.is_empty() {
                data.push(lsp::SemanticToken {
                    delta_line: start.line - last.line,
                    delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                    length: line.encode_utf16().count() as u32,
                    token_type: token_type as u32,
                    token_modifiers_bitset: 0,
                });
                last = start;
            }
        }
    }
    lsp::SemanticTokens { result_id: None, data }
}

fn classify(view: &View, piece: Piece) -> Option<Type> {
    let text = piece.token.text;
    Some(match (piece.token.kind, piece.site) {
        (TokenKind::Comment, _) => Type::Comment,
        (TokenKind::Directive, _) => Type::Macro,
        (TokenKind::String, _) => Type::String,
        (TokenKind::Number, _) => Type::Number,
        (TokenKind::Variable, _) => Type::Parameter,
        (TokenKind::Operator, _) => Type::Function,
        (TokenKind::Mark, Site::Code) if "+-*/%&|^~!<>=".contains(text) => Type::Operator,
        (TokenKind::Mark | TokenKind::Code, _) => return None,
        (TokenKind::Word, Site::Code) => in_code(view, piece),
        (TokenKind::Word, _) if TYPES.contains(&text) => Type::Type,
        (TokenKind::Word, _) if CONNECTIVES.contains(&text) || Keyword::of(text).is_some() => Type::Keyword,
        (TokenKind::Word, _) => {
            let mentioned = view.mentioned(piece.token.range()).and_then(<[_]>::first).copied();
            of_symbol(mentioned.or_else(|| view.globals_named(text).first().copied())?)
        }
    })
}

fn in_code(view: &View, piece: Piece) -> Type {
    let text = piece.token.text;
    let is_state = || view.global(text, SymbolKind::Def).and_then(Symbol::def).is_some_and(|def| def.is_a("State"));
    match text {
        "bits" => Type::Type,
        _ if CODE_KEYWORDS.contains(&text) => Type::Keyword,
        _ if view.is_called(piece) => Type::Function,
        _ if view.local(piece.token.range()).is_some() => Type::Variable,
        _ if text == "pc" || is_state() => Type::Property,
        "XLEN" => Type::EnumMember,
        _ => Type::Parameter,
    }
}

fn of_symbol(symbol: Symbol) -> Type {
    match symbol.kind() {
        SymbolKind::Class | SymbolKind::Multiclass => Type::Class,
        SymbolKind::Def => Type::EnumMember,
        SymbolKind::Field => Type::Property,
        SymbolKind::Parameter => Type::Parameter,
        SymbolKind::Variable => Type::Variable,
        SymbolKind::Type => Type::Type,
    }
}
