//! The selectors of rows as one type, for choices made at run time.

use std::str::FromStr;

use seqlore_core::{Context, Error, References, Result, SelectReferences, Sequences, Similarity};
use serde::{Deserialize, Serialize};

use crate::{AllRows, Gahc, Mht};

/// One of the selectors that choose among the training rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnySelector {
    /// `all`: [`AllRows`].
    #[default]
    All,
    /// `mht`
    Mht(Mht),
    /// `gahc`
    Gahc(Gahc),
}

impl AnySelector {
    /// The names that parse.
    pub const NAMES: &[&str] = &["all", "mht", "gahc"];
}

impl FromStr for AnySelector {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "all" => Ok(Self::All),
            "mht" => Ok(Self::Mht(Mht::default())),
            "gahc" => Ok(Self::Gahc(Gahc::default())),
            _ => Err(Error::unknown_name("select", name, Self::NAMES)),
        }
    }
}

impl SelectReferences for AnySelector {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        let selector: &dyn SelectReferences = match self {
            Self::All => &AllRows,
            Self::Mht(mht) => mht,
            Self::Gahc(gahc) => gahc,
        };
        selector.select(rows, labels, weights, similarity, context)
    }
}
