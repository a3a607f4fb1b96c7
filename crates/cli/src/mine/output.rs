//! Mined patterns as a summary, as JSON and as a table.

use std::path::Path;

use anyhow::Result;
use seqlore::Symbol;
use seqlore::io::{CsvWriter, Data};
use seqlore::mining::{Association, Gaps, LEGEND, Patterns};
use seqlore::ndarray::Array2;
use serde::{Serialize, Serializer};

use crate::terminal;

/// With more classes, the summary shows only the leading one beside the rest.
const CLASS_COLUMNS: usize = 5;

pub(super) struct Mined<'a> {
    pub(super) data: &'a Data,
    pub(super) gaps: Gaps,
    pub(super) patterns: Patterns,
    /// The weight of all rows.
    pub(super) total: f64,
    pub(super) classes: Option<Classes<'a>>,
    /// The rows that hold each pattern, if they were asked for.
    pub(super) holders: Option<Vec<Vec<usize>>>,
}

pub(super) struct Classes<'a> {
    pub(super) names: &'a [String],
    pub(super) sizes: Vec<f64>,
    pub(super) supports: Array2<f64>,
    /// Every pattern, in the order to show them.
    pub(super) ranked: Vec<Association>,
}

/// A weight that is written as a whole number when it is one.
#[derive(Clone, Copy)]
struct Count(f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() {
            0.0 => serializer.serialize_u64(self.0 as u64),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

/// A JSON array whose items are made while it is written.
struct Lazy<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Lazy<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct Json<'a, P> {
    patterns: P,
    truncated: bool,
    sequences: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<&'a [String]>,
}

#[derive(Serialize)]
struct JsonPattern<'a> {
    tokens: Vec<&'a str>,
    text: String,
    support: Count,
    #[serde(flatten)]
    by_class: Option<JsonClasses<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Vec<Match<'a>>>,
}

#[derive(Serialize)]
struct JsonClasses<'a> {
    class_supports: Vec<Count>,
    class: &'a str,
    p: f64,
    q: f64,
}

#[derive(Serialize)]
struct Match<'a> {
    id: &'a str,
    /// Of the leftmost match, from 1.
    positions: Vec<usize>,
}

/// One pattern, at its place in the output.
struct Line<'a> {
    number: usize,
    symbols: &'a [Symbol],
    support: f64,
    association: Option<(&'a Classes<'a>, Association)>,
}

