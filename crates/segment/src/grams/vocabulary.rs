//! Fitted grams, which encode rows.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashMap;
use rayon::prelude::*;
use seqlore_core::{Alphabet, Context, Encode, Error, Result, Sequences, Sparse, Symbol, weights};
use serde::{Deserialize, Serialize};

use super::census::census;
use super::keys::Keys;
use super::matrix::{RowBuffer, assemble};
use super::{Gram, Grams, Kind, Weighting};
use crate::Nucleotides;

/// The grams that [`Grams`] found: a column for each, in the order of their symbols.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedVocabulary")]
pub struct Vocabulary {
    keys: Keys,
    columns: Vec<u64>,
    /// The inverse document frequency of each column; none for plain counts.
    idf: Option<Vec<f32>>,
    /// What a gram without a column weighs in a row's length.
    absent_idf: f32,
    #[serde(skip)]
    index: OnceLock<Index>,
}

#[derive(Deserialize)]
struct SavedVocabulary {
    #[serde(deserialize_with = "Keys::saved")]
    keys: Keys,
    columns: Vec<u64>,
    idf: Option<Vec<f32>>,
    absent_idf: f32,
}

impl TryFrom<SavedVocabulary> for Vocabulary {
    type Error = Error;

    fn try_from(saved: SavedVocabulary) -> Result<Self> {
        let SavedVocabulary { keys, columns, idf, absent_idf } = saved;
        // An IDF is one plus the logarithm of a ratio of weights.
        let is_idf = |idf: &f32| (0.5..1e3).contains(idf);
        let is_sound = keys.is_sound()
            && columns.is_sorted_by(|a, b| a < b)
            && columns.last().is_none_or(|&last| Some(last) < keys.bound())
            && idf.as_ref().is_none_or(|idf| idf.len() == columns.len() && idf.iter().all(is_idf))
            && (0.0..1e3).contains(&absent_idf);
        if !is_sound {
            return Err(Error::data("the saved grams contradict themselves"));
        }
        Ok(Self { keys, columns, idf, absent_idf, index: OnceLock::new() })
    }
}

/// From keys to columns. A key that has none maps to one past the last column.
#[derive(Clone, Debug)]
enum Index {
    Table(Vec<u32>),
    Map(HashMap<u64, u32, RandomState>),
}

impl Vocabulary {
    pub(super) fn fit(
        grams: &Grams,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        if matches!(grams.kind, Kind::Ngrams { n: 0, .. }) {
            return Err(Error::parameter("n", "an n-gram has at least one symbol"));
        }
        let weights = weights::or_ones(weights, rows.len())?;
        let keys = Keys::new(grams, rows, &weights, context)?;
        let least = if grams.min_rows > 1 { grams.min_rows as f64 } else { 0.0 };
        let mut found = census(&keys, rows, &weights, least, context)?;
        if found.len() > grams.max_columns {
            let mut holders: Vec<f64> = found.iter().map(|&(_, holders)| holders).collect();
            let cut = *holders.select_nth_unstable_by(grams.max_columns, |a, b| b.total_cmp(a)).1;
            if found.iter().any(|&(_, holders)| holders > cut) {
                found.retain(|&(_, holders)| holders > cut);
            } else {
                found.retain(|&(_, holders)| holders == cut);
                found.select_nth_unstable_by_key(grams.max_columns, |&(key, _)| key);
                found.truncate(grams.max_columns);
            }
        }
        found.par_sort_unstable_by_key(|&(key, _)| key);
        let total: f64 = weights.iter().sum();
        let idf_of = |holders: f64| (((1.0 + total) / (1.0 + holders)) as f32).ln() + 1.0;
        let idf = (grams.weighting != Weighting::Counts)
            .then(|| found.iter().map(|&(_, holders)| idf_of(holders)).collect());
        let absent_idf = if grams.weighting == Weighting::OpenTfIdf { idf_of(1.0) } else { 0.0 };
        let columns = found.iter().map(|&(key, _)| key).collect();
        let vocabulary = Self { keys, columns, idf, absent_idf, index: OnceLock::new() };
        // Built on first use, it would keep every other encoding thread waiting.
        vocabulary.index();
        Ok(vocabulary)
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// How it reads rows, if as DNA or RNA.
    pub fn nucleotides(&self) -> Option<Nucleotides> {
        match &self.keys {
            Keys::Symbols(_) => None,
            Keys::Bases(keys) => Some(keys.nucleotides),
        }
    }

    /// What a column counts. Like indexing, it panics past the end.
    pub fn gram(&self, column: usize) -> Gram {
        self.keys.gram(self.columns[column])
    }

    /// The columns that `row` has, in the order in which they were met, and their values.
    ///
    /// ```
    /// use seqlore_segment::{Context, Encoder, Sequences};
    /// use seqlore_segment::grams::{Grams, RowBuffer};
    ///
    /// let (_, rows) = Sequences::from_chars(["bab"]);
    /// let symbols = Grams::ngrams(1).fit(&rows, None, None, &Context::default())?;
    /// let mut buffer = RowBuffer::default();
    /// assert_eq!(symbols.encode_row(&rows[0], &mut buffer), (&[1, 0][..], &[2.0, 1.0][..]));
    /// # Ok::<(), seqlore_segment::Error>(())
    /// ```
    pub fn encode_row<'b>(
        &self,
        row: &[Symbol],
        buffer: &'b mut RowBuffer,
    ) -> (&'b [u32], &'b [f32]) {
        let found = self.count(row, buffer);
        self.weigh(found, buffer)
    }

