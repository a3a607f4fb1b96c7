//! The linear support vector machine.

mod candidates;
mod smo;
mod working_set;

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, ArrayView1};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result, linalg};
use serde::{Deserialize, Serialize};

use self::candidates::Candidates;
use self::smo::{Problem, Support};
use crate::training::{Training, check_features};

/// The tolerance while many rows have yet to join the candidates.
const ROUGH: f64 = 0.2;

/// A linear support vector machine for each pair of classes, with hinge loss and a free bias.
///
/// It is solved on the Gram matrix by sequential minimal optimisation with second-order selection
/// (Fan, Chen and Lin, 2005), and agrees with LIBSVM. A row's weight multiplies its cost. The Gram
/// matrix is built only for the `s` rows that come near a margin: with `d` features it takes
/// `O(s² d)` time and `4 s²` bytes. The model keeps `d` weights for each pair. A class's score is the number of pairs that it wins, plus less than a
/// third for its margins, which breaks ties.
///
/// ```
/// use seqlore_classify::Svm;
/// use seqlore_core::{Classifier, Context, Predict, ndarray::array};
///
/// let context = Context::default();
/// let model = Svm::default().fit(&array![[0.0], [1.0], [4.0]], &[0, 0, 1], None, &context)?;
/// assert_eq!(model.predict(&array![[2.0], [3.0]], &context)?, [0, 1]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Svm {
    /// C, the cost of a margin violation; 1 by default.
    pub cost: f64,
    /// The largest violation of optimality left at the end; 0.001 by default.
    pub tolerance: f64,
}

impl Default for Svm {
    fn default() -> Self {
        Self { cost: 1.0, tolerance: 1e-3 }
    }
}

/// A fitted [`Svm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvmModel {
    class_count: usize,
    pairs: Vec<Pair>,
    /// A row for each pair.
    weights: Dense,
}

/// A positive margin is a vote for the first class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair {
    classes: [usize; 2],
    bias: f32,
    converged: bool,
}

impl Classifier<Dense> for Svm {
    type Model = SvmModel;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<SvmModel> {
        for (name, value) in [("cost", self.cost), ("tolerance", self.tolerance)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::parameter(name, "must be a number above 0"));
            }
        }
        let training = Training::of_features(rows, labels, weights, context)?;
        let class_count = training.classes.len();
        let present: Vec<usize> =
            (0..class_count).filter(|&class| !training.classes[class].is_empty()).collect();
        let pair_count = present.len() * (present.len() - 1) / 2;
        context.check_memory::<f32>(
            pair_count.saturating_mul(rows.ncols() + size_of::<Pair>()),
            &format!("an SVM for each pair of {} classes", present.len()),
            "use another classifier",
        )?;

        let pairs = (present.iter().enumerate())
            .flat_map(|(place, &first)| present[place + 1..].iter().map(move |&last| [first, last]))
            .map(|classes| Pair { classes, bias: 0.0, converged: false });
        let weights = Dense::zeros((pair_count, rows.ncols()));
        let mut model = SvmModel { class_count, pairs: pairs.collect(), weights };
        let mut supports = vec![Support::new(); pair_count];
        let mut candidates = Candidates::new(rows, &training, context)?;
        let mut is_rough = !candidates.is_every_row();
        loop {
            let tolerance = if is_rough { ROUGH.max(self.tolerance) } else { self.tolerance };
            Self { tolerance, ..*self }.solve(&candidates, &mut supports, &mut model, context)?;
            let mut wanted = Vec::new();
            if !candidates.is_every_row() {
                let margins = model.margins(rows, context)?;
                let shortfall = |place: usize| {
                    model.shortfall(margins.row(training.rows[place]), training.labels[place])
                };
                wanted = candidates.wanted(shortfall, tolerance as f32 / 2.0);
            }
            if wanted.is_empty() && !is_rough {
                return Ok(model);
            }
            is_rough &= wanted.len() > candidates.room();
            wanted.truncate(candidates.room());
            candidates.add(wanted, context)?;
        }
    }
}

