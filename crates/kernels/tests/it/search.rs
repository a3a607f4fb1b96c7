//! Searches give what the full matrix gives, ties included.

use rand::RngExt;
use seqlore_core::pairwise::{self, Index, Limits, Neighbour, Neighbours};
use seqlore_core::{Cancellation, Context, Error, Measure, Sequences, Similarity, Symbol};
use seqlore_kernels::{
    AnyMeasure, BothStrands, Hamming, Lcs, LcsJaccard, LcsMax, LcsMin, Levenshtein,
    NormalisedLevenshtein, NucleotideDistance, OnBothStrands,
};

use crate::support::{BOUNDARIES, on_every_level, rng};

/// Rows that descend from a few ancestors of these `lengths`, by up to so many `edits`. Some are
/// copies, and every edit is as likely at the ends as within.
fn families(count: usize, lengths: &[usize], alphabet: u32, edits: usize, seed: u64) -> Sequences {
    let (mut shared, mut rng) = (rng(0), rng(seed + 1));
    let ancestor =
        |&len: &usize| Vec::from_iter((0..len).map(|_| shared.random_range(0..alphabet)));
    let ancestors: Vec<Vec<Symbol>> = lengths.iter().cycle().take(40).map(ancestor).collect();
    let descendant = |_| {
        let mut row = ancestors[rng.random_range(0..ancestors.len())].clone();
        let (only, at_start) = (rng.random_range(0..6), rng.random_bool(0.1));
        for _ in 0..rng.random_range(0..=edits) {
            let at = if at_start { 0 } else { rng.random_range(0..=row.len()) };
            match if only < 3 { only } else { rng.random_range(0..3) } {
                0 if at < row.len() => row[at] = rng.random_range(0..alphabet),
                1 if at < row.len() => _ = row.remove(at),
                _ => row.insert(at, rng.random_range(0..alphabet)),
            }
        }
        row
    };
    (0..count).map(descendant).collect()
}

/// `rows` with single unknown bases and runs of them, and some on the other strand.
fn as_read(rows: &Sequences) -> Sequences {
    let mut rng = rng(7);
    let read = |row: &[Symbol]| {
        let mut row = row.to_vec();
        if rng.random_bool(0.5) {
            row = row.iter().rev().map(|base| 3 - base).collect();
        }
        for _ in 0..rng.random_range(0..8usize).saturating_sub(4) {
            let (start, len) =
                (rng.random_range(0..=row.len()), [1, 2, 30][rng.random_range(0..3)]);
            row.iter_mut().skip(start).take(len).for_each(|base| *base = 4);
        }
        row
    };
    rows.iter().map(read).collect()
}

fn strands<S>(inner: S) -> BothStrands<S> {
    BothStrands::new(inner, vec![3, 2, 1, 0]).with_symmetry(true)
}

/// What `limits` keep of the references at these distances.
fn kept(distances: impl Iterator<Item = (usize, f32)>, limits: Limits) -> Vec<Neighbour> {
    let is_near = |it: &Neighbour| limits.radius.is_none_or(|radius| it.distance <= radius as f32);
    let all = distances.map(|(row, distance)| Neighbour { row, distance });
    let mut kept: Vec<Neighbour> = all.filter(is_near).collect();
    kept.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    kept.truncate(limits.top.unwrap_or(usize::MAX));
    kept
}

/// Limits whose radii occur among the `distances`, so that some pairs lie just on them.
fn limits_for(distances: &[f32]) -> Vec<Limits> {
    let mut sorted = distances.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let radii = [0.0, 0.002, 0.01, 0.02, 0.1, 0.9]
        .map(|share| f64::from(sorted[(share * sorted.len() as f64) as usize]));
    let mut limits = Vec::from_iter(radii.map(Limits::within));
    limits.extend([1, 4, 10_000].map(Limits::nearest));
    limits.extend(
        [(1, 2), (3, 4)].map(|(top, at)| Limits { top: Some(top), radius: Some(radii[at]) }),
    );
    limits
}

#[track_caller]
fn assert_same(found: &Neighbours, expected: impl Fn(usize) -> Vec<Neighbour>, what: &str) {
    for (row, found) in found.iter().enumerate() {
        assert_eq!(found, expected(row), "row {row} of {what}");
    }
}

