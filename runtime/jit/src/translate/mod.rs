//! The IR of a region's instructions as Cranelift's, with their operands folded in.
//!
//! The guest's registers are held in values, and are written back at checkpoints and where paths join. So a fault needs
//! nothing but its site, and a join may carry whichever registers it likes.

mod checkpoint;
mod choices;
mod control;
mod effects;
mod float;
mod hardware_loop;
mod memory;
mod operations;
mod paths;
mod registers;
mod value;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, AbiParam, Block, BlockArg, Function, InstBuilder, Signature, types};
use cranelift_codegen::isa::CallConv;
use isakit_ir::Width;
use rustc_hash::FxHashMap;

use self::checkpoint::{Checkpoint, Reads};
use self::choices::Unsettled;
use self::registers::Held;
use self::value::{Origin, Value};
use crate::compiler::Target;
use crate::context::{Context, Request, STOPPED};
use crate::graph::{Graph, Jump, Summary};
use crate::layout::Place;
use crate::plan::{Node, Plan, Site, Step};

/// An instruction whose helpers come to more of Cranelift's than this is left to the interpreter.
const LARGEST_INSTRUCTION: usize = 4000;

/// One with more than this is too dear to run when it is not needed.
const LARGEST_PLAIN: usize = 12;

/// Only the interpreter can run an instruction.
pub struct Opaque;

#[derive(Default)]
pub struct Translation {
    pub entries: Vec<u64>,
    pub steps: Vec<Step>,
    pub sites: Vec<Site>,
    /// The site for each of Cranelift's trap codes, from 1 up.
    pub faulting: Vec<usize>,
    #[expect(clippy::vec_box, reason = "their addresses are in the code")]
    pub requests: Vec<Box<Request>>,
}

/// What is known on one path through the code.
#[derive(Clone)]
struct Known {
    /// The values of some registers.
    held: Vec<Held>,
    /// Those that earlier instructions have given to registers, and that are not in the storage yet.
    unsaved: Vec<Held>,
    unsettled: Vec<Unsettled>,
    /// `None` if a fault cannot go back to the state that is in the storage.
    checkpoint: Option<Checkpoint>,
    /// The addresses that lie below the limit, and those that lie past the writable code.
    bounded: Vec<ir::Value>,
    past_code: Vec<ir::Value>,
    /// Whether the host's floats round as the guest's do, and could raise no new flag for that.
    rounds_alike: Option<ir::Value>,
    /// Floats are on. Only the interpreter switches them off.
    has_floats: bool,
    /// The last step since counts were settled.
    after: Option<usize>,
    /// How many instructions have finished that the fuel does not show.
    owed: u32,
    /// The rest is about the instruction that is running: first the registers that it has written.
    written: Vec<Place>,
    /// Those of every open call.
    locals: Vec<Option<Value>>,
    jumps: Value,
    target: Option<Value>,
    /// It has changed memory, or `State` that is not held.
    has_changed: bool,
}

impl Known {
    fn new(held: Vec<Held>) -> Self {
        let (unsaved, unsettled, checkpoint, bounded, past_code, written, locals) = Default::default();
        let (jumps, has_changed) = (Value::constant(Width::BIT, 0), false);
        Self {
            held,
            unsaved,
            unsettled,
            checkpoint,
            bounded,
            past_code,
            rounds_alike: None,
            has_floats: false,
            after: None,
            owed: 0,
            written,
            locals,
            jumps,
            target: None,
            has_changed,
        }
    }
}

/// The instruction that is being translated.
#[derive(Default)]
struct Current {
    pc: u64,
    summary: Summary,
    /// It checks its own accesses.
    asks: bool,
    /// It logs what it overwrites.
    logs: bool,
    /// What it loads is a double.
    loads_float: bool,
    /// What was not in the storage when it started.
    unsaved: Vec<Held>,
    reads: Reads,
    /// It reads the count of instructions.
    is_ordered: bool,
    /// Each of these is made when it is first needed.
    site: Option<usize>,
    stop: Option<Block>,
    /// Where the locals of the innermost call start.
    frame: usize,
    /// How many of Cranelift's instructions there may be by its end.
    limit: usize,
    /// It has stopped on every path so far.
    has_stopped: bool,
}

struct Translator<'a> {
    target: &'a Target,
    plan: &'a Plan,
    /// `None` while single instructions are summed up.
    graph: Option<&'a Graph>,
    cursor: FuncCursor<'a>,
    /// The pointer into the hart's storage.
    base: ir::Value,
    known: Known,
    current: Current,
    origins: FxHashMap<ir::Value, Origin>,
    helper: ir::SigRef,
    /// How many times a bound has been read.
    bounds_read: usize,
    out: Translation,
}

