//! Runs `isakit verify` on what has been saved. That loads a backend, which only a process of its own can unload.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::Sender;

use isakit_dsl::{Diagnostic, FileId, Origin, Severity, Sources, Span, decode_text};
use lsp_types::Uri;
use serde::Deserialize;

use crate::Settings;
use crate::address::Address;
use crate::features::diagnostics::{self, Placed};
use crate::files::Files;
use crate::server::Event;
use crate::workspace::Workspace;

pub struct Finished {
    entry: Address,
    output: io::Result<Output>,
}

pub struct Verifier {
    program: PathBuf,
    /// The `-I` and `-D` options.
    options: Vec<OsString>,
    events: Sender<Event>,
    is_running: bool,
    /// The entry files that have been saved since their last run began.
    waiting: BTreeSet<Address>,
    findings: BTreeMap<Address, Vec<Placed>>,
}

impl Verifier {
    pub fn new(Settings { options, program, .. }: &Settings, events: Sender<Event>) -> Self {
        let folders = options.include_dirs.iter().flat_map(|folder| ["-I".into(), folder.into()]);
        let options = folders.chain(options.defines.iter().flat_map(|name| ["-D".into(), name.into()])).collect();
        let (waiting, findings) = Default::default();
        Self { program: program.clone(), options, events, is_running: false, waiting, findings }
    }

    pub fn findings(&self, entry: &Address) -> &[Placed] {
        self.findings.get(entry).map_or(&[], Vec::as_slice)
    }

    /// Drops the findings in a file that has changed, since their places no longer hold.
    pub fn forget(&mut self, file: &Address) {
        self.findings.values_mut().for_each(|findings| findings.retain(|finding| finding.file != *file));
    }

    /// Verifies each entry file that the saved one belongs to, if it passes the static checks.
    pub fn start(&mut self, saved: &Uri, workspace: &Workspace) {
        let saved = workspace.address(saved);
        self.findings.retain(|entry, _| workspace.analyses().any(|(used, _)| used == entry));
        for (entry, analysis) in workspace.analyses() {
            if analysis.files.id(&saved).is_some() || workspace.entry(&saved) == Some(entry) {
                self.findings.remove(entry);
                self.waiting.extend((entry.path().is_some() && analysis.errors().count() == 0).then(|| entry.clone()));
            }
        }
        self.run_next(workspace);
    }

    pub fn finish(&mut self, Finished { entry, output }: Finished, workspace: &Workspace) {
        self.is_running = false;
        if !self.waiting.contains(&entry) {
            self.findings.insert(entry.clone(), findings(&entry, output, workspace));
        }
        self.run_next(workspace);
    }

    fn run_next(&mut self, workspace: &Workspace) {
        let Some(entry) = (!self.is_running).then(|| self.waiting.pop_first()).flatten() else { return };
        let mut command = Command::new(&self.program);
        command.args(["verify", "--message-format", "json"]).args(&self.options);
        command.arg(workspace.subject(&entry).input.path()).stdin(Stdio::null()).stdout(Stdio::null());
        let events = self.events.clone();
        std::thread::spawn(move || events.send(Event::Verified(Finished { entry, output: command.output() })).is_ok());
        self.is_running = true;
    }
}

/// One line of `--message-format json`.
#[derive(Deserialize)]
struct Line {
    severity: Level,
    message: String,
    labels: Vec<Label>,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Deserialize)]
struct Label {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "message")]
enum Note {
    Note(String),
    Help(String),
}

fn findings(entry: &Address, output: io::Result<Output>, workspace: &Workspace) -> Vec<Placed> {
    let mut reader = Reader { workspace, sources: Sources::default(), files: BTreeMap::new() };
    let failure = |cause: &dyn ToString| {
        vec![Diagnostic::new(Severity::Error, format!("`isakit verify` did not finish: {}", cause.to_string()))]
    };
    let found = match output {
        Err(cause) => failure(&cause),
        Ok(Output { status, .. }) if !matches!(status.code(), Some(0 | 1)) => failure(&status),
        Ok(Output { stderr, .. }) => {
            let lines = stderr.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
            lines.map(|line| reader.diagnostic(line)).collect()
        }
    };
    let files = Files::new(reader.sources, entry);
    // A note with no place, such as that there is no golden file, would stand over every file that is being started.
    let found = found.iter().filter(|it| it.severity == Severity::Error || it.span().is_some());
    let mut placed: Vec<_> = found.flat_map(|it| diagnostics::with_echo(workspace, &files, entry, it)).collect();
    let is_saved = |file: &Address| match (workspace.documents.get(file), files.id(file)) {
        (Some(document), Some(id)) => {
            document.text.trim_start_matches(' ') == files.sources[id].text().trim_start_matches(' ')
        }
        _ => true,
    };
    let unsaved: Vec<_> = workspace.documents.keys().filter(|file| !is_saved(file)).collect();
    placed.retain(|finding| !unsaved.contains(&&finding.file));
    placed
}

/// Reads the files that messages name, to turn lines and columns back into spans.
struct Reader<'w> {
    workspace: &'w Workspace,
    sources: Sources,
    /// Each with the offsets of its lines.
    files: BTreeMap<String, (FileId, Vec<usize>)>,
}

impl Reader<'_> {
    fn diagnostic(&mut self, Line { severity, message, labels, notes }: Line) -> Diagnostic {
        let severity = match severity {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
        };
        let labelled =
            labels.into_iter().fold(Diagnostic::new(severity, message), |diagnostic, label| match self.span(&label) {
                Some(span) => diagnostic.label(span, label.message),
                None => diagnostic,
            });
        notes.into_iter().fold(labelled, |diagnostic, note| match note {
            Note::Note(text) => diagnostic.note(text),
            Note::Help(text) => diagnostic.help(text),
        })
    }

    fn span(&mut self, label: &Label) -> Option<Span> {
        if !self.files.contains_key(&label.file) {
            let (text, origin) = match self.workspace.options.library.iter().find(|(name, _)| *name == label.file) {
                Some((_, text)) => (decode_text(text.as_bytes()), Origin::Library),
                None => (decode_text(&std::fs::read(&label.file).ok()?), Origin::User),
            };
            let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            self.files.insert(label.file.clone(), (self.sources.add(&label.file, text, origin), starts));
        }
        let (file, starts) = &self.files[&label.file];
        let offset = |line: usize, column: usize| {
            let start = *starts.get(line.checked_sub(1)?)?;
            let before = self.sources[*file].text()[start..].chars().take(column.saturating_sub(1));
            Some(start + before.map(char::len_utf8).sum::<usize>())
        };
        Some(Span::new(*file, offset(label.line, label.column)?..offset(label.end_line, label.end_column)?))
    }
}
