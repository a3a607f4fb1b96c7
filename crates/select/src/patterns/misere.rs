//! Random subsequences of positive level.

use rayon::prelude::*;
use seqlore_core::weights::draw_order;
use seqlore_core::{
    Context, Error, Examples, References, Result, SelectReferences, Sequences, Setting, Similarity,
    labels, message,
};
use seqlore_mining::{Gaps, Level, class_supports};

use crate::random::RandomSubsequences;

/// The selection of MiSeRe (Egho et al., 2017): it rates every single symbol and random
/// subsequences of the rows, and keeps those of positive [`Level`]. Of too many it draws in
/// proportion to level, since the very best tend to repeat each other.
///
/// A number of draws bounds it, where the original runs for a given time. All draws are matched
/// in one pass over the rows.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_mining::{Gaps, PatternSimilarity::Presence};
/// use seqlore_select::patterns::Misere;
///
/// let (_, rows) = Sequences::from_chars(["ab", "ba"]);
/// let (labels, weights, context) = ([0, 1], [9.0, 9.0], Context::default());
/// let chosen = Misere::default().select(&rows, Some(&labels), Some(&weights), &Presence(Gaps::ANY), &context)?;
/// assert_eq!(chosen.sequences, Sequences::from_iter([[0, 1], [1, 0]]));
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Misere {
    /// The most patterns to keep; 1,024 by default.
    pub max_patterns: usize,
    /// The subsequences to draw; 50,000 by default.
    pub draws: usize,
    /// Their greatest length; 6 by default.
    pub max_length: usize,
}

impl Default for Misere {
    fn default() -> Self {
        Self { max_patterns: 1024, draws: 50_000, max_length: 6 }
    }
}

impl SelectReferences for Misere {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        _: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        let labels = labels.ok_or_else(|| Error::data("MiSeRe needs labels"))?;
        if self.max_patterns == 0 {
            return Err(Error::parameter("max_patterns", "must be at least 1"));
        }
        rows.check_symbols()?;
        let Examples { rows, labels: classes, weights, .. } = Examples::new(rows, labels, weights)?;

        let random = RandomSubsequences { draws: self.draws, max_length: Some(self.max_length) };
        let mut candidates: Sequences = (0..rows.symbol_bound() as u32).map(|one| [one]).collect();
        let drawn = random.draw(&rows, Some(&weights), context)?;
        candidates.extend(drawn.iter().filter(|pattern| pattern.len() > 1));

        let sizes = labels::sizes(&classes, &weights);
        let level = Level::of(&rows, &sizes);
        let hits =
            class_supports(&candidates, Gaps::ANY, &rows, &classes, Some(&weights), context)?;
        let rate = |number| level.rate(&candidates[number], &hits.row(number).to_vec());
        let levels: Vec<f64> = (0..candidates.len()).into_par_iter().map(rate).collect();
        let mut kept = draw_order(&levels, &context.derive("misere", 0));
        if kept.is_empty() {
            return Err(Error::data(message!(
                "no pattern has a positive level: the rows are too few, or their classes too alike; \
                 raise ",
                Setting::named("draws"),
                ", or use a method with ",
                Setting::named("min_support"),
            )));
        }
        kept.truncate(self.max_patterns);
        kept.sort_unstable();
        Ok(candidates.select(&kept).with_numbering(rows.numbering().clone()).into())
    }
}
