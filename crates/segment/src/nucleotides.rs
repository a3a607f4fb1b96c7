//! How the symbols of DNA or RNA are read as bases.

use rayon::prelude::*;
use seqlore_core::{Alphabet, Base, Sequences, Symbol};
use serde::{Deserialize, Serialize};

/// The code of a symbol that is no one base. `A`, `C`, `G` and `T` have 0 to 3, so that the code of
/// a base's partner is 3 minus its own.
pub(crate) const AMBIGUOUS: u8 = Base::Ambiguous as u8;

/// Says that rows are DNA or RNA: `U` is `T`, letter case means nothing, any other symbol is no
/// evidence, and a row may be the same as its reverse complement.
///
/// ```
/// use seqlore_segment::{Nucleotides, Sequences};
///
/// let (mut alphabet, rows) = Sequences::from_chars(["AACNGT", "ACRGUU"]);
/// let dna = Nucleotides::new(&mut alphabet);
/// assert!(dna.kmers(&rows[0], 3).eq(dna.kmers(&rows[1], 3)));
/// let canonical = dna.canonical(&rows);
/// assert_eq!(alphabet.join(&canonical[1], ""), "AACNGT");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nucleotides {
    /// Whether a row matches on either strand; true by default.
    pub both_strands: bool,
    /// The symbols of the four bases in each spelling. Results are written in the first.
    spellings: [[Symbol; 4]; 4],
    ambiguous: Symbol,
}

impl Nucleotides {
    /// The most bases of a k-mer, at two bits each.
    pub const LONGEST_KMER: usize = 31;

    /// For rows in `alphabet`. It adds the letters that new rows may hold though these do not.
    pub fn new(alphabet: &mut Alphabet) -> Self {
        let holds = |letter: char| alphabet.symbol(letter.encode_utf8(&mut [0; 4])).is_some();
        let letters_held = |spelling: &str| spelling.chars().filter(|&it| holds(it)).count();
        let mut spellings = ["ACGT", "ACGU", "acgt", "acgu"];
        spellings.sort_by_key(|spelling| std::cmp::Reverse(letters_held(spelling)));
        let is_upper_case = spellings[0].starts_with('A');
        let mut symbols =
            |spelling: &str| [0, 1, 2, 3].map(|at| alphabet.intern(&spelling[at..=at]));
        let spellings = spellings.map(&mut symbols);
        let ambiguous = alphabet.intern(if is_upper_case { "N" } else { "n" });
        Self { both_strands: true, spellings, ambiguous }
    }

    /// Whether `symbol` stands for one base.
    pub fn is_base(&self, symbol: Symbol) -> bool {
        self.code(symbol) != AMBIGUOUS
    }

    /// No branch asks which base it is, since the processor could not foresee it.
    #[inline]
    pub(crate) fn code(&self, symbol: Symbol) -> u8 {
        let is =
            |base: usize| self.spellings.iter().fold(false, |is, it| is | (it[base] == symbol));
        let found = (0..4).fold(1 << AMBIGUOUS, |found, base| found | u8::from(is(base)) << base);
        found.trailing_zeros() as u8
    }

    pub(crate) fn symbol(&self, code: u8) -> Symbol {
        *self.spellings[0].get(usize::from(code)).unwrap_or(&self.ambiguous)
    }

    pub(crate) fn codes(&self, row: &[Symbol]) -> Vec<u8> {
        row.iter().map(|&symbol| self.code(symbol)).collect()
    }

    /// Each run of `k` bases as a number of `2k` bits, in order. On both strands it is the lesser of
    /// the run's and its reverse complement's. `k` is held between 1 and [`Self::LONGEST_KMER`].
    #[inline]
    pub fn kmers(&self, row: &[Symbol], k: usize) -> impl Iterator<Item = u64> + use<> {
        let (k, both_strands) = (k.clamp(1, Self::LONGEST_KMER), self.both_strands);
        let mask = (1u64 << (2 * k)) - 1;
        let (mut forward, mut reverse, mut run) = (0u64, 0u64, 0);
        self.codes(row).into_iter().filter_map(move |code| {
            run = if code == AMBIGUOUS { 0 } else { run + 1 };
            let base = u64::from(code & 3);
            forward = (forward << 2 | base) & mask;
            reverse = reverse >> 2 | (3 - base) << (2 * k - 2);
            (run >= k).then_some(if both_strands { forward.min(reverse) } else { forward })
        })
    }

