//! The mining crate through its public API, held to brute force.

mod descriptions;
mod matching;
mod miner;
mod oracle;
mod rules;
mod telling;
mod trees;
