//! Decides, on a sample, how much say each view gets.
//!
//! The likelihood alone keeps only what the training rows need. Where several views would each be
//! enough, it picks the least noisy, though that one may fail on a piece of a row. So weight also
//! goes to the views that classify changed rows, as far as changed rows can be classified at all.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::ndarray::s;
use seqlore_core::{Context, Dense, Encoder, Error, Examples, Result};
use seqlore_segment::vectors::gram_matrix;

use super::blend::Blend;
use super::mixture::Mixture;
use super::skill::{Probes, Skill};
use super::view::View;

/// The changed copies on which the views are tried.
const PROBES: usize = 64;
/// A view is dropped under this share of an equal weight.
const LEAST_SHARE: f64 = 0.25;
/// With many tokens each view takes long, so that share rises smoothly around each of these numbers
/// of tokens, by this much.
const RISES: [(f64, f64); 2] = [(131_072.0, 0.55), (2_000_000.0, 0.45)];
/// Above this redundancy the sample is classified well enough without a speculative view.
const AMPLE_REDUNDANCY: f64 = 0.6;
/// The weight of a speculative view that is kept, against 1 for all the usual ones.
const SPECULATIVE_WEIGHT: f64 = 1.5;

/// What the sample showed.
pub(super) struct Weighing<V> {
    /// The views that were tried, fitted on the sample.
    pub(super) views: Vec<V>,
    /// Their weights, which are 0 for those not worth keeping, and the penalty.
    pub(super) mixture: Mixture,
    /// The best [`Skill::changed`] of any view.
    pub(super) skill_on_changed: f64,
}

/// One view on the sample.
struct Trial<V> {
    view: V,
    products: Dense,
    skill: Skill,
    /// The values that it stores for each token, or 1 if they are fewer.
    cost: f64,
}

impl<E: Encoder<Model: View>> Blend<E> {
    /// Weighs the views for training rows of this many `tokens`.
    pub(super) fn weigh(
        &self,
        sample: &Examples,
        tokens: usize,
        context: &Context,
    ) -> Result<Weighing<E::Model>> {
        let probes = Probes::new(sample, if self.augment { PROBES } else { 0 }, context);
        let cells = probes.rows.len().pow(2).saturating_mul(self.views.len());
        context.check_memory::<f32>(cells, "weighing the views", "use a smaller sample")?;
        let stage = context.stage("weighing views", self.views.len());
        let trial = |candidate: usize| {
            let trial = Trial::new(self.fit_view(candidate, sample, context)?, &probes, context)?;
            stage.advance(1).map(|()| trial)
        };
        let trials_of = |candidates: Range<usize>| -> Result<Vec<_>> {
            candidates.into_par_iter().with_max_len(1).map(trial).collect()
        };

        let usual = self.usual();
        let mut trials = trials_of(0..usual)?;
        let best = Skill {
            whole: trials.iter().map(|trial| trial.skill.whole).fold(0.0, f64::max),
            changed: trials.iter().map(|trial| trial.skill.changed).fold(0.0, f64::max),
        };
        let robust = normalised(trials.iter().map(Trial::robustness).collect());
        let redundancy = redundancy(best);
        if redundancy < AMPLE_REDUNDANCY {
            trials.extend(trials_of(usual..self.views.len())?);
        }

        let (views, products): (Vec<_>, Vec<_>) =
            trials.into_iter().map(|trial| (trial.view, trial.products)).unzip();
        let likeliest = if sample.labels.iter().all(|&label| label == sample.labels[0]) {
            Mixture::even(views.len())
        } else {
            Mixture::fit(&products, &sample.labels, Some(&sample.weights), context)?
        };
        // Halfway to equal weights on a log scale. The likelihood leans too hard on a few views, since
        // labels are not Gaussian and more rows than it saw reward the finer views.
        let mut weights = normalised(likeliest.weights[..usual].iter().map(|w| w.sqrt()).collect());
        for (weight, robust) in weights.iter_mut().zip(robust) {
            *weight += redundancy * (robust - *weight);
        }
        for view in usual..views.len() {
            weights.push(if likeliest.outgrew_noise(view) { SPECULATIVE_WEIGHT } else { 0.0 });
        }
        let weights = without_light(normalised(weights), self.essential, tokens);
        let mixture = Mixture { weights, penalty: likeliest.penalty };
        Ok(Weighing { views, mixture, skill_on_changed: best.changed })
    }
}

impl<V: View> Trial<V> {
    fn new(view: V, probes: &Probes, context: &Context) -> Result<Self> {
        let quiet = context.silent();
        let features = view.encode(&probes.rows, &quiet)?;
        Error::check_len("rows of features", features.rows(), probes.rows.len())?;
        let all = gram_matrix(&features, &quiet)?;
        let size = probes.sample.rows.len();
        let products = all.slice(s![..size, ..size]).to_owned();
        let cost = (features.nnz() as f64 / probes.rows.token_count().max(1) as f64).max(1.0);
        Ok(Self { view, products, skill: probes.skill(&all), cost })
    }

    /// Only the views that are close to the best on changed rows count. Among equals, a finer one is
    /// less often fooled by chance, and a cheaper one saves time.
    fn robustness(&self) -> f64 {
        self.skill.changed.powi(8) * (self.view.width() as f64).powf(0.25) / self.cost
    }
}

/// From 0 to 1, how far the class can be told from any part of a row. It is near 1 only if changed
/// rows are classified well, and as well as whole ones.
fn redundancy(best: Skill) -> f64 {
    if best.changed == 0.0 {
        return 0.0;
    }
    let retained = (best.changed / best.whole).min(1.0);
    retained.powi(4) * best.changed.powi(2)
}

/// Gives light views the weight 0. The first `essential` are instead raised to a third of the limit.
fn without_light(mut weights: Vec<f64>, essential: usize, tokens: usize) -> Vec<f64> {
    let mut share = LEAST_SHARE;
    for (halfway, rise) in RISES {
        let odds = (tokens as f64 / halfway).powi(2);
        share += rise * odds / (1.0 + odds);
    }
    let heaviest = weights.iter().copied().fold(0.0, f64::max);
    let least = heaviest.min(share / weights.len() as f64);
    for (view, weight) in weights.iter_mut().enumerate() {
        if view < essential {
            *weight = weight.max(least / 3.0);
        } else if *weight < least {
            *weight = 0.0;
        }
    }
    normalised(weights)
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

#[cfg(test)]
mod tests {
    use super::without_light;

    #[test]
    fn more_tokens_drop_more_views_but_never_the_heaviest() {
        let kept = |tokens| without_light(vec![0.4, 0.35, 0.2, 0.05], 0, tokens);
        let count = |tokens| kept(tokens).iter().filter(|&&weight| weight > 0.0).count();
        assert_eq!([count(1000), count(100_000_000)], [3, 2]);
        assert_eq!(without_light(vec![0.5, 0.5], 0, usize::MAX), [0.5, 0.5]);
    }
}
