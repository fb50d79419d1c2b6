//! Writes the instructions of a match as calls of inline asm.

use std::ops::Range;

use isakit_runtime::dag::Type;
use isakit_runtime::rule::{Effects, Port, Source, Step};

use super::code::{Code, Held, PURE};
use super::implicit::Carrier;
use crate::builtins::intrinsic::{ir_type, result_type};
use crate::carried::Home;
use crate::encoding::Intent;
use crate::ir::words::quoted;
use crate::register::{Bank, Register};
use crate::selection::early::dag::{Extension, Selected};
use crate::selection::early::registers::{Allocation, Slot, bank};
use crate::selection::target::Target;

/// `inputs` has the value of each variable that is in a register. The results have the types `wanted`.
pub(super) fn write(
    target: &Target<'_>,
    selected: &Selected,
    inputs: &[Option<Held>],
    wanted: &[Type],
    code: &mut Code,
) -> Vec<Held> {
    let steps = target.rules()[selected.rule].steps.get();
    let (mut results, mut carrier) = (Vec::<Vec<Held>>::new(), Carrier::new(target, selected));
    for (step, allocation) in steps.iter().zip(&*selected.allocations) {
        // An instruction with no `Semantics` may do whatever its intrinsic may.
        let promised = selected.calls.iter().map(|&index| target.effects(index));
        let effects = promised.fold(step.usage.effects | target.rules()[selected.rule].accesses, |a, b| a | b);
        let value = |source: &Source| match *source {
            Source::Variable(index) => inputs[index].clone(),
            Source::Step(index) => results[index].first().cloned(),
            Source::Immediate(_) | Source::Fixed(_) => None,
        };
        let values = step.inputs.get().iter().map(value).collect();
        let (outputs, inputs, spelt, saved) = Default::default();
        let asm = Asm { target, step, allocation, code, carrier: &mut carrier, effects, outputs, inputs, spelt, saved };
        results.push(asm.write(values, if results.len() + 1 == steps.len() { wanted } else { &[] }));
    }
    let last = results.pop().unwrap_or_default();
    last.into_iter().zip(wanted).map(|(held, &ty)| code.convert(held, ty, Extension::Any)).collect()
}

struct Output {
    constraint: String,
    ty: Type,
}

struct Input {
    constraint: String,
    value: Held,
}

/// A register of the frame's, which LLVM would let the instruction overwrite. It gets its value back afterwards.
struct Saved {
    register: Register,
    /// The input that has the value which the instruction reads there.
    input: Option<usize>,
    /// The output that takes the value which it leaves there.
    output: Option<usize>,
}

/// The registers that an instruction writes beside its operands.
#[derive(Default)]
struct Defs {
    clobbered: Vec<Register>,
    /// Those that another instruction reads, each with its output.
    carried: Vec<(Register, usize)>,
}

/// How an operand stands in the template.
enum Spelt {
    Text(String),
    Output(usize),
    Input(usize),
}

struct Asm<'s, 't> {
    target: &'s Target<'s>,
    step: &'s Step,
    allocation: &'s Allocation,
    code: &'s mut Code,
    carrier: &'s mut Carrier<'t>,
    effects: Effects,
    outputs: Vec<Output>,
    inputs: Vec<Input>,
    spelt: Vec<(usize, Spelt)>,
    saved: Vec<Saved>,
}

impl Asm<'_, '_> {
    fn write(mut self, values: Vec<Option<Held>>, wanted: &[Type]) -> Vec<Held> {
        let usage = self.step.usage;
        let output = |(index, port)| self.output(port, wanted.get(index).copied());
        let ranges: Vec<_> = usage.outputs.get().iter().enumerate().map(output).collect();
        for ((port, &source), value) in usage.inputs.get().iter().zip(self.step.inputs.get()).zip(values) {
            let tie = usage.outputs.get().iter().position(|output| output.operand == port.operand);
            self.input(port, source, value, tie.map(|index| ranges[index].clone()));
        }
        self.effects.is_ordered |= !usage.uses.get().is_empty();
        Register::among(self.target.backend, usage.uses.get()).for_each(|register| self.add_use(register));
        let Defs { clobbered, carried } = self.add_defs();
        let results = self.call(&clobbered);
        for (register, output) in carried {
            let value = self.code.convert(results[output].clone(), self.carrier.ty(register), Extension::Any);
            self.carrier.write(register, value, self.code);
        }
        ranges.into_iter().filter_map(|range| self.joined(&results[range])).collect()
    }

