//! Scores of a classifier.

use seqlore_core::labels;
use seqlore_metrics::ndarray::array;
use seqlore_metrics::{Confusion, Dense, auc};

use crate::assert_close;

#[test]
fn auc_and_balanced_accuracy_match_scikit_learn() {
    let truth: Vec<usize> = (0..40).map(|row| (row * row + row / 3) % 3).collect();
    let weights: Vec<f64> = (0..40).map(|row| f64::from(row % 4)).collect();
    let mut scores = Dense::from_shape_fn((40, 3), |(row, class)| {
        ((row * (class + 3) + class) % 5 + 1 + 2 * usize::from(truth[row] == class)) as f32
    });
    scores.rows_mut().into_iter().for_each(|mut row| row /= row.sum());
    // roc_auc_score(truth, scores, multi_class="ovr"), without and with sample_weight
    let area = |weights| auc(&truth, scores.view(), weights).unwrap().unwrap();
    assert_close(area(None), 0.9232254782254783, 1e-12);
    assert_close(area(Some(&weights)), 0.8856371252204585, 1e-12);
    // balanced_accuracy_score(truth, scores.argmax(1), sample_weight=weights)
    let predicted: Vec<usize> = scores.rows().into_iter().map(labels::argmax).collect();
    let confusion = Confusion::new(&truth, &predicted, Some(&weights)).unwrap();
    assert_close(confusion.balanced_accuracy(), 0.6712962962962963, 1e-12);
}

#[test]
fn auc_leaves_out_absent_classes_and_refuses_bad_scores() {
    let scores = array![[1.0, 9.0, 0.0], [0.0, 0.0, -0.0]];
    assert_eq!(auc(&[0, 2], scores.view(), None).unwrap(), Some(0.75));
    assert_eq!(auc(&[0, 2], scores.view(), Some(&[1.0, 0.0])).unwrap(), None);
    assert!(auc(&[0, 3], scores.view(), None).is_err() && auc(&[0], scores.view(), None).is_err());
    assert!(auc(&[0, 2], (scores * f32::NAN).view(), None).is_err());
}
