//! Works out what separates the tokens of lines or cells.
//!
//! The right separator gives tokens that recur, so the sample can be written in fewer bits under
//! it than under any other (minimum description length). Where the bits leave the matter open,
//! custom decides, and where that does too, the user.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use unicode_normalization::char::is_combining_mark;

use crate::cell::is_blank;
use crate::cell::split::{SEPARATORS, has_separator, is_separator, pieces};
use crate::error::{error, quoted};
use crate::{Error, Result, Splitter};

/// As much of a cell as shows how it is written.
const CELL_BYTES: usize = 1 << 14;

/// The words and the characters of the mean name. Longer pieces are clauses, or rows of letters.
const NAME_WORDS: usize = 4;
const NAME_CHARACTERS: usize = 32;

/// Marks that may be taken for separators, though they are no usual ones.
const PATH_MARKS: [&str; 2] = ["/", "::"];

/// How readily people use a mark as a separator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Custom {
    Rare,
    /// It as often stands inside a name, as spaces and hyphens do.
    Common,
    Usual,
}

/// A way to cut the sample, and how well it fits.
struct Candidate {
    split: Splitter,
    bits: f64,
    custom: Custom,
    /// Whether it may be taken without asking.
    is_known: bool,
    /// It is written so much like a separator that no weaker reading may leave it in its tokens.
    insists: bool,
    /// It stands between names in most rows.
    is_regular: bool,
}

/// The separator of `cells`. Lines are cut at spaces more readily than cells are.
pub(super) fn find(cells: &[&str], in_lines: bool) -> Result<Splitter> {
    // Copies of a whole row would make any piece of it recur.
    let mut seen = HashSet::default();
    let distinct = cells.iter().filter(|cell| seen.insert(**cell));
    let distinct = distinct.map(|cell| &cell[..cell.floor_char_boundary(CELL_BYTES)]).collect();
    let sample = Sample { cells: distinct, rows: cells.len(), in_lines };
    if sample.is_alignment(cells) {
        return Ok(Splitter::Chars);
    }
    let split = sample.best(sample.splits())?;
    match split {
        Splitter::Chars => sample.refuse_words()?,
        _ => sample.refuse_characters(&split)?,
    }
    Ok(split)
}

/// Offers each of `splits` as an answer to `question`.
pub(super) fn offer<'a>(question: Error, splits: impl IntoIterator<Item = &'a Splitter>) -> Error {
    let offer =
        |so_far: Error, split: &Splitter| so_far.offer("split", String::from(split.clone()), "");
    splits.into_iter().fold(question, offer)
}

struct Sample<'a> {
    /// The distinct cells.
    cells: Vec<&'a str>,
    rows: usize,
    in_lines: bool,
}

