use rand::RngExt;
use seqlore_core::{
    Classifier, Clusterer, Context, Error, Predict, Result, Sequences, Similarity, SplitScore,
    Symbol,
};
use seqlore_mining::scores::{Gini, InformationGain, RiskRatio, SupportRatio};
use seqlore_mining::{IsctBuilder, Node, PatternTree, Split, Test, TreeGrower, contrasts};

use crate::oracle::random_rows;

/// Clusters by the first symbol, and refuses more clusters than there are such symbols.
struct ByFirstSymbol;

impl Clusterer<Sequences> for ByFirstSymbol {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Vec<usize>> {
        let mut firsts: Vec<Symbol> = rows.iter().map(|row| row[0]).collect();
        firsts.dedup();
        if k > firsts.len() {
            return Err(Error::data("too few first symbols"));
        }
        Ok(rows.iter().map(|row| row[0] as usize).collect())
    }
}

struct Longer;

impl Similarity for Longer {
    fn score(&self, pattern: &[Symbol], _: &[Symbol]) -> f64 {
        pattern.len() as f64
    }
}

/// Noise over 8 symbols. Class 0 holds a motif, class 1 a long stay in a state, class 2 two rare
/// symbols in order, and class 3 the same two the other way round.
fn planted(seed: u64, count: usize) -> (Sequences, Vec<usize>) {
    let rng = &mut Context::seeded(seed).rng();
    let row = |number: usize| {
        let mut row: Vec<Symbol> = (0..40).map(|_| rng.random_range(0..8)).collect();
        let (early, late) = (rng.random_range(0..15), rng.random_range(25..40));
        match number % 4 {
            0 => row[early..early + 6].copy_from_slice(&[1, 5, 2, 7, 3, 0]),
            1 => row.iter_mut().step_by(2).for_each(|token| *token = 4),
            2 => (row[early], row[late]) = (8, 9),
            _ => (row[early], row[late]) = (9, 8),
        }
        row
    };
    ((0..count).map(row).collect(), (0..count).map(|number| number % 4).collect())
}

#[test]
fn split_scores_equal_their_formulas() {
    let (hits, sizes) = ([2.0, 3.0, 0.0], [10.0, 4.0, 6.0]);
    let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-9, "{a} is not {b}");
    close(RiskRatio.score(&hits, &sizes), (3.1 / 5.2) / (1.1 / 15.2));
    close(SupportRatio.score(&hits, &sizes), 0.75 / 0.125);
    close(Gini.score(&hits, &sizes), 0.62 - 0.25 * 0.48 - 0.75 * 124.0 / 225.0);
    let entropy = |shares: &[f64]| -shares.iter().map(|share| share * share.log2()).sum::<f64>();
    let after = 0.25 * entropy(&[0.4, 0.6]) + 0.75 * entropy(&[8.0 / 15.0, 1.0 / 15.0, 0.4]);
    close(InformationGain.score(&hits, &sizes), entropy(&[0.5, 0.2, 0.3]) - after);
}

#[test]
fn isct_peels_one_cluster_a_round_and_explains_a_shortfall() {
    let (alphabet, rows) =
        Sequences::from_chars(["axy", "ayx", "axxy", "byx", "bxyx", "byyx", "cxy", "cyx", "cx"]);
    for boosted in [true, false] {
        let builder = IsctBuilder {
            boosted,
            min_rows: 2.0,
            ..IsctBuilder::new(ByFirstSymbol, RiskRatio, Longer)
        };
        let built = builder.cluster(&rows, 3, None, &Context::default()).unwrap();
        assert_eq!(
            built.tree.rules(&alphabet, |cluster| cluster.to_string()),
            "if b … y … x: 0 (3 rows)\nelse if a … x: 1 (3 rows)\nelse: 2 (3 rows)\n"
        );
        assert_eq!((built.labels, built.shortfall), (vec![1, 1, 1, 0, 0, 0, 2, 2, 2], None));

        let short = builder.cluster(&rows, 5, None, &Context::default()).unwrap();
        assert!(short.shortfall.unwrap().starts_with("the tree has 3 of 5 leaves: the guide"));
        assert!(builder.cluster(&rows, 10, None, &Context::default()).is_err());
    }
}

#[test]
fn the_grower_finds_each_kind_of_test_and_generalises() {
    let ((rows, labels), (new_rows, new_labels)) = (planted(1, 400), planted(2, 400));
    let built = TreeGrower::leaves(4).grow(&rows, &labels, None, &Context::default()).unwrap();
    assert!(built.tree.fidelity() > 0.99 && built.shortfall.is_none());
    assert_eq!(built.tree.leaves().count(), 4);

    let model = TreeGrower::default().fit(&rows, &labels, None, &Context::default()).unwrap();
    let predicted = model.predict(&new_rows, &Context::default()).unwrap();
    assert!(predicted.iter().zip(&new_labels).filter(|(a, b)| a == b).count() >= 392);
    let scores = model.scores(&new_rows, &Context::default()).unwrap();
    assert!(scores.rows().into_iter().map(seqlore_core::labels::argmax).eq(predicted));
}

