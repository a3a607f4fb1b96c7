//! The input paths and the flags that say how to read them.

use std::error::Error;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use seqlore::io::{
    Cases, DateOrder, Decimal, Ends, Format, InnerGaps, Itemsets, Layout, LetterCase, MixedDates,
    Options, Splitter, Strand, StrayRows, Ties, Unit,
};

const RARE: &str = "Input, when seqlore asks";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// Files or folders to read, plain or gzipped; - is standard input
    #[arg(required = true, value_name = "INPUT", help_heading = None)]
    pub(crate) paths: Vec<PathBuf>,
    /// Layout of the input [default: from the file and the flags below]
    #[arg(long, value_parser = formats(), ignore_case = true)]
    format: Option<Format>,
    /// Column of ids, by name or number
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// Column of class labels; or file, file-prefix (up to _), folder, or word2 of a FASTA header
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Column of case weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Column with a whole sequence in each cell
    #[arg(long, value_name = "COL")]
    sequence: Option<String>,
    /// Columns of a wide table, one for each position: a range, or a list with commas; repeat it for several channels
    #[arg(long, value_name = "FIRST..LAST", allow_hyphen_values = true)]
    states: Vec<String>,
    /// Event log: column of case ids
    #[arg(long, value_name = "COL")]
    case: Option<String>,
    /// Event log or spells: column of activities or states, or several as A,B
    #[arg(long, visible_alias = "state", value_name = "COL")]
    event: Option<String>,
    /// Event log: column of times to sort by, two as DATE,CLOCK, or none [default: file order]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Event log: turn each wait of at least TIME, such as 2d or 1h,1d, into a token
    #[arg(long, value_name = "TIME")]
    long_waits: Option<String>,
    /// Event log: label the cases that take longer than TIME slow, and the others fast
    #[arg(long, value_name = "TIME")]
    label_slower_than: Option<String>,
    /// Label each case by whether it holds EVENT
    #[arg(long, value_name = "EVENT")]
    label_holding: Option<String>,
    /// Spells: column in which each begins
    #[arg(long, value_name = "COL")]
    begin: Option<String>,
    /// Spells: column in which each ends
    #[arg(long, value_name = "COL")]
    end: Option<String>,
    /// Cut lines or cells into tokens: chars, chars:2, spaces, list, sets, or a separator such as "-"
    #[arg(long, value_name = "HOW", allow_hyphen_values = true)]
    split: Option<Splitter>,
    /// Empty positions before a row's last state [default: keep, as the token "(gap)"]
    #[arg(long, value_parser = one_of::<InnerGaps>(InnerGaps::NAMES))]
    gaps: Option<InnerGaps>,
    /// A state or label that means the same as an empty cell, such as -9; may be repeated
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    missing: Vec<String>,
    /// Turn each run of one token into a single token
    #[arg(long)]
    collapse: bool,
    /// DNA or RNA: whether a row also matches on the other strand; marks letters as nucleotides
    #[arg(long, value_parser = one_of::<Strand>(Strand::NAMES))]
    strand: Option<Strand>,
    #[command(flatten)]
    rare: RareArgs,
    #[arg(skip)]
    keep_times: bool,
}