    /// A register that the instruction reads by name.
    fn add_use(&mut self, register: Register) {
        let constraint = format!("{{{register}}}");
        let is_there = self.inputs.iter().any(|it| it.constraint == constraint)
            || self.saved.iter().any(|it| it.register == register);
        let Some(value) = (!is_there).then(|| self.carrier.read(register, self.code)).flatten() else { return };
        if self.target.frame.takes(register) {
            self.saved.push(Saved { register, input: Some(self.inputs.len()), output: None });
            self.inputs.push(Input { constraint: "r".to_owned(), value });
        } else {
            self.inputs.push(Input { constraint, value });
        }
    }

    fn add_defs(&mut self) -> Defs {
        let mut defs = Defs::default();
        for implicit in self.step.usage.defs.get() {
            let allocated = Register::named(self.target.backend, implicit.name.get())
                .filter(|it| !it.is_reserved(&self.target.features));
            let Some(register) = allocated else {
                self.effects.is_ordered = true;
                continue;
            };
            let (pin, is_frames) = (format!("{{{register}}}"), self.target.frame.takes(register));
            let mut output = self.outputs.iter().position(|it| it.constraint.ends_with(&pin));
            if self.carrier.home(register) == Some(Home::Variable) {
                self.carrier.announce(register, self.code);
                let index = *output.get_or_insert_with(|| {
                    let constraint = if is_frames { "=&r".to_owned() } else { format!("=&{pin}") };
                    self.outputs.push(Output { constraint, ty: self.carrier.ty(register) });
                    let read = self.inputs.iter_mut().filter(|it| it.constraint == pin);
                    read.for_each(|input| input.constraint = (self.outputs.len() - 1).to_string());
                    self.outputs.len() - 1
                });
                defs.carried.push((register, index));
            }
            match self.saved.iter_mut().find(|it| it.register == register) {
                Some(saved) => saved.output = output,
                None if is_frames => self.saved.push(Saved { register, input: None, output }),
                None => defs.clobbered.extend(output.is_none().then_some(register)),
            }
        }
        defs
    }

    /// The value of one port, from its outputs.
    fn joined(&mut self, parts: &[Held]) -> Option<Held> {
        let [low, high] = parts else { return parts.first().cloned() };
        let pair = Type::Int(2 * self.target.word as u8);
        let [low, high] = [low, high].map(|half| self.code.convert(half.clone(), pair, Extension::Zero));
        let high = self.code.define(pair, format_args!("shl {high}, {}", self.target.word));
        Some(self.code.define(pair, format_args!("or {high}, {}", low.text)))
    }

    /// The type in which LLVM puts a value into a register of this port.
    fn register_type(&self, port: &Port, value: Option<Type>) -> Type {
        match (bank(self.target, port), value) {
            (Some(Bank::Float), Some(ty @ Type::Float(32..))) => ty,
            (Some(Bank::Float), _) => Type::Float(port.values.register_bits as u8),
            _ => Type::Int(port.values.register_bits as u8),
        }
    }

    fn literal(&mut self, port: &Port, value: i64) {
        let name = port.values.names.get().iter().find(|named| named.1 == value);
        self.spelt.push((
            port.operand,
            Spelt::Text(name.map_or_else(|| value.to_string(), |named| named.0.get().to_owned())),
        ));
    }

