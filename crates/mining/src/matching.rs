//! Matches many patterns against many rows, sharing the work on common prefixes.

use rayon::prelude::*;
use seqlore_core::ndarray::Array2;
use seqlore_core::{Context, Result, Sequences, Symbol, labels, weights};

use crate::Gaps;
use crate::index::{Index, Path, rows_of};
use crate::units::Units;

/// Patterns in one piece of parallel work.
const BATCH: usize = 128;
/// Supports are summed over blocks of rows that stay in the cache while every pattern passes.
const BLOCK_TOKENS: usize = 60_000;
const BLOCK_ROWS: usize = 1024;

/// For each pattern, the rows that hold it, in order. [`Gaps::find`] gives the positions.
///
/// ```
/// use seqlore_core::{Context, Sequences};
/// use seqlore_mining::{Gaps, matching_rows};
///
/// let (_, rows) = Sequences::from_chars(["acb", "ba", "ab"]);
/// let patterns = Sequences::from_iter([[0, 1]]);
/// assert_eq!(matching_rows(&patterns, Gaps::ANY, &rows, &Context::default())?, [[0, 2]]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub fn matching_rows(
    patterns: &Sequences,
    gaps: Gaps,
    rows: &Sequences,
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    map_matches(patterns, gaps, rows, context, |_, rows| rows.to_vec())
}

/// The weight of each class's rows that hold each pattern: a `patterns × classes` table.
///
/// ```
/// use seqlore_core::{Context, Sequences, ndarray::array};
/// use seqlore_mining::{Gaps, class_supports};
///
/// let (_, rows) = Sequences::from_chars(["acb", "ba", "ab"]);
/// let (patterns, context) = (Sequences::from_iter([[0, 1]]), Context::default());
/// let table = class_supports(&patterns, Gaps::ADJACENT, &rows, &[0, 0, 1], None, &context)?;
/// assert_eq!(table, array![[0.0, 1.0]]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub fn class_supports(
    patterns: &Sequences,
    gaps: Gaps,
    rows: &Sequences,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Array2<f64>> {
    labels::check(labels, rows.len())?;
    let units = Units::new(&weights::or_ones(weights, rows.len())?);
    let classes = labels::count(labels);
    let cells = patterns.len().saturating_mul(classes);
    context.check_memory::<[f64; 2]>(cells, "the table of supports", "ask for fewer patterns")?;
    let block_rows = (BLOCK_TOKENS * rows.len()).div_ceil(rows.token_count().max(1));
    let stage = context.stage("matching", rows.len());
    let mut table = Array2::zeros((patterns.len(), classes));
    for block in Vec::from_iter(0..rows.len()).chunks(block_rows.max(BLOCK_ROWS)) {
        let silent = context.silent();
        let supports = map_matches(patterns, gaps, &rows.select(block), &silent, |_, holders| {
            let mut supports = vec![0; classes];
            for row in holders.iter().map(|holder| block[0] + holder) {
                supports[labels[row]] += units.of_row[row];
            }
            supports
        })?;
        let cells = table.iter_mut().zip(supports.into_iter().flatten());
        cells.for_each(|(cell, support): (&mut f64, _)| *cell += units.weight(support));
        stage.advance(block.len())?;
    }
    Ok(table)
}

/// For each pattern, what `summarise` makes of its number and of the rows that hold it. Only one
/// such list of rows a thread exists at a time.
///
/// The time is that of one step along each distinct prefix, in the rows that hold that prefix.
pub fn map_matches<T: Send>(
    patterns: &Sequences,
    gaps: Gaps,
    rows: &Sequences,
    context: &Context,
    summarise: impl Fn(usize, &[usize]) -> T + Sync,
) -> Result<Vec<T>> {
    patterns.check_symbols()?;
    let mut used = vec![false; patterns.symbol_bound()];
    patterns.symbols().iter().for_each(|&symbol| used[symbol as usize] = true);
    let symbols = (0..).zip(used).filter_map(|(symbol, used)| used.then_some(symbol)).collect();
    let index = Index::new(rows, &vec![1; rows.len()], gaps, symbols)?;
    let (root, mut scratch) = (index.root(), index.scratch());
    let firsts = index.split(&root, index.extensions(&root, 1, &mut scratch), &mut scratch);
    let first = |symbol: Symbol| {
        let child = firsts.extensions.binary_search_by_key(&symbol, |e| index.symbol(e.code));
        child.map_or(&[][..], |child| firsts.cursors(child))
    };

    let mut order: Vec<usize> = (0..patterns.len()).collect();
    order.par_sort_unstable_by_key(|&pattern| &patterns[pattern]);
    let stage = context.stage("matching", patterns.len());
    let walk = |batch: &[usize]| {
        let (mut path, mut previous_head, mut hits) = (Path::default(), None, Vec::new());
        let mut summary = |&number: &usize| {
            hits.clear();
            if let Some((&head, tail)) = patterns[number].split_first() {
                if previous_head.replace(head) != Some(head) {
                    path = Path::default();
                }
                let codes = tail.iter().filter_map(|&symbol| index.code(symbol));
                hits.extend(rows_of(path.project(&index, first(head), codes)));
            } else {
                hits.extend(0..rows.len());
            }
            (number, summarise(number, &hits))
        };
        let summaries: Vec<(usize, T)> = batch.iter().map(&mut summary).collect();
        stage.advance(batch.len()).map(|()| summaries)
    };
    let batches: Vec<_> = order.par_chunks(BATCH).map(walk).collect::<Result<_>>()?;
    let mut summaries: Vec<Option<T>> = order.iter().map(|_| None).collect();
    batches.into_iter().flatten().for_each(|(number, summary)| summaries[number] = Some(summary));
    Ok(summaries.into_iter().flatten().collect())
}
