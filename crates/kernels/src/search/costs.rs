//! Rough times, in nanoseconds with AVX2, by which a search chooses its way.

use super::scan::SHORT;

/// Looking up one k-mer.
pub(super) const PROBE: f32 = 15.0;

/// Counting one reference that holds it.
pub(super) const POSTING: f32 = 2.0;

/// The times to compare a query with references of one length, within so many edits.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    /// For one that is picked out.
    pub(super) aligning: f32,
    /// For one in a pack.
    pub(super) scanning: f32,
}

impl Costs {
    pub(super) fn new(query: usize, reference: usize, edits: usize) -> Self {
        // Unrelated sequences have so many edits after about twice as many symbols.
        let columns = (2 * edits + 16).min(reference) as f32;
        let words = query.div_ceil(64).min((edits + 32) / 64 + 1) as f32;
        let scanning = match reference {
            ..=SHORT => 0.5 + (query * reference.max(8).next_power_of_two()) as f32 / 170.0,
            _ => 10.0 + columns * (edits / 2 + 48).min(reference + 16) as f32 / 110.0,
        };
        Self { aligning: 30.0 + columns * (0.3 + 0.8 * words), scanning }
    }

    /// The time to align so many references. They take whole vectors.
    pub(super) fn align(self, count: usize) -> f32 {
        count.next_multiple_of(8) as f32 * self.aligning
    }

    /// The time to scan so many.
    pub(super) fn scan(self, count: usize) -> f32 {
        (count + 16) as f32 * self.scanning
    }
}
