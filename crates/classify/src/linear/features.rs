//! Several views side by side: stored while they fit, and made on the fly beyond that.

use std::cell::Cell;

use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sequences};

use super::solver::{Source, Visitor};
use super::view::{FeatureRows, Row, View, WriteRows};

/// The rows and the tokens at which one task's share ends.
const CHUNK: (usize, usize) = (64, 8192);
/// The tasks whose rows reach the solver together.
const WAVE: usize = 32;

/// Writes the features of weighted views into one row.
pub(super) struct Joined<'a> {
    /// Each view's writer and width.
    writers: Vec<(WriteRows<'a>, usize)>,
    placings: Vec<(u32, f32)>,
    pub(super) width: usize,
}

impl<'a> Joined<'a> {
    /// A view of weight `w` adds `w` times its dot products to those of the whole.
    pub(super) fn new<V: View + 'a>(views: impl IntoIterator<Item = (&'a V, f64)>) -> Self {
        let mut joined = Self { writers: Vec::new(), placings: Vec::new(), width: 0 };
        for (view, weight) in views {
            let width = view.width();
            joined.writers.push((view.prepare(), width));
            joined.placings.push((joined.width as u32, weight.sqrt() as f32));
            joined.width += width;
        }
        joined
    }

    /// The first column of each view.
    pub(super) fn starts(&self) -> Vec<usize> {
        self.placings.iter().map(|&(first, _)| first as usize).collect()
    }

    /// Refills `table` with the features of the rows numbered `chunk`.
    pub(super) fn write(
        &self,
        rows: &Sequences,
        chunk: &[usize],
        table: &mut FeatureRows,
    ) -> Result<()> {
        thread_local!(static PARTS: Cell<Vec<FeatureRows>> = Cell::default());
        let (rows, mut parts) = (rows.select(chunk), PARTS.take());
        parts.resize_with(self.writers.len(), FeatureRows::default);
        for ((write, width), part) in self.writers.iter().zip(&mut parts) {
            part.clear();
            write(&rows, part)?;
            Error::check_len("rows of features", part.len(), rows.len())?;
            if !part.is_within(*width) {
                return Err(Error::data(format!("a view of {width} columns wrote past them")));
            }
        }
        table.join(rows.len(), &parts, &self.placings);
        PARTS.set(parts);
        Ok(())
    }
}

/// Cuts row numbers into the shares of single tasks.
pub(super) fn chunks<'a>(rows: &Sequences, numbers: &'a [usize]) -> Vec<&'a [usize]> {
    let (mut chunks, mut first, mut tokens) = (Vec::new(), 0, 0);
    for (place, &row) in numbers.iter().enumerate() {
        tokens += rows[row].len();
        if place + 1 - first == CHUNK.0 || tokens >= CHUNK.1 || place + 1 == numbers.len() {
            chunks.push(&numbers[first..=place]);
            (first, tokens) = (place + 1, 0);
        }
    }
    chunks
}

/// The features of the training rows, of which the first are stored.
pub(super) struct Features<'a> {
    joined: &'a Joined<'a>,
    rows: &'a Sequences,
    tables: Vec<FeatureRows>,
    /// The table of each stored row, and its place there.
    places: Vec<(usize, usize)>,
}

impl<'a> Features<'a> {
    /// Stores rows until they hold `budget` values.
    pub(super) fn new(
        joined: &'a Joined<'a>,
        rows: &'a Sequences,
        budget: usize,
        context: &Context,
    ) -> Result<Self> {
        let numbers: Vec<usize> = (0..rows.len()).collect();
        let (mut tables, mut cells) = (Vec::new(), 0);
        for wave in chunks(rows, &numbers).chunks(WAVE) {
            context.check()?;
            let mut written = vec![FeatureRows::default(); wave.len()];
            let tasks = wave.par_iter().zip(&mut written).with_max_len(1);
            tasks.try_for_each(|(chunk, table)| joined.write(rows, chunk, table))?;
            cells += written.iter().map(FeatureRows::cells).sum::<usize>();
            tables.append(&mut written);
            if cells >= budget {
                break;
            }
        }
        let places = tables.iter().enumerate();
        let places = places.flat_map(|(t, table)| (0..table.len()).map(move |r| (t, r))).collect();
        Ok(Self { joined, rows, tables, places })
    }

    pub(super) fn stored(&self) -> impl Iterator<Item = Row<'_>> {
        self.tables.iter().flat_map(FeatureRows::rows)
    }
}

impl Drop for Features<'_> {
    /// Giving hundreds of megabytes back to the system is worth several threads.
    fn drop(&mut self) {
        self.tables.par_drain(..).with_min_len(WAVE).for_each(drop);
    }
}

impl Source for Features<'_> {
    fn visit(&self, order: &[usize], mut visitors: Vec<Visitor<'_>>) -> Result<()> {
        let (stored, rest): (Vec<usize>, Vec<usize>) =
            order.iter().partition(|&&row| row < self.places.len());
        let chunks = chunks(self.rows, &rest);
        let mut waves = chunks.chunks(WAVE);
        // The visitors work through one wave while the other threads make the next. Stored rows are
        // dealt among the rounds, since they alone would leave those threads nothing to do.
        let mut shares = stored.chunks(stored.len().div_ceil(waves.len().max(1)).max(1));
        let (mut made, mut ready, mut next) = (&chunks[..0], Vec::new(), Vec::new());
        for _ in 0..=waves.len() {
            let share = shares.next().unwrap_or_default();
            let last = made;
            let show = |visitor: &mut Visitor<'_>| {
                let row = |&row: &usize| self.tables[self.places[row].0].row(self.places[row].1);
                let rows = share.iter().map(row).chain(ready.iter().flat_map(FeatureRows::rows));
                visitor(&[share, &last.concat()].concat(), &rows.collect::<Vec<_>>())
            };
            made = waves.next().unwrap_or_default();
            next.resize_with(made.len(), FeatureRows::default);
            let mut outcomes: Vec<_> = (0..visitors.len() + made.len()).map(|_| Ok(())).collect();
            let (visits, writes) = outcomes.split_at_mut(visitors.len());
            // The long tasks go first, and the short ones fill the gaps.
            rayon::scope_fifo(|scope| {
                for (visitor, outcome) in visitors.iter_mut().zip(visits) {
                    scope.spawn_fifo(|_| *outcome = show(visitor));
                }
                for ((chunk, table), outcome) in made.iter().zip(&mut next).zip(writes) {
                    scope.spawn_fifo(|_| *outcome = self.joined.write(self.rows, chunk, table));
                }
            });
            outcomes.into_iter().collect::<Result<()>>()?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }
}
