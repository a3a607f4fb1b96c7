use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::{Alphabet, Context, Encode, Error, Result, Sequences, Sparse, Symbol};
use seqlore_segment::windows::Windows;
use serde::{Deserialize, Serialize, Serializer};

use crate::coding::Coding;
use crate::matrix::{Part, assemble, first_columns, split};
use crate::paths::{Ancestry, Paths, node_count};
use crate::route::{Batch, Router};
use crate::tally::tally;
use crate::tree::{LEAF, Test, Tree};
use crate::{Encoding, ForestEncoder};

/// The most leaves that one task holds. In a large batch, many windows use a tree while it is in cache.
const BATCH: usize = 1 << 21;

/// A fitted [`ForestEncoder`], which turns any sequence into counts of leaves or nodes.
///
/// Columns go tree by tree. A column's name lists the way to its node, as in
/// `tree 1 leaf 4: [-1] ≠ a, [-2] = c`, where `[-1]` is the symbol before the predicted one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Grown")]
pub struct Forest {
    pub(crate) grown: Grown,
    routers: Vec<Router>,
    ancestries: OnceLock<Vec<Ancestry>>,
}

/// What is saved of a [`Forest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grown {
    pub(crate) window: usize,
    pub(crate) encoding: Encoding,
    pub(crate) coding: Coding,
    pub(crate) trees: Vec<Tree>,
}

impl Forest {
    pub(crate) fn new(grown: Grown) -> Result<Self> {
        if grown.trees.iter().map(|tree| tree.tests.len()).sum::<usize>() >= LEAF as usize {
            return Err(Error::data("the forest has too many nodes to number: use fewer trees"));
        }
        let router = |tree| Router::new(tree, grown.window, grown.coding.mark() + 1);
        let routers = grown.trees.par_iter().map(router).collect();
        Ok(Self { grown, routers, ancestries: OnceLock::new() })
    }

    /// The number of symbols from which the next is predicted.
    pub fn window(&self) -> usize {
        self.grown.window
    }

    fn tree_count(&self) -> usize {
        self.grown.trees.len()
    }

    /// The number of columns that [`encode`](Encode::encode) gives.
    pub fn feature_count(&self) -> usize {
        let width = match self.grown.encoding {
            Encoding::Leaf => Tree::leaf_count,
            Encoding::Path => node_count,
        };
        self.grown.trees.iter().map(width).sum()
    }

    fn ancestries(&self) -> &[Ancestry] {
        self.ancestries.get_or_init(|| self.grown.trees.iter().map(Ancestry::new).collect())
    }

    fn count_leaves(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let rows: Vec<&[Symbol]> = rows.iter().collect();
        let first_leaves = first_columns(self.grown.trees.iter().map(Tree::leaf_count));
        let windows = |row: &&[Symbol]| Windows::count(row.len(), self.window());
        let most_values = |row: &&[Symbol]| -> usize {
            first_leaves.windows(2).map(|ends| windows(row).min((ends[1] - ends[0]) as usize)).sum()
        };

        let total: usize = rows.iter().map(windows).sum();
        let limit =
            (total / (2 * rayon::current_num_threads())).max(2048).min(BATCH / self.tree_count());
        let mut held = 0;
        let batches: Vec<&[&[Symbol]]> = (rows.split_inclusive(|row| {
            held = if held >= limit { 0 } else { held } + windows(row);
            held >= limit
        }))
        .collect();
        let room: Vec<usize> =
            batches.iter().map(|rows| rows.iter().map(most_values).sum()).collect();
        let most = room.iter().sum();
        let advice = "use fewer trees, or encode fewer rows at a time";
        context.check_memory::<(u32, f32)>(most, "the leaf encoding", advice)?;

        let stage = context.stage("encoding", rows.len());
        let (mut columns, mut counts) = (vec![0; most], vec![0.0; most]);
        let sizes: Vec<Vec<usize>> = (split(&mut columns, &mut counts, &room).into_par_iter())
            .zip(batches)
            .map_init(Vec::new, |leaves, (part, rows)| {
                let sizes = self.count_batch(rows, &first_leaves, leaves, part);
                stage.advance(rows.len()).map(|()| sizes)
            })
            .collect::<Result<_>>()?;

        let (mut from, mut to) = (0, 0);
        for (room, sizes) in room.iter().zip(&sizes) {
            let used: usize = sizes.iter().sum();
            columns.copy_within(from..from + used, to);
            counts.copy_within(from..from + used, to);
            (from, to) = (from + room, to + used);
        }
        columns.truncate(to);
        columns.shrink_to_fit();
        counts.truncate(to);
        counts.shrink_to_fit();
        assemble(first_leaves[self.tree_count()], &sizes.concat(), columns, counts)
    }

