//! References that are ready to be searched.

use rayon::prelude::*;

use super::catalogue::{Catalogue, Selection};
use super::copies::Copies;
use super::job::{Job, Output};
use super::search::Search;
use super::{Limits, Neighbour, Neighbours, Shortlist};
use crate::{Context, Finder, Numbering, Result, Sequences, Similarity};

/// References that are prepared once, for any number of searches.
///
/// Results are those that the full matrix would give, but memory follows the matches. Copies are
/// compared once. A measure that has a [`Finder`] passes over the references that cannot match;
/// any other scores every pair, a tile at a time.
///
/// ```
/// use seqlore_core::pairwise::{Index, Limits};
/// use seqlore_core::{Context, Sequences, Similarity, Symbol};
///
/// struct SameStart;
///
/// impl Similarity for SameStart {
///     fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
///         f64::from(reference.first() == sequence.first())
///     }
/// }
///
/// let context = Context::default();
/// let (alphabet, known) = Sequences::from_words(["wake eat", "sleep", "wake run"]);
/// let index = Index::new(&SameStart, &known, Limits::within(0.0), &context)?;
///
/// let found = index.search(&alphabet.encode_words(["wake up", "rest"]), &context)?;
/// assert_eq!(Vec::from_iter(found[0].iter().map(|found| found.row)), [0, 2]);
/// assert!(found[1].is_empty());
/// assert_eq!(index.pairs(&context)?.as_slice().len(), 1);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub struct Index<'a> {
    similarity: &'a dyn Similarity,
    limits: Limits,
    numbering: &'a Numbering,
    references: Selection<'a>,
    copies: Copies,
    finder: Option<Box<dyn Finder + 'a>>,
}

impl<'a> Index<'a> {
    /// Prepares `references` for searches with these `limits`.
    pub fn new(
        similarity: &'a dyn Similarity,
        references: &'a Sequences,
        limits: Limits,
        context: &Context,
    ) -> Result<Self> {
        limits.check()?;
        context.check()?;
        let numbering = references.numbering();
        let mut references = distinct(references);
        let finder = similarity.finder(&references.rows, limits);
        if finder.is_none() || !similarity.is_symmetric() {
            let context = context.silent();
            add_own_scores(&mut references, &Job::new(similarity, Output::Distances, &context, 0))?;
        }
        let copies = Copies::new(&references);
        Ok(Self { similarity, limits, numbering, references, copies, finder })
    }

    /// The neighbours of each of `rows` among the references.
    pub fn search(&self, rows: &Sequences, context: &Context) -> Result<Neighbours> {
        let rows = self.numbering.translate(rows)?;
        let mut queries = distinct(&rows);
        let job = self.job(Output::Distances, &queries, context);
        if self.finder.is_none() {
            add_own_scores(&mut queries, &job)?;
        }
        let lists = queries.rows.iter().map(|_| Shortlist::new(self.copies.firsts(), self.limits));
        let search = Search::new(&job, &self.references, &queries, context);
        let found = search.run(self.finder.as_deref(), lists.collect())?;
        self.copies.expand(&found, &queries.slot_of_input, self.limits.top, |_| 0, context)
    }

    /// The neighbours of each reference among the others. An asymmetric similarity gives the mean
    /// of its two distances.
    ///
    /// Without a [`top`](Limits::top), each pair is listed once, under its earlier row. With one,
    /// each row lists its own nearest, so a pair can stand under both of its rows.
    pub fn pairs(&self, context: &Context) -> Result<Neighbours> {
        let (rows, firsts) = (&self.references, self.copies.firsts());
        let is_symmetric = self.similarity.is_symmetric();
        let output = if is_symmetric { Output::Distances } else { Output::MeanDistances };
        let job = self.job(output, rows, context);
        let search = Search::new(&job, rows, rows, context);
        let finder = self.finder.as_deref().filter(|_| is_symmetric);

        if let Some(top) = self.limits.top {
            let limits = Limits { top: Some(top.saturating_add(1)), ..self.limits };
            let lists = firsts.iter().map(|_| Shortlist::new(firsts, limits));
            let found = search.run(finder, lists.collect())?;
            let all =
                self.copies.expand(&found, &rows.slot_of_input, limits.top, |_| 0, context)?;
            return Ok(all.without_selves(top));
        }
        // A row meets those before it, and itself if it has copies.
        let wanted = |slot| slot + usize::from(self.copies.of(slot).len() > 1);
        let lists =
            (0..firsts.len()).map(|slot| Shortlist::new(&firsts[..wanted(slot)], self.limits));
        let mut found = search.run(finder, lists.collect())?;
        mirror(&mut found);
        self.copies.expand(&found, &rows.slot_of_input, None, |row| row + 1, context)
    }

    fn job<'j>(&'j self, output: Output, queries: &Selection, context: &'j Context) -> Job<'j> {
        let cells = queries.rows.len().saturating_mul(self.references.rows.len());
        Job::new(self.similarity, output, context, cells)
    }
}

fn distinct(rows: &Sequences) -> Selection<'_> {
    Catalogue::new(rows).select(0..rows.len())
}

fn add_own_scores(selection: &mut Selection, job: &Job) -> Result<()> {
    let scores = selection.rows.par_iter().map(|row| job.own_score(row, false));
    selection.own = scores.collect::<Result<_>>()?;
    Ok(())
}

/// Lists each pair, which stands under its later row, under the earlier one as well.
fn mirror(found: &mut [Vec<Neighbour>]) {
    for row in 0..found.len() {
        let (earlier, rest) = found.split_at_mut(row);
        for other in rest[0].iter().filter(|other| other.row < row) {
            earlier[other.row].push(Neighbour { row, ..*other });
        }
    }
}
