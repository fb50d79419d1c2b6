//! `NAME_unit.v`: the instructions' logic, their `State`, and the stages that a result passes.

use std::collections::{BTreeMap, BTreeSet};

use isakit_ir::term::clocked::{Loop, Register};
use isakit_ir::term::{Op, Place, TermId, Unknown};
use isakit_ir::{Binary, Sign, StateId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::bus::{Bus, bits_for, literal, range};
use super::carried::{Carried, PORTS};
use super::decoder::{Decoder, sign_of};
use super::netlist::Netlist;
use super::{heading, logic, netlist};
use crate::export::{Escape, Scope, render, text};
use crate::model::{Arg, Input, Isa};

#[derive(Serialize)]
struct Module {
    name: String,
    xlen: u32,
    parameters: Vec<String>,
    stages: u32,
    has_loops: bool,
    body: String,
}

/// `State` that some instruction of the unit changes.
struct Storage {
    name: String,
    signal: Bus,
}

/// What one instruction gives to the logic that all share.
struct Part {
    is_selected: Bus,
    result: Option<Bus>,
    traps: Bus,
    is_busy: Bus,
    latency: u32,
    writes: Vec<Write>,
}

struct Write {
    state: StateId,
    condition: Bus,
    index: Bus,
    value: Bus,
}

struct Unit<'a> {
    isa: &'a Isa,
    decoder: &'a Decoder,
    net: Netlist,
    ports: [Bus; 3],
    decoded: Vec<Bus>,
    storage: BTreeMap<StateId, Storage>,
}

/// The parameter that puts an instruction into the unit.
pub(super) fn parameter(decoder: &Decoder, carried: &Carried<'_>) -> String {
    format!("HAS_{}", decoder.recognised[&carried.id].prefix.to_ascii_uppercase())
}

pub(super) fn text(scope: &Scope<'_>, decoder: &Decoder, all: &[Carried<'_>]) -> String {
    let (isa, mut net, xlen) = (scope.isa, netlist(scope), scope.isa.target.word.bits());
    let stages = all.iter().map(Carried::latency).max().unwrap_or(1);
    (1..=stages).for_each(|stage| _ = net.claim(&format!("stage_{stage}")));
    let ports = PORTS.map(|port| net.outside(&format!("in_{port}"), xlen));
    let mut unit = Unit { isa, decoder, net, ports, decoded: Vec::new(), storage: BTreeMap::new() };
    unit.instantiate_decoder(&scope.name());
    unit.declare_state(all.iter().flat_map(|it| it.behaviour.semantics.effects.assigns.iter().copied()).collect());
    let parts: Vec<_> = all.iter().map(|carried| unit.part(carried)).collect();
    unit.choose(&parts, stages);
    unit.write_state(&parts);
    let module = Module {
        name: scope.name(),
        xlen,
        parameters: all.iter().map(|carried| parameter(decoder, carried)).collect(),
        stages,
        has_loops: all.iter().any(|it| !it.circuit.clock.loops.is_empty()),
        body: unit.net.print(),
    };
    render(include_str!("../../../templates/hardware/unit.v.tera"), &module, Escape::Nothing)
}

/// The registers of loops that something reads, and all the terms that the instruction needs.
fn needs<'c>(carried: &'c Carried<'_>) -> (Vec<&'c Register>, Vec<TermId>) {
    let (outcome, clock) = (&carried.circuit.outcome, &carried.circuit.clock);
    let mut roots = vec![clock.traps, clock.is_busy];
    roots.extend(outcome.outputs.values());
    roots.extend(outcome.writes.values().flatten().flat_map(|it| [it.condition, it.index, it.value]));
    roots.extend(clock.loops.iter().flat_map(|it| [it.advances, it.restarts]));
    let mut unread: FxHashMap<_, _> = clock.loops.iter().flat_map(|it| &it.registers).map(|it| (it.held, it)).collect();
    let (mut read, mut pending, mut seen) = (Vec::new(), roots.clone(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            pending.extend(&carried.terms[id].operands);
            read.extend(unread.remove(&id).inspect(|register| pending.push(register.next)));
        }
    }
    read.sort_by_key(|register| register.held);
    roots.extend(read.iter().map(|register| register.next));
    (read, roots)
}

