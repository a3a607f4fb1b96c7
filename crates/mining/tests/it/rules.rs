use seqlore_core::{Classifier, Context, Predict, Sequences, Similarity, Symbol, pairwise};
use seqlore_mining::PatternSimilarity::{Cohesion, Disjoint, Occurrences, Presence};
use seqlore_mining::{
    Constraint, Gaps, Level, Miner, RuleMiner, Scip, ScipScore, Support, associations,
};

use crate::oracle::{self, random_gaps, random_rows};

/// The paper's definitions on unweighted rows, for one class against the rest.
fn holds(constraint: Constraint, pattern: &[Symbol], gaps: Gaps, sides: [&Sequences; 2]) -> bool {
    let sizes = sides.map(|rows| rows.len() as f64);
    let counts = sides.map(|rows| -> Vec<f64> {
        rows.iter().map(|row| gaps.count_disjoint(pattern, row) as f64).collect()
    });
    let hits = [0, 1].map(|side| counts[side].iter().filter(|&&count| count > 0.0).count() as f64);
    let support = [0, 1].map(|side| hits[side] / sizes[side]);
    let mean = [0, 1].map(|side| counts[side].iter().sum::<f64>() / sizes[side]);
    let (all, all_hits) = (sizes[0] + sizes[1], hits[0] + hits[1]);
    match constraint {
        Constraint::Unique => {
            pattern.iter().all(|a| pattern.iter().filter(|&b| a == b).count() == 1)
        }
        Constraint::NotRedundant => hits[0] / all_hits >= sizes[0] / all,
        Constraint::Confidence(least) => hits[0] / all_hits >= least,
        Constraint::Interestingness(least) => {
            let windows = sides[0].iter().filter_map(|row| gaps.shortest_window(pattern, row));
            support[0] * pattern.len() as f64 / (windows.sum::<usize>() as f64 / hits[0]) >= least
        }
        Constraint::FrequentOnlyInClass(share) => support[0] > share && support[1] <= share,
        Constraint::RepeatedOnlyInClass(count) => mean[0] > count && mean[1] <= count,
        Constraint::SupportDifference(least) => support[0] - support[1] >= least,
        Constraint::FRatio(least) => {
            let middle = (mean[0] + mean[1]) / 2.0;
            let between = [0, 1].map(|side| sizes[side] * (mean[side] - middle).powi(2));
            let within =
                [0, 1].map(|side| counts[side].iter().map(move |n| (n - mean[side]).powi(2)));
            (between[0] + between[1]) / within.into_iter().flatten().sum::<f64>() >= least
        }
        Constraint::GrowthRate(least) => support[0] / support[1] >= least,
        Constraint::ChiSquared(_) => {
            let cross = hits[0] * (sizes[1] - hits[1]) - hits[1] * (sizes[0] - hits[0]);
            let statistic =
                all * cross * cross / (sizes[0] * sizes[1] * all_hits * (all - all_hits));
            cross > 0.0 && statistic >= 3.841_458_820_694_124
        }
        _ => unreachable!("tested on their own"),
    }
}

#[test]
fn constraints_alone_and_in_pairs_equal_their_definitions() {
    let all = [
        Constraint::Unique,
        Constraint::NotRedundant,
        Constraint::Confidence(0.47),
        Constraint::Interestingness(0.31),
        Constraint::FrequentOnlyInClass(0.3),
        Constraint::RepeatedOnlyInClass(0.4),
        Constraint::SupportDifference(0.21),
        Constraint::FRatio(0.053),
        Constraint::GrowthRate(1.7),
        Constraint::ChiSquared(0.05),
    ];
    let mut passed = [0; 10];
    for seed in 0..200 {
        let rng = &mut Context::seeded(seed as u64).rng();
        let (rows, gaps) = (random_rows(rng, 24, 6, 3), random_gaps(rng));
        let labels: Vec<usize> = (0..24).map(|row| row % 3).collect();
        let miner = Miner { gaps, ..Miner::frequent(Support::Share(0.25)) };
        let constraints = vec![all[seed % 10], all[seed / 10 % 10]];

        let mut expected = Vec::new();
        for class in 0..3 {
            let (own, rest): (Vec<_>, Vec<_>) = (0..24).partition(|&row| labels[row] == class);
            let sides = [&rows.select(&own), &rows.select(&rest)];
            for (pattern, _) in oracle::mine(&miner, sides[0], &[1.0; 8]) {
                if constraints.iter().all(|&it| holds(it, &pattern, gaps, sides)) {
                    expected.push((pattern, class));
                }
            }
        }
        expected.sort();
        passed[seed % 10] += expected.len();
        let rules =
            RuleMiner { miner, constraints }.mine(&rows, &labels, None, &Context::default());
        let found = rules.unwrap_or_default().into_iter().map(|rule| (rule.pattern, rule.class));
        assert_eq!(found.collect::<Vec<_>>(), expected, "seed {seed}");
    }
    assert!(passed.iter().all(|&count| count > 10), "{passed:?}");
}

fn rule_texts(texts: [&str; 4], weights: [f64; 4], constraint: Constraint) -> Vec<String> {
    let (alphabet, rows) = Sequences::from_chars(texts);
    let miner = Miner::frequent(Support::Share(0.5));
    let miner = RuleMiner { miner, constraints: vec![constraint] };
    let rules = miner.mine(&rows, &[0, 0, 1, 1], Some(&weights), &Context::default()).unwrap();
    rules.iter().map(|rule| alphabet.join(&rule.pattern, "")).collect()
}

