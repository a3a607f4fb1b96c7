//! Files as R, pandas, Stata and spreadsheets write them.

use seqlore_io::{Data, Result};

use crate::{assert_refused, assert_rows, options, read, rows, worded};

const LOG: &str = "case=c event=e time=t";

fn classes(labels: &str, flags: &str) -> Result<Vec<String>> {
    let text = format!("y,s\n{},a b\n", labels.replace(',', ",a b\n"));
    Ok(read("a.csv", text, &format!("label=y sequence=s {flags}"))?.labels.unwrap().classes)
}

fn read_parts(parts: &[&str], flags: &str) -> Result<Data> {
    let folder = tempfile::tempdir().unwrap();
    for (number, text) in parts.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{number}.csv")), text).unwrap();
    }
    seqlore_io::read(&[folder.path()], &options(flags))
}

#[test]
fn marks_of_missing_values_are_empty_cells() {
    for mark in ["NA", "#N/A", "#NV", "NaN", "<NA>", "NULL", ".", "%", "*"] {
        let expected = ["0|(gap)|None", "0"];
        let filled = |text: &str| text.replace('?', mark);
        let wide = filled("id,t1,t2,t3\nNA,0,?,None\n?,0,?,?\n");
        assert!(assert_rows("a.csv", wide, "id=id", &expected).ids.iter().eq(["NA", mark]));
        assert_rows("a.csv", filled("s\n0-?-None\n0-?-?\n"), "sequence=s", &expected);
        let long = filled("c,e,t\n1,0,1\n1,?,2\n1,None,3\n2,0,1\n2,?,2\n");
        assert_rows("a.csv", long, LOG, &expected);
        assert_rows("a.csv", filled("s\nACG\n?\n"), "sequence=s", &["A|C|G", ""]);
        assert_eq!(classes(&filled("ill,?,None"), "").unwrap(), ["None", "ill"]);
    }
    let labelled =
        read("a.csv", "c,e,t,y\n1,a,1,NA\n1,b,2,x\n1,b,3,NA\n", &format!("{LOG} label=y"));
    assert_eq!(labelled.unwrap().labels.unwrap().classes, ["x"]);
}

#[test]
fn a_mark_that_could_be_a_name_is_asked_about() {
    assert!(classes("EU,NA,APAC", "").map_err(worded).unwrap_err().contains("--keep-na"));
    assert_eq!(classes("EU,NA", "keep-na").unwrap(), ["EU", "NA"]);
    assert_eq!(classes("EU,NA", "missing=NA").unwrap(), ["EU"]);
    assert_rows("a.csv", "t1,t2,t3\nEM,FE,NA\n", "", &["EM|FE"]);
    assert_refused("a.csv", "t1,t2,t3\nEU,NA,SA\n", "", &["--keep-na"]);
    assert_refused("a.csv", "t1,t2,t3\n+,*,/\n", "", &["--missing *"]);
    assert_refused("a.csv", "s\nMKNA\nNA\n", "sequence=s", &["--keep-na"]);
    assert_refused("a.txt", "a b a\nb NA NA\n", "", &["--keep-na"]);
    assert_rows("a.txt", "a b a\nb NA NA\n", "missing=NA", &["a|b|a", "b"]);
}

#[test]
fn words_letters_and_fasta_headers_hold_no_marks() {
    assert_rows("a.txt", "x = NULL * 2 .\nThe the .\n", "", &["x|=|NULL|*|2|.", "The|the|."]);
    assert_rows("a.txt", "a b .\nb a .\n", "", &["a|b|.", "b|a|."]);
    let data = assert_rows("a.fa", ">1 HA\nM.K*\n>2 NA\nNA\n", "label=word2", &["M|.|K|*", "N|A"]);
    assert_eq!(data.labels.unwrap().classes, ["HA", "NA"]);
}

