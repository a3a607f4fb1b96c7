//! Texts interleaved four at a time, so that one's arithmetic hides the latency of another's.

use std::ops::Range;

use seqlore_core::Symbol;

use crate::codes::Codes;

/// How many texts are read together.
pub(super) const TOGETHER: usize = 4;

/// The code that pads shorter texts at the front. Symbols have their [`Codes`] number plus one.
pub(super) const PADDING: u32 = 0;

/// One symbol of each text in a group.
pub(super) type Step = [u32; TOGETHER];

pub(super) struct Texts {
    order: Vec<usize>,
    spans: Vec<Range<usize>>,
    steps: Vec<Step>,
}

impl Texts {
    pub(super) fn new(texts: &[&[Symbol]], codes: &Codes) -> Self {
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|&row| std::cmp::Reverse(texts[row].len()));
        let longest = order.iter().step_by(TOGETHER).map(|&row| texts[row].len());
        let mut steps = vec![[PADDING; TOGETHER]; longest.sum()];
        let (mut spans, mut end) = (Vec::new(), 0);
        for group in order.chunks(TOGETHER) {
            spans.push(end..end + texts[group[0]].len());
            end += texts[group[0]].len();
            for (place, &row) in group.iter().enumerate() {
                for (step, &symbol) in steps[end - texts[row].len()..].iter_mut().zip(texts[row]) {
                    step[place] = codes.get(symbol) + 1;
                }
            }
        }
        Self { order, spans, steps }
    }

    /// Each group's rows, of which the last group may have fewer, and its steps.
    #[inline(always)]
    pub(super) fn groups(&self) -> impl Iterator<Item = (&[usize], &[Step])> {
        self.order.chunks(TOGETHER).zip(self.spans.iter().map(|span| &self.steps[span.clone()]))
    }
}
