//! The classification methods.

use seqlore::classification::presets::{Preset, Thresholds};
use seqlore::classification::{Auto, Method, Reference};
use seqlore::classify::{AnyClassifier, Knn, Svm};
use seqlore::mining::TreeGrower;
use seqlore::select::{AnySelector, Gahc, Mht};
use seqlore::{Alphabet, Error, Result};
use serde_json::Value as Json;

use super::{MeasureOptions, Share, component};
use crate::options::{Usage, Value, options, resolve, text};
use crate::{Choice, Group, Settings};

const REFERENCE: Group = Group::headed("Reference method and presets");
const THRESHOLDS: Group = Group::headed("Thresholds of the presets, in place of their own");

/// A classification method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClassifierName {
    /// Linear models on several views of the sequences.
    Auto,
    /// Similarities to training rows.
    Reference,
    /// A tree of patterns.
    Tree,
    /// A published pattern-based method.
    Preset(Preset),
}

impl ClassifierName {
    /// Every one of them.
    pub fn all() -> impl Iterator<Item = Self> {
        let presets = Preset::ALL.iter().copied().map(Self::Preset);
        [Self::Auto, Self::Reference, Self::Tree].into_iter().chain(presets)
    }

    /// The name by which it is asked for.
    pub fn name(self) -> &'static str {
        self.choice().name
    }

    fn choice(self) -> Choice {
        let (name, summary) = match self {
            Self::Auto => (
                "auto",
                "Linear models on several views of the sequences, tuned on the training rows",
            ),
            Self::Reference => ("reference", "Similarities to training rows"),
            Self::Tree => ("tree", "A tree of patterns that a person can read"),
            Self::Preset(preset) => (preset.name(), preset.summary()),
        };
        Choice { name, summary: Some(summary) }
    }
}

impl Value for ClassifierName {
    const PLACEHOLDER: &str = "NAME";

    fn choices() -> Vec<Choice> {
        Self::all().map(Self::choice).collect()
    }

    fn to_json(&self) -> Json {
        self.name().into()
    }

    fn from_json(option: &'static str, json: &Json) -> Result<Self> {
        let given = text(json);
        let found = Self::all().find(|one| one.name().eq_ignore_ascii_case(&given));
        found.ok_or_else(|| Error::unknown_name(option, &given, Self::all().map(Self::name)))
    }
}

options! {
    /// A classification method by name, with its options.
    pub struct ClassifierOptions in Group::MAIN {
        /// The method.
        method: Option<ClassifierName> = default("auto; reference with `select`, `measure` or `classifier`"),
        /// For auto: let every class count equally, however few its rows.
        balanced: bool,
        /// For tree: the most leaves.
        leaves: Option<usize> = default("64, or two for each class"),
        /// For tree: keep the splits that pruning would undo.
        no_prune: bool,
    } with {
        /// For reference and the presets.
        reference: ReferenceOptions,
        /// For the presets.
        thresholds: ThresholdOptions,
        /// For reference.
        measure: MeasureOptions,
    }
}

options! {
    /// The parts of the reference method. The presets take its classifier.
    pub struct ReferenceOptions in REFERENCE {
        /// References: all rows, those that pass a test, or one of each cluster.
        select: Option<String> = one_of(AnySelector::NAMES.iter().copied()).default(ALL_ROWS),
        /// For mht, the false discovery rate; for featuremine, the largest p-value.
        alpha: Option<f64> = placeholder("P").default(Mht::default().alpha),
        /// For gahc: references as a share of the rows.
        references: Option<Share> = default(Gahc::default().share),
        /// What learns from the similarities.
        classifier: Option<String> = one_of(AnyClassifier::NAMES.iter().copied()).default(SVM),
        /// For svm: the cost of a margin violation.
        svm_cost: Option<f64> = placeholder("C").default(Svm::default().cost),
        /// For knn: how many rows vote.
        neighbours: Option<usize> = default(Knn::default().neighbours),
        /// For the `classifier` tree: the most tests on the way to a leaf.
        max_depth: Option<usize> = default("no limit"),
    }
}

pub(super) const ALL_ROWS: &str = "all";
const SVM: &str = "svm";

