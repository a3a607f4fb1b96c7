use super::*;

fn context() -> Context {
    Context::default()
}

/// Each row holds three of its group's five features, and one of its own.
fn block(rows: usize, groups: usize, damped: bool) -> Block {
    let mut columns = Vec::new();
    for row in 0..rows {
        let kept = (0..5).filter(|feature| (feature + row / groups) % 5 < 3);
        columns.extend(kept.map(|feature| (5 * (row % groups) + feature) as u32));
        columns.push((5 * groups + row) as u32);
    }
    let offsets = (0..=rows).map(|row| 4 * row).collect();
    let features = Sparse::new((rows, 5 * groups + rows), offsets, columns, vec![0.5; 4 * rows]);
    Block { features, weight: 1.0, damped }
}

#[test]
fn refinement_mends_wrong_and_missing_labels() {
    for (groups, damped) in [(2, false), (2, true), (11, false), (11, true)] {
        let start = |row: usize| match row % 7 {
            0 => None,
            1 => Some((row + 1) % groups),
            _ => Some(row % groups),
        };
        let start: Vec<_> = (0..220).map(start).collect();
        let blocks = [block(220, groups, damped)];
        let (profiles, found) = Profiles::refine(&blocks, &start, None, &context()).unwrap();
        assert!((0..220).all(|row| found[row] == row % groups));
        let mut scores = vec![0.0; groups];
        profiles.add_scores(0, &[5, 9999], &[1.0, 1.0], &mut scores);
        assert!(scores.iter().enumerate().all(|(cluster, &score)| (score > 0.0) == (cluster == 1)));
    }
}

#[test]
fn refinement_empties_no_cluster() {
    let start: Vec<_> = (0..40).map(|row| Some(if row == 0 { 2 } else { row % 2 })).collect();
    let found = Profiles::refine(&[block(40, 2, false)], &start, None, &context()).unwrap().1;
    assert!(labels::members(&found).iter().all(|rows| !rows.is_empty()));
    assert_eq!(labels::count(&found), 3);
}

#[test]
fn saved_profiles_are_plain_and_checked() {
    for groups in [2, 11] {
        let clusters: Vec<_> = (0..220).map(|row| Some(row % groups)).collect();
        let (profiles, _) = Profiles::fit(&[block(220, groups, true)], &clusters, None).unwrap();
        let saved = serde_json::to_string(&profiles).unwrap();
        let loaded: Profiles = serde_json::from_str(&saved).unwrap();
        let scores = |profiles: &Profiles| {
            let mut scores = vec![0.0; groups];
            profiles.add_scores(0, &[0, 6, 60], &[1.0, 0.5, 0.25], &mut scores);
            scores
        };
        assert_eq!(scores(&loaded), scores(&profiles));
    }
    let load = |k: usize, holders: &str| {
        serde_json::from_str::<Profiles>(&format!(r#"{{"k":{k},"blocks":[[{holders}]]}}"#))
    };
    assert!(load(2, "[[0,0.5],[1,0.5]]").is_ok() && load(0, "[]").is_err());
    for holders in ["[[2,0.5]]", "[[0,-0.5]]", "[[1,0.5],[1,0.5]]"] {
        assert!(load(2, holders).is_err(), "{holders}");
    }
}

#[test]
fn bad_input_is_refused() {
    assert!(Profiles::refine(&[block(4, 2, true)], &[None; 4], None, &context()).is_err());
    assert!(Profiles::refine(&[block(4, 2, true)], &[Some(0); 5], None, &context()).is_err());
}
