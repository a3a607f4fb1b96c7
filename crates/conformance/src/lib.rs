//! Checks that a component of your own keeps the promises that the rest of seqlore relies on.
//!
//! Call them from a test. Each runs on a small generated data set that holds empty rows, copies and
//! rows of mixed lengths, and its error says which promise is broken.
//!
//! ```
//! use seqlore_conformance as conformance;
//! use seqlore_core::{Similarity, Symbol};
//!
//! struct IsPrefix;
//!
//! impl Similarity for IsPrefix {
//!     fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
//!         f64::from(sequence.starts_with(reference))
//!     }
//!     fn is_symmetric(&self) -> bool {
//!         true // It is not.
//!     }
//! }
//!
//! let broken = conformance::similarity(&IsPrefix).unwrap_err();
//! assert!(broken.to_string().contains("symmetric"));
//! ```

use seqlore_core::{
    Classifier, Clusterer, Context, Encode, Encoder, Error, Partition, Predict, Result,
    SelectReferences, Sequences, Similarity, SplitScore, Symbol, labels, pairwise,
};
use seqlore_io::model;
use seqlore_kernels::LcsJaccard;
use seqlore_synth::{Generated, Planted, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;

const CLASSES: usize = 3;

/// The rows on which the checks run, in three classes.
pub fn data() -> Result<Generated> {
    let settings = Planted {
        rows: 45,
        clusters: CLASSES,
        symbols: 8,
        length: 6..=70,
        pattern: Shape::Plain(6),
        ..Planted::default()
    };
    let mut data = settings.generate(&Context::default())?;
    let extra = [vec![], vec![0], data.sequences[0].to_vec()];
    data.sequences.extend(extra);
    data.labels.extend([1, 2, data.labels[0]]);
    Ok(data)
}

/// Scores are finite and suit [`to_distance`](Similarity::to_distance), a batch equals its pairs,
/// a declared symmetry holds, and a search finds the nearest rows.
pub fn similarity(similarity: &dyn Similarity) -> Result<()> {
    let rows = with_unseen(data()?.sequences);
    let close = |a: f64, b: f64| (a - b).abs() <= 1e-5 * a.abs().max(1.0);
    let batch = pairwise::scores(similarity, &rows, &rows, &Context::default())?;
    for ((i, j), &batched) in batch.indexed_iter() {
        let (score, swapped) =
            (similarity.score(&rows[j], &rows[i]), similarity.score(&rows[i], &rows[j]));
        let pair = || format!("{:?} and {:?}", &rows[j], &rows[i]);
        require(close(score, batched.into()), || {
            format!("a batch gives {batched} but a pair {score}, for {}", pair())
        })?;
        require(!similarity.is_symmetric() || close(score, swapped), || {
            format!("it claims to be symmetric, but gives {score} and {swapped} for {}", pair())
        })?;
    }
    let table = pairwise::cross_distances(similarity, &rows, &rows, &Context::default())?;
    let nearest = pairwise::nearest(similarity, &rows, &rows, 2, &Context::default())?;
    for (row, (distances, found)) in table.outer_iter().zip(nearest.iter()).enumerate() {
        let mut distances = distances.to_vec();
        distances.sort_unstable_by(f32::total_cmp);
        let is_right = |place: usize| {
            found.get(place).is_some_and(|it| close(distances[place].into(), it.distance.into()))
        };
        require(is_right(0) && is_right(1), || {
            format!("a search does not find the rows nearest to {:?}", &rows[row])
        })?;
    }
    Ok(())
}

/// A score repeats, and rates a test that isolates a cluster above one that tells nothing, unless
/// it rules that one out.
pub fn split_score(score: &dyn SplitScore) -> Result<()> {
    let sizes = [10.0; CLASSES];
    let rate = |hits| repeats(|_| Ok(score.score(hits, &sizes).to_bits())).map(f64::from_bits);
    let (clean, blind) = (rate(&[10.0, 0.0, 0.0])?, rate(&[5.0; CLASSES])?);
    require(!clean.is_nan() && (blind.is_nan() || clean > blind), || {
        format!(
            "higher must be better, but a perfect split scores {clean} and a useless one {blind}"
        )
    })
}

/// A selection repeats, and has a positive multiplicity for each reference.
pub fn selector(selector: &dyn SelectReferences) -> Result<()> {
    let Generated { sequences, labels, .. } = data()?;
    let chosen =
        repeats(|context| selector.select(&sequences, Some(&labels), None, &LcsJaccard, context))?;
    Error::check_len("multiplicities", chosen.multiplicities.len(), chosen.sequences.len())?;
    let is_sound =
        !chosen.sequences.is_empty() && chosen.multiplicities.iter().all(|&copies| copies > 0.0);
    require(is_sound, || {
        "it must give at least one reference, each of positive multiplicity".into()
    })
}

/// A fit repeats, takes unseen symbols, and survives saving.
pub fn encoder<E: Encoder>(encoder: &E) -> Result<()>
where
    E::Model: Serialize + DeserializeOwned + Encode<Features: PartialEq + Send>,
{
    let Generated { sequences, labels, .. } = data()?;
    let new = with_unseen(sequences.clone());
    repeats(|context| {
        let model = encoder.fit(&sequences, Some(&labels), None, context)?;
        survives_saving(&model, |model| model.encode(&new, context))
    })
    .map(drop)
}

/// A fit repeats, gives a finite score for each row and class, and survives saving. `input` turns
/// sequences into what the classifier takes; it is `Ok` if that is sequences.
pub fn classifier<X: Sync, C: Classifier<X>>(
    classifier: &C,
    input: impl FnOnce(Sequences) -> Result<X>,
) -> Result<()>
where
    C::Model: Serialize + DeserializeOwned,
{
    let Generated { sequences, labels, .. } = data()?;
    let rows = &input(sequences)?;
    let scores = repeats(|context| {
        let model = classifier.fit(rows, &labels, None, context)?;
        survives_saving(&model, |model| model.scores(rows, context))
    })?;
    require(scores.dim() == (labels.len(), CLASSES), || {
        format!(
            "scores for {} rows and {CLASSES} classes have the shape {:?}",
            labels.len(),
            scores.dim()
        )
    })?;
    require(scores.iter().all(|score| score.is_finite()), || "a score is not finite".into())
}

/// A clustering repeats, gives each row one of the clusters asked for, and numbers them without
/// gaps. `input` turns sequences into what the clusterer takes; it is `Ok` if that is sequences.
pub fn clusterer<X: Sync>(
    clusterer: &impl Clusterer<X>,
    input: impl FnOnce(Sequences) -> Result<X>,
) -> Result<()> {
    let Generated { sequences, labels, .. } = data()?;
    let rows = &input(sequences)?;
    let found =
        repeats(|context| Ok(clusterer.cluster(rows, CLASSES, None, context)?.labels().to_vec()))?;
    Error::check_len("labels", found.len(), labels.len())?;
    require(labels::count(&found) <= CLASSES, || {
        format!("with k = {CLASSES}, labels must be below {CLASSES}")
    })?;
    require(labels::members(&found).iter().all(|rows| !rows.is_empty()), || {
        "a cluster is empty; number the clusters from 0 without gaps".into()
    })
}

/// What `observe` sees of a model is the same after the model file has been written and read.
pub fn survives_saving<M: Serialize + DeserializeOwned, T: PartialEq>(
    fitted: &M,
    observe: impl Fn(&M) -> Result<T>,
) -> Result<T> {
    let (before, reloaded) = (observe(fitted)?, model::from_bytes(&model::to_bytes(fitted)?)?);
    require(before == observe(&reloaded)?, || {
        "the model gives another result once saved and loaded".into()
    })?;
    Ok(before)
}

fn repeats<T: PartialEq + Send>(work: impl Fn(&Context) -> Result<T> + Sync) -> Result<T> {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| Error::Other(error.into()))?.install(|| work(&Context::seeded(1)))
    };
    let first = on(1)?;
    require(first == on(3)?, || "two runs with one seed, on 1 and 3 threads, differ".into())?;
    Ok(first)
}

fn with_unseen(mut rows: Sequences) -> Sequences {
    let unseen = rows.symbol_bound() as Symbol;
    rows.extend([vec![unseen], vec![0, unseen + 1, 1]]);
    rows
}

fn require(holds: bool, broken: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::data(broken())) }
}
