//! Tells totals, footers and a second header from the sequences round them.

use std::collections::HashMap;

use super::header::{AMPLE_ROWS, Head, is_lone_header};
use super::{Roles, Row, Shape, series};
use crate::error::quoted;
use crate::numbers::{self, is_number, whole_number};
use crate::{Error, Options, Result, StrayRows};

/// What spreadsheets and their users call a row that sums up others.
const TOTALS: [&str; 22] = [
    "total",
    "totals",
    "subtotal",
    "totaal",
    "totale",
    "totalt",
    "totaux",
    "sum",
    "suma",
    "summa",
    "summe",
    "somme",
    "gesamt",
    "gesamtergebnis",
    "gesamtsumme",
    "ergebnis",
    "zwischensumme",
    "average",
    "mittelwert",
    "итого",
    "合計",
    "合计",
];

/// Fewer rows show nothing of what a row looks like.
const FEW_ROWS: usize = 3;

enum Verdict {
    Sequence,
    Total,
    Other,
    Doubtful,
}

/// What the first rows show of a column that holds no tokens.
struct Profile {
    place: usize,
    is_always_filled: bool,
    always_has_digit: bool,
    most_words: usize,
    /// The sum, if it holds numbers of which none is most of that.
    sum: Option<f64>,
}

/// What the table's sequences look like.
pub(super) struct Strays {
    choice: Option<StrayRows>,
    /// The ids come first, or else the leftmost column.
    columns: Vec<Profile>,
    id: Option<usize>,
    label: Option<usize>,
    weight: Option<usize>,
    /// The states that several rows have, if nearly all states are among them.
    states: Option<foldhash::HashSet<String>>,
    has_numbered_states: bool,
    /// The cells with a word for a total that lead rows of ordinary states.
    names: foldhash::HashSet<String>,
    /// The line of the first row, if its tokens read like column names.
    second_header: Option<u64>,
    width: usize,
}

fn word_count(cell: &str) -> usize {
    cell.split_whitespace().count()
}

fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

#[inline]
fn is_count(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_digit) && is_number(cell)
}

fn lead(row: Row<'_>) -> (usize, &str) {
    row.filled().next().unwrap_or_default()
}

/// Whether a word for a total is in the cell, and whether little else is, as in `Total (n=90)`.
fn names_total(cell: &str) -> Option<bool> {
    let words = cell.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
    let words: Vec<String> = words.take(6).map(str::to_lowercase).collect();
    let totals = words.iter().filter(|word| TOTALS.contains(&word.as_str())).count();
    let others =
        words.iter().filter(|word| !matches!(word.as_str(), "grand" | "sub")).count() - totals;
    // An id such as `sum_3` is one word with its number.
    let is_code = word_count(cell) == 1 && has_digit(cell);
    (totals > 0 && !is_code).then_some(others == 0)
}

impl Profile {
    fn of(place: usize, rows: &[Row]) -> Self {
        let cells = || rows.iter().map(|row| row.get(place));
        let filled = || cells().filter(|cell| !cell.is_empty());
        let numbers: Option<Vec<f64>> = filled().map(numbers::roughly).collect();
        let sum = numbers.and_then(|numbers| {
            let sum: f64 = numbers.iter().sum();
            (sum > 0.0 && numbers.iter().all(|&number| 2.0 * number <= sum)).then_some(sum)
        });
        Self {
            place,
            is_always_filled: filled().count() == rows.len(),
            always_has_digit: cells().all(has_digit),
            most_words: cells().map(word_count).max().unwrap_or(0),
            sum,
        }
    }

    fn is_unlike(&self, cell: &str) -> bool {
        cell.is_empty() && self.is_always_filled
            || self.always_has_digit && !has_digit(cell)
            || word_count(cell) > self.most_words && (self.always_has_digit || cell.contains(':'))
    }

    fn is_summed_in(&self, row: Row) -> bool {
        let pair = self.sum.zip(numbers::roughly(row.get(self.place)));
        pair.is_some_and(|(sum, number)| number >= 0.99 * sum)
    }
}

