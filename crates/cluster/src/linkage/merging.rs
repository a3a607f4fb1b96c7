//! The merges of every linkage but single.
//!
//! No merge brings a cluster closer than the closer of its parts, so two clusters that are each
//! other's nearest can merge at any time. A *round* merges all such pairs in two passes along the
//! rows. Where there are too few to repay that, a *chain* of nearest neighbours finds them one
//! by one, which keeps the worst case quadratic.

use fearless_simd::{Level, dispatch};
use seqlore_core::{Condensed, Error, Result, Stage};

use super::Linkage;
use super::edges::Edge;
use super::triangle::{Nearest, Triangle, prefetch};

/// Two clusters that merge.
#[derive(Clone, Copy)]
struct Pair {
    /// The earlier slot, which the merged cluster takes.
    a: usize,
    b: usize,
    sizes: [f64; 2],
    cost: f64,
}

/// The cost between a merged pair and another cluster, from the costs to its parts and the other's
/// size. Rounding once, from f64, keeps equal costs equal and none below the lesser of the two.
trait Rule: Fn(&Pair, f32, f32, f64) -> f32 + Sync {}

impl<F: Fn(&Pair, f32, f32, f64) -> f32 + Sync> Rule for F {}

pub(super) fn edges(
    linkage: Linkage,
    triangle: Triangle,
    source: Option<&Condensed>,
    weights: &[f64],
    stage: &Stage,
) -> Result<Vec<Edge>> {
    let (first_rows, sizes) = ((0..weights.len()).collect(), weights.to_vec());
    let mut clusters = Clusters { triangle, first_rows, sizes, edges: Vec::new() };
    // Most rows weigh 1, and share these factors instead of dividing for each distance.
    let unit_factors: Vec<f64> = weights.iter().map(|&other| ward_factor(1.0, other)).collect();
    let nearest = clusters.sweep(
        #[inline(always)]
        |row, later| {
            if let Some(source) = source {
                later.copy_from_slice(source.after(row));
            }
            let own = weights[row];
            if own == 1.0 {
                to_ward_costs(linkage, later, unit_factors[row + 1..].iter().copied());
            } else {
                let factors = weights[row + 1..].iter().map(|&other| ward_factor(own, other));
                to_ward_costs(linkage, later, factors);
            }
        },
    );
    match linkage {
        Linkage::Ward | Linkage::WardD => {
            clusters.merge_all(nearest, stage, |pair: &Pair, x, y, w| {
                let ([wa, wb], x, y) = (pair.sizes, f64::from(x), f64::from(y));
                (((wa + w) * x + wb * y + w * (y - pair.cost)) / (wa + wb + w)) as f32
            })
        }
        Linkage::Average => clusters.merge_all(nearest, stage, |pair: &Pair, x, y, _| {
            let [wa, wb] = pair.sizes;
            ((wa * f64::from(x) + wb * f64::from(y)) / (wa + wb)) as f32
        }),
        _ => clusters.merge_all(nearest, stage, |_: &Pair, x: f32, y, _| x.max(y)),
    }
}

#[inline(always)]
fn ward_factor(own: f64, other: f64) -> f64 {
    2.0 * own * other / (own + other)
}

/// For Ward, the costs that would stand once the copies behind each weight had merged.
#[inline(always)]
fn to_ward_costs(linkage: Linkage, later: &mut [f32], factors: impl Iterator<Item = f64>) {
    if matches!(linkage, Linkage::Ward | Linkage::WardD) {
        for (value, factor) in later.iter_mut().zip(factors) {
            let distance = f64::from(*value);
            let cost = if linkage == Linkage::Ward { distance * distance } else { distance };
            *value = (factor * cost) as f32;
        }
    }
}

/// The clusters so far, in the order of their first rows. A slot of size 0 is free.
struct Clusters<'a> {
    triangle: Triangle<'a>,
    first_rows: Vec<usize>,
    sizes: Vec<f64>,
    edges: Vec<Edge>,
}

