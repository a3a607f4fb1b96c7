//! The 2 × 2 table of a pattern's presence against one class, with its one-sided tests.

use std::ops::Sub;

use statrs::function::gamma::ln_gamma;

/// The weight of some rows: of those in a class, and of the rest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margin {
    pub(crate) inside: f64,
    pub(crate) outside: f64,
}

impl Margin {
    /// Sets one class of `weights` against the others.
    pub(crate) fn of(weights: &[f64], class: usize) -> Self {
        let inside = weights[class];
        Self { inside, outside: (weights.iter().sum::<f64>() - inside).max(0.0) }
    }

    fn total(self) -> f64 {
        self.inside + self.outside
    }

    /// The weight times the entropy of the class, in nats.
    fn information(self) -> f64 {
        let term = |weight: f64| if weight > 0.0 { weight * weight.ln() } else { 0.0 };
        term(self.total()) - term(self.inside) - term(self.outside)
    }
}

impl Sub for Margin {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            inside: (self.inside - part.inside).max(0.0),
            outside: (self.outside - part.outside).max(0.0),
        }
    }
}

/// The rows that hold a pattern, among all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fourfold {
    pub(crate) holders: Margin,
    pub(crate) all: Margin,
}

impl Fourfold {
    fn is_enriched(&self) -> bool {
        self.holders.inside * self.all.outside > self.holders.outside * self.all.inside
    }

    /// The log-likelihood ratio (half of G), or 0 unless the pattern is commoner in the class.
    pub(crate) fn evidence(&self) -> f64 {
        if !self.is_enriched() {
            return 0.0;
        }
        let rest = self.all - self.holders;
        (self.all.information() - self.holders.information() - rest.information()).max(0.0)
    }

    /// The logarithm of the p-value of Fisher's exact test that the pattern is commoner in the
    /// class, or 0 if it is not. The gamma function extends it to weights that are not whole.
    pub(crate) fn ln_p(&self) -> f64 {
        if !self.is_enriched() {
            return 0.0;
        }
        let ln_ways = |rows: Margin| {
            ln_gamma(rows.total() + 1.0)
                - ln_gamma(rows.inside + 1.0)
                - ln_gamma(rows.outside + 1.0)
        };
        let (holders, rest) = (self.holders, self.all - self.holders);
        // Each more extreme table, relative to this one. They shrink ever faster.
        let (mut sum, mut term, mut moved) = (1.0, 1.0, 0.0);
        while term > 1e-12 * sum && moved < holders.outside.min(rest.inside) {
            term *= (holders.outside - moved) * (rest.inside - moved);
            moved += 1.0;
            term /= (holders.inside + moved) * (rest.outside + moved);
            sum += term;
        }
        (ln_ways(holders) + ln_ways(rest) - ln_ways(self.all) + f64::ln(sum)).min(0.0)
    }
}

/// The expected values are SciPy's `fisher_exact(table, alternative="greater")`.
#[test]
fn p_values_equal_scipys() {
    for ([a, b, c, d], expected) in [
        ([3.0, 1.0, 1.0, 3.0], 0.242857142857143),
        ([10.0, 0.0, 0.0, 10.0], 5.412544112234515e-6),
        ([40.0, 25.0, 60.0, 875.0], 3.278708860225717e-27),
        ([5200.0, 4800.0, 4800.0, 5200.0], 8.334397055715856e-9),
        ([1.0, 0.0, 4.0, 95.0], 0.05),
    ] {
        let holders = Margin { inside: a, outside: b };
        let table = Fourfold { holders, all: Margin { inside: a + c, outside: b + d } };
        assert!((table.ln_p().exp() / expected - 1.0).abs() < 1e-8, "{table:?}");
    }
}
