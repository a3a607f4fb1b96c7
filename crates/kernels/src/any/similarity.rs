//! Every similarity behind one type that can be saved.

use seqlore_core::Similarity;
use serde::{Deserialize, Serialize};

use crate::{
    DynamicCosts, Gappy, Hamming, Jaro, JaroWinkler, KmerDistance, Lcs, LcsJaccard, LcsMax, LcsMin,
    Levenshtein, Matching, Mismatch, Spectrum, SpellMatching, Ssk, StateProfiles, Substring,
    WindowMatch,
};

macro_rules! any_similarity {
    ($($name:ident),*) => {
        /// A fitted [`AnyMeasure`](crate::AnyMeasure): any of this crate's similarities, in a form that can be saved.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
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

// Saved models hold the place of a variant in this list, so only append to it.
any_similarity!(
    Lcs,
    LcsJaccard,
    LcsMin,
    LcsMax,
    Substring,
    Levenshtein,
    Hamming,
    Jaro,
    JaroWinkler,
    WindowMatch,
    Matching,
    Spectrum,
    Mismatch,
    Gappy,
    Ssk,
    KmerDistance,
    SpellMatching,
    DynamicCosts,
    StateProfiles
);

impl Similarity for AnySimilarity {
    seqlore_core::forward_similarity!(|wrapper| wrapper.inner());
}
