//! What the checker learns of the names and the values in code blocks. It is kept only for an editor.

use std::sync::Mutex;

use isakit_dsl::Span;
use isakit_ir::Width;

use super::{Parameter, Source};

/// One fact about the text at some place. A block that several records share gives facts for each.
#[derive(Clone, Debug)]
pub(crate) enum Observation {
    /// The text is a whole block, which is given these values.
    Block {
        given: Vec<Parameter>,
        has_effects: bool,
    },
    Width(Width),
    /// The text is a constant with no width.
    Constant(String),
    /// The text is a name that is declared at this place, in the block.
    Local(Span),
}

/// Gathers observations, or drops them.
#[derive(Debug, Default)]
pub(crate) struct Observer(Option<Mutex<Vec<(Span, Observation)>>>);

impl Observer {
    pub fn new(is_wanted: bool) -> Self {
        Self(is_wanted.then(Mutex::default))
    }

    pub fn note(&self, span: Span, observation: impl FnOnce() -> Option<Observation>) {
        if let Some(Ok(mut all)) = self.0.as_ref().map(Mutex::lock) {
            all.extend(observation().map(|observation| (span, observation)));
        }
    }

    pub fn block<'p>(&self, source: Source, given: impl IntoIterator<Item = &'p Parameter>, has_effects: bool) {
        let block = || Observation::Block { given: given.into_iter().cloned().collect(), has_effects };
        self.note(source.span, || source.exact.then(block));
    }

    pub fn take(&mut self) -> Vec<(Span, Observation)> {
        self.0.take().and_then(|all| all.into_inner().ok()).unwrap_or_default()
    }
}
