//! The names of the exported records. TableGen has one namespace, so those that C and IR never see carry a prefix.

use heck::ToUpperCamelCase;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::export::Scope;
use crate::export::riscv;
use crate::export::text::{Namespace, identifier};
use crate::model::{Feature, InstructionId, IntrinsicId, Isa, Register, library_names};

/// LLVM 22's own intrinsics and builtins, without `riscv_`. One that ends in `*` stands for all that start so.
const TAKEN: &str = "aes32* aes64* brev8* clmul clmul_32 clmul_64 clmulh* clmulr* clz_32 clz_64 ctz_32 ctz_64 cv_* masked_* \
    mips_* mopr moprr nds_* ntl_* orc_b* pause sha256s* sha512s* sm3p0 sm3p1 sm4ed sm4ks unzip unzip_32 xperm4* xperm8* zip zip_32";
/// Those that are only intrinsics, as all of the vector extension's are.
const TAKEN_IN_IR: &str = "v* seg* sf_* sseg* th_* tuple_*";

const KEYWORDS: &str = "assert bit bits class code dag def defm defset deftype defvar dump else false field foreach if in \
    include int let list multiclass string then true";

#[derive(Serialize)]
pub(super) struct Target {
    pub is_riscv: bool,
    /// The C++ namespace of opcodes and registers.
    pub target: String,
    /// As `XDsp`.
    pub extension: String,
    /// As `xdsp`, for `-march`.
    pub feature: String,
    /// The name of the header, and of its namespace.
    pub support: String,
    pub records_file: String,
}

pub(super) struct Names {
    pub target: Target,
    taken: Namespace,
    instructions: FxHashMap<InstructionId, String>,
    /// Those of the registers that LLVM does not have, by their names in the definitions.
    registers: FxHashMap<String, String>,
    /// Without `int_`.
    pub intrinsics: FxHashMap<IntrinsicId, String>,
}

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|entry| entry.strip_suffix('*').map_or(name == entry, |start| name.starts_with(start)))
}

pub(super) fn is_llvms_builtin(name: &str) -> bool {
    is_among(name, TAKEN)
}

pub(super) fn is_llvms_intrinsic(name: &str) -> bool {
    is_among(name, TAKEN) || is_among(name, TAKEN_IN_IR)
}

/// Whether it is a name that no keyword has, nor a class or a field of LLVM's, all of which have a capital.
pub(super) fn is_plain(name: &str) -> bool {
    name == identifier(name) && !name.contains(|it: char| it.is_ascii_uppercase()) && !is_among(name, KEYWORDS)
}

/// Names for the operands of one record, which become its fields too.
pub(super) fn locals<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut taken = Namespace::default();
    names
        .map(|name| taken.claim(&if is_plain(name) { name.to_owned() } else { format!("op_{}", identifier(name)) }))
        .collect()
}

/// As `XDsp` for `dsp.isa`. In `-march`, digits at the end of a name would be its version.
pub(super) fn extension_of_file(scope: &Scope<'_>) -> String {
    let camel = scope.name().to_upper_camel_case();
    format!("X{camel}{}", if camel.ends_with(|it: char| it.is_ascii_alphabetic()) { "" } else { "Ext" })
}

/// Names for variables of C++, as `Width` for `width`. None is one that the code around them has.
pub(super) fn variables<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut taken = Namespace::default();
    let name = |name: &str| match identifier(name).to_upper_camel_case() {
        camel if camel.starts_with(|it: char| !it.is_ascii_alphabetic()) || camel.is_empty() => format!("Imm{camel}"),
        camel if is_among(&camel, "N Inst Operands Subtarget") || camel.trim_end_matches(char::is_numeric) == "T" => {
            format!("{camel}Imm")
        }
        camel => camel,
    };
    names.map(|own| taken.claim(&name(own))).collect()
}

impl Names {
    pub fn new(scope: &Scope<'_>, features: &[Feature]) -> Self {
        let (is_riscv, camel) = (riscv::is_riscv(scope.isa), scope.name().to_upper_camel_case());
        let target = if is_riscv {
            let extension = if let [only] = features { only.name.clone() } else { extension_of_file(scope) };
            Target {
                is_riscv,
                target: "RISCV".to_owned(),
                feature: extension.to_ascii_lowercase(),
                support: format!("RISCV{extension}"),
                records_file: format!("RISCVInstrInfo{extension}.td"),
                extension,
            }
        } else {
            let name = if camel.starts_with(|it: char| it.is_ascii_alphabetic()) { camel } else { format!("T{camel}") };
            Target {
                is_riscv,
                target: name.clone(),
                feature: name.to_ascii_lowercase(),
                support: format!("{name}Operands"),
                records_file: format!("{name}InstrInfo.td"),
                extension: name,
            }
        };
        let (instructions, registers, intrinsics) = Default::default();
        let mut names = Self { target, taken: Namespace::default(), instructions, registers, intrinsics };
        for (id, instruction) in scope.instructions() {
            let own = identifier(&instruction.name);
            let (file, feature) = (scope.name(), &names.target.feature);
            let starts = [&file, feature, feature.trim_start_matches('x')].map(|it| it.to_ascii_uppercase() + "_");
            let name = names.upper(starts.iter().find_map(|start| own.strip_prefix(start)).unwrap_or(&own));
            names.instructions.insert(id, name);
        }
        names
    }

    /// A new name, as `XDSP_MAC`.
    pub fn upper(&mut self, name: &str) -> String {
        self.taken.claim(&format!("{}_{}", self.target.feature.to_ascii_uppercase(), identifier(name)))
    }

    /// A new name, as `xdsp_uimm5`.
    pub fn lower(&mut self, name: &str) -> String {
        self.taken.claim(&format!("{}_{}", self.target.feature, identifier(name)))
    }

    /// A new name, as `XDspUimm5`.
    pub fn camel(&mut self, name: &str) -> String {
        self.taken.claim(&format!("{}{}", self.target.extension, identifier(name).to_upper_camel_case()))
    }

    /// The library's names for standard instructions are LLVM's.
    pub fn instruction<'n>(&'n self, isa: &'n Isa, id: InstructionId) -> &'n str {
        self.instructions.get(&id).map_or(library_names::declared(&isa.instructions[id].name), String::as_str)
    }

    /// `None` if it has yet to be declared.
    pub fn register(&self, isa: &Isa, register: &Register) -> Option<String> {
        if riscv::is_standard(isa, register) {
            Some(library_names::declared(&register.name).to_owned())
        } else {
            self.registers.get(&register.name).cloned()
        }
    }

    pub fn declare(&mut self, register: &Register) -> String {
        let name = self.upper(&register.name);
        self.registers.insert(register.name.clone(), name.clone());
        name
    }

    /// The new name of a register that has been declared.
    pub fn declared_register(&self, name: &str) -> Option<&str> {
        self.registers.get(name).map(String::as_str)
    }
}
