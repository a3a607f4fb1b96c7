//! A search for the patterns that tell classes apart, however rare they are.

use foldhash::HashMap;
use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Symbol, labels};

use crate::findings::LEFT_BY_A_REPEAT;
use crate::fourfold::{Fourfold, Margin};
use crate::index::{Code, Cursor, Scratch, rows_of};
use crate::miner::Job;
use crate::units::Units;
use crate::{Database, Keep, Miner};

/// The longest pattern, unless the miner sets a length.
const LONGEST: usize = 12;
/// The visits to tokens that one length of pattern may take, at an effort of 1.
const VISITS: f64 = 4e7;
/// What rating a pattern costs, in visits.
const RATING_VISITS: usize = 256;
/// So many patterns of each length are extended, whatever that costs.
const NARROWEST_BEAM: usize = 16;
/// Fisher's −ln p exceeds the log-likelihood ratio by less than this wherever it could matter.
const SLACK: f64 = 8.0;

/// A pattern that is commoner in one class than chance explains.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Discovery {
    /// Its symbols.
    pub symbols: Vec<Symbol>,
    /// That class.
    pub class: usize,
    /// The logarithm of its p-value, which allows for every pattern that the search could have found.
    pub ln_p: f64,
}

/// What [`Miner::most_telling`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Telling {
    /// The smallest p-value first.
    pub discoveries: Vec<Discovery>,
    /// Up to this length, no pattern that could be significant was passed over. It is `None` if
    /// that holds for every length that was asked for.
    pub exhaustive_to: Option<usize>,
}

impl Miner {
    /// The patterns within the miner's limits whose p-value is at most `alpha`, and that say more
    /// than their parts. Rows labelled [`NOISE`](labels::NOISE) take no part.
    ///
    /// The p-value is that of Fisher's exact test of one class against the rest, times the number of
    /// classes, times `L (L + 1) Aᴸ` for a pattern of `L` free symbols out of `A`. These layered
    /// critical values (Webb, 2008) keep the chance of any false discovery below `alpha`, however
    /// the patterns were found. A larger `alpha` gives more patterns, but 1 is the most.
    ///
    /// Patterns grow a symbol at a time, to 12 unless [`max_length`](Self::max_length) is set. One is
    /// dropped if no extension could be significant (Morishita and Sese, 2000). When the rest are
    /// more than [`effort`](Self::effort) allows, the most promising go on, as in a beam search.
    ///
    /// ```
    /// use seqlore_mining::{Context, Database, Miner, Sequences};
    ///
    /// let (alphabet, rows) = Sequences::from_words(["pay ship", "ship pay", "pay"]);
    /// let database = Database::new(&rows, Some(&[20.0, 20.0, 20.0]));
    /// let found = Miner::top(1).most_telling(database, &[0, 1, 0], 0.05, &Context::default())?;
    /// assert_eq!(alphabet.join(&found.discoveries[0].symbols, " "), "ship pay");
    /// # Ok::<(), seqlore_mining::Error>(())
    /// ```
    pub fn most_telling(
        &self,
        database: Database,
        labels: &[usize],
        alpha: f64,
        context: &Context,
    ) -> Result<Telling> {
        if !(alpha > 0.0 && alpha <= 1.0) {
            return Err(Error::parameter("alpha", "it must be above 0, and at most 1"));
        }
        if self.keep != Keep::All {
            return Err(Error::parameter(
                "keep",
                "telling patterns are not closed or maximal ones",
            ));
        }
        self.check()?;
        let (labels, weights) = database.labelled(labels)?;
        let max_length = Some(self.max_length.unwrap_or(LONGEST.max(self.min_length)));
        let miner = Self { top: None, max_length, ..self.clone() };
        let job =
            Job::new(&miner, Database { weights: Some(&weights), ..database }, Some(&labels))?;
        let search = Search {
            sizes: Units::new(&weights).by_class(0..labels.len(), &labels, job.classes),
            ln_alpha: alpha.ln(),
            fixed: usize::from(self.first.is_some()) + usize::from(self.last.is_some()),
            fanout: job
                .index
                .width()
                .min(self.gaps.max.map_or(usize::MAX, |max| max.saturating_add(1))),
            budget: (VISITS * self.effort) as usize,
            job,
        };
        let mut found = search.run(context)?;
        found.discoveries.truncate(self.top.unwrap_or(self.max_patterns));
        Ok(found)
    }
}

