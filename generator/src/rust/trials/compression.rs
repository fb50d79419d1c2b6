//! A compressed instruction and the one that it stands for, each run on the same registers.

use crate::model::{Arg, Compression, Location, Twins};
use crate::rust::{Emitter, commas};

fn number(arg: Arg) -> String {
    match arg {
        Arg::Slot(index) => format!("(inputs[{index}] as i64)"),
        Arg::Fixed(value) => format!("({value}_i64)"),
    }
}

impl Emitter<'_> {
    /// The body of its trial, in which the wider instruction is the source.
    pub(super) fn compression(&self, compression: &Compression, twins: &Twins) -> String {
        let expansion = compression.expansion(self.isa);
        let sides = [(expansion.to, &expansion.wide), (compression.narrow, &expansion.narrow)];
        let slots = expansion.slots.iter().enumerate();
        let typed = slots.map(|(at, slot)| format!("{}.accepts({})", self.type_path(slot.ty), number(Arg::Slot(at))));
        let encoded = sides.map(|(id, args)| {
            let operands = commas(args.iter().copied().map(number));
            format!("tables::ISA.encode(&RawInst::new({}, &[{operands}])).is_ok()", id.index())
        });
        let mut lines = vec![
            format!("if !({}) {{ return Err(Halt::Refused); }}", typed.chain(encoded).collect::<Vec<_>>().join(" && ")),
            "if let Side::Constants = side { return Ok(()); } let state = &mut State::new();".to_owned(),
        ];
        let index = |location: &Location| format!("{} as usize", number(location.number));
        let read = |location: &Location| self.read_register(location.file, index(location));
        let mut inputs = (expansion.slots.len()..).map(|at| format!("inputs[{at}]"));
        let registers: Vec<_> = twins.registers.iter().zip(&mut inputs).collect();
        lines.extend(registers.iter().map(|(own, value)| self.write_register(own.file, index(own), value)));
        // A constant register cannot hold every value, nor can one register hold two.
        lines.extend(
            registers
                .iter()
                .map(|(own, value)| format!("if {} != {value} {{ return Err(Halt::Undefined); }}", read(own))),
        );
        lines.extend(twins.states.iter().zip(inputs).map(|(&id, value)| self.write_state(id, &value)));
        let [wide, narrow] = sides.map(|(id, args)| self.execution(id, args.iter().copied().map(number)));
        lines.push(format!("if let Side::Source = side {{ {wide} }} else {{ {narrow} }}"));
        let results = twins.written.iter().map(read).chain(twins.assigned.iter().map(|&id| self.read_state(id)));
        lines.extend(results.map(|value| format!("machine.give({value});")));
        lines.concat() + "Ok(())"
    }
}
