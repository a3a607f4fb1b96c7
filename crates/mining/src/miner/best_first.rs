//! The most frequent patterns. No extension outranks its prefix, so always growing the best
//! waiting pattern finds them in order.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use seqlore_core::{Context, Result};

use super::closure::Candidate;
use super::{Job, Keep, Meter, Patterns, batches};
use crate::index::{Code, Cursor, Extension, VISIT_STEPS};

/// Past this many cursors in memory, projections are made again from a shorter prefix's.
const HELD_CURSORS: usize = 20_000_000;
/// From this many rows, a pattern is counted in a batch with others that are soon due.
const BATCH_FROM_ROWS: usize = 8192;
/// The most tallies in one batch.
const BATCH_TALLIES: usize = 1 << 18;
/// The cost of keeping a pattern waiting, and of each of its symbols. They bound memory too.
const WAITING_STEPS: usize = 2048;
const SYMBOL_STEPS: usize = 32;
/// So few waiting patterns are within any `max_patterns`.
const FREE_PATTERNS: usize = 1 << 16;

/// Support, then length: smaller is better.
type Rank = (Reverse<u64>, usize);

/// The projection of a prefix, which its waiting extensions share.
struct Projection<'a> {
    cursors: Vec<Cursor>,
    prefix_length: usize,
    held: &'a Cell<usize>,
}

impl<'a> Projection<'a> {
    fn hold(mut cursors: Vec<Cursor>, prefix_length: usize, held: &'a Cell<usize>) -> Rc<Self> {
        cursors.shrink_to_fit();
        held.set(held.get() + cursors.len());
        Rc::new(Self { cursors, prefix_length, held })
    }
}

impl Drop for Projection<'_> {
    fn drop(&mut self) {
        self.held.set(self.held.get() - self.cursors.len());
    }
}

struct Waiting<'a> {
    ancestor: Rc<Projection<'a>>,
    /// Its extensions, if a batch has counted them.
    counted: Option<Vec<Extension>>,
}

struct Frontier<'a> {
    job: &'a Job,
    meter: &'a Meter,
    top: usize,
    waiting: BTreeMap<(Rank, Vec<Code>), Waiting<'a>>,
    /// The best of the patterns that are sure to be reportable, the worst on top.
    assured: BinaryHeap<(Rank, Vec<Code>)>,
    /// The patterns that ever waited, and their symbols.
    met: (usize, usize),
}

impl<'a> Frontier<'a> {
    /// Whether enough patterns are known to be better than any of this rank and `start`.
    fn excludes(&self, rank: Rank, start: impl Iterator<Item = Code>) -> bool {
        let bar = self.assured.peek().filter(|_| self.assured.len() == self.top);
        bar.is_some_and(|(bar, last)| {
            // Among few rows most patterns tie, and the symbols that they start with decide.
            let first_difference =
                || last.iter().zip(start).map(|(a, b)| a.cmp(&b)).find(|order| order.is_ne());
            *bar < rank || *bar == rank && first_difference().is_some_and(Ordering::is_lt)
        })
    }

    /// The least support that can still matter.
    fn floor(&self) -> u64 {
        let bar = self.assured.peek().filter(|_| self.assured.len() == self.top);
        bar.map_or(self.job.min_support, |&((Reverse(support), _), _)| support)
    }

    /// A pattern that is too short ranks as the best of its extensions could.
    fn child_rank(&self, parent: &[Code], support: u64) -> Rank {
        (Reverse(support), self.job.min_length.max(parent.len() + 1))
    }

    fn may_grow(&self, pattern: &[Code], support: u64) -> bool {
        pattern.len() < self.job.max_length
            && !self.excludes(self.child_rank(pattern, support), pattern.iter().copied())
    }

    fn push(&mut self, parent: &[Code], extension: Extension, ancestor: &Rc<Projection<'a>>) {
        let rank = self.child_rank(parent, extension.support);
        if !self.job.admits(parent, extension.code)
            || self.excludes(rank, parent.iter().copied().chain([extension.code]))
        {
            return;
        }
        let pattern = [parent, &[extension.code]].concat();
        if self.job.keep == Keep::All && self.job.is_complete(&pattern) {
            self.assured.push((rank, pattern.clone()));
            if self.assured.len() > self.top {
                self.assured.pop();
            }
        }
        self.meter.spend(WAITING_STEPS + SYMBOL_STEPS * pattern.len());
        self.met = (self.met.0 + 1, self.met.1 + parent.len() + 1);
        let waiting = Waiting { ancestor: Rc::clone(ancestor), counted: None };
        self.waiting.insert((rank, pattern), waiting);
    }

