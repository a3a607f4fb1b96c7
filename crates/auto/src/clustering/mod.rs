//! The default clusterer, in which several views of the sequences propose partitions and one
//! score judges them.

mod bulk;
mod candidate;
mod growth;
mod method;
mod model;
mod refinement;
mod scorer;
mod settings;
mod survey;
mod thresholds;
mod v1;
mod view;

use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_cluster::spectral::Fused;
use seqlore_clustering::Assign;
use seqlore_core::labels;
use seqlore_core::weights::{Sample, count_positive, or_ones};
use seqlore_core::{
    Clusterer, Condensed, Context, Distinct, Error, Partition, Result, Sequences, saved,
};
use seqlore_segment::Nucleotides;
use serde::{Deserialize, Deserializer, Serialize};

use candidate::Candidate;
use growth::Growth;
pub use model::AutoModel;
pub use settings::Settings;
use survey::{LANDMARKS_PER_CLUSTER, Survey};
pub use view::View;

/// Clusters sequences with no choice of measure, and of `k` if need be.
///
/// It compares a sample of the rows in several [`View`]s. Two kinds of partition compete: the
/// groups that a gap [separates](seqlore_cluster::Separation) in some view, of any size and number,
/// and cuts of the views' [fused](seqlore_cluster::spectral::Fusion) graph. The winner tells most
/// about which rows are alike for each nat that its labels cost. Time is quadratic in the landmarks
/// and linear in the other rows.
///
/// ```
/// use seqlore_auto::{Assign, Clusterer, Context, clustering::Auto};
/// use {seqlore_metrics as metrics, seqlore_synth::Planted};
///
/// let context = Context::default();
/// let data = Planted { rows: 90, clusters: 3, ..Planted::default() }.generate(&context)?;
/// let fit = Auto::default().cluster(&data.sequences, 3, None, &context)?;
/// assert_eq!(metrics::agreement(&data.labels, &fit.labels, None)?.purity, 1.0);
/// assert_eq!(fit.model.assign(&data.sequences, &context)?, fit.labels);
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Auto {
    /// The most distinct rows that are compared with each other at once: 1,500 by default, and ten
    /// for each cluster if a graph is cut into more. An [exact](Context::is_exact) context compares
    /// them all.
    pub landmarks: usize,
    /// How the rows are compared: [`View::defaults`] by default.
    pub views: Vec<View>,
    /// The constants of the method.
    pub settings: Settings,
    /// Whether the rows are DNA or RNA: see [`Auto::for_nucleotides`].
    pub nucleotides: Option<Nucleotides>,
}

impl Default for Auto {
    fn default() -> Self {
        Self::for_nucleotides(None)
    }
}

#[derive(Deserialize)]
struct SavedAuto {
    landmarks: usize,
    views: Vec<View>,
    settings: Settings,
    nucleotides: Option<Nucleotides>,
}

impl<'de> Deserialize<'de> for Auto {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let build = |SavedAuto { landmarks, views, settings, nucleotides }| {
            settings.check().map(|()| Self { landmarks, views, settings, nucleotides })
        };
        saved::deserialize(deserializer, v1::Auto::migrate, build)
    }
}

/// What [`Auto`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoFit {
    /// The cluster of every row, or [`NOISE`](labels::NOISE).
    pub labels: Vec<usize>,
    /// The number of clusters, none of which is empty.
    pub k: usize,
    /// The kind of partition that won.
    pub winner: Winner,
    /// The landmarks (all the rows, or a sample), and their weights there.
    pub fitted: Sample,
    /// Each number of clusters that was tried, in rising order.
    pub trials: Vec<Trial>,
    /// The name of each view and its weight. The weights sum to 1.
    pub views: Vec<(String, f64)>,
    /// One minus the plain mean of all views' similarities between the landmarks. It knows nothing
    /// of the clusters or of the views' weights.
    pub distances: Condensed,
    /// Assigns new rows.
    pub model: AutoModel,
}

