//! Where a pattern's symbols may stand in a row.

use std::hash::Hash;

use seqlore_core::{AsTokens, Error, Result, Setting, message};
use serde::{Deserialize, Serialize};

/// Limits on a match. A gap is the number of tokens skipped between two of a pattern's symbols,
/// so 0 is adjacent. The default sets no limit.
///
/// Patterns and rows can be strings, or slices of symbols or of any tokens. Finding a match takes
/// at worst the pattern's length times the row's.
///
/// ```
/// use seqlore_mining::Gaps;
///
/// assert_eq!(Gaps::ANY.find(&[0, 1], &[0, 0, 0, 1]), Some(vec![0, 3]));
/// assert!(Gaps::up_to(1).matches("ac", "abc"));
/// assert_eq!(Gaps::ADJACENT.find(&[0, 1], &[0, 0, 0, 1]), Some(vec![2, 3]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Gaps {
    /// The smallest gap.
    pub min: usize,
    /// The largest gap.
    pub max: Option<usize>,
    /// The most tokens that a match may stretch over, its first and last included.
    pub span: Option<usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    min: usize,
    max: Option<usize>,
    span: Option<usize>,
}

impl TryFrom<Unchecked> for Gaps {
    type Error = Error;

    fn try_from(Unchecked { min, max, span }: Unchecked) -> Result<Self> {
        let gaps = Self { min, max, span };
        gaps.check().map(|()| gaps)
    }
}

impl Gaps {
    /// The symbols come in order, any distance apart.
    pub const ANY: Self = Self { min: 0, max: None, span: None };
    /// The symbols come one right after another.
    pub const ADJACENT: Self = Self::up_to(0);

    /// Gaps of at most `max` tokens.
    pub const fn up_to(max: usize) -> Self {
        Self { min: 0, max: Some(max), span: None }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.max.is_some_and(|max| max < self.min) {
            return Err(Error::parameter(
                "max_gap",
                message!("it must be at least ", Setting::named("min_gap")),
            ));
        }
        if self.span == Some(0) {
            return Err(Error::parameter("max_span", "it must be at least 1"));
        }
        Ok(())
    }

    /// Whether `row` holds `pattern`. Every row holds the empty pattern.
    pub fn matches<T: Eq + Hash>(
        &self,
        pattern: &(impl AsTokens<T> + ?Sized),
        row: &(impl AsTokens<T> + ?Sized),
    ) -> bool {
        let (pattern, row) = (pattern.as_tokens(), row.as_tokens());
        let (pattern, row) = (pattern.as_ref(), row.as_ref());
        if *self == Self::ANY {
            let mut rest = row.iter();
            return pattern.iter().all(|symbol| rest.any(|token| token == symbol));
        }
        if *self == Self::ADJACENT && !pattern.is_empty() {
            return row.windows(pattern.len()).any(|window| window.iter().eq(pattern));
        }
        self.find(pattern, row).is_some()
    }

    /// The positions, from 0, of the leftmost match.
    pub fn find<T: Eq + Hash>(
        &self,
        pattern: &(impl AsTokens<T> + ?Sized),
        row: &(impl AsTokens<T> + ?Sized),
    ) -> Option<Vec<usize>> {
        self.find_within(pattern.as_tokens().as_ref(), row.as_tokens().as_ref(), &[])
    }

    /// As [`find`](Self::find), given the [reach](crate::Database) of the row's first tokens.
    /// Any others reach to its end.
    pub fn find_within<T: Eq>(
        &self,
        pattern: &[T],
        row: &[T],
        reach: &[u32],
    ) -> Option<Vec<usize>> {
        let mut places = vec![0; pattern.len()];
        self.advance(pattern, row, reach, &mut places).then_some(places)
    }

