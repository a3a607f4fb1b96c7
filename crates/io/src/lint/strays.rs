//! Tells totals, footers, a second header and a second table from the sequences round them.

use foldhash::{HashMap, HashSet};

use crate::cell::names::is_lone_header;
use crate::cell::number::{is_number, roughly, whole_number};
use crate::cell::spelling::is_placeholder;
use crate::cell::{has_digit, is_sign, series};
use crate::error::quoted;
use crate::plan::{Body, Roles, TableShape};
use crate::source::{Row, Rows, SAMPLE_ROWS};
use crate::{Options, Result, StrayRows};

/// What spreadsheets and their users call a row that sums up others.
const TOTALS: &str = "total totals subtotal totaal totale totalt totaux sum suma summa summe somme \
    gesamt gesamtergebnis gesamtsumme ergebnis zwischensumme average mittelwert итого 合計 合计";

/// Fewer rows show nothing of what a row looks like.
const FEW_ROWS: usize = 3;

/// What the first rows show of a table's sequences.
#[derive(Default)]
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
    odd_first: Option<u64>,
    /// Whether every row has all of its cells, empty ones included.
    are_full: bool,
    last_line: u64,
    is_past_the_end: bool,
}

struct Profile {
    place: usize,
    is_always_filled: bool,
    always_has_digit: bool,
    most_words: usize,
    /// These are 0 unless it holds numbers.
    sum: f64,
    largest: f64,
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
        let numbers: Vec<f64> = filled().map(roughly).collect::<Option<_>>().unwrap_or(Vec::new());
        Self {
            place,
            is_always_filled: filled().count() == rows.len(),
            always_has_digit: cells().all(has_digit),
            most_words: cells().map(word_count).max().unwrap_or(0),
            sum: numbers.iter().sum(),
            largest: numbers.into_iter().fold(0.0, f64::max),
        }
    }

    fn lacks(&self, row: Row) -> bool {
        self.is_always_filled && row.get(self.place).is_empty()
    }

    /// Whether the row has a word where the others have digits.
    fn has_word_in(&self, row: Row) -> bool {
        let cell = row.get(self.place);
        self.always_has_digit && !has_digit(cell) && !is_placeholder(cell) && !is_sign(cell)
    }

    fn is_unlike(&self, row: Row) -> bool {
        let cell = row.get(self.place);
        let is_longer = word_count(cell) > self.most_words;
        let is_phrase = is_longer && (self.always_has_digit || cell.contains(':'));
        self.lacks(row) || self.has_word_in(row) || is_phrase
    }

    /// Whether the row holds the column's sum, or with `or_more` one that takes in later rows too.
    fn is_summed_in(&self, row: Row, or_more: bool) -> bool {
        let share = roughly(row.get(self.place)).unwrap_or(0.0) / self.sum;
        let may_be_more = or_more && self.sum >= 2.0 * self.largest;
        self.sum > self.largest && ((share - 1.0).abs() < 1e-9 || may_be_more && share >= 0.99)
    }
}

impl Strays {
    pub(crate) fn learn(first: &Rows, shape: &TableShape, options: &Options) -> Self {
        let mut body: Vec<Row> = first.iter().skip(shape.rows_above).take(SAMPLE_ROWS).collect();
        // What follows a blank line may be another table.
        let gap = body.windows(2).position(|pair| pair[1].line > pair[0].line + 1);
        body.truncate(gap.filter(|&gap| gap >= FEW_ROWS).map_or(body.len(), |gap| gap + 1));
        let has_tokens = |row: &&Row| tokens(**row, shape).next().is_some();
        let (named, mut rows): (Vec<Row>, Vec<Row>) =
            body.iter().filter(has_tokens).partition(|row| names_total(lead(**row)) > 0);
        let has_counts = rows.iter().any(|row| tokens(*row, shape).any(is_count));
        let mut strays = Self {
            choice: options.stray_rows,
            states: recurring_states(&rows, shape),
            has_numbered_states: has_counts || rows.len() < FEW_ROWS,
            are_full: body.iter().all(|row| row.written >= shape.width),
            last_line: body.first().map_or(0, |row| row.line),
            ..Self::default()
        };
        let ordinary = named.iter().filter(|row| !strays.is_foreign(**row, shape));
        strays.names = ordinary.map(|row| lead(*row).to_owned()).collect();
        let is_odd = |first: &&Row| match shape.body {
            Body::Wide(_) => strays.is_foreign(**first, shape),
            Body::Column { place, .. } => {
                let below = Vec::from_iter(body[1..].iter().take(20).map(|row| row.get(place)));
                is_lone_header(first.get(place), &below) != Some(false)
            }
            _ => false,
        };
        let first = body.first().filter(has_tokens).filter(|_| !shape.header.is_empty());
        strays.odd_first = first.filter(is_odd).map(|row| row.line);
        rows.retain(|row| !strays.is_foreign(*row, shape) && Some(row.line) != strays.odd_first);
        let Roles { id, label, weight, ref others } = shape.roles;
        let mut places = Vec::from_iter(others.iter().map(|it| it.0).chain(label).chain(weight));
        places.sort_unstable();
        let places = id.into_iter().chain(places).filter(|_| rows.len() >= FEW_ROWS);
        Self { columns: places.map(|place| Profile::of(place, &rows)).collect(), ..strays }
    }

