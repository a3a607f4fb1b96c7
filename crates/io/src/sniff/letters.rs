//! Checks that cells without a separator are rows of single characters.

use foldhash::HashSet;

use super::sample::{CHANCE_SHARE, Sample, counts};
use crate::cell::{is_digits, is_sign};
use crate::error::quoted;
use crate::{Result, Splitter};

/// The digits of a number that a spreadsheet keeps.
const KEPT_DIGITS: usize = 15;

/// So many lengths are seldom all multiples of one width by chance.
const AMPLE_LENGTHS: usize = 6;

/// Rows of one length show nothing by it, so codes must describe them this many times as briefly.
const WIDE_MARGIN: f64 = 1.4;

/// Asks unless each character is a token.
pub(super) fn check(sample: &Sample) -> Result<()> {
    let long = Vec::from_iter(sample.cells.iter().filter(|cell| cell.len() > KEPT_DIGITS + 1));
    let is_cut_off =
        |cell: &&&str| is_digits(cell) && cell.trim_end_matches('0').len() == KEPT_DIGITS;
    if !long.is_empty() && long.iter().all(is_cut_off) {
        bail!("a spreadsheet seems to have turned the last digits of {} into 0", quoted(long[0]);
            to("split", "chars") => "if they are right");
    }
    refuse_codes(sample).and(refuse_words(sample))
}

/// Asks if the cells hold codes of one width, as `010203` does: each place in a code then has
/// characters of its own. Rows of letters are often periodic, so their lengths must show it too.
fn refuse_codes(sample: &Sample) -> Result<()> {
    let lengths = HashSet::from_iter(sample.cells.iter().map(|cell| cell.chars().count()));
    let may_be_codes =
        lengths.len() >= AMPLE_LENGTHS || sample.cells.iter().all(|it| is_digits(it));
    for width in (2..=4).filter(|width| may_be_codes && lengths.iter().all(|it| it % width == 0)) {
        let split: Splitter = format!("chars:{width}").parse()?;
        // In short rows of one length, each position may have states of its own.
        let margin = if lengths.len() > 1 { CHANCE_SHARE } else { WIDE_MARGIN };
        if (lengths.len() > 1 || lengths.iter().any(|&length| length >= 3 * width))
            && counts(sample.tokens(&split)).len() > 2
            && margin * sample.bits_in_turn(width) < sample.bits_in_turn(1)
        {
            bail!("{} may be codes that are run together", quoted(sample.cells[0]);
                to("split", split.name()) => &format!("if each has {width} characters"),
                to("split", "chars") => "if each character is a token");
        }
    }
    Ok(())
}

/// Asks if the cells hold larger units than characters: whole words that recur,
/// or units that capitals or digits set apart, as in `HomeCart` and `A1B2`.
fn refuse_words(sample: &Sample) -> Result<()> {
    let (cells, mut units) = (&sample.cells, Vec::new());
    for cell in cells {
        let mut start = 0;
        for (last, (place, next)) in cell.chars().zip(cell.char_indices().skip(1)) {
            let is_hump = next.is_uppercase() && !last.is_uppercase();
            if is_hump || next.is_alphabetic() && last.is_numeric() {
                units.push(&cell[std::mem::replace(&mut start, place)..place]);
            }
        }
        units.push(&cell[start..]);
    }
    let recur = !cells.is_empty() && 4 * cells.len() <= 3 * sample.rows;
    if units.len() > 2 * cells.len() && sample.beats_characters(sample.bits_as(units.into_iter()))
        || recur && are_words(&cells.iter().copied().collect())
    {
        bail!("no separator shows what the tokens of {} are", quoted(cells[0]);
            to("split", "chars") => "if each character is one",
            to("split", "spaces") => "if all of it is one");
    }
    Ok(())
}

/// Whether most of `names` are spelled as words are, and unlike residues or codes from `a` on.
pub(super) fn are_words(names: &HashSet<&str>) -> bool {
    let is_word = |name: &&&str| {
        let (length, lower) = (name.chars().count(), name.to_lowercase());
        let has_vowel = length > 2 && lower.contains(['a', 'e', 'i', 'o', 'u']);
        let is_varied = 2 * counts(lower.chars()).len() > length;
        (2..=24).contains(&length) && is_varied && (has_vowel || !name.is_ascii() && !is_sign(name))
    };
    let letters =
        counts(names.iter().flat_map(|name| name.chars()).filter(|it| it.is_alphabetic()));
    4 * names.iter().filter(is_word).count() >= 3 * names.len()
        && letters.len() >= 7
        && letters.keys().any(|letter| letter.to_ascii_lowercase() > 'p')
        && letters.keys().any(|&letter| !"ACDEFGHIKLMNPQRSTVWXY".contains(letter))
}
