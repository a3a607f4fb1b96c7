//! Chooses what separates tokens. The fit to the sample decides; where that leaves the matter
//! open, custom does, and where that does too, the user.

use unicode_normalization::char::is_combining_mark;

use super::letters::{self, are_words};
use super::sample::{CHANCE_BITS, Sample, counts, is_clearly_less};
use crate::Splitter::{self, At, Chars, Sets, Spaces};
use crate::cell::number::is_number;
use crate::cell::split::{SEPARATORS, has_separator, is_separator, pieces};
use crate::cell::{is_blank, is_sign};
use crate::error::quoted;
use crate::{Error, Result};

/// The words and the bytes of the mean name. Longer pieces are clauses, or rows of letters.
const NAME_WORDS: usize = 4;
const NAME_BYTES: usize = 40;

/// How readily people use a mark as a separator.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Custom {
    #[default]
    Rare,
    /// It as often stands inside a name, as spaces and hyphens do.
    Common,
    Usual,
}

/// How well a way to cut the sample fits it.
#[derive(Default)]
struct Fit {
    bits: f64,
    custom: Custom,
    /// It is no mark that may be taken without asking.
    is_odd: bool,
    /// It stands between names in most rows.
    is_regular: bool,
    /// It is written so much like a separator that no weaker reading may leave it in its tokens.
    insists: bool,
}

/// The separator of `cells`. Lines are cut at spaces more readily than cells are.
pub(super) fn find(cells: &[&str], in_lines: bool) -> Result<Splitter> {
    let sample = Sample::new(cells);
    if cells.len() > 1 && cells.iter().all(|cell| cell.len() == cells[0].len()) {
        let is_gap = |gap| sample.count(gap) > 0 && is_gap_in_alignment(&sample, gap, in_lines);
        if is_gap("-") || is_gap(".") {
            return Ok(Chars);
        }
    }
    let among_words = in_lines && sample.has_spaces;
    let mut splits = candidates(&sample, among_words);
    if splits.len() > 1 {
        splits = best(&sample, splits, among_words);
    }
    match &splits[..] {
        [Chars] => letters::check(&sample).map(|()| Chars),
        [split] if cuts_brackets(&sample, split) => {
            Err(unclear(&sample, vec![split.clone(), Sets]))
        }
        [split] if !may_be_a_character(&sample, split) => Ok(split.clone()),
        _ => Err(unclear(&sample, splits)),
    }
}

fn unclear(sample: &Sample, mut splits: Vec<Splitter>) -> Error {
    if !sample.has_spaces || splits.len() == 1 {
        splits.retain(|split| ![Chars, Spaces].contains(split));
        splits.extend([Chars, Spaces]);
    }
    let example = sample.cells.iter().find(|cell| has_separator(cell)).unwrap_or(&sample.cells[0]);
    let question = error!("it is not clear what separates the tokens in {}", quoted(example));
    question.offer_each("split", splits.iter().map(Splitter::name))
}

/// The usual separators that occur, and not only inside a longer one or as minus signs.
fn usual_marks(sample: &Sample) -> Vec<String> {
    let (mut rest, mut marks) = (sample.cells.join("\0"), Vec::new());
    for mark in SEPARATORS.into_iter().chain(["\n"]) {
        let is_minus = |(place, _): (usize, &str)| {
            rest[..place].chars().next_back().is_none_or(is_blank)
                && rest[place + 1..].starts_with(|next| matches!(next, '0'..='9' | '.'))
        };
        if rest.contains(mark) && !(mark == "-" && rest.match_indices(mark).all(is_minus)) {
            let pairs = rest.matches(&mark.repeat(2)).count();
            let is_doubled = pairs > 1 && 2 * pairs == rest.matches(mark).count();
            marks.push(mark.repeat(1 + usize::from(is_doubled)));
            rest = rest.replace(mark, "\0");
        }
    }
    marks
}

