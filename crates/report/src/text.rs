//! Numbers and names as a reader sees them.

use crate::markup::{Markup, is_unprintable, markup};

/// The most characters of one name, token or pattern that a page shows.
const LONGEST_TEXT: usize = 240;

/// A generous guess at the pixels that a character takes in a plot.
fn advance(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | '\'' | '(' | ')' | '-' => 4.2,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 11.8,
        'A'..='Z' | '&' => 9.0,
        _ if is_unprintable(character) => 48.0,
        '\0'..='\x7f' | 'ß'..='ÿ' => 7.0,
        '\u{1f000}'.. => 16.0,
        _ => 12.0,
    }
}

pub(crate) fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// `text`, cut with a mark to fit `pixels` in a plot.
pub(crate) fn fit(text: &str, pixels: f64) -> String {
    if width(text) <= pixels {
        return text.to_owned();
    }
    let mut used = advance('…');
    let fits = |&character: &char| {
        used += advance(character);
        used <= pixels
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// `text`, cut with a mark after `most` characters.
pub(crate) fn cut(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Users' text for a page: of bounded length, and with its direction kept to itself.
pub(crate) fn typed(text: &str) -> Markup {
    markup!("<bdi>{}</bdi>", cut(text, LONGEST_TEXT))
}

/// A whole number with its thousands marked.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number with its noun, such as `1 class` or `1,200 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { plural })
}

/// A total weight, with a decimal only where it is small and has one.
pub(crate) fn amount(weight: f64) -> String {
    if weight < 10.0 { rounded(weight, 1) } else { grouped(weight.round() as usize) }
}

/// `value` with at most `digits` decimals.
pub(crate) fn rounded(value: f64, digits: i32) -> String {
    let scale = 10f64.powi(digits);
    ((value * scale).round() / scale + 0.0).to_string()
}

/// A share from 0 to 1 as a whole percentage that is 0% or 100% only if the share is.
pub fn percent(share: f64) -> String {
    match share {
        1e-9..=0.005 => "<1%".into(),
        0.995..0.999_999_999 => ">99%".into(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

/// An index to two decimals, or a dash.
pub(crate) fn score(value: impl Into<Option<f64>>) -> String {
    value
        .into()
        .map_or("–".into(), |value| format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0))
}

/// A value that is not negative, to about three digits.
pub(crate) fn significant(value: f64) -> String {
    match value {
        100.0.. => grouped(value.round() as usize),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// A p-value to three decimals, or as `<0.001`.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }
}
