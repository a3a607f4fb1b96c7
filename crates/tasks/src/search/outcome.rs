//! The matches of a search, by their ids.

use std::borrow::Cow;

use seqlore::io::Texts;
use seqlore::pairwise::{Neighbour, Neighbours};
use seqlore::search::Identity;
use seqlore::{Context, Note, Result};
use serde::{Serialize, Serializer};

use super::Targets;

/// A query and a target that is near it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The query's id.
    pub query: &'a str,
    /// The target's id.
    pub target: &'a str,
    /// Their distance.
    pub distance: f32,
    /// In a search by identity, 1 − that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<f64>,
}

impl<'a> Match<'a> {
    fn new(query: &'a str, found: &Neighbour, targets: &'a Targets) -> Self {
        let identity = targets.identity.as_ref().map(|_| Identity::at(found.distance));
        Self { query, target: &targets.data.ids[found.row], distance: found.distance, identity }
    }
}

/// What a batch of queries found.
pub struct Batch<'a> {
    pub(super) targets: &'a Targets<'a>,
    pub(super) ids: Cow<'a, Texts>,
    pub(super) found: Neighbours,
    /// What the user should know, for the front end to word.
    pub notes: Vec<Note>,
}

impl Batch<'_> {
    /// The matches of each query in turn, nearest first, and then in the targets' order.
    pub fn matches(&self) -> impl Iterator<Item = Match<'_>> {
        let queries = self.ids.iter().zip(self.found.iter());
        queries.flat_map(move |(id, found)| {
            found.iter().map(move |it| Match::new(id, it, self.targets))
        })
    }

    /// The same matches, by the targets' places.
    pub fn neighbours(&self) -> &Neighbours {
        &self.found
    }
}

/// What all the queries found.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The measure, with its parameters.
    pub measure: &'a str,
    /// The most matches of one query, if they were limited.
    pub top: Option<usize>,
    /// The number of queries.
    pub queries: usize,
    /// The number of targets.
    pub targets: usize,
    /// The number of matches.
    pub count: usize,
    /// The number of queries that have one listed under them.
    pub matched: usize,
    /// The matches, as far as they were kept.
    pub matches: Matches<'a>,
}

/// Matches, which serialise as a list.
pub struct Matches<'a> {
    targets: &'a Targets<'a>,
    kept: usize,
    /// The queries that have a match.
    ids: Texts,
    /// Each match, after its query's place in `ids`.
    found: Vec<(usize, Neighbour)>,
}

impl Matches<'_> {
    /// Each in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Match<'_>> {
        self.found.iter().map(|(query, found)| Match::new(&self.ids[*query], found, self.targets))
    }
}

impl Serialize for Matches<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'a> Outcome<'a> {
    pub(super) fn new(targets: &'a Targets, kept: usize) -> Self {
        Self {
            measure: &targets.measure,
            top: targets.limits.top,
            queries: 0,
            targets: targets.data.ids.len(),
            count: 0,
            matched: 0,
            matches: Matches { targets, kept, ids: Texts::default(), found: Vec::new() },
        }
    }

    /// Counts the next `batch`. It fails if the matches to list do not fit in memory.
    pub fn add(&mut self, batch: &Batch, context: &Context) -> Result<()> {
        let Matches { kept, ids, found: listed, .. } = &mut self.matches;
        self.queries += batch.found.len();
        self.count += batch.found.as_slice().len();
        let advice = "write them to a table instead, which needs no memory for earlier queries";
        context.check_memory::<(usize, Neighbour)>(
            self.count.min(*kept),
            "the list of matches",
            advice,
        )?;
        for (id, found) in batch.ids.iter().zip(batch.found.iter()).filter(|it| !it.1.is_empty()) {
            self.matched += 1;
            let room = *kept - listed.len();
            if room > 0 {
                listed.extend(found.iter().take(room).map(|&found| (ids.len(), found)));
                ids.push(id);
            }
        }
        Ok(())
    }
}
