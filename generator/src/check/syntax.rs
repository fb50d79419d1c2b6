//! Reads an `AsmString`, and refuses one whose lines could not be read back.

use isakit_dsl::{Diagnostic, Record, Span};
use isakit_runtime::internal::is_word;
use rustc_hash::FxHashMap;

use super::context::Places;
use crate::model::{OperandKind, OperandType, Operands, Syntax, Target, Token};

/// Whether assembly can hold `name` as a register's or a value's name.
pub(super) fn is_one_token(name: &str, target: &Target) -> bool {
    let is_plain = |character: char| character.is_ascii_graphic() && !",()[]\"".contains(character);
    !name.is_empty() && name.chars().all(is_plain) && !name.contains(&target.comment)
}

/// Why a syntax is refused. Each reads on from "the syntax of X".
pub(super) enum Problem {
    Unknown(String),
    Missing(String),
    Other(String),
}

impl<T: Into<String>> From<T> for Problem {
    fn from(text: T) -> Self {
        Self::Other(text.into())
    }
}

/// The operands that a syntax may name.
pub(super) struct Variables<'c> {
    pub find: &'c dyn Fn(&str) -> Option<usize>,
    pub names: Vec<&'c str>,
    pub types: Vec<&'c OperandType>,
    pub operands: &'c Operands,
}

impl Variables<'_> {
    /// A name of an operand that `text` continues, and the longer name that the assembler would then read.
    fn longer_name(&self, index: usize, text: &str) -> Option<[&str; 2]> {
        if text.starts_with([',', '(', ')', '[', ']', ' ', '\t']) {
            return None;
        }
        let names: Vec<&str> = match &self.types[index].kind {
            OperandKind::Register(class) => {
                let registers = self.operands.files[class.file].registers.iter();
                registers.flat_map(|&id| &self.operands.registers[id].spellings).map(String::as_str).collect()
            }
            OperandKind::Immediate(immediate) => immediate.names.iter().map(|named| named.name.as_str()).collect(),
        };
        let known: FxHashMap<_, _> = names.iter().map(|&name| (name.to_ascii_lowercase(), name)).collect();
        let ends = (1..=text.len()).filter(|&end| text.get(end..).is_some_and(|rest| !rest.starts_with(is_word)));
        let mut joined = ends.flat_map(|end| names.iter().map(move |&name| (name, &text[..end])));
        joined.find_map(|(name, more)| Some([name, *known.get(&format!("{name}{more}").to_ascii_lowercase())?]))
    }
}

pub(super) fn read(text: &str, variables: &Variables<'_>, target: &Target) -> Result<Syntax, Problem> {
    let mut tokens = tokens(text.trim(), variables)?;
    let Some(Token::Text(head)) = tokens.first().cloned() else { return Err("has no mnemonic".into()) };
    let (mnemonic, rest) = match head.split_once([' ', '\t']) {
        Some(parts) => parts,
        None if tokens.len() == 1 => (head.as_str(), ""),
        None => return Err("has an operand inside its mnemonic: put a space or a tab between them".into()),
    };
    check_mnemonic(mnemonic, target)?;
    tokens[0] = Token::Text(rest.trim_start().to_owned());
    tokens.retain(|token| *token != Token::Text(String::new()));
    separate_optional(&mut tokens, variables);
    check_tokens(&tokens, variables, target)?;
    Ok(Syntax { mnemonic: mnemonic.to_owned(), tokens })
}

pub(super) fn check_mnemonic(mnemonic: &str, target: &Target) -> Result<(), Problem> {
    let starts_well = mnemonic.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && is_one_token(mnemonic, target) && !mnemonic.contains([':', ';']) {
        return Ok(());
    }
    Err(format!("has the mnemonic {mnemonic:?}, which an assembler would not read as one").into())
}

