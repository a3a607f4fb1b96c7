//! What was read, and how the result was made.

use seqlore_core::{Alphabet, Channel, Error, Result, Sequences, Times};

use super::page::{Page, plain};
use crate::markup::{Markup, markup};
use crate::style::{PLAIN, Style};
use crate::text::{count, cut, grouped, typed};

/// The rows that a report is about.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The tokens.
    pub alphabet: &'a Alphabet,
    /// The sequences.
    pub rows: &'a Sequences,
    /// Their weights, which act as counts.
    pub weights: Option<&'a [f64]>,
    /// Their ids; without any, they are numbered from 1.
    pub ids: Option<&'a [&'a str]>,
    /// The name of each position, such as a wide table's columns; without any, they are numbered.
    pub positions: &'a [String],
    /// How they were read, in short phrases.
    pub description: &'a [String],
    /// The channels that the tokens combine, if there are several. Each is drawn apart.
    pub channels: &'a [Channel],
    /// Whether they are the cases of an event log, which get process maps.
    pub is_log: bool,
    /// When their events happened.
    pub times: Option<&'a Times>,
    /// How the figures look.
    pub style: &'a Style,
}

/// How a result was made.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The name of the method.
    pub method: String,
    /// The command line, if there was one.
    pub command: Option<String>,
    /// The seed.
    pub seed: u64,
    /// What the method chose, as (name, value) pairs.
    pub choices: Vec<(String, String)>,
    /// What the reader should know, such as that a sample was used.
    pub notes: Vec<String>,
}

impl<'a> Source<'a> {
    /// Rows with no weights, ids or description.
    pub fn new(alphabet: &'a Alphabet, rows: &'a Sequences) -> Self {
        Self {
            alphabet,
            rows,
            weights: None,
            ids: None,
            positions: &[],
            description: &[],
            channels: &[],
            is_log: false,
            times: None,
            style: &PLAIN,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.rows.is_empty() {
            return Err(Error::data("there are no sequences to report on"));
        }
        let bound = self.rows.symbol_bound();
        if self.channels.iter().any(|channel| channel.of_token.len() < bound) {
            return Err(Error::data("the rows hold a symbol that a channel lacks"));
        }
        self.ids.map_or(Ok(()), |ids| Error::check_len("ids", ids.len(), self.rows.len()))
    }

    pub(super) fn id(&self, row: usize) -> String {
        self.ids.map_or_else(|| (row + 1).to_string(), |ids| ids[row].to_owned())
    }

    /// Adds the last section of every page.
    pub(super) fn describe(&self, run: &Run, page: &mut Page) {
        let mut lengths: Vec<usize> = self.rows.iter().map(<[_]>::len).collect();
        lengths.sort_unstable();
        let [least, median, most] =
            [0, lengths.len() / 2, lengths.len() - 1].map(|place| grouped(lengths[place]));
        let lengths = if least == most {
            format!("all {most}")
        } else {
            format!("{least} to {most}, median {median}")
        };
        let size = format!(
            "{}{} with {}, from an alphabet of {}",
            count(self.rows.len(), "sequence"),
            if self.weights.is_some() { ", weighted," } else { "" },
            count(self.rows.token_count(), "token"),
            grouped(self.alphabet.len())
        );
        let lines = |texts: &mut dyn Iterator<Item = String>| {
            let lines: Vec<Markup> =
                texts.map(|text| markup!("<div>{}</div>", typed(&text))).collect();
            (!lines.is_empty()).then(|| lines.into_iter().collect())
        };
        let facts = [
            ("Data", Some(plain(size))),
            ("Lengths", Some(plain(lengths))),
            ("Read as", lines(&mut self.description.iter().cloned())),
            ("Method", Some(typed(&run.method))),
            (
                "Chosen",
                lines(&mut run.choices.iter().map(|(name, value)| format!("{name}: {value}"))),
            ),
            (
                "Command",
                run.command.as_ref().map(|line| markup!("<code>{}</code>", cut(line, 20_000))),
            ),
            ("Seed", Some(plain(run.seed.to_string()))),
            ("Version", Some(markup!("seqlore {}", env!("CARGO_PKG_VERSION")))),
        ];
        let facts = facts
            .into_iter()
            .filter_map(|(name, fact)| Some(markup!("<dt>{}</dt><dd>{}</dd>\n", name, fact?)));
        page.section("Data and method", markup!("<dl>{}</dl>", facts.collect::<Markup>()));
    }
}
