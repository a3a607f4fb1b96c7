//! Every measure behind one name, for command lines and saved models.

use std::fmt;
use std::str::FromStr;

use seqlore_core::{Error, Measure, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::{Lcs, LcsJaccard, LcsMax, LcsMin, Levenshtein, WindowMatch};

/// Any of this crate's measures, with its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AnyMeasure {
    /// `lcs`: [`Lcs`].
    Lcs,
    /// `lcs-jaccard`: [`LcsJaccard`].
    LcsJaccard,
    /// `lcs-min`: [`LcsMin`].
    LcsMin,
    /// `lcs-max`: [`LcsMax`].
    LcsMax,
    /// `levenshtein`: [`Levenshtein`].
    Levenshtein,
    /// `window-match`: [`WindowMatch`].
    WindowMatch {
        /// The edits allowed for each symbol of the reference.
        tolerance: f64,
    },
}

impl AnyMeasure {
    /// Every measure, with its default parameters.
    pub fn all() -> Vec<Self> {
        let window = Self::WindowMatch { tolerance: WindowMatch::DEFAULT_TOLERANCE };
        vec![Self::Lcs, Self::LcsJaccard, Self::LcsMin, Self::LcsMax, Self::Levenshtein, window]
    }

    /// The name that [`FromStr`] reads.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Lcs => "lcs",
            Self::LcsJaccard => "lcs-jaccard",
            Self::LcsMin => "lcs-min",
            Self::LcsMax => "lcs-max",
            Self::Levenshtein => "levenshtein",
            Self::WindowMatch { .. } => "window-match",
        }
    }
}

impl FromStr for AnyMeasure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().into_iter().find(|measure| measure.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::all().iter().map(Self::name).collect();
            Error::parameter("measure", format!("{name:?} is not one of {}", names.join(", ")))
        })
    }
}

impl fmt::Display for AnyMeasure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Measure for AnyMeasure {
    type Fitted = AnySimilarity;

    fn fit(&self, _: &Sequences, _: Option<&[f64]>) -> Result<AnySimilarity> {
        Ok(match *self {
            Self::Lcs => Lcs.into(),
            Self::LcsJaccard => LcsJaccard.into(),
            Self::LcsMin => LcsMin.into(),
            Self::LcsMax => LcsMax.into(),
            Self::Levenshtein => Levenshtein.into(),
            Self::WindowMatch { tolerance } => WindowMatch::new(tolerance)?.into(),
        })
    }

    fn learns(&self) -> bool {
        false
    }
}

macro_rules! any_similarity {
    ($($name:ident),*) => {
        /// A fitted [`AnyMeasure`]: any of this crate's similarities, in a form that can be saved.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum AnySimilarity {
            $(#[doc = concat!("[`", stringify!($name), "`].")] $name($name),)*
        }

        impl AnySimilarity {
            fn inner(&self) -> &dyn Similarity {
                match self {
                    $(Self::$name(inner) => inner,)*
                }
            }
        }

        $(impl From<$name> for AnySimilarity {
            fn from(inner: $name) -> Self {
                Self::$name(inner)
            }
        })*
    };
}

any_similarity!(Lcs, LcsJaccard, LcsMin, LcsMax, Levenshtein, WindowMatch);

impl Similarity for AnySimilarity {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        self.inner().score(reference, sequence)
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        self.inner().prepare(references)
    }

    fn is_symmetric(&self) -> bool {
        self.inner().is_symmetric()
    }

    fn to_distance(&self) -> ToDistance {
        self.inner().to_distance()
    }
}
