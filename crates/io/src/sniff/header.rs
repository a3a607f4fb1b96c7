//! Finds a table's header, and its columns by name or number.

use std::collections::HashSet;

use seqlore_core::{Setting, message};

use crate::cell::names::{self, is_lone_header, is_usual_name, same_name};
use crate::cell::number::{is_number, whole_number};
use crate::cell::series;
use crate::error::{error, quoted};
use crate::options::is_file_label;
use crate::source::{Row, TITLE_ROWS};
use crate::{Error, Format, Options, Result};

pub(crate) const SAMPLE_ROWS: usize = 1000;

/// The rows that are enough to tell what a column holds.
const AMPLE_ROWS: usize = 20;

const LISTED_COLUMNS: usize = 40;

/// The first rows of a table, with the header told from the body.
pub(crate) struct Head<'a> {
    pub(crate) header: Option<Row<'a>>,
    pub(crate) body: &'a [Row<'a>],
    /// The number of columns.
    pub(crate) width: usize,
}

impl<'a> Head<'a> {
    pub(crate) fn find(rows: &'a [Row<'a>], options: &Options) -> Result<Self> {
        let needed = options.column_names();
        // A model's columns may be absent, but show the header if they are there.
        let mut names = needed.clone();
        if let Some(like) = &options.like {
            let Options { id, label, weight, .. } = like.options();
            let hoped = [id, label, weight].map(Option::as_ref).into_iter();
            let hoped = hoped.chain([like.columns.first(), like.columns.last()]).flatten();
            names.extend(
                hoped
                    .map(String::as_str)
                    .filter(|name| !is_file_label(name) && name.parse::<usize>().is_err()),
            );
        }
        let named = |row: &Row| {
            names.iter().filter(|name| row.iter().any(|cell| same_name(cell, name))).count()
        };
        let top = &rows[..rows.len().min(TITLE_ROWS)];
        let most_named = top.iter().map(named).max().unwrap_or(0);
        let widest = top.iter().map(|row| row.filled().count()).max().unwrap_or(0);
        let is_full =
            |row: &Row| 2 * row.filled().count() > widest && !row.get(0).starts_with("# ");
        let place = top.iter().position(|row| named(row) == most_named && is_full(row));
        let place =
            place.or_else(|| top.iter().position(|row| named(row) == most_named)).unwrap_or(0);
        let has_header = match options.header {
            Some(has_header) => has_header,
            None if most_named > 0 || !needed.is_empty() => true,
            None => match is_header(rows[place], &rows[place + 1..]) {
                Some(has_header) => has_header,
                None if place > 0 => false,
                None => options.earlier().and_then(|earlier| earlier.header).ok_or_else(|| {
                    let question =
                        error!("this row could be column names or data").at(rows[0].line);
                    let question = question.offer_all([Setting::on("header")], "");
                    question.offer_all([Setting::off("header")], "")
                })?,
            },
        };
        let is_comment = |row: &&Row| {
            let is_marked = row.get(0).starts_with(if row.written == 1 { "#" } else { "# " });
            is_marked && row.filled().count() < widest
        };
        let above = if has_header { place + 1 } else { top.iter().take_while(is_comment).count() };
        let (header, body) = (has_header.then(|| rows[place]), &rows[above..]);
        if !has_header && options.header.is_none() && options.like.is_none() && is_title(body) {
            return Err(title_or_data(body[0].line, Setting::off("header")));
        }
        let longest = body.iter().map(|row| row.len()).max().unwrap_or(0);
        // A last column may have values but no name.
        let width = header.map_or(longest, |header| header.len().max(longest.min(header.written)));
        Ok(Self { header, body, width })
    }

    /// The column's name in the header, which may be empty.
    pub(crate) fn title(&self, place: usize) -> &'a str {
        self.header.map_or("", |header| header.get(place))
    }

    pub(crate) fn titles(&self, places: &[usize]) -> Vec<&'a str> {
        places.iter().map(|&place| self.title(place)).collect()
    }

    /// The names of columns for a person.
    pub(super) fn shown(&self, places: &[usize]) -> String {
        let shown = |&place: &usize| {
            if self.header.is_some() { quoted(&self.name(place)) } else { self.name(place) }
        };
        places.iter().map(shown).collect::<Vec<_>>().join(" and ")
    }

    /// The column's name, or its number if it has none.
    pub(crate) fn name(&self, place: usize) -> String {
        let name = self.title(place);
        if name.is_empty() { (place + 1).to_string() } else { name.to_owned() }
    }

    /// The cells of a column that are not empty.
    pub(crate) fn values(&self, place: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.body.iter().map(move |row| row.get(place)).filter(|cell| !cell.is_empty())
    }

    /// Whether a column has neither a name nor a value.
    pub(super) fn is_blank(&self, place: usize) -> bool {
        self.title(place).is_empty() && self.values(place).next().is_none()
    }

    /// Whether the first column is the unnamed one that R and pandas write.
    pub(crate) fn has_row_names(&self) -> bool {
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
                    let error = error!("columns {one} and {other} are both {name}; give a number");
                    return Err(error.at(header.line));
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

    /// The place of the column that `option` names.
    pub(super) fn needed(&self, option: &'static str, name: &str) -> Result<usize> {
        self.column(name)?.ok_or_else(|| self.lacks(option, name))
    }

    /// The same for an option that takes one column, or several with commas between them.
    pub(super) fn several(&self, option: &'static str, list: &str) -> Result<Vec<usize>> {
        match self.column(list)? {
            Some(place) => Ok(vec![place]),
            None => list.split(',').map(|name| self.needed(option, name)).collect(),
        }
    }

    fn lacks(&self, option: &'static str, name: &str) -> Error {
        let nearest = self.header.and_then(|header| names::nearest(name, header.iter()));
        let guess =
            nearest.map_or(String::new(), |near| format!(" (did you mean {}?)", quoted(near)));
        self.refusal(message!(
            format!("there is no column {} for ", quoted(name)),
            Setting::named(option),
            guess
        ))
    }

    /// A question that states `problem`, lists the columns and asks for the layout.
    pub(super) fn refusal(&self, problem: impl Into<seqlore_core::Message>) -> Error {
        let shown = self.header.or(self.body.first().copied());
        let mut cells: Vec<String> = shown.iter().flat_map(|row| row.iter()).map(quoted).collect();
        if cells.len() > LISTED_COLUMNS {
            let hidden = cells.len() - LISTED_COLUMNS;
            cells.splice(LISTED_COLUMNS - 5..cells.len() - 5, [format!("… {hidden} more …")]);
        }
        let listing = match self.header {
            Some(_) => "The columns are",
            None => "Columns are numbered from 1, and the first row is",
        };
        let column = |option| Setting::to_some(option, "COL");
        let listing = format!(".\n{listing} {}.\nThe layout must be named", cells.join(", "));
        let mut question = Error::new(message!(problem, listing))
            .offer_all([column("sequence")], "")
            .offer_all([Setting::to_some("states", "FIRST..LAST")], "")
            .offer_all(["case", "event", "time"].map(column), "")
            .offer_all(["id", "begin", "end", "event"].map(column), "");
        if self.header.is_none() {
            question = question.offer("format", Format::Lines, "if this is no table");
        }
        question.at(shown.map_or(1, |row| row.line))
    }

    /// Whether a column is named as ids are, or numbers the rows.
    pub(crate) fn holds_ids(&self, place: usize) -> bool {
        let values: Vec<&str> = self.values(place).collect();
        let distinct = |place: usize| self.values(place).collect::<HashSet<_>>().len();
        let mut others = (0..self.width).filter(|&other| other != place).take(3);
        names::is_id(self.title(place))
            || series::family(self.title(place)).is_none()
                && distinct(place) == self.body.len()
                && values.len() > 2
                && (series::counts_up(&values)
                    || values.len() > 7 && others.all(|other| distinct(other) < values.len()))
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
            self.refusal(message!(Setting::named("states"), " takes a range or a list with commas"))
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

/// The question about a first line that is unlike the rest; `keep` reads it as data.
pub(super) fn title_or_data(line: u64, keep: Setting) -> Error {
    let question = error!("this could be a title, a comment or a sequence").at(line);
    question.offer("skip", line, "to pass over it").offer_all([keep], "to keep it")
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
    let counts_up = series::counts_up(&cells[cells.len().saturating_sub(3)..]);
    if 2 * novel.len() <= cells.len() {
        return if counts_up && cells.len() > 2 && series::counts_up(&cells[1..]) {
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
    let is_dated = cells.iter().all(|cell| series::family(cell).is_some())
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