impl Sample<'_> {
    fn tokens<'a>(&'a self, split: &'a Splitter) -> impl Iterator<Item = &'a str> {
        self.cells.iter().flat_map(move |cell| pieces(cell, split))
    }

    fn count(&self, mark: &str) -> usize {
        self.cells.iter().map(|cell| cell.matches(mark).count()).sum()
    }

    fn has_spaces(&self) -> bool {
        self.cells.iter().any(|cell| cell.contains(is_blank))
    }

    fn is_always_spaced(&self, mark: &str) -> bool {
        self.count(&format!(" {} ", mark.trim())) == self.count(mark)
    }

    /// Whether the separator never begins or ends a cell, or follows itself.
    fn is_whole(&self, split: &Splitter) -> bool {
        self.tokens(split).all(|token| !token.is_empty())
    }

    fn bits(&self, split: &Splitter) -> f64 {
        description_length(self.tokens(split), self.cells.len())
    }

    /// The usual separators that occur, and not only inside a longer one or as minus signs.
    fn usual_marks(&self) -> Vec<String> {
        let (mut rest, mut marks) = (self.cells.join("\0"), Vec::new());
        for mark in SEPARATORS.into_iter().chain(["\n"]) {
            let is_minus = |(place, _): (usize, &str)| {
                rest[..place].chars().next_back().is_none_or(is_blank)
                    && rest[place + 1..]
                        .starts_with(|next: char| next.is_ascii_digit() || next == '.')
            };
            if !rest.contains(mark) || mark == "-" && rest.match_indices(mark).all(is_minus) {
                continue;
            }
            let double = mark.repeat(2);
            let pairs = rest.matches(&double).count();
            let is_doubled = pairs > 1 && 2 * pairs == rest.matches(mark).count();
            marks.push(if is_doubled { double } else { mark.to_owned() });
            rest = rest.replace(mark, "\0");
        }
        marks
    }

    /// The commonest mark that is no usual separator, with its spaces if it always has them.
    fn other_mark(&self) -> Option<String> {
        let is_no_sign =
            |next: char| next.is_alphanumeric() || is_combining_mark(next) || is_separator(next);
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for mark in self
            .cells
            .iter()
            .flat_map(|cell| cell.split(is_no_sign))
            .filter(|mark| !mark.is_empty())
        {
            *counts.entry(mark).or_default() += 1;
        }
        let (mark, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        self.cells.iter().find(|cell| cell.contains(char::is_alphanumeric))?;
        Some(if self.is_always_spaced(mark) { format!(" {mark} ") } else { mark.to_owned() })
    }

    /// The ways to cut the sample that are worth weighing.
    fn splits(&self) -> Vec<Splitter> {
        let (mut marks, has_spaces) = (self.usual_marks(), self.has_spaces());
        if self.in_lines && has_spaces {
            // Among words, only a comma or semicolon has a space on one side alone.
            let is_tight =
                |mark: &str| self.count(&format!(" {mark}")) + self.count(&format!("{mark} ")) == 0;
            marks.retain(|mark| is_comma(mark) || is_tight(mark) || self.is_always_spaced(mark));
        }
        let mut splits: Vec<Splitter> = marks.into_iter().map(Splitter::At).collect();
        let is_padded =
            |split: &Splitter| self.tokens(split).all(|token| !token.contains(is_blank));
        let other = self.other_mark().map(Splitter::At);
        if has_spaces && !splits.iter().any(is_padded) {
            let is_loose_comma = |mark: &str| is_comma(mark) && self.is_always_spaced(mark);
            let is_token =
                |split: &Splitter| !self.is_whole(split) || is_loose_comma(mark_of(split));
            splits.retain(|split| !(self.in_lines && is_token(split)));
            splits.extend(other.filter(|split| self.is_whole(split)));
            splits.push(Splitter::Spaces);
        } else if splits.is_empty() {
            splits.extend(other);
            splits.push(Splitter::Chars);
        } else if splits == [Splitter::At("-".into())] {
            splits.extend(other.filter(|split| self.is_whole(split)));
        }
        let all = splits.clone();
        splits
            .retain(|inner| !all.iter().any(|outer| outer != inner && self.encloses(outer, inner)));
        splits
    }

    /// Whether `inner` stands equally often in every token of `outer`, as the bar does in
    /// `0|1 1|0 0|1`. It is then part of the tokens.
    fn encloses(&self, outer: &Splitter, inner: &Splitter) -> bool {
        let tokens = || self.tokens(outer).filter(|token| !token.is_empty());
        let mut parts =
            tokens().map(|token| pieces(token, inner).filter(|part| !part.is_empty()).count());
        *inner != Splitter::Chars
            && parts.next().is_some_and(|first| first > 1 && parts.all(|count| count == first))
            && (tokens().collect::<HashSet<_>>().len() < tokens().count()
                || self.rows > self.cells.len()
                || *outer == Splitter::Spaces)
    }

    fn weigh(&self, split: Splitter) -> Candidate {
        let bits = self.bits(&split);
        let Splitter::At(text) = &split else {
            let custom = if self.in_lines && split == Splitter::Spaces {
                Custom::Usual
            } else {
                Custom::Common
            };
            return Candidate {
                split,
                bits,
                custom,
                is_known: true,
                insists: false,
                is_regular: false,
            };
        };
        let (mark, tokens) = (mark_of(&split), self.tokens(&split).count());
        let words: Vec<&str> = self.tokens(&split).flat_map(str::split_whitespace).collect();
        let are_names = words.len() <= NAME_WORDS * tokens
            && words.iter().map(|word| word.chars().count()).sum::<usize>()
                <= NAME_CHARACTERS * tokens;
        let holders = self.cells.iter().filter(|cell| cell.contains(text.as_str())).count();
        let is_regular = are_names && self.is_whole(&split) && 2 * holders > self.cells.len();
        let is_spaced = self.is_always_spaced(text);
        // A comma with a space before it is written as a token is.
        let is_usual = (has_separator(mark) || text == "\n") && !(is_comma(mark) && is_spaced);
        let is_arrow = is_spaced && (mark.contains('>') || !mark.is_ascii());
        let is_sign = |word: &&str| !word.contains(char::is_alphanumeric) && *word != "&";
        let is_path =
            PATH_MARKS.contains(&mark) && self.is_whole(&split) && !words.iter().any(is_sign);
        let is_prose =
            is_comma(mark) && self.has_spaces() && !is_spaced || "-.?!*%_".contains(mark);
        let custom = match is_usual {
            true if !are_names => Custom::Rare,
            true if text == "-" || self.in_lines && self.has_spaces() && !is_arrow => {
                Custom::Common
            }
            true => Custom::Usual,
            false if is_regular && !self.cells.iter().any(|cell| has_separator(cell)) => {
                Custom::Common
            }
            false => Custom::Rare,
        };
        let stands_out = if self.in_lines && self.has_spaces() { is_arrow } else { !is_prose };
        let insists = is_regular && stands_out && (is_usual || is_spaced);
        Candidate { split, bits, custom, is_known: is_usual || is_path, insists, is_regular }
    }

    fn best(&self, mut splits: Vec<Splitter>) -> Result<Splitter> {
        let is_usual =
            |split: &Splitter| !matches!(split, Splitter::At(mark) if !has_separator(mark.trim()));
        if splits.len() == 1 && is_usual(&splits[0]) {
            return Ok(splits.remove(0));
        }
        let mut all: Vec<Candidate> = splits.into_iter().map(|split| self.weigh(split)).collect();
        all.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        let close = all.iter().take_while(|other| !is_clearly_less(all[0].bits, other.bits));
        let custom = close.clone().map(|candidate| candidate.custom).max();
        let leaders: Vec<&Candidate> =
            close.filter(|candidate| Some(candidate.custom) == custom).collect();
        if let [best] = leaders[..]
            && best.is_known
            && !(best.split == Splitter::Spaces
                && all[0].is_regular
                && all[0].bits + 6.0 < best.bits)
            && (best.insists || !all.iter().any(|other| other.insists))
        {
            return Ok(best.split.clone());
        }
        let mut splits: Vec<Splitter> = all.into_iter().map(|candidate| candidate.split).collect();
        let plain = [Splitter::Spaces, Splitter::Chars]
            .into_iter()
            .take(2 - usize::from(self.has_spaces()));
        splits.extend(plain.filter(|split| !splits.contains(split)).collect::<Vec<_>>());
        Err(self.unclear(&splits))
    }

    fn unclear<'a>(&self, splits: impl IntoIterator<Item = &'a Splitter>) -> Error {
        let example = self.cells.iter().find(|cell| has_separator(cell)).or(self.cells.first());
        let example = quoted(example.copied().unwrap_or(""));
        offer(error!("it is not clear what separates the tokens in {example}"), splits)
    }

    /// Whether hyphens or dots are the gaps among aligned letters.
    fn is_alignment(&self, rows: &[&str]) -> bool {
        let is_even = rows.len() > 1 && rows.iter().all(|row| row.len() == rows[0].len());
        ["-", "."].into_iter().filter(|gap| is_even && self.count(gap) > 0).any(|gap| {
            let split = Splitter::At(gap.into());
            let is_long = self.count(&gap.repeat(2)) > 0;
            self.are_stretches(&split)
                && (is_long
                    || self.in_lines
                        && !is_clearly_less(self.bits(&split), self.bits(&Splitter::Chars)))
        })
    }

    /// Whether the tokens could be stretches of letters between gaps.
    fn are_stretches(&self, split: &Splitter) -> bool {
        let names: HashSet<&str> = self.tokens(split).collect();
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || b"*.?-".contains(&byte);
        let lengths: HashSet<usize> = names.iter().map(|name| name.len()).collect();
        names.iter().all(|name| name.bytes().all(is_letter))
            && lengths.len() > 1
            && lengths.iter().any(|&length| length > 1)
            && !are_words(&names)
    }

    /// Asks if the separator may only be one character among others.
    fn refuse_characters(&self, split: &Splitter) -> Result<()> {
        // `v` is the arrow that points down.
        let are_signs = self
            .cells
            .iter()
            .all(|cell| cell.chars().all(|sign| sign == 'v' || !sign.is_alphanumeric()))
            && self.tokens(split).any(|token| token.chars().count() != 1)
            && !is_comma(mark_of(split));
        let may_be_one = are_signs || mark_of(split).starts_with('-') && self.are_stretches(split);
        let is_proven = || {
            self.is_whole(split) && is_clearly_less(self.bits(split), self.bits(&Splitter::Chars))
        };
        // One stray separator must not turn every row of letters into a single token.
        let cut = self.cells.iter().filter(|cell| pieces(cell, split).nth(1).is_some());
        let long = self
            .cells
            .iter()
            .filter(|cell| cell.len() >= 8 && pieces(cell, split).nth(1).is_none());
        if may_be_one && !self.has_spaces() && !is_proven() || long.count() > 2 * cut.count() {
            return Err(self.unclear([&Splitter::Chars, split]));
        }
        Ok(())
    }

    /// Asks if cells without a separator hold larger units than characters: whole words that
    /// recur, or units that capitals or digits set apart, as in `HomeCart` and `A1B2`.
    fn refuse_words(&self) -> Result<()> {
        let ends_unit = |last: char, next: char| {
            next.is_uppercase() && !last.is_uppercase() || next.is_alphabetic() && last.is_numeric()
        };
        let mut units = Vec::new();
        for cell in &self.cells {
            let mut start = 0;
            for (last, (place, next)) in cell.chars().zip(cell.char_indices().skip(1)) {
                if ends_unit(last, next) {
                    units.push(&cell[std::mem::replace(&mut start, place)..place]);
                }
            }
            units.push(&cell[start..]);
        }
        let rows = self.cells.len();
        let are_units = units.len() > 2 * rows
            && is_clearly_less(
                description_length(units.into_iter(), rows),
                self.bits(&Splitter::Chars),
            );
        if are_units
            || 4 * rows <= 3 * self.rows && are_words(&self.cells.iter().copied().collect())
        {
            let question =
                error!("no separator shows what the tokens of {} are", quoted(self.cells[0]));
            let question = question.offer("split", "chars", "if each character is one");
            return Err(question.offer("split", "spaces", "if all of it is one"));
        }
        Ok(())
    }
}

