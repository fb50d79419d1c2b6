//! The body of a Verilog module. It drops what nothing reads, and gives a wire only to what is named, shared or long.
//!
//! All the operands of an operator are as wide as Verilog evaluates it, so no expression depends on where it stands.

use std::fmt::Write;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::bus::{Bit, Bus, Run, SignalId, literal, range};
use crate::export::text::{self, Namespace};

/// A longer expression gets a wire.
const LONGEST_INLINE: usize = 84;
/// The keywords of SystemVerilog that a prefix and a variable can spell.
const KEYWORDS: &str = "accept_on always_comb always_ff always_latch first_match ignore_bins illegal_bins join_any \
    join_none pulsestyle_ondetect pulsestyle_onevent reject_on s_always s_eventually s_nexttime s_until s_until_with \
    sync_accept_on sync_reject_on until_with wait_order";

/// Verilog with holes for its operands: `?` is Verilog's own, `@` takes a primary, and `#` any expression.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Formula {
    template: String,
    operands: Vec<Bus>,
}

enum Driver {
    /// A port, a register, or an output of another module.
    Outside,
    Array,
    /// Its definition.
    Function(String),
    Logic {
        formula: Formula,
        is_named: bool,
    },
}

struct Signal {
    /// That of logic is only a wish, until it is printed.
    name: String,
    width: u32,
    driver: Driver,
}

enum Item {
    Text(String),
    Statement(Formula),
    Signal(SignalId),
}

pub(super) struct Netlist {
    signals: IndexVec<SignalId, Signal>,
    items: Vec<Item>,
    gates: FxHashMap<Formula, SignalId>,
    functions: FxHashMap<String, Bus>,
    names: Namespace,
    /// What the names of new wires start with.
    pub prefix: String,
}

impl Netlist {
    /// No wire gets one of the names in `reserved`, which has spaces between them.
    pub fn new(reserved: &str) -> Self {
        let mut names = Namespace::default();
        KEYWORDS.split_whitespace().chain(reserved.split_whitespace()).for_each(|name| _ = names.claim(name));
        let (gates, functions) = (FxHashMap::default(), FxHashMap::default());
        Self { signals: IndexVec::new(), items: Vec::new(), gates, functions, names, prefix: String::new() }
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        self.names.claim(&text::identifier(wanted).to_ascii_lowercase())
    }

    fn add(&mut self, name: String, width: u32, driver: Driver) -> Bus {
        let id = self.signals.push(Signal { name, width, driver });
        self.items.push(Item::Signal(id));
        Bus::whole(id, width)
    }

    /// Something that is declared elsewhere, under a name that has been claimed.
    pub fn outside(&mut self, name: &str, width: u32) -> Bus {
        self.add(name.to_owned(), width, Driver::Outside)
    }

    /// The same for an array, as an operand that is then indexed.
    pub fn array(&mut self, name: &str) -> Bus {
        self.add(name.to_owned(), 1, Driver::Array)
    }

    /// A function, as an operand that is then called. `define` is given its name.
    pub fn function(&mut self, wanted: &str, define: impl FnOnce(&str) -> String) -> Bus {
        if !self.functions.contains_key(wanted) {
            let name = self.claim(wanted);
            let function = self.add(name.clone(), 1, Driver::Function(define(&name)));
            self.functions.insert(wanted.to_owned(), function);
        }
        self.functions[wanted].clone()
    }

    /// `noun` is what its wire is called, should it need one.
    pub fn gate(&mut self, noun: &str, width: u32, template: &str, operands: &[&Bus]) -> Bus {
        let formula = Formula::new(template, operands);
        if let Some(&id) = self.gates.get(&formula) {
            return Bus::whole(id, width);
        }
        self.gates.insert(formula.clone(), self.signals.next_idx());
        self.add(format!("{}_{noun}", self.prefix), width, Driver::Logic { formula, is_named: false })
    }

    /// The same value, on a wire that is called after a variable. A constant needs none, nor what has a name already.
    pub fn named(&mut self, variable: &str, value: &Bus) -> Bus {
        let (name, own) = (format!("{}_{variable}", self.prefix), value.slice(0, value.significant()));
        match own.runs()[..] {
            [] | [Run::Constant { .. }] => {}
            [Run::Slice { signal, width, times: 1, .. }] if width == self.signals[signal].width => {
                let signal = &mut self.signals[signal];
                if let Driver::Logic { is_named: is_named @ false, .. } = &mut signal.driver {
                    (*is_named, signal.name) = (true, name);
                }
            }
            _ => {
                let driver = Driver::Logic { formula: Formula::new("#", &[&own]), is_named: true };
                return self.add(name, own.width(), driver).slice(0, value.width());
            }
        }
        value.clone()
    }

    /// A line as it stands, with its own indentation.
    pub fn line(&mut self, text: impl Into<String>) {
        self.items.push(Item::Text(text.into()));
    }

    /// A line that reads some values.
    pub fn statement(&mut self, template: &str, operands: &[&Bus]) {
        self.items.push(Item::Statement(Formula::new(template, operands)));
    }

