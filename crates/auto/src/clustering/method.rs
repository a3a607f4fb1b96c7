//! [`Auto`] as a method of a [`Job`](crate::Job).

use std::ops::RangeInclusive;

use seqlore_clustering::{ClusterMethod, Details, Fit, k_range};
use seqlore_core::{Context, Note, Result, Sequences};
use seqlore_metrics::indices_table;

use super::{Auto, AutoFit, AutoModel, Winner};

impl ClusterMethod for Auto {
    type Model = AutoModel;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<AutoModel>> {
        self.fit_within(rows, k_range(k), weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<AutoModel>> {
        let has_choice = range.start() < range.end();
        let found = self.search(rows, range, weights, context)?;
        let mut details = Details {
            distance: "mean of views".into(),
            choices: choices(&found),
            gap: self.clear_gap(&found),
            nucleotides: self.nucleotides,
            ..Details::default()
        };
        if has_choice {
            describe_trials(&found, &mut details, context)?;
        }
        let (compared, all) = (found.fitted.rows.len(), rows.len());
        if compared < all {
            details.notes.push(Note::sampled(format!(
                "{compared} of the {all} distinct sequences were compared in pairs, so the indices are estimates"
            )));
        }
        let is_each_row = found.fitted.rows.iter().copied().eq(0..all);
        let mut fit = Fit::new(found.labels, found.model, found.distances);
        (fit.landmarks, fit.details) = ((!is_each_row).then_some(found.fitted), details);
        Ok(fit)
    }

    fn samples_for_itself(&self) -> bool {
        true
    }
}

impl Auto {
    /// The view that separates the groups, if they score far above those that chance leaves.
    fn clear_gap(&self, found: &AutoFit) -> Option<String> {
        let Winner::SeparatedGroups(view) = &found.winner else { return None };
        let chosen = found.trials.iter().find(|trial| trial.k == found.k)?;
        let name = view.as_deref().unwrap_or("mean of views");
        (chosen.criterion >= self.settings.clear_score).then(|| name.to_owned())
    }
}

fn choices(found: &AutoFit) -> Vec<(String, String)> {
    let partition = match &found.winner {
        Winner::SeparatedGroups(Some(view)) => format!("groups separated in {view}"),
        Winner::SeparatedGroups(None) => "groups separated in the mean of views".to_owned(),
        Winner::GraphCut => "a cut of the fused graph".to_owned(),
    };
    let mut views: Vec<_> = found.views.iter().filter(|(_, share)| *share >= 0.005).collect();
    views.sort_by(|a, b| b.1.total_cmp(&a.1));
    let views: Vec<_> =
        views.iter().map(|(name, share)| format!("{name} {:.0}%", 100.0 * share)).collect();
    vec![("views".into(), views.join(", ")), ("partition".into(), partition)]
}

fn describe_trials(found: &AutoFit, details: &mut Details, context: &Context) -> Result<()> {
    let AutoFit { trials, distances, fitted, .. } = found;
    let partitions: Vec<&[usize]> = trials.iter().map(|trial| &trial.labels[..]).collect();
    details.by_k = indices_table(distances, &partitions, Some(&fitted.weights), context)?;
    // The landmarks can lack some clusters.
    details.by_k.iter_mut().zip(trials).for_each(|(indices, trial)| indices.k = trial.k);

    let scores: Vec<f64> = trials.iter().map(|trial| trial.criterion).collect();
    details.set_close_k(found.k, trials.iter().map(|trial| (trial.k, trial.criterion)));
    details.criterion = Some(("information".into(), scores));
    Ok(())
}
