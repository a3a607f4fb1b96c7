//! What a study adds to the page of a clustering.

use seqlore_core::{Error, Result, Sequences, Symbol};
use seqlore_metrics::{Quality, Representative};
use seqlore_relate::CrossTable;

use super::Source;
use super::groups::{Groups, grid};
use super::page::{Page, aside, figure, layout};
use crate::markup::Markup;
use crate::plots::{self, Plot};
use crate::text::{p_value, percent, score};

/// An index at each k.
type Series = Vec<(usize, f64)>;

/// Further findings on a clustering. What is empty or `None` is left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Study<'a> {
    /// Whether each cluster's medoid is the method's own representative.
    pub has_representatives: bool,
    /// What stands for each cluster.
    pub typical: &'a [Typical],
    /// The clusters against covariates.
    pub cross_tables: &'a [CrossTable],
    /// The quality at each k.
    pub quality: &'a [(usize, Quality)],
    /// The states, and the substitution costs that were learned between them.
    pub costs: Option<(&'a [String], &'a [Vec<f64>])>,
}

/// The sequences that stand for a cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Typical {
    /// Some of its rows, as places in the source.
    pub representatives: Vec<Representative>,
    /// Its commonest state at each position.
    pub modal: Option<Vec<Symbol>>,
}

impl Study<'_> {
    pub(super) fn check(&self, source: &Source) -> Result<()> {
        let is_sound = |typical: &Typical| {
            let mut symbols = typical.modal.iter().flatten();
            typical.representatives.iter().all(|one| one.row < source.rows.len())
                && symbols.all(|&symbol| (symbol as usize) < source.rows.symbol_bound())
        };
        let is_sound = self.typical.iter().all(is_sound);
        is_sound.then_some(()).ok_or_else(|| Error::data("the study is not of these sequences"))
    }

    /// Adds the section on each featured cluster's representatives and modal sequence.
    pub(super) fn typical(&self, source: &Source, groups: &Groups, page: &mut Page) {
        let mut body = Vec::new();
        for (place, track) in groups.tracks.iter().enumerate() {
            let mut panels: Vec<Plot> = Vec::new();
            for &cluster in groups.featured.iter().filter(|_| track.shows_positions) {
                let Some(Typical { representatives, modal }) = self.typical.get(cluster) else {
                    continue;
                };
                let modal: Sequences = modal.iter().collect();
                let modal =
                    source.channels.get(place).map_or(modal.clone(), |one| one.rows(&modal));
                let rows =
                    representatives.iter().map(|one| (percent(one.coverage), &track.rows[one.row]));
                let rows =
                    Vec::from_iter(modal.iter().map(|row| ("modal".into(), row)).chain(rows));
                if !rows.is_empty() {
                    panels.push(track.states.strips(groups.palette.name(cluster), &rows));
                }
            }
            if !panels.is_empty() {
                page.keep(track.file("typical"), grid(&track.title("Typical sequences"), &panels));
                body.push(track.legend());
                body.push(layout("panels many", panels.iter().map(|panel| figure(panel, ""))));
            }
        }
        if !body.is_empty() {
            body.push(aside("The modal sequence has the cluster's commonest state at each position. The others are its representatives: real sequences, each with the share of the cluster that lies close to it."));
            page.section("Typical sequences", body.into_iter().collect());
        }
    }

    /// Each covariate's percentages, with its test.
    pub(super) fn percentages(&self, groups: &Groups, page: &mut Page) -> Vec<Markup> {
        let figures = self.cross_tables.iter().enumerate().map(|(place, table)| {
            let names = (0..table.counts.len()).map(|cluster| groups.palette.name(cluster).into());
            let reading = format!(
                "χ² {:.1} on {} df, p {}{}, Cramér's V {}",
                table.chi_squared,
                table.degrees_of_freedom,
                p_value(table.p_value),
                if table.is_sparse { " (rough)" } else { "" },
                score(table.cramers_v)
            );
            let plot = plots::percentages(table, &Vec::from_iter(names));
            page.figure(format!("percentages-{}", place + 1), plot, &reading)
        });
        figures.collect()
    }

    /// Each index of quality over k, with the name of its file and its title.
    pub(super) fn series(&self) -> [(&'static str, &'static str, Series); 4] {
        let series = |index: fn(&Quality) -> Option<f64>| {
            self.quality.iter().filter_map(|(k, quality)| Some((*k, index(quality)?))).collect()
        };
        [
            ("pbc", "Point-biserial correlation", series(|quality| quality.pbc)),
            ("hg", "Hubert's gamma", series(|quality| quality.hg)),
            ("hc", "Hubert's C (lower is better)", series(|quality| quality.hc)),
            ("r2", "R² (always rises)", series(|quality| quality.r2)),
        ]
    }
}

/// Adds the section on the substitution `costs` that were learned between some states.
pub(super) fn costs(source: &Source, costs: Option<(&[String], &[Vec<f64>])>, page: &mut Page) {
    let Some((states, costs)) = costs else { return };
    let labels = Vec::from_iter(states.iter().map(|state| source.style.label(state).to_owned()));
    let reading = "Learned from the transition rates: the more often two states follow one another, the less it costs to substitute one for the other.";
    let figure = page.figure("costs", plots::costs(&labels, costs), reading);
    page.section("Costs", figure);
}
