//! Cases as they were while they ran.

use std::ops::Range;

use seqlore_core::{Alphabet, Symbol};

use crate::waits::is_wait;

/// Up to this many events, there is a prefix of every length.
const EVERY_LENGTH: usize = 10;

/// Cuts cases after an event. A [wait's token](crate::Log::with_wait_tokens) is no event: it is
/// known only once the event after it has come.
///
/// ```
/// use seqlore_events::{Prefixes, Sequences};
///
/// let (alphabet, rows) = Sequences::from_tokens([["open", "(wait 1d+)", "fix", "close"]]);
/// let prefixes = Prefixes::new(&alphabet, Some(2));
/// let longest = prefixes.longest(&rows[0]);
/// assert_eq!(alphabet.join(&rows[0][longest.tokens], " "), "open (wait 1d+) fix");
/// assert_eq!(longest.next, alphabet.symbol("close"));
/// assert_eq!(prefixes.all(&rows[0]).count(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct Prefixes {
    is_wait: Vec<bool>,
    most_events: usize,
}

/// The start of a case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prefix {
    /// Its places in the case.
    pub tokens: Range<usize>,
    /// The number of events that have happened.
    pub events: usize,
    /// The event after it, unless the case ends there.
    pub next: Option<Symbol>,
}

impl Prefix {
    /// The same, with only its last `count` tokens.
    pub fn recent(self, count: usize) -> Self {
        Self { tokens: self.tokens.end.saturating_sub(count)..self.tokens.end, ..self }
    }
}

impl Prefixes {
    /// For cases in this `alphabet`, of which at most the `first` events are known.
    pub fn new(alphabet: &Alphabet, first: Option<usize>) -> Self {
        let is_wait = alphabet.tokens().iter().map(|token| is_wait(token)).collect();
        Self { is_wait, most_events: first.unwrap_or(usize::MAX) }
    }

    /// The prefix after each event of `case`, the shortest first.
    pub fn all(&self, case: &[Symbol]) -> impl Iterator<Item = Prefix> {
        let is_event = |symbol: &Symbol| self.is_wait.get(*symbol as usize) != Some(&true);
        let events = (0..case.len()).filter(move |&at| is_event(&case[at]));
        events.zip(1..=self.most_events).map(move |(at, events)| Prefix {
            tokens: 0..at + 1,
            events,
            next: case[at + 1..].iter().copied().find(is_event),
        })
    }

    /// The longest prefix, which is empty if the case is.
    pub fn longest(&self, case: &[Symbol]) -> Prefix {
        self.all(case).last().unwrap_or_default()
    }

    /// The prefixes [on the ladder](Self::is_rung), and the longest. Their tokens are linear in the
    /// case's, where those of [`all`](Self::all) are quadratic.
    pub fn ladder(&self, case: &[Symbol]) -> Vec<Prefix> {
        let longest = self.longest(case);
        let shorter =
            self.all(case).filter(|it| it.events < longest.events && self.is_rung(it.events));
        let mut prefixes: Vec<Prefix> = shorter.collect();
        prefixes.push(longest);
        prefixes
    }

    /// Whether a number of `events` is one of 1 to 10, 15, 22, 33 and so on, or the most.
    pub fn is_rung(&self, events: usize) -> bool {
        let mut rung = EVERY_LENGTH;
        while rung < events {
            rung = rung.saturating_add(rung / 2);
        }
        (1..=EVERY_LENGTH).contains(&events) || events == rung || events == self.most_events
    }
}