    /// Adds the outputs for one port, of which a fixed pair has two, and says which they are.
    fn output(&mut self, port: &Port, wanted: Option<Type>) -> Range<usize> {
        let (first, ty) = (self.outputs.len(), self.register_type(port, wanted));
        let sign = if port.early_clobber || self.allocation.is_apart { "=&" } else { "=" };
        match self.allocation.slots[port.operand] {
            Slot::Literal(number) => {
                self.effects.is_ordered = true;
                self.literal(port, number);
            }
            Slot::Free(_, constraint) => {
                self.spelt.push((port.operand, Spelt::Output(first)));
                self.outputs.push(Output { constraint: format!("{sign}{constraint}"), ty });
            }
            Slot::Fixed(register) => {
                self.literal(port, register.number);
                let ty = if register.bank == Bank::Pair { self.code.word_type() } else { ty };
                self.outputs
                    .extend(register.halves().map(|half| Output { constraint: format!("{sign}{{{half}}}"), ty }));
            }
        }
        first..self.outputs.len()
    }

    fn input(&mut self, port: &Port, source: Source, value: Option<Held>, tie: Option<Range<usize>>) {
        let slot = self.allocation.slots[port.operand];
        if let Slot::Literal(number) = slot {
            let is_zero = number == 0 && matches!(bank(self.target, port), Some(Bank::Integer | Bank::Pair));
            self.effects.is_ordered |= port.values.register_bits != 0 && !is_zero;
            let named = bank(self.target, port).map(|bank| Register::new(self.target.backend, bank, number));
            named.into_iter().flat_map(Register::halves).for_each(|register| self.add_use(register));
            return self.literal(port, number);
        }
        let ty = self.register_type(port, value.as_ref().map(|value| value.ty));
        let value = value.unwrap_or_else(|| self.read(port, source, ty));
        let has_zero = port.values.names.get().first().is_some_and(|named| named.1 == 0);
        if matches!(slot, Slot::Free(Bank::Integer, _))
            && value.text == "0"
            && has_zero
            && tie.is_none()
            && !port.is_restricted
        {
            return self.literal(port, 0);
        }
        let is_integer = bank(self.target, port) == Some(Bank::Integer) && matches!(value.ty, Type::Int(_));
        let value = if let (Type::Float(16) | Type::BFloat, Type::Float(bits)) = (value.ty, ty) {
            self.boxed(value, bits)
        } else {
            value
        };
        let value = if is_integer { value } else { self.code.convert(value, ty, Extension::Sign) };
        let (constraints, parts): (Vec<_>, _) = match slot {
            Slot::Fixed(register) => {
                self.literal(port, register.number);
                let parts = if register.bank == Bank::Pair { self.halves(value) } else { vec![value] };
                (register.halves().map(|half| format!("{{{half}}}")).collect(), parts)
            }
            Slot::Free(_, constraint) => {
                self.spelt.push((port.operand, Spelt::Input(self.inputs.len())));
                (vec![constraint.to_owned()], vec![value])
            }
            Slot::Literal(_) => return,
        };
        let constraints = tie.map_or(constraints, |outputs| outputs.map(|index| index.to_string()).collect());
        self.inputs.extend(constraints.into_iter().zip(parts).map(|(constraint, value)| Input { constraint, value }));
    }

    /// A float of 16 bits lies under ones in a floating-point register.
    fn boxed(&mut self, half: Held, bits: u8) -> Held {
        let wide = self.code.convert(half, Type::Int(bits), Extension::Zero);
        self.code.define(wide.ty, format_args!("or {wide}, {}", -1 << 16))
    }

    /// The value of a fixed register, for an input that the instruction overwrites.
    fn read(&mut self, port: &Port, source: Source, ty: Type) -> Held {
        match (source, bank(self.target, port)) {
            (Source::Fixed(number), Some(bank)) if number != 0 || bank == Bank::Float => {
                let register = Register::new(self.target.backend, bank, number);
                let halves: Option<Vec<_>> = register.halves().map(|it| self.carrier.read(it, self.code)).collect();
                halves.and_then(|halves| self.joined(&halves)).unwrap_or_else(|| {
                    let call = format_args!("call {} asm sideeffect \"\", \"={{{register}}}\"()", ir_type(ty));
                    self.code.define(ty, call)
                })
            }
            _ => Held { ty, text: "0".to_owned() },
        }
    }

    fn halves(&mut self, pair: Held) -> Vec<Held> {
        let high = self.code.define(pair.ty, format_args!("lshr {pair}, {}", self.target.word));
        [pair, high].map(|half| self.code.convert(half, self.code.word_type(), Extension::Any)).into()
    }

