//! The distances between all pairs of rows, or from each row to each of some others.

use seqlore::io::{Data, Texts};
use seqlore::{Alphabet, Condensed, Context, Dense, Result, Similarity, pairwise};
use serde::Serialize;

use crate::data::check_aligned;
use crate::methods::{CostTable, MeasureOptions, fit_measure};
use crate::options::options;

options! {
    /// The measure to compare by; `lcs` by default.
    pub struct Request in crate::Group::MAIN {} with {
        /// The measure.
        measure: MeasureOptions,
    }
}

/// The distances, and what they are between.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The measure, with its parameters.
    pub measure: String,
    /// The substitution costs that it learned, if the states are few.
    pub costs: Option<CostTable>,
    /// The number of rows.
    pub rows: usize,
    /// The number of sequences that each was compared with.
    pub columns: usize,
    /// The number of distances.
    pub pairs: usize,
    /// The id of each row.
    pub ids: &'a Texts,
    /// The id of each column.
    #[serde(skip)]
    pub column_ids: &'a Texts,
    /// The distances, which suit an array better than JSON.
    #[serde(skip)]
    pub distances: Distances,
}

/// A table of distances.
#[derive(Debug)]
pub enum Distances {
    /// Between the rows themselves, each pair once.
    Within(Condensed),
    /// From each row to each column.
    Across(Dense),
}

impl Distances {
    /// The distance from a row to a column.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f32 {
        match self {
            Self::Within(distances) => distances.get(row, column),
            Self::Across(table) => table[[row, column]],
        }
    }

    /// All of them, row by row.
    pub fn as_slice(&self) -> &[f32] {
        match self {
            Self::Within(distances) => distances.as_slice(),
            Self::Across(table) => table.as_slice().expect("the driver fills whole rows in order"),
        }
    }
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.measure.build_or_lcs(&mut Alphabet::new()).map(drop)
    }

    /// Compares the rows of `data` with each other.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.compare(data, data, |similarity| {
            pairwise::distances(similarity, &data.sequences, context).map(Distances::Within)
        })
    }

    /// Compares each row of `data` with each of the `references`, from which a measure that learns
    /// takes its costs. The two must have been [aligned](crate::align).
    pub fn run_against<'a>(
        &self,
        data: &'a Data,
        references: &'a Data,
        context: &Context,
    ) -> Result<Outcome<'a>> {
        check_aligned(data, references)?;
        self.compare(data, references, |similarity| {
            pairwise::cross_distances(similarity, &references.sequences, &data.sequences, context)
                .map(Distances::Across)
        })
    }

    fn compare<'a>(
        &self,
        data: &'a Data,
        references: &'a Data,
        fill: impl FnOnce(&dyn Similarity) -> Result<Distances>,
    ) -> Result<Outcome<'a>> {
        let alphabet = &mut data.alphabet.clone();
        let measure = self.measure.for_data(data).build_or_lcs(alphabet)?;
        let weights = references.scaled_weights()?;
        let (similarity, measure) = fit_measure(measure, references, alphabet)?;
        let distances = fill(&similarity)?;
        Ok(Outcome {
            measure,
            costs: self.measure.learned_costs(data, &references.sequences, weights.as_deref())?,
            rows: data.ids.len(),
            columns: references.ids.len(),
            pairs: distances.as_slice().len(),
            ids: &data.ids,
            column_ids: &references.ids,
            distances,
        })
    }
}
