//! The values that options take.

use std::fmt;
use std::num::NonZeroU8;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Defines enums whose values have names on the command line.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$about])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            /// The names that `parse` accepts.
            pub const NAMES: &[&str] = &[$($text),*];
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match text.to_ascii_lowercase().as_str() {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(error!("choose one of {}", Self::NAMES.join(", "))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(match self { $(Self::$variant => $text,)* })
            }
        }
    )*};
}

choices! {
    /// How a file lays out its sequences.
    Format {
        /// A sequence on each line, after `label TAB` if labelled.
        Lines = "lines",
        /// FASTA, PIR or FASTQ records, in which each letter is a token.
        Fasta = "fasta",
        /// SPMF's itemsets, ended by `-1`, and sequences, ended by `-2`.
        Spmf = "spmf",
        /// An XES event log.
        Xes = "xes",
        /// A table in one of the four layouts below, which follows from the named columns.
        Table = "table",
        /// A table with a whole sequence in one cell.
        Column = "column",
        /// A table with a row for each sequence and a column for each position.
        Wide = "wide",
        /// A table with a row for each event.
        Events = "events",
        /// A table with a row for each stretch of time in one state.
        Spells = "spells",
    }

    /// What becomes of an empty position before the last state of a sequence.
    InnerGaps {
        /// It becomes the token [`GAP`](crate::GAP), so later states keep their positions.
        Keep = "keep",
        /// It is left out.
        Drop = "drop",
        /// It is an error.
        Refuse = "refuse",
    }

    /// The order of the numbers in a date such as `01/02/03`.
    DateOrder {
        /// Day, month, year.
        Dmy = "dmy",
        /// Month, day, year.
        Mdy = "mdy",
        /// Year, month, day.
        Ymd = "ymd",
    }

    /// What becomes of simultaneous items.
    Itemsets {
        /// They become one token, sorted and joined by `+`.
        Join = "join",
        /// They follow one another.
        Flatten = "flatten",
    }

    /// The mark before the fraction of a number.
    Decimal {
        /// As in `1,234.5`.
        Point = "point",
        /// As in `1.234,5`.
        Comma = "comma",
    }

    /// Whether a spell covers the time at which it ends.
    Ends {
        /// 1 to 3 is three tokens.
        Inclusive = "inclusive",
        /// 1 to 3 is two tokens.
        Exclusive = "exclusive",
    }

    /// What becomes of names that differ only in letter case, or otherwise look alike.
    LetterCase {
        /// They are different names.
        Keep = "keep",
        /// Tokens and labels are put in lower case.
        Lower = "lower",
        /// Names that differ only in letter case, accents or hyphens get one spelling.
        Merge = "merge",
    }

    /// What becomes of a table's rows that may be totals, footers or a second header.
    StrayRows {
        /// They are passed over.
        Drop = "drop",
        /// They are sequences.
        Keep = "keep",
    }

    /// What a case id means when it recurs in another file of events or spells.
    Cases {
        /// The same case.
        Join = "join",
        /// Another case.
        Apart = "apart",
    }

    /// The order of a case's events at the same time.
    Ties {
        /// As in the file.
        Keep = "keep",
        /// From the last row to the first.
        Reverse = "reverse",
    }

    /// What becomes of the dates that a spreadsheet converted, where it left others as text.
    MixedDates {
        /// They are right.
        Keep = "keep",
        /// Their day and month change places.
        Swap = "swap",
    }

    /// The strands on which rows of nucleotides match.
    Strand {
        /// A row also stands for its reverse complement.
        Both = "both",
        /// A row is only what is written.
        Same = "same",
    }

    /// The time that one token of a spell stands for.
    Unit {
        /// A whole number, even one that looks like a date.
        Number = "number",
        /// A day.
        Day = "day",
        /// Seven days.
        Week = "week",
        /// A month.
        Month = "month",
        /// Three months.
        Quarter = "quarter",
        /// Twelve months.
        Year = "year",
    }
}

impl Format {
    /// Kinds of file whose names stand for [`Table`](Self::Table).
    pub const TABLE_FILES: &[&str] = &["csv", "tsv", "xlsx"];

    /// The format of one of the [`NAMES`](Self::NAMES), or of the [`TABLE_FILES`](Self::TABLE_FILES).
    pub fn from_name(name: &str) -> crate::Result<Self> {
        let name = name.to_lowercase();
        if Self::TABLE_FILES.contains(&name.as_str()) { Ok(Self::Table) } else { name.parse() }
    }

    pub(crate) fn is_table(self) -> bool {
        !matches!(self, Self::Lines | Self::Fasta | Self::Spmf | Self::Xes)
    }

    pub(crate) fn is_log(self) -> bool {
        matches!(self, Self::Events | Self::Xes)
    }
}

/// How a line or a cell is cut into tokens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Splitter {
    /// Each character but white space is a token.
    Chars,
    /// At white space.
    Spaces,
    /// As programs print a list: `['a', 'b']`, `[1 2]`, `{a,b}` or `c("a", "b")`.
    List,
    /// Each pair of brackets holds simultaneous items, as in `(a)(b c)` or `{a,b},{c}`.
    Sets,
    /// Each token has this many characters, as the codes of `010203` have two.
    Width(NonZeroU8),
    /// At this text; white space around a token is dropped.
    At(String),
}

impl FromStr for Splitter {
    type Err = Error;

    /// `chars`, `chars:2` for a width, `spaces`, `list`, `sets`, `\n` for line breaks, or the separator itself.
    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text {
            "" | "chars" => Self::Chars,
            " " | "space" | "spaces" => Self::Spaces,
            "list" => Self::List,
            "sets" => Self::Sets,
            _ if let Some(Ok(width)) = text.strip_prefix("chars:").map(str::parse) => {
                Self::Width(width)
            }
            r"\n" => Self::At("\n".into()),
            separator => Self::At(separator.to_owned()),
        })
    }
}

impl TryFrom<String> for Splitter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Splitter> for String {
    fn from(split: Splitter) -> Self {
        split.name()
    }
}

impl Splitter {
    /// The text that `parse` takes.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Chars => "chars".into(),
            Self::Spaces => "spaces".into(),
            Self::List => "list".into(),
            Self::Sets => "sets".into(),
            Self::Width(width) => format!("chars:{width}"),
            Self::At(separator) => separator.replace('\n', r"\n"),
        }
    }
}

impl fmt::Display for Splitter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chars => out.write_str("each character is a token"),
            Self::Spaces => out.write_str("tokens are separated by spaces"),
            Self::List => out.write_str("tokens are the items of a list"),
            Self::Sets => out.write_str("brackets hold simultaneous items"),
            Self::Width(width) => write!(out, "each token has {width} characters"),
            Self::At(separator) => write!(out, "tokens are separated by {separator:?}"),
        }
    }
}
