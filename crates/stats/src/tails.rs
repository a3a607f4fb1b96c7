//! Logarithms of upper tails, accurate far past where the tails themselves round to 0.

use statrs::function::gamma::{checked_gamma_ur, ln_gamma};

/// ln P(X ≥ `statistic`) for a chi-squared X.
pub(crate) fn ln_chi_squared(statistic: f64, freedom: f64) -> f64 {
    let (shape, x) = (freedom / 2.0, statistic / 2.0);
    if x == f64::INFINITY {
        return f64::NEG_INFINITY;
    }
    // statrs refuses a shape or an x of 0, where the tail is 1.
    let tail = checked_gamma_ur(shape, x).unwrap_or(1.0);
    if tail > 1e-280 {
        return tail.min(1.0).ln();
    }
    // Legendre's continued fraction, which needs few terms this far out.
    let term = |i: u32| x + f64::from(2 * i + 1) - shape;
    let fraction = (1..=40)
        .rev()
        .fold(term(40), |rest, i| term(i - 1) - f64::from(i) * (f64::from(i) - shape) / rest);
    shape * x.ln() - x - ln_gamma(shape) - fraction.ln()
}

/// ln P(Z ≥ `z`) for a standard normal Z.
pub(crate) fn ln_normal(z: f64) -> f64 {
    let beyond = ln_chi_squared(z * z, 1.0) - std::f64::consts::LN_2;
    if z >= 0.0 { beyond } else { (-beyond.exp()).ln_1p() }
}
