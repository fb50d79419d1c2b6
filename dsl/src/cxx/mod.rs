//! The syntax of the C++ that LLVM's `.td` files compute with: integer expressions, variables, `if` and `return`.

mod ast;

use std::iter::Peekable;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::{Pair, Pairs};

pub use self::ast::{Call, Expr, Scalar, Statement, Template};
use self::grammar::{Grammar, Rule};
use crate::code::{BinaryOp, UnaryOp};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "cxx/grammar.pest"]
    pub(super) struct Grammar;
}

/// Each operator, bracket or `if` can make the tree one level deeper.
const MOST_SIGNS: usize = 400;
const DEEPEST_BRACKETS: i32 = 24;

/// Why some C++ cannot be read. It reads on from "its C++".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub String);

type Read<T> = Result<T, Unreadable>;

/// Whether a code block is C++. No other has a `return`.
pub fn is_cxx(text: &str) -> bool {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let is_result = |rest: &str| !rest.starts_with(is_letter) && !rest.trim_start().starts_with(['=', ':']);
    let mut words =
        code.flat_map(|line| line.match_indices("return").map(|(at, word)| (&line[..at], &line[at + word.len()..])));
    words.any(|(before, rest)| !before.ends_with(is_letter) && is_result(rest)) && text.contains(';')
}

fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Reads the body of a function.
pub fn body(text: &str) -> Read<Vec<Statement<'_>>> {
    parse(Rule::whole_body, text)?.filter(|pair| pair.as_rule() != Rule::EOI).map(statement).collect()
}

/// Reads one expression.
pub fn expression(text: &str) -> Read<Expr<'_>> {
    expr(next(&mut parse(Rule::whole_expression, text)?))
}

fn parse(rule: Rule, text: &str) -> Read<Pairs<'_, Rule>> {
    let code = || text.lines().flat_map(|line| line.split_once("//").map_or(line, |(code, _)| code).chars());
    let mut depths = code().scan(0, |depth, character| {
        *depth += i32::from("({?".contains(character)) - i32::from(")}".contains(character));
        Some(*depth)
    });
    if text.chars().filter(|&it| "({?+-*/%&|^<>=!~.".contains(it)).count() > MOST_SIGNS
        || depths.any(|it| it > DEEPEST_BRACKETS)
    {
        return Err(Unreadable(format!("passes the limit of {MOST_SIGNS} operators or {DEEPEST_BRACKETS} levels")));
    }
    Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let line = text[text[..at].rfind('\n').map_or(0, |start| start + 1)..].lines().next().unwrap_or_default();
        Unreadable(format!("is not understood at `{}`", line.trim()))
    })
}

fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Pair<'a, Rule> {
    parts.next().expect("the grammar has this part")
}

fn scalar(pair: &Pair<'_, Rule>) -> Scalar {
    Scalar::named(pair.as_str()).expect("the grammar has only these types")
}

fn operator(pair: &Pair<'_, Rule>) -> BinaryOp {
    BinaryOp::from_symbol(pair.as_str()).expect("the grammar has only these operators")
}

fn statement(pair: Pair<'_, Rule>) -> Read<Statement<'_>> {
    let is_word = |rule| matches!(rule, Rule::if_word | Rule::else_word | Rule::return_word | Rule::const_word);
    let (rule, parts) = (pair.as_rule(), &mut pair.into_inner().filter(|part| !is_word(part.as_rule())).peekable());
    Ok(match rule {
        Rule::block => Statement::Block(parts.map(statement).collect::<Read<_>>()?),
        Rule::choice => {
            let (condition, then) = (expr(next(parts))?, statement(next(parts))?);
            Statement::If(condition, then.into(), parts.next().map(statement).transpose()?.map(Box::new))
        }
        // It says where a node came from, and has no part in its value.
        Rule::location => Statement::Block(Vec::new()),
        Rule::result => Statement::Return(expr(next(parts))?),
        Rule::declaration => {
            Statement::Declare(Scalar::named(next(parts).as_str()), next(parts).as_str(), expr(next(parts))?)
        }
        _ => {
            let name = next(parts).as_str();
            let op = parts.next_if(|part| part.as_rule() == Rule::arithmetic);
            let value = expr(next(parts))?;
            match op {
                Some(op) => Statement::Assign(name, Expr::Binary(operator(&op), [Expr::Name(name), value].into())),
                None => Statement::Assign(name, value),
            }
        }
    })
}

fn expr(pair: Pair<'_, Rule>) -> Read<Expr<'_>> {
    let (rule, text, parts) = (pair.as_rule(), pair.as_str(), &mut pair.into_inner().peekable());
    Ok(match rule {
        Rule::expression => match (expr(next(parts))?, parts.next()) {
            (condition, Some(then)) => Expr::Choice([condition, expr(then)?, expr(next(parts))?].into()),
            (only, None) => only,
        },
        Rule::chain => chain(parts, 0)?,
        Rule::operand => operand(parts)?,
        Rule::conversion => Expr::Cast(scalar(&next(parts)), expr(next(parts))?.into()),
        Rule::call => call(None, parts)?,
        Rule::number => number(text)?,
        _ => Expr::Name(text),
    })
}

/// C's, which differs from that of code blocks from the comparisons on.
fn precedence(op: BinaryOp) -> u8 {
    match op {
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => 10,
        BinaryOp::Add | BinaryOp::Sub => 9,
        BinaryOp::Shl | BinaryOp::Shr => 8,
        BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => 7,
        BinaryOp::Eq | BinaryOp::Ne => 6,
        BinaryOp::And => 5,
        BinaryOp::Xor => 4,
        BinaryOp::Or => 3,
        BinaryOp::Both => 2,
        BinaryOp::Either => 1,
    }
}

fn chain<'a>(parts: &mut Peekable<Pairs<'a, Rule>>, looser: u8) -> Read<Expr<'a>> {
    let mut left = expr(next(parts))?;
    while let Some(op) = parts.next_if(|op| precedence(operator(op)) > looser).as_ref().map(operator) {
        left = Expr::Binary(op, [left, chain(parts, precedence(op))?].into());
    }
    Ok(left)
}

