//! Definitions as a list of parts, from which those that `check` refuses are struck out.

use std::fs;
use std::path::{Path, PathBuf};

use crate::isakit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Target,
    Extension,
    State,
    Helper,
    Csr,
    Registers,
    Immediate,
    Instruction,
    Semantics,
    Shadow,
    Compression,
    Alias,
    Builtin,
    Pat,
    Pragma,
}

/// Some records on one line, and the golden lines that hold if they are there.
pub struct Part {
    pub kind: Kind,
    pub records: String,
    pub golden: String,
    pub is_refused: bool,
}

struct File {
    name: String,
    parts: Vec<Part>,
}

/// An entry file, and the files that it includes. Each of those has a folder whose name is its index.
pub struct Draft {
    entry: String,
    files: Vec<File>,
}

impl Draft {
    pub fn new(entry: String) -> Self {
        Self { entry, files: Vec::new() }
    }

    pub fn start_file(&mut self, name: String) {
        self.files.push(File { name, parts: Vec::new() });
    }

    pub fn add(&mut self, kind: Kind, records: String) -> &mut Part {
        let parts = &mut self.files.last_mut().unwrap().parts;
        parts.push(Part { kind, records, golden: String::new(), is_refused: false });
        parts.last_mut().unwrap()
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.files.iter().flat_map(|file| &file.parts)
    }

    fn write(&self, folder: &Path) -> PathBuf {
        let mut includes = "include \"isakit/core.isa\"\n".to_owned();
        for (index, file) in self.files.iter().enumerate() {
            let path = format!("{index}/{}", file.name);
            let lines = file.parts.iter().map(|part| if part.is_refused { "" } else { &part.records });
            fs::create_dir_all(folder.join(index.to_string())).unwrap();
            fs::write(folder.join(&path), Vec::from_iter(lines).join("\n")).unwrap();
            includes += &format!("include \"{path}\"\n");
        }
        let golden: String = self.parts().filter(|part| !part.is_refused).map(|part| part.golden.as_str()).collect();
        let entry = folder.join(&self.entry);
        fs::write(entry.with_extension("golden"), golden).unwrap();
        fs::write(&entry, includes).unwrap();
        entry
    }

    /// Strikes out each part that has an error, until `check` passes. Gives the path of the entry file.
    pub fn write_checked(&mut self, folder: &Path) -> PathBuf {
        loop {
            let entry = self.write(folder);
            let output = isakit().args(["check", "--message-format=json"]).arg(&entry).output().unwrap();
            let messages = String::from_utf8(output.stderr).unwrap();
            if output.status.success() {
                return entry;
            }
            assert_eq!(output.status.code(), Some(1), "{messages}");
            for line in messages.lines() {
                let message: serde_json::Value = serde_json::from_str(line).expect(line);
                if message["severity"] == "error" {
                    let part = self.part_at(folder, &message).expect(line);
                    println!("refused a part of the kind {:?}: {}", part.kind, message["message"]);
                    part.is_refused = true;
                }
            }
        }
    }

    fn part_at(&mut self, folder: &Path, message: &serde_json::Value) -> Option<&mut Part> {
        let path = Path::new(message["file"].as_str()?).strip_prefix(folder).ok()?;
        let file = self.files.get_mut(path.parent()?.to_str()?.parse::<usize>().ok()?)?;
        file.parts.get_mut(message["line"].as_u64()? as usize - 1)
    }
}
