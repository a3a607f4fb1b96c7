//! Carrying separated groups from the landmarks to all rows, and finding those that they missed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_clustering::Assign;
use seqlore_core::labels::{self, NOISE};
use seqlore_core::weights::count_positive;
use seqlore_core::{Context, Result, Sequences};

use super::candidate::{Candidate, FEW, can_trim};
use super::scorer::{self, Nearest, Scorer, spread};
use super::survey::{self, Survey};
use super::{Auto, AutoModel, View, thresholds};

/// The search among the leftover rows ends after this many rounds in a row without a new group.
const PATIENCE: usize = 3;

/// The most members of a known cluster that are compared with the leftover rows.
const ANCHORS: usize = 8;

/// A row that no cluster admits, or only barely.
struct Leftover {
    row: usize,
    nearest: Nearest,
    /// How often it has been compared with others.
    rounds: usize,
}

/// Carries a [`Candidate`] from the landmarks to all the rows.
pub(super) struct Growth<'a> {
    auto: &'a Auto,
    candidate: &'a Candidate<'a>,
    rows: &'a Sequences,
    weights: &'a [f64],
    /// The views of the model, with their shares.
    model_views: Vec<(&'a View, f64)>,
    /// The rows that were compared in pairs and found to be in each group.
    groups: Vec<Vec<usize>>,
    landmarks: BTreeSet<usize>,
}

impl<'a> Growth<'a> {
    pub(super) fn new(
        auto: &'a Auto,
        survey: &'a Survey<'a>,
        candidate: &'a Candidate<'a>,
        rows: &'a Sequences,
        weights: &'a [f64],
    ) -> Self {
        let landmarks = &survey.landmarks.rows;
        let members = candidate.groups.members.iter();
        let groups = members.map(|places| labels::select(landmarks, places)).collect();
        let chosen = scorer::choose_views(&survey.fitted, &candidate.view_weights);
        let model_views =
            chosen.into_iter().map(|(view, share)| (survey.views[view], share)).collect();
        let landmarks = landmarks.iter().copied().collect();
        Self { auto, candidate, rows, weights, model_views, groups, landmarks }
    }

    /// The model and every row's label, unless the number of clusters cannot be brought into `range`.
    pub(super) fn finish(
        mut self,
        range: &RangeInclusive<usize>,
        context: &Context,
    ) -> Result<Option<(AutoModel, Vec<usize>)>> {
        let (mut model, mut labels) = self.grow(context)?;
        if self.groups.len() > *range.end() {
            if !can_trim(&self.groups, *range.end()) {
                return Ok(None);
            }
            self.groups.truncate(*range.end());
            model = self.model(&self.groups, &self.landmarks, context)?.0;
            labels = model.assign(self.rows, context)?;
        }

        let Some(lone) = self.lone_clusters(&labels, range) else { return Ok(None) };
        for (&row, cluster) in lone.iter().zip(self.groups.len()..) {
            labels[row] = cluster;
        }
        model.add_exceptions(lone.iter().map(|&row| (&self.rows[row], labels[row])));
        Ok(Some((model, labels)))
    }

    /// Labels all the rows, and searches those that are left over. A model of few groups can admit
    /// the rows of an unknown one, so this goes on while the groups grow by more than a few.
    fn grow(&mut self, context: &Context) -> Result<(AutoModel, Vec<usize>)> {
        let mut searches = self.landmarks.len() < count_positive(self.weights);
        loop {
            self.groups.sort_by_key(|rows| Reverse(rows.len()));
            let (model, doubtful) = self.model(&self.groups, &self.landmarks, context)?;
            let placed = model.place(self.rows, context)?;
            let labels = placed.iter().map(|&(label, _)| label).collect();
            let known = self.groups.len();
            if !(searches && self.search(self.leftovers(placed, &doubtful), context)?) {
                return Ok((model, labels));
            }
            searches = known as f64 <= (1.0 - FEW) * self.groups.len() as f64;
        }
    }

