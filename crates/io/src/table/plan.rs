//! Gives each column of a table its role.

use std::collections::{HashMap, HashSet};

use super::header::Head;
use super::states::{self, States};
use super::{Row, names, suggest};
use crate::collector::Collector;
use crate::error::quoted;
use crate::events::{Stage, Timing};
use crate::{Error, Format, Options, Result};

/// Below this many rows, a table laid out as a model's was is not doubted for its values.
const FEW_ROWS: usize = 8;

/// The places of the columns that hold the tokens.
#[derive(Clone)]
pub(crate) enum Shape {
    Column(usize),
    Wide(States),
    Events { event: usize, time: Timing, lifecycle: Option<usize> },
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

    /// The row's cells that hold tokens, in a table whose first rows have `width` columns.
    #[inline]
    pub(super) fn tokens<'a>(&self, row: Row<'a>, width: usize) -> impl Iterator<Item = &'a str> {
        let (states, cell) = match *self {
            Self::Wide(ref states) => (Some(states.of(row, width)), None),
            Self::Column(place)
            | Self::Events { event: place, .. }
            | Self::Spells { state: place, .. } => (None, Some(row.get(place))),
        };
        cell.into_iter().chain(states.into_iter().flatten()).filter(|cell| !cell.is_empty())
    }

    /// The columns that every row must reach.
    pub(super) fn columns(&self) -> Vec<usize> {
        match *self {
            Self::Column(place) => vec![place],
            Self::Wide(_) => Vec::new(),
            Self::Events { event, ref time, lifecycle } => {
                time.columns().chain([event]).chain(lifecycle).collect()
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
            Self::Wide(States { ref places, .. }) => {
                let [first, last] =
                    [places.first(), places.last()].map(|end| name(*end.unwrap_or(&0)));
                format!("a wide table with states in columns {first} to {last}")
            }
            Self::Events { event, ref time, .. } => {
                format!("an event log of {}, {}", name(event), time.description(head))
            }
            Self::Spells { state, begin, end } => {
                format!("spells of {} from {} to {}", name(state), name(begin), name(end))
            }
        }
    }
}

/// Finds the columns, and records in `options` those of an earlier layout that are present.
pub(super) fn plan(head: &Head, given: &Options, options: &mut Options) -> Result<(Shape, Roles)> {
    let earlier = options.earlier().cloned().unwrap_or_default();
    let role = |flag: &str, now: &mut Option<String>, before: Option<String>| match (&*now, before)
    {
        (Some(name), _) if flag == "label" && Collector::is_file_label(name) => head.by_name(name),
        (Some(name), _) => head.needed(flag, name).map(Some),
        (None, Some(name)) => {
            let place = earlier_role(head, flag, &name, given)?;
            *now = place.and(Some(name));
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
            let lifecycle = match lifecycle {
                None => lifecycle_column(head, id.unwrap_or(0), event, options)?,
                given => given,
            };
            let taken = [id, label, weight, lifecycle, Some(event)];
            let time = Timing::find(head, options.time.as_deref(), &taken)?;
            Shape::Events { event, time, lifecycle }
        }
        (Format::Spells, _) => Shape::Spells {
            state: needed("state", &options.event)?,
            begin: needed("begin", &options.begin)?,
            end: needed("end", &options.end)?,
        },
        (Format::Column, _) => Shape::Column(needed("sequence", &options.sequence)?),
        (format, range) => match &options.like {
            Some(like) if given.states.is_none() => match states::remembered(head, like)? {
                Some(states) => Shape::Wide(states),
                None => {
                    let shape = wide_or_plain(head, &roles, row_names, format, options)?;
                    if let Shape::Wide(states) = &shape {
                        states::check_like(head, states, like)?;
                    }
                    shape
                }
            },
            Some(like) if let Some(range) = range => {
                let mut states = states::named(head, range, &roles)?;
                states.follow(head, like);
                Shape::Wide(states)
            }
            _ => wide_or_plain(head, &roles, row_names, format, options)?,
        },
    };
    name_numbered_columns(head, options);
    let mut used = HashSet::<usize>::from_iter(shape.columns());
    if let Shape::Wide(states) = &shape {
        states.question.as_ref().map_or(Ok(()), |question| Err(Error::new(question)))?;
        used.extend(&states.places);
    }
    let is_used = |place: &usize| roles.takes(*place) || used.contains(place);
    let name = |place: usize| match head.header.map_or("", |header| header.get(place)) {
        "" => format!("column {}", place + 1),
        name => name.to_owned(),
    };
    roles.others =
        (0..head.width).filter(|place| !is_used(place)).map(|place| (place, name(place))).collect();
    Ok((shape, roles))
}

