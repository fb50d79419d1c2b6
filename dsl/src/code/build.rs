//! Turns the grammar's matches into the tree, applying precedence and capping the tree's height.

use std::iter::Peekable;
use std::num::IntErrorKind;

use pest::iterators::{Pair, Pairs};

use super::{BinaryOp, Block, Expr, ExprKind, Function, Name, Parameter, Rule, Source, Statement, UnaryOp};
use crate::{Diagnostic, Span};

/// Enough for a chain with one term for each bit of the widest value.
const TALLEST: usize = 160;

type Built<T> = Result<T, Diagnostic>;
type Match<'a> = Pair<'a, Rule>;

pub(super) fn body<'a>(source: Source<'a>, pairs: Pairs<'a, Rule>) -> Built<Block<'a>> {
    Builder(source).statements(pairs, source.span)
}

pub(super) fn functions<'a>(source: Source<'a>, pairs: Pairs<'a, Rule>) -> Built<Vec<Function<'a>>> {
    pairs.filter(|pair| pair.as_rule() == Rule::function).map(|pair| Builder(source).function(&pair)).collect()
}

#[derive(Clone, Copy)]
struct Builder<'a>(Source<'a>);

impl<'a> Builder<'a> {
    fn span(self, pair: &Match) -> Span {
        self.0.place(pair.as_span().start()..pair.as_span().end())
    }

