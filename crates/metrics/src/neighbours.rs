//! Leave-one-out nearest-neighbour accuracy: how well a distance alone keeps classes together.

use fearless_simd::{Level, dispatch};
use seqlore_core::bands::{self, Band, LANES};
use seqlore_core::{Condensed, Context, Error, Result};

use crate::table::{self, Cell, own_share};

/// The share of rows whose nearest other row has their class, in O(n²) time.
///
/// Neighbours that tie share the vote by weight, so row order does not matter. A row's own copies
/// are neighbours at distance 0. The result is `None` if there is no second row.
///
/// ```
/// use seqlore_metrics::{Condensed, Context, one_nn};
///
/// let distances = Condensed::from_fn(4, |i, j| (j - i) as f32)?;
/// assert_eq!(one_nn(&distances, &[0, 0, 1, 1], None, &Context::default())?, Some(0.75));
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn one_nn(
    distances: &Condensed,
    classes: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Option<f64>> {
    let places: Vec<usize> = (0..distances.len()).collect();
    one_nn_collapsed(distances, &places, classes, weights, context)
}

/// [`one_nn`] from the distances between distinct rows, whose copies may differ in class.
///
/// `places`, `classes` and `weights` describe the input rows; `places` says which row of
/// `distances` each one is, as [`Distinct::of_input`](seqlore_core::Distinct::of_input) does.
pub fn one_nn_collapsed(
    distances: &Condensed,
    places: &[usize],
    classes: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Option<f64>> {
    if places.iter().any(|&place| place >= distances.len()) {
        return Err(Error::data("a row's place lies outside the distance matrix"));
    }
    if places.is_empty() && classes.is_empty() {
        return Ok(None);
    }
    let cells = table::cells(places, classes, weights)?;
    let mut at: Vec<&[Cell]> = vec![&[]; distances.len()];
    cells.chunk_by(|a, b| a.group == b.group).for_each(|cells| at[cells[0].group] = cells);

    let by_band = bands::map(distances, "scoring clusters", context, |band| {
        let nearest = dispatch!(Level::new(), _ => nearest_others(band, &at));
        let rows = band.rows.clone().zip(&nearest);
        let right = rows.flat_map(|(row, nearest)| {
            at[row].iter().map(|cell| cell.weight * vote(cell, nearest, &at))
        });
        right.sum::<f64>()
    })?;
    let accuracy = by_band.iter().sum::<f64>() / cells.iter().map(|cell| cell.weight).sum::<f64>();
    Ok(accuracy.is_finite().then_some(accuracy))
}

/// The other rows that tie for nearest to one row.
struct Nearest {
    distance: f32,
    rows: Vec<usize>,
}

#[inline(always)]
fn nearest_others(band: &Band, at: &[&[Cell]]) -> Vec<Nearest> {
    let mut least = [f32::NEG_INFINITY; LANES];
    least[..band.rows.len()].fill(f32::INFINITY);
    let mut ties = vec![Vec::new(); band.rows.len()];
    band.for_each_column(
        #[inline(always)]
        |column, distances| {
            let any =
                distances.iter().zip(&least).fold(false, |any, (d, least)| any | (d <= least));
            if !any || at[column].is_empty() {
                return;
            }
            for (lane, row) in band.rows.clone().enumerate() {
                if row != column && distances[lane] <= least[lane] {
                    if distances[lane] < least[lane] {
                        ties[lane].clear();
                    }
                    least[lane] = distances[lane];
                    ties[lane].push(column);
                }
            }
        },
    );
    ties.into_iter().zip(least).map(|(rows, distance)| Nearest { distance, rows }).collect()
}

/// The share of a row's nearest neighbours that have its class; NaN if it has none.
fn vote(own: &Cell, nearest: &Nearest, at: &[&[Cell]]) -> f64 {
    let add = |(same, all): (f64, f64), cell: &Cell| {
        (if cell.class == own.class { same + cell.weight } else { same }, all + cell.weight)
    };
    let (same, all) = at[own.group].iter().fold((0.0, 0.0), add);
    let mut votes = (same - own_share(own.weight), all - own_share(own.weight));
    if votes.1 <= 0.0 || nearest.distance == 0.0 {
        votes = nearest.rows.iter().flat_map(|&row| at[row]).fold(votes, add);
    }
    votes.0 / votes.1
}
