//! Optimal matching of spells, with a reference in each SIMD lane.
//!
//! As in [`align`](super::align), the programme maximises the indels saved by pairing. Two spells
//! of one state also save the expansion of the time that they share.

use std::ops::Range;

use fearless_simd::dispatch;
use seqlore_core::{Error, Measure, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use super::align::saving;
use super::costs::check_cost;
use super::{Matching, Normalisation, OptimalMatching};
use crate::codes::{ABSENT, Codes};
use crate::simd;

const LANES: usize = 8;

/// Optimal matching of spells (Studer and Ritschard, 2016), TraMineR's `OMspell`. A spell is a run
/// of one state, so the order of the states counts for more than under [`OptimalMatching`].
///
/// With `e` the expansion cost, inserting a spell of length `t` costs `indel + e (t − 1)`.
/// Substituting costs `e |t − u|` within one state, and `cost + e (t + u − 2)` between two. The time
/// for a pair is the product of their numbers of spells.
///
/// ```
/// use seqlore_kernels::{Measure, OptimalSpells, Sequences, Similarity};
///
/// let (_, rows) = Sequences::from_chars(["aaab", "abbb"]);
/// assert_eq!(OptimalSpells::default().fit(&rows, None)?.score(&rows[0], &rows[1]), 2.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptimalSpells {
    /// The costs of spells of length 1, and the normalisation, which may not be `gmean`.
    pub matching: OptimalMatching,
    /// The cost of making a spell one position longer or shorter; 0.5 by default.
    pub expansion_cost: f64,
}

impl Default for OptimalSpells {
    fn default() -> Self {
        Self { matching: OptimalMatching::default(), expansion_cost: 0.5 }
    }
}

impl Measure for OptimalSpells {
    type Fitted = SpellMatching;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<SpellMatching> {
        SpellMatching::new(self.matching.fit(rows, weights)?, self.expansion_cost)
    }

    fn learns(&self) -> bool {
        self.matching.learns()
    }
}

/// A fitted [`OptimalSpells`]. Its score is a distance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpellMatching {
    matching: Matching,
    expansion_cost: f64,
}

deserialize_checked!(SpellMatching { matching: Matching, expansion_cost: f64 }, new);

impl SpellMatching {
    fn new(matching: Matching, expansion_cost: f64) -> Result<Self> {
        if matching.normalisation == Normalisation::GeometricMean {
            return Err(Error::parameter("normalise", "gmean can be negative between spells"));
        }
        Ok(Self { matching, expansion_cost: check_cost("expansion_cost", expansion_cost)? })
    }

    /// The state of each spell, and the indels that its expansion costs.
    fn spells(&self, row: &[Symbol]) -> impl Iterator<Item = (Symbol, f64)> {
        let each = self.expansion_cost / self.matching.indel;
        row.chunk_by(|a, b| a == b).map(move |run| (run[0], each * (run.len() - 1) as f64))
    }

    /// The indels that deleting the whole row costs.
    fn deletion(&self, row: &[Symbol]) -> f64 {
        self.spells(row).map(|(_, expansion)| 1.0 + expansion).sum()
    }
}

impl Similarity for SpellMatching {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let mut score = 0.0;
        let references = Sequences::from_iter([reference]);
        Prepared::new(self, &references).compare(&[sequence], 0..1, |_, distance| score = distance);
        score
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        Box::new(Prepared::new(self, references))
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }
}

/// One spell of each reference in a block. Past a reference's end it is `ABSENT`, and saves nothing.
#[derive(Clone, Default)]
struct Column {
    codes: [u32; LANES],
    expansions: [f64; LANES],
}

struct Prepared<'a> {
    measure: &'a SpellMatching,
    codes: Codes,
    columns: Vec<Column>,
    /// The first column of each block, and then the number of columns.
    starts: Vec<usize>,
    /// Each reference's length, and the indels that deleting it costs.
    sizes: Vec<(usize, f64)>,
}

