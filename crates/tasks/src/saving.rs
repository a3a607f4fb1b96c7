//! What a fit leaves for its model to remember.

use seqlore::{Alphabet, Model};
use serde_json::Value as Json;

use crate::options::text;
use crate::{Options, Settings};

/// How a model was asked for.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    /// The request, with the defaults that the method used filled in.
    request: Settings,
    /// The data's tokens, and any further states of a table of costs.
    alphabet: Alphabet,
}

impl Recipe {
    pub(crate) fn new(request: &impl Options, mut settings: Settings, alphabet: Alphabet) -> Self {
        for (name, value) in request.given() {
            settings.entry(name).or_insert(value);
        }
        Self { request: settings, alphabet }
    }

    /// Records the request in `model`. Its parameters are the request's and the fit's own `choices`.
    pub(crate) fn record(
        &self,
        mut model: Model,
        choices: impl IntoIterator<Item = (String, String)>,
    ) -> Model {
        let choices = Vec::from_iter(choices);
        let plain = self.request.iter().filter(|(_, value)| !value.is_object());
        model.parameters =
            plain.map(|(name, value)| (name.replace('_', "-"), text(value))).collect();
        model.parameters.retain(|(name, _)| choices.iter().all(|(chosen, _)| chosen != name));
        model.parameters.extend(choices);
        model.request = Some(Json::Object(self.request.clone()).to_string());
        model.alphabet = self.alphabet.clone();
        model
    }
}
