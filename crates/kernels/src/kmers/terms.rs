//! A kernel that is a weighted sum of dot products of counts.

use std::ops::Range;

use fearless_simd::dispatch;
use rayon::prelude::*;
use seqlore_core::sprs::vec::SparseIterTools;
use seqlore_core::{Scorer, Sequences, Symbol};
use seqlore_segment::vectors::{Comparison, Row, VectorIndex};

use super::features::{Dictionary, Stencil};
use crate::{Scale, simd};

/// The dot product of the counts under some stencils, times a weight.
pub(crate) struct Term {
    pub(super) weight: f64,
    pub(super) stencils: Vec<Stencil>,
}

impl Term {
    /// The dot product of k-mer counts, times `weight`.
    pub(crate) fn kmers(k: usize, weight: f64) -> Self {
        Self { weight, stencils: vec![Stencil::solid(k)] }
    }
}

fn dot(a: &Row, b: &Row) -> f64 {
    a.iter().nnz_zip(b.iter()).fold(0.0, |sum, (_, &a, &b)| sum + f64::from(a) * f64::from(b))
}

/// Rounded like the products of a [`VectorIndex`], so that equal rows are at exactly 0.
fn own_product(row: &Row) -> f64 {
    f64::from(row.data().iter().map(|&count| f64::from(count).powi(2)).sum::<f64>() as f32)
}

#[inline(always)]
fn cosine(shared: f64, own_product: f64) -> f64 {
    if own_product > 0.0 { (shared / own_product.sqrt()).clamp(0.0, 1.0) } else { 0.0 }
}

/// The kernel of one pair.
pub(crate) fn score(terms: Vec<Term>, scale: Scale, a: &[Symbol], b: &[Symbol]) -> f64 {
    if scale == Scale::Normalised && a == b {
        return 1.0;
    }
    let (pair, mut products) = (Sequences::from_iter([a, b]), [0.0; 3]);
    for term in terms {
        let (_, counts) = Dictionary::new(term.stencils, &pair);
        let rows: Vec<Row> = counts.outer_iterator().collect();
        for (product, (i, j)) in products.iter_mut().zip([(0, 1), (0, 0), (1, 1)]) {
            *product += term.weight * dot(&rows[i], &rows[j]);
        }
    }
    match scale {
        Scale::Raw => products[0],
        Scale::Normalised => cosine(products[0], products[1] * products[2]),
    }
}

/// Indexes the references' counts.
pub(crate) fn prepare(terms: Vec<Term>, scale: Scale, rows: &Sequences) -> Box<dyn Scorer + '_> {
    let index = |term: Term| {
        let (dictionary, counts) = Dictionary::new(term.stencils, rows);
        let own = counts.outer_iterator().map(|row| own_product(&row)).collect();
        let index = VectorIndex::new(&counts, Comparison::Dot);
        Indexed { weight: term.weight, dictionary, index, own }
    };
    Box::new(Prepared { terms: terms.into_par_iter().map(index).collect(), scale, rows })
}

struct Indexed<'a> {
    weight: f64,
    dictionary: Dictionary<'a>,
    index: VectorIndex,
    own: Vec<f64>,
}

struct Prepared<'a> {
    terms: Vec<Indexed<'a>>,
    scale: Scale,
    rows: &'a Sequences,
}

#[inline(always)]
fn add(sums: &mut [f64], weight: f64, values: impl Iterator<Item = f64>) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

impl Prepared<'_> {
    #[inline(always)]
    fn score(&self, texts: &Sequences, references: Range<usize>, out: &mut [f32]) {
        let (width, mut sums) = (references.len(), vec![0.0; out.len()]);
        let (mut down, mut across) = (vec![0.0; texts.len()], vec![0.0; width]);
        for term in &self.terms {
            let counts = term.dictionary.count(texts);
            let rows: Vec<Row> = counts.outer_iterator().collect();
            term.index.compare_into(&rows, references.clone(), out);
            add(&mut sums, term.weight, out.iter().map(|&product| product.into()));
            add(&mut down, term.weight, rows.iter().map(own_product));
            add(&mut across, term.weight, term.own[references.clone()].iter().copied());
        }
        for (row, (out, sums)) in out.chunks_mut(width).zip(sums.chunks(width)).enumerate() {
            let (own, cells) = (down[row], out.iter_mut().zip(sums));
            match self.scale {
                Scale::Raw => cells.for_each(|(out, &sum)| *out = sum as f32),
                Scale::Normalised if own > 0.0 => {
                    for ((out, &sum), other) in cells.zip(&across) {
                        *out = cosine(sum, own * other) as f32;
                    }
                }
                Scale::Normalised => {
                    for ((out, _), slot) in cells.zip(references.clone()) {
                        *out = f32::from(self.rows[slot] == texts[row]);
                    }
                }
            }
        }
    }
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        if !out.is_empty() {
            let texts = sequences.iter().collect();
            dispatch!(simd::level(), _ => self.score(&texts, references, out));
        }
    }
}