struct Search {
    job: Job,
    sizes: Vec<f64>,
    ln_alpha: f64,
    /// The symbols of a pattern that are not searched for.
    fixed: usize,
    /// About the most symbols that can follow a match.
    fanout: usize,
    budget: usize,
}

/// A pattern that has been rated.
struct Node {
    pattern: Vec<Code>,
    /// Its prefix's place in the beam.
    parent: usize,
    class: usize,
    holders: Margin,
    evidence: f64,
    /// The most evidence that an extension could have.
    potential: f64,
    /// Whether it has more evidence than any part of it, or says something that none of them does.
    improves: bool,
    /// The least ln p of it and of its parts that speak for its class.
    best_ln_p: f64,
    /// Its own ln p, if it is a discovery.
    ln_p: Option<f64>,
    /// The visits that extending it would take.
    cost: usize,
}

impl Search {
    fn run(&self, context: &Context) -> Result<Telling> {
        let index = &self.job.index;
        let mut found = Telling { discoveries: Vec::new(), exhaustive_to: None };
        let mut beam: Vec<(Vec<Code>, Vec<Cursor>)> = vec![(Vec::new(), index.root())];
        let mut shorter: Vec<Node> = Vec::new();
        let stage = context.stage("searching", self.job.max_length.min(index.token_count()));
        for length in 1..=self.job.max_length {
            let parts: HashMap<&[Code], &Node> =
                shorter.iter().map(|node| (&node.pattern[..], node)).collect();
            let extend =
                |scratch: &mut Scratch, (parent, (prefix, cursors)): (_, &(Vec<_>, Vec<_>))| {
                    context
                        .check()
                        .map(|()| self.children(parent, prefix, cursors, &parts, scratch))
                };
            let nodes = beam.par_iter().enumerate().map_init(|| index.scratch(), extend);
            shorter = nodes.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            for node in &shorter {
                let Some(ln_p) = node.ln_p else { continue };
                let symbols = self.job.decode(&node.pattern).collect();
                found.discoveries.push(Discovery { symbols, class: node.class, ln_p });
            }
            stage.advance(1)?;

            let mut hopeful = self.hopeful(&shorter, length);
            let affordable = self.affordable(&hopeful);
            if hopeful.is_empty() {
                break;
            } else if affordable < hopeful.len() {
                found.exhaustive_to.get_or_insert(length);
                hopeful.truncate(affordable);
            }
            let project = |node: &&Node| {
                (node.pattern.clone(), index.extend(&beam[node.parent].1, node.pattern[length - 1]))
            };
            beam = hopeful.par_iter().map(project).collect();
        }
        found.discoveries.sort_by(|a, b| a.ln_p.total_cmp(&b.ln_p).then(a.symbols.cmp(&b.symbols)));
        Ok(found)
    }

    /// The logarithm of the factor by which the p-value of a pattern of this `length` grows.
    fn ln_correction(&self, length: usize) -> f64 {
        let free = length.saturating_sub(self.fixed) as f64;
        let layers = (self.sizes.len() * length * (length + 1)) as f64;
        layers.ln() + free * (self.job.index.width() as f64).ln()
    }

    fn may_be_significant(&self, evidence: f64, length: usize) -> bool {
        evidence + SLACK >= self.ln_correction(length) - self.ln_alpha
    }

