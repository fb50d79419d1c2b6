//! Lets whoever supplies the library say what to do about a name or a file that is not there.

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

/// Gives help that takes the place of the guess, or `None` to let the guess stand.
pub type Adviser = fn(Missing<'_>) -> Option<String>;

impl Missing<'_> {
    /// The help to show, if there is any.
    pub(crate) fn help(self, adviser: Option<Adviser>) -> Option<String> {
        let (Self::Name { guess, .. } | Self::File { guess, .. }) = self;
        adviser.and_then(|adviser| adviser(self)).or_else(|| Some(format!("did you mean `{}`?", guess?)))
    }
}
