//! Greedy clustering by identity, and its model.

use seqlore_clustering::{Assign, ClusterMethod, Fit, NOISE};
use seqlore_core::pairwise::{Index, Limits};
use seqlore_core::{Context, Error, Result, Sequences, in_batches, labels};
use serde::{Deserialize, Serialize};

use crate::Identity;
use crate::greedy::Greedy;

/// Rows that are assigned at a time.
const BATCH: usize = 1 << 16;

/// Clusters in which every row has at least a given identity with the cluster's representative.
///
/// Rows are taken from the longest to the shortest, not counting unknown bases, and the heavier
/// first among equals. One that is not that close to an earlier representative becomes one itself
/// (Li and Godzik, *Cd-hit*, 2006). Then each row joins its nearest representative. Clusters are
/// numbered from the heaviest, and their number follows from the identity alone.
///
/// No match is missed, and memory is linear in the rows. The [front page](crate) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct ByIdentity {
    /// How rows are compared.
    pub identity: Identity,
    /// The least identity of a row with its representative, above 0 and up to 1.
    pub threshold: f64,
}

impl ByIdentity {
    /// The method with these parameters.
    pub fn new(identity: Identity, threshold: f64) -> Self {
        Self { identity, threshold }
    }
}

impl ClusterMethod for ByIdentity {
    type Model = Representatives;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Representatives>> {
        Error::check_len("weights", weights.len(), rows.len())?;
        let (radius, rows) = (Identity::radius(self.threshold)?, self.identity.encode(rows));
        let evidence = Vec::from_iter(rows.iter().map(|row| self.identity.evidence(row)));
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by(|&a, &b| {
            evidence[b].cmp(&evidence[a]).then(weights[b].total_cmp(&weights[a]))
        });

        let (measure, silent) = (self.identity.measure(), context.silent());
        let greedy = Greedy { measure: &measure, rows: &rows, radius, context: &silent };
        let chosen = greedy.choose(&order, Some(&context.stage("choosing", order.len())))?;
        let mut model = Representatives {
            identity: self.identity.clone(),
            radius,
            rows: rows.select(&chosen),
            clusters: (0..chosen.len()).collect(),
        };

        let mut clusters = vec![NOISE; rows.len()];
        chosen.iter().enumerate().for_each(|(cluster, &row)| clusters[row] = cluster);
        order.retain(|&row| clusters[row] == NOISE);
        for (&row, found) in order.iter().zip(model.nearest_encoded(&rows.select(&order), context)?)
        {
            clusters[row] = found.expect("a row that was not chosen is near one that was").0;
        }

        let by_weight = heaviest_first(&clusters, weights, chosen.len());
        by_weight.iter().enumerate().for_each(|(rank, &cluster)| model.clusters[cluster] = rank);
        let mut fit = Fit::new(labels::select(&model.clusters, &clusters), model, None);
        fit.representatives = Some(labels::select(&chosen, &by_weight));
        fit.details.distance = self.identity.to_string();
        Ok(fit)
    }

    fn samples_for_itself(&self) -> bool {
        true
    }
}

fn heaviest_first(clusters: &[usize], weights: &[f64], count: usize) -> Vec<usize> {
    let mut totals = vec![0.0_f64; count];
    clusters.iter().zip(weights).for_each(|(&cluster, weight)| totals[cluster] += weight);
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    order
}

/// A fitted [`ByIdentity`]. A new row joins the nearest representative that has the threshold's
/// identity with it, or is [`NOISE`]. Of two that are as near, the one chosen first wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Representatives {
    identity: Identity,
    radius: f64,
    /// The encoded representatives, in the order in which they were chosen.
    rows: Sequences,
    clusters: Vec<usize>,
}

#[derive(Deserialize)]
struct Saved {
    identity: Identity,
    radius: f64,
    rows: Sequences,
    clusters: Vec<usize>,
}

impl TryFrom<Saved> for Representatives {
    type Error = Error;

    fn try_from(Saved { identity, radius, rows, clusters }: Saved) -> Result<Self> {
        Limits::within(radius).check()?;
        labels::check(&clusters, rows.len())?;
        Ok(Self { identity, radius, rows, clusters })
    }
}

impl Representatives {
    /// Each row's cluster and its identity with that cluster's representative, if it is in one.
    pub fn nearest(
        &self,
        rows: &Sequences,
        context: &Context,
    ) -> Result<Vec<Option<(usize, f64)>>> {
        self.nearest_encoded(&self.identity.encode(rows), context)
    }

    fn nearest_encoded(
        &self,
        rows: &Sequences,
        context: &Context,
    ) -> Result<Vec<Option<(usize, f64)>>> {
        let measure = self.identity.measure();
        let limits = Limits { top: Some(1), radius: Some(self.radius) };
        let index = Index::new(&measure, &self.rows, limits, context)?;
        in_batches(rows, BATCH, context, |rows, context| {
            let found = index.search(rows, context)?;
            let nearest = found.iter().map(|near| near.first());
            Ok(nearest
                .map(|it| it.map(|it| (self.clusters[it.row], Identity::at(it.distance))))
                .collect())
        })
    }
}

impl Assign for Representatives {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let nearest = self.nearest(rows, context)?.into_iter();
        Ok(nearest.map(|found| found.map_or(NOISE, |(cluster, _)| cluster)).collect())
    }
}
