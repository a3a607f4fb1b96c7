//! A reading is taken only if it fits: files that resemble another kind give their rows or a question.

use seqlore_io::{Input, read_from};

use crate::untidy::column;
use crate::{assert_refused, assert_rows, options, read, rows, worded};

const LOG: &str = "case=c event=e time=t";
const SPELLS: &str = "id=id begin=b end=e event=s";

/// One case, whose events are `a`, `b` and so on.
fn log(times: &[&str]) -> String {
    let row = |(time, event)| format!("1,{event},\"{time}\"\n");
    "c,e,t\n".to_owned() + &times.iter().zip('a'..).map(row).collect::<String>()
}

#[test]
fn words_of_any_script_are_not_cut_into_characters() {
    for [home, find, pay] in
        [["HOME", "SEARCH", "PAY"], ["дом", "поиск", "оплата"], ["首页", "搜索", "付款单"]]
    {
        let paths = [[home, find, pay], [home, pay, pay], [find, home, find], [pay, find, home]];
        let joined = |mark| paths.map(|path| path.join(mark));
        for mark in ["/", "::", "、", "||", "==>"] {
            let data = read("a.csv", column(joined(mark)), "sequence=s").map_err(worded).unwrap();
            assert_eq!(rows(&data), joined("|"), "{mark}");
        }
        for mark in ["_", "+", "·", "\\"] {
            assert_refused(
                "a.csv",
                column(joined(mark)),
                "sequence=s",
                &[&format!("--split {mark}")],
            );
        }
        assert_refused(
            "a.csv",
            column([home, find, pay, home, pay]),
            "sequence=s",
            &["--split spaces"],
        );
    }
    let humps = column(["HomeSearchPay", "HomePayPay", "SearchHomeSearch", "PaySearchHome"]);
    assert_refused("a.csv", humps, "sequence=s", &["--split chars"]);
}

#[test]
fn rows_and_files_with_another_separator_are_asked_about() {
    assert_refused("a.txt", "a b c\nb c a\na a c\nc>b>a\n", "", &["--split >"]);
    assert_refused("a.txt", "a b c\nb c a\ncba\n", "", &["--split chars"]);
    for [first, second] in
        [["a b\nb a\n", "x>y\ny>x\n"], ["ab\nba\n", "x y\ny x\n"], ["a*2 b*1\n", "x y\n"]]
    {
        let files = [first, second].map(|text| Input::stream("a.txt", text.as_bytes()));
        assert!(read_from(files, &options("")).unwrap_err().is_question(), "{second}");
    }
}

#[test]
fn numbers_that_do_not_act_as_run_lengths_are_asked_about() {
    for text in ["A*02 B*07\nA*01 B*08\n", "A*2 B*7\nA*24 B*44\n", "(1,2)-(1,3)\n(4,1)\n"] {
        assert_refused("a.txt", text, "", &["--runs", "--no-runs"]);
    }
    assert_rows("a.txt", "A*2 B*7\nA*24 B*44\n", "runs=false", &["A*2|B*7", "A*24|B*44"]);
}

#[test]
fn lists_in_any_brackets_give_their_items() {
    for (open, close) in [("{", "}"), ("(", ")"), ("<", ">"), ("⟨", "⟩")] {
        let cells = ["at home,work", "work"].map(|cell| format!("{open}{cell}{close}"));
        assert_rows("a.csv", column(cells), "sequence=s", &["at home|work", "work"]);
    }
    assert_rows("a.txt", "((.))\n(...)\n", "", &["(|(|.|)|)", "(|.|.|.|)"]);
    for nested in ["[[2, 1], [3]]", "[('2', '1'), ('3',)]", "<{2 1} {3}>"] {
        assert_refused("a.csv", column([nested]), "sequence=s", &["line 2", "--itemsets join"]);
        assert_rows("a.csv", column([nested]), "sequence=s itemsets=join", &["1+2|3"]);
    }
    assert_refused("a.csv", column(["{a,b},{c}", "{c},{a,c}"]), "sequence=s", &["--itemsets"]);
    assert_refused("a.csv", column(["[{'page': 'a'}]"]), "sequence=s", &["objects"]);
}

