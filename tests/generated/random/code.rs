//! Code blocks that are well typed: `State`, helpers, CSRs and semantics.

use super::Writer;
use super::draft::Kind;
use super::names::{Dice, Quoted};

pub const WIDTHS: [u32; 12] = [1, 3, 8, 8, 13, 16, 24, 32, 32, 33, 64, 128];

/// Something that code knows by name.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub bits: u32,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    Variable,
    Register,
    /// It is assigned last.
    Output,
    State,
    Array,
    /// An immediate that is wider than a word.
    Unreadable,
}

#[derive(Clone)]
struct Helper {
    name: String,
    parameters: Vec<u32>,
    bits: u32,
    has_effects: bool,
}

/// What every block can reach.
#[derive(Default)]
pub struct Globals {
    states: Vec<Named>,
    helpers: Vec<Helper>,
    has_csrs: bool,
}

/// One block, as it is being written.
pub struct Block<'a> {
    dice: &'a mut Dice,
    globals: &'a Globals,
    word: u32,
    has_effects: bool,
    in_sight: Vec<Named>,
}

impl Writer {
    pub fn state(&mut self) {
        let (name, bits, length) = (self.dice.plain_record(), self.dice.pick(&WIDTHS), self.dice.pick(&[0, 0, 4, 5]));
        let init = self.dice.pick(&["[]", "[1]", "[-1]"]);
        self.draft.add(Kind::State, format!("def {name} : State<{bits}, {length}> {{ let Init = {init}; }}"));
        self.globals.states.push(Named {
            name: name.0,
            bits,
            role: if length > 0 { Role::Array } else { Role::State },
        });
    }

    pub fn helper(&mut self) {
        let (name, bits, has_effects) = (self.dice.plain_record().0, self.dice.pick(&WIDTHS), self.dice.one_in(2));
        let count = self.dice.pick(&[0, 1, 2, 3, 8]);
        let names = self.dice.words(count).into_iter();
        let parameters: Vec<_> =
            names.map(|name| Named { name, bits: self.dice.pick(&WIDTHS), role: Role::Value }).collect();
        let list = Vec::from_iter(parameters.iter().map(|own| format!("{}: bits<{}>", own.name, own.bits))).join(", ");
        let body = self.block(has_effects, &parameters).giving(bits, 2);
        self.draft
            .add(Kind::Helper, format!("def : Functions<[{{ fn {name}({list}) -> bits<{bits}> {{ {body} }} }}]>;"));
        let parameters = parameters.iter().map(|own| own.bits).collect();
        self.globals.helpers.push(Helper { name, parameters, bits, has_effects });
    }

    /// The library's own `CSR` comes with RISC-V, so this declares its like.
    pub fn csrs(&mut self) {
        let fields = "int Value = number; string Name = name; code Read = read; code Write = write;";
        self.draft.add(Kind::Csr, format!("class CSR<int number, string name, code read, code write> {{ {fields} }}"));
        for number in 0..3 {
            let (name, word) = (Quoted(self.dice.name()), self.word);
            let read = self.block(true, &[]).giving(word, 1);
            let write =
                self.block(true, &[Named { name: "Value".into(), bits: word, role: Role::Value }]).statements(1);
            self.draft.add(Kind::Csr, format!("def : CSR<{number}, {name}, [{{ {read} }}], [{{ {write} }}]>;"));
        }
        self.globals.has_csrs = true;
    }

    pub fn block(&mut self, has_effects: bool, parameters: &[Named]) -> Block<'_> {
        let in_sight = if has_effects { self.globals.states.clone() } else { Vec::new() };
        let mut block = Block { dice: &mut self.dice, globals: &self.globals, word: self.word, has_effects, in_sight };
        parameters.iter().for_each(|parameter| block.declare(parameter.clone()));
        block
    }
}

