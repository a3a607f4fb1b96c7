//! The forms that version 1 of the model format saved. They never change.

use std::ops::Range;

use seqlore_core::Result;
use serde::Deserialize;

use super::saved::{Hyperplane, SavedLinearModel};
use crate::saved::ensure;

#[derive(Deserialize)]
pub(super) struct LinearModel {
    classes: usize,
    width: usize,
    panels: Vec<Panel>,
}

#[derive(Deserialize)]
struct Panel {
    classes: Range<usize>,
    /// For each column, a weight for each intercept.
    weights: Vec<f32>,
    intercepts: Vec<f32>,
}

impl LinearModel {
    pub(super) fn migrate(self) -> Result<SavedLinearModel> {
        let first = usize::from(self.classes == 2);
        let mut hyperplanes = Vec::new();
        for Panel { classes, weights, intercepts } in &self.panels {
            let is_sound = classes.start == first + hyperplanes.len()
                && (1..=intercepts.len()).contains(&classes.len())
                && self.width.checked_mul(intercepts.len()) == Some(weights.len());
            ensure(is_sound, "linear model")?;
            hyperplanes.extend(Hyperplane::of_lanes(weights, intercepts, classes.len()));
        }
        ensure(first + hyperplanes.len() == self.classes, "linear model")?;
        Ok(SavedLinearModel { width: self.width, hyperplanes })
    }
}
