//! Event logs, spells and XES.

mod kept_times;
mod spells;
mod times;

use rand::RngExt;
use seqlore_core::Context;

use crate::{assert_refused, assert_rows, read, rows};

const LOG: &str = "case=c event=e time=t";
const SPELLS: &str = "id=id begin=b end=e event=s";

/// One case, whose events are `a`, `b` and so on.
fn log(times: &[&str]) -> String {
    times
        .iter()
        .zip('a'..)
        .fold("c,e,t\n".into(), |text, (time, event)| text + &format!("NA,{event},\"{time}\"\n"))
}

#[test]
fn events_sort_by_time_in_any_spelling() {
    for times in [
        ["10", "9", "9.5"],
        ["1700000000000000003", "1700000000000000001", "1700000000000000002"],
        ["-0,25", "-1,5", "-1,25"],
        ["2024-01-02", "2023-12-31 23:59", "2024-1-1T0:00:01"],
        ["2024-01-01T00:30:00-01:00", "2024-01-01T02:00:00+0200", "2024-01-01 01:00:00 UTC"],
        ["2024-01-01 00:00:00.1", "2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00,02"],
        ["1/3/2024", "2/1/2024", "13/2/2024"],
        ["3/1/24", "1/2/24", "2/13/24"],
        ["01.03.2024", "02.01.2024 10.30", "13.02.2024"],
        ["1/13/2024 1:00 PM", "1/13/2024 12:30 AM", "1/13/2024 12:30 pm"],
        ["Apr 3rd, 2024", "31-Jan-24", "Thursday, 1 February 2024"],
        [
            "20240102T000000Z",
            "Mon Jan 1 10:00:00 +0100 2024",
            "2024-01-01T12:00+01:00[Europe/Paris]",
        ],
        ["2024-10", "2023-12", "Feb 2024"],
        ["10:00", "9:05", "9:05:01"],
    ] {
        assert_rows("a.csv", log(&times), LOG, &["b|c|a"]);
    }
    assert_rows("a.csv", log(&["2", "1", "2", "1"]), LOG, &["b|d|a|c"]);
}

#[test]
fn doubtful_times_are_asked_about() {
    let doubtful = log(&["01/02/2024", "02/01/2024"]);
    assert_refused("a.csv", &doubtful, LOG, &["line 2", "--dates"]);
    assert_rows("a.csv", &doubtful, &format!("{LOG} dates=dmy"), &["b|a"]);
    assert_rows("a.csv", &doubtful, &format!("{LOG} dates=mdy"), &["a|b"]);
    assert_rows("a.csv", log(&["01/02/2024 10:00", "01/02/2024 09:00"]), LOG, &["b|a"]);
    assert_refused("a.csv", log(&["24-01-02", "23-01-03"]), LOG, &["--dates"]);
    for second in
        ["1/13/2024", "30/02/2024", "", "45000", "2024-01-01T00:00Z", "2024-01-01 10:00 CST"]
    {
        assert_refused("a.csv", log(&["13/1/2024", second]), LOG, &["line 3"]);
    }
}

#[test]
fn start_and_complete_are_one_activity() {
    let text = "c,e,t,kind\n1,a,1,start\n1,b,2,schedule\n1,a,3,COMPLETE\n1,a,4,start\n1,a,5,complete\n1,c,6,start\n";
    assert_rows("a.csv", text, LOG, &["b|a|a|c"]);
    assert_rows("a.csv", text, &format!("{LOG} all-events"), &["a|b|a|a|a|c"]);
}

#[test]
fn columns_that_describe_a_whole_case_travel() {
    let text = "c,e,t,who,town\n7,a,1,x,\n8,a,1,x,Oslo\n7,b,2,y,Rome\n";
    let data = assert_rows("a.csv", text, LOG, &["a|b", "a"]);
    assert_eq!(data.columns.len(), 1);
    assert!(data.description.iter().any(|phrase| phrase.ends_with("within a case: \"who\"")));
    assert!(data.columns[0].values.iter().eq(["Rome", "Oslo"]));
    assert_refused("a.csv", text, &format!("{LOG} label=who"), &["line 4", "one label"]);
    assert_refused("a.csv", "c,e,t\n1,a,1\n,b,2\n", LOG, &["line 3", "case id"]);
}

#[test]
fn spells_expand_to_one_token_a_step() {
    let spells = |rows: &str| format!("id,b,e,s\n{rows}");
    assert_rows("a.csv", spells("1,3,3,y\n1,1,2,x\n1,5,5,x"), SPELLS, &["x|x|y|(gap)|x"]);
    assert_rows("a.csv", spells("1,0,2,x\n1,2,3,y"), SPELLS, &["x|x|y"]);
    assert_rows("a.csv", spells("1,2023-12,2024-01,x\n1,2024-02,2024-02,y"), SPELLS, &["x|x|y"]);
    assert_rows("a.csv", spells("1,2024-02-28,2024-03-01,x"), SPELLS, &["x|x|x"]);
    assert_rows("a.csv", spells("1,1,2,x\n2,1,2,x\n3,1,2,x\nTotal,3,6,"), SPELLS, &["x|x"; 3]);
    assert_refused("a.csv", spells("1,1,2,x\nTotal,1,2,"), SPELLS, &["--stray-rows"]);
    assert_refused("a.csv", spells("1,1,5,x\n1,3,6,y"), SPELLS, &["line 3", "overlaps"]);
    assert_refused("a.csv", spells("1,5,1,x"), SPELLS, &["line 2", "before it begins"]);
    assert_refused("a.csv", spells("1,1,2.5,x"), SPELLS, &["line 2", "whole"]);
}

#[test]
fn xes_reads_only_an_events_own_attributes() {
    let text = r#"<log><global><string key="concept:name" value="no"/></global><trace/>
        <trace><event><string key="concept:name" value="R&amp;D"><string key="concept:name" value="no"/></string>
        <string key="lifecycle:transition" value="start"/></event>
        <event><string value="R&#38;D" key="concept:name"/></event></trace></log>"#;
    assert_rows("a.xes", text, "", &["", "R&D"]);
    assert_refused("a.xes", text, "event=org:resource", &["line 3", "org:resource"]);
}

#[test]
fn many_interleaved_cases_match_a_plain_sort() {
    let mut rng = Context::seeded(4).rng();
    let mut events: Vec<[usize; 3]> =
        (0..90_000).map(|_| [20_000, 9, 5].map(|bound| rng.random_range(0..bound))).collect();
    let lines: Vec<String> =
        events.iter().map(|[case, event, time]| format!("{case},{event},{time}")).collect();
    let data = read("a.csv", format!("c,e,t\n{}", lines.join("\n")), LOG).unwrap();
    let mut found: Vec<(usize, String)> =
        data.ids.iter().map(|id| id.parse().unwrap()).zip(rows(&data)).collect();
    found.sort();
    events.sort_by_key(|&[case, _, time]| (case, time));
    let expected = events.chunk_by(|a, b| a[0] == b[0]).map(|case| {
        (case[0][0], case.iter().map(|event| event[1].to_string()).collect::<Vec<_>>().join("|"))
    });
    assert!(expected.eq(found));
}
