//! What the symbols of some rows stand for.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, RwLock};

use crate::{Alphabet, Error, Result, Sequences, Symbol};

const UNPOISONED: &str = "no code panics while it holds the tokens";

/// The record that [`Sequences`] keep of the tokens behind their symbols, so that rows which were
/// numbered apart can be compared.
///
/// Rows of bare numbers have the default, which knows nothing and takes symbols as they are. A
/// numbering is never saved, and plays no part in `==`. A fitted model can keep that of its
/// training rows in a `#[serde(skip)]` field, and [`translate`](Self::translate) new rows.
///
/// ```
/// use seqlore_core::Sequences;
///
/// let (_, known) = Sequences::from_words(["cat dog"]);
/// let (_, new) = Sequences::from_words(["dog sky"]);
/// assert_eq!(known.numbering().translate(&new)?[0], [1, 2]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Numbering(Source);

#[derive(Clone, Default)]
enum Source {
    #[default]
    Unknown,
    /// The first `len` tokens of a list that may have grown since.
    Text { tokens: SharedTokens, len: usize },
    /// A [`Codebook`](crate::Codebook), of which only the identity is known.
    Codebook(Arc<()>),
}

/// An alphabet's tokens, and then the unknown ones that it has encoded. It only ever grows.
#[derive(Clone, Debug)]
pub(crate) struct SharedTokens(Arc<RwLock<Alphabet>>);

impl SharedTokens {
    pub(crate) fn new(tokens: Vec<String>) -> Self {
        Self(Arc::new(RwLock::new(tokens.into())))
    }

    /// The numbering of rows that hold none but the first `len` tokens.
    pub(crate) fn numbering(&self, len: usize) -> Numbering {
        Numbering(Source::Text { tokens: self.clone(), len })
    }

    /// The symbol of each of `tokens`, of which the new ones are added, and the length after that.
    pub(crate) fn intern(&self, tokens: &[String]) -> (Vec<Symbol>, usize) {
        let mut all = self.0.write().expect(UNPOISONED);
        let symbols = tokens.iter().map(|token| all.intern(token)).collect();
        (symbols, all.len())
    }
}

impl Numbering {
    /// A numbering that is compatible only with its own clones.
    pub(crate) fn unique() -> Self {
        Self(Source::Codebook(Arc::new(())))
    }

    /// The text of each symbol, if it is known.
    pub(crate) fn tokens(&self) -> Option<Vec<String>> {
        let Source::Text { tokens, len } = &self.0 else { return None };
        Some(tokens.0.read().expect(UNPOISONED).tokens()[..*len].to_vec())
    }

    /// `rows` in the symbols of this numbering. Each token that it lacks gets a symbol of its own.
    ///
    /// It costs nothing if the rows were numbered by the same alphabet, or if either side holds
    /// bare numbers. It fails for rows of another [`Codebook`](crate::Codebook).
    pub fn translate<'a>(&self, rows: &'a Sequences) -> Result<Cow<'a, Sequences>> {
        use Source::*;
        match (&self.0, &rows.numbering().0) {
            (Unknown, _) | (_, Unknown) => Ok(Cow::Borrowed(rows)),
            (Codebook(ours), Codebook(theirs)) if Arc::ptr_eq(ours, theirs) => {
                Ok(Cow::Borrowed(rows))
            }
            (Text { tokens: ours, .. }, Text { tokens: theirs, .. })
                if Arc::ptr_eq(&ours.0, &theirs.0) =>
            {
                Ok(Cow::Borrowed(rows))
            }
            (Text { tokens: ours, len }, Text { .. }) => {
                let theirs = rows.numbering().tokens().expect("these rows were made from text");
                let (symbols, unused) = ours.0.read().expect(UNPOISONED).symbols_of(&theirs, *len);
                if symbols.iter().copied().eq(0..symbols.len() as Symbol) {
                    return Ok(Cow::Borrowed(rows));
                }
                let mut translated = rows.clone();
                translated.renumber(&symbols, unused);
                Ok(Cow::Owned(translated))
            }
            _ => Err(Error::data(
                "the two sets of rows were numbered apart, so equal symbols are not equal tokens; \
                 make the second with `Codebook::encode` of the first one's codebook",
            )),
        }
    }
}

/// Always equal, so that a model equals its saved copy.
impl PartialEq for Numbering {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Numbering {}

impl fmt::Debug for Numbering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Numbering").finish_non_exhaustive()
    }
}
