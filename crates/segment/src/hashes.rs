//! Rolling hashes of n-grams, for sketches that can bear a collision.

use seqlore_core::Symbol;

const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
const MIXER: u64 = 0xD6E8_FEB8_6659_FD93;

/// A hash of each run of `n` symbols, in order and in constant time each (Karp and Rabin, 1987).
/// The high bits are the best mixed. Saved models rely on the values, so they never change.
///
/// ```
/// let hashes: Vec<u64> = seqlore_segment::ngram_hashes(&[0, 1, 0, 1], 2).collect();
/// assert!(hashes.len() == 3 && hashes[0] == hashes[2] && hashes[0] != hashes[1]);
/// ```
#[inline]
pub fn ngram_hashes(row: &[Symbol], n: usize) -> impl ExactSizeIterator<Item = u64> {
    let digit = |symbol: Symbol| u64::from(symbol) + 1;
    let (head, rest) = row.split_at(n.saturating_sub(1).min(row.len()));
    let oldest_place = BASE.wrapping_pow(head.len() as u32);
    let mut sum = 0u64;
    for &symbol in head {
        sum = sum.wrapping_mul(BASE).wrapping_add(digit(symbol));
    }
    rest.iter().zip(row).map(move |(&newest, &oldest)| {
        let whole = sum.wrapping_mul(BASE).wrapping_add(digit(newest));
        sum = whole.wrapping_sub(digit(oldest).wrapping_mul(oldest_place));
        (whole ^ (whole >> 32)).wrapping_mul(MIXER)
    })
}
