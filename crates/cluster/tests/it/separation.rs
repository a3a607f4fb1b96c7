use rand::RngExt;
use seqlore_cluster::{Condensed, Context, Separation};

/// Rows in groups of these sizes and widths, all 1 apart, with a little noise.
fn distances(groups: &[(usize, f32)], between: impl Fn(usize, usize) -> f32) -> Condensed {
    let of_row: Vec<usize> = (0..groups.len()).flat_map(|at| vec![at; groups[at].0]).collect();
    let mut rng = Context::seeded(1).rng();
    let distance = |i: usize, j: usize| {
        let (a, b) = (of_row[i], of_row[j]);
        rng.random_range(-0.02..0.02) + if a == b { groups[a].1 } else { between(a, b) }
    };
    Condensed::from_fn(of_row.len(), distance).unwrap()
}

fn sizes(members: &[Vec<usize>]) -> Vec<usize> {
    members.iter().map(Vec::len).collect()
}

#[test]
fn tight_and_loose_groups_of_any_size_are_found_among_strays() {
    let groups = [(200, 0.6), (30, 0.1), (5, 0.5), (2, 0.2), (1, 0.0), (1, 0.0)];
    let table = distances(&groups, |_, _| 1.0);
    let found = Separation::default().find(&table, &Context::default()).unwrap();
    assert_eq!(sizes(&found.members), [200, 30, 5, 2]);
    assert!(found.members.concat().into_iter().eq(0..237));
    assert_eq!(found.labels()[237..], [usize::MAX; 2]);
}

#[test]
fn a_margin_is_the_gap_when_nothing_is_taken_off() {
    let places = [0.0f32, 1.0, 10.0, 13.0];
    let table = Condensed::from_fn(4, |i, j| places[j] - places[i]).unwrap();
    let plain = Separation { deviations: 0.0, standard_errors: 0.0 };
    assert_eq!(plain.find(&table, &Context::default()).unwrap().margins, [10.0, 8.0]);
    let negative = Separation { deviations: -1.0, ..plain };
    assert!(negative.find(&table, &Context::default()).is_err());
}

#[test]
fn the_second_level_looks_inside_the_largest_group() {
    let table = distances(&[(50, 0.1), (40, 0.1), (3, 0.1)], |_, b| if b == 2 { 1.0 } else { 0.3 });
    let levels = Separation::default().levels(&table, &Context::default()).unwrap();
    assert_eq!(
        [sizes(&levels[0].members), sizes(&levels[1].members)],
        [vec![90, 3], vec![50, 40, 3]]
    );
}

#[test]
fn rows_that_are_equally_far_apart_have_no_groups() {
    for rows in [1, 2, 100] {
        let table = distances(&[(rows, 0.5)], |_, _| 1.0);
        let strict = Separation { standard_errors: 4.0, ..Separation::default() };
        assert_eq!(strict.find(&table, &Context::default()).unwrap().grouped(), 0);
    }
}
