//! Pats of plain nodes, each with an instruction whose semantics do the same.

use super::Writer;
use super::draft::Kind;
use super::encoding::{Operand, list};
use super::names::Quoted;
use super::operands::{OperandType, Sort, ValueType};

/// Each node, and the code that does the same to `@` and `#`.
const INTEGER_NODES: [(&str, &str); 23] = [
    ("add", "(@ + #)"),
    ("sub", "(@ - #)"),
    ("mul", "(@ * #)"),
    ("and", "(@ & #)"),
    ("or", "(@ | #)"),
    ("xor", "(@ ^ #)"),
    ("not", "(~@)"),
    ("shl", "(@ << #)"),
    ("srl", "lshr(@, #)"),
    ("sra", "ashr(@, #)"),
    ("rotr", "rotr(@, #)"),
    ("udiv", "udiv(@, #)"),
    ("srem", "srem(@, #)"),
    ("smin", "smin(@, #)"),
    ("umax", "umax(@, #)"),
    ("abs", "smax(@, -@)"),
    ("ctlz", "clz(@)"),
    ("ctpop", "popcount(@)"),
    ("seteq", "zext(@ == #, XLEN)"),
    ("setult", "zext(ult(@, #), XLEN)"),
    ("mulhu", "(zext(@, 2 * XLEN) * zext(#, 2 * XLEN))[2 * XLEN - 1 : XLEN]"),
    ("sextloadi8", "sext(load(@, 8), XLEN)"),
    ("zextloadi8", "zext(load(@, 8), XLEN)"),
];
const FLOAT_NODES: [(&str, &str); 4] =
    [("fadd", "fadd(@, #)"), ("fmul", "fmul(@, #)"), ("fdiv", "fdiv(@, #)"), ("fabs", "(@ & 0x7fffffff)")];

/// One computation, as a dag and as code.
#[derive(Clone)]
struct Twins {
    dag: String,
    code: String,
}

/// A Pat, as it is being written.
#[derive(Default)]
struct Pat {
    /// Those that are not taken yet.
    names: Vec<String>,
    inputs: Vec<Operand>,
    /// What the result gives for each input.
    arguments: Vec<String>,
    leaves: Vec<Twins>,
    /// Further records that it needs.
    records: String,
    condition: String,
}

/// What Pats are made of.
pub struct Material<'a> {
    pub class: &'a OperandType,
    pub copier: Quoted,
    /// Of three bits.
    pub constant: &'a OperandType,
}

impl Writer {
    pub fn pat(&mut self, material: &Material<'_>) {
        let names = self.dice.words(5).into_iter().filter(|name| name != "Inst").take(4).collect();
        let mut pat = Pat { names, ..Pat::default() };
        let output = Operand { name: pat.names.pop().unwrap(), ty: material.class.clone(), is_output: true };
        let depth = self.dice.rng.u32(1..=3);
        let Twins { dag, code } = self.node(&mut pat, material, depth);
        let (name, format) = (self.dice.record(), self.formats[self.formats.len() - 1].clone());
        let instruction = self.lay_out(name, &format, &[std::slice::from_ref(&output), &pat.inputs].concat());
        let mut body = format!("let Semantics = [{{ {} = {code}; }}]; ", output.name);
        let mut records = String::new();
        if pat.condition.is_empty() && pat.arguments.iter().all(|own| own.starts_with('$')) && self.dice.one_in(3) {
            body += &format!("let Pattern = [(set {}, {dag})];", list([&output]));
        } else {
            records = format!(
                "def {} : Pat<{dag}, ({} {})> {{ let Condition = [{{ {} }}]; let AddedComplexity = {}; }}",
                self.dice.record(),
                instruction.name.cast("Instruction"),
                pat.arguments.join(", "),
                pat.condition,
                self.dice.rng.i8(-2..3),
            );
        }
        let golden = self.golden_lines(&instruction, |_| true);
        self.draft.add(Kind::Pat, pat.records + &instruction.record(&body) + &records).golden = golden;
    }

    /// An instruction that copies a register, for results to nest.
    pub fn copier(&mut self, class: &OperandType) -> Quoted {
        let (name, format) = (self.dice.record(), self.formats[self.formats.len() - 1].clone());
        let operands = [("to", true), ("from", false)].map(|(name, is_output)| Operand {
            name: name.into(),
            ty: class.clone(),
            is_output,
        });
        let record = self.lay_out(name.clone(), &format, &operands).record("let Semantics = [{ to = from; }];");
        self.draft.add(Kind::Semantics, record);
        name
    }

