//! What is kept of an [`Auto`](super::Auto) clustering, to place new rows.

use std::borrow::Cow;

use seqlore_clustering::Assign;
use seqlore_core::labels::NOISE;
use seqlore_core::{Context, Error, Numbering, Result, Sequences, Symbol, saved};
use seqlore_segment::Nucleotides;
use serde::{Deserialize, Deserializer, Serialize};

use super::scorer::{Nearest, Scorer};
use super::v1;

/// Assigns rows to the clusters of an [`AutoFit`](super::AutoFit).
///
/// A row goes to the cluster that it resembles most. If the clusters are separated groups, a row
/// that resembles none is [`NOISE`]. Every fitted row gets its own label back.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct AutoModel {
    parts: Parts,
    #[serde(skip)]
    numbering: Numbering,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parts {
    pub(super) scorer: Scorer,
    /// The least score that each of the scorer's clusters admits.
    pub(super) thresholds: Vec<f32>,
    /// The fitted rows that the scores would misplace, sorted, with their clusters. Clusters that
    /// the scorer lacks are single rows, and only listed here.
    pub(super) exceptions: Vec<(Vec<Symbol>, usize)>,
    /// With this, the model was fitted to canonical rows.
    pub(super) nucleotides: Option<Nucleotides>,
}

impl<'de> Deserialize<'de> for AutoModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saved::deserialize(deserializer, v1::AutoModel::migrate, Self::checked)
    }
}

impl AutoModel {
    /// The model that gives those of `rows` that have a cluster their `clusters`.
    pub(super) fn new(
        scorer: Scorer,
        thresholds: Vec<f32>,
        rows: &Sequences,
        clusters: &[usize],
        context: &Context,
    ) -> Result<Self> {
        let parts = Parts { scorer, thresholds, exceptions: Vec::new(), nucleotides: None };
        let mut model = Self { parts, numbering: rows.numbering().clone() };
        let assigned = model.assign(rows, context)?;
        let misplaced =
            (0..rows.len()).filter(|&row| ![NOISE, assigned[row]].contains(&clusters[row]));
        model.add_exceptions(misplaced.map(|row| (&rows[row], clusters[row])));
        Ok(model)
    }

    fn checked(parts: Parts) -> Result<Self> {
        let Parts { scorer, thresholds, exceptions, .. } = &parts;
        scorer.check()?;
        let most = scorer.k() + exceptions.len();
        let is_sound = thresholds.len() == scorer.k()
            && thresholds.iter().all(|threshold| threshold.is_finite())
            && exceptions.is_sorted_by(|a, b| a.0 < b.0)
            && exceptions.iter().all(|&(_, cluster)| cluster < most);
        if !is_sound {
            return Err(Error::data("the model's thresholds or rows do not match its clusters"));
        }
        Ok(Self { parts, numbering: Numbering::default() })
    }

    /// Fixes the clusters of rows that are no exceptions yet.
    pub(super) fn add_exceptions<'a>(&mut self, rows: impl Iterator<Item = (&'a [Symbol], usize)>) {
        self.parts.exceptions.extend(rows.map(|(row, cluster)| (row.to_vec(), cluster)));
        self.parts.exceptions.sort_unstable();
    }

    /// Makes a model of canonical rows take any rows.
    pub(super) fn read_as(&mut self, nucleotides: Option<Nucleotides>) {
        self.parts.nucleotides = nucleotides;
    }

    /// How it reads rows, if as DNA or RNA.
    pub fn nucleotides(&self) -> Option<Nucleotides> {
        self.parts.nucleotides
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        let listed = self.parts.exceptions.iter().map(|(_, cluster)| cluster + 1);
        listed.fold(self.parts.scorer.k(), usize::max)
    }

    /// Each row's label, and its nearest cluster even if it is noise.
    pub(super) fn place(
        &self,
        rows: &Sequences,
        context: &Context,
    ) -> Result<Vec<(usize, Nearest)>> {
        self.parts.scorer.map_scores(rows, context, |row, scores| {
            let nearest = Nearest::of(scores);
            (self.label(&rows[row], nearest), nearest)
        })
    }

    fn label(&self, row: &[Symbol], Nearest { cluster, score }: Nearest) -> usize {
        let Parts { thresholds, exceptions, .. } = &self.parts;
        match exceptions.binary_search_by(|(other, _)| other[..].cmp(row)) {
            Ok(found) => exceptions[found].1,
            Err(_) if score < thresholds[cluster] => NOISE,
            Err(_) => cluster,
        }
    }
}

impl Assign for AutoModel {
    /// The cluster of each row, in time linear in the tokens.
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let mut rows = self.numbering.translate(rows)?;
        if let Some(nucleotides) = self.parts.nucleotides {
            rows = Cow::Owned(nucleotides.canonical(&rows));
        }
        let label = |row: usize, scores: &[f32]| self.label(&rows[row], Nearest::of(scores));
        self.parts.scorer.map_scores(&rows, context, label)
    }
}
