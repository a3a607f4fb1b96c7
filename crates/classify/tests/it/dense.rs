//! The classifiers of dense features against other libraries and naive versions.

use libsvm_rs::{KernelType, SvmNode, SvmParameterBuilder, SvmProblem};
use rand::RngExt;
use seqlore_classify::{
    AnyClassifier, AnyModel, DecisionTree, Explain, Knn, NaiveBayes, Svm, SvmModel,
};
use seqlore_core::ndarray::{ArrayView1, Axis, array};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, labels};

struct Problem {
    rows: Dense,
    labels: Vec<usize>,
    counts: Vec<f64>,
    queries: Dense,
}

impl Problem {
    /// Noisy classes on a grid of `levels` values, so that a few levels give many ties.
    fn random(seed: u64, size: usize, width: usize, levels: u32) -> Self {
        let mut rng = Context::seeded(seed).rng();
        let classes = rng.random_range(2..=4);
        let labels: Vec<usize> = (0..size).map(|row| row % classes).collect();
        let counts = (0..size).map(|_| rng.random_range(1..=3).into()).collect();
        let mut cell = |(row, column): (usize, usize)| {
            let lift = if column % classes == row % classes { levels / 2 } else { 0 };
            (rng.random_range(0..levels) + lift) as f32 / levels as f32 - 0.5
        };
        let rows = Dense::from_shape_fn((size, width), &mut cell);
        Self { rows, labels, counts, queries: Dense::from_shape_fn((30, width), cell) }
    }

    fn expanded(&self) -> (Dense, Vec<usize>) {
        let copies = |row: usize| vec![row; self.counts[row] as usize];
        let rows: Vec<usize> = (0..self.labels.len()).flat_map(copies).collect();
        (self.rows.select(Axis(0), &rows), labels::select(&self.labels, &rows))
    }

    fn fit<C: Classifier<Dense>>(&self, classifier: &C) -> C::Model {
        classifier.fit(&self.rows, &self.labels, Some(&self.counts), &Context::default()).unwrap()
    }
}

fn all() -> Vec<AnyClassifier> {
    AnyClassifier::NAMES.iter().map(|&name| name.parse().unwrap()).collect()
}

fn scores(model: &impl Predict<Dense>, rows: &Dense) -> Dense {
    model.scores(rows, &Context::default()).unwrap()
}

#[track_caller]
fn assert_close(ours: &Dense, theirs: &Dense, tolerance: f32) {
    assert_eq!(ours.dim(), theirs.dim());
    assert!((ours - theirs).iter().all(|gap| gap.abs() <= tolerance), "{ours}\nis not\n{theirs}");
}

#[test]
fn scores_equal_scikit_learns() {
    let stored: serde_json::Value =
        serde_json::from_str(include_str!("../data/scikit_learn.json")).unwrap();
    let matrix = |name: &str| {
        let rows: Vec<[f32; 3]> = serde_json::from_value(stored[name].clone()).unwrap();
        Dense::from(rows)
    };
    let mut problem = Problem {
        rows: matrix("rows"),
        labels: serde_json::from_value(stored["labels"].clone()).unwrap(),
        counts: serde_json::from_value(stored["weights"].clone()).unwrap(),
        queries: matrix("queries"),
    };
    let (queries, tree) = (&matrix("queries"), DecisionTree { max_depth: Some(2) });
    assert_close(&scores(&problem.fit(&Svm::default()), queries), &matrix("svm"), 2e-3);
    assert_close(&scores(&problem.fit(&NaiveBayes), queries), &matrix("nb"), 1e-5);
    assert_close(&scores(&problem.fit(&tree), queries), &matrix("tree"), 1e-5);
    problem.counts.fill(1.0);
    assert_close(&scores(&problem.fit(&Knn { neighbours: 5 }), queries), &matrix("knn"), 1e-5);
}

#[test]
fn weighted_svm_has_the_hyperplanes_of_libsvm_on_copies() {
    libsvm_rs::set_quiet(true);
    let nodes = |row: ArrayView1<f32>| -> Vec<SvmNode> {
        (1..).zip(row).map(|(index, &value)| SvmNode { index, value: value.into() }).collect()
    };
    for seed in 0..12 {
        let (width, cost) = ([3, 40][seed % 2], [0.3, 1.0, 10.0][seed % 3]);
        let problem = Problem::random(seed as u64, 90, width, 1000);
        let (rows, labels) = problem.expanded();
        let copies = SvmProblem {
            labels: labels.iter().map(|&label| label as f64).collect(),
            instances: rows.outer_iter().map(nodes).collect(),
        };
        let parameters = SvmParameterBuilder::new().kernel_type(KernelType::Linear).c(cost);
        let oracle = libsvm_rs::train::svm_train(&copies, &parameters.eps(1e-5).build().unwrap());
        let model = problem.fit(&Svm { cost, tolerance: 1e-5 });
        assert_eq!(model.cost_divisor(), 1.0);
        for query in problem.queries.outer_iter() {
            let mut margins = vec![0.0; model.hyperplanes().count()];
            libsvm_rs::predict::predict_values(&oracle, &nodes(query), &mut margins);
            for ((_, normal, bias), theirs) in model.hyperplanes().zip(margins) {
                let ours = f64::from(normal.dot(&query) + bias);
                assert!((ours - theirs).abs() < 5e-3, "seed {seed}: {ours} is not {theirs}");
            }
        }
    }
}

