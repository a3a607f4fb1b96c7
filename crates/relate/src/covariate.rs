//! A column of text as categories or as ordered numbers.

use std::ops::Range;

use foldhash::HashMap;

/// More numbers than this are not taken for the codes of categories.
const MOST_CODES: usize = 12;
const RANGES: usize = 6;
/// What other programs write for a missing number.
const MARKS: [&str; 8] = ["nan", "n/a", "#n/a", "<na>", "null", ".", "?", "-"];

/// A named value for each row, such as a sex or a year of birth.
///
/// Its *levels* are its different values. Numbers come first, by size, and if all are numbers it is
/// *ordered*. An empty text and `NA` are missing values, as are marks such as `NaN` and `.` among
/// numbers. Any other text, such as `65+`, is a level.
///
/// ```
/// let age = seqlore_relate::Covariate::new("age", ["10", "9", "", "10"]);
/// assert_eq!(age.levels(), ["9", "10"]);
/// assert_eq!(age.codes(), [Some(1), Some(0), None, Some(1)]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Covariate {
    name: String,
    levels: Vec<String>,
    codes: Vec<Option<usize>>,
    /// For each level that is a number or a range, its lowest and highest number as written.
    ends: Vec<[String; 2]>,
}

fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

impl Covariate {
    /// How a missing value is shown.
    pub const MISSING: &str = "(none)";

    /// The covariate with these `values`, one for each row.
    pub fn new<'a>(name: &str, values: impl IntoIterator<Item = &'a str>) -> Self {
        let values: Vec<&str> = values.into_iter().map(str::trim).collect();
        let mut code_of: HashMap<&str, Option<usize>> =
            values.iter().map(|&value| (value, None)).collect();
        let mut numbers = Vec::new();
        let mut texts = Vec::new();
        for &value in code_of.keys().filter(|value| !matches!(**value, "" | "NA")) {
            match number(value) {
                Some(number) => numbers.push((number, value)),
                None => texts.push(value),
            }
        }
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        texts.sort_unstable();
        if !numbers.is_empty() {
            texts.retain(|text| !MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text)));
        }

        let mut levels = Vec::new();
        let spellings = numbers.chunk_by(|a, b| a.0 == b.0);
        let spellings = spellings.map(|same| Vec::from_iter(same.iter().map(|&(_, text)| text)));
        for same in spellings.chain(texts.iter().map(|&text| vec![text])) {
            code_of.extend(same.iter().map(|&text| (text, Some(levels.len()))));
            levels.push(same[0].to_owned());
        }
        let ordered = levels[..levels.len() - texts.len()].iter();
        Self {
            name: name.to_owned(),
            ends: ordered.map(|level| [level.clone(), level.clone()]).collect(),
            codes: values.iter().map(|value| code_of[value]).collect(),
            levels,
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its different values, in order.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's place in the [`levels`](Self::levels), unless its value is missing.
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    /// A name for each level, such as `sex: f`, and each row's place among them. The rows without a
    /// value, if there are any, are one more group.
    pub fn groups(&self) -> (Vec<String>, Vec<usize>) {
        let missing = self.codes.contains(&None).then_some(Self::MISSING);
        let levels = self.levels.iter().map(String::as_str).chain(missing);
        let names = levels.map(|level| format!("{}: {level}", self.name));
        (names.collect(), self.codes.iter().map(|code| code.unwrap_or(self.levels.len())).collect())
    }

    /// Whether all its levels are numbers.
    pub fn is_ordered(&self) -> bool {
        self.ends.len() == self.levels.len()
    }

    /// Itself as categories: more than 12 numbers are cut into up to 6 ranges of about equally many
    /// rows.
    pub fn categories(&self) -> Self {
        if self.ends.len() > MOST_CODES { self.in_ranges(RANGES) } else { self.clone() }
    }

    /// The covariate of some of the `rows`, with the same levels.
    ///
    /// # Panics
    /// If one of them is past the end.
    pub fn select(&self, rows: &[usize]) -> Self {
        let Self { name, levels, codes, ends } = self;
        let codes = seqlore_core::labels::select(codes, rows);
        Self { name: name.clone(), levels: levels.clone(), codes, ends: ends.clone() }
    }

    /// Itself with its numbers cut into `most` ranges, if it has more.
    pub(crate) fn in_ranges(&self, most: usize) -> Self {
        if self.ends.len() <= most {
            return self.clone();
        }
        let mut counts = vec![0usize; self.levels.len()];
        self.codes.iter().flatten().for_each(|&level| counts[level] += 1);
        counts.truncate(self.ends.len());
        let least = counts.iter().sum::<usize>().div_ceil(most);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut range_of = Vec::new();
        let mut filled = 0;
        for (level, count) in counts.iter().enumerate() {
            match ranges.last_mut() {
                Some(range) if filled < least => range.end += 1,
                _ => {
                    ranges.push(level..level + 1);
                    filled = 0;
                }
            }
            filled += count;
            range_of.push(ranges.len() - 1);
        }
        let texts = &self.levels[self.ends.len()..];
        range_of.extend(ranges.len()..ranges.len() + texts.len());
        let spans = ranges.iter().map(|range| self.span(range.start, range.end - 1));
        let ends = |range: &Range<usize>| {
            [self.ends[range.start][0].clone(), self.ends[range.end - 1][1].clone()]
        };
        Self {
            name: self.name.clone(),
            levels: spans.chain(texts.iter().cloned()).collect(),
            codes: self.codes.iter().map(|code| code.map(|level| range_of[level])).collect(),
            ends: ranges.iter().map(ends).collect(),
        }
    }

    /// The numbers from one level to another, in words.
    pub(crate) fn span(&self, first: usize, last: usize) -> String {
        match (&self.ends[first][0], &self.ends[last][1]) {
            (low, high) if low == high => low.clone(),
            (low, high) => format!("{low} to {high}"),
        }
    }
}

#[test]
fn texts_among_many_numbers_follow_their_ranges() {
    let numbers = Vec::from_iter((1..=18).map(|number| number.to_string()));
    let values = numbers.iter().map(String::as_str).chain(["65+", "NaN", "<1"]);
    let age = Covariate::new("age", values).categories();
    assert_eq!(age.levels()[4..], ["13 to 15", "16 to 18", "65+", "<1"]);
    assert_eq!(age.codes()[17..], [Some(5), Some(6), None, Some(7)]);
    assert!(!age.is_ordered());
}
