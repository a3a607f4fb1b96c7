//! Finds a table's header, and its columns by name or number.

use std::collections::HashSet;

use super::names::{self, is_usual_name, same_name};
use super::{Row, suggest};
use crate::collector::Collector;
use crate::error::{quoted, title_or_data};
use crate::numbers::{is_number, whole_number};
use crate::{Error, Options, Result, split};

/// How far down the header may be.
pub(super) const TITLE_ROWS: usize = 50;

/// The rows that are enough to tell what a column holds.
pub(super) const AMPLE_ROWS: usize = 20;

/// The first rows of a table, with the header told from the body.
pub(super) struct Head<'a> {
    pub(super) header: Option<Row<'a>>,
    pub(super) body: &'a [Row<'a>],
    /// The number of columns.
    pub(super) width: usize,
}

impl<'a> Head<'a> {
    /// `names` are the columns that are needed, and `hoped` those that may be absent.
    pub(super) fn find(rows: &'a [Row<'a>], options: &Options, hoped: &[&str]) -> Result<Self> {
        let mut names = options.column_names();
        names.retain(|name| name.parse::<usize>().is_err() && !Collector::is_file_label(name));
        let named = |row: &Row| {
            let is_here = |name: &&&str| {
                name.parse::<usize>().is_err() && row.iter().any(|cell| same_name(cell, name))
            };
            names.iter().chain(hoped).filter(is_here).count()
        };
        let top = &rows[..rows.len().min(TITLE_ROWS)];
        let most_named = top.iter().map(named).max().filter(|&most| most > 0);
        let widest = top.iter().map(|row| row.filled().count()).max().unwrap_or(0);
        let is_full =
            |row: &Row| 2 * row.filled().count() > widest && !row.get(0).starts_with("# ");
        let place = match most_named {
            Some(most) => (top.iter().position(|row| named(row) == most && is_full(row)))
                .or_else(|| top.iter().position(|row| named(row) == most)),
            None => top.iter().position(is_full),
        };
        let place = place.unwrap_or(0);
        let has_header = match options.header {
            Some(has_header) => has_header,
            None if most_named.is_some() || !names.is_empty() => true,
            None => match is_header(rows[place], &rows[place + 1..]) {
                Some(has_header) => has_header,
                None if place > 0 => false,
                None => options.earlier().and_then(|earlier| earlier.header).ok_or_else(|| {
                    let message =
                        "this row could be column names or data; add --header or --no-header";
                    Error::at(rows[0].line, message)
                })?,
            },
        };
        if !has_header && options.header.is_none() && options.like.is_none() && is_title(rows) {
            return Err(title_or_data(rows[0].line, "--no-header"));
        }
        let (header, body) =
            if has_header { (Some(rows[place]), &rows[place + 1..]) } else { (None, rows) };
        let longest = body.iter().map(|row| row.len()).max().unwrap_or(0);
        // A last column may have values but no name.
        let width = header.map_or(longest, |header| header.len().max(longest.min(header.written)));
        Ok(Self { header, body, width })
    }

    /// The column's name, or its number if it has none.
    pub(super) fn name(&self, place: usize) -> String {
        let name = self.header.map_or("", |header| header.get(place));
        if name.is_empty() { (place + 1).to_string() } else { name.to_owned() }
    }

    /// The cells of a column that are not empty.
    pub(super) fn values(&self, place: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.body.iter().map(move |row| row.get(place)).filter(|cell| !cell.is_empty())
    }

    /// Whether a column has neither a name nor a value.
    pub(super) fn is_blank(&self, place: usize) -> bool {
        self.header.is_none_or(|header| header.get(place).is_empty())
            && self.values(place).next().is_none()
    }

    /// Whether the first column is the unnamed one that R and pandas write.
    pub(super) fn has_row_names(&self) -> bool {
        self.header.is_some_and(|header| names_rows(header, self.body))
    }

    pub(super) fn by_name(&self, name: &str) -> Result<Option<usize>> {
        let Some(header) = self.header else { return Ok(None) };
        let tests: [fn(&str, &str) -> bool; 2] = [|one, other| one == other, same_name];
        for is_same in tests {
            let mut found = header.filled().filter(|(_, cell)| is_same(cell, name.trim()));
            match (found.next(), found.next()) {
                (Some((one, _)), Some((other, _))) => {
                    let (one, other, name) = (one + 1, other + 1, quoted(name));
                    let message = format!(
                        "columns {one} and {other} are both called {name}; give a number instead"
                    );
                    return Err(Error::at(header.line, message));
                }
                (Some((place, _)), None) => return Ok(Some(place)),
                _ => {}
            }
        }
        Ok(None)
    }

    fn by_number(&self, name: &str) -> Option<usize> {
        name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < self.width)
    }

    pub(super) fn column(&self, name: &str) -> Result<Option<usize>> {
        Ok(self.by_name(name)?.or_else(|| self.by_number(name)))
    }

    pub(super) fn needed(&self, flag: &str, name: &str) -> Result<usize> {
        self.column(name)?.ok_or_else(|| self.lacks(flag, name))
    }

    fn lacks(&self, flag: &str, name: &str) -> Error {
        let nearest = self.header.and_then(|header| names::nearest(name, header.iter()));
        let hint =
            nearest.map_or(String::new(), |near| format!(" (did you mean {}?)", quoted(near)));
        suggest::refusal(self, &format!("there is no column {} for --{flag}{hint}", quoted(name)))
    }

    /// The places of `FIRST..LAST`, and whether both were named. An open end is `usize::MAX`.
    pub(super) fn range(&self, range: &str) -> Result<(usize, usize, bool)> {
        // A name may end in a dot itself.
        let mut cuts = (0..range.len()).filter(|&at| range.as_bytes()[at..].starts_with(b".."));
        let fits = |&at: &usize| {
            [&range[..at], &range[at + 2..]]
                .iter()
                .all(|end| self.header.is_some_and(|header| header.iter().any(|name| name == *end)))
        };
        let cut = cuts.clone().find(fits).or_else(|| cuts.next());
        let cut = cut.ok_or_else(|| {
            suggest::refusal(self, "--states takes a range, FIRST..LAST, or a list with commas")
        })?;
        let (first, last) = (&range[..cut], &range[cut + 2..]);
        let by_name = self.by_name(first)?.or(self.by_name(last)?).is_some();
        let end = |name: &str, open: usize| match name {
            "" => Ok(open),
            _ if by_name => self.by_name(name)?.ok_or_else(|| self.lacks("states", name)),
            // Without a header, later rows may be longer than the first ones.
            _ if self.header.is_none()
                && let Ok(number @ 1..) = name.trim().parse::<usize>() =>
            {
                Ok(number - 1)
            }
            _ => self.by_number(name).ok_or_else(|| self.lacks("states", name)),
        };
        Ok((
            end(first, 0)?,
            end(last, usize::MAX)?,
            by_name && !first.is_empty() && !last.is_empty(),
        ))
    }
}

