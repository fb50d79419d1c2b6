//! The Pats that `Select` stands for, read off an instruction's `Semantics`.

mod constants;
mod idioms;
mod packing;
mod text;

use index_vec::IndexVec;
use isakit_dsl::Record;
use isakit_ir::term::spell::{self, Speller, Spelt};
use isakit_ir::term::{Limits, Op, Outcome, TermId, Terms, Unknown};
use isakit_ir::{Binary, Sign, Width};

use self::constants::Constants;
use self::packing::Packing;
use super::own_nodes::matched;
use crate::check::context::{Context, Fault};
use crate::check::fields::Fields;
use crate::model::{
    Arg, Behaviour, Class, Input, Instruction, InstructionId, Matched, OperandType, Operands, Pattern, Produced,
    RegisterId, Root, ValueType, Variable, VariableId, VariableKind,
};

const LIMITS: Limits = Limits { rounds: 64, steps: 20_000 };
/// Of the library's, in one Pat.
const MOST_NODES: usize = 256;

/// Why no Pat can be derived. It reads on from "cannot be selected:".
type Refusal = &'static str;

struct Deriver<'c, 'a> {
    cx: &'c Context<'a>,
    operands: &'c Operands,
    id: InstructionId,
    record: Record<'a>,
    instruction: &'c Instruction,
    behaviour: &'c Behaviour,
}

/// The semantics, run on an input for each operand. An input has its operand's index.
struct Run {
    terms: Terms,
    outcome: Outcome,
    /// The operand that is not an input, but zero.
    zero: Option<usize>,
}

/// The nodes of one Pat.
struct Source {
    root: Root,
    spelt: Spelt,
    /// With one, the nodes are those of each lane.
    packing: Option<Packing>,
}

pub(super) fn patterns<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    id: InstructionId,
    record: Record<'a>,
    instruction: &Instruction,
) -> Result<Vec<Pattern>, Fault> {
    let refuse = |why: Refusal| {
        let error =
            cx.places.field_error(record, "Select", format!("`{}` cannot be selected: {why}", instruction.name));
        Fault::from(error.help("leave `Select` out, and write a Pat or use a builtin"))
    };
    let behaviour = match (&instruction.behaviour, cx.places.code(record, "Semantics")) {
        (Some(behaviour), _) => behaviour,
        (None, Some(_)) => return Err(Fault::Reported),
        (None, None) => return Err(refuse("it has no `Semantics`")),
    };
    Deriver { cx, operands, id, record, instruction, behaviour }.all().map_err(refuse)
}

impl Deriver<'_, '_> {
    fn ty(&self, operand: usize) -> &OperandType {
        &self.operands.types[self.instruction.operands[operand].ty]
    }

    fn is_tied(&self, operand: usize) -> bool {
        let Instruction { inputs, outputs, .. } = self.instruction;
        [inputs, outputs].iter().all(|ports| ports.iter().any(|port| port.operand == operand))
    }

    fn all(&self) -> Result<Vec<Pattern>, Refusal> {
        let mut classes = (0..self.instruction.operands.len()).filter_map(|operand| self.ty(operand).class());
        if classes.any(|class| class.types[0].is_float()) {
            return Err("it has floating-point registers");
        } else if self.behaviour.has_side_effects {
            return Err("it touches `State`, traps, or depends on when it runs");
        } else if !self.instruction.uses.is_empty() || !self.instruction.defs.is_empty() {
            return Err("it has `Uses` or `Defs`");
        }
        let mut patterns = match (self.with(None), self.on_lanes()) {
            (Err(why), lanes) if lanes.is_empty() => return Err(why),
            (words, lanes) => words.into_iter().flatten().chain(lanes).collect::<Vec<_>>(),
        };
        // With an operand of zero it may be a simpler operation, which a program has with no zero in it.
        for operand in self.instruction.inputs.iter().map(|port| port.operand).filter(|&it| self.takes_zero(it)) {
            let is_register = self.ty(operand).class().is_some();
            let is_worthy = |it: &Pattern| it.root == Root::Plain && (!is_register || is_compound(&it.from));
            patterns.extend(self.with(Some(operand)).into_iter().flatten().filter(is_worthy));
        }
        Ok(patterns)
    }

    /// The selector itself takes a bare address for one with the offset 0.
    fn takes_zero(&self, operand: usize) -> bool {
        let (ty, effects) = (self.ty(operand), &self.behaviour.semantics.effects);
        let is_zero = |class| self.zero_register(class).is_some();
        !effects.loads
            && !effects.stores
            && !self.is_tied(operand)
            && ty.field_of(0, &self.cx.functions).is_some()
            && ty.class().is_none_or(is_zero)
    }