#[test]
fn stray_spaces_merge_and_letter_case_is_asked_about() {
    assert_eq!(classes("at work, at  work ,at\u{a0}work", "").unwrap(), ["at work"]);
    assert!(classes("m,M,f", "").map_err(worded).unwrap_err().contains("--letter-case"));
    assert_eq!(classes("Ill,ill", "letter-case=lower").unwrap(), ["ill"]);
    assert_eq!(classes("Aa,AA", "letter-case=keep").unwrap(), ["AA", "Aa"]);
    let log = "c,e,t\n1,Pay  up,1\n1,Pay up,2\n";
    assert_rows("a.csv", log, &format!("{LOG} collapse"), &["Pay up"]);
    let log = format!("{log}2,pay up,1\n");
    assert_refused("a.csv", &log, LOG, &["\"Pay up\" and \"pay up\""]);
    assert_rows("a.csv", &log, &format!("{LOG} letter-case=lower"), &["pay up|pay up", "pay up"]);
    assert_rows("a.csv", "t1,t2\na,A\n", "", &["a|A"]);
}

#[test]
fn a_title_above_lines_is_never_a_row() {
    let (labelled, bare) = ("x\tschool work\n".repeat(3), "school work\n".repeat(3));
    for title in ["Careers\n", "From school to work\n\n", "careers, 2024\n\n"] {
        assert_refused("a.txt", format!("{title}{labelled}"), "", &["--skip 1"]);
    }
    assert_refused("a.txt", format!("Careers\nfirst wave\n{labelled}"), "", &["--skip 2"]);
    assert_refused("a.txt", format!("Careers in 2024\n{bare}"), "", &["--skip 1"]);
    for (first, rest) in
        [("work school\n", &labelled), ("x\t\n", &labelled), ("army jail\n", &bare)]
    {
        assert_eq!(read("a.txt", format!("{first}{rest}"), "").unwrap().sequences.len(), 4);
    }
}

#[test]
fn cases_go_on_in_the_next_file() {
    let parts = ["c,e,t,town\n1,a,1,Oslo\n2,b,5,\n", "c,e,t\n", "town,t,e,c\nRome,4,c,2\n,6,d,3\n"];
    let data = read_parts(&parts, LOG).unwrap();
    assert_eq!(rows(&data), ["a", "c|b", "d"]);
    assert!(data.columns[0].values.iter().eq(["Oslo", "Rome", ""]));
    let spells = ["id,b,e,s\n1,1,1,x\n2,1,2,x\n", "id,b,e,s\n2,3,3,y\n3,1,1,y\n"];
    let data = read_parts(&spells, "id=id begin=b end=e event=s").unwrap();
    assert_eq!(rows(&data), ["x", "x|x|y", "y"]);
}

#[test]
fn logs_that_may_each_number_their_cases_are_asked_about() {
    let parts = ["c,e,t\n1,a,1\n2,b,1\n", "c,e,t\n1,c,2\n2,d,2\n"];
    let with = |flag: &str| read_parts(&parts, &format!("{LOG} {flag}"));
    assert!(with("").map_err(worded).unwrap_err().contains("--cases join"));
    assert_eq!(rows(&with("cases=join").unwrap()), ["a|c", "b|d"]);
    assert_eq!(rows(&with("cases=apart").unwrap()), ["a", "b", "c", "d"]);
    assert_eq!(with("label=file").unwrap().labels.unwrap().known().1, [0, 0, 1, 1]);
}