pub fn region(target: &Target, plan: &Plan, function: &mut Function) -> Result<Translation, Opaque> {
    let summaries = plan.nodes.iter().map(|node| Translator::new(target, plan, None, function).0.summarise(node));
    let graph = Graph::new(&plan.nodes, summaries.collect());
    let (mut translator, entry) = Translator::new(target, plan, Some(&graph), function);
    translator.paths(&graph, entry)?;
    Ok(translator.out)
}

impl<'a> Translator<'a> {
    /// Starts the function afresh. Beside it comes the number of the entry.
    fn new(
        target: &'a Target,
        plan: &'a Plan,
        graph: Option<&'a Graph>,
        function: &'a mut Function,
    ) -> (Self, ir::Value) {
        const PARAMETERS: [ir::Type; 2] = [types::I64, types::I32];
        function.clear();
        let (params, returns) = (PARAMETERS.map(AbiParam::new).to_vec(), vec![AbiParam::new(types::I64)]);
        function.signature = Signature { params, returns, call_conv: CallConv::Winch };
        let (helper, block) =
            (function.import_signature(crate::compiler::helper_signature()), function.dfg.make_block());
        let [base, entry] = PARAMETERS.map(|ty| function.dfg.append_block_param(block, ty));
        let mut cursor = FuncCursor::new(function);
        cursor.insert_block(block);
        let (current, origins, out) = Default::default();
        (
            Self {
                target,
                plan,
                graph,
                cursor,
                base,
                known: Known::new(Vec::new()),
                current,
                origins,
                helper,
                bounds_read: 0,
                out,
            },
            entry,
        )
    }

    fn summarise(mut self, node: &Node) -> Summary {
        if self.instruction(node, &Summary::default()).is_err() || self.current.has_stopped {
            return Summary { is_opaque: true, ..Summary::default() };
        }
        let is_straight = self.cursor.func.layout.blocks().count() == 1 && !self.current.is_ordered;
        let Known { jumps, target, written, held, .. } = self.known;
        let target = target.filter(|_| jumps.as_constant() != Some(0));
        let value_of = |place: &Place| held.iter().find(|held| held.place == *place).map(|held| held.value);
        let is_link = |place: &Place| value_of(place).and_then(Value::as_constant) == Some(node.next.into());
        Summary {
            is_straight,
            is_plain: is_straight
                && self.cursor.func.dfg.num_insts() <= LARGEST_PLAIN
                && !self.known.has_changed
                && self.current.reads == Reads::default(),
            link: written.iter().copied().find(is_link),
            writes: written,
            falls_through: jumps.as_constant() != Some(1),
            jump: target.map(|target| target.as_constant().map_or(Jump::Computed, |pc| Jump::Direct(pc as u64))),
            ..self.current.summary
        }
    }

    /// Leaves what it has written, and whether and where it jumps, in `known`.
    fn instruction(&mut self, node: &Node, summary: &Summary) -> Result<(), Opaque> {
        // So no arm is unsettled at a stop, or on just one of an instruction's own paths.
        if !summary.is_straight && !self.known.unsettled.is_empty() {
            self.save();
        }
        let loads_float = summary.loaded.zip(self.graph).is_some_and(|(place, graph)| graph.floats.contains(&place));
        let limit = self.cursor.func.dfg.num_insts() + LARGEST_INSTRUCTION * if self.graph.is_some() { 2 } else { 1 };
        self.current = Current {
            pc: node.pc,
            asks: node.asks,
            logs: summary.needs_log,
            loads_float,
            limit,
            unsaved: self.known.unsaved.clone(),
            ..Current::default()
        };
        let known = &mut self.known;
        (known.jumps, known.target, known.has_changed) = (Value::constant(Width::BIT, 0), None, false);
        known.written.clear();
        known.locals.clear();
        let body = self.target.set.instructions[node.inst.opcode].as_ref().filter(|_| !summary.is_opaque);
        let Some(body) = body else {
            self.stop();
            return Ok(());
        };
        let is_free =
            self.known.checkpoint.is_none() && self.known.unsaved.is_empty() && self.known.unsettled.is_empty();
        if self.current.logs || is_free {
            self.take_checkpoint();
        }
        if self.current.logs {
            let zero = self.cursor.ins().iconst(types::I64, 0);
            self.set_field(std::mem::offset_of!(Context, undone), zero);
        }
        let is_gated = self.plan.rules.gates_floats && self.target.set.has_floats[node.inst.opcode];
        if is_gated && !std::mem::replace(&mut self.known.has_floats, true) {
            let are_on = self.field(std::mem::offset_of!(Context, floats_are_on), types::I8);
            self.stop_unless(are_on);
        }
        let operands = node.inst.operands[..body.parameters].iter();
        self.call(body, operands.map(|&operand| Value::constant(Width::DOUBLE, (operand as u64).into())).collect())?;
        self.loop_back(node)?;
        let logs = self.current.logs;
        self.spoil(|_| logs);
        if self.graph.is_some() && self.current.summary.needs_log && !self.current.logs { Err(Opaque) } else { Ok(()) }
    }

