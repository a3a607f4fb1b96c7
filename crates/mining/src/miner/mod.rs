//! The PrefixSpan miner: what to ask for, and which search answers it.

mod batches;
mod best_first;
mod closure;
mod depth_first;
mod filter;
mod meter;
mod patterns;

use std::hash::Hash;

use seqlore_core::ndarray::Array2;
use seqlore_core::{
    AsTokens, Codebook, Context, Distinct, Error, Result, Sequences, Setting, Symbol, labels,
    message,
};

use self::depth_first::Found;
use self::meter::Meter;
pub use self::patterns::{Pattern, Patterns, TokenPatterns};
use crate::index::{Code, Index, frequent_symbols, symbol_supports};
use crate::units::Units;
use crate::{Gaps, class_supports};

/// The most patterns that a request for all gives when it is cut short.
const TRUNCATED_SIZE: usize = 100_000;
/// Up to this many top closed patterns are first sought among the most frequent ones.
const SMALL_TOP: usize = 1 << 14;

/// A threshold on support, which is the total weight of the rows that hold a pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    /// So many rows. At 0, a pattern must still occur.
    Count(f64),
    /// This share of all rows, from 0 to 1.
    Share(f64),
}

/// Which of the frequent patterns to report. "Longer" means a pattern that holds this one as a
/// subsequence and meets the same limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Every one.
    #[default]
    All,
    /// Those for which no longer pattern has equal support.
    Closed,
    /// Those for which no longer pattern is frequent.
    Maximal,
}

/// Finds frequent sequential patterns: PrefixSpan (Pei et al., 2001), with the closure checks of
/// BIDE (Wang and Han, 2004).
///
/// Each frequent pattern costs one pass over the rows that hold it, and in each of them over the
/// distinct symbols that follow. Results come by falling support, then length, then symbols.
///
/// ```
/// use seqlore_mining::{Context, Miner, Sequences, Support};
///
/// let (alphabet, rows) = Sequences::from_chars(["abc", "acb", "cab"]);
/// let miner = Miner { min_length: 2, ..Miner::frequent(Support::Count(3.0)) };
/// let found = miner.mine(&rows, None, &Context::default())?;
/// assert_eq!(miner.gaps.describe(&found.sequences[0], &alphabet), "a … b");
/// assert_eq!(found.supports, [3.0]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Miner {
    /// The least support.
    pub min_support: Support,
    /// Report only the first so many patterns.
    pub top: Option<usize>,
    /// The limits on a match.
    pub gaps: Gaps,
    /// The fewest symbols in a pattern.
    pub min_length: usize,
    /// The most symbols in a pattern.
    pub max_length: Option<usize>,
    /// All, closed or maximal patterns.
    pub keep: Keep,
    /// The most patterns to hold in memory, with 32 symbols each on average. A request for more
    /// gives the most frequent ones, at most 100,000 unless it has a [`top`](Self::top), marked as
    /// [`truncated`](Patterns::truncated).
    pub max_patterns: usize,
    /// Scales the limit on work, which at 1 is 10¹⁰ steps and 2,000 more for each token of the
    /// rows. A step is about the work of reading one token, and their count is the same on every
    /// machine. A search that needs more is cut short in the same way. Infinity lifts the limit.
    pub effort: f64,
}

impl Miner {
    /// The default for [`max_patterns`](Self::max_patterns).
    pub const DEFAULT_MAX_PATTERNS: usize = 5_000_000;

    /// Every pattern with at least this support.
    pub fn frequent(min_support: Support) -> Self {
        Self {
            min_support,
            top: None,
            gaps: Gaps::ANY,
            min_length: 1,
            max_length: None,
            keep: Keep::All,
            max_patterns: Self::DEFAULT_MAX_PATTERNS,
            effort: 1.0,
        }
    }

    /// The `k` most frequent patterns.
    pub fn top(k: usize) -> Self {
        Self { top: Some(k), ..Self::frequent(Support::Count(0.0)) }
    }

