//! Odd names and odd text.

use std::collections::HashSet;
use std::fmt;

use fastrand::Rng;

/// Each is a name in TableGen. Those with a capital become Rust's keywords once their case has changed.
const KEYWORDS: &str = "As async await Break const Continue crate dyn Else enum extern False Fn For gen If impl In Let loop \
    match mod move mut pub ref Return self Self static struct super trait True try type union unsafe use where While \
    abstract become box do final macro override priv typeof unsized virtual yield";
/// What Rust, Cargo, clippy and Windows know by name.
const KNOWN: &str = "Option Some None Result Ok Err From Into TryFrom Clone Copy Debug Default Display Eq PartialEq Ord Hash \
    Iterator Sized Send Drop Box Vec Fn core std alloc lib main bin test build clippy rustfmt u8 u64 usize bool str \
    I32 I64 F32 matches write inline cfg derive foo baz new len next clone fmt eq cmp index neg deref drop from_str to_raw \
    into_iter is_empty con nul aux com1 lpt1";
/// What the generated code and the runtime call their own.
const OURS: &str = "Inst State Machine Trap Isa Table Backend Gpr Op Type Search NodeId ValueId Slice Text Name Form Arg Step Core \
    Bank Banks Decoded Alias Operand OperandType Parameter Argument Encoding EncodeError ByteOrder RawInst Execution \
    LoopPragma PragmaValue Accepts Schemas Catalogue Rule Builtin Source Usage \
    runtime internal tables operands enums decoder decode encode execute functions procedures selector sema pragmas \
    Dag rule float state machine word Field saved value raw inst bytes size check arguments pragma own out settle found \
    number parts length operand rounds_left schema search step read_csr write_csr f error other";
const SHORT: &str = "x X a A r a_b aB AB a_2 a2 x_2 _1 n1 n _ __ ___";
/// The generated code makes names of its own with these.
const PREFIXES: &str =
    "decode_ encode_ execute_ attempt_ step_ condition_ set_ new_ read_ rule_ the_ box_ field_ isakit_ _ __";
const SUFFIXES: &str = "_ __ 2 _2 _value _semantics _isa _number";

const TEXT: [&str; 30] = [
    "\"",
    "'",
    "\\",
    "\\n",
    "{",
    "}",
    "{}",
    "{{ x }}",
    "{% if %}",
    "*/",
    "/*",
    "//",
    "///",
    "\n",
    "\t",
    " ",
    "`",
    "$",
    "%s",
    "\n```\npanic!()\n```\n",
    "\n\n    indented",
    "~~~",
    "[link]",
    "<script>",
    "http://example.com",
    "\u{202e}",
    "\u{2066}",
    "\u{2028}\u{feff}\u{200b}",
    "é\u{301}ß名😀",
    "¶ r#\"",
];
/// What a word of assembly may hold beside letters.
const IN_A_WORD: [&str; 20] =
    ["", "", "", "", "", "", ".", "_", "%", "$", "'", "`", "```", "\\", "*/", "{}", "<b>", "-", "+", "|"];

/// Any text, which displays as a string of TableGen.
#[derive(Clone)]
pub struct Quoted(pub String);

impl fmt::Display for Quoted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t"))
    }
}

impl Quoted {
    /// The record of this name.
    pub fn cast(&self, class: &str) -> String {
        format!("!cast<{class}>({self})")
    }
}

/// Makes the random choices, and remembers its names so that it can make others that resemble them.
pub struct Dice {
    pub rng: Rng,
    records: HashSet<String>,
    words: Vec<String>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), records: HashSet::new(), words: Vec::new() }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn word_of(&mut self, words: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(words.split_whitespace()))
    }

    /// A name in TableGen, in code blocks and in C.
    pub fn word(&mut self) -> String {
        let earlier = if self.one_in(2) { self.words.len().saturating_sub(6) } else { 0 };
        let is_echo = self.one_in(3);
        let stem = self.rng.choice(&self.words[earlier..]).filter(|_| is_echo).cloned().unwrap_or_else(|| {
            let words = self.pick(&[KEYWORDS, KNOWN, OURS, OURS, SHORT]);
            self.word_of(words).to_owned()
        });
        let word = match self.rng.usize(..if is_echo { 5 } else { 12 }) {
            0 => stem.to_uppercase(),
            1 | 2 => format!("{}{stem}", self.word_of(PREFIXES)),
            3 => format!("{stem}{}", self.word_of(SUFFIXES)),
            _ => stem,
        };
        self.words.push(word.clone());
        word
    }

    /// Names that differ, if only in their case.
    pub fn words(&mut self, count: usize) -> Vec<String> {
        let mut words = Vec::new();
        while words.len() < count {
            let word = self.word();
            words.extend((!words.contains(&word)).then_some(word));
        }
        words
    }

    pub fn text(&mut self) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.pick(&TEXT)).collect()
    }

    /// A word that may start with a digit or have any text around it, or else just text.
    pub fn name(&mut self) -> String {
        match self.rng.usize(..10) {
            0 => format!("{}{}", self.rng.u8(..10), self.word()),
            1 => format!("{}{}", self.text(), self.word()),
            2 => format!("{}{}", self.word(), self.text()),
            3 => self.text(),
            _ => self.word(),
        }
    }

    fn unique(&mut self, mut name: String) -> Quoted {
        while !self.records.insert(name.clone()) {
            name.push('_');
        }
        Quoted(name)
    }

    pub fn record(&mut self) -> Quoted {
        let name = self.name();
        self.unique(name)
    }

    /// For a record that code blocks can name.
    pub fn plain_record(&mut self) -> Quoted {
        let name = self.word();
        self.unique(name)
    }

    /// A word of assembly, which no other with another `index` equals in any case.
    pub fn token(&mut self, index: impl fmt::Display) -> String {
        format!("{}{}.{index}", self.word(), self.pick(&IN_A_WORD))
    }

    /// The same, for a place where it need not start with a letter.
    pub fn operand_token(&mut self, index: impl fmt::Display) -> String {
        format!("{}{}", self.pick(&IN_A_WORD[..IN_A_WORD.len() - 3]), self.token(index))
    }

    pub fn file(&mut self) -> String {
        self.name().replace(['/', '\n', '\t', '"', '\\'], ".") + ".isa"
    }
}
