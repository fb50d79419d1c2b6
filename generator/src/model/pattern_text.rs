//! The sides of a pattern as dags, for messages.

use super::{Arg, Expansion, InstructionId, Isa, Matched, Pattern, Produced, VariableId};

impl Pattern {
    pub fn source_text(&self, isa: &Isa) -> String {
        source(isa, self, &self.from)
    }

    pub fn result_text(&self, isa: &Isa) -> String {
        result(isa, self, &self.to)
    }

    /// A leaf with no name gets a number, which no name can be.
    pub fn variable_text(&self, id: VariableId) -> String {
        match self.variables[id].name.as_str() {
            "" => format!("${}", id.index()),
            name => format!("${name}"),
        }
    }
}

impl Expansion {
    /// One of its two instructions, with what stands for the operands.
    pub fn text(&self, isa: &Isa, id: InstructionId, args: &[Arg]) -> String {
        let instruction = &isa.instructions[id];
        let operands = args.iter().zip(&instruction.operands).map(|(arg, operand)| match *arg {
            Arg::Slot(index) => format!("${}", self.slots[index].name),
            Arg::Fixed(value) => isa.operands.spell(operand.ty, value),
        });
        dag(&instruction.name, operands)
    }
}

fn dag(operator: &str, operands: impl Iterator<Item = String>) -> String {
    format!("({})", format!("{operator} {}", operands.collect::<Vec<_>>().join(", ")).trim_end())
}

fn number(value: i64) -> String {
    if value > 255 { format!("{value:#x}") } else { value.to_string() }
}

fn source(isa: &Isa, pattern: &Pattern, matched: &Matched) -> String {
    let apply = |name, operands: &[Matched]| dag(name, operands.iter().map(|operand| source(isa, pattern, operand)));
    match matched {
        Matched::Node { name, operands, .. } => apply(name, operands),
        Matched::Intrinsic { id, operands } => apply(&isa.intrinsics[*id].name, operands),
        Matched::Variable(id) => pattern.variable_text(*id),
        Matched::Literal { value, .. } => number(*value),
        Matched::Type(ty) => ty.to_string(),
    }
}

fn result(isa: &Isa, pattern: &Pattern, produced: &Produced) -> String {
    match produced {
        Produced::Instruction { id, inputs } => {
            dag(&isa.instructions[*id].name, inputs.iter().map(|input| result(isa, pattern, input)))
        }
        Produced::Variable(id) => pattern.variable_text(*id),
        Produced::Register(id) => isa.operands.registers[*id].name.clone(),
        Produced::Literal(value) => number(*value),
        Produced::Computed { code, .. } => format!("[{{ {} }}]", code.text()),
    }
}
