//! All frequent patterns, depth first.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use seqlore_core::{Context, Result};

use super::closure::Candidate;
use super::{Job, Keep, Meter, Pattern, Patterns};
use crate::index::{Children, Code, Cursor, Extension, Scratch, rows_of};

/// Patterns of up to this length may share their extensions among threads.
const PARALLEL_DEPTH: usize = 6;
/// A smaller projection of one symbol is not worth sharing. The bar doubles with each further
/// symbol, as there are ever more patterns to keep the threads busy.
const PARALLEL_CURSORS: usize = 128;
/// The cursors that one path may hold, unless the rows are so large that it needs more.
const PATH_CURSORS: usize = 1 << 25;

/// The cost of a pattern, beside its rows.
const PATTERN_STEPS: usize = 100;
/// A thread reports its work in lots of this size.
const UNREPORTED_STEPS: usize = 1 << 16;

/// The lengths of pattern between which a dive is worth making.
const DIVE_FROM: usize = 16;
const DIVE_DEPTH: usize = 128;

/// Patterns with their supports by class, one pattern's after another's.
#[derive(Default)]
pub(super) struct Found {
    pub(super) patterns: Patterns,
    pub(super) by_class: Vec<f64>,
}

impl Found {
    fn push(&mut self, job: &Job, Candidate { pattern, support, cursors }: Candidate) {
        self.patterns.push(job.decode(pattern), job.units.weight(support));
        if job.classes > 0 {
            let first = self.by_class.len();
            self.by_class.resize(first + job.classes, 0.0);
            let by_class = &mut self.by_class[first..];
            for row in rows_of(cursors) {
                by_class[job.labels[row]] += job.units.weight(job.units.of_row[row]);
            }
        }
    }
}

impl Job {
    /// Whether to report `pattern`, and its frequent extensions, if it has any worth following.
    fn visit(&self, candidate: Candidate, scratch: &mut Scratch) -> (bool, Option<Children>) {
        let Candidate { pattern, cursors, .. } = candidate;
        scratch.steps += PATTERN_STEPS;
        if self.is_dead_end(candidate, &mut scratch.steps) {
            return (false, None);
        }
        let mut extensions = Vec::new();
        if pattern.len() < self.max_length {
            extensions = self.index.extensions(cursors, self.min_support, scratch);
            extensions.retain(|extension| self.admits(pattern, extension.code));
        }
        let reported = self.is_reported(candidate, &extensions, &mut scratch.steps);
        let children = if extensions.is_empty() {
            None
        } else if pattern.len() + 1 == self.max_length && self.classes == 0 {
            Some(Children::unprojected(extensions))
        } else {
            Some(self.index.split(cursors, extensions, scratch))
        };
        (reported, children)
    }

    /// The frequent symbols.
    fn firsts(&self, scratch: &mut Scratch) -> Option<Children> {
        self.visit(Candidate { pattern: &[], support: 0, cursors: &self.index.root() }, scratch).1
    }

    /// Whether a greedy dive meets a frequent pattern whose subsequences, which are all frequent,
    /// alone are too many. It spots a hopeless request long before counting would.
    fn is_hopeless(&self, mut cursors: Vec<Cursor>, scratch: &mut Scratch) -> bool {
        let is_free = !self.index.is_limited() && !self.is_anchored();
        if self.keep != Keep::All || !is_free || self.max_length < DIVE_FROM {
            return false;
        }
        let mut ending_in = foldhash::HashMap::<Code, f64>::default();
        let mut count = 0.0;
        for _ in 0..self.max_length.min(DIVE_DEPTH) {
            let mut extensions = self.index.extensions(&cursors, self.min_support, scratch);
            extensions.sort_by_key(|extension| Reverse(extension.support));
            let best = extensions.iter().take(8).map(|&Extension { code, .. }| {
                let next = self.index.extend(&cursors, code);
                let added = count + 1.0 - ending_in.get(&code).unwrap_or(&0.0);
                // Room left in the rows is worth more than what this one step adds.
                let room = next.iter().map(|&it| self.index.tokens_after(it)).sum::<usize>() as f64;
                (room * (count + added).powf(0.1), code, added, next)
            });
            let Some((_, code, added, next)) = best.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            ending_in.insert(code, count + 1.0);
            (count, cursors) = (count + added, next);
            let too_short = (ending_in.len() as f64 + 1.0).powf(self.min_length as f64 - 1.0);
            if count - too_short > self.max_patterns as f64 {
                return true;
            }
        }
        false
    }
}

/// A walk through the patterns that extend a prefix, in the order of their symbols.
struct Walk {
    pattern: Vec<Code>,
    /// For each pattern on the way, its children and how many of them are done.
    path: Vec<(Children, usize)>,
    prefix_length: usize,
    cursors_held: usize,
}

impl Walk {
    fn new(prefix: &[Code], children: Option<Children>) -> Self {
        let cursors_held = children.as_ref().map_or(0, Children::cursor_count);
        let path = children.into_iter().map(|children| (children, 0)).collect();
        Self { pattern: prefix.to_vec(), path, prefix_length: prefix.len(), cursors_held }
    }

    /// Moves to the next frequent pattern, and adds it to `found` if it is to be reported.
    fn step(&mut self, job: &Job, scratch: &mut Scratch, found: &mut Found) -> Option<bool> {
        let finished =
            |(children, done): &mut (Children, usize)| *done == children.extensions.len();
        while let Some((children, _)) = self.path.pop_if(finished) {
            self.cursors_held -= children.cursor_count();
        }
        self.pattern.truncate(self.prefix_length + self.path.len().checked_sub(1)?);
        let (children, done) = self.path.last_mut()?;
        let extension = children.extensions[*done];
        self.pattern.push(extension.code);
        let (support, cursors) = (extension.support, children.cursors(*done));
        let candidate = Candidate { pattern: &self.pattern, support, cursors };
        let (reported, next) = job.visit(candidate, scratch);
        if reported {
            found.push(job, candidate);
        }
        *done += 1;
        if let Some(next) = next {
            self.cursors_held += next.cursor_count();
            self.path.push((next, 0));
        }
        Some(reported)
    }
}

