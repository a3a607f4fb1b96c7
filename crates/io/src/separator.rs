//! Works out what separates the tokens of lines or cells.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::error::quoted;
use crate::split::{are_lists, bracketed_runs, has_separator, inside_list, is_blank, pieces};
use crate::{Error, Result, Splitter};

/// Longer separators come before the ones that they contain.
const SEPARATORS: [&str; 14] =
    ["-->", "->", "=>", ">>", "→", "⇒", "»", "›", ">", "|", ";", ",", " - ", "-"];
const SAMPLE_TOKENS: usize = 20_000;

/// How much more often one separator's tokens must recur than another's for it to win.
const CLEAR_MARGIN: f64 = 1.5;

/// The words of the mean name, above which it is a clause.
const NAME_WORDS: usize = 4;

/// Signs that separate names where they stand between spaces. Any other may be a token.
const PATH_SIGNS: [&str; 2] = ["/", "::"];

/// The separator of `cells`, some of which hold one. In `lines`, spaces win unless they only pad
/// another separator or stand inside recurring names.
pub(crate) fn find(cells: &[&str], lines: bool) -> Result<Splitter> {
    if cells.iter().all(|cell| cell.is_empty() || bracketed_runs(cell).is_some()) {
        return Ok(Splitter::At("-".into()));
    } else if cells.iter().any(|cell| inside_list(cell).is_some()) && are_lists(cells)? {
        return Ok(Splitter::List);
    }
    let mut found: Vec<&str> = Vec::new();
    for separator in SEPARATORS {
        let apart = |cell: &&str| {
            let longer = found.iter().filter(|longer| longer.contains(separator));
            cell.contains(separator)
                && longer
                    .fold(cell.to_string(), |cell, longer| cell.replace(longer, ""))
                    .contains(separator)
        };
        if cells.iter().any(apart) && !(separator == "-" && are_minus_signs(cells)) {
            found.push(separator);
        }
    }
    let spaced = cells.iter().any(|cell| cell.contains(is_blank));
    // In lines, only a comma or semicolon has a space on one side alone.
    let pads = |separator: &str| is_comma(separator) || is_always_spaced(cells, separator);
    let mut splits: Vec<Splitter> = (found.iter())
        .filter(|&&separator| !(lines && spaced) || separator != "-" && pads(separator))
        .map(|&separator| Splitter::At(separator.into()))
        .collect();
    if !spaced && may_be_signs(cells, &splits) {
        return Err(unclear(cells, [&Splitter::Chars].into_iter().chain(&splits)));
    }
    let takes_spaces = |split: &Splitter| {
        cells.iter().all(|cell| pieces(cell, split).all(|piece| !piece.contains(is_blank)))
    };
    let mut rival = None;
    if spaced && !splits.iter().any(takes_spaces) {
        if lines {
            splits.clear();
        }
        let (sure, doubtful) = between_names(&distinct(cells), &found, lines);
        if sure.is_empty() {
            splits.push(Splitter::Spaces);
            rival = doubtful;
        } else {
            splits.retain(|split| is_strong(split) && !sure.contains(split));
            splits.extend(sure);
        }
    }
    let mut split = most_recurrent(cells, splits)?;
    if split == Splitter::At("-".into()) && !spaced {
        if is_alignment(cells, &split, lines) {
            return Ok(Splitter::Chars);
        } else if are_stretches(&distinct(cells), &split) {
            return Err(unclear(cells, [&Splitter::Chars, &split]));
        }
    }
    if rival.as_ref() == Some(&split) && is_loose_comma(cells, &split) {
        return Err(unclear(cells, [&split, &Splitter::Spaces]));
    } else if !is_strong(&split) {
        if let Some(rival) = rival {
            return Err(unclear(cells, [&rival, &split]));
        } else if !lines {
            split = or_slashes(&distinct(cells), split)?;
        }
    }
    refuse_stray(cells, &split)?;
    Ok(split)
}

fn is_comma(mark: &str) -> bool {
    matches!(mark, "," | ";")
}

fn is_always_spaced(cells: &[&str], mark: &str) -> bool {
    let spaced = format!(" {} ", mark.trim());
    cells.iter().all(|cell| cell.matches(mark).count() == cell.matches(&spaced).count())
}

/// A comma with a space before it is written as a token is.
fn is_loose_comma(cells: &[&str], split: &Splitter) -> bool {
    matches!(split, Splitter::At(mark) if is_comma(mark) && is_always_spaced(cells, mark))
}

/// Whether every hyphen begins a number.
fn are_minus_signs(cells: &[&str]) -> bool {
    let ends_token = |last: char| is_blank(last) || matches!(last, ',' | ';' | '|' | '>');
    cells.iter().all(|cell| {
        cell.match_indices('-').all(|(place, _)| {
            cell[..place].chars().next_back().is_none_or(ends_token)
                && cell[place + 1..].starts_with(|next: char| next.is_ascii_digit() || next == '.')
        })
    })
}

