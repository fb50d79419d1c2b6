//! A few targets that between them hold every file of the library, on each width that it serves.

use std::collections::BTreeSet;
use std::path::PathBuf;

use isakit_defs::FILES;

use crate::workspace::defs;

/// What the GC presets include.
const GC: &[&str] = &["i", "m", "a", "f", "d", "c", "zcf", "zcd", "zicsr", "zifencei", "privileged", "base/unimp"];
/// What a base and [`ZFINX_AND_ZCMP`] include.
const SMALL: &[&str] = &["i", "c", "zicsr", "base/unimp"];
/// The files that come with Zcb and the others of [`STANDARD`].
const WITH_ZCB: &[&str] = &["base/zcb_m", "base/zcb_zba", "base/zcb_zbb"];
const STANDARD: &[&str] = &["zicbom", "zicond", "zba", "zbb", "zbc", "zbkb", "zbs", "zcb", "zknh"];
/// llvm-mc always has the last two.
const ZFINX_AND_ZCMP: &[&str] = &["zfinx", "zcmp", "zifencei", "privileged"];
/// CORE-V has over 200 packed instructions, which the tests build fewest times in a small target.
const WITH_PACKED_CORE_V: &[&str] =
    &["zfinx", "zcmp", "zifencei", "privileged", "vendor/xcvsimd", "vendor/xcvbitmanip", "vendor/xcvelw"];
const T_HEAD: &[&str] = &["vendor/xtheadba", "vendor/xtheadmac", "vendor/xtheadmempair"];
const CORE_V_AND_QUALCOMM: &[&str] =
    &["vendor/xcvalu", "vendor/xcvmac", "vendor/xcvmem", "vendor/xcvbi", "vendor/xqcili", "vendor/xcvhwlp"];

pub const RV32_STANDARD: Target = Target { base: Base::Gc, width: 32, extensions: STANDARD };
pub const RV64_STANDARD: Target = Target { base: Base::Gc, width: 64, extensions: STANDARD };
pub const RV32_T_HEAD: Target = Target { base: Base::Gc, width: 32, extensions: T_HEAD };
pub const RV64_T_HEAD: Target = Target { base: Base::Gc, width: 64, extensions: T_HEAD };
pub const RV32_CORE_V_AND_QUALCOMM: Target = Target { base: Base::Gc, width: 32, extensions: CORE_V_AND_QUALCOMM };
pub const RV32_SMALL: Target = Target { base: Base::Small, width: 32, extensions: WITH_PACKED_CORE_V };
pub const RV64_SMALL: Target = Target { base: Base::Small, width: 64, extensions: ZFINX_AND_ZCMP };
pub const RV32E: Target = Target { base: Base::Embedded, width: 32, extensions: &[] };
/// The extensions' golden files name registers that it lacks, so it is not one of [`all`].
pub const RV32E_EXTENDED: Target =
    Target { extensions: &["m", "c", "zbb", "zbkb", "zcb", "zcmp", "zfinx", "zifencei", "privileged"], ..RV32E };

/// Those that have Pats, beside [`RV32_SMALL`].
pub const LARGE: [Target; 5] = [RV32_STANDARD, RV64_STANDARD, RV32_T_HEAD, RV64_T_HEAD, RV32_CORE_V_AND_QUALCOMM];

pub fn all() -> impl Iterator<Item = Target> {
    LARGE.into_iter().chain([RV32_SMALL, RV64_SMALL, RV32E])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Gc,
    Small,
    Embedded,
}

/// A base or a preset, and some extensions.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub base: Base,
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
        let suffix = match self.base {
            Base::Gc => "gc",
            Base::Small => "i",
            Base::Embedded => "e",
        };
        let preset = format!("rv{}{suffix}", self.width);
        [preset.as_str()].iter().chain(self.extensions).map(|name| format!("include \"riscv/{name}.isa\"\n")).collect()
    }

    /// With these a small target has the backend that the search for gaps in golden files builds, and needs no second.
    pub fn sharing_args(self) -> Vec<PathBuf> {
        if self.base == Base::Gc { Vec::new() } else { vec!["-I".into(), defs("")] }
    }

    pub fn goldens(self) -> Vec<Golden> {
        let files = |name| isakit_defs::golden_files(&format!("riscv/{name}.isa"), self.width);
        let base = match self.base {
            Base::Gc => GC,
            Base::Small => SMALL,
            Base::Embedded => &["rv32e"],
        };
        let with_zcb = WITH_ZCB.iter().filter(|_| self.extensions == STANDARD);
        base.iter()
            .chain(self.extensions)
            .chain(with_zcb)
            .flat_map(files)
            .map(|(path, text)| Golden { path, text })
            .collect()
    }

    /// Without the hardware loops, which come last.
    pub fn known_to_llvm(self) -> Self {
        Self { extensions: self.extensions.strip_suffix(&["vendor/xcvhwlp"]).unwrap_or(self.extensions), ..self }
    }

    /// The same target, as llvm-mc is told of it.
    pub fn llvm_args(self) -> [String; 2] {
        let named = self.extensions.iter().filter(|&&name| name != "privileged");
        let extensions = named.map(|name| format!(",+{}", name.trim_start_matches("vendor/")));
        let base = match self.base {
            Base::Gc => "+m,+a,+f,+d,+c",
            Base::Small => "+c",
            Base::Embedded => "+e",
        };
        [format!("-triple=riscv{}", self.width), format!("-mattr={base}{}", extensions.collect::<String>())]
    }
}

#[test]
fn the_targets_hold_every_golden_file() {
    let held: BTreeSet<_> = all().flat_map(Target::goldens).map(|golden| golden.path).collect();
    let every: BTreeSet<_> = FILES.iter().map(|&(path, _)| path).filter(|path| path.ends_with(".golden")).collect();
    assert_eq!(held, every);
}
