//! Tells totals, footers, a second header and a second table from the sequences round them.

use foldhash::{HashMap, HashSet};

use crate::cell::names::is_lone_header;
use crate::cell::number::{self, is_number, whole_number};
use crate::cell::spelling::{MARKERS, is_placeholder};
use crate::cell::{has_digit, series};
use crate::error::{error, quoted};
use crate::plan::{Body, TableShape};
use crate::source::Row;
use crate::{Options, Result, StrayRows};

/// What spreadsheets and their users call a row that sums up others.
const TOTALS: &str = "total totals subtotal totaal totale totalt totaux sum suma summa summe somme \
    gesamt gesamtergebnis gesamtsumme ergebnis zwischensumme average mittelwert итого 合計 合计";

const SAMPLE_ROWS: usize = 1000;

/// Fewer rows show nothing of what a row looks like.
const FEW_ROWS: usize = 3;

/// What the first rows show of a table's sequences.
pub(crate) struct Strays {
    choice: Option<StrayRows>,
    /// The columns without tokens. The first is the key: the ids, or else the leftmost.
    columns: Vec<Profile>,
    /// The states that several rows have, if nearly all states are among them.
    states: Option<HashSet<String>>,
    has_numbered_states: bool,
    /// The cells with a word for a total that lead rows of ordinary states.
    names: HashSet<String>,
    /// The line of the first row, if its tokens are unlike those below.
    odd_first_line: Option<u64>,
    /// The cells that every row has, empty ones included.
    fewest_cells: usize,
    last_line: u64,
    is_past_the_end: bool,
}

struct Profile {
    place: usize,
    is_always_filled: bool,
    always_has_digit: bool,
    most_words: usize,
    /// The sum and the largest, if it holds numbers.
    numbers: Option<(f64, f64)>,
}

enum Verdict {
    Sequence,
    Doubtful,
    Stray,
}

fn word_count(cell: &str) -> usize {
    cell.split_whitespace().count()
}

#[inline]
fn is_count(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_digit) && is_number(cell)
}

fn lead(row: Row<'_>) -> &str {
    row.filled().next().map_or("", |(_, cell)| cell)
}

#[inline]
fn tokens<'a>(row: Row<'a>, shape: &TableShape) -> impl Iterator<Item = &'a str> {
    shape.token_cells(row).filter(|cell| !cell.is_empty())
}

/// 2 if the cell is little but a word for a total, as `Total (n=90)` is, and 1 if it holds one.
fn names_total(cell: &str) -> usize {
    let words = cell.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
    let mut words: Vec<String> = words.take(6).map(str::to_lowercase).collect();
    words.retain(|word| word != "grand" && word != "sub");
    let totals = words.iter().filter(|word| TOTALS.split(' ').any(|total| total == *word)).count();
    // An id such as `sum_3` is one word with its number.
    let is_code = word_count(cell) == 1 && has_digit(cell);
    if totals == 0 || is_code { 0 } else { 1 + usize::from(totals == words.len()) }
}

impl Profile {
    fn of(place: usize, rows: &[Row]) -> Self {
        let cells = || rows.iter().map(|row| row.get(place));
        let filled = || cells().filter(|cell| !cell.is_empty());
        let add = |(sum, most): (f64, f64), cell| {
            number::roughly(cell).map(|next| (sum + next, most.max(next)))
        };
        Self {
            place,
            is_always_filled: filled().count() == rows.len(),
            always_has_digit: cells().all(has_digit),
            most_words: cells().map(word_count).max().unwrap_or(0),
            numbers: filled().try_fold((0.0, 0.0), add),
        }
    }

    fn lacks(&self, row: Row) -> bool {
        self.is_always_filled && row.get(self.place).is_empty()
    }

    /// Whether the row has a word where the others have digits.
    fn has_word_in(&self, row: Row) -> bool {
        let cell = row.get(self.place);
        self.always_has_digit
            && !has_digit(cell)
            && !is_placeholder(cell)
            && !MARKERS.contains(&cell)
    }

    fn is_unlike(&self, row: Row) -> bool {
        let cell = row.get(self.place);
        let is_longer =
            word_count(cell) > self.most_words && (self.always_has_digit || cell.contains(':'));
        self.lacks(row) || self.has_word_in(row) || is_longer
    }

