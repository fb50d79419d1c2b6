//! The one linear pass before the grammar. It also caps the depth of brackets, since pest recurses on them.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, is_word_byte};
use super::directive::{Directive, Regions};
use super::include::{Loaded, Loader};
use super::{Input, Lookalike, Options, SourceMap, hidden_lines, plain_text};
use crate::limits::Limit;
use crate::{Diagnostic, FileId, Report, Sources, Span};

const INVALID_BYTE: &str = "only a comment may hold an invalid byte";

/// The text that the grammar reads, and where it came from. `None` once `report` has been told why not.
pub(crate) fn splice(
    input: &Input,
    options: &Options,
    sources: &mut Sources,
    report: &mut Report,
) -> Option<(String, SourceMap)> {
    let errors = report.errors();
    let mut loader = Loader::new(options, sources);
    let entry = report.ok(loader.entry(input))?;
    let mut splicer = Splicer {
        loader,
        report,
        defines: options.defines.iter().cloned().collect(),
        open: Vec::new(),
        includes: 0,
        bytes: 0,
        depth: 0,
        text: String::new(),
        map: SourceMap::new(entry.id),
    };
    let result = splicer.file(&entry, Span::new(entry.id, 0..0), None);
    let Splicer { text, map, .. } = splicer;
    report.ok(result);
    (report.errors() == errors).then_some((text, map))
}

/// A file that is being spliced.
struct Open {
    file: FileId,
    included_at: Span,
    /// Names are only ever added, so a file that is entered again with as many will take the same way for ever.
    defines: usize,
}

struct Splicer<'a> {
    loader: Loader<'a>,
    report: &'a mut Report,
    defines: FxHashSet<String>,
    open: Vec<Open>,
    includes: usize,
    bytes: usize,
    /// The brackets opened since the last `;`, which no value reaches across.
    depth: usize,
    text: String,
    map: SourceMap,
}

