//! Runs one instruction on the backend's generated code, and holds all that it changes against the golden result.

use std::collections::{BTreeMap, BTreeSet};

use isakit_ir::{Body, Detached, InstructionSet, Interpreter};
use isakit_runtime::internal::Stop;
use isakit_runtime::{Backend, ByteOrder, Encoding, Instruction, OperandKind, Parsed, Symbol, Trap};

use super::{
    Computation, Ending, LIBRARY_PREFIX, Number, ResultDifference, ResultFault, Setting, Target, operand_named,
};
use crate::golden::Fault;
use crate::machine::hart::{Hart, Register};
use crate::machine::memory::{Access, Memory, PAGE};
use crate::{Coverage, Located, statement};

const MOST_PAGES: usize = 256;
/// The longest load or store.
const LONGEST_ACCESS: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Register),
    Pc,
    Byte(u64),
}

/// An instruction, and the registers and `State` that a golden result sets before it.
pub struct Start {
    /// The instruction's bytes.
    pub encoding: Encoding,
    /// All the others are as after a reset.
    pub registers: BTreeMap<Register, u128>,
}

/// `bytes` are those that the line gives too. If they are a compressed instruction's, that one runs.
pub(in crate::golden) fn check(
    backend: Backend,
    ir: &InstructionSet,
    computation: &Computation,
    bytes: Option<Encoding>,
    coverage: &mut Coverage,
) -> Result<Start, Located<Fault>> {
    let statement = &computation.statement;
    let mut parsed = statement::parse(backend, &statement.text, &statement.options, |_| Symbol::Undefined)
        .map_err(|error| statement.locate(error.map(|refused| Fault::Refused { refused, decoded: None })))?;
    let mut opcode = parsed.inst.opcode;
    if let Some(bytes) = bytes
        && let Ok(narrow) = backend.decode(bytes.as_bytes())
        && narrow.size == bytes.as_bytes().len()
        && backend.stands_for(&narrow.inst, &parsed.inst)
        && ir.instructions[narrow.inst.opcode].is_some()
    {
        (parsed.encoding, opcode) = (bytes, narrow.inst.opcode);
    }
    let whole = |fault| statement.with(Fault::Result(fault));
    let (execution, instruction) =
        backend.execution().zip(backend.instruction(parsed.inst.opcode)).ok_or(whole(ResultFault::NoSemantics))?;
    let mut run =
        Run { backend, ir, instruction, parsed, hart: Hart::new(execution).map_err(|_| whole(ResultFault::NoRoom))? };
    let (before, listed) = (run.values(&computation.before)?, run.values(&computation.after)?);

    let mut old = BTreeMap::from([(Place::Pc, statement.options.address.into())]);
    old.extend(&before);
    for (register, code) in run.boxed_registers() {
        run.hart.set(register, run.boxed(code, 0));
    }
    for setting in &computation.before {
        for (place, value) in run.places(&setting.value).map_err(whole)? {
            if let Place::Register(register) = place {
                run.hart.set(register, value);
                if run.hart.get(register) != value {
                    let fault = ResultFault::Constant(run.hart.name(register));
                    return Err(Located::new(setting.span.clone(), Fault::Result(fault)));
                }
            }
        }
    }
    let mut snapshot = Vec::new();
    run.hart.snapshot(&mut snapshot);
    let Finish { trap, bytes } = run.execute(&old, &listed).map_err(whole)?;

    // An instruction that finishes goes on to the next one, unless the line says otherwise.
    let step = if trap.is_none() { parsed.encoding.as_bytes().len() as u128 } else { 0 };
    let next = (old[&Place::Pc] + step) & (u128::MAX >> (u128::BITS - backend.word_bits()));
    let got = |place| match place {
        Place::Register(register) => run.hart.get(register),
        Place::Pc => run.hart.head().pc.into(),
        Place::Byte(address) => bytes.get(&address).copied().unwrap_or(0).into(),
    };
    let mut differences = Vec::from_iter(ending_difference(computation.ending, trap));
    if differences.is_empty() {
        for setting in &computation.after {
            differences.extend(run.listed_difference(&setting.value, &got).map_err(whole)?);
        }
        let registers = run.hart.changed_since(&snapshot).into_iter();
        let mut unlisted = old.clone();
        unlisted.extend(registers.map(|register| (Place::Register(register), run.hart.get_from(&snapshot, register))));
        bytes.keys().for_each(|&address| _ = unlisted.entry(Place::Byte(address)).or_insert(0));
        unlisted.insert(Place::Pc, next);
        let changed =
            unlisted.into_iter().filter(|&(place, value)| !listed.contains_key(&place) && got(place) != value);
        differences
            .extend(changed.map(|(place, value)| run.difference(place, [value, got(place)], place == Place::Pc)));
    }
    if differences.is_empty() {
        [opcode, parsed.inst.opcode].into_iter().for_each(|it| coverage.record_result(it));
        let register = |(place, value)| if let Place::Register(own) = place { Some((own, value)) } else { None };
        return Ok(Start { encoding: parsed.encoding, registers: before.into_iter().filter_map(register).collect() });
    }
    let text = statement.text.split_whitespace().collect::<Vec<_>>().join(" ");
    Err(whole(ResultFault::Mismatch { text, opcode, differences }))
}