impl Unit<'_> {
    fn instantiate_decoder(&mut self, name: &str) {
        let mut pins = Vec::new();
        self.net.line("");
        for output in &self.decoder.outputs {
            let wire = self.net.claim(&output.name);
            self.net.line(format!("  wire {}{wire};", range(output.width)));
            self.decoded.push(self.net.outside(&wire, output.width));
            pins.push(format!(",\n    .{}({wire})", output.name));
        }
        let word = self.net.outside("in_insn", 32).slice(0, self.decoder.width);
        self.net.statement(&format!("  {name}_decoder decoder (\n    .insn(#){}\n  );", pins.concat()), &[&word]);
    }

    fn declare_state(&mut self, changing: BTreeSet<StateId>) {
        for id in changing {
            let state = &self.isa.functions.world.states[id.0];
            let (name, width) = (self.net.claim(&format!("state_{}", state.name)), state.width.bits());
            self.net.line(if self.storage.is_empty() { "\n  // State" } else { "" });
            let signal = match state.length {
                Some(length @ 2..) => {
                    self.net.line(format!("  (* mem2reg *) reg {}{name} [0:{}];", range(width), length - 1));
                    self.net.array(&name)
                }
                _ => {
                    self.net.line(format!("  reg {}{name};", range(width)));
                    self.net.outside(&name, width)
                }
            };
            self.storage.insert(id, Storage { name, signal });
        }
    }

    /// What each parameter of the semantics is given.
    fn arguments(&self, carried: &Carried<'_>) -> Vec<Bus> {
        let (fields, body) = (&self.decoder.recognised[&carried.id].fields, &carried.behaviour.semantics.body);
        let arguments = carried.behaviour.inputs.iter().zip(&body.locals).map(|(input, local)| {
            let value = match *input {
                Input::Register(at) => {
                    let port = carried.sources.iter().position(|source| source.map(Arg::Slot) == Some(at.number));
                    port.map(|port| self.ports[port].clone()).unwrap_or_default()
                }
                Input::Number(Arg::Fixed(value)) => Bus::constant(64, value.cast_unsigned().into()),
                Input::Number(Arg::Slot(operand)) => {
                    let ty = &self.isa.operands.types[carried.instruction.operands[operand].ty];
                    self.decoded[fields[operand]].resize(sign_of(ty), 64)
                }
            };
            value.resize(Sign::Signed, local.width.bits())
        });
        arguments.collect()
    }

    fn introduce(&mut self, carried: &Carried<'_>) -> Bus {
        let recognised = &self.decoder.recognised[&carried.id];
        self.net.prefix.clone_from(&recognised.prefix);
        self.net.line(heading(carried.instruction));
        for line in text::dedent(&carried.behaviour.text).lines() {
            self.net.line(format!("  // | {}", text::comment(line)).trim_end());
        }
        if let Some(operand) = carried.sources[2] {
            let field = &self.decoder.outputs[recognised.fields[operand]].name;
            self.net.line(format!("  // `in_rs3` is the value of the register in `{field}`."));
        }
        let template = format!("{} && @", parameter(self.decoder, carried));
        let is_selected = self.net.gate("selected", 1, &template, &[&self.decoded[recognised.flag]]);
        self.net.named("selected", &is_selected)
    }

    fn part(&mut self, carried: &Carried<'_>) -> Part {
        let (terms, outcome, clock) = (&carried.terms, &carried.circuit.outcome, &carried.circuit.clock);
        let (is_selected, (read, roots)) = (self.introduce(carried), needs(carried));
        let mut inputs: FxHashMap<_, _> = self.arguments(carried).into_iter().enumerate().collect();
        let flags = clock.loops.iter().map(|it| (it.started, "loop_started".to_owned()));
        let mut registers = FxHashMap::default();
        for (held, noun) in flags.chain(read.iter().map(|it| (it.held, format!("{}_held", it.name)))) {
            let Op::Unknown(Unknown::Input(input)) = terms[held].op else { continue };
            let (name, width) = (self.net.claim(&format!("{}_{noun}", self.net.prefix)), terms[held].width.bits());
            self.net.line(format!("  reg {}{name};", range(width)));
            inputs.insert(input, self.net.outside(&name, width));
            registers.insert(held, name);
        }
        let (isa, storage) = (self.isa, &self.storage);
        let values = logic::build(&mut self.net, terms, &roots, &clock.names, |net, unknown, index| match unknown {
            Unknown::Input(input) => inputs[&input].clone(),
            Unknown::Initial(Place::State(id)) => {
                let (state, index) = (&isa.functions.world.states[id.0], element(net, isa, id, index));
                match storage.get(&id) {
                    Some(storage) if index.width() == 0 => storage.signal.clone(),
                    Some(storage) => net.gate(&state.name, state.width.bits(), "@[#]", &[&storage.signal, &index]),
                    None => net.rom(&state.name, state.width.bits(), &state.init, &index),
                }
            }
            Unknown::Pc | Unknown::Retired | Unknown::Initial(Place::Memory) => unreachable!("it is left out"),
        });
        let result = carried.destination.map(|operand| {
            let value = outcome.outputs.get(&0).map(|id| values[id].clone()).unwrap_or_default();
            self.net.named(&carried.instruction.operands[operand].name, &value.slice(0, isa.target.word.bits()))
        });
        clock.loops.iter().for_each(|it| self.step(it, &is_selected, &registers, &values));
        let mut writes = Vec::new();
        for (&place, all) in &outcome.writes {
            let Place::State(state) = place else { continue };
            for write in all {
                let condition = self.net.binary(Binary::And, &is_selected, &values[&write.condition]);
                let value = self.net.named(&isa.functions.world.states[state.0].name, &values[&write.value]);
                let index = element(&mut self.net, isa, state, &values[&write.index]);
                writes.push(Write { state, condition, index, value });
            }
        }
        let (traps, is_busy) = (self.net.named("traps", &values[&clock.traps]), values[&clock.is_busy].clone());
        Part { is_selected, result, traps, is_busy, latency: carried.latency(), writes }
    }

    /// The registers of one loop.
    fn step(&mut self, it: &Loop, selected: &Bus, names: &FxHashMap<TermId, String>, values: &FxHashMap<TermId, Bus>) {
        let (started, advances) = (&names[&it.started], self.net.named("loop_advances", &values[&it.advances]));
        // It is not folded, so the registers of a loop that never runs still have a driver.
        let (is_idle, advances) =
            (self.net.outside("idle", 1), self.net.gate("and", 1, "@ && @", &[selected, &advances]));
        let restarts = self.net.binary(Binary::Or, &is_idle, &values[&it.restarts]);
        self.net.line("  always @(posedge clk)");
        self.net.statement(&format!("    if (#) begin\n      {started} <= 1'b0;"), &[&restarts]);
        self.net.statement(&format!("    end else if (#) begin\n      {started} <= 1'b1;"), &[&advances]);
        for register in it.registers.iter().filter(|register| names.contains_key(&register.held)) {
            self.net.statement(&format!("      {} <= #;", names[&register.held]), &[&values[&register.next]]);
        }
        self.net.line("    end");
    }

    fn choose(&mut self, parts: &[Part], stages: u32) {
        let entry = |latency: u32| format!("entry = {stages}'d1 << {};", latency - 1);
        self.net.line("\n  // What the instruction at the input gives\n  always @* begin");
        self.net.line("    known = 1'b0;\n    busy = 1'b0;\n    traps = 1'b0;\n    writes = 1'b0;");
        self.net.line(format!("    result = {};\n    entry = {stages}'d1;", literal(self.isa.target.word.bits(), 0)));
        for part in parts {
            self.net.statement("    if (#) begin\n      known = 1'b1;", &[&part.is_selected]);
            for (name, value) in [("busy", &part.is_busy), ("traps", &part.traps)] {
                if value.as_constant() != Some(0) {
                    self.net.statement(&format!("      {name} = #;"), &[value]);
                }
            }
            if let Some(result) = &part.result {
                self.net.statement("      writes = 1'b1;\n      result = #;", &[result]);
            }
            if part.latency > 1 {
                self.net.line(format!("      {}", entry(part.latency)));
            }
            self.net.line("    end");
        }
        self.net.line("  end");
    }

    fn write_state(&mut self, parts: &[Part]) {
        if self.storage.is_empty() {
            return;
        }
        self.net
            .line("\n  // An instruction changes State when it is taken, unless it traps.\n  always @(posedge clk)");
        self.net.line("    if (reset) begin");
        for (id, Storage { name, .. }) in &self.storage {
            let state = &self.isa.functions.world.states[id.0];
            let length = state.length.unwrap_or(1);
            for index in 0..length {
                let value = literal(state.width.bits(), state.init.get(index).copied().unwrap_or(0));
                let place = if length > 1 { format!("{name}[{index}]") } else { name.clone() };
                self.net.line(format!("      {place} <= {value};"));
            }
        }
        self.net.line("    end else if (takes && !traps) begin");
        for Write { state, condition, index, value } in parts.iter().flat_map(|part| &part.writes) {
            let name = &self.storage[state].name;
            match index.width() {
                0 => self.net.statement(&format!("      if (#) {name} <= #;"), &[condition, value]),
                _ => self.net.statement(&format!("      if (#) {name}[#] <= #;"), &[condition, index, value]),
            }
        }
        self.net.line("    end");
    }
}

/// The bits of an index that tell the elements apart. One out of range traps, and then nothing counts.
/// It gets a wire, since Icarus widens a sum that stands between the brackets.
fn element(net: &mut Netlist, isa: &Isa, state: StateId, index: &Bus) -> Bus {
    let last = isa.functions.world.states[state.0].length.unwrap_or(1) - 1;
    let index = index.slice(0, bits_for(last));
    index
        .as_constant()
        .map_or_else(|| net.named("index", &index), |known| Bus::constant(index.width(), known.min(last as u128)))
}
