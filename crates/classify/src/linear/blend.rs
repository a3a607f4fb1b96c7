//! One linear classifier over several views, tuned and calibrated inside its training rows.

use rayon::prelude::*;
use seqlore_core::{Classifier, Context, Encoder, Error, Examples, Result, Sequences};

use super::augmentation::Augmentation;
use super::blend_model::{BlendModel, Chosen, join};
use super::features::Features;
use super::fitting::{Problem, Solution};
use super::markers;
use super::sample::Drawn;
use super::solver::Effort;
use super::view::View;
use super::weighing::Weighing;

/// The rows and tokens at which the sample for fitting the encoders ends, unless the context
/// is exact.
const ENCODER_SAMPLE: (usize, usize) = (50_000, 4_000_000);
/// The rows that all passes of the solver together may visit.
const ROW_VISITS: usize = 300_000;
/// The rows on which markers are found.
const MARKER_SAMPLE: usize = 2048;
/// The weights that a model keeps, or one for each training token if that is more.
const KEPT_WEIGHTS: usize = 1 << 19;
/// The fewest and the most changed copies. Between them, there is one for every four rows.
const COPIES: (usize, usize) = (64, 1024);
/// What a changed copy weighs against its parent, if such copies can all be classified.
const COPY_WEIGHT: f64 = 0.5;
/// With this many rows the copies weigh half. Few copies cannot average out their random tokens,
/// which then pass for evidence.
const HALF_TRUSTED_ROWS: f64 = 32.0;

/// A classifier that weighs the views it is given and fits one linear SVM to them side by side.
///
/// 1. On a sample, a [`Mixture`](super::Mixture) sets the weight of each view and the penalty.
///    With [`augment`](Self::augment), views gain if they classify changed copies. Light views go.
/// 2. The solver of [`LinearSvm`](super::LinearSvm) fits all rows and any such copies. Features
///    that do not fit the budget are made again in each pass, on the threads that it leaves free.
///    A second, adaptive SVM penalises features less the more clearly they are tied to a class.
/// 3. Scores of held-out rows decide how the two are averaged, and give a
///    [`Calibration`](super::Calibration).
///
/// Time is linear in the distinct rows. The result does not depend on their order or on the number
/// of threads. Views should give rows of about unit length, and should not learn from labels.
///
/// The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct Blend<E> {
    /// The views to choose from.
    pub views: Vec<E>,
    /// How many of the first views are kept however light they are, since all rows may show what
    /// the sample does not; none by default.
    pub essential: usize,
    /// How many of the last views are too fine for the sample to show their worth, and too costly to
    /// keep in case; none by default. Each gets a large weight if the sample gives any sign of it and
    /// is hard for the other views, or else none.
    pub speculative: usize,
    /// Whether cropped, flanked and mutated copies of some rows take part, so that the model holds up
    /// on such rows. The views must then take rows of any length. It is off by default.
    pub augment: bool,
    /// Whether every class counts equally, however few its rows. This raises the recall of rare
    /// classes, and probabilities then assume equal classes. It is off by default.
    pub balanced: bool,
    /// The most rows on which views are weighed, in cubic time; 512 by default.
    pub sample: usize,
    /// The feature values that are stored, at 8 bytes each; 2²⁵ by default.
    pub budget: usize,
}

struct Choice<V> {
    views: Vec<Chosen<V>>,
    penalty: f64,
    skill_on_changed: f64,
}

impl<E> Blend<E> {
    /// The default settings for these views.
    pub fn new(views: Vec<E>) -> Self {
        Self {
            views,
            essential: 0,
            speculative: 0,
            augment: false,
            balanced: false,
            sample: 512,
            budget: 1 << 25,
        }
    }

    /// How many of the first views are not speculative.
    pub(super) fn usual(&self) -> usize {
        self.views.len().saturating_sub(self.speculative).max(1)
    }
}

impl<E: Encoder<Model: View>> Blend<E> {
    pub(super) fn fit_view(
        &self,
        candidate: usize,
        sample: &Examples,
        context: &Context,
    ) -> Result<E::Model> {
        let context = context.derive("view", candidate).silent();
        self.views[candidate].fit(&sample.rows, None, Some(&sample.weights), &context)
    }

