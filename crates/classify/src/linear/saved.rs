//! The saved form of a [`LinearModel`], which knows nothing of panels and lanes.

use seqlore_core::{Result, saved};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::model::{LinearModel, Panel};
use super::v1;
use crate::saved::{are_finite, ensure, is_shape};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedLinearModel {
    pub(super) width: usize,
    /// One for each class, or only the second's if there are two.
    pub(super) hyperplanes: Vec<Hyperplane>,
}

/// An intercept, and the weights that are not 0.
#[derive(Serialize, Deserialize)]
pub(super) struct Hyperplane {
    intercept: f32,
    /// The number of zeros before each weight. Small numbers take one byte.
    gaps: Vec<usize>,
    weights: Vec<f32>,
}

impl Hyperplane {
    /// One for each of the first `count` lanes, from weights that lie column by column.
    pub(super) fn of_lanes(weights: &[f32], intercepts: &[f32], count: usize) -> Vec<Self> {
        let empty = |&intercept| Self { intercept, gaps: Vec::new(), weights: Vec::new() };
        let mut planes: Vec<Self> = intercepts.iter().take(count).map(empty).collect();
        let mut ends = vec![0; planes.len()];
        for (column, lanes) in weights.chunks(intercepts.len()).enumerate() {
            for ((plane, end), &weight) in planes.iter_mut().zip(&mut ends).zip(lanes) {
                if weight != 0.0 {
                    plane.gaps.push(column - *end);
                    plane.weights.push(weight);
                    *end = column + 1;
                }
            }
        }
        planes
    }

    fn is_sound(&self, width: usize) -> bool {
        let end = self.gaps.iter().fold(self.gaps.len(), |end, &gap| end.saturating_add(gap));
        end <= width
            && self.gaps.len() == self.weights.len()
            && self.intercept.is_finite()
            && are_finite(&self.weights)
    }
}

impl SavedLinearModel {
    fn build(self) -> Result<LinearModel> {
        let Self { width, hyperplanes } = self;
        let classes = if hyperplanes.len() == 1 { 2 } else { hyperplanes.len() };
        let is_sound = hyperplanes.len() != 2
            && is_shape(classes, width)
            && hyperplanes.iter().all(|plane| plane.is_sound(width));
        ensure(is_sound, "linear model")?;
        let mut panels: Vec<Panel> = Panel::zeros(classes, width).collect();
        let mut planes = hyperplanes.iter();
        for panel in &mut panels {
            let lanes = panel.lanes();
            for (lane, plane) in planes.by_ref().take(panel.classes.len()).enumerate() {
                panel.intercepts[lane] = plane.intercept;
                let mut end = 0;
                for (gap, &weight) in plane.gaps.iter().zip(&plane.weights) {
                    panel.weights[(end + gap) * lanes + lane] = weight;
                    end += gap + 1;
                }
            }
        }
        Ok(LinearModel { classes, width, panels })
    }
}

impl Serialize for LinearModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let of_panel = |panel: &Panel| {
            Hyperplane::of_lanes(&panel.weights, &panel.intercepts, panel.classes.len())
        };
        let hyperplanes = self.panels.iter().flat_map(of_panel).collect();
        SavedLinearModel { width: self.width, hyperplanes }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LinearModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saved::deserialize(deserializer, v1::LinearModel::migrate, SavedLinearModel::build)
    }
}
