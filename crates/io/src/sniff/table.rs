//! Gives each column of a table its role.

use std::collections::{HashMap, HashSet};

use seqlore_core::{Setting, message};

use super::header::{Head, SAMPLE_ROWS};
use super::{Known, cut, refuse_unused, states, timing};
use crate::cell::guard::unguarded;
use crate::cell::names::folded;
use crate::cell::number::is_number;
use crate::cell::series;
use crate::cell::spelling::is_absent;
use crate::cell::stage::Stage;
use crate::error::error;
use crate::options::is_file_label;
use crate::plan::{Body, Events, Lifecycle, Plan, Roles, Spells, TableShape};
use crate::report::Report;
use crate::source::{Form, Row, Rows};
use crate::{Format, Options, Result};

/// The plan for the table that begins with `first`.
pub(crate) fn table(
    first: &Rows,
    form: &Form,
    known: &Known,
    report: &mut Report,
) -> Result<Plan<TableShape>> {
    let (given, sample) = (known.given, first.iter().take(SAMPLE_ROWS).collect::<Vec<Row>>());
    let mut options = Options { delimiter: form.delimiter, ..given.filled_in(Format::Table) };
    options.header = form.is_frame.then_some(true).or(options.header);
    let head = Head::find(&sample, &options)?;
    let rows_above = sample.len() - head.body.len();
    let mut roles = roles(&head, given, &mut options)?;
    let free: Vec<usize> = (0..head.width)
        .filter(|&place| {
            !(roles.takes(place)
                || head.is_blank(place)
                || place == 0 && has_row_names(&head, &options))
        })
        .collect();
    let was_wide = options.earlier().is_some_and(|earlier| earlier.format == Some(Format::Wide));
    let format = match options.table_format()? {
        Format::Table if free.len() == 1 && !was_wide => Format::Column,
        Format::Table => Format::Wide,
        format => format,
    };
    let absent = |option| head.refusal(message!("this layout also needs ", Setting::named(option)));
    let several = |option, name: &Option<String>| {
        head.several(option, name.as_ref().ok_or_else(|| absent(option))?)
    };
    let one = |option, name: &Option<String>| {
        head.needed(option, name.as_ref().ok_or_else(|| absent(option))?)
    };
    let body = match format {
        Format::Events if roles.id.is_none() => return Err(absent("case")),
        Format::Spells if roles.id.is_none() => return Err(absent("id")),
        Format::Events => {
            let names = several("event", &options.event)?;
            let lifecycle = lifecycle(&head, &names, given, &mut options)?;
            let taken = |place| roles.takes(place) || names.contains(&place);
            Body::Events(Events { timing: timing::of(&head, &options, taken)?, names, lifecycle })
        }
        Format::Spells => {
            let names = several("event", &options.event)?;
            let (begin, end) = (one("begin", &options.begin)?, one("end", &options.end)?);
            Body::Spells(Spells {
                names,
                begin,
                end,
                notation: timing::notation(&head, begin, &options)?,
            })
        }
        Format::Column => {
            let place = match free[..] {
                [only] if options.sequence.is_none() => only,
                _ => one("sequence", &options.sequence)?,
            };
            let cells = first.iter().skip(rows_above).map(|row| unguarded(row.get(place)));
            // A number with an exponent has lost its digits, and says nothing of the others.
            let is_lost = |cell: &str| cell.contains("E+") && is_number(cell);
            let cells: Vec<&str> =
                cells.filter(|cell| !is_absent(cell, &options) && !is_lost(cell)).collect();
            Body::Column { place, cut: cut::of(&cells, known, &mut options, report)? }
        }
        _ => Body::Wide(states::find(&head, &roles, &free, given, &options, report)?),
    };
    refuse_unused(given, format)?;
    if given.sheet.is_some() && form.delimiter.is_some() {
        return Err(crate::Error::new(message!(
            "this is no workbook; leave out ",
            Setting::named("sheet")
        )));
    }
    let used: HashSet<usize> = body.columns().into_iter().collect();
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for place in (0..head.width).filter(|place| !used.contains(place)) {
        let title = head.title(place);
        let name =
            if title.is_empty() { format!("column {}", place + 1) } else { title.to_owned() };
        if !roles.takes(place) {
            let repeat = *repeats.entry(name.clone()).and_modify(|seen| *seen += 1).or_insert(0);
            roles.others.push((place, (name, repeat)));
        }
    }
    describe(&head, form, &body, &roles, report);
    report.count(
        "rows above the table that were passed over",
        rows_above - usize::from(head.header.is_some()),
    );
    name_numbered_columns(&head, &mut options);
    (options.format, options.header) = (Some(format), Some(head.header.is_some()));
    let header = head.header.iter().flat_map(|header| header.iter()).map(str::to_owned).collect();
    Ok(Plan { shape: TableShape { header, rows_above, width: head.width, roles, body }, options })
}

/// Whether the first column holds the names of rows, and no option gives it another use.
fn has_row_names(head: &Head, options: &Options) -> bool {
    let Options { sequence, label, weight, states, .. } = options;
    let is_first = |list: &String| {
        list.split(['.', ',']).any(|name| head.column(name).is_ok_and(|place| place == Some(0)))
    };
    head.has_row_names() && ![sequence, label, weight, states].into_iter().flatten().any(is_first)
}