#[track_caller]
fn check_search(similarity: &dyn Similarity, references: &Sequences, rows: &Sequences, name: &str) {
    let context = Context::default();
    let table = pairwise::cross_distances(similarity, references, rows, &context).unwrap();
    for limits in limits_for(table.as_slice().unwrap()) {
        let index = Index::new(similarity, references, limits, &context).unwrap();
        let found = index.search(rows, &context).unwrap();
        assert_eq!(found.len(), rows.len());
        let expected = |row| kept(table.row(row).iter().copied().enumerate(), limits);
        assert_same(&found, expected, &format!("{name}, {limits:?}"));
        // The index is as good as new for the next search.
        assert_eq!(index.search(&rows.select(&[3]), &context).unwrap()[0], found[3]);
    }
}

#[track_caller]
fn check_pairs(similarity: &dyn Similarity, rows: &Sequences, name: &str) {
    let context = Context::default();
    let matrix = pairwise::distances(similarity, rows, &context).unwrap();
    for limits in limits_for(matrix.as_slice()) {
        let found =
            Index::new(similarity, rows, limits, &context).unwrap().pairs(&context).unwrap();
        assert_eq!(found.len(), rows.len());
        let expected = |row: usize| {
            let first = if limits.top.is_some() { 0 } else { row };
            let others = (first..rows.len()).filter(|&other| other != row);
            kept(others.map(|other| (other, matrix.get(row, other))), limits)
        };
        assert_same(&found, expected, &format!("pairs by {name}, {limits:?}"));
    }
}

#[test]
fn every_measure_finds_what_its_matrix_holds() {
    let lengths = [0, 1, 3, 8, 12, 20, 21];
    let (references, rows) = (families(150, &lengths, 4, 3, 0), families(30, &lengths, 5, 3, 1));
    for measure in AnyMeasure::all() {
        let similarity = measure.fit(&references, None).unwrap();
        check_search(&similarity, &references, &rows, measure.name());
        check_pairs(&similarity, &references, measure.name());
    }
}

#[test]
fn the_filters_lose_nothing() {
    let measures: [(&dyn Similarity, &str); 7] = [
        (&Levenshtein, "levenshtein"),
        (&Hamming, "hamming"),
        (&Lcs, "lcs"),
        (&LcsJaccard, "lcs-jaccard"),
        (&LcsMin, "lcs-min"),
        (&LcsMax, "lcs-max"),
        (&NormalisedLevenshtein, "identity"),
    ];
    let shapes: [(usize, &[usize], u32, usize); 5] = [
        (2500, &[24], 4, 4),
        (1500, &[0, 2, 5, 7, 9, 12], 26, 2),
        (500, &[150, 160, 170], 20, 40),
        (300, &[130, 400], 2, 12),
        (300, &BOUNDARIES, 100_000, 9),
    ];
    for (count, lengths, alphabet, edits) in shapes {
        let references = families(count, lengths, alphabet, edits, 0);
        let rows = families(24, lengths, alphabet, edits, 1);
        for (similarity, name) in measures {
            let name = format!("{name} on {alphabet} symbols");
            check_search(similarity, &references, &rows, &name);
            check_pairs(similarity, &references.select(&Vec::from_iter(0..count / 4)), &name);
        }
    }
}

#[test]
fn the_band_is_right_on_every_simd_level() {
    let lengths = [63, 64, 65, 128, 700];
    let (references, rows) = (families(150, &lengths, 4, 70, 0), families(12, &lengths, 4, 70, 1));
    on_every_level(|| {
        check_search(&Levenshtein, &references, &rows, "levenshtein");
        check_search(&Lcs, &references, &rows, "lcs");
    });
}

#[test]
fn a_long_query_in_a_vast_alphabet_goes_without_masks() {
    let long = Vec::from_iter(0..20_000);
    let references = Sequences::from(vec![&long[2..], &long[..19_990], &long[..5]]);
    let found =
        pairwise::within(&Levenshtein, &references, &vec![long].into(), 9.0, &Context::default());
    assert_eq!(found.unwrap()[0], [Neighbour { row: 0, distance: 2.0 }]);
}

