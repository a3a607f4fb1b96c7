use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use crate::numbering::SharedTokens;
use crate::{Base, Numbering, Sequences};

/// A token's number in an [`Alphabet`].
pub type Symbol = u32;

/// The two-way map between tokens and [`Symbol`]s.
///
/// Methods break ties by symbol, so [`sort`](Self::sort) an alphabet that you fill yourself:
/// results then do not depend on the order in which tokens were met.
///
/// ```
/// let mut alphabet = seqlore_core::Alphabet::new();
/// let work = alphabet.intern("work");
/// assert_eq!(alphabet.token(work), "work");
/// assert_eq!(alphabet.symbol("rest"), None);
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Alphabet {
    tokens: Vec<String>,
    index: HashTable<Symbol>,
    hasher: RandomState,
    /// What the rows that it has numbered refer to.
    shared: OnceLock<SharedTokens>,
}

impl Alphabet {
    /// An alphabet with no tokens.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The tokens, in the order of their symbols.
    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }

    /// The text of `symbol`, or `?` if the alphabet lacks it.
    pub fn token(&self, symbol: Symbol) -> &str {
        self.tokens.get(symbol as usize).map_or("?", String::as_str)
    }

    /// The symbol of `token`, if it has one.
    #[inline]
    pub fn symbol(&self, token: &str) -> Option<Symbol> {
        self.index.find(self.hasher.hash_one(token), |&s| self.tokens[s as usize] == token).copied()
    }

    /// The symbol of `token`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, token: &str) -> Symbol {
        self.symbol(token).unwrap_or_else(|| self.push(token.to_owned()))
    }

    fn push(&mut self, token: String) -> Symbol {
        let Self { tokens, index, hasher, shared } = self;
        // The new symbol may already stand for an unknown token there.
        shared.take();
        let symbol = tokens.len() as Symbol;
        let hash = hasher.hash_one(token.as_str());
        tokens.push(token);
        index.insert_unique(hash, symbol, |&s| hasher.hash_one(tokens[s as usize].as_str()));
        symbol
    }

    /// Renumbers the tokens in the order of their text, and rewrites `rows` to match.
    pub fn sort(&mut self, rows: &mut Sequences) {
        let mut tokens = self.tokens.clone();
        tokens.sort_unstable();
        let sorted = Self::from(tokens);
        sorted.adopt(self, rows);
        *self = sorted;
    }

    /// The numbering of rows that are in this alphabet's symbols.
    pub fn numbering(&self) -> Numbering {
        self.shared().numbering(self.len())
    }

    fn shared(&self) -> &SharedTokens {
        self.shared.get_or_init(|| SharedTokens::new(self.tokens.clone()))
    }

    /// Rewrites `rows`, whose symbols are those of `theirs`, in this alphabet's symbols.
    ///
    /// Each token that this alphabet lacks gets a symbol of its own from [`len`](Self::len)
    /// upwards, so it matches nothing that a model has seen. If the rows know their
    /// [`Numbering`], such a token keeps its symbol, as in [`encode_tokens`](Self::encode_tokens).
    pub fn adopt(&self, theirs: &Alphabet, rows: &mut Sequences) {
        let Some(own_tokens) = rows.numbering().tokens() else {
            let (symbols, unused) = self.symbols_of(&theirs.tokens, self.len());
            return rows.renumber(&symbols, unused);
        };
        let mut tokens = theirs.tokens.clone();
        tokens.extend(own_tokens.into_iter().skip(theirs.len()));
        let (symbols, len) = self.shared().intern(&tokens);
        rows.renumber(&symbols, len as Symbol);
        *rows = std::mem::take(rows).with_numbering(self.shared().numbering(len));
    }

    /// The symbol of each of `tokens` among the first `known`, or else a new one from `known`
    /// upwards; and the first symbol that is then unused.
    pub(crate) fn symbols_of(&self, tokens: &[String], known: usize) -> (Vec<Symbol>, Symbol) {
        let mut symbols = Vec::with_capacity(tokens.len());
        let mut unused = known as Symbol;
        for token in tokens {
            let symbol = self.symbol(token).filter(|&symbol| (symbol as usize) < known);
            symbols.push(symbol.unwrap_or(unused));
            unused += Symbol::from(symbol.is_none());
        }
        (symbols, unused)
    }

    /// New rows of tokens in this alphabet's symbols, ready to be compared with its own rows or
    /// given to a model fitted on them.
    ///
    /// Unknown tokens get symbols from [`len`](Self::len) upwards. The alphabet keeps a note of
    /// each for as long as it lives, so across calls two symbols are equal only if their tokens are.
    pub fn encode_tokens(
        &self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Sequences {
        self.adopted(Sequences::from_tokens(rows))
    }

    /// [`encode_tokens`](Self::encode_tokens) for rows whose tokens are separated by white space.
    ///
    /// ```
    /// let (alphabet, rows) = seqlore_core::Sequences::from_words(["school work"]);
    /// let query = alphabet.encode_words(["work army"]);
    /// assert_eq!(query[0][0], rows[0][1]);
    /// assert!(!rows[0].contains(&query[0][1]));
    /// ```
    pub fn encode_words(&self, rows: impl IntoIterator<Item = impl AsRef<str>>) -> Sequences {
        self.adopted(Sequences::from_words(rows))
    }

    /// [`encode_tokens`](Self::encode_tokens) for rows in which each character is a token.
    pub fn encode_chars(&self, rows: impl IntoIterator<Item = impl AsRef<str>>) -> Sequences {
        self.adopted(Sequences::from_chars(rows))
    }

    fn adopted(&self, (theirs, mut rows): (Alphabet, Sequences)) -> Sequences {
        self.adopt(&theirs, &mut rows);
        rows
    }

    /// The tokens of `sequence`, with `separator` between them.
    pub fn join(&self, sequence: &[Symbol], separator: &str) -> String {
        sequence.iter().map(|&symbol| self.token(symbol)).collect::<Vec<_>>().join(separator)
    }

    /// Whether the tokens are the letters of words: bases in either case, or as many single capitals
    /// as proteins have, with perhaps the signs of gaps and stops. A few capitals name states.
    pub fn has_letters(&self) -> bool {
        const FEWEST_AMINO_ACIDS: usize = 15;
        let is_capital =
            |token: &String| matches!(token.as_bytes(), [b'A'..=b'Z' | b'-' | b'.' | b'*']);
        let bases: Option<Vec<Base>> = self.tokens.iter().map(|it| Base::from_token(it)).collect();
        bases.is_some_and(|bases| bases.contains(&Base::C) && bases.contains(&Base::G))
            || (self.len() >= FEWEST_AMINO_ACIDS && self.tokens.iter().all(is_capital))
    }

    /// `sequence` as one word, if the tokens [are letters](Self::has_letters) and it is not mostly
    /// long runs of them.
    pub fn word(&self, sequence: &[Symbol]) -> Option<String> {
        /// Runs of this mean length are easier to read as counts.
        const LONG_RUN: usize = 5;
        let runs = sequence.chunk_by(|a, b| a == b).count();
        (sequence.len() < LONG_RUN * runs && self.has_letters()).then(|| self.join(sequence, ""))
    }

    /// `sequence` for a person: as a [`word`](Self::word), or else as [`runs`](Self::runs).
    ///
    /// ```
    /// let (bases, rows) = seqlore_core::Sequences::from_chars(["ACGGT", "AAAAAAAATT"]);
    /// assert_eq!([bases.spell(&rows[0]), bases.spell(&rows[1])], ["ACGGT", "A×8 → T×2"]);
    /// let (states, rows) = seqlore_core::Sequences::from_words(["school work work"]);
    /// assert_eq!(states.spell(&rows[0]), "school → work×2");
    /// ```
    pub fn spell(&self, sequence: &[Symbol]) -> String {
        self.word(sequence).unwrap_or_else(|| self.runs(sequence))
    }

    /// `sequence` in run-length form, such as `school×25 → work`.
    pub fn runs(&self, sequence: &[Symbol]) -> String {
        let runs = sequence.chunk_by(|a, b| a == b).map(|run| match run.len() {
            1 => self.token(run[0]).to_owned(),
            length => format!("{}×{length}", self.token(run[0])),
        });
        runs.collect::<Vec<_>>().join(" → ")
    }
}

impl PartialEq for Alphabet {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl From<Vec<String>> for Alphabet {
    fn from(tokens: Vec<String>) -> Self {
        let mut alphabet = Self::new();
        for token in tokens {
            alphabet.push(token);
        }
        alphabet
    }
}

impl From<Alphabet> for Vec<String> {
    fn from(alphabet: Alphabet) -> Self {
        alphabet.tokens
    }
}