/// The commonest mark that is no usual separator, with its spaces if it always has them.
fn other_mark(sample: &Sample) -> Option<Splitter> {
    let is_text = |it: char| it.is_alphanumeric() || is_combining_mark(it) || is_separator(it);
    let cells = sample.cells.iter().filter(|cell| !is_sign(cell));
    let marks = counts(cells.flat_map(|cell| cell.split(is_text)).filter(|mark| !mark.is_empty()));
    let (mark, _) = marks.into_iter().max_by_key(|&(mark, count)| (count, mark))?;
    Some(At(if sample.is_always_spaced(mark) { format!(" {mark} ") } else { mark.to_owned() }))
}

/// The ways to cut the sample that are worth weighing.
fn candidates(sample: &Sample, among_words: bool) -> Vec<Splitter> {
    let mut marks = usual_marks(sample);
    // Among words, only a comma or semicolon has a space on one side alone.
    let spaces = |mark| sample.count(&format!(" {mark}")) + sample.count(&format!("{mark} "));
    let is_even = |mark: &String| spaces(mark.clone()) == 0 || sample.is_always_spaced(mark);
    marks.retain(|mark| !among_words || is_comma(mark) || is_even(mark));
    let mut splits: Vec<Splitter> = marks.into_iter().map(At).collect();
    let takes_spaces = |split| sample.tokens(split).all(|token| !token.contains(is_blank));
    let whole_other = || other_mark(sample).filter(|split| sample.is_whole(split));
    if sample.has_spaces && !splits.iter().any(takes_spaces) {
        splits.retain(|it| !among_words || sample.is_whole(it) && !is_loose_comma(sample, it));
        splits.extend(whole_other().into_iter().chain([Spaces]));
    } else if splits.is_empty() {
        splits.extend(other_mark(sample).into_iter().chain([Chars]));
    } else if splits == [At("-".into())] {
        splits.extend(whole_other());
    }
    let is_inside =
        |inner| splits.iter().any(|outer| outer != inner && sample.encloses(outer, inner));
    splits.iter().filter(|split| !is_inside(split)).cloned().collect()
}

fn is_comma(mark: &str) -> bool {
    matches!(mark, "," | ";")
}

/// A comma with a space before it is written as a token is.
fn is_loose_comma(sample: &Sample, split: &Splitter) -> bool {
    matches!(split, At(mark) if is_comma(mark) && sample.is_always_spaced(mark))
}

fn fit(sample: &Sample, split: &Splitter, among_words: bool) -> Fit {
    let bits = sample.bits(split);
    let At(text) = split else {
        let custom = if among_words { Custom::Usual } else { Custom::Common };
        return Fit { bits, custom, ..Fit::default() };
    };
    let (mark, tokens) = (text.trim_matches(' '), sample.tokens(split).count());
    let words: Vec<&str> = sample.tokens(split).flat_map(str::split_whitespace).collect();
    let are_names =
        words.len() <= NAME_WORDS * tokens && words.concat().len() <= NAME_BYTES * tokens;
    let holders = sample.cells.iter().filter(|cell| cell.contains(text.as_str())).count();
    let is_regular = are_names && sample.is_whole(split) && 2 * holders > sample.cells.len();
    let is_spaced = sample.is_always_spaced(text);
    let is_usual = has_separator(mark) && !is_loose_comma(sample, split);
    let is_arrow = is_spaced && (mark.contains('>') || !mark.is_ascii());
    let has_signs = words.iter().any(|word| is_sign(word) && *word != "&");
    let is_path = matches!(mark, "/" | "::") && sample.is_whole(split) && !has_signs;
    let is_prose = is_comma(mark) && sample.has_spaces && !is_spaced || "-.?!*%_".contains(mark);
    let custom = match is_usual {
        true if !are_names => Custom::Rare,
        true if text == "-" || among_words && !is_arrow => Custom::Common,
        true => Custom::Usual,
        false if is_regular && !sample.cells.iter().any(|it| has_separator(it)) => Custom::Common,
        false => Custom::Rare,
    };
    let stands_out = if among_words { is_arrow } else { !is_prose && (is_usual || is_spaced) };
    let insists = is_regular && stands_out;
    Fit { bits, custom, is_odd: !is_usual && !is_path, is_regular, insists }
}