    /// Whether the row holds the column's sum, or with `or_more` a figure that may sum later rows too.
    fn is_summed_in(&self, row: Row, or_more: bool) -> bool {
        let Some(((sum, most), figure)) = self.numbers.zip(number::roughly(row.get(self.place)))
        else {
            return false;
        };
        sum > most
            && ((figure - sum).abs() <= 1e-9 * sum
                || or_more && sum >= 2.0 * most && figure >= 0.99 * sum)
    }
}

impl Strays {
    pub(crate) fn learn<'a>(
        body: impl Iterator<Item = Row<'a>>,
        shape: &TableShape,
        options: &Options,
    ) -> Self {
        let mut body: Vec<Row> = body.take(SAMPLE_ROWS).collect();
        // What follows a blank line may be another table.
        let gap = body.windows(2).position(|pair| pair[1].line > pair[0].line + 1);
        body.truncate(gap.filter(|&gap| gap >= FEW_ROWS).map_or(body.len(), |gap| gap + 1));
        let filled = body.iter().filter(|row| tokens(**row, shape).next().is_some());
        let (named, mut rows): (Vec<Row>, Vec<Row>) =
            filled.partition(|row| names_total(lead(**row)) > 0);
        let mut strays = Self {
            choice: options.stray_rows,
            columns: Vec::new(),
            states: recurring_states(&rows, shape),
            has_numbered_states: rows.len() < FEW_ROWS
                || rows.iter().any(|row| tokens(*row, shape).any(is_count)),
            names: HashSet::default(),
            odd_first_line: None,
            fewest_cells: body
                .iter()
                .map(|row| row.written)
                .min()
                .filter(|&cells| cells >= shape.width)
                .unwrap_or(0),
            last_line: body.first().map_or(0, |row| row.line),
            is_past_the_end: false,
        };
        let ordinary = named.iter().filter(|row| !strays.is_foreign(**row, shape));
        strays.names = ordinary.map(|row| lead(*row).to_owned()).collect();
        let is_odd = |first: &&Row| match shape.body {
            Body::Wide(_) => strays.is_foreign(**first, shape),
            Body::Column { place, .. } => {
                let below: Vec<&str> =
                    body[1..].iter().take(20).map(|row| row.get(place)).collect();
                is_lone_header(first.get(place), &below) != Some(false)
            }
            _ => false,
        };
        let first = body
            .first()
            .filter(|first| !shape.header.is_empty() && tokens(**first, shape).next().is_some());
        strays.odd_first_line = first.filter(is_odd).map(|row| row.line);
        rows.retain(|row| {
            !strays.is_foreign(*row, shape) && Some(row.line) != strays.odd_first_line
        });
        if rows.len() >= FEW_ROWS {
            let roles = &shape.roles;
            let mut places: Vec<usize> = roles
                .others
                .iter()
                .map(|other| other.0)
                .chain(roles.label)
                .chain(roles.weight)
                .collect();
            places.sort_unstable();
            strays.columns =
                roles.id.into_iter().chain(places).map(|place| Profile::of(place, &rows)).collect();
        }
        strays
    }

    /// What to call the row in a note, if it is to be passed over.
    #[inline]
    pub(crate) fn passes_over(
        &mut self,
        row: Row,
        shape: &TableShape,
    ) -> Result<Option<&'static str>> {
        let follows_gap = row.line > std::mem::replace(&mut self.last_line, row.line) + 1;
        self.is_past_the_end |= follows_gap && self.starts_table(row);
        let verdict = match self.choice {
            Some(StrayRows::Keep) => return Ok(None),
            _ if self.is_past_the_end => Verdict::Doubtful,
            _ if self.is_foreign(row, shape) || self.odd_first_line == Some(row.line) => {
                self.verdict(row, shape, !self.names.contains(lead(row)))
            }
            _ if self.may_sum_states(row, shape) => self.verdict(row, shape, true),
            _ => return Ok(None),
        };
        match verdict {
            Verdict::Sequence => Ok(None),
            Verdict::Doubtful if self.choice.is_none() => {
                let other = if self.is_past_the_end {
                    "the start of another table"
                } else {
                    "a total, a footer or a second header"
                };
                let question =
                    error!("the row with {} could be a sequence, or {other}", quoted(lead(row)))
                        .at(row.line);
                Err(question.offer("stray_rows", StrayRows::Drop, "").offer(
                    "stray_rows",
                    StrayRows::Keep,
                    "",
                ))
            }
            _ => {
                Ok(Some("totals, footers and other rows without a sequence that were passed over"))
            }
        }
    }

    /// Whether a row after a blank line reads like the header of other columns.
    fn starts_table(&self, row: Row) -> bool {
        !self.columns.is_empty()
            && row.filled().count() > 1
            && row.filled().all(|(_, cell)| !is_number(cell))
            && (row.written < self.fewest_cells
                || self.columns.iter().any(|column| column.has_word_in(row)))
    }

    /// Whether the row has no token of the kind that the others have.
    #[inline]
    fn is_foreign(&self, row: Row, shape: &TableShape) -> bool {
        tokens(row, shape).all(|token| match &self.states {
            Some(states) => !states.contains(whole_number(token)),
            None => !self.has_numbered_states && is_count(token),
        })
    }

    /// Where states are numbers, a sum can equal one, so only the id shows a total.
    #[inline]
    fn may_sum_states(&self, row: Row, shape: &TableShape) -> bool {
        let Some(key) = self.columns.first().filter(|_| self.has_numbered_states) else {
            return false;
        };
        let id = row.get(key.place);
        (key.always_has_digit || shape.roles.id == Some(key.place))
            && !has_digit(id)
            && names_total(id) > 0
            && tokens(row, shape).all(is_count)
    }

    /// Adds up the signs that a row without ordinary tokens is no sequence. Two raise a doubt.
    /// Three settle it, if one of them is more than a word: Somme is a place, and Suma a name.
    #[cold]
    fn verdict(&self, row: Row, shape: &TableShape, trusts_words: bool) -> Verdict {
        let (text, key) = (lead(row), self.columns.first());
        let mut states: Vec<&str> = tokens(row, shape).collect();
        let word = if trusts_words { names_total(text) } else { 0 };
        states.retain(|state| word == 0 || *state != text);
        let others = self.columns.get(1..).unwrap_or(&[]);
        let is_coded = key.is_some_and(|key| key.always_has_digit);
        let has_odd_id = key.is_some_and(|key| key.is_unlike(row));
        let is_bare = others.iter().any(|column| column.lacks(row));
        let are_numbers = states.iter().all(|state| is_number(state));
        let has_counts = are_numbers && !states.is_empty() && !self.has_numbered_states;
        let figures = self
            .columns
            .iter()
            .filter(|column| column.place > 0 && Some(column.place) != shape.roles.id);
        let has_sum = are_numbers
            && figures.into_iter().any(|column| {
                column.is_summed_in(row, is_bare || shape.roles.weight == Some(column.place))
            });
        let is_phrase = row.filled().count() == 1 && shape.width > 1 && word_count(text) > 1;
        let is_first = self.odd_first_line == Some(row.line);
        let may_be_names =
            states.len() >= FEW_ROWS && states.iter().collect::<HashSet<_>>().len() == states.len();
        let has_names = is_first
            && (others.iter().any(|column| column.has_word_in(row))
                || may_be_names && !are_numbers && series::is_series(&states));
        let signs = [
            (word, true),
            (2, has_sum),
            (1, has_odd_id),
            (1, is_bare),
            (1 + usize::from(key.is_none()), has_counts),
            (2, is_phrase && text.contains(": ")),
            (1, is_phrase && has_odd_id),
            (1 + usize::from(may_be_names && !is_coded), is_first),
            (1, has_names),
        ];
        let is_proven = has_sum
            || has_counts
            || has_odd_id && (is_coded || key.is_some_and(|key| key.lacks(row)));
        match signs.iter().filter(|(_, is_shown)| *is_shown).map(|(weight, _)| weight).sum() {
            0 | 1 => Verdict::Sequence,
            3.. if is_proven
                && (are_numbers && (word > 0 || has_sum || is_phrase) || has_names) =>
            {
                Verdict::Stray
            }
            _ => Verdict::Doubtful,
        }
    }
}

/// The states of a wide table that several of `rows` have, if they are nearly all of its cells.
fn recurring_states(rows: &[Row], shape: &TableShape) -> Option<HashSet<String>> {
    if rows.len() <= FEW_ROWS || !matches!(shape.body, Body::Wide(_)) {
        return None;
    }
    // Each state's first row, whether a later one has it too, and its count.
    let mut seen: HashMap<&str, (u64, bool, usize)> = HashMap::default();
    for row in rows {
        for state in tokens(*row, shape) {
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
