//! The constants of [`Auto`](super::Auto).

use seqlore_cluster::Separation;
use seqlore_cluster::spectral::FusionSettings;
use seqlore_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The constants of [`Auto`](super::Auto). The manual gives what each of them is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How graphs are fused and cut, and how partitions are scored.
    pub fusion: FusionSettings,
    /// A view whose mean distance is below this counts less, by the square: 0.33 by default. Short
    /// grams of a small alphabet make all rows nearly alike, and their noise would hide a motif.
    pub full_contrast: f64,
    /// How separated groups are found.
    pub separation: Separation,
    /// The score that separated groups earn for each unit of their mean margin: 0.5 by default.
    /// Without it, a rare group tells less than a cut through a large one.
    pub margin_reward: f64,
    /// No margin earns more than this one: 0.5 by default. A few foreign rows would otherwise
    /// outweigh all else.
    pub full_margin: f64,
    /// With this many rows outside the largest group, a margin earns half its reward: 3 by default.
    /// A pair of odd rows lies far from the rest in most data.
    pub odd_rows: f64,
    /// The score of separated groups is multiplied by `(1 − f)` to this power, where `f` is the
    /// share of the best cut's information that lies in the rows which they call noise: 4 by
    /// default. So a few near copies in a text do not turn the rest into noise.
    pub noise_penalty: f64,
    /// Of the separated groups whose score is within this share of the best, the most informative
    /// win: 0.1 by default.
    pub tolerance: f64,
    /// A small group needs this share of the groups' mean margin, over the root of its size: 0.4 by
    /// default.
    pub least_margin: f64,
    /// A row whose score lies this far along the way from a stranger's to a member's is never
    /// noise: 0.4 by default.
    pub admission: f64,
    /// Separated groups with this score need no other test that they are real: 0.15 by default.
    /// The gaps that chance leaves in one population score up to about 0.1.
    pub clear_score: f64,
    /// A separated group with more than this share of the rows is divided if a valley parts it: 0.9
    /// by default. A few foreign rows would otherwise hide the groups among all the others.
    pub bulk_share: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fusion: FusionSettings::default(),
            separation: Separation::default(),
            full_contrast: 0.33,
            margin_reward: 0.5,
            full_margin: 0.5,
            odd_rows: 3.0,
            noise_penalty: 4.0,
            tolerance: 0.1,
            least_margin: 0.4,
            admission: 0.4,
            clear_score: 0.15,
            bulk_share: 0.9,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let named = [
            ("full_contrast", self.full_contrast),
            ("margin_reward", self.margin_reward),
            ("full_margin", self.full_margin),
            ("odd_rows", self.odd_rows),
            ("noise_penalty", self.noise_penalty),
            ("tolerance", self.tolerance),
            ("least_margin", self.least_margin),
            ("admission", self.admission),
            ("clear_score", self.clear_score),
            ("bulk_share", self.bulk_share),
        ];
        match named.into_iter().find(|(_, value)| !(0.0..f64::INFINITY).contains(value)) {
            Some((name, _)) => Err(Error::parameter(name, "it must be finite and at least 0")),
            None => Ok(()),
        }
    }
}
