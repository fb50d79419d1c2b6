//! The typed view of an instruction.

use super::words::{self, first_word, inside, items};
use super::{Arithmetic, Cast, Flags, FloatPredicate, Operand, Predicate, Type, Value};

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub result: Type<'a>,
    /// With its `@` or `%`. For inline asm, its constraints.
    pub callee: &'a str,
    /// The template of inline asm, with its quotes.
    pub template: Option<&'a str>,
    pub arguments: Vec<Operand<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Operation<'a> {
    /// The result has the operands' type.
    Arithmetic {
        op: Arithmetic,
        flags: Flags<'a>,
        operands: Vec<Operand<'a>>,
    },
    Compare {
        predicate: Predicate,
        left: Operand<'a>,
        right: Operand<'a>,
    },
    FloatCompare {
        predicate: FloatPredicate,
        operands: [Operand<'a>; 2],
    },
    Cast {
        op: Cast,
        flags: Flags<'a>,
        from: Operand<'a>,
        to: Type<'a>,
    },
    Select {
        condition: Operand<'a>,
        yes: Operand<'a>,
        no: Operand<'a>,
    },
    /// `is_plain` is false for an access that is volatile or atomic.
    Load {
        ty: Type<'a>,
        address: Operand<'a>,
        align: u32,
        is_plain: bool,
    },
    Store {
        value: Operand<'a>,
        address: Operand<'a>,
        align: u32,
        is_plain: bool,
    },
    /// `getelementptr`.
    Address {
        element: &'a str,
        base: Operand<'a>,
        indices: Vec<Operand<'a>>,
    },
    Call(Call<'a>),
    Other,
}

impl<'a> Operation<'a> {
    /// Whether it has the operands that its opcode needs. Whoever reads an operation relies on that.
    pub(super) fn is_well_typed(&self) -> bool {
        match self {
            Self::Arithmetic { op, operands, .. } => {
                operands.len() == if *op == Arithmetic::Fneg { 1 } else { 2 }
                    && operands.iter().all(|it| it.is_well_typed() && it.ty.may_be_number(op.takes_floats()))
            }
            Self::Compare { left, right, .. } => {
                !matches!(left.ty, Type::Float(_)) && left.is_well_typed() && right.is_well_typed()
            }
            Self::FloatCompare { operands, .. } => {
                operands.iter().all(|it| it.is_well_typed() && it.ty.may_be_number(true))
            }
            Self::Cast { op, from, to, .. } => from.is_well_typed() && op.may_convert(from.ty, *to),
            Self::Select { condition, yes, no } => {
                matches!(condition.ty, Type::Int(1) | Type::Other(_))
                    && yes.ty == no.ty
                    && [condition, yes, no].into_iter().all(Operand::is_well_typed)
            }
            Self::Load { address, .. } => address.is_well_typed(),
            Self::Store { value, address, .. } => value.is_well_typed() && address.is_well_typed(),
            Self::Address { base, indices, .. } => base.is_well_typed() && indices.iter().all(Operand::is_well_typed),
            Self::Call(call) => call.arguments.iter().all(Operand::is_well_typed),
            Self::Other => true,
        }
    }

    pub(super) fn parse(opcode: &str, rest: &'a str) -> Option<Self> {
        let (flags, rest) = Flags::take(rest);
        let mut parts = items(rest);
        let is_plain = !flags.has("volatile") && !flags.has("atomic");
        // The ordering of an atomic access follows its address.
        let address = |text: &'a str| match flags.has("atomic") {
            true => Operand::parse(text.split_once(" syncscope(").or_else(|| text.rsplit_once(' '))?.0),
            false => Operand::parse(text),
        };
        let align = |text: Option<&str>| text.and_then(|text| text.strip_prefix("align ")?.parse().ok()).unwrap_or(1);
        let beside = |first: Operand<'a>, text| Operand::new(first.ty, Value::parse(text));
        Some(match opcode {
            "call" | "invoke" | "callbr" => Self::Call(Call::parse(rest)?),
            "icmp" => {
                let (predicate, left) = first_word(parts.next()?);
                let left = Operand::parse(left)?;
                Self::Compare { predicate: Predicate::parse(predicate)?, left, right: beside(left, parts.next()?) }
            }
            "fcmp" => {
                let (predicate, left) = first_word(parts.next()?);
                let (predicate, left) = (FloatPredicate::parse(predicate)?, Operand::parse(left)?);
                Self::FloatCompare { predicate, operands: [left, beside(left, parts.next()?)] }
            }
            "select" => {
                let mut operand = || Operand::parse(parts.next()?);
                Self::Select { condition: operand()?, yes: operand()?, no: operand()? }
            }
            "load" => {
                let ty = Type::parse(parts.next()?);
                Self::Load { ty, address: address(parts.next()?)?, align: align(parts.next()), is_plain }
            }
            "store" => {
                let value = Operand::parse(parts.next()?)?;
                Self::Store { value, address: address(parts.next()?)?, align: align(parts.next()), is_plain }
            }
            "getelementptr" => {
                let (element, base) = (parts.next()?, Operand::parse(parts.next()?)?);
                Self::Address { element, base, indices: parts.map(Operand::parse).collect::<Option<_>>()? }
            }
            _ => match Cast::parse(opcode) {
                Some(op) => {
                    let (from, to) = rest.rsplit_once(" to ")?;
                    Self::Cast { op, flags, from: Operand::parse(from)?, to: Type::parse(to) }
                }
                None => {
                    let (op, first) = (Arithmetic::parse(opcode)?, Operand::parse(parts.next()?)?);
                    let operands = [first].into_iter().chain(parts.map(|text| beside(first, text))).collect();
                    Self::Arithmetic { op, flags, operands }
                }
            },
        })
    }
}

impl<'a> Call<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let all: Vec<_> = words::words(text).collect();
        let is_callee = |word: &&str| word.starts_with(['@', '%', '"']) && word.ends_with(')');
        let at = all.iter().position(is_callee)?;
        let length = match all[at].as_bytes()[0] {
            b'"' => all[at][1..].find('"')? + 2,
            sigil => words::names(all[at], sigil).next()?.len(),
        };
        let (callee, arguments) = all[at].split_at(length);
        let asm = all[..at].iter().position(|word| *word == "asm");
        // A variadic function's parameter types stand between its result and its name.
        let result = all[..asm.unwrap_or(at)].iter().rfind(|word| !word.starts_with('('))?;
        Some(Self {
            result: Type::parse(result),
            callee,
            template: asm.and_then(|_| all[at - 1].strip_suffix(',')),
            arguments: items(inside(arguments)?).map(Operand::parse).collect::<Option<_>>()?,
        })
    }
}
