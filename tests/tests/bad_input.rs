//! Plain mistakes in a caller's data give an error, never a panic or an attempt at a huge table.

use seqlore::classify::CrossValidation;
use seqlore::cluster::spectral::Spectral;
use seqlore::clustering::{self, Assign, ByDistance, Grouping, Isct, Job, NTreeClus, Projection};
use seqlore::kernels::{AnyMeasure, Lcs};
use seqlore::mining::{self, Gaps, Miner, PatternSimilarity, scores::RiskRatio};
use seqlore::ndarray::array;
use seqlore::synth::{Generated, Planted};
use seqlore::{
    Classifier, Clusterer, Condensed, Context, Measure, Predict, Result, Sequences, classification,
    metrics, pairwise,
};

fn data() -> Generated {
    let recipe = Planted { rows: 24, symbols: 6, length: 12..=14, ..Planted::default() };
    recipe.generate(&Context::default()).unwrap()
}

/// The rows with symbols such as hashing their tokens would give.
fn hashed(rows: &Sequences) -> Sequences {
    let mut rows = rows.clone();
    rows.map_symbols(|symbol| u32::MAX - symbol * 1_000_003);
    rows
}

fn works_or_says_to_renumber<T>(result: Result<T>, what: &str) {
    let message = result.err().map(|error| error.to_string());
    assert!(message.as_ref().is_none_or(|text| text.contains("from 0")), "{what}: {message:?}");
}

#[test]
fn classifiers_refuse_bad_labels_and_weights() {
    let (Generated { sequences: rows, labels, .. }, context) = (data(), Context::default());
    let huge = |label: usize| Vec::from_iter(labels.iter().map(|&class| class * label));
    for name in classification::Method::names() {
        let method: classification::Method = name.parse().unwrap();
        for (labels, weights) in [
            (huge(usize::MAX), None),
            (huge(20_240_101), None),
            (labels[1..].to_vec(), None),
            (labels.clone(), Some(&[1.0; 3][..])),
            (labels.clone(), Some(&[f64::NAN; 24][..])),
        ] {
            assert!(method.fit(&rows, &labels, weights, &context).is_err(), "{name}");
            let folds = CrossValidation::default();
            assert!(method.evaluate(&folds, &rows, &labels, weights, &context).is_err(), "{name}");
        }
    }
}

#[test]
fn classifiers_cope_with_huge_symbols() {
    let (Generated { sequences: rows, labels, .. }, context) = (data(), Context::default());
    for name in classification::Method::names() {
        let method: classification::Method = name.parse().unwrap();
        works_or_says_to_renumber(method.fit(&hashed(&rows), &labels, None, &context), name);
        let model = method.fit(&rows, &labels, None, &context).unwrap();
        assert_eq!(model.predict(&hashed(&rows), &context).unwrap().len(), rows.len(), "{name}");
    }
}

#[test]
fn clusterers_cope_with_huge_symbols() {
    use clustering::Method;
    let (rows, context) = (data().sequences, Context::default());
    for method in [
        Method::default(),
        Method::Tree(Default::default()),
        Method::NTreeClus(NTreeClus::default()),
        Method::Isct(Isct::new(Box::new(Projection::default()), Box::new(RiskRatio))),
        Method::ByDistance(ByDistance::new(AnyMeasure::Lcs, Grouping::custom(Spectral))),
    ] {
        let job = Job::new(method).with_k(2);
        works_or_says_to_renumber(job.run(&hashed(&rows), None, &context), "a job");
        let model = job.run(&rows, None, &context).unwrap().model;
        assert_eq!(model.assign(&hashed(&rows), &context).unwrap().len(), rows.len());
    }
}

#[test]
fn measures_give_the_same_on_huge_symbols() {
    let (rows, context) = (data().sequences, Context::default());
    for measure in AnyMeasure::all() {
        let on = |rows: &Sequences| pairwise::distances(&measure.fit(rows, None)?, rows, &context);
        let (small, huge) = (on(&rows).unwrap(), on(&hashed(&rows)).unwrap());
        let mut pairs = small.as_slice().iter().zip(huge.as_slice());
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5), "{measure}");
    }
    let patterns = Miner::top(40).mine(&rows, None, &context).unwrap().sequences;
    let cohesion = PatternSimilarity::Cohesion(Gaps::ANY);
    assert_eq!(
        pairwise::scores(&cohesion, &hashed(&patterns), &hashed(&rows), &context).unwrap(),
        pairwise::scores(&cohesion, &patterns, &rows, &context).unwrap()
    );
}

#[test]
fn patterns_and_scores_refuse_huge_numbers() {
    let (Generated { sequences: rows, labels, .. }, context) = (data(), Context::default());
    let huge = Vec::from_iter(labels.iter().map(|&class| class * (clustering::NOISE - 1)));
    let distances = pairwise::distances(&Lcs, &rows, &context).unwrap();
    assert!(Miner::top(5).mine(&hashed(&rows), None, &context).is_err());
    assert!(Miner::top(5).mine_by_class(&rows, &huge, None, &context).is_err());
    assert!(mining::matching_rows(&hashed(&rows), Gaps::ANY, &rows, &context).is_err());
    assert!(mining::class_supports(&rows, Gaps::ANY, &rows, &huge, None, &context).is_err());
    assert!(mining::contrasts(&rows, &vec![1 << 40; rows.len()], None, 3, &context).is_err());
    assert!(metrics::medoids(&distances, &huge, None, &context).is_err());
    assert!(metrics::Confusion::new(&huge, &labels, None).is_err());
    assert!(Condensed::euclidean(&array![[0.0], [f32::NAN]], &context).is_err());
}

/// Gives these labels, whatever it is asked.
struct Gives(Vec<usize>);

impl<X> Clusterer<X> for Gives {
    type Output = Vec<usize>;

    fn cluster(&self, _: &X, _: usize, _: Option<&[f64]>, _: &Context) -> Result<Vec<usize>> {
        Ok(self.0.clone())
    }
}

#[test]
fn a_faulty_component_is_caught() {
    let (rows, context) = (data().sequences, Context::default());
    for labels in [vec![0, 1], [0, 1, 1 << 40].repeat(8)] {
        let grouped = ByDistance::new(Lcs, Grouping::custom(Gives(labels.clone())));
        assert!(Job::new(grouped).with_k(2).run(&rows, None, &context).is_err());
        let guided = Isct::new(Gives(labels), RiskRatio);
        assert!(Job::new(guided).with_k(2).run(&rows, None, &context).is_err());
    }
}

#[test]
fn noise_from_a_component_is_kept_or_refused_but_is_never_an_index() {
    let (rows, context) = (data().sequences, Context::default());
    let labels = [0, 1, clustering::NOISE].repeat(8);
    let grouped = ByDistance::new(Lcs, Grouping::custom(Gives(labels.clone())));
    assert_eq!(Job::new(grouped).with_k(2).run(&rows, None, &context).unwrap().noise().len(), 8);
    let guided = Isct::new(Gives(labels), RiskRatio);
    assert!(Job::new(guided).with_k(2).run(&rows, None, &context).is_err());
}
