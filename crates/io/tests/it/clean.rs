//! Clean files that look untidy: their own rows, or a question.

use crate::untidy::column;
use crate::{assert_refused, assert_rows, read};

const WIDE: &str = "id=id states=t1..t3";
const LOG: &str = "case=c event=e time=t";

#[track_caller]
fn assert_cut(cells: &[&str], mark: &str) {
    let data = read("a.csv", column(cells), "sequence=s").unwrap();
    let rows: Vec<String> =
        data.sequences.iter().map(|row| data.alphabet.join(row, mark)).collect();
    assert_eq!(rows, cells);
    assert!(data.alphabet.tokens().iter().all(|token| !token.contains(mark)));
}

/// Eight rows of `states` with ids from `prefix`, between `first` and `last`.
fn table(first: &str, prefix: &str, states: [&str; 2], last: &str) -> String {
    let row = |id: usize| format!("{prefix}{id},{}\n", states[id % 2]);
    format!("id,t1,t2,t3\n{first}{}{last}", (0..8).map(row).collect::<String>())
}

#[test]
fn gaps_among_letters_are_asked_about() {
    for cells in [["ACG-TACGTA", "ACGTTAC-TA", "ACGTTACGTA"], ["--HHHH--EEE-", "-HHHHH-EE", "EEEE"]]
    {
        assert_refused("a.csv", column(cells), "sequence=s", &["--split chars", "--split -"]);
    }
    assert_refused("a.txt", "GTATTCAC-AT\nCCGA-AGAA-CG\n", "", &["--split chars"]);
    assert_cut(&["P-P-L-LM", "P-L-LM-LMC", "L-LMC"], "-");
    assert_cut(&["school-work", "home-army"], "-");
    assert_cut(&["1-20-300", "4000-5"], "-");
}

#[test]
fn minus_signs_and_marks_inside_every_token_stay() {
    assert_cut(&["-3 -3 -2", "-1 -3", "-2 -.5"], " ");
    assert_cut(&["0|1 1|0 0|0", "0|0 0|0 0|1", "1|1 0|0"], " ");
    assert_cut(&["2-0 0-2", "2-0 1-1 0-0"], " ");
    assert_cut(&["G>C,T>A,G>C", "A>G,T>A"], ",");
}

#[test]
fn a_sign_that_may_be_a_token_is_asked_about() {
    for (cells, flag) in [
        (["x + x", "y + y * y + x", "y + x + y"], "--split  + "),
        (["x / x", "y / y * y / x", "y / x / y"], "--split  / "),
        (["DH AH # K AE T", "DH AH # D AO G", "AH # K AE T"], "--split  # "),
        (["DT NN , DT NN", "PRP VBD , DT NN", "RB , PRP VBD"], "--split ,"),
    ] {
        assert_refused("a.csv", column(cells), "sequence=s", &[flag, "--split spaces"]);
    }
    assert_refused("a.csv", column(["↓←→", "↑→↑↓"]), "sequence=s", &["--split chars"]);
    assert_refused("a.txt", "^>><v\n>v<>v\n", "", &["--split chars"]);
    assert_cut(&["↑>↓>↑", "↓>↓"], ">");
}

#[test]
fn a_first_row_of_rare_states_is_never_dropped() {
    let (words, numbers) = (["a,b,a", "b,b,a"], ["1,2,1", "2,2,1"]);
    for text in [table("pilot,x,y,z\n", "P", words, ""), table("control,7,8,9\n", "P", numbers, "")]
    {
        assert_refused("a.csv", text, WIDE, &["line 2", "--stray-rows"]);
    }
    assert_eq!(read("a.csv", table("P9,x,y,z\n", "P", words, ""), WIDE).unwrap().ids.len(), 9);
    assert_eq!(
        read("a.csv", table(",May,June,July\n", "P", words, ""), WIDE).unwrap().ids.len(),
        8
    );
}

#[test]
fn a_word_for_a_total_does_not_drop_a_row_by_itself() {
    let numbers = ["1,2,1", "2,2,1"];
    let named = |last: &str| format!("id,t1,t2,t3\n{}{last}", "Ain,1,2,1\nVar,2,2,1\n".repeat(2));
    for text in [
        table("", "Ward ", numbers, "Total Hip Unit,2,1,1\n"),
        table("", "", numbers, "Average Joe,2,1,1\n"),
        named("Somme,3,3,3\n"),
        named("Suma,,,\n"),
    ] {
        assert_refused("a.csv", text, WIDE, &["--stray-rows"]);
    }
}

#[test]
fn a_second_series_of_like_states_is_asked_about() {
    let game = "white1,black1,white2\ne4,e5,Nf3\nd4,d5,c4\n";
    for flags in ["states=white1..white2", "states=1..3 header=true"] {
        assert_refused("a.csv", game, flags, &["--states white1,white2", "--states 1,2,3"]);
    }
    assert_rows("a.csv", "job1,pay1,job2\na,100,b\n", "states=job1..job2", &["a|b"]);
    assert_rows("a.csv", "m1,city2,m2,m3\na,Oslo,b,a\n", "states=m1..m3", &["a|b|a"]);
}

#[test]
fn starts_and_ends_that_do_not_pair_up_are_asked_about() {
    let log = "c,e,t,phase\n1,a,1,start\n1,b,2,start\n1,a,3,end\n1,a,4,end\n";
    assert_refused("a.csv", log, LOG, &["--lifecycle 4", "--all-events"]);
    assert_rows("a.csv", log, &format!("{LOG} all-events"), &["a|b|a|a"]);
    assert_rows("a.csv", log, &format!("{LOG} lifecycle=4"), &["b|a|a"]);
}

#[test]
fn case_ids_that_look_alike_are_asked_about() {
    let many: String = (10..2000).map(|id| format!("{id},a,1\n")).collect();
    for (one, other, rest) in [("8", "8.0", ""), ("A1", "a1", ""), ("8", "8.0", &many)] {
        let log = format!("c,e,t\n{one},a,1\n{other},b,2\n{rest}");
        assert_refused("a.csv", &log, LOG, &[other, "--letter-case keep"]);
        let data = read("a.csv", &log, &format!("{LOG} letter-case=keep")).unwrap();
        assert!(data.ids.iter().take(2).eq([one, other]));
    }
}

#[test]
fn an_empty_column_is_named() {
    assert_refused("a.csv", "c,e,t\n1,,1\n2,,1\n", LOG, &["\"e\"", "--event"]);
}
