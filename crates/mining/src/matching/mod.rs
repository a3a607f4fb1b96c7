//! Matches many patterns against many rows, sharing the work on common prefixes.

mod band;
mod scan;
mod sums;
mod trie;

use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences, Symbol};

pub(crate) use self::band::Band;
pub(crate) use self::scan::{Quantity, scanner};
pub use self::sums::class_supports;
pub(crate) use self::sums::{Parts, Sums, support_table};
pub(crate) use self::trie::Trie;
use crate::index::{Index, Path, rows_of};
use crate::{Database, Gaps};

/// Patterns in one piece of parallel work.
const BATCH: usize = 128;

/// For each pattern, the rows that hold it, in order. [`Gaps::find`] gives the positions.
///
/// ```
/// use seqlore_mining::{Context, Gaps, Sequences, matching_rows};
///
/// let (_, rows) = Sequences::from_chars(["acb", "ba", "ab"]);
/// let patterns = Sequences::from_iter([[0, 1]]);
/// assert_eq!(matching_rows(&patterns, Gaps::ANY, &rows, &Context::default())?, [[0, 2]]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
pub fn matching_rows(
    patterns: &Sequences,
    gaps: Gaps,
    rows: &Sequences,
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    Database::new(rows, None).matching_rows(patterns, gaps, context)
}

/// For each pattern, what `summarise` makes of its number and of the rows that hold it. Only one
/// such list of rows a thread exists at a time.
///
/// The time is that of one step along each distinct prefix, in the rows that hold that prefix.
pub(crate) fn map_matches<T: Send>(
    patterns: &Sequences,
    gaps: Gaps,
    Database { rows, reach, .. }: Database,
    context: &Context,
    summarise: impl Fn(usize, &[usize]) -> T + Sync,
) -> Result<Vec<T>> {
    patterns.check_symbols()?;
    let mut used = vec![false; patterns.symbol_bound()];
    patterns.symbols().iter().for_each(|&symbol| used[symbol as usize] = true);
    let symbols = (0..).zip(used).filter_map(|(symbol, used)| used.then_some(symbol)).collect();
    let index = Index::new(rows, reach, &vec![1; rows.len()], gaps, symbols)?;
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