    /// The fewest tokens that any match stretches over.
    pub fn shortest_window<T: Eq + Hash>(
        &self,
        pattern: &(impl AsTokens<T> + ?Sized),
        row: &(impl AsTokens<T> + ?Sized),
    ) -> Option<usize> {
        let (pattern, row) = (pattern.as_tokens(), row.as_tokens());
        let (pattern, row) = (pattern.as_ref(), row.as_ref());
        let mut places = vec![0; pattern.len()];
        let mut shortest = None;
        while shortest != Some(pattern.len()) && self.advance(pattern, row, &[], &mut places) {
            let window = places.last().map_or(0, |last| last + 1 - places[0]);
            shortest = Some(window.min(shortest.unwrap_or(window)));
            places.iter_mut().take(1).for_each(|first| *first += 1);
        }
        shortest
    }

    /// The most matches of which each ends before the next begins.
    pub fn count_disjoint<T: Eq + Hash>(
        &self,
        pattern: &(impl AsTokens<T> + ?Sized),
        row: &(impl AsTokens<T> + ?Sized),
    ) -> usize {
        let (pattern, row) = (pattern.as_tokens(), row.as_tokens());
        let (pattern, row) = (pattern.as_ref(), row.as_ref());
        let mut places = vec![0; pattern.len()];
        let mut count = 0;
        while !pattern.is_empty() && self.advance(pattern, row, &[], &mut places) {
            places[0] = places[pattern.len() - 1] + 1;
            count += 1;
        }
        count
    }

    /// The number of different matches, overlapping ones included.
    pub fn count_all<T: Eq + Hash>(
        &self,
        pattern: &(impl AsTokens<T> + ?Sized),
        row: &(impl AsTokens<T> + ?Sized),
    ) -> f64 {
        let (pattern, row) = (pattern.as_tokens(), row.as_tokens());
        let (pattern, row) = (pattern.as_ref(), row.as_ref());
        let Some((first, rest)) = pattern.split_first() else { return 0.0 };
        let Some(span) = self.span else {
            let starts = row.iter().map(|token| f64::from(token == first)).collect();
            return self.count_from(starts, rest, row);
        };
        let from = |start: usize| {
            let window = &row[start..row.len().min(start.saturating_add(span))];
            self.count_from((0..window.len()).map(|at| f64::from(at == 0)).collect(), rest, window)
        };
        (0..row.len()).filter(|&start| row[start] == *first).map(from).sum()
    }

    /// `ways[at]` counts the matches of a prefix that end at `at`; `rest` follows that prefix.
    fn count_from<T: Eq>(&self, mut ways: Vec<f64>, rest: &[T], row: &[T]) -> f64 {
        let mut before = vec![0.0; row.len() + 1];
        for symbol in rest {
            for (at, ways) in ways.iter().enumerate() {
                before[at + 1] = (before[at] + ways).min(f64::MAX);
            }
            for (at, ways) in ways.iter_mut().enumerate() {
                let earliest = self.max.map_or(0, |max| at.saturating_sub(max).saturating_sub(1));
                let reachable = before[at.saturating_sub(self.min)] - before[earliest];
                *ways = if row[at] == *symbol { reachable.max(0.0) } else { 0.0 };
            }
        }
        ways.iter().sum()
    }

    /// Moves `places` right, to the leftmost match that is nowhere left of them.
    fn advance<T: Eq>(
        &self,
        pattern: &[T],
        row: &[T],
        reach: &[u32],
        places: &mut [usize],
    ) -> bool {
        let (max, span) = (self.max.unwrap_or(usize::MAX), self.span.unwrap_or(usize::MAX));
        let mut next = 0;
        while let Some(symbol) = pattern.get(next) {
            let earliest =
                if next == 0 { 0 } else { self.min.saturating_add(places[next - 1] + 1) };
            let from = places[next].max(earliest).min(row.len());
            let Some(skipped) = row[from..].iter().position(|token| token == symbol) else {
                return false;
            };
            let at = from + skipped;
            places[next] = at;
            let falls_short =
                |from: usize| reach.get(from).is_some_and(|&it| from + (it as usize) < at);
            if next > 0 && falls_short(places[next - 1]) {
                next -= 1;
                places[next] += 1;
            } else if next > 0 && at - places[next - 1] - 1 > max {
                next -= 1;
                places[next] = at - max - 1;
            } else if at - places[0] >= span {
                next = 0;
                places[0] = at + 1 - span;
            } else {
                next += 1;
            }
        }
        true
    }
}
