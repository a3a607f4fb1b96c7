//! The axes on which a cluster is set against the other rows.

use std::fmt;

use rand::RngExt;
use seqlore_core::sprs::TriMatI;
use seqlore_core::{Context, Encode, Encoder, Result, Sequences, Sparse, Symbol};
use seqlore_segment::Nucleotides;
use seqlore_segment::grams::Grams;

use super::Tested;

/// Tokens are discrete, and the gaps between rows one edit apart are no valleys. So each row takes
/// a random step of up to this many times what one token can add to its place.
const JITTER: f64 = 1.5;

/// The occurrences by which a feature's contrast is shrunk, so that one too rare to be seen on the
/// smaller side counts little.
const PSEUDOCOUNT: f32 = 0.3;

/// What an axis is made of.
#[derive(Clone, Copy, Debug)]
pub(super) enum View {
    /// How often each run of so many tokens occurs.
    Ngrams(usize),
    /// How late each token occurs.
    Timing,
    Length,
}

/// In the order in which they are tried. Positions are not among them, since a continuum in time
/// piles up at both ends of their axis.
pub(super) const VIEWS: [View; 8] = [
    View::Length,
    View::Ngrams(1),
    View::Ngrams(2),
    View::Ngrams(4),
    View::Ngrams(6),
    View::Timing,
    View::Ngrams(3),
    View::Ngrams(9),
];

impl View {
    /// Timing depends on the strand.
    pub(super) fn suits(self, nucleotides: Option<Nucleotides>) -> bool {
        nucleotides.is_none() || !matches!(self, Self::Timing)
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ngrams(n) => write!(f, "{n}-grams"),
            Self::Timing => f.write_str("timing"),
            Self::Length => f.write_str("length"),
        }
    }
}

/// The rows in one view.
pub(super) struct Axes<'a> {
    sample: &'a Tested,
    /// Each row's features. The view of length has none.
    counts: Option<Sparse>,
    /// The tokens of each row that the view heeds.
    lengths: Vec<usize>,
}

/// A direction from the other rows towards a cluster.
enum Axis<'a> {
    /// A weight for each column of the counts, from −1 if only other rows have it to 1 if only
    /// members do.
    Features { counts: &'a Sparse, weights: Vec<f32> },
    /// 1 if members are the longer, and −1 if the shorter.
    Length(f64),
}

impl<'a> Axes<'a> {
    pub(super) fn new(
        view: View,
        sample: &'a Tested,
        nucleotides: Option<Nucleotides>,
        context: &Context,
    ) -> Result<Self> {
        let rows = &sample.rows;
        let counts = match view {
            View::Ngrams(n) => {
                let grams = Grams::ngrams(n).with_min_rows(2).with_nucleotides(nucleotides);
                Some(grams.fit(rows, None, None, context)?.encode(rows, context)?)
            }
            View::Timing => Some(lateness(rows)),
            View::Length => None,
        };
        let length = |row: &[Symbol]| match nucleotides.filter(|_| counts.is_some()) {
            Some(nucleotides) => row.iter().filter(|&&symbol| nucleotides.is_base(symbol)).count(),
            None => row.len(),
        };
        Ok(Self { sample, lengths: rows.iter().map(length).collect(), counts })
    }

    /// The place of each row on the axis that the other half gives. Each half's median is at 0.
    pub(super) fn places(
        &self,
        cluster: usize,
        halves: &[Vec<usize>; 2],
        context: &Context,
    ) -> Vec<f64> {
        let Tested { rows, labels, .. } = self.sample;
        let mut rng = context.derive("jitter", cluster).rng();
        let mut places = vec![0.0; rows.len()];
        for (training, held_out) in halves.iter().zip(halves.iter().rev()) {
            let (members, others) =
                training.iter().partition::<Vec<usize>, _>(|&&row| labels[row] == cluster);
            let axis = self.axis(&members, &others);
            let scores =
                Vec::from_iter(held_out.iter().map(|&row| axis.score(row, self.lengths[row])));
            let median = *scores.clone().select_nth_unstable_by(scores.len() / 2, f64::total_cmp).1;
            let step = JITTER * axis.largest_weight();
            for (&row, score) in held_out.iter().zip(scores) {
                let triangular = rng.random::<f64>() - rng.random::<f64>();
                places[row] = score - median + triangular * step / self.lengths[row].max(1) as f64;
            }
        }
        places
    }

    fn axis(&self, members: &[usize], others: &[usize]) -> Axis<'_> {
        let length = |row: usize| self.lengths[row];
        let Some(counts) = &self.counts else {
            let mean = |rows: &[usize]| {
                rows.iter().map(|&row| log_length(length(row))).sum::<f64>() / rows.len() as f64
            };
            return Axis::Length((mean(members) - mean(others)).signum());
        };
        let mean_shares = |rows: &[usize]| {
            let mut means = vec![0.0; counts.cols()];
            for &row in rows {
                let scale = 1.0 / (length(row).max(1) * rows.len()) as f32;
                for (column, count) in counts.outer_view(row).expect("it is a row").iter() {
                    means[column] += count * scale;
                }
            }
            means
        };
        let tokens = |rows: &[usize]| rows.iter().map(|&row| length(row)).sum::<usize>();
        let prior = PSEUDOCOUNT / tokens(members).min(tokens(others)).max(1) as f32;
        let mut weights = mean_shares(members);
        for (inside, outside) in weights.iter_mut().zip(mean_shares(others)) {
            *inside = (*inside - outside) / (*inside + outside + prior);
        }
        Axis::Features { counts, weights }
    }
}

impl Axis<'_> {
    fn score(&self, row: usize, length: usize) -> f64 {
        match self {
            Self::Features { counts, weights } => {
                let features = counts.outer_view(row).expect("it is a row");
                f64::from(features.dot_dense(weights)) / length.max(1) as f64
            }
            Self::Length(sign) => sign * log_length(length),
        }
    }

    /// It is never 0, so that rows which an axis cannot tell apart are still spread out.
    fn largest_weight(&self) -> f64 {
        match self {
            Self::Features { weights, .. } => {
                weights.iter().fold(0.01, |largest, weight| weight.abs().max(largest)).into()
            }
            Self::Length(_) => 1.0,
        }
    }
}

fn log_length(length: usize) -> f64 {
    (length as f64).ln_1p()
}

/// For each row and symbol, the sum over its occurrences of their place, from 0 to 1.
fn lateness(rows: &Sequences) -> Sparse {
    let mut sums = TriMatI::<f32, u32>::new((rows.len(), rows.symbol_bound()));
    for (row, symbols) in rows.iter().enumerate() {
        for (place, &symbol) in symbols.iter().enumerate() {
            sums.add_triplet(row, symbol as usize, (place + 1) as f32 / symbols.len() as f32);
        }
    }
    sums.to_csr()
}
