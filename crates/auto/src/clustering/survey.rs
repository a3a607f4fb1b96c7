//! Comparing the landmarks with each other in every view.

use rayon::prelude::*;
use seqlore_cluster::Groups;
use seqlore_cluster::spectral::{Fusion, Neighbours};
use seqlore_core::weights::{Sample, positive_rows};
use seqlore_core::{Condensed, Context, Error, Result, Sequences, labels};

use super::scorer::Nearest;
use super::view::{self, FittedView};
use super::{Auto, View};

/// The fewest landmarks for each cluster that a graph is cut into.
pub(super) const LANDMARKS_PER_CLUSTER: usize = 10;

/// The pool has up to this many rows for each landmark, and up to this many tokens.
const POOL_ROWS: usize = 8;
const POOL_TOKENS: usize = 1 << 21;

/// The survey of the oddest rows is small, so that it adds about a tenth to the time.
const ODD_ROWS: usize = 30;
const LANDMARKS_PER_USUAL_ROW: usize = 4;

/// The landmarks, the larger pool around them, and what was measured on both.
pub(super) struct Survey<'a> {
    pub(super) landmarks: Sample,
    pub(super) pool: Sample,
    pub(super) pool_rows: Sequences,
    /// The views that were affordable, and each of them fitted to the pool.
    pub(super) views: Vec<&'a View>,
    pub(super) fitted: Vec<FittedView>,
    pub(super) fusion: Fusion,
    /// The mean of the views' distances.
    pub(super) distances: Condensed,
    /// The levels of separated groups in each view, and then in their mean.
    pub(super) groups: Vec<Vec<Groups>>,
}

impl<'a> Survey<'a> {
    /// Draws and compares enough landmarks for `k` clusters.
    pub(super) fn new(
        auto: &'a Auto,
        rows: &Sequences,
        weights: &[f64],
        k: usize,
        context: &Context,
    ) -> Result<Self> {
        let wanted = auto.landmarks.max(LANDMARKS_PER_CLUSTER.saturating_mul(k));
        let count = if context.is_exact() { rows.len() } else { wanted.min(rows.len()) };
        let affordable = POOL_TOKENS * rows.len() / rows.token_count().max(1);
        let draw = |count| Sample::draw(weights, count, context);
        let (landmarks, pool) = rayon::join(
            || rows.check_symbols().and_then(|()| draw(count)),
            || draw(affordable.clamp(count, POOL_ROWS * count)),
        );
        Self::of(auto, rows, landmarks?, pool?, k, context)
    }

    /// A smaller survey, of some of these landmarks and of the rows that are least like the cluster
    /// `nearest` to them.
    pub(super) fn with_oddest(
        &self,
        auto: &'a Auto,
        rows: &Sequences,
        weights: &[f64],
        nearest: &[Nearest],
        context: &Context,
    ) -> Result<Self> {
        let mut chosen = positive_rows(weights);
        let odd = ODD_ROWS.min(self.landmarks.rows.len() / (4 * LANDMARKS_PER_USUAL_ROW));
        let by_score =
            |&a: &usize, &b: &usize| nearest[a].score.total_cmp(&nearest[b].score).then(a.cmp(&b));
        chosen.select_nth_unstable_by(odd, by_score);
        chosen.truncate(odd);
        chosen.extend(self.landmarks.rows.iter().step_by(LANDMARKS_PER_USUAL_ROW));
        chosen.sort_unstable();
        chosen.dedup();
        let sample = Sample { weights: labels::select(weights, &chosen), rows: chosen };
        Self::of(auto, rows, sample.clone(), sample, 1, &context.silent())
    }

    /// Compares `landmarks` that are among the rows of the `pool`.
    fn of(
        auto: &'a Auto,
        rows: &Sequences,
        landmarks: Sample,
        pool: Sample,
        k: usize,
        context: &Context,
    ) -> Result<Self> {
        let (compared, pool_rows) = (rows.select(&landmarks.rows), rows.select(&pool.rows));

        let mut views: Vec<&View> = auto.views.iter().collect();
        if views.iter().any(|view| view.can_compare(&compared)) {
            views.retain(|view| view.can_compare(&compared));
        }
        let neighbours = auto.settings.fusion.neighbours(&vec![1.0; compared.len()], k);
        check_memory(compared.len(), views.len(), neighbours, context)?;
        let fit = |view: &&View| view.fit(&pool_rows, context);
        let fitted: Vec<FittedView> = views.par_iter().map(fit).collect::<Result<_>>()?;

        let (stage, quiet) = (context.stage("comparing", views.len()), &context.silent());
        let separation = &auto.settings.separation;
        let mut mean = Condensed::zeros(compared.len(), context)?;
        let (mut graphs, mut groups, mut priors) = (Vec::new(), Vec::new(), Vec::new());
        for (view, fitted_view) in views.iter().zip(&fitted) {
            let table = fitted_view.similarities(&compared, quiet)?;
            let distances = view::distances(&table, quiet)?;
            add_share(&mut mean, &distances, fitted.len());
            let (graph, separated) = rayon::join(
                || Neighbours::from_similarities(table.view(), None, neighbours, quiet),
                || view.proposes_groups.then(|| separation.levels(&distances, quiet)).transpose(),
            );
            priors.push(view.prior * contrast(&distances, auto.settings.full_contrast));
            graphs.push(graph?);
            groups.push(separated?.into_iter().flatten().collect());
            stage.advance(1)?;
        }
        let (fusion, separated) = rayon::join(
            || Fusion::with_priors(graphs, &priors, auto.settings.fusion),
            || separation.levels(&mean, quiet),
        );
        groups.push(separated?);
        let fusion = fusion?;
        Ok(Self { landmarks, pool, pool_rows, views, fitted, fusion, distances: mean, groups })
    }
}

/// The mean distances between `rows` in some views, which learn from those rows alone.
pub(super) fn compare(views: &[&View], rows: &Sequences, context: &Context) -> Result<Condensed> {
    let mut mean = Condensed::zeros(rows.len(), context)?;
    for view in views {
        let table = view.fit(rows, context)?.similarities(rows, context)?;
        add_share(&mut mean, &view::distances(&table, context)?, views.len());
    }
    Ok(mean)
}

/// How far a view tells rows apart at all, up to 1 at a mean distance of `full`.
fn contrast(distances: &Condensed, full: f64) -> f64 {
    let pairs = distances.as_slice();
    let total: f64 = pairs.iter().map(|&distance| f64::from(distance)).sum();
    let needed = full * pairs.len() as f64;
    if total < needed { (total / needed).powi(2).max(f64::EPSILON) } else { 1.0 }
}

fn add_share(mean: &mut Condensed, distances: &Condensed, parts: usize) {
    for (sum, distance) in mean.as_mut_slice().iter_mut().zip(distances.as_slice()) {
        *sum += distance / parts as f32;
    }
}

fn check_memory(rows: usize, views: usize, neighbours: f64, context: &Context) -> Result<()> {
    if views == 0 {
        return Err(Error::parameter("views", "there must be at least one"));
    }
    // A neighbour takes four words, and about six more as links. Tables take three for each pair.
    let words = rows.saturating_mul(10 * views * neighbours as usize + 3 * rows);
    let what = format!("comparing {rows} rows in every view");
    context.check_memory::<u32>(words, &what, "fit on a sample, or raise the limit")
}
