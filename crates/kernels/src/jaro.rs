//! Jaro and Jaro-Winkler similarity.

use std::hash::Hash;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seqlore_core::{AsTokens, Scorer, Sequences, Similarity, Symbol};
use serde::{Deserialize, Serialize};

use crate::bits::window::{LONGEST_IN_LANE, WindowPack, match_short, radius, window_packs};
use crate::codes::Codes;
use crate::pair::on_symbols;
use crate::sheet::ScoreSheet;
use crate::{by_length, simd};

/// The longest prefix that Winkler's bonus counts.
const PREFIX: usize = 4;

/// Jaro's similarity, from 0 to 1: how many symbols have a match nearby, and in the same order.
///
/// It takes O(|a| + |b|) time (Jaro, *Advances in record-linkage methodology*, 1989). Two empty
/// sequences score 1.
///
/// ```
/// assert!((seqlore_kernels::jaro("martha", "marhta") - 17.0 / 18.0).abs() < 1e-12);
/// ```
pub fn jaro<T: Eq + Hash>(a: &(impl AsTokens<T> + ?Sized), b: &(impl AsTokens<T> + ?Sized)) -> f64 {
    on_symbols(a, b, jaro_of_symbols)
}

fn jaro_of_symbols(a: &[Symbol], b: &[Symbol]) -> f64 {
    let [matches, crossed] = if a.len().max(b.len()) <= 64 {
        dispatch!(simd::level(), simd => match_short(simd, a, b))
    } else {
        Occurrences::new(a).count(b)
    };
    combine(matches as f64, (crossed / 2) as f64, a.len() as f64, b.len() as f64)
}

/// [`jaro`], raised if it exceeds 0.7 by a tenth of its gap to 1 for each of up to four symbols
/// of common prefix (Winkler, *String comparator metrics and enhanced decision rules*, 1990).
pub fn jaro_winkler<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> f64 {
    on_symbols(a, b, |a, b| {
        let prefix = a.iter().zip(b).take(PREFIX).take_while(|(a, b)| a == b).count();
        boost(jaro_of_symbols(a, b), prefix as f64)
    })
}

#[inline(always)]
fn combine(matches: f64, transpositions: f64, a: f64, b: f64) -> f64 {
    let score = (matches / a + matches / b + (matches - transpositions) / matches) / 3.0;
    if matches > 0.0 { score } else { f64::from(a + b == 0.0) }
}

#[inline(always)]
fn boost(jaro: f64, prefix: f64) -> f64 {
    if jaro > 0.7 { jaro + 0.1 * prefix * (1.0 - jaro) } else { jaro }
}

/// A long pattern's places, linked by symbol. Matches only move forwards, so one cursor for each
/// symbol finds them all.
struct Occurrences<'a> {
    pattern: &'a [Symbol],
    codes: Codes,
    first: Vec<usize>,
    next: Vec<usize>,
}

impl<'a> Occurrences<'a> {
    fn new(pattern: &'a [Symbol]) -> Self {
        let codes = Codes::new(pattern);
        let (mut first, mut next) = (vec![usize::MAX; codes.bound()], vec![0; pattern.len()]);
        for (at, &symbol) in pattern.iter().enumerate().rev() {
            next[at] = std::mem::replace(&mut first[codes.get(symbol) as usize], at);
        }
        Self { pattern, codes, first, next }
    }

    /// The matches, and how many of them are out of order.
    fn count(&self, text: &[Symbol]) -> [usize; 2] {
        let radius = radius(self.pattern.len().max(text.len()));
        let (mut cursors, mut taken) = (self.first.clone(), vec![0u64; self.next.len() / 64 + 1]);
        let mut matched = Vec::with_capacity(text.len());
        for (at, &symbol) in text.iter().enumerate() {
            let cursor = &mut cursors[self.codes.get(symbol) as usize];
            while *cursor < at.saturating_sub(radius) {
                *cursor = self.next[*cursor];
            }
            if *cursor <= at + radius {
                taken[*cursor / 64] |= 1 << (*cursor % 64);
                matched.push(symbol);
                *cursor = self.next[*cursor];
            }
        }
        let (mut in_text, mut crossed) = (matched.iter(), 0);
        for (mut bits, symbols) in taken.into_iter().zip(self.pattern.chunks(64)) {
            while bits != 0 {
                crossed +=
                    usize::from(symbols.get(bits.trailing_zeros() as usize) != in_text.next());
                bits &= bits - 1;
            }
        }
        [matched.len(), crossed]
    }
}

