//! The checks and the bookkeeping that every classifier on dense features starts with.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, Axis, Zip};
use seqlore_core::{Context, Dense, Error, Result, labels, weights};

/// No sum of the squares of features up to this size overflows.
pub(crate) const LARGEST_FEATURE: f32 = 1e15;

/// The rows of positive weight, class by class.
pub(crate) struct Training {
    /// Each one's place in the input.
    pub(crate) rows: Vec<usize>,
    pub(crate) labels: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    /// The part of `rows` that each class takes; it is empty for a class that has none.
    pub(crate) classes: Vec<Range<usize>>,
}

impl Training {
    /// Fails unless there is a label and a weight for each row, and two classes have weight.
    pub(crate) fn new(
        row_count: usize,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        labels::check(labels, row_count)?;
        let weights = weights::or_ones(weights, row_count)?;
        labels::check_two_classes(labels, &weights)?;
        let class_count = labels::count(labels);
        context.check_memory::<Range<usize>>(class_count, "the classes", "number them from 0")?;

        let mut rows = weights::positive_rows(&weights);
        rows.sort_by_key(|&row| labels[row]);
        let labels = labels::select(labels, &rows);
        let start = |class| labels.partition_point(|&label| label < class);
        let classes = (0..class_count).map(|class| start(class)..start(class + 1)).collect();
        Ok(Self { weights: labels::select(&weights, &rows), rows, labels, classes })
    }

    /// As [`new`](Self::new), and fails unless there are features and all are finite.
    pub(crate) fn of_features(
        features: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let training = Self::new(features.nrows(), labels, weights, context)?;
        if features.ncols() == 0 {
            return Err(Error::data("there are no features to learn from"));
        }
        check_features(features, features.ncols())?;
        Ok(training)
    }

    /// The weighted mean of the rows at these places.
    pub(crate) fn mean(
        &self,
        features: &Dense,
        places: impl Iterator<Item = usize>,
    ) -> Array1<f64> {
        let (mut sum, mut total) = (Array1::zeros(features.ncols()), 0.0);
        for place in places {
            let (row, weight) = (features.row(self.rows[place]), self.weights[place]);
            sum.zip_mut_with(&row, |sum, &value| *sum += weight * f64::from(value));
            total += weight;
        }
        sum / total
    }
}

/// The given rows less `centre`.
pub(crate) fn centred(features: &Dense, rows: &[usize], centre: &Array1<f32>) -> Dense {
    let mut centred = Dense::zeros((rows.len(), features.ncols()));
    centred.outer_iter_mut().into_par_iter().zip(rows).for_each(|(out, &row)| {
        let values = Zip::from(out).and(features.row(row)).and(centre);
        values.for_each(|out, value, centre| *out = value - centre);
    });
    centred
}

/// Fails unless rows have `width` features, none beyond [`LARGEST_FEATURE`].
pub(crate) fn check_features(features: &Dense, width: usize) -> Result<()> {
    Error::check_width(features.ncols(), width)?;
    let rows = features.axis_iter(Axis(0)).into_par_iter();
    match rows.position_first(|row| {
        !row.fold(true, |fine, value| fine & (value.abs() <= LARGEST_FEATURE))
    }) {
        Some(row) => Err(Error::data(format!(
            "row {row} has a feature that is not a number between -{0:e} and {0:e}",
            LARGEST_FEATURE
        ))),
        None => Ok(()),
    }
}
