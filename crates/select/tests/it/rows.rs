//! The selectors of rows, the encoder and the cache.

use std::sync::atomic::{AtomicUsize, Ordering};

use seqlore_core::ndarray::array;
use seqlore_core::{
    Context, Distinct, Encode, Encoder, References, Result, SelectReferences, Sequences,
    Similarity, Symbol, labels, pairwise,
};
use seqlore_kernels::LcsJaccard;
use seqlore_select::{
    AllRows, AnySelector, Cached, Gahc, Mht, ReferenceEncoder, ReferenceEncoderModel, Sampled,
};

#[derive(serde::Deserialize)]
struct Stored {
    rows: Vec<String>,
    labels: Vec<usize>,
    mht: Vec<usize>,
}

fn stored() -> (Sequences, Stored) {
    let stored: Stored =
        serde_json::from_str(include_str!("../data/scipy_selection.json")).unwrap();
    (Sequences::from_chars(stored.rows.iter().map(String::as_str)).1, stored)
}

fn select(
    selector: &impl SelectReferences,
    rows: &Sequences,
    labels: &[usize],
    weights: Option<&[f64]>,
) -> Result<References> {
    selector.select(rows, Some(labels), weights, &LcsJaccard, &Context::default())
}

/// The share of the reference's symbols that the sequence holds. It counts its calls.
#[derive(Default)]
struct Covered(AtomicUsize);

impl Similarity for Covered {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        self.0.fetch_add(1, Ordering::Relaxed);
        let held = reference.iter().filter(|symbol| sequence.contains(symbol)).count();
        held as f64 / reference.len().max(1) as f64
    }
}

#[test]
fn mht_chooses_what_scipy_does() {
    let (rows, stored) = stored();
    let expected = Distinct::new(&rows.select(&stored.mht), None).unwrap();
    let chosen = select(&Mht::default(), &rows, &stored.labels, None).unwrap();
    assert!((10..80).contains(&stored.mht.len()));
    assert_eq!((chosen.sequences, chosen.multiplicities), (expected.rows, expected.weights));
}

#[test]
fn mht_tests_each_row_as_the_reference() {
    // Every row covers `a`, which tells nothing; only its own class covers `ab`.
    let (_, rows) = Sequences::from_chars(["a", "ab"]);
    let (counts, similarity) = (Some(&[9.0, 9.0][..]), Covered::default());
    let chosen =
        Mht::default().select(&rows, Some(&[0, 1]), counts, &similarity, &Context::default());
    assert_eq!(chosen.unwrap().sequences, rows.select(&[1]));
}

#[test]
fn selectors_ignore_row_order_and_take_weights_as_counts() {
    let (rows, stored) = stored();
    let weights: Vec<f64> = (0..rows.len()).map(|row| (row % 4) as f64).collect();
    let copies: Vec<usize> = (0..rows.len()).rev().flat_map(|row| vec![row; row % 4]).collect();
    for &name in AnySelector::NAMES {
        for count in [30, usize::MAX] {
            let selector = Sampled { selector: name.parse::<AnySelector>().unwrap(), count };
            let weighted = select(&selector, &rows, &stored.labels, Some(&weights)).unwrap();
            let labels = labels::select(&stored.labels, &copies);
            assert_eq!(weighted, select(&selector, &rows.select(&copies), &labels, None).unwrap());
            assert!(weighted.sequences.len() <= count);
        }
    }
}

#[test]
fn gahc_keeps_a_tenth_of_the_rows_but_no_more_than_are_distinct() {
    let (rows, stored) = stored();
    let count = |rows: &Sequences, weights| {
        select(&Gahc::default(), rows, &stored.labels, weights).unwrap().sequences.len()
    };
    assert_eq!(count(&rows, None), 9);
    assert_eq!(count(&rows.select(&[0; 90]), None), 1);
    assert_eq!(count(&rows, Some(&[0.001; 90])), 1);
}

#[test]
fn nothing_to_select_is_an_error() {
    let (_, equal) = Sequences::from_chars(["ab"; 8]);
    let refusal = select(&Mht::default(), &equal, &[0, 0, 0, 0, 1, 1, 1, 1], None).unwrap_err();
    assert!(refusal.to_string().contains("no row tells its class"));
    assert!(select(&Mht::default(), &equal, &[0; 8], None).is_err());
    assert!(Mht::default().select(&equal, None, None, &LcsJaccard, &Context::default()).is_err());
    assert!(select(&Gahc { share: f64::NAN }, &equal, &[0; 8], None).is_err());
    for &name in AnySelector::NAMES {
        assert!(
            select(&name.parse::<AnySelector>().unwrap(), &Sequences::new(), &[], None).is_err()
        );
    }
}

#[test]
fn features_are_scaled_on_the_training_rows_and_by_multiplicity() {
    let (_, rows) = Sequences::from_chars(["", "ab", "b", "a", "zz"]);
    let (training, context) = (rows.select(&[1, 2, 4]), Context::default());
    let encoder = ReferenceEncoder::new(AllRows, LcsJaccard);
    let model = encoder.fit(&training, None, Some(&[4.0, 1.0, 0.0]), &context).unwrap();
    let expected = array![[-2.0, -1.0], [2.0, 0.0], [0.0, 1.0], [0.0, -1.0], [-2.0, -1.0]];
    assert_eq!(model.encode(&rows, &context).unwrap(), expected);

    let constant = encoder.fit(&rows.select(&[1]), None, None, &context).unwrap();
    assert!(constant.encode(&rows, &context).unwrap().iter().all(|&feature| feature == 0.0));
}

#[test]
fn the_cache_changes_no_score_and_asks_only_about_other_sequences() {
    let ((rows, _), context, counted) = (stored(), Context::default(), Covered::default());
    let cached = Cached::new(&counted, &rows, &context).unwrap();
    let (some, mut other) = (rows.select(&[5, 3, 3, 80]), rows.select(&[1]));
    other.push(&[2; 30]);
    for (references, sequences, asks) in
        [(&some, &rows, false), (&other, &rows, true), (&some, &other, true)]
    {
        counted.0.store(0, Ordering::Relaxed);
        let scores = pairwise::scores(&cached, references, sequences, &context).unwrap();
        assert_eq!(counted.0.load(Ordering::Relaxed) > 0, asks);
        assert_eq!(scores, pairwise::scores(&counted, references, sequences, &context).unwrap());
    }
}

#[test]
fn new_rows_are_compared_with_the_references_by_their_tokens() {
    let ((_, rows), context) = (Sequences::from_words(["cat dog", "red"]), Context::default());
    let model =
        ReferenceEncoder::new(AllRows, LcsJaccard).fit(&rows, None, None, &context).unwrap();
    let (_, new) = Sequences::from_words(["ant bee", "red"]);
    assert_eq!(new, rows, "the two have the same symbols");
    assert_eq!(model.encode(&new, &context).unwrap(), array![[0.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn a_model_that_lacks_a_scale_is_refused() {
    let ((_, rows), context) = (Sequences::from_chars(["ab", "c"]), Context::default());
    let model =
        ReferenceEncoder::new(AllRows, LcsJaccard).fit(&rows, None, None, &context).unwrap();
    let mut saved = serde_json::to_value(&model).unwrap();
    let load = serde_json::from_value::<ReferenceEncoderModel<LcsJaccard>>;
    assert_eq!(load(saved.clone()).unwrap(), model);
    saved["scales"] = serde_json::to_value(array![1.0]).unwrap();
    assert!(load(saved).is_err());
}
