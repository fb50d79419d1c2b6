//! What a function's machine code does not show, from its IR: which registers its calls and returns read, and which
//! of its accesses may be volatile.

use isakit_ir::Sign;
use isakit_runtime::rule::Role;
use rustc_hash::FxHashMap;

use super::known::Known;
use crate::ir::{Call, Function, Operand, Operation, Type, words};
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::target::Target;

/// What LLVM calls by itself, with three arguments.
const MEMORY_FUNCTIONS: [&str; 5] = ["memcpy", "memmove", "memset", "memcmp", "bcmp"];
/// The name of one of libgcc's arithmetic functions ends in one of these, and then in its number of operands.
const MODES: [&str; 8] = ["si", "di", "ti", "sf", "df", "tf", "hf", "bf"];
/// Such a function takes at most two values of two registers each.
const ARITHMETIC_ARGUMENTS: usize = 4;

/// Sizes of accesses in bytes, each a bit.
#[derive(Clone, Copy, Default)]
struct Sizes(u32);

pub(super) struct Convention<'a> {
    arguments: Vec<Gpr>,
    /// No code but LLVM's may change them, and they are needed everywhere.
    pub reserved: Gprs,
    /// What a call leaves as it was.
    pub preserved: Gprs,
    /// What the function's caller needs, but for a result.
    pub owed: Gprs,
    pub link: Gprs,
    /// How many registers a result takes at most.
    results: usize,
    /// How many registers the calls of each function read at most.
    direct: FxHashMap<&'a str, usize>,
    indirect: usize,
    /// Some call passes values in other registers, or keeps them there.
    has_unusual_call: bool,
    /// A call may come back at a landing pad.
    catches: bool,
    /// Of the loads, and of the stores.
    volatile: [Sizes; 2],
    /// By register.
    pub parameters: Vec<(Gpr, Known)>,
}

impl<'a> Convention<'a> {
    pub fn new(target: &Target, function: &'a Function) -> Self {
        let role = |role| Gprs::with_role(target.backend, role);
        let arguments: Vec<_> = role(Role::Argument).iter().collect();
        let reserved = !target.allocatable - Gpr::ZERO.into();
        let (preserved, link) = (role(Role::CalleeSaved) - reserved, role(Role::ReturnAddress));
        let before_name = || words::words(&function.header).take_while(|word| !word.starts_with('@'));
        let result = before_name().last().map_or(Type::Other(""), Type::parse);
        let mut convention = Self {
            parameters: parameters(function, result, &arguments, target.word),
            results: registers(result, target.word).unwrap_or(arguments.len()),
            arguments,
            reserved,
            preserved,
            owed: if before_name().any(is_unusual) { Gprs::ALL } else { preserved | link },
            link,
            direct: FxHashMap::default(),
            indirect: 0,
            // Under Zicfilp a call also passes a label.
            has_unusual_call: target.options.has_unusual_calls || target.has("zicfilp"),
            catches: function.header.contains(" personality "),
            volatile: Default::default(),
        };
        for instruction in function.instructions() {
            let text = instruction.text();
            if text.contains("call ")
                || text.contains("invoke ")
                || text.contains(" volatile ")
                || text.contains(" atomic ")
            {
                convention.note(text, instruction.opcode(), instruction.operation(), target.word);
            }
        }
        convention
    }

    fn note(&mut self, text: &str, opcode: &str, operation: Operation<'a>, word: u32) {
        let sizes = |ty, align: u32| match ty {
            Type::Int(bits @ (8 | 16 | 32 | 64)) if bits <= word && align >= bits / 8 => bits / 8,
            Type::Pointer if align >= word / 8 => word / 8,
            _ => u32::MAX,
        };
        match operation {
            Operation::Load { ty, align, is_plain: false, .. } => self.volatile[0].0 |= sizes(ty, align),
            Operation::Store { value, align, is_plain: false, .. } => self.volatile[1].0 |= sizes(value.ty, align),
            Operation::Call(call) if call.callee.starts_with("@llvm.mem") && text.contains("i1 true") => {
                self.volatile = [Sizes(u32::MAX); 2];
            }
            Operation::Call(call) if call.template.is_some() || call.callee.starts_with("@llvm.") => {}
            Operation::Call(call) => self.note_call(text, &call, word),
            Operation::Other if matches!(opcode, "call" | "invoke") => self.has_unusual_call = true,
            Operation::Other if matches!(opcode, "load" | "store") => self.volatile = [Sizes(u32::MAX); 2],
            _ => {}
        }
    }