/// The kind of partition that [`Auto`] chose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Winner {
    /// Groups that a gap separates in the named view, or in the mean of all if there is none. A
    /// view's weight is then its share of the squared information in the groups.
    SeparatedGroups(Option<String>),
    /// A cut of the fused graph, perhaps beside a few small groups. It leaves no row as noise.
    /// A view's weight is its share of it.
    GraphCut,
}

/// One number of clusters that [`Auto`] tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The number of clusters.
    pub k: usize,
    /// The cluster of each landmark. Only the chosen trial's are final.
    pub labels: Vec<usize>,
    /// Its [score](seqlore_cluster::spectral::Fusion::score); the highest is chosen.
    pub criterion: f64,
}

/// The partition that won, carried to all the rows.
struct Outcome {
    winner: Winner,
    score: f64,
    view_weights: Vec<f64>,
    labels: Vec<usize>,
    model: AutoModel,
}

impl Auto {
    /// The defaults for DNA or RNA, if there are any `nucleotides`. Neither a row's spelling nor, if
    /// they say so, its strand changes the result, and ambiguous bases match nothing.
    pub fn for_nucleotides(nucleotides: impl Into<Option<Nucleotides>>) -> Self {
        let (nucleotides, settings) = (nucleotides.into(), Settings::default());
        Self { landmarks: 1500, views: View::usual(nucleotides), settings, nucleotides }
    }

    /// Adds a view to those that it has.
    pub fn with_view(mut self, view: View) -> Self {
        self.views.push(view);
        self
    }

