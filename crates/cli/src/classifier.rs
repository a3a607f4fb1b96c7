//! What `train` and `evaluate` share: the flags that choose a method.

use std::mem::take;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use seqlore::classification::presets::{Preset, Thresholds};
use seqlore::classification::{Method, Reference};
use seqlore::classify::AnyClassifier;
use seqlore::select::AnySelector;
use seqlore::{Alphabet, Context};
use serde::Serialize;
use serde_json::Value;

use crate::measure::MeasureArgs;
use crate::session::Session;

const REFERENCE: &str = "Reference method and presets";
const PRESETS: &str = "Thresholds of the presets [default: the preset's own]";

#[derive(clap::Args)]
pub(crate) struct ClassifierArgs {
    /// The method [default: auto; reference with --select, --measure or --classifier]
    #[arg(long, value_parser = method_names())]
    method: Option<String>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    measure: MeasureArgs,
}

/// A method takes the flags that it uses, and any that is left is an error.
#[derive(clap::Args, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Flags {
    /// For auto: let every class count equally, however few its rows
    #[arg(long)]
    balanced: bool,
    /// For tree: the most leaves [default: 64, or two for each class]
    #[arg(long, value_name = "N")]
    leaves: Option<usize>,
    /// For tree: keep the splits that pruning would undo
    #[arg(long)]
    no_prune: bool,
    /// Use every row, however many; by default large inputs are sampled
    #[arg(long)]
    exact: bool,

    /// References: all rows, those that pass a test, or one of each cluster [default: all]
    #[arg(long, value_parser = AnySelector::NAMES.to_vec(), help_heading = REFERENCE)]
    select: Option<String>,
    /// For mht, the false discovery rate; for featuremine, the largest p-value [default: 0.05]
    #[arg(long, value_name = "P", help_heading = REFERENCE)]
    alpha: Option<f64>,
    /// For gahc: references as a share of the rows [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = REFERENCE)]
    references: Option<f64>,
    /// What learns from the similarities [default: svm]
    #[arg(long, value_parser = AnyClassifier::NAMES.to_vec(), help_heading = REFERENCE)]
    classifier: Option<String>,
    /// For svm: the cost of a margin violation [default: 1]
    #[arg(long, value_name = "C", help_heading = REFERENCE)]
    svm_cost: Option<f64>,
    /// For knn: how many rows vote [default: 1]
    #[arg(long, value_name = "N", help_heading = REFERENCE)]
    neighbours: Option<usize>,
    /// For --classifier tree: the most tests on the way to a leaf [default: no limit]
    #[arg(long, value_name = "N", help_heading = REFERENCE)]
    max_depth: Option<usize>,

    /// The least share of a class that holds a pattern, such as 0.05 or 5%
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = PRESETS)]
    min_support: Option<f64>,
    /// The most tokens in a pattern
    #[arg(long, value_name = "N", help_heading = PRESETS)]
    max_length: Option<usize>,
    /// The most tokens skipped between two of a pattern
    #[arg(long, value_name = "N", help_heading = PRESETS)]
    max_gap: Option<usize>,
    /// For dsp and cdspm: the least growth rate
    #[arg(long, value_name = "X", help_heading = PRESETS, hide_short_help = true)]
    min_growth: Option<f64>,
    /// For cdspm: the least ratio of a pattern's growth rate to its parts'
    #[arg(long, value_name = "X", help_heading = PRESETS, hide_short_help = true)]
    min_gain: Option<f64>,
    /// For the scip presets: the least support times cohesion
    #[arg(long, value_name = "X", help_heading = PRESETS, hide_short_help = true)]
    min_interest: Option<f64>,
    /// For scip-har and scip-ma: the least confidence
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = PRESETS, hide_short_help = true)]
    min_confidence: Option<f64>,
    /// For occurrence: the mean number of matches that only the class exceeds
    #[arg(long, value_name = "X", help_heading = PRESETS, hide_short_help = true)]
    min_count: Option<f64>,
    /// For occurrence: the least F-ratio
    #[arg(long, value_name = "X", help_heading = PRESETS, hide_short_help = true)]
    min_f_ratio: Option<f64>,
    /// For emerging: the least difference in support
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = PRESETS, hide_short_help = true)]
    min_difference: Option<f64>,
    /// For misere: the subsequences to draw
    #[arg(long, value_name = "N", help_heading = PRESETS, hide_short_help = true)]
    draws: Option<usize>,
    /// For misere: the patterns to keep
    #[arg(long, value_name = "N", help_heading = PRESETS, hide_short_help = true)]
    max_patterns: Option<usize>,
}

fn method_names() -> PossibleValuesParser {
    let own = [
        ("auto", "Linear models on several views of the sequences, tuned on the training rows"),
        ("reference", "Similarities to training rows"),
        ("tree", "A tree of patterns that a person can read"),
    ];
    let presets = Preset::ALL.iter().map(|preset| (preset.name(), preset.summary()));
    own.into_iter().chain(presets).map(|(name, help)| PossibleValue::new(name).help(help)).into()
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share, such as 0.05 or 5%")
}

