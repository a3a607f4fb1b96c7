use rand::RngExt;
use seqlore_core::{Cancellation, Context, Error, Sequences, Symbol};
use seqlore_mining::{Database, Gaps, Keep, Miner, Patterns, Support, class_supports};

use crate::oracle::{self, random_gaps, random_rows};

fn listed(patterns: &Patterns) -> Vec<(Vec<Symbol>, f64)> {
    patterns.iter().map(|(symbols, support)| (symbols.to_vec(), support)).collect()
}

fn mine(miner: &Miner, rows: &Sequences) -> Patterns {
    miner.mine(rows, None, &Context::default()).unwrap()
}

#[test]
fn every_mix_of_constraints_equals_brute_force() {
    let mut with_patterns = 0;
    for seed in 0..3000 {
        let rng = &mut Context::seeded(seed).rng();
        let (count, symbols) = (rng.random_range(1..9), [2, 3, 5, 40][seed as usize % 4]);
        let rows = random_rows(rng, count, 7, symbols);
        let mut weights: Vec<f64> =
            (0..count).map(|_| [0.0, 0.25, 1.0, 1.0, 3.0][rng.random_range(0..5)]).collect();
        weights[0] = 1.0;
        let min_length = rng.random_range(1..4);
        let miner = Miner {
            top: rng.random_bool(0.5).then(|| rng.random_range(1..20)),
            gaps: random_gaps(rng),
            min_length,
            max_length: rng.random_bool(0.4).then(|| min_length + rng.random_range(0..3)),
            first: rng.random_bool(0.15).then(|| rng.random_range(0..3)),
            last: rng.random_bool(0.15).then(|| rng.random_range(0..3)),
            keep: [Keep::All, Keep::Closed, Keep::Maximal][rng.random_range(0..3)],
            ..Miner::frequent(match rng.random_bool(0.3) {
                true => Support::Share(f64::from(rng.random_range(0..5)) / 8.0),
                false => Support::Count(f64::from(rng.random_range(0..4))),
            })
        };
        let mut expected = oracle::mine(&miner, &rows, &weights);
        let found = miner.mine(&rows, Some(&weights), &Context::default()).unwrap();
        assert_eq!(listed(&found), expected, "{miner:?} on {rows:?} with {weights:?}");
        assert!(!found.truncated);
        with_patterns += usize::from(!found.is_empty());

        let (labels, context) = (Vec::from_iter((0..count).map(|row| row % 3)), Context::default());
        let (same, table) = miner.mine_by_class(&rows, &labels, Some(&weights), &context).unwrap();
        assert_eq!(same, found);
        for ((pattern, class), &support) in table.indexed_iter() {
            let holds = |row: &usize| miner.gaps.matches(&found.sequences[pattern], &rows[*row]);
            let holders = (class..count).step_by(3).filter(holds);
            assert_eq!(support, holders.map(|row| weights[row]).sum::<f64>());
        }

        if let Ok(stream) = miner.stream(&rows, Some(&weights)) {
            expected.sort_by(|a, b| a.0.cmp(&b.0));
            assert!(stream.map(|pattern| (pattern.symbols, pattern.support)).eq(expected));
        }
    }
    assert!(with_patterns > 1500);
}

#[test]
fn a_limit_on_time_equals_brute_force() {
    let (context, mut with_patterns) = (Context::default(), 0);
    for seed in 0..1500 {
        let rng = &mut Context::seeded(seed).rng();
        let rows = random_rows(rng, 6, 7, 3);
        let weights = [1.0, 0.0, 1.0, 2.5, 1.0, 1.0];
        let (mut times, mut reach) = (Vec::new(), Vec::new());
        for row in &rows {
            let mut own: Vec<u32> = row.iter().map(|_| rng.random_range(0..12)).collect();
            own.sort_unstable();
            for (at, time) in own.iter().enumerate() {
                reach.push(own[at + 1..].iter().filter(|&later| later - time <= 3).count() as u32);
            }
            times.push(own);
        }
        let in_time = |row: usize, places: &[usize]| {
            places.windows(2).all(|pair| times[row][pair[1]] - times[row][pair[0]] <= 3)
        };
        let miner = Miner {
            top: rng.random_bool(0.5).then(|| rng.random_range(1..20)),
            gaps: random_gaps(rng),
            first: rng.random_bool(0.2).then_some(0),
            last: rng.random_bool(0.2).then_some(1),
            keep: [Keep::All, Keep::Closed, Keep::Maximal][rng.random_range(0..3)],
            ..Miner::frequent(Support::Count(f64::from(rng.random_range(1..3))))
        };
        let database = Database::new(&rows, Some(&weights)).with_reach(&reach).unwrap();
        let (found, table) = miner.mine_by_class_in(database, &[0; 6], &context).unwrap();
        assert_eq!(listed(&found), oracle::mine_where(&miner, &rows, &weights, in_time), "{seed}");
        assert_eq!(table.column(0).to_vec(), found.supports);
        with_patterns += usize::from(!found.is_empty());

        let holders = database.matching_rows(&found.sequences, miner.gaps, &context).unwrap();
        for (pattern, holders) in found.sequences.iter().zip(holders).take(10) {
            for row in 0..rows.len() {
                let matches = oracle::placements(rows[row].len(), miner.gaps)
                    .filter(|at| oracle::spell(at, &rows[row]) == pattern && in_time(row, at));
                let leftmost = matches.min();
                assert_eq!(holders.contains(&row), leftmost.is_some());
                let reach = &reach[rows.offsets()[row]..];
                assert_eq!(miner.gaps.find_within(pattern, &rows[row], reach), leftmost);
            }
        }
    }
    assert!(with_patterns > 1200);
}

