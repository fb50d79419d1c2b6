//! Random instruction sets, each with a model of its builtins in plain C, and a program that uses them.

use std::fmt::Write;

use fastrand::Rng;

/// Standard mnemonics and aliases that LLVM writes in most programs.
const STANDARD: [&str; 6] = ["add", "sub", "neg", "mv", "not", "xor"];
/// Temporaries, arguments and callee-saved registers of both banks.
const CARRIERS: [&str; 12] = ["X1", "X6", "X9", "X10", "X15", "X18", "X28", "X31", "F3_D", "F8_D", "F10_D", "F29_D"];
const OPERATORS: [&str; 4] = ["+", "-", "^", "|"];

pub struct Set {
    pub bits: u32,
    pub definitions: String,
    /// With `-DMODEL`, it defines the builtins itself.
    pub program: String,
    /// How many Pats on plain C there are.
    pub pats: usize,
}

struct Maker {
    random: Rng,
    definitions: String,
    model: String,
    /// Statements on `a`, `b` and `h`, any of which may stand in any function.
    statements: Vec<String>,
    /// Those that give each carried register its first value.
    start: String,
    mnemonics: Vec<String>,
    carriers: Vec<&'static str>,
    pats: usize,
}

pub fn make(seed: u64) -> Set {
    let (bits, mut random) = ([32, 64][seed as usize % 2], Rng::with_seed(seed));
    let mut carriers = CARRIERS.to_vec();
    random.shuffle(&mut carriers);
    let definitions = format!("include \"riscv/rv{bits}gc.isa\"\n");
    let (model, statements, start, mnemonics, pats) = Default::default();
    let mut maker = Maker { random, definitions, model, statements, start, mnemonics, carriers, pats };
    let check = maker.trap();
    let kinds = [Maker::pure, Maker::table, Maker::state, Maker::carried, Maker::load, Maker::update];
    kinds.iter().for_each(|kind| kind(&mut maker));
    for _ in 0..6 {
        kinds[maker.random.usize(..kinds.len())](&mut maker);
    }
    let program = maker.program(&check);
    Set { bits, definitions: maker.definitions, program, pats: maker.pats }
}

impl Maker {
    /// An expression that semantics and C read alike.
    fn mix(&mut self, a: &str, b: &str) -> String {
        let [first, second] = [(); 2].map(|()| OPERATORS[self.random.usize(..3)]);
        format!("((({a} << {}) {first} {b}) {second} {})", self.random.u32(1..9), self.random.u32(1..2000))
    }

    /// Declares an instruction on three registers, and gives its record's name. Half share their mnemonics.
    fn instruction(&mut self, fields: &str, semantics: &str) -> String {
        let index = self.mnemonics.len();
        let mnemonic = match self.random.u32(..4) {
            0 => STANDARD[self.random.usize(..STANDARD.len())].to_owned(),
            1 if index > 0 => self.mnemonics[self.random.usize(..index)].clone(),
            _ => format!("op{index}"),
        };
        // With two operands written, it has the text of `neg`, `mv` and `not`.
        let is_unary = !semantics.contains("rs2");
        let (inputs, syntax, rest) = if is_unary { ("", "", "let rs2 = 0;") } else { (", GPR:$rs2", ", $rs2", "") };
        let _ = writeln!(
            self.definitions,
            "def I{index} : RVInstR<{index}, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1{inputs}), \"{mnemonic}\", \
             \"$rd, $rs1{syntax}\"> {{ {rest} {fields} let Semantics = [{{ {semantics} }}]; }}"
        );
        self.mnemonics.push(mnemonic);
        format!("I{index}")
    }

