//! Click paths, totals, shuffled columns and typed marks: the clean file's rows, or a question.

use crate::{assert_refused, assert_rows, read, rows};

const PAGES: [&str; 5] = ["Home", "Product page", "Cart", "Add-to-cart", "Paid search"];

/// A table of ten people, of whom `middle` comes after the fifth and `last` at the end.
fn panel(middle: &str, last: &str) -> String {
    let row = |id: usize| format!("{id},{},2,{}\n", ["x", "y"][id % 2], ["a,a,b", "b,a,a"][id % 2]);
    let part = |ids: std::ops::Range<usize>| ids.map(row).collect::<String>();
    format!("id,group,w,m1,m2,m3\n{}{middle}{}{last}", part(0..5), part(5..10))
}

const PANEL: &str = "id=id label=group weight=w states=m1..m3";

pub(crate) fn column(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let row = |cell: &str| format!("\"{cell}\"\n");
    "s\n".to_owned() + &cells.into_iter().map(|cell| row(cell.as_ref())).collect::<String>()
}

#[test]
fn names_with_spaces_stay_whole_between_any_mark() {
    use rand::RngExt;

    let mut rng = seqlore_core::Context::seeded(1).rng();
    for (count, longest) in [(10, 7), (100, 3), (100, 20), (1000, 20)] {
        let mut path = |_| -> Vec<&str> {
            (0..rng.random_range(1..=longest)).map(|_| PAGES[rng.random_range(0..5)]).collect()
        };
        let paths: Vec<Vec<&str>> = (0..count).map(&mut path).collect();
        let joined = |mark: &str| paths.iter().map(|path| path.join(mark)).collect::<Vec<_>>();
        for mark in [" > ", " -> ", " | ", " → ", " » ", ">>", " >> ", " / ", " :: ", ", ", "\n"]
        {
            let data = read("a.csv", column(joined(mark)), "sequence=s").unwrap();
            assert!(rows(&data) == joined("|"), "{count} rows with {mark:?}");
        }
        let lines = read("a.txt", joined(" > ").join("\n"), "").unwrap();
        assert!(rows(&lines) == joined("|"), "{count} lines");
    }
}

#[test]
fn words_are_not_cut_into_letters() {
    let paths = column(["home/search/cart", "home/help", "home/search/search"]);
    let expected = ["home|search|cart", "home|help", "home|search|search"];
    assert_rows("a.csv", &paths, "sequence=s", &expected);
    assert_refused("a.csv", paths.replace('/', "_"), "sequence=s", &["--split _"]);
    let steps = column(["home", "search", "home", "cart"]);
    assert_refused("a.csv", steps, "sequence=s", &["--split spaces"]);
    for letters in [["acdeh", "abdeg", "acdeh", "acdeh"], ["MKVLE", "MKVLE", "ACDW", "ACDW"]] {
        assert_eq!(read("a.csv", column(letters), "sequence=s").unwrap().sequences[0].len(), 5);
    }
}

#[test]
fn a_mark_in_prose_or_among_tokens_is_a_token() {
    let prose =
        column(["so it is, so it was", "it is > it was so", "so it was so, it is so", "is it so"]);
    assert_eq!(read("a.csv", prose, "sequence=s").unwrap().sequences[1].len(), 6);
    assert_rows("a.txt", "a > b a\n> a b\nb a > > a\n", "", &["a|>|b|a", ">|a|b", "b|a|>|>|a"]);
}

#[test]
fn totals_footers_and_a_second_header_are_passed_over() {
    let clean = rows(&read("a.csv", panel("", ""), PANEL).unwrap());
    let second = panel("", "").replacen('\n', "\nPerson,Group,Weight,In May,In June,In July\n", 1);
    for text in [
        panel("", "Summe,,7,,,\n"),
        panel("", ",Total,20,,,\n"),
        panel("", ",,20,,,\n"),
        panel("", "Yhteensä,,20,,,\n"),
        panel("", "Total (n=10),,20,10,10,10\n"),
        panel("Oslo Total,,10,5,5,5\n", "Rome Total,,10,5,5,5\nGrand Total,,20,,,\n"),
        panel("", "Source: staff records\nExported 2.1.2024,,,,,\n"),
        second,
    ] {
        let data = read("a.csv", &text, PANEL).unwrap();
        assert!(
            rows(&data) == clean && data.notes[0].to_string().contains("passed over"),
            "{text}"
        );
    }
}

#[test]
fn a_row_that_may_be_a_sequence_is_kept_or_asked_about() {
    let count = |last: &str, flag: &str| {
        read("a.csv", panel("", last), &format!("{PANEL} {flag}")).unwrap().sequences.len()
    };
    for last in ["11,,2,,,\n", "E1,,2,,,\n", "NA,x,2,,,\n", "11,total,2,,,\n", "11,x,2,c,c,c\n"] {
        assert_eq!(count(last, ""), 11, "{last}");
    }
    assert_refused("a.csv", panel("", "Mean,,2,,,\n"), PANEL, &["line 12", "--stray-rows"]);
    assert_eq!(count("Mean,,2,,,\n", "stray-rows=drop"), 10);
    assert_eq!(count("Total,,2,,,\n", "stray-rows=keep"), 11);
    assert_rows(
        "a.csv",
        "id,y,s\n1,x,a b\n2,x,a\n3,x,b\nNA,,\n",
        "sequence=s",
        &["a|b", "a", "b", ""],
    );
    let codes = "id,m1,m2\n1,0,1\n2,1,0\n3,0,1\n4,0,0\nTotal,1,2\n";
    assert_rows("a.csv", codes, "states=m1..m2", &["0|1", "1|0", "0|1", "0|0"]);
}