#[test]
fn the_threaded_search_equals_brute_force() {
    let rows = random_rows(&mut Context::default().rng(), 1500, 8, 4);
    for gaps in [Gaps::ANY, Gaps::up_to(1)] {
        let miner = Miner { gaps, ..Miner::frequent(Support::Count(20.0)) };
        assert_eq!(listed(&mine(&miner, &rows)), oracle::mine(&miner, &rows, &[1.0; 1500]));
    }
}

#[test]
fn top_patterns_head_the_full_list_and_have_their_true_support() {
    // Long rows, an alphabet too large for sets of bits, and enough rows to be counted in batches.
    let shapes = [(2000, 90, 30), (300, 200, 300), (14_000, 16, 9), (14_000, 16, 70)];
    let context = Context::default();
    for (count, longest, symbols) in shapes {
        let rows = random_rows(&mut context.rng(), count, longest, symbols);
        for (gaps, min_length) in [(Gaps::ANY, 1), (Gaps::ANY, 2), (Gaps::up_to(3), 1)] {
            let miner = Miner { gaps, min_length, ..Miner::top(200) };
            let top = mine(&miner, &rows);
            let min_support = Support::Count(top.supports[199]);
            let all = mine(&Miner { min_support, top: None, ..miner }, &rows);
            assert_eq!(listed(&top), listed(&all)[..200]);
            for (pattern, support) in top.iter().step_by(20) {
                let holders = rows.iter().filter(|row| gaps.matches(pattern, row)).count();
                assert_eq!(support, holders as f64);
            }
            let table =
                class_supports(&top.sequences, gaps, &rows, &vec![0; count], None, &context);
            assert_eq!(table.unwrap().column(0).to_vec(), top.supports);
        }
    }
}

#[test]
fn many_rows_with_no_frequent_symbol_give_nothing() {
    let rows: Sequences = (0..10_000).map(|symbol| [symbol]).collect();
    let miner = Miner { gaps: Gaps::ADJACENT, min_support: Support::Count(2.0), ..Miner::top(5) };
    assert!(mine(&miner, &rows).is_empty());
}

#[test]
fn a_large_alphabet_equals_brute_force() {
    let rows = random_rows(&mut Context::default().rng(), 400, 8, 300);
    for miner in [Miner::frequent(Support::Count(2.0)), Miner::top(300)] {
        assert_eq!(listed(&mine(&miner, &rows)), oracle::mine(&miner, &rows, &[1.0; 400]));
    }
}

#[test]
fn every_size_of_set_and_of_weight_equals_brute_force() {
    let context = Context::default();
    let rng = &mut context.rng();
    for symbols in [3, 32, 33, 64, 65, 97, 128, 129] {
        let rows = random_rows(rng, 700, 6, symbols);
        for heaviest in [3, 65_535, 1u64 << 36] {
            let weights: Vec<f64> =
                (0..700).map(|_| (heaviest - rng.random_range(0..3)) as f64).collect();
            let miner = Miner::frequent(Support::Count(1.5 * heaviest as f64));
            let found = miner.mine(&rows, Some(&weights), &context).unwrap();
            assert_eq!(listed(&found), oracle::mine(&miner, &rows, &weights));
        }
    }
}

#[test]
fn row_order_and_thread_count_change_nothing() {
    let rng = &mut Context::default().rng();
    let rows = random_rows(rng, 600, 10, 4);
    let weights: Vec<f64> = (0..600).map(|_| rng.random()).collect();
    let reversed: Sequences = rows.iter().rev().collect();
    let reversed_weights: Vec<f64> = weights.iter().rev().copied().collect();
    let run = |threads, rows, weights| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let miner = Miner::frequent(Support::Share(0.02));
        pool.install(|| miner.mine(rows, Some(weights), &Context::default())).unwrap()
    };
    assert_eq!(run(1, &rows, &weights), run(3, &reversed, &reversed_weights));
}

#[test]
fn a_request_for_too_many_gives_the_most_frequent_and_says_so() {
    let rows = random_rows(&mut Context::default().rng(), 30, 12, 3);
    let miner = Miner::frequent(Support::Count(2.0));
    let all = mine(&miner, &rows);
    assert_eq!(mine(&Miner { max_patterns: all.len(), ..miner.clone() }, &rows), all);
    for top in [None, Some(1000)] {
        let cut = mine(&Miner { max_patterns: 50, top, ..miner.clone() }, &rows);
        assert!(cut.truncated);
        assert_eq!(listed(&cut), listed(&all)[..50]);
    }
}

