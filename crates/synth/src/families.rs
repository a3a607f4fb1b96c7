use rand::RngExt;
use seqlore_core::{Context, Result, Rng, Sequences, Symbol};

use crate::generated::{Generated, alphabet, check_share, check_size, fill_uniform, labels_of};

/// Mutated copies of one random ancestor for each family. A family of one is an unrelated row.
///
/// ```
/// use seqlore_synth::{Context, Families};
///
/// let data = Families { sizes: vec![3, 1], ..Families::default() }.generate(&Context::default())?;
/// assert_eq!(data.labels, [0, 0, 0, 1]);
/// # Ok::<(), seqlore_synth::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Families {
    /// The rows of each family: 90 and 10 by default.
    pub sizes: Vec<usize>,
    /// The size of the alphabet: 20 by default.
    pub symbols: usize,
    /// The length of an ancestor: 30 by default.
    pub length: usize,
    /// The chance that a token mutates: 0.1 by default.
    pub mutation: f64,
    /// The share of mutations that delete the token or insert another, as often as each other:
    /// 0.2 by default. The others draw the token again.
    pub indels: f64,
}

impl Default for Families {
    fn default() -> Self {
        Self { sizes: vec![90, 10], symbols: 20, length: 30, mutation: 0.1, indels: 0.2 }
    }
}

impl Families {
    /// The rows, family by family.
    pub fn generate(&self, context: &Context) -> Result<Generated> {
        let alphabet = alphabet(self.symbols)?;
        check_share("mutation", self.mutation)?;
        check_share("indels", self.indels)?;
        let rows = self.sizes.iter().copied().fold(0, usize::saturating_add);
        check_size(rows.max(1), self.length, context)?;
        let (mut sequences, mut ancestor) = (Sequences::new(), vec![0; self.length]);
        for (family, &size) in self.sizes.iter().enumerate() {
            context.check()?;
            let mut rng = context.derive("family", family).rng();
            fill_uniform(&mut ancestor, self.symbols, &mut rng);
            (0..size).for_each(|_| sequences.push(&self.mutated(&ancestor, &mut rng)));
        }
        Ok(Generated { alphabet, sequences, labels: labels_of(&self.sizes) })
    }

    fn mutated(&self, ancestor: &[Symbol], rng: &mut Rng) -> Vec<Symbol> {
        let mut row = Vec::with_capacity(ancestor.len());
        for &token in ancestor {
            let other = rng.random_range(0..self.symbols as Symbol);
            if !rng.random_bool(self.mutation) {
                row.push(token);
            } else if !rng.random_bool(self.indels) {
                row.push(other);
            } else if rng.random() {
                row.extend([token, other]);
            }
        }
        row
    }
}
