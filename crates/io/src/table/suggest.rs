//! Tells whether a table is plainly wide, and suggests the flags for one that is not.

use std::collections::{HashMap, HashSet};

use super::header::Head;
use super::names::{self, is_one_of};
use super::series;
use super::timing;
use crate::Error;
use crate::error::quoted;
use crate::numbers::whole_number;

const LISTED_COLUMNS: usize = 40;

/// The first of `columns` that does not look like one of the states.
pub(super) fn odd_column(head: &Head, columns: &[usize]) -> Option<usize> {
    if let Some(header) = head.header {
        let series = |place: usize| names::series(header.get(place));
        let middle = series(columns[columns.len() / 2]);
        if let Some(&odd) =
            columns.iter().find(|&&place| middle.is_none() || series(place) != middle)
        {
            return Some(odd);
        }
        let mut names: Vec<&str> = columns.iter().map(|&place| header.get(place)).collect();
        if names::counts_up(&names) {
            return None;
        }
        names.reverse();
        if names::counts_up(&names) {
            return Some(columns[1]);
        }
    }
    let homes = homes(head, columns);
    columns.iter().copied().find(|&place| {
        let (own, count) = own_values(head, place, &homes);
        // Late columns hold a few long rows, whose states may well be rare.
        count > 1 && 2 * count > head.body.len() && 4 * own > 3 * count
    })
}

/// The only one of `columns` that holds each value, or `None` if several do.
fn homes<'a>(head: &Head<'a>, columns: &[usize]) -> HashMap<&'a str, Option<usize>> {
    let mut homes = HashMap::new();
    for &place in columns {
        for value in head.values(place).map(whole_number) {
            let home = homes.entry(value).or_insert(Some(place));
            *home = home.filter(|&home| home == place);
        }
    }
    homes
}

/// How many of a column's values no other column holds, and how many it has.
fn own_values(head: &Head, place: usize, homes: &HashMap<&str, Option<usize>>) -> (usize, usize) {
    let values = head.values(place).map(whole_number);
    (values.clone().filter(|value| homes[value].is_some()).count(), values.count())
}

/// Whether many of a column's values are found in the other columns too, as states are.
pub(super) fn shares_values(head: &Head, place: usize) -> bool {
    let (own, count) = own_values(head, place, &homes(head, &Vec::from_iter(0..head.width)));
    4 * own < 3 * count
}

/// Whether a column is named as ids are, or numbers the rows.
pub(super) fn holds_ids(head: &Head, place: usize) -> bool {
    let values: Vec<&str> = head.values(place).collect();
    let all_differ = values.iter().collect::<HashSet<_>>().len() == head.body.len();
    let others = || (0..head.width).filter(move |&other| other != place);
    let others_repeat = || {
        others()
            .take(3)
            .all(|other| head.values(other).collect::<HashSet<_>>().len() < values.len())
    };
    match head.header.map(|header| header.get(place)) {
        Some(name) if names::is_id(name) => true,
        Some(name) if names::series(name).is_some() => false,
        _ => {
            all_differ
                && values.len() > 2
                && (names::counts_up(&values) || values.len() > 7 && others_repeat())
        }
    }
}

/// The longest run of columns that share values, and a series of names, with their neighbours.
fn state_columns(head: &Head) -> Option<(usize, usize)> {
    let goes_on = |&before: &usize, &place: &usize| {
        let earlier: HashSet<&str> = head.values(before).collect();
        let shared = head.values(place).filter(|value| earlier.contains(value)).count();
        let series = |place| head.header.and_then(|header| names::series(header.get(place)));
        let in_series = series(place).is_some() && series(place) == series(before);
        in_series
            || series(place) == series(before)
                && 2 * shared >= head.values(place).count()
                && !holds_ids(head, before)
    };
    let places: Vec<usize> = (0..head.width).collect();
    let is_named = |run: &[usize]| {
        head.header.is_some_and(|header| names::series(header.get(run[0])).is_some())
    };
    let run = places
        .chunk_by(goes_on)
        .filter(|run| run.len() > 1)
        .max_by_key(|run| (is_named(run), run.len()))?;
    let names: Vec<&str> =
        head.header.iter().flat_map(|header| run.iter().map(|&place| header.get(place))).collect();
    match series::in_order(&names).filter(|_| !series::rises(&names)) {
        Some(order) => Some((run[order[0]], run[order[order.len() - 1]])),
        None => Some((run[0], run[run.len() - 1])),
    }
}

