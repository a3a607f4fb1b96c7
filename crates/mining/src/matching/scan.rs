//! Measures the matches of every pattern in one pass along a row, under any limits on gaps.
//!
//! A match of a prefix makes an *offer* to the tokens that are a permitted gap after it. A token
//! takes up the offers to the nodes that end in its symbol.

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::mem::take;
use std::ops::Range;

use seqlore_core::Symbol;

use super::trie::{ROOT, Trie};
use crate::Gaps;

/// Looking a child up costs about as much as passing over this many nodes.
const LOOKUP_COST: usize = 4;

/// What to find out about a pattern in a row that holds it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    /// 1.
    Presence,
    /// [`Gaps::shortest_window`].
    Window,
    /// [`Gaps::count_disjoint`].
    Disjoint,
    /// [`Gaps::count_all`]. It takes no limit on the span.
    Matches,
}

/// Tables that one thread reuses from row to row.
pub(crate) trait Scanner {
    /// The nodes that `row` holds, each with its quantity. The root has only a presence.
    fn matches(&mut self, row: &[Symbol]) -> &[(usize, f64)];
}

pub(crate) fn scanner(trie: &Trie, gaps: Gaps, quantity: Quantity) -> Box<dyn Scanner + '_> {
    match quantity {
        Quantity::Presence => Box::new(Scan::<Presence>::new(trie, gaps)),
        Quantity::Window => Box::new(Scan::<Window>::new(trie, gaps)),
        Quantity::Disjoint => Box::new(Scan::<Disjoint>::new(trie, gaps)),
        Quantity::Matches => Box::new(Scan::<Matches>::new(trie, gaps)),
    }
}

/// What the matches of a prefix pass on. The default stands for no match.
trait Offer: Copy + Default + PartialEq {
    /// The empty prefix's offer to the token before `end`.
    fn fresh(end: usize) -> Self;
    /// This, if a match that goes on to `end` keeps within `span`.
    fn within(self, end: usize, span: usize) -> Self;
    fn join(self, later: Self) -> Self;
    /// This, once an offer has lapsed that is not the latest.
    fn without(self, earlier: Self) -> Self;
}

/// The position after the first token of the match that begins last. A match that ends later
/// never has to begin earlier.
impl Offer for usize {
    fn fresh(end: usize) -> Self {
        end
    }
    fn within(self, end: usize, span: usize) -> Self {
        select_unpredictable(end - self < span, self, 0)
    }
    fn join(self, later: Self) -> Self {
        later
    }
    fn without(self, _: Self) -> Self {
        self
    }
}

/// The number of matches.
impl Offer for f64 {
    fn fresh(_: usize) -> Self {
        1.0
    }
    fn within(self, _: usize, _: usize) -> Self {
        self
    }
    fn join(self, later: Self) -> Self {
        (self + later).min(f64::MAX)
    }
    fn without(self, earlier: Self) -> Self {
        (self - earlier).max(0.0)
    }
}

/// A [`Quantity`] of one node, so far. The default has the value 0.
trait Tally: Copy + Default {
    type Offer: Offer;
    /// The value of the empty pattern.
    const OF_ROOT: f64 = 0.0;
    /// Counts the matches, if any, that take up `offer` and stop before `end`.
    fn add(&mut self, offer: Self::Offer, end: usize);
    fn value(self) -> f64;
}

#[derive(Clone, Copy, Default)]
struct Presence(bool);

impl Tally for Presence {
    type Offer = usize;
    const OF_ROOT: f64 = 1.0;
    fn add(&mut self, offer: usize, _: usize) {
        self.0 |= offer > 0;
    }
    fn value(self) -> f64 {
        self.0.into()
    }
}

/// The shortest window, negated so that any is larger than none.
#[derive(Clone, Copy, Default)]
struct Window(usize);

impl Tally for Window {
    type Offer = usize;
    fn add(&mut self, offer: usize, end: usize) {
        self.0 = self.0.max(select_unpredictable(offer > 0, offer.wrapping_sub(end + 1), 0));
    }
    fn value(self) -> f64 {
        self.0.wrapping_neg().cast_signed() as f64
    }
}

#[derive(Clone, Copy, Default)]
struct Disjoint {
    count: usize,
    last_end: usize,
}

impl Tally for Disjoint {
    type Offer = usize;
    fn add(&mut self, offer: usize, end: usize) {
        let fits = offer > self.last_end;
        self.count += usize::from(fits);
        self.last_end = select_unpredictable(fits, end, self.last_end);
    }
    fn value(self) -> f64 {
        self.count as f64
    }
}

#[derive(Clone, Copy, Default)]
struct Matches(f64);

impl Tally for Matches {
    type Offer = f64;
    fn add(&mut self, offer: f64, _: usize) {
        self.0 += offer;
    }
    fn value(self) -> f64 {
        self.0
    }
}

/// The matches of a node with children that stop before `end`.
#[derive(Clone, Copy)]
struct Match<O> {
    node: usize,
    end: usize,
    offer: O,
}

