//! Selection patterns, with fragments expanded and every value typed.

use index_vec::IndexVec;

use super::{
    Instruction, InstructionId, Intrinsic, IntrinsicId, Isa, OperandType, OperandTypeId, Place, RegisterId, ValueType,
};
use crate::code::Pure;

index_vec::define_index_type! { pub(crate) struct VariableId = u32; }

#[derive(Debug)]
pub(crate) struct Pattern {
    pub place: Place,
    pub variables: IndexVec<VariableId, Variable>,
    pub root: Root,
    pub from: Matched,
    pub to: Produced,
    /// Its parameters are the variables that are constants.
    pub condition: Option<Pure>,
    pub added_complexity: i64,
}

/// What the root of a pattern does beside giving its value, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Plain,
    /// It is an access that also gives its address plus its last operand, in the output at this position.
    Advance {
        output: usize,
    },
    Branch,
}

impl Pattern {
    /// The types of what a proof compares. An advanced address comes last.
    pub fn results(&self, intrinsics: &IndexVec<IntrinsicId, Intrinsic>, word: ValueType) -> Vec<ValueType> {
        match (&self.from, self.root) {
            (Matched::Variable(_) | Matched::Literal { .. }, _) => Vec::from_iter(self.from.ty(self, intrinsics)),
            (from, Root::Advance { .. }) => [from.results(intrinsics), vec![word]].concat(),
            (from, _) => from.results(intrinsics),
        }
    }

    /// The variables that code blocks see, in the order of their parameters.
    pub fn constants(&self) -> impl Iterator<Item = VariableId> {
        Variable::constants(&self.variables)
    }

    /// Whether some node of it takes or gives a vector.
    pub fn is_on_lanes(&self) -> bool {
        let is_vector = |matched: &Matched| match matched {
            Matched::Node { result, .. } => result.and_then(ValueType::vector).is_some(),
            Matched::Variable(id) => self.variables[*id].ty.vector().is_some() && !self.from.has_intrinsic(),
            _ => false,
        };
        self.from.nodes().into_iter().any(is_vector)
    }

    /// Whether a variable is the target of a `brcond`.
    pub fn is_label(&self, variable: VariableId) -> bool {
        let last = if let Matched::Node { operands, .. } = &self.from { operands.last() } else { None };
        self.root == Root::Branch && matches!(last, Some(Matched::Variable(id)) if *id == variable)
    }

    /// The intrinsic and its arguments, if the pattern asks nothing of a call but what its constants are.
    pub fn bare_call(&self) -> Option<(IntrinsicId, &[Matched])> {
        let Matched::Intrinsic { id, operands } = &self.from else { return None };
        let variables = operands.iter().filter(|operand| matches!(operand, Matched::Variable(_))).count();
        let literals = operands.iter().filter(|operand| matches!(operand, Matched::Literal { .. })).count();
        (variables + literals == operands.len() && variables == self.variables.len()).then_some((*id, operands))
    }

    /// Whether an input of one of its instructions is made of the constants that it matches.
    pub fn is_immediate(&self, input: &Produced) -> bool {
        match input {
            Produced::Variable(id) => matches!(self.variables[*id].kind, VariableKind::Constant { .. }),
            _ => matches!(input, Produced::Computed { .. }),
        }
    }

    /// Whether an operand of this type reads a constant with no sign. A builtin's argument keeps it, since it has
    /// been extended as its C type says.
    pub fn drops_sign_for(&self, ty: &OperandType) -> bool {
        ty.min >= 0 && self.bare_call().is_none()
    }

    /// How large a match is. The weights are LLVM's, so that an `AddedComplexity` from there means the same.
    pub fn complexity(&self) -> i64 {
        self.weight(&self.from).saturating_add(self.added_complexity)
    }

    fn weight(&self, matched: &Matched) -> i64 {
        match matched {
            Matched::Node { operands, .. } | Matched::Intrinsic { operands, .. } => {
                3 + operands.iter().map(|operand| self.weight(operand)).sum::<i64>()
            }
            Matched::Literal { .. } => 5,
            Matched::Variable(id) if matches!(self.variables[*id].kind, VariableKind::Constant { .. }) => 4,
            Matched::Variable(_) | Matched::Type(_) => 0,
        }
    }

    /// The types that a constant must be legal for: its leaf's, and those of the operands that it is put in.
    pub fn operand_types(
        &self,
        variable: VariableId,
        instructions: &IndexVec<InstructionId, Instruction>,
    ) -> Vec<OperandTypeId> {
        let mut types = match self.variables[variable].kind {
            VariableKind::Constant { operand, .. } => Vec::from_iter(operand),
            VariableKind::Value(_) => Vec::new(),
        };
        for (id, inputs) in self.to.instructions() {
            let instruction = &instructions[id];
            for (input, port) in inputs.iter().zip(&instruction.inputs) {
                let ty = instruction.operands[port.operand].ty;
                if matches!(input, Produced::Variable(used) if *used == variable) && !types.contains(&ty) {
                    types.push(ty);
                }
            }
        }
        types
    }
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Empty for a leaf with no name.
    pub name: String,
    pub ty: ValueType,
    pub kind: VariableKind,
}