    /// Fills the start of a part with the counts of `rows`, and returns the size of each row.
    fn count_batch(
        &self,
        rows: &[&[Symbol]],
        first_leaves: &[u32],
        leaves: &mut Vec<u32>,
        (columns, counts): Part,
    ) -> Vec<usize> {
        let Grown { window, coding, trees, .. } = &self.grown;
        let batch = Batch::new(coding.windows(rows.iter().copied(), *window), rows.len());
        leaves.resize(batch.len() * trees.len(), 0);
        (leaves.par_chunks_mut(batch.len().max(1)).zip(trees).zip(&self.routers))
            .with_min_len(if rows.len() == 1 { 1 } else { trees.len() })
            .for_each(|((leaves, tree), router)| router.route(tree, &batch, leaves));

        let (mut sizes, mut first, mut filled) = (Vec::with_capacity(rows.len()), 0, 0);
        for row in rows {
            let (before, windows) = (filled, Windows::count(row.len(), *window));
            for (leaves, &base) in leaves.chunks_mut(batch.len().max(1)).zip(first_leaves) {
                let leaves = &mut leaves[first..first + windows];
                let (columns, counts) = (&mut columns[filled..], &mut counts[filled..]);
                filled +=
                    dispatch!(Level::new(), simd => tally(simd, leaves, base, columns, counts));
            }
            first += windows;
            sizes.push(filled - before);
        }
        sizes
    }
}

impl Encode for Forest {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let leaves = self.count_leaves(rows, context)?;
        match self.grown.encoding {
            Encoding::Leaf => Ok(leaves),
            Encoding::Path => {
                Paths::new(&self.grown.trees, self.ancestries()).encode(&leaves, context)
            }
        }
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        let symbols = self.grown.coding.symbols();
        let word = |test, passed: bool| match test {
            Test::Symbol { offset, code } => {
                let token =
                    symbols.get(code as usize).map_or("(padding)", |&at| alphabet.token(at));
                let place = i64::from(offset) - self.window() as i64;
                format!("[{place}] {} {token}", if passed { '=' } else { '≠' })
            }
            Test::Before(bound) | Test::From(bound) => {
                let is_early = passed == (test == Test::Before(bound));
                format!("start {} {bound}", if is_early { '<' } else { '≥' })
            }
            Test::Otherwise => String::new(),
        };
        let trees = self.grown.trees.par_iter().zip(self.ancestries()).enumerate();
        let names = trees.flat_map_iter(|(index, (tree, up))| {
            let (kind, ways) = match self.grown.encoding {
                Encoding::Leaf => ("leaf", up.leaf_names(tree, &word)),
                Encoding::Path => ("node", up.node_names(tree, &word)),
            };
            (1..).zip(ways).map(move |(at, way)| format!("tree {} {kind} {at}: {way}", index + 1))
        });
        names.collect()
    }
}

impl PartialEq for Forest {
    fn eq(&self, other: &Self) -> bool {
        self.grown == other.grown
    }
}

impl Serialize for Forest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.grown.serialize(serializer)
    }
}

impl TryFrom<Grown> for Forest {
    type Error = Error;

    fn try_from(grown: Grown) -> Result<Self> {
        let (window, trees) = (Some(grown.window), grown.trees.len());
        ForestEncoder { window, trees, ..ForestEncoder::default() }.check()?;
        grown.coding.check()?;
        grown.trees.iter().try_for_each(|tree| tree.check(grown.window))?;
        Self::new(grown)
    }
}
