use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::ops::Index;

use seqlore_core::{
    Alphabet, Channel, Error, Note, Result, Sequences, Setting, Times, labels, message, weights,
};
use serde::{Serialize, Serializer};

use crate::Layout;

/// The token that stands for a gap.
pub const GAP: &str = "(gap)";

/// What was read: every column has one entry for each sequence, in input order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Data {
    /// The tokens, sorted by their text.
    pub alphabet: Alphabet,
    /// The sequences.
    pub sequences: Sequences,
    /// When each event of a log happened, if [`keep_times`](crate::Options::keep_times) asked for
    /// it and every event has a time. A row is in order of the time that the log was sorted by.
    pub times: Option<Times>,
    /// The ids as written, or row numbers from 1 if the input has none.
    pub ids: Texts,
    /// The class labels, if any row has one.
    pub labels: Option<Labels>,
    /// The case weights as written: finite, not negative and not scaled.
    pub weights: Option<Vec<f64>>,
    /// The columns that were not used, to carry to the output.
    pub columns: Vec<ExtraColumn>,
    /// The name of the table's column of labels, if it has one.
    pub label_column: Option<String>,
    /// The name of the table's column of weights, if it has one.
    pub weight_column: Option<String>,
    /// The name of each position, if every row's tokens stand under the same named columns.
    pub positions: Vec<String>,
    /// How the input was laid out and split.
    pub layout: Layout,
    /// How the input was read, as short phrases for a person.
    pub description: Vec<String>,
    /// What the user should hear of, such as rows without a label.
    pub notes: Vec<Note>,
}

impl Data {
    /// Each channel's name and the state that each token has in it, or none unless several
    /// [`channels`](crate::Options::channels) were read.
    pub fn channels(&self) -> Vec<Channel> {
        self.layout.channels(&self.alphabet)
    }

    /// The tokens, or the states of each channel if there are several.
    pub(crate) fn states(&self) -> Cow<'_, [String]> {
        if self.layout.channel_names.is_empty() {
            return self.alphabet.tokens().into();
        }
        let states = self.alphabet.tokens().iter().flat_map(|token| Channel::split(token));
        Vec::from_iter(BTreeSet::from_iter(states)).into()
    }

    /// The weights as every command uses them: the positive ones have mean 1, and act as counts.
    pub fn scaled_weights(&self) -> Result<Option<Vec<f64>>> {
        self.weights.as_deref().map(weights::to_mean_one).transpose()
    }

    /// The rows that a classifier can learn from. It fails if no row has a label.
    pub fn labelled(&self) -> Result<Labelled<'_>> {
        let given = self.labels.as_ref().ok_or_else(|| {
            let advice = "; start each line with its label and a tab, or name their column with ";
            Error::data(message!("no row has a class label", advice, Setting::named("label")))
        })?;
        let (places, labels) = given.known();
        let rows = match places.len() == self.sequences.len() {
            true => Cow::Borrowed(&self.sequences),
            false => Cow::Owned(self.sequences.select(&places)),
        };
        let scaled = |all: &Vec<f64>| weights::to_mean_one(&labels::select(all, &places));
        let weights = self.weights.as_ref().map(scaled).transpose()?;
        Ok(Labelled { classes: &given.classes, places, rows, labels, weights })
    }

    /// Gives this data and `other`, which was read like it, one sorted alphabet, so that their
    /// rows can be compared. `other` gets a note for each state that matched in a near spelling.
    pub fn share_alphabet(&mut self, other: &mut Self) {
        other.notes.extend(self.layout.near_matches(&other.alphabet, &self.alphabet));
        let theirs = self.layout.respell(&other.alphabet, &self.alphabet);
        theirs.tokens().iter().for_each(|token| _ = self.alphabet.intern(token));
        self.alphabet.sort(&mut self.sequences);
        self.alphabet.adopt(&theirs, &mut other.sequences);
        other.alphabet = self.alphabet.clone();
    }
}

/// The rows of some [`Data`] that have a label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled<'a> {
    /// The names of the classes.
    pub classes: &'a [String],
    /// Each row's place in the data, in rising order.
    pub places: Vec<usize>,
    /// The sequences.
    pub rows: Cow<'a, Sequences>,
    /// Each row's place in `classes`.
    pub labels: Vec<usize>,
    /// Their weights, scaled to mean 1 among these rows.
    pub weights: Option<Vec<f64>>,
}

/// The class of each row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    /// The names of the classes, sorted.
    pub classes: Vec<String>,
    /// Each row's place in `classes`, or `None` if it has no label.
    pub of_row: Vec<Option<usize>>,
}

impl Labels {
    /// The rows that have a label, and their labels.
    pub fn known(&self) -> (Vec<usize>, Vec<usize>) {
        self.of_row.iter().enumerate().filter_map(|(row, &label)| Some((row, label?))).unzip()
    }

    /// The number of rows in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.of_row.iter().flatten().for_each(|&label| counts[label] += 1);
        counts
    }

    /// The name of a row's class, which is empty if it has none.
    pub fn name(&self, row: usize) -> &str {
        self.of_row[row].map_or("", |label| &self.classes[label])
    }
}

/// A column of the input that was not used, with its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExtraColumn {
    /// The name in the header.
    pub name: String,
    /// One value for each row.
    pub values: Texts,
}

/// Strings in one flat buffer. It serialises as a list.
///
/// ```
/// let ids: seqlore_io::Texts = ["ann", "bo"].into_iter().collect();
/// assert_eq!((ids.len(), &ids[1]), (2, "bo"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|place| &self[place])
    }

    /// Appends a string.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub(crate) fn push_shown(&mut self, value: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self.ends.push(self.text.len());
    }

    /// Appends empty strings until there are `len`.
    pub(crate) fn pad(&mut self, len: usize) {
        self.ends.resize(len.max(self.len()), self.text.len());
    }
}

impl Index<usize> for Texts {
    type Output = str;

    #[inline]
    fn index(&self, place: usize) -> &str {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[place]]
    }
}

impl<S: AsRef<str>> Extend<S> for Texts {
    fn extend<I: IntoIterator<Item = S>>(&mut self, texts: I) {
        texts.into_iter().for_each(|text| self.push(text.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut all = Self::default();
        all.extend(texts);
        all
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
