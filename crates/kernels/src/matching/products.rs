//! Distances that follow from a sparse dot product, with a reference in each SIMD lane.

use std::ops::Range;

use fearless_simd::dispatch;
use foldhash::HashMap;
use seqlore_core::{Scorer, Sequences, Symbol};

use crate::simd;

const LANES: usize = 32;
/// Texts that share each block's table of values.
const BATCH: usize = 256;

/// A place, such as a position, and a state at it.
pub(super) type Feature = (usize, Symbol);

/// A measure that turns both sequences into sparse vectors.
pub(super) trait Product: Send + Sync {
    /// Appends the vector of a row, and gives its size for [`distance`](Self::distance).
    fn text(&self, row: &[Symbol], vector: &mut Vec<(Feature, f64)>) -> f64;

    /// The same for a row on the other side of the product.
    fn reference(&self, row: &[Symbol], vector: &mut Vec<(Feature, f64)>) -> f64 {
        self.text(row, vector)
    }

    fn distance(product: f64, sizes: [f64; 2]) -> f64;
}

pub(super) fn distance<P: Product>(measure: &P, reference: &[Symbol], text: &[Symbol]) -> f64 {
    let (mut theirs, mut own) = (Vec::new(), Vec::new());
    let sizes = [measure.reference(reference, &mut theirs), measure.text(text, &mut own)];
    let theirs: HashMap<Feature, f64> = theirs.into_iter().collect();
    let terms = own.iter().filter_map(|(feature, value)| Some(value * theirs.get(feature)?));
    P::distance(terms.sum(), sizes)
}

/// Sparse vectors whose features are numbered.
#[derive(Default)]
struct Vectors {
    entries: Vec<(u32, f64)>,
    /// Where each vector lies in `entries`, and its size.
    spans: Vec<(Range<usize>, f64)>,
}

impl Vectors {
    fn push(&mut self, entries: impl Iterator<Item = (u32, f64)>, size: f64) {
        let start = self.entries.len();
        self.entries.extend(entries);
        self.spans.push((start..self.entries.len(), size));
    }
}

pub(super) struct Prepared<'a, P> {
    measure: &'a P,
    numbers: HashMap<Feature, u32>,
    references: Vectors,
}

impl<'a, P: Product> Prepared<'a, P> {
    pub(super) fn new(measure: &'a P, rows: &Sequences) -> Self {
        let mut numbers = HashMap::default();
        let (mut references, mut vector) = (Vectors::default(), Vec::new());
        for row in rows.iter() {
            let size = measure.reference(row, &mut vector);
            let numbered = vector.drain(..).map(|(feature, value)| {
                let next = numbers.len() as u32;
                (*numbers.entry(feature).or_insert(next), value)
            });
            references.push(numbered, size);
        }
        Self { measure, numbers, references }
    }

    fn score_batch(&self, rows: &[&[Symbol]], wanted: Range<usize>, out: &mut [f32]) {
        // Only the features of these texts get a line of the table. Line 0 takes all the others.
        let (mut line_of, mut lines) = (vec![0u32; self.numbers.len()], 0);
        let (mut texts, mut vector) = (Vectors::default(), Vec::new());
        for row in rows {
            let size = self.measure.text(row, &mut vector);
            let shared = vector.drain(..).filter_map(|(feature, value)| {
                let line = &mut line_of[*self.numbers.get(&feature)? as usize];
                if *line == 0 {
                    lines += 1;
                    *line = lines;
                }
                Some((*line, value))
            });
            texts.push(shared, size);
        }

        let mut table = vec![[0.0; LANES]; lines as usize + 1];
        for (block, spans) in self.references.spans[wanted.clone()].chunks(LANES).enumerate() {
            table.fill([0.0; LANES]);
            let mut sizes = [0.0; LANES];
            for (lane, (span, size)) in spans.iter().enumerate() {
                sizes[lane] = *size;
                for &(number, value) in &self.references.entries[span.clone()] {
                    table[line_of[number as usize] as usize][lane] = value;
                }
            }
            dispatch!(simd::level(), _ => {
                for ((span, size), out) in texts.spans.iter().zip(out.chunks_mut(wanted.len())) {
                    let products = products(&table, &texts.entries[span.clone()]);
                    let out = &mut out[block * LANES..][..spans.len()];
                    for ((out, product), theirs) in out.iter_mut().zip(products).zip(sizes) {
                        *out = P::distance(product, [theirs, *size]) as f32;
                    }
                }
            });
        }
    }
}

#[inline(always)]
fn products(table: &[[f64; LANES]], text: &[(u32, f64)]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for &(line, value) in text {
        let theirs = &table[line as usize];
        for lane in 0..LANES {
            sums[lane] += value * theirs[lane];
        }
    }
    sums
}

impl<P: Product> Scorer for Prepared<'_, P> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        let outs = out.chunks_mut(BATCH * references.len().max(1));
        for (texts, out) in sequences.chunks(BATCH).zip(outs) {
            self.score_batch(texts, references.clone(), out);
        }
    }
}

/// Implements `Similarity` for a [`Product`].
macro_rules! similarity_by_product {
    ($measure:ty) => {
        impl seqlore_core::Similarity for $measure {
            fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
                super::products::distance(self, reference, sequence)
            }

            fn prepare<'a>(
                &'a self,
                references: &'a Sequences,
            ) -> Box<dyn seqlore_core::Scorer + 'a> {
                Box::new(super::products::Prepared::new(self, references))
            }

            fn is_symmetric(&self) -> bool {
                true
            }

            fn to_distance(&self) -> seqlore_core::ToDistance {
                seqlore_core::ToDistance::Identity
            }

            fn bytes_per_symbol(&self) -> usize {
                // A few entries of 16 bytes, and their places in the map of features.
                128
            }
        }
    };
}

pub(super) use similarity_by_product;
