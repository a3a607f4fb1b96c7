use std::collections::BTreeMap;

use rand::RngExt;
use seqlore_core::Rng;
use seqlore_events::{Context, Log, ProcessMap, Sequences, Symbol, Time, TimeScale, Times};

/// Cases of up to five events, some of which overlap or come at the same time.
fn random_log(rng: &mut Rng, cases: usize) -> (Sequences, Times) {
    let (mut rows, mut times) = (Sequences::new(), Times::new(TimeScale::Number));
    for _ in 0..cases {
        let mut end: i64 = rng.random_range(0..20);
        rows.push_iter((0..rng.random_range(0..=5)).map(|_| {
            end += rng.random_range(0..6);
            times.push((end - rng.random_range(0..3)).into(), end.into());
            rng.random_range(0..3)
        }));
    }
    (rows, times)
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

#[test]
fn a_map_equals_plain_counting_and_weights_act_as_copies() {
    for (seed, cases) in (0..200).map(|seed| (seed, 12)).chain([(0, 70_000)]) {
        let rng = &mut Context::seeded(seed).rng();
        let (rows, times) = random_log(rng, cases);
        let is_weighted = seed % 2 == 1;
        let copies: Vec<usize> =
            (0..cases).map(|case| if is_weighted { case % 4 } else { 1 }).collect();
        let mut waits: BTreeMap<[Symbol; 2], Vec<f64>> = BTreeMap::new();
        let (mut durations, mut events) = (Vec::new(), 0.0);
        for case in (0..cases).flat_map(|case| vec![case; copies[case]]) {
            let own = times.select(&rows, &[case]);
            for (at, pair) in rows[case].windows(2).enumerate() {
                let wait = own.starts()[at + 1].since(own.ends[at]).max(0.0);
                waits.entry([pair[0], pair[1]]).or_default().push(wait);
            }
            let ends = own.ends.last().zip(own.starts().iter().min());
            durations.extend(ends.map(|(end, &start)| end.since(start)));
            events += rows[case].len() as f64;
        }

        let weights: Vec<f64> = copies.iter().map(|&copies| copies as f64).collect();
        let map = ProcessMap::new(&rows, Some(&times), is_weighted.then_some(&weights)).unwrap();
        assert_eq!(map.duration.unwrap().median, median(&mut durations));
        assert_eq!(map.steps.len(), waits.len());
        for step in &map.steps {
            let (waits, found) =
                (waits.get_mut(&[step.from, step.to]).unwrap(), step.wait.unwrap());
            assert_eq!((step.count, found.median), (waits.len() as f64, median(waits)));
            assert!((found.mean * step.count - waits.iter().sum::<f64>()).abs() < 1e-6);
        }
        let totals = map.activities.iter().fold([0.0; 3], |[count, starts, ends], activity| {
            [count + activity.count, starts + activity.starts, ends + activity.ends]
        });
        assert_eq!(totals, [events, durations.len() as f64, durations.len() as f64]);
    }
}

#[test]
fn a_split_leaves_nothing_late_on_its_earlier_side() {
    for seed in 0..200 {
        let (rows, times) = random_log(&mut Context::seeded(seed).rng(), 30);
        let log = Log::new(&rows, &times).unwrap();
        let split = log.split(0.25).unwrap();
        let cases = rows.iter().filter(|row| !row.is_empty()).count();
        assert_eq!(split.earlier.len() + split.later.len(), cases);
        assert!(split.later.len() >= cases / 4);
        assert_eq!(
            split.later.iter().filter_map(|&case| log.start(case)).min(),
            Some(split.cutoff)
        );
        for (case, events) in split.earlier {
            let ends = times.select(&rows, &[case]).ends;
            assert_eq!(events, ends.iter().filter(|&&end| end < split.cutoff).count());
        }
    }
}

#[test]
fn an_event_reaches_those_that_end_soon_enough() {
    let rows = Sequences::from(vec![vec![0; 4], vec![0; 2]]);
    let times = Times { ends: [0, 2, 3, 9, 9, 9].map(Time::from).into(), ..Times::default() };
    assert_eq!(Log::new(&rows, &times).unwrap().reach(3.0), [2, 1, 0, 0, 1, 0]);
}
