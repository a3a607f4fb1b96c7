//! Chooses representatives one after another, though many rows are searched at once.

use seqlore_core::pairwise::{Index, Limits};
use seqlore_core::{Context, Result, Sequences, Similarity, Stage, labels};

/// Up to this many rows are settled from their close pairs.
const FEW: usize = 32;

/// The fewest rows that repay a new index of the representatives.
const BATCH: usize = 256;

pub(crate) struct Greedy<'a> {
    pub(crate) measure: &'a dyn Similarity,
    pub(crate) rows: &'a Sequences,
    pub(crate) radius: f64,
    pub(crate) context: &'a Context,
}

impl Greedy<'_> {
    /// The rows of `order` that have no earlier representative within the radius, and so become one.
    ///
    /// Each batch is searched among the representatives so far, and the rows that find none choose
    /// among themselves in the same way. A batch is no larger than all before it, so the recursion
    /// is logarithmic in depth.
    pub(crate) fn choose(&self, order: &[usize], stage: Option<&Stage>) -> Result<Vec<usize>> {
        let mut done = order.len().min(FEW);
        let mut chosen = self.choose_among_few(&order[..done])?;
        while done < order.len() {
            let size = chosen.len().max(BATCH).min(done).min(order.len() - done);
            let far = self.far_from(&chosen, &order[done..done + size])?;
            chosen.extend(self.choose(&far, None)?);
            done += size;
            stage.map(|stage| stage.advance(size)).transpose()?;
        }
        Ok(chosen)
    }

    fn choose_among_few(&self, order: &[usize]) -> Result<Vec<usize>> {
        if order.len() < 2 {
            return Ok(order.to_vec());
        }
        let rows = self.rows.select(order);
        let index = Index::new(self.measure, &rows, Limits::within(self.radius), self.context)?;
        let (mut chosen, mut is_covered) = (Vec::new(), vec![false; order.len()]);
        for (place, later) in index.pairs(self.context)?.iter().enumerate() {
            if !is_covered[place] {
                chosen.push(place);
                later.iter().for_each(|near| is_covered[near.row] = true);
            }
        }
        Ok(labels::select(order, &chosen))
    }

    /// The rows of `batch` that have none of the `chosen` within the radius.
    fn far_from(&self, chosen: &[usize], batch: &[usize]) -> Result<Vec<usize>> {
        let chosen = self.rows.select(chosen);
        let limits = Limits { top: Some(1), radius: Some(self.radius) };
        let index = Index::new(self.measure, &chosen, limits, self.context)?;
        let found = index.search(&self.rows.select(batch), self.context)?;
        let far = batch.iter().zip(found.iter()).filter(|(_, near)| near.is_empty());
        Ok(far.map(|(&row, _)| row).collect())
    }
}