    /// Clusters rows that are distinct and sorted, as [`Distinct`] gives them, into a number of
    /// clusters in `range`. Rows of weight 0 are only assigned.
    pub fn search(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<AutoFit> {
        if !(1..rows.len()).into_par_iter().all(|row| rows[row - 1] < rows[row]) {
            return Err(Error::data("the rows must be distinct and sorted: collapse them first"));
        }
        match self.nucleotides {
            Some(_) => self.collapse_and_search(rows, range, Some(weights), context),
            None => self.search_distinct(rows, range, weights, context),
        }
    }

    /// Takes any rows, and names each fitted row by the first that means the same.
    fn collapse_and_search(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AutoFit> {
        let distinct = match self.nucleotides {
            Some(nucleotides) => Distinct::new(&nucleotides.canonical(rows), weights)?,
            None => Distinct::new(rows, weights)?,
        };
        let mut fit = self.search_distinct(&distinct.rows, range, &distinct.weights, context)?;
        fit.fitted.rows = labels::select(&distinct.first_copies(), &fit.fitted.rows);
        fit.labels = distinct.expand(&fit.labels);
        fit.model.read_as(self.nucleotides);
        Ok(fit)
    }

    fn search_distinct(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<AutoFit> {
        self.settings.check()?;
        let available = count_positive(&or_ones(Some(weights), rows.len())?);
        if range.is_empty() || !(1..=available).contains(range.start()) {
            let reason =
                format!("must be from 1 to the number of distinct rows, which is {available}");
            return Err(Error::parameter("k", reason));
        }
        let most = available.min(*range.end());
        let fewest = most.min(2).max(*range.start());

        // Separated groups need no more landmarks for being many, so they are tried on the usual few.
        let mut survey = Survey::new(self, rows, weights, 1, context)?;
        let compared = survey.landmarks.rows.len();
        let is_enough = compared >= available.min(LANDMARKS_PER_CLUSTER * fewest);
        let tried = if is_enough { fewest..=most } else { compared.min(2)..=compared };
        let mut cuts = survey.fusion.search(tried, context)?;
        let mut outcome = None;
        if most > 1 {
            outcome = self.separate(&survey, best(&cuts), rows, &range, weights, context)?;
        }
        if !is_enough {
            cuts.clear();
        }
        let may_hide_rare = is_enough && compared < available;
        let mut outcome = match outcome {
            Some(faint) if may_hide_rare && faint.score < self.settings.clear_score => {
                let other = self.deliver(&survey, best(&cuts), rows, &range, weights, context)?;
                if other.winner == Winner::GraphCut { faint } else { other }
            }
            Some(outcome) => outcome,
            None => {
                if !is_enough {
                    survey = Survey::new(self, rows, weights, fewest, context)?;
                    cuts = survey.fusion.search(fewest..=most, context)?;
                }
                survey.fusion.widen(&mut cuts, most, context)?;
                self.deliver(&survey, best(&cuts), rows, &range, weights, context)?
            }
        };
        if outcome.winner != Winner::GraphCut && fewest < most {
            let separated = labels::select(&outcome.labels, &survey.landmarks.rows);
            let divided = bulk::divide(self, &survey, &separated, &cuts, rows, &context.silent())?;
            if let Some(cut) = divided.filter(|cut| range.contains(&cut.k)) {
                let model = refinement::model(&survey, &cut, context)?;
                (outcome.winner, outcome.view_weights) = (Winner::GraphCut, cut.view_weights);
                (outcome.labels, outcome.model) = (model.assign(rows, context)?, model);
            }
        }
        Ok(AutoFit::new(survey, cuts, outcome))
    }

    /// Carries the `cut` to all the rows. But the landmarks can miss a rare group altogether, so
    /// the rows that suit their clusters worst get a hearing, and win if clearly separated.
    fn deliver(
        &self,
        survey: &Survey,
        cut: &Fused,
        rows: &Sequences,
        range: &RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Outcome> {
        let model = refinement::model(survey, cut, context)?;
        let (labels, nearest): (_, Vec<_>) = model.place(rows, context)?.into_iter().unzip();
        if *range.end() > 1 && survey.landmarks.rows.len() < count_positive(weights) {
            let odd = survey.with_oddest(self, rows, weights, &nearest, context)?;
            let mut rival = odd.fusion.cluster(cut.k.min(odd.landmarks.rows.len()), context)?;
            rival.score = cut.score.max(self.settings.clear_score);
            if let Some(outcome) = self.separate(&odd, &rival, rows, range, weights, context)? {
                return Ok(outcome);
            }
        }
        let view_weights = cut.view_weights.clone();
        Ok(Outcome { winner: Winner::GraphCut, score: cut.score, view_weights, labels, model })
    }

    /// The separated groups of all the rows, if they beat the `cut` and suit the `range`.
    fn separate(
        &self,
        survey: &Survey,
        cut: &Fused,
        rows: &Sequences,
        range: &RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Option<Outcome>> {
        let Some(candidate) = Candidate::best(survey, cut, *range.end(), &self.settings)? else {
            return Ok(None);
        };
        let grown = Growth::new(self, survey, &candidate, rows, weights).finish(range, context)?;
        let Some((model, labels)) = grown else { return Ok(None) };
        let view = (candidate.views.len() == 1).then(|| candidate.views[0].name.clone());
        let Candidate { score, view_weights, .. } = candidate;
        Ok(Some(Outcome {
            winner: Winner::SeparatedGroups(view),
            score,
            view_weights,
            labels,
            model,
        }))
    }
}

fn best(cuts: &[Fused]) -> &Fused {
    Fused::best(cuts).expect("a search gives at least one cut")
}

impl AutoFit {
    fn new(survey: Survey, cuts: Vec<Fused>, outcome: Outcome) -> Self {
        let Outcome { winner, score, view_weights, labels, model } = outcome;
        let k = model.k();
        let chosen = labels::select(&labels, &survey.landmarks.rows);
        let mut trials = vec![Trial { k, labels: chosen, criterion: score }];
        for cut in cuts.into_iter().filter(|cut| cut.k != k) {
            trials.push(Trial { k: cut.k, labels: cut.labels, criterion: cut.score });
        }
        trials.sort_by_key(|trial| trial.k);
        let views = survey.views.iter().map(|view| view.name.clone()).zip(view_weights).collect();
        let (fitted, distances) = (survey.landmarks, survey.distances);
        Self { labels, k, winner, fitted, trials, views, distances, model }
    }
}

impl Partition for AutoFit {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}

impl Clusterer<Sequences> for Auto {
    type Output = AutoFit;

    /// Takes rows in any order, with repeats. Each fitted row is named by its first copy.
    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AutoFit> {
        self.collapse_and_search(rows, k..=k, weights, context)
    }
}
