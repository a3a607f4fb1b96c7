//! The tests against values that `expected.py` stored from SciPy, and on bad input.

use seqlore_stats::Alternative::{Greater, Less, TwoSided};
use seqlore_stats::*;
use serde_json::{Value, from_value};

fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../expected.json")).unwrap();
    all[name].as_array().unwrap().clone()
}

fn numbers(value: &Value) -> Vec<f64> {
    from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_close(ours: f64, theirs: &Value) {
    let theirs = theirs.as_f64().unwrap();
    assert!((ours - theirs).abs() <= 1e-10 * theirs.abs(), "{ours} is not {theirs}");
}

#[test]
fn mann_whitney_equals_scipy() {
    let methods =
        [("exact", PValue::Exact), ("asymptotic", PValue::Asymptotic), ("auto", PValue::Auto)];
    for case in cases("ranks") {
        let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
        for (name, method) in methods.into_iter().filter(|(name, _)| case.get(name).is_some()) {
            for (side, alternative) in [TwoSided, Less, Greater].into_iter().enumerate() {
                let test = mann_whitney(&x, &y, alternative, method).unwrap();
                assert_close(test.u, &case["u"]);
                assert_close(test.p, &case[name][side]);
            }
        }
    }
}

#[test]
fn counts_act_as_copies() {
    let mut ranks = RankTest::default();
    for case in cases("ranks") {
        let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
        // Shifted, so that negative values are ranked too.
        let values: Vec<f32> = x.iter().chain(&y).map(|&value| value as f32 - 2.0).collect();
        let counts: Vec<usize> = (0..values.len()).map(|row| 1 + row * 7 % 3).collect();
        let copies = |rows: std::ops::Range<usize>| -> Vec<f64> {
            rows.flat_map(|row| vec![f64::from(values[row]); counts[row]]).collect()
        };
        let (first, second) = (copies(0..x.len()), copies(x.len()..values.len()));
        let counts: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
        for alternative in [TwoSided, Less, Greater] {
            assert_eq!(
                ranks.test(&values, &counts, |row| row < x.len(), alternative),
                mann_whitney(&first, &second, alternative, PValue::Asymptotic)
            );
        }
    }
}

#[test]
fn far_normal_tails_equal_scipy() {
    for case in cases("separated") {
        let counts = [case["size"].as_f64().unwrap(); 2];
        let test = RankTest::default().test(&[1.0, 0.0], &counts, |row| row == 0, Greater);
        assert_close(test.unwrap().ln_p, &case["ln_p"]);
    }
}

#[test]
fn chi_squared_equals_scipy() {
    for case in cases("tables") {
        let table: Vec<Vec<f64>> = from_value(case["table"].clone()).unwrap();
        let test = chi_squared(&table).unwrap();
        assert_eq!(test.freedom, case["freedom"]);
        assert_close(test.statistic, &case["statistic"]);
        assert_close(test.ln_p, &case["ln_p"]);
    }
}

#[test]
fn q_values_equal_scipy() {
    for case in cases("discoveries") {
        for (place, q) in benjamini_hochberg(&numbers(&case["p"])).unwrap().into_iter().enumerate()
        {
            assert_close(q, &case["q"][place]);
        }
    }
}

#[test]
fn no_information_gives_p_of_one() {
    for method in [PValue::Exact, PValue::Asymptotic] {
        assert_eq!(mann_whitney(&[0.0; 3], &[-0.0; 4], Less, method).unwrap().p, 1.0);
    }
    let mut ranks = RankTest::default();
    assert_eq!(ranks.test(&[0.0, -0.0], &[9.0; 2], |row| row == 0, TwoSided).unwrap().p, 1.0);
    assert_eq!(ranks.test(&[0.0, 1.0], &[0.1; 2], |row| row == 0, TwoSided).unwrap().p, 1.0);
    assert_eq!(chi_squared(&[[3.0, 4.0], [0.0, 0.0]]).unwrap().p, 1.0);
    assert_eq!(chi_squared(&[[0.0; 0]; 0]).unwrap().p, 1.0);
    assert_eq!(
        chi_squared(&[[1.0, 0.0, 2.0], [3.0, 0.0, 4.0]]),
        chi_squared(&[[1.0, 2.0], [3.0, 4.0]])
    );
}

#[test]
fn bad_input_is_refused() {
    let test = |x: &[f64], y: &[f64]| mann_whitney(x, y, TwoSided, PValue::Exact);
    assert_eq!(test(&[], &[1.0]), Err(Error::EmptySample));
    assert_eq!(test(&[f64::NAN], &[1.0]), Err(Error::NotANumber));
    assert_eq!(test(&[0.0; 200], &[1.0; 200]), Err(Error::TooLarge(200, 200)));
    let mut ranks = RankTest::default();
    assert_eq!(ranks.test(&[], &[], |_| true, Less), Err(Error::EmptySample));
    assert_eq!(ranks.test(&[1.0], &[], |_| true, Less), Err(Error::Length(0, 1)));
    assert_eq!(ranks.test(&[1.0], &[-1.0], |_| true, Less), Err(Error::Count(-1.0)));
    assert_eq!(chi_squared(&[vec![1.0], vec![]]), Err(Error::Length(0, 1)));
    assert_eq!(benjamini_hochberg(&[1.5]), Err(Error::Probability(1.5)));
}

#[test]
fn a_valley_has_the_p_value_of_its_spacings() {
    // Four spacings of 1 on each side of one of 12: P(Beta(4, 1) < 4 / 16) above, and with the
    // lower run trimmed to two spacings, P(Beta(2, 1) < 2 / 14) below.
    let values = [0.0, 1.0, 2.0, 3.0, 4.0, 16.0, 17.0, 18.0, 19.0, 20.0];
    let p = |depth| seqlore_stats::valley(&values, 16.0..=20.0, depth).unwrap();
    assert!((p(1.0) - (2.0_f64 / 14.0).powi(2)).abs() < 1e-9);
    assert!((p(0.5) - (2.0_f64 / 8.0).powi(2)).abs() < 1e-9);
    assert_eq!(seqlore_stats::valley(&[], 0.0..=1.0, 1.0), Ok(1.0));
    assert_eq!(seqlore_stats::valley(&[f64::NAN], 0.0..=1.0, 1.0), Err(Error::NotANumber));
}