impl Svm {
    /// Fits every pair to the candidates, starting from its last support vectors.
    fn solve(
        &self,
        candidates: &Candidates,
        supports: &mut [Support],
        model: &mut SvmModel,
        context: &Context,
    ) -> Result<()> {
        let stage = context.stage("fitting the SVM", supports.len());
        let costs: Vec<f64> = candidates.weights.iter().map(|weight| weight * self.cost).collect();
        let work = model.weights.outer_iter_mut().into_par_iter().zip(&mut model.pairs);
        work.zip(supports).with_max_len(1).try_for_each(|((mut normal, pair), support)| {
            let sides = pair.classes.map(|class| candidates.classes[class].as_slice());
            let problem = Problem { gram: &candidates.gram, sides, costs: &costs };
            let solution = problem.solve(support, self.tolerance, context)?;
            normal.assign(&combine(&candidates.rows, &solution.support));
            pair.bias = solution.bias as f32 - normal.dot(&candidates.centre);
            (pair.converged, *support) = (solution.converged, solution.support);
            stage.advance(1)
        })
    }
}

/// The sum of the given rows, each times its coefficient.
fn combine(rows: &Dense, terms: &[(usize, f64)]) -> Array1<f32> {
    let mut sum = Array1::<f64>::zeros(rows.ncols());
    for &(row, coefficient) in terms {
        sum.zip_mut_with(&rows.row(row), |sum, &value| *sum += coefficient * f64::from(value));
    }
    sum.mapv(|sum| sum as f32)
}

impl SvmModel {
    /// Whether every pair reached the tolerance before the limit on steps.
    pub fn converged(&self) -> bool {
        self.pairs.iter().all(|pair| pair.converged)
    }

    /// Each pair's classes, weights and bias. `weights · row + bias > 0` favours the first class.
    pub fn hyperplanes(&self) -> impl Iterator<Item = ([usize; 2], ArrayView1<'_, f32>, f32)> {
        let planes = self.pairs.iter().zip(self.weights.rows());
        planes.map(|(pair, normal)| (pair.classes, normal, pair.bias))
    }

    /// For each class and feature, the feature's weight for the class, summed over its pairs.
    pub fn evidence(&self) -> Dense {
        let mut evidence = Dense::zeros((self.class_count, self.weights.ncols()));
        for ([first, last], normal, _) in self.hyperplanes() {
            evidence.row_mut(first).scaled_add(1.0, &normal);
            evidence.row_mut(last).scaled_add(-1.0, &normal);
        }
        evidence
    }

    /// Each row's margin for each pair, without the bias.
    fn margins(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        let cells = rows.nrows().saturating_mul(self.pairs.len());
        context.check_memory::<f32>(cells, "the SVM's margins", "use fewer rows at a time")?;
        linalg::product(rows.view(), self.weights.t())
    }

    /// How far a row of `class` is from the margin of 1 in its worst pair.
    fn shortfall(&self, margins: ArrayView1<f32>, class: usize) -> f32 {
        let own = self.pairs.iter().zip(margins).filter(|(pair, _)| pair.classes.contains(&class));
        let sign = |pair: &Pair| if pair.classes[0] == class { 1.0 } else { -1.0 };
        own.map(|(pair, margin)| 1.0 - sign(pair) * (margin + pair.bias)).fold(f32::MIN, f32::max)
    }
}

impl Predict<Dense> for SvmModel {
    fn scores(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        check_features(rows, self.weights.ncols())?;
        let margins = self.margins(rows, context)?;
        let mut scores = Dense::zeros((rows.nrows(), self.class_count));
        let work = scores.outer_iter_mut().into_par_iter().zip(margins.outer_iter());
        work.for_each(|(mut votes, margins)| {
            let mut sums = Array1::<f32>::zeros(self.class_count);
            for (pair, margin) in self.pairs.iter().zip(margins) {
                let margin = margin + pair.bias;
                votes[pair.classes[usize::from(margin < 0.0)]] += 1.0;
                sums[pair.classes[0]] += margin;
                sums[pair.classes[1]] -= margin;
            }
            votes.zip_mut_with(&sums, |votes, sum| *votes += sum / (3.0 * (sum.abs() + 1.0)));
        });
        Ok(scores)
    }
}