    /// The model of some `groups`, whose thresholds keep out the `strays` that are in none of
    /// them, and the score below which each group's rows are doubtful.
    fn model(
        &self,
        groups: &[Vec<usize>],
        strays: &BTreeSet<usize>,
        context: &Context,
    ) -> Result<(AutoModel, Vec<f32>)> {
        let context = &context.silent();
        let mut known: BTreeMap<usize, usize> = strays.iter().map(|&row| (row, NOISE)).collect();
        for (cluster, members) in groups.iter().enumerate() {
            known.extend(members.iter().map(|&row| (row, cluster)));
        }
        let (places, clusters): (Vec<usize>, Vec<usize>) = known.into_iter().unzip();
        let rows = self.rows.select(&places);
        let fit = |&(view, share): &(&View, f64)| Ok((view.fit(&rows, context)?, share));
        let views = self.model_views.par_iter().map(fit).collect::<Result<_>>()?;
        let (scorer, own) = Scorer::fit(views, &rows, &clusters, context)?;
        let admission = self.auto.settings.admission;
        let thresholds = thresholds::fit(&scorer, &rows, &clusters, &own, admission, context)?;
        let model = AutoModel::new(scorer, thresholds.least, &rows, &clusters, context)?;
        Ok((model, thresholds.doubtful))
    }

    fn block_size(&self) -> usize {
        self.auto.landmarks.max(4) / 2
    }

    /// The rows that no cluster admits and, if a block has room, the most `doubtful` of the others:
    /// a threshold that admits a cluster's poorest members can also admit an unknown group.
    fn leftovers(&self, placed: Vec<(usize, Nearest)>, doubtful: &[f32]) -> Vec<Leftover> {
        let (mut leftovers, mut admitted) = (Vec::new(), Vec::new());
        let settled: BTreeSet<_> = self.groups.iter().flatten().chain(&self.landmarks).collect();
        for (row, (label, nearest)) in placed.into_iter().enumerate() {
            let left = Leftover { row, nearest, rounds: 0 };
            if self.weights[row] == 0.0 {
                continue;
            } else if label == NOISE {
                leftovers.push(left);
            } else if nearest.score < doubtful[nearest.cluster] && !settled.contains(&row) {
                admitted.push(left);
            }
        }
        admitted.sort_by(|a, b| a.nearest.score.total_cmp(&b.nearest.score));
        admitted.truncate(self.block_size().saturating_sub(leftovers.len()));
        leftovers.extend(admitted);
        leftovers
    }

    /// Looks for groups among the leftovers, a block at a time, and tells whether any row joined one.
    fn search(&mut self, mut leftovers: Vec<Leftover>, context: &Context) -> Result<bool> {
        let (stage, context) =
            (context.stage("finding rare groups", leftovers.len()), &context.silent());
        let (mut has_grown, mut fruitless) = (false, 0);
        while fruitless < PATIENCE && !leftovers.is_empty() {
            // Rows of one unknown group tend to have the same nearest cluster.
            leftovers.sort_by_key(|left| (left.rounds, left.nearest.cluster, left.row));
            let before = leftovers.len();
            let block = &mut leftovers[..before.min(self.block_size())];
            block.iter_mut().for_each(|left| left.rounds += 1);
            let (is_last, known) = (block.len() == before, self.groups.len());
            let compared: BTreeSet<usize> = block.iter().map(|left| left.row).collect();
            let joined = self.examine(block, context)?;
            leftovers.retain(|left| !joined.contains(&left.row));
            has_grown |= !joined.is_empty();
            if is_last {
                break;
            }
            if self.groups.len() == known {
                fruitless += 1;
            } else {
                fruitless = 0;
                leftovers = self.sift(leftovers, known, &compared, context)?;
            }
            stage.advance(before - leftovers.len())?;
        }
        Ok(has_grown)
    }