fn operand<'a>(parts: &mut Peekable<Pairs<'a, Rule>>) -> Read<Expr<'a>> {
    let first = next(parts);
    Ok(match (first.as_rule(), first.as_str()) {
        (Rule::cast, _) => Expr::Cast(scalar(&next(&mut first.into_inner())), operand(parts)?.into()),
        (Rule::prefix, "+") => Expr::Binary(BinaryOp::Add, [Expr::Number(0, Scalar::INT), operand(parts)?].into()),
        (Rule::prefix, "-") => Expr::Unary(UnaryOp::Negate, operand(parts)?.into()),
        (Rule::prefix, "~") => Expr::Unary(UnaryOp::Complement, operand(parts)?.into()),
        (Rule::prefix, _) => Expr::Unary(UnaryOp::Not, operand(parts)?.into()),
        _ => parts
            .try_fold(expr(first)?, |receiver, method| call(Some(receiver), &mut method.into_inner().peekable()))?,
    })
}

fn call<'a>(receiver: Option<Expr<'a>>, parts: &mut Peekable<Pairs<'a, Rule>>) -> Read<Expr<'a>> {
    let name = next(parts).as_str();
    let templates = parts.next_if(|part| part.as_rule() == Rule::templates).into_iter().flat_map(Pair::into_inner);
    let templates = templates.map(template).collect::<Read<_>>()?;
    let arguments = next(parts).into_inner().map(expr).collect::<Read<_>>()?;
    Ok(Expr::Call(Call { receiver, name, templates, arguments }.into()))
}

fn template(pair: Pair<'_, Rule>) -> Read<Template> {
    if pair.as_rule() == Rule::scalar {
        return Ok(Template::Type(scalar(&pair)));
    }
    let (text, mut sum, mut sign) = (pair.as_str(), 0_i128, 1);
    for part in pair.into_inner() {
        match part.as_str() {
            "+" => sign = 1,
            "-" => sign = -1,
            digits => sum += sign * i128::from(literal(digits)?.0),
        }
    }
    let number = u32::try_from(sum).ok().filter(|&number| number <= 64);
    number.map(Template::Number).ok_or_else(|| Unreadable(format!("has `{}` as a count of bits", text.trim())))
}

fn number(text: &str) -> Read<Expr<'static>> {
    literal(text).map(|(value, ty)| Expr::Number(value, ty))
}

/// Its type is the first that holds it. A `long` is refused, because its width depends on where LLVM is built.
fn literal(text: &str) -> Read<(u64, Scalar)> {
    let plain = text.replace('\'', "").to_ascii_lowercase();
    let digits = plain.trim_end_matches(['u', 'l']);
    let (is_unsigned, least) = match &plain[digits.len()..] {
        "" => (false, Some(32)),
        "u" => (true, Some(32)),
        "ll" => (false, Some(64)),
        "ull" | "llu" => (true, Some(64)),
        _ => (false, None),
    };
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    let typed = u64::from_str_radix(digits, radix).ok().zip(least).and_then(|(value, least)| {
        let mut types = [32, 64].into_iter().flat_map(|bits| [true, false].map(|is_signed| Scalar { bits, is_signed }));
        let is_allowed =
            |ty: &Scalar| ty.bits >= least && if ty.is_signed { !is_unsigned } else { is_unsigned || radix != 10 };
        let ty = types.find(|ty| is_allowed(ty) && u128::from(value) >> (ty.bits - u32::from(ty.is_signed)) == 0)?;
        Some((value, ty))
    });
    typed.ok_or_else(|| Unreadable(format!("has the number `{text}`, whose type is not known")))
}
