//! Selection on C's vector types. Each result that has a plan is written anew, and what nothing then needs is dropped.

use isakit_ir::Sign;
use isakit_runtime::dag::{Type, ValueId};
use rustc_hash::FxHashSet;

use super::cover::{Cover, How};
use super::lift::{Lifter, bits_of, intrinsic, operands_of};
use super::number::NumberId;
use super::range::Reading;
use super::shape::Shape;
use super::sums::Term;
use super::write::{Writer, extension, integer};
use crate::ir::{self, Arithmetic, Cast, Instruction, Module, Operand, Operation, Value};
use crate::selection::Selection;
use crate::selection::early::{Code, Facts, Held, Line, Site};
use crate::selection::op::Op;
use crate::selection::target::Target;

/// What takes an instruction's place.
enum Root<'a> {
    Vector(ValueId, ir::Type<'a>),
    /// A lane, which is extended so to these bits.
    Lane(ValueId, Reading),
    Sum {
        terms: Vec<Term>,
        lanes: u32,
        bits: u32,
        start: Option<NumberId>,
    },
}

struct Finder<'f, 'g, 'a> {
    facts: &'f Facts<'a>,
    lifter: Lifter<'f, 'a>,
    cover: Cover<'g, 'a>,
}

pub(super) fn has_vector(instruction: &Instruction) -> bool {
    let text = instruction.text();
    text.match_indices('<').any(|(at, _)| ["2 x i", "4 x i", "8 x i"].iter().any(|it| text[at + 1..].starts_with(it)))
}

/// The new instructions of a block, if some result in it has a plan.
pub(super) fn select<'a>(
    (module, target): (&Module, &Target<'_>),
    facts: &Facts<'a>,
    block: usize,
    code: &mut Code,
    selection: &mut Selection,
) -> Option<Vec<Instruction>> {
    let instructions = &facts.function.blocks[block].instructions;
    instructions.iter().any(has_vector).then_some(())?;
    let (lifter, cover) = (Lifter::new(facts, target.word), Cover::new(target, facts.in_loop[block]));
    let mut finder = Finder { facts, lifter, cover };
    let roots: Vec<_> = (0..instructions.len()).map(|position| finder.root(Site { block, position })).collect();
    roots.iter().flatten().next()?;

    let (mut writer, mut origins) = (Writer::new(&finder.cover, facts, code), Vec::new());
    for (instruction, root) in instructions.iter().zip(roots) {
        let name = instruction.result();
        let is_pure = name
            .is_some_and(|name| root.is_some() || finder.lifter.known.get(name).is_some_and(Result::is_ok))
            || matches!(instruction.opcode(), "extractelement" | "insertelement" | "shufflevector")
            || instruction.text().contains("@llvm.vector.reduce.");
        let is_kept = !is_pure || name.is_none_or(|name| facts.escapes(name, block));
        let (Some(name), Some(root)) = (name, root) else {
            writer.code.lines.push(Line { instruction: instruction.clone(), is_kept });
            continue;
        };
        writer.code.location = instruction.location();
        let first = writer.code.lines.len();
        let definition = write(&mut writer, name, root);
        writer.code.lines[first..].iter_mut().for_each(|line| line.is_kept = false);
        writer.code.write(format_args!("{name} = {definition}"), is_kept);
        origins.resize(writer.matches.len(), instruction);
    }
    let (matches, written) = (writer.matches, code.finish_block());
    let names: FxHashSet<_> = written.iter().filter_map(Instruction::result).collect();
    for (own, origin) in matches.iter().zip(origins).filter(|(own, _)| names.contains(&*own.result)) {
        selection.take(target, own.rule, || module.place(origin));
    }
    Some(written)
}

