//! The longest common substring.

use std::hash::Hash;
use std::ops::Range;

use fearless_simd::prelude::*;
use foldhash::HashMap;
use seqlore_core::{AsTokens, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::blocks::{self, Blockwise, Column};
use crate::pair::on_symbols;

/// The longest run of adjacent symbols that both sequences hold; of several, the first in `b`.
///
/// It takes O(|a| + |b|) time with a suffix automaton (Blumer et al., *The smallest automaton
/// recognizing the subwords of a text*, 1985).
///
/// ```
/// assert_eq!(seqlore_kernels::longest_common_substring(&[0, 1, 2, 3], &[1, 2, 0, 3]), [1, 2]);
/// ```
pub fn longest_common_substring<T: Eq + Hash + Clone>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> Vec<T> {
    b.as_tokens().as_ref()[on_symbols(a, b, longest_run)].to_vec()
}

/// Where in `b` the longest common run is.
fn longest_run(a: &[Symbol], b: &[Symbol]) -> Range<usize> {
    if a == b { 0..b.len() } else { Automaton::new(a).longest_run(b) }
}

/// The length of the [`longest_common_substring`]. Its distance is `|a| + |b| − 2 × score`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Substring;

impl Similarity for Substring {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        longest_run(reference, sequence).len() as f64
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        blocks::prepare::<Self>(references)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Unshared
    }
}

impl Blockwise for Substring {
    /// Walks each diagonal of the table of matches, which needs no memory.
    #[inline(always)]
    fn block<S: Simd>(simd: S, columns: &[Column<S>], text: &[u16]) -> Column<S> {
        let zero = S::u16s::splat(simd, 0);
        let mut longest: Column<S> = [zero; _];
        let starts = (0..columns.len()).map(|at| (at, 0)).chain((1..text.len()).map(|at| (0, at)));
        for (column, place) in starts {
            let mut runs: Column<S> = [zero; _];
            for (column, &code) in columns[column..].iter().zip(&text[place..]) {
                for vector in 0..runs.len() {
                    runs[vector] = column[vector].simd_eq(code).select(runs[vector] + 1, zero);
                    longest[vector] = longest[vector].max(runs[vector]);
                }
            }
        }
        longest
    }

    fn alone(reference: &[Symbol], texts: &[&[Symbol]]) -> Vec<usize> {
        let automaton = Automaton::new(reference);
        texts.iter().map(|text| automaton.longest_run(text).len()).collect()
    }

    #[inline(always)]
    fn finish(longest: f32, _: f32, _: f32) -> f32 {
        longest
    }
}

/// Accepts exactly the substrings of one sequence. State 0 is the empty one.
struct Automaton {
    /// For each state, its longest substring's length, and the state of its shorter suffixes.
    states: Vec<(usize, Option<u32>)>,
    moves: HashMap<(u32, Symbol), u32>,
}

impl Automaton {
    fn new(sequence: &[Symbol]) -> Self {
        let (mut states, mut moves) = (vec![(0, None)], HashMap::default());
        moves.reserve(2 * sequence.len());
        // Each state's symbols as a linked list, so that a state can be copied.
        let (mut heads, mut lists) = (vec![None], Vec::<(Symbol, Option<usize>)>::new());
        let mut last = 0;
        for (done, &symbol) in sequence.iter().enumerate() {
            let (new, mut state) = (states.len() as u32, Some(last));
            states.push((done + 1, Some(0)));
            heads.push(None);
            last = new;
            while let Some(from) = state {
                let to = *moves.entry((from, symbol)).or_insert(new);
                if to == new {
                    lists.push((symbol, heads[from as usize].replace(lists.len())));
                    state = states[from as usize].1;
                    continue;
                }
                let length = states[from as usize].0 + 1;
                if states[to as usize].0 == length {
                    states[new as usize].1 = Some(to);
                    break;
                }
                let copy = new + 1;
                states.push((length, states[to as usize].1));
                (states[to as usize].1, states[new as usize].1) = (Some(copy), Some(copy));
                heads.push(None);
                let mut entry = heads[to as usize];
                while let Some((symbol, next)) = entry.map(|entry| lists[entry]) {
                    moves.insert((copy, symbol), moves[&(to, symbol)]);
                    lists.push((symbol, heads[copy as usize].replace(lists.len())));
                    entry = next;
                }
                while let Some(from) = state.filter(|&from| moves[&(from, symbol)] == to) {
                    moves.insert((from, symbol), copy);
                    state = states[from as usize].1;
                }
                break;
            }
        }
        Self { states, moves }
    }

    /// The first of the longest parts of `text` that the automaton accepts.
    fn longest_run(&self, text: &[Symbol]) -> Range<usize> {
        let (mut state, mut length, mut best) = (0, 0, 0..0);
        for (end, &symbol) in (1..).zip(text) {
            loop {
                if let Some(&next) = self.moves.get(&(state, symbol)) {
                    (state, length) = (next, length + 1);
                    break;
                }
                let Some(shorter) = self.states[state as usize].1 else { break };
                (state, length) = (shorter, self.states[shorter as usize].0);
            }
            if length > best.len() {
                best = end - length..end;
            }
        }
        best
    }
}
