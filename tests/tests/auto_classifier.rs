//! The default classifier, from sequences to probabilities.

use seqlore::classification::auto::{Auto, AutoModel};
use seqlore::synth::{Generated, Planted, Shape};
use seqlore::{Classifier, Context, Dense, Predict, Sequences, labels};

fn generate(planted: Planted) -> Generated {
    planted.generate(&Context::seeded(1)).unwrap()
}

fn fit(rows: &Sequences, labels: &[usize], weights: Option<&[f64]>) -> AutoModel {
    Auto::default().fit(rows, labels, weights, &Context::default()).unwrap()
}

fn scores(model: &AutoModel, rows: &Sequences) -> Dense {
    model.scores(rows, &Context::default()).unwrap()
}

/// A model of the first rows, and what it makes of the others.
struct Trial {
    model: AutoModel,
    truth: Vec<usize>,
    guesses: Vec<usize>,
    confidence: f64,
}

impl Trial {
    fn new(auto: Auto, data: &Generated, seen: usize) -> Self {
        let all: Vec<usize> = (0..data.labels.len()).collect();
        let rows = data.sequences.select(&all[..seen]);
        let model = auto.fit(&rows, &data.labels[..seen], None, &Context::default()).unwrap();
        let scores = scores(&model, &data.sequences.select(&all[seen..]));
        let guesses: Vec<usize> = scores.rows().into_iter().map(labels::argmax).collect();
        let chances =
            guesses.iter().enumerate().map(|(row, &guess)| f64::from(scores[[row, guess]]));
        let confidence = chances.sum::<f64>() / guesses.len() as f64;
        Self { model, truth: data.labels[seen..].to_vec(), guesses, confidence }
    }

    fn recall(&self, of: impl Fn(usize) -> bool) -> f64 {
        let pairs = self.truth.iter().zip(&self.guesses).filter(|(truth, _)| of(**truth));
        let hits: Vec<f64> = pairs.map(|(truth, guess)| f64::from(truth == guess)).collect();
        hits.iter().sum::<f64>() / hits.len() as f64
    }

    fn accuracy(&self) -> f64 {
        self.recall(|_| true)
    }
}

fn short(rows: usize, clusters: usize, pattern: Shape) -> Planted {
    Planted { rows, clusters, pattern, length: 20..=20, ..Planted::default() }
}

#[test]
fn it_finds_planted_patterns_and_names_them() {
    for pattern in [Shape::Plain(6), Shape::Gapped(4, 4), Shape::Positioned(3)] {
        let data = generate(short(400, 4, pattern));
        let trial = Trial::new(Auto::default(), &data, 200);
        assert!(trial.accuracy() > 0.97, "{pattern:?}: {}", trial.accuracy());
        let views = trial.model.views();
        assert_eq!(views[0].0 == "positions", matches!(pattern, Shape::Positioned(_)));
        assert!((views.iter().map(|view| view.1).sum::<f64>() - 1.0).abs() < 1e-9);
        for best in (0..4).map(|class| trial.model.patterns(class).remove(0)) {
            assert!(best.inside > 0.99 && best.outside < 0.3, "{best:?}");
        }
    }
}

#[test]
fn shuffled_labels_fall_to_the_majority_rate() {
    let mut data = generate(Planted { imbalance: 4.0, ..short(1300, 3, Shape::Plain(8)) });
    let mut order: Vec<usize> = (0..1300).collect();
    order.sort_by_cached_key(|&row| Context::default().derive("shuffle", row).seed());
    data.labels = labels::select(&data.labels, &order);
    let trial = Trial::new(Auto::default(), &data, 300);
    let majority = trial.truth.iter().filter(|&&label| label == 0).count() as f64 / 1000.0;
    assert!((trial.accuracy() - majority).abs() < 0.03, "{} against {majority}", trial.accuracy());
    assert!((trial.confidence - majority).abs() < 0.06, "{}", trial.confidence);
}

#[test]
fn confidence_matches_accuracy_under_label_noise() {
    let data = generate(Planted { label_noise: 0.2, ..short(1500, 2, Shape::Plain(6)) });
    let trial = Trial::new(Auto::default(), &data, 500);
    assert!(trial.accuracy() > 0.75, "{}", trial.accuracy());
    assert!((trial.confidence - trial.accuracy()).abs() < 0.05, "{}", trial.confidence);
}

#[test]
fn balancing_raises_the_recall_of_a_rare_class() {
    let planted = Planted { imbalance: 12.0, mutation: 0.35, ..short(2000, 2, Shape::Plain(4)) };
    let data = generate(planted);
    let recall = |balanced| {
        Trial::new(Auto { balanced, ..Auto::default() }, &data, 400).recall(|class| class == 1)
    };
    let (plain, balanced) = (recall(false), recall(true));
    assert!(balanced > plain + 0.1, "{plain} and {balanced}");
}

#[test]
fn order_threads_copies_and_saving_change_nothing() {
    let noisy = Planted { label_noise: 0.1, ..short(120, 3, Shape::Plain(5)) };
    let Generated { sequences: rows, labels, .. } = generate(noisy);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 4)).collect();
    let copies: Vec<usize> = (0..120).rev().flat_map(|row| vec![row; row % 4]).collect();
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let weighted = pool(1).install(|| fit(&rows, &labels, Some(&weights)));
    let copied =
        pool(3).install(|| fit(&rows.select(&copies), &labels::select(&labels, &copies), None));
    let saved: AutoModel = serde_json::from_str(&serde_json::to_string(&copied).unwrap()).unwrap();
    assert_eq!(scores(&weighted, &rows), scores(&copied, &rows));
    assert_eq!(scores(&weighted, &rows), scores(&saved, &rows));
}

#[test]
fn copies_that_disagree_give_their_shares() {
    let (_, rows) = Sequences::from_chars(["abc", "abc", "cba", "cba"]);
    let model = fit(&rows, &[0, 1, 0, 1], Some(&[900.0, 100.0, 300.0, 700.0]));
    let scores = scores(&model, &rows);
    assert!((scores[[0, 0]] - 0.9).abs() < 0.02 && (scores[[2, 0]] - 0.3).abs() < 0.02, "{scores}");
}

#[test]
fn awkward_input_gives_probabilities_or_an_error() {
    let unseen: Sequences = [vec![], vec![900, 0, 901]].into_iter().collect();
    for rows in [["", "", ""], ["a", "a", "a"], ["ab", "", "c"]] {
        let (_, rows) = Sequences::from_chars(rows);
        let model = fit(&rows, &[0, 3, 3], None);
        for row in scores(&model, &unseen).rows() {
            assert!((row[0] + row[3] - 1.0).abs() < 1e-5 && row[1] == 0.0, "{row}");
        }
        assert_eq!(scores(&model, &Sequences::new()).dim(), (0, 4));
    }
    let ((_, rows), context) = (Sequences::from_chars(["ab", "cd"]), Context::default());
    assert_eq!(fit(&rows, &[1, 0], None).predict(&rows, &context).unwrap(), [1, 0]);
    let refuses =
        |rows, labels, weights| Auto::default().fit(rows, labels, weights, &context).is_err();
    assert!(refuses(&rows, &[0, 0], None) && refuses(&rows, &[0], None));
    assert!(
        refuses(&rows, &[0, 1], Some(&[1.0, 0.0]))
            && refuses(&rows, &[0, 1], Some(&[1.0, f64::NAN]))
    );
    assert!(Auto::default().fit(&Sequences::new(), &[], None, &context).is_err());
}