    fn zero_register(&self, class: &Class) -> Option<Produced> {
        let is_zero = |id: &&RegisterId| self.operands.registers[**id].is_constant;
        self.operands.files[class.file].registers.iter().find(is_zero).map(|&id| Produced::Register(id))
    }

    /// The Pats for the instruction when one of its operands, or none, is zero.
    fn with(&self, zero: Option<usize>) -> Result<Vec<Pattern>, Refusal> {
        let mut run = self.run(zero)?;
        let mut sources = self.sources(&mut run)?;
        sources.extend(sources.iter().filter_map(Source::without_masks).collect::<Vec<_>>());
        let (made, refused): (Vec<_>, Vec<_>) =
            sources.iter().map(|it| self.pattern(&run, it)).partition(Result::is_ok);
        match refused.into_iter().next() {
            Some(Err(why)) if made.is_empty() => Err(why),
            _ => made.into_iter().collect(),
        }
    }

    fn run(&self, zero: Option<usize>) -> Result<Run, Refusal> {
        let mut terms = Terms::with_whole_loads();
        let argument = |terms: &mut Terms, operand, width| {
            if Some(operand) == zero { terms.constant(width, 0) } else { terms.input(operand, width) }
        };
        let outcome = self.execute(&mut terms, argument)?;
        Ok(Run { terms, outcome, zero })
    }

    /// `argument` gives the term for an operand.
    fn execute(
        &self,
        terms: &mut Terms,
        argument: impl Fn(&mut Terms, usize, Width) -> TermId,
    ) -> Result<Outcome, Refusal> {
        let (body, mut arguments) = (&self.behaviour.semantics.body, Vec::new());
        for (index, (input, local)) in self.behaviour.inputs.iter().zip(&body.locals).enumerate() {
            let operand = match *input {
                Input::Number(Arg::Slot(operand)) if self.ty(operand).class().is_none() => Some(operand),
                Input::Register(location) => {
                    if let Arg::Slot(operand) = location.number {
                        Some(operand)
                    } else {
                        None
                    }
                }
                Input::Number(_) => None,
            };
            arguments.push(match operand {
                Some(operand) => argument(terms, operand, local.width),
                None if body.reads(index) => return Err("it reads the number of a register"),
                None => terms.constant(local.width, 0),
            });
        }
        let outcome = terms.execute(&self.cx.functions, self.cx.target.byte_order, body, &arguments, LIMITS);
        outcome.filter(|it| terms.as_constant(it.succeeds) == Some(1)).ok_or("it may trap, or loop for long")
    }

    /// For each term, whether it depends on immediates and on nothing else.
    fn immediates(&self, run: &Run) -> impl Fn(TermId) -> bool {
        move |id| {
            let unknowns = run.terms.reach(&[id]).into_iter().map(|id| run.terms[id].op);
            let mut unknowns =
                unknowns.filter_map(|op| if let Op::Unknown(unknown) = op { Some(unknown) } else { None }).peekable();
            unknowns.peek().is_some()
                && unknowns.all(|it| matches!(it, Unknown::Input(at) if self.ty(at).class().is_none()))
        }
    }

