//! Patterns of two or more symbols, grown a symbol at a time from the most promising ones.

use std::cmp::Reverse;

use rayon::prelude::*;
use seqlore_core::{Context, Result, Symbol};

use super::ranges::Ranges;
use super::rating::{Rating, Tally};
use super::{Search, Shortlists};
use crate::index::{Children, Cursor, Index, Scratch, frequent_symbols, rows_of, symbol_supports};
use crate::{Gaps, Test};

const LONGEST_GAPPED: usize = 8;
const LONGEST_CONTIGUOUS: usize = 16;
/// How much a prefix's optimistic estimate counts beside its quality in the choice of the beam.
const OPTIMISM: f64 = 0.3;
/// Position matters where presence says little, so it is tested for the commonest symbols, and the
/// commonest patterns of each length.
const PLACED_SYMBOLS: usize = 32;
const PLACED_PATTERNS: usize = 4;
/// What a pattern's rows must count for, under [`Search::index`].
const LEAST_SUPPORT: u64 = 2;

struct Prefix {
    symbols: Vec<Symbol>,
    cursors: Vec<Cursor>,
    /// The best quality of it or of any of its own prefixes.
    quality: f64,
}

/// A prefix and its extensions by one symbol.
struct Family<'a> {
    prefix: &'a Prefix,
    children: Children,
    ratings: Vec<Rating>,
}

/// One of a family's extensions.
#[derive(Clone, Copy)]
struct Child<'a> {
    family: &'a Family<'a>,
    number: usize,
}

impl<'a> Child<'a> {
    fn rating(self) -> Rating {
        self.family.ratings[self.number]
    }

    fn support(self) -> u64 {
        self.family.children.extensions[self.number].support
    }

    fn cursors(self) -> &'a [Cursor] {
        self.family.children.cursors(self.number)
    }

    fn symbols(self, index: &Index) -> Vec<Symbol> {
        let last = index.symbol(self.family.children.extensions[self.number].code);
        [&self.family.prefix.symbols[..], &[last]].concat()
    }
}

impl Search<'_> {
    /// The patterns that can beat the `records`. Tests of their places go to `positions`.
    pub(super) fn patterns(
        &self,
        gaps: Gaps,
        records: &[f64],
        mut positions: Option<&mut Ranges>,
        context: &Context,
    ) -> Result<Shortlists> {
        let (longest, width, test): (_, _, fn(_) -> _) = match gaps {
            Gaps::ANY => (LONGEST_GAPPED, self.gapped_beam, Test::Gapped),
            _ => (LONGEST_CONTIGUOUS, self.contiguous_beam, Test::Contiguous),
        };
        let index = self.index(gaps)?;
        let mut lists = Shortlists { records: records.to_vec(), ..Shortlists::new(self) };
        let mut beam = vec![Prefix { symbols: Vec::new(), cursors: index.root(), quality: 0.0 }];
        for length in 1..=longest {
            context.check()?;
            let discount = self.rater.goal.pattern_discount(gaps, length);
            let families: Vec<Family> = (beam.par_iter().with_min_len(8))
                .map_init(
                    || (index.scratch(), Tally::new(self.rater)),
                    |(scratch, tally), prefix| extend(prefix, &index, discount, scratch, tally),
                )
                .collect();
            let children = families.iter().flat_map(|family| {
                (0..family.ratings.len()).map(move |number| Child { family, number })
            });

            for child in children.clone() {
                if length > 1 && child.rating().quality > child.family.prefix.quality {
                    lists.offer(child.rating(), || test(child.symbols(&index)));
                }
            }
            if let Some(positions) = &mut positions {
                let count = if length == 1 { PLACED_SYMBOLS } else { PLACED_PATTERNS };
                for child in commonest(children.clone(), count) {
                    // A position must say more than the pattern does without it.
                    positions.floor = child.rating().quality;
                    positions.offer_positions(&child.symbols(&index), child.cursors(), &index);
                }
            }
            let promising = children.filter(|child| lists.is_promising(&child.rating()));
            let next = narrow(promising.collect(), width).into_iter().map(|child| Prefix {
                symbols: child.symbols(&index),
                cursors: child.cursors().to_vec(),
                quality: child.rating().quality.max(child.family.prefix.quality),
            });
            beam = next.collect();
        }
        Ok(lists)
    }

    /// A pattern in one row alone says nothing, unless that row stands for much of its label. Such
    /// a row counts twice.
    fn index(&self, gaps: Gaps) -> Result<Index> {
        let data = self.rater.data;
        let count = |(weight, &label): (&f64, &usize)| {
            1 + u64::from(4.0 * weight >= self.rater.sizes[label])
        };
        let counts: Vec<u64> = data.weights.iter().zip(&data.labels).map(count).collect();
        let symbols = frequent_symbols(&symbol_supports(&data.rows, &counts), LEAST_SUPPORT);
        Index::new(&data.rows, None, &counts, gaps, symbols)
    }
}

fn extend<'a>(
    prefix: &'a Prefix,
    index: &Index,
    discount: f64,
    scratch: &mut Scratch,
    tally: &mut Tally,
) -> Family<'a> {
    let extensions = index.extensions(&prefix.cursors, LEAST_SUPPORT, scratch);
    let children = index.split(&prefix.cursors, extensions, scratch);
    let rate = |child| tally.rate_rows(rows_of(children.cursors(child))).discounted(discount);
    let ratings = (0..children.extensions.len()).map(rate).collect();
    Family { prefix, children, ratings }
}

/// The `count` children of the highest support, and of equal ones the first.
fn commonest<'a>(children: impl Iterator<Item = Child<'a>>, count: usize) -> Vec<Child<'a>> {
    let mut children: Vec<Child> = children.collect();
    children.sort_by_cached_key(|child| Reverse(child.support()));
    children.truncate(count);
    children
}

/// At most `width` of the children: each label's best, then each label's second, and so on.
fn narrow(mut children: Vec<Child>, width: usize) -> Vec<Child> {
    if children.len() <= width {
        return children;
    }
    // Floats that are not negative order as their bits do.
    let priority =
        |rating: Rating| (rating.quality + OPTIMISM * rating.optimistic).max(0.0).to_bits();
    children.sort_by_cached_key(|child| Reverse(priority(child.rating())));
    let labels = children.iter().map(|child| child.rating().label + 1).fold(0, usize::max);
    let mut taken = vec![0; labels];
    children.sort_by_cached_key(|child| {
        taken[child.rating().label] += 1;
        taken[child.rating().label]
    });
    children.truncate(width);
    children
}
