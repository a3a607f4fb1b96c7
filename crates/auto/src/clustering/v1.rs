//! The clusterer's saved forms of format 1, which never change, and their migrations.

use seqlore_cluster::profiles::Profiles;
use seqlore_core::{Result, Symbol};
use seqlore_segment::grams::Vocabulary;
use serde::Deserialize;

use super::model::Parts;
use super::scorer::Scorer;
use super::thresholds::NO_THRESHOLD;
use super::view::Features;
use super::{SavedAuto, Settings, View};

#[derive(Deserialize)]
pub(super) struct Auto {
    landmarks: usize,
}

impl Auto {
    pub(super) fn migrate(self) -> Result<SavedAuto> {
        let Self { landmarks } = self;
        Ok(SavedAuto {
            landmarks,
            views: View::defaults(),
            settings: Settings::default(),
            nucleotides: None,
        })
    }
}

#[derive(Deserialize)]
pub(super) struct AutoModel {
    vocabularies: Vec<Vocabulary>,
    profiles: Profiles,
    exceptions: Vec<(Vec<Symbol>, usize)>,
}

impl AutoModel {
    pub(super) fn migrate(self) -> Result<Parts> {
        let Self { vocabularies, profiles, exceptions } = self;
        let thresholds = vec![NO_THRESHOLD; profiles.k()];
        let features = vocabularies.into_iter().map(Features::Grams).collect();
        Ok(Parts {
            scorer: Scorer::Profiles { features, profiles },
            thresholds,
            exceptions,
            nucleotides: None,
        })
    }
}