fn ending_difference(expected: Ending, trap: Option<Trap>) -> Option<ResultDifference> {
    let words = |ending| match ending {
        Ending::Finishes => "no trap".to_owned(),
        Ending::Traps(None) => "a trap".to_owned(),
        Ending::Traps(Some(cause)) => format!("a trap ({cause})"),
    };
    let got = trap.map_or(Ending::Finishes, |trap| Ending::Traps(Some(trap)));
    let agrees = expected == got || (expected == Ending::Traps(None) && trap.is_some());
    let (place, expected, got) = ("the ending".to_owned(), words(expected), words(got));
    (!agrees).then_some(ResultDifference { place, expected, got, is_listed: true })
}

struct Finish {
    trap: Option<Trap>,
    /// Those of memory that are not zero.
    bytes: BTreeMap<u64, u8>,
}

struct Run<'a> {
    backend: Backend,
    ir: &'a InstructionSet,
    instruction: Instruction,
    parsed: Parsed,
    hart: Hart,
}

impl<'a> Run<'a> {
    fn register_of(&self, operand: usize) -> Option<Register> {
        (self.instruction.operands().nth(operand)?.kind() == OperandKind::Register).then_some(())?;
        let mut names = self.instruction.value_names(operand);
        self.hart.find(names.find(|&(_, number)| number == self.parsed.inst.operands[operand])?.0)
    }

    /// Those that the instruction sees as narrower ones, each with the code that boxes a value.
    fn boxed_registers(&self) -> Vec<(Register, &'a Body)> {
        let uses = self.ir.boxings.iter().flat_map(|boxing| boxing.operands.iter().map(|it| (it, &boxing.code)));
        let own = uses.filter(|(operand, _)| operand.opcode == self.parsed.inst.opcode);
        own.filter_map(|(operand, code)| Some((self.register_of(operand.index)?, code))).collect()
    }

    fn boxed(&self, code: &Body, value: u128) -> u128 {
        Interpreter::new(&self.ir.library, u64::MAX).run(code, &[value], &mut Detached).unwrap_or(0)
    }

    /// A value for such a register is boxed, unless it is written wider than the instruction sees it.
    fn narrow_value(&self, place: Place, value: Number) -> Option<u128> {
        let (_, code) = self.boxed_registers().into_iter().find(|&(register, _)| Place::Register(register) == place)?;
        let bits = code.locals[0].width.bits();
        let narrow =
            value.in_bits(bits).filter(|_| value.hex_digits.is_none_or(|digits| 4 * digits <= bits as usize))?;
        Some(self.boxed(code, narrow))
    }

    /// An operand's name stands for the register that the instruction has there.
    fn place_named(&self, name: &str) -> Option<Place> {
        let of_operand = || self.register_of(operand_named(self.instruction, name)?);
        let register = self.hart.find(name).or_else(of_operand).or_else(|| self.hart.find_in_any_case(name));
        let register = register.or_else(|| self.hart.find_in_any_case(&format!("{LIBRARY_PREFIX}{name}")));
        register.map(Place::Register).or(name.eq_ignore_ascii_case("pc").then_some(Place::Pc))
    }

    fn bits(&self, place: Place) -> u32 {
        match place {
            Place::Register(register) => self.hart.bits(register),
            Place::Pc => self.backend.word_bits(),
            Place::Byte(_) => u8::BITS,
        }
    }

    /// The bytes of a value in memory come from the least significant.
    fn places(&self, Setting { target, value }: &Setting) -> Result<Vec<(Place, u128)>, ResultFault> {
        let is_float = |body: &Body| self.ir.library.effects(&body.value).uses_float_environment;
        if value.has_point && self.ir.instructions[self.parsed.inst.opcode].as_ref().is_some_and(is_float) {
            return Err(ResultFault::Float);
        }
        let in_bits = |bits| value.in_bits(bits).ok_or(ResultFault::TooWide(bits));
        match *target {
            Target::Name(ref name) => {
                let place = self.place_named(name).ok_or_else(|| ResultFault::UnknownName(name.clone()))?;
                Ok(vec![(place, self.narrow_value(place, *value).map_or_else(|| in_bits(self.bits(place)), Ok)?)])
            }
            Target::Memory { address, size } => {
                address.checked_add(size as u64).ok_or(ResultFault::OutOfReach(address))?;
                let offset = |at| if self.backend.byte_order() == ByteOrder::Big { size - 1 - at } else { at };
                let bytes = in_bits(8 * size as u32)?.to_le_bytes();
                Ok((0..size).map(|at| (Place::Byte(address + offset(at) as u64), bytes[at].into())).collect())
            }
        }
    }