/// The one of `splits` that wins, or else all of them, the best first.
fn best(sample: &Sample, splits: Vec<Splitter>, among_words: bool) -> Vec<Splitter> {
    let mut all = Vec::from_iter(splits.into_iter().map(|it| (fit(sample, &it, among_words), it)));
    all.sort_by(|a, b| a.0.bits.total_cmp(&b.0.bits));
    let shortest = &all[0].0;
    let close = all.iter().take_while(|(fit, _)| !is_clearly_less(shortest.bits, fit.bits));
    let custom = close.clone().map(|(fit, _)| fit.custom).max();
    if let [(fit, split)] = Vec::from_iter(close.filter(|it| Some(it.0.custom) == custom))[..]
        && !fit.is_odd
        && (fit.insists || !all.iter().any(|(other, _)| other.insists))
        // Spaces are the custom even inside names, so that is no reason to overrule the fit.
        && !(*split == Spaces && shortest.is_regular && shortest.bits + CHANCE_BITS < fit.bits)
    {
        return vec![split.clone()];
    }
    all.into_iter().map(|(_, split)| split).collect()
}

/// Whether rows of one length hold `gap` as aligned letters do.
fn is_gap_in_alignment(sample: &Sample, gap: &str, in_lines: bool) -> bool {
    let split = At(gap.into());
    let is_no_separator = || in_lines && !sample.beats_characters(sample.bits(&split));
    are_stretches(sample, &split) && (sample.count(&gap.repeat(2)) > 0 || is_no_separator())
}

/// Whether the tokens could be stretches of letters between gaps.
fn are_stretches(sample: &Sample, split: &Splitter) -> bool {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || b"*.?-".contains(&byte);
    let lengths = || sample.tokens(split).map(str::len);
    sample.tokens(split).all(|name| name.bytes().all(is_letter))
        && lengths().max() > lengths().min().max(Some(1))
        && !are_words(&sample.tokens(split).collect())
}

/// Whether the separator may only be one character among others.
fn may_be_a_character(sample: &Sample, split: &Splitter) -> bool {
    // One stray separator must not turn every row of letters into a single token.
    let (cut, whole): (Vec<&str>, Vec<&str>) =
        sample.cells.iter().partition(|cell| pieces(cell, split).nth(1).is_some());
    let is_stray = whole.iter().filter(|cell| cell.len() >= 8).count() > 2 * cut.len();
    let (At(mark), false) = (split, sample.has_spaces) else { return is_stray };
    // `v` is the arrow that points down.
    let are_signs = sample.cells.iter().all(|cell| cell.split('v').all(is_sign))
        && sample.tokens(split).any(|token| token.chars().count() != 1);
    let is_doubtful = are_signs && !is_comma(mark) || mark == "-" && are_stretches(sample, split);
    // A spreadsheet may have put marks between the thousands of a row of digits.
    let is_grouped =
        |cell: &&str| is_number(cell) && pieces(cell, split).skip(1).all(|it| it.len() == 3);
    let are_grouped = mark == ","
        && sample.cells.iter().all(is_grouped)
        && cut.iter().any(|cell| cell.find(',') < Some(3));
    is_stray
        || are_grouped
        || is_doubtful && !(sample.is_whole(split) && sample.beats_characters(sample.bits(split)))
}

/// Whether the separator parts brackets or quotes from their pairs, as in `a (b c) d`: in most
/// cells, or where the tokens would recur much more without them.
fn cuts_brackets(sample: &Sample, split: &Splitter) -> bool {
    let (opening, closing) = (['(', '[', '{', '<'], [')', ']', '}', '>']);
    let is_open = |text: &str| {
        text.matches(opening).count() > text.matches(closing).count()
            || text.starts_with('"') && !text[1..].contains('"')
    };
    let is_cut = |cell: &&&str| pieces(cell, split).any(|token| is_open(token) && !is_sign(token));
    let is_bracket = |mark| opening.contains(&mark) || closing.contains(&mark) || mark == '"';
    let bare = sample.tokens(split).map(|token| token.trim_matches(is_bracket));
    let cut = Vec::from_iter(sample.cells.iter().filter(is_cut));
    2 * cut.iter().filter(|cell| cell.ends_with(closing) || cell.contains('"')).count()
        >= sample.cells.len()
        || !cut.is_empty() && is_clearly_less(sample.bits_as(bare), sample.bits(split))
}