    fn spell(&self, run: &Run, width: Width, spell: impl FnOnce(&mut Speller<'_>) -> Spelt) -> Spelt {
        let is_leaf = |id| matches!(run.terms[id].op, Op::Unknown(Unknown::Input(_)));
        let plain = Speller::new(&run.terms, self.cx.target.word, &is_leaf, MOST_NODES);
        spell(&mut Speller { width, is_immediate: &self.immediates(run), has_pairs: true, ..plain })
    }

    fn sources(&self, run: &mut Run) -> Result<Vec<Source>, Refusal> {
        let (outcome, word) = (&run.outcome, self.cx.target.word);
        let node = |name, operands| Spelt::Node { name, width: word, operands };
        let stores: Vec<_> = outcome.accesses.iter().filter_map(|it| Some((it.stored?, it.address))).collect();
        if outcome.accesses.iter().any(|it| run.terms.as_constant(it.condition) != Some(1)) {
            return Err("it loads or stores only on some condition");
        } else if outcome.accesses.iter().rev().skip(1).any(|it| it.is_store) {
            return Err("it has an access after a store");
        }
        let store = |&(value, address): &(TermId, TermId)| {
            let width = if run.terms[value].width.bits() > word.bits() { run.terms[value].width } else { word };
            let name = spell::store(run.terms[value].width, width).ok_or("no node stores that many bits")?;
            Ok::<_, Refusal>(node(
                name,
                vec![self.spell(run, width, |it| it.low(value)), self.spell(run, word, |it| it.address(address))],
            ))
        };
        let store = stores.first().map(store).transpose()?;
        let outputs: Vec<_> = outcome.outputs.values().copied().collect();
        let (root, spelt) = match (&outputs[..], store, run.terms.as_constant(outcome.jumps)) {
            (&[value], None, Some(0)) => return Ok(self.values(run, value)),
            ([], Some(store), Some(0)) => (Root::Plain, store),
            ([], None, Some(0)) => return Err("it has no result"),
            ([], None, None) => {
                let distance = distance(run, word).ok_or("it jumps other than by an immediate")?;
                let parts = vec![
                    self.spell(run, word, |it| it.condition(outcome.jumps)),
                    Spelt::Immediate(distance, Sign::Signed, word),
                ];
                (Root::Branch, node("brcond", parts))
            }
            (_, store, Some(0)) => self.advancing(run, &outputs, store).ok_or("it has several results")?,
            _ => return Err("it is a jump, and not a plain conditional branch"),
        };
        Ok(vec![Source { root, spelt, packing: None }])
    }

    /// The ways of writing the one result of an instruction.
    fn values(&self, run: &mut Run, value: TermId) -> Vec<Source> {
        let (term, word) = (&run.terms[value], self.cx.target.word);
        let mut all = vec![self.spell(run, term.width, |it| it.low(value))];
        // The extension of a narrow result is what C does with `int` on RV64, and with `short`.
        if let (Op::Extend(_), &[narrow]) = (term.op, &term.operands[..])
            && let width @ (Width::BYTE | Width::HALF | Width::WORD) = run.terms[narrow].width
            && width.bits() < word.bits()
            && (width == Width::WORD || all[0].parts().iter().any(|it| matches!(it, Spelt::Opaque(..))))
        {
            let spelt = self.spell(run, width, |it| it.low(narrow));
            all.extend(matches!(spelt, Spelt::Node { .. }).then_some(spelt));
        }
        all.extend(idioms::equal_node(self.cx, &mut run.terms, value).filter(|idiom| !all.contains(idiom)));
        all.into_iter().map(|spelt| Source { root: Root::Plain, spelt, packing: None }).collect()
    }

    /// One access at the address in a tied register, which then gets something added.
    fn advancing(&self, run: &Run, outputs: &[TermId], store: Option<Spelt>) -> Option<(Root, Spelt)> {
        let word = self.cx.target.word;
        let output = self.instruction.outputs.iter().position(|port| self.is_tied(port.operand))?;
        let spell = |id: TermId| self.spell(run, word, |it| it.low(id));
        let access = match (store, outputs) {
            (Some(store), [_]) => store,
            (None, [_, _]) => spell(outputs[1 - output]),
            _ => return None,
        };
        let (Spelt::Node { name, mut operands, .. }, Spelt::Node { name: "add", operands: mut sum, .. }) =
            (access, spell(outputs[output]))
        else {
            return None;
        };
        let tied = Some(self.instruction.outputs[output].operand);
        let base = operands.last().filter(|it| matches!(**it, Spelt::Leaf(id, _) if run.operand(id) == tied))?;
        let step = sum.swap_remove(1 - sum.iter().position(|it| it == base)?);
        operands.push(step);
        Some((Root::Advance { output }, Spelt::Node { name: spell::advancing(name)?, width: word, operands }))
    }

    fn pattern(&self, run: &Run, source: &Source) -> Result<Pattern, Refusal> {
        let (mut variables, mut constants) = (IndexVec::<VariableId, Variable>::new(), Constants::new(&run.terms));
        let mut registers = vec![None; self.instruction.operands.len()];
        let name =
            |operand| self.instruction.inputs.iter().find(|port| port.operand == operand).map(|port| port.name.clone());
        let mut leaf = |spelt: &Spelt| match *spelt {
            Spelt::Leaf(id, width) => {
                let operand = run.operand(id)?;
                let ty = source.packing.as_ref().map_or(ValueType::Int(width), |it| it.ty(self.cx, operand));
                let (name, kind) = (name(operand)?, VariableKind::Value(Some(self.instruction.operands[operand].ty)));
                let id = *registers[operand].get_or_insert_with(|| variables.push(Variable { name, ty, kind }));
                (variables[id].ty == ty).then_some(Matched::Variable(id))
            }
            Spelt::Immediate(id, sign, width) => {
                constants.variable(id, sign, width, &mut variables).map(Matched::Variable)
            }
            _ => None,
        };
        let from = match &source.packing {
            Some(packing) => packing.matched(self.cx, run, &source.spelt, &mut leaf)?,
            None => matched(self.cx, &source.spelt, &mut leaf)?,
        };
        match from {
            Matched::Variable(id) if matches!(variables[id].kind, VariableKind::Value(_)) => {
                return Err("it only copies a register");
            }
            _ if count_loads(&source.spelt) != run.outcome.accesses.iter().filter(|it| !it.is_store).count() => {
                return Err("it does not use each of its loads just once");
            }
            _ => {}
        }
        let ports = self
            .instruction
            .inputs
            .iter()
            .filter(|port| self.ty(port.operand).class().is_none() && Some(port.operand) != run.zero);
        let mut solution =
            constants.solve(&self.cx.functions, ports.map(|port| (port, self.ty(port.operand))), &mut variables)?;
        let input = |operand: usize| match (self.ty(operand).class(), Some(operand) == run.zero) {
            (Some(class), true) => self.zero_register(class),
            (Some(_), false) => registers[operand].map(Produced::Variable),
            (None, true) => Some(Produced::Literal(0)),
            (None, false) => solution.immediates.remove(&operand),
        };
        let inputs: Option<_> = self.instruction.inputs.iter().map(|port| port.operand).map(input).collect();
        Ok(Pattern {
            place: self.cx.places.place(self.record),
            variables,
            root: source.root,
            from,
            to: Produced::Instruction {
                id: self.id,
                inputs: inputs.ok_or("its result does not depend on all its registers")?,
            },
            condition: solution.condition,
            added_complexity: self.record.int("AddedComplexity").unwrap_or(0),
        })
    }
}

impl Run {
    fn operand(&self, id: TermId) -> Option<usize> {
        if let Op::Unknown(Unknown::Input(operand)) = self.terms[id].op { Some(operand) } else { None }
    }
}

/// The immediate that a branch adds to the `pc`.
fn distance(run: &Run, word: Width) -> Option<TermId> {
    let terms = &run.terms;
    let is_sum = |id: &TermId| terms[*id].op == Op::Binary(Binary::Add) && terms[*id].width == word;
    let sums = terms.reach(&[run.outcome.target]).into_iter().filter(is_sum);
    let mut from_here =
        sums.filter(|&sum| terms[sum].operands.iter().any(|&it| terms[it].op == Op::Unknown(Unknown::Pc)));
    terms[from_here.next()?].operands.iter().copied().find(|&it| run.operand(it).is_some())
}

fn count_loads(spelt: &Spelt) -> usize {
    spelt.parts().into_iter().filter(|it| matches!(it, Spelt::Node { name, .. } if name.contains("load"))).count()
}

/// Whether it is more than a plain operation on registers, or a `not` or a negation.
fn is_compound(matched: &Matched) -> bool {
    let Matched::Node { name, operands, .. } = matched else { return false };
    let has_literal = operands.iter().any(|it| matches!(it, Matched::Literal { value, .. } if *value != 0));
    operands.iter().any(|it| matches!(it, Matched::Node { .. }))
        || name == "sext_inreg"
        || (has_literal && name != "xor" && name != "sub")
}

impl Source {
    /// The same without the masks of its shifts' amounts, which C leaves out. `None` if it has none.
    fn without_masks(&self) -> Option<Self> {
        fn unmasked(spelt: &Spelt) -> Spelt {
            let Spelt::Node { name, width, operands } = spelt else { return spelt.clone() };
            let mut operands: Vec<_> = operands.iter().map(unmasked).collect();
            if let ("shl" | "srl" | "sra", [_, amount]) = (*name, &mut operands[..])
                && let Spelt::Node { name: "and", operands: sides, .. } = amount
                && sides[1] == Spelt::Literal((width.bits() - 1).into(), *width)
            {
                *amount = sides[0].clone();
            }
            Spelt::Node { name, width: *width, operands }
        }
        let spelt = Some(unmasked(&self.spelt)).filter(|spelt| *spelt != self.spelt)?;
        Some(Self { root: self.root, spelt, packing: self.packing.clone() })
    }
}
