//! Groups a table's rows by case, and keeps the columns that describe a whole case.

use seqlore_core::{Alphabet, Symbol};

use super::collector::Collector;
use super::ids::CaseIds;
use crate::cell::guard::unguarded;
use crate::cell::number::Numbers;
use crate::cell::spelling::{is_absent, tidy};
use crate::error::{error, quoted};
use crate::plan::{ColumnName, Roles};
use crate::source::Row;
use crate::{LetterCase, Options, Result};

#[derive(Default)]
pub(super) struct Cases {
    ids: CaseIds,
    of_row: Vec<u32>,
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

/// The numbers of the rows, case after case.
pub(super) struct Grouped {
    rows: Vec<u32>,
    ends: Vec<usize>,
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
        is_absent(value, options)
            || tidy(known, options.letter_case) == tidy(value, options.letter_case)
    }
}

impl Cases {
    pub(super) fn id(&self, case: usize) -> String {
        quoted(&self.ids.texts[case])
    }

    pub(super) fn take(&mut self, rows: &[Row], roles: &Roles, options: &Options) -> Result<()> {
        let first = self.of_row.len();
        if u32::try_from(first + rows.len()).is_err() {
            return Err(error!("the table is over the limit of {} rows; split it", u32::MAX));
        } else if first == 0 {
            self.others =
                roles.others.iter().map(|(_, name)| (name.clone(), Attribute::default())).collect();
        }
        let place = roles.id.expect("events and spells have a column of cases");
        let ids: Vec<&str> = rows.iter().map(|row| row.get(place)).collect();
        if let Some(place) = ids.iter().position(|id| id.is_empty()) {
            let advice = "if it belongs to the case above, fill the ids down, or else remove it";
            return Err(error!("the row has no case id; {advice}").at(rows[place].line));
        }
        self.ids.number(&ids, &mut self.of_row);
        let cases = self.of_row[first..].iter().map(|&case| case as usize).zip(rows);
        for (what, column, place) in
            [("label", &mut self.label, roles.label), ("weight", &mut self.weight, roles.weight)]
        {
            if let Some(place) = place
                && let Some((case, row)) =
                    cases.clone().find(|&(case, row)| !column.agrees(case, row.get(place), options))
            {
                let [id, one, other] =
                    [&self.ids.texts[case], column.get(case), row.get(place)].map(quoted);
                let problem = format!("case {id} has the {what} {other} here and {one} earlier");
                return Err(error!("{problem}; give each case one {what}").at(row.line));
            }
        }
        let varying = self.others.extract_if(.., |(name, column)| {
            let Some((place, _)) = roles.others.iter().find(|other| other.1 == *name) else {
                return false;
            };
            !cases.clone().all(|(case, row)| column.agrees(case, row.get(*place), options))
        });
        self.varying.extend(varying.map(|((name, _), _)| quoted(&name)));
        Ok(())
    }

    /// Ends a file. Logs that each number their cases from the start share most of their ids.
    pub(super) fn end_file(&mut self, out: &mut Collector) -> Result<()> {
        let now = (self.of_row.len(), self.ids.texts.len());
        let (rows, cases) = std::mem::replace(&mut self.earlier, now);
        let mut shared: Vec<u32> =
            self.of_row[rows..].iter().copied().filter(|&case| (case as usize) < cases).collect();
        shared.sort_unstable();
        shared.dedup();
        let fewest = cases.min(now.1 - cases + shared.len());
        if 2 * shared.len() > fewest && out.options.cases.is_none() {
            let (count, id) = (shared.len(), self.id(shared[0] as usize));
            return Err(error!("{count} case ids, such as {id}, are also in an earlier file")
                .offer("cases", crate::Cases::Join, "if the files are parts of one log")
                .offer("cases", crate::Cases::Apart, "if each numbers its own cases"));
        }
        out.report.count("cases that go on from an earlier file", shared.len());
        Ok(())
    }

    /// Sorts the rows by case, in linear time.
    pub(super) fn grouped(&mut self) -> Grouped {
        let of_row = std::mem::take(&mut self.of_row);
        let mut next = vec![0; self.ids.texts.len()];
        of_row.iter().for_each(|&case| next[case as usize] += 1);
        next.iter_mut().fold(0, |start, next| start + std::mem::replace(next, start));
        let mut rows = vec![0; of_row.len()];
        for (row, &case) in of_row.iter().enumerate() {
            rows[next[case as usize]] = row as u32;
            next[case as usize] += 1;
        }
        Grouped { rows, ends: next }
    }

    /// Begins a row for each case, in the order in which they were met.
    pub(super) fn begin_rows(&self, out: &mut Collector) -> Result<()> {
        let cases = 0..self.ids.texts.len();
        if let Some((one, other)) = self.ids.twins() {
            let twins = format!("the case ids {} and {} look alike", quoted(one), quoted(other));
            if out.options.letter_case.is_none() {
                return Err(error!("{twins}").offer(
                    "letter_case",
                    LetterCase::Keep,
                    "if they are two cases",
                ));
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
                let weight = numbers
                    .amount(self.weight.get(case), &format!("weight for case {}", self.id(case)));
                out.weights.push(weight?);
            }
            out.row(Some(&self.ids.texts[case]), self.label.get(case));
        }
        Ok(())
    }
}

impl Grouped {
    /// The rows of each case.
    pub(super) fn each_case(&self) -> Vec<&[u32]> {
        let mut start = 0;
        self.ends.iter().map(|&end| &self.rows[std::mem::replace(&mut start, end)..end]).collect()
    }
}

/// The symbol for a name of one or more `parts`, which are joined by `+`.
#[inline]
pub(super) fn intern_joined<'a>(
    names: &mut Alphabet,
    mut parts: impl ExactSizeIterator<Item = &'a str>,
) -> Symbol {
    match parts.len() {
        1 => names.intern(parts.next().unwrap_or("")),
        _ => names.intern(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("+")),
    }
}
