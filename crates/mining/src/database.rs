//! The rows that are mined, with all that travels beside them.

use std::borrow::Cow;

use seqlore_core::ndarray::Array2;
use seqlore_core::{Context, Distinct, Error, Result, Sequences, Symbol, labels, weights};

use crate::matching::{map_matches, support_table};
use crate::units::Units;
use crate::{Gaps, class_supports};

/// A sequence database: rows, with their weights and a limit on the time between a pattern's tokens.
///
/// That limit is given as each token's *reach*: how many of the tokens after it are soon enough to
/// be the pattern's next.
///
/// ```
/// use seqlore_mining::{Context, Database, Miner, Sequences};
///
/// let (_, rows) = Sequences::from_words(["look pay", "look pay"]);
/// // The second customer paid too late.
/// let database = Database::new(&rows, None).with_reach(&[1, 0, 0, 0])?;
/// let miner = Miner { min_length: 2, ..Miner::top(1) };
/// assert_eq!(miner.mine_in(database, &Context::default())?.supports, [1.0]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Database<'a> {
    pub(crate) rows: &'a Sequences,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) reach: Option<&'a [u32]>,
}

/// The rows of a [`Database`] as a search indexes them.
pub(crate) struct Collapsed<'a> {
    pub(crate) rows: Cow<'a, Sequences>,
    pub(crate) weights: Vec<f64>,
    /// Empty if none were given.
    pub(crate) labels: Vec<usize>,
    pub(crate) reach: Option<Cow<'a, [u32]>>,
}

impl<'a> Database<'a> {
    /// Rows with no limit on time.
    pub fn new(rows: &'a Sequences, weights: Option<&'a [f64]>) -> Self {
        Self { rows, weights, reach: None }
    }

    /// Sets the reach of each of the rows' [symbols](Sequences::symbols). It must end within its
    /// row, and no sooner than the reach of the token before it.
    pub fn with_reach(self, reach: &'a [u32]) -> Result<Self> {
        Error::check_len("reaches", reach.len(), self.rows.token_count())?;
        for ends in self.rows.offsets().windows(2) {
            let row = &reach[ends[0]..ends[1]];
            let recedes = row.windows(2).any(|pair| pair[1] < pair[0].saturating_sub(1));
            if recedes || row.last().is_some_and(|&last| last > 0) {
                return Err(Error::data("a token reaches past its row, or past a later token"));
            }
        }
        Ok(Self { reach: Some(reach), ..self })
    }

    /// For each pattern, the rows that hold it, in order.
    pub fn matching_rows(
        &self,
        patterns: &Sequences,
        gaps: Gaps,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let rows = patterns.numbering().translate(self.rows)?;
        let translated = Database { rows: &rows, ..*self };
        map_matches(patterns, gaps, translated, context, |_, rows| rows.to_vec())
    }

    /// [`class_supports`] within the limit on time.
    pub fn class_supports(
        &self,
        patterns: &Sequences,
        gaps: Gaps,
        labels: &[usize],
        context: &Context,
    ) -> Result<Array2<f64>> {
        if self.reach.is_none() {
            return class_supports(patterns, gaps, self.rows, labels, self.weights, context);
        }
        labels::check(labels, self.rows.len())?;
        let units = Units::new(&weights::or_ones(self.weights, self.rows.len())?);
        let classes = labels::count(labels);
        let mut table = support_table(patterns.len(), classes, context)?;
        let rows = patterns.numbering().translate(self.rows)?;
        let sums =
            map_matches(patterns, gaps, Database { rows: &rows, ..*self }, context, |_, rows| {
                units.by_class(rows.iter().copied(), labels, classes)
            })?;
        table.iter_mut().zip(sums.into_iter().flatten()).for_each(|(cell, sum)| *cell = sum);
        Ok(table)
    }

    /// Makes one of equal rows with equal `labels`, unless their times can differ. If patterns must
    /// end in `last`, each row is cut after its last such token, as no match can use the rest.
    pub(crate) fn collapse(
        &self,
        labels: Option<&[usize]>,
        last: Option<Symbol>,
    ) -> Result<Collapsed<'a>> {
        self.rows.check_symbols()?;
        let mut rows = Cow::Borrowed(self.rows);
        let mut reach = self.reach.map(Cow::Borrowed);
        if let Some(last) = last {
            let end =
                |row: &[Symbol]| row.iter().rposition(|&it| it == last).map_or(0, |at| at + 1);
            rows = Cow::Owned(self.rows.iter().map(|row| &row[..end(row)]).collect());
            reach = reach.map(|whole| {
                let starts = self.rows.offsets().iter().zip(rows.iter());
                starts.flat_map(|(&start, row)| &whole[start..][..row.len()]).copied().collect()
            });
        }
        if reach.is_some() {
            let weights = weights::or_ones(self.weights, rows.len())?.into_owned();
            labels.map_or(Ok(()), |labels| labels::check(labels, rows.len()))?;
            return Ok(Collapsed { rows, weights, labels: labels.unwrap_or(&[]).to_vec(), reach });
        }
        let (Distinct { rows, weights, .. }, labels) = match labels {
            Some(labels) => Distinct::labelled(&rows, labels, self.weights)?,
            None => (Distinct::new(&rows, self.weights)?, Vec::new()),
        };
        Ok(Collapsed { rows: Cow::Owned(rows), weights, labels, reach })
    }
}