#[test]
fn unknown_bases_match_anything_and_count_for_nothing() {
    let rows = as_read(&families(40, &[0, 5, 70, 140], 4, 9, 0));
    for (a, b) in rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))) {
        let mut edits = Vec::from_iter(0..=b.len());
        for (i, &x) in a.iter().enumerate() {
            let mut diagonal = std::mem::replace(&mut edits[0], i + 1);
            for (j, &y) in b.iter().enumerate() {
                let replace = diagonal + usize::from(x != y && x < 4 && y < 4);
                diagonal = edits[j + 1];
                edits[j + 1] = replace.min(diagonal + 1).min(edits[j] + 1);
            }
        }
        let longer = a.len().max(b.len());
        let known = |from_end: bool| {
            let is_unknown = |row: &[Symbol], place: usize| {
                place < row.len() && row[if from_end { row.len() - 1 - place } else { place }] == 4
            };
            (0..longer).filter(|&place| !is_unknown(a, place) && !is_unknown(b, place)).count()
        };
        let expected = match known(false).max(known(true)) {
            0 => f32::from(a != b),
            known => (edits[b.len()] as f32 / known as f32).min(1.0),
        };
        assert_eq!(NucleotideDistance.score(a, b) as f32, expected, "{a:?} and {b:?}");
    }
}

#[test]
fn nucleotides_are_found_on_either_strand() {
    for (count, lengths, edits) in [(800, &[0, 30, 32][..], 3), (300, &[140, 150], 12)] {
        let references = as_read(&families(count, lengths, 4, edits, 0));
        let rows = as_read(&families(30, lengths, 4, edits, 1));
        let some = references.select(&Vec::from_iter(0..150));
        check_search(&strands(NucleotideDistance), &references, &rows, "nucleotides");
        check_pairs(&strands(NucleotideDistance), &some, "nucleotides");
        check_search(&strands(Lcs), &references, &rows, "lcs");
    }
}

#[test]
fn every_measure_takes_the_nearer_strand() {
    let texts = ["AACGRT", "AYCGTT", "ACGTTA", "GGNTACC", "TTAGCA", "CCAAGT", "TGCTAA"];
    let turned = ["AYCGTT", "AACGRT", "TAACGT", "GGTANCC", "TGCTAA", "ACTTGG", "TTAGCA"];
    let (mut alphabet, rows) = Sequences::from_chars(texts);
    let (turned, context) = (alphabet.encode_chars(turned), Context::default());
    for measure in AnyMeasure::all() {
        let plain = measure.fit(&rows, None).unwrap();
        let both = OnBothStrands::new(measure.clone(), &mut alphabet).fit(&rows, None).unwrap();
        let table = |similarity: &dyn Similarity, sequences| {
            pairwise::cross_distances(similarity, &rows, sequences, &context).unwrap()
        };
        let (found, same, other) =
            (table(&both, &rows), table(&plain, &rows), table(&plain, &turned));
        for (pair, found_here) in found.indexed_iter() {
            assert!((found_here - same[pair].min(other[pair])).abs() < 1e-3, "{measure}");
            let back = found[(pair.1, pair.0)];
            assert!(!both.is_symmetric() || (found_here - back).abs() < 1e-3, "{measure}");
        }
    }
}

#[test]
fn a_search_is_refused_or_stopped_when_it_must_be() {
    let (rows, context) = (families(3000, &[20], 4, 2, 0), Context::default());
    let pairs =
        |rows, limits, context| Index::new(&Levenshtein, rows, limits, context)?.pairs(context);
    for limits in [Limits::nearest(0), Limits::within(-1.0), Limits::within(f64::NAN)] {
        assert!(matches!(pairs(&rows, limits, &context), Err(Error::Parameter { .. })));
    }
    let (tight, copies) = (context.clone().with_memory_limit(1 << 20), rows.select(&[0; 100_000]));
    assert!(matches!(pairs(&rows, Limits::within(20.0), &tight), Err(Error::TooLarge { .. })));
    assert!(matches!(pairs(&copies, Limits::within(0.0), &context), Err(Error::TooLarge { .. })));
    assert_eq!(pairs(&copies, Limits::nearest(1), &context).unwrap()[5][0].row, 0);

    let none = Sequences::new();
    assert!(pairs(&none, Limits::nearest(1), &context).unwrap().is_empty());
    assert!(pairwise::nearest(&Lcs, &none, &rows, 1, &context).unwrap().as_slice().is_empty());

    let stop = Cancellation::default();
    let stopping = context.clone().with_cancellation(stop.clone());
    let index = Index::new(&Levenshtein, &rows, Limits::nearest(1), &stopping).unwrap();
    stop.cancel();
    assert!(matches!(index.pairs(&stopping), Err(Error::Cancelled)));
}
