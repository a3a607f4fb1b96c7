use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use seqlore_core::{Context, Result, Sequences};

use crate::generated::{Generated, alphabet, fill_rows, fill_uniform};

/// Rows of independent, uniform symbols, all with the label 0.
///
/// ```
/// let data = seqlore_synth::noise(100, 4, 10..=30, &Default::default())?;
/// assert!(data.sequences.iter().all(|row| (10..=30).contains(&row.len())));
/// # Ok::<(), seqlore_synth::Error>(())
/// ```
pub fn noise(
    rows: usize,
    symbols: usize,
    length: RangeInclusive<usize>,
    context: &Context,
) -> Result<Generated> {
    let alphabet = alphabet(symbols)?;
    let sequences =
        fill_rows(rows, &length, context, |_, row, rng| fill_uniform(row, symbols, rng))?;
    Ok(Generated { alphabet, sequences, labels: vec![0; rows] })
}

/// A copy of `rows` whose tokens are dealt out afresh among all the rows.
///
/// Each row keeps its length and each symbol its overall count, and nothing else survives: what a
/// method finds in the copy is what it finds in noise. Expand weighted rows first.
///
/// ```
/// let (_, rows) = seqlore_synth::Sequences::from_chars(["aaaa", "bb"]);
/// let copy = seqlore_synth::shuffled(&rows, &Default::default())?;
/// assert_eq!(copy.offsets(), rows.offsets());
/// # Ok::<(), seqlore_synth::Error>(())
/// ```
pub fn shuffled(rows: &Sequences, context: &Context) -> Result<Sequences> {
    let mut symbols = rows.symbols().to_vec();
    symbols.shuffle(&mut context.derive("shuffle", 0).rng());
    Sequences::from_parts(symbols, rows.offsets().to_vec())
}