impl<'a> Prepared<'a> {
    fn new(measure: &'a SpellMatching, references: &Sequences) -> Self {
        let codes = Codes::new(references.symbols());
        let (mut columns, mut starts) = (Vec::new(), vec![0]);
        for block in Vec::from_iter(references.iter()).chunks(LANES) {
            let start = columns.len();
            for (lane, row) in block.iter().enumerate() {
                for (place, (state, expansion)) in (start..).zip(measure.spells(row)) {
                    columns.resize(columns.len().max(place + 1), Column::default());
                    columns[place].codes[lane] = codes.get(state);
                    columns[place].expansions[lane] = expansion;
                }
            }
            starts.push(columns.len());
        }
        let sizes = references.iter().map(|row| (row.len(), measure.deletion(row))).collect();
        Self { measure, codes, columns, starts, sizes }
    }

    /// Calls `visit` with the place and distance of each pair, text by text.
    fn compare(
        &self,
        texts: &[&[Symbol]],
        wanted: Range<usize>,
        mut visit: impl FnMut(usize, f64),
    ) {
        let matching = &self.measure.matching;
        let starts = &self.starts[wanted.start / LANES..=wanted.end.div_ceil(LANES)];
        let first = starts[0];
        let least = saving(matching.costs.largest(), matching.indel);
        let mut savings = vec![least; self.codes.bound()];
        savings[ABSENT as usize] = 0.0;
        // One row of the programme, for all the blocks.
        let mut saved = vec![[0.0; LANES]; starts[starts.len() - 1] - first];
        for (place, text) in texts.iter().enumerate() {
            saved.fill([0.0; LANES]);
            for (state, expansion) in self.measure.spells(text) {
                let cheaper =
                    matching.costs.cheaper_from(state).iter().copied().chain([(state, 0.0)]);
                let cheaper = cheaper.map(|(other, cost)| (self.codes.get(other), cost));
                let cheaper = cheaper.filter(|&(code, _)| code != ABSENT);
                for (code, cost) in cheaper.clone() {
                    savings[code as usize] = saving(cost, matching.indel);
                }
                let spell = (self.codes.get(state), expansion);
                dispatch!(simd::level(), _ => {
                    for ends in starts.windows(2) {
                        let row = &mut saved[ends[0] - first..ends[1] - first];
                        advance(row, &self.columns[ends[0]..ends[1]], spell, &savings);
                    }
                });
                cheaper.for_each(|(code, _)| savings[code as usize] = least);
            }
            let deletion = self.measure.deletion(text);
            for (pair, reference) in (place * wanted.len()..).zip(wanted.clone()) {
                let (start, end) =
                    (self.starts[reference / LANES], self.starts[reference / LANES + 1]);
                let last = saved[start - first..end - first].last();
                let (length, theirs) = self.sizes[reference];
                let indels = deletion + theirs - last.map_or(0.0, |lanes| lanes[reference % LANES]);
                visit(pair, matching.distance(indels, length, text.len()));
            }
        }
    }
}

/// Moves one block's `row` of the programme past a spell of the text.
#[inline(always)]
fn advance(
    row: &mut [[f64; LANES]],
    columns: &[Column],
    (code, expansion): (u32, f64),
    savings: &[f64],
) {
    // Unlike `f64::max`, this is one instruction.
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let (mut diagonal, mut left) = ([0.0; LANES], [0.0; LANES]);
    for (above, column) in row.iter_mut().zip(columns) {
        let by_state = column.codes.map(|theirs| savings[theirs as usize]);
        for lane in 0..LANES {
            let theirs = column.expansions[lane];
            let shared = if theirs < expansion { theirs } else { expansion };
            let by_time = if column.codes[lane] == code { 2.0 * shared } else { 0.0 };
            let paired = diagonal[lane] + (by_state[lane] + by_time);
            left[lane] = larger(larger(paired, above[lane]), left[lane]);
        }
        diagonal = std::mem::replace(above, left);
    }
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        self.compare(sequences, references, |pair, distance| out[pair] = distance as f32);
    }
}