    fn name(self, pair: &Match<'a>) -> Name<'a> {
        Name { text: pair.as_str(), span: self.span(pair) }
    }

    fn function(self, pair: &Match<'a>) -> Built<Function<'a>> {
        let parameter = |pair| {
            Ok(Parameter { name: self.name(&child(&pair, Rule::name)), width: self.bits(&child(&pair, Rule::bits))? })
        };
        Ok(Function {
            name: self.name(&child(pair, Rule::name)),
            parameters: children(pair, Rule::parameter).map(parameter).collect::<Built<_>>()?,
            result: self.bits(&child(pair, Rule::bits))?,
            body: self.block(child(pair, Rule::block))?,
        })
    }

    fn bits(self, pair: &Match<'a>) -> Built<Expr<'a>> {
        self.expression(child(pair, Rule::width))
    }

    fn block(self, pair: Match<'a>) -> Built<Block<'a>> {
        let span = self.span(&pair);
        self.statements(pair.into_inner(), span)
    }

    fn statements(self, pairs: Pairs<'a, Rule>, span: Span) -> Built<Block<'a>> {
        let is_end = |pair: &Match| matches!(pair.as_rule(), Rule::open_brace | Rule::close_brace | Rule::EOI);
        let mut pairs = pairs.filter(|pair| !is_end(pair)).peekable();
        let mut block = Block { statements: Vec::new(), value: None, span };
        while let Some(pair) = pairs.next() {
            let is_value = pairs.peek().is_none() && children(&pair, Rule::semicolon).next().is_none();
            match self.statement(&pair)? {
                Statement::Expr(value) if is_value => block.value = Some(Box::new(value)),
                statement => block.statements.push(statement),
            }
        }
        Ok(block)
    }

    fn statement(self, pair: &Match<'a>) -> Built<Statement<'a>> {
        let mut expressions = children(pair, Rule::expression).map(|pair| self.expression(pair));
        let mut expression = || required(expressions.next());
        let body = || self.block(child(pair, Rule::block));
        Ok(match pair.as_rule() {
            Rule::declaration => Statement::Declare {
                mutable: pair.as_str().starts_with("var"),
                name: self.name(&child(pair, Rule::name)),
                width: children(pair, Rule::bits).next().map(|bits| self.bits(&bits)).transpose()?,
                value: expression()?,
            },
            Rule::for_loop => {
                let index = self.name(&child(pair, Rule::name));
                Statement::For { index, start: expression()?, end: expression()?, body: body()? }
            }
            Rule::while_loop => Statement::While { condition: expression()?, body: body()? },
            Rule::braced => Statement::Expr(self.primary(required(pair.clone().into_inner().next()))?),
            _ if children(pair, Rule::equals).next().is_some() => {
                Statement::Assign { target: expression()?, value: expression()? }
            }
            _ => Statement::Expr(expression()?),
        })
    }

    fn expression(self, pair: Match<'a>) -> Built<Expr<'a>> {
        self.chain(&mut pair.into_inner().peekable(), 0)
    }

    /// Reads an operand, and the operators after it that bind more tightly than `floor`.
    fn chain(self, pairs: &mut Peekable<Pairs<'a, Rule>>, floor: u8) -> Built<Expr<'a>> {
        let mut left = self.operand(required(pairs.next()))?;
        let mut compared = false;
        while let Some(pair) = pairs.next_if(|pair| operator(pair).precedence() > floor) {
            let (op, at) = (operator(&pair), self.span(&pair));
            let compares = op.precedence() == BinaryOp::Eq.precedence();
            if compares && compared {
                return Err(Diagnostic::error(at, "comparisons cannot be chained")
                    .help("join them with `&&`, or put one in parentheses"));
            }
            compared = compares;
            let right = self.chain(pairs, op.precedence())?;
            let span = join(left.span, right.span);
            left = node(ExprKind::Binary(op, at, Box::new([left, right])), span)?;
        }
        Ok(left)
    }

    fn operand(self, pair: Match<'a>) -> Built<Expr<'a>> {
        let mut pairs = pair.into_inner().peekable();
        let prefixes: Vec<_> = std::iter::from_fn(|| pairs.next_if(|pair| pair.as_rule() == Rule::prefix)).collect();
        let mut value = self.primary(required(pairs.next()))?;
        for suffix in pairs {
            let span = join(value.span, self.span(&suffix));
            let mut inner = children(&suffix, Rule::expression).map(|pair| self.expression(pair));
            let kind = match value.kind {
                ExprKind::Name(name) if suffix.as_rule() == Rule::arguments => {
                    ExprKind::Call(name, inner.collect::<Built<_>>()?)
                }
                _ => match (required(inner.next())?, inner.next()) {
                    (high, Some(low)) => ExprKind::Slice(Box::new([value, high, low?])),
                    (index, None) => ExprKind::Index(Box::new([value, index])),
                },
            };
            value = node(kind, span)?;
        }
        prefixes.iter().try_rfold(value, |value, prefix| {
            let op = match prefix.as_str() {
                "-" => UnaryOp::Negate,
                "~" => UnaryOp::Complement,
                _ => UnaryOp::Not,
            };
            let span = join(self.span(prefix), value.span);
            node(ExprKind::Unary(op, Box::new(value)), span)
        })
    }

    fn primary(self, pair: Match<'a>) -> Built<Expr<'a>> {
        let span = self.span(&pair);
        match pair.as_rule() {
            Rule::number => node(ExprKind::Number(number(pair.as_str(), span)?), span),
            Rule::name => node(ExprKind::Name(self.name(&pair)), span),
            Rule::block => node(ExprKind::Block(self.block(pair)?), span),
            Rule::group => Ok(Expr { span, ..self.expression(child(&pair, Rule::expression))? }),
            _ => self.choice(&pair),
        }
    }

    /// Nests a flat `if`, `else if`, `else` from its end.
    fn choice(self, pair: &Match<'a>) -> Built<Expr<'a>> {
        let heads: Vec<_> = children(pair, Rule::if_word).zip(children(pair, Rule::expression)).collect();
        let mut blocks: Vec<_> = children(pair, Rule::block).collect();
        let end = self.span(required(blocks.last()));
        let mut rest = blocks.drain(heads.len()..).next().map(|last| self.block(last)).transpose()?;
        for ((word, condition), then) in heads.into_iter().zip(blocks).rev() {
            let span = join(self.span(&word), end);
            let choice = node(ExprKind::If(Box::new(self.expression(condition)?), self.block(then)?, rest), span)?;
            rest = Some(Block { statements: Vec::new(), value: Some(Box::new(choice)), span });
        }
        Ok(*required(rest.and_then(|block| block.value)))
    }
}

fn node(kind: ExprKind<'_>, span: Span) -> Built<Expr<'_>> {
    let tallest = |parts: &[Expr]| parts.iter().map(|part| part.height).max().unwrap_or(0);
    let below = match &kind {
        ExprKind::Number(_) | ExprKind::Name(_) => 0,
        ExprKind::Unary(_, operand) => operand.height,
        ExprKind::Binary(_, _, parts) | ExprKind::Index(parts) => tallest(&**parts),
        ExprKind::Slice(parts) => tallest(&**parts),
        ExprKind::Call(_, arguments) => tallest(arguments),
        ExprKind::If(condition, then, otherwise) => {
            otherwise.iter().chain([then]).map(height).fold(condition.height, usize::max)
        }
        ExprKind::Block(block) => height(block),
    };
    if below >= TALLEST {
        return Err(Diagnostic::error(span, format!("this chains more than {TALLEST} operations"))
            .help("name some of its parts with `let`, or write a `for` loop"));
    }
    Ok(Expr { kind, span, height: below + 1 })
}

fn height(block: &Block) -> usize {
    let statements = block.statements.iter().map(|statement| match statement {
        Statement::Declare { width, value, .. } => value.height.max(width.as_ref().map_or(0, |width| width.height)),
        Statement::Assign { target, value } => target.height.max(value.height),
        Statement::For { start, end, body, .. } => start.height.max(end.height).max(height(body) + 1),
        Statement::While { condition, body } => condition.height.max(height(body) + 1),
        Statement::Expr(value) => value.height,
    });
    statements.chain(block.value.iter().map(|value| value.height)).max().unwrap_or(0)
}

fn number(text: &str, span: Span) -> Built<u128> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, 10),
    };
    u128::from_str_radix(&digits.replace('_', ""), radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => Diagnostic::error(span, "this number needs more than 128 bits"),
        _ => {
            Diagnostic::error(span, format!("`{text}` is not a number")).help("write one as `42`, `0x2a` or `0b101010`")
        }
    })
}

fn operator(pair: &Match) -> BinaryOp {
    required(BinaryOp::from_symbol(pair.as_str()))
}

fn join(first: Span, last: Span) -> Span {
    Span::new(first.file(), first.range().start..last.range().end)
}

fn children<'a>(pair: &Match<'a>, rule: Rule) -> impl Iterator<Item = Match<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn child<'a>(pair: &Match<'a>, rule: Rule) -> Match<'a> {
    required(children(pair, rule).next())
}

fn required<T>(part: Option<T>) -> T {
    part.expect("the grammar requires this part")
}
