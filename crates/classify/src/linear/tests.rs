use rand::RngExt;
use seqlore_core::ndarray::{Array1, array};
use seqlore_core::{
    Alphabet, Classifier, Context, Dense, Encode, Encoder, Predict, Result, Sequences, Similarity,
    Sparse, Symbol, labels, linalg,
};
use seqlore_segment::vectors::gram_matrix;

use super::targets::Targets;
use super::*;

fn sparse(dense: &Dense) -> Sparse {
    Sparse::csr_from_dense(dense.view(), 0.0)
}

/// A matrix in which column `j` is filled with a chance that falls with `j`.
fn random(shape: (usize, usize), seed: u64) -> Dense {
    let mut rng = Context::seeded(seed).rng();
    Dense::from_shape_fn(shape, |(_, j)| {
        f32::from(rng.random_bool(1.0 / (1.0 + j as f64 / 3.0))) * rng.random_range(0.1..1.0)
    })
}

fn assert_close(a: &Dense, b: &Dense, tolerance: f32) {
    let gap = (a - b).iter().fold(0.0, |gap: f32, x| if x.abs() <= gap { gap } else { x.abs() });
    assert!(gap < tolerance, "they differ by {gap}");
}

const EXACT: LinearSvm = LinearSvm { cost: 2.0, tolerance: 0.0, max_passes: 1000 };

#[test]
fn the_svm_matches_liblinear() {
    // scikit-learn: LinearSVC(C=2, intercept_scaling=0.5**0.5, tol=1e-9).fit(rows, labels).coef_
    let expected =
        array![[-0.5017, 0.5665, 0.2255], [0.0137, -0.2535, -0.5568], [0.5447, -0.4257, -0.0218]];
    let rows = Dense::from_shape_fn((12, 3), |(i, j)| ((i * i + 3 * j * i + j) % 5) as f32 / 4.0);
    let labels: Vec<usize> = (0..12).map(|row| row % 3).collect();
    let model = EXACT.fit(&sparse(&rows), &labels, None, &Context::default()).unwrap();
    assert_close(&Dense::from_shape_fn((3, 3), |(c, j)| model.weight(c, j)), &expected, 1e-3);
}

#[test]
fn the_svm_has_no_gradient_left_for_any_number_of_classes() {
    for classes in [2, 3, 7, 12, 17, 35] {
        let (rows, context) = (random((70, 15), classes as u64), Context::default());
        let labels: Vec<usize> = (0..70).map(|row| row % classes).collect();
        let weights: Vec<f64> = (0..70).map(|row| f64::from(row % 11) / 8.0).collect();
        let model = EXACT.fit(&sparse(&rows), &labels, Some(&weights), &context).unwrap();
        let scores = model.scores(&sparse(&rows), &context).unwrap();
        let pulls = Dense::from_shape_fn((classes, 70), |(class, row)| {
            let sign = if labels[row] == class { 1.0 } else { -1.0 };
            2.0 * (EXACT.cost * weights[row]) as f32
                * sign
                * (1.0 - sign * scores[[row, class]]).max(0.0)
        });
        let found = Dense::from_shape_fn((classes, 15), |(c, j)| model.weight(c, j));
        assert_close(&found, &pulls.dot(&rows), 5e-3);
    }
}

#[test]
fn the_svm_refuses_bad_input() {
    let (rows, context) = (Sparse::eye(2), Context::default());
    assert!(EXACT.fit(&rows, &[0, 0], None, &context).is_err());
    assert!(EXACT.fit(&rows, &[0, 1, 1], None, &context).is_err());
    assert!(EXACT.fit(&rows, &[0, usize::MAX], None, &context).is_err());
    assert!(EXACT.fit(&rows.map(|_| f32::NAN), &[0, 1], None, &context).is_err());
    assert!(LinearSvm { cost: 0.0, ..EXACT }.fit(&rows, &[0, 1], None, &context).is_err());
    let model = EXACT.fit(&rows, &[0, 1], None, &context).unwrap();
    assert!(model.scores(&Sparse::eye(3), &context).is_err());
}

#[test]
fn dot_products_and_inverses_match_the_dense_ones() {
    for size in [1, 2, 37, 90] {
        let dense = random((size, 200), 1);
        let matrix = sparse(&dense);
        let products = gram_matrix(&matrix, &Context::default()).unwrap();
        assert_close(&products, &linalg::gram(dense.view()), 1e-4);
        let definite = products + Dense::eye(size) * 0.1;
        let inverse = linalg::positive_definite_inverse(definite.view()).unwrap();
        assert_close(&inverse.dot(&definite), &Dense::eye(size), 1e-3);
    }
}

#[test]
fn noisier_labels_get_a_higher_penalty() {
    let groups = Dense::from_shape_fn((120, 120), |(i, j)| f32::from(i % 4 == j % 4));
    let penalty = |flip: usize| {
        let labels: Vec<usize> = (0..120).map(|i| (i + usize::from(i % flip == 0)) % 2).collect();
        let views = std::slice::from_ref(&groups);
        Mixture::fit(views, &labels, None, &Context::default()).unwrap().penalty
    };
    assert!(penalty(3) > 10.0 * penalty(59));
}

