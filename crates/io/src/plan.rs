//! How to read one input. `sniff` makes a plan from a sample, and `read` follows it.

use std::collections::{BTreeSet, HashSet};

use crate::cell::times::Notation;
use crate::source::Row;
use crate::{Options, Splitter};

/// What is known of an input before it is read.
pub(crate) struct Plan<Shape> {
    pub(crate) shape: Shape,
    /// The options as they were given or worked out. They are what a model stores.
    pub(crate) options: Options,
}

pub(crate) type TextPlan = Plan<TextShape>;
pub(crate) type TablePlan = Plan<TableShape>;

/// The layouts that are no tables.
pub(crate) enum TextShape {
    Lines { cut: Cut, tabs_separate: bool },
    Fasta(Dialect),
    Spmf { ends_with_line: bool },
    Xes,
}

/// The formats that have a header and letters for each sequence.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Fasta,
    Pir,
    Fastq,
}

/// How lines or cells are cut into tokens.
#[derive(Clone)]
pub(crate) struct Cut {
    pub(crate) split: Splitter,
    pub(crate) has_runs: bool,
    /// If the split was sniffed, the separators that the sample's tokens held.
    pub(crate) sampled: Option<BTreeSet<char>>,
    /// The sample's items of several words. Alone in a list, one has no comma to show its end.
    pub(crate) phrases: HashSet<String>,
}

/// The places of a table's rows and columns.
pub(crate) struct TableShape {
    /// The names of the columns, if there is a header.
    pub(crate) header: Vec<String>,
    /// The number of rows up to the first one of data.
    pub(crate) rows_above: usize,
    pub(crate) width: usize,
    pub(crate) roles: Roles,
    pub(crate) body: Body,
}

/// The columns that describe a sequence.
pub(crate) struct Roles {
    pub(crate) id: Option<usize>,
    pub(crate) label: Option<usize>,
    pub(crate) weight: Option<usize>,
    pub(crate) others: Vec<(usize, ColumnName)>,
}

/// A column's name, and how many before it have the same.
pub(crate) type ColumnName = (String, usize);

/// The columns that hold the tokens.
pub(crate) enum Body {
    Column { place: usize, cut: Cut },
    Wide(States),
    Events(Events),
    Spells(Spells),
}

/// The state columns of a wide table, in order of time. Channels take turns.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct States {
    pub(crate) places: Vec<usize>,
    /// Without a header, later rows may be longer than the first ones: the end of their states.
    pub(crate) reach: usize,
    /// The names by which a later file's columns can be found, if each has one of its own.
    pub(crate) names: Vec<String>,
    /// The names of the channels, if there are several.
    pub(crate) channels: Vec<String>,
    /// The name of each position, if the columns have names.
    pub(crate) positions: Vec<String>,
}

pub(crate) struct Events {
    /// The columns that together name an event.
    pub(crate) names: Vec<usize>,
    pub(crate) timing: Timing,
    pub(crate) lifecycle: Option<Lifecycle>,
    pub(crate) twin: Option<Twin>,
}

/// The starts of events that are sorted by their ends, or the other way round.
pub(crate) struct Twin {
    pub(crate) stamp: Stamp,
    pub(crate) holds_starts: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Lifecycle {
    pub(crate) place: usize,
    /// Whether the user, a model or its name says what it is. Otherwise its values must show it.
    pub(crate) is_sure: bool,
}

/// How a log is sorted.
pub(crate) struct Timing {
    pub(crate) key: Option<Stamp>,
    /// What the key leaves out.
    pub(crate) lacks: Option<Lack>,
    /// The columns that could make up for it.
    pub(crate) rivals: Vec<Stamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lack {
    Time,
    Date,
    Clock,
}

/// A column of times, or one of dates with one of clocks.
pub(crate) struct Stamp {
    pub(crate) time: usize,
    pub(crate) clock: Option<usize>,
    pub(crate) notation: Notation,
    /// The value of the option `time` that chooses it.
    pub(crate) choice: String,
}

pub(crate) struct Spells {
    pub(crate) names: Vec<usize>,
    pub(crate) begin: usize,
    pub(crate) end: usize,
    pub(crate) notation: Notation,
}

impl Stamp {
    pub(crate) fn columns(&self) -> Vec<usize> {
        [self.time].into_iter().chain(self.clock).collect()
    }
}

impl Roles {
    pub(crate) fn takes(&self, place: usize) -> bool {
        [self.id, self.label, self.weight].contains(&Some(place))
    }
}

impl Body {
    /// The columns that hold or arrange the tokens.
    pub(crate) fn columns(&self) -> Vec<usize> {
        match self {
            Self::Column { place, .. } => vec![*place],
            Self::Wide(states) => states.places.clone(),
            Self::Events(Events { names, timing, lifecycle, .. }) => {
                let times = timing.key.iter().flat_map(Stamp::columns);
                let stage =
                    lifecycle.as_ref().filter(|found| found.is_sure).map(|found| found.place);
                times.chain(stage).chain(names.iter().copied()).collect()
            }
            Self::Spells(spells) => [&spells.names[..], &[spells.begin, spells.end]].concat(),
        }
    }
}

impl TableShape {
    /// The row's cells that hold tokens, in order. Empty ones at the end may be left out.
    #[inline]
    pub(crate) fn token_cells<'a>(&self, row: Row<'a>) -> impl Iterator<Item = &'a str> {
        let (places, reach) = match &self.body {
            Body::Column { place, .. } => (std::slice::from_ref(place), 0),
            Body::Events(events) => (&events.names[..], 0),
            Body::Spells(spells) => (&spells.names[..], 0),
            Body::Wide(States { places, reach: 0, .. }) => {
                let last = places.iter().rposition(|&place| place < row.len());
                (&places[..last.map_or(0, |last| last + 1)], 0)
            }
            Body::Wide(States { places, reach, .. }) => {
                (&places[..places.partition_point(|&place| place < row.len())], *reach)
            }
        };
        let beyond = self.width..row.len().min(reach);
        places.iter().copied().chain(beyond).map(move |place| row.get(place))
    }
}
