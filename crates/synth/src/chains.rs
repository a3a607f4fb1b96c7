use rand::RngExt;
use seqlore_core::{Context, Error, Result, Symbol};

use crate::generated::{Generated, alphabet, check_share, fill_rows, labels_of};

/// Walks on one random Markov chain for each cluster. In a chain, each symbol has a few favoured
/// successors.
///
/// ```
/// use seqlore_synth::{Chains, Context};
///
/// let data = Chains { sizes: vec![2, 1], ..Chains::default() }.generate(&Context::default())?;
/// assert_eq!((data.labels, data.sequences.token_count()), (vec![0, 0, 1], 120));
/// # Ok::<(), seqlore_synth::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Chains {
    /// The rows of each cluster: 90 and 10 by default.
    pub sizes: Vec<usize>,
    /// The size of the alphabet: 12 by default.
    pub symbols: usize,
    /// The length of a row: 40 by default.
    pub length: usize,
    /// The favoured successors that are drawn for each symbol: 2 by default.
    pub successors: usize,
    /// The chance that a step goes to any symbol instead: 0.1 by default.
    pub noise: f64,
}

impl Default for Chains {
    fn default() -> Self {
        Self { sizes: vec![90, 10], symbols: 12, length: 40, successors: 2, noise: 0.1 }
    }
}

impl Chains {
    /// The rows, cluster by cluster.
    pub fn generate(&self, context: &Context) -> Result<Generated> {
        let alphabet = alphabet(self.symbols)?;
        check_share("noise", self.noise)?;
        if !(1..=self.symbols).contains(&self.successors) {
            return Err(Error::parameter("successors", "must be from 1 to the number of symbols"));
        }
        let rows = self.sizes.iter().copied().fold(0, usize::saturating_add);
        let cells = self.sizes.len().saturating_mul(self.symbols * self.successors);
        let advice = "ask for fewer rows or symbols";
        context.check_memory::<usize>(cells.saturating_add(rows), "the chains", advice)?;
        let (mut rng, symbols) = (context.derive("chains", 0).rng(), self.symbols as Symbol);
        let favoured: Vec<Symbol> = (0..cells).map(|_| rng.random_range(0..symbols)).collect();

        let labels = labels_of(&self.sizes);
        let sequences =
            fill_rows(rows, &(self.length..=self.length), context, |row, tokens, rng| {
                let mut symbol = rng.random_range(0..symbols);
                for token in tokens {
                    *token = symbol;
                    let first = (labels[row] * self.symbols + symbol as usize) * self.successors;
                    symbol = match rng.random_bool(self.noise) {
                        true => rng.random_range(0..symbols),
                        false => favoured[first + rng.random_range(0..self.successors)],
                    };
                }
            })?;
        Ok(Generated { alphabet, sequences, labels })
    }
}
