//! Finds the features that speak most for each class.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::contrast::{Contrast, Contrasts};
use super::model::LinearModel;
use super::targets::Targets;
use super::view::Row;

/// How many markers are kept for each class and view.
const KEPT: usize = 10;

/// A feature that speaks for a class. Its figures come from a sample if the data is large.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// The place of its view among [`BlendModel::views`](super::BlendModel::views).
    pub view: usize,
    /// Its column in that view.
    pub column: usize,
    /// How much more it adds to the class's score, on average, in the class than elsewhere, times
    /// its precision, `inside / (inside + outside)`.
    pub strength: f32,
    /// The share of the class's rows in which it is positive.
    pub inside: f32,
    /// The share of all other rows in which it is positive.
    pub outside: f32,
}

/// The markers of each class, strongest first. `starts` holds the first column of each view.
pub(super) fn find(
    model: &LinearModel,
    starts: &[usize],
    rows: &[Row<'_>],
    targets: &Targets,
) -> Vec<Vec<Marker>> {
    let contrasts = Contrasts::new(rows, model.width, targets);
    let classes = contrasts.by_class().enumerate();
    classes.map(|(class, contrasts)| of_class(model, starts, class, contrasts)).collect()
}

fn of_class(
    model: &LinearModel,
    starts: &[usize],
    class: usize,
    contrasts: impl Iterator<Item = Contrast>,
) -> Vec<Marker> {
    let mut kept = vec![Vec::<Marker>::new(); starts.len()];
    for Contrast { column, inside, overall, sizes: (own, total) } in contrasts {
        let others = (total - own).max(f32::MIN_POSITIVE);
        let surplus = inside.values / own - (overall.values - inside.values) / others;
        if surplus <= 0.0 {
            continue;
        }
        let (inside, outside) = (inside.holders / own, (overall.holders - inside.holders) / others);
        // Of two features that add as much, the one that fewer other rows hold says more.
        let precision = inside / (inside + outside.max(0.0));
        let strength = model.weight(class, column) * surplus * precision;
        let view = starts.partition_point(|&start| start <= column) - 1;
        let best = &mut kept[view];
        if strength > best.get(KEPT - 1).map_or(0.0, |weakest| weakest.strength) {
            let marker = Marker { view, column: column - starts[view], strength, inside, outside };
            best.insert(best.partition_point(|other| other.strength >= strength), marker);
            best.truncate(KEPT);
        }
    }
    let mut markers = kept.concat();
    markers.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    markers
}
