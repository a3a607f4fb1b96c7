//! Groups a table's rows by case, and keeps the columns that describe a whole case.

use std::borrow::Cow;
use std::collections::BTreeSet;

use seqlore_core::{Alphabet, Symbol};

use super::collector::Collector;
use super::ids::CaseIds;
use crate::cell::guard::unguarded;
use crate::cell::number::{self, Numbers};
use crate::cell::spelling::{is_absent, tidy};
use crate::error::quoted;
use crate::plan::{ColumnName, Roles};
use crate::source::Row;
use crate::{Options, Result};

#[derive(Default)]
pub(super) struct Cases {
    ids: CaseIds,
    of_row: Vec<u32>,
    /// Once they are grouped: the numbers of the rows, case after case, and where each case ends.
    grouped: (Vec<u32>, Vec<usize>),
    /// The numbers of rows and of cases in the files before this one.
    earlier: (usize, usize),
    label: Attribute,
    weight: Attribute,
    others: Vec<(ColumnName, Attribute)>,
    /// The names of the unused columns that vary within a case.
    varying: Vec<String>,
}

/// A column with one value for each case, which its other rows repeat or leave empty.
#[derive(Default)]
struct Attribute {
    values: Alphabet,
    of_case: Vec<Option<Symbol>>,
}

impl Attribute {
    fn get(&self, case: usize) -> &str {
        self.of_case.get(case).copied().flatten().map_or("", |value| self.values.token(value))
    }

    /// Takes in a row's value, and says whether it agrees with the case's.
    fn agrees(&mut self, case: usize, value: &str, options: &Options) -> bool {
        let known = self.get(case);
        if value.is_empty() || known == value {
            return true;
        } else if is_absent(known, options) {
            self.of_case.resize(self.of_case.len().max(case + 1), None);
            self.of_case[case] = Some(self.values.intern(value));
            return true;
        }
        let [known, tidy] = [known, value].map(|text| tidy(text, options.letter_case));
        known == tidy || is_absent(value, options)
    }
}

impl Cases {
    pub(super) fn id(&self, case: usize) -> String {
        quoted(&self.ids.texts[case])
    }

    pub(super) fn take(&mut self, rows: &[Row], roles: &Roles, options: &Options) -> Result<()> {
        let first = self.of_row.len();
        if u32::try_from(first + rows.len()).is_err() {
            bail!("the table is over the limit of {} rows; split it", u32::MAX);
        } else if first == 0 {
            self.others.extend(roles.others.iter().map(|it| (it.1.clone(), Attribute::default())));
        }
        let place = roles.id.expect("events and spells have a column of cases");
        let ids: Vec<&str> = rows.iter().map(|row| row.get(place)).collect();
        if let Some(place) = ids.iter().position(|id| id.is_empty()) {
            bail!(at rows[place].line, "the row has no case id; fill the ids down, or remove it");
        }
        self.ids.number(&ids, &mut self.of_row);
        let cases = self.of_row[first..].iter().map(|&case| case as usize).zip(rows);
        let clash = |column: &mut Attribute, place: usize| {
            cases.clone().find(|&(case, row)| !column.agrees(case, row.get(place), options))
        };
        let columns = [("label", &mut self.label), ("weight", &mut self.weight)];
        for ((what, column), place) in columns.into_iter().zip([roles.label, roles.weight]) {
            if let Some((case, row)) = place.and_then(|place| clash(column, place)) {
                bail!(at row.line, "case {} had the {what} {} before; give each case one {what}",
                    quoted(&self.ids.texts[case]), quoted(column.get(case)));
            }
        }
        let varying = self.others.extract_if(.., |(name, column)| {
            roles.others.iter().any(|it| it.1 == *name && clash(column, it.0).is_some())
        });
        self.varying.extend(varying.map(|((name, _), _)| quoted(&name)));
        Ok(())
    }

    /// Ends a file. Logs that each number their cases from the start share most of their ids.
    pub(super) fn end_file(&mut self, out: &mut Collector) -> Result<()> {
        let now = (self.of_row.len(), self.ids.texts.len());
        let (rows, cases) = std::mem::replace(&mut self.earlier, now);
        let earlier = self.of_row[rows..].iter().map(|&it| it as usize).filter(|&it| it < cases);
        let shared = BTreeSet::from_iter(earlier);
        let fewest = cases.min(now.1 - cases + shared.len());
        let is_doubtful = 2 * shared.len() > fewest && out.options.cases.is_none();
        if let Some(&case) = shared.first().filter(|_| is_doubtful) {
            bail!("most case ids, such as {}, are also in an earlier file", self.id(case);
                to("cases", "join") => "if the files are parts of one log",
                to("cases", "apart") => "if each numbers its own cases");
        }
        out.report.count("cases that go on from an earlier file", shared.len());
        Ok(())
    }

    /// Sorts the rows by case, in linear time.
    pub(super) fn group(&mut self) {
        let of_row = std::mem::take(&mut self.of_row);
        let mut next = vec![0; self.ids.texts.len()];
        of_row.iter().for_each(|&case| next[case as usize] += 1);
        next.iter_mut().fold(0, |start, next| start + std::mem::replace(next, start));
        let mut rows = vec![0; of_row.len()];
        for (row, &case) in of_row.iter().enumerate() {
            rows[next[case as usize]] = row as u32;
            next[case as usize] += 1;
        }
        self.grouped = (rows, next);
    }

    /// The rows of each case.
    pub(super) fn rows(&self) -> Vec<&[u32]> {
        let ((rows, ends), mut start) = (&self.grouped, 0);
        ends.iter().map(|&end| &rows[std::mem::replace(&mut start, end)..end]).collect()
    }

    /// Begins a row for each case, in the order in which they were met.
    pub(super) fn begin_rows(&self, out: &mut Collector) -> Result<()> {
        let cases = 0..self.ids.texts.len();
        let is_rounded = |id: &&str| number::is_rounded(id) && id.contains("E+1");
        if let Some(id) = self.ids.texts.iter().find(is_rounded).filter(|_| !out.options.keep_na) {
            bail!("a spreadsheet has rounded the case id {id:?}, and may have merged cases";
                on("keep_na") => "if it is right");
        } else if let Some((one, other)) = self.ids.twins() {
            let twins = format!("the case ids {} and {} look alike", quoted(one), quoted(other));
            if out.options.letter_case.is_none() {
                bail!("{twins}"; to("letter_case", "keep") => "if they are two cases");
            }
            out.report.note(format!("{twins}, and are two cases"));
        }
        if !self.varying.is_empty() {
            let names = self.varying.join(", ");
            out.report.describe(format!("not carried, since they vary within a case: {names}"));
        }
        for (name, column) in &self.others {
            out.column(name).extend(cases.clone().map(|case| unguarded(column.get(case))));
        }
        let mut numbers = Numbers::new(&out.options);
        numbers.learn(self.weight.values.tokens().iter().map(String::as_str));
        for case in cases {
            if out.options.weight.is_some() {
                let weight = numbers.amount(self.weight.get(case), "weight");
                out.weights.push(weight.map_err(|it| it.then(format!(" ({})", self.id(case))))?);
            }
            out.row(Some(&self.ids.texts[case]), self.label.get(case));
        }
        Ok(())
    }
}

/// A name of one or more `parts`, which are joined by `+`.
#[inline]
pub(super) fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> Cow<'a, str> {
    let parts = parts.filter(|part| !part.is_empty()).map(Cow::from);
    parts.reduce(|name, part| name + "+" + part).unwrap_or("".into())
}
