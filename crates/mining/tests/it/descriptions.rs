//! Descriptions and trees name the difference that was planted.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::RngExt;
use seqlore_core::labels::NOISE;
use seqlore_core::{Classifier, Context, Predict, Rng, Sequences};
use seqlore_mining::{Gaps, Miner, Scip, ScipModel, Statistic, Test, TreeGrower};
use seqlore_mining::{contrasts, matching_rows};

fn noise(rng: &mut Rng, lengths: RangeInclusive<usize>) -> String {
    (0..rng.random_range(lengths)).map(|_| ['a', 'c', 'g', 't'][rng.random_range(0..4)]).collect()
}

/// `size` rows for each of `groups` labels.
fn groups(
    groups: usize,
    size: usize,
    row: impl Fn(usize, &mut Rng) -> String,
) -> (Vec<String>, Vec<usize>) {
    let mut rng = Context::default().rng();
    (0..groups * size).map(|at| (row(at % groups, &mut rng), at % groups)).unzip()
}

/// Each label's description, as the command words it.
fn described(texts: &[String], labels: &[usize], count: usize) -> Vec<Vec<String>> {
    let (alphabet, rows) = Sequences::from_chars(texts);
    let found = contrasts(&rows, labels, None, count, &Context::default()).unwrap();
    let text = |it: &seqlore_mining::Contrast| {
        let verb = if it.inside > it.outside { "has" } else { "lacks" };
        format!("{verb} {}", it.test.describe(&alphabet))
    };
    found.iter().map(|list| list.iter().map(text).collect()).collect()
}

#[test]
fn noise_of_three_lengths_is_told_by_its_length_alone() {
    let lengths = [5..=9, 30..=34, 60..=64];
    let (texts, labels) = groups(3, 150, |group, rng| noise(rng, lengths[group].clone()));
    let expected = ["has length at most 9", "has length 30 to 34", "has length at least 60"];
    assert_eq!(described(&texts, &labels, 3), expected.map(|text| [text]));
}

#[test]
fn one_event_at_three_times_is_told_by_its_position() {
    let (texts, labels) = groups(3, 100, |group, rng| {
        let mut text = noise(rng, 60..=90);
        text.insert(20 * group + rng.random_range(0..5), 'X');
        text
    });
    let expected = ["by position 5", "first at position 21 to 25", "first at position 41 or later"];
    assert_eq!(described(&texts, &labels, 1), expected.map(|text| [format!("has X {text}")]));
}

#[test]
fn a_tree_reads_the_length_and_the_position_of_a_motif() {
    let row = |group: usize, rng: &mut Rng| {
        let mut text = noise(rng, if group == 2 { 120..=140 } else { 60..=80 });
        text.insert_str(rng.random_range([0..20, 40..60, 0..60][group].clone()), "gattacag");
        text
    };
    let ((texts, labels), context) = (groups(3, 200, row), Context::default());
    let (_, rows) = Sequences::from_chars(&texts[..300]);
    let tree = TreeGrower::default().fit(&rows, &labels[..300], None, &context).unwrap();
    let predicted = tree.predict(&Sequences::from_chars(&texts[300..]).1, &context).unwrap();
    assert!(predicted.iter().zip(&labels[300..]).filter(|(a, b)| a == b).count() >= 294);
    assert_eq!(tree.leaves().count(), 3);
}

#[test]
fn no_two_labels_get_the_same_description() {
    let (crossed, labels) =
        groups(4, 50, |group, rng| noise(rng, 10..=30) + ["XY", "X", "Y", ""][group]);
    let (single, own_labels) = groups(300, 1, |_, rng| noise(rng, 40..=40));
    for (texts, labels, count) in [(&crossed, &labels, 3), (&single, &own_labels, 1)] {
        let lists = described(texts, labels, count);
        assert!(lists.iter().all(|list| !list.is_empty()));
        let distinct = BTreeSet::from_iter(lists.iter().map(BTreeSet::from_iter));
        assert_eq!(distinct.len(), lists.len());
    }
    let twins = ["x", "x", "y"].map(String::from);
    assert_eq!(described(&twins, &[0, 1, 2], 1), [vec!["has x"], vec![], vec!["has y"]]);
}

#[test]
fn noise_is_outside_every_cluster() {
    let ((_, rows), context) =
        (Sequences::from_chars(["ax", "bx", "ax", "cy"]), Context::default());
    let found = contrasts(&rows, &[0, 0, NOISE, NOISE], None, 1, &context).unwrap();
    assert_eq!((found.len(), found[0][0].inside - found[0][0].outside), (1, 0.5));
    assert!(contrasts(&rows, &[NOISE; 4], None, 1, &context).unwrap().is_empty());
}

