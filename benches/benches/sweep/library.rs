//! The jobs that call the library.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use seqlore::classification::presets::{Preset, Thresholds};
use seqlore::classify::{AnyClassifier, linear::LinearSvm};
use seqlore::cluster::spectral::Spectral;
use seqlore::cluster::{KMeans, KMedoids, Linkage, Pca, classical_scaling};
use seqlore::forest::{Encoding, ForestEncoder};
use seqlore::kernels::{AnyMeasure, Lcs, LcsJaccard};
use seqlore::mining::{Gaps, Keep, Miner, Support, TreeGrower, contrasts};
use seqlore::segment::grams::Grams;
use seqlore::segment::vectors::{self, VectorDistance};
use seqlore::select::{AnySelector, random::RandomSubsequences};
use seqlore::synth::Generated;
use seqlore::{
    Classifier, Clusterer, Condensed, Context, Dense, Encode, Encoder, Measure, Predict, Result,
    SelectReferences, Sequences, labels, metrics, pairwise,
};

use crate::ranking::Work::{self, Cells, Numbers, Pairs, Tokens};

/// The references behind the features that classifiers and k-means get, or the short patterns.
const REFERENCES: usize = 128;

pub(crate) struct Job {
    pub(crate) name: String,
    pub(crate) work: Work,
    run: Box<Timed>,
}

/// Prepares, then gives the time of the work itself.
type Timed = dyn Fn(&Data) -> Result<Duration>;

struct Data {
    rows: Sequences,
    labels: Vec<usize>,
    k: usize,
    context: Context,
}

impl Data {
    /// The starts of the first rows.
    fn patterns(&self) -> Sequences {
        self.rows.iter().take(REFERENCES).map(|row| &row[..row.len().min(12)]).collect()
    }

    fn features(&self) -> Result<Dense> {
        pairwise::scores(&LcsJaccard, &self.patterns(), &self.rows, &self.context)
    }

    fn distances(&self) -> Result<Condensed> {
        pairwise::distances(&Lcs, &self.rows, &self.context)
    }

    fn encode<E: Encoder>(&self, encoder: &E) -> Result<<E::Model as Encode>::Features> {
        encoder.fit(&self.rows, None, None, &self.context)?.encode(&self.rows, &self.context)
    }
}

#[derive(Default)]
struct Jobs(Vec<Job>);

impl Jobs {
    fn add<T>(&mut self, name: String, work: Work, run: impl Fn(&Data) -> Result<T> + 'static) {
        self.add_on(name, work, |_| Ok(()), move |data, ()| run(data));
    }

    /// A job on the result of `prepare`, which is not timed.
    fn add_on<P: 'static, T>(
        &mut self,
        name: String,
        work: Work,
        prepare: fn(&Data) -> Result<P>,
        run: impl Fn(&Data, P) -> Result<T> + 'static,
    ) {
        let timed = move |data: &Data| {
            let prepared = prepare(data)?;
            let start = Instant::now();
            black_box(run(data, prepared)?);
            Ok(start.elapsed())
        };
        self.0.push(Job { name, work, run: Box::new(timed) });
    }
}

pub(crate) fn jobs() -> Vec<Job> {
    let mut jobs = Jobs::default();
    for add in [measures, encoders, clusterers, classifiers, miners] {
        add(&mut jobs);
    }
    jobs.0
}

pub(crate) fn call(name: &str, data: Generated) -> anyhow::Result<Duration> {
    let job = jobs().into_iter().find(|job| job.name == name).context("no such job")?;
    let Generated { sequences: rows, labels, .. } = data;
    let k = labels::count(&labels);
    Ok((job.run)(&Data { rows, labels, k, context: Context::default() })?)
}

fn measures(jobs: &mut Jobs) {
    for measure in AnyMeasure::all() {
        let work = match measure.name() {
            "lcs" | "lcs-jaccard" | "lcs-min" | "lcs-max" | "levenshtein" | "window-match" => Cells,
            "om" => Numbers,
            _ => Pairs,
        };
        jobs.add(format!("all pairs {}", measure.name()), work, move |data| {
            pairwise::distances(&measure.fit(&data.rows, None)?, &data.rows, &data.context)
        });
    }
    jobs.add_on(
        "lcs of short patterns".into(),
        Tokens,
        |data| Ok(data.patterns()),
        |data, few| pairwise::scores(&Lcs, &few, &data.rows, &data.context),
    );
    jobs.add("lcs of one row".into(), Tokens, |data| {
        pairwise::scores(&Lcs, &data.rows.select(&[0]), &data.rows, &data.context)
    });
}