impl Clusters<'_> {
    fn merge_all(
        mut self,
        mut nearest: Nearest,
        stage: &Stage,
        rule: impl Rule,
    ) -> Result<Vec<Edge>> {
        while self.sizes.len() > 1 {
            let side = self.sizes.len();
            let mutual = (0..side).filter_map(|b| {
                let a = nearest.rows[b] as usize;
                (a < b && nearest.rows[a] as usize == b).then_some((a, b))
            });
            // The limit bounds the memory for the columns of a round.
            let mutual: Vec<_> = mutual.take(side.div_ceil(4)).collect();
            nearest = if mutual.len() * 48 >= side {
                stage.advance(mutual.len())?;
                self.round(&mutual, &rule)?
            } else {
                dispatch!(Level::new(), _ => self.chain(side.div_ceil(6), stage, &rule))?;
                self.sweep(|_, _| {})
            };
        }
        Ok(self.edges)
    }

    /// Edits each row in use, and drops the free slots.
    fn sweep(&mut self, edit: impl Fn(usize, &mut [f32]) + Sync) -> Nearest {
        let kept: Vec<bool> = self.sizes.iter().map(|&size| size > 0.0).collect();
        let mut flags = kept.iter();
        self.first_rows.retain(|_| flags.next() == Some(&true));
        self.sizes.retain(|&size| size > 0.0);
        self.triangle.sweep(&kept, edit)
    }

    /// Records a merge, and leaves the costs for the caller to update.
    fn join(&mut self, a: usize, b: usize) -> Result<Pair> {
        let (cost, sizes) = (self.triangle.0[a][b - a - 1], [self.sizes[a], self.sizes[b]]);
        if !cost.is_finite() {
            return Err(too_large());
        }
        self.edges.push(Edge::new(self.first_rows[a], self.first_rows[b], cost));
        (self.sizes[a], self.sizes[b]) = (sizes[0] + sizes[1], 0.0);
        Ok(Pair { a, b, sizes, cost: cost.into() })
    }

    fn round(&mut self, mutual: &[(usize, usize)], rule: &impl Rule) -> Result<Nearest> {
        let old_sizes = self.sizes.clone();
        let mut merges = Vec::new();
        for (&(a, b), between) in mutual.iter().zip(self.triangle.between(mutual)) {
            merges.push((self.join(a, b)?, between, &*std::mem::take(&mut self.triangle.0[b])));
        }
        merges.sort_unstable_by_key(|(pair, ..)| pair.a);
        let pairs: Vec<Pair> = merges.iter().map(|(pair, ..)| *pair).collect();
        let new_sizes = self.sizes.clone();
        Ok(self.sweep(
            #[inline(always)]
            |row, later| {
                prefetch(later);
                let mut next = pairs.partition_point(|pair| pair.a < row);
                if let Some((pair, between, beyond)) = merges.get(next).filter(|m| m.0.a == row) {
                    update(rule, pair, later, between, &old_sizes[row + 1..]);
                    update(
                        rule,
                        pair,
                        &mut later[pair.b - row..],
                        beyond,
                        &old_sizes[pair.b + 1..],
                    );
                    next += 1;
                }
                let size = new_sizes[row];
                for pair in &pairs[next..] {
                    let (a, b) = (pair.a - row - 1, pair.b - row - 1);
                    later[a] = rule(pair, later[a], later[b], size);
                }
            },
        ))
    }

    /// Makes `count` merges, which must leave at least one cluster.
    #[inline(always)]
    fn chain(&mut self, count: usize, stage: &Stage, rule: &impl Rule) -> Result<()> {
        let mut used: Vec<usize> = (0..self.sizes.len()).collect();
        let (mut chain, mut costs, mut other_costs) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..count {
            let mut top = chain.pop().unwrap_or(used[0]);
            let mut other_known = false;
            // Rounding can make a tie lead back to any link, not only to the last.
            let other = loop {
                self.read(top, &used, &mut costs);
                let next = first_least(&costs).ok_or_else(too_large)?;
                if chain.contains(&next) {
                    break chain.pop().unwrap_or(next);
                }
                chain.push(std::mem::replace(&mut top, next));
                std::mem::swap(&mut costs, &mut other_costs);
                other_known = true;
            };
            if !other_known {
                self.read(other, &used, &mut other_costs);
            }
            if other < top {
                std::mem::swap(&mut costs, &mut other_costs);
            }
            let pair = self.join(top.min(other), top.max(other))?;
            used.remove(used.partition_point(|&slot| slot < pair.b));
            update(rule, &pair, &mut costs, &other_costs, &self.sizes);
            for &slot in used.iter().take_while(|&&slot| slot < pair.a) {
                self.triangle.0[slot][pair.a - slot - 1] = costs[slot];
            }
            self.triangle.0[pair.a].copy_from_slice(&costs[pair.a + 1..]);
            stage.advance(1)?;
        }
        Ok(())
    }

    /// The costs from `slot` to every slot; those to itself and to free slots are infinite.
    #[inline(always)]
    fn read(&self, slot: usize, used: &[usize], costs: &mut Vec<f32>) {
        costs.clear();
        costs.resize(slot + 1, f32::INFINITY);
        for &earlier in used.iter().take_while(|&&earlier| earlier < slot) {
            costs[earlier] = self.triangle.0[earlier][slot - earlier - 1];
        }
        costs.extend_from_slice(self.triangle.0[slot]);
        for (cost, &size) in costs[slot..].iter_mut().zip(&self.sizes[slot..]) {
            *cost = if size > 0.0 { *cost } else { f32::INFINITY };
        }
    }
}

/// Turns the costs to the first of a pair into those to both, as far as `to_b` reaches.
#[inline(always)]
fn update(rule: &impl Rule, pair: &Pair, to_a: &mut [f32], to_b: &[f32], sizes: &[f64]) {
    for ((x, &y), &size) in to_a.iter_mut().zip(to_b).zip(sizes) {
        *x = rule(pair, *x, y, size);
    }
}

/// The place of the first least finite cost. Costs are not negative, so their bits sort as they do.
#[inline(always)]
fn first_least(costs: &[f32]) -> Option<usize> {
    let key = |(place, cost): (u64, &f32)| u64::from(cost.abs().to_bits()) << 32 | place;
    let place = (0..).zip(costs).map(key).fold(u64::MAX, u64::min) as u32 as usize;
    costs.get(place)?.is_finite().then_some(place)
}

fn too_large() -> Error {
    Error::data("the distances or weights are too large: scale them down")
}
