//! Finds a result in a comment, also where its keyword is written a little differently.

use super::syntax::{ending, is_well_begun, split_arrow};

const KEYWORD: &str = "result";
/// Each one takes a pass over the comment.
const MOST_KEYWORDS: usize = 8;

/// What one comment says of a result.
#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Result {
        /// From the keyword on.
        text: &'a str,
        before: &'a str,
        after: &'a str,
    },
    /// It starts as a result does, and has no arrow.
    NoArrow,
    /// It has values and an arrow, and no keyword.
    NoKeyword,
}

impl<'a> Claim<'a> {
    /// `None` for any other remark.
    pub fn find(comment: &'a str) -> Option<Self> {
        let lower = comment.to_ascii_lowercase();
        let read = |(at, _): (usize, &str)| {
            let (text, rest) = (&comment[at..], &comment[at + KEYWORD.len()..]);
            let is_exact = at == 0 && rest.starts_with(':');
            let rest = rest.strip_prefix(['s', 'S']).unwrap_or(rest);
            let claim = rest.trim_start().trim_start_matches(':').trim();
            if comment[..at].ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphanumeric) {
                return None;
            }
            match split_arrow(claim) {
                Some((before, after)) => {
                    (is_exact || is_well_begun(claim)).then_some(Self::Result { text, before, after })
                }
                None if ending(claim).is_some() => Some(Self::Result { text, before: &claim[..0], after: claim }),
                None => (is_exact && claim.contains('=')).then_some(Self::NoArrow),
            }
        };
        let without_keyword = || {
            let claim = comment.rsplit([':', ']']).next().filter(|claim| is_well_begun(claim));
            (claim.is_some() || is_well_begun(comment)).then_some(Self::NoKeyword)
        };
        lower.match_indices(KEYWORD).take(MOST_KEYWORDS).find_map(read).or_else(without_keyword)
    }
}
