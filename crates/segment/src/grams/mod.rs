//! Counts and TF-IDF of n-grams, gapped pairs and triples, and positions; and gapped k-mers.

mod bases;
mod census;
mod gapped;
mod keys;
mod matrix;
mod symbols;
#[cfg(test)]
mod tests;
mod vocabulary;

use seqlore_core::{Alphabet, Context, Encoder, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use crate::Nucleotides;
pub use gapped::{GappedKmers, GappedKmersModel};
pub use matrix::RowBuffer;
pub use vocabulary::Vocabulary;

/// An [`Encoder`] with a sparse column for each gram of the training rows.
///
/// Time is linear in the number of grams. Small alphabets use direct tables and large ones hash
/// maps; either way, no two grams share a column.
///
/// ```
/// use seqlore_segment::{Context, Encode, Encoder, Sequences};
/// use seqlore_segment::grams::Grams;
///
/// let (alphabet, rows) = Sequences::from_chars(["abab", "ba"]);
/// let context = Context::default();
/// let pairs = Grams::ngrams(2).fit(&rows, None, None, &context)?;
/// assert_eq!(pairs.feature_names(&alphabet), ["a b", "b a"]);
/// assert_eq!(pairs.encode(&rows, &context)?.data(), [2.0, 1.0, 1.0]);
///
/// let grams = Grams::marked_ngrams(2).with_tf_idf().with_min_rows(2);
/// let shared = grams.fit(&rows, None, None, &context)?;
/// assert_eq!(shared.feature_names(&alphabet), ["b a"]);
/// # Ok::<(), seqlore_segment::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grams {
    /// What is counted.
    pub kind: Kind,
    /// How a count becomes a value; plain counts by default.
    pub weighting: Weighting,
    /// The fewest training rows, counted by weight, that must hold a gram. The default, 1, keeps
    /// every gram of a row whose weight is not 0.
    pub min_rows: usize,
    /// The most columns; no limit by default. Past it the rarest grams go, and grams that are equally
    /// rare go together, unless that would leave none: then the first of the commonest stay.
    pub max_columns: usize,
    /// With this, a gram is the same in any spelling and, if it says so, on either strand, and
    /// one with an ambiguous base is not counted. Only n-grams, which then have no marks, and
    /// positions can be counted so.
    #[serde(default, deserialize_with = "seqlore_core::saved::since_v2")]
    pub nucleotides: Option<Nucleotides>,
}

/// What [`Grams`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// Runs of adjacent symbols, also called k-mers.
    Ngrams {
        /// The length of a run, marks included.
        n: usize,
        /// Whether one mark stands before the row and one after it. A mark alone is not counted.
        marks: bool,
    },
    /// Ordered pairs of symbols. All gaps up to the limit count towards the same column.
    Pairs {
        /// The most symbols between the two; 0 means adjacent.
        max_gap: usize,
    },
    /// Ordered triples of symbols, pooled over their gaps like pairs.
    Triples {
        /// The most symbols skipped in both gaps together.
        max_gap: usize,
    },
    /// A symbol together with its distance from the start.
    Positions,
}

/// How a count becomes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Weighting {
    /// The count itself.
    Counts,
    /// `(1 + ln count) × (1 + ln((1 + rows) / (1 + rows with the gram)))`, with each row then scaled
    /// to unit length: scikit-learn's TF-IDF with `sublinear_tf`.
    TfIdf,
    /// As [`TfIdf`](Self::TfIdf), but each gram that has no column adds to the row's length as one
    /// that a single row holds. A new row that shares one gram with the training rows then stays
    /// far from them, and its values are on the same scale as theirs.
    OpenTfIdf,
}

