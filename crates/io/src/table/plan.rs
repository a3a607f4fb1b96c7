//! Gives each column of a table its role.

use std::ops::RangeInclusive;

use super::header::Head;
use super::{names, suggest};
use crate::collector::Collector;
use crate::error::quoted;
use crate::events::Stage;
use crate::{Error, Format, Options, Result};

/// Below this many rows, a table laid out as a model's was is not doubted for its values.
const FEW_ROWS: usize = 8;

/// The places of the columns that hold the tokens.
pub(crate) enum Shape {
    Column(usize),
    Wide(RangeInclusive<usize>),
    Events { event: usize, time: Option<usize>, lifecycle: Option<usize> },
    Spells { state: usize, begin: usize, end: usize },
}

/// The places of the columns that describe a sequence.
pub(crate) struct Roles {
    pub(crate) id: Option<usize>,
    pub(crate) label: Option<usize>,
    pub(crate) weight: Option<usize>,
    /// The unused columns, with their names.
    pub(crate) others: Vec<(usize, String)>,
}

impl Roles {
    #[inline]
    pub(crate) fn takes(&self, place: usize) -> bool {
        [self.id, self.label, self.weight].contains(&Some(place))
    }
}

impl Shape {
    pub(super) fn format(&self) -> Format {
        match self {
            Self::Column(_) => Format::Column,
            Self::Wide(_) => Format::Wide,
            Self::Events { .. } => Format::Events,
            Self::Spells { .. } => Format::Spells,
        }
    }

    pub(super) fn token_columns(&self) -> RangeInclusive<usize> {
        match *self {
            Self::Wide(ref range) => range.clone(),
            Self::Column(place)
            | Self::Events { event: place, .. }
            | Self::Spells { state: place, .. } => place..=place,
        }
    }

    /// The columns that every row must reach.
    pub(super) fn columns(&self) -> Vec<usize> {
        match *self {
            Self::Column(place) => vec![place],
            Self::Wide(_) => Vec::new(),
            Self::Events { event, time, lifecycle } => {
                [Some(event), time, lifecycle].into_iter().flatten().collect()
            }
            Self::Spells { state, begin, end } => vec![state, begin, end],
        }
    }

    pub(super) fn description(&self, head: &Head) -> String {
        let name = |place| match head.header {
            Some(_) => quoted(&head.name(place)),
            None => head.name(place),
        };
        match *self {
            Self::Column(place) => format!("a sequence in each cell of column {}", name(place)),
            Self::Wide(ref range) => {
                let last = head.width.saturating_sub(1).min(*range.end());
                format!(
                    "a wide table with states in columns {} to {}",
                    name(*range.start()),
                    name(last)
                )
            }
            Self::Events { event, time, .. } => {
                let order =
                    time.map_or("in file order".into(), |time| format!("sorted by {}", name(time)));
                format!("an event log of {}, {order}", name(event))
            }
            Self::Spells { state, begin, end } => {
                format!("spells of {} from {} to {}", name(state), name(begin), name(end))
            }
        }
    }
}