#[test]
fn svm_on_many_rows_misses_no_support_vector() {
    // Past 1,024 rows the solver starts from a few; weights on half as many stay below that.
    for (seed, width) in [(0, 4), (1, 12), (2, 30)] {
        let (problem, svm) =
            (Problem::random(seed, 900, width, 1000), Svm { cost: 0.2, tolerance: 1e-5 });
        let (rows, labels) = problem.expanded();
        let (many, few) =
            (svm.fit(&rows, &labels, None, &Context::default()).unwrap(), problem.fit(&svm));
        for ((_, normal, bias), (_, expected, its_bias)) in
            many.hyperplanes().zip(few.hyperplanes())
        {
            let gaps = problem.queries.dot(&(&normal - &expected)) + bias - its_bias;
            assert!(gaps.iter().all(|gap| gap.abs() < 5e-3), "{gaps}");
        }
    }
}

#[test]
fn svm_lowers_a_cost_that_it_cannot_solve_for() {
    let mut problem = Problem::random(3, 200, 2, 1000);
    problem.labels.iter_mut().for_each(|label| *label %= 2);
    let accuracy = |model: &SvmModel| {
        let predicted = model.predict(&problem.rows, &Context::default()).unwrap();
        predicted.iter().zip(&problem.labels).filter(|(a, b)| a == b).count()
    };
    let [usual, huge] = [10.0, 1e7].map(|cost| problem.fit(&Svm { cost, ..Svm::default() }));
    assert!(usual.cost_divisor() == 1.0 && huge.cost_divisor() > 1.0);
    assert!(accuracy(&usual).abs_diff(accuracy(&huge)) <= 4);
}

#[test]
fn svm_follows_the_heavier_label_of_equal_rows_under_huge_weights() {
    let rows = Dense::eye(6).select(Axis(0), &[0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5]) * 300.0;
    let labels = vec![0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0];
    let counts = (0..12).map(|row| if row < 6 { 9e4 } else { 2e4 + f64::from(row) }).collect();
    let problem = Problem { queries: rows.clone(), rows, labels, counts };
    let model = problem.fit(&Svm::default());
    assert_eq!(model.cost_divisor(), 1.0);
    let predicted = model.predict(&problem.queries, &Context::default()).unwrap();
    assert_eq!(predicted[..6], problem.labels[..6]);
}

#[test]
fn knn_equals_a_naive_vote_with_ties() {
    for seed in 0..30 {
        let mut problem = Problem::random(seed, 50, 1 + seed as usize % 5, 4);
        // A far row makes the matrix product too rough to rank the near ones.
        problem.rows[[0, 0]] = if seed % 2 == 0 { 1000.0 } else { 0.0 };
        let neighbours = [1, 3, 10, 500][seed as usize % 4];
        let (rows, labels) = problem.expanded();
        let mut naive = Dense::zeros((30, labels::count(&labels)));
        for (query, mut shares) in problem.queries.outer_iter().zip(naive.outer_iter_mut()) {
            let distances = (&rows - &query).mapv(|gap| gap * gap).sum_axis(Axis(1));
            let mut sorted = distances.to_vec();
            sorted.sort_by(f32::total_cmp);
            let radius = sorted[neighbours.min(sorted.len()) - 1];
            let voters = labels.iter().zip(distances).filter(|&(_, distance)| distance <= radius);
            voters.for_each(|(&label, _)| shares[label] += 1.0);
            shares /= shares.sum();
        }
        assert_close(&scores(&problem.fit(&Knn { neighbours }), &problem.queries), &naive, 1e-6);
    }
}

/// The class shares of the leaf that `query` reaches, trying every cut at every node.
fn naive_leaf(rows: &Dense, labels: &[usize], query: ArrayView1<f32>) -> Vec<f32> {
    let counts = |members: &[usize]| {
        let mut counts = vec![0u64; labels::count(labels)];
        members.iter().for_each(|&row| counts[labels[row]] += 1);
        counts
    };
    let squares = |side: &[usize]| counts(side).iter().map(|count| count * count).sum::<u64>();
    let mut members: Vec<usize> = (0..labels.len()).collect();
    while members.iter().any(|&row| labels[row] != labels[members[0]]) {
        let mut best = (0.0, Vec::new());
        for (column, asked) in rows.columns().into_iter().zip(query) {
            let mut values: Vec<f32> = members.iter().map(|&row| column[row]).collect();
            values.sort_by(f32::total_cmp);
            values.dedup();
            for cut in values.windows(2).map(|pair| pair[0].midpoint(pair[1])) {
                let (low, high): (Vec<_>, Vec<_>) =
                    members.iter().partition(|&&at| column[at] <= cut);
                let (lows, highs) = (low.len() as u64, high.len() as u64);
                let purity =
                    (squares(&low) * highs + squares(&high) * lows) as f64 / (lows * highs) as f64;
                if purity > best.0 {
                    best = (purity, if *asked <= cut { low } else { high });
                }
            }
        }
        if best.1.is_empty() {
            break;
        }
        members = best.1;
    }
    counts(&members).iter().map(|&count| count as f32 / members.len() as f32).collect()
}

