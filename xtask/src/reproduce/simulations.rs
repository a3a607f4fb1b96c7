//! Tables 1, 2, 3 and 5 of the nTreeClus paper.

use anyhow::Result;
use seqlore::synth::{Planted, grids};

use super::clusterers::Contender::{self, Dt, DtPosition, Rf, RfPosition};
use super::clusterers::{each_batch, print_scores};
use super::published::{self, Published};
use super::report::mean;
use super::study::Study;

const ARI_TOLERANCE: f64 = 0.05;
/// The standard error of one repeat's mean ARI is up to 0.03.
pub(super) const QUICK_SLACK: f64 = 0.06;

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