    fn values(&self, settings: &[Located<Setting>]) -> Result<BTreeMap<Place, u128>, Located<Fault>> {
        let mut values = BTreeMap::new();
        for Located { span, value: setting } in settings {
            let located = |fault| Located::new(span.clone(), Fault::Result(fault));
            for (place, value) in self.places(setting).map_err(located)? {
                if values.insert(place, value).is_some_and(|other| other != value) {
                    return Err(located(ResultFault::Conflict(self.name(place))));
                }
            }
        }
        Ok(values)
    }

    /// All of memory can be used. A page is mapped once the instruction has asked for it, and then it starts again,
    /// since a trap leaves the registers as they were.
    fn execute(&mut self, old: &BTreeMap<Place, u128>, listed: &BTreeMap<Place, u128>) -> Result<Finish, ResultFault> {
        let mut memory = Memory::new(self.backend.word_bits()).map_err(|_| ResultFault::NoRoom)?;
        let mut pages = BTreeSet::new();
        for &place in old.keys().chain(listed.keys()) {
            if let Place::Byte(address) = place {
                pages.insert(memory.pages(address, 1).ok_or(ResultFault::OutOfReach(address))?.start);
            }
        }
        while pages.len() <= MOST_PAGES {
            for &page in &pages {
                memory.grant(page..page + PAGE, Access::DATA);
                memory.clear(&(page..page + PAGE));
            }
            for (&place, &value) in old {
                if let Place::Byte(address) = place {
                    memory.edit(address, 1, Access::DATA).ok_or(ResultFault::OutOfReach(address))?[0] = value as u8;
                }
            }
            self.hart.head_mut().pc = old[&Place::Pc] as u64;
            let trap = match self.hart.execute(&mut memory, self.parsed.encoding.as_bytes()) {
                Stop::Trap(Trap::Load(address) | Trap::Store(address)) => {
                    let mut wanted = [0, LONGEST_ACCESS]
                        .into_iter()
                        .filter_map(|offset| memory.pages(address.checked_add(offset)?, 1));
                    wanted
                        .any(|page| pages.insert(page.start))
                        .then_some(())
                        .ok_or(ResultFault::OutOfReach(address))?;
                    continue;
                }
                Stop::Trap(Trap::NoSemantics) | Stop::Fetch | Stop::Unknown => return Err(ResultFault::NoSemantics),
                Stop::Trap(trap) => Some(trap),
                Stop::Budget | Stop::Yield => None,
            };
            let of_page =
                |&page: &u64| (page..).zip(memory.read(page, PAGE, Access::READ).unwrap_or(&[]).iter().copied());
            return Ok(Finish { trap, bytes: pages.iter().flat_map(of_page).filter(|&(_, byte)| byte != 0).collect() });
        }
        Err(ResultFault::TooManyPages(MOST_PAGES))
    }

    fn name(&self, place: Place) -> String {
        match place {
            Place::Register(register) => self.hart.name(register).trim_start_matches(LIBRARY_PREFIX).to_owned(),
            Place::Pc => "pc".to_owned(),
            Place::Byte(address) => format!("[{address:#x}]"),
        }
    }

    fn listed_difference(
        &self,
        setting: &Setting,
        got: &dyn Fn(Place) -> u128,
    ) -> Result<Option<ResultDifference>, ResultFault> {
        let places = self.places(setting)?;
        if places.iter().all(|&(place, value)| got(place) == value) {
            return Ok(None);
        }
        let Target::Memory { address, .. } = setting.target else {
            return Ok(places.first().map(|&(place, value)| self.difference(place, [value, got(place)], true)));
        };
        let in_hex = |byte: &dyn Fn(&(Place, u128)) -> u128| {
            places.iter().rev().fold("0x".to_owned(), |text, place| format!("{text}{:02x}", byte(place)))
        };
        let (expected, got) = (in_hex(&|&(_, value)| value), in_hex(&|&(place, _)| got(place)));
        Ok(Some(ResultDifference { place: self.name(Place::Byte(address)), expected, got, is_listed: true }))
    }

    /// Of the expected value, and the one that is there.
    fn difference(&self, place: Place, values: [u128; 2], is_listed: bool) -> ResultDifference {
        let spare = u128::BITS - self.bits(place);
        let [expected, got] = values.map(|value| match place {
            Place::Byte(_) => format!("{value:#04x}"),
            Place::Pc => format!("{value:#x}"),
            Place::Register(_) if value < 10 => value.to_string(),
            Place::Register(_) => format!("{} ({value:#x})", (value << spare).cast_signed() >> spare),
        });
        ResultDifference { place: self.name(place), expected, got, is_listed }
    }
}