#[test]
fn trees_and_contrasts_are_the_same_on_collapsed_and_reordered_rows() {
    let rows = random_rows(&mut Context::default().rng(), 60, 12, 4);
    let labels: Vec<usize> = (0..60).map(|row| row % 3).collect();
    let weights: Vec<f64> = (0..60).map(|row| f64::from(row % 4)).collect();
    let copies: Vec<usize> = (0..60).rev().flat_map(|row| vec![row; row % 4]).collect();
    let (all, all_labels) = (rows.select(&copies), seqlore_core::labels::select(&labels, &copies));
    let (grower, context) = (TreeGrower::default(), Context::default());
    assert_eq!(
        grower.fit(&rows, &labels, Some(&weights), &context).unwrap(),
        grower.fit(&all, &all_labels, None, &context).unwrap()
    );
    assert_eq!(
        contrasts(&rows, &labels, Some(&weights), 3, &context).unwrap(),
        contrasts(&all, &all_labels, None, 3, &context).unwrap()
    );
}

#[test]
fn rows_that_nothing_separates_make_one_leaf() {
    let (rows, context) = (Sequences::from_iter([[0], [0]]), Context::default());
    let built = TreeGrower::leaves(2).grow(&rows, &[0, 1], None, &context).unwrap();
    assert_eq!((built.tree.nodes().len(), built.tree.fidelity()), (1, 0.5));
    assert!(built.shortfall.is_some());
    assert_eq!(contrasts(&rows, &[0, 2], None, 3, &context).unwrap(), [[], [], []]);
    assert!(TreeGrower::default().fit(&rows, &[1, 1], None, &context).is_err());
    assert!(TreeGrower::default().fit(&rows, &[1], None, &context).is_err());
}

#[test]
fn contrasts_name_the_planted_signal_with_its_true_supports() {
    let (rows, labels) = planted(3, 800);
    let found = contrasts(&rows, &labels, None, 3, &Context::default()).unwrap();
    assert!(matches!(found[0][0].test, Test::Contiguous(_)));
    assert!(matches!(found[1][0].test, Test::Duration { state: 4, .. }));
    assert_eq!(found[2][0].test, Test::Gapped(vec![8, 9]));
    for (label, found) in found.iter().enumerate() {
        assert!(found[0].inside - found[0].outside > 0.95);
        for contrast in found {
            let hits = (0..800).filter(|&row| contrast.test.matches(&rows[row]));
            let (inside, outside): (Vec<_>, Vec<_>) = hits.partition(|&row| labels[row] == label);
            let shares = (inside.len() as f64 / 200.0, outside.len() as f64 / 600.0);
            assert_eq!((contrast.inside, contrast.outside), shares);
        }
    }
}

#[test]
fn a_tree_is_checked_relabelled_and_drawn_with_its_text_escaped() {
    let (alphabet, rows) = Sequences::from_words(["a&lt;\\", "b"]);
    let node = |split, label, label_weights: [f64; 2]| Node {
        split,
        weight: label_weights.iter().sum(),
        label,
        label_weights: label_weights.to_vec(),
    };
    let nodes = |no| {
        let split = Split { test: Test::Gapped(vec![0]), yes: 1, no };
        vec![node(Some(split), 0, [5.0, 3.0]), node(None, 1, [1.0, 3.0]), node(None, 0, [4.0, 0.0])]
    };
    assert!([0, 1, 3].into_iter().all(|no| PatternTree::new(nodes(no)).is_err()));
    let tree = PatternTree::new(nodes(2)).unwrap();
    assert_eq!((tree.labels_of(&rows), tree.fidelity()), (vec![1, 0], 0.875));
    assert_eq!(tree.leaves_as_clusters().labels_of(&rows), [0, 1]);
    assert_eq!(tree.relabelled(&[1, 0]).unwrap().nodes()[1], node(None, 0, [3.0, 1.0]));
    assert!(tree.relabelled(&[1, 1]).is_err());
    assert_eq!(tree.to_graph().edge_count(), 2);
    let dot = tree.to_dot(&alphabet, |label| format!("\"{label}\""));
    assert!(
        dot.contains(r#""a&amp;lt;\\""#) && dot.contains(r#""\"1\" (4 rows, 75% pure)""#),
        "{dot}"
    );
}

#[test]
fn a_class_that_several_rare_tokens_mark_gets_one_rule() {
    let marks = ["goal", "puck", "rink", "bolt", "nut", "gear", "cog", "axle", "belt"];
    let texts: Vec<String> = (0..90).map(|row| format!("the {} n{row}", marks[row % 9])).collect();
    let (alphabet, rows) = Sequences::from_words(texts.iter().map(String::as_str));
    let labels: Vec<usize> = (0..90).map(|row| usize::from(row % 9 >= 3)).collect();
    let built = TreeGrower::leaves(2).grow(&rows, &labels, None, &Context::default()).unwrap();
    assert_eq!(built.labels, labels);
    let rules = built.tree.rules(&alphabet, |class| class.to_string());
    assert!(rules.starts_with("if any of (goal | puck | rink): 0"), "{rules}");
}
