//! Finds rows that are nearly equal, without comparing all pairs.

use rand::RngExt;
use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences, Symbol};
use seqlore_kernels::levenshtein;
use seqlore_segment::{Frequencies, ngram_hashes};

/// Near copies differ by at most this share of the longer row.
const MOST_EDITS: f64 = 0.2;
/// They must also be this many times closer than unrelated rows, which in some data are all alike.
const CLOSER_THAN_UNRELATED: f64 = 3.0;
/// Longer rows are compared by this many first tokens.
const COMPARED_LENGTH: usize = 2048;
const BINS: usize = 16;
/// In a larger bucket, a row is compared only with its neighbours, which keeps the time linear.
const SMALL_BUCKET: usize = 8;

/// For each bin of hashes, the least hash of a row's n-grams, or [`EMPTY`].
type Sketch = [u32; BINS];
const EMPTY: u32 = u32::MAX;

/// Pairs of distinct rows that a few edits turn into each other, closest first.
///
/// Rows whose sketches agree in a bin are candidates (one-permutation MinHash: Li, Owen and Zhang,
/// 2012), and their edit distance decides. So no pair is false, but a few distant ones are missed.
pub(super) struct NearCopies {
    rows: usize,
    pairs: Vec<[u32; 2]>,
}

impl NearCopies {
    pub(super) fn find(rows: &Sequences, context: &Context) -> Result<Self> {
        let radius = MOST_EDITS.min(unrelated_distance(rows) / CLOSER_THAN_UNRELATED);
        let mut found: Vec<(f64, [u32; 2])> = candidates(rows, context)?
            .into_par_iter()
            .filter(|_| context.check().is_ok())
            .map(|[a, b]| (distance(&rows[a as usize], &rows[b as usize]), [a, b]))
            .filter(|&(distance, _)| distance <= radius)
            .collect();
        context.check()?;
        found.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self { rows: rows.len(), pairs: found.into_iter().map(|(_, pair)| pair).collect() })
    }

    /// Whether each row is `marked`, or has a near copy that is.
    pub(super) fn spread(&self, marked: &[bool]) -> Vec<bool> {
        let mut reached = marked.to_vec();
        for [a, b] in self.pairs.iter().map(|pair| pair.map(|row| row as usize)) {
            reached[a] |= marked[b];
            reached[b] |= marked[a];
        }
        reached
    }

    /// A group for each row, shared with its near copies and theirs. Chains of them can link rows
    /// that have nothing in common, so no group grows past half of the rows.
    pub(super) fn groups(&self) -> Vec<usize> {
        let mut parents: Vec<usize> = (0..self.rows).collect();
        let mut sizes = vec![1; self.rows];
        let root = |parents: &[usize], mut row: usize| {
            while parents[row] != row {
                row = parents[row];
            }
            row
        };
        for pair in &self.pairs {
            let mut roots = pair.map(|row| root(&parents, row as usize));
            roots.sort_by_key(|&root| sizes[root]);
            let [smaller, larger] = roots;
            if smaller != larger && sizes[smaller] + sizes[larger] <= self.rows / 2 {
                parents[smaller] = larger;
                sizes[larger] += sizes[smaller];
            }
        }
        (0..self.rows).map(|row| root(&parents, row)).collect()
    }
}

fn clip(row: &[Symbol]) -> &[Symbol] {
    &row[..row.len().min(COMPARED_LENGTH)]
}

/// The edit distance as a share of the longer row.
fn distance(a: &[Symbol], b: &[Symbol]) -> f64 {
    let (a, b) = (clip(a), clip(b));
    levenshtein(a, b) as f64 / a.len().max(b.len()).max(1) as f64
}

/// The upper quartile of the distances of random pairs. What counts as a copy is a fact about the
/// rows, so no seed of the caller's changes it.
fn unrelated_distance(rows: &Sequences) -> f64 {
    const PAIRS: usize = 128;
    let mut rng = Context::default().rng();
    let mut draw = || &rows[rng.random_range(0..rows.len())];
    let mut distances: Vec<f64> = (0..PAIRS).map(|_| distance(draw(), draw())).collect();
    *distances.select_nth_unstable_by(PAIRS * 3 / 4, f64::total_cmp).1
}

/// The pairs whose sketches agree, each once.
fn candidates(rows: &Sequences, context: &Context) -> Result<Vec<[u32; 2]>> {
    // An n-gram should seldom recur by chance, and an edit should leave most of a row's intact.
    let tokens = rows.token_count().max(1) as f64;
    let rare = Frequencies::new(rows, None)?.length_of(tokens.log2());
    let n = rare.min(tokens / rows.len() as f64 / 3.0).round().max(1.0) as usize;
    let sketches: Vec<Sketch> = rows.par_iter().map(|row| sketch(clip(row), n)).collect();
    let of_bin = |bin: usize| context.check().map(|()| pairs_in_bin(&sketches, bin));
    let pairs: Vec<Vec<_>> = (0..BINS).into_par_iter().map(of_bin).collect::<Result<_>>()?;
    let mut pairs = pairs.concat();
    pairs.par_sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

fn sketch(row: &[Symbol], n: usize) -> Sketch {
    let mut sketch = [EMPTY; BINS];
    for hash in ngram_hashes(row, n) {
        let least = &mut sketch[(hash >> (u64::BITS - BINS.ilog2())) as usize];
        *least = (*least).min((hash >> 24) as u32);
    }
    sketch
}

fn pairs_in_bin(sketches: &[Sketch], bin: usize) -> Vec<[u32; 2]> {
    // Ordering by the next bins too puts like rows side by side in a large bucket.
    let mut entries: Vec<[u32; 4]> = Vec::with_capacity(sketches.len());
    for (row, sketch) in (0..).zip(sketches).filter(|(_, sketch)| sketch[bin] != EMPTY) {
        entries.push([sketch[bin], sketch[(bin + 1) % BINS], sketch[(bin + 2) % BINS], row]);
    }
    entries.sort_unstable();
    let mut pairs = Vec::new();
    for bucket in entries.chunk_by(|a, b| a[0] == b[0]) {
        let neighbours = if bucket.len() <= SMALL_BUCKET { SMALL_BUCKET } else { 1 };
        for (place, &[.., a]) in bucket.iter().enumerate() {
            for &[.., b] in bucket[place + 1..].iter().take(neighbours) {
                if agree(&sketches[a as usize], &sketches[b as usize]) {
                    pairs.push([a.min(b), a.max(b)]);
                }
            }
        }
    }
    pairs
}

/// Whether they agree in an eighth of the bins that both fill, which chance seldom brings about.
fn agree(a: &Sketch, b: &Sketch) -> bool {
    let (mut filled, mut equal) = (0, 0);
    for (&a, &b) in a.iter().zip(b) {
        filled += u32::from(a != EMPTY && b != EMPTY);
        equal += u32::from(a != EMPTY && a == b);
    }
    8 * equal >= filled
}
