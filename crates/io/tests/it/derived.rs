use seqlore_io::Options;

use crate::{assert_refused, assert_rows, read, rows, with_file};

const LOG: &str = "case,step,at
a,open,2024-01-01 09:00
a,fix,2024-01-01 10:00
a,close,2024-01-04 10:00
b,open,2024-01-02 09:00
b,close,2024-01-02 09:59
";
const COLUMNS: &str = "case=case event=step time=at";

#[test]
fn a_wait_becomes_the_token_of_the_longest_limit_that_it_reaches() {
    let expected = ["open|(wait 1h+)|fix|(wait 2d+)|close", "open|close"];
    let data = assert_rows("log.csv", LOG, &format!("{COLUMNS} long-waits=1h,2days,1w"), &expected);
    assert!(data.times.is_none() && data.alphabet.tokens().is_sorted());

    let like = Options { like: Some(data.layout), ..Options::default() };
    let again = with_file("new.csv", LOG, |path| seqlore_io::read(path, &like));
    assert_eq!(rows(&again.unwrap()), expected);
}

#[test]
fn labels_come_from_the_duration_or_from_an_event() {
    for (flag, expected) in [
        ("label-slower-than=59min", ["slow", "fast"]),
        ("label-slower-than=58min", ["slow", "slow"]),
        ("label-holding=fix", ["with fix", "without fix"]),
    ] {
        let labels = read("log.csv", LOG, &format!("{COLUMNS} {flag}")).unwrap().labels.unwrap();
        assert_eq!([labels.name(0), labels.name(1)], expected, "{flag}");
    }
}

#[test]
fn what_cannot_be_derived_is_refused() {
    assert_refused("log.csv", LOG, &format!("{COLUMNS} label-holding=fox"), &["fox"]);
    assert_refused("log.csv", LOG, &format!("{COLUMNS} long-waits=2"), &["unit"]);
    assert_refused("rows.txt", "a b\nb c\n", "long-waits=2d", &["--long-waits", "--time"]);
    assert!(read("log.csv", LOG, &format!("{COLUMNS} label=step label-holding=fix")).is_err());
}