/// The place of the column that had a role in a model's data, if this file has it too.
fn earlier_role(head: &Head, flag: &str, name: &str, given: &Options) -> Result<Option<usize>> {
    if flag == "id" && name == "1" && head.has_row_names() {
        return Ok(Some(0));
    } else if let Some(place) = head.by_name(name)? {
        return Ok(Some(place));
    }
    // A number fits any file, so it does not show that the column is there.
    let earlier = given.earlier().filter(|_| given.states.is_none() && given.sequence.is_none());
    let place = head.column(name)?.filter(|_| earlier.is_some());
    let is_wide = earlier.is_some_and(|earlier| earlier.format == Some(Format::Wide));
    match place {
        Some(place) if is_wide && suggest::shares_values(head, place) => Err(Error::new(format!(
            "column {name} held the {flag} in the model's data, but here it looks like states; \
             add --{flag} {name}, or name the states, as in --states 1.."
        ))),
        Some(place)
            if is_wide
                && head.header.is_some_and(|header| names::series(header.get(place)).is_some()) =>
        {
            Ok(None)
        }
        place => Ok(place),
    }
}

/// Puts names in the place of numbers, so that a model finds its columns wherever they stand.
fn name_numbered_columns(head: &Head, options: &mut Options) {
    let Options { id, label, weight, sequence, case, event, time, begin, end, lifecycle, .. } =
        options;
    for column in [id, label, weight, sequence, case, event, time, begin, end, lifecycle] {
        let Some((header, given)) = head.header.zip(column.as_mut()) else { continue };
        if let (Ok(None), Ok(Some(place))) = (head.by_name(given), head.column(given))
            && !(place == 0 && head.has_row_names())
            && head.by_name(header.get(place)).is_ok_and(|found| found == Some(place))
        {
            *given = header.get(place).to_owned();
        }
    }
}

/// The layout of a table whose states are given, or for which no flag names one.
fn wide_or_plain(
    head: &Head,
    roles: &Roles,
    row_names: Option<usize>,
    asked: Format,
    options: &Options,
) -> Result<Shape> {
    if let Some(range) = &options.states {
        return states::named(head, range, roles).map(Shape::Wide);
    }
    let earlier = options.earlier().and_then(|earlier| earlier.format);
    let free: Vec<usize> = (row_names.map_or(0, |_| 1)..head.width)
        .filter(|&place| !roles.takes(place) && !head.is_blank(place))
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
                let last = if head.header.is_some() { last } else { usize::MAX };
                states::by_place(head, first, last, roles).map(Shape::Wide)
            }
        }
    }
}

/// A column that is named for the lifecycle, or holds only its stages.
fn lifecycle_column(
    head: &Head,
    case: usize,
    event: usize,
    options: &Options,
) -> Result<Option<usize>> {
    let is_named =
        |place: usize| names::folded(&head.name(place)).collect::<String>().contains("lifecycle");
    let holds_stages = |place: usize| {
        let stages = head.values(place).map(Stage::named);
        stages.clone().all(|stage| stage.is_some())
            && [Stage::Start, Stage::Complete]
                .iter()
                .all(|&one| stages.clone().any(|stage| stage == Some(one)))
    };
    let found =
        (0..head.width).find(|&place| place != event && (is_named(place) || holds_stages(place)));
    let is_settled = options.all_events || options.like.is_some();
    match found {
        Some(place)
            if !is_settled && !is_named(place) && pairs_badly(head, [case, event, place]) =>
        {
            Err(Error::new(format!(
                "column {} holds starts and ends, but they often do not pair up; add --lifecycle {} \
                 to count a start and its end as one event, or --all-events to keep every event",
                quoted(&head.name(place)),
                place + 1
            )))
        }
        found => Ok(found),
    }
}

/// Whether events would be merged, although over a tenth of the ends have no start in their case.
/// Activities that never start are instants, and do not count.
fn pairs_badly(head: &Head, [case, event, stage]: [usize; 3]) -> bool {
    let mut counts: HashMap<(&str, &str), [usize; 3]> = HashMap::new();
    for row in head.body {
        if let Some(stage) = Stage::named(row.get(stage)) {
            counts.entry((row.get(case), row.get(event))).or_default()[stage as usize] += 1;
        }
    }
    let [end, start, other] = [Stage::Complete, Stage::Start, Stage::Other].map(|one| one as usize);
    let started: HashSet<&str> =
        counts.iter().filter(|(_, count)| count[start] > 0).map(|(key, _)| key.1).collect();
    let lasting = counts.iter().filter(|(key, _)| started.contains(key.1));
    let ends: usize = lasting.map(|(_, count)| count[end]).sum();
    let pairs: usize = counts.values().map(|count| count[start].min(count[end])).sum();
    10 * pairs < 9 * ends && (pairs > 0 || counts.values().any(|count| count[other] > 0))
}
