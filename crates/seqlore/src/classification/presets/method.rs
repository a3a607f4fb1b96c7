//! Any preset as one classifier, and its fitted model.

use seqlore_classify::{AnyClassifier, AnyModel};
use seqlore_core::{
    Alphabet, Classifier, Context, Dense, Error, Examples, Note, Predict, References, Result,
    SelectReferences, Sequences, Setting, Similarity, Symbol, message,
};
use seqlore_kernels::AnySimilarity;
use seqlore_mining::{Gaps, LEGEND, PatternSimilarity, Scip, ScipModel};
use seqlore_select::patterns::{MinedPatterns, Misere};
use serde::{Deserialize, Serialize};

use super::Preset;
use crate::classification::explanation::classifier_notes;
use crate::classification::reference::MOST_ROWS;
use crate::classification::{Evidence, Explanation, Reference, ReferenceModel};

/// A [`Preset`] with its thresholds settled, from [`Preset::method`].
#[derive(Clone, Debug)]
pub struct PresetMethod {
    pub(super) preset: Preset,
    pub(super) parts: Parts,
}

#[derive(Clone, Debug)]
pub(super) enum Parts {
    Features(Reference<Selector, Comparison, AnyClassifier>),
    Rules(Scip),
}

#[derive(Clone, Debug)]
pub(super) enum Selector {
    Mined(MinedPatterns),
    Random(Misere),
}

impl SelectReferences for Selector {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        let selector: &dyn SelectReferences = match self {
            Self::Mined(selector) => selector,
            Self::Random(selector) => selector,
        };
        selector.select(rows, labels, weights, similarity, context)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Comparison {
    Matches(PatternSimilarity),
    Kernel(AnySimilarity),
}

impl Comparison {
    fn inner(&self) -> &dyn Similarity {
        match self {
            Self::Matches(similarity) => similarity,
            Self::Kernel(similarity) => similarity,
        }
    }
}

impl Similarity for Comparison {
    seqlore_core::forward_similarity!(|wrapper| wrapper.inner());
}

/// A fitted [`PresetMethod`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PresetModel {
    preset: Preset,
    /// The limits under which its patterns were mined.
    gaps: Gaps,
    fitted: Fitted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Fitted {
    Features(Box<ReferenceModel<Comparison, AnyModel>>),
    Rules { model: ScipModel, sampled: bool },
}

impl Classifier<Sequences> for PresetMethod {
    type Model = PresetModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<PresetModel> {
        let (gaps, fitted) = match &self.parts {
            Parts::Features(method) => {
                let gaps = match &method.selector {
                    Selector::Mined(selector) => selector.rules.miner.gaps,
                    Selector::Random(_) => Gaps::ANY,
                };
                let model = method.fit(rows, labels, weights, context);
                (gaps, Fitted::Features(Box::new(model.map_err(|it| advise(it, context))?)))
            }
            Parts::Rules(scip) => {
                let examples = Examples::for_classifier(rows, labels, weights)?;
                let sampled = !context.is_exact() && examples.rows.len() > MOST_ROWS;
                let model = if sampled {
                    let Examples { rows, labels, weights, .. } =
                        examples.sample(MOST_ROWS, context);
                    scip.fit(&rows, &labels, Some(&weights), context)?
                } else {
                    scip.fit(rows, labels, weights, context)?
                };
                (scip.rules.miner.gaps, Fitted::Rules { model, sampled })
            }
        };
        Ok(PresetModel { preset: self.preset, gaps, fitted })
    }
}

/// Names the ways to a smaller table of features.
fn advise(mut error: Error, context: &Context) -> Error {
    if let Error::TooLarge { advice, .. } = &mut error {
        let shorter = message!("lower ", Setting::named("max_length"), " for fewer patterns");
        *advice = match context.is_exact() {
            true => message!("drop ", Setting::on("exact"), " to fit on a sample, or ", shorter),
            false => shorter,
        };
    }
    error
}

impl PresetModel {
    /// The preset that was fitted.
    pub fn preset(&self) -> Preset {
        self.preset
    }

    /// What the user should know of the fit, such as that it was on a sample.
    pub fn notes(&self) -> Vec<Note> {
        match &self.fitted {
            Fitted::Features(model) => model.notes_with(classifier_notes),
            Fitted::Rules { sampled, .. } => Vec::from_iter(sampled.then(|| {
                Note::sampled(format!(
                    "the rules were mined from a sample of {MOST_ROWS} distinct rows"
                ))
            })),
        }
    }

    /// What the fit chose, and the `top` patterns behind each class.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        let name = |pattern: &[Symbol]| self.gaps.describe(pattern, alphabet);
        let model = match &self.fitted {
            Fitted::Features(model) => {
                let legend = format!("patterns that speak most for each class. {LEGEND}");
                let mut explanation = model.explain(top, name);
                explanation.legend = legend;
                return explanation;
            }
            Fitted::Rules { model, .. } => model,
        };
        let of_class = |class| {
            let rules = model.rules().iter().filter(|rule| rule.class == class).take(top);
            rules.map(|rule| Evidence::new(name(&rule.pattern), rule.confidence)).collect()
        };
        let legend = format!("each class's best rules, with their confidence. {LEGEND}");
        Explanation::new(legend, (0..model.classes()).map(of_class).collect())
            .with_choice("rules", model.rules().len())
    }
}

impl Predict<Sequences> for PresetModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        match &self.fitted {
            Fitted::Features(model) => model.scores(rows, context),
            Fitted::Rules { model, .. } => model.scores(rows, context),
        }
    }
}
