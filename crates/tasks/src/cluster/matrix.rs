//! A matrix of the user's own distances.

use std::collections::HashMap;
use std::path::Path;

use seqlore::io::{self, Data};
use seqlore::{Condensed, Context, Error, Result};

/// The distances between some rows.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// The rows' ids. Without them, the rows are those of the data in their order.
    pub ids: Option<Vec<String>>,
    /// The distances.
    pub distances: Condensed,
}

impl Matrix {
    /// Reads a square table or an `.npy` array, as the `distance` job writes them.
    pub fn read(path: impl AsRef<Path>, context: &Context) -> Result<Self> {
        let (ids, distances) = io::read_distances(path, context)?;
        Ok(Self { ids, distances })
    }

    /// Its rows as data, each with an empty sequence, for when there are no sequences.
    pub fn to_data(&self) -> Data {
        let (mut data, rows) = (Data::default(), self.distances.len());
        data.ids = match &self.ids {
            Some(ids) => ids.iter().collect(),
            None => (1..=rows).map(|number| number.to_string()).collect(),
        };
        (0..rows).for_each(|_| data.sequences.push(&[]));
        data.description = vec![format!("the distances between {rows} rows, without sequences")];
        data
    }

    /// The distances in the order of the rows of `data`. Rows are matched by id, unless one side
    /// only numbers them.
    pub(super) fn align(self, data: &Data, context: &Context) -> Result<Condensed> {
        let wrong = |reason: String| Error::parameter("distances", reason);
        let (size, rows) = (self.distances.len(), data.ids.len());
        if size != rows {
            return Err(wrong(format!("the matrix has {size} rows, and the input {rows}")));
        }
        let Some(ids) = self.ids.filter(|ids| !ids.iter().eq(data.ids.iter())) else {
            return Ok(self.distances);
        };
        let mut unmatched: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
        let places: Result<Vec<usize>, &str> =
            data.ids.iter().map(|id| unmatched.remove(id).ok_or(id)).collect();
        match places {
            Ok(places) => self.distances.select(&places, context),
            Err(_) if are_row_numbers(ids.iter().map(String::as_str)) => Ok(self.distances),
            Err(_) if are_row_numbers(data.ids.iter()) => Ok(self.distances),
            Err(id) => Err(wrong(format!("the matrix has no row of its own for the id {id:?}"))),
        }
    }
}

/// TraMineR puts its row numbers in brackets.
fn are_row_numbers<'a>(ids: impl Iterator<Item = &'a str>) -> bool {
    ids.zip(1..).all(|(id, number)| id.trim_matches(['[', ']']).parse() == Ok::<usize, _>(number))
}
