//! Whether the data holds separate groups, or the clusters only divide a continuum.

mod axes;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use seqlore_core::weights::{Sample, or_ones};
use seqlore_core::{Context, Error, Result, Sequences, labels};
use seqlore_segment::Nucleotides;
use serde::Serialize;

use self::axes::{Axes, VIEWS};
use crate::NOISE;

/// The sample holds about this many tokens at most, in no fewer rows than `FEWEST_ROWS`.
const MOST_TOKENS: usize = 1 << 20;
const FEWEST_ROWS: usize = 400;
const MOST_ROWS: usize = 20_000;

/// Copies of a row count only as far as it has this many parts of all the weight, so that repeating
/// every row makes no groups, but a few very common rows do.
const WEIGHT_PARTS: f64 = 128.0;

/// Only the largest clusters are tested.
const MOST_TESTED: usize = 24;

/// The share of a cluster's rows that is trimmed from each end of its peak.
const TRIMMED: f64 = 0.09;

/// A valley has at most this share of the density on either side.
const DEPTH: f64 = 0.75;

/// The p-value below which a valley counts. It is strict, as many places and views are searched.
const LEVEL: f64 = 1e-3;

/// A view whose first p-value is above this is given up. Otherwise the rows are dealt twice more,
/// and the median decides, so that the verdict does not hang on one deal.
const PROMISING: f64 = 0.03;

/// Whether a valley parts some cluster from the other rows.
///
/// The rows are dealt into two halves. Each half gives an axis from the other rows towards a
/// cluster, and the rows of the other half are placed on it, so that a clustering cannot make its
/// own evidence. One population has a single peak there, however its tokens depend on each other
/// and wherever it was cut. There are axes for length, timing, and n-grams of six lengths.
///
/// ```
/// use seqlore_clustering::{Baseline, Context, Sequences};
///
/// let careers = |switches: Vec<usize>| -> Sequences {
///     switches.into_iter().map(|at| [vec![0; at], vec![1; 200 - at]].concat()).collect()
/// };
/// let (halves, context) = (Vec::from_iter((0..80).map(|row| row / 40)), Context::default());
/// let early_or_late = careers((10..50).chain(150..190).collect());
/// assert!(Baseline::test(&early_or_late, &halves, None, &context)?.has_structure);
/// let any_time = careers((60..140).collect());
/// assert!(!Baseline::test(&any_time, &halves, None, &context)?.has_structure);
/// # Ok::<(), seqlore_clustering::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Whether there are separate groups. If not, the clusters only divide a continuum, or have too
    /// few rows to tell.
    pub has_structure: bool,
    /// The view in which a valley or the method's own gap was found, such as `2-grams`.
    pub view: Option<String>,
    /// The p-value of that [valley](seqlore_stats::valley), or else the least of all valleys.
    pub p_value: f64,
    /// The distinct rows that were tested.
    pub rows: usize,
}

/// The rows that are tested, in the order of their clusters.
struct Tested {
    rows: Sequences,
    labels: Vec<usize>,
    distinct: usize,
}

impl Baseline {
    /// Tests the `clusters` of distinct `rows`, on a sample of about a million tokens. A group of
    /// which the sample holds under ten rows can go unseen, unless there are several such.
    pub fn test(
        rows: &Sequences,
        clusters: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        Self::test_as(rows, None, clusters, weights, context)
    }

    /// As [`test`](Self::test), for rows that may be `nucleotides`. Their strand, their spelling and
    /// their ambiguous bases then make no groups.
    pub fn test_as(
        rows: &Sequences,
        nucleotides: Option<Nucleotides>,
        clusters: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        labels::check_clusters(clusters, rows.len())?;
        rows.check_symbols()?;
        let stage = context.stage("looking for valleys", VIEWS.len());
        let context = &context.derive("baseline", 0).silent();
        let sample = Tested::draw(rows, clusters, &or_ones(weights, rows.len())?, context)?;
        let tested = sample.largest_clusters();
        let mut least = 1.0;
        for view in VIEWS.into_iter().filter(|view| view.suits(nucleotides) && !tested.is_empty()) {
            let axes = Axes::new(view, &sample, nucleotides, context)?;
            let of_deal = |deal: usize| {
                let context = &context.derive("deal", deal);
                let halves = sample.deal(context);
                let places =
                    tested.par_iter().map(|&cluster| axes.places(cluster, &halves, context));
                least_p_value(&places.collect::<Vec<_>>(), &tested, &sample.labels)
            };
            let mut p_value = of_deal(0)?;
            if p_value < PROMISING {
                let mut three = [p_value, of_deal(1)?, of_deal(2)?];
                three.sort_unstable_by(f64::total_cmp);
                p_value = three[1];
            }
            if p_value < LEVEL {
                let view = Some(view.to_string());
                return Ok(Self { has_structure: true, view, p_value, rows: sample.distinct });
            }
            least = p_value.min(least);
            stage.advance(1)?;
        }
        Ok(Self { has_structure: false, view: None, p_value: least, rows: sample.distinct })
    }

