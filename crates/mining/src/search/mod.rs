//! A beam search for the tests that tell labels apart, among durations, alternative tokens,
//! gapped patterns and contiguous ones. It follows what discriminates, however rare.

mod alternatives;

use rayon::prelude::*;
use seqlore_core::{Context, Result, Symbol};

use crate::index::{Cursor, Index, frequent_symbols, rows_of, symbol_supports};
use crate::sample::Labelled;
use crate::tree::scores::x_log_x;
use crate::{Gaps, Test};

const LONGEST_GAPPED: usize = 8;
const LONGEST_CONTIGUOUS: usize = 16;
/// What each further symbol leaves of a test's merit, so that it has to earn its place.
const DISCOUNT: f64 = 0.99;
/// Descriptions come from small samples, in which long gapped patterns stand out by chance.
const GAPPED_CONTRAST_DISCOUNT: f64 = 0.97;
/// A list of alternatives is harder to read than a pattern, and fits chance more easily.
const ALTERNATIVE_DISCOUNT: f64 = 0.97;
/// How much a prefix's promise counts beside its merit in the choice of the beam.
const PROMISE_WEIGHT: f64 = 0.3;

/// What makes a test good.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// Information gain over all labels.
    Split,
    /// For each label, its share of hits less the share among the other rows.
    Contrast,
}

impl Goal {
    /// What is left of `test`'s merit after the discount for its length.
    pub(crate) fn discount(self, test: &Test) -> f64 {
        match test {
            Test::Gapped(pattern) => self.pattern_discount(Gaps::ANY, pattern.len()),
            Test::Contiguous(pattern) => self.pattern_discount(Gaps::ADJACENT, pattern.len()),
            Test::Duration { .. } => DISCOUNT,
            Test::AnyOf(tokens) => ALTERNATIVE_DISCOUNT.powi(tokens.len() as i32 - 1),
        }
    }

    fn pattern_discount(self, gaps: Gaps, length: usize) -> f64 {
        let is_steep = self == Self::Contrast && gaps == Gaps::ANY;
        (if is_steep { GAPPED_CONTRAST_DISCOUNT } else { DISCOUNT }).powi(length as i32 - 1)
    }
}

pub(crate) struct Search<'a> {
    pub(crate) data: &'a Labelled,
    pub(crate) goal: Goal,
    /// Gapped patterns of one length that are extended.
    pub(crate) gapped_beam: usize,
    /// Contiguous patterns of one length that are extended.
    pub(crate) contiguous_beam: usize,
    /// Tests kept for each label, and each kind of test.
    pub(crate) shortlist: usize,
}

/// A test with its merit after discounts.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) test: Test,
    merit: f64,
    /// The rows that pass, in order.
    pub(crate) rows: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Rating {
    /// The label with the largest share of hits.
    label: usize,
    merit: f64,
    /// About the most that a test with a subset of these hits could reach.
    promise: f64,
}

/// The hits of one test by label, in time linear in the labels that it hits.
#[derive(Clone)]
struct Tally<'a> {
    search: &'a Search<'a>,
    hits: Vec<f64>,
    touched: Vec<usize>,
    total: f64,
    size_terms: Vec<f64>,
}

impl<'a> Tally<'a> {
    fn new(search: &'a Search) -> Self {
        let sizes = &search.data.sizes;
        let size_terms = sizes.iter().map(|&size| x_log_x(size)).collect();
        let total = search.data.total();
        Self { search, hits: vec![0.0; sizes.len()], touched: Vec::new(), total, size_terms }
    }

    fn add(&mut self, row: usize) {
        let label = self.search.data.labels[row];
        if self.hits[label] == 0.0 {
            self.touched.push(label);
        }
        self.hits[label] += self.search.data.weights[row];
    }

    fn clear(&mut self) {
        self.touched.drain(..).for_each(|label| self.hits[label] = 0.0);
    }

    fn rate(&self) -> Rating {
        let (sizes, total) = (&self.search.data.sizes, self.total);
        let (mut label, mut share, mut all_hits) = (0, 0.0, 0.0);
        for &other in &self.touched {
            all_hits += self.hits[other];
            if self.hits[other] > share * sizes[other] {
                (label, share) = (other, self.hits[other] / sizes[other]);
            }
        }
        if self.search.goal == Goal::Contrast {
            let outside = (all_hits - self.hits[label]) / (total - sizes[label]).max(1e-300);
            return Rating { label, merit: share - outside, promise: share };
        }
        // Each label's term is its weight times the entropy of passing within it.
        let split = |hits: f64| x_log_x(total) - x_log_x(hits) - x_log_x(total - hits);
        let (mut within, mut leading_within, mut leading_hits) = (0.0, 0.0, 0.0);
        for &other in &self.touched {
            let hits = self.hits[other];
            let term = self.size_terms[other] - x_log_x(hits) - x_log_x(sizes[other] - hits);
            within += term;
            if other == label || hits * total > all_hits * sizes[other] {
                (leading_within, leading_hits) = (leading_within + term, leading_hits + hits);
            }
        }
        let (merit, promise) = (split(all_hits) - within, split(leading_hits) - leading_within);
        Rating { label, merit: merit / total, promise: promise.max(merit) / total }
    }
}

