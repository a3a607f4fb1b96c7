//! The sequences that stand for each cluster.

use seqlore::clustering::Clustering;
use seqlore::describe::{StateSpace, modal_sequence};
use seqlore::events::are_states;
use seqlore::io::{Data, GAP};
use seqlore::metrics::representatives;
use seqlore::report::Typical;
use seqlore::weights::Sample;
use seqlore::{Context, Result, labels};

const MOST_REPRESENTATIVES: usize = 5;
/// Past this many compared rows in a cluster, its representatives are sought among so many.
const CANDIDATES: usize = 1_000;

/// Each cluster's representatives, if the method has distances, and its modal sequence, if a
/// position means the same in every row.
pub(super) fn of_clusters<M>(
    found: &Clustering<M>,
    data: &Data,
    context: &Context,
) -> Result<Vec<Typical>> {
    let (k, measured) = (found.clusters.len(), &found.measured);
    let mut typical = vec![Typical::default(); k];
    for (typical, places) in typical.iter_mut().zip(labels::members_of_clusters(&measured.labels)) {
        let weights = labels::select(&measured.weights, &places);
        if weights.iter().all(|&weight| weight == 0.0) {
            continue;
        }
        let size = if context.is_exact() { places.len() } else { CANDIDATES };
        let sample = Sample::draw(&weights, size, context)?;
        let places = labels::select(&places, &sample.rows);
        let distances = measured.distances.select(&places, context)?;
        typical.representatives =
            representatives(&distances, Some(&sample.weights), MOST_REPRESENTATIVES)?;
        typical.representatives.iter_mut().for_each(|one| one.row = measured.rows[places[one.row]]);
    }
    if data.positions.is_empty() && !are_states(&data.sequences) {
        return Ok(typical);
    }
    let gap = data.alphabet.symbol(GAP);
    let space = StateSpace::of(&data.sequences, gap)?;
    for (typical, rows) in typical.iter_mut().zip(labels::members_of_clusters(&found.labels)) {
        let weights = data.weights.as_ref().map(|all| labels::select(all, &rows));
        if weights.as_ref().is_none_or(|weights| weights.iter().any(|&weight| weight > 0.0)) {
            let modal = modal_sequence(&data.sequences.select(&rows), weights.as_deref(), space)?;
            typical.modal = Some(modal.into_iter().map_while(|state| state.or(gap)).collect());
        }
    }
    Ok(typical)
}