#[test]
fn a_series_is_read_in_order_of_time() {
    let read_as = |header: &str, range: &str, expected: &str| {
        let text = format!("{header}\na,b,c,d\n");
        assert_rows("a.csv", text, &format!("states={range}"), &[expected]);
    };
    read_as("m4,m3,m2,m1", "m1..m4", "d|c|b|a");
    read_as("t1,t10,t11,t2", "t1..t11", "a|d|b|c");
    read_as("Apr,Feb,Jan,Mar", "Jan..Apr", "c|b|d|a");
    read_as("01/2025,02/2025,11/2024,12/2024", "11/2024..02/2025", "c|d|a|b");
    read_as("m1,city,m2,m3", "m1..m3", "a|c|d");
    read_as("m1,m2,m3,Total", "m1..", "a|b|c");
    read_as("w,x,y,z", "z,w", "d|a");
    for (header, range) in [
        ("Nov,Dec,Jan,Feb", "Nov..Feb"),
        ("Nov.99,Dec.99,Jan.00,Feb.00", "1..4"),
        ("h22,h23,h0,h1", "h22..h1"),
        ("t-3,t-2,t-1,t0", "t-3..t0"),
        ("lag4,lag3,lag2,lag1", "lag4..lag1"),
        ("0.25,0.5,0.75,1.0", "0.25..1.0"),
        ("Jan,Fév,Avr,Mai", "Jan..Mai"),
    ] {
        read_as(header, range, "a|b|c|d");
    }
    assert_rows("a.csv", "m1,,m2\na,,b\n", "states=1..3", &["a|b"]);
}

#[test]
fn doubtful_columns_are_asked_about() {
    assert_refused("a.csv", "m3,m2,m1\na,b,c\n", "states=1.. header=true", &["--states m1..m3"]);
    assert_refused("a.csv", "m1,m2,m3\na,b,c\n", "states=m3..m1", &["swap them"]);
    assert_refused("a.csv", "t1,t10,t2\na,b,c\n", "states=t1..t2", &["not in order"]);
    assert_refused("a.csv", "m1,p1,m2\na,a,b\n", "states=m1..m2", &["--states m1,m2", "1,2,3"]);
    assert_refused("a.csv", panel("", ""), "label=gruop", &["did you mean \"group\""]);
}

#[test]
fn typed_marks_and_near_spellings_are_merged_or_asked_about() {
    let wide = |cells: &str| format!("t1,t2,t3\n{cells}\n");
    assert_refused("a.csv", wide("home,n.a.,-"), "", &["--missing - --missing n.a."]);
    assert_refused("a.csv", wide("A,B,-"), "", &["--missing -"]);
    assert_rows("a.csv", wide("A,B,-"), "missing=-", &["A|B"]);
    for names in ["+,0,-", "A,-,C", "Na,Cl,K", "1-2,12,A-"] {
        assert_rows("a.csv", wide(names), "", &[&names.replace(',', "|")]);
    }
    let twins = wide("part-time,Part time,part_time");
    assert_refused("a.csv", &twins, "", &["--letter-case merge"]);
    assert_rows("a.csv", &twins, "letter-case=merge", &["part_time|part_time|part_time"]);
    assert_refused("a.txt", "ill\ta b\n?\tb a\n", "", &["--missing ?"]);
    let labels = read("a.txt", "1\ta b\n1.0\ta\n2.0\tb\n", "").unwrap().labels.unwrap();
    assert_eq!((labels.known().1, labels.classes), (vec![0, 0, 1], vec!["1".into(), "2.0".into()]));
}

#[test]
fn a_header_above_two_columns_is_no_row() {
    let body = "x\ta b\ny\tb a\n".repeat(3);
    assert_refused("a.tsv", format!("group\tsequence\n{body}"), "", &["--sequence sequence"]);
    assert_refused("a.txt", format!("id\tpath\n{body}"), "split=spaces", &["--id id"]);
    assert_refused("a.txt", format!("cohort\tjourney\n{body}"), "", &["--header"]);
    assert_eq!(read("a.txt", format!("z\ta\n{body}"), "").unwrap().sequences.len(), 7);
}

#[test]
fn guarded_cells_read_back() {
    let data = assert_rows(
        "a.csv",
        "y,s,z\n'+ve,'+a -b,'=1\n",
        "label=y sequence=s split=spaces",
        &["+a|-b"],
    );
    assert_eq!((data.labels.unwrap().name(0), &data.columns[0].values[0]), ("+ve", "=1"));
}
