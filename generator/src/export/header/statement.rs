//! One instruction as inline assembly. The compiler fills in the registers' names, and the assembler makes a word of them.

use isakit_ir::Trapping;
use isakit_runtime::carried::Mark;

use super::registers::{Borrowed, Carrier};
use super::{Directive, types};
use crate::export::formula::{Check, Dialect, Formula, Printer, Term};
use crate::export::implicit::{self, Implicit};
use crate::export::placement::{Choices, Placement};
use crate::export::riscv::{self, Bank, Duty};
use crate::export::rule::{self, Source, Step};
use crate::export::{effects, text};
use crate::model::{Builtin, Effects, Instruction, Pattern, Register};

/// What fills an operand.
enum Filling<'f> {
    /// A number that the assembler is given, or that is known already.
    Number(Term<'f>),
    Register(Held<'f>),
}

/// A register whose value C knows.
struct Held<'f> {
    bank: Bank,
    /// `None` for an output that is not read.
    input: Option<String>,
    /// Where the compiler cannot be left to choose it.
    pinned: Option<&'f Register>,
}

pub(super) struct Statement<'f> {
    formula: &'f Formula<'f>,
    instruction: &'f Instruction,
    /// Its position among the Pat's.
    index: usize,
    effects: Effects,
    implicit: Implicit<'f>,
    fillings: Vec<Filling<'f>>,
    /// No output may share a register with an input.
    is_apart: bool,
    /// The operands' values, for one of the choices of registers that are all alike to its restrictions.
    values: Vec<Term<'f>>,
}

/// The lists of an `asm` statement, and the lines around it.
#[derive(Default)]
struct Parts {
    before: Vec<String>,
    outputs: Vec<String>,
    inputs: Vec<String>,
    /// The assembly that fills borrowed registers before the instruction, and empties them after it.
    moves_in: Vec<String>,
    moves_out: Vec<String>,
    after: Vec<String>,
}

impl<'f> Statement<'f> {
    /// An error says why C cannot express it.
    pub fn new(
        formula: &'f Formula<'f>,
        builtin: &Builtin,
        pattern: &Pattern,
        mut step: Step<'f>,
        earlier: &[Self],
    ) -> Result<Self, String> {
        let (isa, instruction) = (formula.isa, step.instruction);
        let mut fillings = Vec::new();
        for (index, (operand, source)) in instruction.operands.iter().zip(&mut step.sources).enumerate() {
            let ty = &isa.operands.types[operand.ty];
            let bank = ty.class().and_then(|class| Bank::of(isa, class.file));
            let bank = bank.ok_or_else(|| format!("a C compiler has no registers of `{}`", ty.name));
            let is_output = instruction.outputs.iter().any(|port| port.operand == index);
            let input = match *source {
                Source::Immediate(value) => Err(value),
                Source::Register(id) if !is_output => Err(formula.constant(isa.operands.registers[id].number)),
                Source::Register(id) if isa.operands.registers[id].is_constant => {
                    *source = Source::Nothing;
                    Ok(Some("0".to_owned()))
                }
                Source::Register(id) => return Err(format!("C cannot read `{}`", isa.operands.registers[id].name)),
                Source::Nothing => Ok(None),
                Source::Step(step) => Ok(earlier[step].results().pop()),
                Source::Variable(id) => {
                    let (position, bank) = (rule::position(pattern, id), bank.clone()?);
                    let parameter = &builtin.parameters[position];
                    if !types::fits(parameter, bank) {
                        return Err(format!("C cannot put a `{}` in a `{}`", parameter.spelling, ty.name));
                    }
                    Ok(Some(types::extended(&format!("__v{}", position + 1), parameter, bank, isa.target.word.bits())))
                }
            };
            fillings.push(match input {
                Ok(input) => Filling::Register(Held { bank: bank?, input, pinned: None }),
                Err(number) => Filling::Number(number),
            });
        }
        let effects = effects::of_call(isa, builtin.intrinsic);
        let named = step.sources.iter().filter_map(|it| if let Source::Register(id) = it { Some(*id) } else { None });
        let implicit = Implicit::of(isa, instruction, named);
        let (index, is_apart, values) = (earlier.len(), false, Vec::new());
        let mut statement = Self { formula, instruction, index, effects, implicit, fillings, is_apart, values };
        statement.place(&Placement::new(formula, &step))?;
        Ok(statement)
    }