fn mark_of(split: &Splitter) -> &str {
    if let Splitter::At(mark) = split { mark.trim_matches(' ') } else { "" }
}

fn is_comma(mark: &str) -> bool {
    matches!(mark, "," | ";")
}

/// Whether most of `names` are spelled as words are, and unlike residues or codes from `a` on.
fn are_words(names: &HashSet<&str>) -> bool {
    let is_word = |name: &&&str| {
        let (length, lower) = (name.chars().count(), name.to_lowercase());
        let is_spoken =
            length >= 3 && lower.contains(['a', 'e', 'i', 'o', 'u']) || !name.is_ascii();
        is_spoken
            && (2..=24).contains(&length)
            && name.contains(char::is_alphabetic)
            && 2 * lower.chars().collect::<HashSet<_>>().len() > length
    };
    let letters: HashSet<char> = names
        .iter()
        .flat_map(|name| name.chars())
        .filter(|letter| letter.is_alphabetic())
        .collect();
    4 * names.iter().filter(is_word).count() >= 3 * names.len()
        && letters.len() >= 7
        && letters.iter().any(|letter| letter.to_ascii_lowercase() > 'p')
        && letters.iter().any(|letter| !"ACDEFGHIKLMNPQRSTVWXY".contains(*letter))
}

/// Whether a description of `bits` is so much shorter than one of `others` that it is no chance.
fn is_clearly_less(bits: f64, others: f64) -> bool {
    1.1 * bits + 6.0 < others
}

/// The bits that spell each distinct token once, and then say which token or row's end comes next.
fn description_length<'a>(tokens: impl Iterator<Item = &'a str>, rows: usize) -> f64 {
    let tokens = counts(tokens);
    let letters = counts(tokens.keys().flat_map(|token| token.chars()));
    // The order in which the tokens are spelled says nothing.
    let any_order: f64 = (1..=tokens.len()).map(|place| (place as f64).log2()).sum();
    entropy(letters.into_values().chain([tokens.len()])) - any_order
        + entropy(tokens.into_values().chain([rows]))
}

fn counts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// The bits for a text whose symbols have these counts.
fn entropy(counts: impl Iterator<Item = usize>) -> f64 {
    let mut counts: Vec<f64> = counts.map(|count| count as f64).collect();
    counts.sort_by(f64::total_cmp);
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count * (total / count).log2()).sum()
}
