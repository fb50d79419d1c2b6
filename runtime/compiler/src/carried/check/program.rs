//! A linked program as functions of decoded instructions, with where each instruction may go next.

use std::collections::{BTreeMap, BTreeSet};

use isakit_ir::hardware_loop::{HardwareLoop, Placed};
use isakit_runtime::{Backend, DecodeError, OperandKind, RawInst};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionKind, SymbolKind, elf};
use rustc_hash::FxHashMap;

use crate::carried::{self, Mark};
use crate::register::Register;
use crate::standard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Function(FunctionId),
    /// Any function whose address is taken.
    Pointer,
    /// Code that is not in the file, as in a shared library.
    Outside,
}

/// Where control goes from an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Next,
    /// To an address, or else to the next instruction.
    Branch(u64),
    Jump(u64),
    Call(u64),
    IndirectJump,
    IndirectCall,
    Return,
}

pub(crate) struct Step {
    pub address: u64,
    pub inst: Result<RawInst, UnknownWord>,
    pub exit: Exit,
    /// It is part of a call, so what it writes is a code address.
    pub is_linkage: bool,
}

/// The first parcel of a word that the definitions do not have.
#[derive(Clone, Copy)]
pub(crate) struct UnknownWord(u16);

impl UnknownWord {
    /// Whether the register's number stands where the standard formats have an output.
    pub fn may_write(self, register: Register) -> bool {
        let field = |low: u32, bits: u32| i64::from((self.0 >> low) & ((1 << bits) - 1));
        let is_compressed = field(0, 2) != 3;
        register.number == field(7, 5)
            || (is_compressed && [2, 7].iter().any(|&low| register.number == 8 + field(low, 3)))
    }
}

pub(crate) struct Function {
    pub name: String,
    pub steps: Vec<Step>,
    pub start: u64,
    pub end: u64,
    /// It has no size, so it may run on into the next.
    pub is_label: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    /// In order of address.
    pub functions: Vec<Function>,
    /// The addresses in code that the program holds as data, or computes.
    pub taken: BTreeSet<u64>,
    pub marks: FxHashMap<(u64, Register), Vec<Mark>>,
    /// It has a variable that is thread-local, and no loader that could set the thread pointer.
    pub must_set_thread_pointer: bool,
}

impl Function {
    /// The step at an address.
    pub fn index(&self, address: u64) -> Option<usize> {
        self.steps.binary_search_by_key(&address, |step| step.address).ok()
    }

    /// The steps of its own that can come after one, but for those that a table of addresses leads to.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let (goes_on, target) = match self.steps[index].exit {
            Exit::Next | Exit::Call(_) | Exit::IndirectCall => (true, None),
            Exit::Branch(target) => (true, self.index(target)),
            Exit::Jump(target) => (false, self.index(target)),
            Exit::IndirectJump | Exit::Return => (false, None),
        };
        goes_on.then_some(index + 1).into_iter().chain(target)
    }
}

impl Program {
    /// The file has its symbols and its relocations.
    pub fn read(backend: Backend, bytes: &[u8]) -> object::Result<Self> {
        let file = object::File::parse(bytes)?;
        let mut program = Self::default();
        let calls = program.read_relocations(backend, &file)?;
        let (names, hardware) = (standard::names(backend), HardwareLoop::of(backend));
        let main = file.symbol_by_name("main").map(|it| it.address());
        for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let (code, base) = (section.data()?, section.address());
            let mut starts = BTreeMap::new();
            for symbol in file.symbols().filter(|it| it.section_index() == Some(section.index())) {
                let name = symbol.name()?;
                let is_label =
                    symbol.kind() == SymbolKind::Unknown && !name.starts_with(['.', '$']) && !name.is_empty();
                if symbol.kind() == SymbolKind::Text || is_label {
                    let known = starts.entry(symbol.address()).or_insert((name, 0));
                    *known = if symbol.size() > known.1 { (name, symbol.size()) } else { *known };
                }
            }
            let mut starts = starts.into_iter().peekable();
            while let Some((start, (name, size))) = starts.next() {
                while starts.next_if(|(inner, _)| *inner < start.saturating_add(size)).is_some() {}
                let next = starts.peek().map_or(base.saturating_add(code.len() as u64), |(next, _)| *next);
                let end = if size == 0 { next } else { start.saturating_add(size) };
                let own =
                    start.checked_sub(base).and_then(|from| code.get(from as usize..end.checked_sub(base)? as usize));
                let mut steps = decode(backend, &names, own.unwrap_or_default(), start, &calls);
                hardware.iter().for_each(|hardware| close_loops(hardware, &mut steps, end));
                let taken = |two: &[Step]| resolved(&names, &two[0], &two[1].inst.ok()?, "ADDI");
                program.taken.extend(steps.windows(2).filter_map(taken).filter(|address| Some(*address) != main));
                program.functions.push(Function { name: name.to_owned(), steps, start, end, is_label: size == 0 });
            }
        }
        program.functions.sort_by_key(|function| function.start);
        Ok(program)
    }

    /// Gives the target of each `call` and `tail`, by the address of its first instruction.
    fn read_relocations(&mut self, backend: Backend, file: &object::File<'_>) -> object::Result<FxHashMap<u64, u64>> {
        let variables: FxHashMap<_, _> = carried::registers(backend).map(|it| (carried::variable(it), it)).collect();
        let (mut calls, is_static) = (FxHashMap::default(), file.section_by_name(".dynamic").is_none());
        let is_loaded = |section: &object::Section<'_, '_>| {
            matches!(section.flags(), object::SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_ALLOC) != 0)
                && !matches!(section.name(), Ok(".eh_frame" | ".gcc_except_table"))
        };
        for (address, relocation) in
            file.sections().filter(is_loaded).flat_map(|it| it.relocations().collect::<Vec<_>>())
        {
            let (RelocationTarget::Symbol(index), RelocationFlags::Elf { r_type }) =
                (relocation.target(), relocation.flags())
            else {
                continue;
            };
            let symbol = file.symbol_by_index(index)?;
            let target = symbol.address().wrapping_add_signed(relocation.addend());
            match r_type {
                elf::R_RISCV_NONE => {
                    let mark = Mark::from_addend(relocation.addend());
                    if let Some((&register, mark)) = variables.get(symbol.name()?).zip(mark) {
                        self.marks.entry((address, register)).or_default().push(mark);
                        self.must_set_thread_pointer |= is_static && symbol.kind() == SymbolKind::Tls;
                    }
                }
                elf::R_RISCV_CALL | elf::R_RISCV_CALL_PLT => _ = calls.insert(address, target),
                elf::R_RISCV_32
                | elf::R_RISCV_64
                | elf::R_RISCV_ADD32
                | elf::R_RISCV_HI20
                | elf::R_RISCV_PCREL_HI20
                | elf::R_RISCV_GOT_HI20 => {
                    // Only the start-up code calls `main`.
                    self.taken.extend((symbol.name()? != "main").then_some(target));
                }
                _ => {}
            }
        }
        Ok(calls)
    }

    /// The function that an address lies in.
    pub fn at(&self, address: u64) -> Option<FunctionId> {
        let index = self.functions.partition_point(|function| function.start <= address).checked_sub(1)?;
        (address < self.functions[index].end).then_some(FunctionId(index))
    }
}

