//! How mixed a node's classes are. Each split takes the test that lowers this most.

use serde::{Deserialize, Serialize};

/// Rates the mix of predicted symbols, or *classes*, among a node's windows.
///
/// ```
/// use seqlore_forest::{Context, Encoder, ForestEncoder, Impurity, Sequences};
///
/// struct Misclassification;
///
/// impl Impurity for Misclassification {
///     fn impurity(&self, shares: &[f64]) -> f64 {
///         1.0 - shares.iter().copied().fold(0.0, f64::max)
///     }
/// }
///
/// let (_, rows) = Sequences::from_chars(["abcabcabc", "acbacbacb"]);
/// let encoder = ForestEncoder::default().with_impurity(Misclassification);
/// assert!(encoder.fit(&rows, None, None, &Context::default())?.feature_count() > 10);
/// # Ok::<(), seqlore_forest::Error>(())
/// ```
pub trait Impurity: Send + Sync {
    /// The impurity of a node whose classes have these `shares`, which are positive, add up to 1
    /// and come in no set order.
    fn impurity(&self, shares: &[f64]) -> f64;

    /// The fall in impurity, times the weight, when a node is split. Its classes have the weights
    /// `sizes`, which add up to `total`, and `passing` lists (class, weight) for those that pass.
    /// A gain below 0, or NaN, counts as 0.
    ///
    /// The default reads every class. With thousands of them, a formula in the passing classes
    /// alone is much faster.
    fn gain(&self, passing: &[(usize, f64)], sizes: &[f64], total: f64) -> f64 {
        let mut failing = sizes.to_vec();
        for &(class, weight) in passing {
            failing[class] -= weight;
        }
        let passing: Vec<f64> = passing.iter().map(|&(_, weight)| weight).collect();
        let passed: f64 = passing.iter().sum();
        let weighted = |mut weights: Vec<f64>, total: f64| {
            weights.retain(|&weight| weight > 0.0);
            weights.iter_mut().for_each(|weight| *weight /= total);
            total * self.impurity(&weights)
        };
        let after = weighted(passing, passed) + weighted(failing, total - passed);
        weighted(sizes.to_vec(), total) - after
    }

    /// Whether this is [`Gini`], whose gains the forest keeps up to date itself, with SIMD.
    #[doc(hidden)]
    fn is_gini(&self) -> bool {
        false
    }
}

/// `1 − Σ p²`, as in CART (Breiman et al., 1984) and in the paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gini;

impl Impurity for Gini {
    fn impurity(&self, shares: &[f64]) -> f64 {
        1.0 - shares.iter().map(|share| share * share).sum::<f64>()
    }

    fn is_gini(&self) -> bool {
        true
    }
}

/// `−Σ p ln p`, so that splits go by information gain (Quinlan, *Induction of decision trees*, 1986).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entropy;

impl Impurity for Entropy {
    fn impurity(&self, shares: &[f64]) -> f64 {
        shares.iter().map(|share| -share * share.ln()).sum()
    }

    /// Mutual information is symmetric: this is what the class tells of passing the test.
    fn gain(&self, passing: &[(usize, f64)], sizes: &[f64], total: f64) -> f64 {
        let of_passing = |passed: f64, size: f64| {
            let share = passed / size;
            if share < 1.0 { size * self.impurity(&[share, 1.0 - share]) } else { 0.0 }
        };
        let passed = passing.iter().map(|&(_, weight)| weight).sum();
        let within = passing.iter().map(|&(class, weight)| of_passing(weight, sizes[class]));
        of_passing(passed, total) - within.sum::<f64>()
    }
}
