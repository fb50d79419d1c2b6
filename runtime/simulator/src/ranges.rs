//! A set of addresses, as ranges that neither overlap nor touch.

use std::collections::BTreeMap;
use std::ops::Range;

/// Each range's end, by its start.
#[derive(Default)]
pub struct Ranges(BTreeMap<u64, u64>);

impl Ranges {
    pub fn insert(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        self.remove(range.clone());
        let end = self.0.remove(&range.end).unwrap_or(range.end);
        let before = self.0.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        self.0.insert(before.map_or(range.start, |(&start, _)| start), end);
    }

    /// Returns the parts of `range` that were in the set.
    pub fn remove(&mut self, range: Range<u64>) -> Vec<Range<u64>> {
        let mut removed = Vec::new();
        while let Some(old) = self.last_within(&range) {
            self.0.remove(&old.start);
            let kept = [(old.start, range.start), (range.end, old.end)];
            self.0.extend(kept.into_iter().filter(|(start, end)| start < end));
            removed.push(old.start.max(range.start)..old.end.min(range.end));
        }
        removed
    }

    pub fn covers(&self, range: &Range<u64>) -> bool {
        range.is_empty() || self.last_within(range).is_some_and(|it| it.start <= range.start && range.end <= it.end)
    }

    pub fn overlaps(&self, range: &Range<u64>) -> bool {
        self.last_within(range).is_some()
    }

    /// The highest address at which `size` bytes lie inside `bounds` and outside the set.
    pub fn highest_gap(&self, size: u64, bounds: Range<u64>) -> Option<u64> {
        let mut end = bounds.end;
        loop {
            let start = end.checked_sub(size).filter(|&start| start >= bounds.start)?;
            match self.last_within(&(start..end)) {
                Some(taken) => end = taken.start,
                None => return Some(start),
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<u64>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    fn last_within(&self, range: &Range<u64>) -> Option<Range<u64>> {
        let (&start, &end) = self.0.range(..range.end).next_back()?;
        (end > range.start && !range.is_empty()).then_some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::Ranges;

    #[test]
    fn ranges_merge_and_split() {
        let mut set = Ranges::default();
        [10..20, 30..40, 20..30, 50..60].into_iter().for_each(|range| set.insert(range));
        assert!(set.covers(&(10..40)) && !set.covers(&(10..41)));
        assert_eq!(set.remove(15..55), [50..55, 15..40]);
        assert_eq!(set.iter().collect::<Vec<_>>(), [10..15, 55..60]);
        assert_eq!([5, 6, 41].map(|size| set.highest_gap(size, 0..65)), [Some(60), Some(49), None]);
    }
}