fn decode(backend: Backend, names: &[Option<&str>], code: &[u8], start: u64, calls: &FxHashMap<u64, u64>) -> Vec<Step> {
    let (mut steps, mut offset) = (Vec::<Step>::new(), 0);
    while offset < code.len() {
        let address = start + offset as u64;
        let decoded = backend.decode(&code[offset..]);
        let resolved = |before: &Step| resolved(names, before, &decoded.ok()?.inst, "JALR");
        let called = steps.last().and_then(|before| calls.get(&before.address).copied().or_else(|| resolved(before)));
        let exit = decoded.map_or(Exit::Next, |it| exit(backend, names, &it.inst, address, called));
        let unknown = UnknownWord(code[offset..].first_chunk().map_or(0, |&parcel| u16::from_le_bytes(parcel)));
        let is_linkage = calls.contains_key(&address) || matches!(exit, Exit::Call(_) | Exit::IndirectCall);
        steps.push(Step { address, inst: decoded.map(|it| it.inst).or(Err(unknown)), exit, is_linkage });
        offset += match decoded {
            Ok(decoded) => decoded.size,
            Err(DecodeError::Unknown { size }) => size.max(backend.parcel_size()),
            Err(_) => code.len(),
        };
    }
    steps
}

/// The address that an `auipc` and the instruction after it make, if that has this name. Where the linker may not shorten
/// the code, the assembler leaves no relocation for a local symbol.
fn resolved(names: &[Option<&str>], before: &Step, inst: &RawInst, name: &str) -> Option<u64> {
    let high =
        before.inst.ok().filter(|high| names[high.opcode] == Some("AUIPC") && high.operands[0] == inst.operands[1])?;
    let distance = i64::from((high.operands[1] << 12) as i32) + inst.operands[2];
    (names[inst.opcode] == Some(name)).then(|| before.address.wrapping_add_signed(distance))
}

/// Makes the last step of each hardware loop a branch back, and what sets one up no branch.
fn close_loops(hardware: &HardwareLoop, steps: &mut [Step], end: u64) {
    let nexts = steps.iter().skip(1).map(|step| step.address).chain([end]);
    let placed = |(step, next): (&Step, u64)| {
        Some(Placed { address: step.address, size: next - step.address, inst: step.inst.ok()? })
    };
    let bodies = hardware.bodies(steps.iter().zip(nexts).filter_map(placed));
    for step in steps.iter_mut().filter(|step| step.inst.is_ok_and(|inst| hardware.setup(&inst).is_some())) {
        step.exit = Exit::Next;
    }
    for body in bodies {
        let last = steps.iter_mut().rfind(|step| body.addresses.contains(&step.address));
        last.into_iter().filter(|it| it.exit == Exit::Next).for_each(|it| it.exit = Exit::Branch(body.addresses.start));
    }
}

/// `called` is the target that the instruction before has begun to compute.
fn exit(backend: Backend, names: &[Option<&str>], inst: &RawInst, address: u64, called: Option<u64>) -> Exit {
    let Some(instruction) = backend.instruction(inst.opcode) else { return Exit::Next };
    let distance = instruction.operands().position(|operand| operand.kind() == OperandKind::PcRelative);
    let target = distance.map(|index| address.wrapping_add_signed(inst.operands[index])).or(called);
    // `ra` and `t0` are the link registers.
    let through = |register| if matches!(register, 1 | 5) { Exit::Return } else { Exit::IndirectJump };
    match (names[inst.opcode].unwrap_or(""), inst.operands, target) {
        ("JAL" | "JALR", [0, ..], Some(target)) | ("C_J", _, Some(target)) => Exit::Jump(target),
        ("JAL" | "JALR" | "C_JAL", _, Some(target)) => Exit::Call(target),
        ("JALR", [0, base, ..], None) | ("C_JR", [base, ..], None) => through(base),
        ("JALR" | "C_JALR", _, None) => Exit::IndirectCall,
        ("MRET" | "SRET", ..) => Exit::Return,
        (name, ..) if name.starts_with("CM_POPRET") => Exit::Return,
        (_, _, Some(target)) => Exit::Branch(target),
        _ => Exit::Next,
    }
}
