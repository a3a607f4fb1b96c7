//! The search for swaps of a medoid with another row.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::bands::{Band, LANES};
use seqlore_core::{Condensed, Context, Result, labels};

use super::KMedoidsFit;

/// Bands of candidates that are tried, on all threads, against the same medoids.
const WAVE: usize = 8;

/// Swaps that turn out stale before the rest of a wave is left to the next sweep.
const PATIENCE: usize = 4;

/// Swaps until a whole sweep over the rows finds nothing to gain.
pub(super) fn improve(
    distances: &Condensed,
    medoids: Vec<usize>,
    weights: &[f64],
    context: &Context,
) -> Result<KMedoidsFit> {
    let mut search = Search::new(distances, medoids, weights);
    let bands: Vec<usize> = (0..distances.len()).step_by(LANES).collect();
    let waves = bands.chunks(WAVE);
    let mut idle = 0;
    for wave in waves.clone().cycle() {
        context.check()?;
        idle = if search.try_wave(wave) { 0 } else { idle + 1 };
        if idle == waves.len() {
            break;
        }
    }

    search.medoids.sort_unstable();
    let search = Search::new(distances, search.medoids, weights);
    let mut labels: Vec<usize> = search.closest.iter().map(|[nearest, _]| nearest.slot).collect();
    search.medoids.iter().enumerate().for_each(|(slot, &row)| labels[row] = slot);
    Ok(KMedoidsFit { labels, cost: search.cost(), medoids: search.medoids })
}

/// A row's distance to the medoid in one slot.
#[derive(Clone, Copy)]
struct Link {
    slot: usize,
    distance: f32,
}

/// Putting `row` into `slot` changes the cost by `change`.
struct Swap {
    row: usize,
    slot: usize,
    change: f64,
}

struct Search<'a> {
    distances: &'a Condensed,
    weights: &'a [f64],
    medoids: Vec<usize>,
    /// Each row's nearest and second nearest medoid.
    closest: Vec<[Link; 2]>,
}

impl<'a> Search<'a> {
    fn new(distances: &'a Condensed, medoids: Vec<usize>, weights: &'a [f64]) -> Self {
        let closest = (0..distances.len()).map(|row| closest(distances, &medoids, row)).collect();
        Self { distances, weights, medoids, closest }
    }

    fn cost(&self) -> f64 {
        let costs = self.closest.iter().zip(self.weights);
        costs.map(|([nearest, _], weight)| weight * f64::from(nearest.distance)).sum()
    }

    /// Makes the good swaps among the bands that begin at `firsts`, and says if there was one.
    fn try_wave(&mut self, firsts: &[usize]) -> bool {
        // A gain within rounding error could be undone and made again for ever.
        let enough = -1e-10 * self.cost();
        let of_band = |&first: &usize| {
            let band = Band::new(self.distances, first);
            dispatch!(Level::new(), _ => {
                let mut changes = Changes::<LANES>::new(self);
                band.for_each_column(#[inline(always)] |row, distances| changes.add(row, distances));
                band.rows.clone().enumerate().map(|(lane, row)| changes.best(lane, row)).collect::<Vec<_>>()
            })
        };
        let mut swaps: Vec<Swap> = firsts.par_iter().flat_map_iter(of_band).collect();
        swaps.retain(|swap| swap.change < enough && self.weights[swap.row] > 0.0);
        swaps.sort_by(|a, b| a.change.total_cmp(&b.change));

        let (mut replaced, mut stale) = (Vec::new(), 0);
        for Swap { row, slot, .. } in swaps {
            // Candidates for one slot mostly promise the same gain, which only one can deliver.
            if stale == PATIENCE || replaced.contains(&slot) {
                continue;
            }
            let to_row: Vec<f32> =
                (0..self.weights.len()).map(|i| self.distances.get(i, row)).collect();
            let mut changes = Changes::<1>::new(self);
            to_row
                .iter()
                .enumerate()
                .for_each(|(other, &distance)| changes.add(other, &[distance]));
            let swap = changes.best(0, row);
            if swap.change < enough {
                self.make(&swap, &to_row);
                replaced.push(swap.slot);
            } else {
                stale += 1;
            }
        }
        !replaced.is_empty()
    }

    fn make(&mut self, &Swap { row, slot, .. }: &Swap, to_row: &[f32]) {
        self.medoids[slot] = row;
        for (other, (links, &distance)) in self.closest.iter_mut().zip(to_row).enumerate() {
            if links.iter().any(|link| link.slot == slot) {
                *links = closest(self.distances, &self.medoids, other);
            } else {
                offer(links, Link { slot, distance });
            }
        }
    }
}

fn closest(distances: &Condensed, medoids: &[usize], row: usize) -> [Link; 2] {
    let mut links = [Link { slot: 0, distance: f32::INFINITY }; 2];
    for (slot, &medoid) in medoids.iter().enumerate() {
        offer(&mut links, Link { slot, distance: distances.get(row, medoid) });
    }
    links
}

fn offer(links: &mut [Link; 2], link: Link) {
    if link.distance < links[0].distance {
        *links = [link, links[0]];
    } else if link.distance < links[1].distance {
        links[1] = link;
    }
}

/// What `N` candidates would each do to the cost.
struct Changes<'a, const N: usize> {
    search: &'a Search<'a>,
    /// The change from adding the candidate.
    added: [f64; N],
    /// For each slot, the further change from then removing its medoid.
    removed: Vec<[f64; N]>,
}

impl<'a, const N: usize> Changes<'a, N> {
    fn new(search: &'a Search) -> Self {
        Self { search, added: [0.0; N], removed: vec![[0.0; N]; search.medoids.len()] }
    }

    #[inline(always)]
    fn add(&mut self, row: usize, to_candidates: &[f32; N]) {
        let ([nearest, second], weight) = (self.search.closest[row], self.search.weights[row]);
        let (mut added, mut removed) = (self.added, self.removed[nearest.slot]);
        for (lane, distance) in to_candidates.iter().enumerate() {
            let with_both = f64::from(distance.min(nearest.distance));
            added[lane] += weight * (with_both - f64::from(nearest.distance));
            removed[lane] += weight * (f64::from(distance.min(second.distance)) - with_both);
        }
        (self.added, self.removed[nearest.slot]) = (added, removed);
    }

    fn best(&self, lane: usize, row: usize) -> Swap {
        let slot = labels::argmax(self.removed.iter().map(|removed| -removed[lane]));
        Swap { row, slot, change: self.added[lane] + self.removed[slot][lane] }
    }
}