/// The best tests of one kind for each label, and the merit that a test must promise.
struct Shortlists {
    by_label: Vec<Vec<Candidate>>,
    length: usize,
    bars: Vec<f64>,
}

impl Shortlists {
    fn new(search: &Search) -> Self {
        let labels = search.data.sizes.len();
        let bars = vec![1e-9; if search.goal == Goal::Split { 1 } else { labels }];
        Self { by_label: vec![Vec::new(); labels], length: search.shortlist, bars }
    }

    fn bar(&self, label: usize) -> f64 {
        self.bars[label.min(self.bars.len() - 1)]
    }

    /// The first of equal tests stays, so offer them in a fixed order.
    fn offer(&mut self, label: usize, merit: f64, found: impl FnOnce() -> (Test, Vec<usize>)) {
        let list = &mut self.by_label[label];
        let place = list.partition_point(|kept| kept.merit >= merit);
        if place < self.length && merit > 1e-9 {
            let (test, rows) = found();
            list.insert(place, Candidate { test, merit, rows });
            list.truncate(self.length);
            let bar = label.min(self.bars.len() - 1);
            self.bars[bar] = self.bars[bar].max(merit);
        }
    }
}

/// The rows that hold one symbol, as (its count there, row).
type Holders = Vec<(u32, u32)>;

struct Prefix {
    symbols: Vec<Symbol>,
    cursors: Vec<Cursor>,
    merit: f64,
}

