//! Plots of how far apart clusters lie.

use seqlore_cluster::classical_scaling;
use seqlore_core::weights::{self, Sampler};
use seqlore_core::{Condensed, Context, Error, Result, labels};

use super::Plot;
use super::axis::{Axis, level, quantiles, under};
use super::plot::{steps, stretched};
use crate::markup::{Markup, markup};
use crate::palette::{OTHER, Palette, RULE};

const MOST_POINTS: usize = 1000;
const COLUMNS: usize = 600;
const SIZE: [f64; 2] = [460.0, 320.0];

/// Rows that were compared in pairs, and what follows for each.
#[derive(Clone, Copy, Debug)]
pub struct Compared<'a> {
    /// The distances between them.
    pub distances: &'a Condensed,
    /// The cluster of each.
    pub labels: &'a [usize],
    /// The weight of each.
    pub weights: &'a [f64],
    /// The silhouette of each.
    pub silhouettes: &'a [f64],
}

impl Compared<'_> {
    pub(super) fn check(&self) -> Result<()> {
        let rows = self.distances.len();
        Error::check_len("labels", self.labels.len(), rows)?;
        Error::check_len("silhouettes", self.silhouettes.len(), rows)?;
        weights::or_ones(Some(self.weights), rows).map(drop)
    }
}

/// A 2-D map by classical scaling, with a dot's area growing with its weight. Past 1,000 rows it
/// shows a sample drawn by weight, so its time does not grow with the matrix.
pub fn map(compared: &Compared, clusters: &Palette, context: &Context) -> Result<Plot> {
    compared.check()?;
    let context = &context.derive("map", 0).silent();
    let (rows, weights) = sample(compared.weights, context)?;
    let distances =
        Condensed::from_fn(rows.len(), |i, j| compared.distances.get(rows[i], rows[j]))?;
    let places = classical_scaling(&distances, 2, Some(&weights), context)?;
    let [across, up] = [0, 1].map(|axis| {
        let values = places.column(axis).mapv(f64::from);
        if values.iter().all(|&value| value == 0.0) {
            Axis::new(-1.0, 1.0)
        } else {
            Axis::over(values)
        }
    });
    let place = |at: usize| {
        let (x, y) = (across.x(places[[at, 0]].into()), up.y(places[[at, 1]].into()));
        [6.0 + 0.88 * x, 8.0 + 0.87 * y]
    };

    let colour = |at: usize| clusters.colour(compared.labels[rows[at]]);
    let mean = weights.iter().sum::<f64>() / rows.len() as f64;
    let usual = if rows.len() > 300 { 2.6 } else { 4.5 };
    // Grey and heavy dots go underneath.
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by(|&a, &b| {
        (colour(a) != OTHER).cmp(&(colour(b) != OTHER)).then(weights[b].total_cmp(&weights[a]))
    });
    let dots = order.iter().map(|&at| {
        let ([x, y], radius) = (place(at), (usual * (weights[at] / mean).sqrt()).clamp(2.2, 14.0));
        markup!(r#"<circle cx="{}%" cy="{}%" r="{}" fill="{}"/>"#, x, y, radius, colour(at))
    });
    let mut body = markup!(
        r#"<rect width="100%" height="100%" rx="4" fill="none" stroke="{}"/><g fill-opacity=".7">{}</g>"#,
        RULE,
        dots.collect::<Markup>()
    );

    let mut taken: Vec<[f64; 2]> = Vec::new();
    for &cluster in clusters.coloured() {
        let own = (0..rows.len()).filter(|&at| compared.labels[rows[at]] == cluster);
        let own: Vec<_> = own.map(|at| (place(at), weights[at])).collect();
        if let Some([x, y]) = free_spot(&own, &taken) {
            taken.push([x, y]);
            body += markup!(
                r##"<text x="{}%" y="{}%" dy="-8" text-anchor="middle" font-size="14" font-weight="bold" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke">{}</text>"##,
                x,
                y,
                cluster + 1
            );
        }
    }
    Ok(Plot::fluid("Map", SIZE, [8.0, 1.0, 8.0, 1.0], body).with_legend(clusters.legend()))
}

/// The rows to draw, and the weight that each stands for.
fn sample(weights: &[f64], context: &Context) -> Result<(Vec<usize>, Vec<f64>)> {
    if weights.len() <= MOST_POINTS {
        return Ok(weights.iter().copied().enumerate().filter(|row| row.1 > 0.0).unzip());
    }
    let rows = Sampler::new(weights)?.sample(MOST_POINTS, &mut context.rng()).rows;
    let rate = MOST_POINTS as f64 / weights.iter().sum::<f64>();
    let over_chance_of_a_hit = |&row: &usize| weights[row] / -(-rate * weights[row]).exp_m1();
    let stands_for = rows.iter().map(over_chance_of_a_hit).collect();
    Ok((rows, stands_for))
}

/// The point nearest the weighted centre of `points` at which a label covers no `taken` one.
fn free_spot(points: &[([f64; 2], f64)], taken: &[[f64; 2]]) -> Option<[f64; 2]> {
    let total: f64 = points.iter().map(|point| point.1).sum();
    let [x, y] = [0, 1].map(|axis| points.iter().map(|(at, w)| at[axis] * w / total).sum::<f64>());
    let is_free = |at: &[f64; 2]| {
        taken.iter().all(|other| (at[0] - other[0]).abs() > 8.0 || (at[1] - other[1]).abs() > 6.0)
    };
    let off_centre = |at: &[f64; 2]| (at[0] - x).hypot(at[1] - y);
    points
        .iter()
        .map(|point| point.0)
        .filter(is_free)
        .min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))
}