/// Whether the first row is a lone cell that no other row has, though their states recur.
fn is_title(rows: &[Row]) -> bool {
    let cells = rows[1..].iter().flat_map(|row| row.iter());
    let distinct: HashSet<&str> = cells.clone().collect();
    let is_novel = rows[0].filled().all(|(_, cell)| !distinct.contains(cell));
    let recur = cells.count() > 4 * distinct.len() && rows.iter().any(|row| row.len() > 1);
    rows[0].filled().count() == 1 && is_novel && recur
}

fn names_rows(header: Row, body: &[Row]) -> bool {
    let names: HashSet<&str> = body.iter().map(|row| row.get(0)).collect();
    header.get(0).is_empty() && !body.is_empty() && names.len() == body.len() && !names.contains("")
}

/// Whether `first` numbers the columns as pandas does, and is no row of numbered states.
fn numbers_columns(first: Row, body: &[Row]) -> bool {
    let cells = || first.filled().map(|(_, cell)| cell);
    let is_absent =
        |cell: &&str| !body.iter().any(|row| row.iter().any(|other| whole_number(other) == *cell));
    cells().zip(0..).all(|(cell, number)| cell.parse() == Ok(number))
        && body.len() > 2
        && cells().count() > 2
        && (names_rows(first, body)
            || (first.len() - 2..first.len()).all(|place| is_absent(&first.get(place))))
}

