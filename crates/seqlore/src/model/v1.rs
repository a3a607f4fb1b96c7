//! The model as version 1 of the format holds it. These fields never change.

use seqlore_core::{Alphabet, Result, Symbol};
use seqlore_io::Layout;
use serde::Deserialize;

use super::Saved;

#[derive(Deserialize)]
pub(super) struct Model<F> {
    version: String,
    seed: u64,
    parameters: Vec<(String, String)>,
    alphabet: Alphabet,
    unfitted: Vec<Symbol>,
    layout: Option<Layout>,
    fitted: F,
}

impl<F> Model<F> {
    pub(super) fn migrate(self) -> Result<Saved<F>> {
        let Self { version, seed, parameters, alphabet, unfitted, layout, fitted } = self;
        Ok(Saved {
            version,
            seed,
            parameters,
            request: None,
            alphabet,
            unfitted,
            layout,
            familiarity: None,
            fitted,
        })
    }
}
