//! What `cluster --json` prints.

use seqlore::clustering::Cluster;
use seqlore::io::{Data, Texts};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Outcome, name};

#[derive(Serialize)]
pub(super) struct Fields<'a> {
    #[serde(flatten)]
    overview: Value,
    ids: &'a Texts,
    clusters: Vec<usize>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(outcome: &Outcome, ids: &'a Texts) -> Self {
        let Outcome { method, data, found, .. } = outcome;
        let details = &found.details;
        let describe = |(number, cluster)| description(number, cluster, data);
        let overview = json!({
            "method": method,
            "k": found.clusters.len(),
            "distance": details.distance,
            "scores": scores(outcome),
            "choices": details.choices.iter().map(|(name, value)| (name.clone(), json!(value))).collect::<Map<_, _>>(),
            "by_k": details.by_k,
            "criterion": details.criterion.as_ref().map(|(name, values)| json!({"name": name, "values": values})),
            "baseline": found.baseline,
            "rules": details.tree.as_ref().map(|tree| tree.rules(&data.alphabet, name)),
            "fidelity": details.fidelity,
            "estimated": found.is_estimated(),
            "notes": details.notes,
            "descriptions": found.clusters.iter().enumerate().map(describe).collect::<Vec<_>>(),
        });
        Self { overview, ids, clusters: found.labels.iter().map(|label| label + 1).collect() }
    }
}

fn scores(outcome: &Outcome) -> Value {
    let mut scores = outcome.agreement.as_ref().map_or(json!({}), |agreement| json!(agreement));
    scores["silhouette"] = json!(outcome.found.silhouette);
    if let Some(indices) = &outcome.indices {
        scores["calinski_harabasz"] = json!(indices.calinski_harabasz);
        scores["dunn"] = json!(indices.dunn);
        scores["one_nn"] = json!(outcome.one_nn);
    }
    scores
}

fn description(number: usize, cluster: &Cluster, data: &Data) -> Value {
    let patterns = cluster.patterns.iter().map(|found| {
        let tokens: Vec<&str> =
            found.test.symbols().iter().map(|&symbol| data.alphabet.token(symbol)).collect();
        json!({
            "pattern": found.test.describe(&data.alphabet),
            "tokens": tokens,
            "inside": found.inside,
            "outside": found.outside,
        })
    });
    json!({
        "cluster": number + 1,
        "size": cluster.rows,
        "weight": cluster.weight,
        "silhouette": cluster.silhouette,
        "stability": cluster.stability,
        "medoid_id": &data.ids[cluster.medoid],
        "medoid": data.alphabet.runs(&data.sequences[cluster.medoid]),
        "patterns": patterns.collect::<Vec<_>>(),
    })
}