    /// The views worth keeping, fitted, with the penalty and the best skill on changed rows.
    fn choose(&self, training: &Drawn, context: &Context) -> Result<Choice<E::Model>> {
        let sample = training.sample(self.sample.max(1), self.sample.saturating_mul(64))?;
        let is_whole = sample.rows.len() == training.targets.entry_count();
        let (rows, tokens) =
            if context.is_exact() { (usize::MAX, usize::MAX) } else { ENCODER_SAMPLE };
        let larger = training.sample(rows, tokens)?;
        let on_larger = |candidate| self.fit_view(candidate, &larger, context);
        // Weighing leaves threads idle, so the views that are sure to be kept are refitted meanwhile.
        let sure = if is_whole { 0 } else { self.essential.min(self.usual()) };
        let (weighing, refitted) = rayon::join(
            || self.weigh(&sample, training.rows.token_count(), context),
            || (0..sure).map(on_larger).collect::<Result<Vec<_>>>(),
        );
        let Weighing { mut views, mixture, skill_on_changed } = weighing?;
        views.splice(..sure, refitted?);
        let refit = |(candidate, (view, weight)): (usize, (E::Model, f64))| {
            let view = if is_whole || candidate < sure { view } else { on_larger(candidate)? };
            Ok(Chosen { candidate, weight, view })
        };
        let weighed = views.into_par_iter().zip(mixture.weights).enumerate().with_max_len(1);
        let kept = weighed.filter(|(_, (_, weight))| *weight > 0.0).map(refit);
        Ok(Choice {
            views: kept.collect::<Result<_>>()?,
            penalty: mixture.penalty,
            skill_on_changed,
        })
    }

    fn fit_drawn(&self, mut training: Drawn, context: &Context) -> Result<BlendModel<E::Model>> {
        let Choice { views, penalty, skill_on_changed } = self.choose(&training, context)?;
        // Where a change loses what tells the class, changed copies would only be noise.
        let originals = training.targets.len() as f64;
        let copy_weight =
            COPY_WEIGHT * skill_on_changed.powi(3) * originals / (originals + HALF_TRUSTED_ROWS);
        let copies = augment(&training, skill_on_changed, context);
        training.rows.extend(&copies.rows);
        let joined = join(&views);
        let features = Features::new(&joined, &training.rows, self.budget, context)?;

        let sizes = training.targets.sizes();
        let even = sizes.iter().sum::<f64>() / sizes.iter().filter(|&&s| s > 0.0).count() as f64;
        let factor = |size: &f64| if self.balanced { even / size } else { 1.0 };
        let factors: Vec<f64> = sizes.iter().map(factor).collect();
        // Many rows need few passes, since one pass repeats each lesson many times. Few passes
        // converge only under a firm penalty, which costs little when the rows are many.
        let max_passes = (ROW_VISITS / training.targets.len()).clamp(2, 100);
        let (effort, penalty) =
            (Effort { tolerance: 0.05, max_passes }, penalty.max(2.0 / max_passes as f64));
        let (targets, width) = (&training.targets, joined.width);
        let problem = Problem {
            features: &features,
            targets,
            parents: &copies.parents,
            copy_weight,
            width,
            penalty,
            effort,
            factors,
        };
        let Solution { mut linear, mut calibration, adaptive_share } = problem.solve(context)?;
        (0..sizes.len()).filter(|&c| sizes[c] == 0.0).for_each(|c| calibration.rule_out(c));
        linear.prune(training.rows.token_count().max(KEPT_WEIGHTS));

        let sample: Vec<_> = features.stored().take(MARKER_SAMPLE.min(targets.len())).collect();
        let markers = markers::find(&linear, &joined.starts(), &sample, &training.targets);
        drop(features);
        drop(joined);
        Ok(BlendModel { views, penalty, adaptive_share, linear, calibration, markers })
    }
}

/// Changed copies of the first training rows, the more the higher the `skill` on such rows.
fn augment(training: &Drawn, skill: f64, context: &Context) -> Augmentation {
    let rows = training.targets.len();
    let count = (skill * (rows / 4).clamp(COPIES.0, COPIES.1) as f64) as usize;
    let order: Vec<usize> = (0..rows.min(ENCODER_SAMPLE.0)).collect();
    Augmentation::new(&training.rows, &order, |row| training.targets.of(row)[0].0, count, context)
}

impl<E: Encoder<Model: View>> Classifier<Sequences> for Blend<E> {
    type Model = BlendModel<E::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        if self.views.is_empty() {
            return Err(Error::parameter("views", "give at least one"));
        }
        // Started from outside the pool, each of the many short steps would wait for threads to wake.
        rayon::scope(|_| self.fit_drawn(Drawn::new(rows, labels, weights, context)?, context))
    }
}
