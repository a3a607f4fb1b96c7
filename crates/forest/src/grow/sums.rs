//! The sums from which the Gini gain of each test follows, in a node with a large alphabet.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u32x16};

use super::draw::{ArgMax, Draw, Priority};

/// The tests that occur in a node, in whole vectors of 16, with sums over their class weights `h`
/// and the node's `T`. All are whole numbers.
#[derive(Default)]
pub(super) struct GiniSums {
    pub(super) tests: Vec<u32>,
    /// `Σ h`, `Σ h²` and `Σ h T` of each test.
    pub(super) passing: Vec<f64>,
    pub(super) squares: Vec<f64>,
    pub(super) products: Vec<f64>,
    pub(super) node: NodeSums,
}

/// `Σ T` and `Σ T²` of a node's class weights `T`.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeSums {
    pub(super) total: f64,
    pub(super) squares: f64,
}

impl NodeSums {
    /// The gain that [`ArgMax::enter`] defines, from a test's `Σ h`, `Σ h²` and `Σ h T`.
    #[inline(always)]
    pub(super) fn gain(self, passing: f64, squares: f64, products: f64) -> f32 {
        let total = self.total;
        let spread = squares * (total * total)
            + passing * (passing * self.squares - products * (2.0 * total));
        (spread as f32 / ((passing * (total - passing)) as f32).max(1.0)).abs()
    }
}

impl GiniSums {
    /// Keeps the first `count` tests, and sets all sums to 0.
    pub(super) fn reset(&mut self, count: usize) {
        self.tests.resize(count.next_multiple_of(16), 0);
        for sums in [&mut self.passing, &mut self.squares, &mut self.products] {
            sums.clear();
            sums.resize(self.tests.len(), 0.0);
        }
        self.node = NodeSums::default();
    }

    #[inline(always)]
    pub(super) fn gain(&self, place: usize) -> f32 {
        self.node.gain(self.passing[place], self.squares[place], self.products[place])
    }

    #[inline(always)]
    pub(super) fn gains(&self) -> impl ExactSizeIterator<Item = f32> {
        let sums = self.passing.iter().zip(&self.squares).zip(&self.products);
        sums.map(|((&passing, &squares), &products)| self.node.gain(passing, squares, products))
    }

    /// Rates every test.
    #[inline(always)]
    pub(super) fn best<S: Simd>(&self, simd: S, draw: Draw) -> Priority {
        let NodeSums { total, squares: total_squares } = self.node;
        let mut best = ArgMax::new(simd, draw);
        let [passing, squares, products] =
            [&self.passing, &self.squares, &self.products].map(|sums| sums.as_chunks::<16>().0);
        let blocks = self.tests.as_chunks::<16>().0.iter().zip(passing).zip(squares).zip(products);
        for (((tests, passing), squares), products) in blocks {
            let [mut spread, mut balance] = [[f64x8::splat(simd, 0.0); 2]; 2];
            for half in 0..2 {
                let passing = f64x8::from_slice(simd, &passing[half * 8..][..8]);
                let squares = f64x8::from_slice(simd, &squares[half * 8..][..8]);
                let products = f64x8::from_slice(simd, &products[half * 8..][..8]);
                spread[half] = squares * (total * total)
                    + passing * (passing * total_squares - products * (2.0 * total));
                balance[half] = passing * (f64x8::splat(simd, total) - passing);
            }
            let spread: f32x16<S> = spread[0].narrow(spread[1]);
            let tests = u32x16::load_array_ref(simd, tests);
            best.enter(tests, spread, balance[0].narrow(balance[1]));
        }
        best.winner()
    }
}
