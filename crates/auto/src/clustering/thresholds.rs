//! The score below which a row is noise.

use seqlore_core::labels::{NOISE, members_of_clusters};
use seqlore_core::{Context, Result, Sequences};

use super::scorer::{Scorer, spread};

/// The most rows on which the scores of strangers are measured.
const STRANGERS: usize = 256;

/// The threshold of a cluster that admits every row.
pub(super) const NO_THRESHOLD: f32 = f32::MIN;

/// The mean scores for one cluster of its members and of other rows.
struct Scale {
    member: f32,
    stranger: f32,
}

impl Scale {
    /// 0 for a typical stranger and 1 for a typical member, if the scores tell them apart.
    fn level(&self, score: f32) -> Option<f32> {
        let width = self.member - self.stranger;
        (width > 0.0).then(|| (score - self.stranger) / width)
    }

    fn score(&self, level: f32) -> f32 {
        let width = self.member - self.stranger;
        if width > 0.0 { self.stranger + level * width } else { NO_THRESHOLD }
    }
}

/// Two scores for each cluster.
pub(super) struct Thresholds {
    /// The least that it admits.
    pub(super) least: Vec<f32>,
    /// Below this one, a row may be a poor member or belong to an unknown group.
    pub(super) doubtful: Vec<f32>,
}

/// The thresholds, from the `rows` that `scorer` was fitted to and their
/// `own` scores.
///
/// All thresholds lie equally far along the way from a stranger's score to a member's: where they
/// best tell these rows' members from their noise, and no further than `admission`.
pub(super) fn fit(
    scorer: &Scorer,
    rows: &Sequences,
    clusters: &[usize],
    own: &[f32],
    admission: f64,
    context: &Context,
) -> Result<Thresholds> {
    let scales = scales(scorer, rows, clusters, own, context)?;
    let (noise, grouped): (Vec<usize>, Vec<usize>) =
        (0..rows.len()).partition(|&row| clusters[row] == NOISE);
    let mut levels = Vec::new();
    for row in grouped {
        levels.extend(scales[clusters[row]].level(own[row]).map(|level| (level, true)));
    }
    for nearest in scorer.nearest(&rows.select(&noise), context)? {
        levels.extend(scales[nearest.cluster].level(nearest.score).map(|level| (level, false)));
    }
    let at = |level: f32| scales.iter().map(|scale| scale.score(level)).collect();
    Ok(Thresholds {
        least: at(best_level(levels, admission as f32)),
        doubtful: at(admission as f32),
    })
}

fn scales(
    scorer: &Scorer,
    rows: &Sequences,
    clusters: &[usize],
    own: &[f32],
    context: &Context,
) -> Result<Vec<Scale>> {
    let sample = spread([&(0..rows.len()).collect()], STRANGERS);
    let scores = scorer.scores(&rows.select(&sample), context)?;
    let mut scales = Vec::new();
    for (cluster, members) in members_of_clusters(clusters).iter().enumerate() {
        let member = mean(members.iter().map(|&row| own[row])).expect("no cluster is empty");
        let strangers = (0..sample.len()).filter(|&place| clusters[sample[place]] != cluster);
        let stranger = mean(strangers.map(|place| scores[[place, cluster]])).unwrap_or(member);
        scales.push(Scale { member, stranger });
    }
    Ok(scales)
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (count, sum) = values.fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / count as f32)
}

/// The highest level up to `most` that misjudges the fewest rows, each of which is given as its
/// level and whether it is a member.
fn best_level(mut levels: Vec<(f32, bool)>, most: f32) -> f32 {
    levels.retain(|&(level, _)| level < most);
    levels.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut best, mut most_gained, mut gained) = (most, 0, 0);
    for (level, is_member) in levels {
        gained += if is_member { 1 } else { -1 };
        if gained > most_gained {
            (best, most_gained) = (level, gained);
        }
    }
    best
}
