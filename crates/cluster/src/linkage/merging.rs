//! The merge loop of every linkage.
//!
//! Each row keeps a lower bound on its distances to later rows, which lie side by side in memory.
//! No linkage here brings a merged cluster closer than the closer of its parts, so the bounds
//! survive merges, and a row is scanned again only when its bound is the lowest.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use seqlore_core::labels::select;
use seqlore_core::{Condensed, Context, Error, Result};

use super::{Dendrogram, Linkage, Merge};

/// Merges between reports of progress.
const BATCH: usize = 64;

pub(super) fn agglomerate(
    linkage: Linkage,
    distances: Condensed,
    weights: &[f64],
    context: &Context,
) -> Result<Dendrogram> {
    let mut tree = Tree { nodes: (0..weights.len()).collect(), merges: Vec::new() };
    let weighted: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
    for row in (0..weights.len()).filter(|&row| weights[row] == 0.0) {
        let distance = |&other: &usize| distances.get(row, other);
        let nearest = weighted.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        tree.join(nearest.copied().unwrap_or(row), row, 0.0);
    }
    let fixed = tree.merges.len();

    let stage = context.stage("merging clusters", weighted.len() - 1);
    let mut matrix = Matrix::new(linkage, distances, weights, weighted);
    while matrix.alive.len() > 1 {
        let steps = BATCH.min(matrix.alive.len() - 1);
        for _ in 0..steps {
            let (a, b, value) =
                dispatch!(Level::new(), simd => matrix.merge_closest(simd, linkage))?;
            let value = f64::from(value);
            let height = if linkage == Linkage::Ward { value.sqrt() } else { value };
            tree.join(matrix.first_rows[a], matrix.first_rows[b], height);
        }
        stage.advance(steps)?;
        if matrix.alive.len() * 2 <= matrix.sizes.len() {
            matrix.compact();
        }
    }
    Ok(Dendrogram { merges: tree.merges, fixed })
}

struct Tree {
    /// The top node of the cluster that each row stands for.
    nodes: Vec<usize>,
    merges: Vec<Merge>,
}

impl Tree {
    fn join(&mut self, kept: usize, other: usize, height: f64) {
        let (a, b) = (self.nodes[kept], self.nodes[other]);
        self.nodes[kept] = self.nodes.len() + self.merges.len();
        self.merges.push(Merge { left: a.min(b), right: a.max(b), height });
    }
}

/// The distances between clusters. A cluster lives in the slot of its first row.
struct Matrix {
    values: Vec<f32>,
    /// The slots in use, in order.
    alive: Vec<usize>,
    first_rows: Vec<usize>,
    sizes: Vec<f64>,
    /// 0 for a slot in use and infinity for any other: adding it hides a column from a scan.
    hidden: Vec<f32>,
    bounds: Vec<f32>,
}

impl Matrix {
    fn new(linkage: Linkage, mut distances: Condensed, weights: &[f64], alive: Vec<usize>) -> Self {
        let hide = |&weight: &f64| if weight > 0.0 { 0.0 } else { f32::INFINITY };
        let hidden: Vec<f32> = weights.iter().map(hide).collect();
        let rows = distances.rows_mut().into_par_iter().enumerate().with_min_len(256);
        let bounds = rows.map(|(row, later)| {
            if weights[row] == 0.0 {
                return f32::INFINITY;
            }
            dispatch!(Level::new(), simd => {
                to_ward_costs(linkage, later, weights[row], &weights[row + 1..]);
                least(simd, later, &hidden[row + 1..])
            })
        });
        let bounds = bounds.collect();
        let (first_rows, sizes) = ((0..weights.len()).collect(), weights.to_vec());
        Self { values: distances.into_vec(), alive, first_rows, sizes, hidden, bounds }
    }

    /// Merges the closest pair, and gives its slots and its distance.
    #[inline(always)]
    fn merge_closest<S: Simd>(&mut self, simd: S, linkage: Linkage) -> Result<(usize, usize, f32)> {
        let (a, b, value) = self.closest(simd)?;
        let (wa, wb, gap) = (self.sizes[a], self.sizes[b], f64::from(value));
        // Rounding once from f64 keeps equal distances equal and the bounds true.
        match linkage {
            Linkage::Ward | Linkage::WardD => self.update(a, b, |x, y, w| {
                let (x, y) = (f64::from(x), f64::from(y));
                (((wa + w) * x + wb * y + w * (y - gap)) / (wa + wb + w)) as f32
            }),
            Linkage::Average => self.update(a, b, |x, y, _| {
                ((wa * f64::from(x) + wb * f64::from(y)) / (wa + wb)) as f32
            }),
            Linkage::Complete => self.update(a, b, |x, y, _| x.max(y)),
            Linkage::Single => self.update(a, b, |x, y, _| x.min(y)),
        }
        self.sizes[a] += wb;
        (self.hidden[b], self.bounds[b]) = (f32::INFINITY, f32::INFINITY);
        Ok((a, b, value))
    }

