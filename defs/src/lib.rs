//! The library of `.isa` files that isakit embeds, with their golden files.

/// Each file's path, as an `include` names it, and its text. In order of path.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

fn stock_name(path: &str) -> Option<&str> {
    path.strip_prefix("riscv/")?.strip_suffix(".isa").filter(|name| name.starts_with("rv"))
}

/// The names of the targets that need no file, such as `rv32imac`.
pub fn stock_targets() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(path, _)| stock_name(path))
}

/// The path of a stock target's entry file.
pub fn stock_target(name: &str) -> Option<&'static str> {
    FILES.iter().map(|&(path, _)| path).find(|path| stock_name(path) == Some(name))
}

/// The golden files of one `.isa` file: `NAME.golden`, and `NAME.32.golden` or `NAME.64.golden` for the lines that
/// hold on one width only.
pub fn golden_files(isa_path: &str, word_bits: u32) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let stem = isa_path.strip_suffix(".isa").unwrap_or(isa_path);
    let names = [format!("{stem}.golden"), format!("{stem}.{word_bits}.golden")];
    FILES.iter().copied().filter(move |(path, _)| names.iter().any(|name| name == path))
}
