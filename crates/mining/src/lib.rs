//! Sequential pattern mining, matching, rules and pattern trees.
//!
//! | To | Use |
//! |---|---|
//! | find frequent, closed or maximal patterns | [`Miner`]; [`Miner::mine_tokens`] for strings, bytes or any tokens |
//! | match patterns, and write them down | [`Gaps`], [`matching_rows`], [`class_supports`] |
//! | say what sets each cluster or class apart | [`contrasts`] |
//! | test patterns against classes, and list each finding once | [`associations`], [`findings`] |
//! | search for the patterns that tell classes apart | [`Miner::most_telling`] |
//! | limit the time between a pattern's tokens | [`Database`] |
//! | select patterns by constraints, and classify by them | [`RuleMiner`], [`PatternSimilarity`], [`Scip`] |
//! | fit a readable tree | [`TreeGrower`], [`IsctBuilder`] |
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_mining::{Context, Miner, Sequences};
//!
//! let (alphabet, rows) = Sequences::from_words(["look add pay", "look pay", "look look quit"]);
//! let miner = Miner { min_length: 2, ..Miner::top(1) };
//! let found = miner.mine(&rows, None, &Context::default())?;
//! assert_eq!(miner.gaps.describe(&found.sequences[0], &alphabet), "look … pay");
//! assert_eq!(found.supports, [2.0]);
//! # Ok::<(), seqlore_mining::Error>(())
//! ```

mod contrast;
mod database;
mod findings;
mod fourfold;
mod gaps;
mod index;
mod matching;
mod miner;
mod notation;
mod ranking;
mod rules;
mod sample;
mod search;
mod similarity;
mod statistic;
mod telling;
mod test;
mod tree;
mod units;

pub use contrast::{Contrast, contrasts};
pub use database::Database;
pub use findings::{Role, findings};
pub use gaps::Gaps;
pub(crate) use matching::map_matches;
pub use matching::{class_supports, matching_rows};
pub use miner::{Keep, Miner, Pattern, Patterns, Support, TokenPatterns};
pub use notation::LEGEND;
pub use petgraph;
pub use ranking::{Association, associations};
pub use rules::{Constraint, Level, Rule, RuleMiner, Scip, ScipModel, ScipScore};
pub use similarity::PatternSimilarity;
pub use statistic::Statistic;
pub use telling::{Discovery, Telling};
pub use test::Test;
pub use tree::{BuiltTree, IsctBuilder, Node, PatternTree, Split, TreeGrower, scores};

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, AsTokens, Classifier, Clusterer, Codebook, Context, Dense, Error, Partition, Predict,
    Result, Sequences, Similarity, SplitScore, Symbol, ndarray, rand,
};
