//! Describes sequences without clustering them, as a whole or by the values of a column.

mod outcome;

use seqlore::describe::{Description, indicators};
use seqlore::io::{Data, GAP};
use seqlore::relate::Cases;
use seqlore::{Alphabet, Context, Error, Note, Result, Sequences, Topic};

pub use self::outcome::{ChannelFigures, Figures, GroupFigures, Outcome, Position, Variant};
use crate::Group;
use crate::covariates::{categories, check_levels, covariate};
use crate::methods::refuse_both_strands;
use crate::options::options;

/// The commonest sequences that are listed for all the rows, and for each group or channel.
const TOP: [usize; 2] = [1000, 10];

options! {
    /// What to describe.
    pub struct Request in Group::MAIN {
        /// Also describe the rows at each value of this column.
        by: Option<String> = placeholder("COL"),
        /// How many of the commonest sequences to list.
        top: Option<usize> = default("10 in the summary and for a group; 1000 in the JSON"),
    }
}

impl Request {
    /// Fails if an option is wrong. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        match self.top {
            Some(0) => Err(Error::parameter("top", "it must be at least 1")),
            _ => Ok(()),
        }
    }

    /// Describes `data`, by its weights if it has any.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        refuse_both_strands(&data.layout, "a description")?;
        let mut notes = Vec::new();
        let by = self.by.as_ref().map(|name| covariate(data, "by", name)).transpose()?;
        let by = by.map(|by| categories(&by, &mut notes));
        by.iter().try_for_each(|by| check_levels(by, "by", Cases::MOST_LEVELS))?;
        let groups = by.as_ref().map(|by| by.groups().1);
        let weights = data.scaled_weights()?;
        let describe = |alphabet: &Alphabet, rows: &Sequences| {
            context.check()?;
            Description::new(rows, weights.as_deref(), alphabet.symbol(GAP), groups.as_deref())
        };

        let description = describe(&data.alphabet, &data.sequences)?;
        let mut channels = Vec::new();
        for channel in data.channels() {
            let rows = channel.rows(&data.sequences);
            let description = describe(&channel.states, &rows)?;
            channels.push((channel, rows, description));
        }
        if data.alphabet.symbol(GAP).is_some() {
            notes.push(Note::new(
                Topic::Input,
                "gaps are drawn, but count as no state in the figures",
            ));
        }
        let indicators = indicators(&data.sequences, description.space)?;
        let top = self.top.map_or(TOP, |top| [top; 2]);
        Outcome::new(data, description, channels, indicators, by, top, notes)
            .with_timing(data, groups.as_deref())
    }
}