    /// Declares an instruction with its builtin, whose model is `body`, and gives the builtin's name.
    fn builtin(&mut self, fields: &str, properties: &str, semantics: &str, body: &str) -> String {
        let record = self.instruction(fields, semantics);
        let names = if semantics.contains("rs2") { &["rs1", "rs2"][..] } else { &["rs1"] };
        let each = |spell: &dyn Fn(&str) -> String| names.iter().map(|it| spell(it)).collect::<Vec<_>>().join(", ");
        let name = format!("call_{}", record.to_lowercase());
        let _ = writeln!(
            self.definitions,
            "def {name} : RISCVBuiltin<\"unsigned long({})\">;\n\
             def int_riscv_{name} : Intrinsic<[llvm_anyint_ty], [{}], [{properties}]>;\n\
             def : Pat<(int_riscv_{name} {operands}), ({record} {operands})>;",
            each(&|_| "unsigned long".to_owned()),
            each(&|_| "llvm_anyint_ty".to_owned()),
            operands = each(&|it| format!("GPR:${it}")),
        );
        let parameters = each(&|it| format!("U {it}"));
        let _ = writeln!(self.model, "static U __builtin_riscv_{name}({parameters}) {{ U rd; {body} return rd; }}");
        format!("__builtin_riscv_{name}")
    }

    fn pat(&mut self, from: &str, to: &str) {
        let _ = writeln!(self.definitions, "def : Pat<{from}, {to}>;");
        self.pats += 1;
    }

    fn pure(&mut self) {
        let second = if self.random.bool() { "rs2" } else { "rs1" };
        let code = format!("rd = {};", self.mix("rs1", second));
        let name = self.builtin("", "IntrNoMem", &code, &code);
        self.statements.push(format!("h += {name}(h{});", if second == "rs2" { ", a" } else { "" }));
    }

    /// Gives a call that traps.
    fn trap(&mut self) -> String {
        let (mask, code) = (self.random.u32(1..8), format!("rd = {};", self.mix("rs1", "rs2")));
        let semantics = format!("if rs2 & {mask} == 0 {{ trap(Breakpoint); }} {code}");
        let name = self.builtin("", "IntrNoMem", &semantics, &format!("if (!(rs2 & {mask})) _exit(133); {code}"));
        self.statements.push(format!("for (U i = 0; i < count; i++) if (open[i]) h += {name}(a, zero);"));
        self.statements.push(format!("h ^= {name}(h, b | {mask});"));
        format!("(void){name}(h, 8);")
    }

    fn table(&mut self) {
        let (index, values) = (self.mnemonics.len(), [(); 4].map(|()| self.random.u8(..).to_string()).join(", "));
        let _ = writeln!(self.definitions, "def T{index} : State<8, 4> {{ let Init = [{values}]; }}");
        let body = format!("rd = (unsigned char[]){{{values}}}[rs1];");
        let name = self.builtin("", "IntrNoMem", &format!("rd = zext(T{index}[rs1], XLEN);"), &body);
        self.statements
            .push(format!("for (U i = 0; i < count; i++) if (open[i]) h += {name}(zero + 9); h += {name}(h & 3);"));
    }

    fn state(&mut self) {
        let state = format!("S{}", self.mnemonics.len());
        let _ = writeln!(self.definitions, "def {state} : State<XLEN>;");
        let _ = writeln!(self.model, "static U {state};");
        let code = format!("rd = {state}; {state} = {};", self.mix(&state, "rs1"));
        let name = self.builtin("", "IntrInaccessibleMemOnly", &code, &code);
        self.statements.extend([format!("h += {name}(a); h += {name}(a);"), format!("{name}(h);")]);
    }

