//! What `cluster` prints for a person.

use seqlore::clustering::{Baseline, Cluster, Details};
use seqlore::io::Data;
use seqlore::metrics::Indices;
use seqlore::mining::LEGEND;
use seqlore::reporting::verdict;

use super::{Outcome, name};
use crate::terminal::{self, count, fit, heading, percent};

const CLUSTERS_SHOWN: usize = 30;
const K_SHOWN: usize = 20;

pub(super) fn text(outcome: &Outcome) -> String {
    let Outcome { method, data, found, .. } = outcome;
    let (details, k) = (&found.details, found.clusters.len());
    let title = format!(
        "{} of {}, by {method}",
        count(k, "cluster"),
        count(found.labels.len(), "sequence")
    );
    let mut lines = vec![heading(&title), terminal::read_as(data)];
    lines.extend(
        details.choices.iter().map(|(name, value)| fit(&format!("Chose {name}: {value}"), 0)),
    );
    lines.extend(scores(outcome));
    lines.extend(found.baseline.as_ref().map(|found| baseline(found, data)));
    if !details.by_k.is_empty() {
        lines.extend([String::new(), by_k(details, k)]);
    }
    if let Some(tree) = &details.tree {
        lines.push(String::new());
        lines.extend(tree.rules(&data.alphabet, name).lines().map(terminal::safe));
        let faithful =
            |share| format!("These rules give {} of the rows auto's cluster.", percent(share));
        lines.extend(details.fidelity.map(faithful));
    }

    let total: f64 = found.clusters.iter().map(|cluster| cluster.weight).sum();
    for (number, cluster) in found.clusters.iter().enumerate().take(CLUSTERS_SHOWN) {
        lines.push(String::new());
        lines.extend(describe(number, cluster, total, outcome));
    }
    if k > CLUSTERS_SHOWN {
        lines.push(format!("\n… and {} more: see --json or --report.", k - CLUSTERS_SHOWN));
    }
    if found.clusters.iter().any(|cluster| !cluster.patterns.is_empty()) {
        lines.push(format!("\n{LEGEND}"));
    }
    lines.join("\n")
}

fn number(value: Option<f64>, digits: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.digits$}"))
}

fn scores(Outcome { found, agreement, indices, one_nn, .. }: &Outcome) -> Vec<String> {
    let estimated = if found.is_estimated() { ", estimated on a sample" } else { "" };
    let distance = &found.details.distance;
    let silhouette = found
        .silhouette
        .map(|value| format!("Silhouette {value:.3} (distance: {distance}{estimated})"));
    let indices = indices.as_ref().map(|Indices { calinski_harabasz, dunn, .. }| {
        format!("Calinski-Harabasz {}, Dunn {}", number(*calinski_harabasz, 1), number(*dunn, 3))
    });
    let agreement = agreement.as_ref().map(|scores| {
        let one_nn = one_nn.map_or(String::new(), |value| format!(", 1-NN {value:.3}"));
        format!(
            "Against the labels: ARI {:.3}, NMI {:.3}, purity {:.3}, pair F1 {:.3}{one_nn}",
            scores.ari, scores.nmi, scores.purity, scores.pair_f1
        )
    });
    [silhouette, indices, agreement].into_iter().flatten().collect()
}

fn baseline(baseline: &Baseline, data: &Data) -> String {
    let sentence = verdict(baseline, data);
    if baseline.has_structure { sentence } else { heading(&sentence) }
}

fn by_k(Details { by_k, criterion, .. }: &Details, k: usize) -> String {
    let chosen = by_k.iter().position(|indices| indices.k == k).unwrap_or(0);
    let first = if chosen < K_SHOWN { 0 } else { chosen - K_SHOWN / 2 };
    let rows = by_k.iter().enumerate().skip(first).take(K_SHOWN).map(|(place, indices)| {
        let mut cells = vec![indices.k.to_string()];
        cells.extend(criterion.iter().map(|(_, values)| number(values.get(place).copied(), 3)));
        cells.extend([
            number(indices.silhouette, 3),
            number(indices.calinski_harabasz, 1),
            number(indices.dunn, 3),
        ]);
        cells.extend((indices.k == k).then(|| "← chosen".into()));
        cells
    });
    let mut header = vec!["k"];
    header.extend(criterion.iter().map(|(name, _)| name.as_str()));
    header.extend(["silhouette", "Calinski-Harabasz", "Dunn", ""]);
    terminal::table(&header, rows).trim_end().to_owned()
}

fn describe(
    place: usize,
    cluster: &Cluster,
    total: f64,
    Outcome { data, .. }: &Outcome,
) -> Vec<String> {
    let weighted = if data.weights.is_some() { " by weight" } else { "" };
    let mut facts = vec![format!(
        "{} ({}{weighted})",
        count(cluster.rows, "sequence"),
        percent(cluster.weight / total)
    )];
    facts.extend(cluster.silhouette.map(|value| format!("silhouette {value:.2}")));
    facts.extend(cluster.stability.map(|value| format!("stability {value:.2}")));
    let mut lines = vec![
        format!("{}: {}", heading(&format!("Cluster {}", place + 1)), facts.join(", ")),
        format!("  medoid  {}", fit(&terminal::sequence(data, cluster.medoid), 10)),
    ];
    lines.extend(cluster.patterns.iter().map(|found| {
        let verb = if found.inside > found.outside { "has  " } else { "lacks" };
        let shares =
            format!("in {} here, {} elsewhere", percent(found.inside), percent(found.outside));
        format!(
            "  {verb}   {}  ({shares})",
            fit(&found.test.describe(&data.alphabet), 14 + shares.len())
        )
    }));
    lines
}