    /// Pins each register that a constraint letter cannot describe, or whose choice matters to a restriction.
    fn place(&mut self, placement: &Placement<'f>) -> Result<(), String> {
        let (isa, instruction) = (self.formula.isa, self.instruction);
        let variable = |operand| {
            rule::members(isa, instruction, operand).into_iter().filter(|it| !it.is_constant).collect::<Vec<_>>()
        };
        let has_letter = |operand: usize, bank: Bank| {
            let all = bank
                .file(isa)
                .iter()
                .flat_map(|&file| &isa.operands.files[file].registers)
                .copied()
                .collect::<Vec<_>>();
            bank != Bank::Pair
                && variable(operand).len() == all.iter().filter(|&&id| !isa.operands.registers[id].is_constant).count()
        };
        // No list of clobbers may hold the frame pointer, so where there is none an output could be put in its register.
        let takes_frame_pointer = self.borrowed().into_iter().any(Borrowed::is_frame_pointer);
        let is_at_risk = |operand: usize, bank: Bank| {
            takes_frame_pointer && !bank.is_float() && instruction.outputs.iter().any(|port| port.operand == operand)
        };
        let Implicit { reads, writes, clobbers } = &self.implicit;
        let is_implicit = |register| [reads, writes, clobbers].iter().any(|all| implicit::is_among(isa, register, all));
        let placed = placement.solve(|operand| {
            let is_free = matches!(&self.fillings[operand], Filling::Register(held)
                if has_letter(operand, held.bank) && !is_at_risk(operand, held.bank));
            let mut pinnable = variable(operand);
            pinnable.retain(|it| riscv::rank(isa, it).is_some() && !is_implicit(it));
            pinnable.sort_by_cached_key(|register| riscv::rank(isa, register));
            Choices { allocatable: is_free.then(|| variable(operand)), pinnable }
        });
        let placed = placed.ok_or_else(|| format!("no registers that C can use suit `{}`", instruction.name))?;
        for (operand, filling) in self.fillings.iter_mut().enumerate() {
            if let Filling::Register(held) = filling {
                held.pinned = placed.pinned.get(&operand).copied();
            }
        }
        (self.is_apart, self.values) = (placed.is_apart, placed.values);
        Ok(())
    }