impl Mined<'_> {
    fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        (0..self.patterns.len()).map(|place| {
            let association = self.classes.as_ref().map(|classes| (classes, classes.ranked[place]));
            let number = association.map_or(place, |(_, association)| association.pattern);
            let symbols = &self.patterns.sequences[number];
            Line { number, symbols, support: self.patterns.supports[number], association }
        })
    }

    fn text(&self, line: &Line) -> String {
        self.gaps.describe(line.symbols, &self.data.alphabet)
    }

    fn matches(&self, line: &Line) -> Option<Vec<Match<'_>>> {
        let locate = |&row: &usize| {
            let places = self.gaps.find(line.symbols, &self.data.sequences[row])?;
            Some(Match {
                id: &self.data.ids[row],
                positions: places.iter().map(|at| at + 1).collect(),
            })
        };
        Some(self.holders.as_ref()?[line.number].iter().filter_map(locate).collect())
    }

    pub(super) fn json(&self) -> impl Serialize {
        let patterns = self.lines().map(|line| JsonPattern {
            tokens: line.symbols.iter().map(|&symbol| self.data.alphabet.token(symbol)).collect(),
            text: self.text(&line),
            support: Count(line.support),
            by_class: line.association.map(|(classes, Association { class, p, q, .. })| {
                let class_supports =
                    classes.supports.row(line.number).map(|&it| Count(it)).to_vec();
                JsonClasses { class_supports, class: &classes.names[class], p, q }
            }),
            matches: self.matches(&line),
        });
        Json {
            patterns: Lazy(patterns),
            truncated: self.patterns.truncated,
            sequences: self.data.sequences.len(),
            classes: self.classes.as_ref().map(|classes| classes.names),
        }
    }

    /// A row for each pattern or, if matches were asked for, for each match.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let mut table = CsvWriter::create(path)?;
        if self.holders.is_some() {
            table.row(["pattern", "id", "positions"])?;
            for line in self.lines() {
                let text = self.text(&line);
                for Match { id, positions } in self.matches(&line).unwrap_or_default() {
                    let positions: Vec<String> = positions.iter().map(usize::to_string).collect();
                    table.row([&text, id, &positions.join(" ")])?;
                }
            }
            return Ok(table.finish()?);
        }
        let mut header = ["pattern", "length", "support", "share"].map(String::from).to_vec();
        if let Some(classes) = &self.classes {
            header.extend(["class", "p", "q"].map(String::from));
            header.extend(classes.names.iter().map(|name| format!("support in {name}")));
        }
        table.row(header)?;
        for line in self.lines() {
            table.text(&self.text(&line))?;
            table.number(line.symbols.len())?;
            table.number(line.support)?;
            table.number((line.support / self.total) as f32)?;
            if let Some((classes, Association { class, p, q, .. })) = line.association {
                table.text(&classes.names[class])?;
                [p, q].iter().try_for_each(|value| table.number(format_args!("{value:e}")))?;
                classes.supports.row(line.number).iter().try_for_each(|it| table.number(it))?;
            }
            table.end_row()?;
        }
        Ok(table.finish()?)
    }

    /// `title`, then the first `shown` patterns.
    pub(super) fn summary(&self, title: &str, shown: usize) -> String {
        let mut header = vec!["pattern", "support", "share"];
        match &self.classes {
            Some(Classes { names, .. }) if names.len() <= CLASS_COLUMNS => {
                header.extend(names.iter().map(String::as_str).chain(["p", "q"]));
            }
            Some(_) => header.extend(["class", "in class", "in rest", "p", "q"]),
            None => {}
        }
        let rows = self.lines().take(shown).map(|line| {
            let support = ((line.support * 10.0).round() / 10.0).to_string();
            let mut cells = vec![self.text(&line), support, percent(line.support, self.total)];
            if let Some((classes, association)) = line.association {
                cells.extend(classes.cells(association));
            }
            cells
        });
        let mut text =
            format!("{}\n\n{}\n", terminal::heading(title), terminal::table(&header, rows));
        text += &match self.gaps {
            Gaps { max: Some(0), .. } | Gaps { min: 0, max: None, .. } => LEGEND.to_owned(),
            _ => "a …1-3… b: b comes after a, with 1 to 3 tokens between them.".to_owned(),
        };
        if self.classes.is_some() {
            text += "\nA class's figure is the share of its rows. p is from a chi-squared test; q \
                     allows for the number of patterns.";
        }
        if let Some(hidden @ 1..) = self.patterns.len().checked_sub(shown) {
            text += &format!("\n{hidden} more: see them with --show N, -o FILE or --json.");
        }
        text
    }
}

impl Classes<'_> {
    fn cells(&self, Association { pattern, class, p, q, .. }: Association) -> Vec<String> {
        let supports = self.supports.row(pattern);
        let mut cells: Vec<String> =
            supports.iter().zip(&self.sizes).map(|(&hits, &size)| percent(hits, size)).collect();
        if self.names.len() > CLASS_COLUMNS {
            let others = self.sizes.iter().sum::<f64>() - self.sizes[class];
            let rest = percent(supports.sum() - supports[class], others);
            cells = vec![self.names[class].clone(), cells.swap_remove(class), rest];
        }
        cells.extend([p, q].map(|value| match value {
            0.001.. => format!("{value:.3}"),
            1e-300.. => format!("{value:.0e}"),
            _ => "<1e-300".to_owned(),
        }));
        cells
    }
}

fn percent(part: f64, whole: f64) -> String {
    terminal::percent(part / whole.max(f64::MIN_POSITIVE))
}