impl Splicer<'_> {
    fn file(&mut self, file: &Loaded, included_at: Span, user_include: Option<Span>) -> Result<(), Diagnostic> {
        self.enter(file, included_at)?;
        let mut cursor = Cursor { file: file.id, text: &file.text, at: 0 };
        let mut regions = Regions::default();
        let mut copied = 0;
        let mut starts_line = true;
        while let Some(&byte) = cursor.text.as_bytes().get(cursor.at) {
            let start = cursor.at;
            let mut included = None;
            match byte {
                b' ' | b'\t' | b'\n' => {
                    starts_line |= byte == b'\n';
                    cursor.at += 1;
                    continue;
                }
                b'/' if cursor.skip_comment()? => self.check_comment(&cursor, start),
                _ => match Directive::at_start_of(cursor.rest()).filter(|_| starts_line) {
                    Some(directive) => {
                        regions.obey(directive, &mut cursor, &mut self.defines)?;
                        self.skip_dead_text(&mut cursor, &mut regions)?;
                    }
                    None => {
                        if std::mem::take(&mut starts_line) && (byte == b'#' || !byte.is_ascii()) {
                            refuse_spoilt_directive(&cursor)?;
                        }
                        included = self.token(&mut cursor)?;
                        if !cursor.text[start..cursor.at].is_ascii()
                            && let Some(span) = cursor.invalid_byte_since(start)
                        {
                            self.complain(Diagnostic::error(span, INVALID_BYTE), span)?;
                            included = None;
                        }
                        if included.is_none() {
                            continue;
                        }
                    }
                },
            }
            self.copy(file, copied..start, user_include);
            copied = cursor.at;
            if let Some((path, span)) = included {
                match self.loader.include(file, path, span) {
                    Ok(next) => {
                        self.map.includes.push((span, next.id));
                        self.file(&next, span, user_include_of(&next, file, span, user_include))?;
                    }
                    Err(error) => self.complain(error, span)?,
                }
            }
        }
        self.copy(file, copied..cursor.at, user_include);
        self.open.pop();
        regions.finish()
    }

    /// Skips a token. For an `include`, gives its path.
    fn token<'t>(&mut self, cursor: &mut Cursor<'t>) -> Result<Option<(&'t str, Span)>, Diagnostic> {
        let start = cursor.at;
        match cursor.rest().as_bytes() {
            [b'"', ..] => {
                if let Err(error) = cursor.string() {
                    self.complain(error, cursor.span(start, 1))?;
                }
            }
            [0, ..] => {
                let error = Diagnostic::error(cursor.span(start, 1), "this is a NUL byte");
                return Err(error.help("if the file is UTF-16 with no byte order mark, save it as UTF-8"));
            }
            [b'[', b'{', ..] => cursor.skip_code()?,
            [b'(' | b'[' | b'{' | b'<', ..] => {
                (self.depth, cursor.at) = (self.depth + 1, start + 1);
                if self.depth > Limit::Nesting.most() {
                    return Err(Diagnostic::error(cursor.span(start, 1), Limit::Nesting.message()));
                }
            }
            [b')' | b']' | b'}' | b'>', ..] => (self.depth, cursor.at) = (self.depth.saturating_sub(1), start + 1),
            [b';', ..] => (self.depth, cursor.at) = (0, start + 1),
            [b'$' | b'!', ..] => {
                cursor.at += 1;
                cursor.skip_while(is_word_byte);
            }
            _ => match cursor.skip_while(is_word_byte) {
                "" => cursor.at += cursor.rest().chars().next().map_or(1, char::len_utf8),
                "include" => return include_path(cursor, start).map(Some),
                _ => {}
            },
        }
        Ok(None)
    }

    fn skip_dead_text(&mut self, cursor: &mut Cursor, regions: &mut Regions) -> Result<(), Diagnostic> {
        while !regions.is_live() && !cursor.rest().is_empty() {
            cursor.skip_while(|byte| byte != b'\n');
            cursor.skip_blanks()?;
            if let Some(directive) = Directive::at_start_of(cursor.rest()) {
                regions.obey(directive, cursor, &mut self.defines)?;
            } else {
                refuse_spoilt_directive(cursor)?;
            }
        }
        Ok(())
    }

    /// Reports text that an editor may show on a line of its own, though the `//` comment at `start` hides it.
    fn check_comment(&mut self, cursor: &Cursor, start: usize) {
        let comment = cursor.text[start..cursor.at].trim_end();
        if comment.starts_with("//") {
            hidden_lines(comment, |at| cursor.span(start + at, comment.len() - at))
                .into_iter()
                .for_each(|diagnostic| self.report.push(diagnostic));
        }
    }

    /// Copies a stretch of a file, and a space so that no token joins the next stretch.
    fn copy(&mut self, file: &Loaded, range: std::ops::Range<usize>, user_include: Option<Span>) {
        let stretch = file.text[range.clone()].trim_ascii_end();
        if !stretch.is_empty() {
            self.map.push(self.text.len(), Span::new(file.id, range.start..range.start + stretch.len()), user_include);
            self.text.push_str(stretch);
            self.text.push(' ');
        }
    }

    fn enter(&mut self, file: &Loaded, included_at: Span) -> Result<(), Diagnostic> {
        let defines = self.defines.len();
        if let Some(first) = self.open.iter().position(|open| open.file == file.id && open.defines == defines) {
            let files = self.open[first..].iter().map(|open| open.file).chain([file.id]);
            let names: Vec<_> = files.map(|id| format!("`{}`", self.loader.sources[id].name())).collect();
            let error = Diagnostic::error(included_at, format!("the includes form a cycle: {}", names.join(" -> ")));
            let error = self.open[first + 1..].iter().fold(error, |error, open| error.label(open.included_at, ""));
            return Err(error.help("remove one of them, or guard the file with `#ifndef`, `#define` and `#endif`"));
        }
        self.open.push(Open { file: file.id, included_at, defines });
        self.includes += 1;
        self.bytes += file.text.len();
        [(Limit::IncludeDepth, self.open.len() - 1), (Limit::Includes, self.includes), (Limit::SourceBytes, self.bytes)]
            .into_iter()
            .find(|&(limit, used)| used > limit.most())
            .map_or(Ok(()), |(limit, _)| Err(Diagnostic::error(included_at, limit.message())))
    }

    /// Reports an error that the scan can go on from.
    fn complain(&mut self, error: Diagnostic, span: Span) -> Result<(), Diagnostic> {
        if self.report.errors() >= Limit::Errors.most() {
            return Err(Diagnostic::error(span, Limit::Errors.message()));
        }
        self.report.push(error);
        Ok(())
    }
}

/// Refuses a directive that a pasted character hides. In skipped text, an `#else` would be passed over in silence.
fn refuse_spoilt_directive(cursor: &Cursor) -> Result<(), Diagnostic> {
    let line = cursor.rest().lines().next().unwrap_or("");
    if let Some(at) = line.find(char::REPLACEMENT_CHARACTER)
        && Directive::at_start_of(line.replace(char::REPLACEMENT_CHARACTER, " ").trim_start()).is_some()
    {
        return Err(Diagnostic::error(
            cursor.span(cursor.at + at, char::REPLACEMENT_CHARACTER.len_utf8()),
            INVALID_BYTE,
        ));
    }
    match line.chars().find_map(Lookalike::of) {
        Some(lookalike) if Directive::at_start_of(plain_text(line).trim_start()).is_some() => {
            let error = Diagnostic::error(cursor.span(cursor.at, line.len()), "this line only looks like a directive");
            Err(error.help(lookalike.help()))
        }
        _ => Ok(()),
    }
}

fn include_path<'t>(cursor: &mut Cursor<'t>, start: usize) -> Result<(&'t str, Span), Diagnostic> {
    let keyword = cursor.span(start, cursor.at - start);
    cursor.skip_blanks()?;
    if !cursor.rest().starts_with('"') {
        let error = Diagnostic::error(keyword, "expected a file name in double quotes after `include`");
        return Err(error.expose(cursor.rest()));
    }
    let quote = cursor.at;
    let path = cursor.string()?;
    Ok((path, cursor.span(quote, cursor.at - quote)))
}

/// The user's `include` that leads to `next`, if that is a library file.
fn user_include_of(next: &Loaded, from: &Loaded, span: Span, outer: Option<Span>) -> Option<Span> {
    if from.is_library() { outer } else { Some(span) }.filter(|_| next.is_library())
}
