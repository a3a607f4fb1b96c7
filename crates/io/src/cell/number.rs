//! Numbers with a decimal point or comma, and perhaps marks between the thousands.

use std::borrow::Cow;

use crate::error::quoted;
use crate::{Decimal, Result};

const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Reads the numbers of one column, all with the same decimal mark.
pub(crate) struct Numbers {
    mark: Option<Decimal>,
    /// The file has semicolons between cells, as where `1.234` is over a thousand.
    doubts_points: bool,
}

impl Numbers {
    pub(crate) fn new(options: &crate::Options) -> Self {
        Self { mark: options.decimal, doubts_points: options.delimiter == Some(b';') }
    }

    /// Takes the decimal mark from the first cell that can be read in only one way.
    pub(crate) fn learn<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) {
        if self.mark.is_none() {
            let mut marked = cells.into_iter().filter(|cell| cell.contains(['.', ',']));
            self.mark = marked.find_map(|cell| {
                match (plain(cell, Decimal::Point), plain(cell, Decimal::Comma)) {
                    (Some(_), None) => Some(Decimal::Point),
                    (None, Some(_)) => Some(Decimal::Comma),
                    _ => None,
                }
            });
        }
    }

    /// The number as Rust spells it, or `None` if the cell holds none.
    pub(crate) fn plain<'a>(&self, cell: &'a str) -> Result<Option<Cow<'a, str>>> {
        let number = plain(cell, self.mark.unwrap_or(Decimal::Point));
        let doubtful = || cell.contains(',') || self.doubts_points && cell.contains('.');
        if self.mark.is_none()
            && number.is_some()
            && doubtful()
            && plain(cell, Decimal::Comma).is_some()
        {
            bail!("{} could be a fraction or in the thousands", quoted(cell);
                to("decimal", "comma"), to("decimal", "point"));
        }
        Ok(number)
    }

    /// A finite number that is not negative; `what` names it in an error.
    pub(crate) fn amount(&self, cell: &str, what: &str) -> Result<f64> {
        let amount = self.plain(cell)?.and_then(|plain| plain.parse::<f64>().ok());
        let amount = amount.filter(|amount| (0.0..f64::INFINITY).contains(amount)).map(f64::abs);
        let advice = "write a number of at least 0, with the decimal mark of the other rows";
        amount.ok_or_else(|| error!("{} is not a {what}; {advice}", quoted(cell)))
    }
}

fn plain(cell: &str, mark: Decimal) -> Option<Cow<'_, str>> {
    let (decimal, thousands) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let is_number = |text: &str| text.parse().is_ok_and(f64::is_finite);
    if (mark == Decimal::Point || !cell.contains('.')) && is_number(cell) {
        return Some(cell.into());
    }
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let groups: Vec<&str> =
        whole.split(|mark| mark == thousands || SPACERS.contains(&mark)).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let grouped = (1..=3).contains(&lead.len())
        && !lead.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let number = format!("{}.{fraction}", groups.concat());
    ((groups.len() == 1 || grouped) && is_number(&number)).then(|| number.into())
}

/// The cell's value under the first decimal mark that fits it.
pub(crate) fn roughly(cell: &str) -> Option<f64> {
    plain(cell, Decimal::Point).or_else(|| plain(cell, Decimal::Comma))?.parse().ok()
}

/// Whether the cell is a number under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    roughly(cell).is_some()
}

/// Whether the cell is a long number as a spreadsheet rounds it: `1.12E+15`.
pub(crate) fn is_rounded(cell: &str) -> bool {
    let is_mantissa = matches!(cell.as_bytes(), [b'1'..=b'9', b'.' | b',' | b'E' | b'e', ..]);
    is_mantissa && (cell.contains("E+") || cell.contains("e+")) && is_number(cell)
}

/// `3` for `3.0`: pandas writes the columns that have padding as floats, and the others not.
#[inline]
pub(crate) fn whole_number(state: &str) -> &str {
    let whole = state.strip_suffix(".0").or_else(|| state.strip_suffix(",0"));
    whole.filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(state)
}
