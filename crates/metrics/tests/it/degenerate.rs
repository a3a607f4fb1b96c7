use seqlore_core::{Condensed, Context};
use seqlore_metrics::*;

fn equidistant(rows: usize, distance: f32) -> Condensed {
    Condensed::from_fn(rows, |_, _| distance).unwrap()
}

#[test]
fn undefined_indices_are_none() {
    let of = |distances, labels: &[usize]| {
        let all = indices(&distances, labels, None, &Context::default()).unwrap();
        (all.k, all.silhouette, all.calinski_harabasz, all.dunn)
    };
    assert_eq!(of(equidistant(0, 1.0), &[]), (0, None, None, None));
    assert_eq!(of(equidistant(3, 1.0), &[usize::MAX - 1; 3]), (1, None, None, None));
    assert_eq!(of(equidistant(3, 1.0), &[0, 1, 2]), (3, Some(0.0), None, None));
    assert_eq!(of(equidistant(3, 0.0), &[0, 0, 1]), (2, Some(0.0), None, None));
    for rows in [0, 1] {
        let accuracy = one_nn(&equidistant(rows, 1.0), &vec![0; rows], None, &Context::default());
        assert_eq!(accuracy.unwrap(), None);
    }
}

#[test]
fn trivial_partitions_agree_as_in_scikit_learn() {
    let of =
        |a: &[usize], b: &[usize]| agreement(a, b, None).map(|all| [all.ari, all.nmi]).unwrap();
    assert_eq!(of(&[4], &[usize::MAX]), [1.0; 2]);
    assert_eq!(of(&[0, 0, 0], &[1, 1, 1]), [1.0; 2]);
    assert_eq!(of(&[0, 1, 2], &[2, 1, 0]), [1.0; 2]);
    assert_eq!(of(&[0, 0, 0], &[0, 1, 2]), [0.0; 2]);
}

#[test]
fn bad_input_is_refused() {
    let (distances, context) = (equidistant(2, 1.0), Context::default());
    assert!(agreement(&[], &[], None).is_err() && agreement(&[0], &[0, 1], None).is_err());
    assert!(agreement(&[0], &[0], Some(&[f64::NAN])).is_err());
    assert!(Confusion::new(&[usize::MAX], &[0], None).is_err());
    assert!(indices(&distances, &[0], None, &context).is_err());
    assert!(indices(&distances, &[0, 1], Some(&[0.0; 2]), &context).is_err());
    assert!(medoids(&distances, &[0, usize::MAX - 1], None, &context).is_err());
    assert!(one_nn_collapsed(&distances, &[2], &[0], None, &context).is_err());
}

#[test]
fn weights_that_sum_to_one_agree_as_rows_do() {
    let (classes, clusters) = ([0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 1, 1, 1, 1]);
    let shares = agreement(&classes, &clusters, Some(&[0.125; 8])).unwrap();
    assert_eq!(shares, agreement(&classes, &clusters, None).unwrap());
}

#[test]
fn noise_is_no_cluster() {
    use seqlore_core::labels::NOISE;
    use seqlore_metrics::{Condensed, Context, agreement, best_overlaps, indices, indices_table};

    let classes = [0, 0, 1, 1, 2, 3];
    assert_eq!(agreement(&classes, &[0, 0, 1, 1, NOISE, NOISE], None).unwrap().ari, 1.0);
    assert_eq!(best_overlaps(&[0, 0, NOISE], &[NOISE; 3], None).unwrap(), [0.5]);

    let (places, context) = ([0.0_f32, 1.0, 10.0, 12.0, 5.0], Context::default());
    let distances = |rows| Condensed::from_fn(rows, |i, j| (places[j] - places[i]).abs()).unwrap();
    let table =
        indices_table(&distances(5), &[[0, 0, 1, 1, NOISE], [0, 0, 1, 1, 0]], None, &context)
            .unwrap();
    assert_eq!(table[0], indices(&distances(4), &[0, 0, 1, 1], None, &context).unwrap());
    assert_eq!(table[1], indices(&distances(5), &[0, 0, 1, 1, 0], None, &context).unwrap());
}