    /// Takes a [gap](crate::Details::gap) that the method found for evidence too.
    pub(crate) fn or_gap(self, gap: Option<&str>) -> Self {
        let view = self.view.or(gap.map(str::to_owned));
        Self { has_structure: view.is_some(), view, ..self }
    }
}

/// The least p-value of each `tested` cluster's valley, allowing for their number, and of one test
/// of them all, since many small clusters are evidence together.
fn least_p_value(places: &[Vec<f64>], tested: &[usize], labels: &[usize]) -> Result<f64> {
    let alone = places.par_iter().zip(tested).map(|(places, &cluster)| {
        let members = places.iter().zip(labels).filter(|(_, label)| **label == cluster);
        valley_below(members.map(|(&place, _)| place).collect(), places)
    });
    let least = alone.try_reduce(|| 1.0, |a, b| Ok(a.min(b)))?;

    // Where there are groups, a row lies far along one axis and not along the runner-up.
    let (mut members, mut pooled) = (Vec::new(), Vec::new());
    for (row, label) in labels.iter().enumerate() {
        let mut of_row: Vec<f64> = places.iter().map(|places| places[row]).collect();
        of_row.sort_unstable_by(|a, b| b.total_cmp(a));
        members.extend(of_row.first().filter(|_| tested.contains(label)));
        pooled.extend(of_row.into_iter().take(2));
    }
    Ok(valley_below(members, &pooled)?.min(least * tested.len().max(1) as f64))
}

/// The p-value for a valley in `all` the places below the peak of the `members`.
fn valley_below(mut members: Vec<f64>, all: &[f64]) -> Result<f64> {
    members.sort_unstable_by(f64::total_cmp);
    let trimmed = (TRIMMED * members.len() as f64) as usize;
    // Two or three rows lie close together by chance too often to be a peak.
    let [low, _, _, .., high] = members[trimmed..members.len() - trimmed] else { return Ok(1.0) };
    seqlore_stats::valley(all, low..=high, DEPTH).map_err(|error| Error::Other(error.into()))
}

impl Tested {
    fn draw(
        rows: &Sequences,
        clusters: &[usize],
        weights: &[f64],
        context: &Context,
    ) -> Result<Self> {
        let affordable = MOST_TOKENS * rows.len() / rows.token_count().max(1);
        let drawn = Sample::draw(weights, affordable.clamp(FEWEST_ROWS, MOST_ROWS), context)?.rows;
        let total: f64 = weights.iter().sum();
        let mut order = Vec::new();
        for &row in &drawn {
            let copies = weights[row].min(weights[row] / total * WEIGHT_PARTS) as usize;
            order.extend(std::iter::repeat_n(row, copies.max(1)));
        }
        order.sort_by_key(|&row| clusters[row]);

        let longest = if affordable < drawn.len() { MOST_TOKENS / drawn.len() } else { usize::MAX };
        Ok(Self {
            rows: order.iter().map(|&row| &rows[row][..rows[row].len().min(longest)]).collect(),
            labels: labels::select(clusters, &order),
            distinct: drawn.len(),
        })
    }

    /// Deals the rows in turn, cluster by cluster, which halves even the smallest.
    fn deal(&self, context: &Context) -> [Vec<usize>; 2] {
        let mut order = Vec::from_iter(0..self.labels.len());
        order.shuffle(&mut context.rng());
        order.sort_by_key(|&row| self.labels[row]);
        [0, 1].map(|half| order.iter().copied().skip(half).step_by(2).collect())
    }

    /// The largest clusters that have a row in each half, and others in each to be set against.
    fn largest_clusters(&self) -> Vec<usize> {
        let mut clusters: Vec<&[usize]> = self.labels.chunk_by(usize::eq).collect();
        clusters.retain(|rows| {
            rows[0] != NOISE && rows.len() >= 2 && self.labels.len() - rows.len() >= 3
        });
        clusters.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        clusters.iter().take(MOST_TESTED).map(|rows| rows[0]).collect()
    }
}
