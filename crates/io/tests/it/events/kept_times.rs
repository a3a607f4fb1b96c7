//! The times that travel beside a log's tokens.

use jiff::Timestamp;
use rand::RngExt;
use seqlore_core::{Context, Time, TimeScale};

use super::{LOG, log};
use crate::{assert_refused, read};

/// 2024-01-31 at midnight in UTC.
const DAY: i64 = 1_706_659_200;

/// In nanoseconds.
const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;

/// Each event's start and end, in whole seconds or numbers after `origin`.
#[track_caller]
fn spans(name: &str, text: &str, flags: &str, origin: i64) -> Vec<(i64, i64)> {
    let data = read(name, text, &format!("{flags} keep-times")).unwrap();
    let times = data.times.unwrap();
    assert_eq!(times.ends.len(), data.sequences.token_count());
    let spans = times.starts().iter().zip(&times.ends);
    spans.map(|(start, end)| (start.whole - origin, end.whole - origin)).collect()
}

#[test]
fn times_are_exact_and_kept_only_when_asked_for() {
    for (text, scale, whole, nanos) in [
        ("2024-01-31T01:00:00.000000007+01:00", TimeScale::Utc, DAY, 7),
        ("31.01.2024 02:00 CET", TimeScale::Utc, DAY + 3600, 0),
        ("1969-12-31 23:59:59.5", TimeScale::Local, -1, 500_000_000),
        ("20240131", TimeScale::Local, DAY, 0),
        ("9:30", TimeScale::Clock, 34_200, 0),
        ("-2.25", TimeScale::Number, -3, 750_000_000),
    ] {
        let times =
            read("a.csv", log(&[text]), &format!("{LOG} keep-times")).unwrap().times.unwrap();
        assert_eq!((times.scale, times.starts), (scale, None), "{text}");
        assert_eq!(times.ends, [Time { whole, nanos }], "{text}");
        assert_eq!(read("a.csv", log(&[text]), LOG).unwrap().times, None);
    }
}

#[test]
fn an_open_order_of_day_and_month_matters_to_kept_times() {
    let text = log(&["01/02/2024", "01/03/2024"]);
    assert!(read("a.csv", &text, LOG).is_ok());
    assert_refused("a.csv", &text, &format!("{LOG} keep-times"), &["--dates"]);
}

#[test]
fn times_follow_their_tokens() {
    let text = "c,e,t\n1,b,5\n2,x,1\n1,a,2\n1,NA,3\n1,b,7\n2,y,1\n1,NA,9\n";
    let all = [(2, 2), (3, 3), (5, 5), (7, 7), (1, 1), (1, 1)];
    assert_eq!(spans("a.csv", text, LOG, 0), all);
    let flags = format!("{LOG} gaps=drop collapse itemsets=join");
    assert_eq!(spans("a.csv", text, &flags, 0), [(2, 2), (5, 7), (1, 1)]);
}

#[test]
fn events_have_starts_where_the_log_has_them() {
    let paired = "c,e,t,lifecycle\n1,a,4,complete\n1,a,1,start\n1,b,2,start\n1,c,6,complete\n";
    assert_eq!(spans("a.csv", paired, LOG, 0), [(2, 2), (1, 4), (6, 6)]);

    let both = "c,e,Start Time,End Time\n1,a,1,9\n1,b,2,3\n1,c,10,\n";
    assert_eq!(
        spans("a.csv", both, "case=c event=e time=starttime", 0),
        [(1, 9), (2, 3), (10, 10)]
    );
    let both = both.replace("1,c,10,\n", "");
    assert_eq!(spans("a.csv", &both, "case=c event=e time=endtime", 0), [(2, 3), (1, 9)]);

    let of_case = "c,e,start_t,t\n1,a,0,1\n1,b,0,2\n";
    assert_eq!(spans("a.csv", of_case, LOG, 0), [(1, 1), (2, 2)]);
}

#[test]
fn xes_has_times_unless_an_event_lacks_one() {
    let event =
        |more: &str| format!(r#"<event><string key="concept:name" value="a"/>{more}</event>"#);
    let date =
        |key: &str, clock: &str| format!(r#"<date key="{key}" value="2024-01-31T{clock}"/>"#);
    let events = [
        event(&(date("time:timestamp", "02:01:00+02:00") + &date("start_timestamp", "00:00:10Z"))),
        event(&date("time:timestamp", "00:00:05Z")),
    ];
    let log = |more: &str| format!("<log><trace/><trace>{}{more}</trace></log>", events.concat());
    assert_eq!(spans("a.xes", &log(""), "", DAY), [(5, 5), (10, 60)]);
    let data = read("a.xes", log(&event("")), "keep-times").unwrap();
    assert_eq!(data.times, None);
    assert!(data.notes.iter().any(|note| note.to_string().contains("no times")));
}

/// Many times fall on each day, so most are read from what an earlier one showed of that day.
#[test]
fn random_times_come_back_in_any_spelling() {
    let mut rng = Context::seeded(3).rng();
    for (format, step) in [
        ("%Y-%m-%dT%H:%M:%S%.fZ", 1_000_000),
        ("%d.%m.%Y %H:%M:%S,%3f", 1_000_000),
        ("%-m/%-d/%Y %-I:%M %p", MINUTE),
        ("%d.%m.%Y %-H.%M", MINUTE),
        ("%H:%M:%S %d %b %Y", SECOND),
        ("%d%b%y:%H:%M:%S", SECOND),
        ("%d%b%Y:%H:%M", MINUTE),
        ("%Y%m%dT%H%M%SZ", SECOND),
        ("%d%m%Y%H%M", MINUTE),
        ("%a %b %-d %H:%M:%S +0000 %Y", SECOND),
        ("%Y-%m-%d %H+00:00", 60 * MINUTE),
        ("%d. %m.%Y", 1440 * MINUTE),
    ] {
        let mut nanos = [(); 300].map(|()| rng.random_range(0..20 * 1440 * MINUTE / step) * step);
        let stamp = |nanos: i64| Timestamp::from_nanosecond((DAY * SECOND + nanos).into()).unwrap();
        let rows = nanos.map(|nanos| format!("1,a,\"{}\"\n", stamp(nanos).strftime(format)));
        let data = read("a.csv", format!("c,e,t\n{}", rows.concat()), &format!("{LOG} keep-times"));
        let ends = data.map_err(|error| format!("{format}: {error}")).unwrap().times.unwrap().ends;
        nanos.sort_unstable();
        let found = ends.iter().map(|end| (end.whole - DAY) * SECOND + i64::from(end.nanos));
        assert!(found.eq(nanos), "{format}");
    }
}
