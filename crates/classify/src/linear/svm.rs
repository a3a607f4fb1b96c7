//! The linear support vector machine on a sparse matrix.

use rayon::prelude::*;
use seqlore_core::{Classifier, Context, Error, Result, Sparse, labels, weights};

use super::model::LinearModel;
use super::solver::{Effort, Solver, Source, Visitor};
use super::targets::{Targets, count_classes};
use super::view::Row;

/// A linear SVM with the squared hinge loss, each class against the rest.
///
/// It minimises `|w|² / 2 + c Σ weight × max(0, 1 − y (w·x + b))²` by dual coordinate descent
/// (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008), as LIBLINEAR does, with the intercept as the
/// weight of a constant feature of `√0.5`. A pass is linear in the stored values; one read of a row
/// serves up to 16 classes, and further classes run on other threads.
///
/// ```
/// use seqlore_classify::linear::LinearSvm;
/// use seqlore_classify::{Classifier, Context, Predict, Sparse};
///
/// let (rows, context) = (Sparse::eye(3), Context::default());
/// let model = LinearSvm::default().fit(&rows, &[2, 0, 1], None, &context)?;
/// assert_eq!(model.predict(&rows, &context)?, [2, 0, 1]);
/// assert!(model.weight(2, 0) > 0.0);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearSvm {
    /// The cost of an error; 1 by default.
    pub cost: f64,
    /// The duality gap, as a share of the objective, at which it stops; 0.001 by default.
    pub tolerance: f64,
    /// The most passes over the rows; 1,000 by default.
    pub max_passes: usize,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { cost: 1.0, tolerance: 1e-3, max_passes: 1000 }
    }
}

impl Classifier<Sparse> for LinearSvm {
    type Model = LinearModel;

    fn fit(
        &self,
        rows: &Sparse,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<LinearModel> {
        if !(self.cost > 0.0 && self.cost.is_finite()) {
            return Err(Error::parameter("cost", "must be finite and above 0"));
        }
        let weights = weights::or_ones(weights, rows.rows())?;
        let classes = count_classes(labels, &weights)?;
        let entries = labels.iter().zip(weights.iter()).map(|(&label, &weight)| [(label, weight)]);
        let targets = Targets::new(classes, entries);
        let mut solver = Solver::new(rows.shape(), classes, 0.5 / self.cost, context)?;
        let effort = Effort { tolerance: self.tolerance, max_passes: self.max_passes };
        Solver::run(std::slice::from_mut(&mut solver), &rows_of(rows)?, &targets, effort, context)?;
        Ok(solver.into_model())
    }
}

impl Source for Vec<Row<'_>> {
    fn visit(&self, order: &[usize], visitors: Vec<Visitor<'_>>) -> Result<()> {
        let rows = labels::select(self, order);
        visitors.into_par_iter().with_max_len(1).try_for_each(|mut visitor| visitor(order, &rows))
    }
}

/// The rows of a matrix, once it is known to be finite and stored by rows.
pub(super) fn rows_of(matrix: &Sparse) -> Result<Vec<Row<'_>>> {
    if !matrix.is_csr() {
        return Err(Error::data("the features are stored by columns; convert them with to_csr"));
    }
    if !matrix.data().iter().all(|value| value.is_finite()) {
        return Err(Error::data("a feature is not a finite number"));
    }
    Ok(matrix.outer_iterator().map(|row| row.into_raw_storage()).collect())
}
