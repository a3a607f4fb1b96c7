//! The table that `-o` writes: each row's id, its results, and the input's other columns.

use std::path::Path;

use anyhow::Result;
use seqlore::io::{CsvWriter, Data};

pub(crate) struct ResultTable {
    writer: CsvWriter,
    /// The columns of the first batch, which the header names.
    carried: Option<(bool, Vec<String>)>,
}

impl ResultTable {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Ok(Self { writer: CsvWriter::create(path)?, carried: None })
    }

    /// Adds a line for each row of `data`. `cells` writes a row's results, one for each of `names`.
    pub(crate) fn append(
        &mut self,
        data: &Data,
        names: &[&str],
        mut cells: impl FnMut(&mut CsvWriter, usize) -> seqlore::io::Result<()>,
    ) -> Result<()> {
        let writer = &mut self.writer;
        let (labelled, carried) = match &self.carried {
            Some(carried) => carried,
            None => {
                let carried: Vec<String> =
                    data.columns.iter().map(|column| column.name.clone()).collect();
                let label = data.labels.as_ref().map(|_| "label");
                let own = ["id"].into_iter().chain(names.iter().copied()).chain(label);
                writer.row(unique(own.chain(carried.iter().map(String::as_str))))?;
                self.carried.insert((label.is_some(), carried))
            }
        };
        let columns: Vec<_> = (carried.iter().enumerate())
            .map(|(place, name)| {
                let at_place = data.columns.get(place).into_iter();
                at_place.chain(&data.columns).find(|column| column.name == *name)
            })
            .collect();
        for (row, id) in data.ids.iter().enumerate() {
            writer.text(id)?;
            cells(writer, row)?;
            if *labelled {
                writer.text(data.labels.as_ref().map_or("", |labels| labels.name(row)))?;
            }
            for column in &columns {
                writer.text(column.map_or("", |column| &column.values[row]))?;
            }
            writer.end_row()?;
        }
        Ok(writer.flush()?)
    }

    pub(crate) fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}

/// The names, with `input_` before any that an earlier one has taken.
fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let free = |name: &str| {
        let mut name = name.to_owned();
        while !name.is_empty() && !taken.insert(name.clone()) {
            name.insert_str(0, "input_");
        }
        name
    };
    names.map(free).collect()
}
