//! Finds frequent sequential patterns, and ranks them against the labels if there are any.

mod outcome;

use seqlore::io::{Data, Labels};
use seqlore::mining::{Gaps, Keep, Miner, Patterns, Support, associations, matching_rows};
use seqlore::ndarray::s;
use seqlore::{Context, Error, Note, Result, Setting, Topic, labels, message};
use serde_json::Value as Json;

use self::outcome::ByClass;
pub use self::outcome::{ClassEvidence, Match, Outcome, Pattern};
use crate::Group;
use crate::data::refuse_both;
use crate::options::{Value, options, text};

/// The patterns that are mined if neither a number nor a support is asked for.
const DEFAULT_TOP: usize = 1000;

fn defaults() -> Miner {
    Miner::frequent(Support::Count(0.0))
}

options! {
    /// The patterns to find.
    pub struct Request in Group::MAIN {
        /// Keep patterns held by at least N rows, or by N% of them.
        min_support: Option<Support>,
        /// Keep the K most frequent patterns; labels only reorder them.
        top: Option<usize> = placeholder("K").default(format!("{DEFAULT_TOP}, unless `min_support` is given")),
        /// Fewest tokens in a pattern.
        min_length: Option<usize> = default(defaults().min_length),
        /// Most tokens in a pattern.
        max_length: Option<usize>,
        /// Fewest tokens skipped between two of a pattern's.
        min_gap: Option<usize> = default(defaults().gaps.min),
        /// Most tokens skipped between two of a pattern's; 0 is adjacent.
        max_gap: Option<usize>,
        /// Most tokens from a match's first to its last, both included.
        max_span: Option<usize>,
        /// Drop a pattern if a longer one that holds it has equal support.
        closed: bool,
        /// Drop a pattern if a longer one that holds it is frequent.
        maximal: bool,
        /// Ignore the labels, and order by support.
        by_support: bool,
        /// Give the id and the positions, from 1, of each match.
        matches: bool,
        /// Cut short a request for more patterns than this.
        max_patterns: Option<usize> = default(defaults().max_patterns),
        /// Allow X times the usual work before a search is cut short; inf for no limit.
        effort: Option<f64> = default(defaults().effort),
    }
}

impl Value for Support {
    const PLACEHOLDER: &str = "N|N%";

    fn to_json(&self) -> Json {
        match *self {
            Self::Count(count) => count.into(),
            Self::Share(share) => format!("{}%", 100.0 * share).into(),
        }
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        let text = text(json);
        match (text.trim_end_matches('%').parse::<f64>(), text.ends_with('%')) {
            (Ok(percent @ 0.0..=100.0), true) => Ok(Self::Share(percent / 100.0)),
            (Ok(count @ 1.0..=f64::MAX), false) => Ok(Self::Count(count)),
            _ => Err(Error::parameter(
                name,
                "give a count of at least 1, such as 20, or a percentage, such as 5%",
            )),
        }
    }
}

impl Request {
    /// Fails if options conflict. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        refuse_both(self, "closed", "maximal")?;
        if self.maximal && self.min_support.is_none() {
            return Err(Error::data(message!(
                Setting::on("maximal"),
                " needs ",
                Setting::named("min_support")
            )));
        }
        Ok(())
    }

    /// Mines `data`, by its weights if it has any.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        let miner = self.miner();
        let weights = data.scaled_weights()?.unwrap_or_else(|| vec![1.0; data.sequences.len()]);
        let labels =
            data.labels.as_ref().filter(|labels| labels.classes.len() > 1 && !self.by_support);
        let (patterns, by_class) = match labels {
            Some(labels) => mine_by_class(&miner, data, labels, &weights, context)?,
            None => (miner.mine(&data.sequences, Some(&weights), context)?, None),
        };
        let holders = self.matches.then(|| {
            let count = patterns.supports.iter().sum::<f64>() as usize;
            context.check_memory::<usize>(
                count,
                "the list of matches",
                "ask for fewer patterns",
            )?;
            matching_rows(&patterns.sequences, miner.gaps, &data.sequences, context)
        });

        let mut notes = Vec::new();
        if data.weights.is_some() {
            notes.push(Note::new(
                Topic::Input,
                "supports are sums of the weights, scaled to a mean of 1",
            ));
        }
        if patterns.truncated {
            notes.push(cut_short(miner.max_patterns));
        }
        Ok(Outcome {
            truncated: patterns.truncated,
            is_top: patterns.truncated || miner.top == Some(patterns.len()),
            total_weight: weights.iter().sum(),
            gaps: miner.gaps,
            keep: miner.keep,
            notes,
            holders: holders.transpose()?,
            data,
            found: patterns,
            by_class,
        })
    }

    fn miner(&self) -> Miner {
        let default = defaults();
        Miner {
            min_support: self.min_support.unwrap_or(default.min_support),
            top: self.top.or(self.min_support.is_none().then_some(DEFAULT_TOP)),
            gaps: Gaps {
                min: self.min_gap.unwrap_or(default.gaps.min),
                max: self.max_gap,
                span: self.max_span,
            },
            min_length: self.min_length.unwrap_or(default.min_length),
            max_length: self.max_length,
            keep: match (self.closed, self.maximal) {
                (true, _) => Keep::Closed,
                (_, true) => Keep::Maximal,
                _ => Keep::All,
            },
            max_patterns: self.max_patterns.unwrap_or(default.max_patterns),
            effort: self.effort.unwrap_or(default.effort),
            ..default
        }
    }
}

fn mine_by_class<'a>(
    miner: &Miner,
    data: &Data,
    labels: &'a Labels,
    weights: &[f64],
    context: &Context,
) -> Result<(Patterns, Option<ByClass<'a>>)> {
    // Rows without a label count towards support, in a class of their own that is not tested.
    let count = labels.classes.len();
    let of_row: Vec<usize> = labels.of_row.iter().map(|label| label.unwrap_or(count)).collect();
    let (patterns, table) =
        miner.mine_by_class(&data.sequences, &of_row, Some(weights), context)?;
    let mut sizes = labels::sizes(&of_row, weights);
    sizes.truncate(count);
    let supports = table.slice_move(s![.., ..sizes.len()]);
    let ranked = associations(supports.view(), &sizes)?;
    Ok((patterns, Some(ByClass { names: &labels.classes, sizes, supports, ranked })))
}

fn cut_short(most: usize) -> Note {
    let cause = format!(
        "cut short at the limit on work or on patterns ({most}), so any patterns given are only the \
         most frequent; set or lower "
    );
    let [length, support, effort, patterns] =
        ["max_length", "min_support", "effort", "max_patterns"].map(Setting::named);
    Note::new(
        Topic::Shortfall,
        message!(cause, length, ", raise ", support, ", or raise ", effort, " and ", patterns),
    )
}
