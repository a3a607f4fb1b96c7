//! How alike two rows are, as a share of the longer.

use std::borrow::Cow;
use std::fmt;

use seqlore_core::{Base, Error, Result, Sequences, Similarity, Symbol};
use seqlore_kernels::{BothStrands, NormalisedLevenshtein, NucleotideDistance};
use seqlore_segment::Nucleotides;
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
/// use seqlore_segment::Nucleotides;
///
/// let (mut alphabet, known) = Sequences::from_chars(["GGGGGGGGGG", "AACCGGTTAC"]);
/// let identity = Identity::new(Some(Nucleotides::new(&mut alphabet)));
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
    nucleotides: Option<Nucleotides>,
}

impl Identity {
    /// For rows that are read as these `nucleotides`, or else as plain tokens.
    pub fn new(nucleotides: Option<Nucleotides>) -> Self {
        Self { nucleotides }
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
        match self.nucleotides.map(|nucleotides| nucleotides.both_strands) {
            None => Box::new(NormalisedLevenshtein),
            Some(false) => Box::new(NucleotideDistance),
            Some(true) => {
                Box::new(BothStrands::new(NucleotideDistance, complement).with_symmetry(true))
            }
        }
    }

    /// `rows` as the [`measure`](Self::measure) takes them. They must be in the alphabet that this
    /// identity was made for.
    pub fn encode<'a>(&self, rows: &'a Sequences) -> Cow<'a, Sequences> {
        self.nucleotides.map_or(Cow::Borrowed(rows), |it| Cow::Owned(it.numbered(rows)))
    }

    /// The tokens of an encoded `row` that are evidence.
    pub(crate) fn evidence(&self, row: &[Symbol]) -> usize {
        match self.nucleotides {
            Some(_) => row.iter().filter(|&&base| base < Base::Ambiguous as Symbol).count(),
            None => row.len(),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_both_strands = self.nucleotides.is_some_and(|it| it.both_strands);
        write!(f, "1 − identity{}", if has_both_strands { " on either strand" } else { "" })
    }
}
