use rayon::prelude::*;

use crate::{Alphabet, Sequences, Symbol};

/// The letters that only proteins have. Their other letters are also codes for nucleotides.
const AMINO_ACIDS: &str = "EFILPQ";

/// What a token of DNA or RNA stands for.
///
/// ```
/// use seqlore_core::{Base, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["AuN"]);
/// let bases = Base::table(&alphabet);
/// let row: Vec<Base> = rows[0].iter().map(|&symbol| bases[symbol as usize]).collect();
/// assert_eq!(row, [Base::A, Base::T, Base::Ambiguous]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Base {
    /// Adenine.
    A,
    /// Cytosine.
    C,
    /// Guanine.
    G,
    /// Thymine, or uracil.
    T,
    /// No one base: `N` or another ambiguity code, a masked base, or a gap.
    Ambiguous,
}

impl Base {
    /// The meaning of an IUPAC code in either letter case, of the mask `X`, or of a gap's sign.
    pub fn from_token(token: &str) -> Option<Self> {
        let &[letter] = token.as_bytes() else { return None };
        Some(match letter.to_ascii_uppercase() {
            b'A' => Self::A,
            b'C' => Self::C,
            b'G' => Self::G,
            b'T' | b'U' => Self::T,
            code if b"RYSWKMBDHVNX-.?~".contains(&code) => Self::Ambiguous,
            _ => return None,
        })
    }

    /// The base of each symbol of `alphabet`. A token that is no code is ambiguous.
    pub fn table(alphabet: &Alphabet) -> Vec<Self> {
        let base = |token: &String| Self::from_token(token).unwrap_or(Self::Ambiguous);
        alphabet.tokens().iter().map(base).collect()
    }

    /// The base that pairs with this one on the other strand.
    pub fn complement(self) -> Self {
        match self {
            Self::A => Self::T,
            Self::C => Self::G,
            Self::G => Self::C,
            Self::T => Self::A,
            Self::Ambiguous => Self::Ambiguous,
        }
    }
}

/// Whether `rows` are DNA or RNA, and not proteins or other letters.
///
/// Leaving aside `N`, masks and gaps, three in four tokens must be bases, and at most one in a
/// hundred no IUPAC code. Rows that hold every letter that only proteins have are proteins.
pub fn are_nucleotides(alphabet: &Alphabet, rows: &Sequences) -> bool {
    let kinds: Vec<Kind> = alphabet.tokens().iter().map(|token| Kind::of(token)).collect();
    if AMINO_ACIDS.split_inclusive(|_| true).all(|letter| alphabet.symbol(letter).is_some()) {
        return false;
    } else if kinds.iter().all(|kind| matches!(kind, Kind::Base | Kind::Blank)) {
        return kinds.contains(&Kind::Base);
    }
    let count = |symbols: &[Symbol]| {
        let mut counts = [0; 4];
        for kind in symbols.iter().map(|&symbol| kinds.get(symbol as usize)) {
            // Bases are nearly all, and follow from the rest.
            if kind != Some(&Kind::Base) {
                counts[*kind.unwrap_or(&Kind::Other) as usize] += 1;
            }
        }
        counts
    };
    let counts: Vec<[usize; 4]> = rows.symbols().par_chunks(1 << 18).map(count).collect();
    let total = |kind: Kind| counts.iter().map(|counts| counts[kind as usize]).sum::<usize>();
    let [codes, blanks, others] = [Kind::Code, Kind::Blank, Kind::Other].map(total);
    let bases = rows.token_count() - codes - blanks - others;
    bases >= 3 * (codes + others) && 100 * others <= bases + codes + others && bases > 0
}

/// What a token says about its rows.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Base,
    /// An ambiguity code that is also an amino acid.
    Code,
    /// It fills long stretches of genomes and alignments, and so says nothing.
    Blank,
    Other,
}

impl Kind {
    fn of(token: &str) -> Self {
        match Base::from_token(token) {
            Some(Base::Ambiguous) if "NnXx-.?~".contains(token) => Self::Blank,
            Some(Base::Ambiguous) => Self::Code,
            Some(_) => Self::Base,
            None => Self::Other,
        }
    }
}

#[test]
fn nucleotides_are_told_from_proteins() {
    let verdict = |text: &str| {
        let (alphabet, rows) = Sequences::from_chars([text]);
        are_nucleotides(&alphabet, &rows)
    };
    let stray = "ACGT".repeat(30) + "E";
    for text in ["acgu", "NNNNNNNNACGT--", "GTGYCAGCMGCCGCGGTAA", &stray] {
        assert!(verdict(text), "{text}");
    }
    for text in ["", "NNNN", "MKVLAAGIT", "GSHMATRDCKW", "ABCDABCD", "ACGTACGTE"] {
        assert!(!verdict(text), "{text}");
    }
}
