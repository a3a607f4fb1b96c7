//! Any measure, on whichever strand of DNA matches better.

use std::fmt;
use std::ops::Range;

use seqlore_core::pairwise::{Limits, Shortlist};
use seqlore_core::{
    Alphabet, Finder, Measure, Result, Scorer, Sequences, Similarity, Symbol, ToDistance,
};
use serde::{Deserialize, Serialize};

use crate::{AnyMeasure, AnySimilarity};

/// The IUPAC codes that pair with another code. Each of the rest pairs with itself.
const PAIRS: [[char; 2]; 6] =
    [['A', 'T'], ['C', 'G'], ['R', 'Y'], ['K', 'M'], ['B', 'V'], ['D', 'H']];

/// Compares a reference with a sequence and with its reverse complement, and keeps the nearer.
///
/// ```
/// use seqlore_kernels::{BothStrands, Levenshtein, Similarity};
///
/// // A, C, G and T are the symbols 0 to 3.
/// let edits = BothStrands::new(Levenshtein, vec![3, 2, 1, 0]).with_symmetry(true);
/// assert_eq!(edits.score(&[0, 0, 1], &[2, 3, 3]), 0.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BothStrands<S> {
    inner: S,
    complement: Vec<Symbol>,
    is_symmetric: bool,
}

impl<S> BothStrands<S> {
    /// `complement` holds the partner of each symbol. Those past its end pair with themselves.
    pub fn new(inner: S, complement: Vec<Symbol>) -> Self {
        Self { inner, complement, is_symmetric: false }
    }

    /// Declares that it makes no difference which of two rows is turned over, which halves the
    /// work on all pairs. That holds for edit distances, but not for positions counted from the start.
    pub fn with_symmetry(self, is_symmetric: bool) -> Self {
        Self { is_symmetric, ..self }
    }

    fn turned(&self, sequences: &[&[Symbol]]) -> Sequences {
        let partner = |&symbol: &Symbol| *self.complement.get(symbol as usize).unwrap_or(&symbol);
        let mut turned = Sequences::new();
        sequences.iter().for_each(|sequence| turned.push_iter(sequence.iter().rev().map(partner)));
        turned
    }
}

/// The score of the two that means the smaller distance.
fn nearer<T: PartialOrd>(rule: ToDistance, one: T, other: T) -> T {
    let is_nearer = if rule == ToDistance::Identity { other < one } else { other > one };
    if is_nearer { other } else { one }
}

impl<S: Similarity> Similarity for BothStrands<S> {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let turned = self.inner.score(reference, &self.turned(&[sequence])[0]);
        nearer(self.to_distance(), self.inner.score(reference, sequence), turned)
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        Box::new(Twice { strands: self, inner: self.inner.prepare(references) })
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric && self.inner.is_symmetric()
    }

    fn to_distance(&self) -> ToDistance {
        self.inner.to_distance()
    }

    fn bytes_per_symbol(&self) -> usize {
        self.inner.bytes_per_symbol()
    }

    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        Some(Box::new(Twice { strands: self, inner: self.inner.finder(rows, limits)? }))
    }
}

/// A scorer or finder that is given each sequence as it is, and then turned over.
struct Twice<'a, S, T> {
    strands: &'a BothStrands<S>,
    inner: T,
}

impl<S: Similarity> Scorer for Twice<'_, S, Box<dyn Scorer + '_>> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        let (turned, mut others) = (self.strands.turned(sequences), vec![0.0; out.len()]);
        self.inner.score_into(sequences, references.clone(), out);
        self.inner.score_into(&Vec::from_iter(&turned), references, &mut others);
        let rule = self.strands.to_distance();
        out.iter_mut().zip(others).for_each(|(score, other)| *score = nearer(rule, *score, other));
    }
}

impl<S: Similarity> Finder for Twice<'_, S, Box<dyn Finder + '_>> {
    fn find(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]) {
        self.inner.find(sequences, lists);
        self.inner.find(&Vec::from_iter(&self.strands.turned(sequences)), lists);
    }

    fn guess(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]) {
        self.inner.guess(sequences, lists);
        self.inner.guess(&Vec::from_iter(&self.strands.turned(sequences)), lists);
    }
}

/// A named measure that is fitted to become [`BothStrands`]. It compares letters as they are
/// written, so `U` is not `T`, and `N` equals only `N`.
///
/// ```
/// use seqlore_kernels::{AnyMeasure, Measure, OnBothStrands, Sequences, Similarity};
///
/// let (mut alphabet, rows) = Sequences::from_chars(["AACR", "YGUU"]);
/// let measure = OnBothStrands::new(AnyMeasure::Levenshtein, &mut alphabet);
/// assert_eq!(measure.fit(&rows, None)?.score(&rows[0], &rows[1]), 0.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OnBothStrands {
    measure: AnyMeasure,
    complement: Vec<Symbol>,
}

impl OnBothStrands {
    /// For rows of IUPAC codes in `alphabet`, to which it adds the partners that are missing. `A`
    /// pairs with `U` if the alphabet has that and no `T`.
    pub fn new(measure: AnyMeasure, alphabet: &mut Alphabet) -> Self {
        let has = |letters: [&str; 2]| letters.iter().any(|it| alphabet.symbol(it).is_some());
        let is_rna = has(["U", "u"]) && !has(["T", "t"]);
        let mut complement = Vec::new();
        while let Some(token) = alphabet.tokens().get(complement.len()) {
            let partner: String = token.chars().map(|letter| partner(letter, is_rna)).collect();
            complement.push(alphabet.intern(&partner));
        }
        Self { measure, complement }
    }
}

fn partner(letter: char, is_rna: bool) -> char {
    let code = letter.to_ascii_uppercase();
    let partner = match PAIRS.iter().find(|pair| pair.contains(&code)) {
        _ if code == 'U' => 'A',
        _ if code == 'A' && is_rna => 'U',
        Some(pair) => pair[usize::from(pair[0] == code)],
        None => code,
    };
    if letter.is_ascii_lowercase() { partner.to_ascii_lowercase() } else { partner }
}

impl Measure for OnBothStrands {
    type Fitted = BothStrands<AnySimilarity>;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<Self::Fitted> {
        use AnyMeasure::*;
        let reads_both_ways = matches!(self.measure, Lcs | LcsJaccard | LcsMin | LcsMax)
            || matches!(self.measure, Substring | Levenshtein | Kmers { .. } | Ssk { .. })
            || matches!(self.measure, Spectrum { .. } | Mismatch { .. } | Gappy { .. });
        // Where both T and U occur, turning a row over twice does not give it back.
        let mut pairs = (0..).zip(&self.complement);
        let is_mutual = pairs.all(|(symbol, &partner)| self.complement[partner as usize] == symbol);
        let strands = BothStrands::new(self.measure.fit(rows, weights)?, self.complement.clone());
        Ok(strands.with_symmetry(reads_both_ways && is_mutual))
    }

    fn learns(&self) -> bool {
        self.measure.learns()
    }
}

impl fmt::Display for OnBothStrands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on either strand", self.measure)
    }
}