    fn template(&self) -> String {
        let mut template = self.target.instruction(self.step).mnemonic().replace('$', "$$") + "\t";
        let mut characters = self.step.usage.syntax.get().chars();
        while let Some(character) = characters.next() {
            let operand = if character == '$' { characters.next().and_then(|it| it.to_digit(16)) } else { None };
            template += &match self.spelt.iter().find(|(own, _)| Some(*own) == operand.map(|it| it as usize)) {
                Some((_, Spelt::Text(text))) => text.replace('$', "$$"),
                Some((_, Spelt::Output(index))) => format!("${{{index}}}"),
                Some((_, Spelt::Input(index))) => format!("${{{}}}", self.outputs.len() + index),
                None if character == '$' => "$$".to_owned(),
                None => character.to_string(),
            };
        }
        let intent = Intent::record(self.target.instruction(self.step).name());
        format!("{} {}", template.trim_end(), intent.comment().replace('$', "$$"))
    }

    /// The instruction between the moves that keep the frame's registers.
    fn statements(&mut self) -> String {
        let spares = self.outputs.len()..;
        let spare = || Output { constraint: "=&r".to_owned(), ty: self.code.word_type() };
        self.outputs.extend(self.saved.iter().map(|_| spare()));
        // `mv` is an alias, which a custom mnemonic would hide.
        let copy = |to: &str, from: &str| format!("addi\t{to}, {from}, 0");
        let operand = |index: usize| format!("${{{index}}}");
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (Saved { register, input, output }, spare) in self.saved.iter().zip(spares) {
            let (register, spare) = (register.to_string(), operand(spare));
            before.push(copy(&spare, &register));
            before.extend(input.map(|index| copy(&register, &operand(self.outputs.len() + index))));
            after.extend(output.map(|index| copy(&operand(index), &register)));
            after.push(copy(&register, &spare));
        }
        [before, std::mem::take(&mut self.carrier.marks), vec![self.template()], after].concat().join("\n\t")
    }

    /// Writes the call, and gives each of its outputs.
    fn call(&mut self, clobbered: &[Register]) -> Vec<Held> {
        let template = self.statements();
        let Effects { loads, stores, is_ordered, may_trap, .. } = self.effects;
        // Where the frame turns out not to take a saved register, no operand may get it.
        let clobbered = clobbered.iter().chain(self.saved.iter().map(|it| &it.register));
        let mut clobbers: Vec<_> = clobbered.map(|register| format!("~{{{register}}}")).collect();
        // With `memory(read)` and no clobber, LLVM would move a load across a store.
        clobbers.extend((loads || stores || is_ordered).then(|| "~{memory}".to_owned()));
        let promises = if loads || stores || is_ordered || may_trap { "" } else { PURE };
        let operands = self.outputs.iter().map(|it| &it.constraint).chain(self.inputs.iter().map(|it| &it.constraint));
        let constraints: Vec<_> = operands.chain(&clobbers).map(String::as_str).collect();
        let arguments: Vec<_> = self.inputs.iter().map(|input| input.value.to_string()).collect();
        let ty = result_type(self.outputs.iter().map(|output| ir_type(output.ty)));
        let call = format!(
            "call {ty} asm {}{}, \"{}\"({}) nounwind{promises}",
            // LLVM would hoist it out of a loop, past the test that guards it.
            if stores || is_ordered || may_trap { "sideeffect " } else { "" },
            quoted(&template),
            constraints.join(","),
            arguments.join(", ")
        );
        let name = self.code.fresh();
        self.code.write(if self.outputs.is_empty() { call } else { format!("{name} = {call}") }, true);
        let line = self.code.lines.last().map_or("", |line| line.instruction.text()).to_owned();
        self.code.mnemonics.insert(line, self.target.instruction(self.step).name());
        match &self.outputs[..] {
            [only] => vec![Held { ty: only.ty, text: name }],
            all => all
                .iter()
                .zip(0..)
                .map(|(it, index)| self.code.define(it.ty, format_args!("extractvalue {ty} {name}, {index}")))
                .collect(),
        }
    }
}
