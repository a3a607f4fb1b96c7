//! `seqlore mine`: frequent sequential patterns, ranked against the labels if there are any.

mod output;

use anyhow::{Result, ensure};
use seqlore::io::{Data, Labels};
use seqlore::mining::{Gaps, Keep, Miner, Patterns, Support, associations, matching_rows};
use seqlore::ndarray::s;
use seqlore::{Context, labels};

use self::output::{Classes, Mined};
use crate::input::InputArgs;
use crate::session::Session;

/// The patterns mined when neither `--top` nor `--min-support` is given.
const DEFAULT_TOP: usize = 1000;
const DEFAULT_SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  seqlore mine visits.txt --min-length 2               the commonest patterns
  seqlore mine visits.txt --min-support 5% --closed    all frequent ones, without repeats
  seqlore mine genes.fa --max-gap 0 --top 50           adjacent tokens only";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Keep patterns held by at least N rows, or by N% of them
    #[arg(long, value_name = "N|N%", value_parser = parse_support)]
    min_support: Option<Support>,
    /// Keep the K most frequent patterns; labels only reorder them [default: 1000, unless --min-support is given]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Fewest tokens in a pattern
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_length: usize,
    /// Most tokens in a pattern
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Fewest tokens skipped between two of a pattern's
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_gap: usize,
    /// Most tokens skipped between two of a pattern's; 0 is adjacent
    #[arg(long, value_name = "N")]
    max_gap: Option<usize>,
    /// Most tokens from a match's first to its last, both included
    #[arg(long, value_name = "N")]
    max_span: Option<usize>,
    /// Drop a pattern if a longer one that holds it has equal support
    #[arg(long)]
    closed: bool,
    /// Drop a pattern if a longer one that holds it is frequent
    #[arg(long, conflicts_with = "closed", requires = "min_support")]
    maximal: bool,
    /// Ignore the labels, and order by support
    #[arg(long)]
    by_support: bool,
    /// Give the id and positions (from 1) of each match, with --json or -o
    #[arg(long)]
    matches: bool,
    /// Patterns in the summary [default: --top, or 20]
    #[arg(long, value_name = "N")]
    show: Option<usize>,
    /// Cut short a request for more patterns than this
    #[arg(long, value_name = "N", default_value_t = Miner::DEFAULT_MAX_PATTERNS)]
    max_patterns: usize,
    /// Allow X times the usual work before a search is cut short; inf for no limit
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    effort: f64,
    #[command(flatten)]
    input: InputArgs,
}

fn parse_support(text: &str) -> Result<Support, &'static str> {
    match (text.trim_end_matches('%').parse::<f64>(), text.ends_with('%')) {
        (Ok(percent @ 0.0..=100.0), true) => Ok(Support::Share(percent / 100.0)),
        (Ok(count @ 1.0..=f64::MAX), false) => Ok(Support::Count(count)),
        _ => Err("give a count of at least 1, such as 20, or a percentage, such as 5%"),
    }
}

impl Args {
    fn miner(&self) -> Miner {
        Miner {
            min_support: self.min_support.unwrap_or(Support::Count(0.0)),
            top: self.top.or(self.min_support.is_none().then_some(DEFAULT_TOP)),
            gaps: Gaps { min: self.min_gap, max: self.max_gap, span: self.max_span },
            min_length: self.min_length,
            max_length: self.max_length,
            keep: match (self.closed, self.maximal) {
                (true, _) => Keep::Closed,
                (_, true) => Keep::Maximal,
                _ => Keep::All,
            },
            max_patterns: self.max_patterns,
            effort: self.effort,
        }
    }
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let has_table = session.wants_json() || session.output().is_some();
    ensure!(has_table || !args.matches, "the summary has no room for --matches; add --json or -o");
    let (miner, context) = (args.miner(), session.context());
    let data = args.input.read(session)?;
    let weights = data.scaled_weights()?.unwrap_or_else(|| vec![1.0; data.sequences.len()]);
    if data.weights.is_some() {
        session.note("supports are sums of the weights, scaled to a mean of 1");
    }

    let labels = data.labels.as_ref().filter(|it| it.classes.len() > 1 && !args.by_support);
    let (patterns, classes) = match labels {
        Some(labels) => mine_by_class(&miner, &data, labels, &weights, context)?,
        None => (miner.mine(&data.sequences, Some(&weights), context)?, None),
    };
    if patterns.truncated {
        session.note(format!(
            "cut short at the limit on work or on patterns ({}), so any patterns given are only \
             the most frequent; set or lower --max-length, raise --min-support, or raise --effort \
             and --max-patterns",
            miner.max_patterns
        ));
    }
    let holders = args.matches.then(|| {
        let count = patterns.supports.iter().sum::<f64>() as usize;
        context.check_memory::<usize>(count, "the list of matches", "ask for fewer patterns")?;
        matching_rows(&patterns.sequences, miner.gaps, &data.sequences, context)
    });
    let (holders, total) = (holders.transpose()?, weights.iter().sum());
    let mined = Mined { data: &data, gaps: miner.gaps, patterns, total, classes, holders };

    if let Some(path) = session.output() {
        session.writing(|| mined.write(path))?;
    }
    let shown = args.show.or(args.top).unwrap_or(DEFAULT_SHOWN);
    let summary = || match mined.patterns.is_empty() {
        true if mined.patterns.truncated => {
            "The search was cut short before any pattern; set or lower --max-length.".into()
        }
        true => "No pattern meets these limits; lower --min-support or --min-length.".into(),
        false => mined.summary(&title(&miner, &mined), shown) + caveat(&miner, &mined),
    };
    session.finish(|| mined.json(), summary)
}

fn mine_by_class<'a>(
    miner: &Miner,
    data: &Data,
    labels: &'a Labels,
    weights: &[f64],
    context: &Context,
) -> Result<(Patterns, Option<Classes<'a>>)> {
    // Rows without a label count towards support, in a class of their own that is not tested.
    let count = labels.classes.len();
    let of_row: Vec<usize> = labels.of_row.iter().map(|label| label.unwrap_or(count)).collect();
    let (patterns, table) =
        miner.mine_by_class(&data.sequences, &of_row, Some(weights), context)?;
    let mut sizes = labels::sizes(&of_row, weights);
    sizes.truncate(count);
    let supports = table.slice_move(s![.., ..sizes.len()]);
    let ranked = associations(supports.view(), &sizes)?;
    Ok((patterns, Some(Classes { names: &labels.classes, sizes, supports, ranked })))
}

/// The labels reorder the patterns, but do not choose them.
fn caveat(miner: &Miner, mined: &Mined) -> &'static str {
    if mined.classes.is_none() || miner.top != Some(mined.patterns.len()) {
        return "";
    }
    "\nRarer patterns were not tested, and may tell the classes apart better: try a larger --top \
     with --show 20."
}

fn title(miner: &Miner, mined: &Mined) -> String {
    let (count, rows) = (mined.patterns.len(), mined.data.sequences.len());
    let kind = match miner.keep {
        Keep::Closed => "closed ",
        Keep::Maximal => "maximal ",
        _ => "",
    };
    let noun = if count == 1 { "pattern" } else { "patterns" };
    let mut title = match mined.patterns.truncated || miner.top == Some(count) {
        true => format!("The {count} most frequent {kind}{noun} in {rows} sequences"),
        false => format!("{count} {kind}{noun} in {rows} sequences"),
    };
    if mined.patterns.truncated {
        title += " (cut short)";
    }
    if mined.classes.is_some() {
        title += ", by how well they tell the classes apart";
    }
    title
}
