//! A checked request, with its rows indexed.

use seqlore_core::{Context, Error, Result, Symbol, labels};

use super::{Keep, Meter, Miner, Patterns, Support, best_first};
use crate::Database;
use crate::database::Collapsed;
use crate::index::{Code, Index, frequent_symbols, symbol_supports};
use crate::units::Units;

/// The most patterns that a request for all gives when it is cut short.
const TRUNCATED_SIZE: usize = 100_000;

pub(crate) struct Job {
    pub(crate) index: Index,
    pub(crate) units: Units,
    pub(crate) labels: Vec<usize>,
    /// 0 unless supports by class are wanted.
    pub(crate) classes: usize,
    pub(crate) min_support: u64,
    pub(crate) min_length: usize,
    pub(crate) max_length: usize,
    pub(super) keep: Keep,
    pub(super) max_patterns: usize,
    /// Each row's [rounds](Index::rounds), unless all patterns are kept.
    pub(super) rounds: Vec<u32>,
    /// The code that a pattern must begin with, and the one that it must end with.
    first: Option<Code>,
    last: Option<Code>,
}

impl Job {
    pub(crate) fn new(miner: &Miner, database: Database, labels: Option<&[usize]>) -> Result<Self> {
        miner.check()?;
        let max_length = miner.max_length.unwrap_or(usize::MAX);
        let classes = labels.map_or(0, labels::count);
        let Collapsed { rows, weights, labels, reach } = database.collapse(labels, miner.last)?;
        let mut units = Units::new(&weights);
        let min_support = units.reaching(match miner.min_support {
            Support::Count(count) if count >= 0.0 => count,
            Support::Share(share) if (0.0..=1.0).contains(&share) => share * units.total(),
            Support::Count(_) => {
                return Err(Error::parameter("min_support", "a count is at least 0"));
            }
            Support::Share(share) => {
                let reason = format!("a share is from 0 to 1, which is 100%, not {share}");
                return Err(Error::parameter("min_support", reason));
            }
        });
        let too_short = units.of_row.iter_mut().zip(rows.iter());
        too_short.filter(|(_, row)| row.len() < miner.min_length).for_each(|(units, _)| *units = 0);

        let supports = symbol_supports(&rows, &units.of_row);
        let mut floor = min_support;
        if let (Some(top), Keep::All, 0 | 1) = (miner.top, miner.keep, miner.min_length)
            && !miner.is_anchored()
            && top <= supports.len()
        {
            // Single symbols alone would fill the list down to here.
            floor = floor.max(*supports.clone().select_nth_unstable(supports.len() - top).1);
        }
        let index = Index::new(
            &rows,
            reach.as_deref(),
            &units.of_row,
            miner.gaps,
            frequent_symbols(&supports, floor),
        )?;
        let Miner { mut min_length, keep, max_patterns, .. } = *miner;
        let rounds = if keep == Keep::All { Vec::new() } else { index.rounds() };
        // Every row holds every extension of a shorter pattern, which is therefore not closed.
        let shortest_closed = rounds.iter().min().map_or(0, |&rounds| rounds as usize);
        min_length = min_length.max(shortest_closed.min(max_length));
        // A symbol that is not frequent has no code, and nothing matches it.
        let code = |symbol| index.code(symbol).unwrap_or(Code::MAX);
        Ok(Self {
            first: miner.first.map(code),
            last: miner.last.map(code),
            index,
            units,
            labels,
            classes,
            min_support: floor,
            min_length,
            max_length,
            keep,
            max_patterns,
            rounds,
        })
    }

    pub(super) fn is_anchored(&self) -> bool {
        self.first.is_some() || self.last.is_some()
    }

    /// Whether a pattern may go on from `prefix` with `code`.
    pub(crate) fn admits(&self, prefix: &[Code], code: Code) -> bool {
        !prefix.is_empty() || self.first.is_none_or(|first| first == code)
    }

    /// Whether `pattern` is long enough, and ends as it must.
    pub(crate) fn is_complete(&self, pattern: &[Code]) -> bool {
        pattern.len() >= self.min_length.max(1)
            && self.last.is_none_or(|last| pattern.ends_with(&[last]))
    }

    pub(crate) fn decode(&self, pattern: &[Code]) -> impl Iterator<Item = Symbol> {
        pattern.iter().map(|&code| self.index.symbol(code))
    }

    pub(super) fn are_too_many(&self, patterns: usize, symbols: usize) -> bool {
        patterns.max((symbols + 2 * self.classes * patterns) / 32) > self.max_patterns
    }

    /// The answer to a request for all patterns that were too many or too much work.
    pub(super) fn cut_short(&self, meter: &Meter, context: &Context) -> Result<Patterns> {
        let top = self.max_patterns.min(TRUNCATED_SIZE);
        let first = best_first::mine(self, top, 0, &meter.second_chance(), context)?;
        Ok(Patterns { truncated: true, ..first })
    }
}
