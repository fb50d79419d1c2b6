//! The C library and the compiler's support library, and which of their builds fits a target.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::messages::{Diagnostic, Severity};
use crate::toolchain::{Arguments, Features, install};

const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf";
/// It has the libgcc of every RISC-V target.
const GCC: &str = "riscv64-unknown-elf-gcc";

/// A folder with `include` and `lib`: the user's `--sysroot`, or else the system's picolibc.
pub(crate) struct Library {
    pub root: PathBuf,
    is_default: bool,
    /// For Linux, clang finds the system's libraries and its linker by itself.
    pub(crate) is_clangs: bool,
}

/// One build of the libraries.
pub(crate) struct Multilib {
    pub march: String,
    pub abi: String,
    pub folder: PathBuf,
}

impl Library {
    pub fn new(arguments: &Arguments) -> Self {
        let is_clangs = arguments.triple.as_ref().is_some_and(|triple| triple.contains("-linux"));
        let is_default = arguments.sysroot.is_none() && !is_clangs;
        Self { root: arguments.sysroot.clone().unwrap_or(PICOLIBC.into()), is_default, is_clangs }
    }

    /// What clang must be told. It gets no say in the libraries, because its choice differs between versions.
    pub fn flags(&self, arguments: &Arguments) -> Vec<OsString> {
        let mut flags: Vec<OsString> = Vec::from_iter((!self.is_clangs).then(|| "-nostdlib".into()));
        if self.is_default {
            // There is no C++ library that could support them.
            flags.extend(["-fno-exceptions", "-fno-rtti", "-nostdlibinc"].map(Into::into));
            // picolibc's `malloc` gives no more, so a type that needs more must use the aligned `new`.
            flags.push("-fnew-alignment=8".into());
            if !arguments.no_library_headers {
                flags.extend(["-idirafter".into(), self.root.join("include").into()]);
            }
        }
        flags
    }

    /// Whether only [`link`](super::link) acts on one of the user's flags. Beside our `-nostdlib`, clang would call it unused.
    pub fn takes(&self, flag: &OsStr) -> bool {
        !self.is_clangs && ["-nolibc", "-nostartfiles", "-nodefaultlibs", "-static-libgcc"].iter().any(|it| flag == *it)
    }

    pub(crate) fn is_picolibc(&self) -> bool {
        self.root.join("include/picolibc.h").is_file()
    }

    /// A note that says how to install the library, if it is not there.
    pub fn absence(&self) -> Option<Diagnostic> {
        let message = format!("the C library is not installed: {}", install("picolibc-riscv64-unknown-elf"));
        (self.is_default && !self.is_picolibc()).then(|| Diagnostic::new(Severity::Note, None, message))
    }

    /// Of the builds in `lib/MARCH/ABI`, the one that uses the most of `features` and nothing else.
    pub(crate) fn multilib(&self, bits: u32, features: &Features, abi: &str) -> Option<Multilib> {
        let builds = self.root.join("lib").read_dir().into_iter().flatten().flatten();
        let mut marches: Vec<String> = builds.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        marches.retain(|march| march.starts_with("rv"));
        let base = format!("rv{bits}{}", if features.has("e") { 'e' } else { 'i' });
        if marches.is_empty() {
            let folder = self.root.join("lib");
            let letters: String = "mafdc".chars().filter(|letter| features.has(&letter.to_string())).collect();
            return folder.is_dir().then(|| Multilib { march: base + &letters, abi: abi.to_owned(), folder });
        }
        let fitting = marches.into_iter().filter_map(|march| {
            let mut parts = march.strip_prefix(&base)?.split('_');
            let letters = parts.next()?.chars().map(String::from);
            let used: Vec<String> = letters.chain(parts.map(String::from)).collect();
            let folder = self.root.join("lib").join(&march).join(abi);
            let fits =
                used.iter().all(|it| features.has(it) || matches!(&**it, "zicsr" | "zifencei")) && folder.is_dir();
            // Multiplying in hardware is worth more than any other extension.
            let worth = (used.iter().any(|it| it == "m"), used.len(), march.clone());
            fits.then(|| (worth, Multilib { march, abi: abi.to_owned(), folder }))
        });
        fitting.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, multilib)| multilib)
    }
}

impl Multilib {
    /// The folder of its `libgcc.a`.
    pub fn libgcc(&self) -> Option<PathBuf> {
        let mut gcc = Command::new(GCC);
        gcc.args([format!("-march={}", self.march), format!("-mabi={}", self.abi)]).arg("-print-libgcc-file-name");
        let printed = String::from_utf8(gcc.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
        Some(Path::new(printed.trim())).filter(|path| path.is_file())?.parent().map(Path::to_owned)
    }
}