options! {
    /// Thresholds that replace a preset's own. One that the preset lacks is an error.
    pub struct ThresholdOptions in THRESHOLDS {
        /// The least share of a class that holds a pattern, such as 0.05 or 5%.
        min_support: Option<Share>,
        /// The most tokens in a pattern.
        max_length: Option<usize>,
        /// The most tokens skipped between two of a pattern.
        max_gap: Option<usize>,
        /// For dsp and cdspm: the least growth rate.
        min_growth: Option<f64> = rare(),
        /// For cdspm: the least ratio of a pattern's growth rate to its parts'.
        min_gain: Option<f64> = rare(),
        /// For the scip presets: the least support times cohesion.
        min_interest: Option<f64> = rare(),
        /// For scip-har and scip-ma: the least confidence.
        min_confidence: Option<Share> = rare(),
        /// For occurrence: the mean number of matches that only the class exceeds.
        min_count: Option<f64> = rare(),
        /// For occurrence: the least F-ratio.
        min_f_ratio: Option<f64> = rare(),
        /// For emerging: the least difference in support.
        min_difference: Option<Share> = rare(),
        /// For misere: the subsequences to draw.
        draws: Option<usize> = rare(),
        /// For misere: the patterns to keep.
        max_patterns: Option<usize> = rare(),
    }
}

impl ReferenceOptions {
    fn selector(&self, usage: &mut Usage) -> Result<AnySelector> {
        let mut selector = component("select", &usage.or("select", &self.select, ALL_ROWS.into()))?;
        match &mut selector {
            AnySelector::Mht(mht) => mht.alpha = usage.or("alpha", &self.alpha, mht.alpha),
            AnySelector::Gahc(gahc) => {
                gahc.share = usage.or("references", &self.references, Share(gahc.share)).0
            }
            _ => {}
        }
        Ok(selector)
    }

    fn classifier(&self, usage: &mut Usage) -> Result<AnyClassifier> {
        let mut classifier =
            component("classifier", &usage.or("classifier", &self.classifier, SVM.into()))?;
        match &mut classifier {
            AnyClassifier::Svm(svm) => svm.cost = usage.or("svm_cost", &self.svm_cost, svm.cost),
            AnyClassifier::Knn(knn) => {
                knn.neighbours = usage.or("neighbours", &self.neighbours, knn.neighbours)
            }
            AnyClassifier::Tree(tree) => {
                tree.max_depth = usage.optional("max_depth", &self.max_depth)
            }
            _ => {}
        }
        Ok(classifier)
    }
}

impl ClassifierOptions {
    /// The method that is named, or that the other options imply.
    pub fn name(&self) -> ClassifierName {
        let ReferenceOptions { select, classifier, .. } = &self.reference;
        let compares = select.is_some() || classifier.is_some() || self.measure.is_given();
        self.method.unwrap_or(if compares {
            ClassifierName::Reference
        } else {
            ClassifierName::Auto
        })
    }

    /// The method, and its settings with their defaults. It fails if an option would be ignored. A
    /// table of costs adds its other states to `alphabet`.
    pub fn resolve(&self, alphabet: &mut Alphabet) -> Result<(Method, Settings)> {
        let all = ClassifierName::all();
        resolve(self, ("method", self.name()), all, |name, usage| self.build(name, alphabet, usage))
    }

    fn build(
        &self,
        name: ClassifierName,
        alphabet: &mut Alphabet,
        usage: &mut Usage,
    ) -> Result<Method> {
        Ok(match name {
            ClassifierName::Auto => {
                let balanced = usage.switch("balanced", self.balanced);
                Method::Auto(Auto { balanced, ..Auto::default() })
            }
            ClassifierName::Tree => Method::Tree(TreeGrower {
                max_leaves: usage.optional("leaves", &self.leaves),
                prune: !usage.switch("no_prune", self.no_prune),
            }),
            ClassifierName::Reference => Method::Reference(Reference {
                selector: self.reference.selector(usage)?,
                measure: self.measure.build(&Reference::default().measure, alphabet, usage)?,
                classifier: self.reference.classifier(usage)?,
            }),
            ClassifierName::Preset(preset) => {
                let classifier = preset
                    .takes_classifier()
                    .then(|| self.reference.classifier(usage))
                    .transpose()?;
                Method::Preset(preset.method(&self.thresholds(usage), classifier)?)
            }
        })
    }

    fn thresholds(&self, usage: &mut Usage) -> Thresholds {
        let given = &self.thresholds;
        usage.all(given);
        Thresholds {
            min_support: given.min_support.map(|share| share.0),
            max_length: given.max_length,
            max_gap: given.max_gap,
            min_growth: given.min_growth,
            min_gain: given.min_gain,
            min_interest: given.min_interest,
            min_confidence: given.min_confidence.map(|share| share.0),
            min_count: given.min_count,
            min_f_ratio: given.min_f_ratio,
            min_difference: given.min_difference.map(|share| share.0),
            tolerance: usage.optional("tolerance", &self.measure.tolerance),
            alpha: usage.optional("alpha", &self.reference.alpha),
            draws: given.draws,
            max_patterns: given.max_patterns,
        }
    }
}
