//! The default classifier on rows that differ from its training rows.

use seqlore_auto::classification::{Auto, AutoModel};
use seqlore_core::rand::RngExt;
use seqlore_core::{Classifier, Context, Predict, Rng, Sequences, Symbol};
use seqlore_metrics::Confusion;

type Row = Vec<Symbol>;

fn dna(rng: &mut Rng, length: usize) -> Row {
    (0..length).map(|_| rng.random_range(0..4)).collect()
}

fn mutated(rng: &mut Rng, row: &[Symbol], rate: f64) -> Row {
    let mutate = |&base| if rng.random_bool(rate) { rng.random_range(0..4) } else { base };
    row.iter().map(mutate).collect()
}

/// Rows that `make` gives for each class, as many as its size.
fn draw(sizes: &[usize], make: impl FnMut(usize) -> Row) -> (Sequences, Vec<usize>) {
    let labels: Vec<usize> = (0..sizes.len()).flat_map(|class| vec![class; sizes[class]]).collect();
    (labels.iter().copied().map(make).collect(), labels)
}

fn fit((rows, labels): &(Sequences, Vec<usize>)) -> AutoModel {
    Auto::default().fit(rows, labels, None, &Context::default()).unwrap()
}

fn balanced_accuracy(model: &AutoModel, (rows, truth): &(Sequences, Vec<usize>)) -> f64 {
    let predicted = model.predict(rows, &Context::default()).unwrap();
    Confusion::new(truth, &predicted, None).unwrap().balanced_accuracy()
}

#[test]
fn families_are_known_from_damaged_rows() {
    type Change = fn(&mut Rng, Row) -> Row;
    let changes: [(&str, Change); 6] = [
        ("a quarter", |_, row| row[100..175].to_vec()),
        ("flanks", |rng, row| [dna(rng, 100), row, dna(rng, 100)].concat()),
        ("more mutations", |rng, row| mutated(rng, &row, 0.2)),
        ("halves swapped", |_, row| [&row[150..], &row[..150]].concat()),
        ("an insertion", |rng, row| [&row[..60], &dna(rng, 200), &row[60..]].concat()),
        ("twice over", |_, row| row.repeat(2)),
    ];
    let rng = &mut Context::default().rng();
    for sizes in [vec![8; 20], vec![50; 2], vec![200, 30, 6]] {
        let ancestors: Vec<Row> = sizes.iter().map(|_| dna(rng, 300)).collect();
        let model = fit(&draw(&sizes, |class| mutated(rng, &ancestors[class], 0.1)));
        for (name, change) in changes {
            let changed = draw(&vec![120 / sizes.len(); sizes.len()], |class| {
                let row = mutated(rng, &ancestors[class], 0.1);
                change(rng, row)
            });
            let found = balanced_accuracy(&model, &changed);
            assert!(found >= 0.95, "{name}, {} classes: {found}", sizes.len());
        }
    }
}

#[test]
fn position_still_counts_where_it_is_the_signal() {
    let rng = &mut Context::default().rng();
    let mut site = |class: usize| {
        let mut row = dna(rng, 60);
        row[20 + 10 * class..][..6].copy_from_slice(&mutated(rng, &[0, 2, 2, 3, 0, 0], 0.1));
        row
    };
    let model = fit(&draw(&[150; 2], &mut site));
    assert_eq!(model.views()[0].0, "positions");
    assert!(balanced_accuracy(&model, &draw(&[200; 2], site)) > 0.97);
}

#[test]
fn gapped_kmers_find_motifs_that_mutate() {
    let rng = &mut Context::default().rng();
    let motifs = [dna(rng, 12), dna(rng, 12)];
    let mut planted = |class: usize| {
        let (mut row, start) = (dna(rng, 60), rng.random_range(0..48));
        row[start..][..12].copy_from_slice(&mutated(rng, &motifs[class], 0.25));
        row
    };
    let (training, test) = (draw(&[250; 2], &mut planted), draw(&[500; 2], planted));
    let without = Auto::default().without_view("gapped 6-mers");
    let without = without.fit(&training.0, &training.1, None, &Context::default()).unwrap();
    let (with, without) =
        (balanced_accuracy(&fit(&training), &test), balanced_accuracy(&without, &test));
    assert!(with > 0.88 && with > without + 0.03, "{with} against {without}");
}

#[test]
fn stray_symbols_do_not_change_the_lengths_of_ngrams() {
    let rng = &mut Context::default().rng();
    let (mut rows, mut labels) = draw(&[20; 2], |_| dna(rng, 100));
    rows.extend([[dna(rng, 50), vec![4]].concat(), Vec::from_iter(5..500)]);
    labels.extend([0, 1]);
    let weights = [vec![1.0; 41], vec![0.0]].concat();
    let auto = Auto::default().without_view("7-grams").without_view("12-grams");
    // Leaving out a view that the rows do not have is an error.
    auto.fit(&rows, &labels, Some(&weights), &Context::default()).unwrap();
    assert!(auto.fit(&rows, &labels, None, &Context::default()).is_err());
}

#[test]
fn a_model_of_many_classes_is_small() {
    let rng = &mut Context::default().rng();
    let ancestors: Vec<Row> = (0..100).map(|_| dna(rng, 150)).collect();
    let training = draw(&[4; 100], |class| mutated(rng, &ancestors[class], 0.1));
    let model = fit(&training);
    let bytes = bincode::serde::encode_to_vec(&model, bincode::config::standard()).unwrap();
    assert!(bytes.len() < 4_000_000, "{}", bytes.len());
    let new_rows = draw(&[2; 100], |class| mutated(rng, &ancestors[class], 0.1));
    assert_eq!(balanced_accuracy(&model, &new_rows), 1.0);
}