/// The flags that settle what a file leaves open. Only `--help` lists them, not `-h`.
#[derive(Clone, clap::Args)]
struct RareArgs {
    /// Character between cells, or tab
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = RARE, hide_short_help = true)]
    delimiter: Option<u8>,
    /// The table has a row of column names
    #[arg(long, conflicts_with = "no_header", help_heading = RARE, hide_short_help = true)]
    header: bool,
    /// The table has no row of column names
    #[arg(long, help_heading = RARE, hide_short_help = true)]
    no_header: bool,
    /// Pass over the first N lines of each file
    #[arg(long, value_name = "N", help_heading = RARE, hide_short_help = true)]
    skip: Option<u64>,
    /// Rows that may be totals, footers or a second header
    #[arg(long, value_parser = one_of::<StrayRows>(StrayRows::NAMES), help_heading = RARE, hide_short_help = true)]
    stray_rows: Option<StrayRows>,
    /// Worksheet of an xlsx workbook
    #[arg(long, value_name = "NAME", help_heading = RARE, hide_short_help = true)]
    sheet: Option<String>,
    /// Encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", help_heading = RARE, hide_short_help = true)]
    encoding: Option<String>,
    /// Order of day, month and year in dates such as 01/02/2024
    #[arg(long, value_parser = one_of::<DateOrder>(DateOrder::NAMES), help_heading = RARE, hide_short_help = true)]
    dates: Option<DateOrder>,
    /// How times are written, as for strptime, such as "%d.%m.%Y %H:%M"
    #[arg(long, value_name = "FORMAT", help_heading = RARE, hide_short_help = true)]
    time_format: Option<String>,
    /// Whether a spreadsheet swapped day and month in the dates that it converted
    #[arg(long, value_parser = one_of::<MixedDates>(MixedDates::NAMES), help_heading = RARE, hide_short_help = true)]
    mixed_dates: Option<MixedDates>,
    /// Earliest year that two digits can stand for [default: 1930]
    #[arg(long, value_name = "YEAR", help_heading = RARE, hide_short_help = true)]
    first_year: Option<u16>,
    /// Offsets of time zones' names, as in CST=-06:00,IST=+05:30
    #[arg(long, value_name = "LIST", help_heading = RARE, hide_short_help = true)]
    zones: Option<String>,
    /// Decimal mark in numbers such as 1,234
    #[arg(long, value_parser = one_of::<Decimal>(Decimal::NAMES), help_heading = RARE, hide_short_help = true)]
    decimal: Option<Decimal>,
    /// Tokens carry run lengths, as in a:3 b:2
    #[arg(long, conflicts_with = "no_runs", help_heading = RARE, hide_short_help = true)]
    runs: bool,
    /// Tokens such as a/3 carry no run lengths
    #[arg(long, help_heading = RARE, hide_short_help = true)]
    no_runs: bool,
    /// NA, NULL, . and the like are names, and mark no missing value
    #[arg(long, help_heading = RARE, hide_short_help = true)]
    keep_na: bool,
    /// States or labels that look alike: keep them apart, put all in lower case, or merge them
    #[arg(long, value_parser = one_of::<LetterCase>(LetterCase::NAMES), help_heading = RARE, hide_short_help = true)]
    letter_case: Option<LetterCase>,
    /// Event log or spells: whether an id in several files is one case
    #[arg(long, value_parser = one_of::<Cases>(Cases::NAMES), help_heading = RARE, hide_short_help = true)]
    cases: Option<Cases>,
    /// Simultaneous items or events become one token, or follow one another
    #[arg(long, value_parser = one_of::<Itemsets>(Itemsets::NAMES), help_heading = RARE, hide_short_help = true)]
    itemsets: Option<Itemsets>,
    /// Event log: column that tells start events from complete ones
    #[arg(long, value_name = "COL", help_heading = RARE, hide_short_help = true)]
    lifecycle: Option<String>,
    /// Event log: keep start, complete and other lifecycle events alike
    #[arg(long, help_heading = RARE, hide_short_help = true)]
    all_events: bool,
    /// Event log: keep or reverse the file's order of events at the same time
    #[arg(long, value_parser = one_of::<Ties>(Ties::NAMES), help_heading = RARE, hide_short_help = true)]
    ties: Option<Ties>,
    /// Spells: the time that a token stands for [default: the longest that fits the dates]
    #[arg(long, value_parser = one_of::<Unit>(Unit::NAMES), help_heading = RARE, hide_short_help = true)]
    unit: Option<Unit>,
    /// Spells: where sequences start: a time, earliest (in the file), or own (first spell)
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = RARE, hide_short_help = true)]
    from: Option<String>,
    /// Spells: the last time that one without an end covers, or latest (in the file)
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = RARE, hide_short_help = true)]
    until: Option<String>,
    /// Spells: whether each covers the time at which it ends
    #[arg(long, value_parser = one_of::<Ends>(Ends::NAMES), help_heading = RARE, hide_short_help = true)]
    ends: Option<Ends>,
}

fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::NAMES.iter().chain(Format::TABLE_FILES).map(PossibleValue::new);
    PossibleValuesParser::new(names).try_map(|name| Format::from_name(&name))
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, or tab"),
    }
}

/// The choice made by a flag and its opposite.
fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

impl InputArgs {
    /// The same input, for a command that uses the times of a log's events if they are `wanted`.
    pub(crate) fn with_times(&self, wanted: bool) -> Self {
        Self { keep_times: wanted, ..self.clone() }
    }

    /// The library's options. `like`, a model's layout, fills in what the flags leave unset.
    pub(crate) fn options(&self, like: Option<&Layout>) -> Options {
        let rare = &self.rare;
        Options {
            format: self.format,
            id: self.id.clone(),
            label: self.label.clone(),
            weight: self.weight.clone(),
            sequence: self.sequence.clone(),
            states: self.states.first().cloned(),
            channels: self.states.iter().skip(1).cloned().collect(),
            keep_times: self.keep_times,
            long_waits: self.long_waits.clone(),
            label_slower_than: self.label_slower_than.clone(),
            label_holding: self.label_holding.clone(),
            strand: self.strand,
            case: self.case.clone(),
            event: self.event.clone(),
            time: self.time.clone(),
            time_format: rare.time_format.clone(),
            lifecycle: rare.lifecycle.clone(),
            all_events: rare.all_events,
            begin: self.begin.clone(),
            end: self.end.clone(),
            ends: rare.ends,
            ties: rare.ties,
            unit: rare.unit,
            from: rare.from.clone(),
            until: rare.until.clone(),
            mixed_dates: rare.mixed_dates,
            first_year: rare.first_year,
            zones: rare.zones.clone(),
            split: self.split.clone(),
            runs: either(rare.runs, rare.no_runs),
            gaps: self.gaps,
            missing: self.missing.clone(),
            keep_na: rare.keep_na,
            letter_case: rare.letter_case,
            cases: rare.cases,
            itemsets: rare.itemsets,
            collapse: self.collapse,
            delimiter: rare.delimiter,
            header: either(rare.header, rare.no_header),
            skip: rare.skip.unwrap_or(0),
            stray_rows: rare.stray_rows,
            sheet: rare.sheet.clone(),
            encoding: rare.encoding.clone(),
            dates: rare.dates,
            decimal: rare.decimal,
            like: like.cloned(),
        }
    }
}
