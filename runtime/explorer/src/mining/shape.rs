//! A tree with its registers and constants taken out, so that places which compute alike can be gathered.

use isakit_compiler::internal::Op;

use super::expr::{Expr, ValueId};

/// What an instruction does with its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Value,
    Store,
    /// It jumps if the tree, a comparison, holds. Its last constant is the distance.
    Branch,
    /// The tree is an access to a bare pointer, and the last constant is then added to that.
    Advance,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Node(Op, Vec<Part>),
    Input(usize),
    Literal(i64),
    Slot(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub kind: Kind,
    pub root: Part,
    pub inputs: usize,
}

/// What fills a shape at one place.
#[derive(Default)]
pub struct Filling {
    pub values: Vec<ValueId>,
    pub constants: Vec<i64>,
}

/// What a constant is for, which decides how wide an immediate for it is worth making.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Amount,
    Distance,
    Other,
}

impl Shape {
    /// `last` is the distance of a branch, or the step of a pointer.
    pub fn of(kind: Kind, tree: &Expr, last: Option<i64>) -> (Self, Filling) {
        let mut filling = Filling::default();
        let root = filling.part(&ordered(tree));
        filling.constants.extend(last);
        (Self { kind, root, inputs: filling.values.len() }, filling)
    }

    /// By slot.
    pub fn roles(&self) -> Vec<Role> {
        fn add(part: &Part, role: Role, roles: &mut Vec<Role>) {
            match part {
                Part::Slot(_) => roles.push(role),
                Part::Node(op, operands) => operands.iter().enumerate().for_each(|(index, operand)| {
                    add(
                        operand,
                        if index == 1 && (op.shifts() || *op == Op::Rotr) { Role::Amount } else { Role::Other },
                        roles,
                    );
                }),
                Part::Input(_) | Part::Literal(_) => {}
            }
        }
        let mut roles = Vec::new();
        add(&self.root, Role::Other, &mut roles);
        roles.extend(match self.kind {
            Kind::Branch => Some(Role::Distance),
            Kind::Advance => Some(Role::Other),
            Kind::Value | Kind::Store => None,
        });
        roles
    }

    pub fn has_result(&self) -> bool {
        match (self.kind, &self.root) {
            (Kind::Advance, Part::Node(op, _)) => !op.has_no_type() && *op != Op::Store,
            (kind, _) => kind == Kind::Value,
        }
    }

    /// Whether one of its inputs must share the result's register.
    pub fn is_tied(&self) -> bool {
        self.kind == Kind::Value && self.inputs > 2
    }

    /// How many fields it has for registers.
    pub fn registers(&self) -> usize {
        self.inputs + usize::from(self.has_result() && !self.is_tied())
    }
}

impl Filling {
    fn part(&mut self, tree: &Expr) -> Part {
        match *tree {
            Expr::Node(op, ref operands) => Part::Node(op, operands.iter().map(|it| self.part(it)).collect()),
            Expr::Literal(value) => Part::Literal(value),
            Expr::Constant(value) => {
                self.constants.push(value);
                Part::Slot(self.constants.len() - 1)
            }
            Expr::Value(value) => Part::Input(self.values.iter().position(|&it| it == value).unwrap_or_else(|| {
                self.values.push(value);
                self.values.len() - 1
            })),
        }
    }
}

/// With the operands of each commutative node in an order that depends first on their form, and then on their constants.
fn ordered(tree: &Expr) -> Expr {
    let Expr::Node(op, operands) = tree else { return tree.clone() };
    let mut operands: Vec<_> = operands.iter().map(ordered).collect();
    if op.commutes() || matches!(op, Op::Seteq | Op::Setne) {
        operands.sort_by_cached_key(|operand| [false, true].map(|keeps_constants| blurred(operand, keeps_constants)));
    }
    Expr::Node(*op, operands)
}

fn blurred(tree: &Expr, keeps_constants: bool) -> Expr {
    match tree {
        Expr::Node(op, operands) => Expr::Node(*op, operands.iter().map(|it| blurred(it, keeps_constants)).collect()),
        Expr::Value(_) => Expr::Value(ValueId(0)),
        Expr::Constant(_) if !keeps_constants => Expr::Constant(0),
        _ => tree.clone(),
    }
}