impl Flags {
    /// The names and values of those that are set.
    fn given(&self) -> Vec<(String, String)> {
        let Ok(Value::Object(flags)) = serde_json::to_value(self) else { return Vec::new() };
        let text = |(name, value)| match value {
            Value::Null | Value::Bool(false) => None,
            Value::String(text) => Some((name, text)),
            other => Some((name, other.to_string())),
        };
        flags.into_iter().filter_map(text).collect()
    }

    fn take_selector(&mut self) -> Result<AnySelector> {
        let mut selector = self.select.take().map_or(Ok(AnySelector::All), |name| name.parse())?;
        match &mut selector {
            AnySelector::Mht(mht) => mht.alpha = self.alpha.take().unwrap_or(mht.alpha),
            AnySelector::Gahc(gahc) => gahc.share = self.references.take().unwrap_or(gahc.share),
            _ => {}
        }
        Ok(selector)
    }

    /// The classifier, if a flag speaks of it.
    fn take_classifier(&mut self) -> Result<Option<AnyClassifier>> {
        let name = self.classifier.take().or(self.svm_cost.map(|_| "svm".to_owned()));
        let mut classifier = name.map(|name| name.parse()).transpose()?;
        match &mut classifier {
            Some(AnyClassifier::Svm(svm)) => svm.cost = self.svm_cost.take().unwrap_or(svm.cost),
            Some(AnyClassifier::Knn(knn)) => {
                knn.neighbours = self.neighbours.take().unwrap_or(knn.neighbours);
            }
            Some(AnyClassifier::Tree(tree)) => tree.max_depth = self.max_depth.take(),
            _ => {}
        }
        Ok(classifier)
    }

    fn take_thresholds(&mut self, tolerance: Option<f64>) -> Thresholds {
        macro_rules! thresholds {
            ($($field:ident)*) => { Thresholds { tolerance, $($field: self.$field.take()),* } };
        }
        thresholds!(min_support max_length max_gap min_growth min_gain min_interest min_confidence
            min_count min_f_ratio min_difference alpha draws max_patterns)
    }
}

impl ClassifierArgs {
    /// The name of the method, as given or as the other flags imply.
    pub(crate) fn name(&self) -> &str {
        let Flags { select, classifier, .. } = &self.flags;
        let implied = select.is_some() || classifier.is_some() || self.measure.is_given();
        self.method.as_deref().unwrap_or(if implied { "reference" } else { "auto" })
    }

    /// The session's context, with `--exact`.
    pub(crate) fn context(&self, session: &Session) -> Context {
        session.context().clone().with_exact(self.flags.exact)
    }

    /// The file of substitution costs.
    pub(crate) fn costs(&self) -> Option<&Path> {
        self.measure.costs()
    }

    /// The method that the flags describe. A flag that it would ignore is an error.
    pub(crate) fn method(&self, alphabet: &mut Alphabet) -> Result<Method> {
        let (name, mut flags) = (self.name(), self.flags.clone());
        let (mut method, mut measure) = (name.parse::<Method>()?, self.measure.clone());
        // Every method hears of `--exact` through the context.
        flags.exact = false;
        match &mut method {
            Method::Auto(auto) => auto.balanced = take(&mut flags.balanced),
            Method::Tree(tree) => {
                (tree.max_leaves, tree.prune) = (flags.leaves.take(), !take(&mut flags.no_prune));
            }
            Method::Reference(reference) => {
                *reference = Reference {
                    selector: flags.take_selector()?,
                    measure: measure.measure(reference.measure.clone(), alphabet)?,
                    classifier: flags.take_classifier()?.unwrap_or_default(),
                };
            }
            Method::Preset(preset) => {
                let thresholds = flags.take_thresholds(measure.tolerance.take());
                *preset = name.parse::<Preset>()?.method(&thresholds, flags.take_classifier()?)?;
            }
            _ => {}
        }
        if let Some((flag, _)) = flags.given().first() {
            bail!("--{flag} has no effect on --method {name} with these flags; see --help");
        }
        let compares = matches!(method, Method::Reference(_));
        ensure!(compares || !measure.is_given(), "only --method reference takes a measure");
        Ok(method)
    }

    /// The method and the flags that shaped it, for a person.
    pub(crate) fn parameters(&self, method: &Method) -> Vec<(String, String)> {
        let mut parameters = vec![("method".to_owned(), self.name().to_owned())];
        if let Method::Reference(reference) = method {
            parameters.push(("measure".to_owned(), reference.measure.to_string()));
        } else if let Some(tolerance) = self.measure.tolerance {
            parameters.push(("tolerance".to_owned(), tolerance.to_string()));
        }
        parameters.extend(self.flags.given());
        parameters
    }
}
