//! Lists the library's files, so that adding one needs no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 3] = ["isakit", "llvm", "riscv"];

fn main() -> io::Result<()> {
    let mut paths = Vec::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        list(folder, &mut paths)?;
    }
    paths.sort();
    let entry = |path| format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n");
    let entries: String = paths.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("files.rs"), format!("&[\n{entries}]"))
}

fn list(folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().to_string_lossy());
        if Path::new(&path).is_dir() {
            list(&path, paths)?;
        } else if path.ends_with(".isa") || path.ends_with(".golden") {
            paths.push(path);
        }
    }
    Ok(())
}