/// Whether `first` names the columns of `body`, or `None` if that cannot be told.
fn is_header(first: Row, body: &[Row]) -> Option<bool> {
    let width = body.iter().map(|row| row.len()).max().unwrap_or(0);
    let column =
        |place: usize| body.iter().map(move |row| row.get(place)).filter(|cell| !cell.is_empty());
    let small: HashSet<&str> = body.iter().take(AMPLE_ROWS).flat_map(|row| row.iter()).collect();
    let recurs = |&(place, cell): &(usize, &str)| match body.len() {
        ..AMPLE_ROWS => small.contains(cell),
        _ => (place.saturating_sub(1)..=place + 1)
            .any(|near| column(near).any(|other| other == cell)),
    };
    let cells: Vec<&str> = first.filled().map(|(_, cell)| cell).collect();
    let novel: Vec<(usize, &str)> = first.filled().filter(|cell| !recurs(cell)).collect();
    if novel.iter().any(|(_, cell)| is_usual_name(cell)) {
        return Some(true);
    } else if first.len() < width || cells.iter().collect::<HashSet<_>>().len() < cells.len() {
        return Some(false);
    } else if numbers_columns(first, body) {
        return Some(true);
    } else if width <= 1 && cells.len() == 1 {
        return is_lone_header(cells[0], &column(0).collect::<Vec<_>>());
    }
    let counts_up = names::counts_up(&cells[cells.len().saturating_sub(3)..]);
    if 2 * novel.len() <= cells.len() {
        return if counts_up && cells.len() > 2 && names::counts_up(&cells[1..]) {
            None
        } else {
            Some(false)
        };
    }
    let stands_out = |&(place, cell): &(usize, &str)| {
        let (values, starts_with_digit) =
            (column(place), |cell: &str| cell.starts_with(|first: char| first.is_ascii_digit()));
        let count = values.clone().count();
        let over_numbers =
            !starts_with_digit(cell) && !is_number(cell) && values.clone().all(starts_with_digit);
        count > 0 && (over_numbers || count >= 2 * values.collect::<HashSet<_>>().len().max(2))
    };
    let is_dated = cells.iter().all(|cell| names::series(cell).is_some())
        && cells.iter().any(|cell| cell.get(..3).and_then(names::month).is_some());
    if counts_up && !body.is_empty()
        || is_dated
        || novel.len() == cells.len() && novel.iter().any(stands_out)
    {
        Some(true)
    } else if novel.len() < cells.len() || body.is_empty() && !counts_up {
        (2 * novel.iter().filter(|cell| stands_out(cell)).count() <= cells.len()).then_some(false)
    } else {
        None
    }
}

/// The same for a table of one column, whose cells are whole sequences.
pub(crate) fn is_lone_header(first: &str, body: &[&str]) -> Option<bool> {
    let letters: HashSet<char> = body.iter().flat_map(|cell| cell.chars()).collect();
    let is_odd = if body.iter().any(|cell| split::has_separator(cell)) {
        let mut words =
            first.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        words.all(|word| !body.iter().any(|cell| cell.contains(word)))
    } else {
        2 * first.chars().filter(|letter| !letters.contains(letter)).count() > first.len()
    };
    match is_odd && !body.is_empty() {
        true if names::is_one_of(first, names::SEQUENCES) => Some(true),
        true => None,
        false => Some(false),
    }
}
