//! One linear classifier over several views, tuned and calibrated inside its training rows.

use rayon::prelude::*;
use seqlore_core::{
    Classifier, Context, Dense, Encode, Encoder, Error, Examples, Result, Sequences,
};
use seqlore_segment::vectors::gram_matrix;

use super::blend_model::{BlendModel, Chosen, join};
use super::features::Features;
use super::fitting::{Problem, Solution};
use super::markers;
use super::mixture::Mixture;
use super::sample::Drawn;
use super::solver::Effort;
use super::view::View;

/// The rows and tokens at which the sample for fitting the encoders ends, unless the context
/// is exact.
const ENCODER_SAMPLE: (usize, usize) = (50_000, 4_000_000);
const MANY_TOKENS: usize = 1 << 17;
/// The rows that all passes of the solver together may visit.
const ROW_VISITS: usize = 300_000;
/// The rows on which markers are found.
const MARKER_SAMPLE: usize = 2048;

/// A classifier that weighs the views it is given and fits one linear SVM to them side by side.
///
/// 1. On a sample, a [`Mixture`] sets the weight of each view and the penalty. Light views go.
/// 2. The solver of [`LinearSvm`](super::LinearSvm) fits all rows. Features that do not fit the
///    budget are made again in each pass, on the threads that the solver leaves free.
///    A second, adaptive SVM penalises features less the more clearly they are tied to a class.
/// 3. Scores of held-out rows decide how the two are averaged, and give a [`Calibration`](super::Calibration).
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
    /// Whether every class counts equally, however few its rows. This raises the recall of rare
    /// classes, and probabilities then assume equal classes. It is off by default.
    pub balanced: bool,
    /// The most rows on which views are weighed, in cubic time; 512 by default.
    pub sample: usize,
    /// The feature values that are stored, at 8 bytes each; 2²⁵ by default.
    pub budget: usize,
}

impl<E> Blend<E> {
    /// The default settings for these views.
    pub fn new(views: Vec<E>) -> Self {
        Self { views, essential: 0, balanced: false, sample: 512, budget: 1 << 25 }
    }
}

impl<E: Encoder<Model: View>> Blend<E> {
    fn fit_view(&self, candidate: usize, sample: &Examples, context: &Context) -> Result<E::Model> {
        let context = context.derive("view", candidate).silent();
        self.views[candidate].fit(&sample.rows, None, Some(&sample.weights), &context)
    }

    /// Every view fitted on `sample`, and its dot products there.
    fn compare(&self, sample: &Examples, context: &Context) -> Result<(Vec<E::Model>, Vec<Dense>)> {
        let cells = sample.rows.len().pow(2).saturating_mul(self.views.len());
        context.check_memory::<f32>(cells, "weighing the views", "use a smaller sample")?;
        let stage = context.stage("weighing views", self.views.len());
        let compare = |candidate: usize| {
            let view = self.fit_view(candidate, sample, context)?;
            let quiet = context.silent();
            let features = view.encode(&sample.rows, &quiet)?;
            Error::check_len("rows of features", features.rows(), sample.rows.len())?;
            let products = gram_matrix(&features, &quiet)?;
            stage.advance(1).map(|()| (view, products))
        };
        let candidates = (0..self.views.len()).into_par_iter().with_max_len(1);
        candidates.map(compare).collect()
    }

    /// The weights of the views, which are 0 for those not worth keeping on this many tokens.
    fn weigh(
        &self,
        products: &[Dense],
        sample: &Examples,
        tokens: usize,
        context: &Context,
    ) -> Result<Mixture> {
        let mixture = if sample.labels.iter().all(|&label| label == sample.labels[0]) {
            Mixture::even(products.len())
        } else {
            Mixture::fit(products, &sample.labels, Some(&sample.weights), context)?
        };
        // With many tokens each view takes long, so it has to earn its place.
        Ok(match tokens {
            ..MANY_TOKENS => mixture.hedged().pruned(0.25, self.essential),
            MANY_TOKENS.. => mixture.pruned(0.5, self.essential).hedged(),
        })
    }

    /// The views worth keeping, fitted, and the penalty.
    fn choose(&self, training: &Drawn, context: &Context) -> Result<(Vec<Chosen<E::Model>>, f64)> {
        let sample = training.sample(self.sample.max(1), self.sample.saturating_mul(64))?;
        let is_whole = sample.rows.len() == training.targets.entry_count();
        let (rows, tokens) =
            if context.is_exact() { (usize::MAX, usize::MAX) } else { ENCODER_SAMPLE };
        let larger = training.sample(rows, tokens)?;
        let on_larger = |candidate| self.fit_view(candidate, &larger, context);
        // Weighing leaves threads idle, so the views that are sure to be kept are refitted meanwhile.
        let sure = if is_whole { 0 } else { self.essential.min(self.views.len()) };
        let (mut views, products) = self.compare(&sample, context)?;
        let (mixture, refitted) = rayon::join(
            || self.weigh(&products, &sample, training.rows.token_count(), context),
            || (0..sure).map(on_larger).collect::<Result<Vec<_>>>(),
        );
        let mixture = mixture?;
        views.splice(..sure, refitted?);
        let refit = |(candidate, (view, weight)): (usize, (E::Model, f64))| {
            let view = if is_whole || candidate < sure { view } else { on_larger(candidate)? };
            Ok(Chosen { candidate, weight, view })
        };
        let weighed = views.into_par_iter().zip(mixture.weights).enumerate().with_max_len(1);
        let kept = weighed.filter(|(_, (_, weight))| *weight > 0.0).map(refit);
        Ok((kept.collect::<Result<_>>()?, mixture.penalty))
    }

    fn fit_drawn(&self, training: &Drawn, context: &Context) -> Result<BlendModel<E::Model>> {
        let (views, penalty) = self.choose(training, context)?;
        let joined = join(&views);
        let features = Features::new(&joined, &training.rows, self.budget, context)?;

        let sizes = training.targets.sizes();
        let even = sizes.iter().sum::<f64>() / sizes.iter().filter(|&&s| s > 0.0).count() as f64;
        let factor = |size: &f64| if self.balanced { even / size } else { 1.0 };
        let factors: Vec<f64> = sizes.iter().map(factor).collect();
        // Many rows need few passes, since one pass repeats each lesson many times. Few passes
        // converge only under a firm penalty, which costs little when the rows are many.
        let max_passes = (ROW_VISITS / training.rows.len()).clamp(2, 100);
        let (effort, penalty) =
            (Effort { tolerance: 0.02, max_passes }, penalty.max(2.0 / max_passes as f64));
        let (targets, width) = (&training.targets, joined.width);
        let problem = Problem { features: &features, targets, width, penalty, effort, factors };
        let Solution { linear, mut calibration, adaptive_share } = problem.solve(context)?;
        (0..sizes.len()).filter(|&c| sizes[c] == 0.0).for_each(|c| calibration.rule_out(c));

        let sample: Vec<_> = features.stored().take(MARKER_SAMPLE).collect();
        let markers = markers::find(&linear, &joined.starts(), &sample, &training.targets);
        drop(features);
        drop(joined);
        Ok(BlendModel { views, penalty, adaptive_share, linear, calibration, markers })
    }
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
        rayon::scope(|_| self.fit_drawn(&Drawn::new(rows, labels, weights, context)?, context))
    }
}