    fn carried(&mut self) {
        let Some(register) = self.carriers.pop() else { return };
        let _ = writeln!(self.model, "static U {register};");
        let (width, value) = (if register.starts_with('F') { "64" } else { "XLEN" }, self.mix("rs1", "rs2"));
        let semantics = format!("rd = rs2; {register} = zext({value}, {width});");
        let set = self.builtin(
            &format!("let Defs = [{register}];"),
            "IntrNoMem",
            &semantics,
            &format!("rd = rs2; {register} = {value};"),
        );
        let value = self.mix("rs1", "KEPT");
        let [semantics, body] =
            [&format!("trunc({register}, XLEN)"), register].map(|it| format!("rd = {};", value.replace("KEPT", it)));
        let get = self.builtin(&format!("let Uses = [{register}];"), "IntrNoMem", &semantics, &body);
        self.start += &format!("{set}(1, 2); ");
        self.statements.extend([format!("{set}(h, a);"), format!("h += {get}(b);"), format!("h ^= {get}(b);")]);

        let shift = self.mnemonics.len() % 20 + 9;
        let semantics = format!("rd = (rs1 << {shift}) ^ rs2; {register} = 0;");
        let record = self.instruction(&format!("let Defs = [{register}];"), &semantics);
        self.pat(&format!("(xor (shl GPR:$a, {shift}), GPR:$b)"), &format!("({record} $a, $b)"));
        self.statements.push(format!("h = h << {shift} ^ (h + b);"));
    }

    /// The instruction traps on a misaligned word.
    fn load(&mut self) {
        let index = self.random.usize(..OPERATORS.len());
        let (operator, node) = (OPERATORS[index], ["add", "sub", "xor", "or"][index]);
        let semantics =
            format!("if rs2 & (XLEN / 8 - 1) != 0 {{ trap(Misaligned); }} rd = rs1 {operator} load(rs2, XLEN);");
        let record = self.instruction("", &semantics);
        self.pat(&format!("({node} GPR:$a, (load GPR:$p))"), &format!("({record} $a, $p)"));
        self.statements.push(format!("h += a {operator} memory[h & 7];"));
        self.statements.push(format!("h += a {operator} *(Loose *)((char *)memory + (h & 31));"));
    }

    fn update(&mut self) {
        let index = self.random.usize(..OPERATORS.len() - 1);
        let (operator, node) = (OPERATORS[index], ["add", "sub", "xor"][index]);
        let number = self.mnemonics.len();
        let _ = writeln!(
            self.definitions,
            "def I{number} : RVInstR<{number}, 0, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, GPR:$rs2), \"op{number}\", \"$rs1, $rs2\"> \
             {{ let rd = 0; let Semantics = [{{ store(rs1, load(rs1, XLEN) {operator} rs2); }}]; }}"
        );
        self.mnemonics.push(format!("op{number}"));
        self.pat(&format!("(store (XLenVT ({node} (load GPR:$p), GPR:$a)), GPR:$p)"), &format!("(I{number} $p, $a)"));
        self.statements.push(format!("memory[h & 7] {operator}= b;"));
    }

    fn program(&mut self, check: &str) -> String {
        let mut text = format!("{}#ifdef MODEL\n{}#endif\n", include_str!("start.c"), self.model);
        self.statements.extend(
            ["h += -a;", "h ^= ~b;", "h -= a;", "crowd();", "h += snprintf(0, 0, \"%lx %g\", h, 0.5);"]
                .map(str::to_owned),
        );
        let mut deck = Vec::new();
        for function in 0..12 {
            let mut body = String::new();
            for _ in 0..8 {
                if deck.is_empty() {
                    deck = self.statements.clone();
                    self.random.shuffle(&mut deck);
                }
                body += &format!("  {}\n", deck.pop().unwrap_or_default());
                if function > 0 && self.random.u32(..8) == 0 {
                    body += &format!("  if (h & 1) h += f{}(b, h, zero);\n", self.random.u32(..function));
                }
            }
            let place = if self.random.bool() { "__attribute__((noinline))" } else { "static" };
            let _ =
                writeln!(text, "{place} U f{function}(U a, U b, U zero) {{\n  U h = a + 3 * b;\n{body}  return h;\n}}");
        }
        let calls: String = (0..12).map(|it| format!("  h = results[{it}] = f{it}(h, seed, nothing);\n")).collect();
        let start = &self.start;
        text + &format!("int main(void) {{\n  U h = seed;\n  {start}\n{calls}  report();\n  {check}\n}}\n")
    }
}
