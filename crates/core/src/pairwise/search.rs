//! Fills a shortlist for each distinct query, on all threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::catalogue::{Selection, symbols};
use super::job::{Job, Panel};
use super::{Neighbour, Shortlist};
use crate::{Context, Finder, Result, Setting, message};

/// The most references in a panel.
const PANEL: usize = 2048;

/// Some neighbouring queries, and their shortlists.
struct Tile<'t, 'a> {
    queries: Range<usize>,
    /// How many of the references any of them wants.
    wanted: usize,
    lists: Mutex<&'t mut [Shortlist<'a>]>,
}

pub(super) struct Search<'a> {
    job: &'a Job<'a>,
    references: &'a Selection<'a>,
    queries: &'a Selection<'a>,
    context: &'a Context,
    /// About how many matches the shortlists hold.
    held: AtomicUsize,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        references: &'a Selection<'a>,
        queries: &'a Selection<'a>,
        context: &'a Context,
    ) -> Self {
        Self { job, references, queries, context, held: AtomicUsize::new(0) }
    }

    /// What `lists`, of which each query has one, keep of the references.
    pub(super) fn run(
        &self,
        finder: Option<&dyn Finder>,
        mut lists: Vec<Shortlist>,
    ) -> Result<Vec<Vec<Neighbour>>> {
        match finder {
            Some(finder) => self.find(finder, &mut lists)?,
            None => self.scan(&mut lists)?,
        }
        Ok(lists.into_par_iter().with_min_len(1024).map(Shortlist::finish).collect())
    }

    fn find(&self, finder: &dyn Finder, lists: &mut [Shortlist]) -> Result<()> {
        let count = self.references.rows.len();
        // A finder reads a small part of the references' symbols, so its tiles can be larger.
        let symbols = count * self.references.rows.get(count / 2).map_or(0, |row| row.len()) / 16;
        self.tiles(count, symbols, lists).into_iter().par_bridge().try_for_each(|tile| {
            let rows = &self.queries.rows[tile.queries.clone()];
            self.fill(&tile, count, |lists| {
                if lists.iter().any(|list| list.top() < list.wanted()) {
                    finder.guess(rows, lists);
                }
                finder.find(rows, lists);
            })
        })
    }

    /// Scores every pair, a panel of references and a tile of queries at a time.
    fn scan(&self, lists: &mut [Shortlist]) -> Result<()> {
        let panels = self.panels();
        let sizes = panels.iter().map(|slots| symbols(&self.references.rows[slots.clone()]));
        let largest = sizes.max().unwrap_or(0);
        let tiles = self.tiles(self.references.rows.len().min(PANEL), largest, lists);
        let scan_panel = |slots: &Range<usize>| {
            let columns = self.references.part(slots.clone());
            let references = columns.rows.iter().collect();
            let panel = self.job.panel(&columns, &references)?;
            let scan = |values: &mut Vec<f32>, tile| self.scan_tile(&panel, slots, tile, values);
            tiles.iter().par_bridge().try_for_each_init(Vec::new, scan)
        };
        if tiles.len() < 2 * rayon::current_num_threads() {
            panels.par_iter().try_for_each(scan_panel)
        } else {
            panels.iter().try_for_each(scan_panel)
        }
    }

    fn scan_tile(
        &self,
        panel: &Panel,
        slots: &Range<usize>,
        tile: &Tile,
        values: &mut Vec<f32>,
    ) -> Result<()> {
        let Selection { rows, own, .. } = self.queries;
        let width = slots.end.min(tile.wanted).saturating_sub(slots.start);
        values.resize(tile.queries.len() * width, 0.0);
        panel.score(&rows[tile.queries.clone()], &own[tile.queries.clone()], width, values)?;
        self.fill(tile, slots.len(), |lists| {
            for (list, distances) in lists.iter_mut().zip(values.chunks(width.max(1))) {
                for place in Shortlist::at_most(distances, list.radius()) {
                    list.offer(slots.start + place, distances[place]);
                }
            }
        })
    }

    /// Has `work` add to a tile's lists from so many `references`, and accounts for it.
    fn fill(
        &self,
        tile: &Tile,
        references: usize,
        work: impl FnOnce(&mut [Shortlist]),
    ) -> Result<()> {
        let mut lists = tile.lists.lock().expect("a panic ends the whole search");
        let count = |lists: &[Shortlist]| lists.iter().map(Shortlist::len).sum::<usize>();
        let before = count(&lists);
        work(&mut lists);
        // A list that was cut down gives a negative change, which wraps around to the right sum.
        let change = count(&lists).wrapping_sub(before);
        let held = self.held.fetch_add(change, Ordering::Relaxed).wrapping_add(change);
        check_matches(held, self.context)?;
        self.job.stage.advance(tile.queries.len() * references)
    }

    /// The tiles for so many `references`, of so many `symbols`. The longest queries come first, so
    /// that the threads finish together.
    fn tiles<'t, 'l>(
        &self,
        references: usize,
        symbols: usize,
        mut lists: &'t mut [Shortlist<'l>],
    ) -> Vec<Tile<'t, 'l>> {
        let mut tiles = Vec::new();
        for queries in self.queries.tiles_against(references, symbols).into_iter().rev() {
            let own = lists.split_off_mut(queries.start..).expect("the tiles cover the queries");
            let wanted = own.iter().map(Shortlist::wanted).max().unwrap_or(0);
            tiles.push(Tile { queries, wanted, lists: Mutex::new(own) });
        }
        tiles
    }

    fn panels(&self) -> Vec<Range<usize>> {
        let (mut panels, mut start, mut symbols) = (Vec::new(), 0, 0);
        let rows = &self.references.rows;
        for (end, row) in (1..).zip(rows) {
            symbols += row.len();
            let is_large = symbols >= self.job.symbols_in_panel() && (end - start) % 16 == 0;
            if is_large || end - start == PANEL || end == rows.len() {
                panels.push(start..end);
                (start, symbols) = (end, 0);
            }
        }
        panels
    }
}

/// Fails if `count` matches do not fit in memory, once in the shortlists and once in the result.
pub(super) fn check_matches(count: usize, context: &Context) -> Result<()> {
    /// Fewer than this are not worth the wording of a message.
    const FEW: usize = 1 << 10;
    if count < FEW {
        return Ok(());
    }
    let advice = message!("ask for nearer rows, or keep fewer with ", Setting::to_some("top", "K"));
    context.check_memory::<[Neighbour; 2]>(count, &format!("a list of {count} matches"), advice)
}
