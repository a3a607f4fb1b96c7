//! Rows of the caller's own tokens.

use std::borrow::Cow;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::{Numbering, Sequences, Symbol};

/// A sequence as a program holds it: a string, whose tokens are its `char`s, or a slice, array or
/// vector of bytes, words or any other `Eq + Hash` type.
pub trait AsTokens<T: Eq + Hash> {
    /// The tokens, in order.
    fn as_tokens(&self) -> impl AsRef<[T]>;

    /// The sequence as a string, if it is one. A measure then reads it without a copy on the heap.
    fn as_text(&self) -> Option<&str> {
        None
    }
}

impl AsTokens<char> for str {
    fn as_tokens(&self) -> impl AsRef<[char]> {
        Vec::from_iter(self.chars())
    }

    #[inline]
    fn as_text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<T: Eq + Hash> AsTokens<T> for [T] {
    fn as_tokens(&self) -> impl AsRef<[T]> {
        self
    }
}

impl<T: Eq + Hash, const N: usize> AsTokens<T> for [T; N] {
    fn as_tokens(&self) -> impl AsRef<[T]> {
        self
    }
}

/// Implements [`AsTokens`] for types that dereference to a sequence.
macro_rules! forward_tokens {
    ($([$($generics:tt)*] $token:ty, $holder:ty;)*) => {$(
        impl<$($generics)*> AsTokens<$token> for $holder {
            fn as_tokens(&self) -> impl AsRef<[$token]> {
                (**self).as_tokens()
            }

            #[inline]
            fn as_text(&self) -> Option<&str> {
                (**self).as_text()
            }
        }
    )*};
}

forward_tokens! {
    [] char, String;
    [T: Eq + Hash] T, Vec<T>;
    [T: Eq + Hash, S: AsTokens<T> + ?Sized] T, &S;
    [T: Eq + Hash, S: AsTokens<T> + ?Sized] T, &mut S;
    [T: Eq + Hash, S: AsTokens<T> + ?Sized] T, Box<S>;
    [T: Eq + Hash, S: AsTokens<T> + ?Sized] T, Rc<S>;
    [T: Eq + Hash, S: AsTokens<T> + ?Sized] T, Arc<S>;
    [T: Eq + Hash, S: AsTokens<T> + ToOwned + ?Sized] T, Cow<'_, S>;
}

/// What an [`Alphabet`](crate::Alphabet) is to text, for tokens of any type: it turns rows of them
/// into [`Sequences`], and symbols back into tokens.
///
/// Tokens are numbered as they are met, and methods break ties by symbol.
///
/// ```
/// use seqlore_core::Codebook;
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// enum Step { Look, Pay(u8) }
///
/// let mut codebook = Codebook::new();
/// let known = codebook.encode([vec![Step::Look, Step::Pay(2)], vec![Step::Look]]);
/// let new = codebook.encode([[Step::Pay(2), Step::Pay(3)]]);
/// assert_eq!(new[0][0], known[0][1]);
/// assert_eq!(codebook.decode(&new[0]), [Step::Pay(2), Step::Pay(3)]);
/// ```
#[derive(Debug)]
pub struct Codebook<T> {
    tokens: IndexSet<T, RandomState>,
    numbering: Numbering,
}

impl<T> Default for Codebook<T> {
    fn default() -> Self {
        Self { tokens: IndexSet::default(), numbering: Numbering::unique() }
    }
}

impl<T: Eq + Hash + Clone> Codebook<T> {
    /// A codebook with no tokens.
    pub fn new() -> Self {
        Self::default()
    }

    /// `rows` as symbols. New tokens are added, so the rows of all calls can be compared.
    pub fn encode(&mut self, rows: impl IntoIterator<Item = impl AsTokens<T>>) -> Sequences {
        let mut sequences = Sequences::new();
        for row in rows {
            sequences.push_iter(row.as_tokens().as_ref().iter().map(|token| self.intern(token)));
        }
        sequences.with_numbering(self.numbering.clone())
    }

    fn intern(&mut self, token: &T) -> Symbol {
        let known = self.tokens.get_index_of(token);
        known.unwrap_or_else(|| self.tokens.insert_full(token.clone()).0) as Symbol
    }

    /// The tokens of a row or a pattern. Like indexing, it panics on a symbol that it never gave.
    pub fn decode(&self, symbols: &[Symbol]) -> Vec<T> {
        symbols.iter().map(|&symbol| self.tokens[symbol as usize].clone()).collect()
    }
}
