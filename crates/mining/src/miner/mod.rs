//! The PrefixSpan miner: what to ask for, and which search answers it.

mod batches;
mod best_first;
mod closure;
mod depth_first;
mod filter;
mod job;
mod meter;
mod patterns;

use std::hash::Hash;

use seqlore_core::ndarray::Array2;
use seqlore_core::{
    AsTokens, Codebook, Context, Error, Result, Sequences, Setting, Symbol, message,
};

use self::depth_first::Found;
pub(crate) use self::job::Job;
use self::meter::Meter;
pub use self::patterns::{Pattern, Patterns, TokenPatterns};
use crate::{Database, Gaps};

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
    /// The symbol that every pattern begins with.
    pub first: Option<Symbol>,
    /// The symbol that every pattern ends with.
    pub last: Option<Symbol>,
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
            first: None,
            last: None,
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
        self.mine_in(Database::new(rows, weights), context)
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

    /// [`mine`](Self::mine) for a database, which can limit the time between a pattern's tokens.
    pub fn mine_in(&self, database: Database, context: &Context) -> Result<Patterns> {
        Ok(self.search(database, context)?.numbered_as(database.rows))
    }

    fn search(&self, database: Database, context: &Context) -> Result<Patterns> {
        if self.filters_afterwards(database) {
            return filter::mine(self, database, context);
        }
        let meter = self.meter(database.rows);
        if let (Some(top @ 1..=SMALL_TOP), Keep::Closed) = (self.top, self.keep) {
            let (found, _) = filter::closed_in_head(self, 2 * top, database, &meter, context)?;
            if !found.truncated {
                return Ok(found);
            }
        }
        let job = Job::new(self, database, None)?;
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
        self.mine_by_class_in(Database::new(rows, weights), labels, context)
    }

    /// [`mine_by_class`](Self::mine_by_class) for a database.
    pub fn mine_by_class_in(
        &self,
        database: Database,
        labels: &[usize],
        context: &Context,
    ) -> Result<(Patterns, Array2<f64>)> {
        let rows = database.rows;
        let patterns = if self.top.is_some() || self.filters_afterwards(database) {
            self.mine_in(database, context)?
        } else {
            let (job, meter) = (Job::new(self, database, Some(labels))?, self.meter(rows));
            if let Some(Found { patterns, by_class }) = depth_first::mine(&job, &meter, context)? {
                let table = Array2::from_shape_vec((patterns.len(), job.classes), by_class);
                let table = table.expect("each pattern has a support for each class");
                return Ok((patterns.numbered_as(rows), table));
            }
            job.cut_short(&meter, context)?.numbered_as(rows)
        };
        let table = database.class_supports(&patterns.sequences, self.gaps, labels, context)?;
        Ok((patterns, table))
    }

    /// As [`mine`](Self::mine), but gives nothing rather than spend time on a truncated result.
    pub(crate) fn mine_in_full(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Option<Patterns>> {
        let database = Database::new(rows, weights);
        if self.top.is_some() || self.filters_afterwards(database) {
            return Ok(Some(self.mine_in(database, context)?).filter(|found| !found.truncated));
        }
        let job = Job::new(self, database, None)?;
        Ok(depth_first::mine(&job, &self.meter(rows), context)?.map(|found| found.patterns))
    }

    /// The patterns one at a time, in the order of their symbols. None is kept, and neither
    /// `max_patterns` nor `effort` applies.
    ///
    /// It refuses what can only be known at the end: [`top`](Self::top), and closed or maximal
    /// patterns under limits on gaps or with a fixed end.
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
        let database = Database::new(rows, weights);
        if self.top.is_some() || self.filters_afterwards(database) {
            let reason = "top patterns, and closed or maximal ones under limits, need `mine`";
            return Err(Error::parameter("stream", reason));
        }
        Ok(depth_first::stream(Job::new(self, database, None)?))
    }

    /// Under limits on gaps, a longer pattern can be frequent when those between are not, so
    /// closure cannot be told from a pattern's own rows. With a fixed end, a longer one may not count.
    fn filters_afterwards(&self, database: Database) -> bool {
        let is_limited = self.gaps != Gaps::ANY || database.reach.is_some();
        self.keep != Keep::All && (is_limited || self.is_anchored())
    }

    fn is_anchored(&self) -> bool {
        self.first.is_some() || self.last.is_some()
    }

    fn meter(&self, rows: &Sequences) -> Meter {
        Meter::new(rows.token_count(), self.effort)
    }

    /// Fails if a limit is out of its range.
    pub fn check(&self) -> Result<()> {
        if self.max_length.is_some_and(|most| most < self.min_length.max(1)) {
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
        Ok(())
    }
}