/// Whether `cells` could be rows of signs, as `^>><v` is, one of which is also a separator.
fn may_be_signs(cells: &[&str], splits: &[Splitter]) -> bool {
    // `v` is the arrow that points down.
    let is_sign = |sign: char| !sign.is_alphanumeric() || sign == 'v';
    let separates = |split: &Splitter| {
        let mut tokens =
            cells.iter().filter(|cell| !cell.is_empty()).flat_map(|cell| pieces(cell, split));
        matches!(split, Splitter::At(mark) if is_comma(mark))
            || tokens.all(|token| token.chars().count() == 1)
    };
    cells.iter().all(|cell| cell.chars().all(is_sign)) && !splits.iter().any(separates)
}

/// Copies of a whole row would make any piece of it recur.
fn distinct<'a>(cells: &[&'a str]) -> Vec<&'a str> {
    let (mut seen, mut bytes) = (HashSet::default(), 0);
    let cells = cells.iter().copied().filter(|cell| !cell.is_empty() && seen.insert(*cell));
    let has_room = |cell: &&str| {
        let before = bytes;
        bytes += cell.len();
        before < 10 * SAMPLE_TOKENS
    };
    cells.take_while(has_room).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_blank).filter(|word| !word.is_empty())
}

/// The pieces that a separator gives, taken as names of one or more words.
struct Names {
    /// Most words are in a name that occurs again.
    recur: bool,
    /// There are not many more names than words, as there are if a mere token is cut at.
    are_few: bool,
    are_short: bool,
    /// The separator never begins or ends a cell, or follows itself.
    are_whole: bool,
}

impl Names {
    fn of(cells: &[&str], split: &Splitter) -> Self {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        let names = cells.iter().flat_map(|cell| pieces(cell, split));
        names.for_each(|name| *counts.entry(name).or_default() += 1);
        let words_from = |least: usize| -> usize {
            let names = counts.iter().filter(|(_, count)| **count >= least);
            names.map(|(name, count)| count * words(name).count()).sum()
        };
        let vocabulary: HashSet<&str> = counts.keys().flat_map(|name| words(name)).collect();
        let mark = match split {
            Splitter::At(separator) => separator.trim(),
            _ => "",
        };
        Self {
            recur: 2 * words_from(2) > words_from(1),
            are_few: counts.len() <= 2 * vocabulary.len(),
            are_short: words_from(1) <= NAME_WORDS * counts.values().sum::<usize>(),
            are_whole: !counts.contains_key("") && !vocabulary.contains(mark),
        }
    }
}

/// Of the marks that stand apart as words do: those that surely separate names with spaces in
/// them, and one that may. Their words recur at least as often as the names, so that proves nothing.
fn between_names(cells: &[&str], found: &[&str], lines: bool) -> (Vec<Splitter>, Option<Splitter>) {
    let stands_apart = |mark: &&str| {
        let holds = |text: String| cells.iter().any(|cell| cell.contains(&text));
        match *mark {
            "-" => false,
            "," | ";" if lines => holds(format!("{mark} ")) && !holds(format!(" {mark}")),
            "," | ";" => holds(format!("{mark} ")),
            _ => holds(format!(" {} ", mark.trim())),
        }
    };
    let listed: Vec<String> = found.iter().copied().filter(stands_apart).map(Into::into).collect();
    let breaks = cells.iter().any(|cell| cell.contains('\n')).then(|| "\n".to_owned());
    let unlisted = if lines { None } else { commonest_sign(cells) };
    let (mut sure, mut doubtful) = (Vec::new(), None);
    let is_path = unlisted.as_deref().map(str::trim).is_some_and(|mark| {
        PATH_SIGNS.contains(&mark) && signs(cells).all(|sign| sign == mark || sign == "&")
    });
    let listed = listed.into_iter().chain(breaks).collect();
    for (marks, are_known) in [(listed, true), (Vec::from_iter(unlisted), is_path)] {
        for mark in marks {
            let holders = cells.iter().filter(|cell| cell.contains(&mark)).count();
            let is_arrow = mark.contains('>') || !mark.is_ascii();
            let is_prose = matches!(mark.trim(), "," | ";" | "-" | "." | "?" | "!");
            let split = Splitter::At(mark);
            let Names { recur, are_few, are_short, are_whole } = Names::of(cells, &split);
            let fits = recur && if lines { are_few && are_whole } else { are_few || are_whole };
            let may_fit =
                are_short && 2 * holders > cells.len() && if lines { is_arrow } else { !is_prose };
            if fits && are_known && !is_loose_comma(cells, &split) {
                sure.push(split);
            } else if are_whole && (fits || may_fit) {
                doubtful.get_or_insert(split);
            }
        }
        if !sure.is_empty() {
            break;
        }
    }
    (sure, doubtful)
}

