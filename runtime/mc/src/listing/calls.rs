//! Far calls and PLT entries, which reach an address through a register that was set from `pc`, as by `auipc`.
//!
//! The instructions that do so are known by their semantics, which the interpreter runs.

use isakit_ir::{Body, Cell, Effect, Expr, InstructionSet, Interpreter, Kind, Machine, Node, StateId};
use isakit_runtime::{Backend, Instruction, OperandKind, RawInst, Trap};

use super::Image;
use super::symbols::{Marks, Symbol};

/// The semantics that are run here have no loop.
const STEPS: u64 = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It sets a register from `pc` alone.
    Address,
    /// To a register and an offset.
    IndirectJump,
    Load,
    /// Any other jump or branch.
    Branch,
    Other,
}

/// What an instruction does with the registers that hold addresses.
struct Shape {
    role: Role,
    /// The operands that are such registers.
    outputs: Vec<usize>,
    inputs: Vec<usize>,
}

/// Follows addresses from where they are made to the instruction that uses them, within a run of straight code.
pub(super) struct Calls {
    set: InstructionSet,
    shapes: Vec<Shape>,
    /// The file of the registers.
    bank: StateId,
    /// The registers that are not constant, and whose values are known.
    known: Vec<(Cell, u128)>,
}

/// Notes where an instruction jumps to, or loads from.
struct Probe {
    pc: u64,
    address: Option<u64>,
}

impl Machine for Probe {
    fn pc(&self) -> u64 {
        self.pc
    }

    fn jump(&mut self, target: u64) {
        self.address = Some(target);
    }

    fn load(&mut self, address: u64, _bytes: &mut [u8]) -> Result<(), Trap> {
        self.address = Some(address);
        Err(Trap::Load(address))
    }
}

/// The register file that an instruction sets from `pc` alone, if it does that.
fn address_bank(set: &InstructionSet, body: &Body) -> Option<StateId> {
    let is_pc = |node: Node| matches!(node, Node::Expr(Expr { kind: Kind::Effect(Effect::Pc, _), .. }));
    let effects = Node::Expr(&body.value).any(&mut { is_pc }).then(|| set.library.effects(&body.value))?;
    let is_plain = !effects.jumps && !effects.loads && effects.reads.is_empty() && effects.assigns.len() == 1;
    effects.assigns.first().copied().filter(|_| is_plain)
}

fn role(set: &InstructionSet, instruction: Instruction) -> Role {
    let has = |kind| instruction.operands().any(|operand| operand.kind() == kind);
    match set.instructions[instruction.opcode()].as_ref().map(|body| (body, set.library.effects(&body.value))) {
        _ if has(OperandKind::PcRelative) => Role::Branch,
        Some((_, effects)) if effects.jumps && has(OperandKind::Immediate) => Role::IndirectJump,
        Some((_, effects)) if effects.jumps => Role::Branch,
        Some((_, effects)) if effects.loads => Role::Load,
        Some((body, _)) if address_bank(set, body).is_some() => Role::Address,
        _ => Role::Other,
    }
}

impl Calls {
    /// `None` unless some instruction makes an address.
    pub fn new(backend: Backend) -> Option<Self> {
        let set = InstructionSet::of(backend);
        let (maker, bank) = backend.instructions().find_map(|instruction| {
            let bank = address_bank(&set, set.instructions[instruction.opcode()].as_ref()?)?;
            instruction.operands().next()?.is_output().then_some((instruction, bank))
        })?;
        // Every operand in a register file has the names of the whole file.
        let file = maker.value_names(0).next();
        let shape = |instruction: Instruction| {
            let operands =
                instruction.operands().enumerate().filter(|(at, _)| instruction.value_names(*at).next() == file);
            let (outputs, inputs): (Vec<_>, Vec<_>) = operands.partition(|(_, operand)| operand.is_output());
            let [outputs, inputs] = [outputs, inputs].map(|all| all.into_iter().map(|(at, _)| at).collect());
            Shape { role: role(&set, instruction), outputs, inputs }
        };
        Some(Self { shapes: backend.instructions().map(shape).collect(), set, bank, known: Vec::new() })
    }

    pub fn forget(&mut self) {
        self.known.clear();
    }

    fn cell(&self, inst: &RawInst, operand: usize) -> Cell {
        Cell { state: self.bank, index: inst.operands[operand] as usize }
    }

    /// Runs an instruction if its registers are known, and gives the address that it makes or goes to.
    fn run(&self, inst: &RawInst, pc: u64) -> Option<u64> {
        let (shape, body) = (&self.shapes[inst.opcode], self.set.instructions[inst.opcode].as_ref()?);
        let is_known = |cell: Cell| self.set.constants.contains(&cell) || self.known.iter().any(|it| it.0 == cell);
        shape.inputs.iter().all(|&operand| is_known(self.cell(inst, operand))).then_some(())?;
        let (mut interpreter, mut probe) = (Interpreter::new(&self.set.library, STEPS), Probe { pc, address: None });
        self.known.iter().for_each(|&(cell, value)| interpreter.write(cell, value));
        let operands = inst.operands.map(|value| value.cast_unsigned().into());
        let ending = interpreter.run(body, &operands[..body.parameters], &mut probe);
        let made =
            || ending.ok().and(shape.outputs.first()).map(|&output| interpreter.read(self.cell(inst, output)) as u64);
        probe.address.or_else(made)
    }

    /// Takes in the instruction at `address`, and gives its target if it is a jump through a known register.
    pub fn step(&mut self, inst: &RawInst, address: u64) -> Option<u64> {
        let role = self.shapes[inst.opcode].role;
        let found = matches!(role, Role::Address | Role::IndirectJump).then(|| self.run(inst, address)).flatten();
        if matches!(role, Role::IndirectJump | Role::Branch) {
            self.forget();
            return found;
        }
        for (index, &output) in self.shapes[inst.opcode].outputs.iter().enumerate() {
            let cell = self.cell(inst, output);
            self.known.retain(|known| known.0 != cell);
            let made = found.filter(|_| index == 0 && !self.set.constants.contains(&cell));
            self.known.extend(made.map(|value| (cell, value.into())));
        }
        None
    }

    /// Gives the name `f@plt` to each instruction in the PLT whose next one loads the slot of `f`.
    pub fn name_plt_entries(&mut self, backend: Backend, image: &mut Image<'_>) {
        let Some(plt) = image.sections.iter_mut().find(|section| section.name == b".plt") else { return };
        let (mut at, mut previous) = (0, plt.address);
        while let Ok(decoded) = backend.decode(&plt.code[at..]) {
            let address = plt.address + at as u64;
            if self.shapes[decoded.inst.opcode].role == Role::Load
                && let Some(slot) = self.run(&decoded.inst, address)
                && let Ok(index) = image.slots.binary_search_by_key(&slot, |&(slot, _)| slot)
            {
                let name = [image.slots[index].1, b"@plt"].concat().into();
                plt.symbols.push(Symbol { address: previous, name, marks: Marks::Code });
            }
            self.step(&decoded.inst, address);
            (at, previous) = (at + decoded.size, address);
        }
    }
}
