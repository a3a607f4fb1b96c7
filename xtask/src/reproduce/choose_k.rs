//! Table 4 of the nTreeClus paper: estimating the number of clusters.

use anyhow::Result;
use seqlore::clustering::profile_distances;
use seqlore::synth::{Planted, Shape, grids};
use seqlore::{Context, labels};

use super::clusterers::Contender::{self, Auto, Rf};
use super::clusterers::{INDICES, best_k, each_batch};
use super::data::Labelled;
use super::published::NTREECLUS_4;
use super::report::{Markdown, beside, mean};
use super::simulations::QUICK_SLACK;
use super::study::Study;

const TRUE_KS: [usize; 3] = [3, 6, 10];
/// The paper's batches for each true k: three repeats of 24 settings.
const BATCHES: usize = 72;

/// The paper's 30 and 100 rows can be those of each cluster or of the batch, so both are run.
pub(super) fn run(study: &Study) -> Result<()> {
    let in_all = grids::cluster_counts();
    let scaled = |it: &Planted| Planted { rows: it.rows * it.clusters, ..it.clone() };
    let in_each = Vec::from_iter(in_all.iter().map(scaled));
    if let Some(share) = count_true_k(study, "cluster", &in_each)? {
        let what = "Table 4, true k by the authors' silhouette, rows counted by cluster".into();
        study.check(what, share, 0.85..=1.0, QUICK_SLACK);
    }
    if !study.args.quick {
        count_true_k(study, "batch", &in_all)?;
    }
    Ok(())
}

/// The k that `auto` chooses, or that of each of [`INDICES`] on profiles and then on distances.
fn estimates(method: Contender, batch: &Labelled, context: &Context) -> Result<Vec<usize>> {
    if method == Auto {
        return Ok(vec![labels::count_clusters(
            &method.fit(&batch.rows, None, None, context)?.labels,
        )]);
    }
    let (found, mut chosen) = (method.fit(&batch.rows, Some(2), None, context)?, Vec::new());
    let profiles = profile_distances(found.distances()?, &found.distinct.weights, context)?;
    for distances in [&profiles, found.distances()?] {
        let table = found.by_k(2..=20, distances, context)?;
        chosen.extend(INDICES.map(|index| best_k(&table, index)));
    }
    Ok(chosen)
}

/// Prints the table, and gives the share of batches in which the authors' silhouette is right.
fn count_true_k(study: &Study, unit: &str, settings: &[Planted]) -> Result<Option<f64>> {
    let title =
        format!("nTreeClus, Table 4: how often the true k is found, with 30 or 100 rows a {unit}");
    let by_k = ["Chosen by", "k = 3", "k = 6", "k = 10", "All", "Too few", "Too many"];
    let header = [&by_k[..], &["Pattern of 7", "Pattern of 18", "Batches"]].concat();
    let (mut table, mut by_authors) = (Markdown::new(title, header), None);
    for method in study.wanted([Rf, Auto]) {
        let repeats = study.repeat(&format!("table-4/{unit}/{method}"), 3, |context| {
            each_batch(settings, context, |batch, context| {
                Ok((batch.classes(), estimates(method, batch, context)?))
            })
        })?;
        let batches = repeats.concat();
        let on = |basis| INDICES.map(|(index, _)| (index, basis));
        let rules =
            if method == Rf { [on(" on profiles"), on("")].concat() } else { vec![("auto", "")] };
        for (place, (index, basis)) in rules.into_iter().enumerate() {
            let share = |ks: &[usize], test: fn(&usize, &usize) -> bool| {
                let batches = batches.iter().filter(|(k, _)| ks.contains(k));
                mean(batches.map(|(k, chosen)| f64::from(test(&chosen[place], k))))
            };
            let cell = |ks: &[usize], column, test| {
                let counts = ks.iter().map(|k| NTREECLUS_4.get(&format!("{index}/{k}"), column));
                let paper =
                    counts.sum::<Option<f64>>().map(|sum| sum / (BATCHES * ks.len()) as f64);
                beside(share(ks, test), paper)
            };
            let mut cells = Vec::from(TRUE_KS.map(|k| cell(&[k], "right", usize::eq)));
            cells.push(cell(&TRUE_KS, "right", usize::eq));
            cells.push(cell(&TRUE_KS, "fewer", usize::lt));
            cells.push(cell(&TRUE_KS, "more", usize::gt));
            cells.extend([7, 18].map(|length| {
                let all = batches.iter().zip(settings.iter().cycle());
                let some = all.filter(|(_, setting)| setting.pattern == Shape::Plain(length));
                beside(mean(some.map(|((k, chosen), _)| f64::from(chosen[place] == *k))), None)
            }));
            table.row(
                format!("{index}{basis}"),
                cells.into_iter().chain([batches.len().to_string()]),
            );
            if (method, place) == (Rf, 0) {
                by_authors = Some(share(&TRUE_KS, usize::eq));
            }
        }
    }
    table.print();
    Ok(by_authors)
}
