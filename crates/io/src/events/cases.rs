//! Groups a table's rows by case, and keeps the columns that describe a whole case.

use seqlore_core::{Alphabet, Symbol};

use super::ids::CaseIds;
use crate::collector::Collector;
use crate::error::quoted;
use crate::numbers::Numbers;
use crate::spelling::{Markers, tidy};
use crate::table::{Roles, Row, carry};
use crate::write::unguarded;
use crate::{Error, Options, Result};

pub(super) struct Cases {
    place: usize,
    ids: CaseIds,
    of_row: Vec<u32>,
    /// The numbers of rows and of cases in the files before this one.
    earlier: (usize, usize),
    label: Option<Attribute>,
    weight: Option<Attribute>,
    others: Vec<(String, Attribute)>,
    /// The names of the unused columns that vary within a case.
    varying: Vec<String>,
}

/// A column with one value for each case, which its other rows repeat or leave empty.
struct Attribute {
    place: usize,
    values: Alphabet,
    of_case: Vec<Symbol>,
}

impl Attribute {
    fn new(place: usize) -> Self {
        Self { place, values: vec![String::new()].into(), of_case: Vec::new() }
    }

    fn get(&self, case: usize) -> &str {
        self.values.token(self.of_case[case])
    }

    /// Takes in the row's value, and says whether it agrees with the case's.
    fn agrees(&mut self, case: usize, row: Row, options: &Options) -> bool {
        let value = row.get(self.place);
        self.of_case.resize(self.of_case.len().max(case + 1), 0);
        let is_missing = |text| options.is_missing(text) || Markers::of(text, options).is_some();
        if value.is_empty() || self.get(case) == value {
            return true;
        } else if is_missing(self.get(case)) {
            self.of_case[case] = self.values.intern(value);
            return true;
        }
        let [one, other] = [self.get(case), value].map(|text| tidy(text, options.letter_case));
        one == other || options.is_missing(value) || Markers::of(value, options).is_some()
    }
}

impl Cases {
    pub(super) fn new(roles: Roles) -> Self {
        Self {
            place: roles.id.unwrap_or(0),
            ids: CaseIds::default(),
            of_row: Vec::new(),
            earlier: (0, 0),
            varying: Vec::new(),
            label: roles.label.map(Attribute::new),
            weight: roles.weight.map(Attribute::new),
            others: roles
                .others
                .into_iter()
                .map(|(place, name)| (name, Attribute::new(place)))
                .collect(),
        }
    }

    /// Ends a file. Logs that each number their cases from the start share most of their ids.
    pub(super) fn pause(&mut self, out: &mut Collector) -> Result<()> {
        let now = (self.of_row.len(), self.ids.texts.len());
        let (rows, cases) = std::mem::replace(&mut self.earlier, now);
        let mut shared: Vec<u32> =
            self.of_row[rows..].iter().copied().filter(|&case| (case as usize) < cases).collect();
        shared.sort_unstable();
        shared.dedup();
        let fewest = cases.min(now.1 - cases + shared.len());
        if 2 * shared.len() > fewest && out.options.cases.is_none() {
            return Err(Error::new(format!(
                "{} case ids, such as {}, are also in an earlier file; add --cases join if the \
                 files are parts of one log, or --cases apart if each numbers its own cases",
                shared.len(),
                quoted(self.id(shared[0] as usize))
            )));
        }
        out.count("cases that go on from an earlier file", shared.len() as u64);
        Ok(())
    }

    /// Finds the columns again in the next file; one that it lacks is empty there.
    pub(super) fn resume(&mut self, roles: &Roles) {
        self.place = roles.id.unwrap_or(0);
        for (column, place) in [(&mut self.label, roles.label), (&mut self.weight, roles.weight)] {
            column.iter_mut().for_each(|column| column.place = place.unwrap_or(usize::MAX));
        }
        let mut free = roles.others.clone();
        for (name, column) in &mut self.others {
            let found = free.iter().position(|other| other.1 == *name);
            column.place = found.map_or(usize::MAX, |found| free.remove(found).0);
        }
    }

    pub(super) fn id(&self, case: usize) -> &str {
        &self.ids.texts[case]
    }

    /// The case of each of the last `rows` rows.
    pub(super) fn of_last(&self, rows: usize) -> &[u32] {
        &self.of_row[self.of_row.len() - rows..]
    }