#[test]
fn a_conditional_pattern_must_beat_its_discriminative_parts() {
    // In class 0, a, x and ax grow by 5; c by 1.25; ac, xc and axc without bound.
    let conditional = Constraint::Conditional { min_growth: 2.0, min_gain: 1.5 };
    let texts = rule_texts(["axc", "axc", "ax", "c"], [5.0, 5.0, 2.0, 8.0], conditional);
    assert_eq!(texts, ["a", "ac", "x", "xc"]);
}

#[test]
fn the_level_keeps_only_what_pays_for_its_description() {
    assert_eq!(rule_texts(["az", "ay", "bz", "by"], [10.0; 4], Constraint::Level).len(), 6);
    assert!(Level::new(2, 4, &[20.0, 20.0]).rate(&[3], &[10.0, 10.0]) < 0.0);
}

#[test]
fn an_empty_or_oversized_result_names_the_threshold() {
    let (_, rows) = Sequences::from_chars(["abcd", "abcd"]);
    let fails = |miner, constraints| {
        let rules =
            RuleMiner { miner, constraints }.mine(&rows, &[0, 1], None, &Context::default());
        rules.unwrap_err().to_string()
    };
    let miner = Miner::frequent(Support::Count(1.0));
    let growth = vec![Constraint::Unique, Constraint::GrowthRate(3.0)];
    assert!(fails(miner.clone(), growth).contains("lower min_growth from 3"));
    assert!(fails(miner.clone(), vec![Constraint::Confidence(f64::NAN)]).contains("from 0 to 1"));
    assert!(fails(Miner { max_patterns: 20, ..miner }, vec![]).contains("raise min_support"));
    assert!(fails(Miner::frequent(Support::Count(2.0)), vec![]).contains("lower min_support"));
}

#[test]
fn scip_sums_its_best_rules_and_falls_back_on_the_uncovered() {
    let (_, rows) = Sequences::from_chars(["ab", "ab", "ba", "c", "", "", ""]);
    let (labels, context) = ([0, 0, 1, 1, 2, 2, 1], Context::default());
    let new_rows = Sequences::from_iter([vec![0, 9, 9, 1], vec![9]]);
    let scores = |score, voters| {
        let model = Scip { score, voters, ..Scip::default() }.fit(&rows, &labels, None, &context);
        model.unwrap().scores(&new_rows, &context).unwrap()
    };
    // The first row matches ab (confidence 1, cohesion 1/2), and a and b (2/3 each).
    assert!((scores(ScipScore::Confidence, 11)[[0, 0]] - 7.0 / 3.0).abs() < 1e-6);
    assert!((scores(ScipScore::Cohesion, 11)[[0, 0]] - 11.0 / 6.0).abs() < 1e-6);
    assert_eq!(scores(ScipScore::Cohesion, 1)[[0, 0]], 2.0 / 3.0);
    assert_eq!(scores(ScipScore::Cohesion, 11).row(1).to_vec(), [0.0, 1.0 / 3.0, 2.0 / 3.0]);
}

#[test]
fn prepared_similarities_equal_pair_by_pair_scores() {
    for seed in 0..100 {
        let rng = &mut Context::seeded(seed).rng();
        let (rows, patterns) = (random_rows(rng, 9, 12, 4), random_rows(rng, 20, 4, 3));
        let gaps = random_gaps(rng);
        for similarity in [Presence(gaps), Cohesion(gaps), Occurrences(gaps), Disjoint(gaps)] {
            let table = pairwise::scores(&similarity, &patterns, &rows, &Context::default());
            for ((row, pattern), &score) in table.unwrap().indexed_iter() {
                assert_eq!(score, similarity.score(&patterns[pattern], &rows[row]) as f32);
            }
        }
    }
}

#[test]
fn associations_equal_the_closed_form_for_three_classes() {
    // With two degrees of freedom, p is exp(-statistic / 2).
    let supports = seqlore_core::ndarray::array![[5.0, 5.0, 5.0], [1.0, 5.0, 9.0], [7.0, 5.0, 3.0]];
    let ranked = associations(supports.view(), &[10.0; 3]).unwrap();
    let expected = [(1, 2, (-6.4f64).exp(), 3.0), (2, 0, (-1.6f64).exp(), 1.5), (0, 0, 1.0, 1.0)];
    for (found, (pattern, class, p, factor)) in ranked.iter().zip(expected) {
        assert_eq!((found.pattern, found.class), (pattern, class));
        assert!((found.p / p - 1.0).abs() < 1e-9 && (found.q / p - factor).abs() < 1e-9);
    }
}

#[test]
fn one_row_of_a_tiny_class_is_not_overwhelming_evidence() {
    // The chance that the only holder is among 2 rows of 10,000 is 0.0002. Pearson says 1e-1088.
    let supports = seqlore_core::ndarray::array![[1.0, 0.0]];
    let p = associations(supports.view(), &[2.0, 9998.0]).unwrap()[0].p;
    // From SciPy: chi2_contingency([[1, 0], [1, 9998]], False, "log-likelihood").
    assert!((p / 2.657957400e-05 - 1.0).abs() < 1e-6, "{p}");
}