    /// The halves of its pinned registers.
    fn pins(&self) -> impl Iterator<Item = &'f Register> {
        let pinned =
            self.fillings.iter().filter_map(|it| if let Filling::Register(held) = it { held.pinned } else { None });
        pinned.flat_map(|register| riscv::halves(self.formula.isa, register))
    }

    /// In the order in which they are saved. The frame pointer is last, because another's spare may be that register.
    fn borrowed(&self) -> Vec<Borrowed<'f>> {
        let isa = self.formula.isa;
        let clobbers = self.implicit.clobbers.iter().copied().filter(|it| riscv::is_standard(isa, it));
        let pins = self.pins().filter(|half| Duty::of(half) != Some(Duty::Argument));
        let registers = implicit::distinct(isa, clobbers.chain(self.carried()).chain(pins));
        let mut borrowed: Vec<_> = registers.into_iter().map(|register| Borrowed::new(isa, register)).collect();
        borrowed.sort_by_key(|it| it.is_frame_pointer());
        borrowed
    }

    /// The registers that it names, and which carry a value between builtins.
    pub fn carried(&self) -> Vec<&'f Register> {
        let (isa, Implicit { reads, writes, .. }) = (self.formula.isa, &self.implicit);
        let named = reads.iter().chain(writes).copied().filter(|it| riscv::is_standard(isa, it));
        implicit::distinct(isa, named.filter(|it| isa.carried.has_whole(it) && Duty::of(it) != Some(Duty::Pointer)))
    }

    /// All the registers that it names, and that a compiler could have chosen.
    pub fn named(&self) -> impl Iterator<Item = &'f Register> {
        let read = self.implicit.reads.iter().copied().filter(|it| riscv::is_standard(self.formula.isa, it));
        read.chain(self.borrowed().into_iter().map(|it| it.register)).chain(self.pins())
    }

    /// Adds each carried value's variable as an operand, with the moves to and from its register.
    fn carry(&self, parts: &mut Parts) {
        let isa = self.formula.isa;
        for register in self.carried() {
            let (borrowed, number) = (Borrowed::new(isa, register), parts.outputs.len());
            let mark = |mark: Mark| text::c_string(&format!("{}\n", mark.directive(register.asm_name())));
            parts.outputs.push(Carrier::new(isa, register).operand());
            parts.moves_in.push(mark(Mark::Opens));
            parts.moves_out.push(mark(Mark::Closes));
            if implicit::is_among(isa, register, &self.implicit.reads) {
                parts.moves_in.extend([mark(Mark::Loads), borrowed.copy_from(number)]);
            }
            if implicit::is_among(isa, register, &self.implicit.writes) {
                parts.moves_out.extend([mark(Mark::Stores), borrowed.copy_to(number)]);
            }
        }
    }

    /// What its restrictions demand of the constants.
    pub fn checks(&self) -> Vec<Check<'f>> {
        self.formula.restrictions(self.instruction, &self.values)
    }

    /// The terms that [`Self::lines`] writes in C.
    pub fn immediates(&self) -> Vec<Term<'f>> {
        let numbers =
            self.fillings.iter().filter_map(|it| if let Filling::Number(number) = it { Some(*number) } else { None });
        numbers.filter(|number| number.as_constant().is_none()).collect()
    }

    fn variable(&self, operand: usize) -> String {
        format!("__r{}_{operand}", self.index)
    }

    /// The variables that hold its outputs afterwards.
    pub fn results(&self) -> Vec<String> {
        self.instruction.outputs.iter().map(|port| self.variable(port.operand)).collect()
    }

    pub fn result_banks(&self) -> Vec<Bank> {
        let fillings = self.instruction.outputs.iter().map(|port| &self.fillings[port.operand]);
        fillings.filter_map(|it| if let Filling::Register(held) = it { Some(held.bank) } else { None }).collect()
    }

    /// `name` is the export's.
    pub fn lines(&self, name: &str, printer: &Printer) -> Vec<String> {
        let (isa, instruction) = (self.formula.isa, self.instruction);
        let (mut declarations, mut parts, mut values) = (Vec::new(), Parts::default(), Vec::new());
        let borrowed = self.borrowed();
        for (index, register) in borrowed.iter().enumerate() {
            let (declaration, output) = register.spare(&format!("__s{}_{index}", self.index));
            declarations.push(declaration);
            parts.outputs.push(output);
        }
        self.carry(&mut parts);
        // The outputs are the first operands, so each has its final number as soon as it is added.
        for (index, (operand, filling)) in instruction.operands.iter().zip(&self.fillings).enumerate() {
            let (ty, number) = (&isa.operands.types[operand.ty], parts.outputs.len() + parts.inputs.len());
            values.push(match filling {
                Filling::Number(value) if value.as_constant().is_some() => *value,
                Filling::Number(value) => {
                    parts.inputs.push(format!("\"n\"({})", printer.value(*value)));
                    self.formula.input(format!("(%{number})"), ty.min..=ty.max)
                }
                Filling::Register(held) => {
                    let carrier = types::carrier(held.bank, isa.target.word.bits());
                    let value = held.input.as_ref().map(|input| format!(" = {input}")).unwrap_or_default();
                    declarations.push(format!("{carrier} {}{value};", self.variable(index)));
                    self.bind(index, held, &mut parts);
                    let count = held.bank.file(isa).map_or(0, |file| isa.operands.files[file].registers.len());
                    let symbol = || self.formula.input(format!(".Lisakit_{name}_%{number}"), 0..=count as i64 - 1);
                    held.pinned.map_or_else(symbol, |register| self.formula.constant(register.number))
                }
            });
        }
        let Parts { mut before, outputs, inputs, moves_in, moves_out, after } = parts;
        // Both compilers run an `asm` that is not volatile where the program would not have, even one that loads.
        let is_free = effects::is_speculatable(self.effects) && !instruction.outputs.is_empty();
        let volatile = if is_free { "" } else { " __volatile__" };
        let Effects { may_load, may_store, may_touch_state, trapping, .. } = self.effects;
        let sees_memory = may_load || may_store || may_touch_state || trapping == Trapping::Explicitly;
        let clobbers = borrowed.iter().filter(|it| it.is_clobberable()).map(|it| it.register.spellings[0].as_str());
        let clobbers = clobbers.chain(sees_memory.then_some("memory")).map(text::c_string);
        let saves = borrowed.iter().enumerate().map(|(spare, it)| it.copy_to(spare));
        let restores =
            borrowed.iter().enumerate().rev().map(|(spare, it)| (it.is_frame_pointer(), it.copy_from(spare)));
        // An output may be the frame pointer's register, and so waits for that alone.
        let (first, last): (Vec<_>, Vec<_>) = restores.partition(|(is_frame_pointer, _)| *is_frame_pointer);
        let [first, last] = [first, last].map(|restores| restores.into_iter().map(|(_, line)| line));
        let assembly =
            saves.chain(moves_in).chain(self.template(name, &values)).chain(first).chain(moves_out).chain(last);
        let is_block = !before.is_empty();
        let syntax = instruction.syntax.fill(|index| instruction.operands[index].name.clone());
        before.push(format!("__asm__ __inline__{volatile}( /* {} */", text::comment(&syntax)));
        before.extend(assembly.map(|line| format!("    {line}")));
        let lists =
            [outputs, inputs, clobbers.collect()].map(|list| format!(": {}", list.join(", ")).trim_end().to_owned());
        before.push(format!("    {});", lists.join(" ")));
        before.extend(after);
        if is_block {
            before = ["{".to_owned()]
                .into_iter()
                .chain(before.iter().map(|it| format!("  {it}")))
                .chain(["}".to_owned()])
                .collect();
        }
        [declarations, before].concat()
    }

    /// Adds an operand's variable to the lists, by way of a variable for each half if it is pinned.
    fn bind(&self, operand: usize, held: &Held<'f>, parts: &mut Parts) {
        let (isa, variable) = (self.formula.isa, self.variable(operand));
        let output = self.instruction.outputs.iter().find(|port| port.operand == operand);
        let direction = output.map_or("", |_| if held.input.is_some() { "+" } else { "=" });
        let early = if output.is_some_and(|port| port.early_clobber || self.is_apart) { "&" } else { "" };
        let letter = if held.bank.is_float() { 'f' } else { 'r' };
        let add = |parts: &mut Parts, variable: &str| {
            let list = if output.is_some() { &mut parts.outputs } else { &mut parts.inputs };
            list.push(format!("\"{direction}{early}{letter}\"({variable})"));
            parts.outputs.len() + parts.inputs.len() - 1
        };
        let Some(register) = held.pinned else {
            add(parts, &variable);
            return;
        };
        let xlen = isa.target.word.bits();
        let whole = types::carrier(held.bank, xlen);
        let (carrier, mut joined) = (if held.bank == Bank::Pair { "unsigned long" } else { whole }, Vec::new());
        for (index, half) in riscv::halves(isa, register).into_iter().enumerate() {
            let (own, name) = (format!("{variable}_{index}"), &half.spellings[0]);
            let value = if index == 0 { variable.clone() } else { format!("({variable} >> {xlen})") };
            let value = held.input.as_ref().map(|_| format!(" = ({carrier}){value}")).unwrap_or_default();
            let number = add(parts, &own);
            if Duty::of(half) == Some(Duty::Argument) {
                parts.before.push(format!("register {carrier} {own} __asm__(\"{name}\"){value};"));
            } else {
                let borrowed = Borrowed::new(isa, half);
                parts.before.push(format!("{carrier} {own}{value};"));
                parts.moves_in.extend(held.input.as_ref().map(|_| borrowed.copy_from(number)));
                parts.moves_out.extend(output.map(|_| borrowed.copy_to(number)));
            }
            joined.push(if index == 0 { own } else { format!("({whole}){own} << {xlen}") });
        }
        parts.after.extend(output.map(|_| format!("{variable} = {};", joined.join(" | "))));
    }

    /// The assembly, as string literals. It checks once more whatever depends on the compiler's choice of registers.
    fn template(&self, name: &str, values: &[Term<'f>]) -> Vec<String> {
        let (formula, instruction) = (self.formula, self.instruction);
        let is_open =
            |index: &usize| matches!(&self.fillings[*index], Filling::Register(held) if held.pinned.is_none());
        let open: Vec<_> = (0..values.len()).filter(is_open).collect();
        let classes =
            open.iter().map(|&index| formula.operand_check(instruction, &instruction.operands[index], values[index]));
        let mut guards: Vec<_> = classes.chain(formula.restrictions(instruction, values)).collect();
        guards.retain(|guard| guard.holds.needs(values).iter().any(is_open));
        let parts = super::encoding(formula, instruction, values);
        let roots: Vec<_> =
            guards.iter().map(|guard| !guard.holds).chain(parts.iter().map(|(_, part)| *part)).collect();
        let printer = Printer::new(formula, Dialect::Assembly, &format!(".Lisakit_{name}."), &roots);
        let line = |text: String| text::c_string(&(text.replace("% ", "%% ") + "\n"));
        let mut lines = Vec::from_iter((!open.is_empty()).then(|| format!("__ISAKIT_REGISTERS_{name}")));
        lines.extend(printer.bindings.iter().map(|it| line(format!(".set {}, {}", it.name, it.value))));
        lines.extend(guards.iter().map(|guard| {
            line(format!(
                ".if {}\n.error {}\n.endif",
                printer.test(!guard.holds),
                text::assembly_string(&guard.message)
            ))
        }));
        lines.extend(parts.iter().map(|(directive, part)| match directive {
            Directive::Word => format!("__ISAKIT_WORD {}", line(printer.value(*part))),
            Directive::Parcel => line(format!(".2byte {}", printer.value(*part))),
            Directive::Byte => line(format!(".byte {}", printer.value(*part))),
        }));
        lines
    }
}