/// A name as a shell needs it.
pub(super) fn shell(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "._:,-".contains(letter));
    if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

fn flags(head: &Head) -> Option<String> {
    let find = |test: &dyn Fn(&str) -> bool| head.header?.iter().position(test);
    let named = |usual: &[&str]| find(&|name| is_one_of(name, usual));
    let first = usize::from(head.has_row_names());
    let id = (first..head.width.min(3)).find(|&place| holds_ids(head, place)).or(named(names::IDS));
    let (case, event) = (named(names::CASES).or(id), named(names::EVENTS));
    let time = find(&|name| names::TIMES.iter().any(|time| name.to_lowercase().contains(time)));
    let (begin, end) = (named(names::BEGINS), named(names::ENDS));
    let spaced = || {
        (0..head.width).rfind(|&place| {
            2 * head.values(place).filter(|cell| crate::split::has_separator(cell)).count()
                > head.body.len()
        })
    };
    let (mut states, mut sorted) = (None, None);
    let mut columns = if let Some(sequence) = named(names::SEQUENCES) {
        vec![("sequence", Some(sequence)), ("id", id)]
    } else if case.and(event).and(begin).and(end).is_some() {
        vec![("id", case), ("begin", begin), ("end", end), ("state", event)]
    } else if case.and(event).is_some() {
        sorted = timing::suggestion(head, &[case, event]).map(|time| format!("--time {time}"));
        vec![("case", case), ("event", event)]
    } else if let Some((first, last)) = state_columns(head) {
        states = Some(format!(
            "--states {}",
            shell(&format!("{}..{}", head.name(first), head.name(last)))
        ));
        vec![("id", id.filter(|id| !(first..=last).contains(id)))]
    } else {
        vec![
            ("sequence", Some(spaced().filter(|&place| ![time, id].contains(&Some(place)))?)),
            ("id", id),
        ]
    };
    columns.push(("label", named(names::LABELS)));
    let flags = columns
        .into_iter()
        .filter_map(|(flag, place)| Some(format!("--{flag} {}", shell(&head.name(place?)))));
    Some(states.into_iter().chain(flags).chain(sorted).collect::<Vec<_>>().join(" "))
}

/// An error that states `problem`, lists the columns and says which flags to give.
pub(super) fn refusal(head: &Head, problem: &str) -> Error {
    let shown = head.header.or(head.body.first().copied());
    let mut cells: Vec<String> = shown.iter().flat_map(|row| row.iter()).map(quoted).collect();
    if cells.len() > LISTED_COLUMNS {
        let hidden = cells.len() - LISTED_COLUMNS;
        cells.splice(LISTED_COLUMNS - 5..cells.len() - 5, [format!("… {hidden} more …")]);
    }
    let listing = match head.header {
        Some(_) => "The columns are",
        None => {
            "If this is not a table, add --format lines. Otherwise give columns by number from 1; the first row is"
        }
    };
    let guess = flags(head).map_or(String::new(), |flags| format!("\nPerhaps: {flags}"));
    let error = Error::new(format!(
        "{problem}.\n{listing} {}.\nName the layout with --sequence COL, --states FIRST..LAST, \
         --case COL --event COL --time COL, or --id COL --begin COL --end COL --state COL.{guess}",
        cells.join(", ")
    ));
    shown.into_iter().fold(error, |error, row| error.on_line(row.line))
}
