//! The comments that give golden bytes, as llvm-mc and FileCheck tests write them.

use crate::hex;
use crate::scanner::split_comment;

/// What follows `keyword`, in any case.
pub(super) fn strip_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest.trim_start())
}

/// FileCheck's `PREFIX:`, and what follows it.
pub(super) fn split_prefix(comment: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = comment.split_once(':')?;
    let is_name = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_{}".contains(&byte));
    (is_name && !prefix.is_empty()).then_some((prefix, rest.trim_start()))
}

/// A comment that gives bytes: `PREFIX: STATEMENT # encoding: [BYTES]`, where all but the bytes may be missing.
pub(super) struct ListComment<'a> {
    pub statement: &'a str,
    pub bytes: &'a str,
}

impl<'a> ListComment<'a> {
    pub fn find(comment: &'a str, leader: &str) -> Option<Self> {
        const KEYWORD: &str = "encoding:";
        let without_prefix = |text: &'a str| split_prefix(text).map_or(text, |(_, rest)| rest);
        let (statement, list) = match comment.to_ascii_lowercase().find(KEYWORD) {
            Some(at) => {
                let list = comment[at + KEYWORD.len()..].trim_start();
                let is_prose = !list.starts_with('[') && !starts_with_hex(list);
                if is_prose {
                    return None;
                }
                (split_comment(without_prefix(&comment[..at]), leader).0, list)
            }
            None => {
                let body = without_prefix(comment);
                let (statement, list) = if body.starts_with('[') { ("", body) } else { split_comment(body, leader) };
                (statement, Some(list).filter(|list| list.strip_prefix('[').is_some_and(starts_with_hex))?)
            }
        };
        // Of `CHECK-ENCODING:`, the start is left before the keyword.
        let statement =
            if split_prefix(comment).is_some_and(|(prefix, _)| prefix.starts_with(statement)) { "" } else { statement };
        let bytes = list.find(']').map_or_else(|| split_comment(list, leader).0, |end| &list[..=end]);
        Some(Self { statement, bytes })
    }
}

fn starts_with_hex(text: &str) -> bool {
    let first = hex::tokens(text).next().unwrap_or("").trim_end_matches(']');
    strip_keyword(first, "0x").or(strip_keyword(first, "0b")).is_some()
        || first == "A"
        || (hex::is_digits(first) && first.len().is_multiple_of(2))
}
