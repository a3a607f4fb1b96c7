//! What a [`Model`] says of new rows.

use seqlore_classify::Familiarity;
use seqlore_core::ndarray::ArrayViewMut1;
use seqlore_core::{Alphabet, Context, Dense, Result, Sequences, Symbol, labels};

use super::{Labeller, Model};

/// The part of its lead over chance that an unfamiliar row's score keeps. It is not 0, so that the
/// classes stay in order.
const DOUBT: f32 = 0.1;

/// What a [`Model`] says of each row.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Predictions {
    /// Its class or cluster, from 0, or [`NOISE`](labels::NOISE) if it is in no cluster.
    pub labels: Vec<usize>,
    /// A classifier's score for that class. An unfamiliar row's is hardly above chance.
    pub scores: Option<Vec<f32>>,
    /// From [`Model::predict_probabilities`], a classifier's probability for each class.
    pub probabilities: Option<Dense>,
    /// Whether the model knows none of its tokens, so that its label is a guess.
    pub unknown: Vec<bool>,
    /// Whether it is unlike all the rows that the model was fitted on.
    pub unfamiliar: Vec<bool>,
    /// Its [novelty](Familiarity::novelty), if the model has a [`familiarity`](Model::familiarity).
    pub novelty: Option<Vec<f32>>,
}

impl<F: Labeller> Model<F> {
    /// Labels `rows`, which are written in their own `alphabet`.
    pub fn predict(
        &self,
        alphabet: &Alphabet,
        mut rows: Sequences,
        context: &Context,
    ) -> Result<Predictions> {
        self.adopt(alphabet, &mut rows);
        let (labels, scores) = self.fitted.label(&rows, context)?;
        self.flag(Predictions { labels, scores, ..Predictions::default() }, &rows, context)
    }

    /// As [`predict`](Self::predict), with a classifier's probability for every class. Scores that
    /// are not probabilities, such as an SVM's votes, go through a softmax, which is not calibrated.
    pub fn predict_probabilities(
        &self,
        alphabet: &Alphabet,
        mut rows: Sequences,
        context: &Context,
    ) -> Result<Predictions> {
        self.adopt(alphabet, &mut rows);
        let mut table = self.fitted.class_scores(&rows, context)?;
        let labels: Vec<usize> = table.outer_iter().map(labels::argmax).collect();
        let scores = labels.iter().enumerate().map(|(row, &label)| table[[row, label]]).collect();
        table.outer_iter_mut().for_each(to_probabilities);
        let found = Predictions {
            labels,
            scores: Some(scores),
            probabilities: Some(table),
            ..Predictions::default()
        };
        self.flag(found, &rows, context)
    }

    fn adopt(&self, alphabet: &Alphabet, rows: &mut Sequences) {
        let respelled = self.layout.as_ref().map(|layout| layout.respell(alphabet, &self.alphabet));
        self.alphabet.adopt(respelled.as_ref().unwrap_or(alphabet), rows);
    }

    /// Flags the unknown and the unfamiliar rows, and takes the confidence from their scores.
    fn flag(
        &self,
        mut found: Predictions,
        rows: &Sequences,
        context: &Context,
    ) -> Result<Predictions> {
        let is_known = |symbol: &Symbol| {
            (*symbol as usize) < self.alphabet.len()
                && self.unfitted.binary_search(symbol).is_err()
                && self.familiarity.as_ref().is_none_or(|it| it.heeds(*symbol))
        };
        found.unknown = rows.iter().map(|row| !row.iter().any(is_known)).collect();
        found.unfamiliar = found.unknown.clone();
        let Some(familiarity) = &self.familiarity else {
            let rows = found.unfamiliar.iter_mut().zip(&found.labels);
            rows.for_each(|(is_unfamiliar, &label)| *is_unfamiliar |= label == labels::NOISE);
            return Ok(found);
        };

        let novelty = familiarity.novelty(rows, context)?;
        let chance = 1.0 / self.fitted.classes().map_or(1, <[_]>::len) as f32;
        let doubted = |score: f32| chance + DOUBT * (score - chance);
        for (row, is_unfamiliar) in found.unfamiliar.iter_mut().enumerate() {
            *is_unfamiliar |= Familiarity::is_unfamiliar(novelty[row]);
            if let Some(scores) = found.scores.as_mut().filter(|_| *is_unfamiliar) {
                scores[row] = doubted(scores[row]);
            }
            if let Some(table) = found.probabilities.as_mut().filter(|_| *is_unfamiliar) {
                table.row_mut(row).mapv_inplace(doubted);
            }
        }
        Ok(Predictions { novelty: Some(novelty), ..found })
    }
}

fn to_probabilities(mut scores: ArrayViewMut1<f32>) {
    if scores.iter().any(|&score| score < 0.0) || (scores.sum() - 1.0).abs() > 1e-3 {
        let highest = scores.fold(f32::MIN, |highest, &score| highest.max(score));
        scores.mapv_inplace(|score| (score - highest).exp());
        let total = scores.sum();
        scores /= total;
    }
}
