//! Counts how often each leaf occurs in a row.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// The most leaves that are ranked by comparing all pairs, which has no branch to mispredict.
const RANKED: usize = 256;

/// Writes the distinct `leaves`, rising and raised by `base`, with their counts, and returns how
/// many there are. It may reorder `leaves`.
#[inline(always)]
pub(crate) fn tally<S: Simd>(
    simd: S,
    leaves: &mut [u32],
    base: u32,
    columns: &mut [u32],
    counts: &mut [f32],
) -> usize {
    let mut sorted = [0; RANKED];
    let len = leaves.len();
    let sorted = if len > RANKED {
        leaves.sort_unstable();
        leaves
    } else {
        // Equal leaves share a rank and leave a gap of zeros after it.
        for block in leaves.chunks(16) {
            let mut lanes = [0; 16];
            lanes[..block.len()].copy_from_slice(block);
            let lanes = u32x16::load_array(simd, lanes);
            let mut ranks = u32x16::splat(simd, 0);
            for &leaf in &*leaves {
                ranks = lanes.simd_gt(leaf).select(ranks + 1, ranks);
            }
            for (&rank, &leaf) in ranks.to_array().iter().zip(block) {
                sorted[rank as usize % RANKED] = leaf;
            }
        }
        &mut sorted[..len]
    };

    let Some(&first) = sorted.first() else { return 0 };
    let (mut last, mut current, mut count) = (0, first, 0u32);
    for &leaf in &*sorted {
        let is_new = leaf > current;
        last += usize::from(is_new);
        count = std::hint::select_unpredictable(is_new, 1, count + 1);
        current = current.max(leaf);
        (columns[last], counts[last]) = (base + current, count as f32);
    }
    last + 1
}
