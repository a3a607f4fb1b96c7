//! Where encoders write the features of a row, and how rows become a matrix.

use std::cell::Cell;

use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sequences, Sparse, Symbol};

/// Room for the features of one row, to be reused from row to row and between vocabularies.
#[derive(Clone, Debug, Default)]
pub struct RowBuffer {
    /// All zero between rows.
    pub(super) counts: Vec<u32>,
    pub(super) columns: Vec<u32>,
    pub(super) values: Vec<f32>,
}

impl RowBuffer {
    /// Lends the buffer that this thread keeps.
    pub(super) fn with(work: impl FnOnce(&mut Self)) {
        thread_local!(static BUFFER: Cell<RowBuffer> = Cell::default());
        let mut buffer = BUFFER.take();
        work(&mut buffer);
        BUFFER.set(buffer);
    }

    #[inline]
    pub(super) fn reserve(&mut self, counts: usize, features: usize) {
        if self.counts.len() < counts {
            self.counts = vec![0; counts];
        }
        if self.columns.len() < features {
            self.columns.resize(features, 0);
            self.values.resize(features, 0.0);
        }
    }
}

/// The matrix whose rows `encode` gives, with rising columns. `most_in` bounds the features of a row
/// of some length.
pub(super) fn assemble(
    rows: &Sequences,
    width: usize,
    most_in: impl Fn(usize) -> usize,
    context: &Context,
    encode: impl for<'b> Fn(&[Symbol], &'b mut RowBuffer) -> (&'b [u32], &'b [f32]) + Sync,
) -> Result<Sparse> {
    let most = rows.iter().map(|row| most_in(row.len()).min(width)).sum();
    context.check_memory::<(u32, f32)>(most, "the table of grams", "use fewer rows at a time")?;
    // Equal shares of the tokens, since rows can differ widely in length.
    let parts = (4 * rayon::current_num_threads()).min(rows.token_count() / 4096 + 1);
    let start = |part: usize| match part {
        _ if part == parts => rows.len(),
        _ => rows.offsets().partition_point(|&at| at < rows.token_count() / parts * part),
    };
    let encode_part = |buffer: &mut RowBuffer, part: usize| {
        let (mut lengths, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for row in start(part)..start(part + 1) {
            context.check()?;
            let features = encode(&rows[row], buffer);
            lengths.push(features.0.len());
            columns.extend_from_slice(features.0);
            values.extend_from_slice(features.1);
        }
        Ok((lengths, columns, values))
    };
    let parts = (0..parts).into_par_iter().map_init(RowBuffer::default, encode_part);
    let parts: Vec<_> = parts.collect::<Result<_>>()?;

    let stored = parts.iter().map(|part| part.1.len()).sum();
    let (mut columns, mut values) = (Vec::with_capacity(stored), Vec::with_capacity(stored));
    let mut offsets = vec![0];
    for part in parts {
        part.0.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
        columns.extend(part.1);
        values.extend(part.2);
    }
    Sparse::try_new((rows.len(), width), offsets, columns, values)
        .map_err(|(.., error)| Error::Other(error.into()))
}
