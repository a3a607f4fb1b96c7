//! The nTreeClus paper's studies of the window and of the data's size, which it gives as plots.

use anyhow::Result;
use seqlore::synth::{Planted, Shape, grids};

use super::clusterers::Contender::{self, Auto, Dt, Kmers, Levenshtein, Rf, RootMers, Tree};
use super::clusterers::{Scores, each_batch};
use super::report::{Markdown, figure, mean, repeats};
use super::study::Study;

const LENGTH: usize = 40;

/// One row of a table: some settings, clustered with one window.
struct Step {
    value: usize,
    settings: Vec<Planted>,
    window: Option<usize>,
}

impl Step {
    /// The scores of each repeat's batches.
    fn run(
        &self,
        study: &Study,
        name: &str,
        method: Contender,
        n: usize,
    ) -> Result<Vec<Vec<Scores>>> {
        study.repeat(&format!("{name}/{}/{method}", self.value), n, |context| {
            let score = |batch: &_, context: &_| method.score(batch, self.window, context);
            each_batch(&self.settings, context, score)
        })
    }
}

fn planted(rows: usize, symbols: usize, length: usize, pattern: usize) -> Planted {
    let (length, pattern) = (length..=length, Shape::Plain(pattern));
    Planted { rows, symbols, length, pattern, ..Planted::default() }
}

fn ari_and_silhouette(scores: &[Scores]) -> String {
    let silhouette = mean(scores.iter().filter_map(|it| it.silhouette));
    format!("{} ({silhouette:.2})", figure(mean(scores.iter().map(|it| it.ari))))
}

fn sweep(
    study: &Study,
    (source, varied): (&str, &str),
    methods: &[Contender],
    in_paper: usize,
    steps: impl IntoIterator<Item = Step>,
) -> Result<()> {
    let methods = study.wanted(methods);
    if methods.is_empty() {
        return Ok(());
    }
    let title = format!("nTreeClus, {source}: ARI (and silhouette) by {}", varied.to_lowercase());
    let mut table = Markdown::new(title, [varied]).and(&methods).and(["Repeats"]);
    for step in steps {
        let run = |&&method: &&Contender| step.run(study, &varied.to_lowercase(), method, in_paper);
        let found: Vec<_> = methods.iter().map(run).collect::<Result<_>>()?;
        let cells = found.iter().map(|scores| ari_and_silhouette(&scores.concat()));
        table.row(step.value, cells.chain([repeats(found.iter().map(Vec::len))]));
    }
    table.print();
    Ok(())
}

pub(super) fn window(study: &Study) -> Result<()> {
    let settings = [(7, 8), (20, 8), (7, 15), (20, 15)]
        .map(|(symbols, pattern)| planted(180, symbols, LENGTH, pattern));
    let steps = [1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 25].map(|value| Step {
        value,
        settings: settings.to_vec(),
        window: Some(value),
    });
    sweep(study, ("section 3.3", "Window"), &[Dt, Rf, RootMers], 10, steps)
}

pub(super) fn clusters(study: &Study) -> Result<()> {
    let steps = [3, 6, 10].map(|value| {
        let mut settings = grids::cluster_counts();
        settings.retain(|setting| setting.clusters == value);
        Step { value, settings, window: None }
    });
    let methods = [Dt, Rf, Levenshtein, Kmers(3), RootMers, Auto, Tree];
    sweep(study, ("section 3.5", "Clusters"), &methods, 3, steps)
}

pub(super) fn size(study: &Study) -> Result<()> {
    let steps = |setting: fn(usize) -> Planted| {
        let values = (20..=200).step_by(20);
        values.map(move |value| Step { value, settings: vec![setting(value)], window: None })
    };
    let methods = [Dt, Rf, Auto, Tree];
    sweep(study, ("Appendix E.1", "Rows"), &methods, 4, steps(|n| planted(n, 10, LENGTH, 10)))?;
    sweep(study, ("Appendix E.2", "Length"), &methods, 4, steps(|n| planted(100, 10, n, 10)))
}

pub(super) fn default_window(study: &Study) -> Result<()> {
    let mut settings = Vec::new();
    for rows in [180, 450, 720] {
        for pattern in [7, 15] {
            let with = |clusters| Planted { clusters, ..planted(rows, 7, LENGTH, pattern) };
            settings.extend([2, 5, 8].map(with));
        }
    }
    let rules = [("A tenth", LENGTH / 10), ("The root", LENGTH.isqrt()), ("Half", LENGTH / 2)];
    let title = "nTreeClus, Appendix A: RF's window as a function of the length";
    let header =
        ["Rule", "Window", "ARI (silhouette)", "Mean rank by ARI", "By silhouette", "Batches"];
    let mut table = Markdown::new(title, header);
    for method in study.wanted([Rf]) {
        let run = |&(_, value): &(&str, usize)| {
            let step = Step { value, settings: settings.clone(), window: Some(value) };
            Ok(step.run(study, "default-window", method, 5)?.concat())
        };
        let found: Vec<Vec<Scores>> = rules.iter().map(run).collect::<Result<_>>()?;
        let batches = found.iter().map(Vec::len).min().unwrap_or(0);
        for ((rule, window), own) in rules.iter().zip(&found) {
            // Rank 1 is the best, and ties share their ranks.
            let rank = |by: fn(&Scores) -> Option<f64>| {
                let ranks = (0..batches).map(|batch| {
                    let (own, all) = (by(&own[batch]), found.iter().map(|rival| by(&rival[batch])));
                    0.5 + all
                        .map(|it| f64::from(it > own) + f64::from(it == own) / 2.0)
                        .sum::<f64>()
                });
                format!("{:.2}", mean(ranks))
            };
            let (by_ari, by_silhouette) = (rank(|it| Some(it.ari)), rank(|it| it.silhouette));
            let scores = ari_and_silhouette(own);
            table.row(
                rule,
                [window.to_string(), scores, by_ari, by_silhouette, batches.to_string()],
            );
        }
    }
    table.print();
    Ok(())
}
