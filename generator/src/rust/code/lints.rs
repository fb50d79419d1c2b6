//! The lints that a user's own code can call for once it is simplified, and tests that foresee them. A test may say yes
//! too often, which costs a needless `allow` on one function, but never too seldom.

use rustc_hash::FxHashSet;

pub(super) type Lint = &'static str;

pub(super) const MANY_ARGUMENTS: &[Lint] = &["clippy::too_many_arguments"];
pub(super) const EQUAL_SIDES: &[Lint] = &["clippy::eq_op"];
pub(super) const EQUAL_ARMS: &[Lint] = &["clippy::if_same_then_else"];
pub(super) const EQUAL_CONDITIONS: &[Lint] = &["clippy::ifs_same_cond"];
pub(super) const BLOCK_CONDITION: &[Lint] = &["clippy::blocks_in_conditions"];
pub(super) const COMPARED_MASK: &[Lint] = &["clippy::bad_bit_mask", "clippy::ineffective_bit_mask"];
pub(super) const ROTATION: &[Lint] = &["clippy::manual_rotate"];
pub(super) const CLAMP: &[Lint] = &["clippy::min_max", "clippy::manual_clamp"];
pub(super) const RANGE: &[Lint] =
    &["clippy::manual_range_contains", "clippy::impossible_comparisons", "clippy::redundant_comparisons"];
pub(super) const REPEATED_TEST: &[Lint] =
    &["clippy::eq_op", "clippy::nonminimal_bool", "clippy::overly_complex_bool_expr", "clippy::double_comparisons"];
pub(super) const BOOL_ARMS: &[Lint] = &["clippy::needless_bool", "clippy::needless_bool_assign"];
pub(super) const SWAP: &[Lint] = &["clippy::manual_swap", "clippy::almost_swapped"];
pub(super) const COMPOUND_ASSIGNMENT: &[Lint] = &["clippy::assign_op_pattern", "clippy::self_assignment"];
pub(super) const SELF_ASSIGNMENT: &[Lint] = &["dead_code", "clippy::self_assignment"];
pub(super) const UNREAD_VALUE: &[Lint] = &["unused_assignments"];
pub(super) const STEADY_CONDITION: &[Lint] = &["while_true", "clippy::while_immutable_condition"];

/// The names, keywords and numbers in some Rust.
pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether two pieces of Rust may be the same but for the order of operands and the names that they declare.
pub(super) fn alike(first: &str, second: &str) -> bool {
    let operators = |code: &str| ["&", "|", "^", "<<", ">>"].map(|operator| code.matches(operator).count());
    operators(first) == operators(second) && vocabulary(first) == vocabulary(second)
}

/// Whether two pieces of Rust may be tests of the same operands, whatever they ask of them.
pub(super) fn same_operands(first: &str, second: &str) -> bool {
    vocabulary(first) == vocabulary(second)
}

/// Whether an arm of an `if` gives, or assigns, just the number that its condition orders a value against.
pub(super) fn saturates(condition: &str, arm: &str) -> bool {
    let bound = condition.rsplit_once(['<', '>']).map(|(_, bound)| vocabulary(bound)).unwrap_or_default();
    matches!(bound[..], [bound] if bound.starts_with(|c: char| c.is_ascii_digit())
        && words(arm).count() <= 2
        && vocabulary(arm).contains(&bound))
}

fn vocabulary(code: &str) -> Vec<&str> {
    let words: Vec<_> = words(code).filter(|&word| word != "mut").collect();
    let declared: FxHashSet<_> = words.windows(2).filter(|pair| pair[0] == "let").map(|pair| pair[1]).collect();
    // A number is the same with or without the suffix of its type.
    let plain = |word: &'_ str| word.starts_with(|c: char| c.is_ascii_digit()).then(|| word.find(['u', 'i'])).flatten();
    let mut words: Vec<_> = words
        .iter()
        .filter(|word| !declared.contains(*word))
        .map(|word| plain(word).map_or(*word, |suffix| &word[..suffix - 1]))
        .collect();
    words.sort_unstable();
    words
}
