//! What `cluster` prints for a person.

use seqlore::io::Data;
use seqlore::metrics::Quality;
use seqlore::mining::LEGEND;
use seqlore::relate::CrossTable;
use seqlore::report::p_value;
use seqlore::reporting::{close_k, verdict};
use seqlore_tasks::cluster::{Description, Outcome};

use crate::costs;
use crate::terminal::{self, count, fit, heading, percent};
use crate::timing;

const CLUSTERS_SHOWN: usize = 30;
const REPRESENTATIVES_SHOWN: usize = 2;
const K_SHOWN: usize = 20;
const VALUES_SHOWN: usize = 12;
const QUALITY: [&str; 4] = ["PBC", "HG", "HC", "R²"];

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
    let tables = outcome.cross_tables.iter().map(|table| cross_table(table, descriptions));
    let tables = tables.chain(costs::learned(&outcome.costs));
    lines.extend(tables.map(|table| format!("\n{}", table.trim_end())));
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
    if let Some(found) = scores.quality {
        let named =
            QUALITY.iter().zip(quality(found)).map(|(name, value)| format!("{name} {value}"));
        lines.push(Vec::from_iter(named).join(", "));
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

fn quality(Quality { pbc, hg, hc, r2, .. }: Quality) -> [String; 4] {
    [pbc, hg, hc, r2].map(|value| number(value, 3))
}

fn cross_table(table: &CrossTable, clusters: &[Description]) -> String {
    let finding = format!(
        "Cramér's V {}; chi-squared {:.1} on {} df, p {}{}",
        number(table.cramers_v, 2),
        table.chi_squared,
        table.degrees_of_freedom,
        p_value(table.p_value),
        if table.is_sparse { " (rough, since many cells are nearly empty)" } else { "" }
    );
    let mut header = vec!["cluster"];
    header.extend(table.values.iter().take(VALUES_SHOWN).map(String::as_str));
    let lines =
        clusters.iter().zip(&table.percentages).take(CLUSTERS_SHOWN).map(|(cluster, line)| {
            let name = cluster.name.clone().unwrap_or_else(|| cluster.cluster.to_string());
            let shares = line.iter().take(VALUES_SHOWN).map(|share| format!("{share:.1}%"));
            [name].into_iter().chain(shares).collect()
        });
    let more = match table.values.len().saturating_sub(VALUES_SHOWN) {
        0 => String::new(),
        more => format!("… and {}: see --json.", count(more, "more value")),
    };
    format!("{}: {finding}\n{}{more}", heading(&table.column), terminal::table(&header, lines))
}

fn by_k(Outcome { by_k, criterion, k, .. }: &Outcome) -> String {
    let chosen = by_k.iter().position(|tried| tried.indices.k == *k).unwrap_or(0);
    let has_quality = by_k.iter().any(|tried| tried.quality.is_some());
    let first = if chosen < K_SHOWN { 0 } else { chosen - K_SHOWN / 2 };
    let rows = by_k.iter().enumerate().skip(first).take(K_SHOWN).map(|(place, tried)| {
        let indices = tried.indices;
        let mut cells = vec![indices.k.to_string()];
        cells.extend(
            criterion.iter().map(|criterion| number(criterion.values.get(place).copied(), 3)),
        );
        cells.extend([
            number(indices.silhouette, 3),
            number(indices.calinski_harabasz, 1),
            number(indices.dunn, 3),
        ]);
        if has_quality {
            cells.extend(quality(tried.quality.unwrap_or_default()));
        }
        cells.extend((indices.k == *k).then(|| "← chosen".into()));
        cells
    });
    let mut header = vec!["k"];
    header.extend(criterion.iter().map(|criterion| criterion.name.as_str()));
    header.extend(["silhouette", "Calinski-Harabasz", "Dunn"]);
    header.extend(QUALITY.iter().filter(|_| has_quality));
    header.push("");
    terminal::table(&header, rows).trim_end().to_owned()
}

fn describe(cluster: &Description, role: &str, total: f64, data: &Data) -> Vec<String> {
    let weighted = if data.weights.is_some() { " by weight" } else { "" };
    let share = percent(cluster.weight / total);
    let mut facts = vec![format!("{} ({share}{weighted})", count(cluster.size, "sequence"))];
    facts.extend(cluster.silhouette.map(|value| format!("silhouette {value:.2}")));
    facts.extend(cluster.stability.map(|value| format!("stability {value:.2}")));
    let name = cluster.name.as_ref().map_or(String::new(), |name| format!(", {name}"));
    let title = heading(&format!("Cluster {}{name}", cluster.cluster));
    let mut lines = vec![format!("{title}: {}", facts.join(", "))];
    if data.alphabet.is_empty() {
        lines.push(format!("  {role}  id {}", fit(cluster.medoid_id, role.len() + 7)));
    } else {
        lines
            .push(format!("  {role}  {}", terminal::row(data, cluster.medoid_row, role.len() + 4)));
    }
    // Where there is no modal sequence, rows are too long or too varied for a few to say much.
    if let Some(modal) = &cluster.modal {
        lines.push(format!("  modal   {}", fit(modal, 10)));
        for found in cluster.representatives.iter().take(REPRESENTATIVES_SHOWN) {
            let share = format!("close to {}", percent(found.coverage));
            lines.push(format!("  typical {}  ({share})", fit(&found.sequence, 14 + share.len())));
        }
    }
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
