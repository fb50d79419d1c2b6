//! Plans how a compressed instruction's own semantics are held against those of the one that it stands for.

use isakit_ir::Expr;

use super::{Environment, Planner, States};
use crate::model::{Arg, Behaviour, Compression, Expansion, Input, InstructionId, Location, Twins};

impl Planner<'_, '_> {
    /// The library's own are left out, so that they cost no user any time.
    pub(super) fn compressions(&self, id: InstructionId) -> Vec<Compression> {
        let compression = |(position, expansion): (usize, &Expansion)| {
            let place = expansion.users_place?;
            let [narrow, wide] = [id, expansion.to].map(|id| self.instructions[id].behaviour.as_ref());
            let twins = self.twins([(wide?, &expansion.wide), (narrow?, &expansion.narrow)]);
            Some(Compression { place, narrow: id, position, twins })
        };
        self.instructions[id].expansions.iter().enumerate().filter_map(compression).collect()
    }

    /// Each side comes with what stands for its operands.
    fn twins(&self, sides: [(&Behaviour, &[Arg]); 2]) -> Result<Twins, String> {
        if sides.iter().any(|(behaviour, _)| behaviour.semantics.effects.jumps) {
            return Err("branches are not compared".to_owned());
        }
        let (mut registers, mut written, mut hints) = (Vec::new(), Vec::new(), Vec::new());
        for (Behaviour { semantics, inputs, outputs, .. }, args) in sides {
            let add = |list: &mut Vec<Location>, own: &Location| {
                let number = if let Arg::Slot(operand) = own.number { args[operand] } else { own.number };
                let location = Location { number, ..*own };
                list.extend((!list.contains(&location)).then_some(location));
            };
            for (_, input) in inputs.iter().enumerate().filter(|&(index, _)| semantics.body.reads(index)) {
                if let Input::Register(location) = input {
                    add(&mut registers, location);
                }
            }
            for output in outputs {
                add(&mut registers, output);
                add(&mut written, output);
            }
            hints.extend(self.gather(&semantics.body, Expr::as_constant));
        }
        let States { touched, assigned } =
            self.states(sides.into_iter().map(|(behaviour, _)| behaviour), Environment::Always)?;
        Ok(Twins {
            registers,
            states: touched,
            loads: self.loads(&sides[0].0.semantics.body),
            written,
            assigned,
            hints,
        })
    }
}
