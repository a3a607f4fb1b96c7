//! Frequent patterns that meet constraints.

use seqlore_core::{
    Context, Error, References, Result, SelectReferences, Sequences, Similarity, labels, message,
};
use seqlore_mining::{Constraint, RuleMiner};

/// The patterns of a [`RuleMiner`]'s rules, each once, in the order of their symbols. Without
/// labels, all rows are one class. The time is the miner's.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_mining::{Constraint, Gaps, Miner, PatternSimilarity, RuleMiner, Support};
/// use seqlore_select::patterns::MinedPatterns;
///
/// let (_, rows) = Sequences::from_chars(["ab", "acb", "ba", "bca"]);
/// let miner = Miner::frequent(Support::Share(1.0));
/// let selector = MinedPatterns::new(RuleMiner::new(miner, [Constraint::GrowthRate(3.0)]));
/// let presence = PatternSimilarity::Presence(Gaps::ANY);
/// let chosen = selector.select(&rows, Some(&[0, 0, 1, 1]), None, &presence, &Context::default())?;
/// assert_eq!(chosen.sequences, Sequences::from_iter([[0, 1], [1, 0]]));
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MinedPatterns {
    /// Finds the patterns.
    pub rules: RuleMiner,
    /// More than this, 100,000 by default, are an error, since each becomes a column of a dense
    /// table.
    pub max_patterns: usize,
}

impl MinedPatterns {
    /// The patterns of these rules.
    pub fn new(rules: RuleMiner) -> Self {
        Self { rules, max_patterns: 100_000 }
    }
}

impl SelectReferences for MinedPatterns {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        _: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        let needs_labels =
            |it| !matches!(it, &Constraint::Unique | &Constraint::Interestingness(_));
        if labels.is_none() && self.rules.constraints.iter().any(needs_labels) {
            return Err(Error::data("choosing discriminative patterns needs labels"));
        }
        let one_class = vec![0; rows.len()];
        let (labels, mut miner) = (labels.unwrap_or(&one_class), self.rules.clone());
        if miner.constraints.is_empty() {
            // Every candidate will pass, so a hopeless search can stop sooner.
            miner.miner.max_patterns = miner
                .miner
                .max_patterns
                .min(self.max_patterns.saturating_mul(labels::count(labels)));
        }
        let patterns = miner.patterns(rows, labels, weights, context)?;
        if patterns.len() > self.max_patterns {
            let (count, most) = (patterns.len(), self.max_patterns);
            let cause = format!("{count} patterns pass, over the limit of {most}; ");
            return Err(Error::data(message!(cause, RuleMiner::advice_for_fewer())));
        }
        Ok(patterns.into())
    }
}