    /// Compares a block of leftovers with each other and with members of the clusters nearest to
    /// them, and gives those that formed a group or joined one.
    fn examine(&mut self, block: &[Leftover], context: &Context) -> Result<BTreeSet<usize>> {
        // The first two clusters are always there, to show how far apart clusters lie.
        let mut clusters: BTreeSet<usize> = (0..self.groups.len().min(2)).collect();
        clusters.extend(block.iter().map(|left| left.nearest.cluster));
        let each = (self.auto.landmarks / 4 / clusters.len()).clamp(1, ANCHORS);
        let mut places: Vec<usize> = block.iter().map(|left| left.row).collect();
        let mut anchored = vec![None; block.len()];
        for cluster in clusters {
            places.extend(spread([&self.groups[cluster]], each));
            anchored.resize(places.len(), Some(cluster));
        }
        let distances =
            survey::compare(&self.candidate.views, &self.rows.select(&places), context)?;
        let mut found = self.auto.settings.separation.find(&distances, context)?;
        found.retain(self.candidate.least_margin);

        let mut joined = BTreeSet::new();
        for group in &found.members {
            let held: Vec<usize> = group.iter().filter_map(|&place| anchored[place]).collect();
            // One anchor among many may itself be a stranger that its cluster took in.
            let clusters = held.chunk_by(|a, b| a == b).filter(|some| {
                4 * some.len()
                    >= anchored.iter().filter(|&&cluster| cluster == Some(some[0])).count()
            });
            let clusters = clusters.map(|some| some[0]);
            let new = group.iter().filter(|&&place| anchored[place].is_none());
            let new: Vec<usize> = new.map(|&place| places[place]).collect();
            match Vec::from_iter(clusters)[..] {
                _ if new.is_empty() => {}
                [] => self.groups.push(new.clone()),
                [cluster] => self.groups[cluster].extend(&new),
                _ => continue,
            }
            joined.extend(new);
        }
        Ok(joined)
    }

    /// The leftovers that the groups after the `known` ones do not admit.
    fn sift(
        &self,
        leftovers: Vec<Leftover>,
        known: usize,
        compared: &BTreeSet<usize>,
        context: &Context,
    ) -> Result<Vec<Leftover>> {
        let mut strangers = compared.clone();
        strangers.extend(self.groups[..known].iter().take(compared.len()).map(|rows| rows[0]));
        let (model, _) = self.model(&self.groups[known..], &strangers, context)?;
        let places: Vec<usize> = leftovers.iter().map(|left| left.row).collect();
        let placed = model.place(&self.rows.select(&places), context)?;
        let mut remaining = Vec::new();
        for (mut left, (label, nearest)) in leftovers.into_iter().zip(placed) {
            if nearest.score > left.nearest.score {
                left.nearest = Nearest { cluster: known + nearest.cluster, ..nearest };
            }
            remaining.extend((label == NOISE).then_some(left));
        }
        Ok(remaining)
    }

    /// The rows of noise that become clusters of their own: those that weigh as much as a group,
    /// and more if `range` calls for most of them. `None` if it calls for something else.
    fn lone_clusters(&self, labels: &[usize], range: &RangeInclusive<usize>) -> Option<Vec<usize>> {
        let weight = |rows: &Vec<usize>| rows.iter().map(|&row| self.weights[row]).sum::<f64>();
        let lightest =
            labels::members_of_clusters(labels).iter().map(weight).fold(f64::INFINITY, f64::min);
        let is_noise = |&row: &usize| labels[row] == NOISE && self.weights[row] > 0.0;
        let mut noise: Vec<usize> = (0..labels.len()).filter(is_noise).collect();
        noise.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        let heavy = noise.partition_point(|&row| self.weights[row] >= lightest);
        let needed = range.start().saturating_sub(self.groups.len());
        if needed > noise.len() || (needed > heavy && 2 * needed < noise.len()) {
            return None;
        }
        noise.truncate(heavy.clamp(needed, range.end() - self.groups.len()));
        Some(noise)
    }
}
