//! The bang operators: their names, and how many operands each takes.

use std::ops::RangeInclusive;

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    And,
    Cast,
    Con,
    Cond,
    Dag,
    Div,
    Empty,
    Eq,
    Exists(Type),
    Filter,
    Find,
    Foldl,
    Foreach,
    Ge,
    GetDagArg,
    GetDagName,
    GetDagOperator,
    GetDagOpName,
    Gt,
    Head,
    If,
    Initialized,
    Instances,
    Interleave,
    IsA(Type),
    Le,
    ListConcat,
    ListFlatten,
    ListRemove,
    ListSplat,
    LogTwo,
    Lt,
    Match,
    Mul,
    Ne,
    Not,
    Or,
    Range,
    Repr,
    SetDagArg,
    SetDagName,
    SetDagOperator,
    SetDagOpName,
    Shl,
    Size,
    Sra,
    Srl,
    StrConcat,
    Sub,
    Subst,
    Substr,
    Tail,
    ToLower,
    ToUpper,
    Xor,
    /// `list[index]`
    Element,
    /// `list[indices]`
    Slice,
    /// `first...last` in a slice.
    Through,
}

const MANY: usize = usize::MAX;

/// Sorted by name.
const TABLE: &[(&str, Op, RangeInclusive<usize>)] = &[
    ("!add", Op::Add, 2..=MANY),
    ("!and", Op::And, 2..=MANY),
    ("!cast", Op::Cast, 1..=1),
    ("!con", Op::Con, 2..=MANY),
    ("!cond", Op::Cond, 2..=MANY),
    ("!dag", Op::Dag, 3..=3),
    ("!div", Op::Div, 2..=2),
    ("!empty", Op::Empty, 1..=1),
    ("!eq", Op::Eq, 2..=2),
    ("!exists", Op::Exists(Type::RECORD), 1..=1),
    ("!filter", Op::Filter, 3..=3),
    ("!find", Op::Find, 2..=3),
    ("!foldl", Op::Foldl, 5..=5),
    ("!foreach", Op::Foreach, 3..=3),
    ("!ge", Op::Ge, 2..=2),
    ("!getdagarg", Op::GetDagArg, 2..=2),
    ("!getdagname", Op::GetDagName, 2..=2),
    ("!getdagop", Op::GetDagOperator, 1..=1),
    ("!getdagopname", Op::GetDagOpName, 1..=1),
    ("!gt", Op::Gt, 2..=2),
    ("!head", Op::Head, 1..=1),
    ("!if", Op::If, 3..=3),
    ("!initialized", Op::Initialized, 1..=1),
    ("!instances", Op::Instances, 0..=1),
    ("!interleave", Op::Interleave, 2..=2),
    ("!isa", Op::IsA(Type::RECORD), 1..=1),
    ("!le", Op::Le, 2..=2),
    ("!listconcat", Op::ListConcat, 2..=MANY),
    ("!listflatten", Op::ListFlatten, 1..=1),
    ("!listremove", Op::ListRemove, 2..=2),
    ("!listsplat", Op::ListSplat, 2..=2),
    ("!logtwo", Op::LogTwo, 1..=1),
    ("!lt", Op::Lt, 2..=2),
    ("!match", Op::Match, 2..=2),
    ("!mul", Op::Mul, 2..=MANY),
    ("!ne", Op::Ne, 2..=2),
    ("!not", Op::Not, 1..=1),
    ("!or", Op::Or, 2..=MANY),
    ("!range", Op::Range, 1..=3),
    ("!repr", Op::Repr, 1..=1),
    ("!setdagarg", Op::SetDagArg, 3..=3),
    ("!setdagname", Op::SetDagName, 3..=3),
    ("!setdagop", Op::SetDagOperator, 2..=2),
    ("!setdagopname", Op::SetDagOpName, 2..=2),
    ("!shl", Op::Shl, 2..=2),
    ("!size", Op::Size, 1..=1),
    ("!sra", Op::Sra, 2..=2),
    ("!srl", Op::Srl, 2..=2),
    ("!strconcat", Op::StrConcat, 2..=MANY),
    ("!sub", Op::Sub, 2..=2),
    ("!subst", Op::Subst, 3..=3),
    ("!substr", Op::Substr, 2..=3),
    ("!tail", Op::Tail, 1..=1),
    ("!tolower", Op::ToLower, 1..=1),
    ("!toupper", Op::ToUpper, 1..=1),
    ("!xor", Op::Xor, 2..=MANY),
];

impl Op {
    /// The operator that is spelt so, and how many operands it takes.
    pub fn named(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
        let (_, op, operands) = &TABLE[TABLE.binary_search_by_key(&name, |entry| entry.0).ok()?];
        Some((*op, operands.clone()))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        let is_same = |op: &Self| std::mem::discriminant(op) == std::mem::discriminant(&self);
        TABLE.iter().find(|entry| is_same(&entry.1)).map_or("[...]", |entry| entry.0)
    }

    /// How many of the first operands are variables that the operator binds in its last one.
    pub fn binds(self) -> usize {
        match self {
            Self::Foreach | Self::Filter => 1,
            Self::Foldl => 2,
            _ => 0,
        }
    }
}
