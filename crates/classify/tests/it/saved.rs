//! A damaged model is refused when it is read, or else still answers.

use seqlore_classify::linear::{Blend, SimilarityView};
use seqlore_classify::{AnyClassifier, Explain, Familiarity};
use seqlore_core::{Classifier, Context, Dense, Predict, Sequences};
use seqlore_kernels::LcsJaccard;
use seqlore_segment::grams::{GappedKmers, Grams};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const LABELS: [usize; 6] = [0, 0, 1, 1, 2, 2];

fn rows() -> Sequences {
    Sequences::from_chars(["aab", "ab", "bbc", "bc", "cca", "ca"]).1
}

/// Every value that differs from `value` in one number, or in the length of one list.
fn damaged(value: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    let mut replace = |pointer: String, part: &Value| {
        for part in damaged(part) {
            let mut whole = value.clone();
            *whole.pointer_mut(&pointer).unwrap() = part;
            found.push(whole);
        }
    };
    match value {
        Value::Number(_) => return vec![json!(0), json!(-1), json!(77), json!(u64::MAX)],
        Value::Object(fields) => fields.iter().for_each(|(name, v)| replace(format!("/{name}"), v)),
        Value::Array(items) if !items.is_empty() => {
            replace("/0".into(), &items[0]);
            replace(format!("/{}", items.len() - 1), &items[items.len() - 1]);
            found.extend([json!([]), json!(items[1..])]);
        }
        _ => {}
    }
    found
}

fn check<M: Serialize + DeserializeOwned>(model: &M, answer: impl Fn(&M) -> Vec<f32>) {
    let saved = serde_json::to_value(model).unwrap();
    assert_eq!(answer(&serde_json::from_value(saved.clone()).unwrap()), answer(model));
    let mut refused = 0;
    for value in damaged(&saved) {
        match serde_json::from_value(value.clone()) {
            Ok(model) => assert!(!answer(&model).iter().any(|x| x.is_nan()), "{value}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

fn scores<X>(model: &impl Predict<X>, rows: &X) -> Vec<f32> {
    model.scores(rows, &Context::default()).into_iter().flatten().collect()
}

#[test]
fn classifiers_of_vectors() {
    let rows = Dense::from_shape_fn((6, 2), |(row, column)| (row * (column + 1) % 7) as f32);
    for name in AnyClassifier::NAMES {
        let classifier: AnyClassifier = name.parse().unwrap();
        let model = classifier.fit(&rows, &LABELS, None, &Context::default()).unwrap();
        check(&model, |model| [scores(model, &rows), Vec::from_iter(model.evidence())].concat());
    }
}

#[test]
fn blends() {
    let (rows, context) = (rows(), Context::default());
    let grams = [Grams::marked_ngrams(2).with_tf_idf(), Grams::triples(1), Grams::positions()];
    let of_grams = Blend { essential: 3, ..Blend::new(grams.into()) };
    for labels in [LABELS, [0, 0, 0, 1, 1, 1]] {
        check(&of_grams.fit(&rows, &labels, None, &context).unwrap(), |model| scores(model, &rows));
    }
    let of_kmers = Blend::new(vec![GappedKmers::new(2, 3)]);
    check(&of_kmers.fit(&rows, &LABELS, None, &context).unwrap(), |model| scores(model, &rows));
    let of_landmarks = Blend::new(vec![SimilarityView::new(LcsJaccard, 3)]);
    check(&of_landmarks.fit(&rows, &LABELS, None, &context).unwrap(), |model| scores(model, &rows));
}

#[test]
fn familiarity() {
    let (rows, context) = (rows(), Context::default());
    let model = Familiarity::fit(&rows, &LABELS, None, &context).unwrap();
    check(&model, |model| model.novelty(&rows, &context).unwrap());
}
