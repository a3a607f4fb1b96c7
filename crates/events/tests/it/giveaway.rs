use seqlore_events::{Giveaway, Sequences};

/// The event that gives away the label of `copies` of each of the `cases`, and whether it must be last.
fn found(cases: &[(&str, usize)], copies: f64) -> Option<(String, bool)> {
    let (alphabet, rows) = Sequences::from_chars(cases.iter().map(|case| case.0));
    let labels: Vec<usize> = cases.iter().map(|case| case.1).collect();
    let found = Giveaway::find(&rows, &labels, Some(&vec![copies; cases.len()]), 0.5).unwrap();
    found.map(|found| (alphabet.token(found.event).to_owned(), found.is_last))
}

#[test]
fn only_a_late_event_that_tells_nearly_all_is_a_giveaway() {
    assert_eq!(found(&[("abxc", 1), ("abc", 0), ("abbc", 0)], 20.0), Some(("x".into(), false)));
    assert_eq!(found(&[("axy", 0), ("ayx", 1)], 20.0), Some(("x".into(), true)));
    assert_eq!(found(&[("xabc", 1), ("abc", 0)], 20.0), None, "it is early");
    assert_eq!(found(&[("abx", 1), ("abx", 0), ("ab", 0)], 200.0), None, "it tells too little");
    assert_eq!(found(&[("abx", 1), ("ab", 0)], 2.0), None, "it may be chance");
}