#[test]
fn row_names_are_ids() {
    let csv = "\"\",\"t1\",\"t2\"\n\"7\",\"a\",\"b\"\n\"9\",\"b\",NA\n";
    let table = &csv[3..];
    for (name, text) in [
        ("a.csv", csv.into()),
        ("a.tsv", table.replace(',', "\t")),
        ("a.txt", table.replace(',', " ")),
    ] {
        assert!(assert_rows(name, text, "", &["a|b", "b"]).ids.iter().eq(["7", "9"]), "{name}");
    }
    assert_refused("a.csv", "id,s\n1,a,b\n2,b,a\n", "sequence=s", &["3 cells"]);
    let expected = ["0|1|1|0", "1|2", "2|2|0"];
    assert_rows("a.csv", ",0,1,2,3\n0,0,1,1.0,0.0\n1,1,2,,\n2,2,2,0.0,\n", "", &expected);
    assert_rows("a.csv", ",0,1,2\n0,0,1,1\n1,1,2,\n2,2,2,0\n", "id=1", &["0|1|1", "1|2", "2|2|0"]);
    assert_rows(
        "a.csv",
        "0,1,2,3\n0,1,1.0,0.0\n1,0,,\n1,1,0.0,\n",
        "",
        &["0|1|1|0", "1|0", "1|1|0"],
    );
}

#[test]
fn a_printed_list_is_its_items() {
    let column = |cells: &[&str]| {
        cells.iter().fold("s\n".to_owned(), |text, cell| {
            text + &format!("\"{}\"\n", cell.replace('"', "\"\""))
        })
    };
    for (cells, expected) in [
        (["['a, b', \"c's\"]", "['d']", "[]"], ["a, b|c's", "d", ""]),
        (["[0, -1]", "[ 2 10]", "[3]"], ["0|-1", "2|10", "3"]),
        (["c(\"a\", \"b c\")", "b c", "NA"], ["a|b c", "b c", ""]),
        (["[CLS] a [SEP]", "[CLS] [SEP]", "[X]"], ["[CLS]|a|[SEP]", "[CLS]|[SEP]", "[X]"]),
    ] {
        assert_rows("a.csv", column(&cells), "sequence=s", &expected);
    }
    assert_refused("a.csv", column(&["[1 2 ... 8 9]"]), "sequence=s", &["NumPy"]);
}

#[test]
fn stata_and_german_months_are_months() {
    assert_rows("a.csv", "c,e,t\n1,b,2020m10\n1,a,2020m9\n", LOG, &["a|b"]);
    assert_rows(
        "a.csv",
        "Feb 93;Mrz 93;Apr 93;Mai 93\na;b;a;#NV\nb;a;b;a\n",
        "",
        &["a|b|a", "b|a|b|a"],
    );
}

#[test]
fn formats_of_other_tools_are_named() {
    assert_refused("a.gb", "LOCUS       X 4 bp\nORIGIN\n 1 acgt\n//\n", "", &["GenBank"]);
    assert_refused("a.dta", "<stata_dta>", "", &["export it as CSV"]);
}

#[test]
fn slips_of_the_hand_or_of_a_formula_are_no_class() {
    for (labels, words) in [("late,late.", "look alike"), ("late,#REF!", "--missing #REF!")] {
        assert!(classes(labels, "").map_err(worded).unwrap_err().contains(words), "{labels}");
    }
}

#[test]
fn columns_out_of_order_are_refused() {
    let under = |header: &str| header.to_owned() + &"\na,b,a\nb,a,b".repeat(2);
    assert_refused("a.csv", under("t1,t10,t2"), "", &["--states t1..t10"]);
    assert_refused("a.csv", under("t3,t2,t1"), "", &["--states t1..t3"]);
    assert_refused(
        "a.csv",
        under("t3,t2,t1"),
        "states=t3..t1",
        &["--states t1..t3", "--states t3,t2,t1"],
    );
    assert_rows("a.csv", "t3,t2,t1\na,b,b\n", "states=t3,t2,t1", &["a|b|b"]);
    let swapped = "a b\tx\nb a\tx\na a b\tx\n";
    assert_refused("a.txt", swapped, "", &["--sequence 1 --label 2"]);
    assert_rows("a.txt", swapped, "sequence=1 label=2 header=false", &["a|b", "b|a", "a|a|b"]);
}

#[test]
fn a_missing_column_is_shown_among_the_real_ones() {
    let text = "Case ID,Activity,Start Time\n1,a,2\n";
    assert_refused("a.csv", text, "case=case event=step", &["\"Case ID\", \"Activity\""]);
}
