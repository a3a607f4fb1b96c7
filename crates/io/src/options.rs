//! How to read.

use serde::{Deserialize, Serialize};

use crate::Layout;
use crate::choices::*;

/// How to read. What is left unset is worked out from the file, or refused if that is not safe.
///
/// Messages refer to a field by its name, which is also that of its command-line flag.
/// A column is given by its name or by its number from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The layout.
    pub format: Option<Format>,
    /// The column of ids.
    pub id: Option<String>,
    /// The column or XES trace attribute of class labels. Where none has the name: `file`,
    /// `file-prefix` (up to `_`), `folder`, or in FASTA `word2`, `field2` (between `|`) and so on.
    pub label: Option<String>,
    /// The column or XES trace attribute of case weights.
    pub weight: Option<String>,
    /// The column that holds a whole sequence in each cell.
    pub sequence: Option<String>,
    /// The columns of a wide table, as `FIRST..LAST` in order of time, of which either end may
    /// be left out, or as a list with commas.
    pub states: Option<String>,
    /// The columns of further channels, each given as `states` is. A token is then the
    /// combination of their states: see [`Data::channels`](crate::Data::channels).
    pub channels: Vec<String>,
    /// The column of an event log that says which case an event belongs to.
    pub case: Option<String>,
    /// The column or XES attribute that names an event, or the state of a spell. Several,
    /// as `A,B` or the name of an XES classifier, are joined by `+`.
    pub event: Option<String>,
    /// The column or XES attribute by which events are sorted, or two columns as `DATE,CLOCK`.
    /// `none` stands for no column.
    pub time: Option<String>,
    /// How times are written, in the notation of `strptime`, such as `%d.%m.%Y %H:%M`.
    pub time_format: Option<String>,
    /// Keeps the times of a log's events in [`Data::times`](crate::Data::times).
    pub keep_times: bool,
    /// Lengths of time, as `1h,2d`. A wait of at least one of them becomes a token, `(wait 2d+)`.
    pub long_waits: Option<String>,
    /// A length of time. Cases that take longer get the label `slow`, and the others `fast`.
    pub label_slower_than: Option<String>,
    /// An event. Cases get the label `with EVENT` or `without EVENT`.
    pub label_holding: Option<String>,
    /// The order of events at the same time.
    pub ties: Option<Ties>,
    /// The column that tells start events from complete ones.
    pub lifecycle: Option<String>,
    /// Keeps start, complete and other lifecycle events alike.
    pub all_events: bool,
    /// The column in which a spell begins.
    pub begin: Option<String>,
    /// The column in which a spell ends.
    pub end: Option<String>,
    /// Whether a spell covers its end.
    pub ends: Option<Ends>,
    /// The time that one token of a spell stands for.
    pub unit: Option<Unit>,
    /// Where sequences of spells start: at a time, at the file's `earliest`, or each at its `own`.
    pub from: Option<String>,
    /// The last time that a spell without an end covers, or `latest` for the file's.
    pub until: Option<String>,
    /// How lines and cells are cut into tokens.
    pub split: Option<Splitter>,
    /// Whether tokens carry run lengths, as in `(a,3)-(b,2)` or `a*3 b*2`.
    pub runs: Option<bool>,
    /// What becomes of gaps; by default they are kept.
    pub gaps: Option<InnerGaps>,
    /// Further values that mean the same as an empty state or label, such as `-9`.
    pub missing: Vec<String>,
    /// Reads `NA`, `NULL`, `.` and the other usual marks of a missing value as ordinary names.
    pub keep_na: bool,
    /// What becomes of states or labels that differ only in letter case.
    pub letter_case: Option<LetterCase>,
    /// Whether a case goes on in the next file.
    pub cases: Option<Cases>,
    /// What becomes of simultaneous items.
    pub itemsets: Option<Itemsets>,
    /// Turns each run of one token into a single token.
    pub collapse: bool,
    /// The strands on which nucleotides match. It also declares that letters are nucleotides.
    pub strand: Option<Strand>,
    /// The byte between the cells of a table.
    pub delimiter: Option<u8>,
    /// Whether a table has a row of column names.
    pub header: Option<bool>,
    /// What becomes of rows that may be totals, footers or a second header.
    pub stray_rows: Option<StrayRows>,
    /// The lines, or a worksheet's rows, to pass over at the start of each file.
    pub skip: u64,
    /// The worksheet of a workbook.
    pub sheet: Option<String>,
    /// The encoding of text without a byte-order mark, if not UTF-8, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The order of day, month and year.
    pub dates: Option<DateOrder>,
    /// Whether a spreadsheet swapped day and month in the dates that it converted.
    pub mixed_dates: Option<MixedDates>,
    /// The earliest year that two digits can stand for.
    pub first_year: Option<u16>,
    /// The offsets of time zones' names, as in `CST=-06:00,IST=+05:30`.
    pub zones: Option<String>,
    /// The decimal mark of numbers.
    pub decimal: Option<Decimal>,
    /// The layout of earlier data, which fills in what these options leave unset. Its id, label
    /// and weight columns may be absent, and a file in another format is still read as that.
    #[serde(skip)]
    pub like: Option<Layout>,
}