fn roles(head: &Head, given: &Options, options: &mut Options) -> Result<Roles> {
    let earlier = options.earlier().cloned().unwrap_or_default();
    let mut id = match &options.case {
        Some(case) => Some(head.needed("case", case)?),
        // pandas also calls its second column of states "1".
        None if head.has_row_names() && options.id.as_deref() == Some("1") => Some(0),
        None => role(head, "id", &mut options.id, earlier.id, given)?,
    };
    let label = role(head, "label", &mut options.label, earlier.label, given)?;
    let weight = role(head, "weight", &mut options.weight, earlier.weight, given)?;
    let is_by_row = !matches!(options.table_format()?, Format::Events | Format::Spells);
    id = id.or((is_by_row && has_row_names(head, options)).then_some(0));
    Ok(Roles { id, label, weight, others: Vec::new() })
}

/// The place of the column that an option names `now`, or else of the one that it named `before`
/// in a model's data, if this file has that too. The option then names it again.
fn role(
    head: &Head,
    option: &'static str,
    now: &mut Option<String>,
    before: Option<String>,
    given: &Options,
) -> Result<Option<usize>> {
    let name = match (&*now, before) {
        (Some(name), _) if option == "label" && is_file_label(name) => return head.by_name(name),
        (Some(name), _) => return head.needed(option, name).map(Some),
        (None, None) => return Ok(None),
        (None, Some(name)) => name,
    };
    let was_wide = given.earlier().is_some_and(|earlier| earlier.format == Some(Format::Wide));
    let place = match (head.by_name(&name)?, head.column(&name)?) {
        _ if option == "id" && name == "1" && head.has_row_names() => Some(0),
        (Some(place), _) => Some(place),
        // A number fits any file, so it does not show that the column is there.
        _ if given.states.is_some() || given.sequence.is_some() => None,
        (_, Some(place)) if was_wide && holds_states(head, place) => {
            let question = error!(
                "column {name} held the {option} in the model's data, but here looks like states"
            );
            return Err(question.offer(option, &name, "").offer(
                "states",
                "1..",
                "or whichever they are",
            ));
        }
        (_, Some(place)) if was_wide && series::family(head.title(place)).is_some() => None,
        (_, place) => place,
    };
    *now = place.and(Some(name));
    Ok(place)
}

fn holds_states(head: &Head, place: usize) -> bool {
    head.values(place).next().is_some()
        && !states::apart(head, &Vec::from_iter(0..head.width)).contains(&place)
}

/// The column that is given or named for the lifecycle, or else one that holds only its stages.
fn lifecycle(
    head: &Head,
    names: &[usize],
    given: &Options,
    options: &mut Options,
) -> Result<Option<Lifecycle>> {
    let before = options.earlier().and_then(|earlier| earlier.lifecycle.clone());
    let chosen = role(head, "lifecycle", &mut options.lifecycle, before, given)?;
    let free = || (0..head.width).filter(|place| !names.contains(place));
    let is_named =
        |place: &usize| folded(head.title(*place)).collect::<String>().contains("lifecycle");
    if let Some(place) = chosen.or_else(|| free().find(is_named)) {
        return Ok(Some(Lifecycle { place, is_sure: true }));
    }
    // The first rows may hold only starts, so the whole column must settle it.
    let stages = |place: usize| head.values(place).map(Stage::named);
    let mut found: Vec<usize> = free().filter(|&place| stages(place).next().is_some()).collect();
    found.retain(|&place| stages(place).all(|stage| stage.is_some()));
    found.sort_by_key(|&place| !stages(place).any(|stage| stage == Some(Stage::Start)));
    Ok(found.first().map(|&place| Lifecycle { place, is_sure: false }))
}

/// Puts names in the place of numbers, so that a model finds its columns wherever they stand.
fn name_numbered_columns(head: &Head, options: &mut Options) {
    let Options { id, label, weight, sequence, case, event, time, begin, end, lifecycle, .. } =
        options;
    for given in [id, label, weight, sequence, case, event, time, begin, end, lifecycle]
        .into_iter()
        .flatten()
    {
        if let (Ok(None), Ok(Some(place))) = (head.by_name(given), head.column(given))
            && !(place == 0 && head.has_row_names())
            && head.by_name(head.title(place)).is_ok_and(|found| found == Some(place))
        {
            *given = head.title(place).to_owned();
        }
    }
}

fn describe(head: &Head, form: &Form, body: &Body, roles: &Roles, report: &mut Report) {
    let name = |place: usize| head.shown(&[place]);
    report.describe(match body {
        Body::Column { place, .. } => format!("a sequence in each cell of column {}", name(*place)),
        Body::Wide(states) => {
            let [first, last] =
                [states.places.first(), states.places.last()].map(|end| name(*end.unwrap_or(&0)));
            format!("a wide table with states in columns {first} to {last}")
        }
        Body::Events(Events { names, timing, .. }) => {
            let key = timing.key.as_ref().map(|key| head.shown(&key.columns()));
            let order = key.map_or("in file order".into(), |key| format!("sorted by {key}"));
            format!("an event log of {}, {order}", head.shown(names))
        }
        Body::Spells(Spells { names, begin, end, .. }) => {
            format!("spells of {} from {} to {}", head.shown(names), name(*begin), name(*end))
        }
    });
    report.describe(&form.description);
    report.describe(
        head.header.map_or("no header".into(), |row| format!("a header on line {}", row.line)),
    );
    for (role, place) in [("ids", roles.id), ("weights", roles.weight)] {
        match place {
            Some(0) if head.has_row_names() => {
                report.describe(format!("{role} from the row names"))
            }
            Some(place) => report.describe(format!("{role} from {}", name(place))),
            None => {}
        }
    }
}
