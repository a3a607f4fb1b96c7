//! One repeat of cross-validation for each method in the reference paper's tables.
//!
//! The results are those of `CrossValidation::run`, but the four classifiers share each encoding.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use seqlore::classification::Method;
use seqlore::classify::{AnyClassifier, Examples, draw_folds};
use seqlore::kernels::{AnyMeasure, AnySimilarity, Scale};
use seqlore::mining::{Constraint, Gaps, Miner, PatternSimilarity, RuleMiner, Support};
use seqlore::select::patterns::{MinedPatterns, Misere};
use seqlore::select::{AnySelector, Cached, ReferenceEncoder};
use seqlore::{Classifier, Context, Encode, Encoder, Error, Measure, Predict, SelectReferences};

use super::data::Labelled;

/// The classifiers of vectors, by the paper's names and ours.
pub(super) const HEADS: [(&str, &str); 4] =
    [("NB", "nb"), ("DT", "tree"), ("SVM", "svm"), ("KNN", "knn")];

/// The selectors of rows, by the paper's names and ours.
pub(super) const SELECTORS: [(&str, &str); 3] =
    [("R-A", "all"), ("R-MHT", "mht"), ("R-GAHC", "gahc")];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparison {
    Jaccard,
    Ssk,
    NormalisedLcs,
}

#[derive(Clone, Copy)]
pub(super) enum Column {
    Rows((&'static str, &'static str), Comparison),
    Misere,
    Fsp,
    Dsp,
    /// A method that takes no classifier of vectors: its heading, its name and its folds.
    Whole(&'static str, &'static str, usize),
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows((name, _), Comparison::Ssk) => write!(f, "{name}-S"),
            Self::Rows((name, _), Comparison::NormalisedLcs) => write!(f, "{name}-N"),
            Self::Rows((name, _), Comparison::Jaccard) | Self::Whole(name, ..) => f.write_str(name),
            Self::Misere => f.write_str("MiSeRe"),
            Self::Fsp => f.write_str("FSP"),
            Self::Dsp => f.write_str("DSP"),
        }
    }
}

/// An accuracy for each of [`HEADS`], or one for a whole method. It is empty if some fold has no
/// features, as when no pattern passes.
pub(super) type Accuracies = Vec<f64>;

pub(super) struct Validator {
    data: Labelled,
    /// Of FSP and DSP.
    min_support: f64,
    /// The similarities last used, which the next selector or repeat is likely to want.
    cached: Option<(Comparison, Arc<Cached<AnySimilarity>>)>,
}

impl Validator {
    pub(super) fn new(data: Labelled, min_support: f64) -> Self {
        Self { data, min_support, cached: None }
    }

    pub(super) fn run(&mut self, column: Column, context: &Context) -> Result<Accuracies> {
        let presence = PatternSimilarity::Presence(Gaps::ANY);
        let miner =
            Miner { max_length: Some(3), ..Miner::frequent(Support::Share(self.min_support)) };
        let mined = |constraints| MinedPatterns::new(RuleMiner { miner, constraints });
        match column {
            Column::Rows((_, selector), comparison) => {
                let similarity = self.similarity(comparison, context)?;
                self.with_heads(selector.parse::<AnySelector>()?, similarity, context)
            }
            Column::Misere => self.with_heads(Misere::default(), presence, context),
            Column::Fsp => self.with_heads(mined(Vec::new()), presence, context),
            Column::Dsp => {
                self.with_heads(mined(vec![Constraint::GrowthRate(3.0)]), presence, context)
            }
            Column::Whole(_, name, folds) => {
                let method: Method = name.parse()?;
                self.each_fold(
                    folds,
                    context,
                    |Examples { rows, labels, weights, .. }, test, context| {
                        let model = method.fit(rows, labels, Some(weights), context)?;
                        Ok(vec![model.predict(&test.rows, context)?])
                    },
                )
            }
        }
    }

    fn similarity(
        &mut self,
        of: Comparison,
        context: &Context,
    ) -> Result<Arc<Cached<AnySimilarity>>> {
        if let Some((_, cached)) = self.cached.as_ref().filter(|(held, _)| *held == of) {
            return Ok(cached.clone());
        }
        let measure = match of {
            Comparison::Jaccard => AnyMeasure::LcsJaccard,
            // With n = 1, normalising cancels the decay.
            Comparison::Ssk => AnyMeasure::Ssk { n: 1, lambda: 0.5, scale: Scale::Normalised },
            Comparison::NormalisedLcs => AnyMeasure::LcsMin,
        };
        let rows = &self.data.rows;
        let cached = Arc::new(Cached::new(measure.fit(rows, None)?, rows, context)?);
        Ok(self.cached.insert((of, cached)).1.clone())
    }

