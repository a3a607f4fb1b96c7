//! Sums over the rows of each class that hold each pattern.

use rayon::prelude::*;
use seqlore_core::ndarray::Array2;
use seqlore_core::{Context, Result, Sequences, Symbol, labels, weights};

use super::{Band, Quantity, Trie, scanner};
use crate::Gaps;
use crate::units::Units;

/// The tokens in one piece of parallel work.
const PART_TOKENS: usize = 1 << 15;
/// The sums that wait to be added up, and the most parts that they come from.
const WAITING_SUMS: usize = 1 << 22;
const WAITING_PARTS: usize = 512;

/// Over the rows that hold a pattern: their weight, and the weighted sums of a [`Quantity`] and of
/// its square.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sums {
    pub(crate) weight: f64,
    pub(crate) values: f64,
    pub(crate) squares: f64,
}

impl std::ops::AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.values += other.values;
        self.squares += other.squares;
    }
}

/// The weight of each class's rows that hold each pattern: a `patterns × classes` table.
///
/// Patterns share the work on their common prefixes. Without limits on gaps, 64 rows are matched
/// at once.
///
/// ```
/// use seqlore_mining::{Context, Gaps, Sequences, class_supports, ndarray::array};
///
/// let (_, rows) = Sequences::from_chars(["acb", "ba", "ab"]);
/// let (patterns, context) = (Sequences::from_iter([[0, 1]]), Context::default());
/// let table = class_supports(&patterns, Gaps::ADJACENT, &rows, &[0, 0, 1], None, &context)?;
/// assert_eq!(table, array![[0.0, 1.0]]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
pub fn class_supports(
    patterns: &Sequences,
    gaps: Gaps,
    rows: &Sequences,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Array2<f64>> {
    gaps.check()?;
    labels::check(labels, rows.len())?;
    let units = Units::new(&weights::or_ones(weights, rows.len())?);
    let weights: Vec<f64> = units.of_row.iter().map(|&count| units.weight(count)).collect();
    let mut table = support_table(patterns.len(), labels::count(labels), context)?;
    let rows = patterns.numbering().translate(rows)?;
    let parts = Parts::new(&rows, labels, &weights);
    let add = |cell: &mut f64, sums: Sums| *cell += sums.weight;
    parts.add_up(
        &Trie::new(patterns.iter()),
        gaps,
        Quantity::Presence,
        &mut table,
        add,
        context,
    )?;
    Ok(table)
}

/// A table of zeros, if there is room for it.
pub(crate) fn support_table(
    patterns: usize,
    classes: usize,
    context: &Context,
) -> Result<Array2<f64>> {
    let cells = patterns.saturating_mul(classes);
    context.check_memory::<f64>(cells, "the table of supports", "ask for fewer patterns")?;
    Ok(Array2::zeros((patterns, classes)))
}

/// Rows cut into parts of one class each. The cuts and the order of the sums depend on the rows
/// alone.
pub(crate) struct Parts<'a> {
    rows: &'a Sequences,
    weights: &'a [f64],
    /// Each class's rows, by weight.
    members: Vec<Vec<usize>>,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(rows: &'a Sequences, labels: &[usize], weights: &'a [f64]) -> Self {
        let mut members = labels::members(labels);
        for rows in &mut members {
            rows.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        }
        Self { rows, weights, members }
    }

    /// Has `add` put each part's sums into a `patterns × classes` table.
    pub(crate) fn add_up<T>(
        &self,
        trie: &Trie,
        gaps: Gaps,
        quantity: Quantity,
        table: &mut Array2<T>,
        add: impl Fn(&mut T, Sums),
        context: &Context,
    ) -> Result<()> {
        let size = (PART_TOKENS * self.rows.len()).div_ceil(self.rows.token_count().max(1));
        let size = size.max(1).next_multiple_of(Band::ROWS);
        let parts: Vec<(usize, &[usize])> = (self.members.iter().enumerate())
            .flat_map(|(class, rows)| rows.chunks(size).map(move |part| (class, part)))
            .collect();
        let stage = context.stage("matching", self.rows.len());
        let sum = |&(_, part): &(usize, &[usize])| {
            stage.advance(part.len()).map(|()| self.sums(part, trie, gaps, quantity))
        };
        for parts in parts.chunks((WAITING_SUMS / trie.node_count()).clamp(2, WAITING_PARTS)) {
            let sums: Vec<Vec<Sums>> = parts.par_iter().map(sum).collect::<Result<_>>()?;
            for (&(class, _), sums) in parts.iter().zip(sums) {
                let cells = table.column_mut(class).into_iter().zip(trie.nodes());
                cells.for_each(|(cell, &node)| add(cell, sums[node as usize]));
            }
        }
        Ok(())
    }

    /// The sums of each node.
    fn sums(&self, part: &[usize], trie: &Trie, gaps: Gaps, quantity: Quantity) -> Vec<Sums> {
        let rows: Vec<&[Symbol]> = part.iter().map(|&row| &self.rows[row]).collect();
        let weights = labels::select(self.weights, part);
        let mut sums = vec![Sums::default(); trie.node_count()];
        if (gaps, quantity) != (Gaps::ANY, Quantity::Presence) {
            let mut scan = scanner(trie, gaps, quantity);
            for (row, &weight) in rows.iter().zip(&weights) {
                for &(node, value) in scan.matches(row) {
                    let values = weight * value;
                    sums[node] += Sums { weight, values, squares: values * value };
                }
            }
            return sums;
        }
        let mut band = Band::new(trie);
        for (rows, weights) in rows.chunks(Band::ROWS).zip(weights.chunks(Band::ROWS)) {
            let mut lanes_left = u64::MAX;
            let lanes_of = |equal: &[f64]| {
                let rest = lanes_left.unbounded_shl(equal.len() as u32);
                (std::mem::replace(&mut lanes_left, rest) & !rest, equal[0])
            };
            let by_weight: Vec<(u64, f64)> = weights.chunk_by(f64::eq).map(lanes_of).collect();
            band.walk(rows, |node, hits| {
                let count = |lanes: u64| f64::from((hits & lanes).count_ones());
                let weight = by_weight.iter().map(|&(lanes, each)| count(lanes) * each).sum();
                sums[node] += Sums { weight, values: weight, squares: weight };
            });
        }
        sums
    }
}
