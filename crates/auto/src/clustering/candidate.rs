//! Judging the landmarks' separated groups against the best cut of their graph.

use seqlore_cluster::Groups;
use seqlore_cluster::spectral::{Fused, Information};
use seqlore_core::Result;
use seqlore_core::labels::{self, NOISE};

use super::survey::Survey;
use super::{Settings, View};

/// A share of the rows that is too small to matter: it may be left out to meet a limit on k, and it
/// does not make a lone group a result.
pub(super) const FEW: f64 = 0.05;

/// The separated groups of the landmarks in one view, or in the mean of all.
pub(super) struct Candidate<'a> {
    /// The views whose mean distance separates them.
    pub(super) views: Vec<&'a View>,
    pub(super) groups: Groups,
    /// What [`Groups::retain`] demands of any further group.
    pub(super) least_margin: f64,
    /// Each view's share of the squared information in the groups.
    pub(super) view_weights: Vec<f64>,
    /// The information in the groups, after the penalty for noise.
    information: f64,
    /// The score of that, with the reward for their margin.
    pub(super) score: f64,
}

impl<'a> Candidate<'a> {
    /// The best of the candidates that beat the `cut` and can do with `most` clusters. Of those that
    /// score about equally well it takes the most informative, since one view can miss a gap.
    pub(super) fn best(
        survey: &Survey<'a>,
        cut: &Fused,
        most: usize,
        settings: &Settings,
    ) -> Result<Option<Self>> {
        let in_cut = survey.fusion.information(&cut.labels)?;
        let mut candidates = Vec::new();
        for (place, levels) in survey.groups.iter().enumerate() {
            let views = survey.views.get(place..=place).unwrap_or(&survey.views);
            for groups in levels {
                let candidate = Self::new(survey, views, groups.clone(), &in_cut, settings)?;
                let members = &candidate.groups.members;
                let is_trivial = match &members[..] {
                    [] => true,
                    [only] => only.len() as f64 > (1.0 - FEW) * cut.labels.len() as f64,
                    _ => false,
                };
                if !is_trivial && can_trim(members, most) && candidate.score > cut.score {
                    candidates.push(candidate);
                }
            }
        }
        let best = candidates.iter().map(|candidate| candidate.score).fold(0.0, f64::max);
        candidates.retain(|candidate| candidate.score >= (1.0 - settings.tolerance) * best);
        // As `f32`, equal partitions tie however their groups are numbered.
        let finest =
            labels::argmax(candidates.iter().map(|one| (one.information as f32, one.score)));
        Ok(candidates.into_iter().nth(finest))
    }

    fn new(
        survey: &Survey,
        views: &[&'a View],
        mut groups: Groups,
        in_cut: &Information,
        settings: &Settings,
    ) -> Result<Self> {
        let least_margin = settings.least_margin * groups.mean_margin();
        groups.retain(least_margin);
        let labels = groups.labels();
        let Information { mean, entropy, by_view, .. } = survey.fusion.information(&labels)?;

        let rows = labels.len() as f64;
        let others = rows - groups.members.first().map_or(0.0, |largest| largest.len() as f64);
        let margin =
            groups.mean_margin().min(settings.full_margin) * groups.grouped() as f64 / rows;
        let reward =
            settings.margin_reward * margin * others / (others + settings.odd_rows).max(1.0);

        // A cut that only gathers the noise in one cluster tells nothing more about it.
        let gathered: Vec<usize> =
            labels.iter().map(|&label| label.min(groups.members.len())).collect();
        let gathered = survey.fusion.information(&gathered)?;
        let noise = (0..labels.len()).filter(|&row| labels[row] == NOISE);
        let forgone =
            noise.map(|row| in_cut.by_row[row] - gathered.by_row[row]).sum::<f64>() / rows;
        let forgone = (forgone / mean.max(in_cut.mean).max(f64::EPSILON)).clamp(0.0, 1.0);
        let penalty = (1.0 - forgone).powf(settings.noise_penalty);
        Ok(Self {
            views: views.to_vec(),
            groups,
            least_margin,
            view_weights: shares_of_squares(&by_view),
            information: mean * penalty,
            score: (survey.fusion.score(mean, entropy) + reward) * penalty,
        })
    }
}

fn shares_of_squares(values: &[f64]) -> Vec<f64> {
    let square = |value: &f64| value.max(f64::EPSILON).powi(2);
    let total: f64 = values.iter().map(square).sum();
    values.iter().map(|value| square(value) / total).collect()
}

/// Whether the `most` first groups hold nearly all the grouped rows.
pub(super) fn can_trim(groups: &[Vec<usize>], most: usize) -> bool {
    let rows = |skipped: usize| groups.iter().skip(skipped).map(Vec::len).sum::<usize>() as f64;
    rows(most) <= FEW * rows(0)
}
