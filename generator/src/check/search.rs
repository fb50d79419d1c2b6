//! Finds a word that passes some tests, or shows that there is none.

use super::words::{Partial, Test, Words};

/// How many partial words one search may judge: enough to walk any 20 bits.
const BUDGET: u32 = 1 << 21;
/// With more unknown bits than this, guessing comes before walking.
const FEW_BITS: u32 = 12;
const GUESSES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Found(u64),
    Impossible,
    /// A condition reads too many bits to walk, and no guess passed.
    Undecided,
}

/// A word that agrees with `start` and passes all the tests.
pub(super) fn find<'m>(words: Words<'m>, start: Partial, tests: Vec<Test<'m>>) -> Outcome {
    let mut outcome = Outcome::Found(start.word);
    for group in independent(tests, start.known) {
        let mut budget = BUDGET;
        let found =
            guess(words, start, &group).map_or_else(|| walk(words, start, &group.tests, &mut budget), Outcome::Found);
        outcome = match (outcome, found) {
            (_, Outcome::Impossible) => return Outcome::Impossible,
            (Outcome::Found(word), Outcome::Found(part)) => Outcome::Found(word | part),
            _ => Outcome::Undecided,
        };
    }
    outcome
}

/// Tests that share unknown bits.
struct Group<'m> {
    unknown: u64,
    tests: Vec<Test<'m>>,
}

fn independent(tests: Vec<Test<'_>>, known: u64) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for test in tests {
        let unknown = test.mask() & !known;
        let mut joined = Group { unknown, tests: Vec::new() };
        for group in groups.extract_if(.., |group| group.unknown & unknown != 0) {
            joined.unknown |= group.unknown;
            joined.tests.extend(group.tests);
        }
        joined.tests.push(test);
        groups.push(joined);
    }
    groups.sort_by_key(|group| group.unknown.count_ones());
    groups
}

fn guess<'m>(words: Words<'m>, start: Partial, group: &Group<'m>) -> Option<u64> {
    if group.unknown.count_ones() <= FEW_BITS {
        return None;
    }
    let hints: Vec<_> = group.tests.iter().flat_map(|test| words.hints(test)).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let guesses = std::iter::repeat_with(|| {
        let noise = random.u64(..);
        let picks = (0..random.usize(0..6)).filter_map(|_| random.choice(&hints));
        picks.fold(noise, |bits, hint| (bits & !hint.known) | hint.word)
    });
    // With no condition, walking is quick and gives the plainest word.
    let guesses = std::iter::once(0).chain(guesses.take(if hints.is_empty() { 0 } else { GUESSES }));
    let known = start.known | group.unknown;
    let passes = |&word: &u64| words.judge_all(&group.tests, Partial { known, word }) == Some(true);
    guesses.map(|bits| start.word | (bits & group.unknown)).find(passes)
}

fn walk<'m>(words: Words<'m>, at: Partial, tests: &[Test<'m>], budget: &mut u32) -> Outcome {
    let Some(left) = budget.checked_sub(1) else { return Outcome::Undecided };
    *budget = left;
    match words.judge_all(tests, at) {
        Some(true) => return Outcome::Found(at.word),
        Some(false) => return Outcome::Impossible,
        None => {}
    }
    let Some(bit) = next_bit(words, at, tests) else { return Outcome::Undecided };
    let known = at.known | (1 << bit);
    match walk(words, Partial { known, word: at.word }, tests, budget) {
        Outcome::Impossible => walk(words, Partial { known, word: at.word | (1 << bit) }, tests, budget),
        outcome => outcome,
    }
}

/// A bit of the first test that is still open.
fn next_bit<'m>(words: Words<'m>, at: Partial, tests: &[Test<'m>]) -> Option<u32> {
    match tests.iter().find(|test| words.judge(test, at).is_none())? {
        Test::Unless(tests) => next_bit(words, at, tests),
        test => test.next_bit(at.known),
    }
}
