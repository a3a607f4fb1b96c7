//! All frequent patterns, depth first.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use seqlore_core::{Context, Result};

use super::{Job, Keep, Pattern, Patterns};
use crate::Gaps;
use crate::index::{Children, Code, Cursor, Extension, Scratch, rows_of};

/// Patterns of up to this length may share their extensions among threads.
const PARALLEL_DEPTH: usize = 6;
/// A smaller projection of one symbol is not worth sharing. The bar doubles with each further
/// symbol, as there are ever more patterns to keep the threads busy.
const PARALLEL_CURSORS: usize = 128;
/// The cursors that one path may hold, unless the rows are so large that it needs more.
const PATH_CURSORS: usize = 1 << 25;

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
    fn push(&mut self, job: &Job, pattern: &[Code], support: u64, cursors: &[Cursor]) {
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
    fn visit(
        &self,
        pattern: &[Code],
        cursors: &[Cursor],
        scratch: &mut Scratch,
    ) -> (bool, Option<Children>) {
        if self.is_dead_end(pattern, cursors) {
            return (false, None);
        }
        let mut extensions = Vec::new();
        if pattern.len() < self.max_length {
            extensions = self.index.extensions(cursors, self.min_support, scratch);
        }
        let reported = self.is_reported(pattern, cursors, &extensions);
        (reported, (!extensions.is_empty()).then(|| self.index.split(cursors, extensions, scratch)))
    }

    /// Whether a greedy dive meets a frequent pattern whose subsequences, which are all frequent,
    /// alone exceed the budget. It spots a hopeless request long before counting would.
    fn is_hopeless(&self, mut cursors: Vec<Cursor>, scratch: &mut Scratch) -> bool {
        if self.keep != Keep::All || self.gaps != Gaps::ANY || self.max_length < DIVE_FROM {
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
                let room = self.index.tokens_after(&next) as f64;
                (room * (count + added).powf(0.1), code, added, next)
            });
            let Some((_, code, added, next)) = best.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            ending_in.insert(code, count + 1.0);
            (count, cursors) = (count + added, next);
            let too_short = (ending_in.len() as f64 + 1.0).powf(self.min_length as f64 - 1.0);
            if count - too_short > self.budget as f64 {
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
        let (reported, next) = job.visit(&self.pattern, children.cursors(*done), scratch);
        if reported {
            found.push(job, &self.pattern, extension.support, children.cursors(*done));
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
    let mut walk = Walk::new(&[], job.visit(&[], &job.index.root(), &mut scratch).1);
    std::iter::from_fn(move || {
        let mut found = Found::default();
        while !walk.step(&job, &mut scratch, &mut found)? {}
        let (symbols, support) = found.patterns.iter().next()?;
        Some(Pattern { symbols: symbols.to_vec(), support })
    })
}

/// The patterns, or `None` if they exceed the budget.
pub(super) fn mine(job: &Job, context: &Context) -> Result<Option<Found>> {
    let (patterns, symbols, over_budget) = Default::default();
    let search = Search { job, context, patterns, symbols, over_budget };
    let mut scratch = job.index.scratch();
    if job.is_hopeless(job.index.root(), &mut scratch) {
        return Ok(None);
    }
    let Some(firsts) = job.visit(&[], &job.index.root(), &mut scratch).1 else {
        return Ok(Some(Found::default()));
    };
    let stage = context.stage("mining", firsts.extensions.len());
    let parts = search.share(&[], &firsts, &|| stage.advance(1))?;
    if search.over_budget.into_inner() {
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
    context: &'a Context,
    patterns: AtomicUsize,
    symbols: AtomicUsize,
    over_budget: AtomicBool,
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
            if self.over_budget.load(Relaxed) {
                return Ok(parts);
            }
            let extension = children.extensions[child];
            let pattern = [prefix, &[extension.code]].concat();
            let (reported, next) = job.visit(&pattern, children.cursors(child), scratch);
            if reported {
                parts[0].push(job, &pattern, extension.support, children.cursors(child));
                self.spend(1, pattern.len());
            }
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
            if symbols > 4096 {
                self.spend(std::mem::take(&mut patterns), std::mem::take(&mut symbols));
            }
            if walk.cursors_held > most_cursors {
                self.over_budget.store(true, Relaxed);
            }
            if self.over_budget.load(Relaxed) {
                break;
            }
            self.context.check()?;
        }
        self.spend(patterns, symbols);
        Ok(())
    }

    fn spend(&self, patterns: usize, symbols: usize) {
        let patterns = patterns + self.patterns.fetch_add(patterns, Relaxed);
        if self.job.exceeds_budget(patterns, symbols + self.symbols.fetch_add(symbols, Relaxed)) {
            self.over_budget.store(true, Relaxed);
        }
    }
}