/// The new definition of `name`.
fn write<'a>(writer: &mut Writer<'_, '_, 'a>, name: &'a str, root: Root<'a>) -> String {
    let (held, ty) = match root {
        Root::Vector(value, ty) => {
            let held = writer.value(value);
            writer.given.insert(Value::Local(name), held.clone());
            (held, ty)
        }
        Root::Lane(value, Reading { bits, sign }) => {
            let held = writer.value(value);
            (writer.code.convert(held, integer(bits), extension(sign)), ir::Type::Int(bits))
        }
        Root::Sum { terms, lanes, bits, start } => {
            let constant = |value: u32| Held { ty: integer(bits), text: value.to_string() };
            let start = start.map_or(constant(0), |start| writer.scalar(start, bits));
            let sum = terms.iter().fold(start, |sum, term| match term.total {
                Some(total) if term.factors.is_empty() => writer.accumulate(total, sum, bits),
                total => {
                    let part = total.map_or(constant(lanes), |total| writer.accumulate(total, constant(0), bits));
                    writer.add_scaled(&sum, term, part, bits)
                }
            });
            (sum, ir::Type::Int(bits))
        }
    };
    format!("bitcast {held} to {ty}")
}

impl<'a> Finder<'_, '_, 'a> {
    fn operand(&mut self, operand: Operand<'a>, user: Site) -> Option<NumberId> {
        self.lifter.operand(&mut self.cover.graph.numbers, operand, self.facts.instruction(user)).ok()
    }

    /// Where an operand is computed, if that is in the block of its user.
    fn beside(&self, operand: Operand<'a>, user: Site) -> Option<Site> {
        self.facts.definition(operand.value).filter(|site| site.block == user.block)
    }