/// The words without a letter or digit.
fn signs<'a>(cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
    cells.iter().flat_map(|cell| words(cell)).filter(|word| !word.contains(char::is_alphanumeric))
}

/// The commonest sign, such as `/` or `::`, with its spaces.
fn commonest_sign(cells: &[&str]) -> Option<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    signs(cells).for_each(|sign| *counts.entry(sign).or_default() += 1);
    let (sign, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    // These stand for a missing token.
    let is_gap = matches!(sign, "." | "*" | "%" | "?" | "_");
    (!is_gap && !SEPARATORS.contains(&sign)).then(|| format!(" {sign} "))
}

/// `split`, unless its tokens are the fragments of paths such as `Home page/Search/My cart`.
fn or_slashes(cells: &[&str], split: Splitter) -> Result<Splitter> {
    let slashes = Splitter::At("/".into());
    let tokens = cells.iter().flat_map(|cell| pieces(cell, &split));
    // Dates and `word/TAG` have the same number in every token.
    let counts: HashSet<usize> = tokens.map(|token| token.matches('/').count()).collect();
    if counts.len() < 2 || counts.iter().all(|&count| count < 2) {
        return Ok(split);
    }
    let Names { recur, are_few, are_whole, .. } = Names::of(cells, &slashes);
    let gain = recurrence(cells, &slashes) / recurrence(cells, &split);
    match recur && are_few && are_whole && gain > 1.0 {
        true if gain >= CLEAR_MARGIN => Ok(slashes),
        true => Err(unclear(cells, [&slashes, &split])),
        false => Ok(split),
    }
}

/// How to cut `cells` that hold no usual separator: into characters, unless they hold words.
pub(crate) fn without_any(cells: &[&str], lines: bool) -> Result<Splitter> {
    let sample = distinct(cells);
    let marks =
        sample.iter().flat_map(|cell| cell.matches(|mark: char| mark.is_ascii_punctuation()));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    marks.for_each(|mark| *counts.entry(mark).or_default() += 1);
    if let Some((mark, _)) = counts.into_iter().max_by_key(|(_, count)| *count) {
        let split = Splitter::At(mark.into());
        let names = Names::of(&sample, &split);
        let tokens = sample.iter().flat_map(|cell| pieces(cell, &split));
        if names.recur && are_words(&tokens.filter(|token| !token.is_empty()).collect()) {
            // Other marks are as likely to join the words of one name.
            return match mark == "/" && names.are_whole {
                true => Ok(split),
                false => Err(unclear(&sample, [&split, &Splitter::Spaces, &Splitter::Chars])),
            };
        }
    }
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    if !lines && 4 * sample.len() <= 3 * filled && are_words(&sample.iter().copied().collect()) {
        return Err(Error::new(format!(
            "no cell holds a separator, and {} could be one token or a row of letters; add \
             --split spaces or --split chars",
            quoted(sample[0])
        )));
    }
    Ok(Splitter::Chars)
}

/// Whether most of `names` are spelled as words are, and unlike residues or codes from `a` on.
fn are_words(names: &HashSet<&str>) -> bool {
    let is_word = |name: &&&str| {
        (3..=24).contains(&name.len())
            && name.contains(['a', 'e', 'i', 'o', 'u'])
            && 2 * name.chars().collect::<HashSet<_>>().len() > name.chars().count()
    };
    let letters = names.iter().flat_map(|name| name.chars());
    let letters: HashSet<char> = letters.filter(char::is_ascii_lowercase).collect();
    4 * names.iter().filter(is_word).count() >= 3 * names.len()
        && letters.len() >= 7
        && letters.iter().any(|&letter| letter > 'p')
}

/// Whether hyphens are the gaps among aligned letters, and not separators.
fn is_alignment(cells: &[&str], hyphens: &Splitter, lines: bool) -> bool {
    let lengths: HashSet<usize> =
        cells.iter().flat_map(|cell| pieces(cell, hyphens)).map(str::len).collect();
    let has_long_gap = cells.iter().any(|cell| cell.contains("--"));
    let same_length = cells.iter().all(|cell| cell.len() == cells[0].len());
    let are_letters = lengths.iter().all(|&length| length <= 1);
    same_length
        && cells.len() > 1
        && !are_letters
        && (has_long_gap || lines && lengths.len() > 1 && recurrence(cells, hyphens) < CLEAR_MARGIN)
}