    /// Whether the row is to be passed over.
    #[inline]
    pub(crate) fn is_stray(&mut self, row: Row, shape: &TableShape) -> Result<bool> {
        let follows_gap = row.line > std::mem::replace(&mut self.last_line, row.line) + 1;
        self.is_past_the_end |= follows_gap && self.starts_table(row, shape);
        let verdict = match self.choice {
            Some(StrayRows::Keep) => Some(false),
            _ if self.is_past_the_end => None,
            _ if self.is_foreign(row, shape) || self.odd_first == Some(row.line) => {
                self.verdict(row, shape, !self.names.contains(lead(row)))
            }
            _ if self.may_sum_states(row, shape) => self.verdict(row, shape, true),
            _ => Some(false),
        };
        verdict.or(self.choice.map(|_| true)).ok_or_else(|| {
            error!(at row.line, "{} could begin a sequence, or a total, a footer or another header",
                quoted(lead(row)); to("stray_rows", "drop"), to("stray_rows", "keep"))
        })
    }

    /// Whether a row after a blank line reads like the header of other columns.
    fn starts_table(&self, row: Row, shape: &TableShape) -> bool {
        let is_short = self.are_full && row.written < shape.width;
        row.filled().count() > 1
            && row.filled().all(|(_, cell)| !is_number(cell))
            && self.columns.iter().any(|column| is_short || column.has_word_in(row))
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
        let holds_ids = |key: &&Profile| key.always_has_digit || shape.roles.id == Some(key.place);
        let id = self.columns.first().filter(holds_ids).map(|key| row.get(key.place));
        self.has_numbered_states
            && id.is_some_and(|id| !has_digit(id) && names_total(id) > 0)
            && tokens(row, shape).all(is_count)
    }

    /// Whether a row without ordinary tokens is a stray, by the weight of the signs. Two raise a
    /// doubt. Three settle it, if one is more than a word: Somme is a place, and Suma a name.
    #[cold]
    fn verdict(&self, row: Row, shape: &TableShape, trusts_words: bool) -> Option<bool> {
        let (text, key, roles) = (lead(row), self.columns.first(), &shape.roles);
        let word = if trusts_words { names_total(text) } else { 0 };
        let states = Vec::from_iter(tokens(row, shape).filter(|&state| word == 0 || state != text));
        let others = || self.columns.iter().skip(1);
        let is_coded = key.is_some_and(|key| key.always_has_digit);
        let has_odd_id = key.is_some_and(|key| key.is_unlike(row));
        let is_bare = others().any(|column| column.lacks(row));
        let are_numbers = states.iter().all(|state| is_number(state));
        let has_counts = are_numbers && !states.is_empty() && !self.has_numbered_states;
        let is_sum = |it: &Profile| it.is_summed_in(row, is_bare || roles.weight == Some(it.place));
        let mut figures =
            self.columns.iter().filter(|it| it.place > 0 && Some(it.place) != roles.id);
        let has_sum = are_numbers && figures.any(is_sum);
        let is_phrase = row.filled().count() == 1 && shape.width > 1 && word_count(text) > 1;
        let is_first = self.odd_first == Some(row.line);
        let all_differ = HashSet::from_iter(&states).len() == states.len().max(FEW_ROWS);
        let is_series = all_differ && !are_numbers && series::is_series(&states);
        let has_names = is_first && (is_series || others().any(|column| column.has_word_in(row)));
        let signs = [
            (word, true),
            (2, has_sum),
            (1, has_odd_id),
            (1, is_bare),
            (1 + usize::from(key.is_none()), has_counts),
            (2, is_phrase && text.contains(": ")),
            (1, is_phrase && has_odd_id),
            (1 + usize::from(all_differ && !is_coded), is_first),
            (1, has_names),
        ];
        let lacks_id = key.is_some_and(|key| key.lacks(row));
        let is_proven = has_sum || has_counts || lacks_id || has_odd_id && is_coded;
        let is_of_a_kind = has_names || are_numbers && (word > 0 || has_sum || is_phrase);
        match signs.iter().filter(|(_, is_shown)| *is_shown).map(|(weight, _)| weight).sum() {
            0 | 1 => Some(false),
            weight => (weight > 2_usize && is_proven && is_of_a_kind).then_some(true),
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