    /// Visits [`encode_row`](Self::encode_row) of each row, in a buffer that the thread keeps.
    pub fn for_each_row(&self, rows: &Sequences, mut visit: impl FnMut(&[u32], &[f32])) {
        RowBuffer::with(|buffer| {
            for row in rows.iter() {
                let (columns, values) = self.encode_row(row, buffer);
                visit(columns, values);
            }
        });
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let columns = self.columns.iter().copied().zip(0..);
            match self.keys.bound().filter(|&bound| bound <= 16_384 + 32 * self.len() as u64) {
                Some(bound) => {
                    let mut table = vec![self.len() as u32; bound as usize];
                    columns.for_each(|(key, column)| table[key as usize] = column);
                    Index::Table(table)
                }
                None => Index::Map(columns.collect()),
            }
        })
    }

    /// Counts the grams of `row`, lists their columns, and gives the length of that list.
    fn count(&self, row: &[Symbol], buffer: &mut RowBuffer) -> usize {
        let absent = self.len();
        buffer.reserve(absent + 1, self.keys.most_in(row.len()).min(absent) + 1);
        let (counts, columns) = (&mut buffer.counts[..], &mut buffer.columns[..]);
        // No branch asks whether a gram is known or new: the list grows only on a count of zero.
        counts[absent] = 1;
        let mut found = 0;
        let mut add = |column: u32| {
            let count = &mut counts[column as usize];
            columns[found] = column;
            found += usize::from(*count == 0);
            *count += 1;
        };
        match self.index() {
            Index::Table(table) => self.keys.for_each(
                row,
                #[inline(always)]
                |key| add(table[key as usize]),
            ),
            Index::Map(map) => {
                self.keys.for_each(
                    row,
                    #[inline(always)]
                    |key| add(map.get(&key).map_or(absent as u32, |&c| c)),
                );
            }
        }
        found
    }

    /// Turns the counts of the listed columns into values, and clears them.
    fn weigh<'b>(&self, found: usize, buffer: &'b mut RowBuffer) -> (&'b [u32], &'b [f32]) {
        static SMALL: OnceLock<[f32; 256]> = OnceLock::new();
        let damped = |count: usize| 1.0 + (count as f32).ln();
        let (columns, values) = (&buffer.columns[..found], &mut buffer.values[..found]);
        let counts = &mut buffer.counts[..];
        let absent = std::mem::take(&mut counts[self.len()]) - 1;
        let cells = columns.iter().zip(values.iter_mut()).map(|(&column, value)| {
            (column as usize, std::mem::take(&mut counts[column as usize]) as usize, value)
        });
        let Some(idf) = &self.idf else {
            cells.for_each(|(_, count, value)| *value = count as f32);
            return (columns, values);
        };
        let small = SMALL.get_or_init(|| std::array::from_fn(damped));
        let mut squares = f64::from(absent) * f64::from(self.absent_idf).powi(2);
        for (column, count, value) in cells {
            *value = small.get(count).copied().unwrap_or_else(|| damped(count)) * idf[column];
            squares += f64::from(*value * *value);
        }
        let scale = squares.sqrt().recip() as f32;
        values.iter_mut().for_each(|value| *value *= scale);
        (columns, values)
    }
}

impl Encode for Vocabulary {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let most_in = |length| self.keys.most_in(length);
        assemble(rows, self.len(), most_in, context, |row, buffer| {
            let found = self.count(row, buffer);
            buffer.columns[..found].sort_unstable();
            self.weigh(found, buffer)
        })
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        (0..self.len()).map(|column| self.gram(column).name(alphabet)).collect()
    }
}
