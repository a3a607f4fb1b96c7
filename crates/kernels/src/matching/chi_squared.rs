//! The chi-squared distance between state distributions.

use seqlore_core::{Error, Measure, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use super::costs::find;
use super::counts;
use super::products::{Feature, Product, similarity_by_product};

/// The chi-squared distance between the time that two sequences spend in each state, period by
/// period (Deville and Saporta, 1983): TraMineR's `CHI2`.
///
/// Its square is the sum over periods and states of `(x − y)² / p`, where `x` and `y` are the
/// state's shares of the period in the two sequences, and `p` is its share in all the fitted rows.
/// A sequence that has ended has no shares, and a state that was never seen in a period counts as
/// the rarest that was. A pair takes time linear in its lengths.
///
/// ```
/// use seqlore_kernels::{ChiSquared, Measure, Sequences, Similarity};
///
/// let (_, rows) = Sequences::from_chars(["aa", "ab"]);
/// let distance = ChiSquared::default().fit(&rows, None)?.score(&rows[0], &rows[1]);
/// assert!((distance - 2.0).abs() < 1e-12);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChiSquared {
    /// The positions in a period. With 1, the default, timing counts most; with the whole length,
    /// only the time spent in each state counts.
    pub step: usize,
}

impl Default for ChiSquared {
    fn default() -> Self {
        Self { step: 1 }
    }
}

/// A fitted [`ChiSquared`]. Its score is a distance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StateProfiles {
    step: usize,
    /// For each period, `1 / √p` of each state, in order.
    scales: Vec<Vec<(Symbol, f64)>>,
    /// The largest of those.
    #[serde(skip)]
    unseen: f64,
}

deserialize_checked!(StateProfiles { step: usize, scales: Vec<Vec<(Symbol, f64)>> }, new);

impl StateProfiles {
    fn new(step: usize, scales: Vec<Vec<(Symbol, f64)>>) -> Result<Self> {
        if step == 0 {
            return Err(Error::parameter("step", "it must be at least 1"));
        }
        let unseen = scales.iter().flatten().map(|&(_, scale)| scale).fold(1.0, f64::max);
        Ok(Self { step, scales, unseen })
    }
}

impl Measure for ChiSquared {
    type Fitted = StateProfiles;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<StateProfiles> {
        let shares = counts::shares(rows, weights, |row, states| {
            for (period, symbols) in row.chunks(self.step.max(1)).enumerate() {
                states.extend(symbols.iter().map(|&symbol| (period, symbol)));
            }
        })?;
        let periods = shares.chunk_by(|a, b| a.0.0 == b.0.0).map(|shares| {
            shares.iter().map(|&((_, state), share)| (state, share.sqrt().recip())).collect()
        });
        StateProfiles::new(self.step, periods.collect())
    }
}

impl Product for StateProfiles {
    fn text(&self, row: &[Symbol], vector: &mut Vec<(Feature, f64)>) -> f64 {
        let (mut sorted, mut square) = (Vec::new(), 0.0);
        for (period, symbols) in row.chunks(self.step).enumerate() {
            let scales = self.scales.get(period).map_or(&[][..], Vec::as_slice);
            symbols.clone_into(&mut sorted);
            sorted.sort_unstable();
            for same in sorted.chunk_by(|a, b| a == b) {
                let scale = find(scales, same[0]).unwrap_or(&self.unseen);
                let value = scale * (same.len() as f64 / symbols.len() as f64);
                vector.push(((period, same[0]), value));
                square += value * value;
            }
        }
        square
    }

    #[inline(always)]
    fn distance(product: f64, [a, b]: [f64; 2]) -> f64 {
        (a + b - 2.0 * product).max(0.0).sqrt()
    }
}

similarity_by_product!(StateProfiles);