    /// The site before the running instruction.
    fn site(&mut self) -> usize {
        self.current.summary.needs_log |= self.known.has_changed;
        *self.current.site.get_or_insert_with(|| {
            self.out.sites.push(Site {
                pc: self.current.pc,
                after: self.known.after,
                owed: self.known.owed,
                length: 1,
                rolls_back: self.current.logs,
            });
            self.out.sites.len() - 1
        })
    }

    fn stop_block(&mut self) -> Block {
        let site = self.site();
        let block = self.current.stop.unwrap_or_else(|| {
            let block = self.block(true);
            self.within(block, |this| {
                this.current.unsaved.clone().into_iter().for_each(|held| this.store(held.place, held.value));
                this.leave_at(site);
            });
            block
        });
        *self.current.stop.insert(block)
    }

    fn leave_at(&mut self, site: usize) {
        let site = self.cursor.ins().iconst(types::I32, i64::from(self.plan.id << 16 | site as u32));
        self.set_field(std::mem::offset_of!(Context, site), site);
        let stopped = self.cursor.ins().iconst(types::I64, STOPPED as i64);
        self.cursor.ins().return_(&[stopped]);
    }

    /// Hands the instruction to the interpreter. What is translated after this is never run.
    fn stop(&mut self) {
        let (stop, rest) = (self.stop_block(), self.block(true));
        self.cursor.ins().jump(stop, &[]);
        self.cursor.goto_bottom(rest);
        self.current.has_stopped = true;
    }

    fn stop_unless(&mut self, condition: ir::Value) {
        let is_cold = self.cursor.func.layout.is_cold(self.here());
        let (stop, rest) = (self.stop_block(), self.block(is_cold));
        self.cursor.ins().brif(condition, rest, &[], stop, &[]);
        self.cursor.goto_bottom(rest);
    }

    /// Has Rust work out a value of type `result`. An argument's bits past its type are zero.
    fn request(&mut self, request: Request, arguments: &[(usize, Value)], result: ir::Type) -> ir::Value {
        for &(index, argument) in arguments {
            let argument = self.integer(argument);
            let argument = self.resize(argument, types::I128);
            self.set_field(std::mem::offset_of!(Context, arguments) + index * size_of::<u128>(), argument);
        }
        let request = Box::new(request);
        let address = self.cursor.ins().iconst(types::I64, std::ptr::from_ref(&*request) as i64);
        self.out.requests.push(request);
        self.set_field(std::mem::offset_of!(Context, request), address);
        let helper = self.cursor.ins().iconst(types::I64, self.target.helper.as_ptr() as i64);
        self.cursor.ins().call_indirect(self.helper, helper, &[self.base]);
        self.field(std::mem::offset_of!(Context, result), result)
    }

    /// A field of the [`Context`].
    fn field(&mut self, offset: usize, ty: ir::Type) -> ir::Value {
        self.cursor.ins().load(ty, registers::FLAGS, self.base, self.target.layout.context(offset))
    }

    fn set_field(&mut self, offset: usize, value: ir::Value) {
        self.cursor.ins().store(registers::FLAGS, value, self.base, self.target.layout.context(offset));
    }

    fn here(&self) -> Block {
        self.cursor.current_block().expect("the cursor is always in a block")
    }

    fn block(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    /// Writes at the end of another block.
    fn within<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let here = self.here();
        self.cursor.goto_bottom(block);
        let result = write(self);
        self.cursor.goto_bottom(here);
        result
    }

    fn jump(&mut self, block: Block, arguments: impl IntoIterator<Item = ir::Value>) {
        let arguments: Vec<_> = arguments.into_iter().map(BlockArg::Value).collect();
        self.cursor.ins().jump(block, &arguments);
    }
}
