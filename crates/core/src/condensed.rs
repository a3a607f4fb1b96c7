use std::ops::Range;

use rayon::prelude::*;

use crate::{Context, Dense, Error, Result, Setting, memory, message};

/// The distances between all pairs of rows, in the order of SciPy's condensed vector.
///
/// ```
/// let distances = seqlore_core::Condensed::from_vec(3, vec![1.0, 2.0, 3.0])?;
/// assert_eq!(distances.get(2, 0), 2.0);
/// assert_eq!(distances.after(1), [3.0]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Condensed {
    rows: usize,
    values: Vec<f32>,
}

impl Clone for Condensed {
    fn clone(&self) -> Self {
        let mut values = memory::zeros(self.values.len());
        values.copy_from_slice(&self.values);
        Self { rows: self.rows, values }
    }
}

impl Condensed {
    /// The number of pairs among `rows` rows.
    pub fn pairs(rows: usize) -> usize {
        rows.saturating_mul(rows.saturating_sub(1)) / 2
    }

    /// All zeros, if they fit in memory and in the context's limit.
    pub fn zeros(rows: usize, context: &Context) -> Result<Self> {
        let what = format!("a distance matrix of {rows} rows");
        let advice =
            message!("work on a sample of the rows, or raise ", Setting::named("max_memory"));
        context.check_memory::<f32>(Self::pairs(rows), &what, advice)?;
        Ok(Self { rows, values: memory::zeros(Self::pairs(rows)) })
    }

    /// A copy, or an error where `clone` would abort for lack of memory.
    pub fn try_clone(&self, context: &Context) -> Result<Self> {
        let mut copy = Self::zeros(self.rows, context)?;
        copy.values.copy_from_slice(&self.values);
        Ok(copy)
    }

    /// One's own distances, which must be finite and not negative.
    pub fn from_vec(rows: usize, values: Vec<f32>) -> Result<Self> {
        let (pairs, given) = (Self::pairs(rows), values.len());
        if given != pairs {
            return Err(Error::data(format!("{rows} rows have {pairs} distances, not {given}")));
        }
        match values.iter().find(|value| !(0.0..f32::INFINITY).contains(*value)) {
            Some(bad) => Err(Error::data(format!("{bad} is not a distance"))),
            None => Ok(Self { rows, values }),
        }
    }

    /// Calls `distance(i, j)` for each pair with `i < j`.
    pub fn from_fn(rows: usize, mut distance: impl FnMut(usize, usize) -> f32) -> Result<Self> {
        let pairs = (0..rows).flat_map(|i| (i + 1..rows).map(move |j| (i, j)));
        Self::from_vec(rows, pairs.map(|(i, j)| distance(i, j)).collect())
    }

    /// One's own square matrix, of which only the part above the diagonal is read.
    ///
    /// ```
    /// use seqlore_core::{Condensed, ndarray::array};
    ///
    /// let square = array![[0.0, 1.0, 2.0], [1.0, 0.0, 3.0], [2.0, 3.0, 0.0]];
    /// let distances = Condensed::from_square(&square)?;
    /// assert_eq!(distances.as_slice(), [1.0, 2.0, 3.0]);
    /// assert_eq!(distances.to_square(), square);
    /// # Ok::<(), seqlore_core::Error>(())
    /// ```
    pub fn from_square(square: &Dense) -> Result<Self> {
        Error::check_len("columns", square.ncols(), square.nrows())?;
        Self::from_fn(square.nrows(), |i, j| square[[i, j]])
    }

    /// The distances between some of the `rows`, in the order given.
    ///
    /// ```
    /// let distances = seqlore_core::Condensed::from_vec(3, vec![1.0, 2.0, 3.0])?;
    /// assert_eq!(distances.select(&[2, 0], &Default::default())?.as_slice(), [2.0]);
    /// # Ok::<(), seqlore_core::Error>(())
    /// ```
    pub fn select(&self, rows: &[usize], context: &Context) -> Result<Self> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(Error::data(format!("the distances have no row {row}")));
        }
        let mut selected = Self::zeros(rows.len(), context)?;
        let lines = selected.rows_mut().into_par_iter().with_min_len(64);
        lines.enumerate().for_each(|(place, later)| {
            for (distance, &other) in later.iter_mut().zip(&rows[place + 1..]) {
                *distance = self.get(rows[place], other);
            }
        });
        Ok(selected)
    }

    /// The whole symmetric matrix, in twice the memory.
    pub fn to_square(&self) -> Dense {
        Dense::from_shape_fn((self.rows, self.rows), |(i, j)| self.get(i, j))
    }

    /// The Euclidean distances between the rows of `points`.
    ///
    /// ```
    /// use seqlore_core::{Condensed, Context, ndarray::array};
    ///
    /// let distances = Condensed::euclidean(&array![[0.0, 0.0], [3.0, 4.0]], &Context::default())?;
    /// assert_eq!(distances.as_slice(), [5.0]);
    /// # Ok::<(), seqlore_core::Error>(())
    /// ```
    pub fn euclidean(points: &Dense, context: &Context) -> Result<Self> {
        let mut distances = Self::zeros(points.nrows(), context)?;
        let axes: Vec<Vec<f32>> = points.columns().into_iter().map(|axis| axis.to_vec()).collect();
        distances.rows_mut().into_par_iter().enumerate().try_for_each(|(row, later)| {
            for axis in &axes {
                let own = axis[row];
                later
                    .iter_mut()
                    .zip(&axis[row + 1..])
                    .for_each(|(sum, x)| *sum += (x - own).powi(2));
            }
            later.iter_mut().for_each(|sum| *sum = sum.sqrt());
            if !later.iter().fold(true, |fine, distance| fine & distance.is_finite()) {
                return Err(Error::data("a feature is NaN, infinite or too large to square"));
            }
            context.check()
        })?;
        Ok(distances)
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Where in [`as_slice`](Self::as_slice) the distances from `row` to the later rows lie.
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        let start = row * (2 * self.rows - row - 1) / 2;
        start..start + (self.rows - row - 1)
    }

    /// The distance between two rows, in either order.
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f32 {
        let (low, high) = (i.min(j), i.max(j));
        if low == high { 0.0 } else { self.after(low)[high - low - 1] }
    }

    /// The distances from `row` to each later row.
    #[inline]
    pub fn after(&self, row: usize) -> &[f32] {
        &self.values[self.span(row)]
    }

    /// For each row, its distances to the later rows; threads can fill these apart.
    pub fn rows_mut(&mut self) -> Vec<&mut [f32]> {
        let mut rest = self.values.as_mut_slice();
        (0..self.rows).rev().filter_map(|later| rest.split_off_mut(..later)).collect()
    }

    /// The condensed vector.
    #[inline]
    pub fn as_slice(&self) -> &[f32] {
        &self.values
    }

    /// The condensed vector, to change in place.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// The condensed vector, without a copy.
    pub fn into_vec(self) -> Vec<f32> {
        self.values
    }
}