impl Block<'_> {
    pub fn semantics(mut self) -> String {
        let mut text = self.statements(2);
        for output in self.in_sight.clone().iter().filter(|named| named.role == Role::Output) {
            text += &format!("{} = {}; ", output.name, self.value(output.bits, 2));
        }
        text
    }

    pub fn giving(mut self, bits: u32, depth: u32) -> String {
        self.statements(depth) + &self.value(bits, depth)
    }

    fn declare(&mut self, named: Named) {
        self.in_sight.retain(|earlier| earlier.name != named.name);
        self.in_sight.push(named);
    }

    fn any(&mut self, roles: &[Role]) -> Option<Named> {
        self.dice.rng.choice(Vec::from_iter(self.in_sight.iter().filter(|named| roles.contains(&named.role)))).cloned()
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.dice.rng.u32(1..=depth + 1)).map(|_| self.statement(depth)).collect()
    }

    fn inner(&mut self, depth: u32) -> String {
        let outer = self.in_sight.clone();
        let text = self.statements(depth - 1);
        self.in_sight = outer;
        text
    }

    /// A name that hides no output.
    fn local(&mut self) -> String {
        let name = self.dice.word();
        if self.in_sight.iter().any(|named| named.name == name && named.role == Role::Output) {
            self.local()
        } else {
            name
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match (self.dice.rng.u32(..10), self.any(&[Role::Variable, Role::State, Role::Array])) {
            (0, Some(Named { name, bits, role: Role::Array })) => {
                format!("{name}[{}] = {}; ", self.value(2, 0), self.value(bits, depth))
            }
            (0 | 1, Some(Named { name, bits, role: Role::Variable | Role::State })) => {
                format!("{name} = {}; ", self.value(bits, depth))
            }
            (2, Some(Named { name, role: Role::Variable, .. })) => format!("{name}[0] = {}; ", self.value(1, depth)),
            (3, _) if depth > 0 => {
                format!("if {} {{ {} }} else {{ {} }} ", self.value(1, 1), self.inner(depth), self.inner(depth))
            }
            (4, _) if depth > 0 => format!("for lane in 0..2 {{ {} }} ", self.inner(depth)),
            (5, _) if depth > 0 => {
                let (start, body) = (self.value(2, 0), self.inner(depth));
                format!("var left = {start}; while left != 0 {{ left = left - 1; {body} }} ")
            }
            (6 | 7, _) if self.has_effects => self.effect(),
            _ => {
                let (name, bits) = (self.local(), self.dice.pick(&WIDTHS));
                let (keyword, role) = self.dice.pick(&[("let", Role::Value), ("var", Role::Variable)]);
                let text = format!("{keyword} {name} = {}; ", self.value(bits, depth));
                self.declare(Named { name, bits, role });
                text
            }
        }
    }

    fn effect(&mut self) -> String {
        let (address, bytes) = (self.value(self.word, 1), self.dice.pick(&[1, 2, 3, 8, 9, 16]));
        match self.dice.rng.u32(..8) {
            0 => format!("pc = {address}; "),
            1 => "sync_code(); ".to_owned(),
            2 if self.globals.has_csrs => format!("write_csr({}, {address}); ", self.value(self.word, 0)),
            3 | 4 => {
                let cause = self.dice.pick(&["Illegal", "EnvCall", "Breakpoint", "Misaligned"]);
                format!("if {} {{ trap({cause}); }} ", self.value(1, 1))
            }
            _ => format!("store({address}, {}); ", self.value(8 * bytes, 1)),
        }
    }

    /// An expression that is `bits` wide by itself.
    fn value(&mut self, bits: u32, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(bits) };
        let [a, b] = [(); 2].map(|()| self.value(bits, below));
        match self.dice.rng.u32(..10) {
            0 | 1 => format!("({a} {} {b})", self.dice.pick(&["+", "-", "*", "&", "|", "^", "<<"])),
            2 => format!("{}({a}, {b})", self.dice.pick(&["smin", "umax", "sdiv", "urem", "lshr", "ashr", "rotl"])),
            3 => format!("{}({a})", self.dice.pick(&["clz", "ctz", "popcount", "-", "~"])),
            4 => format!("zext({}({a}, {b}), {bits})", self.dice.pick(&["ult", "sge"])),
            5 => format!("(if {} {{ {a} }} else {{ {b} }})", self.value(1, below)),
            6 | 7 => self.call(bits, below).unwrap_or(a),
            _ if self.has_effects => self.reading(bits, below),
            _ => format!("zext({a}[{}], {bits})", self.value(2, 0)),
        }
    }

    fn call(&mut self, bits: u32, depth: u32) -> Option<String> {
        let helpers = self.globals.helpers.iter().filter(|helper| self.has_effects || !helper.has_effects);
        let helper = self.dice.rng.choice(Vec::from_iter(helpers))?;
        let arguments = Vec::from_iter(helper.parameters.iter().map(|&bits| self.value(bits, depth))).join(", ");
        Some(self.resized(&format!("{}({arguments})", helper.name), helper.bits, bits))
    }

    /// A value that only semantics can have.
    fn reading(&mut self, bits: u32, depth: u32) -> String {
        let float = self.dice.pick(&[32, 64]);
        let [a, b] = [(); 2].map(|()| self.value(float, depth));
        let mode = if self.dice.one_in(2) { format!(", {}", self.value(3, 0)) } else { String::new() };
        let (text, from) = match (self.dice.rng.u32(..12), self.any(&[Role::Register])) {
            (0, _) => ("pc".to_owned(), self.word),
            (1, _) => ("retired()".to_owned(), 64),
            (2, Some(register)) => (format!("number({})", register.name), self.word),
            (3, _) if self.globals.has_csrs => (format!("read_csr({})", self.value(self.word, 0)), self.word),
            (4, _) => (format!("{}({a}, {b}{mode})", self.dice.pick(&["fadd", "fsub", "fmul", "fdiv"])), float),
            (5, _) => (format!("{}({a}, {b})", self.dice.pick(&["feq", "flt", "fle"])), 1),
            (6, _) => (format!("fma(fsqrt({a}), fmin({a}, {b}), {b}{mode})"), float),
            (7, _) => {
                (format!("{}({a}, 32{mode})", self.dice.pick(&["fptosi", "fptoui", "sitofp", "uitofp", "fcvt"])), 32)
            }
            _ => {
                let loaded = 8 * self.dice.pick(&[1, 2, 3, 8, 9, 16]);
                (format!("load({}, {loaded})", self.value(self.word, depth)), loaded)
            }
        };
        self.resized(&text, from, bits)
    }

    fn leaf(&mut self, bits: u32) -> String {
        let locals = [Role::Value, Role::Variable, Role::Register];
        let named = if self.dice.one_in(6) { self.any(&[Role::State, Role::Array]) } else { self.any(&locals) };
        match named {
            Some(Named { name, bits: from, role: Role::Array }) => {
                let element = format!("{name}[{}]", self.leaf(2));
                self.resized(&element, from, bits)
            }
            Some(named) => self.resized(&named.name, named.bits, bits),
            None => format!("zext({}, {bits})", self.dice.rng.u128(..) >> (128 - self.dice.rng.u32(1..=bits))),
        }
    }

    fn resized(&mut self, text: &str, from: u32, to: u32) -> String {
        format!("{}({text}, {to})", if from > to { "trunc" } else { self.dice.pick(&["zext", "sext"]) })
    }
}
