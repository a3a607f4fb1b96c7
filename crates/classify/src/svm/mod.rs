//! The linear support vector machine.

mod candidates;
mod smo;
mod working_set;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, ArrayView1};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result, linalg};
use serde::{Deserialize, Serialize};

use self::candidates::Candidates;
use self::smo::{Problem, Support};
use crate::Explain;
use crate::saved::{are_finite, ensure, is_shape, is_weight};
use crate::training::{Training, check_features};

/// The tolerance while many rows have yet to join the candidates.
const ROUGH: f64 = 0.2;

/// A linear support vector machine for each pair of classes, with hinge loss and a free bias.
///
/// It is solved by sequential minimal optimisation with second-order selection, as in LIBSVM. A
/// row's weight multiplies its cost. The Gram matrix is built only for the `s` rows that come near
/// a margin: with `d` features it takes `O(s² d)` time and `4 s²` bytes. The model keeps `d` weights
/// for each pair. A class's score is the number of pairs that it wins, plus less than a third for
/// its margins, which breaks ties.
///
/// Huge weights or features on classes that overlap put the optimum out of the solver's reach. The
/// cost is then divided by ten until it is reached: see [`SvmModel::cost_divisor`].
///
/// ```
/// use seqlore_classify::{Classifier, Context, Predict, Svm, ndarray::array};
///
/// let context = Context::default();
/// let model = Svm::default().fit(&array![[0.0], [1.0], [4.0]], &[0, 0, 1], None, &context)?;
/// assert_eq!(model.predict(&array![[2.0], [3.0]], &context)?, [0, 1]);
/// # Ok::<(), seqlore_classify::Error>(())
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
#[serde(try_from = "SavedSvmModel")]
pub struct SvmModel {
    class_count: usize,
    cost_divisor: f64,
    pairs: Vec<Pair>,
    /// A row for each pair.
    weights: Dense,
}

#[derive(Deserialize)]
struct SavedSvmModel {
    class_count: usize,
    cost_divisor: f64,
    pairs: Vec<Pair>,
    weights: Dense,
}

impl TryFrom<SavedSvmModel> for SvmModel {
    type Error = Error;

    fn try_from(saved: SavedSvmModel) -> Result<Self> {
        let SavedSvmModel { class_count, cost_divisor, pairs, weights } = saved;
        let is_pair = |pair: &Pair| {
            let [first, last] = pair.classes;
            first < last && last < class_count && pair.bias.is_finite()
        };
        let is_sound = is_shape(class_count, weights.ncols())
            && is_weight(cost_divisor)
            && !pairs.is_empty()
            && pairs.len() == weights.nrows()
            && pairs.iter().all(is_pair)
            && are_finite(&weights);
        ensure(is_sound, "SVM")?;
        Ok(Self { class_count, cost_divisor, pairs, weights })
    }
}

/// A positive margin is a vote for the first class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pair {
    classes: [usize; 2],
    bias: f32,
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
        if !(self.cost > 0.0 && self.cost.is_finite()) {
            return Err(Error::parameter("cost", "must be a number above 0"));
        }
        if !(1e-6..=1.0).contains(&self.tolerance) {
            return Err(Error::parameter("tolerance", "must be from 0.000001 to 1"));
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
            .map(|classes| Pair { classes, bias: 0.0 });
        let weights = Dense::zeros((pair_count, rows.ncols()));
        let mut model =
            SvmModel { class_count, cost_divisor: 1.0, pairs: pairs.collect(), weights };
        let mut supports = vec![Support::new(); pair_count];
        let mut candidates = Candidates::new(rows, &training, context)?;
        let mut is_rough = !candidates.is_every_row();
        loop {
            let tolerance = if is_rough { ROUGH.max(self.tolerance) } else { self.tolerance };
            let eased = Self { cost: self.cost / model.cost_divisor, tolerance };
            if !eased.solve(&candidates, &mut supports, &mut model, context)? {
                // A solution short of the optimum can be far off, while a lower cost changes little.
                model.cost_divisor *= 10.0;
                supports.fill(Support::new());
                continue;
            }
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
    /// Fits every pair to the candidates, starting from its last support vectors, and tells
    /// whether all reached their optimum.
    fn solve(
        &self,
        candidates: &Candidates,
        supports: &mut [Support],
        model: &mut SvmModel,
        context: &Context,
    ) -> Result<bool> {
        let stage = context.stage("fitting the SVM", supports.len());
        let costs: Vec<f64> = candidates.weights.iter().map(|weight| weight * self.cost).collect();
        let work = model.weights.outer_iter_mut().into_par_iter().zip(&mut model.pairs);
        let outcomes = work.zip(supports).with_max_len(1).map(|((mut normal, pair), support)| {
            let sides = pair.classes.map(|class| candidates.classes[class].as_slice());
            let problem = Problem { gram: &candidates.gram, sides, costs: &costs };
            let Some(solution) = problem.solve(support, self.tolerance, context)? else {
                return Ok(false);
            };
            normal.assign(&combine(&candidates.rows, &solution.support));
            pair.bias = solution.bias as f32 - normal.dot(&candidates.centre);
            *support = solution.support;
            stage.advance(1).map(|()| true)
        });
        outcomes.find_any(|outcome| !matches!(outcome, Ok(true))).unwrap_or(Ok(true))
    }
}

/// The sum of the given rows, which are contiguous, each times its coefficient.
fn combine(rows: &Dense, terms: &[(usize, f64)]) -> Array1<f32> {
    let mut sums = vec![0.0; rows.ncols()];
    dispatch!(Level::new(), _ => for &(row, coefficient) in terms {
        let values = rows.row(row).to_slice().expect("the rows are contiguous");
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += coefficient * f64::from(value));
    });
    sums.into_iter().map(|sum| sum as f32).collect()
}

impl SvmModel {
    /// What the cost was divided by to bring the optimum within reach; usually 1.
    pub fn cost_divisor(&self) -> f64 {
        self.cost_divisor
    }

    /// Each pair's classes, weights and bias. `weights · row + bias > 0` favours the first class.
    pub fn hyperplanes(&self) -> impl Iterator<Item = ([usize; 2], ArrayView1<'_, f32>, f32)> {
        let planes = self.pairs.iter().zip(self.weights.rows());
        planes.map(|(pair, normal)| (pair.classes, normal, pair.bias))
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

impl Explain for SvmModel {
    /// For each class and feature, the feature's weight for the class, summed over its pairs.
    fn evidence(&self) -> Dense {
        let mut evidence = Dense::zeros((self.class_count, self.weights.ncols()));
        for ([first, last], normal, _) in self.hyperplanes() {
            evidence.row_mut(first).scaled_add(1.0, &normal);
            evidence.row_mut(last).scaled_add(-1.0, &normal);
        }
        evidence
    }

    fn summary(&self) -> String {
        "linear SVM".into()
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