    fn root(&mut self, site: Site) -> Option<Root<'a>> {
        let (facts, instruction) = (self.facts, self.facts.instruction(site));
        let ty = match *facts.operation(site) {
            Operation::Arithmetic { op: Arithmetic::Add, ref operands, .. } if Shape::of(operands[0].ty).is_none() => {
                let mut orders = [[operands[0], operands[1]], [operands[1], operands[0]]].into_iter();
                return orders.find_map(|[sum, start]| {
                    let own = self.beside(sum, site).filter(|_| facts.users(&sum.value.to_string()).len() == 1)?;
                    let start = self.operand(start, site)?;
                    self.sum(own, Some(start))
                });
            }
            Operation::Cast {
                op: op @ (Cast::Sext | Cast::Zext),
                from,
                to: ir::Type::Int(bits @ (16 | 32 | 64)),
                ..
            } => {
                let sign = if op == Cast::Sext { Sign::Signed } else { Sign::Unsigned };
                return self.lane(self.beside(from, site)?, Some(Reading { bits, sign }));
            }
            Operation::Call(ref call) if Shape::of(call.result).is_none() => return self.sum(site, None),
            Operation::Call(ref call) => call.result,
            Operation::Arithmetic { ref operands, .. } => operands[0].ty,
            Operation::Compare { left, .. } => left.ty,
            Operation::Cast { to, .. } => to,
            Operation::Select { yes, .. } => yes.ty,
            _ => match instruction.opcode() {
                "extractelement" => return self.lane(site, None),
                "insertelement" => return self.insertion(site),
                "shufflevector" | "freeze" => operands_of(instruction).first()?.ty,
                _ => return None,
            },
        };
        self.vector(site, ty)
    }

    /// For a comparison, `ty` is that of its operands.
    fn vector(&mut self, site: Site, ty: ir::Type<'a>) -> Option<Root<'a>> {
        let (instruction, operation) = (self.facts.instruction(site), self.facts.operation(site));
        let (name, shape) = (instruction.result()?, Shape::of(ty)?);
        let own = Operand::new(ty, Value::Local(name));
        let number = match instruction.opcode() {
            "shufflevector" if Shape::of(operands_of(instruction).last()?.ty)?.lanes == shape.lanes => {
                self.lifter.splat(own).and_then(|_| self.operand(own, site))?
            }
            _ => self.lifter.lift(&mut self.cover.graph.numbers, instruction, operation).ok()?,
        };
        self.lifter.known.insert(name, Ok(number));
        if matches!(operation, Operation::Compare { .. }) || !shape.is_in_register(self.cover.graph.target.word) {
            return None;
        }
        let value = self.cover.graph.view(number, shape);
        if self.cover.cost(value).is_none() {
            self.cover.leave(value, own, shape);
        }
        (!matches!(self.cover.plan(value)?.how, How::Given(_))).then_some(Root::Vector(value, ty))
    }

    fn sum(&mut self, site: Site, start: Option<NumberId>) -> Option<Root<'a>> {
        let Operation::Call(call) = self.facts.operation(site) else { return None };
        let vector = *call.arguments.first().filter(|_| intrinsic(call) == Some("vector.reduce.add"))?;
        let (Shape { lanes, bits }, number) =
            (Shape::of(vector.ty).filter(|it| it.bits > 1)?, self.operand(vector, site)?);
        Some(Root::Sum { terms: self.cover.terms(number, lanes, bits, start.is_some()).ok()?, lanes, bits, start })
    }

    /// A scalar operand, as a word that has its bits.
    fn word(&mut self, operand: Operand<'a>, site: Site) -> Option<ValueId> {
        let (number, bits) = (self.operand(operand, site)?, bits_of(operand.ty)?);
        Some(self.cover.graph.word(number, bits.min(self.cover.graph.target.word)))
    }

    /// A vector operand, and the constant number of one of its lanes.
    fn with_index(&mut self, vector: Operand<'a>, index: Operand<'a>, site: Site) -> Option<(Shape, [ValueId; 2])> {
        let shape = Shape::of(vector.ty).filter(|it| it.is_in_register(self.cover.graph.target.word))?;
        matches!(index.value, Value::Int(at) if (0..shape.lanes.into()).contains(&at)).then_some(())?;
        let number = self.operand(vector, site)?;
        Some((shape, [self.cover.graph.view(number, shape), self.word(index, site)?]))
    }

    /// An `extractelement`, and how it is extended if it is.
    fn lane(&mut self, site: Site, extended: Option<Reading>) -> Option<Root<'a>> {
        let instruction = Some(self.facts.instruction(site)).filter(|it| it.opcode() == "extractelement")?;
        let [vector, index] = operands_of(instruction)[..] else { return None };
        let (shape, operands) = self.with_index(vector, index, site)?;
        let (graph, reading) = (&mut self.cover.graph, Reading::unsigned(shape.bits));
        let word = graph.word_type();
        let [narrow, wide] = [integer(shape.bits), word].map(|ty| graph.node(Op::Extractelt, ty, &operands));
        let (ones, ty) = (graph.numbers.constant(reading.range().max), Op::Narrow(shape.bits as u8));
        let (ones, ty) = (graph.word(ones, graph.target.word), graph.node(ty, Type::Void, &[]));
        let signed = [graph.node(Op::Sext, word, &[narrow]), graph.node(Op::SextInreg, word, &[wide, ty])];
        let unsigned = [wide, graph.node(Op::Zext, word, &[narrow]), graph.node(Op::And, word, &[wide, ones])];
        let all = match extended {
            Some(reading) => reading.either(&signed[..], &unsigned[..]).to_vec(),
            None => [&[narrow][..], &unsigned, &signed].concat(),
        };
        let best = all.into_iter().filter_map(|value| Some((self.cover.cost(value)?, value))).min()?.1;
        Some(Root::Lane(best, extended.unwrap_or(reading)))
    }

    fn insertion(&mut self, site: Site) -> Option<Root<'a>> {
        let [vector, scalar, index] = operands_of(self.facts.instruction(site))[..] else { return None };
        let (shape, [whole, index]) = self.with_index(vector, index, site)?;
        let word = self.word(scalar, site)?;
        let value = self.cover.graph.node(Op::Insertelt, shape.ty(), &[whole, word, index]);
        self.cover.cost(value).map(|_| Root::Vector(value, vector.ty))
    }
}
