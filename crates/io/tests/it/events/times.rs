//! The order of a log's events, as exports and spreadsheets write their times.

use std::path::Path;

use seqlore_io::{Data, Options, Result};

use super::{LOG, log};
use crate::{assert_refused, assert_rows, options, rows, with_file, worded};

/// Reads `text` as new data for a model of `earlier`.
pub(super) fn read_like(earlier: &Data, text: &str) -> Result<Vec<String>> {
    let options = Options { like: Some(earlier.layout.clone()), ..Options::default() };
    with_file("b.csv", text, |path| Ok(rows(&seqlore_io::read(&[path], &options)?)))
}

#[test]
fn a_date_and_a_clock_are_one_time() {
    let body = "1,a,14/01/2026,08:00\n1,b,13/01/2026,19:00\n1,c,13/01/2026,09:00\n";
    let twins = format!("c,e,Start date,Start time\n{body}");
    for time in ["start_date", "start_time", "start_time,start_date", "3,4"] {
        let data = assert_rows("a.csv", &twins, &format!("case=c event=e time={time}"), &["c|b|a"]);
        assert!(data.columns.is_empty());
    }
    let strangers = format!("c,e,on,at\n{body}");
    let by = |time: &str| format!("case=c event=e time={time}");
    assert_refused("a.csv", &strangers, &by("on"), &["--time on,at", "--time on,none"]);
    assert_refused("a.csv", &strangers, &by("at"), &["--time on,at", "--time none,at"]);
    assert_rows("a.csv", &strangers, &by("on,at"), &["c|b|a"]);
    assert_rows("a.csv", &strangers, &by("on,none ties=keep"), &["b|c|a"]);
    assert_rows("a.csv", &strangers, &by("none,at"), &["a|c|b"]);
    assert_refused("a.csv", &strangers, &by("on,e"), &["line 2"]);
    assert_refused("a.csv", &strangers, &by("on,tiem"), &["tiem"]);
    assert_rows("a.csv", "c,e,d,h\n1,a,20260102,5\n1,b,20260101,235959\n", &by("d,h"), &["b|a"]);
    assert_rows("a.csv", "c,e,born,t\n1,a,1990-01-01,9:00\n1,b,1990-01-01,8:00\n", LOG, &["b|a"]);
    assert_refused("a.csv", log(&["23:50", "00:10"]), LOG, &["midnight", "--time none"]);
}

#[test]
fn a_log_out_of_order_needs_its_time() {
    let text =
        "case,activity,Created\n1,a,2026-01-02 08:00\n2,a,2026-01-01 08:00\n1,b,2026-01-01 09:00\n";
    let flags = "case=case event=activity";
    assert_refused("a.csv", text, "", &["--time Created"]);
    assert_refused("a.csv", text, flags, &["case \"1\"", "--time Created", "--time none"]);
    assert_rows("a.csv", text, &format!("{flags} time=none"), &["a|b", "a"]);
    assert_rows("a.csv", text.replace("01-01 09", "01-03 09"), flags, &["a|b", "a"]);
    let with_due = "c,e,due,at\n1,a,2026-05-01,2026-01-01\n1,b,2026-04-01,2026-01-02\n";
    assert_rows("a.csv", with_due, "case=c event=e", &["a|b"]);
}

#[test]
fn ties_in_a_newest_first_log_are_asked_about() {
    let text = log(&["2026-01-03", "2026-01-02", "2026-01-02"]);
    assert_refused("a.csv", &text, LOG, &["--ties reverse", "--ties keep"]);
    assert_rows("a.csv", &text, &format!("{LOG} ties=keep"), &["b|c|a"]);
    let data = assert_rows("a.csv", &text, &format!("{LOG} ties=reverse"), &["c|b|a"]);
    assert_eq!(read_like(&data, &log(&["2", "2"])).unwrap(), ["b|a"]);
    assert_eq!(read_like(&data, &log(&["1", "2", "2"])).unwrap(), ["a|b|c"]);
}

#[test]
fn packed_dates_zone_names_and_joined_clocks_sort() {
    for times in [
        ["15032026", "28012026", "03022026"],
        ["3152026", "12282025", "2032026"],
        ["15032026 1000", "28012026 1000", "03022026 1000"],
        ["25.10.2026 02:10 CET", "25.10.2026 02:20 CEST", "25.10.2026 00:30 UTC"],
        ["2026-01-02 09:00 IST", "2026-01-01 09:00 IST", "2026-01-01 10:00 IST"],
        ["06SEP2026:19:00:00", "17FEB26:22:00:00", "06SEP2026:09:00:00.5"],
        ["10/Oct/2000:13:55:36 -0700", "10/Oct/2000:13:55:36 +0000", "Oct 10 14:00:00 GMT 2000"],
        ["01.2026", "11.2025", "12.2025"],
        ["2026.11", "2026.9", "2026.10"],
        ["2026.11", "2026.09", "2026.1"],
        ["20/07/80", "15/03/62", "01/09/68"],
    ] {
        assert_rows("a.csv", log(&times), LOG, &["b|c|a"]);
    }
    for (times, question, answer) in [
        (["15/03/25", "15/03/62"], "--first-year", "first-year=1960"),
        (["2026-01-01 09:00 CST", "2026-01-01 10:00 IST"], "--zones", "zones=CST=-06:00,IST=+0530"),
        (["030226", "280126"], "--dates", "dates=dmy"),
        (["280126", "030226"], "--unit number", "unit=number"),
        (["13/02/2026", "2026-03-02"], "--mixed-dates", "mixed-dates=swap"),
    ] {
        assert_refused("a.csv", log(&times), LOG, &[question]);
        assert_rows("a.csv", log(&times), &format!("{LOG} {answer}"), &["b|a"]);
    }
}

#[test]
fn a_model_remembers_the_order_of_day_and_month() {
    let data = assert_rows("a.csv", log(&["13/01/2026"]), LOG, &["a"]);
    assert_eq!(read_like(&data, &log(&["01/02/2026", "02/01/2026"])).unwrap(), ["b|a"]);
}

#[test]
fn a_workbooks_cells_are_read_as_they_show() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workbooks/typed.xlsx");
    let read =
        |flags: &str| seqlore_io::read(&[&path], &options(&format!("case=c event=e {flags}")));
    let data = read("time=time").unwrap();
    assert_eq!((&data.ids[0], rows(&data)), ("00007", vec!["b|c|a".to_owned()]));
    assert!(read("time=swapped,none").map_err(worded).unwrap_err().contains("--mixed-dates"));
    assert_eq!(rows(&read("time=swapped,none mixed-dates=swap").unwrap()), ["b|c|a"]);
    assert_eq!(rows(&read("time=swapped,none mixed-dates=keep").unwrap()), ["c|a|b"]);
    let formulas = seqlore_io::read(&[&path], &options("states=m1..m2")).unwrap_err();
    assert!(formulas.to_string().contains("without their results"));
}

#[test]
fn an_xes_key_that_never_occurs_is_refused() {
    let text = r#"<log><trace><string key="who" value="x"/>
        <event><string key="concept:name" value="a"/><int key="n" value="1"/></event></trace></log>"#;
    assert_rows("a.xes", text, "id=who time=n", &["a"]);
    for flag in ["id=n", "label=nope", "time=who"] {
        assert_refused("a.xes", text, flag, &[&format!("--{}", flag.split('=').next().unwrap())]);
    }
}
