//! Tables III to V of *Reference-Based Sequence Classification*.

use anyhow::Result;

use super::data::{Labelled, SETS};
use super::folds::{Accuracies, Column, Comparison, HEADS, SELECTORS, Validator};
use super::published::{REFERENCE_3, REFERENCE_3_SCIP, REFERENCE_5};
use super::report::{Markdown, beside, mean, repeats};
use super::study::Study;

const TOLERANCE: f64 = 0.02;
/// CART stands in for the paper's C4.5.
const TREE_TOLERANCE: f64 = 0.04;
/// For one repeat on four sets.
const QUICK_SLACK: f64 = 0.02;

/// One column's repeats on each set.
struct Results {
    column: Column,
    sets: Vec<(&'static str, Vec<Accuracies>)>,
}

impl Results {
    fn of(study: &Study, columns: impl IntoIterator<Item = Column>) -> Result<Vec<Self>> {
        let columns = study.wanted(columns).into_iter();
        let mut all: Vec<Self> = columns.map(|column| Self { column, sets: Vec::new() }).collect();
        for set in study.sets() {
            // The paper's setting, which keeps the number of patterns down.
            let min_support = if set == "context" { 0.9 } else { 0.3 };
            let mut validator = Validator::new(Labelled::benchmark(study.args, set)?, min_support);
            for Self { column, sets } in &mut all {
                // SCIP's figures are from one run of ten folds.
                let in_paper = if matches!(column, Column::Whole(.., 10)) { 1 } else { 5 };
                let run = |context: &_| validator.run(*column, context);
                let mut repeats =
                    study.repeat(&format!("reference/{set}/{column}"), in_paper, run)?;
                // A repeat without a result stays out of the mean, and of the count that is shown.
                repeats.retain(|accuracies| !accuracies.is_empty());
                sets.push((set, repeats));
            }
        }
        Ok(all)
    }

    /// Our accuracy on the set at `place` with the classifier at `head`, and the paper's.
    fn on_set(&self, place: usize, head: usize) -> (f64, Option<f64>) {
        let ((set, repeats), name) = (&self.sets[place], self.column.to_string());
        let ours = mean(repeats.iter().map(|it| it[head]));
        let paper = REFERENCE_3.get(&format!("{set}/{}", HEADS[head].0), &name);
        (ours, paper.or(REFERENCE_3_SCIP.get(set, &name)))
    }

    /// The means over the sets, but for any on which the paper has no result for this column.
    fn overall(&self, head: usize) -> (f64, Option<f64>) {
        let mut cells = Vec::from_iter((0..self.sets.len()).map(|place| self.on_set(place, head)));
        if cells.iter().any(|cell| cell.1.is_some()) {
            cells.retain(|cell| cell.1.is_some());
            let paper = mean(cells.iter().filter_map(|cell| cell.1));
            return (mean(cells.iter().map(|cell| cell.0)), Some(paper));
        }
        let paper = REFERENCE_5.get(HEADS[head].0, &self.column.to_string());
        (mean(cells.iter().map(|cell| cell.0)), paper.filter(|_| cells.len() == SETS.len()))
    }
}

fn cell((ours, paper): (f64, Option<f64>)) -> String {
    beside(ours, paper)
}

/// A row for each set, with the classifier at `head`.
fn print_sets(title: &str, all: &[Results], head: usize) {
    let Some(first) = all.first() else { return };
    let columns = all.iter().map(|results| results.column);
    let mut table = Markdown::new(title, ["Set"]).and(columns).and(["Repeats"]);
    for (place, (set, _)) in first.sets.iter().enumerate() {
        let cells = all.iter().map(|results| cell(results.on_set(place, head)));
        table.row(set, cells.chain([repeats(all.iter().map(|it| it.sets[place].1.len()))]));
    }
    table.row("Mean", all.iter().map(|results| cell(results.overall(head))).chain([String::new()]));
    table.print();
}

fn print_means(title: &str, all: &[Results]) {
    let mut table = Markdown::new(title, ["Method"]).and(HEADS.map(|head| head.0)).and(["Repeats"]);
    for results in all {
        let cells = (0..HEADS.len()).map(|head| cell(results.overall(head)));
        table.row(results.column, cells.chain([repeats(results.sets.iter().map(|it| it.1.len()))]));
    }
    table.print();
}

pub(super) fn accuracy(study: &Study) -> Result<()> {
    let rows = SELECTORS.map(|selector| Column::Rows(selector, Comparison::Jaccard));
    let all =
        Results::of(study, rows.into_iter().chain([Column::Misere, Column::Fsp, Column::Dsp]))?;
    for (head, (name, _)) in HEADS.into_iter().enumerate() {
        print_sets(&format!("Reference-based, Table III: accuracy with {name}"), &all, head);
        for results in all.iter().filter(|_| study.has_stated_sets()) {
            if let (Column::Rows(..), (ours, Some(paper))) = (results.column, results.overall(head))
            {
                let tolerance = if name == "DT" { TREE_TOLERANCE } else { TOLERANCE };
                let what = format!("Table IV, {} with {name}", results.column);
                study.check(what, ours, paper - tolerance..=paper + tolerance, QUICK_SLACK);
            }
        }
    }
    let whole = [
        Column::Whole("SCIS_HAR", "scip-har", 10),
        Column::Whole("SCIS_MA", "scip-ma", 10),
        Column::Whole("tree", "tree", 5),
        Column::Whole("auto", "auto", 5),
    ];
    let title = "Reference-based, Table III: accuracy of SCIP and of seqlore's own methods";
    print_sets(title, &Results::of(study, whole)?, 0);
    print_means("Reference-based, Table IV: mean accuracy", &all);
    Ok(())
}

pub(super) fn similarities(study: &Study) -> Result<()> {
    let columns = [Comparison::Jaccard, Comparison::Ssk, Comparison::NormalisedLcs]
        .map(|comparison| SELECTORS.map(|selector| Column::Rows(selector, comparison)));
    let title =
        "Reference-based, Table V: mean accuracy with Jaccard, SSK (S) and normalised LCS (N)";
    print_means(title, &Results::of(study, columns.concat())?);
    Ok(())
}