    fn note_call(&mut self, text: &str, call: &Call<'a>, word: u32) {
        // A large result is returned through a pointer, and a pair may have to start at an even register.
        let hidden = usize::from(registers(call.result, word).is_none());
        let add = |count: usize, argument: &Operand<'_>| match registers(argument.ty, word)? {
            2 => Some(count.next_multiple_of(2) + 2),
            own => Some(count + own),
        };
        let count = call.arguments.iter().try_fold(hidden, add).filter(|&count| count <= self.arguments.len());
        let before = &text[..words::offset(text, call.callee)];
        self.has_unusual_call |= words::words(before).any(is_unusual)
            || (count.is_none() && before.contains("fastcc "))
            || call.arguments.iter().any(|it| it.has("nest") || it.attributes.contains("swift"));
        let count = count.unwrap_or(self.arguments.len());
        let most = match call.callee.strip_prefix('@') {
            Some(name) => self.direct.entry(name).or_default(),
            None => &mut self.indirect,
        };
        *most = count.max(*most);
    }

    fn first(&self, count: usize) -> Gprs {
        self.arguments.iter().copied().take(count).collect()
    }

    pub fn read_by_return(&self) -> Gprs {
        self.owed | self.first(self.results)
    }

    /// `callee` is `None` for a call through a register. A function that IR does not call may read anything.
    pub fn read_by_call(&self, callee: Option<&str>) -> Option<Gprs> {
        let count = match callee {
            _ if self.has_unusual_call => return None,
            // LLVM may find out where a pointer leads.
            Some(name) => self.direct.get(name).copied().max(library_arguments(name))?.max(self.indirect),
            None => self.indirect,
        };
        Some(self.first(count) | if self.catches { self.preserved } else { Gprs::NONE })
    }

    pub fn may_be_volatile(&self, bytes: u32, is_store: bool) -> bool {
        self.volatile[usize::from(is_store)].0 & bytes != 0
    }
}

/// Whether a word names a calling convention other than C's and LLVM's own for static functions.
fn is_unusual(word: &str) -> bool {
    word != "fastcc" && (word.ends_with("cc") || word.starts_with("cc") || word.contains("_cc"))
}

/// How many integer registers a value may take, if it is a scalar of one or two.
fn registers(ty: Type<'_>, word: u32) -> Option<usize> {
    match ty {
        Type::Other("void") => Some(0),
        Type::Pointer => Some(1),
        Type::Int(bits) | Type::Float(bits) if bits <= 2 * word => Some(bits.div_ceil(word) as usize),
        _ => None,
    }
}

fn library_arguments(name: &str) -> Option<usize> {
    let stem = name.strip_prefix("__").map(|it| it.strip_suffix(['2', '3']).unwrap_or(it));
    let is_arithmetic =
        |stem: &str| stem.bytes().all(|it| it.is_ascii_lowercase()) && MODES.iter().any(|it| stem.ends_with(it));
    match MEMORY_FUNCTIONS.contains(&name) {
        true => Some(3),
        false => stem.is_some_and(is_arithmetic).then_some(ARITHMETIC_ARGUMENTS),
    }
}

/// What callers promise of the first parameters, as long as each takes one integer register.
fn parameters(function: &Function, result: Type<'_>, arguments: &[Gpr], word: u32) -> Vec<(Gpr, Known)> {
    let is_usual = registers(result, word).is_some() && !words::words(&function.header).any(is_unusual);
    let known = |parameter: Operand<'_>| match parameter.ty {
        _ if parameter.has("nest") || parameter.attributes.contains("swift") => None,
        Type::Int(bits) if bits < word && parameter.has("signext") => Some(Known::extended(bits, Sign::Signed, word)),
        Type::Int(bits) if bits < word && parameter.has("zeroext") => Some(Known::extended(bits, Sign::Unsigned, word)),
        Type::Int(bits) if bits <= word => Some(Known::nothing(word)),
        Type::Pointer => Some(Known::nothing(word)),
        _ => None,
    };
    let all = words::items(function.parameters()).map_while(|text| known(Operand::parse(text).filter(|_| is_usual)?));
    arguments.iter().copied().zip(all).collect()
}
