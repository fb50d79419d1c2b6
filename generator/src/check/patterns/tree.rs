//! One side of a pattern as a tree, with its fragments expanded.

use isakit_dsl::{DagArg, Record, Span, Value};

#[derive(Clone)]
pub(super) enum Tree<'a> {
    Apply { operator: Record<'a>, args: Vec<Tree<'a>>, place: Option<Span> },
    Leaf { value: Value<'a>, name: Option<&'a str>, place: Option<Span> },
}

impl<'a> Tree<'a> {
    /// A variable with no type.
    pub fn variable(name: Option<&'a str>) -> Self {
        Self::Leaf { value: Value::Unset, name, place: None }
    }

    pub fn leaf(arg: &DagArg<'a>) -> Self {
        Self::Leaf { value: arg.value, name: arg.name, place: arg.place() }
    }

    /// Where the operator or the leaf is written.
    pub fn place(&self) -> Option<Span> {
        let (Self::Apply { place, .. } | Self::Leaf { place, .. }) = self;
        *place
    }

    /// Where the first leaf of this name is written.
    pub fn place_of(&self, wanted: &str) -> Option<Span> {
        match self {
            Self::Apply { args, .. } => args.iter().find_map(|arg| arg.place_of(wanted)),
            Self::Leaf { name, place, .. } => place.filter(|_| *name == Some(wanted)),
        }
    }

    /// The records that it applies.
    pub fn records(&self) -> Vec<Record<'a>> {
        match self {
            Self::Apply { operator, args, .. } => args.iter().flat_map(Self::records).chain([*operator]).collect(),
            Self::Leaf { .. } => Vec::new(),
        }
    }

    pub fn has_name(&self, wanted: &str) -> bool {
        match self {
            Self::Apply { args, .. } => args.iter().any(|arg| arg.has_name(wanted)),
            Self::Leaf { name, .. } => *name == Some(wanted),
        }
    }

    /// The same, with the number 0 for each leaf that has such a name.
    pub fn with_zero_for(&self, is_zero: &impl Fn(&str) -> bool) -> Self {
        match self {
            Self::Apply { operator, args, place } => Self::Apply {
                operator: *operator,
                args: args.iter().map(|arg| arg.with_zero_for(is_zero)).collect(),
                place: *place,
            },
            Self::Leaf { name: Some(name), place, .. } if is_zero(name) => {
                Self::Leaf { value: Value::Int(0), name: None, place: *place }
            }
            Self::Leaf { .. } => self.clone(),
        }
    }

    /// The name of a leaf, through any casts.
    pub fn name(&self) -> Option<&'a str> {
        match self {
            Self::Apply { operator, args, .. } => args.first().filter(|_| operator.is_a("ValueType"))?.name(),
            Self::Leaf { name, .. } => *name,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Apply { args, .. } => 1 + args.iter().map(Self::size).sum::<usize>(),
            Self::Leaf { .. } => 1,
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Apply { args, .. } => 1 + args.iter().map(Self::depth).max().unwrap_or(0),
            Self::Leaf { .. } => 0,
        }
    }

    /// Gives a name to a leaf, through any casts.
    pub fn named(self, name: Option<&'a str>) -> Result<Self, String> {
        match (self, name) {
            (tree, None) => Ok(tree),
            (Self::Leaf { value, name: None, place }, name) => Ok(Self::Leaf { value, name, place }),
            (Self::Apply { operator, mut args, place }, name) if operator.is_a("ValueType") && args.len() == 1 => {
                args = args.pop().map(|arg| arg.named(name)).into_iter().collect::<Result<_, _>>()?;
                Ok(Self::Apply { operator, args, place })
            }
            (_, Some(name)) => Err(format!("`${name}` names a whole subtree, and only a leaf can have a name")),
        }
    }
}
