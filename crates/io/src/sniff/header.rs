//! Finds a table's header, and its columns by name or number.

use std::collections::HashSet;

use seqlore_core::Setting;

use crate::cell::names::{self, is_lone_header, is_usual_name, same_name};
use crate::cell::number::{is_number, whole_number};
use crate::cell::series;
use crate::error::quoted;
use crate::source::{Row, Rows, SAMPLE_ROWS, TITLE_ROWS};
use crate::{Error, Layout, Options, Result};

/// The rows that are enough to tell what a column holds.
const AMPLE_ROWS: usize = 20;

const LISTED_COLUMNS: usize = 40;

/// The first rows of a table, with the header told from the body.
pub(crate) struct Head<'a> {
    pub(crate) header: Option<Row<'a>>,
    pub(crate) body: Vec<Row<'a>>,
    pub(super) rows_above: usize,
    /// The number of columns.
    pub(crate) width: usize,
}

impl<'a> Head<'a> {
    pub(crate) fn find(first: &'a Rows, options: &Options) -> Result<Self> {
        let mut rows: Vec<Row> = first.iter().take(SAMPLE_ROWS).collect();
        let mut names = options.column_names();
        let needs_header = !names.is_empty();
        // A model's columns may be absent, but show the header if they are there.
        if let Some(Layout { options, columns, .. }) = &options.like {
            let ends = [columns.first(), columns.last()].into_iter().flatten();
            let hoped = ends.chain(&options.id).chain(&options.weight);
            names.extend(hoped.map(String::as_str).chain(options.label_column()));
            names.retain(|name| name.parse::<usize>().is_err());
        }
        let named = |row: &Row| {
            names.iter().filter(|name| row.iter().any(|cell| same_name(cell, name))).count()
        };
        let top = &rows[..rows.len().min(TITLE_ROWS)];
        let most_named = top.iter().map(named).max().unwrap_or(0);
        let widest = top.iter().map(|row| row.filled().count()).max().unwrap_or(0);
        let is_full =
            |row: &Row| 2 * row.filled().count() > widest && !row.get(0).starts_with("# ");
        let candidates = (0..top.len()).filter(|&place| named(&top[place]) == most_named);
        let place = candidates.min_by_key(|&place| !is_full(&top[place])).unwrap_or(0);
        let is_named = (most_named > 0 || needs_header).then_some(true);
        let has_header =
            options.header.or(is_named).or_else(|| is_header(rows[place], &rows[place + 1..]));
        let earlier = options.earlier().and_then(|earlier| earlier.header);
        let Some(has_header) = has_header.or((place > 0).then_some(false)).or(earlier) else {
            bail!(at rows[0].line, "this row could be column names or data";
                on("header"), off("header"));
        };
        let is_marked =
            |row: &Row| row.get(0).starts_with(if row.written == 1 { "#" } else { "# " });
        let comments = top.iter().take_while(|row| is_marked(row) && row.filled().count() < widest);
        let rows_above = if has_header { place + 1 } else { comments.count() };
        let (header, body) = (has_header.then(|| rows[place]), rows.split_off(rows_above));
        if !has_header && options.header.is_none() && options.like.is_none() && is_title(&body) {
            return Err(title_or_data(body[0].line, Setting::off("header")));
        }
        let longest = body.iter().map(|row| row.len()).max().unwrap_or(0);
        // A last column may have values but no name.
        let width = header.map_or(longest, |header| header.len().max(longest.min(header.written)));
        Ok(Self { header, body, rows_above, width })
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
        let show = if self.header.is_some() { quoted } else { str::to_owned };
        Vec::from_iter(places.iter().map(|&place| show(&self.name(place)))).join(" and ")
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
        self.header.is_some_and(|header| names_rows(header, &self.body))
    }

