//! The sums of squares that covariates explain, as they stand and under permutations.
//!
//! Let the vectors `q` be an orthonormal basis, by weight, of what a model's levels add to a
//! constant. The model then explains `−Σ uᵢ uⱼ dᵢⱼ` for each `u = w q`, summed over the pairs
//! (McArdle and Anderson, 2001). Rows with one sequence share an element of `u`.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use seqlore_core::{Context, Result};

use crate::Cases;
use crate::forms::{self, LANES, Lanes};

/// A level adds nothing to the others if less than this share of its squared length is left.
const DEPENDENT: f64 = 1e-9;

/// Some covariates of some cases, with an indicator column for each level.
pub(crate) struct Design<'a> {
    cases: &'a Cases<'a>,
    /// For each row in turn, its column in each term.
    columns: Vec<usize>,
    /// The first column of each term, and then the number of columns.
    starts: Vec<usize>,
}

/// What each term adds to all the others and, last, what they explain together.
#[derive(Clone)]
pub(crate) struct Explained {
    pub(crate) sums_of_squares: Vec<f64>,
    pub(crate) freedoms: Vec<usize>,
}

/// One vector `u`, and the places in [`Explained`] to which it adds.
struct Contrast {
    loads: Vec<f64>,
    term: Option<usize>,
    is_of_whole: bool,
}

impl Explained {
    fn new(terms: usize) -> Self {
        Self { sums_of_squares: vec![0.0; terms + 1], freedoms: vec![0; terms + 1] }
    }

    fn add(&mut self, term: Option<usize>, is_of_whole: bool, form: f64) {
        let whole = is_of_whole.then_some(self.freedoms.len() - 1);
        for place in term.into_iter().chain(whole) {
            self.sums_of_squares[place] -= form;
            self.freedoms[place] += 1;
        }
    }
}

impl<'a> Design<'a> {
    /// Each of `terms` has a level, from 0, for each case.
    pub(crate) fn new(cases: &'a Cases<'a>, terms: &[Vec<usize>]) -> Self {
        let mut starts = vec![0];
        for levels in terms {
            starts.push(starts[starts.len() - 1] + seqlore_core::labels::count(levels));
        }
        let mut columns = Vec::new();
        for row in 0..cases.places.len() {
            columns.extend(terms.iter().zip(&starts).map(|(levels, start)| start + levels[row]));
        }
        Self { cases, columns, starts }
    }

