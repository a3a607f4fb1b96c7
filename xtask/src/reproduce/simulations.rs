//! Tables 1 to 5 of the nTreeClus paper.

use anyhow::Result;
use seqlore::synth::{Planted, grids};
use seqlore::{Context, labels};

use super::clusterers::Contender::{self, Auto, Dt, DtPosition, Rf, RfPosition};
use super::clusterers::{INDICES, best_k, each_batch, print_scores};
use super::data::Labelled;
use super::published::{self, Published};
use super::report::{Markdown, beside, mean};
use super::study::Study;

const ARI_TOLERANCE: f64 = 0.05;
/// The standard error of one repeat's mean ARI is up to 0.03.
const QUICK_SLACK: f64 = 0.06;

pub(super) fn plain(study: &Study) -> Result<()> {
    near_paper(study, 1, "a pattern at any place", &grids::plain(), published::NTREECLUS_1)
}

pub(super) fn gapped(study: &Study) -> Result<()> {
    near_paper(study, 2, "a pattern with a gap", &grids::gapped(), published::NTREECLUS_2)
}

pub(super) fn varying(study: &Study) -> Result<()> {
    near_paper(study, 5, "varying lengths", &grids::varying_lengths(), published::NTREECLUS_5)
}

pub(super) fn position(study: &Study) -> Result<()> {
    let (about, paper) = ("one pattern at two places", published::NTREECLUS_3);
    for (method, ari) in simulate(study, 3, about, &grids::positioned(), paper)? {
        let range = match method {
            Rf => -1.0..=0.15,
            RfPosition => 0.8..=1.0,
            _ => continue,
        };
        study.check(format!("Table 3, ARI of {method}"), ari, range, QUICK_SLACK);
    }
    Ok(())
}

fn near_paper(
    study: &Study,
    number: usize,
    about: &str,
    settings: &[Planted],
    paper: Published,
) -> Result<()> {
    for (method, ari) in simulate(study, number, about, settings, paper)? {
        if let (Dt | Rf | DtPosition | RfPosition, Some(theirs)) =
            (method, paper.get(&method.to_string(), "ARI"))
        {
            let range = theirs - ARI_TOLERANCE..=theirs + ARI_TOLERANCE;
            study.check(format!("Table {number}, ARI of {method}"), ari, range, QUICK_SLACK);
        }
    }
    Ok(())
}

/// Prints one table, and gives each method's mean ARI.
fn simulate(
    study: &Study,
    number: usize,
    about: &str,
    settings: &[Planted],
    paper: Published,
) -> Result<Vec<(Contender, f64)>> {
    let mut found = Vec::new();
    for method in study.wanted(Contender::ALL) {
        let scores = study.repeat(&format!("table-{number}/{method}"), 10, |context| {
            each_batch(settings, context, |batch, context| method.score(batch, None, context))
        })?;
        found.push((method, scores.concat()));
    }
    print_scores(&format!("nTreeClus, Table {number}: {about}"), paper, &found);
    Ok(found.iter().map(|(method, all)| (*method, mean(all.iter().map(|it| it.ari)))).collect())
}

/// The k that each of [`INDICES`] chooses, or the one that `auto` does.
fn estimates(method: Contender, batch: &Labelled, context: &Context) -> Result<Vec<usize>> {
    if method == Auto {
        return Ok(vec![labels::count(&method.fit(&batch.rows, None, None, context)?.labels)]);
    }
    let table = method.fit(&batch.rows, Some(2), None, context)?.by_k(2..=20, context)?;
    Ok(INDICES.map(|index| best_k(&table, index)).into())
}

/// The paper's 30 and 100 rows can be those of each cluster or of the batch, so both are run.
pub(super) fn choose_k(study: &Study) -> Result<()> {
    let in_all = grids::cluster_counts();
    let scaled = |it: &Planted| Planted { rows: it.rows * it.clusters, ..it.clone() };
    let in_each = Vec::from_iter(in_all.iter().map(scaled));
    if let Some(share) = count_true_k(study, "cluster", &in_each)? {
        let what = "Table 4, true k by silhouette, with 30 or 100 rows a cluster".into();
        study.check(what, share, 0.85..=1.0, QUICK_SLACK);
    }
    if !study.args.quick {
        count_true_k(study, "batch", &in_all)?;
    }
    Ok(())
}

/// Prints Table 4, and gives the share of batches in which the silhouette is right.
fn count_true_k(study: &Study, unit: &str, settings: &[Planted]) -> Result<Option<f64>> {
    const TRUE_KS: [usize; 3] = [3, 6, 10];
    let title =
        format!("nTreeClus, Table 4: how often the true k is found, with 30 or 100 rows a {unit}");
    let header = ["Chosen by", "k = 3", "k = 6", "k = 10", "All", "Too few", "Too many", "Batches"];
    let (mut table, mut by_silhouette) = (Markdown::new(title, header), None);
    for method in study.wanted([Rf, Auto]) {
        // The table counts 72 batches for each k, which is three repeats of its 24 settings.
        let repeats = study.repeat(&format!("table-4/{unit}/{method}"), 3, |context| {
            each_batch(settings, context, |batch, context| {
                Ok((batch.classes(), estimates(method, batch, context)?))
            })
        })?;
        let batches = repeats.concat();
        let names = if method == Rf { INDICES.map(|(name, _)| name).into() } else { vec!["auto"] };
        for (place, name) in names.into_iter().enumerate() {
            let share = |ks: &[usize], test: fn(&usize, &usize) -> bool| {
                let batches = batches.iter().filter(|(k, _)| ks.contains(k));
                mean(batches.map(|(k, chosen)| f64::from(test(&chosen[place], k))))
            };
            let cell = |ks: &[usize], column, test| {
                let counts =
                    ks.iter().map(|k| published::NTREECLUS_4.get(&format!("{name}/{k}"), column));
                let paper = counts.sum::<Option<f64>>().map(|sum| sum / (72 * ks.len()) as f64);
                beside(share(ks, test), paper)
            };
            let mut cells = Vec::from(TRUE_KS.map(|k| cell(&[k], "right", usize::eq)));
            cells.push(cell(&TRUE_KS, "right", usize::eq));
            cells.push(cell(&TRUE_KS, "fewer", usize::lt));
            cells.push(cell(&TRUE_KS, "more", usize::gt));
            table.row(name, cells.into_iter().chain([batches.len().to_string()]));
            if name == "Silhouette" {
                by_silhouette = Some(share(&TRUE_KS, usize::eq));
            }
        }
    }
    table.print();
    Ok(by_silhouette)
}
