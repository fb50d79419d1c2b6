//! Translates the C++ of a leaf or a transform into a code block, with C++'s rules for integers.
//!
//! The block is straight-line: each operation gets a `let`, and both arms of an `if` run. Nothing in it can trap.

mod calls;
mod operators;
#[cfg(test)]
mod tests;

use isakit_dsl::cxx::{self, Expr, Scalar, Statement, Unreadable};
use isakit_ir::Width;

pub(crate) use self::calls::{KnownFunction, Slot};

type Read<T> = Result<T, Unreadable>;

/// How the code knows the constant that it is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// `int64_t Imm`
    Integer,
    /// `APInt Imm`
    ApInt,
    /// `ConstantSDNode *N`
    Node,
}

/// What the code returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Test,
    /// A node, which `CurDAG` makes of a number.
    Transform,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Scalar(Scalar),
    /// Of this many bits. It is never promoted.
    ApInt(u32),
    /// A constant's node, of this many bits.
    Node(u32),
}

impl Type {
    fn bits(self) -> u32 {
        match self {
            Self::Scalar(Scalar { bits, .. }) | Self::ApInt(bits) | Self::Node(bits) => bits,
        }
    }
}

/// What one `let` of the block names.
#[derive(Clone, Copy)]
struct Value {
    index: usize,
    ty: Type,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "t{}", self.index)
    }
}

struct Variable<'a> {
    name: &'a str,
    value: Value,
}

struct Translator<'a> {
    functions: &'a [KnownFunction],
    purpose: Purpose,
    word: Width,
    /// That of the constant.
    width: Width,
    lines: Vec<String>,
    /// The innermost comes last.
    variables: Vec<Variable<'a>>,
    /// Each `return` in order, after the condition under which it is reached.
    results: Vec<[Value; 2]>,
}

/// A block in `Imm`, which has `width` bits.
pub(crate) fn translate(
    text: &str,
    (subject, width): (Subject, Width),
    purpose: Purpose,
    functions: &[KnownFunction],
    word: Width,
) -> Read<String> {
    let (lines, variables, results) = Default::default();
    let mut this = Translator { functions, purpose, word, width, lines, variables, results };
    let (name, value) = match subject {
        Subject::Integer => ("Imm", this.bind(Type::Scalar(Scalar { bits: 64, is_signed: true }), "sext(Imm, 64)")),
        Subject::ApInt => ("Imm", this.bind(Type::ApInt(width.bits()), "Imm")),
        Subject::Node => ("N", this.bind(Type::Node(width.bits()), "Imm")),
    };
    this.variables.push(Variable { name, value });
    let always = this.truth("1");
    if !this.statement(&Statement::Block(cxx::body(text)?), always)? {
        return Err(Unreadable("may end without a `return`".to_owned()));
    }
    let mut results = std::mem::take(&mut this.results).into_iter().rev();
    let [_, mut result] = results.next().expect("the code has returned");
    for [is_reached, value] in results {
        if value.ty != result.ty {
            return Err(Unreadable("returns constants of two types".to_owned()));
        }
        result = this.choose(is_reached, value, result);
    }
    Ok(format!("{}\n{result}", this.lines.join("\n")))
}

impl<'a> Translator<'a> {
    fn bind(&mut self, ty: Type, code: impl std::fmt::Display) -> Value {
        let value = Value { index: self.lines.len(), ty };
        self.lines.push(format!("let {value}: bits<{}> = {code};", ty.bits()));
        value
    }

    fn truth(&mut self, code: impl std::fmt::Display) -> Value {
        self.bind(Type::Scalar(Scalar::BOOL), code)
    }

    fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.bind(then.ty, format!("if {condition} {{ {then} }} else {{ {otherwise} }}"))
    }

    fn variable(&self, name: &str) -> Read<usize> {
        let index = self.variables.iter().rposition(|variable| variable.name == name);
        index.ok_or_else(|| Unreadable(format!("names `{name}`, which is not known")))
    }

    /// Whether it always returns. It runs where `guard` holds, unless an earlier `return` has been reached.
    fn statement(&mut self, statement: &Statement<'a>, guard: Value) -> Read<bool> {
        match statement {
            Statement::Declare(ty, name, value) => {
                let value = self.expr(value)?;
                let value = ty.map_or(Ok(value), |ty| self.convert(value, ty))?;
                self.variables.push(Variable { name, value });
            }
            Statement::Assign(name, value) => {
                let (index, value) = (self.variable(name)?, self.expr(value)?);
                let old = self.variables[index].value;
                let value = self.convert(value, operators::scalar(old)?)?;
                self.variables[index].value = self.choose(guard, value, old);
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.condition(condition)?;
                let guards = [self.truth(format!("{guard} & {holds}")), self.truth(format!("{guard} & ~{holds}"))];
                let returns = self.scoped(std::slice::from_ref(then), guards[0])?;
                let otherwise = otherwise.as_deref().map_or(&[][..], std::slice::from_ref);
                return Ok(self.scoped(otherwise, guards[1])? && returns);
            }
            Statement::Block(statements) => return self.scoped(statements, guard),
            Statement::Return(value) => {
                let value = if self.purpose == Purpose::Test { self.condition(value)? } else { self.new_node(value)? };
                self.results.push([guard, value]);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn scoped(&mut self, statements: &[Statement<'a>], guard: Value) -> Read<bool> {
        let (outer, mut returns) = (self.variables.len(), false);
        for statement in statements {
            returns = returns || self.statement(statement, guard)?;
        }
        self.variables.truncate(outer);
        Ok(returns)
    }

    fn condition(&mut self, expr: &Expr<'a>) -> Read<Value> {
        let value = self.expr(expr)?;
        self.convert(value, Scalar::BOOL)
    }

    fn expr(&mut self, expr: &Expr<'a>) -> Read<Value> {
        Ok(match expr {
            Expr::Number(number, ty) => self.bind(Type::Scalar(*ty), number),
            Expr::Name("true") => self.truth(1),
            Expr::Name("false") => self.truth(0),
            Expr::Name(name) => self.variables[self.variable(name)?].value,
            Expr::Unary(op, operand) => {
                let operand = self.expr(operand)?;
                self.unary(*op, operand)?
            }
            Expr::Binary(op, sides) => {
                let sides = [self.expr(&sides[0])?, self.expr(&sides[1])?];
                self.binary(*op, sides)?
            }
            Expr::Choice(parts) => {
                let (holds, arms) = (self.condition(&parts[0])?, [self.expr(&parts[1])?, self.expr(&parts[2])?]);
                let [then, otherwise] = if arms[0].ty == arms[1].ty { arms } else { self.balance(arms)? };
                self.choose(holds, then, otherwise)
            }
            Expr::Cast(ty, operand) => {
                let operand = self.expr(operand)?;
                self.convert(operand, *ty)?
            }
            Expr::Call(call) => self.call(call)?,
        })
    }
}
