//! What a fitted classifier chose and relies on, as plain data for a terminal or a report.

use serde::{Deserialize, Serialize};

/// A fitted classifier in words.
///
/// ```
/// use seqlore_core::{Evidence, Explanation};
///
/// let classes = vec![vec![Evidence::new("ends in pay", 0.9)], Vec::new()];
/// let explanation = Explanation::new("how rows end", classes).with_choice("rules", 1);
/// assert_eq!(explanation.choices, [("rules".to_owned(), "1".to_owned())]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What the fit arrived at, as (name, value) pairs.
    pub choices: Vec<(String, String)>,
    /// What the features are, and so how to read `classes`.
    pub legend: String,
    /// For each class, the features that speak most for it, strongest first.
    pub classes: Vec<Vec<Evidence>>,
}

/// One feature that speaks for a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The pattern, reference or rule. It holds users' tokens as they are.
    pub feature: String,
    /// Its strength, in a unit that is the model's own.
    pub weight: f64,
}

impl Explanation {
    /// The evidence for each of the `classes`, and the `legend` that says how to read it.
    pub fn new(legend: impl Into<String>, classes: Vec<Vec<Evidence>>) -> Self {
        Self { choices: Vec::new(), legend: legend.into(), classes }
    }

    /// Adds something that the fit arrived at.
    pub fn with_choice(mut self, name: &str, value: impl ToString) -> Self {
        self.choices.push((name.to_owned(), value.to_string()));
        self
    }
}

impl Evidence {
    /// A `feature` of this `weight`.
    pub fn new(feature: impl Into<String>, weight: f64) -> Self {
        Self { feature: feature.into(), weight }
    }
}