fn encoders(jobs: &mut Jobs) {
    let others = [Grams::pairs(4), Grams::triples(2), Grams::positions()];
    for grams in [1, 3].map(Grams::ngrams).into_iter().chain(others) {
        let grams = grams.with_tf_idf();
        jobs.add(format!("grams {}", grams.kind), Tokens, move |data| data.encode(&grams));
    }
    let forest = ForestEncoder::default;
    for (name, encoder) in [
        ("of ten trees", forest()),
        ("of one tree", ForestEncoder { trees: 1, ..forest() }),
        ("with position", ForestEncoder { position: true, ..forest() }),
        ("of paths", ForestEncoder { encoding: Encoding::Path, trees: 1, ..forest() }),
    ] {
        jobs.add(format!("forest {name}"), Tokens, move |data| data.encode(&encoder));
    }
    for &distance in VectorDistance::ALL {
        let leaves = |data: &Data| data.encode(&ForestEncoder { trees: 2, ..Default::default() });
        jobs.add_on(format!("vectors {distance}"), Pairs, leaves, move |data, leaves| {
            vectors::distances(distance, &leaves, &data.context)
        });
    }
}

fn clusterers(jobs: &mut Jobs) {
    for linkage in [Linkage::Ward, Linkage::Average, Linkage::Complete, Linkage::Single] {
        jobs.add_on(format!("linkage {linkage}"), Pairs, Data::distances, move |data, table| {
            linkage.fit(table, None, &data.context)
        });
    }
    jobs.add_on("k-medoids".into(), Pairs, Data::distances, |data, table| {
        KMedoids::default().cluster(&table, data.k, None, &data.context)
    });
    jobs.add_on("spectral".into(), Pairs, Data::distances, |data, table| {
        Spectral.cluster(&table, data.k, None, &data.context)
    });
    jobs.add_on("classical scaling".into(), Pairs, Data::distances, |data, table| {
        classical_scaling(&table, 2, None, &data.context)
    });
    jobs.add_on("indices".into(), Pairs, Data::distances, |data, table| {
        metrics::agreement(&data.labels, &data.labels, None)?;
        metrics::one_nn(&table, &data.labels, None, &data.context)?;
        metrics::indices(&table, &data.labels, None, &data.context)
    });
    jobs.add_on("k-means".into(), Tokens, Data::features, |data, features| {
        KMeans::default().cluster(&features, data.k, None, &data.context)
    });
    jobs.add_on("pca".into(), Tokens, Data::features, |data, features| {
        Pca::new(10).fit(&features, None, &data.context)
    });
}

fn classifiers(jobs: &mut Jobs) {
    for &name in AnyClassifier::NAMES {
        jobs.add_on(format!("classifier {name}"), Pairs, Data::features, move |data, features| {
            let classifier: AnyClassifier = name.parse()?;
            let model = classifier.fit(&features, &data.labels, None, &data.context)?;
            model.predict(&features, &data.context)
        });
    }
    let grams = |data: &Data| data.encode(&Grams::ngrams(3).with_tf_idf());
    jobs.add_on("classifier linear".into(), Tokens, grams, |data, grams| {
        let model = LinearSvm::default().fit(&grams, &data.labels, None, &data.context)?;
        model.predict(&grams, &data.context)
    });
    jobs.add("selector random".into(), Tokens, |data| {
        RandomSubsequences::default().select(&data.rows, None, None, &Lcs, &data.context)
    });
    for &name in AnySelector::NAMES {
        jobs.add(format!("selector {name}"), Cells, move |data| {
            let selector: AnySelector = name.parse()?;
            selector.select(&data.rows, Some(&data.labels), None, &LcsJaccard, &data.context)
        });
    }
    for preset in Preset::ALL {
        jobs.add(format!("preset {}", preset.name()), Tokens, move |data| {
            let method = preset.method(&Thresholds::default(), None)?;
            method
                .fit(&data.rows, &data.labels, None, &data.context)?
                .predict(&data.rows, &data.context)
        });
    }
}

fn miners(jobs: &mut Jobs) {
    let frequent = Miner { max_length: Some(3), ..Miner::frequent(Support::Share(0.2)) };
    for (name, miner) in [
        ("frequent", frequent.clone()),
        ("adjacent", Miner { gaps: Gaps::up_to(0), ..frequent.clone() }),
        ("maximal", Miner { keep: Keep::Maximal, ..frequent }),
    ] {
        jobs.add(format!("miner {name}"), Tokens, move |data| {
            miner.mine(&data.rows, None, &data.context)
        });
    }
    jobs.add("contrasts".into(), Tokens, |data| {
        contrasts(&data.rows, &data.labels, None, 3, &data.context)
    });
    jobs.add("pattern tree".into(), Tokens, |data| {
        TreeGrower::leaves(data.k).grow(&data.rows, &data.labels, None, &data.context)
    });
}
