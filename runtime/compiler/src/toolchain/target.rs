//! What clang is told of the target, and which instructions it then knows.

use std::collections::BTreeSet;

use isakit_runtime::rule::Role;
use isakit_runtime::{Backend, ByteOrder, Instruction, Owner};
use rustc_hash::FxHashSet;

use super::Arguments;
use crate::messages::{Outcome, error};
use crate::register::{Bank, Register};

/// The order of single letters in an `-march`.
const LETTERS: &str = "iemafdqcbvh";

/// `--target`, and `-march` unless the user has chosen the extensions. clang derives the ABI from them.
pub(crate) fn flags(backend: Backend, arguments: &Arguments) -> Outcome<Vec<String>> {
    let (bits, mut standard) = (backend.word_bits(), standard_extensions(backend));
    if !standard.contains("i") || !matches!(bits, 32 | 64) || backend.byte_order() != ByteOrder::Little {
        return Err(error(
            "the C compiler is for RISC-V, and this target includes neither \"riscv/rv32i.isa\" nor \"riscv/rv64i.isa\"",
        ));
    }
    if is_embedded(backend) {
        standard.remove("i");
        standard.insert("e");
    }
    let triple = arguments.triple.clone().unwrap_or_else(|| format!("riscv{bits}-unknown-elf"));
    if triple.split('-').next() != Some(&format!("riscv{bits}")) {
        return Err(error(format!("'--target={triple}' cannot be used: the definitions are for riscv{bits}")));
    }
    let mut flags = vec![format!("--target={triple}")];
    if arguments.board.is_some() && triple.contains("-linux") {
        return Err(error(format!("'--target={triple}' cannot be used: a board has no Linux")));
    }
    // A board's RAM lies above 2 GiB.
    flags.extend((arguments.board.is_some() && bits == 64).then(|| "-mcmodel=medany".to_owned()));
    match &arguments.march {
        Some(march) if width(march).is_some_and(|width| width != bits) => {
            return Err(error(format!("'-march={march}' cannot be used: the definitions are for RV{bits}")));
        }
        None if !arguments.has_cpu => flags.push(format!("-march={}", march(bits, &standard))),
        _ => {}
    }
    Ok(flags)
}

/// Whether the base is RV32E.
fn is_embedded(backend: Backend) -> bool {
    !Register::all(backend, Bank::Integer).any(|register| register.is(Role::NotEmbedded))
}

/// Refuses the features that clang has worked out, if it would then use registers that the definitions lack.
pub(crate) fn check_base(backend: Backend, features: &Features) -> Outcome {
    if is_embedded(backend) && !features.has("e") {
        return Err(error(
            "this '-march' or '-mcpu' cannot be used: it has 32 registers, and the definitions are for RV32E",
        ));
    }
    Ok(())
}

/// The width in `rv32imac`, or in a profile such as `rva22u64`.
fn width(march: &str) -> Option<u32> {
    let base = march.split('_').next()?.to_ascii_lowercase();
    [32, 64].into_iter().find(|bits| {
        let is_profile = |mode| base.ends_with(&format!("{mode}{bits}"));
        base.starts_with(&format!("rv{bits}")) || is_profile('u') || is_profile('s')
    })
}

fn standard_extensions(backend: Backend) -> BTreeSet<&'static str> {
    backend.instructions().filter(|it| it.owner() == Owner::Library).filter_map(Instruction::extension).collect()
}

fn march(bits: u32, extensions: &BTreeSet<&str>) -> String {
    let letters: String = LETTERS.chars().filter(|letter| extensions.contains(&*letter.to_string())).collect();
    let named = extensions.iter().filter(|name| name.len() > 1 && !is_implied(name, |it| extensions.contains(it)));
    named.fold(format!("rv{bits}{letters}"), |march, name| format!("{march}_{name}"))
}

/// C with F or D has the compressed loads and stores of floats, which clang 19 does not spell out.
fn is_implied(extension: &str, has: impl Fn(&str) -> bool) -> bool {
    matches!(extension, "zcf" | "zcd") && has("c") && has(&extension[2..])
}

/// The extensions that clang has worked out from `-march` and `-mcpu`.
#[derive(Default)]
pub(crate) struct Features(FxHashSet<String>);

impl Features {
    /// From features such as `+m` and `-zba`. The last word on each counts.
    pub fn new<'a>(features: impl Iterator<Item = &'a str>) -> Self {
        let mut enabled = FxHashSet::default();
        for (sign, name) in features.filter_map(|feature| feature.split_at_checked(1)) {
            let name = name.trim_start_matches("experimental-");
            if sign == "+" {
                enabled.insert(name.to_owned());
            } else {
                enabled.remove(name);
            }
        }
        Self(enabled)
    }

    pub fn has(&self, extension: &str) -> bool {
        self.0.contains(extension) || is_implied(extension, |it| self.0.contains(it))
    }

    /// Whether clang's assembler knows the instruction.
    pub fn is_native(&self, instruction: Instruction) -> bool {
        match instruction.extension() {
            // LLVM takes these whatever the `-march`.
            Some("i" | "zicsr" | "zifencei") => true,
            Some("c") => self.has("c") || self.has("zca"),
            Some(extension) => self.has(extension),
            None => instruction.owner() == Owner::Library,
        }
    }
}
