//! Folds, samples and cross-validation.

use rand::RngExt;
use seqlore_classify::{CrossValidation, Evaluation, KeepTogether, TestSet, draw_folds};
use seqlore_core::{Classifier, Context, Dense, Examples, Predict, Result, Sequences, labels};
use seqlore_kernels::levenshtein;

use crate::rows::{Families, split};

/// Gives each sequence the classes of its copies in training, and so class 0 to a new one.
struct Memory;

struct Remembered(Examples);

impl Classifier<Sequences> for Memory {
    type Model = Remembered;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        _: &Context,
    ) -> Result<Remembered> {
        let examples = Examples::for_classifier(rows, labels, weights)?;
        assert_eq!(&examples.rows, rows, "folds arrive collapsed and sorted");
        Ok(Remembered(examples))
    }
}

impl Predict<Sequences> for Remembered {
    fn scores(&self, rows: &Sequences, _: &Context) -> Result<Dense> {
        let Examples { rows: seen, labels, weights, .. } = &self.0;
        Ok(Dense::from_shape_fn((rows.len(), labels::count(labels)), |(row, class)| {
            let copy = (0..seen.len()).find(|&at| seen[at] == rows[row] && labels[at] == class);
            copy.map_or(0.0, |at| weights[at] as f32)
        }))
    }
}

fn singles(symbols: impl IntoIterator<Item = u32>) -> Sequences {
    symbols.into_iter().map(|symbol| [symbol]).collect()
}

fn run(validation: CrossValidation, rows: &Sequences, labels: &[usize]) -> Result<Evaluation> {
    validation.run(&Memory, rows, labels, None, &Context::default())
}

fn spread(counts: impl Iterator<Item = usize> + Clone) -> usize {
    counts.clone().max().unwrap() - counts.min().unwrap()
}

#[test]
fn folds_are_even_in_size_and_in_every_class() {
    for seed in 0..50 {
        let context = Context::seeded(seed);
        let mut rng = context.rng();
        let (rows, count) = (rng.random_range(2..80), rng.random_range(2..9));
        let labels: Vec<usize> = (0..rows).map(|_| rng.random_range(0..20usize).isqrt()).collect();
        let folds = labels::members(&draw_folds(&labels, None, count, &context).unwrap());
        assert_eq!(folds.len(), count.min(rows));
        assert!(spread(folds.iter().map(Vec::len)) <= 1);
        for class in 0..5 {
            let held = |fold: &Vec<usize>| fold.iter().filter(|&&row| labels[row] == class).count();
            assert!(spread(folds.iter().map(held)) <= 1);
        }
    }
}

#[test]
fn groups_stay_whole_whatever_their_numbers() {
    let groups: Vec<usize> = (0..60).map(|row| row % 12).collect();
    let labels: Vec<usize> = groups.iter().map(|group| group / 4).collect();
    let draw =
        |groups: &[usize], seed| draw_folds(&labels, Some(groups), 4, &Context::seeded(seed));
    let folds = draw(&groups, 0).unwrap();
    assert!((12..60).all(|row| folds[row] == folds[row - 12]));
    assert!(labels::members(&folds).iter().all(|fold| fold.len() == 15));
    let renumbered: Vec<usize> = groups.iter().map(|group| usize::MAX - group).collect();
    assert_eq!(draw(&renumbered, 0).unwrap(), folds);
    assert_ne!(draw(&groups, 1).unwrap(), folds);
    assert!(draw(&[7; 60], 0).unwrap_err().to_string().contains("two groups"));
}

#[test]
fn unseen_accuracy_and_keeping_duplicates_together_expose_memorising() {
    // Ten rows of class 0 occur once, as do five of class 1; five more of class 1 occur six times.
    let rows = singles((0..15).chain((0..30).map(|row| 15 + row % 5)));
    let labels: Vec<usize> = (0..45).map(|row| usize::from(row >= 10)).collect();
    let plain = run(CrossValidation { repeats: 2, ..Default::default() }, &rows, &labels).unwrap();
    assert_eq!((plain.accuracy, plain.accuracy_unseen), (40.0 / 45.0, Some(10.0 / 15.0)));
    assert_eq!((plain.unseen_share, plain.majority_share), (15.0 / 45.0, 35.0 / 45.0));
    assert_eq!(plain.confusion.counts(), [[20.0, 0.0], [10.0, 60.0]]);
    assert_eq!(plain.folds.len(), 10);
    let wrong: Vec<usize> = plain.mistakes(&labels).iter().map(|mistake| mistake.row).collect();
    assert_eq!(wrong, [10, 11, 12, 13, 14]);

    let strict = CrossValidation { together: KeepTogether::Duplicates, ..Default::default() };
    let strict = run(strict, &rows, &labels).unwrap();
    assert_eq!((strict.accuracy, strict.unseen_share), (10.0 / 45.0, 1.0));
}

#[test]
fn near_copies_count_as_copies() {
    let families = Families { count: 150, symbols: 10, length: 40, rate: 0.03 };
    let (rows, family) = families.draw(600, &mut Context::default().rng());
    let labels: Vec<usize> = family.iter().map(|family| family % 2).collect();
    let plain = run(CrossValidation::default(), &rows, &labels).unwrap();
    let folds = &plain.fold_of_row;
    let is_seen = |&row: &usize| {
        (0..600)
            .any(|other| folds[other] != folds[row] && levenshtein(&rows[row], &rows[other]) <= 8)
    };
    let unseen = 600 - (0..600).filter(is_seen).count();
    assert!((unseen..unseen + 3).contains(&plain.unseen_rows), "{}", plain.unseen_rows);
    assert_eq!(plain.accuracy_unseen, None);

    let strict = CrossValidation { together: KeepTogether::Duplicates, ..Default::default() };
    let strict = run(strict, &rows, &labels).unwrap();
    assert!((150..600).all(|row| strict.fold_of_row[row] == strict.fold_of_row[row - 150]));
    assert_eq!((strict.unseen_rows, strict.accuracy_unseen), (600, Some(strict.accuracy)));
}