    /// The search may hold several patterns for each one that it could report.
    fn holds_too_many(&self) -> bool {
        self.met.0 > FREE_PATTERNS && self.job.are_too_many(self.met.0 / 4, self.met.1 / 4)
    }

    /// Counts the extensions of the next `size` patterns, unless the very next needs none.
    fn count_ahead(&mut self, size: usize, root: &[Cursor], context: &Context) -> Result<()> {
        let needs_count =
            |(((Reverse(support), _), pattern), waiting): &(&(Rank, Vec<_>), &Waiting)| {
                waiting.counted.is_none() && self.may_grow(pattern, *support)
            };
        if !self.waiting.iter().take(1).any(|next| needs_count(&next)) {
            return Ok(());
        }
        let due = self.waiting.iter().take(size).filter(needs_count);
        let mut due: Vec<(Rank, Vec<Code>)> = due.map(|(key, _)| key.clone()).collect();
        due.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        let patterns: Vec<&[Code]> = due.iter().map(|key| &key.1[..]).collect();
        let (index, floor) = (&self.job.index, self.floor());
        let counted = batches::extensions(index, root, &patterns, floor, self.meter, context)?;
        for (key, counted) in due.into_iter().zip(counted) {
            self.waiting.entry(key).and_modify(|waiting| waiting.counted = Some(counted));
        }
        Ok(())
    }
}

/// The first `top` patterns. The meter stops the search only once it has examined twice the
/// patterns that the user `asked` for, since until then its work is in proportion to the answer.
pub(super) fn mine(
    job: &Job,
    top: usize,
    asked: usize,
    meter: &Meter,
    context: &Context,
) -> Result<Patterns> {
    let (index, held) = (&job.index, Cell::new(0));
    let root = Projection::hold(index.root(), 0, &held);
    let in_batches = job.keep == Keep::All && root.cursors.len() >= BATCH_FROM_ROWS;
    let first = Waiting { ancestor: Rc::clone(&root), counted: None };
    let waiting = BTreeMap::from([(((Reverse(u64::MAX), 0), Vec::new()), first)]);
    let mut frontier =
        Frontier { job, meter, top, waiting, assured: BinaryHeap::new(), met: (0, 0) };
    let (mut scratch, mut found) = (index.scratch(), Patterns::default());
    let stage = context.stage("mining", top);

    for done in 0.. {
        context.check()?;
        if in_batches && found.len() < top {
            // The further the search has come, the likelier the waiting patterns are to be needed.
            let size =
                (16 + done).min(top - found.len()).min(BATCH_TALLIES.div_ceil(index.width() + 1));
            frontier.count_ahead(size, &root.cursors, context)?;
        }
        let next = frontier.waiting.pop_first().filter(|_| found.len() < top);
        let Some((((Reverse(support), _), pattern), Waiting { mut ancestor, counted })) = next
        else {
            break;
        };
        let is_spent = done / 2 > asked && meter.is_spent();
        if is_spent || frontier.holds_too_many() || found.len() == job.max_patterns {
            found.truncated = true;
            break;
        }

        meter.spend(std::mem::take(&mut scratch.steps));
        let (mut cursors, mut extensions) = (Vec::new(), counted.unwrap_or_default());
        let may_grow = frontier.may_grow(&pattern, support);
        if !in_batches && (may_grow || job.keep != Keep::All) {
            let rest = &pattern[ancestor.prefix_length..];
            cursors = rest
                .iter()
                .fold(Cow::from(&ancestor.cursors), |cursors, &code| {
                    scratch.steps += VISIT_STEPS * cursors.len();
                    index.extend(&cursors, code).into()
                })
                .into_owned();
            let candidate = Candidate { pattern: &pattern, support, cursors: &cursors };
            if job.is_dead_end(candidate, &mut scratch.steps) {
                continue;
            }
            if may_grow {
                extensions = index.extensions(&cursors, frontier.floor(), &mut scratch);
            }
        }
        let candidate = Candidate { pattern: &pattern, support, cursors: &cursors };
        if job.is_reported(candidate, &extensions, &mut scratch.steps) {
            found.push(job.decode(&pattern), job.units.weight(support));
            stage.advance(1)?;
        }
        if !in_batches && !extensions.is_empty() && held.get() < HELD_CURSORS {
            ancestor = Projection::hold(cursors, pattern.len(), &held);
        }
        extensions.into_iter().for_each(|extension| frontier.push(&pattern, extension, &ancestor));
    }
    Ok(found)
}
