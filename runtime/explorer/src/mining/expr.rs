//! What some instructions compute, as a tree in a canonical form.

use isakit_compiler::internal::Op;

/// A value in one block: a register at its start, or an instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr {
    /// An operator that associates has all the terms of its chain, with any constant last.
    Node(Op, Vec<Expr>),
    Value(ValueId),
    /// It is part of what an instruction means, as the mask of a shift's amount is.
    Literal(i64),
    /// It comes from an immediate, and so may be one again.
    Constant(i64),
}

impl Expr {
    fn number(&self) -> Option<i64> {
        if let Self::Literal(value) | Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// Folds constants, joins chains and finds rotations, on words of so many bits.
    pub fn node(op: Op, mut operands: Vec<Self>, word: u32) -> Self {
        let wrapped = |value: i64| Self::Constant(value << (64 - word) >> (64 - word));
        if op.associates() {
            let terms = operands.into_iter().flat_map(|it| match it {
                Self::Node(own, terms) if own == op => terms,
                other => vec![other],
            });
            let (numbers, mut terms): (Vec<_>, Vec<_>) = terms.partition(|it| it.number().is_some());
            let folded =
                numbers.into_iter().reduce(|a, b| wrapped(fold(op, a.number().unwrap_or(0), b.number().unwrap_or(0))));
            terms.extend(
                folded.filter(|it| terms.is_empty() || *it != Self::Literal(0) || matches!(op, Op::And | Op::Mul)),
            );
            operands = if op == Op::Or { with_rotations(terms, word) } else { terms };
            if operands.len() == 1 {
                return operands.remove(0);
            }
        }
        match (op, operands.iter().map(Self::number).collect::<Option<Vec<_>>>().as_deref(), &operands[..]) {
            (Op::Shl, Some(&[value, amount]), _) => wrapped(value.wrapping_shl(amount as u32)),
            (Op::SextInreg, None, &[Self::Constant(value), Self::Node(Op::Narrow(bits), _)]) => {
                Self::Constant(value << (64 - bits) >> (64 - bits))
            }
            _ => Self::Node(op, operands),
        }
    }

    /// With another tree for some of its values.
    pub fn with(&self, tree: &impl Fn(ValueId) -> Option<Self>, word: u32) -> Self {
        match self {
            Self::Node(op, operands) => Self::node(*op, operands.iter().map(|it| it.with(tree, word)).collect(), word),
            Self::Value(value) => tree(*value).unwrap_or_else(|| self.clone()),
            _ => self.clone(),
        }
    }

    /// Calls `visit` on itself and all below it, from left to right.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Self)) {
        visit(self);
        if let Self::Node(_, operands) = self {
            operands.iter().for_each(|operand| operand.walk(visit));
        }
    }

    /// Each once, in the order in which they first come.
    pub fn values(&self) -> Vec<ValueId> {
        let mut values = Vec::new();
        self.walk(&mut |it| match it {
            Self::Value(value) if !values.contains(value) => values.push(*value),
            _ => {}
        });
        values
    }

    /// The operations on its longest path. A shift by a constant is only wiring, and a product counts twice.
    pub fn depth(&self) -> u32 {
        let Self::Node(op, operands) = self else { return 0 };
        let mut depths: Vec<_> = operands.iter().map(Self::depth).collect();
        let own = match op {
            Op::Shl | Op::Srl | Op::Sra | Op::Rotr | Op::And
                if operands.len() == 2 && operands[1].number().is_some() =>
            {
                0
            }
            Op::SextInreg | Op::Narrow(_) => 0,
            Op::Mul | Op::Mulhs | Op::Mulhu => 2,
            _ if op.is_access() && op.has_no_type() => 0,
            _ => 1,
        };
        // The shallowest terms of a chain are joined first.
        while depths.len() > 2 {
            depths.sort_unstable_by(|a, b| b.cmp(a));
            let joined = depths.drain(depths.len() - 2..).max().unwrap_or(0) + own;
            depths.push(joined);
        }
        depths.into_iter().max().unwrap_or(0) + own
    }
}

fn fold(op: Op, a: i64, b: i64) -> i64 {
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Mul => a.wrapping_mul(b),
        Op::And => a & b,
        Op::Or => a | b,
        _ => a ^ b,
    }
}

/// Joins the two shifts of each rotation among the terms of an `or`.
fn with_rotations(mut terms: Vec<Expr>, word: u32) -> Vec<Expr> {
    let shift = |term: &Expr, wanted: Op| match term {
        Expr::Node(op, operands) if *op == wanted => Some((operands[0].clone(), operands[1].number()?)),
        _ => None,
    };
    let halves = |terms: &[Expr]| {
        terms.iter().enumerate().find_map(|(right, term)| {
            let (value, amount) = shift(term, Op::Srl)?;
            let left =
                terms.iter().position(|it| shift(it, Op::Shl) == Some((value.clone(), i64::from(word) - amount)))?;
            Some((left, right, Expr::Node(Op::Rotr, vec![value, Expr::Constant(amount)])))
        })
    };
    while let Some((left, right, rotation)) = halves(&terms) {
        terms[right] = rotation;
        terms.remove(left);
    }
    terms
}
