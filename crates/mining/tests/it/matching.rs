use seqlore_core::{Context, Sequences, pairwise};
use seqlore_mining::{Gaps, PatternSimilarity, Similarity, Test, class_supports, matching_rows};

use crate::oracle::{placements, random_gaps, random_rows, spell};

#[test]
fn matches_windows_and_counts_equal_brute_force() {
    for seed in 0..300 {
        let rng = &mut Context::seeded(seed).rng();
        let (rows, gaps) = (random_rows(rng, 5, 9, 2), random_gaps(rng));
        let patterns = random_rows(rng, 6, 4, 2 + seed as u32 % 2);
        let holders = matching_rows(&patterns, gaps, &rows, &Context::default()).unwrap();
        for (number, row) in rows.iter().enumerate() {
            let places: Vec<_> = placements(row.len(), gaps).collect();
            for (pattern, holders) in patterns.iter().zip(&holders) {
                assert_eq!(holders.contains(&number), gaps.matches(pattern, row));
                if pattern.is_empty() {
                    assert!(gaps.matches(pattern, row));
                    continue;
                }
                let mut all: Vec<_> =
                    places.iter().filter(|at| spell(at, row) == pattern).collect();
                assert_eq!(gaps.matches(pattern, row), !all.is_empty());
                assert_eq!(gaps.find(pattern, row).as_ref(), all.iter().min().copied());
                assert_eq!(gaps.count_all(pattern, row), all.len() as f64);
                let windows = all.iter().map(|at| at[at.len() - 1] + 1 - at[0]);
                assert_eq!(gaps.shortest_window(pattern, row), windows.min());

                all.sort_by_key(|at| at.last());
                let (mut free_from, mut disjoint) = (0, 0);
                for at in all {
                    if at[0] >= free_from {
                        (free_from, disjoint) = (at[at.len() - 1] + 1, disjoint + 1);
                    }
                }
                assert_eq!(gaps.count_disjoint(pattern, row), disjoint);
            }
        }
    }
}

#[test]
fn many_patterns_at_once_equal_one_at_a_time() {
    use PatternSimilarity::*;
    let context = Context::default();
    for seed in 0..120 {
        let rng = &mut Context::seeded(seed).rng();
        let (symbols, gaps) = ([2, 4, 12][seed as usize % 3], random_gaps(rng));
        let rows = random_rows(rng, [3, 150][seed as usize % 2], 30, symbols + 1);
        let patterns = random_rows(rng, [4, 300][seed as usize / 2 % 2], 5, symbols);
        for similarity in [Presence, Cohesion, Occurrences, Disjoint].map(|of| of(gaps)) {
            let table = pairwise::scores(&similarity, &patterns, &rows, &context).unwrap();
            for ((row, pattern), &score) in table.indexed_iter() {
                let expected = similarity.score(&patterns[pattern], &rows[row]) as f32;
                assert_eq!(score, expected, "{similarity:?}, seed {seed}");
            }
        }
        let labels = Vec::from_iter((0..rows.len()).map(|row| row % 2));
        let weights = Vec::from_iter((0..rows.len()).map(|row| (row % 5) as f64 / 4.0));
        let table = class_supports(&patterns, gaps, &rows, &labels, Some(&weights), &context);
        for ((pattern, class), &support) in table.unwrap().indexed_iter() {
            let holds = |row: &usize| gaps.matches(&patterns[pattern], &rows[*row]);
            let holders = (class..rows.len()).step_by(2).filter(holds);
            assert_eq!(support, holders.map(|row| weights[row]).sum::<f64>());
        }
    }
}

#[test]
fn the_notation_shows_the_limits() {
    let (alphabet, _) = Sequences::from_tokens([["a", "b", "x → y", "z\n"]]);
    let text = |gaps: Gaps, pattern: &[u32]| gaps.describe(pattern, &alphabet);
    assert_eq!(text(Gaps::ADJACENT, &[0, 0, 1, 1, 1]), "a → a → b×3");
    assert_eq!(text(Gaps::ANY, &[0, 1, 1]), "a … b … b");
    assert_eq!(text(Gaps::ANY, &[0, 0, 0, 1]), "(a at least 3 times) … b");
    assert_eq!(text(Gaps::up_to(2), &[0, 0, 0]), "a …0-2… a …0-2… a");
    assert_eq!(text(Gaps { min: 1, max: None, span: Some(5) }, &[0, 1]), "a …1+… b (within 5)");
    assert_eq!(text(Gaps::ANY, &[2, 3]), r#""x → y" … "z\n""#);
    assert_eq!(
        Test::Duration { state: 1, at_least: 12 }.describe(&alphabet),
        "b at least 12 times"
    );
}
