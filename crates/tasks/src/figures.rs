//! The options that say how figures look.

use std::path::Path;

use seqlore::describe::{Indicators, StateSpace, indicators};
use seqlore::io::{self, Data};
use seqlore::report::{RowOrder, StateStyle, Style};
use seqlore::{Error, Result};

use crate::Group;
use crate::covariates::covariate;
use crate::options::options;

const FIGURES: Group = Group::headed("Figures");

options! {
    /// How the figures of a report look.
    pub struct FigureOptions in FIGURES {
        /// A table of the states in their order, with the columns state, label and colour.
        legend: Option<String> = placeholder("FILE"),
        /// The title of the time axis.
        time_title: Option<String> = placeholder("TEXT").default("time, or position"),
        /// The order in index plots: likeness, start, end, a column, or an indicator such as entropy.
        sort: Option<String> = placeholder("HOW").default("likeness"),
        /// Draw every row in index plots, instead of 150.
        every_row: bool,
    }
}

impl FigureOptions {
    /// The file of the legend, which no output may replace.
    pub fn legend_file(&self) -> Option<&Path> {
        self.legend.as_deref().map(Path::new)
    }

    /// The style in which to draw `data`.
    pub fn style(&self, data: &Data) -> Result<Style> {
        let states = self.legend_file().map(|path| read_legend(path, data)).transpose()?;
        let style = Style {
            states: states.unwrap_or_default(),
            time_title: self.time_title.clone(),
            order: self.sort.as_deref().map_or(Ok(RowOrder::default()), |how| order(how, data))?,
            every_row: self.every_row,
            ..Style::default()
        };
        style.check(data.ids.len()).map(|()| style)
    }
}

fn order(how: &str, data: &Data) -> Result<RowOrder> {
    let indicator = Indicators::NAMES.iter().position(|&name| name == how);
    let ranks = match (how, covariate(data, "sort", how), indicator) {
        ("likeness", ..) => return Ok(RowOrder::Likeness),
        ("start", ..) => return Ok(RowOrder::FromStart),
        ("end", ..) => return Ok(RowOrder::FromEnd),
        (_, Err(_), Some(place)) => {
            let space = StateSpace::of(&data.sequences, data.alphabet.symbol(io::GAP))?;
            let rows = indicators(&data.sequences, space)?;
            // Rounded, so that equal values tie whatever the order of their sums.
            rows.iter().map(|row| (row.values()[place] * 1e6).round() as usize).collect()
        }
        (_, column, _) => column?.groups().1,
    };
    Ok(RowOrder::Ranked { name: how.to_owned(), ranks })
}

fn read_legend(path: &Path, data: &Data) -> Result<Vec<StateStyle>> {
    let wrong = |cause: String| Error::parameter("legend", format!("{}: {cause}", path.display()));
    let rows = io::read_cells(path)?;
    let (header, rows) = rows.split_first().ok_or_else(|| wrong("the table is empty".into()))?;
    let [mut state, mut label, mut colour] = [None; 3];
    for (place, name) in header.iter().enumerate() {
        match name.to_lowercase().as_str() {
            "state" => state = Some(place),
            "label" => label = Some(place),
            "colour" | "color" => colour = Some(place),
            // R's write.csv puts the rows' numbers under no name.
            "" => {}
            _ => {
                return Err(wrong(format!(
                    "its first row must name its columns state, label and colour, not {name:?}"
                )));
            }
        }
    }

    let mut states: Vec<StateStyle> = Vec::new();
    for row in rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty())) {
        let cell = |column: Option<usize>| row.get(column?).filter(|cell| !cell.is_empty());
        let state = cell(state).ok_or_else(|| wrong("a row has no state".into()))?;
        if states.iter().any(|earlier| earlier.state == *state) {
            return Err(wrong(format!("the state {state:?} is listed twice")));
        }
        let colour = cell(colour).map(|colour| colour.parse()).transpose();
        let colour = colour.map_err(|error: Error| wrong(error.to_string()))?;
        states.push(StateStyle { label: cell(label).cloned(), colour, ..StateStyle::new(state) });
    }
    let channels = data.channels();
    let mut alphabets = channels.iter().map(|channel| &channel.states).chain([&data.alphabet]);
    if !alphabets.any(|known| states.iter().any(|listed| known.symbol(&listed.state).is_some())) {
        return Err(wrong("none of its states occurs in the data".into()));
    }
    Ok(states)
}
