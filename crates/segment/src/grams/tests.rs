use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use seqlore_core::{Encode, Sparse};

use super::*;

const START: i64 = -1;
const END: i64 = i64::MAX;

fn naive(kind: Kind, row: &[Symbol]) -> Vec<Vec<i64>> {
    let mut row: Vec<i64> = row.iter().map(|&symbol| symbol.into()).collect();
    match kind {
        Kind::Ngrams { n, marks } => {
            if marks && n > 1 {
                row = [vec![START], row, vec![END]].concat();
            }
            row.windows(n).map(<[i64]>::to_vec).collect()
        }
        Kind::Pairs { max_gap } => (0..row.len())
            .flat_map(|j| (0..j).filter(move |i| j - i - 1 <= max_gap).map(move |i| (i, j)))
            .map(|(i, j)| vec![row[i], row[j]])
            .collect(),
        Kind::Triples { max_gap } => (0..row.len())
            .flat_map(|k| (0..k).flat_map(move |j| (0..j).map(move |i| [i, j, k])))
            .filter(|[i, _, k]| k - i - 2 <= max_gap)
            .map(|places| places.map(|place| row[place]).into())
            .collect(),
        Kind::Positions => row.iter().zip(0..).map(|(&symbol, at)| vec![at, symbol]).collect(),
    }
}

fn spelled(gram: Gram) -> Vec<i64> {
    match gram {
        Gram::Run { symbols, at_start, at_end } => (at_start.then_some(START).into_iter())
            .chain(symbols.into_iter().map(i64::from))
            .chain(at_end.then_some(END))
            .collect(),
        Gram::Gapped { symbols, .. } => symbols.into_iter().map(i64::from).collect(),
        Gram::At { position, symbol } => vec![position as i64, symbol.into()],
        Gram::Spaced { .. } => unreachable!("no vocabulary has these"),
    }
}

fn encode(grams: Grams, rows: &Sequences, weights: Option<&[f64]>, new: &Sequences) -> Sparse {
    let context = Context::default();
    grams.fit(rows, None, weights, &context).unwrap().encode(new, &context).unwrap()
}