fn tokens(text: &str, variables: &Variables<'_>) -> Result<Vec<Token>, Problem> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let literal = match (first, rest.chars().next()) {
            ('\\', Some(escaped @ ('$' | '{' | '|' | '}' | '\\'))) | ('$', Some(escaped @ '$')) => {
                rest = &rest[1..];
                escaped
            }
            ('$', _) => {
                let (name, after) = match rest.strip_prefix('{') {
                    Some(braced) => braced.split_once('}').ok_or("has a `${` that is never closed")?,
                    None => rest.split_at(
                        rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(rest.len()),
                    ),
                };
                tokens.push(Token::Operand((variables.find)(name).ok_or_else(|| Problem::Unknown(name.to_owned()))?));
                rest = after;
                continue;
            }
            ('{' | '|' | '}', _) => {
                return Err(format!("has a bare `{first}`: write `\\\\{first}` for the character itself").into());
            }
            _ => first,
        };
        match tokens.last_mut() {
            Some(Token::Text(text)) => text.push(literal),
            _ => tokens.push(Token::Text(literal.to_string())),
        }
    }
    Ok(tokens)
}

/// LLVM writes an optional last operand with no comma, as in `$rs1$frm`, and has its printer add one.
fn separate_optional(tokens: &mut Vec<Token>, variables: &Variables<'_>) {
    if let [.., Token::Operand(_), Token::Operand(last)] = tokens[..]
        && variables.types[last].immediate().is_some_and(|immediate| immediate.omission.is_some())
    {
        tokens.insert(tokens.len() - 1, Token::Text(", ".to_owned()));
    }
}

fn check_tokens(tokens: &[Token], variables: &Variables<'_>, target: &Target) -> Result<(), Problem> {
    let is_number = |index: usize| variables.types[index].immediate().is_some_and(|immediate| !immediate.names_only);
    for (position, token) in tokens.iter().enumerate() {
        match (token, &tokens[position + 1..]) {
            (Token::Text(text), _) if text.contains(&target.comment) => {
                return Err(format!("has `{}`, which starts a comment", target.comment).into());
            }
            (Token::Text(text), _)
                if !text.chars().all(|character| character.is_ascii_graphic() || " \t".contains(character)) =>
            {
                return Err("has a line break, or a character that is not ASCII".into());
            }
            (Token::Operand(index), [Token::Operand(_), ..]) => return Err(runs_on(variables.names[*index])),
            (Token::Operand(index), [Token::Text(text), ..]) if is_number(*index) && text.starts_with(is_word) => {
                return Err(runs_on(variables.names[*index]));
            }
            (Token::Operand(index), [Token::Text(text), Token::Operand(next), ..])
                if text.trim().is_empty() && is_number(*index) && is_number(*next) =>
            {
                return Err(runs_on(variables.names[*index]));
            }
            (Token::Operand(index), [Token::Text(text), ..]) => {
                if let Some([name, longer]) = variables.longer_name(*index, text) {
                    let operand = variables.names[*index];
                    return Err(
                        format!("does not show where `${operand}` ends: `{name}` would be read as `{longer}`").into()
                    );
                }
            }
            _ => {}
        }
    }
    let is_missing = |&index: &usize| !variables.types[index].is_single() && !tokens.contains(&Token::Operand(index));
    match (0..variables.types.len()).find(is_missing) {
        Some(index) => Err(Problem::Missing(variables.names[index].to_owned())),
        None => Ok(()),
    }
}

fn runs_on(name: &str) -> Problem {
    format!("does not show where `${name}` ends: put a comma after it").into()
}

impl Problem {
    /// The unknown name, in the `AsmString` of `record`.
    pub fn token(&self, places: Places<'_>, record: Record<'_>) -> Option<Span> {
        let Self::Unknown(name) = self else { return None };
        [format!("${name}"), format!("${{{name}}}")].iter().find_map(|word| places.word(record, "AsmString", word))
    }

    /// The error, whose message begins with `subject`. `error` gives it its place.
    pub fn diagnose(self, subject: &str, known: Vec<&str>, error: impl Fn(String) -> Diagnostic) -> Diagnostic {
        match self {
            Self::Unknown(name) => {
                error(format!("{subject} names `${name}`, which is no operand")).suggest(&name, known)
            }
            Self::Missing(name) => error(format!("{subject} leaves out `${name}`")),
            Self::Other(problem) => error(format!("{subject} {problem}")),
        }
    }
}