/// [`jaro`] as a similarity. Its distance is 1 − score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jaro;

/// [`jaro_winkler`] as a similarity. Its distance is 1 − score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JaroWinkler;

macro_rules! similarity {
    ($name:ident, $function:ident, $prefix:expr) => {
        impl Similarity for $name {
            fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
                $function(reference, sequence)
            }

            fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
                by_length::sorted(references, |sorted| Box::new(Prepared::new(sorted, $prefix)))
            }

            fn is_symmetric(&self) -> bool {
                true
            }
        }
    };
}

similarity!(Jaro, jaro, 0);
similarity!(JaroWinkler, jaro_winkler, PREFIX);

struct Prepared {
    level: Level,
    codes: Codes,
    packs: Vec<Box<dyn WindowPack>>,
    /// The last references, which are too long for a lane.
    long: Sequences,
    lengths: Vec<f32>,
    /// For each place of the prefix, each reference's code there.
    heads: Vec<Vec<u32>>,
}

impl Prepared {
    fn new(references: &Sequences, prefix: usize) -> Self {
        let (level, codes) = (simd::level(), Codes::new(references.symbols()));
        let packed = references.iter().take_while(|row| row.len() <= LONGEST_IN_LANE).count();
        let code = |row: &[Symbol], at: usize| row.get(at).map_or(u32::MAX, |&s| codes.get(s));
        Self {
            level,
            packs: dispatch!(level, simd => window_packs(simd, references, packed, &codes)),
            long: references.iter().skip(packed).collect(),
            lengths: references.iter().map(|row| row.len() as f32).collect(),
            heads: (0..prefix).map(|at| references.iter().map(|r| code(r, at)).collect()).collect(),
            codes,
        }
    }

    /// Turns one text's `matches` into its scores.
    #[inline(always)]
    fn finish(&self, text: &[u32], wanted: Range<usize>, matches: &mut [f32], crossed: &[f32]) {
        let mut prefixes = vec![0; wanted.len()];
        for (at, (heads, code)) in (0..).zip(self.heads.iter().zip(text)) {
            for (prefix, head) in prefixes.iter_mut().zip(&heads[wanted.clone()]) {
                *prefix += i32::from((*prefix == at) & (head == code));
            }
        }
        let others = crossed.iter().zip(&self.lengths[wanted]).zip(prefixes);
        for (value, ((crossed, &length), prefix)) in matches.iter_mut().zip(others) {
            let halved = (crossed / 2.0).floor();
            let jaro = combine((*value).into(), halved.into(), length.into(), text.len() as f64);
            *value = boost(jaro, prefix.into()) as f32;
        }
    }
}

impl Scorer for Prepared {
    fn score_into(&self, sequences: &[&[Symbol]], wanted: Range<usize>, out: &mut [f32]) {
        let mut texts: Sequences = sequences.iter().collect();
        texts.map_symbols(|symbol| self.codes.get(symbol));
        let mut crossed = ScoreSheet { wanted: wanted.clone(), values: &mut vec![0.0; out.len()] };
        let mut matches = ScoreSheet { wanted: wanted.clone(), values: out };
        self.packs.iter().for_each(|pack| pack.count(&texts, &mut matches, &mut crossed));
        let long = (self.lengths.len() - self.long.len()..).zip(self.long.iter());
        for (slot, pattern) in long.filter(|(slot, _)| wanted.contains(slot)) {
            let occurrences = Occurrences::new(pattern);
            for (row, text) in sequences.iter().enumerate() {
                let counts = occurrences.count(text);
                matches.write(row, slot..slot + 1, &[counts[0] as f32]);
                crossed.write(row, slot..slot + 1, &[counts[1] as f32]);
            }
        }
        let width = wanted.len().max(1);
        let rows = matches.values.chunks_mut(width).zip(crossed.values.chunks(width));
        dispatch!(self.level, _ => for (text, (matches, crossed)) in texts.iter().zip(rows) {
            self.finish(text, wanted.clone(), matches, crossed);
        });
    }
}