#[test]
fn cells_that_a_spreadsheet_changed_are_asked_about() {
    for cells in
        [["1121", "1.12211E+15"], ["1-2-3-1", "2003-01-02"], ["1-2-3", "2-Jan"], ["a-b", "#NAME?"]]
    {
        assert_refused("a.csv", column(cells), "sequence=s", &[cells[1]]);
    }
    for state in ["#SPILL!", "#¿NOMBRE?", "#Н/Д", "Err:502", "#####", "2-Sep"] {
        assert_refused(
            "a.csv",
            format!("t1,t2,t3\nTP53,{state},BRCA1\n"),
            "",
            &[state, "--missing"],
        );
    }
    assert_refused("a.csv", log(&["1.70671E+12"]), LOG, &["line 2", "rounded"]);
    assert_refused("a.csv", "c,e,t\n1.23457E+15,a,1\n", LOG, &["rounded"]);
    assert_rows("a.csv", "t1,t2\n#FFF,#1\n", "", &["#FFF|#1"]);
}

#[test]
fn other_formats_of_sequences_are_read_or_named() {
    assert_rows("a.txt", "1 -1 2 -2\n2 -1 3 -2\n", "", &["1|2", "2|3"]);
    assert_rows("a.txt", "5[4] -1 6[2] -1 -2 SUtility:6\n", "", &["5|6"]);
    assert!(assert_rows("a.txt", "x\t1 -1 2 -1 -2\n", "", &["1|2"]).labels.is_some());
    assert_refused("a.txt", "1 -1 2 -1\n3 -1\n", "", &["--format spmf"]);
    assert_rows("a.txt", "1 -1 2 -1\n3 -1\n", "format=spmf", &["1|2", "3"]);
    assert_eq!(
        &assert_rows("a.pir", ">P1;one\nfirst of two\nMK\nT*\n", "", &["M|K|T"]).ids[0],
        "one"
    );
    for text in [
        "CLUSTAL W\n\none MKV\n",
        " 2 12\none   MKVLAAGIV-KL\ntwo   MKVLSAGIVAKL\n",
        ">r\n40 38 40\n",
        ">r\nhome search\n",
        ">r\nGCAU\n(..)\n",
    ] {
        assert!(read("a.txt", text, "").is_err(), "{text}");
    }
}

#[test]
fn comments_are_passed_over_and_a_second_table_is_asked_about() {
    let commented = "# Visits\n#\nv1\t1\ta;b\nv2\t2\tb\n";
    assert!(
        assert_rows("a.tsv", commented, "sequence=3", &["a|b", "b"]).notes[0]
            .to_string()
            .ends_with(": 2")
    );
    let first = "s,n,k\na>b,1,x\nb>a,2,x\nb,3,x\na,4,x\n\n";
    for second in ["Day,Visits\n1/1/24,50\n", "Day,Visits,\n1/1/24,50,\n"] {
        assert_refused(
            "a.csv",
            format!("{first}{second}"),
            "sequence=s",
            &["line 7", "--stray-rows"],
        );
        assert_rows(
            "a.csv",
            format!("{first}{second}"),
            "sequence=s stray-rows=drop",
            &["a|b", "b|a", "b", "a"],
        );
    }
}

