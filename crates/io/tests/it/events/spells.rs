//! The unit, start and end of spells.

use super::SPELLS;
use super::times::read_like;
use crate::{assert_refused, assert_rows};

fn spells(rows: &str) -> String {
    format!("id,b,e,s\n{}\n", rows.replace(' ', "\n"))
}

fn with(flags: &str) -> String {
    format!("{SPELLS} {flags}")
}

#[test]
fn a_token_is_the_longest_unit_that_fits() {
    for rows in [
        "1,2025-12-01,2026-01-01,x 1,2026-02-01,2026-02-01,y",
        "1,2025-12-01,2026-02-01,x 1,2026-02-01,2026-03-01,y",
        "1,01.12.2025,31.01.2026,x 1,01.02.2026,28.02.2026,y",
        "1,2025-12-31,2026-01-31,x 1,2026-02-28,2026-02-28,y",
        "1,202512,202601,x 1,202602,202602,y",
        "1,202512,202601.0,x 1,202602,202602.0,y",
        "1,12.2025,01.2026,x 1,02.2026,02.2026,y",
        "1,202552,202601,x 1,202602,202602,y",
        "1,20251231,20260101,x 1,20260102,20260102,y",
        "1,2020-01-01,2021-12-31,x 1,2022-01-01,2022-12-31,y",
    ] {
        assert_rows("a.csv", spells(rows), SPELLS, &["x|x|y"]);
    }
    for rows in [
        "1,2026-01-15,2026-02-15,x 1,2026-03-15,2026-04-15,y 1,2026-05-15,2026-05-15,x",
        "1,2026-01-01,2026-04-01,x 1,2026-07-01,2026-10-01,y 1,2027-01-01,2027-01-01,x",
        "1,2026-01-06,2026-01-19,x 1,2026-01-20,2026-02-02,y 1,2026-02-03,2026-02-09,x",
        "1,2020-09-01,2022-08-31,x 1,2022-09-01,2024-08-31,y 1,2024-09-01,2025-08-31,x",
    ] {
        assert_rows("a.csv", spells(rows), SPELLS, &["x|x|y|y|x"]);
    }
}

#[test]
fn a_unit_can_be_given_and_a_model_keeps_it() {
    let ragged = spells("1,2026-01-01,2026-02-10,x 1,2026-02-11,2026-03-31,y");
    let data = assert_rows("a.csv", &ragged, &with("unit=month"), &["x|x|y"]);
    assert_eq!(
        read_like(&data, &spells("1,2020-01-01,2020-12-31,x")).unwrap(),
        [["x"; 12].join("|")]
    );
    assert_rows("a.csv", spells("1,202512,202514,x"), &with("unit=number"), &["x|x|x"]);
    let clocks = spells("1,2026-01-01T08:00,2026-01-02T23:59,x");
    assert_refused("a.csv", &clocks, SPELLS, &["line 2", "--unit day"]);
    assert_rows("a.csv", &clocks, &with("unit=day"), &["x|x"]);
}

#[test]
fn an_open_spell_lasts_until_a_given_time() {
    let numbers = ["", "NA", "99", "9999"].map(|open| (["1", "2", "3"], open, "4"));
    let months = ["999912", "999999"].map(|open| (["202511", "202512", "202601"], open, "202602"));
    let days = ["9999-12-31", "31.12.2999", "0000-00-00"]
        .map(|open| (["2026-01-05", "2026-01-06", "2026-01-07"], open, "2026-01-08"));
    for ([one, two, three], open, until) in numbers.into_iter().chain(months).chain(days) {
        let text = spells(&format!("1,{one},{one},x 1,{two},{open},y 2,{one},{three},x"));
        assert_refused("a.csv", &text, SPELLS, &["line 3", "--until"]);
        assert_rows("a.csv", &text, &with("until=latest"), &["x|y|y", "x|x|x"]);
        assert_rows("a.csv", &text, &with(&format!("until={until}")), &["x|y|y|y", "x|x|x"]);
    }
    assert_rows("a.csv", spells("1,1,,x 1,3,3,y"), &with("until=latest"), &["x|x|y"]);
    assert_refused("a.csv", spells("1,5,,x"), &with("until=2"), &["line 2", "--until"]);
    assert_refused("a.csv", spells("1,5,now,x"), SPELLS, &["line 2", "--missing"]);
}

#[test]
fn late_entrants_keep_their_place_in_time() {
    let panel = spells("1,1,1,x 1,2,2,y 2,2,2,y");
    let data = assert_rows("a.csv", &panel, SPELLS, &["x|y", "(gap)|y"]);
    assert_rows("a.csv", &panel, &with("from=own"), &["x|y", "y"]);
    assert_rows("a.csv", &panel, &with("from=0"), &["(gap)|x|y", "(gap)|(gap)|y"]);
    assert_refused("a.csv", &panel, &with("from=2"), &["line 2", "--from"]);
    let staggered = spells("1,1,1,x 2,2,2,x 3,2,2,y");
    assert_refused("a.csv", &staggered, SPELLS, &["--from own", "--from earliest"]);
    assert_eq!(read_like(&data, &staggered).unwrap(), ["x", "(gap)|x", "(gap)|y"]);
}