    /// The error with the case's id, where no one line is at fault.
    pub(super) fn blame(&self, case: usize, error: &Error) -> Error {
        Error::new(format!("case {}: {error}", quoted(self.id(case))))
    }

    pub(super) fn take(&mut self, rows: &[Row], options: &Options) -> Result<()> {
        let first = self.of_row.len();
        if u32::try_from(first + rows.len()).is_err() {
            return Err(Error::new(format!(
                "the table is over the limit of {} rows; split it",
                u32::MAX
            )));
        }
        let ids: Vec<&str> = rows.iter().map(|row| row.get(self.place)).collect();
        if let Some(place) = ids.iter().position(|id| id.is_empty()) {
            let message = "the row has no case id; if it belongs to the case above, as under \
                           merged cells, fill the ids down, or else remove it";
            return Err(Error::at(rows[place].line, message));
        }
        self.ids.number(&ids, &mut self.of_row);
        let cases = self.of_row[first..].iter().map(|&case| case as usize).zip(rows);
        for (what, column) in [("label", &mut self.label), ("weight", &mut self.weight)] {
            if let Some(column) = column
                && let Some((case, row)) =
                    cases.clone().find(|&(case, row)| !column.agrees(case, *row, options))
            {
                let [id, one, other] =
                    [row.get(self.place), column.get(case), row.get(column.place)].map(quoted);
                return Err(Error::at(
                    row.line,
                    format!(
                        "case {id} has the {what} {other} here and {one} earlier; give each case one {what}"
                    ),
                ));
            }
        }
        let varying = self.others.extract_if(.., |(_, column)| {
            !cases.clone().all(|(case, row)| column.agrees(case, *row, options))
        });
        self.varying.extend(varying.map(|(name, _)| quoted(&name)));
        Ok(())
    }

    /// The numbers of the rows, case after case, and where each case ends.
    pub(super) fn grouped(&mut self) -> (Vec<u32>, Vec<usize>) {
        let of_row = std::mem::take(&mut self.of_row);
        let mut next = vec![0; self.ids.texts.len()];
        of_row.iter().for_each(|&case| next[case as usize] += 1);
        next.iter_mut().fold(0, |start, next| start + std::mem::replace(next, start));
        let mut rows = vec![0; of_row.len()];
        for (row, &case) in of_row.iter().enumerate() {
            rows[next[case as usize]] = row as u32;
            next[case as usize] += 1;
        }
        (rows, next)
    }

    /// Begins a row for each case, in the order in which they were met.
    pub(super) fn begin_rows(&self, out: &mut Collector) -> Result<()> {
        let cases = 0..self.ids.texts.len();
        if let Some((one, other)) = self.ids.twins() {
            let twins = format!("the case ids {} and {} look alike", quoted(one), quoted(other));
            if out.options.letter_case.is_none() {
                return Err(Error::new(format!(
                    "{twins}; write them in one way if they are one case, or else add \
                     --letter-case keep"
                )));
            }
            out.note(&format!("{twins}, and are two cases"));
        }
        if !self.varying.is_empty() {
            out.describe(format!(
                "not carried, since they vary within a case: {}",
                self.varying.join(", ")
            ));
        }
        let carried = carry(self.others.iter().map(|other| other.0.as_str()), out);
        for ((_, column), place) in self.others.iter().zip(carried) {
            out.columns[place].values.extend(cases.clone().map(|case| unguarded(column.get(case))));
        }
        if let Some(weights) = &self.weight {
            let mut numbers = Numbers::new(&out.options);
            numbers.learn(weights.values.tokens().iter().map(String::as_str));
            for case in cases.clone() {
                let weight = numbers.amount(weights.get(case), "weight");
                out.weights.push(weight.map_err(|error| self.blame(case, &error))?);
            }
        }
        for case in cases {
            out.row(Some(self.id(case)), self.label.as_ref().map_or("", |labels| labels.get(case)));
        }
        Ok(())
    }
}

/// The rows of each case, given where the cases end.
pub(super) fn each_case<'a>(rows: &'a [u32], ends: &[usize]) -> impl Iterator<Item = &'a [u32]> {
    let mut start = 0;
    ends.iter().map(move |&end| &rows[std::mem::replace(&mut start, end)..end])
}
