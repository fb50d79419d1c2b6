//! Joins the instructions of an MC test to the `CHECK` lines with their bytes, which stand before or after them.

use isakit_runtime::Backend;

use super::Fault;
use super::pattern::Pattern;
use super::vector::{Reading, Statement};
use crate::Located;
use crate::statement::{is_directive, starts_with_mnemonic, try_parse};

/// A line that is half of a vector, or a blank one between such lines.
pub(super) enum Half {
    Statement(Statement),
    Bytes(LoneBytes),
    Blank,
}

pub(super) struct LoneBytes {
    pub bytes: Located<Result<Pattern, Located<Fault>>>,
    /// The instruction that the `CHECK` line itself spells out.
    pub own: Option<Statement>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BytesStand {
    Before,
    After,
}

/// One way to join some halves.
#[derive(Default)]
struct Joining<'a> {
    pairs: Vec<(&'a Statement, &'a LoneBytes)>,
    left_over: Vec<&'a Half>,
}

/// The layout decides: by paragraphs, or else over the whole file, in the direction that leaves no line over. So a
/// wrong byte cannot change which instruction it is held against.
pub(super) fn join(backend: Backend, halves: &[Half], reading: &mut Reading) {
    let paragraphs = halves.split(|half| matches!(half, Half::Blank));
    let mut by_paragraph = Joining::default();
    for paragraph in paragraphs {
        let joining = Joining::best(backend, paragraph);
        by_paragraph.pairs.extend(joining.pairs);
        by_paragraph.left_over.extend(joining.left_over);
    }
    let joining = if by_paragraph.left_over.is_empty() {
        by_paragraph
    } else {
        Some(Joining::best(backend, halves)).filter(|whole| whole.left_over.is_empty()).unwrap_or(by_paragraph)
    };
    for (statement, lone) in joining.pairs {
        reading.pair(backend, statement.clone().echoed_by(lone.own.clone()), lone.bytes.value.clone());
    }
    for half in joining.left_over {
        match half {
            Half::Bytes(LoneBytes { bytes, own: Some(own) }) => reading.pair(backend, own.clone(), bytes.value.clone()),
            Half::Bytes(lone) => reading.faults.push(Located::new(lone.bytes.span.clone(), Fault::NoInstruction)),
            Half::Statement(statement) if is_directive(backend, &statement.text) => {}
            Half::Statement(statement) => {
                let is_instruction = starts_with_mnemonic(backend, &statement.text);
                reading.faults.push(statement.with(if is_instruction { Fault::NoBytes } else { Fault::NotUnderstood }));
            }
            Half::Blank => {}
        }
    }
}

impl<'a> Joining<'a> {
    /// Where both directions leave lines over, the bytes are consulted, so that the right lines get the blame.
    fn best(backend: Backend, halves: &'a [Half]) -> Self {
        let (before, after) = (Self::new(halves, BytesStand::Before), Self::new(halves, BytesStand::After));
        let is_after = !before.left_over.is_empty()
            && (after.left_over.is_empty() || after.agreements(backend) > before.agreements(backend));
        if is_after { after } else { before }
    }

    fn new(halves: &'a [Half], direction: BytesStand) -> Self {
        let mut lines: Vec<&Half> = halves.iter().filter(|half| !matches!(half, Half::Blank)).collect();
        if direction == BytesStand::After {
            lines.reverse();
        }
        let is_bytes = |half: &Half| matches!(half, Half::Bytes(_));
        let mut joining = Self::default();
        for group in lines.chunk_by(|first, second| is_bytes(first) || !is_bytes(second)) {
            let (bytes, statements) = group.split_at(group.partition_point(|half| is_bytes(half)));
            // As many of each are a block, and match in order. Otherwise all the bytes are the nearest instruction's.
            let takers = if bytes.len() == statements.len() { bytes.len() } else { bytes.len().min(1) };
            if statements.is_empty() {
                joining.left_over.extend(bytes);
                continue;
            }
            for pair in statements[..takers].iter().cycle().zip(bytes) {
                if let (Half::Statement(statement), Half::Bytes(bytes)) = pair {
                    joining.pairs.push((statement, bytes));
                }
            }
            joining.left_over.extend(&statements[takers..]);
        }
        joining
    }

    fn agreements(&self, backend: Backend) -> usize {
        let agrees = |statement: &Statement, pattern: &Pattern| {
            try_parse(backend, &statement.text, &statement.options).is_some_and(|it| pattern.is_of(backend, &it))
        };
        self.pairs.iter().filter(|(text, lone)| lone.bytes.value.as_ref().is_ok_and(|it| agrees(text, it))).count()
    }
}