impl Search<'_> {
    /// The shortlisted tests, the best first.
    pub(crate) fn run(&self, context: &Context) -> Result<Vec<Candidate>> {
        let mut holders = self.holders();
        let alternatives = (self.goal == Goal::Split).then(|| self.alternatives(&holders));
        let durations = self.durations(&mut holders);
        let grow = |gaps, beam| self.patterns(gaps, beam, durations.bars.clone(), context);
        let (gapped, contiguous) = rayon::join(
            || grow(Gaps::ANY, self.gapped_beam),
            || grow(Gaps::ADJACENT, self.contiguous_beam),
        );
        let lists = [durations, contiguous?, gapped?]
            .into_iter()
            .chain(alternatives)
            .flat_map(|lists| lists.by_label);
        let mut candidates: Vec<Candidate> = lists.flatten().collect();
        candidates.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        Ok(candidates)
    }

    fn holders(&self) -> Vec<Holders> {
        let rows = &self.data.rows;
        let mut holders: Vec<Holders> = vec![Vec::new(); rows.symbol_bound()];
        for (row, number) in rows.iter().zip(0..) {
            for run in row.chunk_by(|a, b| a == b) {
                match holders[run[0] as usize].last_mut() {
                    Some((count, last)) if *last == number => *count += run.len() as u32,
                    _ => holders[run[0] as usize].push((run.len() as u32, number)),
                }
            }
        }
        holders
    }

    /// For every symbol, its presence and its best threshold on the count.
    fn durations(&self, holders: &mut [Holders]) -> Shortlists {
        let (mut lists, mut tally) = (Shortlists::new(self), Tally::new(self));
        for (state, holders) in (0..).zip(holders).filter(|(_, rows)| !rows.is_empty()) {
            holders.sort_by_key(|holder| std::cmp::Reverse(holder.0));
            let mut best: Vec<(Rating, usize)> = Vec::new();
            let mut passed = 0;
            for equal in holders.chunk_by(|a, b| a.0 == b.0) {
                equal.iter().for_each(|holder| tally.add(holder.1 as usize));
                passed += equal.len();
                // Halfway to the next count is the safest threshold for new rows.
                let at_least = holders.get(passed).map_or(1, |next| (next.0 + equal[0].0) / 2 + 1);
                let mut rating = tally.rate();
                rating.merit *= if at_least > 1 { DISCOUNT } else { 1.0 };
                best.retain(|(kept, _)| kept.label != rating.label || kept.merit > rating.merit);
                if best.iter().all(|(kept, _)| kept.label != rating.label) {
                    best.push((rating, at_least as usize));
                }
            }
            tally.clear();
            for (rating, at_least) in best {
                lists.offer(rating.label, rating.merit, || {
                    let passing = holders.iter().take_while(|holder| holder.0 as usize >= at_least);
                    let mut rows: Vec<usize> = passing.map(|holder| holder.1 as usize).collect();
                    rows.sort_unstable();
                    match at_least {
                        1 => (Test::Gapped(vec![state]), rows),
                        _ => (Test::Duration { state, at_least }, rows),
                    }
                });
            }
        }
        lists
    }

    /// Patterns of two or more symbols, grown a symbol at a time from the most promising ones.
    fn patterns(
        &self,
        gaps: Gaps,
        width: usize,
        bars: Vec<f64>,
        context: &Context,
    ) -> Result<Shortlists> {
        let (longest, test): (_, fn(_) -> _) = match gaps {
            Gaps::ANY => (LONGEST_GAPPED, Test::Gapped),
            _ => (LONGEST_CONTIGUOUS, Test::Contiguous),
        };
        let Labelled { rows, weights, .. } = self.data;
        // A pattern in one row alone says nothing, unless that row stands for much of its label.
        let stands_alone =
            |row: usize| 4.0 * weights[row] >= self.data.sizes[self.data.labels[row]];
        let counts: Vec<u64> =
            (0..rows.len()).map(|row| 1 + u64::from(stands_alone(row))).collect();
        let symbols = frequent_symbols(&symbol_supports(rows, &counts), 2);
        let index = Index::new(rows, &counts, gaps, symbols)?;

        let mut lists = Shortlists { bars, ..Shortlists::new(self) };
        let mut beam = vec![Prefix { symbols: Vec::new(), cursors: index.root(), merit: 0.0 }];
        for length in 1..=longest {
            context.check()?;
            let discount = self.goal.pattern_discount(gaps, length);
            let expand = |(scratch, tally): &mut (_, Tally), prefix: &Prefix| {
                let extensions = index.extensions(&prefix.cursors, 2, scratch);
                let children = index.split(&prefix.cursors, extensions, scratch);
                let rate = |child| {
                    rows_of(children.cursors(child)).for_each(|row| tally.add(row));
                    let Rating { label, merit, promise } = tally.rate();
                    tally.clear();
                    Rating { label, merit: merit * discount, promise: promise * discount }
                };
                let ratings: Vec<Rating> = (0..children.extensions.len()).map(rate).collect();
                (children, ratings)
            };
            let tools = || (index.scratch(), Tally::new(self));
            let families: Vec<_> =
                beam.par_iter().with_min_len(8).map_init(tools, expand).collect();
            let symbols = |parent: usize, child: usize| {
                let symbol = index.symbol(families[parent].0.extensions[child].code);
                [&beam[parent].symbols[..], &[symbol]].concat()
            };

            let mut hopefuls = Vec::new();
            for (parent, (children, ratings)) in families.iter().enumerate() {
                for (child, &rating) in ratings.iter().enumerate() {
                    if length > 1 && rating.merit > beam[parent].merit {
                        lists.offer(rating.label, rating.merit, || {
                            (
                                test(symbols(parent, child)),
                                rows_of(children.cursors(child)).collect(),
                            )
                        });
                    }
                    if rating.promise > lists.bar(rating.label) {
                        hopefuls.push((rating, parent, child));
                    }
                }
            }
            hopefuls.retain(|(rating, ..)| rating.promise > lists.bar(rating.label));
            let next = narrow(hopefuls, width).into_iter().map(|(rating, parent, child)| Prefix {
                symbols: symbols(parent, child),
                cursors: families[parent].0.cursors(child).to_vec(),
                merit: rating.merit.max(beam[parent].merit),
            });
            beam = next.collect();
        }
        Ok(lists)
    }
}

/// At most `width` of the hopefuls: each label's best, then each label's second, and so on.
fn narrow(mut hopefuls: Vec<(Rating, usize, usize)>, width: usize) -> Vec<(Rating, usize, usize)> {
    if hopefuls.len() <= width {
        return hopefuls;
    }
    let priority = |rating: &Rating| rating.merit + PROMISE_WEIGHT * rating.promise;
    hopefuls.sort_by(|(a, ..), (b, ..)| priority(b).total_cmp(&priority(a)));
    let mut taken = vec![0; hopefuls.iter().map(|hopeful| hopeful.0.label + 1).max().unwrap_or(0)];
    hopefuls.sort_by_cached_key(|(rating, ..)| {
        taken[rating.label] += 1;
        taken[rating.label]
    });
    hopefuls.truncate(width);
    hopefuls
}
