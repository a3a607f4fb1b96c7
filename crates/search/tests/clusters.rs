//! Clusters by identity are those of the plain greedy loop over the full matrix.

use seqlore_clustering::{Assign, Job, NOISE};
use seqlore_core::{Alphabet, Context, Distinct, Sequences, pairwise};
use seqlore_search::{ByIdentity, Identity};
use seqlore_segment::Nucleotides;
use seqlore_synth::Families;

/// Families of DNA, among which some rows are on the other strand, RNA, partly unknown or copies.
fn reads() -> (Alphabet, Sequences) {
    let families = Families { sizes: vec![15; 60], symbols: 4, length: 60, ..Families::default() };
    let data = families.generate(&Context::default()).unwrap();
    let mut texts = vec![String::new(), "NNNN".to_owned()];
    for (place, row) in data.sequences.iter().enumerate() {
        let letter = |base: u32| b"ACGT"[base as usize] as char;
        let text: String = row.iter().map(|&base| letter(base)).collect();
        texts.push(match place % 6 {
            0 => row.iter().rev().map(|&base| letter(3 - base)).collect(),
            1 => text.replace('T', "U"),
            2 => format!("{}NNRNN{}", &text[..9], &text[14..]),
            3 => texts[place].clone(),
            _ => text,
        });
    }
    Sequences::from_chars(texts)
}

/// For each row, the row that represents it.
fn by_the_matrix(
    identity: &Identity,
    threshold: f64,
    known: &str,
    data: &(Alphabet, Sequences),
) -> Vec<usize> {
    let distinct = Distinct::new(&data.1, None).unwrap();
    let (rows, weights) = (&distinct.rows, &distinct.weights);
    let matrix =
        pairwise::distances(&identity.measure(), &identity.encode(rows), &Context::default());
    let matrix = matrix.unwrap();
    let length = |row: usize| data.0.join(&rows[row], "").matches(|it| known.contains(it)).count();
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_key(|&row| std::cmp::Reverse((length(row), weights[row] as usize)));
    let mut chosen: Vec<usize> = Vec::new();
    for row in order {
        if chosen.iter().all(|&earlier| matrix.get(row, earlier) > (1.0 - threshold) as f32) {
            chosen.push(row);
        }
    }
    let firsts = distinct.first_copies();
    let nearest = |row: usize| {
        firsts[*chosen
            .iter()
            .min_by(|&&a, &&b| matrix.get(row, a).total_cmp(&matrix.get(row, b)))
            .unwrap()]
    };
    distinct.expand(&Vec::from_iter((0..rows.len()).map(nearest)))
}

#[test]
fn each_row_has_the_representative_that_the_matrix_gives() {
    let (mut data, context) = (reads(), Context::default());
    let both = Nucleotides::new(&mut data.0);
    let mut one = both;
    one.both_strands = false;
    let identities = [
        (Identity::default(), "ACGTUNR"),
        (Identity::new(Some(one)), "ACGTU"),
        (Identity::new(Some(both)), "ACGTU"),
    ];
    for (identity, known) in identities {
        for threshold in [0.55, 0.85, 1.0] {
            let method = ByIdentity::new(identity.clone(), threshold);
            let found =
                Job { patterns: 0, ..Job::new(method) }.run(&data.1, None, &context).unwrap();
            let representatives = found.labels.iter().map(|&label| found.clusters[label].medoid);
            let expected = by_the_matrix(&identity, threshold, known, &data);
            assert_eq!(Vec::from_iter(representatives), expected, "{identity} at {threshold}");
            assert!(found.clusters.is_sorted_by(|a, b| a.rows >= b.rows));
            assert_eq!(found.model.assign(&data.1, &context).unwrap(), found.labels);
        }
    }
}

#[test]
fn rows_without_weight_represent_nothing() {
    let (_, rows) = Sequences::from_chars(["aaaaab", "aaaaa", "xyz", "pq"]);
    let job = Job::new(ByIdentity::new(Identity::default(), 0.8));
    let found = job.run(&rows, Some(&[0.0, 1.0, 2.0, 0.0]), &Context::default()).unwrap();
    assert_eq!(found.labels, [1, 1, 0, NOISE]);
    assert_eq!([found.clusters[0].medoid, found.clusters[1].medoid], [2, 1]);
    assert!(found.baseline.is_none());
}
