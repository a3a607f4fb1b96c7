//! [`Auto`] as a method of a [`Job`](crate::Job).

use seqlore_core::{Context, Note, Result, Sequences};
use seqlore_metrics::indices_table;

use super::{Auto, AutoFit, AutoModel};
use seqlore_clustering::{ClusterMethod, Details, Fit};

impl ClusterMethod for Auto {
    type Model = AutoModel;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<AutoModel>> {
        let AutoFit { labels, fitted, trials, views, distances, model, .. } =
            self.fuse(rows, k, weights, context)?;
        let mut details = Details { distance: "mean of views".into(), ..Details::default() };
        if k.is_none() {
            let partitions: Vec<&[usize]> = trials.iter().map(|trial| &trial.labels[..]).collect();
            details.by_k = indices_table(&distances, &partitions, Some(&fitted.weights), context)?;
            details.criterion =
                Some(("clarity".into(), trials.iter().map(|trial| trial.criterion).collect()));
        }
        let mut views: Vec<_> = views.into_iter().filter(|(_, share)| *share >= 0.005).collect();
        views.sort_by(|a, b| b.1.total_cmp(&a.1));
        let views: Vec<_> =
            views.iter().map(|(name, share)| format!("{name} {:.0}%", 100.0 * share)).collect();
        details.choices.extend((!views.is_empty()).then(|| ("views".into(), views.join(", "))));

        let (compared, all) = (fitted.rows.len(), rows.len());
        if compared < all {
            details.notes.push(Note::sampled(format!(
                "{compared} of the {all} distinct sequences were compared in pairs, so the indices are estimates"
            )));
        }
        let mut fit = Fit::new(labels, model, distances);
        (fit.landmarks, fit.details) = ((compared < all).then_some(fitted), details);
        Ok(fit)
    }

    fn samples_for_itself(&self) -> bool {
        true
    }
}