/// Whether the pieces between hyphens could be stretches of letters between gaps: they are no
/// words, vary in length, and barely recur or far outnumber their letters.
fn are_stretches(cells: &[&str], hyphens: &Splitter) -> bool {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    let all = cells.iter().flat_map(|cell| pieces(cell, hyphens)).filter(|piece| !piece.is_empty());
    all.for_each(|piece| *counts.entry(piece).or_default() += 1);
    let names: HashSet<&str> = counts.keys().copied().collect();
    let letters: HashSet<char> = names.iter().flat_map(|name| name.chars()).collect();
    let lengths: HashSet<usize> = names.iter().map(|name| name.len()).collect();
    let letters_up_to = |most: usize| -> usize {
        let names = counts.iter().filter(|(_, count)| **count <= most);
        names.map(|(name, count)| name.len() * count).sum()
    };
    letters.iter().all(|letter| letter.is_ascii_alphabetic() || matches!(letter, '*' | '.' | '?'))
        && lengths.len() > 1
        && !are_words(&names)
        && (3 * letters_up_to(1) > letters_up_to(usize::MAX) || names.len() > 4 * letters.len())
}

/// Whether `outer` gives tokens that recur and that `inner` cuts into equally many parts, as
/// spaces do in `0|1 1|0 0|1`. Such parts recur more than the tokens, so that proves nothing.
fn encloses(cells: &[&str], outer: &Splitter, inner: &Splitter) -> bool {
    let tokens =
        cells.iter().flat_map(|cell| pieces(cell, outer)).filter(|token| !token.is_empty());
    let mut parts =
        tokens.map(|token| pieces(token, inner).filter(|part| !part.is_empty()).count());
    parts.next().is_some_and(|first| first > 1 && parts.all(|count| count == first))
        && recurrence(cells, outer) > 1.0
}

/// How often the mean token occurs.
fn recurrence(cells: &[&str], split: &Splitter) -> f64 {
    let tokens = cells.iter().flat_map(|cell| pieces(cell, split));
    let tokens: Vec<&str> = tokens.filter(|token| !token.is_empty()).take(SAMPLE_TOKENS).collect();
    tokens.len() as f64 / tokens.iter().collect::<HashSet<_>>().len().max(1) as f64
}

/// Spaces and hyphens often stand inside a name; the other separators seldom do.
fn is_strong(split: &Splitter) -> bool {
    matches!(split, Splitter::At(separator) if separator != "-")
}

/// The true separator gives tokens that recur; a wrong one gives ever new fragments.
fn most_recurrent(cells: &[&str], mut splits: Vec<Splitter>) -> Result<Splitter> {
    if splits.len() <= 1 {
        return Ok(splits.pop().unwrap_or(Splitter::Spaces));
    }
    let encloses_rest = |outer: &&Splitter| {
        splits.iter().all(|inner| inner == *outer || encloses(cells, outer, inner))
    };
    if let Some(outer) = splits.iter().find(encloses_rest) {
        return Ok(outer.clone());
    }
    let mut ranked: Vec<(f64, &Splitter)> =
        splits.iter().map(|split| (recurrence(cells, split), split)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked[0].0;
    let close: Vec<&Splitter> = ranked
        .iter()
        .filter(|(score, _)| CLEAR_MARGIN * score > best)
        .map(|entry| entry.1)
        .collect();
    let strong: Vec<&Splitter> = close.iter().copied().filter(|split| is_strong(split)).collect();
    if let ([only], _) | (_, [only]) = (&close[..], &strong[..]) {
        return Ok((*only).clone());
    }
    Err(unclear(cells, ranked.iter().map(|entry| entry.1)))
}

fn unclear<'a>(cells: &[&str], splits: impl IntoIterator<Item = &'a Splitter>) -> Error {
    let flags: Vec<String> = splits.into_iter().map(flag).collect();
    let example = cells.iter().find(|cell| has_separator(cell)).or(cells.first());
    Error::new(format!(
        "it is not clear what separates the tokens in {}; add {}",
        quoted(example.unwrap_or(&"")),
        flags.join(" or ")
    ))
}

fn flag(split: &Splitter) -> String {
    match split {
        Splitter::At(separator) => format!("--split '{}'", separator.replace('\n', r"\n")),
        Splitter::Chars => "--split chars".into(),
        _ => "--split spaces".into(),
    }
}

/// One stray separator must not turn every row of letters into a single token.
fn refuse_stray(cells: &[&str], split: &Splitter) -> Result<()> {
    let (cut, whole): (Vec<&str>, Vec<&str>) =
        cells.iter().partition(|cell| pieces(cell, split).nth(1).is_some());
    let distinct: HashSet<&str> = whole.iter().copied().filter(|cell| cell.len() >= 8).collect();
    match cut.first() {
        Some(example) if distinct.len() > 2 * cut.len() => Err(Error::new(format!(
            "most rows hold no separator, but {} does; add --split chars or {}",
            quoted(example),
            flag(split)
        ))),
        _ => Ok(()),
    }
}