    /// The nodes of this `length` that are worth extending, the most promising first.
    fn hopeful<'a>(&self, nodes: &'a [Node], length: usize) -> Vec<&'a Node> {
        let may_grow = |node: &&Node| {
            length < self.job.max_length
                && node.cost > 0
                && self.may_be_significant(node.potential, length + 1)
        };
        let mut hopeful: Vec<&Node> = nodes.iter().filter(may_grow).collect();
        // Padding a strong pattern leaves it strong, and such patterns would crowd out all others.
        let promise = |node: &Node| if node.improves { node.evidence } else { node.potential };
        hopeful.par_sort_by(|a, b| {
            b.improves.cmp(&a.improves).then(promise(b).total_cmp(&promise(a)))
        });
        hopeful
    }

    /// How many of the first `nodes` the budget can extend.
    fn affordable(&self, nodes: &[&Node]) -> usize {
        let mut spent = 0;
        let fits = |node: &&&Node| {
            spent += node.cost;
            spent <= self.budget
        };
        nodes.iter().take_while(fits).count().max(NARROWEST_BEAM)
    }

    fn children(
        &self,
        parent: usize,
        prefix: &[Code],
        cursors: &[Cursor],
        parts: &HashMap<&[Code], &Node>,
        scratch: &mut Scratch,
    ) -> Vec<Node> {
        let Job { index, min_support, .. } = &self.job;
        let mut extensions = index.extensions(cursors, *min_support, scratch);
        extensions.retain(|extension| self.job.admits(prefix, extension.code));
        let children = index.split(cursors, extensions, scratch);
        let mut nodes = Vec::new();
        for (child, extension) in children.extensions.iter().enumerate() {
            let pattern = [prefix, &[extension.code]].concat();
            nodes.extend(self.rate(pattern, parent, children.cursors(child), parts));
        }
        nodes
    }

    /// The node of `pattern`, unless it is too rare to be significant.
    fn rate(
        &self,
        pattern: Vec<Code>,
        parent: usize,
        cursors: &[Cursor],
        parts: &HashMap<&[Code], &Node>,
    ) -> Option<Node> {
        let Job { index, units, labels, classes, .. } = &self.job;
        let supports = units.by_class(rows_of(cursors), labels, *classes);
        let table = |class| Fourfold {
            holders: Margin::of(&supports, class),
            all: Margin::of(&self.sizes, class),
        };
        let present =
            || (0..*classes).filter(|&class| supports[class] > 0.0).map(|it| (it, table(it)));
        // At best, an extension keeps the holders of one class and loses all the others.
        let at_best = |table: Fourfold| Fourfold {
            holders: Margin { outside: 0.0, ..table.holders },
            ..table
        };
        let potential = present().map(|(_, table)| at_best(table).evidence()).fold(0.0, f64::max);
        if !self.may_be_significant(potential, pattern.len()) {
            return None;
        }
        let (class, table) = present().nth(labels::argmax(present().map(|it| it.1.evidence())))?;
        let evidence = table.evidence();

        let (mut improves, mut is_new, mut best_ln_p) = (true, true, f64::INFINITY);
        for dropped in 0..pattern.len() {
            let part = [&pattern[..dropped], &pattern[dropped + 1..]].concat();
            if let Some(part) = parts.get(&part[..]).filter(|part| part.class == class) {
                improves &= evidence > part.evidence;
                is_new &= Fourfold { all: part.holders, ..table }.evidence()
                    >= LEFT_BY_A_REPEAT * evidence;
                best_ln_p = best_ln_p.min(part.best_ln_p);
            }
        }
        let mut discovered = None;
        if self.job.is_complete(&pattern) && self.may_be_significant(evidence, pattern.len()) {
            let ln_p = (table.ln_p() + self.ln_correction(pattern.len())).min(0.0);
            discovered = (ln_p <= self.ln_alpha && (ln_p < best_ln_p || is_new)).then_some(ln_p);
            best_ln_p = best_ln_p.min(ln_p);
        }
        let visits: usize = cursors.iter().map(|&it| index.tokens_after(it).min(self.fanout)).sum();
        let cost = visits + RATING_VISITS * visits.min(index.width());
        Some(Node {
            pattern,
            parent,
            class,
            evidence,
            potential,
            improves: improves || is_new,
            holders: table.holders,
            best_ln_p,
            ln_p: discovered,
            cost,
        })
    }
}