    /// Collects the patterns, on all threads.
    pub fn mine(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Patterns> {
        Ok(self.search(rows, weights, context)?.numbered_as(rows))
    }

    /// [`mine`](Self::mine) for strings, bytes or slices of any tokens.
    ///
    /// ```
    /// use seqlore_mining::{Context, Miner};
    ///
    /// let (miner, context) = (Miner { min_length: 2, ..Miner::top(1) }, Context::default());
    /// let visits = [vec!["look", "add", "pay"], vec!["look", "pay"]];
    /// assert_eq!(miner.mine_tokens(&visits, None, &context)?.patterns[0].symbols, ["look", "pay"]);
    /// assert_eq!(miner.mine_tokens(["día", "dra"], None, &context)?.patterns[0].symbols, ['d', 'a']);
    /// # Ok::<(), seqlore_mining::Error>(())
    /// ```
    pub fn mine_tokens<T: Eq + Hash + Clone>(
        &self,
        rows: impl IntoIterator<Item = impl AsTokens<T>>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<TokenPatterns<T>> {
        let mut codebook = Codebook::new();
        let found = self.mine(&codebook.encode(rows), weights, context)?;
        let decode = |(symbols, support)| Pattern { symbols: codebook.decode(symbols), support };
        Ok(TokenPatterns {
            patterns: found.iter().map(decode).collect(),
            truncated: found.truncated,
        })
    }

    fn search(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Patterns> {
        if self.filters_afterwards() {
            return filter::mine(self, rows, weights, context);
        }
        let meter = self.meter(rows);
        if let (Some(top @ 1..=SMALL_TOP), Keep::Closed) = (self.top, self.keep) {
            let (found, _) = filter::closed_in_head(self, 2 * top, rows, weights, &meter, context)?;
            if !found.truncated {
                return Ok(found);
            }
        }
        let job = self.job(rows, None, weights)?;
        match (self.top, self.keep) {
            (Some(top), Keep::All) => best_first::mine(&job, top, top, &meter, context),
            (Some(top), _) => best_first::mine(&job, top, 0, &meter, context),
            (None, _) => match depth_first::mine(&job, &meter, context)? {
                Some(found) => Ok(found.patterns),
                None => job.cut_short(&meter, context),
            },
        }
    }

    /// The patterns of [`mine`](Self::mine), and their supports in each class as a
    /// `patterns × classes` table. Against `max_patterns`, each such support counts as two symbols.
    pub fn mine_by_class(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<(Patterns, Array2<f64>)> {
        let patterns = if self.top.is_some() || self.filters_afterwards() {
            self.mine(rows, weights, context)?
        } else {
            let (job, meter) = (self.job(rows, Some(labels), weights)?, self.meter(rows));
            if let Some(Found { patterns, by_class }) = depth_first::mine(&job, &meter, context)? {
                let table = Array2::from_shape_vec((patterns.len(), job.classes), by_class);
                let table = table.expect("each pattern has a support for each class");
                return Ok((patterns.numbered_as(rows), table));
            }
            job.cut_short(&meter, context)?.numbered_as(rows)
        };
        let table = class_supports(&patterns.sequences, self.gaps, rows, labels, weights, context)?;
        Ok((patterns, table))
    }

    /// As [`mine`](Self::mine), but gives nothing rather than spend time on a truncated result.
    pub(crate) fn mine_in_full(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Option<Patterns>> {
        if self.top.is_some() || self.filters_afterwards() {
            return Ok(Some(self.mine(rows, weights, context)?).filter(|found| !found.truncated));
        }
        let job = self.job(rows, None, weights)?;
        Ok(depth_first::mine(&job, &self.meter(rows), context)?.map(|found| found.patterns))
    }

    /// The patterns one at a time, in the order of their symbols. None is kept, and neither
    /// `max_patterns` nor `effort` applies.
    ///
    /// It refuses what can only be known at the end: [`top`](Self::top), and closed or maximal
    /// patterns under limits on gaps.
    ///
    /// ```
    /// use seqlore_mining::{Miner, Support};
    ///
    /// let rows = seqlore_mining::Sequences::from_iter([Vec::from_iter(0..100)]); // 2^100 patterns
    /// let mut stream = Miner::frequent(Support::Share(1.0)).stream(&rows, None)?;
    /// assert_eq!(stream.nth(2).map(|pattern| pattern.symbols), Some(vec![0, 1, 2]));
    /// # Ok::<(), seqlore_mining::Error>(())
    /// ```
    pub fn stream(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
    ) -> Result<impl Iterator<Item = Pattern> + use<>> {
        if self.top.is_some() || self.filters_afterwards() {
            let reason = "top patterns, and closed or maximal ones under gap limits, need `mine`";
            return Err(Error::parameter("stream", reason));
        }
        Ok(depth_first::stream(self.job(rows, None, weights)?))
    }

    /// Under limits on gaps, a longer pattern can be frequent when those between are not, so
    /// closure cannot be told from a pattern's own rows.
    fn filters_afterwards(&self) -> bool {
        self.keep != Keep::All && self.gaps != Gaps::ANY
    }

    fn meter(&self, rows: &Sequences) -> Meter {
        Meter::new(rows.token_count(), self.effort)
    }

    fn job(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
    ) -> Result<Job> {
        let max_length = self.max_length.unwrap_or(usize::MAX);
        if max_length < self.min_length.max(1) {
            return Err(Error::parameter(
                "max_length",
                message!("it must be at least 1, and ", Setting::named("min_length")),
            ));
        }
        if self.top == Some(0) || self.max_patterns == 0 {
            let name = if self.max_patterns == 0 { "max_patterns" } else { "top" };
            return Err(Error::parameter(name, "it must be at least 1"));
        }
        if self.effort.is_nan() || self.effort <= 0.0 {
            return Err(Error::parameter("effort", "it must be above 0"));
        }
        rows.check_symbols()?;
        let classes = labels.map_or(0, labels::count);
        let (Distinct { rows, weights, .. }, labels) = match labels {
            Some(labels) => Distinct::labelled(rows, labels, weights)?,
            None => (Distinct::new(rows, weights)?, Vec::new()),
        };
        let mut units = Units::new(&weights);
        let min_support = units.reaching(match self.min_support {
            Support::Count(count) if count >= 0.0 => count,
            Support::Share(share) if (0.0..=1.0).contains(&share) => share * units.total(),
            Support::Count(_) => {
                return Err(Error::parameter("min_support", "a count is at least 0"));
            }
            Support::Share(share) => {
                let reason = format!("a share is from 0 to 1, which is 100%, not {share}");
                return Err(Error::parameter("min_support", reason));
            }
        });
        let too_short = units.of_row.iter_mut().zip(rows.iter());
        too_short.filter(|(_, row)| row.len() < self.min_length).for_each(|(units, _)| *units = 0);

        let supports = symbol_supports(&rows, &units.of_row);
        let mut floor = min_support;
        if let (Some(top), Keep::All, 0 | 1) = (self.top, self.keep, self.min_length)
            && top <= supports.len()
        {
            // Single symbols alone would fill the list down to here.
            floor = floor.max(*supports.clone().select_nth_unstable(supports.len() - top).1);
        }
        let index =
            Index::new(&rows, &units.of_row, self.gaps, frequent_symbols(&supports, floor))?;
        let Self { mut min_length, keep, max_patterns, gaps, .. } = *self;
        let rounds = if keep == Keep::All { Vec::new() } else { index.rounds() };
        // Every row holds every extension of a shorter pattern, which is therefore not closed.
        let shortest_closed = rounds.iter().min().map_or(0, |&rounds| rounds as usize);
        min_length = min_length.max(shortest_closed.min(max_length));
        Ok(Job {
            index,
            units,
            labels,
            classes,
            min_support: floor,
            min_length,
            max_length,
            keep,
            max_patterns,
            rounds,
            gaps,
        })
    }
}

/// A checked request, with its rows indexed.
struct Job {
    index: Index,
    units: Units,
    labels: Vec<usize>,
    /// 0 unless supports by class are wanted.
    classes: usize,
    min_support: u64,
    min_length: usize,
    max_length: usize,
    keep: Keep,
    max_patterns: usize,
    /// Each row's [rounds](Index::rounds), unless all patterns are kept.
    rounds: Vec<u32>,
    gaps: Gaps,
}

impl Job {
    fn decode(&self, pattern: &[Code]) -> impl Iterator<Item = Symbol> {
        pattern.iter().map(|&code| self.index.symbol(code))
    }

    fn are_too_many(&self, patterns: usize, symbols: usize) -> bool {
        patterns.max((symbols + 2 * self.classes * patterns) / 32) > self.max_patterns
    }

    /// The answer to a request for all patterns that were too many or too much work.
    fn cut_short(&self, meter: &Meter, context: &Context) -> Result<Patterns> {
        let top = self.max_patterns.min(TRUNCATED_SIZE);
        let first = best_first::mine(self, top, 0, &meter.second_chance(), context)?;
        Ok(Patterns { truncated: true, ..first })
    }
}