    fn with_heads(
        &self,
        selector: impl SelectReferences,
        measure: impl Measure,
        context: &Context,
    ) -> Result<Accuracies> {
        let encoder = ReferenceEncoder::new(selector, measure);
        self.each_fold(5, context, |Examples { rows, labels, weights, .. }, test, context| {
            let encoder = match encoder.fit(rows, Some(labels), Some(weights), context) {
                Err(Error::Data(_)) => return Ok(Vec::new()),
                fitted => fitted?,
            };
            let (seen, unseen) =
                (encoder.encode(rows, context)?, encoder.encode(&test.rows, context)?);
            let predict = |(_, name): &(&str, &str)| {
                let model =
                    name.parse::<AnyClassifier>()?.fit(&seen, labels, Some(weights), context)?;
                Ok(model.predict(&unseen, context)?)
            };
            HEADS.iter().map(predict).collect()
        })
    }

    /// `predict` gives each classifier's predictions for a fold's test rows.
    fn each_fold(
        &self,
        folds: usize,
        context: &Context,
        predict: impl Fn(&Examples, &Labelled, &Context) -> Result<Vec<Vec<usize>>>,
    ) -> Result<Accuracies> {
        let fold_of = draw_folds(&self.data.labels, None, folds, context)?;
        let mut hits = Vec::new();
        for fold in 0..folds {
            let (test, training): (Vec<_>, Vec<_>) =
                (0..fold_of.len()).partition(|&row| fold_of[row] == fold);
            let (test, training) = (self.data.select(&test), self.data.select(&training));
            let context = context.derive("fold", fold);
            let examples = Examples::for_classifier(&training.rows, &training.labels, None)?;
            let predictions = predict(&examples, &test, &context)?;
            if predictions.is_empty() {
                return Ok(Vec::new());
            }
            hits.resize(predictions.len(), 0);
            for (hits, predicted) in hits.iter_mut().zip(predictions) {
                *hits += predicted.iter().zip(&test.labels).filter(|(a, b)| a == b).count();
            }
        }
        Ok(hits.into_iter().map(|hits| hits as f64 / fold_of.len() as f64).collect())
    }
}

#[cfg(test)]
mod tests {
    use seqlore::classification::Reference;
    use seqlore::classification::presets::{Preset, Thresholds};
    use seqlore::classify::CrossValidation;
    use seqlore::synth::{Planted, Shape};

    use super::*;

    #[test]
    fn sharing_an_encoding_gives_the_results_of_the_library() -> Result<()> {
        let (context, pattern) = (Context::default(), Shape::Plain(4));
        let noisy = Planted { rows: 60, symbols: 6, length: 7..=7, pattern, ..Planted::default() };
        let batch = Planted { label_noise: 0.1, ..noisy }.generate(&context)?;
        let data = Labelled { rows: batch.sequences, labels: batch.labels };
        let mut validator = Validator::new(data.sorted(), 0.3);
        let rows = SELECTORS.map(|selector| Column::Rows(selector, Comparison::Jaccard));
        for column in rows.into_iter().chain([Column::Misere, Column::Fsp, Column::Dsp]) {
            let shared = validator.run(column, &context.derive("repeat", 0))?;
            for (place, (_, head)) in HEADS.into_iter().enumerate() {
                let method = if let Column::Rows((_, selector), _) = column {
                    let measure = AnyMeasure::LcsJaccard;
                    Method::Reference(Reference::new(selector.parse()?, measure, head.parse()?))
                } else {
                    let preset: Preset = column.to_string().to_lowercase().parse()?;
                    Method::Preset(preset.method(&Thresholds::default(), Some(head.parse()?))?)
                };
                let validation = CrossValidation::default();
                let alone = validation.run(&method, &data.rows, &data.labels, None, &context)?;
                assert_eq!(shared[place], alone.accuracy, "{column} with {head}");
            }
        }
        Ok(())
    }
}
