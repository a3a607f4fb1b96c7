//! The table that `-o` writes: each row's id, its results, and the input's other columns.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use seqlore::events::Log;
use seqlore::io::{CsvWriter, Data};
use seqlore::{Note, Topic};

use crate::session::Session;
use crate::timing::{CASE_TIMES, case_times};

pub(crate) struct ResultTable {
    writer: CsvWriter,
    /// The columns of the first batch, which the header names.
    carried: Option<Carried>,
    left_out: BTreeSet<String>,
    has_times: bool,
}

/// The names of a batch's columns that go to the table.
struct Carried {
    label: Option<String>,
    weight: Option<String>,
    others: Vec<String>,
}

impl Carried {
    fn of(data: &Data) -> Self {
        let name = |given: &Option<String>, usual: &str| given.as_deref().unwrap_or(usual).into();
        let has_labels = data.labels.is_some() || data.label_column.is_some();
        Self {
            label: has_labels.then(|| name(&data.label_column, "label")),
            weight: data.weights.as_ref().map(|_| name(&data.weight_column, "weight")),
            others: data.columns.iter().map(|column| column.name.clone()).collect(),
        }
    }

    /// The names of those for which `header` has no column.
    fn beyond(self, header: &Self) -> impl Iterator<Item = String> {
        let label = self.label.filter(|_| header.label.is_none());
        let weight = self.weight.filter(|_| header.weight.is_none());
        let known: HashSet<&String> = header.others.iter().collect();
        let others = self.others.into_iter().filter(move |name| !known.contains(name));
        label.into_iter().chain(weight).chain(others)
    }
}

impl ResultTable {
    pub(crate) fn create(path: &Path, session: &Session) -> Result<Self> {
        Ok(Self {
            writer: session.create_csv(path)?,
            carried: None,
            left_out: BTreeSet::new(),
            has_times: false,
        })
    }

    /// Ends each line with its case's start, end and duration, if the rows have times.
    pub(crate) fn with_times(self) -> Self {
        Self { has_times: true, ..self }
    }

    /// Adds a line for each row of `data`. `cells` writes a row's results, one for each of `names`.
    pub(crate) fn append(
        &mut self,
        data: &Data,
        names: &[&str],
        mut cells: impl FnMut(&mut CsvWriter, usize) -> seqlore::io::Result<()>,
    ) -> Result<()> {
        let times = data.times.as_ref().filter(|_| self.has_times);
        let log = times.map(|times| Log::new(&data.sequences, times)).transpose()?;
        let (writer, now) = (&mut self.writer, Carried::of(data));
        let Carried { label, weight, others } = match &self.carried {
            Some(header) => {
                self.left_out.extend(now.beyond(header));
                header
            }
            None => {
                let theirs = now.label.iter().chain(&now.weight).chain(&now.others);
                let own = ["id"].into_iter().chain(names.iter().copied());
                let mut header = unique(own.chain(theirs.map(String::as_str)));
                for name in log.iter().flat_map(|_| CASE_TIMES) {
                    let mut name = name.to_owned();
                    while header.contains(&name) {
                        name.insert_str(0, "case_");
                    }
                    header.push(name);
                }
                writer.row(header)?;
                self.carried.insert(now)
            }
        };
        let columns: Vec<_> = (others.iter().enumerate())
            .map(|(place, name)| {
                let at_place = data.columns.get(place).into_iter();
                at_place.chain(&data.columns).find(|column| column.name == *name)
            })
            .collect();
        for (row, id) in data.ids.iter().enumerate() {
            writer.text(id)?;
            cells(writer, row)?;
            if label.is_some() {
                writer.text(data.labels.as_ref().map_or("", |labels| labels.name(row)))?;
            }
            if weight.is_some() {
                match &data.weights {
                    Some(weights) => writer.number(weights[row])?,
                    None => writer.text("")?,
                }
            }
            for column in &columns {
                writer.text(column.map_or("", |column| &column.values[row]))?;
            }
            for cell in log.iter().flat_map(|log| case_times(log, row)) {
                writer.number(cell)?;
            }
            writer.end_row()?;
        }
        Ok(writer.flush()?)
    }

    /// Ends the table, with a note on the columns that came too late for its header.
    pub(crate) fn finish(self, session: &Session) -> Result<()> {
        if !self.left_out.is_empty() {
            let names = Vec::from_iter(self.left_out).join(", ");
            let text =
                format!("the table has the columns of the first rows, so it leaves out: {names}");
            session.notes([&Note::new(Topic::Output, text)]);
        }
        session.finish_csv(self.writer)
    }
}

/// The names, with `input_` before any that an earlier one has taken.
fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: &str| {
        let mut name = name.to_owned();
        while !name.is_empty() && !taken.insert(name.clone()) {
            name.insert_str(0, "input_");
        }
        name
    };
    names.map(free).collect()
}
