use seqlore_core::Error;

use super::*;

/// Rows whose early columns are frequent and late ones rare, with signs, copies and empty rows.
fn matrix(rows: usize, columns: usize, seed: u64) -> (Sparse, Dense) {
    let mut dense = Dense::from_shape_fn((rows, columns), |(row, column)| {
        let draw = Context::seeded(seed).derive("cell", row * columns + column).seed();
        let present = row % 11 != 5 && draw.is_multiple_of(1 + column as u64 % 40);
        if present { (draw >> 56) as f32 / 7.0 - 9.0 } else { 0.0 }
    });
    if rows > 2 {
        let copy = dense.row(0).to_owned();
        dense.row_mut(2).assign(&copy);
    }
    (Sparse::csr_from_dense(dense.view(), 0.0), dense)
}

fn naive(comparison: Comparison, a: &Dense, i: usize, b: &Dense, j: usize) -> f64 {
    let (a, b) = (a.row(i).mapv(f64::from), b.row(j).mapv(f64::from));
    let Comparison::Distance(distance) = comparison else { return a.dot(&b) };
    let norms = (a.dot(&a) * b.dot(&b)).sqrt();
    match distance {
        VectorDistance::Cosine if norms == 0.0 => f64::from(a != b),
        VectorDistance::Cosine => 1.0 - a.dot(&b) / norms,
        VectorDistance::Manhattan => (a - b).abs().sum(),
        VectorDistance::Euclidean => (a - b).pow2().sum().sqrt(),
    }
}

fn assert_close(actual: f32, expected: f64) {
    assert!((f64::from(actual) - expected).abs() <= 1e-6 * expected.abs() + 1e-9);
}

#[test]
fn all_pairs_equal_the_naive_ones() {
    for (rows, columns) in [(0, 3), (1, 0), (4, 0), (3, 5), (7, 30), (130, 67)] {
        let (sparse, dense) = matrix(rows, columns, 1);
        for &distance in VectorDistance::ALL {
            let found = distances(distance, &sparse, &Context::default()).unwrap();
            for (i, j) in (0..rows).flat_map(|i| (0..i).map(move |j| (i, j))) {
                assert_close(found.get(i, j), naive(distance.into(), &dense, i, &dense, j));
            }
            assert!(rows < 3 || found.get(0, 2) == 0.0);
        }
    }
}

#[test]
fn tables_ranges_and_nearest_agree_with_the_naive_ones() {
    let context = Context::default();
    let ((references, dense_references), (rows, dense)) = (matrix(300, 50, 2), matrix(37, 50, 3));
    for comparison in
        VectorDistance::ALL.iter().copied().map(Comparison::from).chain([Comparison::Dot])
    {
        let index = VectorIndex::new(&references, comparison);
        let table = index.compare(&rows.to_csc(), &context).unwrap();
        for ((i, j), &found) in table.indexed_iter() {
            assert_close(found, naive(comparison, &dense, i, &dense_references, j));
        }
        let mut part = vec![0.0; 37 * 60];
        index.compare_into(&rows.outer_iterator().collect::<Vec<_>>(), 35..95, &mut part);
        assert!(part.iter().eq(table.slice(seqlore_core::ndarray::s![.., 35..95])));

        let sign = if comparison == Comparison::Dot { 1.0 } else { -1.0 };
        for (row, found) in table.outer_iter().zip(index.nearest(&rows, &context).unwrap()) {
            let best = seqlore_core::labels::argmax((&row * sign).view());
            assert_eq!(found, (best, row[best]));
        }
    }
}

#[test]
fn many_values_are_indexed_in_pieces() {
    let dense = Dense::from_shape_fn((40, 30_000), |(i, j)| f32::from((i + j) % (2 + j % 9) == 0));
    let sparse = Sparse::csr_from_dense(dense.view(), 0.0);
    let found = dot_products(&sparse, &sparse, &Context::default()).unwrap();
    assert_eq!(found, dense.dot(&dense.t()));
}

#[test]
fn tiles_that_lack_some_frequent_columns_give_the_same_products() {
    let holds = |i: usize, j: usize| j % 4 == i / 50 || (i * 7 + j).is_multiple_of(301);
    let dense = Dense::from_shape_fn((200, 150), |(i, j)| {
        f32::from(holds(i, j)) * (1 + (i + j) % 3) as f32
    });
    let sparse = Sparse::csr_from_dense(dense.view(), 0.0);
    assert_eq!(dot_products(&sparse, &sparse, &Context::default()).unwrap(), dense.dot(&dense.t()));
}

#[test]
fn unknown_columns_count_only_in_the_norm() {
    let references = Sparse::new((1, 1), vec![0, 1], vec![0], vec![1.0]);
    let rows = Sparse::new((1, 9), vec![0, 2], vec![0, 8], vec![3.0, 4.0]);
    let found = cross_distances(VectorDistance::Cosine, &references, &rows, &Context::default());
    assert_close(found.unwrap()[[0, 0]], 0.4);
}

#[test]
fn bad_input_is_refused() {
    let (context, cosine) = (Context::default(), VectorDistance::Cosine);
    let good = matrix(9, 4, 4).0;
    for bad in [f32::NAN, f32::INFINITY].map(|bad| good.map(|_| bad)) {
        assert!(distances(cosine, &bad, &context).is_err());
        assert!(cross_distances(cosine, &bad, &good, &context).is_err());
    }
    assert!(VectorIndex::new(&Sparse::zero((0, 4)), cosine).nearest(&good, &context).is_err());
    let small = context.with_memory_limit(8);
    assert!(matches!(distances(cosine, &good, &small), Err(Error::TooLarge { .. })));
    assert!(matches!(VectorIndex::try_new(&good, cosine, &small), Err(Error::TooLarge { .. })));
    assert!("chebyshev".parse::<VectorDistance>().is_err());
}
