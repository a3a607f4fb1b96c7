//! The one way in which patterns are written.

use seqlore_core::{Alphabet, Symbol};

use crate::{Gaps, Statistic};

/// A line that explains the notation, to print once beside patterns.
pub const LEGEND: &str = "a → b: b comes right after a.  a … b: b comes some time after a.";

/// The length from which a run of one symbol is easier to read as a count.
const LONG_RUN: usize = 3;

impl Gaps {
    /// `pattern` as text that shows these limits.
    ///
    /// | Text | Meaning |
    /// |---|---|
    /// | `a → b×3` | adjacent: `a`, `b`, `b`, `b` |
    /// | `ACGGT` | adjacent, if the tokens [are letters](Alphabet::has_letters) |
    /// | `a … b` | any gap |
    /// | `a …0-2… b`, `a …1+… b` | a gap of 0 to 2 tokens; of 1 or more |
    /// | `a … b (within 5)` | a span of at most 5 tokens |
    /// | `(a at least 3 times) … b` | `a … a … a … b` |
    ///
    /// A token that could be misread, or that holds a control character, is quoted.
    pub fn describe(&self, pattern: &[Symbol], alphabet: &Alphabet) -> String {
        let adjacent = self.max == Some(0);
        if let Some(word) = alphabet.word(pattern).filter(|_| adjacent) {
            return word;
        }
        let link = match (self.min, self.max) {
            _ if adjacent => " → ".to_owned(),
            (0, None) => " … ".to_owned(),
            (min, None) => format!(" …{min}+… "),
            (min, Some(max)) => format!(" …{min}-{max}… "),
        };
        let counts_runs = self.min == 0 && self.max.is_none();
        let runs = pattern.chunk_by(|a, b| a == b).map(|run| match (run[0], run.len()) {
            (symbol, length @ LONG_RUN..) if adjacent => {
                format!("{}×{length}", token(symbol, alphabet))
            }
            (symbol, length @ LONG_RUN..) if counts_runs => {
                let text = duration(symbol, length, alphabet);
                if length == pattern.len() { text } else { format!("({text})") }
            }
            (symbol, length) => vec![token(symbol, alphabet); length].join(&link),
        });
        let text = runs.collect::<Vec<_>>().join(&link);
        match self.span {
            Some(span) if pattern.len() > 1 && !adjacent => format!("{text} (within {span})"),
            _ => text,
        }
    }
}

pub(crate) fn duration(state: Symbol, at_least: usize, alphabet: &Alphabet) -> String {
    format!("{} at least {at_least} times", token(state, alphabet))
}

pub(crate) fn between(
    statistic: &Statistic,
    least: usize,
    most: Option<usize>,
    alphabet: &Alphabet,
) -> String {
    let amount = match (least, most) {
        (least, Some(most)) if least == most => format!("exactly {most}"),
        (0, Some(most)) => format!("at most {most}"),
        (least, Some(most)) => format!("{least} to {most}"),
        (least, None) => format!("at least {least}"),
    };
    let plural = if most.unwrap_or(least) == 1 { "" } else { "s" };
    let pattern = Gaps::ADJACENT.describe(statistic.symbols(), alphabet);
    let pattern = if pattern.contains('→') { format!("({pattern})") } else { pattern };
    let (from, to) = (least.saturating_add(1), most.map(|most| most.saturating_add(1)));
    match (statistic, from, to) {
        (Statistic::Length, ..) => format!("length {amount}"),
        (Statistic::Count(_), ..) => format!("{pattern} {amount} time{plural}"),
        (Statistic::Before(_), 1, Some(1)) => format!("{pattern} at the start"),
        (Statistic::Before(_), 1, Some(to)) => format!("{pattern} by position {to}"),
        (Statistic::Before(_), _, Some(to)) if from == to => {
            format!("{pattern} first at position {to}")
        }
        (Statistic::Before(_), _, Some(to)) => {
            format!("{pattern} first at position {from} to {to}")
        }
        (Statistic::Before(_), _, None) => format!("{pattern} first at position {from} or later"),
        (Statistic::After(_), 1, Some(1)) => format!("{pattern} at the end"),
        (Statistic::After(symbols), 1, Some(to)) => {
            format!("{pattern} in the last {} tokens", to.saturating_add(symbols.len()) - 1)
        }
        (Statistic::After(_), ..) => format!("{amount} token{plural} after the last {pattern}"),
    }
}

pub(crate) fn at(state: Symbol, place: usize, alphabet: &Alphabet) -> String {
    format!("{} at position {}", token(state, alphabet), place.saturating_add(1))
}

pub(crate) fn any_of(symbols: &[Symbol], alphabet: &Alphabet) -> String {
    let tokens: Vec<String> = symbols.iter().map(|&symbol| token(symbol, alphabet)).collect();
    format!("any of ({})", tokens.join(" | "))
}

fn token(symbol: Symbol, alphabet: &Alphabet) -> String {
    let text = alphabet.token(symbol);
    let misleads = |letter: char| letter.is_control() || "→…×|\"".contains(letter);
    if text.is_empty() || text.contains(misleads) { format!("{text:?}") } else { text.to_owned() }
}