impl Options {
    pub(crate) fn earlier(&self) -> Option<&Options> {
        self.like.as_ref().map(Layout::options)
    }

    #[inline]
    pub(crate) fn is_missing(&self, cell: &str) -> bool {
        cell.is_empty() || self.missing.iter().any(|missing| missing == cell)
    }

    /// Whether tokens are the names of states or events, and not the words or letters of a text.
    pub(crate) fn has_named_states(&self) -> bool {
        !matches!(self.format, Some(Format::Lines | Format::Column | Format::Fasta))
            || matches!(self.split, Some(Splitter::At(_) | Splitter::List | Splitter::Sets))
    }

    pub(crate) fn names_a_layout(&self) -> bool {
        let Self { sequence, states, case, event, time, begin, end, .. } = self;
        [sequence, states, case, event, time, begin, end].iter().any(|column| column.is_some())
    }

    /// The column of labels, unless `label` may stand for the file's name.
    pub(crate) fn label_column(&self) -> Option<&str> {
        self.label.as_deref().filter(|label| !is_file_label(label))
    }

    /// Every column that is given by its name, with ranges and lists taken apart.
    pub(crate) fn column_names(&self) -> Vec<&str> {
        let Self { sequence, id, weight, lifecycle, case, begin, end, states, event, time, .. } =
            self;
        let single = [sequence, id, weight, lifecycle, case, begin, end].into_iter().flatten();
        let mut names: Vec<&str> = single.map(String::as_str).chain(self.label_column()).collect();
        for list in [states, event, time].into_iter().flatten().chain(&self.channels) {
            names.extend(list.split(if list.contains("..") { ".." } else { "," }).map(str::trim));
        }
        names.retain(|name| !matches!(*name, "" | NO_COLUMN) && name.parse::<usize>().is_err());
        names
    }

    /// The table layout that the named columns stand for.
    pub(crate) fn table_format(&self) -> crate::Result<Format> {
        if self.states.is_none() && !self.channels.is_empty() {
            return Err(error!("the first channel must be given as ").naming("states"));
        }
        let spells = self.begin.is_some() || self.end.is_some();
        let events = self.case.is_some() || self.event.is_some() || self.time.is_some();
        let named = [
            self.format.filter(|&format| format != Format::Table),
            self.sequence.as_ref().map(|_| Format::Column),
            self.states.as_ref().map(|_| Format::Wide),
            if spells { Some(Format::Spells) } else { events.then_some(Format::Events) },
        ];
        let mut named = named.into_iter().flatten();
        let first = named.next().unwrap_or(Format::Table);
        match named.find(|&other| other != first) {
            None => Ok(first),
            Some(other) => Err(error!("the options ask for two layouts, {first} and {other}")),
        }
    }

    /// These options, with what they leave unset taken from the earlier layout.
    pub(crate) fn filled_in(&self, format: Format) -> Self {
        let mut filled = self.clone();
        let Some(earlier) = self.earlier() else { return filled };
        macro_rules! fill {
            ($($field:ident),*) => {{ $(filled.$field = filled.$field.or(earlier.$field.clone());)* }};
        }
        fill!(gaps, dates, first_year, zones, letter_case, cases, stray_rows, strand);
        filled.keep_na |= earlier.keep_na;
        filled.collapse |= earlier.collapse;
        filled.all_events |= earlier.all_events;
        if filled.missing.is_empty() {
            filled.missing.clone_from(&earlier.missing);
        }
        let asked = if format.is_table() { self.table_format().ok() } else { Some(format) };
        let any_table =
            asked == Some(Format::Table) && earlier.format.is_some_and(Format::is_table);
        if any_table || asked == earlier.format {
            fill!(sequence, states, case, event, time, begin, end, ends, unit, from, split, runs);
            fill!(time_format, itemsets);
            if self.states.is_none() {
                filled.channels.clone_from(&earlier.channels);
            }
        } else if earlier.split == Some(Splitter::Chars) {
            fill!(split);
        }
        // Items that are written as a set are one thing, and events at one time another.
        if asked.is_some_and(Format::is_log) == earlier.format.is_some_and(Format::is_log) {
            fill!(itemsets);
        }
        filled
    }
}

/// Stands in [`Options::time`] for no column.
pub(crate) const NO_COLUMN: &str = "none";

pub(crate) fn is_file_label(label: &str) -> bool {
    matches!(label, "file" | "file-prefix" | "folder")
}
