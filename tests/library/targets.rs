//! A few targets that between them hold every file of the library, on each width that it serves.

use std::collections::BTreeSet;

use isakit_defs::FILES;

/// What the GC presets include.
const GC: &[&str] = &["i", "m", "a", "f", "d", "c", "zcf", "zcd", "zicsr", "zifencei", "privileged", "base/unimp"];
const STANDARD: &[&str] = &["zicbom", "zicond", "zba", "zbb", "zbs"];
const T_HEAD: &[&str] = &["vendor/xtheadba", "vendor/xtheadmac", "vendor/xtheadmempair"];
const CORE_V_AND_QUALCOMM: &[&str] =
    &["vendor/xcvalu", "vendor/xcvmac", "vendor/xcvmem", "vendor/xcvbi", "vendor/xqcili"];

pub const RV32_STANDARD: Target = Target { width: 32, extensions: STANDARD };
pub const RV64_STANDARD: Target = Target { width: 64, extensions: STANDARD };
pub const RV32_T_HEAD: Target = Target { width: 32, extensions: T_HEAD };
pub const RV64_T_HEAD: Target = Target { width: 64, extensions: T_HEAD };
pub const RV32_CORE_V_AND_QUALCOMM: Target = Target { width: 32, extensions: CORE_V_AND_QUALCOMM };

pub const ALL: [Target; 5] = [RV32_STANDARD, RV64_STANDARD, RV32_T_HEAD, RV64_T_HEAD, RV32_CORE_V_AND_QUALCOMM];

/// A GC preset and some extensions.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub width: u32,
    /// Files under `riscv/`, without `.isa`.
    pub extensions: &'static [&'static str],
}

/// A golden file of the library.
#[derive(Clone, Copy)]
pub struct Golden {
    pub path: &'static str,
    pub text: &'static str,
}

impl Target {
    /// The text of its entry file.
    pub fn entry(self) -> String {
        let preset = format!("rv{}gc", self.width);
        [preset.as_str()].iter().chain(self.extensions).map(|name| format!("include \"riscv/{name}.isa\"\n")).collect()
    }

    pub fn goldens(self) -> Vec<Golden> {
        let files = |name| isakit_defs::golden_files(&format!("riscv/{name}.isa"), self.width);
        GC.iter().chain(self.extensions).flat_map(files).map(|(path, text)| Golden { path, text }).collect()
    }

    /// The same target, as llvm-mc is told of it.
    pub fn llvm_args(self) -> [String; 2] {
        let extensions = self.extensions.iter().map(|name| format!(",+{}", name.trim_start_matches("vendor/")));
        [format!("-triple=riscv{}", self.width), format!("-mattr=+m,+a,+f,+d,+c{}", extensions.collect::<String>())]
    }
}

#[test]
fn the_targets_hold_every_golden_file() {
    let held: BTreeSet<_> = ALL.into_iter().flat_map(Target::goldens).map(|golden| golden.path).collect();
    let all: BTreeSet<_> = FILES.iter().map(|&(path, _)| path).filter(|path| path.ends_with(".golden")).collect();
    assert_eq!(held, all);
}
