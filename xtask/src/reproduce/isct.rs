//! The experiments of *Interpretable Sequence Clustering*, with k as the number of classes.

use std::fmt;
use std::time::Instant;

use anyhow::Result;
use seqlore::clustering::{Isct, Projection};
use seqlore::mining::TreeGrower;
use seqlore::{Clusterer, Context, Distinct, labels, metrics};
use serde::{Deserialize, Serialize};

use super::clusterers::Contender;
use super::data::Labelled;
use super::report::{Markdown, figure, mean, repeats};
use super::study::Study;

const SEEDS: usize = 10;
const LEAST_NMI: f64 = 0.33;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Boosted,
    Direct,
    /// The guide alone.
    Projection,
    /// The pruned classification tree, fitted to the guide's clusters.
    Supervised,
    Ours(Contender),
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boosted => "ISCT",
            Self::Direct => "direct",
            Self::Projection => "projection",
            Self::Supervised => "supervised",
            Self::Ours(method) => return method.fmt(f),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Run {
    purity: f64,
    nmi: f64,
    pair_f1: f64,
    leaves: usize,
    seconds: f64,
}

/// A heading, the figure of a run, and its decimal places.
type Column = (&'static str, fn(&Run) -> f64, usize);

const PURITY: Column = ("purity", |run| run.purity, 3);
const NMI: Column = ("NMI", |run| run.nmi, 3);
const F1: Column = ("F1", |run| run.pair_f1, 3);
const LEAVES: Column = ("leaves", |run| run.leaves as f64, 1);
const SECONDS: Column = ("seconds", |run| run.seconds, 2);

impl Method {
    fn run(self, data: &Labelled, context: &Context) -> Result<Run> {
        let (start, k) = (Instant::now(), data.classes());
        let distinct = Distinct::new(&data.rows, None)?;
        let (rows, weights) = (&distinct.rows, Some(&distinct.weights[..]));
        let guide = || Projection::default().cluster(rows, k, weights, context);
        let (clusters, leaves) = match self {
            Self::Boosted | Self::Direct => {
                let mut builder = Isct::default().builder;
                builder.boosted = self == Self::Boosted;
                builder.lengthened = false;
                (distinct.expand(&builder.cluster(rows, k, weights, context)?.labels), None)
            }
            Self::Projection => (distinct.expand(&guide()?), None),
            Self::Supervised => {
                let built = TreeGrower::default().grow(rows, &guide()?, weights, context)?;
                (distinct.expand(&built.labels), Some(built.tree.leaves().count()))
            }
            Self::Ours(method) => (method.fit(&data.rows, Some(k), None, context)?.labels, None),
        };
        let (seconds, leaves) =
            (start.elapsed().as_secs_f64(), leaves.unwrap_or(labels::count(&clusters)));
        let metrics::Agreement { purity, nmi, pair_f1, .. } =
            metrics::agreement(&data.labels, &clusters, None)?;
        Ok(Run { purity, nmi, pair_f1, leaves, seconds })
    }
}

/// The runs of some methods on some sets.
struct Runs {
    /// Each set's name and number of classes.
    sets: Vec<(&'static str, usize)>,
    /// For each method, its runs on each set.
    methods: Vec<(Method, Vec<Vec<Run>>)>,
}

impl Runs {
    fn new(study: &Study, methods: &[Method], least_classes: usize) -> Result<Self> {
        let methods = study.wanted(methods).into_iter().map(|&method| (method, Vec::new()));
        let mut all = Self { sets: Vec::new(), methods: methods.collect() };
        for set in study.sets() {
            let data = Labelled::benchmark(study.args, set)?;
            if data.classes() >= least_classes {
                all.sets.push((set, data.classes()));
                for (method, runs) in &mut all.methods {
                    let name = format!("isct/{set}/{method}");
                    runs.push(study.repeat(&name, SEEDS, |context| method.run(&data, context))?);
                }
            }
        }
        Ok(all)
    }

    /// The mean over the sets of each set's mean.
    fn overall(&self, method: Method, column: Column) -> Option<f64> {
        let (_, sets) = self.methods.iter().find(|(other, _)| *other == method)?;
        Some(mean(sets.iter().map(|runs| mean(runs.iter().map(column.1)))))
    }

    fn print(&self, title: &str, columns: &[Column]) {
        if self.sets.is_empty() || self.methods.is_empty() {
            return;
        }
        let cells = || self.methods.iter().flat_map(|it| columns.iter().map(move |by| (it, by)));
        let header = cells().map(|((method, _), (name, ..))| format!("{method} {name}"));
        let mut table = Markdown::new(title, ["Set", "Classes"]).and(header).and(["Seeds"]);
        let mut row = |name: &str, places: std::ops::Range<usize>| {
            let classes = mean(self.sets[places.clone()].iter().map(|set| set.1 as f64));
            let figures = cells().map(|((_, sets), &(_, value, digits))| {
                let means = sets[places.clone()].iter().map(|runs| mean(runs.iter().map(value)));
                format!("{:.digits$}", mean(means))
            });
            let seeds =
                self.methods.iter().flat_map(|(_, sets)| &sets[places.clone()]).map(Vec::len);
            let classes = ((classes * 10.0).round() / 10.0).to_string();
            table.row(name, [classes].into_iter().chain(figures).chain([repeats(seeds)]));
        };
        self.sets.iter().enumerate().for_each(|(place, (set, _))| row(set, place..place + 1));
        row("Mean", 0..self.sets.len());
        table.print();
    }
}

pub(super) fn quality(study: &Study) -> Result<()> {
    let methods = [Method::Boosted, Method::Ours(Contender::Tree), Method::Ours(Contender::Auto)];
    let runs = Runs::new(study, &methods, 2)?;
    runs.print("ISCT, Table III: agreement with the classes", &[PURITY, NMI, F1]);
    runs.print("ISCT, Figure 4: wall time of one fit", &[SECONDS]);
    if let Some(nmi) = runs.overall(Method::Boosted, NMI).filter(|_| study.has_stated_sets()) {
        study.check("Mean NMI of ISCT".into(), nmi, LEAST_NMI..=1.0, 0.0);
    }
    Ok(())
}

pub(super) fn boosting(study: &Study) -> Result<()> {
    let runs = Runs::new(study, &[Method::Projection, Method::Direct, Method::Boosted], 3)?;
    runs.print("ISCT: direct and boosted construction, on sets of over two classes", &[NMI]);

    let columns = [PURITY, NMI, F1];
    let title = "ISCT, Table V: means on those sets, and their change from the projection's";
    let mut table = Markdown::new(title, ["Method"]).and(columns.map(|column| column.0));
    for &(method, _) in runs.methods.iter().filter(|_| !runs.sets.is_empty()) {
        let cell = |column| {
            let own = runs.overall(method, column)?;
            let guide =
                runs.overall(Method::Projection, column).filter(|_| method != Method::Projection);
            let change = guide.map(|guide| format!(" ({:+.1}%)", 100.0 * (own / guide - 1.0)));
            Some(figure(own) + &change.unwrap_or_default())
        };
        table.row(method, columns.into_iter().filter_map(cell));
    }
    table.print();
    Ok(())
}

pub(super) fn tree_size(study: &Study) -> Result<()> {
    let methods = [Method::Boosted, Method::Supervised, Method::Ours(Contender::Tree)];
    Runs::new(study, &methods, 2)?.print("ISCT, Table IV: size of the trees", &[LEAVES]);
    Ok(())
}
