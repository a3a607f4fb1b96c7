//! What `cluster` prints for a person.

use seqlore::io::Data;
use seqlore::mining::LEGEND;
use seqlore::reporting::{close_k, verdict};
use seqlore_tasks::cluster::{Description, Outcome};

use crate::terminal::{self, count, fit, heading, percent};
use crate::timing;

const CLUSTERS_SHOWN: usize = 30;
const K_SHOWN: usize = 20;

pub(super) fn text(outcome: &Outcome, data: &Data) -> String {
    let Outcome { method, k, noise, descriptions, .. } = outcome;
    let rows = count(outcome.clusters.len(), "sequence");
    let mut lines = vec![heading(&format!("{} of {rows}, by {method}", count(*k, "cluster")))];
    if let Some(baseline) = &outcome.baseline {
        let sentence = verdict(baseline);
        lines.push(if baseline.has_structure { sentence } else { heading(&sentence) });
    }
    if let Some(identity) = outcome.identity {
        let alone = descriptions.iter().filter(|cluster| cluster.size == 1).count();
        lines.push(format!(
            "Each has an identity of at least {identity} with its cluster's representative; {} alone.",
            if alone == 1 { "1 is".to_owned() } else { format!("{alone} are") }
        ));
    }
    if !noise.is_empty() {
        lines.push(format!(
            "In no cluster: {}, too unlike the others.",
            count(noise.len(), "sequence")
        ));
    }
    lines.extend(close_k(&outcome.close_k));
    lines.push(terminal::read_as(data));
    let choices = &outcome.found.details.choices;
    lines.extend(choices.iter().map(|(name, value)| fit(&format!("Chose {name}: {value}"), 0)));
    lines.extend(scores(outcome));
    if !outcome.by_k.is_empty() {
        lines.extend([String::new(), by_k(outcome)]);
    }
    if let Some(rules) = &outcome.rules {
        lines.push(String::new());
        lines.extend(rules.lines().map(terminal::safe));
        let faithful =
            |share| format!("These rules give {} of the rows auto's cluster.", percent(share));
        lines.extend(outcome.fidelity.map(faithful));
    }

    // Weights have a mean of 1 over the rows that have any.
    let total = data.weights.as_deref().map_or(data.ids.len(), seqlore::weights::count_positive);
    let role = if outcome.identity.is_some() { "representative" } else { "medoid" };
    for cluster in descriptions.iter().take(CLUSTERS_SHOWN) {
        lines.push(String::new());
        lines.extend(describe(cluster, role, total as f64, data));
    }
    if *k > CLUSTERS_SHOWN {
        lines.push(format!("\n… and {} more: see --json or --report.", k - CLUSTERS_SHOWN));
    }
    if descriptions.iter().any(|cluster| !cluster.patterns.is_empty()) {
        lines.push(format!("\n{LEGEND}"));
    }
    lines.join("\n")
}

fn number(value: Option<f64>, digits: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.digits$}"))
}

fn scores(Outcome { scores, distance, estimated, .. }: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(silhouette) = scores.silhouette {
        let estimated = if *estimated { ", estimated on a sample" } else { "" };
        lines.push(format!("Silhouette {silhouette:.3} (distance: {distance}{estimated})"));
    }
    if scores.calinski_harabasz.or(scores.dunn).is_some() {
        lines.push(format!(
            "Calinski-Harabasz {}, Dunn {}",
            number(scores.calinski_harabasz, 1),
            number(scores.dunn, 3)
        ));
    }
    if let Some(agreement) = &scores.agreement {
        let one_nn = scores.one_nn.map_or(String::new(), |value| format!(", 1-NN {value:.3}"));
        lines.push(format!(
            "Against the labels: ARI {:.3}, NMI {:.3}, purity {:.3}, pair F1 {:.3}{one_nn}",
            agreement.ari, agreement.nmi, agreement.purity, agreement.pair_f1
        ));
    }
    lines
}

fn by_k(Outcome { by_k, criterion, k, .. }: &Outcome) -> String {
    let chosen = by_k.iter().position(|indices| indices.k == *k).unwrap_or(0);
    let first = if chosen < K_SHOWN { 0 } else { chosen - K_SHOWN / 2 };
    let rows = by_k.iter().enumerate().skip(first).take(K_SHOWN).map(|(place, indices)| {
        let mut cells = vec![indices.k.to_string()];
        cells.extend(
            criterion.iter().map(|criterion| number(criterion.values.get(place).copied(), 3)),
        );
        cells.extend([
            number(indices.silhouette, 3),
            number(indices.calinski_harabasz, 1),
            number(indices.dunn, 3),
        ]);
        cells.extend((indices.k == *k).then(|| "← chosen".into()));
        cells
    });
    let mut header = vec!["k"];
    header.extend(criterion.iter().map(|criterion| criterion.name.as_str()));
    header.extend(["silhouette", "Calinski-Harabasz", "Dunn", ""]);
    terminal::table(&header, rows).trim_end().to_owned()
}

fn describe(cluster: &Description, role: &str, total: f64, data: &Data) -> Vec<String> {
    let weighted = if data.weights.is_some() { " by weight" } else { "" };
    let share = percent(cluster.weight / total);
    let mut facts = vec![format!("{} ({share}{weighted})", count(cluster.size, "sequence"))];
    facts.extend(cluster.silhouette.map(|value| format!("silhouette {value:.2}")));
    facts.extend(cluster.stability.map(|value| format!("stability {value:.2}")));
    let mut lines = vec![
        format!("{}: {}", heading(&format!("Cluster {}", cluster.cluster)), facts.join(", ")),
        format!("  {role}  {}", terminal::row(data, cluster.medoid_row, role.len() + 4)),
    ];
    let duration = cluster.timing.as_ref().and_then(|timing| timing::duration(&timing.map, data));
    lines.extend(duration.map(|duration| format!("  takes   {}", fit(&duration, 10))));
    for found in &cluster.patterns {
        let verb = if found.inside > found.outside { "has  " } else { "lacks" };
        let shares =
            format!("in {} here, {} elsewhere", percent(found.inside), percent(found.outside));
        lines.push(format!("  {verb}   {}  ({shares})", fit(&found.pattern, 14 + shares.len())));
    }
    lines
}