#[test]
fn a_hint_has_been_tried() {
    let hint = |text: &str| {
        let error = read("a.csv", text, "").map(|data| rows(&data)).unwrap_err();
        Vec::from_iter(error.hint().iter().map(ToString::to_string)).join(" ")
    };
    let counter = "who,Sequence,mood\nana,1,keen\nana,2,idle\nbo,1,idle\nbo,2,keen\n";
    assert_eq!(hint(counter), r#"case="who" event="mood" time="Sequence""#);
    let spells = "shop,owner,start,end\nn,chain,2001,2004\nn,coop,2004,2006\n";
    assert_eq!(hint(spells), r#"id="shop" begin="start" end="end" event="owner""#);
    assert_eq!(hint("v1,land,list,pay\nv2,land,pay\nv3,land,list,list,pay\n"), "");
    assert_eq!(hint(&"early,a b a\nlate,b a b b\n".repeat(3)), "sequence=2");
    assert_eq!(hint("id,name,town\n1,Ann Lee,Oslo\n2,Bo,Rome\n3,Cy,Bern\n"), "");
}

#[test]
fn quarters_weeks_and_other_spellings_of_times_sort() {
    for times in [
        ["2024Q2", "2023Q4", "2024-Q1"],
        ["Q2 2024", "Q4 2023", "Q1 2024"],
        ["2021-W02", "2020-W53", "2021-W01"],
        ["20240305-09:15:07:312", "20240305-09:15:07:8", "20240305-09:15:07:45"],
        ["2024年10月1日", "2024年1月31日", "2024年2月3日"],
        ["2024-01-02 00:01", "2024-01-01 23:59", "2024-01-01 24:00"],
        ["2024-01-01 9:30 GMT-1", "2024-01-01 10:00 GMT+2", "2024-01-01 10:00 GMT+1"],
        ["02.03.24", "28.01.24", "15.02.24"],
    ] {
        assert_rows("a.csv", log(&times), LOG, &["b|c|a"]);
    }
    let year_first = log(&["24/02/01", "24/01/26", "24/01/28"]);
    assert_refused("a.csv", &year_first, LOG, &["line 2", "--dates dmy", "--dates ymd"]);
    assert_rows("a.csv", &year_first, &format!("{LOG} dates=ymd"), &["b|c|a"]);
    let slip = Vec::from_iter((13..31).map(|day| format!("{day}/02/24")));
    assert_refused(
        "a.csv",
        log(&Vec::from_iter(slip.iter().map(String::as_str))),
        LOG,
        &["30/02/24"],
    );
    let odd = log(&["Feb-24", "Nov-23", "Jan-24"]);
    assert_refused("a.csv", &odd, LOG, &["--time-format"]);
    assert_rows("a.csv", &odd, &format!("{LOG} time-format=%b-%y"), &["b|c|a"]);
}

#[test]
fn spells_are_counted_in_their_own_periods_and_days() {
    for [one, two, three] in [
        ["2023Q4", "2024Q1", "2024Q2"],
        ["2020-W52", "2020-W53", "2021-W01"],
        ["2023-01-01T00:00:00Z", "2023-02-01T00:00:00Z", "2023-03-01T00:00:00Z"],
        ["2023-03-01T00:00+01:00", "2023-04-01T00:00+02:00", "2023-05-01T00:00+02:00"],
    ] {
        assert_rows(
            "a.csv",
            format!("id,b,e,s\n1,{one},{two},x\n1,{three},{three},y\n"),
            SPELLS,
            &["x|x|y"],
        );
    }
    assert_refused(
        "a.csv",
        "id,b,e,s\n1,45292,45351,x\n",
        &format!("{SPELLS} unit=month"),
        &["plain numbers"],
    );
}

#[test]
fn lifecycle_events_pair_in_order_of_time() {
    let stages = |rows: &str| format!("c,e,t,phase\n1,{}\n", rows.replace(' ', "\n1,"));
    let given = format!("{LOG} lifecycle=phase");
    assert_rows(
        "a.csv",
        stages("a,1,start a,2,abort b,3,end a,4,start a,5,end"),
        &given,
        &["a|b|a"],
    );
    assert_rows("a.csv", stages("a,1,end b,2,end a,3,start"), &given, &["a|b|a"]);
    assert_rows("a.csv", stages("a,1,end a,1,start"), &given, &["a"]);
    let all = |stage: &str, time: usize| {
        String::from_iter((0..1500).map(|case| format!("{case},a,{time},{stage}\n")))
    };
    let starts_first = format!("c,e,t,phase\n{}{}", all("start", 1), all("complete", 2));
    assert_rows("a.csv", starts_first, LOG, &["a"; 1500]);
}

#[test]
fn events_join_their_columns_and_their_times() {
    let text = "c,e,t,who\n1,tea,1,x\n1,jam,1,y\n1,rye,2,x\n";
    assert_rows("a.csv", text, "case=c event=e,who time=t", &["tea+x|jam+y|rye+x"]);
    assert_rows("a.csv", text, &format!("{LOG} itemsets=join"), &["jam+tea|rye"]);
    assert_refused("a.csv", text, "case=c event=e itemsets=join", &["--time"]);
}

#[test]
fn xes_follows_its_declarations() {
    let xes = |head: &str, events: &str| format!("<log>{head}<trace>{events}</trace></log>");
    let event =
        r#"<event><string key="task" value="ask"/><string key="by whom" value="x"/></event>"#;
    let global = r#"<global scope="event"><string key="concept:name" value="other"/></global>"#;
    assert_rows("a.xes", xes(global, event), "", &["other"]);
    let classifiers =
        r#"<classifier name="Task" keys="task"/><classifier name="Both" keys="task 'by whom'"/>"#;
    assert_rows("a.xes", xes(classifiers, event), "", &["ask"]);
    assert_rows("a.xes", xes(classifiers, event), "event=Both", &["ask+x"]);
    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><log><trace><event>\
        <string key='concept:name' value='pr\xfcfen'/></event></trace></log>";
    assert_rows("a.xes", latin, "", &["prüfen"]);
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    for flag in ["unit=month", "ties=keep", "dates=dmy", "sheet=one", "until=3", "all-events"] {
        let name = flag.split('=').next().unwrap();
        assert_refused("a.txt", "a b\n", &format!("format=lines {flag}"), &[name]);
        assert_refused("a.csv", "t1,t2\na,b\n", flag, &[name]);
    }
}

#[test]
fn codes_that_are_run_together_are_asked_about() {
    let codes = column(["010203", "0203", "030101"]);
    assert_refused("a.csv", &codes, "sequence=s", &["--split chars:2", "--split chars "]);
    assert_refused("a.txt", "010203\n", "", &["--split chars:2"]);
    assert_refused("a.txt", "101102205\n205101\n102102101205\n", "", &["--split chars:3"]);
    assert_rows("a.csv", &codes, "sequence=s split=chars:2", &["01|02|03", "02|03", "03|01|01"]);
    assert_refused("a.txt", "0102\n102\n", "split=chars:2", &["line 2"]);
    for text in [
        "000011112222\n001111222222\n",
        "ACGTACGT\nACGTACGA\n",
        "010101\n1010\n",
        "222342\n414121\n513123\n",
    ] {
        let data = read("a.txt", text, "").unwrap();
        assert!(data.alphabet.tokens().iter().all(|token| token.len() == 1), "{text}");
    }
}

#[test]
fn brackets_in_a_row_hold_simultaneous_items() {
    for cells in [["(a)(c b)", "(b a)"], ["{a},{b,c}", "{a,b}"], ["[a] [b c]", "[a b]"]] {
        assert_refused("a.csv", column(cells), "sequence=s", &["line 2", "--itemsets join"]);
        assert_rows("a.csv", column(cells), "sequence=s itemsets=join", &["a|b+c", "a+b"]);
    }
    assert_rows("a.txt", "[home][cart]\n[pay]\n", "", &["home|cart", "pay"]);
    assert_rows("a.txt", "[a] [b]\n[b] [a]\n", "format=lines", &["[a]|[b]", "[b]|[a]"]);
    let mixed = "a (b c) d\nb a\n(a d) c b\n";
    assert_refused("a.txt", mixed, "", &["--split sets"]);
    assert_rows("a.txt", mixed, "split=sets itemsets=join", &["a|b+c|d", "b|a", "a+d|c|b"]);
    let quoted = "\"at home\" work\nwork \"at home\" work\n";
    assert_refused("a.txt", quoted, "", &["--split sets"]);
    assert_rows("a.txt", quoted, "split=sets", &["at home|work", "work|at home|work"]);
}

#[test]
fn a_list_is_parted_in_one_way() {
    let cells = column(["[at home, work]", "[at home]"]);
    assert_rows("a.csv", cells, "sequence=s", &["at home|work", "at home"]);
    for cell in ["[a; b]", "[a -> b]", "[a|b]", "<a(abc)(ac)d>"] {
        assert_refused("a.csv", column([cell]), "sequence=s", &[cell, "--split list"]);
    }
}

#[test]
fn rows_of_digits_that_a_spreadsheet_took_for_numbers_are_asked_about() {
    for cell in ["37623", "1月2日", "2-janv."] {
        assert_refused("a.csv", column(["1-2-3-1", cell, "3-1"]), "sequence=s", &[cell]);
    }
    assert_refused("a.csv", column(["1,122", "22,111", "211"]), "sequence=s", &["--split"]);
    assert_refused("a.csv", column(["1221", "112211221122112000"]), "sequence=s", &["last digits"]);
}

#[test]
fn lines_with_ids_or_single_tokens_are_asked_about() {
    let named = String::from_iter((0..9).map(|row| format!("u{row}: a b{}\n", " c".repeat(row))));
    assert_refused("a.txt", &named, "", &["--id 1"]);
    let tagged = "The DT\ncat NN\n\nA DT\nrat NN\ntrap NN\n\nA DT\ndog NN\n";
    assert_refused("a.txt", tagged, "", &["blank lines"]);
    assert_refused("a.txt", "__label__x a b\n", "", &["fastText"]);
    assert_refused("a.md", "| s |\n|---|\n| a b |\n", "", &["Markdown"]);
}

#[test]
fn times_in_other_languages_and_counted_waves_sort() {
    for times in [
        ["1 août 2024", "31 janv. 2024", "2 juil. 2024"],
        ["1 de marzo de 2024", "31 de enero de 2024", "2 de febrero de 2024"],
        ["1 марта 2024 г.", "31 Января 2024 г.", "2 февраля 2024 г."],
        ["2024/3/1 下午 01:00", "2024/3/1 上午 12:30", "2024/3/1 上午 11:00"],
        ["13/1/2024 1:00 p.m.", "13/1/2024 9:00 a.m.", "13/1/2024 12:10 p.m."],
        ["01032024101500", "31012024101500", "2022024101500"],
        ["wave 10", "wave 2", "wave 9"],
    ] {
        assert_rows("a.csv", log(&times), LOG, &["b|c|a"]);
    }
    assert_refused("a.csv", log(&["1 jui 2024"]), LOG, &["--time-format"]);
}
