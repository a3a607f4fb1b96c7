//! How alike two rows are, as a share of the longer.

use std::borrow::Cow;
use std::fmt;

use seqlore_core::{Alphabet, Base, Error, Result, Sequences, Similarity, Symbol};
use seqlore_kernels::{BothStrands, NormalisedLevenshtein, NucleotideDistance};
use serde::{Deserialize, Serialize};

const BASES: [Base; 4] = [Base::A, Base::C, Base::G, Base::T];

/// Percent identity: 1 − the edits between two rows over the length of the longer.
///
/// The default compares tokens as they are. For nucleotides `U` is `T`, and ambiguity codes are no
/// evidence either way, as [`NucleotideDistance`] explains.
///
/// ```
/// use seqlore_core::{Context, Sequences, pairwise};
/// use seqlore_search::Identity;
///
/// let (mut alphabet, known) = Sequences::from_chars(["GGGGGGGGGG", "AACCGGTTAC"]);
/// let identity = Identity::of_both_strands(&mut alphabet);
/// let reads = alphabet.encode_chars(["GUAACCGGUA"]);
///
/// let (known, reads) = (identity.encode(&known), identity.encode(&reads));
/// let radius = Identity::radius(0.9)?;
/// let found = pairwise::within(&identity.measure(), &known, &reads, radius, &Context::default())?;
/// assert_eq!((found[0][0].row, Identity::at(found[0][0].distance)), (1, 0.9));
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// For nucleotides, the [`Base`] of each symbol.
    bases: Option<Vec<u8>>,
    both_strands: bool,
}

impl Identity {
    /// For nucleotides that are read in one direction. `alphabet` gains the letters of the bases
    /// that it lacks, so that later rows may use them.
    pub fn of_one_strand(alphabet: &mut Alphabet) -> Self {
        for letter in "ACGTUacgtu".split_inclusive(|_| true) {
            alphabet.intern(letter);
        }
        let bases = Base::table(alphabet).into_iter().map(|base| base as u8);
        Self { bases: Some(bases.collect()), both_strands: false }
    }

    /// As [`of_one_strand`](Self::of_one_strand), but the strand that matches better counts.
    pub fn of_both_strands(alphabet: &mut Alphabet) -> Self {
        Self { both_strands: true, ..Self::of_one_strand(alphabet) }
    }

    /// The distance within which rows have at least this `identity`.
    pub fn radius(identity: f64) -> Result<f64> {
        if identity > 0.0 && identity <= 1.0 {
            return Ok(1.0 - identity);
        }
        Err(Error::parameter("identity", "give a share above 0 and up to 1, such as 0.97 for 97%"))
    }

    /// The identity of rows at this `distance`, without the digits that an `f32` lacks.
    pub fn at(distance: f32) -> f64 {
        ((1.0 - f64::from(distance)) * 1e6).round() / 1e6
    }

    /// The measure whose distance is 1 − identity, for rows that have been [encoded](Self::encode).
    pub fn measure(&self) -> Box<dyn Similarity> {
        let complement = BASES.map(|base| base.complement() as Symbol).to_vec();
        match (&self.bases, self.both_strands) {
            (None, _) => Box::new(NormalisedLevenshtein),
            (Some(_), false) => Box::new(NucleotideDistance),
            (Some(_), true) => {
                Box::new(BothStrands::new(NucleotideDistance, complement).with_symmetry(true))
            }
        }
    }

    /// `rows` as the [`measure`](Self::measure) takes them. They must be in the alphabet that this
    /// identity was made for.
    pub fn encode<'a>(&self, rows: &'a Sequences) -> Cow<'a, Sequences> {
        let Some(bases) = &self.bases else { return Cow::Borrowed(rows) };
        let mut encoded = rows.clone();
        let unknown = Base::Ambiguous as u8;
        encoded.map_symbols(|symbol| (*bases.get(symbol as usize).unwrap_or(&unknown)).into());
        Cow::Owned(encoded)
    }

    /// The tokens of an encoded `row` that are evidence.
    pub(crate) fn evidence(&self, row: &[Symbol]) -> usize {
        match self.bases {
            Some(_) => row.iter().filter(|&&base| base < Base::Ambiguous as Symbol).count(),
            None => row.len(),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.both_strands {
            "1 − identity on either strand"
        } else {
            "1 − identity"
        })
    }
}
