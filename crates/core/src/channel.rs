use crate::{Alphabet, Sequences, Symbol};

/// Stands between the states of a token.
const SEPARATOR: &str = "|";

/// Stands for the separator inside a state.
const STAND_IN: &str = "¦";

/// One of several sequences that run side by side, such as work beside family life.
///
/// Each combination of states is one token, spelled `work|single`. Its text is thus all that is
/// needed to take it apart, in any alphabet.
///
/// ```
/// use seqlore_core::{Channel, Sequences};
///
/// let (alphabet, rows) = Sequences::from_words(["school|single work|single work|married"]);
/// let family = Channel::new("family", 1, &alphabet);
/// assert_eq!(family.states.runs(&family.rows(&rows)[0]), "single×2 → married");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// What its states describe.
    pub name: String,
    /// Its states, sorted.
    pub states: Alphabet,
    /// Each token's state in this channel.
    pub of_token: Vec<Symbol>,
}

impl Channel {
    /// The channel at `place`, from 0, in the tokens of `alphabet`. A token that is no
    /// combination, such as a gap, is the state of every channel.
    pub fn new(name: impl Into<String>, place: usize, alphabet: &Alphabet) -> Self {
        let state =
            |token: &String| [Self::split(token).nth(place).unwrap_or_else(|| token.clone())];
        let (states, of_token) = Sequences::from_tokens(alphabet.tokens().iter().map(state));
        Self { name: name.into(), states, of_token: of_token.symbols().to_vec() }
    }

    /// The token for a state in each channel.
    pub fn join<'a>(states: impl IntoIterator<Item = &'a str>) -> String {
        let states = states.into_iter().map(|state| state.replace(SEPARATOR, STAND_IN));
        Vec::from_iter(states).join(SEPARATOR)
    }

    /// The states of a token that [`join`](Self::join) made.
    pub fn split(token: &str) -> impl Iterator<Item = String> {
        token.split(SEPARATOR).map(|state| state.replace(STAND_IN, SEPARATOR))
    }

    /// `rows` of combined tokens as this channel's states. It panics on a symbol of no token.
    pub fn rows(&self, rows: &Sequences) -> Sequences {
        let mut rows = rows.clone();
        rows.map_symbols(|symbol| self.of_token[symbol as usize]);
        rows.with_numbering(self.states.numbering())
    }
}
