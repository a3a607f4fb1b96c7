//! Rough times, in nanoseconds with AVX2, by which a search chooses its way.

/// Looking up one k-mer.
pub(super) const PROBE: f32 = 10.0;

/// Counting one reference that holds it.
pub(super) const POSTING: f32 = 2.0;

/// Scoring a pair of these lengths in full.
pub(super) fn in_full(query: usize, reference: usize) -> f32 {
    let bits = match reference {
        ..=64 => reference.max(8).next_power_of_two(),
        _ => reference.next_multiple_of(64),
    };
    0.5 + query as f32 * bits as f32 / 200.0
}

/// Aligning a pair of these lengths within the band of so many `edits`. Unrelated sequences reach
/// that many after about twice as many symbols.
pub(super) fn in_band(query: usize, reference: usize, edits: usize) -> f32 {
    let columns = reference.min(2 * edits + 16);
    let words = query.div_ceil(64).min((edits + 32) / 64 + 1);
    20.0 + columns as f32 * (0.2 + 0.6 * words as f32)
}
