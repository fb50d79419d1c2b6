//! Lets whoever supplies the library say what to do about a name or a file that is not there.

use crate::{Diagnostic, Remedy};

/// What a text asks for in vain.
#[derive(Clone, Copy)]
pub enum Missing<'a> {
    /// A class, a multiclass or a value.
    Name {
        /// As it is written.
        name: &'a str,
        /// The known name that is spelt most like it.
        guess: Option<&'a str>,
        /// Whether a class has been declared by now.
        has_class: &'a dyn Fn(&str) -> bool,
    },
    /// An included file.
    File {
        /// As it is written.
        path: &'a str,
        /// The path that is spelt most like it.
        guess: Option<&'a str>,
    },
}

/// What to do about something that is missing.
pub struct Advice {
    /// The words.
    pub help: String,
    /// The library file whose `include` would supply it.
    pub include: Option<&'static str>,
}

impl From<String> for Advice {
    fn from(help: String) -> Self {
        Self { help, include: None }
    }
}

/// Gives advice that takes the place of the guess, or `None` to let the guess stand.
pub type Adviser = fn(Missing<'_>) -> Option<Advice>;

impl Missing<'_> {
    /// Adds the advice or the guess to an error, if there is either.
    pub(crate) fn explain(self, adviser: Option<Adviser>, error: Diagnostic) -> Diagnostic {
        let (Self::Name { name, guess, .. } | Self::File { path: name, guess }) = self;
        match (adviser.and_then(|adviser| adviser(self)), guess) {
            (Some(Advice { help, include }), _) => error.help(help).remedies(include.map(Remedy::Include)),
            (None, Some(guess)) => error.did_you_mean(name, guess),
            (None, None) => error,
        }
    }
}