impl Variable {
    pub fn constants(variables: &IndexVec<VariableId, Self>) -> impl Iterator<Item = VariableId> {
        let is_constant = |variable: &Self| matches!(variable.kind, VariableKind::Constant { .. });
        variables.iter_enumerated().filter(move |(_, variable)| is_constant(variable)).map(|(id, _)| id)
    }
}

#[derive(Debug)]
pub(crate) enum VariableKind {
    /// Any value, in a register of this class if one is given.
    Value(Option<OperandTypeId>),
    /// A constant, which is a legal value of `operand` and satisfies `predicate`, where those are given.
    Constant { operand: Option<OperandTypeId>, predicate: Option<Pure> },
}

/// How many instructions a compiler spends on some nodes by itself.
#[derive(Debug)]
pub(crate) struct Cost {
    pub nodes: Vec<String>,
    pub operands: isakit_runtime::rule::Operands,
    /// It holds if `-march` has one of these, or if there are none.
    pub extensions: Vec<String>,
    pub count: i64,
    pub per_byte: i64,
}

/// What a pattern looks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Matched {
    Node {
        name: String,
        commutative: bool,
        result: Option<ValueType>,
        operands: Vec<Matched>,
    },
    Intrinsic {
        id: IntrinsicId,
        operands: Vec<Matched>,
    },
    Variable(VariableId),
    Literal {
        value: i64,
        ty: ValueType,
    },
    /// The narrow type of a `sext_inreg`.
    Type(ValueType),
}

impl Matched {
    /// The types that a node or an intrinsic gives.
    pub fn results(&self, intrinsics: &IndexVec<IntrinsicId, Intrinsic>) -> Vec<ValueType> {
        match self {
            Self::Node { result, .. } => Vec::from_iter(*result),
            Self::Intrinsic { id, .. } => intrinsics[*id].results.iter().filter_map(|ty| ty.value).collect(),
            _ => Vec::new(),
        }
    }

    /// The type of its first result.
    pub fn ty(&self, pattern: &Pattern, intrinsics: &IndexVec<IntrinsicId, Intrinsic>) -> Option<ValueType> {
        match self {
            Self::Variable(id) => Some(pattern.variables[*id].ty),
            Self::Literal { ty, .. } | Self::Type(ty) => Some(*ty),
            _ => self.results(intrinsics).first().copied(),
        }
    }

    /// The type by which the selector knows a node. A store is as wide as what it stores, even if that is a constant.
    pub fn key_type(&self, pattern: &Pattern, isa: &Isa) -> Option<ValueType> {
        match self {
            Self::Node { name, operands, .. } if matches!(&**name, "store" | "post_store") => {
                operands.first()?.ty(pattern, &isa.intrinsics)
            }
            _ => self.ty(pattern, &isa.intrinsics),
        }
    }

    /// Itself and all that lies below it, each before its operands.
    pub fn nodes(&self) -> Vec<&Self> {
        let (Self::Node { operands, .. } | Self::Intrinsic { operands, .. }) = self else { return vec![self] };
        std::iter::once(self).chain(operands.iter().flat_map(Self::nodes)).collect()
    }

    pub fn has_intrinsic(&self) -> bool {
        match self {
            Self::Node { operands, .. } => operands.iter().any(Self::has_intrinsic),
            _ => matches!(self, Self::Intrinsic { .. }),
        }
    }

    pub fn calls(&self, intrinsic: IntrinsicId) -> bool {
        match self {
            Self::Intrinsic { id, .. } if *id == intrinsic => true,
            Self::Intrinsic { operands, .. } | Self::Node { operands, .. } => {
                operands.iter().any(|operand| operand.calls(intrinsic))
            }
            _ => false,
        }
    }
}

/// What it puts in that place.
#[derive(Debug)]
pub(crate) enum Produced {
    Instruction {
        id: InstructionId,
        inputs: Vec<Produced>,
    },
    Variable(VariableId),
    Register(RegisterId),
    Literal(i64),
    /// A constant. Its code's parameters are `arguments`, and it is signed if its operand has negative values.
    Computed {
        code: Pure,
        arguments: Vec<VariableId>,
    },
}

impl Produced {
    /// Each instruction with its inputs, in the order in which they run.
    pub fn instructions(&self) -> Vec<(InstructionId, &[Self])> {
        let Self::Instruction { id, inputs } = self else { return Vec::new() };
        inputs.iter().flat_map(Self::instructions).chain([(*id, inputs.as_slice())]).collect()
    }
}