/// Its tables are blank between rows.
struct Scan<'a, T: Tally> {
    trie: &'a Trie,
    gaps: Gaps,
    tallies: Vec<T>,
    /// Ranges that cover the nodes with a tally, and whether each code's is among them.
    touched: Vec<Range<usize>>,
    is_touched: Vec<bool>,
    /// Each node's offer to the present token, and the end of the latest match in it.
    offers: Vec<T::Offer>,
    latest: Vec<usize>,
    /// The matches whose offer is not yet due, and under a largest gap those whose offer stands.
    pending: VecDeque<Match<T::Offer>>,
    standing: VecDeque<Match<T::Offer>>,
    found: Vec<(usize, f64)>,
}

impl<T: Tally> Scanner for Scan<'_, T> {
    fn matches(&mut self, row: &[Symbol]) -> &[(usize, f64)] {
        let trie = self.trie;
        let coded = || row.iter().zip(1..).filter_map(|(&it, end)| Some((trie.code(it)?, end)));
        for (code, end) in coded() {
            self.update_offers(end);
            self.read(code, end);
        }
        coded().for_each(|(code, _)| self.is_touched[code] = false);
        self.pending.clear();
        self.standing.clear();
        // Every node is written and the held ones stay, which saves a branch.
        self.found[0] = (ROOT, T::OF_ROOT);
        let mut count = usize::from(T::OF_ROOT > 0.0);
        for nodes in self.touched.drain(..) {
            self.offers[nodes.clone()].fill(T::Offer::default());
            for (node, tally) in nodes.clone().zip(&mut self.tallies[nodes]) {
                let value = take(tally).value();
                self.found[count] = (node, value);
                count += usize::from(value > 0.0);
            }
        }
        &self.found[..count]
    }
}

impl<'a, T: Tally> Scan<'a, T> {
    fn new(trie: &'a Trie, gaps: Gaps) -> Self {
        Self {
            trie,
            gaps,
            tallies: vec![T::default(); trie.node_count()],
            touched: Vec::new(),
            is_touched: vec![false; trie.width()],
            offers: vec![T::Offer::default(); trie.node_count()],
            latest: vec![0; trie.node_count()],
            pending: VecDeque::new(),
            standing: VecDeque::new(),
            found: vec![(ROOT, 0.0); trie.node_count() + 1],
        }
    }

    /// Makes the offers those to the token before `end`.
    fn update_offers(&mut self, end: usize) {
        let Gaps { min, max, .. } = self.gaps;
        let gap = |earlier: &Match<_>| end - 1 - earlier.end;
        while let Some(due) = self.pending.front().copied().filter(|it| gap(it) >= min) {
            self.pending.pop_front();
            self.offers[due.node] = self.offers[due.node].join(due.offer);
            if max.is_some() {
                self.latest[due.node] = due.end;
                self.standing.push_back(due);
            }
        }
        while let Some(lapsed) = self.standing.front().copied().filter(|it| Some(gap(it)) > max) {
            self.standing.pop_front();
            let offer = &mut self.offers[lapsed.node];
            let is_latest = self.latest[lapsed.node] == lapsed.end;
            *offer = if is_latest { T::Offer::default() } else { offer.without(lapsed.offer) };
        }
        self.offers[ROOT] = T::Offer::fresh(end);
    }

    /// Takes up the offers to `code`, from the side of the offers or of the nodes, whichever are
    /// fewer.
    fn read(&mut self, code: usize, end: usize) {
        let Self { trie, gaps, tallies, touched, offers, latest, pending, standing, .. } = self;
        let (nodes, span) = (trie.ending_in(code), gaps.span.unwrap_or(usize::MAX));
        let offer_of = |parent: usize| offers[parent].within(end, span);
        let mut pass_on = |node: usize, offer: T::Offer| {
            if offer != T::Offer::default() {
                pending.push_back(Match { node, end, offer });
            }
        };
        if gaps.max.is_some() && LOOKUP_COST * (standing.len() + 1) < nodes.len() {
            let parents = standing.iter().filter(|it| latest[it.node] == it.end).map(|it| it.node);
            for parent in parents.chain([ROOT]) {
                let Some(node) = trie.child(parent, code) else { continue };
                if tallies[node].value() == 0.0 {
                    touched.push(node..node + 1);
                }
                tallies[node].add(offer_of(parent), end);
                if !trie.is_leaf(node) {
                    pass_on(node, offer_of(parent));
                }
            }
            return;
        }
        if !std::mem::replace(&mut self.is_touched[code], true) {
            touched.push(nodes.clone());
        }
        let parents = &trie.parents[nodes.clone()];
        for (tally, &parent) in tallies[nodes.clone()].iter_mut().zip(parents) {
            tally.add(offer_of(parent as usize), end);
        }
        for (node, &parent) in nodes.zip(parents).take_while(|(node, _)| !trie.is_leaf(*node)) {
            pass_on(node, offer_of(parent as usize));
        }
    }
}
