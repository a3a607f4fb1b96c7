//! Looking inside a group that holds nearly all the rows.

use seqlore_cluster::spectral::Fused;
use seqlore_clustering::Baseline;
use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Context, Result, Sequences};

use super::Auto;
use super::survey::Survey;

/// A few foreign rows lie so far from the rest that the rest pass for one group. If the `separated`
/// groups of the landmarks have such a bulk, and a valley parts it where one of the `cuts` does, this
/// gives the other groups beside those parts.
pub(super) fn divide(
    auto: &Auto,
    survey: &Survey,
    separated: &[usize],
    cuts: &[Fused],
    rows: &Sequences,
    context: &Context,
) -> Result<Option<Fused>> {
    let mut groups = labels::members_of_clusters(separated);
    groups.retain(|places| !places.is_empty());
    groups.sort_by_key(Vec::len);
    let least = auto.settings.bulk_share * separated.len() as f64;
    let Some(bulk) = groups.pop().filter(|bulk| bulk.len() as f64 > least) else { return Ok(None) };

    let within_bulk = |labels: &[usize]| {
        let mut within = vec![NOISE; labels.len()];
        bulk.iter().for_each(|&place| within[place] = labels[place]);
        survey.fusion.information(&within)
    };
    // A cut is judged by what it adds to the bulk's being one group.
    let whole = within_bulk(&vec![0; separated.len()])?;
    let mut scores = Vec::new();
    for cut in cuts {
        let parts = within_bulk(&cut.labels)?;
        scores.push(survey.fusion.score(parts.mean - whole.mean, parts.entropy - whole.entropy));
    }
    let Some(mut cut) = cuts.get(labels::argmax(scores)).cloned() else { return Ok(None) };
    let parts = labels::select(&cut.labels, &bulk);
    let tested = rows.select(&labels::select(&survey.landmarks.rows, &bulk));
    if !Baseline::test_as(&tested, auto.nucleotides, &parts, None, context)?.has_structure {
        return Ok(None);
    }

    let parts = labels::members(&parts).into_iter().filter(|part| !part.is_empty());
    let parts = parts.map(|part| labels::select(&bulk, &part));
    (cut.k, cut.labels) = (0, vec![NOISE; separated.len()]);
    for places in parts.chain(groups.into_iter().rev()) {
        places.iter().for_each(|&place| cut.labels[place] = cut.k);
        cut.k += 1;
    }
    Ok(Some(cut))
}
