//! Sparse rows in no column order, and the trait of encoders that write them.

use seqlore_core::{Context, Encode, Result, Sequences, Sparse};
use seqlore_segment::grams::{GappedKmersModel, Vocabulary};

use super::svm::rows_of;

/// A fitted encoder that a [`Blend`](super::Blend) can use.
///
/// `impl View for Mine {}` is enough. Write [`prepare`](Self::prepare) to skip the sorted matrix.
pub trait View: Encode<Features = Sparse> {
    /// The number of columns. The default encodes no rows to find it.
    fn width(&self) -> usize {
        self.encode(&Sequences::new(), &Context::default()).map_or(0, |table| table.cols())
    }

    /// A function that appends a row of features for each sequence. Many threads call it, each
    /// with a few dozen rows at a time.
    fn prepare(&self) -> WriteRows<'_> {
        Box::new(|rows, table| {
            let features = self.encode(rows, &Context::default())?;
            for (columns, values) in rows_of(&features.into_csr())? {
                table.push(columns, values);
            }
            Ok(())
        })
    }
}

impl View for Vocabulary {
    fn width(&self) -> usize {
        self.len()
    }

    fn prepare(&self) -> WriteRows<'_> {
        Box::new(|rows, table| {
            self.for_each_row(rows, |columns, values| table.push(columns, values));
            Ok(())
        })
    }
}

impl View for GappedKmersModel {
    fn width(&self) -> usize {
        self.width()
    }

    fn prepare(&self) -> WriteRows<'_> {
        Box::new(|rows, table| {
            self.for_each_row(rows, |columns, values| table.push(columns, values));
            Ok(())
        })
    }
}

/// What [`View::prepare`] gives.
pub type WriteRows<'a> = Box<dyn Fn(&Sequences, &mut FeatureRows) -> Result<()> + Send + Sync + 'a>;

/// Sparse rows whose columns need not be sorted, since sorting costs more than finding them.
#[derive(Clone, Debug, Default)]
pub struct FeatureRows {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

/// The columns of one row and their values.
pub(super) type Row<'a> = (&'a [u32], &'a [f32]);

impl FeatureRows {
    /// Appends a row, which has one value for each of its columns and no column twice.
    /// Columns lie below [`View::width`].
    pub fn push(&mut self, columns: &[u32], values: &[f32]) {
        let length = columns.len().min(values.len());
        self.columns.extend_from_slice(&columns[..length]);
        self.values.extend_from_slice(&values[..length]);
        self.ends.push(self.columns.len());
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn cells(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn row(&self, row: usize) -> Row<'_> {
        let span = row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row];
        (&self.columns[span.clone()], &self.values[span])
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|row| self.row(row))
    }

    /// Whether every column is below `width`.
    pub(super) fn is_within(&self, width: usize) -> bool {
        let width = u32::try_from(width).unwrap_or(u32::MAX);
        // Unlike `all` and `max`, this vectorises on every processor.
        self.columns.iter().fold(true, |within, &column| within & (column < width))
    }

    pub(super) fn clear(&mut self) {
        self.ends.clear();
        self.columns.clear();
        self.values.clear();
    }

    /// Refills this with the rows of `parts` side by side; `placings` gives each part's first
    /// column and the factor of its values.
    pub(super) fn join(&mut self, rows: usize, parts: &[Self], placings: &[(u32, f32)]) {
        self.clear();
        let cells = parts.iter().map(Self::cells).sum();
        self.columns.reserve_exact(cells);
        self.values.reserve_exact(cells);
        for row in 0..rows {
            for (part, &(first, factor)) in parts.iter().zip(placings) {
                let (columns, values) = part.row(row);
                self.columns.extend(columns.iter().map(|column| column + first));
                self.values.extend(values.iter().map(|value| value * factor));
            }
            self.ends.push(self.columns.len());
        }
    }
}
