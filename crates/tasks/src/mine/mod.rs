//! Finds frequent sequential patterns, and ranks them against the labels if there are any.

mod classes;
mod outcome;

use seqlore::events::Span;
use seqlore::io::Data;
use seqlore::mining::{Database, Gaps, Keep, Miner, Support};
use seqlore::{Context, Error, Note, Result, Setting, Symbol, Topic, message};
use serde_json::Value as Json;

use self::classes::Classed;
pub use self::outcome::{ClassEvidence, Match, Outcome, Pattern};
use crate::Group;
use crate::data::refuse_both;
use crate::methods::refuse_both_strands;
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
        /// Keep the K most frequent patterns; labels only reorder them, unless with `telling`.
        top: Option<usize> = placeholder("K").default(format!("{DEFAULT_TOP}, unless `min_support` is given")),
        /// Search for the patterns that tell the classes apart, however rare they are.
        telling: bool,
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
        /// Event log: most time from one of a pattern's events to its next, such as 2d.
        max_wait: Option<Span>,
        /// The first token of every pattern.
        starts_with: Option<String> = placeholder("TOKEN"),
        /// The last token of every pattern.
        ends_with: Option<String> = placeholder("TOKEN"),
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

impl Value for Span {
    const PLACEHOLDER: &str = "TIME";

    fn to_json(&self) -> Json {
        self.to_string().into()
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        Self::parse(name, &text(json))
    }
}

impl Request {
    /// Fails if options conflict. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        refuse_both(self, "closed", "maximal")?;
        for other in ["closed", "maximal", "by_support", "max_patterns"] {
            refuse_both(self, "telling", other)?;
        }
        if self.maximal && self.min_support.is_none() {
            return Err(Error::data(message!(
                Setting::on("maximal"),
                " needs ",
                Setting::named("min_support")
            )));
        }
        Ok(())
    }

    /// Whether the data must be read with its [times](seqlore::io::Options::keep_times).
    pub fn needs_times(&self) -> bool {
        self.max_wait.is_some()
    }

    /// Mines `data`, by its weights if it has any.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        refuse_both_strands(&data.layout, "mining")?;
        let miner = self.miner(data)?;
        let weights = data.scaled_weights()?.unwrap_or_else(|| vec![1.0; data.sequences.len()]);
        let mut reach = None;
        if let Some(limit) = self.max_wait {
            let log = data.log("max_wait")?;
            reach = Some(log.reach(limit.on(log.scale())?));
        }
        let database = Database::new(&data.sequences, Some(&weights));
        let database = reach.as_ref().map_or(Ok(database), |reach| database.with_reach(reach))?;

        let labels =
            data.labels.as_ref().filter(|labels| labels.classes.len() > 1 && !self.by_support);
        let mut notes = Vec::new();
        let (patterns, by_class) = match labels
            .map(|labels| Classed::new(database, labels, &weights))
        {
            Some(classed) if self.telling => classed.most_telling(&miner, &mut notes, context)?,
            Some(classed) => classed.frequent(&miner, context)?,
            None if self.telling => {
                return Err(Error::data(message!(
                    Setting::on("telling"),
                    " needs labels of at least two classes"
                )));
            }
            None => (miner.mine_in(database, context)?, None),
        };
        let holders = self.matches.then(|| {
            let count = patterns.supports.iter().sum::<f64>() as usize;
            context.check_memory::<usize>(
                count,
                "the list of matches",
                "ask for fewer patterns",
            )?;
            database.matching_rows(&patterns.sequences, miner.gaps, context)
        });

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
            is_top: !self.telling && (patterns.truncated || miner.top == Some(patterns.len())),
            is_telling: self.telling,
            max_wait: self.max_wait,
            total_weight: weights.iter().sum(),
            gaps: miner.gaps,
            keep: miner.keep,
            notes,
            holders: holders.transpose()?,
            data,
            reach,
            found: patterns,
            by_class,
        })
    }

    fn miner(&self, data: &Data) -> Result<Miner> {
        let default = defaults();
        Ok(Miner {
            min_support: self.min_support.unwrap_or(default.min_support),
            top: self.top.or(self.min_support.is_none().then_some(DEFAULT_TOP)),
            gaps: Gaps {
                min: self.min_gap.unwrap_or(default.gaps.min),
                max: self.max_gap,
                span: self.max_span,
            },
            min_length: self.min_length.unwrap_or(default.min_length),
            max_length: self.max_length,
            first: symbol(data, "starts_with", self.starts_with.as_ref())?,
            last: symbol(data, "ends_with", self.ends_with.as_ref())?,
            keep: match (self.closed, self.maximal) {
                (true, _) => Keep::Closed,
                (_, true) => Keep::Maximal,
                _ => Keep::All,
            },
            max_patterns: self.max_patterns.unwrap_or(default.max_patterns),
            effort: self.effort.unwrap_or(default.effort),
        })
    }
}

/// The symbol of the `token` that an `option` names.
fn symbol(data: &Data, option: &'static str, token: Option<&String>) -> Result<Option<Symbol>> {
    let missing = |token| Error::parameter(option, format!("no row holds the token {token:?}"));
    token.map(|token| data.alphabet.symbol(token).ok_or_else(|| missing(token))).transpose()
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