#[test]
fn variants_of_one_sequence_are_not_all_copies_of_each_other() {
    let variants = Families { count: 1, symbols: 20, length: 200, rate: 0.05 };
    let (rows, _) = variants.draw(200, &mut Context::default().rng());
    let labels: Vec<usize> = (0..200).map(|row| row % 2).collect();
    assert!(run(CrossValidation::default(), &rows, &labels).unwrap().unseen_rows > 190);
}

#[test]
fn a_chain_of_near_copies_leaves_rows_to_train_on() {
    let rows: Sequences = (0..100).map(|start| Vec::from_iter(start..start + 40)).collect();
    let labels: Vec<usize> = (0..100).map(|row| row % 2).collect();
    let strict = CrossValidation { together: KeepTogether::Duplicates, ..Default::default() };
    let found = run(strict, &rows, &labels).unwrap();
    assert!(found.folds.iter().all(|fold| fold.rows <= 50) && found.unseen_rows > 70);
}

#[test]
fn a_test_set_is_scored_without_being_fitted() {
    let (training, test) = split(&singles([0, 1, 1, 2, 1, 0, 7, 8, 9]), 4);
    let weights = [2.0, 1.0, 1.0, 1.0, 0.0];
    let test = TestSet::new(&test, &[1, 0, 1, 2, 1], Some(&weights));
    let found = test.run(&Memory, &training, &[0, 1, 1, 0], None, &Context::default()).unwrap();
    assert_eq!((found.predictions, found.class_rows), (vec![1, 0, 0, 0, 0], vec![1, 2, 1]));
    assert_eq!((found.accuracy, found.accuracy_unseen), (0.6, Some(0.0)));
    assert_eq!((found.rows, found.unseen_rows, found.folds.len()), (4, 2, 1));
    assert!((found.balanced_accuracy - 5.0 / 9.0).abs() < 1e-12);
    assert!((found.auc.unwrap() - (1.0 + 5.0 / 6.0 + 0.5) / 3.0).abs() < 1e-12);
    assert!(test.run(&Memory, &training, &[0; 4], None, &Context::default()).is_err());
}

#[test]
fn rows_count_by_weight_and_those_of_none_are_still_predicted() {
    let (rows, labels) = (singles([0, 1, 2, 2, 2]), [0, 1, 1, 1, 1]);
    let weights = [3.0, 1.0, 2.0, 2.0, 0.0];
    let validation = CrossValidation::default();
    let result =
        validation.run(&Memory, &rows, &labels, Some(&weights), &Context::default()).unwrap();
    // Without the only row of class 0, class 1 is all that is left to predict.
    assert_eq!(result.predictions, [1, 0, 1, 1, 1]);
    assert_eq!((result.accuracy, result.folds.len()), (0.5, 4));
}

#[test]
fn a_class_missing_from_training_keeps_its_column() {
    let result =
        run(CrossValidation::default(), &singles([0, 0, 1, 1, 2]), &[0, 0, 1, 1, 2]).unwrap();
    assert_eq!((result.scores.dim(), result.predictions), ((5, 3), vec![0, 0, 1, 1, 0]));
}

#[test]
fn bad_requests_are_errors() {
    let (rows, usual) = (singles([0, 1]), CrossValidation::default);
    assert!(run(CrossValidation { folds: 1, ..usual() }, &rows, &[0, 1]).is_err());
    assert!(run(CrossValidation { repeats: 0, ..usual() }, &rows, &[0, 1]).is_err());
    let together = KeepTogether::Groups(vec![0]);
    assert!(run(CrossValidation { together, ..usual() }, &rows, &[0, 1]).is_err());
    assert!(run(usual(), &rows, &[0, 0]).is_err());
    assert!(run(usual(), &Sequences::new(), &[]).is_err());
}

#[test]
fn a_sample_keeps_rare_classes_and_the_proportions_of_weight() {
    let labels: Vec<usize> = (0..2000).map(|row| if row == 9 { 2 } else { row % 2 }).collect();
    let mut weights = vec![1.0; 2000];
    weights[0] = 50_000.0;
    for seed in 0..10 {
        let context = Context::seeded(seed);
        let all = Examples::new(&singles(0..2000), &labels, Some(&weights)).unwrap();
        assert_eq!(all.clone().sample(2000, &context), all);
        let sample = all.sample(200, &context);
        assert!(sample.rows.len().abs_diff(200) <= 3);
        let sizes = labels::sizes(&sample.labels, &sample.weights);
        assert!((sizes[0] / sizes[1] - 51.0).abs() < 1.0 && sizes[2] == 1.0, "{sizes:?}");
    }
}

#[test]
fn a_sample_is_not_in_step_with_periodic_rows() {
    let rows: Sequences = (0..4000).map(|row| [row / 10, row % 10]).collect();
    let (labels, context) = (Vec::from_iter((0..4000).map(|row| row / 2000)), Context::default());
    let sample = Examples::new(&rows, &labels, None).unwrap().sample(400, &context);
    let endings: Vec<usize> = sample.rows.iter().map(|row| row[1] as usize).collect();
    let counts = labels::sizes(&endings, &sample.weights);
    assert!(counts.len() == 10 && counts.iter().all(|count| (20.0..60.0).contains(count)));
}