impl Grams {
    /// Counts of every gram of one kind.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            weighting: Weighting::Counts,
            min_rows: 1,
            max_columns: usize::MAX,
            nucleotides: None,
        }
    }

    /// Counts of runs of `n` symbols.
    pub fn ngrams(n: usize) -> Self {
        Self::new(Kind::Ngrams { n, marks: false })
    }

    /// Counts of runs of `n` symbols, in which the row's start and end count as symbols.
    pub fn marked_ngrams(n: usize) -> Self {
        Self::new(Kind::Ngrams { n, marks: true })
    }

    /// Counts of ordered pairs with at most `max_gap` symbols between them.
    pub fn pairs(max_gap: usize) -> Self {
        Self::new(Kind::Pairs { max_gap })
    }

    /// Counts of ordered triples that skip at most `max_gap` symbols.
    pub fn triples(max_gap: usize) -> Self {
        Self::new(Kind::Triples { max_gap })
    }

    /// A column for each symbol at each position.
    pub fn positions() -> Self {
        Self::new(Kind::Positions)
    }

    /// Gives [`Weighting::TfIdf`] values.
    pub fn with_tf_idf(self) -> Self {
        Self { weighting: Weighting::TfIdf, ..self }
    }

    /// Drops the grams that fewer training rows hold.
    pub fn with_min_rows(self, min_rows: usize) -> Self {
        Self { min_rows, ..self }
    }

    /// Keeps at most this many of the commonest grams.
    pub fn with_max_columns(self, max_columns: usize) -> Self {
        Self { max_columns, ..self }
    }

    /// Reads the rows as [`nucleotides`](Self::nucleotides), if there are any.
    pub fn with_nucleotides(self, nucleotides: impl Into<Option<Nucleotides>>) -> Self {
        Self { nucleotides: nucleotides.into(), ..self }
    }
}

impl Encoder for Grams {
    type Model = Vocabulary;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vocabulary> {
        Vocabulary::fit(self, rows, weights, context)
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Ngrams { n, .. } => write!(f, "{n}-grams"),
            Self::Pairs { max_gap } => write!(f, "pairs with gaps up to {max_gap}"),
            Self::Triples { max_gap } => write!(f, "triples with gaps up to {max_gap}"),
            Self::Positions => f.write_str("positions"),
        }
    }
}

/// What one column of a [`Vocabulary`] or a [`GappedKmersModel`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Gram {
    /// Adjacent symbols.
    Run {
        /// The symbols, without marks.
        symbols: Vec<Symbol>,
        /// Whether they begin the row.
        at_start: bool,
        /// Whether they end the row.
        at_end: bool,
    },
    /// Symbols in order, with few others between them.
    Gapped {
        /// The symbols.
        symbols: Vec<Symbol>,
        /// The most other symbols between the first and the last.
        max_gap: usize,
    },
    /// A symbol in one place.
    At {
        /// The place, from 0.
        position: usize,
        /// The symbol.
        symbol: Symbol,
    },
    /// Symbols at fixed distances from each other: a gapped k-mer.
    Spaced {
        /// The symbol in each place of a window, or `None` where any will do.
        places: Vec<Option<Symbol>>,
    },
}

impl Gram {
    /// Text such as `a b`, `^ a b $` (a whole row), `a … b` (a pair), `a _ b` (one symbol between)
    /// or `a @3` (the third symbol).
    pub fn name(&self, alphabet: &Alphabet) -> String {
        match self {
            Self::Run { symbols, at_start, at_end } => {
                let tokens = symbols.iter().map(|&symbol| alphabet.token(symbol));
                let parts = at_start.then_some("^").into_iter().chain(tokens);
                parts.chain(at_end.then_some("$")).collect::<Vec<_>>().join(" ")
            }
            Self::Gapped { symbols, max_gap: 0 } => alphabet.join(symbols, " "),
            Self::Gapped { symbols, .. } => alphabet.join(symbols, " … "),
            Self::At { position, symbol } => {
                format!("{} @{}", alphabet.token(*symbol), position + 1)
            }
            Self::Spaced { places } => {
                let token =
                    |place: &Option<Symbol>| place.map_or("_", |symbol| alphabet.token(symbol));
                places.iter().map(token).collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// Its [`name`](Self::name) for a person: letters that stand side by side make one word, as in
    /// `ACGGT` or `AC_GT`.
    pub fn spell(&self, alphabet: &Alphabet) -> String {
        let is_word = matches!(
            self,
            Self::Run { .. } | Self::Spaced { .. } | Self::Gapped { max_gap: 0, .. }
        );
        let name = self.name(alphabet);
        if is_word && alphabet.has_letters() { name.replace(' ', "") } else { name }
    }
}