    fn terms(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn observed(&self) -> Explained {
        let mut explained = Explained::new(self.terms());
        for contrast in self.contrasts(&Vec::from_iter(0..self.cases.places.len())) {
            let form = forms::exact(&self.cases.distances, &contrast.loads);
            explained.add(contrast.term, contrast.is_of_whole, form);
        }
        explained
    }

    /// The result of each of `count` random permutations of the rows of covariates.
    pub(crate) fn permuted(&self, count: usize, context: &Context) -> Result<Vec<Explained>> {
        let stage = context.stage("permuting", count);
        let batch = |first: usize| {
            let size = LANES.min(count - first);
            let results = self.permute(size, &context.derive("permutations", first))?;
            stage.advance(size).map(|()| results)
        };
        let batches: Result<Vec<_>> =
            (0..count).into_par_iter().step_by(LANES).map(batch).collect();
        Ok(batches?.concat())
    }

    fn permute(&self, count: usize, context: &Context) -> Result<Vec<Explained>> {
        let distances = &*self.cases.distances;
        let mut results = vec![Explained::new(self.terms()); count];
        let mut vectors = vec![Lanes([0.0; LANES]); distances.len()];
        // The permutation and the purpose of the contrast in each lane.
        let mut waiting: Vec<(usize, Option<usize>, bool)> = Vec::new();
        let mut flush = |vectors: &[Lanes], waiting: &mut Vec<_>| {
            let forms = forms::of_lanes(distances, vectors);
            for ((permutation, term, is_of_whole), form) in waiting.drain(..).zip(forms) {
                let result: &mut Explained = &mut results[permutation];
                result.add(term, is_of_whole, form);
            }
            context.check()
        };

        let mut rng = context.rng();
        let mut order = Vec::from_iter(0..self.cases.places.len());
        for permutation in 0..count {
            order.shuffle(&mut rng);
            for Contrast { loads, term, is_of_whole } in self.contrasts(&order) {
                for (lanes, load) in vectors.iter_mut().zip(loads) {
                    lanes.0[waiting.len()] = load as f32;
                }
                waiting.push((permutation, term, is_of_whole));
                if waiting.len() == LANES {
                    flush(&vectors, &mut waiting)?;
                }
            }
        }
        if !waiting.is_empty() {
            flush(&vectors, &mut waiting)?;
        }
        Ok(results)
    }

    /// The contrasts when each case takes the covariates of the row that `order` gives it.
    fn contrasts(&self, order: &[usize]) -> Vec<Contrast> {
        let Cases { distances, places, weights } = self.cases;
        let (terms, width) = (self.terms(), self.starts[self.terms()]);
        let mut gram = vec![vec![0.0; width]; width];
        let mut loads = vec![vec![0.0; distances.len()]; width];
        for ((&row, &place), &weight) in order.iter().zip(places).zip(weights) {
            let columns = &self.columns[row * terms..][..terms];
            for &column in columns {
                loads[column][place] += weight;
                columns.iter().for_each(|&other| gram[column][other] += weight);
            }
        }

        let mut contrasts = Vec::new();
        let columns_of = |term: usize| self.starts[term]..self.starts[term + 1];
        for tested in 0..terms {
            let mut basis = Basis { gram: &gram, vectors: Vec::new() };
            // The indicators of any one term add up to the constant.
            basis.extend(columns_of(0));
            let is_of_whole = tested == 0;
            for term in (0..terms).filter(|&term| term != tested).chain([tested]) {
                for column in columns_of(term) {
                    let Some(coefficients) = basis.extend(column..column + 1) else { continue };
                    if is_of_whole || term == tested {
                        let term = (term == tested).then_some(term);
                        let loads = combine(&loads, coefficients);
                        contrasts.push(Contrast { loads, term, is_of_whole });
                    }
                }
            }
        }
        contrasts
    }
}

/// Orthonormal combinations of columns, by the Gram-Schmidt process.
struct Basis<'a> {
    /// The weighted dot products of the columns.
    gram: &'a [Vec<f64>],
    /// Each one's coefficients, and its dot product with each column.
    vectors: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Basis<'_> {
    /// Adds what is new in the sum of some `columns`, if anything is, and gives its coefficients.
    fn extend(&mut self, columns: std::ops::Range<usize>) -> Option<&[f64]> {
        let mut coefficients = vec![0.0; self.gram.len()];
        coefficients[columns].fill(1.0);
        let mut products = combine(self.gram, &coefficients);
        let whole = dot(&coefficients, &products);
        for (earlier, earlier_products) in &self.vectors {
            let overlap = dot(&coefficients, earlier_products);
            add_scaled(&mut coefficients, -overlap, earlier);
            add_scaled(&mut products, -overlap, earlier_products);
        }
        let left = dot(&coefficients, &products);
        if left <= DEPENDENT * whole {
            return None;
        }
        coefficients.iter_mut().chain(&mut products).for_each(|value| *value /= left.sqrt());
        self.vectors.push((coefficients, products));
        self.vectors.last().map(|(coefficients, _)| &coefficients[..])
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += scale * value);
}

fn combine(vectors: &[Vec<f64>], coefficients: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; vectors[0].len()];
    for (vector, &coefficient) in vectors.iter().zip(coefficients) {
        if coefficient != 0.0 {
            add_scaled(&mut sum, coefficient, vector);
        }
    }
    sum
}
