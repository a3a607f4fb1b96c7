//! Several ranges of state columns, read as one token for each combination.

use seqlore_io::{Layout, Options, model};

use crate::{assert_refused, assert_rows, rows, with_file};

const LIVES: &str = "id,work_1,work_2,work_3,home_1,home_2,home_3
ann,school,job,job,parents,NA,a|b
bo,school,,job,parents,,
cy,job,job,,alone,alone,
";
const BOTH: &str = "id=id states=work_1..work_3 channels=home_1..home_3";
const ROWS: [&str; 3] =
    ["school|parents|job|(gap)|job|a¦b", "school|parents|(gap)|job|(gap)", "job|alone|job|alone"];

#[test]
fn each_token_has_a_state_in_each_channel() {
    let data = assert_rows("a.csv", LIVES, BOTH, &ROWS);
    assert_eq!(data.positions, ["1", "2", "3"]);
    let [work, home] = &data.channels()[..] else { panic!("there are two channels") };
    assert_eq!([&work.name, &home.name], ["work", "home"]);
    assert_eq!(work.states.join(&work.rows(&data.sequences)[1], " "), "school (gap) job");
    assert_eq!(home.states.join(&home.rows(&data.sequences)[0], " "), "parents (gap) a|b");

    let whole = ["school|parents|job|a¦b", "school|parents", "job|alone"];
    assert_rows("a.csv", LIVES, &format!("{BOTH} gaps=drop collapse"), &whole);
    assert!(assert_rows("a.csv", "t1,t2\na,b\n", "states=t1..t2", &["a|b"]).channels().is_empty());
}

#[test]
fn channels_may_alternate_or_be_numbered() {
    let text = "a1,b1,a2,b2,a3,b3\nx,p,y,p,y,q\nx,q,x,q,y,p\n";
    let expected = ["x|p|y|p|y|q", "x|q|x|q|y|p"];
    assert!(
        assert_rows("a.csv", text, "states=a1..a3 channels=b1..b3", &expected).notes.is_empty()
    );
    let bare = text.split_once('\n').unwrap().1;
    let data = assert_rows("a.csv", bare, "states=1,3,5 channels=2,4,6 header=false", &expected);
    assert_eq!(data.channels()[1].name, "channel 2");
}

#[test]
fn channels_must_fit_one_another() {
    assert_refused("a.csv", LIVES, "states=work_1..work_3 channels=home_1..home_2", &["2 columns"]);
    assert_refused("a.csv", LIVES, "states=2..3 channels=3..4", &["work_2", "two channels"]);
    assert_refused("a.csv", LIVES.replace("alone,a", "Alone,a"), BOTH, &["--letter-case"]);
}

#[test]
fn a_saved_layout_finds_its_channels_in_a_new_file() {
    let layout = assert_rows("a.csv", LIVES, BOTH, &ROWS).layout;
    let like: Layout = model::from_bytes(&model::to_bytes(&layout).unwrap()).unwrap();
    let options = Options { like: Some(like), ..Options::default() };
    let moved = "home_1,work_1,home_2,work_2,home_3,work_3\nalone,school,alone,job,parents,job\n";
    let data = with_file("b.csv", moved, |path| seqlore_io::read(path, &options)).unwrap();
    assert_eq!(rows(&data), ["school|alone|job|alone|job|parents"]);
    assert_eq!(data.channels()[1].states.tokens(), ["alone", "parents"]);

    let one = Options { states: Some("work_1..work_3".into()), ..options };
    let error = with_file("b.csv", moved, |path| seqlore_io::read(path, &one)).unwrap_err();
    assert!(error.to_string().contains("number of channels"), "{error}");
}
