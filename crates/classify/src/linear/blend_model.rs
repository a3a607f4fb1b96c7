//! A fitted blend of views.

use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Predict, Result, Sequences};
use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::features::{Joined, chunks};
use super::markers::Marker;
use super::model::LinearModel;
use super::view::{FeatureRows, View};
use crate::saved::{are_finite, ensure, is_weight};

/// A fitted [`Blend`](super::Blend), whose scores are probabilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedBlendModel<V>", bound(deserialize = "V: View + Deserialize<'de>"))]
pub struct BlendModel<V> {
    pub(super) views: Vec<Chosen<V>>,
    pub(super) penalty: f64,
    pub(super) adaptive_share: f64,
    pub(super) linear: LinearModel,
    pub(super) calibration: Calibration,
    pub(super) markers: Vec<Vec<Marker>>,
}

#[derive(Deserialize)]
struct SavedBlendModel<V> {
    views: Vec<Chosen<V>>,
    penalty: f64,
    adaptive_share: f64,
    linear: LinearModel,
    calibration: Calibration,
    markers: Vec<Vec<Marker>>,
}

impl<V: View> TryFrom<SavedBlendModel<V>> for BlendModel<V> {
    type Error = Error;

    fn try_from(saved: SavedBlendModel<V>) -> Result<Self> {
        let SavedBlendModel { views, penalty, adaptive_share, linear, calibration, markers } =
            saved;
        let widths: Vec<usize> = views.iter().map(|chosen| chosen.view.width()).collect();
        let is_marker = |marker: &Marker| {
            widths.get(marker.view).is_some_and(|&width| marker.column < width)
                && are_finite(&[marker.strength, marker.inside, marker.outside])
        };
        let is_sound = views.iter().all(|chosen| (0.0..=1.0).contains(&chosen.weight))
            && is_weight(penalty)
            && (0.0..=1.0).contains(&adaptive_share)
            && widths.iter().try_fold(0, |sum, &width| usize::checked_add(sum, width))
                == Some(linear.width)
            && (calibration.classes(), markers.len()) == (linear.classes, linear.classes)
            && markers.iter().flatten().all(is_marker);
        ensure(is_sound, "blend of views")?;
        Ok(Self { views, penalty, adaptive_share, linear, calibration, markers })
    }
}

/// A view that a [`Blend`](super::Blend) kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chosen<V> {
    /// Its place in [`Blend::views`](super::Blend::views).
    pub candidate: usize,
    /// Its weight. The weights sum to 1.
    pub weight: f64,
    /// The fitted encoder.
    pub view: V,
}

pub(super) fn join<V: View>(views: &[Chosen<V>]) -> Joined<'_> {
    Joined::new(views.iter().map(|chosen| (&chosen.view, chosen.weight)))
}

impl<V> BlendModel<V> {
    /// The views that were kept, in the order in which they were given.
    pub fn views(&self) -> &[Chosen<V>] {
        &self.views
    }

    /// The penalty: see [`Mixture::penalty`](super::Mixture::penalty).
    pub fn penalty(&self) -> f64 {
        self.penalty
    }

    /// From 0 to 1, the part that the adaptive SVM has in the model. It is high when a few patterns
    /// decide the class.
    pub fn adaptive_share(&self) -> f64 {
        self.adaptive_share
    }

    /// For each class, the features of each view that speak most for it, strongest first.
    pub fn markers(&self) -> &[Vec<Marker>] {
        &self.markers
    }
}

impl<V: View> Predict<Sequences> for BlendModel<V> {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let (joined, classes) = (join(&self.views), self.linear.classes);
        let mut scores = self.linear.blank(rows.len(), context)?;
        let numbers: Vec<usize> = (0..rows.len()).collect();
        let mut rest = scores.as_slice_mut().expect("a new matrix is contiguous");
        let claim = |chunk: &'_ [usize]| rest.split_off_mut(..chunk.len() * classes);
        let chunks = chunks(rows, &numbers);
        let shares: Vec<&mut [f32]> = chunks.iter().copied().filter_map(claim).collect();
        let stage = context.stage("classifying", rows.len());
        let tasks = chunks.into_par_iter().zip(shares);
        tasks.try_for_each_init(FeatureRows::default, |table, (chunk, share)| {
            joined.write(rows, chunk, table)?;
            for (row, scores) in table.rows().zip(share.chunks_mut(classes)) {
                self.linear.score(row, scores);
                self.calibration.apply(scores);
            }
            stage.advance(chunk.len())
        })?;
        Ok(scores)
    }
}