    #[inline(always)]
    fn closest<S: Simd>(&mut self, simd: S) -> Result<(usize, usize, f32)> {
        let too_large = || Error::data("the distances or weights are too large: scale them down");
        let side = self.sizes.len();
        loop {
            let bound = least(simd, &self.bounds, &self.hidden);
            let a = position(simd, &self.bounds, &self.hidden, bound).ok_or_else(too_large)?;
            let later = &self.values[start(side, a)..start(side, a + 1)];
            let hidden = &self.hidden[a + 1..];
            let value = least(simd, later, hidden);
            if value <= bound {
                let offset = position(simd, later, hidden, value).ok_or_else(too_large)?;
                return Ok((a, a + 1 + offset, value));
            }
            self.bounds[a] = value;
        }
    }

    /// Frees slot `b`, and gives slot `a` the distances `rule(to a, to b, size of the other)`.
    #[inline(always)]
    fn update(&mut self, a: usize, b: usize, rule: impl Fn(f32, f32, f64) -> f32) {
        let Self { values, alive, sizes, .. } = self;
        let side = sizes.len();
        let at = |low: usize, high: usize| start(side, low) + high - low - 1;
        let rank = |slot: usize| alive.partition_point(|&other| other < slot);
        let (rank_a, rank_b) = (rank(a), rank(b));
        for &k in &alive[..rank_a] {
            values[at(k, a)] = rule(values[at(k, a)], values[at(k, b)], sizes[k]);
        }
        for &k in &alive[rank_a + 1..rank_b] {
            values[at(a, k)] = rule(values[at(a, k)], values[at(k, b)], sizes[k]);
        }
        let (before, from_b) = values.split_at_mut(start(side, b));
        let from_a = &mut before[at(a, b) + 1..start(side, a + 1)];
        for ((x, &y), &size) in from_a.iter_mut().zip(&*from_b).zip(&sizes[b + 1..]) {
            *x = rule(*x, y, size);
        }
        alive.remove(rank_b);
    }

    /// Drops the free slots, so that scans are shorter and more of the matrix stays in cache.
    fn compact(&mut self) {
        let (side, mut end) = (self.sizes.len(), 0);
        for (rank, &row) in self.alive.iter().enumerate() {
            let first = start(side, row);
            for &column in &self.alive[rank + 1..] {
                self.values[end] = self.values[first + column - row - 1];
                end += 1;
            }
        }
        self.first_rows = select(&self.first_rows, &self.alive);
        self.sizes = select(&self.sizes, &self.alive);
        self.bounds = select(&self.bounds, &self.alive);
        self.hidden = vec![0.0; self.alive.len()];
        self.alive = (0..self.alive.len()).collect();
    }
}

/// Where the distances from `slot` to the later slots begin.
#[inline(always)]
fn start(side: usize, slot: usize) -> usize {
    slot * (2 * side - slot - 1) / 2
}

/// For Ward, the costs that would stand once the copies behind each weight had merged.
#[inline(always)]
fn to_ward_costs(linkage: Linkage, later: &mut [f32], own: f64, weights: &[f64]) {
    if matches!(linkage, Linkage::Ward | Linkage::WardD) {
        for (value, &other) in later.iter_mut().zip(weights) {
            let distance = f64::from(*value);
            let cost = if linkage == Linkage::Ward { distance * distance } else { distance };
            *value = (2.0 * own * other / (own + other) * cost) as f32;
        }
    }
}

/// The least value that is not hidden.
#[inline(always)]
fn least<S: Simd>(simd: S, values: &[f32], hidden: &[f32]) -> f32 {
    let ((values, rest), (hidden, hidden_rest)) = (values.as_chunks(), hidden.as_chunks());
    let mut least = f32x16::splat(simd, f32::INFINITY);
    for (&values, &hidden) in values.iter().zip(hidden) {
        least = least.min(f32x16::load_array(simd, values) + f32x16::load_array(simd, hidden));
    }
    rest.iter().zip(hidden_rest).fold(least.reduce_min(), |least, (v, h)| least.min(v + h))
}

/// The first place that holds the finite `target` and is not hidden.
#[inline(always)]
fn position<S: Simd>(simd: S, values: &[f32], hidden: &[f32], target: f32) -> Option<usize> {
    let mut first = 0;
    for (&values, &hidden) in values.as_chunks().0.iter().zip(hidden.as_chunks().0) {
        let shown = f32x16::load_array(simd, values) + f32x16::load_array(simd, hidden);
        if shown.simd_eq(target).any_true() {
            break;
        }
        first += 16;
    }
    (first..values.len()).find(|&i| values[i] + hidden[i] == target).filter(|_| target.is_finite())
}
