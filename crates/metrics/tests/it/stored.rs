use seqlore_core::{Condensed, Context};
use seqlore_metrics::{Confusion, agreement, indices, silhouettes};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::assert_close;

/// What `expected.py` wrote.
#[derive(Deserialize)]
struct Case {
    points: Vec<[f32; 2]>,
    classes: Vec<usize>,
    clusters: Vec<usize>,
    counts: Vec<f64>,
    agreement: Map<String, Value>,
    silhouette: f64,
    silhouettes: Vec<f64>,
    calinski_harabasz: f64,
    accuracy: f64,
    macro_f1: f64,
    per_class: Vec<[f64; 4]>,
}

fn cases() -> Vec<Case> {
    serde_json::from_str(include_str!("../expected.json")).unwrap()
}

#[test]
fn agreement_equals_scikit_learn() {
    for case in cases() {
        let ours = agreement(&case.classes, &case.clusters, Some(&case.counts)).unwrap();
        let ours = serde_json::to_value(ours).unwrap();
        for (name, theirs) in case.agreement {
            assert_close(ours[name].as_f64().unwrap(), theirs.as_f64().unwrap(), 1e-12);
        }
    }
}

#[test]
fn internal_indices_equal_scikit_learn() {
    for case in cases() {
        let (at, counts, context) = (&case.points, Some(&case.counts[..]), Context::default());
        let distance = |i: usize, j: usize| (at[i][0] - at[j][0]).hypot(at[i][1] - at[j][1]);
        let distances = Condensed::from_fn(at.len(), distance).unwrap();
        let ours = indices(&distances, &case.clusters, counts, &context).unwrap();
        assert_close(ours.silhouette.unwrap(), case.silhouette, 1e-6);
        assert_close(ours.calinski_harabasz.unwrap(), case.calinski_harabasz, 1e-6);
        let widths = silhouettes(&distances, &case.clusters, counts, &context).unwrap();
        widths.iter().zip(case.silhouettes).for_each(|(&a, b)| assert_close(a, b, 1e-6));
    }
}

#[test]
fn classification_scores_equal_scikit_learn() {
    for case in cases() {
        let confusion = Confusion::new(&case.classes, &case.clusters, Some(&case.counts)).unwrap();
        assert_close(confusion.accuracy(), case.accuracy, 1e-12);
        assert_close(confusion.macro_f1(), case.macro_f1, 1e-12);
        for (ours, theirs) in confusion.per_class().iter().zip(case.per_class) {
            let ours = [ours.precision, ours.recall, ours.f1, ours.support];
            ours.iter().zip(theirs).for_each(|(&a, b)| assert_close(a, b, 1e-12));
        }
    }
}