#[test]
fn a_period_in_the_sorted_rows_hides_no_pattern() {
    let mut texts =
        Vec::from_iter((0..192).map(|row| format!("p{:02} {}", row / 2, ["x", "y"][row % 2])));
    texts.extend((0..50).flat_map(|row| (0..4).map(move |end| format!("q{row} z{end}"))));
    let (alphabet, rows) = Sequences::from_words(&texts);
    let labels = Vec::from_iter((0..texts.len()).map(|row| usize::from(row >= 192)));
    for seed in 0..5 {
        let found = contrasts(&rows, &labels, None, 2, &Context::seeded(seed)).unwrap();
        let named = BTreeSet::from_iter(found[0].iter().map(|it| it.test.describe(&alphabet)));
        assert_eq!(named, BTreeSet::from(["x", "y"].map(String::from)));
    }
}

#[test]
fn an_exact_tree_finds_what_a_sample_misses() {
    // Label 0 has too many tokens to search them all. Its lightest row holds a 1, as label 1's does,
    // and only a count of them tells the two apart.
    let mut rows: Sequences = (0..40).map(|row| vec![0; 20_000 + row]).collect();
    rows.extend([1, 5].map(|ones| [vec![0; 20_020], vec![1; ones]].concat()));
    let (mut labels, mut weights) = (vec![0; 42], vec![1.0; 42]);
    weights[40] = 1e-2;
    labels[41] = 1;
    let label_of_the_lightest = |exact| {
        let context = Context::default().with_exact(exact);
        TreeGrower::leaves(2).grow(&rows, &labels, Some(&weights), &context).unwrap().labels[40]
    };
    assert_eq!([false, true].map(label_of_the_lightest), [1, 0]);
}

#[test]
fn ranges_and_positions_match_and_read_as_documented() {
    use Statistic::*;
    let (alphabet, rows) = Sequences::from_chars(["abcab"]);
    let between = |statistic, least, most| Test::Between { statistic, least, most };
    for (test, text, passes) in [
        (between(Length, 6, None), "length at least 6", false),
        (between(Count(0), 0, Some(1)), "a at most 1 time", false),
        (between(Count(0), 2, Some(2)), "a exactly 2 times", true),
        (between(Before(vec![0, 1]), 0, Some(0)), "(a → b) at the start", true),
        (between(Before(vec![2]), 0, Some(1)), "c by position 2", false),
        (between(Before(vec![2]), 2, None), "c first at position 3 or later", true),
        (between(After(vec![0]), 0, Some(0)), "a at the end", false),
        (between(After(vec![1, 2]), 0, Some(2)), "(b → c) in the last 4 tokens", true),
        (between(After(vec![2, 2]), 1, None), "at least 1 token after the last (c → c)", false),
        (Test::At { state: 0, place: 3 }, "a at position 4", true),
    ] {
        assert_eq!((test.describe(&alphabet).as_str(), test.matches(&rows[0])), (text, passes));
    }
}

#[test]
fn rows_that_were_numbered_apart_are_matched_by_their_tokens() {
    let (context, labels) = (Context::default(), [0, 0, 1, 1]);
    let (_, rows) = Sequences::from_words(["cat dog", "cat dog ant", "red", "red ant"]);
    let (_, new) = Sequences::from_words(["red sky", "cat dog"]);
    let found = Miner { min_length: 2, ..Miner::top(1) }.mine(&rows, None, &context).unwrap();
    assert_eq!(matching_rows(&found.sequences, Gaps::ANY, &new, &context).unwrap(), [[1]]);
    let tree = TreeGrower::leaves(2).fit(&rows, &labels, None, &context).unwrap();
    let rules = Scip::default().fit(&rows, &labels, None, &context).unwrap();
    assert_eq!(tree.predict(&new, &context).unwrap(), [1, 0]);
    assert_eq!(rules.predict(&new, &context).unwrap(), [1, 0]);
}

#[test]
fn damaged_rules_are_refused() {
    let (_, rows) = Sequences::from_chars(["ab", "ba"]);
    let model = Scip::default().fit(&rows, &[0, 1], None, &Context::default()).unwrap();
    let saved = serde_json::to_string(&model).unwrap().replace("rate\":null", "rate\":9");
    let loads = |from, to| serde_json::from_str::<ScipModel>(&saved.replace(from, to)).is_ok();
    assert!(loads("", ""));
    assert!(!loads("\"class\":1", "\"class\":2") && !loads("\"voters\":11", "\"voters\":0"));
    assert!(!loads("\"span\":null", "\"span\":0"));
}