    /// The rows in one spelling, with `N` for all that is ambiguous. On both strands, each is turned
    /// over if it then sorts earlier. So rows that mean the same become equal.
    pub fn canonical(&self, rows: &Sequences) -> Sequences {
        let respell = |row: &[Symbol]| -> Vec<Symbol> {
            let mut codes = self.codes(row);
            if self.both_strands && reverse_complement(&codes).lt(codes.iter().copied()) {
                codes = reverse_complement(&codes).collect();
            }
            codes.into_iter().map(|code| self.symbol(code)).collect()
        };
        let mut canonical = Sequences::new();
        for batch in Vec::from_iter(rows).chunks(1 << 12) {
            let respelled: Vec<_> = batch.par_iter().map(|row| respell(row)).collect();
            respelled.iter().for_each(|row| canonical.push(row));
        }
        canonical.with_numbering(rows.numbering().clone())
    }

    /// The other strand of each row, spelled as [`canonical`](Self::canonical) rows are.
    pub fn turned(&self, rows: &Sequences) -> Sequences {
        let mut turned = Sequences::new();
        for row in rows {
            turned.push_iter(reverse_complement(&self.codes(row)).map(|code| self.symbol(code)));
        }
        turned.with_numbering(rows.numbering().clone())
    }

    /// The rows as the numbers of their [`Base`]s, from 0 to 3, and 4 for what is ambiguous.
    pub fn numbered(&self, rows: &Sequences) -> Sequences {
        let mut numbered = rows.clone();
        numbered.map_symbols(|symbol| self.code(symbol).into());
        numbered
    }

    /// The rows as the numbers of their [`Base`]s, from 0 to 3, without what is ambiguous.
    pub fn bases(&self, rows: &Sequences) -> Sequences {
        let mut bases = Sequences::new();
        for row in rows {
            let codes = self.codes(row).into_iter();
            bases.push_iter(codes.filter(|&code| code != AMBIGUOUS).map(Symbol::from));
        }
        bases
    }
}

/// The codes of the other strand, in its own direction.
pub(crate) fn reverse_complement(codes: &[u8]) -> impl Iterator<Item = u8> {
    codes.iter().rev().map(|&code| if code == AMBIGUOUS { code } else { 3 - code })
}

#[test]
fn kmers_are_those_of_a_naive_count() {
    use seqlore_core::rand::RngExt;

    let mut rng = seqlore_core::Context::default().rng();
    let number = |bases: &mut dyn Iterator<Item = u64>| bases.fold(0, |sum, base| 4 * sum + base);
    for (k, both_strands) in [(1, true), (2, false), (5, true), (12, false), (31, true)] {
        let letters = ["ACGTUacgt".repeat(8), "NR-".into()].concat().into_bytes();
        let text: String = (0..400).map(|_| char::from(letters[rng.random_range(0..75)])).collect();
        let (mut alphabet, rows) = Sequences::from_chars([&text]);
        let nucleotides = Nucleotides { both_strands, ..Nucleotides::new(&mut alphabet) };

        let plain = text.to_uppercase().replace('U', "T");
        let bases: Vec<Option<usize>> = plain.chars().map(|letter| "ACGT".find(letter)).collect();
        let mut expected = Vec::new();
        for window in bases.windows(k).filter(|window| !window.contains(&None)) {
            let bases = window.iter().flatten().map(|&base| base as u64);
            let forward = number(&mut bases.clone());
            let reverse = number(&mut bases.rev().map(|base| 3 - base));
            expected.push(if both_strands { forward.min(reverse) } else { forward });
        }
        assert!(!expected.is_empty());
        assert_eq!(Vec::from_iter(nucleotides.kmers(&rows[0], k)), expected);
    }
}
