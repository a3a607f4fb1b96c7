//! Principal components from the dot products of the rows, for fewer rows than features.

use seqlore_core::ndarray::{Array1, Axis, aview1, s};
use seqlore_core::{Context, Dense, Result, linalg};

use super::centred;
use crate::krylov::{self, Effort};

/// A variance below this share of the total is rounding error.
const NOISE: f64 = 1e-7;

/// Each row's first `count` coordinates, which are 0 past the rank of the rows.
pub(super) fn scores(
    rows: &Dense,
    shares: &[f64],
    count: usize,
    effort: Effort,
    context: &Context,
) -> Result<Dense> {
    let mut rows = rows.as_standard_layout().into_owned();
    let (height, width) = rows.dim();
    let (mean, total) = centred::moments(rows.as_slice().unwrap_or_default(), width, shares)?;
    rows -= &aview1(&mean);
    let roots: Array1<f32> = shares.iter().map(|share| share.sqrt() as f32).collect();
    let products = linalg::gram(rows.view()) * &roots;
    let weighted = &products * &roots.insert_axis(Axis(1));
    let (variances, mut vectors) =
        krylov::leading(height, count.min(height), effort, context, |vectors| {
            linalg::product(vectors, weighted.view())
        })?;
    for (mut vector, variance) in vectors.outer_iter_mut().zip(variances) {
        vector *= if variance > NOISE * total { variance.sqrt().recip() as f32 } else { 0.0 };
    }
    let mut scores = Dense::zeros((height, count));
    let found = linalg::product(products.view(), vectors.t())?;
    scores.slice_mut(s![.., ..found.ncols()]).assign(&found);
    Ok(scores)
}