    pub fn print(mut self) -> String {
        let mut printer = Printer { uses: self.uses(), inlined: FxHashMap::default() };
        let mut text = String::new();
        for item in std::mem::take(&mut self.items) {
            match item {
                Item::Text(line) => text += &(line + "\n"),
                Item::Statement(formula) => text += &(printer.formula(&self, &formula) + "\n"),
                Item::Signal(id) if printer.uses[id].count == 0 => {}
                Item::Signal(id) => match &self.signals[id].driver {
                    Driver::Outside | Driver::Array => {}
                    Driver::Function(definition) => text += definition,
                    Driver::Logic { formula, is_named } => {
                        let (value, uses) = (printer.formula(&self, formula), &printer.uses[id]);
                        if !is_named && uses.count == 1 && !uses.is_sliced && value.len() <= LONGEST_INLINE {
                            printer.inlined.insert(id, value);
                            continue;
                        }
                        let name = self.claim(&self.signals[id].name.clone());
                        _ = writeln!(text, "  wire {}{name} = {value};", range(self.signals[id].width));
                        self.signals[id].name = name;
                    }
                },
            }
        }
        text + &printer.unused(&self)
    }

    fn uses(&self) -> IndexVec<SignalId, Uses> {
        let mut uses: IndexVec<_, _> = self.signals.iter().map(|_| Uses::default()).collect();
        for item in self.items.iter().rev() {
            let formula = match item {
                Item::Statement(formula) => formula,
                Item::Signal(id) if uses[*id].count > 0 => match &self.signals[*id].driver {
                    Driver::Logic { formula, .. } => formula,
                    _ => continue,
                },
                _ => continue,
            };
            for run in formula.operands.iter().flat_map(Bus::runs) {
                if let Run::Slice { signal, low, width, .. } = run {
                    let uses: &mut Uses = &mut uses[signal];
                    uses.count += 1;
                    uses.is_sliced |= width != self.signals[signal].width;
                    uses.bits |= u128::MAX >> (u128::BITS - width) << low;
                }
            }
        }
        uses
    }
}

impl Formula {
    fn new(template: &str, operands: &[&Bus]) -> Self {
        Self { template: template.to_owned(), operands: operands.iter().copied().cloned().collect() }
    }

    /// Whether it needs no parentheses as an operand of `outer`.
    fn binds_within(&self, outer: &Self) -> bool {
        let is_logical = |it: &Self| ["@ && @", "@ || @"].contains(&&*it.template);
        let is_chain = is_logical(self) || ["@ & @", "@ | @", "@ ^ @", "@ + @"].contains(&&*self.template);
        let is_prefix = |it: &Self| it.template.starts_with(['!', '~', '-', '|']) && it.template.len() == 2;
        ["@(#)", "@(#, #)", "@[#]"].contains(&&*self.template)
            || self.template.starts_with("$unsigned(")
            || (is_chain && self.template == outer.template)
            || (is_logical(outer) && ["@ == @", "@ != @"].contains(&&*self.template))
            || (["!@", "~@"].contains(&&*self.template) && !is_prefix(outer))
    }
}

#[derive(Default)]
struct Uses {
    count: usize,
    is_sliced: bool,
    bits: u128,
}

struct Printer {
    uses: IndexVec<SignalId, Uses>,
    inlined: FxHashMap<SignalId, String>,
}

impl Printer {
    fn formula(&self, net: &Netlist, formula: &Formula) -> String {
        let (mut text, mut operands) = (String::new(), formula.operands.iter());
        for character in formula.template.chars() {
            let Some(operand) = matches!(character, '@' | '#').then(|| operands.next()).flatten() else {
                text.push(character);
                continue;
            };
            let runs = operand.runs();
            let parts: Vec<_> = runs.iter().rev().map(|&run| self.run(net, run)).collect();
            let needs_parentheses = |id: SignalId| match &net.signals[id].driver {
                Driver::Logic { formula: inner, .. } => self.inlined.contains_key(&id) && !inner.binds_within(formula),
                _ => false,
            };
            _ = match runs[..] {
                [Run::Slice { signal, times: 1, .. }] if character == '@' && needs_parentheses(signal) => {
                    write!(text, "({})", parts[0])
                }
                [_] => write!(text, "{}", parts[0]),
                _ => write!(text, "{{{}}}", parts.join(", ")),
            };
        }
        text
    }

    fn run(&self, net: &Netlist, run: Run) -> String {
        let (id, low, width, times) = match run {
            Run::Constant { width, value } => return literal(width, value),
            Run::Slice { signal, low, width, times } => (signal, low, width, times),
        };
        let Signal { name, width: whole, .. } = &net.signals[id];
        let once = match width {
            _ if width == *whole => self.inlined.get(&id).unwrap_or(name).clone(),
            1 => format!("{name}[{low}]"),
            _ => format!("{name}[{}:{low}]", low + width - 1),
        };
        if times == 1 { once } else { format!("{{{times}{{{once}}}}}") }
    }

    /// Lint tools take a wire of this name to say that the bits are left alone on purpose.
    fn unused(&self, net: &Netlist) -> String {
        let mut parts = Vec::new();
        for (id, signal) in net.signals.iter_enumerated() {
            let uses = &self.uses[id];
            match signal.driver {
                Driver::Array if uses.count == 0 => parts.push(format!("{}[0]", signal.name)),
                Driver::Function(_) | Driver::Logic { .. } if uses.count == 0 => {}
                _ => {
                    let positions = (0..signal.width).filter(|position| uses.bits >> position & 1 == 0);
                    let bits: Bus = positions.map(|position| Bit::Of { signal: id, position }).collect();
                    parts.extend(bits.runs().into_iter().rev().map(|run| self.run(net, run)));
                }
            }
        }
        let lines: Vec<_> = parts.chunks(5).map(|line| line.join(", ")).collect();
        match lines.is_empty() {
            true => String::new(),
            false => format!("\n  wire unused = &{{1'b0,\n    {}}};\n", lines.join(",\n    ")),
        }
    }
}