pub(super) fn stream(job: Job) -> impl Iterator<Item = Pattern> {
    let mut scratch = job.index.scratch();
    let mut walk = Walk::new(&[], job.firsts(&mut scratch));
    std::iter::from_fn(move || {
        let mut found = Found::default();
        scratch.steps = 0;
        while !walk.step(&job, &mut scratch, &mut found)? {}
        let (symbols, support) = found.patterns.iter().next()?;
        Some(Pattern { symbols: symbols.to_vec(), support })
    })
}

/// The patterns, or `None` if they are too many or too much work.
pub(super) fn mine(job: &Job, meter: &Meter, context: &Context) -> Result<Option<Found>> {
    let (patterns, symbols, has_failed) = Default::default();
    let search = Search { job, meter, context, patterns, symbols, has_failed };
    let mut scratch = job.index.scratch();
    if job.is_hopeless(job.index.root(), &mut scratch) {
        return Ok(None);
    }
    let Some(firsts) = job.firsts(&mut scratch) else {
        return Ok(Some(Found::default()));
    };
    let stage = context.stage("mining", firsts.extensions.len());
    let parts = search.share(&[], &firsts, &|| stage.advance(1))?;
    // Two threads can each miss the other's last count.
    search.spend(0, 0, &mut scratch);
    if search.has_failed.into_inner() {
        return Ok(None);
    }

    // The parts are in the order of their symbols, which settles the remaining ties.
    let mut order = Vec::with_capacity(search.patterns.into_inner());
    for (part, Found { patterns, .. }) in (0u32..).zip(&parts) {
        order.extend(patterns.iter().zip(0u32..).map(|((symbols, support), place)| {
            (Reverse(support.to_bits()), symbols.len() as u32, part, place)
        }));
    }
    order.par_sort_unstable();
    let mut sorted = Found::default();
    for (Reverse(support), _, part, place) in order {
        let (Found { patterns, by_class }, place) = (&parts[part as usize], place as usize);
        sorted.patterns.push(patterns.sequences[place].iter().copied(), f64::from_bits(support));
        sorted.by_class.extend(&by_class[place * job.classes..][..job.classes]);
    }
    Ok(Some(sorted))
}

/// What the threads share.
struct Search<'a> {
    job: &'a Job,
    meter: &'a Meter,
    context: &'a Context,
    patterns: AtomicUsize,
    symbols: AtomicUsize,
    has_failed: AtomicBool,
}

impl Search<'_> {
    /// The patterns from each of `children` down, on all threads.
    fn share(
        &self,
        prefix: &[Code],
        children: &Children,
        on_child: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Vec<Found>> {
        let job = self.job;
        let follow = |scratch: &mut Scratch, child: usize| {
            let mut parts = vec![Found::default()];
            if self.has_failed.load(Relaxed) {
                return Ok(parts);
            }
            let extension = children.extensions[child];
            let pattern = [prefix, &[extension.code]].concat();
            let (support, cursors) = (extension.support, children.cursors(child));
            let candidate = Candidate { pattern: &pattern, support, cursors };
            let (reported, next) = job.visit(candidate, scratch);
            if reported {
                parts[0].push(job, candidate);
            }
            self.spend(reported.into(), usize::from(reported) * pattern.len(), scratch);
            match next {
                Some(next)
                    if pattern.len() < PARALLEL_DEPTH
                        && extension.cursors >= PARALLEL_CURSORS << prefix.len() =>
                {
                    parts.extend(self.share(&pattern, &next, &|| self.context.check())?);
                }
                next => self.walk(Walk::new(&pattern, next), scratch, &mut parts[0])?,
            }
            on_child().map(|()| parts)
        };
        let parts = (0..children.extensions.len()).into_par_iter();
        let parts: Vec<_> =
            parts.map_init(|| job.index.scratch(), follow).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn walk(&self, mut walk: Walk, scratch: &mut Scratch, found: &mut Found) -> Result<()> {
        let job = self.job;
        let most_cursors = PATH_CURSORS.max(2 * job.index.token_count());
        let (mut patterns, mut symbols) = (0, 0);
        while let Some(reported) = walk.step(job, scratch, found) {
            if reported {
                (patterns, symbols) = (patterns + 1, symbols + walk.pattern.len());
            }
            if scratch.steps + symbols > UNREPORTED_STEPS {
                self.spend(std::mem::take(&mut patterns), std::mem::take(&mut symbols), scratch);
            }
            if walk.cursors_held > most_cursors {
                self.has_failed.store(true, Relaxed);
            }
            if self.has_failed.load(Relaxed) {
                break;
            }
            self.context.check()?;
        }
        self.spend(patterns, symbols, scratch);
        Ok(())
    }

    fn spend(&self, patterns: usize, symbols: usize, scratch: &mut Scratch) {
        self.meter.spend(std::mem::take(&mut scratch.steps));
        let patterns = patterns + self.patterns.fetch_add(patterns, Relaxed);
        let symbols = symbols + self.symbols.fetch_add(symbols, Relaxed);
        if self.job.are_too_many(patterns, symbols) || self.meter.is_spent() {
            self.has_failed.store(true, Relaxed);
        }
    }
}
