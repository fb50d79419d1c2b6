//! The files of `--dump-dags`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::files;
use crate::ir::Function;
use crate::messages::{Diagnostic, Outcome, Severity, failure, show};

/// With room left for the source's name, in the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 160;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Moment {
    /// As IR.
    Before,
    /// Between the two stages.
    Machine,
    After,
}

#[derive(Debug)]
pub(crate) struct Drawing {
    /// As `main.before`.
    name: String,
    dot: String,
}

impl Drawing {
    /// `draw` is given the title.
    pub(super) fn new(function: &Function, moment: Moment, draw: impl FnOnce(&str) -> String) -> Self {
        let (suffix, when) = match moment {
            Moment::Before => ("before", "before selection"),
            Moment::Machine => ("machine", "as LLVM has compiled it"),
            Moment::After => ("after", "after selection"),
        };
        Self { name: format!("{}.{suffix}", function.name()), dot: draw(&format!("{} {when}", function.name())) }
    }

    pub(super) fn opening(title: &str) -> String {
        format!("digraph {{\n  label={};\n  labelloc=t;\n  node [shape=box, fontname=monospace];\n", quoted(title))
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// Writes `STEM.NAME.dot` for each graph, and `STEM.NAME.svg` too where Graphviz is installed. Of two graphs with one
/// name, the later counts.
pub(crate) fn write(folder: &Path, source: &Path, graphs: &[Drawing]) -> Outcome {
    std::fs::create_dir_all(folder).map_err(failure("make the folder", folder))?;
    let stem = source.file_stem().filter(|stem| *stem != "-").map_or("stdin".into(), |stem| stem.to_string_lossy());
    let dot = which::which("dot").ok();
    let latest: BTreeMap<_, _> = graphs.iter().map(|graph| (&graph.name, graph)).collect();
    for graph in latest.into_values() {
        let path = folder.join(format!("{stem}.{}.dot", file_name(&graph.name)));
        files::write(&path, graph.dot.as_bytes())?;
        let Some(dot) = &dot else { continue };
        let drawn = Command::new(dot).arg("-Tsvg").arg(Path::new(".").join(&path)).stdin(Stdio::null()).output();
        match drawn.ok().filter(|drawn| drawn.status.success()) {
            Some(drawn) => files::write(&path.with_extension("svg"), &drawn.stdout)?,
            None => {
                show(&[Diagnostic::new(Severity::Note, None, format!("Graphviz cannot draw '{}'", path.display()))])
            }
        }
    }
    Ok(())
}

/// A function may have any name. One that will not do for a file is cut down, and a hash keeps it apart from others.
fn file_name(name: &str) -> String {
    let plain: String = name.chars().filter(|&it| it.is_ascii_alphanumeric() || "_.-$".contains(it)).collect();
    if plain == name && name.len() <= LONGEST_NAME {
        return plain;
    }
    format!("{}.{}", &blake3::hash(name.as_bytes()).to_hex()[..8], &plain[plain.len().saturating_sub(LONGEST_NAME)..])
}