#[test]
fn a_search_out_of_work_gives_the_start_of_the_full_result_on_any_threads() {
    let rows = random_rows(&mut Context::default().rng(), 200, 16, 2);
    let mut partial = 0;
    for keep in [Keep::All, Keep::Closed, Keep::Maximal] {
        for (gaps, top) in
            [Gaps::ANY, Gaps::up_to(1)].into_iter().flat_map(|it| [(it, None), (it, Some(300))])
        {
            let miner = Miner { keep, gaps, top, ..Miner::frequent(Support::Count(4.0)) };
            let all = mine(&miner, &rows);
            for effort in [1e-6, 1e-5, 3e-5, 1e-4] {
                let [cut, same] = [1, 3].map(|threads| {
                    let pool =
                        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                    pool.install(|| mine(&Miner { effort, ..miner.clone() }, &rows))
                });
                assert_eq!(cut, same);
                assert_eq!(listed(&cut), listed(&all)[..cut.len()], "{miner:?}");
                assert!(cut.truncated || cut == all);
                partial += usize::from((1..all.len()).contains(&cut.len()));
            }
        }
    }
    assert!(partial >= 10, "{partial}");
}

#[test]
fn closed_and_maximal_patterns_of_many_binary_rows_equal_brute_force() {
    let rng = &mut Context::default().rng();
    let mut row = |_| Vec::from_iter((0..11).map(|_| rng.random_range(0..2)));
    let rows: Sequences = (0..150).map(&mut row).collect();
    for (keep, top) in [(Keep::Closed, None), (Keep::Closed, Some(3)), (Keep::Maximal, Some(40))] {
        for gaps in [Gaps::ANY, Gaps::up_to(2)] {
            let miner = Miner { keep, top, gaps, ..Miner::frequent(Support::Count(10.0)) };
            assert_eq!(listed(&mine(&miner, &rows)), oracle::mine(&miner, &rows, &[1.0; 150]));
        }
    }
}

#[test]
fn closed_patterns_of_long_rows_need_a_limit_on_length() {
    let rng = &mut Context::default().rng();
    let mut row = |_| Vec::from_iter((0..2000).map(|_| rng.random_range(0..8)));
    let rows: Sequences = (0..5).map(&mut row).collect();
    let miner = Miner { keep: Keep::Closed, effort: 0.002, ..Miner::top(50) };
    assert!(mine(&miner, &rows).truncated);
    let bounded = mine(&Miner { max_length: Some(20), ..miner }, &rows);
    assert_eq!(bounded, mine(&Miner { min_length: 20, ..Miner::top(50) }, &rows));
}

#[test]
fn one_long_row_is_hopeless_in_full_but_has_one_closed_pattern() {
    let rows = Sequences::from_iter([Vec::from_iter(0..200)]);
    let miner = Miner { max_patterns: 1000, ..Miner::frequent(Support::Count(1.0)) };
    assert!(mine(&miner, &rows).truncated);
    assert_eq!(mine(&Miner { keep: Keep::Closed, ..miner }, &rows).sequences, rows);
}

#[test]
fn a_very_deep_search_does_not_recurse() {
    let rows = Sequences::from_iter([vec![0; 5000]]);
    assert_eq!(mine(&Miner::frequent(Support::Count(1.0)), &rows).len(), 5000);
}

#[test]
fn a_share_that_is_a_whole_count_includes_it() {
    let rows: Sequences = (0..100).map(|row| [Symbol::from(row < 7)]).collect();
    assert_eq!(mine(&Miner::frequent(Support::Share(0.07)), &rows).supports, [93.0, 7.0]);
}

#[test]
fn bad_requests_are_errors_and_empty_input_is_not() {
    let rows = Sequences::from_iter([[0, 1]]);
    let bad = [
        Miner::top(0),
        Miner { effort: f64::NAN, ..Miner::top(1) },
        Miner::frequent(Support::Count(f64::NAN)),
        Miner::frequent(Support::Share(1.5)),
        Miner { min_length: 3, max_length: Some(2), ..Miner::top(1) },
        Miner { gaps: Gaps { min: 2, ..Gaps::up_to(1) }, ..Miner::top(1) },
    ];
    for miner in bad {
        assert!(matches!(
            miner.mine(&rows, None, &Context::default()),
            Err(Error::Parameter { .. })
        ));
    }
    for empty in [Sequences::new(), Sequences::from_iter([[]])] {
        assert!(mine(&Miner::top(3), &empty).is_empty());
        assert!(mine(&Miner::frequent(Support::Share(0.5)), &empty).is_empty());
    }
    let stop = Cancellation::default();
    stop.cancel();
    let cancelled = Miner::top(1).mine(&rows, None, &Context::default().with_cancellation(stop));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
}
