//! One pair of sequences of any tokens, as the symbols that the kernels read.

use std::hash::Hash;

use castaway::cast;
use foldhash::{HashMap, HashMapExt};
use seqlore_core::{AsTokens, Symbol};
use smallvec::SmallVec;

/// Sequences up to this long stay on the stack.
type Symbols = SmallVec<[Symbol; 128]>;

/// Calls `measure` with symbols that are equal exactly where the tokens of `a` and `b` are.
///
/// Symbols pass as they are, and characters and bytes are their own numbers. Only other tokens
/// are hashed.
#[inline]
pub(crate) fn on_symbols<T: Eq + Hash, R>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    measure: impl FnOnce(&[Symbol], &[Symbol]) -> R,
) -> R {
    let (mut left, mut right) = (Symbols::new(), Symbols::new());
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        read_text(a, &mut left);
        read_text(b, &mut right);
        return measure(&left, &right);
    }
    let (a, b) = (a.as_tokens(), b.as_tokens());
    let (a, b) = (a.as_ref(), b.as_ref());
    if let (Ok(a), Ok(b)) = (cast!(a, &[Symbol]), cast!(b, &[Symbol])) {
        return measure(a, b);
    }
    let mut numbers = HashMap::new();
    for (tokens, symbols) in [(a, &mut left), (b, &mut right)] {
        if let Ok(bytes) = cast!(tokens, &[u8]) {
            widen(bytes, symbols);
        } else if let Ok(letters) = cast!(tokens, &[char]) {
            widen(letters, symbols);
        } else {
            numbers.reserve(tokens.len().min(symbols.inline_size()));
            for token in tokens {
                let unused = numbers.len() as Symbol;
                symbols.push(*numbers.entry(token).or_insert(unused));
            }
        }
    }
    measure(&left, &right)
}

fn read_text(text: &str, symbols: &mut Symbols) {
    if text.is_ascii() {
        widen(text.as_bytes(), symbols);
    } else {
        symbols.extend(text.chars().map(Symbol::from));
    }
}

fn widen(tokens: &[impl Copy + Into<Symbol>], symbols: &mut Symbols) {
    symbols.extend(tokens.iter().map(|&token| token.into()));
}