/// Finds the columns, and records in `options` those of an earlier layout that are present.
pub(super) fn plan(head: &Head, options: &mut Options) -> Result<(Shape, Roles)> {
    let earlier = options.earlier().cloned().unwrap_or_default();
    let role = |flag: &str, given: &mut Option<String>, earlier: Option<String>| match (
        &*given, earlier,
    ) {
        (Some(name), _) if flag == "label" && Collector::is_file_label(name) => head.by_name(name),
        (Some(name), _) => head.needed(flag, name).map(Some),
        (None, Some(name)) => {
            let is_row_names = flag == "id" && name == "1" && head.has_row_names();
            let place = if is_row_names { Some(0) } else { head.column(&name)? };
            *given = place.and(Some(name));
            Ok(place)
        }
        (None, None) => Ok(None),
    };
    let id = match &options.case {
        Some(case) => Some(head.needed("case", case)?),
        // pandas also calls its second column of states "1".
        None if head.has_row_names() && options.id.as_deref() == Some("1") => Some(0),
        None => role("id", &mut options.id, earlier.id)?,
    };
    let label = role("label", &mut options.label, earlier.label)?;
    let weight = role("weight", &mut options.weight, earlier.weight)?;
    let lifecycle = role("lifecycle", &mut options.lifecycle, earlier.lifecycle)?;
    let is_by_row = !matches!(options.table_format()?, Format::Events | Format::Spells);
    let is_named = |name: &&str| head.column(name).is_ok_and(|place| place == Some(0));
    let has_row_names = head.has_row_names() && !options.column_names().iter().any(is_named);
    let row_names = (is_by_row && has_row_names).then_some(0);
    let id = id.or(row_names);
    let mut roles = Roles { id, label, weight, others: Vec::new() };

    let optional = |flag: &str, name: &Option<String>| {
        name.as_ref().map(|name| head.needed(flag, name)).transpose()
    };
    let absent = |flag: &str| suggest::refusal(head, &format!("this layout also needs --{flag}"));
    let needed =
        |flag: &str, name: &Option<String>| optional(flag, name)?.ok_or_else(|| absent(flag));
    let shape = match (options.table_format()?, &options.states) {
        (Format::Events, _) if id.is_none() => return Err(absent("case")),
        (Format::Spells, _) if id.is_none() => return Err(absent("id")),
        (Format::Events, _) => {
            let event = needed("event", &options.event)?;
            let lifecycle = lifecycle.or_else(|| lifecycle_column(head, event));
            Shape::Events { event, time: optional("time", &options.time)?, lifecycle }
        }
        (Format::Spells, _) => Shape::Spells {
            state: needed("state", &options.event)?,
            begin: needed("begin", &options.begin)?,
            end: needed("end", &options.end)?,
        },
        (Format::Column, _) => Shape::Column(needed("sequence", &options.sequence)?),
        (_, Some(range)) => Shape::Wide(head.range(range)?),
        (format, None) => plain_shape(head, &roles, row_names, format, earlier.format)?,
    };
    if let Shape::Wide(range) = &shape {
        refuse_text_order(head, *range.start())?;
    }
    let used = shape.columns();
    let is_used = |place: &usize| {
        roles.takes(*place)
            || used.contains(place)
            || matches!(&shape, Shape::Wide(range) if range.contains(place))
    };
    let name = |place: usize| match head.header.map_or("", |header| header.get(place)) {
        "" => format!("column {}", place + 1),
        name => name.to_owned(),
    };
    roles.others =
        (0..head.width).filter(|place| !is_used(place)).map(|place| (place, name(place))).collect();
    Ok((shape, roles))
}

/// A pivot sorts its columns as text, which would shuffle every sequence or cut it short.
fn refuse_text_order(head: &Head, first: usize) -> Result<()> {
    let Some(header) = head.header else { return Ok(()) };
    let series = names::series(header.get(first));
    let in_series = |name: &&str| series.is_some() && names::series(name) == series;
    let names: Vec<&str> = header.iter().skip(first).take_while(in_series).collect();
    if names::is_sorted_as_text(&names) {
        let message = format!(
            "the columns from {} are sorted as text, as in t1, t10, t2; put them in order of time",
            quoted(names[0])
        );
        return Err(Error::at(header.line, message));
    }
    Ok(())
}

/// The layout of a table for which no flag names one.
fn plain_shape(
    head: &Head,
    roles: &Roles,
    row_names: Option<usize>,
    asked: Format,
    earlier: Option<Format>,
) -> Result<Shape> {
    let is_blank = |place: usize| {
        head.header.is_none_or(|header| header.get(place).is_empty())
            && head.values(place).next().is_none()
    };
    let free: Vec<usize> = (row_names.map_or(0, |_| 1)..head.width)
        .filter(|&place| !roles.takes(place) && !is_blank(place))
        .collect();
    let is_wide = asked == Format::Wide || earlier == Some(Format::Wide);
    let trusted =
        asked == Format::Wide || is_wide && head.header.is_none() && head.body.len() < FEW_ROWS;
    let doubt = |place: usize, what: &str| {
        let problem = format!(
            "the layout is not plain from the file: column {} {what}",
            quoted(&head.name(place))
        );
        Err(suggest::refusal(head, &problem))
    };
    match free[..] {
        [] => Err(suggest::refusal(head, "no column is left for the sequences")),
        [only] if !is_wide => Ok(Shape::Column(only)),
        [first, .., last] | [first @ last] => {
            if let Some(id) =
                [first, last].into_iter().find(|&place| suggest::holds_ids(head, place))
            {
                doubt(id, "looks like ids, not states")
            } else if !trusted && let Some(odd) = suggest::odd_column(head, &free) {
                doubt(odd, "does not look like one of a series of states")
            } else {
                // Empty columns before the first state are a margin if they have no name.
                Ok(Shape::Wide(if head.header.is_some() {
                    first..=last
                } else {
                    first..=usize::MAX
                }))
            }
        }
    }
}

/// A column that is named for the lifecycle, or holds only its stages.
fn lifecycle_column(head: &Head, event: usize) -> Option<usize> {
    (0..head.width).filter(|&place| place != event).find(|&place| {
        let stages = head.values(place).map(Stage::named);
        names::folded(&head.name(place)).collect::<String>().contains("lifecycle")
            || stages.clone().all(|stage| stage.is_some())
                && [Stage::Start, Stage::Complete]
                    .iter()
                    .all(|&one| stages.clone().any(|stage| stage == Some(one)))
    })
}
