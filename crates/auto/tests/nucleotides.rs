//! Both default methods on DNA, whatever its strand and spelling, and with unknown bases.

use seqlore_auto::{Assign, Classifier, Context, Job, Predict, Sequences};
use seqlore_auto::{classification, clustering};
use seqlore_classify::Familiarity;
use seqlore_core::rand::RngExt;
use seqlore_core::{Alphabet, Rng};
use seqlore_segment::Nucleotides;

fn base(rng: &mut Rng) -> char {
    ['A', 'C', 'G', 'T'][rng.random_range(0..4)]
}

fn dna(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| base(rng)).collect()
}

fn other_strand(row: &str) -> String {
    let partner = |base| "ACGT".find(base).map_or(base, |at| ['T', 'G', 'C', 'A'][at]);
    row.chars().rev().map(partner).collect()
}

/// Rows whose family is their number modulo `count`.
fn families(rng: &mut Rng, count: usize, rows: usize) -> (Vec<String>, Vec<usize>) {
    let ancestors: Vec<String> = (0..count).map(|_| dna(rng, 200)).collect();
    let labels: Vec<usize> = (0..rows).map(|row| row % count).collect();
    let mut mutate = |own| if rng.random_bool(0.1) { base(rng) } else { own };
    (
        labels.iter().map(|&family| ancestors[family].chars().map(&mut mutate).collect()).collect(),
        labels,
    )
}

/// Turns over every third row, and spells every fifth as RNA in lower case.
fn respelled(rows: &[String]) -> Vec<String> {
    let change = |(place, row): (usize, &String)| {
        let row = if place % 3 == 0 { other_strand(row) } else { row.clone() };
        if place % 5 == 0 { row.replace('T', "U").to_lowercase() } else { row }
    };
    rows.iter().enumerate().map(change).collect()
}

fn masked(rng: &mut Rng, row: &str) -> String {
    let start = rng.random_range(0..row.len() - 70);
    [&row[..start], &"N".repeat(70), &row[start + 70..]].concat()
}

fn read(rows: &[String]) -> (Alphabet, Nucleotides, Sequences) {
    let (mut alphabet, rows) = Sequences::from_chars(rows);
    let nucleotides = Nucleotides::new(&mut alphabet);
    (alphabet, nucleotides, rows)
}

#[test]
fn clusters_ignore_strand_spelling_and_unknown_bases() {
    let (context, mut rng) = (Context::default(), Context::seeded(1).rng());
    let (mut texts, truth) = families(&mut rng, 8, 160);
    for text in texts.iter_mut().step_by(7) {
        *text = masked(&mut rng, text);
    }
    let cluster = |texts: &[String], both_strands| {
        let (alphabet, mut nucleotides, rows) = read(texts);
        nucleotides.both_strands = both_strands;
        let job = Job::new(clustering::Auto::for_nucleotides(nucleotides));
        (alphabet, job.run(&rows, None, &context).unwrap())
    };
    let (alphabet, plain) = cluster(&texts, true);
    assert_eq!(seqlore_metrics::agreement(&truth, &plain.labels, None).unwrap().ari, 1.0);
    assert!(plain.baseline.unwrap().has_structure);
    let changed = respelled(&texts);
    assert_eq!(cluster(&changed, true).1.labels, plain.labels);
    assert_eq!(
        plain.model.assign(&alphabet.encode_chars(&changed), &context).unwrap(),
        plain.labels
    );
    assert_eq!(cluster(&changed, false).1.clusters.len(), 16);
}

#[test]
fn one_family_on_both_strands_has_no_groups() {
    let (texts, _) = families(&mut Context::seeded(2).rng(), 1, 200);
    let (_, nucleotides, rows) = read(&respelled(&texts));
    let job = Job::new(clustering::Auto::for_nucleotides(nucleotides));
    assert!(!job.run(&rows, None, &Context::default()).unwrap().baseline.unwrap().has_structure);
}

#[test]
fn classes_and_novelty_ignore_strand_spelling_and_unknown_bases() {
    let (context, mut rng) = (Context::default(), Context::seeded(3).rng());
    let (texts, labels) = families(&mut rng, 10, 200);
    let ((known, new), (known_labels, truth)) = (texts.split_at(150), labels.split_at(150));
    let (alphabet, nucleotides, rows) = read(known);
    let nucleotides = Some(nucleotides);
    let auto = classification::Auto { nucleotides, ..Default::default() };
    let model = auto.fit(&rows, known_labels, None, &context).unwrap();
    let familiarity =
        Familiarity::fit_as(&rows, nucleotides, known_labels, None, &context).unwrap();
    let flagged = |texts: &[String]| {
        let novelty = familiarity.novelty(&alphabet.encode_chars(texts), &context).unwrap();
        novelty.into_iter().filter(|&novelty| Familiarity::is_unfamiliar(novelty)).count()
    };

    let scores = |texts: &[String]| model.scores(&alphabet.encode_chars(texts), &context).unwrap();
    let differences = scores(new) - scores(&respelled(new));
    assert!(differences.iter().all(|difference| difference.abs() < 0.01));
    let damaged: Vec<String> = respelled(new).iter().map(|row| masked(&mut rng, row)).collect();
    assert_eq!(model.predict(&alphabet.encode_chars(&damaged), &context).unwrap(), truth);
    assert!(flagged(&damaged) <= 2);
    assert_eq!(flagged(&families(&mut rng, 20, 20).0), 20);
}

#[test]
fn a_site_at_a_fixed_place_is_known_on_either_strand() {
    let (context, mut rng) = (Context::default(), Context::seeded(4).rng());
    // Every row holds the motif, and only its place tells the class.
    let mut row = |class: usize| {
        let before = if class == 0 { 20 } else { rng.random_range(28..52) };
        [dna(&mut rng, before), "AGGTAAGT".into(), dna(&mut rng, 52 - before)].concat()
    };
    let labels: Vec<usize> = (0..400).map(|row| row % 2).collect();
    let texts: Vec<String> = labels.iter().map(|&class| row(class)).collect();
    let (alphabet, nucleotides, rows) = read(&texts[..300]);
    let auto = classification::Auto { nucleotides: Some(nucleotides), ..Default::default() };
    let model = auto.fit(&rows, &labels[..300], None, &context).unwrap();
    let predicted =
        model.predict(&alphabet.encode_chars(respelled(&texts[300..])), &context).unwrap();
    assert!(predicted.iter().zip(&labels[300..]).filter(|(a, b)| a == b).count() >= 95);
}
