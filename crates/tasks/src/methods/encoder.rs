//! The encoders.

use seqlore::embedding::Method;
use seqlore::kernels::AnyMeasure;
use seqlore::mining::Miner;
use seqlore::segment::grams::Grams;
use seqlore::select::random::RandomSubsequences;
use seqlore::select::{AnySelector, ReferenceEncoder};
use seqlore::{Alphabet, Result};

use super::classifier::ALL_ROWS;
use super::{ForestOptions, MeasureOptions, component};
use crate::options::{Usage, names, options, resolve};
use crate::{Group, Settings};

const NGRAM_LENGTH: usize = 2;
const PAIR_GAP: usize = 4;
const PATTERNS: usize = 512;

names! {
    /// An encoder.
    pub enum EncoderName {
        /// Counts of runs of `n` tokens.
        Ngrams = "ngrams",
        /// Counts of ordered pairs with at most `n` tokens between them.
        Pairs = "pairs",
        /// Each token at each position.
        Positions = "positions",
        /// Counts of a forest's leaves.
        NTreeClus = "ntreeclus",
        /// Similarities to rows chosen by `select`, scaled from 0 to 1.
        Reference = "reference",
        /// Similarities to `n` random subsequences, scaled from 0 to 1.
        Subsequences = "subsequences",
        /// Which of the `n` most frequent patterns a row holds.
        Patterns = "patterns",
    }
}

options! {
    /// An encoder by name, with its options.
    pub struct EncoderOptions in Group::MAIN {
        /// The features.
        encoder: Option<EncoderName> =
            default("ngrams; reference with `measure` or `select`; ntreeclus with its options"),
        /// The encoder's size.
        n: Option<usize> = default(format!(
            "{NGRAM_LENGTH} for ngrams, {PAIR_GAP} for pairs, {} for subsequences, {PATTERNS} for patterns",
            RandomSubsequences::default().draws
        )),
        /// For ngrams, pairs, positions: sublinear TF-IDF of unit length instead of counts.
        tf_idf: bool,
        /// For reference: all rows, those that pass a test, or one of each cluster.
        select: Option<String> = one_of(AnySelector::NAMES.iter().copied()).default(ALL_ROWS),
    } with {
        /// For reference and subsequences.
        measure: MeasureOptions,
        /// For ntreeclus.
        forest: ForestOptions,
    }
}

impl EncoderOptions {
    /// The encoder that is named, or that the other options imply.
    pub fn name(&self) -> EncoderName {
        match self.encoder {
            Some(name) => name,
            None if self.measure.is_given() || self.select.is_some() => EncoderName::Reference,
            None if self.forest.is_given() => EncoderName::NTreeClus,
            None => EncoderName::Ngrams,
        }
    }

    /// The encoder, and its settings with their defaults. It fails if an option would be ignored. A
    /// table of costs adds its other states to `alphabet`.
    pub fn resolve(&self, alphabet: &mut Alphabet) -> Result<(Method, Settings)> {
        let all = EncoderName::ALL.iter().copied();
        resolve(self, ("encoder", self.name()), all, |name, usage| {
            self.build(name, alphabet, usage)
        })
    }

    fn build(
        &self,
        name: EncoderName,
        alphabet: &mut Alphabet,
        usage: &mut Usage,
    ) -> Result<Method> {
        let mut measure =
            |usage: &mut Usage| self.measure.build(&AnyMeasure::LcsJaccard, alphabet, usage);
        let grams = match name {
            EncoderName::Ngrams => Grams::ngrams(usage.or("n", &self.n, NGRAM_LENGTH)),
            EncoderName::Pairs => Grams::pairs(usage.or("n", &self.n, PAIR_GAP)),
            EncoderName::Positions => Grams::positions(),
            EncoderName::NTreeClus => return Ok(Method::Forest(self.forest.build(usage))),
            EncoderName::Reference => {
                let selector =
                    component("select", &usage.or("select", &self.select, ALL_ROWS.into()))?;
                return Ok(Method::References(ReferenceEncoder::new(selector, measure(usage)?)));
            }
            EncoderName::Subsequences => {
                let mut random = RandomSubsequences::default();
                random.draws = usage.or("n", &self.n, random.draws);
                return Ok(Method::Subsequences(ReferenceEncoder::new(random, measure(usage)?)));
            }
            EncoderName::Patterns => {
                return Ok(Method::Patterns(Miner::top(usage.or("n", &self.n, PATTERNS))));
            }
        };
        Ok(Method::Grams(if usage.switch("tf_idf", self.tf_idf) {
            grams.with_tf_idf()
        } else {
            grams
        }))
    }
}