/// The silhouettes of the rows, by cluster and falling within each, in 600 columns of equal weight.
/// Noise is left out.
pub fn silhouettes(compared: &Compared, clusters: &Palette) -> Result<Plot> {
    compared.check()?;
    let Compared { labels, weights, silhouettes, .. } = *compared;
    let mut order: Vec<usize> =
        (0..labels.len()).filter(|&row| labels[row] != labels::NOISE).collect();
    if order.is_empty() {
        return Err(Error::data("no row is in a cluster"));
    }
    order.sort_by(|&a, &b| {
        labels[a].cmp(&labels[b]).then(silhouettes[b].total_cmp(&silhouettes[a]))
    });
    let columns = labels::select(&order, &quantiles(&labels::select(weights, &order), COLUMNS));
    let tenths = columns.iter().map(|&row| silhouettes[row] * 10.0);
    let up = Axis::over(tenths.flat_map(|value| [0.0, value.floor() / 10.0, value.ceil() / 10.0]))
        .finer(0.2);

    let (mut areas, mut numbers, mut first) = (Markup::default(), Markup::default(), 0);
    for rows in columns.chunk_by(|&a, &b| labels[a] == labels[b]) {
        let cluster = labels[rows[0]];
        let heights: Vec<f64> = rows.iter().map(|&row| up.y(silhouettes[row])).collect();
        areas += steps(first, &heights, up.y(0.0), clusters.colour(cluster));
        let number = (cluster + 1).to_string();
        if rows.len() >= 18 * number.len() {
            numbers +=
                under((2 * first + rows.len()) as f64 * 50.0 / COLUMNS as f64, 16.0, &number);
        }
        first += rows.len();
    }
    let sum: f64 = order.iter().map(|&row| silhouettes[row] * weights[row]).sum();
    let mean = level(up.y(sum / order.iter().map(|&row| weights[row]).sum::<f64>()));
    let name = under(50.0, 32.0, "sequences, by cluster");
    let body = [up.beside(""), stretched(COLUMNS, 100, areas), mean, numbers, name];
    let (size, margin) = ([SIZE[0], SIZE[1] - 30.0], [8.0, 4.0, 38.0, 40.0]);
    Ok(Plot::fluid("Silhouettes", size, margin, body.into_iter().collect())
        .with_legend(clusters.legend()))
}
