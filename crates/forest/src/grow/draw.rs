//! The random subset of tests at a node, and the order among them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

/// The odd multipliers of a 32-bit hash, and their inverses.
const MIX: [u32; 2] = [0x7feb_352d, 0x846c_a68b];
const UNMIX: [u32; 2] = [0x1d69_e2a5, 0x4302_1123];

/// How good a test is at one node; the greatest wins.
///
/// Drawn tests go by gain. Below them come those that were not drawn, so that a node still splits
/// when no drawn test divides it. Ties go to the higher ticket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority {
    level: u32,
    ticket: u32,
}

impl Priority {
    const UNDRAWN: u32 = 1;
    const DRAWN: u32 = 2;

    pub(super) fn is_drawn(self) -> bool {
        self.level >= Self::DRAWN
    }
}

/// Gives each test of one node a random ticket; those with high tickets are drawn.
///
/// A ticket is a reversible hash of the test's number, so no list of tests is ever shuffled, and a
/// [`Priority`] tells which test it belongs to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Draw {
    state: u64,
    salt: u32,
    cut: u32,
}

impl Draw {
    pub(super) fn new(seed: u64, share: f64) -> Self {
        Self { state: seed, salt: 0, cut: ((1.0 - share) * 2f64.powi(32)) as u32 }
    }

    /// Moves to the next node of a chain, and returns the draw for the chain that branches there.
    /// Both follow from the path to the node alone. This is SplitMix64.
    pub(super) fn advance(&mut self) -> Self {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.salt = (mixed >> 32) as u32;
        Self { state: mixed ^ (mixed >> 31), ..*self }
    }

    /// The priority of a test that divides the node.
    #[inline(always)]
    pub(super) fn priority(self, test: u32, gain: f32) -> Priority {
        let mixed = (test ^ self.salt).wrapping_mul(MIX[0]);
        let ticket = (mixed ^ (mixed >> 16)).wrapping_mul(MIX[1]);
        let drawn = gain.abs().to_bits() + Priority::DRAWN;
        Priority { level: if ticket >= self.cut { drawn } else { Priority::UNDRAWN }, ticket }
    }

    /// The test that has this priority, unless it is the default, which stands for none.
    #[inline(always)]
    pub(super) fn test(self, priority: Priority) -> Option<u32> {
        let mixed = priority.ticket.wrapping_mul(UNMIX[1]);
        (priority.level > 0).then_some((mixed ^ (mixed >> 16)).wrapping_mul(UNMIX[0]) ^ self.salt)
    }
}

/// The greatest [`Priority`] so far in each of 16 lanes.
pub(super) struct ArgMax<S: Simd> {
    draw: Draw,
    levels: u32x16<S>,
    tickets: u32x16<S>,
}

impl<S: Simd> ArgMax<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, draw: Draw) -> Self {
        Self { draw, levels: u32x16::splat(simd, 0), tickets: u32x16::splat(simd, 0) }
    }

    /// Enters 16 tests, whose Gini gains are `spread / balance`.
    ///
    /// With class weights `T` of sum `W`, of which `h` of sum `n` pass, the spread is
    /// `Σ (h W − n T)²` and the balance is `n (W − n)`. Their ratio is `W` times the fall in
    /// weighted Gini impurity. A balance of 0 means that the test does not divide the node.
    #[inline(always)]
    pub(super) fn enter(&mut self, tests: u32x16<S>, spread: f32x16<S>, balance: f32x16<S>) {
        let simd = tests.simd;
        let mixed = (tests ^ self.draw.salt) * MIX[0];
        let tickets = (mixed ^ (mixed >> 16)) * MIX[1];
        let gains: u32x16<S> = (spread / balance).abs().bitcast();
        let undrawn = u32x16::splat(simd, Priority::UNDRAWN);
        let levels = tickets.simd_ge(self.draw.cut).select(gains + Priority::DRAWN, undrawn);
        let levels = balance.simd_gt(0.0).select(levels, u32x16::splat(simd, 0));
        let tied = levels.simd_eq(self.levels).select(tickets.max(self.tickets), self.tickets);
        self.tickets = levels.simd_gt(self.levels).select(tickets, tied);
        self.levels = levels.max(self.levels);
    }

    #[inline(always)]
    pub(super) fn winner(self) -> Priority {
        let (level, none) = (self.levels.reduce_max(), u32x16::splat(self.levels.simd, 0));
        Priority {
            level,
            ticket: self.levels.simd_eq(level).select(self.tickets, none).reduce_max(),
        }
    }
}
