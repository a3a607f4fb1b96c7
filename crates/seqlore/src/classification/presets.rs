//! The pattern-based methods of *Reference-Based Sequence Classification* (Table I, FSP and DSP),
//! each as a choice of parts in its framework.

mod method;

use std::fmt;
use std::str::FromStr;

use seqlore_classify::AnyClassifier;
use seqlore_core::{Error, Result};
use seqlore_kernels::{LcsMax, WindowMatch};
use seqlore_mining::PatternSimilarity::{self, Cohesion, Disjoint, Occurrences, Presence};
use seqlore_mining::{Constraint, Gaps, Keep, Miner, RuleMiner, Scip, ScipScore, Support};
use seqlore_select::patterns::{MinedPatterns, Misere};
use serde::{Deserialize, Serialize};

use self::method::{Comparison, Parts, Selector};
pub use self::method::{PresetMethod, PresetModel};
use super::Reference;

/// The most frequent patterns that a preset examines.
const MOST_CANDIDATES: usize = 3_000_000;

macro_rules! presets {
    ($($variant:ident $name:literal $summary:literal,)*) => {
        /// A published method, by name.
        ///
        /// All but FSP, DSP and SCIP's two rule classifiers are the framework's version of their
        /// method: its choice of patterns and its similarity, under any classifier of vectors.
        /// Other stages of the originals, such as PSO-AB's swarm search and boosting, are left out.
        ///
        /// ```
        /// use seqlore::classification::presets::{Preset, Thresholds};
        /// use seqlore::{Classifier, Context, Predict, Sequences};
        ///
        /// let ((_, rows), context) = (Sequences::from_chars(["ab", "acb", "ba", "bca"]), Context::default());
        /// let thresholds = Thresholds { min_support: Some(0.9), ..Thresholds::default() };
        /// let model = Preset::Dsp.method(&thresholds, None)?.fit(&rows, &[0, 0, 1, 1], None, &context)?;
        /// assert_eq!(model.predict(&rows, &context)?, [0, 0, 1, 1]);
        /// # Ok::<(), seqlore::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Preset {
            $(#[doc = concat!("`", $name, "`: ", $summary, ".")] $variant,)*
        }

        impl Preset {
            /// Every preset.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the command line, which [`FromStr`] reads.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it does, in a line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

// Saved models hold the place of a preset in this list, so only append to it.
presets! {
    Fsp "fsp" "Presence of frequent patterns",
    Dsp "dsp" "Presence of frequent patterns with a high growth rate",
    Misere "misere" "Presence of random subsequences of positive level",
    Scip "scip" "Cohesion of interesting patterns",
    ScipHar "scip-har" "SCIP's rules, voting by confidence",
    ScipMa "scip-ma" "SCIP's rules, voting by confidence times cohesion",
    Frequent "frequent" "Presence of frequent patterns of up to four symbols (She et al.)",
    Occurrence "occurrence" "Disjoint matches of patterns that one class repeats (Deng and Zaïane, 2010)",
    Emerging "emerging" "Approximate matches of patterns frequent in one class (Deng and Zaïane, 2009)",
    Gapped "gapped" "Number of matches of frequent patterns with short gaps (Ntagiou et al.)",
    PsoAb "pso-ab" "LCS with closed frequent patterns",
    FeatureMine "featuremine" "Presence of frequent patterns that pass a chi-squared test",
    Cdspm "cdspm" "Presence of patterns that discriminate better than their parts",
}

/// Thresholds that replace a preset's own. Giving one that the preset lacks is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thresholds {
    /// The least share of a class that holds a pattern.
    pub min_support: Option<f64>,
    /// The most symbols in a pattern.
    pub max_length: Option<usize>,
    /// The most tokens skipped between two symbols.
    pub max_gap: Option<usize>,
    /// The least growth rate (`dsp`, `cdspm`).
    pub min_growth: Option<f64>,
    /// The least ratio of a pattern's growth rate to its parts' (`cdspm`).
    pub min_gain: Option<f64>,
    /// The least support times cohesion (the three `scip` presets).
    pub min_interest: Option<f64>,
    /// The least confidence (`scip-har`, `scip-ma`).
    pub min_confidence: Option<f64>,
    /// The mean number of matches that only the class exceeds (`occurrence`).
    pub min_count: Option<f64>,
    /// The least F-ratio (`occurrence`).
    pub min_f_ratio: Option<f64>,
    /// The least difference in support (`emerging`).
    pub min_difference: Option<f64>,
    /// The edits allowed for each symbol of a pattern (`emerging`).
    pub tolerance: Option<f64>,
    /// The largest p-value (`featuremine`).
    pub alpha: Option<f64>,
    /// The subsequences to draw (`misere`).
    pub draws: Option<usize>,
    /// The patterns to keep (`misere`).
    pub max_patterns: Option<usize>,
}

/// The threshold if it was given, which is then marked as used.
fn or<T>(given: &mut Option<T>, default: T) -> T {
    given.take().unwrap_or(default)
}

impl Thresholds {
    fn miner(&mut self, min_support: f64, max_length: usize, max_gap: Option<usize>) -> Miner {
        Miner {
            max_length: Some(or(&mut self.max_length, max_length)),
            gaps: self.max_gap.take().or(max_gap).map_or(Gaps::ANY, Gaps::up_to),
            max_patterns: MOST_CANDIDATES,
            ..Miner::frequent(Support::Share(or(&mut self.min_support, min_support)))
        }
    }

    fn first_unused(&self) -> Option<&'static str> {
        macro_rules! given {
            ($($field:ident)*) => { [$(self.$field.map(|_| stringify!($field))),*] };
        }
        let given = given!(min_support max_length max_gap min_growth min_gain min_interest
            min_confidence min_count min_f_ratio min_difference tolerance alpha draws max_patterns);
        given.into_iter().flatten().next()
    }
}

impl Preset {
    /// Whether it ends in a classifier of vectors, as all but SCIP's two rule classifiers do.
    pub fn takes_classifier(self) -> bool {
        !matches!(self, Self::ScipHar | Self::ScipMa)
    }

    /// The method with these thresholds. `classifier` is the SVM unless given; SCIP's two rule
    /// classifiers take none.
    pub fn method(
        self,
        thresholds: &Thresholds,
        classifier: Option<AnyClassifier>,
    ) -> Result<PresetMethod> {
        let (mut left, mut classifier) = (thresholds.clone(), classifier);
        let parts = self.parts(&mut left, &mut classifier)?;
        match left.first_unused().or(classifier.map(|_| "classifier")) {
            Some(name) => Err(Error::parameter(name, format!("the preset {self} does not use it"))),
            None => Ok(PresetMethod { preset: self, parts }),
        }
    }

    fn parts(self, given: &mut Thresholds, head: &mut Option<AnyClassifier>) -> Result<Parts> {
        use Constraint::*;
        let mut features = |selector, measure| {
            Parts::Features(Reference::new(selector, measure, head.take().unwrap_or_default()))
        };
        let select = |miner, constraints: &[Constraint]| {
            Selector::Mined(MinedPatterns::new(RuleMiner {
                miner,
                constraints: constraints.into(),
            }))
        };
        let mut mined = |miner: Miner, constraints: &[_], by: fn(Gaps) -> PatternSimilarity| {
            let measure = Comparison::Matches(by(miner.gaps));
            features(select(miner, constraints), measure)
        };
        Ok(match self {
            Self::Fsp => mined(given.miner(0.3, 3, None), &[], Presence),
            Self::Dsp => {
                let growth = GrowthRate(or(&mut given.min_growth, 3.0));
                mined(given.miner(0.3, 3, None), &[growth], Presence)
            }
            Self::Misere => {
                let mut misere = Misere::default();
                misere.max_patterns = or(&mut given.max_patterns, misere.max_patterns);
                misere.draws = or(&mut given.draws, misere.draws);
                misere.max_length = or(&mut given.max_length, misere.max_length);
                features(Selector::Random(misere), Comparison::Matches(Presence(Gaps::ANY)))
            }
            Self::Scip => {
                let interest = Interestingness(or(&mut given.min_interest, 0.02));
                mined(given.miner(0.05, 3, None), &[interest], Cohesion)
            }
            Self::ScipHar | Self::ScipMa => {
                let constraints = vec![
                    Confidence(or(&mut given.min_confidence, 0.5)),
                    Interestingness(or(&mut given.min_interest, 0.02)),
                ];
                let rules = RuleMiner { miner: given.miner(0.05, 3, None), constraints };
                let score =
                    if self == Self::ScipHar { ScipScore::Confidence } else { ScipScore::Cohesion };
                Parts::Rules(Scip { rules, score, ..Scip::default() })
            }
            Self::Frequent => mined(given.miner(0.2, 4, None), &[], Presence),
            Self::Occurrence => {
                let repeated = RepeatedOnlyInClass(or(&mut given.min_count, 0.1));
                let ratio = FRatio(or(&mut given.min_f_ratio, 0.01));
                mined(given.miner(0.05, 3, Some(2)), &[Unique, repeated, ratio], Disjoint)
            }
            Self::Emerging => {
                let share = given.min_support.unwrap_or(0.1);
                let difference = SupportDifference(or(&mut given.min_difference, 0.05));
                let constraints = [FrequentOnlyInClass(share), difference];
                let near =
                    WindowMatch::new(or(&mut given.tolerance, WindowMatch::DEFAULT_TOLERANCE))?;
                let selector = select(given.miner(share, 4, Some(1)), &constraints);
                features(selector, Comparison::Kernel(near.into()))
            }
            Self::Gapped => mined(given.miner(0.1, 3, Some(2)), &[], Occurrences),
            Self::PsoAb => {
                let closed = Miner { keep: Keep::Closed, ..given.miner(0.2, 3, None) };
                features(select(closed, &[]), Comparison::Kernel(LcsMax.into()))
            }
            Self::FeatureMine => {
                let test = ChiSquared(or(&mut given.alpha, 0.05));
                mined(given.miner(0.1, 3, None), &[NotRedundant, test], Presence)
            }
            Self::Cdspm => {
                let min_growth = or(&mut given.min_growth, 2.0);
                let conditional =
                    Conditional { min_growth, min_gain: or(&mut given.min_gain, 1.2) };
                mined(given.miner(0.1, 3, None), &[conditional], Presence)
            }
        })
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|preset| preset.name() == name)
            .ok_or_else(|| Error::unknown_name("method", name, Self::ALL))
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use seqlore_core::{Classifier, Context, Predict, Sequences};

    use super::*;

    #[test]
    fn every_preset_learns_three_orders_of_the_same_symbols() {
        let row = |number: u32| {
            let (first, noise) = (number % 3, 3 + number % 7);
            [noise, first, (first + 1) % 3, (first + 2) % 3, 3 + number % 5]
        };
        let (rows, context): (Sequences, _) = ((0..90).map(row).collect(), Context::default());
        let labels: Vec<usize> = (0..90).map(|number| number % 3).collect();
        for &preset in Preset::ALL {
            assert_eq!(preset.name().parse::<Preset>().unwrap(), preset);
            let method = preset.method(&Thresholds::default(), None).unwrap();
            let model = method.fit(&rows, &labels, None, &context).unwrap();
            let new_rows: Sequences = (90..105).map(row).collect();
            assert_eq!(model.predict(&new_rows, &context).unwrap(), labels[..15], "{preset}");
        }
    }

    #[test]
    fn a_threshold_that_the_preset_lacks_is_refused() {
        let growth = Thresholds { min_growth: Some(2.0), ..Thresholds::default() };
        assert!(Preset::Dsp.method(&growth, None).is_ok());
        let refusal = Preset::Fsp.method(&growth, None).unwrap_err();
        assert_eq!(refusal.to_string(), "min_growth: the preset fsp does not use it");
        let svm = Some(AnyClassifier::default());
        assert!(Preset::ScipMa.method(&Thresholds::default(), svm).is_err());
    }
}