    /// `select`, or a node of one or two operands, perhaps through a fragment.
    fn node(&mut self, pat: &mut Pat, material: &Material<'_>, depth: u32) -> Twins {
        let is_float = matches!(material.class.sort, Sort::Register(ValueType::Float(_)));
        let (name, code) = self.dice.pick(if is_float { &FLOAT_NODES[..] } else { &INTEGER_NODES });
        let operand = |writer: &mut Self, pat: &mut Pat| {
            if depth > 1 && writer.dice.one_in(2) {
                writer.node(pat, material, depth - 1)
            } else {
                writer.register(pat, material)
            }
        };
        let first = operand(self, pat);
        if !is_float && self.dice.one_in(12) {
            let [then, otherwise] = [(); 2].map(|()| self.register(pat, material));
            return Twins {
                dag: format!("(select {}, {}, {})", first.dag, then.dag, otherwise.dag),
                code: format!("(if {} != 0 {{ {} }} else {{ {} }})", first.code, then.code, otherwise.code),
            };
        }
        if !code.contains('#') {
            return Twins { dag: format!("({name} {})", first.dag), code: code.replace('@', &first.code) };
        }
        let second = if !is_float && self.dice.one_in(2) { self.constant(pat, material) } else { operand(self, pat) };
        let mut operator = name.to_owned();
        if self.dice.one_in(5) {
            let (fragment, names) = (self.dice.record(), self.dice.words(2));
            let parameters = format!("node:${}, node:${}", names[0], names[1]);
            pat.records += &format!("def {fragment} : PatFrags<(ops {parameters}), [({name} {parameters})]>; ");
            operator = fragment.cast("PatFrags");
        }
        Twins {
            dag: format!("({operator} {}, {})", first.dag, second.dag),
            code: code.replace('@', &first.code).replace('#', &second.code),
        }
    }

    /// A new variable, or one that the Pat has already.
    fn register(&mut self, pat: &mut Pat, material: &Material<'_>) -> Twins {
        let is_new = pat.leaves.is_empty() || !self.dice.one_in(4);
        let Some(name) = pat.names.pop_if(|_| is_new) else { return self.dice.pick(&pat.leaves) };
        let operand = Operand { name: name.clone(), ty: material.class.clone(), is_output: false };
        let copied = format!("({} ${name})", material.copier.cast("Instruction"));
        pat.arguments.push(if self.dice.one_in(6) { copied } else { format!("${name}") });
        let leaf = Twins { dag: list([&operand]), code: name };
        pat.inputs.push(operand);
        pat.leaves.push(leaf.clone());
        leaf
    }

    /// A number, or a variable that reaches the instruction as it is or with its low bit flipped.
    fn constant(&mut self, pat: &mut Pat, material: &Material<'_>) -> Twins {
        let number = self.dice.pick(&[1, 2, 7, -1, -100]);
        let Some(name) = pat.names.pop_if(|_| !self.dice.one_in(3)) else {
            return Twins { dag: number.to_string(), code: format!("(zext(0, XLEN) + {number})") };
        };
        let operand = Operand { name: name.clone(), ty: material.constant.clone(), is_output: false };
        let (local, mut dag) = (self.dice.word(), list([&operand]));
        let argument = match self.dice.rng.u8(..4) {
            0 => {
                let (leaf, transform) = (self.dice.record(), self.dice.record());
                pat.records += &format!(
                    "def {leaf} : ImmLeaf<iPTR, [{{ let {local} = Imm; ult({local}, 6) }}]>; \
                     def {transform} : SDNodeXForm<imm, [{{ let {local} = Imm; {local} ^ 1 }}]>; "
                );
                dag = format!("{}:${name}", leaf.cast("ImmLeaf"));
                format!("({} ${name})", transform.cast("SDNodeXForm"))
            }
            1 => {
                pat.condition = format!("let {local} = {name}; {local} != 3");
                format!("(Expr<[{{ {name} ^ 1 }}]>)")
            }
            _ => format!("${name}"),
        };
        let code = if argument.starts_with('$') { name } else { format!("({name} ^ 1)") };
        pat.inputs.push(operand);
        pat.arguments.push(argument);
        Twins { dag, code }
    }
}