impl Strays {
    pub(super) fn learn(head: &Head, shape: &Shape, roles: &Roles, options: &Options) -> Self {
        let width = head.width;
        let tokens = |row: Row<'_>| shape.tokens(row, width).next().is_some();
        let (named, plain): (Vec<Row>, Vec<Row>) = (head.body.iter().filter(|row| tokens(**row)))
            .partition(|row| names_total(lead(**row).1).is_some());
        let is_numbered = |row: &Row| shape.tokens(*row, width).any(is_count);
        let mut strays = Self {
            choice: options.stray_rows,
            columns: Vec::new(),
            id: roles.id,
            label: roles.label,
            weight: roles.weight,
            states: recurring_states(&plain, shape, width),
            has_numbered_states: plain.len() < FEW_ROWS || plain.iter().any(is_numbered),
            names: Default::default(),
            second_header: None,
            width,
        };
        let is_ordinary = |row: &Row| !strays.is_foreign(*row, shape);
        let names = named.iter().filter(|row| is_ordinary(row)).map(|row| lead(*row).1.to_owned());
        let mut rows: Vec<Row> = plain.into_iter().filter(is_ordinary).collect();
        strays.names = names.collect();
        let first = head.body.first().filter(|_| head.header.is_some());
        strays.second_header = first.map(|row| row.line).filter(|_| match shape {
            Shape::Wide(_) => strays.is_foreign(head.body[0], shape),
            &Shape::Column(place) => {
                let below = head.body[1..].iter().take(AMPLE_ROWS);
                let cells: Vec<&str> = below.map(|row| row.get(place)).collect();
                is_lone_header(head.body[0].get(place), &cells) != Some(false)
            }
            _ => false,
        });
        rows.retain(|row| Some(row.line) != strays.second_header);
        if rows.len() >= FEW_ROWS {
            let others = roles.others.iter().map(|other| other.0);
            let mut places: Vec<usize> = others.chain(roles.label).chain(roles.weight).collect();
            places.sort_unstable();
            let places = roles.id.into_iter().chain(places);
            strays.columns = places.map(|place| Profile::of(place, &rows)).collect();
        }
        strays
    }

    /// Whether the row has no token of the kind that the others have.
    #[inline]
    fn is_foreign(&self, row: Row, shape: &Shape) -> bool {
        shape.tokens(row, self.width).all(|token| match &self.states {
            Some(states) => !states.contains(whole_number(token)),
            None => !self.has_numbered_states && is_count(token),
        })
    }

