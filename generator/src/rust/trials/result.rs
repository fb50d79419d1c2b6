//! What a pattern selects, as its instructions run one after another on registers.

use codegen::Function;

use super::{extended, on_machine};
use crate::model::{InstructionId, Pattern, Produced, Seating};
use crate::rust::{Emitter, commas};

impl Emitter<'_> {
    /// ```text
    /// fn result_3(state: &mut State, machine: &mut Probe<'_>, inputs: &[u128]) -> Result<[u128; 1], Halt> {
    ///     state.set_gpr(1, inputs[0] as u32); ...
    ///     my_semantics::execute_mac(state, machine, Gpr::X1, Gpr::X2, Gpr::X3)?;
    /// ```
    pub(super) fn result(&self, index: usize) -> Function {
        let pattern = &self.isa.patterns[index];
        let seatings = self.isa.trials.seatings[&index].iter();
        let mut steps = Steps { emitter: self, pattern, seatings, immediates: 0.., lines: vec![self.admission(index)] };
        let outputs = steps.outputs(&pattern.to);
        let types = pattern.from.results(&self.isa.intrinsics);
        let results =
            commas(outputs.iter().zip(&types).map(|(value, ty)| format!("{value} & {:#x}", ty.width().mask())));
        let mut function = on_machine(&format!("result_{index}"));
        function.arg("inputs", "&[u128]").ret(format!("Result<[u128; {}], Halt>", types.len()));
        function.line(format!("{} Ok([{results}])", steps.lines.concat()));
        function
    }
}

/// The instructions of a pattern's result, as they are being written.
struct Steps<'e> {
    emitter: &'e Emitter<'e>,
    pattern: &'e Pattern,
    seatings: std::slice::Iter<'e, Seating>,
    /// The positions of the selector's immediates that are still to come.
    immediates: std::ops::RangeFrom<usize>,
    lines: Vec<String>,
}

impl Steps<'_> {
    /// What the registers hold that something leaves its values in.
    fn outputs(&mut self, produced: &Produced) -> Vec<String> {
        let emitter = self.emitter;
        match produced {
            Produced::Instruction { id, inputs } => self.run(*id, inputs),
            Produced::Variable(id) => {
                vec![extended(&format!("inputs[{}]", id.index()), self.pattern.variables[*id].ty)]
            }
            Produced::Register(id) => {
                let register = &emitter.isa.operands.registers[*id];
                Vec::from_iter(register.file.map(|file| emitter.read_register(file, register.number)))
            }
            Produced::Literal(_) | Produced::Computed { .. } => Vec::new(),
        }
    }

    fn run(&mut self, id: InstructionId, inputs: &[Produced]) -> Vec<String> {
        let emitter = self.emitter;
        let instruction = &emitter.isa.instructions[id];
        let values: Vec<_> = inputs.iter().map(|input| self.outputs(input).pop()).collect();
        let seats = self.seatings.next().map_or(&[][..], Vec::as_slice);
        let seat = |operand: usize| {
            let class = emitter.isa.operands.types[instruction.operands[operand].ty].class()?;
            Some((class.file, seats[operand]?))
        };
        let mut numbers: Vec<_> = seats.iter().map(|number| format!("{}_i64", number.unwrap_or(0))).collect();
        for ((input, value), port) in inputs.iter().zip(values).zip(&instruction.inputs) {
            match (seat(port.operand).zip(value), input) {
                (Some(((file, number), value)), _) => self.lines.push(emitter.write_register(file, number, &value)),
                (None, Produced::Literal(value)) => numbers[port.operand] = format!("({value}_i64)"),
                (None, _) => numbers[port.operand] = format!("immediates[{}]", self.immediates.next().unwrap_or(0)),
            }
        }
        self.lines.push(emitter.execution(id, numbers));
        let outputs = instruction.outputs.iter().filter_map(|port| seat(port.operand));
        let keep = |(file, number)| {
            let name = format!("value_{}", self.lines.len());
            self.lines.push(format!("let {name} = {};", emitter.read_register(file, number)));
            name
        };
        outputs.map(keep).collect()
    }
}