    pub(super) fn by_name(&self, name: &str) -> Result<Option<usize>> {
        let Some(header) = self.header else { return Ok(None) };
        let tests: [fn(&str, &str) -> bool; 2] = [|one, other| one == other, same_name];
        for is_same in tests {
            let mut found = header.filled().filter(|(_, cell)| is_same(cell, name.trim()));
            let Some((place, _)) = found.next() else { continue };
            let Some((other, _)) = found.next() else { return Ok(Some(place)) };
            bail!(at header.line, "columns {} and {} are both {name:?}; give a number",
                place + 1, other + 1);
        }
        Ok(None)
    }

    pub(super) fn column(&self, name: &str) -> Result<Option<usize>> {
        let place = name.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        Ok(self.by_name(name)?.or(place.filter(|&place| place < self.width)))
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
        let guess = nearest.map(|near| format!(" (did you mean {}?)", quoted(near)));
        let problem = error!("there is no column {} for ", quoted(name)).naming(option);
        self.refusal(guess.into_iter().fold(problem, Error::then))
    }

    /// Adds the list of columns to `problem`, and asks for the layout.
    pub(super) fn refusal(&self, problem: Error) -> Error {
        let shown = self.header.or(self.body.first().copied());
        let mut cells: Vec<String> = shown.iter().flat_map(|row| row.iter()).map(quoted).collect();
        if cells.len() > LISTED_COLUMNS {
            let hidden = cells.len() - LISTED_COLUMNS;
            cells.splice(LISTED_COLUMNS - 5..cells.len() - 5, [format!("… {hidden} more …")]);
        }
        let lead = if self.header.is_some() { "The columns are" } else { "The first row is" };
        let listing =
            format!(".\n{lead} {}.\nColumns go by name, or by number from 1", cells.join(", "));
        let column = |option| Setting::to_some(option, "COL");
        problem
            .then(listing)
            .offer([column("sequence")], "")
            .offer([Setting::to_some("states", "FIRST..LAST")], "")
            .offer(["case", "event", "time"].map(column), "")
            .offer(["id", "begin", "end", "event"].map(column), "")
            .offer([Setting::to("format", "lines")], "if this is no table")
            .at(shown.map_or(1, |row| row.line))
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
        let is_title = |name: &str| (0..self.width).any(|place| self.title(place) == name);
        let cut = cuts.clone().find(|&at| is_title(&range[..at]) && is_title(&range[at + 2..]));
        let no_range = || self.refusal(error!("a range or a list is needed for ").naming("states"));
        let cut = cut.or_else(|| cuts.next()).ok_or_else(no_range)?;
        let (first, last) = (&range[..cut], &range[cut + 2..]);
        let by_name = self.by_name(first)?.or(self.by_name(last)?).is_some();
        let end = |name: &str, open: usize| match name.trim().parse::<usize>() {
            _ if name.is_empty() => Ok(open),
            _ if by_name => self.by_name(name)?.ok_or_else(|| self.lacks("states", name)),
            // Without a header, later rows may be longer than the first ones.
            Ok(number @ 1..) if self.header.is_none() => Ok(number - 1),
            _ => self.needed("states", name),
        };
        let are_named = by_name && !first.is_empty() && !last.is_empty();
        Ok((end(first, 0)?, end(last, usize::MAX)?, are_named))
    }
}

/// The question about a first line that is unlike the rest; `keep` reads it as data.
pub(super) fn title_or_data(line: u64, keep: Setting) -> Error {
    error!(at line, "this could be a title, a comment or a sequence";
        to("skip", line) => "to pass over it")
    .offer([keep], "to keep it")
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
        return (!counts_up || cells.len() <= 2 || !series::counts_up(&cells[1..]))
            .then_some(false);
    }
    let is_numeric = |cell: &str| cell.starts_with(|first: char| first.is_ascii_digit());
    let stands_out = |&(place, cell): &(usize, &str)| {
        let (count, distinct) =
            (column(place).count(), column(place).collect::<HashSet<_>>().len());
        let over_numbers = !is_numeric(cell) && !is_number(cell) && column(place).all(is_numeric);
        count > 0 && (over_numbers || count >= 2 * distinct.max(2))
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