    /// What to call the row in a note, if it is to be passed over.
    #[inline]
    pub(super) fn passes_over(&self, row: Row, shape: &Shape) -> Result<Option<&'static str>> {
        let verdict = if self.choice == Some(StrayRows::Keep) {
            Verdict::Sequence
        } else if self.is_foreign(row, shape) || self.second_header == Some(row.line) {
            self.verdict(row, shape)
        } else {
            self.among_numbers(row, shape).unwrap_or(Verdict::Sequence)
        };
        match verdict {
            Verdict::Sequence => Ok(None),
            Verdict::Total => Ok(Some("rows of totals that were passed over")),
            Verdict::Doubtful if self.choice.is_none() => Err(Error::at(
                row.line,
                format!(
                    "the row with {} could be a sequence, or a total, a footer or a second header; \
                     add --stray-rows drop or --stray-rows keep",
                    quoted(lead(row).1)
                ),
            )),
            _ => Ok(Some("footers and other rows without a sequence that were passed over")),
        }
    }

    /// Where states are numbers, a sum can equal one, so only the id shows a total.
    #[inline]
    fn among_numbers(&self, row: Row, shape: &Shape) -> Option<Verdict> {
        let key = self.columns.first().filter(|_| self.has_numbered_states)?;
        let holds_ids = key.always_has_digit || self.id == Some(key.place);
        let id = Some(row.get(key.place)).filter(|id| holds_ids && !has_digit(id))?;
        let only = names_total(id).filter(|_| shape.tokens(row, self.width).all(is_count))?;
        match (key.always_has_digit, only) {
            (true, true) => Some(Verdict::Total),
            (false, false) => None,
            _ => Some(Verdict::Doubtful),
        }
    }

    #[cold]
    fn verdict(&self, row: Row, shape: &Shape) -> Verdict {
        let tokens: Vec<&str> = shape.tokens(row, self.width).collect();
        let (place, text) = lead(row);
        let is_lone = row.filled().count() == 1;
        let leads_with_token = tokens.first().is_some_and(|token| std::ptr::eq(*token, text));
        let are_numbers = tokens.iter().all(|token| is_number(token));
        let key = self.columns.first();
        let is_unlike = key.is_some_and(|key| key.is_unlike(row.get(key.place)));
        let mut others = self.columns.iter().skip(1);
        let lacks = |column: &Profile| column.is_always_filled && row.get(column.place).is_empty();
        let is_bare = others.clone().any(lacks);
        let has_name = others.clone().any(|column| {
            let cell = row.get(column.place);
            column.always_has_digit && !cell.is_empty() && !has_digit(cell)
        });
        let has_counts = !tokens.is_empty() && !self.has_numbered_states;
        let has_sum = others.any(|column| {
            (is_bare || self.weight == Some(column.place)) && column.is_summed_in(row)
        });
        let is_phrase = is_lone && self.width > 1 && word_count(text) > 1;
        let is_coded = key.is_some_and(|key| key.always_has_digit);
        let total = names_total(text).filter(|_| !self.names.contains(text));
        match total {
            Some(_) if leads_with_token && !is_lone => Verdict::Sequence,
            Some(_) if self.label == Some(place) && !is_unlike && !has_sum => Verdict::Doubtful,
            // The word alone proves nothing: Somme is a place, and Suma a name.
            Some(_) if are_numbers && has_sum => Verdict::Total,
            Some(true) if are_numbers && (is_unlike || has_counts) => Verdict::Total,
            Some(false) if are_numbers && is_unlike && is_bare && !is_lone => Verdict::Total,
            Some(_) => Verdict::Doubtful,
            None if are_numbers && has_sum && is_unlike => Verdict::Total,
            None if are_numbers && has_sum => Verdict::Doubtful,
            None if is_phrase
                && tokens.is_empty()
                && is_unlike
                && is_coded
                && (is_bare || text.contains(": ")) =>
            {
                Verdict::Other
            }
            None if is_phrase && text.contains(": ") => Verdict::Doubtful,
            // A short name alone, such as `NA`, is an id.
            None if tokens.is_empty() && is_lone && text.len() <= 3 => Verdict::Sequence,
            None if tokens.is_empty() && is_unlike && (is_bare || is_phrase) => Verdict::Doubtful,
            None if tokens.is_empty() => Verdict::Sequence,
            None if self.second_header == Some(row.line) => {
                let all_differ =
                    tokens.iter().collect::<foldhash::HashSet<_>>().len() == tokens.len();
                let could_be_names = all_differ && tokens.len() >= FEW_ROWS;
                // Rare states under an odd id are not enough to drop a row.
                let are_names = has_name || !are_numbers && series::is_series(&tokens);
                match (could_be_names, is_unlike) {
                    (true, true) if are_names => Verdict::Other,
                    (true, false) if is_coded && !are_names => Verdict::Sequence,
                    (false, false) => Verdict::Sequence,
                    _ => Verdict::Doubtful,
                }
            }
            None if are_numbers
                && (is_bare && is_unlike || key.is_none() && !self.has_numbered_states) =>
            {
                Verdict::Doubtful
            }
            None => Verdict::Sequence,
        }
    }
}

/// The states of a wide table that several of `rows` have, if they are nearly all of its cells.
fn recurring_states(
    rows: &[Row],
    shape: &Shape,
    width: usize,
) -> Option<foldhash::HashSet<String>> {
    if rows.len() <= FEW_ROWS || !matches!(shape, Shape::Wide(_)) {
        return None;
    }
    // Each state's first row, whether a later one has it too, and its count.
    let mut seen: HashMap<&str, (u64, bool, usize), foldhash::fast::RandomState> =
        HashMap::default();
    for row in rows {
        for state in shape.tokens(*row, width) {
            let (first, recurs, count) =
                seen.entry(whole_number(state)).or_insert((row.line, false, 0));
            (*recurs, *count) = (*first != row.line, *count + 1);
        }
    }
    let cells: usize = seen.values().map(|state| state.2).sum();
    seen.retain(|_, state| state.1);
    let is_closed = 4 * seen.values().map(|state| state.2).sum::<usize>() >= 3 * cells;
    is_closed.then(|| seen.into_keys().map(str::to_owned).collect())
}
