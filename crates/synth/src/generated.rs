use std::ops::RangeInclusive;

use rand::RngExt;
use rayon::prelude::*;
use seqlore_core::{Alphabet, Context, Error, Result, Rng, Sequences, Symbol};

/// Rows that share a random stream. It is fixed, so the thread count changes nothing.
const BLOCK: usize = 4096;

/// The most symbols in a generated alphabet.
const MAX_SYMBOLS: usize = 1 << 24;

/// Generated rows with their true clusters.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    /// The tokens, sorted.
    pub alphabet: Alphabet,
    /// The rows.
    pub sequences: Sequences,
    /// The cluster of each row.
    pub labels: Vec<usize>,
}

impl Generated {
    /// The rows as lines of `label TAB tokens`, which seqlore reads without flags.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        (self.sequences.iter().zip(&self.labels))
            .map(|(row, label)| format!("{label}\t{}", self.alphabet.join(row, " ")))
    }
}

/// `A`, `B`, … for up to 26 symbols; numbers of equal width beyond, so that the text is sorted.
pub(crate) fn alphabet(symbols: usize) -> Result<Alphabet> {
    if !(1..=MAX_SYMBOLS).contains(&symbols) {
        return Err(Error::parameter("symbols", format!("must be from 1 to {MAX_SYMBOLS}")));
    }
    let width = (symbols - 1).to_string().len();
    let tokens: Vec<String> = match symbols {
        ..=26 => ('A'..='Z').take(symbols).map(String::from).collect(),
        _ => (0..symbols).map(|symbol| format!("s{symbol:0width$}")).collect(),
    };
    Ok(tokens.into())
}

pub(crate) fn check_share(name: &'static str, share: f64) -> Result<()> {
    if (0.0..=1.0).contains(&share) {
        return Ok(());
    }
    Err(Error::parameter(name, format!("{share} is not from 0 to 1")))
}

pub(crate) fn check_size(rows: usize, longest: usize, context: &Context) -> Result<()> {
    // A row's offset and label take as much room as four symbols.
    let cells = rows.saturating_mul(longest.saturating_add(4));
    context.check_memory::<Symbol>(cells, "the generated data", "ask for fewer or shorter rows")
}

pub(crate) fn fill_uniform(row: &mut [Symbol], symbols: usize, rng: &mut Rng) {
    row.fill_with(|| rng.random_range(0..symbols as Symbol));
}

/// Rows of random lengths, each written by `fill(row number, symbols, generator)`.
pub(crate) fn fill_rows(
    rows: usize,
    length: &RangeInclusive<usize>,
    context: &Context,
    fill: impl Fn(usize, &mut [Symbol], &mut Rng) + Sync,
) -> Result<Sequences> {
    if length.is_empty() {
        return Err(Error::parameter("length", "the shortest length is above the longest"));
    }
    check_size(rows, *length.end(), context)?;
    let mut rng = context.derive("lengths", 0).rng();
    let mut offsets = vec![0; rows + 1];
    for row in 0..rows {
        offsets[row + 1] = offsets[row] + rng.random_range(length.clone());
    }

    let mut symbols = vec![0; offsets[rows]];
    let mut rest = symbols.as_mut_slice();
    let span = |first: usize| offsets[rows.min(first + BLOCK)] - offsets[first];
    let blocks: Vec<_> =
        (0..rows).step_by(BLOCK).filter_map(|first| rest.split_off_mut(..span(first))).collect();
    blocks.into_par_iter().enumerate().try_for_each(|(block, symbols)| {
        let (first, mut rng) = (block * BLOCK, context.derive("rows", block).rng());
        for row in first..rows.min(first + BLOCK) {
            let span = offsets[row] - offsets[first]..offsets[row + 1] - offsets[first];
            fill(row, &mut symbols[span], &mut rng);
        }
        context.check()
    })?;
    Sequences::from_parts(symbols, offsets)
}

/// The label of each row, for clusters of these sizes that follow each other.
pub(crate) fn labels_of(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().enumerate().flat_map(|(label, &size)| std::iter::repeat_n(label, size)).collect()
}
