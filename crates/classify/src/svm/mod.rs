//! The linear support vector machine.

mod smo;
mod working_set;

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, ArrayView1};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result, linalg};
use serde::{Deserialize, Serialize};

use crate::training::{Training, check_features};

/// A linear support vector machine for each pair of classes, with hinge loss and a free bias.
///
/// It is solved on the Gram matrix by sequential minimal optimisation with second-order selection
/// (Fan, Chen and Lin, 2005), and agrees with LIBSVM. A row's weight multiplies its cost. With `n`
/// rows of `d` features, the Gram matrix takes `O(n² d)` time and `4 n²` bytes; the model keeps `d`
/// weights for each pair. A class's score is the number of pairs that it wins, plus less than a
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
        context.check_memory::<f32>(
            training.rows.len().saturating_pow(2),
            &format!("an SVM on {} rows", training.rows.len()),
            "train on a sample of them",
        )?;

        let stage = context.stage("fitting the SVM", pair_count);
        let (centred, mean) = training.centred(rows);
        let gram = linalg::gram(centred.view());
        let costs: Vec<f64> = training.weights.iter().map(|weight| weight * self.cost).collect();
        let pairs: Vec<[usize; 2]> = (present.iter().enumerate())
            .flat_map(|(place, &first)| present[place + 1..].iter().map(move |&last| [first, last]))
            .collect();

        let mut weights = Dense::zeros((pair_count, rows.ncols()));
        let work = weights.outer_iter_mut().into_par_iter().zip(pairs).with_max_len(1);
        let pairs = work.map(|(mut normal, classes)| {
            let sides = classes.map(|class| training.classes[class].clone());
            let solution = smo::solve(&gram, sides, &costs, self.tolerance, context)?;
            normal.assign(&combine(&centred, &solution.support));
            let bias = solution.bias as f32 - normal.dot(&mean);
            stage.advance(1)?;
            Ok(Pair { classes, bias, converged: solution.converged })
        });
        Ok(SvmModel { class_count, pairs: pairs.collect::<Result<_>>()?, weights })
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
}

impl Predict<Dense> for SvmModel {
    fn scores(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        check_features(rows, self.weights.ncols())?;
        let cells = rows.nrows().saturating_mul(self.pairs.len());
        context.check_memory::<f32>(cells, "the SVM's margins", "use fewer rows at a time")?;
        let margins = linalg::product(rows.view(), self.weights.t())?;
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
