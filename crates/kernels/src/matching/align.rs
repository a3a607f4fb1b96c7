//! The dynamic programme of optimal matching, with a sequence in each SIMD lane.
//!
//! It maximises the indels *saved* by pairing symbols, `2 − cost / indel` for each pair. A cell is
//! then one addition and two maxima, padding saves nothing and changes nothing, and swapping the
//! two sequences gives the same bits.

use fearless_simd::prelude::*;
use foldhash::HashMap;
use seqlore_core::Symbol;

use super::costs::{CostTable, find};
use crate::codes::{ABSENT, Codes};

/// Text symbols read in one pass over the columns.
const ROWS: usize = 4;

/// Vectors in the table of savings, which should stay in the cache.
const PROFILE: usize = 8192;

/// Texts as codes, each padded to whole passes.
struct Texts {
    codes: Codes,
    /// The distinct symbols, for the codes from 1.
    symbols: Vec<Symbol>,
    passes: Vec<Vec<[u32; ROWS]>>,
}

impl Texts {
    fn new(texts: &[&[Symbol]]) -> Self {
        let all = texts.concat();
        let codes = Codes::new(&all);
        let mut symbols = vec![0; codes.bound() - 1];
        all.iter().for_each(|&symbol| symbols[codes.get(symbol) as usize - 1] = symbol);
        let pass = |symbols: &[Symbol]| {
            std::array::from_fn(|at| symbols.get(at).map_or(ABSENT, |&symbol| codes.get(symbol)))
        };
        let passes = texts.iter().map(|text| text.chunks(ROWS).map(pass).collect()).collect();
        Self { codes, symbols, passes }
    }

    /// The code and saving of each text symbol that may cost less than the largest.
    fn cheaper(&self, costs: &CostTable, indel: f64, symbol: Symbol) -> Vec<(u32, f64)> {
        let mut cheaper = costs.cheaper_from(symbol);
        let looked_up: Vec<_>;
        if cheaper.len() > 8 * self.symbols.len() {
            let cost = |&other: &Symbol| Some((other, *find(cheaper, other)?));
            looked_up = self.symbols.iter().filter_map(cost).collect();
            cheaper = &looked_up;
        }
        (cheaper.iter().copied().chain([(symbol, 0.0)]))
            .map(|(other, cost)| (self.codes.get(other), saving(cost, indel)))
            .filter(|&(code, _)| code != ABSENT)
            .collect()
    }
}

pub(super) fn saving(cost: f64, indel: f64) -> f64 {
    (2.0 - cost / indel).max(0.0)
}

/// Calls `visit(pattern, text, indels saved)` for every pair.
pub(super) fn savings<S: Simd>(
    simd: S,
    costs: &CostTable,
    indel: f64,
    patterns: &[&[Symbol]],
    texts: &[&[Symbol]],
    visit: &mut dyn FnMut(usize, usize, f64),
) {
    let (zero, texts) = (S::f64s::splat(simd, 0.0), Texts::new(texts));
    let (least, mut cheaper) = (saving(costs.largest(), indel), HashMap::default());
    let mut order: Vec<usize> = (0..patterns.len()).collect();
    order.sort_by_key(|&pattern| std::cmp::Reverse(patterns[pattern].len()));
    let most_columns = (PROFILE / texts.codes.bound()).clamp(16, 128);
    // The last column of the stripe before, for every text symbol.
    let mut edges: Vec<_> = texts.passes.iter().map(|t| vec![[zero; ROWS]; t.len()]).collect();
    let (mut profile, mut row) = (Vec::new(), Vec::new());

    for pack in order.chunks(S::f64s::LEN) {
        let longest = patterns[pack[0]].len();
        edges.iter_mut().for_each(|edges| edges.fill([zero; ROWS]));
        for start in (0..longest).step_by(most_columns) {
            let width = most_columns.min(longest - start);
            let dearest = |column: usize| {
                let within =
                    |lane: usize| pack.get(lane).is_some_and(|&p| column < patterns[p].len());
                S::f64s::from_fn(simd, |lane| least * f64::from(within(lane)))
            };
            profile.clear();
            profile.extend((start..start + width).map(dearest));
            (1..texts.codes.bound()).for_each(|_| profile.extend_from_within(..width));
            for (lane, &pattern) in pack.iter().enumerate() {
                let symbols = patterns[pattern].iter().skip(start).take(width);
                for (column, &symbol) in symbols.enumerate() {
                    let find = || texts.cheaper(costs, indel, symbol);
                    for &(code, saving) in cheaper.entry(symbol).or_insert_with(find).iter() {
                        profile[code as usize * width + column][lane] = saving;
                    }
                }
            }
            profile[..width].fill(zero);
            row.resize(width, zero);
            simd.vectorize(
                #[inline(always)]
                || {
                    for (passes, edges) in texts.passes.iter().zip(&mut edges) {
                        sweep::<S>(zero, &profile, passes, &mut row, edges);
                    }
                },
            );
        }
        for (text, edges) in edges.iter().enumerate() {
            let saved = edges.last().map_or(zero, |edge| edge[ROWS - 1]);
            pack.iter().enumerate().for_each(|(lane, &pattern)| visit(pattern, text, saved[lane]));
        }
    }
}

/// Runs one text down a stripe of columns.
#[inline(always)]
fn sweep<S: Simd>(
    zero: S::f64s,
    profile: &[S::f64s],
    passes: &[[u32; ROWS]],
    row: &mut [S::f64s],
    edges: &mut [[S::f64s; ROWS]],
) {
    let (width, mut corner) = (row.len(), zero);
    row.fill(zero);
    for (codes, edge) in passes.iter().zip(edges) {
        let savings = |at: usize| &profile[codes[at] as usize * width..][..width];
        let (first, second, third, fourth) = (savings(0), savings(1), savings(2), savings(3));
        let [mut a, mut b, mut c, mut d] = *edge;
        let mut diagonal = std::mem::replace(&mut corner, d);
        for column in 0..width {
            let above = row[column];
            let new_a = (diagonal + first[column]).max(above).max(a);
            let new_b = (a + second[column]).max(b).max(new_a);
            let new_c = (b + third[column]).max(c).max(new_b);
            d = (c + fourth[column]).max(d).max(new_c);
            (diagonal, a, b, c, row[column]) = (above, new_a, new_b, new_c, d);
        }
        *edge = [a, b, c, d];
    }
}