#[test]
fn calibration_recovers_the_law_that_drew_the_labels() {
    let mut rng = Context::default().rng();
    let scores = Dense::from_shape_fn((6000, 3), |_| rng.random_range(-1.0..1.0));
    let mut truth = (&scores * 3.0 + array![1.0, 0.0, -1.5]).mapv(f32::exp);
    truth.rows_mut().into_iter().for_each(|mut row| row /= row.sum());
    let draw = |row: Array1<f32>| {
        let chance: f32 = rng.random();
        usize::from(chance > row[0]) + usize::from(chance > row[0] + row[1])
    };
    let labels: Vec<usize> = truth.rows().into_iter().map(|row| row.to_owned()).map(draw).collect();
    let calibration = Calibration::fit(scores.view(), &labels, None).unwrap();
    let mut found = scores;
    found.as_slice_mut().unwrap().chunks_mut(3).for_each(|row| calibration.apply(row));
    assert_close(&found, &truth, 0.05);
}

#[test]
fn folds_share_out_every_copy_once() {
    let targets = Targets::new(2, [vec![(0, 7.0), (1, 1.0)], vec![(1, 0.3)], vec![(0, 3.0)]]);
    let parts = targets.deal(10, 5);
    assert!(parts.iter().all(|part| part.sizes()[0] == 2.0));
    assert_eq!(parts.iter().map(|part| part.sizes()[1]).sum::<f64>(), 1.3);
    assert!(parts.iter().all(|part| targets.without(part).sizes()[0] == 8.0));
}

/// The symbol in one place, as a view with only the provided methods.
#[derive(Clone)]
struct At(usize);

impl Encoder for At {
    type Model = Self;

    fn fit(
        &self,
        _: &Sequences,
        _: Option<&[usize]>,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Self> {
        Ok(self.clone())
    }
}

impl Encode for At {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, _: &Context) -> Result<Sparse> {
        let columns = rows.iter().map(|row| row[self.0]).collect();
        Ok(Sparse::new((rows.len(), 9), (0..=rows.len()).collect(), columns, vec![1.0; rows.len()]))
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        alphabet.tokens().to_vec()
    }
}

impl View for At {}

impl Similarity for At {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        f64::from(a.get(self.0) == b.get(self.0))
    }
}

fn digits(rows: usize) -> Sequences {
    let mut rng = Context::default().rng();
    (0..rows).map(|_| [(); 5].map(|()| rng.random_range(0..9))).collect()
}

#[test]
fn a_blend_finds_the_telling_view_whether_it_stores_rows_or_not() {
    let (rows, context) = (digits(7000), Context::default());
    let truth: Vec<usize> = rows.iter().map(|row| row[1] as usize % 3).collect();
    let fit = |budget, threads| {
        let blend = Blend { budget, sample: 150, ..Blend::new(vec![At(0), At(1), At(2)]) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| blend.fit(&rows, &truth, None, &context)).unwrap()
    };
    let scores = |model: &BlendModel<At>| model.scores(&rows, &context).unwrap();
    let streamed = fit(0, 3);
    assert_eq!(streamed.predict(&rows, &context).unwrap(), truth);
    assert_eq!(scores(&streamed), scores(&fit(0, 1)));
    assert_close(&scores(&streamed), &scores(&fit(usize::MAX, 2)), 0.01);

    let heaviest = labels::argmax(streamed.views().iter().map(|chosen| chosen.weight));
    assert_eq!(streamed.views()[heaviest].candidate, 1);
}

#[test]
fn markers_give_the_shares_of_the_rows_that_hold_them() {
    let rows = digits(300);
    let truth: Vec<usize> = rows.iter().map(|row| row[1] as usize % 3).collect();
    let model = Blend::new(vec![At(1)]).fit(&rows, &truth, None, &Context::default()).unwrap();
    let size = truth.iter().filter(|&&class| class == 2).count() as f32;
    assert_eq!(model.markers()[2].len(), 3);
    for marker in &model.markers()[2] {
        let holders = rows.iter().filter(|row| row[1] as usize == marker.column).count() as f32;
        assert_eq!((marker.column % 3, marker.inside, marker.outside), (2, holders / size, 0.0));
    }
}

#[test]
fn landmarks_write_the_rows_that_they_encode() {
    let (rows, context) = (digits(100), Context::default());
    let model = SimilarityView::new(At(0), 40).fit(&rows, None, None, &context).unwrap();
    let (matrix, mut table) = (model.encode(&rows, &context).unwrap(), FeatureRows::default());
    model.prepare()(&rows, &mut table).unwrap();
    assert_eq!(table.rows().collect::<Vec<_>>(), svm::rows_of(&matrix).unwrap());
    let mean_square = matrix.data().iter().map(|x| x * x).sum::<f32>() / 100.0;
    assert!((mean_square - 1.0).abs() < 0.2, "{mean_square}");
}