fn kinds() -> impl Strategy<Value = Kind> {
    prop_oneof![
        4 => (1..7usize, any::<bool>()).prop_map(|(n, marks)| Kind::Ngrams { n, marks }),
        1 => (0..4usize).prop_map(|max_gap| Kind::Pairs { max_gap }),
        1 => Just(Kind::Pairs { max_gap: usize::MAX }),
        1 => (0..4usize).prop_map(|max_gap| Kind::Triples { max_gap }),
        1 => Just(Kind::Positions),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The strides reach tables, hash maps and keys that overflow 64 bits.
    #[test]
    fn counts_match_the_naive_ones(
        kind in kinds(),
        rows in prop::collection::vec(prop::collection::vec(0..3u32, 0..12), 0..10),
        new in prop::collection::vec(prop::collection::vec(0..5u32, 0..14), 0..6),
        stride in prop::sample::select(vec![1, 300, 100_000]),
        min_rows in 1..3usize,
    ) {
        let spread = |rows: &[Vec<u32>]| -> Sequences {
            rows.iter().map(|row| row.iter().map(|s| s * stride).collect::<Vec<_>>()).collect()
        };
        let (new, rows) = (spread(&[new, rows.clone()].concat()), spread(&rows));
        let mut holders = BTreeMap::new();
        for (number, row) in rows.iter().enumerate() {
            for gram in naive(kind, row) {
                holders.entry(gram).or_insert_with(std::collections::BTreeSet::new).insert(number);
            }
        }
        holders.retain(|_, rows| rows.len() >= min_rows);

        let context = Context::default();
        let model = Grams::new(kind).with_min_rows(min_rows).fit(&rows, None, None, &context).unwrap();
        let found: Vec<_> = (0..model.len()).map(|column| spelled(model.gram(column))).collect();
        prop_assert_eq!(&found, &holders.into_keys().collect::<Vec<_>>());
        let table = model.encode(&new, &context).unwrap();
        for (number, row) in new.iter().enumerate() {
            let grams = naive(kind, row);
            for (column, gram) in found.iter().enumerate() {
                let expected = grams.iter().filter(|other| *other == gram).count() as f32;
                prop_assert_eq!(table.get(number, column).copied().unwrap_or(0.0), expected);
            }
        }
    }

    #[test]
    fn gapped_kmers_are_those_that_their_shapes_show(
        rows in proptest::collection::vec(proptest::collection::vec(0u32..5, 0..30), 1..5),
        k in 2usize..4,
        gaps in 0usize..4,
    ) {
        let (rows, context) = (Sequences::from(rows), Context::default());
        let kmers = GappedKmers { max_kmers: 30, shapes: 4, ..GappedKmers::new(k, k + gaps) };
        let model = kmers.fit(&rows, None, None, &context).unwrap();
        let features = model.encode(&rows, &context).unwrap();
        for (row, found) in rows.iter().zip(features.outer_iterator()) {
            let is_present = |&column: &u32| {
                let Gram::Spaced { places } = model.gram(column as usize) else { unreachable!() };
                let fits = |(place, symbol): (&Option<u32>, &u32)| place.is_none_or(|p| p == *symbol);
                row.windows(places.len()).any(|window| places.iter().zip(window).all(fits))
            };
            let present: Vec<u32> = (0..model.width() as u32).filter(is_present).collect();
            prop_assert_eq!(found.indices(), &present[..]);
            prop_assert!(present.is_empty() || (found.l2_norm() - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn tf_idf_matches_scikit_learn() {
    // TfidfVectorizer(analyzer="char", sublinear_tf=True).fit_transform(["aab", "bc", "b"]).data
    let expected = [0.94420, 0.32936, 0.50854, 0.86104, 1.00000];
    let (_, rows) = Sequences::from_chars(["aab", "bc", "b"]);
    let table = encode(Grams::ngrams(1).with_tf_idf(), &rows, None, &rows);
    assert_eq!(table.nnz(), expected.len());
    assert!(table.data().iter().zip(expected).all(|(a, b): (&f32, f32)| (a - b).abs() < 1e-5));
}

#[test]
fn a_tie_among_the_commonest_grams_still_leaves_columns() {
    let (alphabet, rows) = Sequences::from_chars(["edcba", "bcde"]);
    let capped = Grams::ngrams(1).with_max_columns(3).fit(&rows, None, None, &Context::default());
    assert_eq!(capped.unwrap().feature_names(&alphabet), ["b", "c", "d"]);
}

#[test]
fn the_rarest_grams_go_first_and_can_still_count_in_the_length() {
    let (_, rows) = Sequences::from_chars(["ab", "ac", "a"]);
    let capped = Grams::ngrams(1).with_tf_idf().with_max_columns(2);
    assert_eq!(encode(capped, &rows, None, &rows).data(), [1.0; 3]);
    let open = encode(Grams { weighting: Weighting::OpenTfIdf, ..capped }, &rows, None, &rows);
    let whole = encode(Grams::ngrams(1).with_tf_idf(), &rows, None, &rows);
    assert!((0..3).all(|row| (open.data()[row] - whole.get(row, 0).unwrap()).abs() < 1e-6));
}

#[test]
fn weights_act_as_counts() {
    let (_, rows) = Sequences::from_chars(["abc", "bca", "ccc"]);
    let grams = Grams::marked_ngrams(2).with_tf_idf().with_min_rows(2);
    let weighted = encode(grams, &rows, Some(&[2.0, 1.0, 0.0]), &rows);
    assert_eq!(weighted, encode(grams, &rows.select(&[0, 1, 0]), None, &rows));
    assert_eq!(weighted.cols(), 4);
}

#[test]
fn threads_and_saving_change_nothing() {
    let row = |i: u32, size: u32| (0..i % 90).map(|j| (i * j * j + j) % size).collect::<Vec<_>>();
    for size in [7, 5003] {
        let rows: Sequences = (0..1500).map(|i| row(i, size)).collect();
        let grams = Grams::marked_ngrams(3).with_tf_idf();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| encode(grams, &rows, None, &rows))
        };
        let model = grams.fit(&rows, None, None, &Context::default()).unwrap();
        let saved: Vocabulary =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert_eq!(on(1), on(3));
        assert_eq!(on(1), saved.encode(&rows, &Context::default()).unwrap());
    }
}

#[test]
fn names_are_readable_and_an_empty_gram_is_refused() {
    let (alphabet, rows) = Sequences::from_chars(["ab"]);
    let fit = |grams: Grams| grams.fit(&rows, None, None, &Context::default());
    let names = |grams| fit(grams).unwrap().feature_names(&alphabet);
    assert_eq!(names(Grams::marked_ngrams(3)), ["^ a b", "a b $"]);
    assert_eq!(names(Grams::pairs(2)), ["a … b"]);
    assert_eq!(names(Grams::positions()), ["a @1", "b @2"]);
    assert!(fit(Grams::ngrams(0)).is_err());
}

#[test]
fn gapped_kmers_refuse_shapes_that_cannot_exist() {
    let refuses =
        |kmers: GappedKmers| kmers.fit(&Sequences::new(), None, None, &Context::default()).is_err();
    assert!(refuses(GappedKmers::new(1, 4)) && refuses(GappedKmers::new(5, 4)));
    assert!(
        refuses(GappedKmers::new(5, 99))
            && refuses(GappedKmers { shapes: 0, ..GappedKmers::new(2, 4) })
    );
}