#[test]
fn tree_equals_a_naive_one() {
    for seed in 0..12 {
        let problem =
            Problem::random(seed, 36, [1, 3, 19][seed as usize % 3], [2, 8][seed as usize % 2]);
        let (rows, labels) = problem.expanded();
        let ours = scores(&problem.fit(&DecisionTree::default()), &problem.queries);
        let naive =
            problem.queries.outer_iter().flat_map(|query| naive_leaf(&rows, &labels, query));
        assert_close(&ours, &Dense::from_shape_vec(ours.dim(), naive.collect()).unwrap(), 1e-6);
    }
}

#[test]
fn a_weight_is_a_count_and_zero_leaves_a_row_out() {
    let mut classifiers = all();
    // A margin within the solver's tolerance of 0 could vote either way.
    classifiers[0] = AnyClassifier::Svm(Svm { cost: 1.0, tolerance: 1e-6 });
    for (seed, classifier) in (0..6).flat_map(|seed| classifiers.iter().map(move |one| (seed, one)))
    {
        let mut problem = Problem::random(seed, 60, 5, 1000);
        (problem.counts[7], problem.rows[[7, 0]]) = (0.0, 500.0);
        let (rows, labels) = problem.expanded();
        let of_copies = classifier.fit(&rows, &labels, None, &Context::default()).unwrap();
        let weighted = scores(&problem.fit(classifier), &problem.queries);
        assert_close(&weighted, &scores(&of_copies, &problem.queries), 1e-4);
    }
}

#[test]
fn evidence_points_at_each_classs_own_feature_and_models_reload() {
    let (rows, context) = (Dense::eye(3), Context::default());
    for classifier in all() {
        let model = classifier.fit(&rows, &[2, 0, 1], None, &context).unwrap();
        let evidence = model.evidence();
        assert_eq!([labels::argmax(evidence.row(2)), labels::argmax(evidence.row(0))], [0, 1]);
        let reloaded: AnyModel =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert_eq!(reloaded, model);
    }
}

#[test]
fn equal_rows_give_the_majority_and_a_class_without_rows_never_wins() {
    let (rows, context) = (Dense::ones((4, 2)), Context::default());
    for classifier in all() {
        let model = classifier.fit(&rows, &[1, 3, 3, 3], None, &context).unwrap();
        let queries = array![[1.0, 1.0], [-9.0, 1e9]];
        assert!(scores(&model, &queries).iter().all(|score| score.is_finite()));
        assert_eq!(model.predict(&queries, &context).unwrap(), [3, 3], "{classifier:?}");
        assert_eq!(scores(&model, &Dense::zeros((0, 2))).dim(), (0, 4));
    }
}

#[test]
fn bad_input_is_an_error() {
    let (rows, context) = (array![[0.0], [1.0]], Context::default());
    for classifier in all() {
        let message = |rows: &Dense, labels: &[usize], weights: Option<&[f64]>| {
            classifier.fit(rows, labels, weights, &context).unwrap_err().to_string()
        };
        assert!(message(&Dense::zeros((0, 1)), &[], None).contains("no rows"));
        assert!(message(&Dense::zeros((2, 0)), &[0, 1], None).contains("no features"));
        assert!(message(&rows, &[1, 1], None).contains("same class"));
        assert!(message(&rows, &[0, 1], Some(&[1.0, 0.0])).contains("same class"));
        assert!(message(&rows, &[0], None).contains("1 labels for 2 rows"));
        assert!(message(&rows, &[0, usize::MAX], None).contains("number them from 0"));
        assert!(message(&array![[0.0], [f32::NAN]], &[0, 1], None).contains("row 1"));

        let model = classifier.fit(&rows, &[0, 1], None, &context).unwrap();
        assert!(model.scores(&array![[0.0, 1.0]], &context).is_err());
        assert!(model.scores(&array![[f32::INFINITY]], &context).is_err());
    }
    assert!(Svm { cost: f64::NAN, ..Svm::default() }.fit(&rows, &[0, 1], None, &context).is_err());
    assert!(Knn { neighbours: 0 }.fit(&rows, &[0, 1], None, &context).is_err());
    let (large, tight) = (Problem::random(0, 100, 2, 9), context.with_memory_limit(10_000));
    let refusal = Svm::default().fit(&large.rows, &large.labels, None, &tight);
    assert!(matches!(refusal, Err(Error::TooLarge { .. })));
}
