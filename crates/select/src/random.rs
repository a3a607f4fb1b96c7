//! Random subsequences as references.

use rand::RngExt;
use rand::seq::index;
use seqlore_core::weights::Sampler;
use seqlore_core::{
    Context, Distinct, Error, References, Result, SelectReferences, Sequences, Setting, Similarity,
    Symbol, message,
};

/// Draws short subsequences from the rows: the random projection of *Interpretable Sequence
/// Clustering*, Algorithm 1. Repeats are dropped. The time is linear in the rows and the draws.
///
/// ```
/// use seqlore_select::{Context, Sequences};
/// use seqlore_select::random::RandomSubsequences;
///
/// let (_, rows) = Sequences::from_chars(["ab"]);
/// let drawn = RandomSubsequences::default().draw(&rows, None, &Context::default())?;
/// assert_eq!(drawn.len(), 3); // a, ab and b
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RandomSubsequences {
    /// How many to draw; 2,048 by default.
    pub draws: usize,
    /// The longest length. By default it is the shortest row's if that is above 10, else 5, and
    /// at most 64.
    pub max_length: Option<usize>,
}

impl Default for RandomSubsequences {
    fn default() -> Self {
        Self { draws: 2048, max_length: None }
    }
}

impl RandomSubsequences {
    /// The distinct subsequences drawn, in the order of their symbols. Rows are drawn by weight.
    pub fn draw(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Sequences> {
        let Distinct { rows, mut weights, .. } = Distinct::new(rows, weights)?;
        let lengths = rows.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let shortest = lengths.map(|(row, _)| row.len()).min().unwrap_or(0);
        let longest = self.max_length.unwrap_or(if shortest > 10 { shortest.min(64) } else { 5 });
        if self.draws == 0 || longest == 0 {
            let name = if self.draws == 0 { "draws" } else { "max_length" };
            return Err(Error::parameter(name, "must be at least 1"));
        }
        let symbols = self.draws.saturating_mul(longest.min(rows.max_len()) + 2);
        context.check_memory::<Symbol>(
            symbols,
            "the random projection",
            message!("lower ", Setting::named("draws")),
        )?;

        // The empty row sorts first, and has nothing to give.
        if rows.iter().next().is_some_and(<[Symbol]>::is_empty) {
            weights[0] = 0.0;
        }
        let sampler = Sampler::new(&weights).map_err(|_| Error::data("every sequence is empty"))?;
        let mut rng = context.derive("subsequences", 0).rng();
        let mut drawn = Sequences::new();
        for _ in 0..self.draws {
            let row = &rows[sampler.draw(&mut rng)];
            let length = rng.random_range(1..=longest.min(row.len()));
            let places = index::sample(&mut rng, row.len(), length);
            if row.len() <= 64 {
                // A set of bits puts the places in order much sooner than a sort.
                let mut set = places.iter().fold(0u64, |set, place| set | 1 << place);
                drawn.push_iter((0..length).map(|_| {
                    let place = set.trailing_zeros() as usize;
                    set &= set - 1;
                    row[place]
                }));
            } else {
                let mut places = places.into_vec();
                places.sort_unstable();
                drawn.push_iter(places.into_iter().map(|place| row[place]));
            }
        }
        let mut drawn: Vec<&[Symbol]> = drawn.iter().collect();
        drawn.sort_unstable();
        drawn.dedup();
        Ok(Sequences::from(drawn).with_numbering(rows.numbering().clone()))
    }
}

impl SelectReferences for RandomSubsequences {
    fn select(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        _: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        self.draw(rows, weights, context).map(References::from)
    }
}
